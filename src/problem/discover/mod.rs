//! The loader for a folder with no puzzle file: it goes by the usual names of programs and samples.

mod beside;
mod cargo;
mod describe;
mod editors;
mod names;
mod samples;
mod statement;

use std::path::{Path, PathBuf};

pub(super) use beside::look_beside_puzzle_file;
pub(super) use describe::puzzle_files_for;
pub(super) use editors::read_any;

use self::names::{Key, Name};
use super::grader::is_grader;
use super::samples::use_samples_at;
use super::{Checker, Fact, Parts, Problem, Purpose, Role, Settings};
use crate::error::fail;
use crate::exec::{Language, is_executable_program};
use crate::text::{shell_word, words};
use crate::{Error, Result};

/// How answers that are real numbers are compared, unless the user says otherwise.
pub(super) const TOLERANCE: &str = "float:1e-6";

/// The extensions of files that are surely no programs, though they may be named after one.
const NO_PROGRAMS: &str = "txt in inp out ans md csv json jsonl toml yaml log html pdf h hpp o obj class pyc pdb bak";

/// Whether a path names a program, and so not a puzzle file.
pub(crate) fn is_program(path: &Path) -> bool {
    !path.is_dir() && (Language::of_file(path).is_some() || is_executable_program(path))
}

/// The sources in a folder whose names give them no other role.
pub(super) fn solutions_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let programs = Folder::read(folder, None)?.programs.into_iter();
    Ok(programs.filter(|(_, name)| name.role.is_none() || !name.is_sure).map(|(path, _)| path).collect())
}

/// The one that was saved last. In a Cargo project, those of its programs count too.
pub(crate) fn newest_solution(folder: &Path) -> Result<Option<PathBuf>> {
    let mut solutions = solutions_in(folder)?;
    if folder.join("Cargo.toml").is_file() {
        solutions.retain(|path| !path.ends_with("build.rs"));
        solutions.extend(solutions_in(&folder.join("src/bin")).unwrap_or_default());
        solutions.extend(Some(folder.join("src/main.rs")).filter(|path| path.is_file()));
    }
    Ok(solutions.into_iter().max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok()))
}

/// Whether a puzzle of this name is that of another solution in a contest's folder, as `a` is beside `a.py` and `b.py`.
pub(super) fn is_named_after_rival(puzzle: &str, path: &Path, solution: &Path) -> Result<bool> {
    let key = Key::of_name(puzzle);
    let Some(label) = key.label() else { return Ok(false) };
    let folder = Folder::read(path, Some(solution))?;
    Ok(folder.label().is_some_and(|own| own != label) && folder.neighbours().any(|(_, name)| name.key == key))
}

/// A checktestdata script counts too.
pub(super) fn is_source(path: &Path) -> bool {
    Language::of_file(path).is_some() || path.extension().is_some_and(|extension| extension == "ctd")
}

/// A folder's files and folders in natural order. The empty path is the current folder, and adds no `./`.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let place = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let entries = place.read_dir().map_err(|cause| Error::io("read", place, cause))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| folder.join(entry.file_name())).collect();
    paths.sort_by(|a, b| natord::compare(&file_name(a), &file_name(b)).then_with(|| a.cmp(b)));
    Ok(paths)
}

pub(super) fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// What a problem in this folder is called in reports and the names of files.
pub(super) fn folder_name(folder: &Path) -> String {
    plain_name(&file_name(&folder.join(".").canonicalize().unwrap_or_default()))
}

pub(super) fn plain_name(name: &str) -> String {
    let is_plain = |character: &char| !crate::text::is_unsafe(*character) && !"/\\".contains(*character);
    let name: String = name.chars().filter(is_plain).take(60).collect();
    Some(name.trim_start_matches('.').trim()).filter(|name| !name.is_empty()).unwrap_or("puzzle").to_owned()
}

/// Whose a file is, by its name.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Owner {
    Solution,
    Unsaid,
    Other,
}

struct Folder<'p> {
    path: &'p Path,
    solution: Option<&'p Path>,
    key: Key,
    /// Every program but the solution.
    programs: Vec<(PathBuf, Name)>,
}

pub(super) fn load(path: &Path, solution: Option<&Path>, settings: &Settings) -> Result<Problem<'static>> {
    let folder = Folder::read(path, solution)?;
    let name = match solution.and_then(Path::file_stem) {
        Some(stem) if !folder.key.is_empty() && settings.parts.objective.is_none() => {
            plain_name(&stem.to_string_lossy())
        }
        _ => folder_name(path),
    };
    let mut problem = Problem::new(name, "found in a folder");
    let given = &settings.parts;
    let mut found = Parts::default();
    let mut stored = solution.map(editors::read).transpose()?.unwrap_or_default();
    stored.set_limits(&mut problem);
    let of_project = solution.map(cargo::read).transpose()?.unwrap_or_default();
    stored.tests.extend(of_project.tests);
    stored.is_interactive |= of_project.is_interactive;
    problem.limits.base.time = of_project.time.unwrap_or(problem.limits.base.time);
    match &given.samples {
        Some(path) => use_samples_at(&mut problem, path)?,
        None => samples::find(&folder, stored.tests, &mut problem)?,
    }
    if given.statement.is_none() {
        found.statement = statement::find(&folder, &mut problem)?;
    }
    let is_needed = |role| settings.purpose == Purpose::Any || matches!(role, Role::Checker | Role::Interactor);
    let choose = |role, is_given: bool| if is_given || !is_needed(role) { Ok(Vec::new()) } else { folder.choose(role) };
    found.reference = choose(Role::Reference, given.reference.is_some() || given.objective.is_some())?.pop();
    if !is_needed(Role::Reference) {
        problem.material.unused_reference = folder.choose(Role::Reference).ok().and_then(|mut found| found.pop());
    }
    let is_judging_given = given.checker.is_some() || given.compare.is_some() || given.objective.is_some();
    found.checker = match &stored.checker {
        Some(named) if !is_judging_given => Some(editors::find_checker(named, path)?),
        _ => choose(Role::Checker, is_judging_given)?.pop(),
    };
    if let Some(comparison) = of_project.comparison {
        problem.judging.checker = Checker::Compare(Fact::stated(comparison));
    } else if found.checker.is_none() && !is_judging_given && has_real_answers(&problem) {
        problem.judging.checker = Checker::Compare(Fact::assumed(TOLERANCE.parse()?));
    }
    found.validator = choose(Role::Validator, given.validator.is_some())?.pop();
    found.interactor = choose(Role::Interactor, given.interactor.is_some())?.pop();
    // Whoever gives a format wants cases from it, and a generator's need not keep to it.
    let generators = choose(Role::Generator, !given.generator.is_empty() || given.format.is_some())?;
    found.generator = generators.iter().map(|path| shell_word(&path.to_string_lossy())).collect();
    if stored.is_interactive && found.interactor.is_none() && given.interactor.is_none() {
        fail!(
            "{} is saved as an interactive problem; give the program that it talks to with --interactor",
            problem.name
        );
    }
    found.apply(&mut problem, &settings.toolchain)?;
    folder.note_unused_programs(given, is_needed, &mut problem)?;
    if !found.is_empty() || !problem.material.tests.is_empty() {
        problem.provenance.found = Some(match solution {
            Some(solution) => format!("Found beside {}", solution.display()),
            None => format!("Found in {}", folder.shown()),
        });
    }
    Ok(problem)
}

/// Whether a sample's answer has more decimals than a statement would ask to be exact.
fn has_real_answers(problem: &Problem<'_>) -> bool {
    let is_real = |word: &[u8]| {
        let number = str::from_utf8(word).ok().filter(|word| word.parse::<f64>().is_ok());
        number.and_then(|number| number.split_once('.')).is_some_and(|(_, decimals)| decimals.len() >= 6)
    };
    problem
        .material
        .samples
        .iter()
        .filter_map(|sample| sample.answer.as_deref())
        .any(|answer| words(answer).any(is_real))
}

impl<'p> Folder<'p> {
    fn read(path: &'p Path, solution: Option<&'p Path>) -> Result<Self> {
        let mut files = list(path)?;
        files.retain(|file| file.is_file() && !file_name(file).starts_with('.') && !is_grader(file));
        let (sources, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_source(file));
        // An executable counts only by its role's name, and not beside its source.
        let is_wanted = |file: &PathBuf| {
            Name::of(file).role.is_some()
                && !sources.iter().any(|source| source.file_stem() == file.file_stem())
                && is_program(file)
        };
        let executables: Vec<PathBuf> = others.into_iter().filter(is_wanted).collect();
        let is_other = |file: &PathBuf| solution.is_none_or(|solution| solution.file_stem() != file.file_stem());
        let named = |file: PathBuf| (file.clone(), Name::of(&file));
        let programs = sources.into_iter().chain(executables).filter(is_other).map(named).collect();
        Ok(Self { path, solution, key: solution.map(Name::of).unwrap_or_default().key, programs })
    }

    fn shown(&self) -> String {
        if self.path.as_os_str().is_empty() { "this folder".to_owned() } else { self.path.display().to_string() }
    }

    /// The other programs that seem to be solutions, unless their names say nothing.
    fn neighbours(&self) -> impl Iterator<Item = &(PathBuf, Name)> {
        self.programs.iter().filter(|(_, name)| name.role.is_none() && !name.key.is_empty())
    }

    /// The solution's letter or number in a contest. `a_old.py` has that of `a.py`.
    fn label(&self) -> Option<&str> {
        let keys = self.neighbours().map(|(_, name)| &name.key);
        self.key.label().or_else(|| keys.filter(|other| self.key.likeness(other) > 0).find_map(Key::label))
    }

    fn owner(&self, key: &Key) -> Owner {
        let other = self.neighbours().map(|(_, name)| key.likeness(&name.key)).max().unwrap_or(0);
        match key.likeness(&self.key) {
            own if own > 0 && own >= other => Owner::Solution,
            _ if other > 0 || key.is_letter() => Owner::Other,
            _ => Owner::Unsaid,
        }
    }

    /// The solution of another problem, if the folder holds several: one with another letter, or its own helpers.
    fn rival(&self) -> Option<&Path> {
        let has_helpers =
            |key: &Key| self.programs.iter().any(|(_, name)| name.role.is_some() && name.key.likeness(key) > 0);
        let is_rival = |key: &Key| match (self.label(), key.label()) {
            (Some(own), Some(other)) => own != other,
            _ => !self.key.is_empty() && key.likeness(&self.key) == 0 && has_helpers(key),
        };
        self.neighbours().find(|(_, name)| is_rival(&name.key)).map(|(path, _)| path.as_path())
    }

    /// Names the files whose names suggest a role that nothing fills.
    fn note_unused_programs(
        &self,
        given: &Parts,
        is_needed: impl Fn(Role) -> bool,
        problem: &mut Problem<'_>,
    ) -> Result<()> {
        let is_filled = |role| match role {
            _ if !is_needed(role) || problem.tools().any(|tool| tool.role == role) => true,
            Role::Reference | Role::Checker if given.objective.is_some() => true,
            Role::Reference => given.reference.is_some(),
            Role::Generator => !given.generator.is_empty() || given.format.is_some(),
            Role::Checker => given.checker.is_some() || given.compare.is_some(),
            Role::Validator => given.validator.is_some(),
            Role::Interactor => given.interactor.is_some(),
            Role::Scorer | Role::Tester | Role::Grader => true,
        };
        let mut notes = Vec::new();
        for file in list(self.path)?.into_iter().filter(|file| file.is_file() && !file_name(file).starts_with('.')) {
            let name = Name::of(&file);
            let is_solution = self.solution.is_some_and(|solution| solution.file_stem() == file.file_stem());
            let Some(role) = name.role.filter(|&role| !is_filled(role)) else { continue };
            let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let role = role.as_str();
            if is_solution || self.owner(&name.key) == Owner::Other {
                continue;
            } else if is_program(&file) {
                let flag = format!("--{role} {}", shell_word(&file.to_string_lossy()));
                notes.push((file, format!("its name may not mean a {role}; if it is one, give {flag}")));
            } else if name.is_sure && !NO_PROGRAMS.split_whitespace().any(|known| known == extension) {
                notes.push((
                    file,
                    format!("it is named as a {role}, but is neither executable nor in a known language"),
                ));
            }
        }
        notes.into_iter().for_each(|(file, reason)| problem.note_left_out(&[file], &reason));
        Ok(())
    }

    /// The programs with this role: at most one, except for generators.
    fn choose(&self, role: Role) -> Result<Vec<PathBuf>> {
        let owned_by = |owner| -> Vec<PathBuf> {
            let is_sure = |name: &Name| name.is_sure || owner != Owner::Unsaid;
            let fits = |name: &Name| name.role == Some(role) && self.owner(&name.key) == owner && is_sure(name);
            self.programs.iter().filter(|(_, name)| fits(name)).map(|(path, _)| path.clone()).collect()
        };
        let mut choices = owned_by(Owner::Solution);
        let mut doubt = String::new();
        let mut may_be_several = role == Role::Generator;
        if choices.is_empty() {
            choices = owned_by(Owner::Unsaid);
            if let Some(rival) = self.rival() {
                doubt = format!("this folder holds other problems too, such as {}, so ", rival.display());
            }
        }
        if choices.is_empty() && self.key.is_empty() {
            choices = owned_by(Owner::Other);
            may_be_several = false;
        }
        if choices.is_empty() || (doubt.is_empty() && (choices.len() == 1 || may_be_several)) {
            return Ok(choices);
        }
        let names: Vec<String> = choices.iter().map(|path| shell_word(&path.to_string_lossy())).collect();
        let role = role.as_str();
        let of = self.solution.map_or_else(|| self.shown(), |path| path.display().to_string());
        let all = names.join(" or ");
        let first = &names[0];
        let unless = if names.len() == 1 { ", or rename it if it is another's" } else { "" };
        fail!("{doubt}the {role} of {of} may be {all}; say so with --{role} {first}{unless}")
    }
}
