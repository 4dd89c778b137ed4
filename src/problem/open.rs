//! Picks the loader for a path, and adds what the command line says.

use std::path::{Path, PathBuf};

use super::grader::Graders;
use super::statement::text_of;
use super::{
    Calling, Description, FILE_NAME, Parts, Problem, Purpose, Settings, contest, discover, function, is_program,
    package, puzzle_file,
};
use crate::error::fail;
use crate::{Error, Result};

/// Whether a folder says what its problem is, so that nothing in it need be guessed from names.
pub(crate) fn defines_problem(folder: &Path) -> bool {
    folder.join(FILE_NAME).exists() || package::is_at(folder)
}

/// A path and its content.
type NewFile = (PathBuf, Vec<u8>);

/// The files that `init` writes for the samples in a folder, each with its path there. `None` if it has no samples.
pub(crate) fn puzzle_files_for(folder: &Path, solution: Option<&Path>) -> Result<Option<Vec<NewFile>>> {
    if package::is_at(folder) {
        fail!("{} is a package, which every command takes as it is", folder.join(".").display());
    }
    discover::puzzle_files_for(folder, solution)
}

impl Problem<'_> {
    /// Loads the problem of a puzzle file, a package, a folder, or a solution by what lies beside it.
    pub fn open(path: impl Into<PathBuf>, settings: &Settings) -> Result<Self> {
        let path = path.into();
        let mut problem = load(&path, settings)?;
        problem.provenance.path = Some(path.clone());
        // Only once the reference is known can it be told whether these are a function's constraints.
        let format = settings.parts.format.clone().filter(|text| !function::are_constraints(text));
        Parts { format, ..settings.parts.clone() }.apply(&mut problem, &settings.toolchain)?;
        if settings.purpose == Purpose::StoredCases && settings.parts.validator.is_none() {
            problem.inputs.validators.clear();
        }
        let sources = problem.likely_solutions(settings);
        problem.find_graders(&Vec::from_iter(sources.iter().filter_map(|source| source.parent())));
        let statement = problem.material.statement.clone();
        let is_function = function::adopt(&mut problem, &sources, statement.as_deref(), settings)?;
        if !is_function {
            if problem.inputs.constraints.is_some() {
                fail!(
                    "the key constraints is for a function, and neither the solution nor the reference is one; use input"
                );
            }
            let format = settings.parts.format.clone().filter(|text| function::are_constraints(text));
            Parts { format, ..Parts::default() }.apply(&mut problem, &settings.toolchain)?;
        }
        contest::complete(&mut problem, folder_of(&path), settings)?;
        if let Some(path) = statement.filter(|_| !is_function) {
            if settings.parts.format.is_none() {
                problem.drop_outdated_format(&path)?;
            }
            problem.use_statement_at(&path)?;
            if problem.material.samples.is_empty() && function::is_statement(&text_of(&path)?) {
                let rule = "which must be in Python, C++, Java or JavaScript and have no main program";
                problem.provenance.notes.push(format!("the examples of {} are for a function, {rule}", path.display()));
            }
        }
        problem.doubt_unedited_guess()?;
        if !settings.caps.is_empty() {
            let Description::Stated { format, caps, capped } = &mut problem.inputs.description else {
                fail!("--max: {} has no input key, and so no variables to cap; --format gives some", problem.name)
            };
            *capped = Some(format.capped(&settings.caps)?);
            caps.clone_from(&settings.caps);
        }
        if settings.takes_all_tests {
            problem.take_all_stored_tests()?;
        }
        Ok(problem)
    }

    /// The sources that show how solutions are called: the one that is judged, the reference, and else those that lie
    /// in the folder.
    fn likely_solutions(&self, settings: &Settings) -> Vec<PathBuf> {
        let path = self.provenance.path.clone().unwrap_or_default();
        let solution = settings.solution.clone().or(is_program(&path).then(|| path.clone()));
        let reference = self.reference_tool().map(|tool| tool.path.clone());
        let named = Vec::from_iter(solution.into_iter().chain(reference));
        if named.is_empty() && path.is_dir() { discover::solutions_in(&path).unwrap_or_default() } else { named }
    }

    /// Looks in these folders, and in the problem's own.
    fn find_graders(&mut self, folders: &[&Path]) {
        let own =
            self.provenance.path.iter().map(|path| if path.is_dir() { path } else { path.parent().unwrap_or(path) });
        let folders = Vec::from_iter(folders.iter().copied().chain(own));
        if let (Calling::Streams, Some(graders)) = (&self.calling, Graders::find(&folders)) {
            self.call_by(Calling::Grader(graders));
        }
    }

    /// Refuses where any verdict could be wrong.
    pub fn check_judgeable(&self) -> Result<()> {
        self.judging.obstacle.map_or(Ok(()), |why| fail!("solutions of {} cannot be judged: {why}", self.name))
    }
}

/// The empty path is the current folder.
fn folder_of(path: &Path) -> &Path {
    match path {
        _ if path == Path::new(".") => Path::new(""),
        _ if path.is_dir() => path,
        _ => path.parent().unwrap_or(Path::new("")),
    }
}

fn load(path: &Path, settings: &Settings) -> Result<Problem<'static>> {
    let folder = folder_of(path);
    if settings.parts.objective.is_some()
        && (path.is_dir() || is_program(path))
        && !defines_problem(folder)
        && let Some(tools) = contest::find_tools(folder)
    {
        return Ok(contest::load(&tools));
    }
    if is_program(path) {
        path.metadata().map_err(|cause| Error::io("read", path, cause))?;
        let file = folder.join(FILE_NAME);
        if !file.exists() {
            return match package::around(folder) {
                Some(root) => load_package(&root, settings),
                None => discover::load(folder, Some(path), settings),
            };
        }
        let mut problem = load_puzzle_file(&file, settings)?;
        if discover::is_named_after_rival(&problem.name, folder, path)? {
            let mut own = discover::load(folder, Some(path), settings)?;
            own.note_left_out(&[file], &format!("it is for the problem {}", problem.name));
            return Ok(own);
        }
        problem.provenance.found = Some(format!("Found {} beside {}", file.display(), path.display()));
        return Ok(problem);
    }
    if package::is_at(path) && !path.join(FILE_NAME).exists() {
        return load_package(path, settings);
    }
    if !path.is_dir() || defines_problem(path) {
        return load_puzzle_file(path, settings);
    }
    let problem = discover::load(folder, None, settings)?;
    if problem.provenance.found.is_none() && settings.parts.is_empty() {
        fail!(
            "there is no {}, and the folder is no package and holds no samples or programs such as brute.py and gen.py",
            path.join(FILE_NAME).display()
        );
    }
    Ok(problem)
}

fn load_puzzle_file(path: &Path, settings: &Settings) -> Result<Problem<'static>> {
    // A file of another name may be one of several in its folder.
    let has_own_folder = path.is_dir() || path.ends_with(FILE_NAME);
    puzzle_file::load(path, settings, |problem| {
        if has_own_folder { discover::look_beside_puzzle_file(folder_of(path), settings, problem) } else { Ok(()) }
    })
}

fn load_package(path: &Path, settings: &Settings) -> Result<Problem<'static>> {
    let mut settings = settings.clone();
    settings.toolchain.sandbox.is_foreign = true;
    let mut problem = package::load(path, &settings)?;
    problem.provenance.is_package = true;
    Ok(problem)
}

/// For the fuzzer: gives any bytes to the readers of packages and of editors' files.
pub(crate) fn read_any_package(bytes: &[u8]) -> Result<(), String> {
    package::read_any(bytes).and_then(|()| discover::read_any(bytes))
}
