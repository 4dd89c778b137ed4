//! The loader for a puzzle file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::groups::{self, Declared};
use super::samples::{adopt, test_of};
use super::toml_file::{TomlFile, Value, elements};
use super::{
    Calling, Checker, CheckerProgram, Command, Convention, Description, Expectation, Fact, Generator, Interactor,
    Objective, Problem, Role, Scorer, Scoring, Settings, Submission, Tester, Tool, USUAL_LIMITS,
};
use crate::corpus::{Entry, Reader, files_below, is_saved_by_stress, pair_up};
use crate::error::fail;
use crate::exec::{Target, check_file_name, parse_memory, parse_time};
use crate::files::take_guessed;
use crate::format::{Format, MAX_CASE_BYTES, invariants};
use crate::text::{byte_size, decode, excerpt, is_unsafe, read_text};
use crate::{Error, Limits, Result, Verdict};

pub(crate) const FILE_NAME: &str = "puzzle.toml";
const MAX_FILE_BYTES: usize = 256 << 10;
/// Every command holds the samples, so more than this are left out.
const MAX_SAMPLE_BYTES: usize = 64 << 20;
const SAMPLE_FOLDERS: [&str; 3] = ["samples", "test", "tests"];
const KEYS: [&str; 23] = [
    "name",
    "reference",
    "input",
    "constraints",
    "samples",
    "statement",
    "time_limit",
    "memory_limit",
    "reference_time_limit",
    "compare",
    "checker",
    "validator",
    "generator",
    "interactor",
    "convention",
    "input_file",
    "output_file",
    "objective",
    "scorer",
    "tester",
    "wrong",
    "groups",
    "expect",
];

/// Reads a puzzle file, or the `puzzle.toml` in a folder. `complete` may add what the file does not name.
pub(super) fn load(
    path: &Path,
    settings: &Settings,
    complete: impl FnOnce(&mut Problem<'static>) -> Result<()>,
) -> Result<Problem<'static>> {
    let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
    let text = TomlFile::tidy(&read_text(&path, MAX_FILE_BYTES)?);
    let file = TomlFile::parse(&path, &text, &KEYS)?;
    let (mut problem, groups) = describe(&file, MAX_CASE_BYTES, settings)?;
    problem.provenance.puzzle_file = Some(path.clone());
    // With groups, a folder of tests holds more than samples.
    add_samples(&file, if groups.is_empty() { &SAMPLE_FOLDERS } else { &SAMPLE_FOLDERS[..1] }, &mut problem)?;
    if !groups.is_empty() {
        groups::add_tests(&file, &groups, &mut problem)?;
    }
    complete(&mut problem)?;
    if problem.material.samples.is_empty()
        && !problem.material.other_tests.is_empty()
        && problem.inputs.stated_format().is_none()
    {
        problem.material.unsampled.clear();
        let tests = std::mem::take(&mut problem.material.other_tests).into_iter().map(test_of);
        adopt(&mut problem, tests.collect::<Result<_>>()?)?;
    }
    if problem.inputs.stated_format().is_none()
        && problem.inputs.constraints.is_none()
        && problem.inputs.generator.is_none()
        && problem.inputs.validators.is_empty()
        && problem.material.samples.is_empty()
        && problem.material.statement.is_none()
        && settings.parts.statement.is_none()
        && problem.material.tests.is_empty()
        && problem.objective().is_none()
    {
        let advice = "add a line such as input = \"n:1..100\", or name a statement, a generator or samples";
        return Err(file.origin.error(0, format!("the key input is missing; {advice}")));
    }
    Ok(problem)
}

/// For the fuzzer: any bytes give a problem, or an error with a line and a column.
pub(crate) fn parse_any(bytes: &[u8]) -> Result<(), String> {
    let text = TomlFile::tidy(&decode(bytes));
    let file = TomlFile::parse(Path::new(FILE_NAME), &text, &KEYS);
    match file.and_then(|file| describe(&file, invariants::FUZZ_CASE_BYTES, &Settings::default())) {
        Err(error) if !error.cause().starts_with("puzzle.toml: line ") => {
            Err(format!("an error has no place: {error}"))
        }
        _ => Ok(()),
    }
}

/// Touches none of the files that the text names.
fn describe(file: &TomlFile<'_>, case_bytes: usize, settings: &Settings) -> Result<(Problem<'static>, Vec<Declared>)> {
    let folder_name = || {
        let folder = file.folder.join(".").canonicalize().ok()?;
        check_name(&folder.file_name()?.to_string_lossy()).ok()
    };
    let name = file.read("name", check_name)?.or_else(folder_name).unwrap_or_else(|| "puzzle".to_owned());
    let time = file.read("time_limit", parse_time)?.unwrap_or(USUAL_LIMITS.time);
    let limits = Limits::new(time, file.read("memory_limit", parse_memory)?.unwrap_or(USUAL_LIMITS.memory_bytes));
    let convention = file.read("convention", parse_convention)?.unwrap_or_default();
    let tools = Tools { file, limits, convention, settings };
    let (format, generator) = (format(file, case_bytes)?, tools.generator()?);
    let (checker, interactor) = (tools.named(Role::Checker)?, tools.named(Role::Interactor)?);
    let comparison = file.read("compare", |text| match (&checker, &interactor) {
        (Some(_), _) => fail!("the checker judges all output; remove either compare or checker"),
        (_, Some(_)) => fail!("the interactor judges all output; remove either compare or interactor"),
        _ => text.parse(),
    })?;
    let [input_file, output_file] = ["input_file", "output_file"].map(|key| {
        file.read(key, |name| match interactor {
            Some(_) => fail!("a solution talks to the interactor on its standard streams; remove {key}"),
            None => check_file_name(name).map(|()| name.to_owned()),
        })
    });
    let (input_file, output_file) = (input_file?, output_file?);
    if input_file.is_some() && input_file == output_file {
        file.read::<()>("output_file", |_| fail!("input_file and output_file must differ"))?;
    }
    let mut problem = Problem::new(name, "defined by a puzzle file");
    problem.limits.base = limits;
    problem.limits.has_time_key = file.get("time_limit").is_some();
    problem.limits.has_memory_key = file.get("memory_limit").is_some();
    if let Some(value) = file.get("statement") {
        problem.material.statement = Some(file.folder.join(file.path("statement", value)?));
    }
    if let Some(format) = format {
        problem.inputs.description = Description::stated(format);
    }
    problem.inputs.constraints = file.read("constraints", |text| match file.get("input") {
        Some(_) => fail!("input is for a program and constraints for a function; remove one of them"),
        None => Ok(text.to_owned()),
    })?;
    problem.inputs.generator = generator;
    problem.inputs.validators.extend(tools.named(Role::Validator)?);
    if let Some(checker) = checker {
        problem.judging.checker = Checker::Program(Box::new(CheckerProgram::new(checker)));
    } else if let Some(comparison) = comparison {
        problem.judging.checker = Checker::Compare(Fact::stated(comparison));
    }
    problem.calling = match interactor {
        Some(interactor) => Calling::Interactive(Arc::new(Interactor::new(interactor))),
        None => Calling::of_files(input_file, output_file),
    };
    let groups = groups::declare(file, &mut problem)?;
    describe_objective(&tools, &mut problem)?;
    problem.material.submissions = submissions(file, &groups)?;
    let reference_time = file.read("reference_time_limit", parse_time)?;
    if let Some(mut reference) = tools.named(Role::Reference)? {
        reference.limits.time = reference_time.unwrap_or(reference.limits.time);
        problem.set_reference(reference);
    }
    Ok((problem, groups))
}

/// Reads the keys of an optimisation problem.
fn describe_objective(tools: &Tools<'_>, problem: &mut Problem<'_>) -> Result<()> {
    let file = tools.file;
    let objective: Option<Objective> = file.read("objective", str::parse)?;
    let own = ["objective", "scorer", "tester"].into_iter().find(|key| file.get(key).is_some());
    let other = ["checker", "compare", "interactor", "groups"].into_iter().find_map(|key| Some((key, file.get(key)?)));
    if let (Some(own), Some((other, value))) = (own, other) {
        return Err(
            file.error(value, format!("{own} is for a problem with no right answer; remove either {own} or {other}"))
        );
    }
    problem.judging.scoring = objective.map(Scoring::Objective);
    if let Some(tool) = tools.named(Role::Scorer)? {
        problem.judging.checker = Checker::Scorer(Box::new(Scorer::new(tool, objective.unwrap_or_default())));
    }
    if let Some(value) = file.get("tester") {
        let tester = Tester::parse(file.path("tester", value)?, |path| tools.at(Role::Tester, path, value));
        problem.calling = Calling::Wrapped(Arc::new(tester.map_err(|error| file.error(value, error))?));
    }
    Ok(())
}

/// The name goes into reports and into the names of files.
fn check_name(name: &str) -> Result<String> {
    let is_plain = !name.starts_with('.') && !name.chars().any(|character| is_unsafe(character) || character == '/');
    if is_plain && (1..=100).contains(&name.trim().len()) {
        return Ok(name.trim().to_owned());
    }
    Err(Error::new("a name has 1 to 100 bytes, with no / and no dot at its start, as in \"range-sum\""))
}

fn parse_convention(text: &str) -> Result<Convention> {
    match &*text.to_lowercase() {
        "testlib" => Ok(Convention::Testlib),
        "kattis" => Ok(Convention::Kattis),
        _ => fail!("unknown convention \"{}\"; write \"testlib\" or \"kattis\"", excerpt(text)),
    }
}

fn format(file: &TomlFile<'_>, case_bytes: usize) -> Result<Option<Format>> {
    let Some(value) = file.get("input") else { return Ok(None) };
    let description = file.string("input", value)?;
    Format::compile(description, file.origin_of(value, description), &[], case_bytes).map(Some)
}

/// A folder that only has a usual name may hold anything, so its faults are no errors.
fn add_samples(file: &TomlFile<'_>, usual_folders: &[&str], problem: &mut Problem<'_>) -> Result<()> {
    let has_cases = |folder: &PathBuf| files_below(folder).is_ok_and(|files| !pair_up(folder, files).pairs.is_empty());
    let mut folders: Vec<PathBuf> = usual_folders.iter().map(|name| file.folder.join(name)).filter(has_cases).collect();
    if let Some(value) = file.get("samples") {
        let folder = file.folder.join(file.path("samples", value)?);
        read_samples(&folder, problem).map_err(|error| file.error(value, error))?;
        folders.retain(|other| other.canonicalize().ok() != folder.canonicalize().ok());
        folders.insert(0, folder);
    } else if let Some(folder) = folders.first()
        && let Err(error) = read_samples(folder, problem)
    {
        let note = format!("the cases in {} are not taken as samples: {error}", folder.display());
        problem.material.audit.faults.extend(folder.ends_with("samples").then(|| note.clone()));
        problem.provenance.notes.push(note);
    }
    for other in folders.iter().skip(1) {
        let [first, other] = [&folders[0], other].map(|path| path.display());
        problem.material.unsampled.push(format!("the samples are those in {first}; --corpus takes those in {other}"));
    }
    problem.material.test_folders = folders;
    Ok(())
}

fn read_samples(folder: &Path, problem: &mut Problem<'_>) -> Result<()> {
    let mut reader = Reader::open(&problem.expectations(), folder)?;
    let mut samples: Vec<Entry> = Vec::new();
    let mut saved = Vec::new();
    let mut bytes = 0;
    for entry in &mut reader {
        let entry = entry?;
        if folder.is_dir() && is_saved_by_stress(entry.file().as_ref(), entry.answer.is_some()) {
            saved.push(entry.file().into());
            continue;
        }
        bytes += entry.size();
        if bytes > MAX_SAMPLE_BYTES && !samples.is_empty() {
            let size = byte_size(MAX_SAMPLE_BYTES as u64);
            let note =
                format!("only the first {size} of {} are taken as samples; --corpus takes all", folder.display());
            problem.material.unsampled.push(note);
            break;
        }
        samples.push(entry);
    }
    if !problem.inputs.can_reject() {
        let guessed = take_guessed(&mut samples, |sample| sample.file().as_ref());
        problem.note_guessed(&Vec::from_iter(guessed.iter().map(|sample| sample.file().into())));
    }
    problem.provenance.notes.extend(reader.note());
    problem.note_saved_by_stress(&saved);
    problem.material.samples = samples;
    Ok(())
}

/// The programs of `wrong`, which may fail in any way, and those of `[expect]`.
fn submissions(file: &TomlFile<'_>, groups: &[Declared]) -> Result<Vec<Submission>> {
    let failures = || Verdict::ALL.into_iter().filter(|&verdict| verdict.is_failure() && verdict != Verdict::Ce);
    let mut listed = Vec::new();
    for value in file.get("wrong").map(elements).unwrap_or_default() {
        listed.push((file.path("wrong", value)?, Expectation::one_of(&Vec::from_iter(failures()))));
    }
    for (name, value) in file.entries("expect", "\"brute.py\" = \"TLE\"")? {
        let verdict = |element: &Value<'_>| {
            let verdict = element.get_ref().as_str().and_then(|text| text.parse().ok());
            verdict.filter(|&verdict| verdict == Verdict::Ac || failures().any(|failure| failure == verdict))
        };
        let demands = groups::demands(file, value, groups)?;
        let is_full = demands.iter().find_map(|demand| groups::asks_for_all(demand, groups));
        let verdicts = if demands.is_empty() {
            elements(value).iter().map(verdict).collect::<Option<Vec<_>>>()
        } else {
            groups::check_keys(file, value, &["points", "groups", "verdict"])?;
            let any = || Some([Verdict::Ac].into_iter().chain(failures().filter(|_| is_full != Some(true))).collect());
            value.get_ref().get("verdict").map_or_else(any, |stated| elements(stated).iter().map(verdict).collect())
        };
        let verdicts = verdicts.filter(|verdicts| !verdicts.is_empty()).ok_or_else(|| match value.get_ref() {
            _ if KEYS.contains(&name) => file.error(value, format!("the key {name} must stand above [expect]")),
            value_of_dotted_key if value_of_dotted_key.is_table() => {
                file.error(value, "put the program's path in quotes, as in \"brute.py\" = \"TLE\"")
            }
            _ => file.error(value, "expect \"AC\", \"WA\", \"TLE\", \"MLE\", \"OLE\" or \"RE\", or a list of them"),
        })?;
        listed.retain(|(earlier, _)| *earlier != name);
        listed.push((
            name,
            Expectation { demands, misses_points: is_full == Some(false), ..Expectation::one_of(&verdicts) },
        ));
    }
    let submission = |(name, expected): (&str, Expectation)| {
        Submission::new(name.to_owned(), Target::File(file.folder.join(name)), expected)
    };
    Ok(listed.into_iter().map(submission).collect())
}

/// Makes the programs that a file names.
struct Tools<'a> {
    file: &'a TomlFile<'a>,
    limits: Limits,
    convention: Convention,
    settings: &'a Settings,
}

impl Tools<'_> {
    fn at(&self, role: Role, path: &str, value: &Value<'_>) -> Tool {
        let key = role.as_str();
        let missing = format!("the {key} \"{path}\" is not a file; give its path from the puzzle file's folder");
        let mut tool = Tool::new(role, self.file.folder.join(path), self.limits, &self.settings.toolchain);
        tool.if_missing = Some(self.file.error(value, missing));
        tool.convention = match role {
            Role::Validator | Role::Checker | Role::Interactor => self.convention,
            Role::Scorer | Role::Tester => Convention::of_scorer(&tool.path),
            Role::Reference | Role::Generator | Role::Grader => Convention::Testlib,
        };
        tool
    }

    fn named(&self, role: Role) -> Result<Option<Tool>> {
        let Some(value) = self.file.get(role.as_str()) else { return Ok(None) };
        Ok(Some(self.at(role, self.file.path(role.as_str(), value)?, value)))
    }

    /// One path, which may have spaces; or commands.
    fn generator(&self) -> Result<Option<Generator>> {
        let Some(value) = self.file.get("generator") else { return Ok(None) };
        if value.get_ref().as_str().is_some_and(|text| !Command::has_parameters(text)) {
            return Ok(self.named(Role::Generator)?.map(Generator::plain));
        }
        let mut commands = Vec::new();
        for element in elements(value) {
            let tool = |path: &str| self.at(Role::Generator, path, element);
            let command = Command::parse(self.file.path("generator", element)?, &commands, tool);
            commands.push(command.map_err(|error| self.file.error(element, error))?);
        }
        let advice = "list at least one command, as in generator = [\"gen.py {size} {seed}\"]";
        Generator::of_commands(commands).map(Some).ok_or_else(|| self.file.error(value, advice))
    }
}

#[cfg(test)]
mod tests {
    use crate::Rng;

    #[test]
    fn a_damaged_puzzle_file_gives_a_puzzle_or_a_placed_error() {
        let sample = include_bytes!("../../examples/puzzles/range-sum/puzzle.toml");
        for seed in 0..3000 {
            let (mut rng, mut bytes) = (Rng::new("test", seed, 0), sample.to_vec());
            for _ in 0..=rng.below(4) {
                bytes[rng.index(sample.len())] = rng.pick(b"\"'\\\n\r\t =[]#.u0\xc3\xff");
            }
            assert_eq!(super::parse_any(&bytes), Ok(()), "seed {seed}");
        }
    }
}
