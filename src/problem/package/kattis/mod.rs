//! A Kattis package, in the legacy, 2023-07 or 2025-09 format.

mod data;
mod submissions;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use self::data::Flags;
use super::{ByTest, MEBIBYTE, NO_SCORES, Package, SECOND, amount, programs, yaml};
use crate::problem::discover::{file_name, list};
use crate::problem::{
    Calling, Checker, CheckerProgram, Comparison, Convention, Fact, Interactor, Problem, Role, Source, Timing,
};
use crate::puzzle::{Case, Judgement};
use crate::text::{duration, excerpt};
use crate::{Answer, Error, Result};

const METADATA: &str = "problem.yaml";
const USUAL_MEMORY: u64 = 2048 << 20;
const VERSIONS: [&str; 3] = ["legacy", "2023-07", "2025-09"];

/// Early packages have no metadata.
pub(super) fn is_at(folder: &Path) -> bool {
    let has = |name| folder.join(name).exists();
    has(METADATA) || (has("data/secret") && (has("submissions") || has("problem_statement") || has("data/sample")))
}

/// What `problem.yaml` says.
struct Metadata {
    document: Value,
    is_legacy: bool,
    /// The words of `type` and `validation`, such as `scoring` and `interactive`.
    kinds: Vec<String>,
}

impl Metadata {
    fn of(document: Value) -> Self {
        let is_legacy = document["problem_format_version"].as_str().is_none_or(|version| version.starts_with("legacy"));
        let kinds = [yaml::words(&document["type"]), yaml::words(&document["validation"])].concat();
        Self { document, is_legacy, kinds }
    }

    fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|word| word == kind)
    }

    fn set_limits(&self, problem: &mut Problem<'_>) -> Result<()> {
        let limits = &self.document["limits"];
        let factor = |old, new, usual: [f64; 2]| {
            let stated = yaml::amount(&limits["time_multipliers"], new, 1e3)?.or(yaml::amount(limits, old, 1e3)?);
            Ok::<_, Error>(stated.map_or(usual[usize::from(!self.is_legacy)], |thousandths| thousandths as f64 / 1e3))
        };
        let time = yaml::amount(limits, "time_limit", SECOND)?;
        problem.limits.timing = Timing {
            accepted_factor: factor("time_multiplier", "ac_to_time_limit", [5.0, 2.0])?,
            slow_factor: factor("time_safety_margin", "time_limit_to_tle", [2.0, 1.5])?,
            resolution: yaml::amount(limits, "time_resolution", SECOND)?
                .map_or(Duration::from_secs(1), Duration::from_nanos),
        };
        problem.limits.time_source = if time.is_some() { Source::Stated } else { Source::Assumed };
        problem.limits.base.time = time.map_or(problem.limits.base.time, Duration::from_nanos);
        problem.limits.base.memory_bytes = yaml::amount(limits, "memory", MEBIBYTE)?.unwrap_or(USUAL_MEMORY);
        Ok(())
    }

    /// The text with the value of each constant in place of its `{{name}}`.
    fn with_constants(&self, text: &str) -> String {
        let value = |found: &regex::Captures<'_>| {
            let (constant, variant) =
                (&self.document["constants"][&found[1]], found.get(2).map_or("value", |name| name.as_str()));
            let value = constant.as_str().filter(|_| variant == "value").or(constant[variant].as_str());
            value.unwrap_or(&found[0]).to_owned()
        };
        programs::pattern(r"\{\{(\w+)(?:\.(\w+))?\}\}").replace_all(text, value).into_owned()
    }

    fn program(&self, path: &Path, entry_point: Option<&str>) -> programs::Found {
        if !self.document["constants"].is_object() {
            return programs::of_path(path, entry_point);
        }
        let copy = programs::rewritten(path, |text| self.with_constants(text)).map_err(|error| error.to_string())?;
        programs::of_path(&copy, entry_point)
    }
}

/// The entries of a folder that the format does not tell us to ignore.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = list(folder).unwrap_or_default();
    paths.retain(|path| !file_name(path).starts_with(['.', '-']) && !file_name(path).ends_with('~'));
    paths.sort();
    paths
}

/// Those that are programs, and not headers, notes or what a compiler left.
fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let litter = ["h", "hpp", "txt", "md", "yaml", "bin", "exe", "out", "o", "class", "pyc"];
    let is_litter = |path: &Path| {
        path.extension().is_some_and(|extension| litter.iter().any(|litter| extension == *litter))
            || matches!(&*file_name(path), "README" | "Makefile" | "__pycache__")
    };
    entries(folder).into_iter().filter(|path| !is_litter(path)).collect()
}

pub(super) fn load(package: &mut Package<'_>) -> Result<()> {
    let path = package.root.join(METADATA);
    let metadata = Metadata::of(yaml::read(&path)?);
    metadata.set_limits(&mut package.problem).map_err(|error| error.within(path.display()))?;
    settle_time_limit(package)?;
    note_unsupported(package, &metadata);
    let flags = data::add_tests(package, &metadata)?;
    add_validators(package, &metadata, &flags)?;
    add_checker(package, &metadata, &flags)?;
    if package.problem.judging.obstacle.is_some() {
        return Ok(());
    }
    submissions::add(package, &metadata)
}

/// The format lets the limit follow from the solutions' times; DOMjudge's files may state it.
fn settle_time_limit(package: &mut Package<'_>) -> Result<()> {
    let [file, settings] = [".timelimit", "domjudge-problem.ini"].map(|name| package.root.join(name));
    let (alone, all) = (programs::source(&file), programs::source(&settings));
    let setting = programs::pattern(r#"(?m)^\s*timelimit\s*=\s*['"]?([^'"\s]+)"#).captures(&all);
    let stated = [(&file, alone.trim()), (&settings, setting.as_ref().map_or("", |found| &found[1]))];
    let problem = &mut package.problem;
    if let Some((path, text)) = stated.iter().find(|(_, text)| !text.is_empty() && !problem.limits.is_time_stated()) {
        let time = amount("the time limit", text, SECOND).map_err(|error| error.within(path.display()))?;
        problem.limits.base.time = Duration::from_nanos(time);
        problem.limits.time_source = Source::Stated;
    }
    problem.limits.are_exact = problem.limits.is_time_stated();
    if !problem.limits.is_time_stated() {
        let time = duration(problem.limits.base.time.as_nanos() as u64);
        package.note(format!(
            "no time limit is stated, so {time} stands in; `verify` works one out, and --time-limit sets one"
        ));
    }
    Ok(())
}

fn note_unsupported(package: &mut Package<'_>, metadata: &Metadata) {
    let version = metadata.document["problem_format_version"].as_str().unwrap_or(VERSIONS[0]);
    if !VERSIONS.iter().any(|known| version.starts_with(known)) {
        package.note(format!("the format \"{}\" is unknown, and is read as {}", excerpt(version), VERSIONS[2]));
    }
    let holds = |name: &str| !entries(&package.root.join(name)).is_empty();
    let obstacles = [
        (metadata.is("multi-pass"), "multi-pass problems are not supported"),
        (metadata.is("submit-answer"), "submit-answer problems are not supported"),
        (holds("include"), "code that is added to every solution (include/) is not supported"),
    ];
    let checks_tools =
        ["invalid_input", "invalid_output", "valid_output"].iter().any(|name| holds(&format!("data/{name}")));
    let notes = [
        (metadata.is("scoring") || holds("graders"), NO_SCORES),
        (holds("static_validator"), "the static validator is not run"),
        (checks_tools, "the cases that test the validators (data/invalid_input and the like) are not run"),
        (!metadata.document["limits"]["output"].is_null(), "the output limit is not applied; --output-limit sets one"),
    ];
    package.problem.judging.obstacle = obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why));
    notes.into_iter().filter(|(applies, _)| *applies).for_each(|(_, note)| package.note(note));
}

fn add_validators(package: &mut Package<'_>, metadata: &Metadata, flags: &[Flags]) -> Result<()> {
    let folders = ["input_validators", "input_format_validators"].map(|name| package.root.join(name));
    for path in folders.iter().flat_map(|folder| programs_in(folder)) {
        match metadata.program(&path, None) {
            Ok(program) => {
                let tool = package.tool(Role::Validator, &program, Convention::Kattis);
                let own = flags.iter().map(|flags| data::flags_for(&flags.input, &path)).collect();
                let own = ByTest::new(package, "input validator's flags", own)?;
                package.problem.inputs.validators.push(own.give_to(tool));
            }
            Err(why) => package.note(format!("left out the validator {}: {why}", file_name(&path))),
        }
    }
    Ok(())
}

fn add_checker(package: &mut Package<'_>, metadata: &Metadata, flags: &[Flags]) -> Result<()> {
    let (single, common) = (package.root.join("output_validator"), yaml::words(&metadata.document["validator_flags"]));
    let own_flags = |path: &Path| -> Vec<Vec<String>> {
        let all = flags.iter().map(|flags| [common.clone(), data::flags_for(&flags.output, path)].concat());
        if flags.is_empty() { vec![common.clone()] } else { all.collect() }
    };
    let paths = match &programs_in(&single)[..] {
        _ if metadata.is_legacy && !metadata.is("custom") => Vec::new(),
        [] => programs_in(&package.root.join("output_validators")),
        [only] if only.is_dir() => vec![only.clone()],
        _ => vec![single],
    };
    let mut tools = Vec::new();
    let role = if metadata.is("interactive") { Role::Interactor } else { Role::Checker };
    for path in &paths {
        match metadata.program(path, None) {
            Ok(program) => {
                let tool = package.tool(role, &program, Convention::Kattis);
                tools.push(ByTest::new(package, "output validator's flags", own_flags(path))?.give_to(tool));
            }
            Err(why) if role == Role::Interactor => return Err(Error::new(why).within(path.display())),
            Err(why) => {
                package.cannot_judge(&format!("{} cannot be run ({why})", path.display()));
                return Ok(());
            }
        }
    }
    let checker = |tool| {
        let mut checker = CheckerProgram::new(tool);
        checker.takes_hints = true;
        checker
    };
    match (role, tools.len()) {
        (Role::Interactor, 1) => {
            package.problem.calling = Calling::Interactive(Arc::new(Interactor::new(tools.remove(0))))
        }
        (Role::Interactor, _) => {
            package.problem.judging.obstacle = Some("an interactive problem needs one output validator")
        }
        (_, 0) if metadata.is("custom") => {
            package.cannot_judge("validation is custom, and output_validators/ is empty")
        }
        (_, 0) => package.problem.judging.checker = default_checker(package, own_flags(Path::new("")))?,
        (_, 1) => package.problem.judging.checker = Checker::Program(Box::new(checker(tools.remove(0)))),
        _ => {
            let checkers = Vec::from_iter(tools.into_iter().map(checker));
            let first_fault = move |case: &Case, expected: &Answer, output: &Answer| {
                let mut judged = checkers.iter().map(|checker| checker.judge(case, Some(expected), output));
                judged
                    .find(|judged| !judged.as_ref().is_ok_and(Judgement::is_accepted))
                    .unwrap_or(Ok(Judgement::ACCEPTED))
            };
            package.problem.judging.checker = Checker::Function(Box::new(first_fault));
        }
    }
    Ok(())
}

fn default_checker(package: &mut Package<'_>, flags: Vec<Vec<String>>) -> Result<Checker<'static>> {
    let comparisons = flags.iter().map(|flags| Comparison::of_kattis_flags(flags).map(Some)).collect::<Result<_>>();
    let comparisons = comparisons.map_err(|error| error.within(package.root.display()))?;
    let by_test = ByTest::new(package, "output validator's flags", comparisons)?;
    if by_test.known.is_empty() {
        return Ok(Checker::Compare(Fact::stated(by_test.usual.unwrap_or(Comparison::TOKENS))));
    }
    Ok(Checker::Function(Box::new(move |case, expected, output| {
        Ok(Judgement::of_fault(by_test.get(case).unwrap_or(Comparison::TOKENS).find_fault(expected, output)))
    })))
}

/// For the fuzzer: reads a document as each of a package's files.
pub(super) fn read_any(document: &Value) {
    let metadata = Metadata::of(document.clone());
    let _ = metadata.set_limits(&mut Problem::new(metadata.with_constants("{{a}} {{a.b}}"), ""));
    data::flags_for(document, Path::new("a.py"));
    let _ = submissions::Rules::of(document, "accepted/a.py", false).map(|rules| rules.expected());
}
