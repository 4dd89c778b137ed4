//! Lays out a verified problem as a package in Kattis's format, which DOMjudge imports too.

mod data;
mod groups;
mod settings;
mod solutions;
mod sources;
mod trial;
mod validators;
mod wrapper;
mod write;

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use self::settings::Settings;
use self::solutions::{Filed, Margins};
use self::validators::Validators;
pub(crate) use self::write::{Destination, Statement, Written};
use super::verify::Verified;
use crate::error::fail;
use crate::exec::ProgramOptions;
use crate::infer::function::Order;
use crate::problem::{Calling, Checker, Fact, Objective, Problem, Timing};
use crate::{Result, Verdict};

const FORMAT_VALIDATOR: &str = "input_validators/format.cpp";
const MOST_FILE_BYTES: usize = 16 << 20;
/// A judge's machine may be this much slower or faster than ours was, and still give the filed verdicts.
const SPEED_MARGIN: f64 = 1.4;
/// The legacy format's own multiplier, and the most that we state.
const LEGACY_FACTOR: f64 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    Legacy,
    Of2025,
}

struct File<'a> {
    /// With `/` between folders.
    path: String,
    bytes: Cow<'a, [u8]>,
    is_executable: bool,
}

pub(crate) struct Package<'a> {
    version: Version,
    /// All but the solutions.
    files: Vec<File<'a>>,
    solutions: Vec<Filed>,
    /// The files that its validators were made from.
    origins: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// What a judge would find wrong with it.
    pub faults: Vec<String>,
}

impl Version {
    fn statement_folder(self) -> &'static str {
        if self == Self::Legacy { "problem_statement" } else { "statement" }
    }
}

impl<'a> File<'a> {
    fn new(path: impl Into<String>, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), is_executable: false }
    }
}

/// A name with only the characters that the format allows.
fn plain_name(name: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    let name: String =
        name.chars().map(|character| if is_plain(character) { character } else { '_' }).take(200).collect();
    match name.trim_start_matches(['.', '-']) {
        "" => "_".to_owned(),
        name => name.to_owned(),
    }
}

/// The name, or else the first of `name-2`, `name-3` and so on that is free.
fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// Makes the problem judge as its package will. Fails if no package can state it.
pub(crate) fn prepare(problem: &mut Problem<'_>) -> Result<()> {
    problem.check_judgeable()?;
    let name = &problem.name;
    if problem.objective().is_some() {
        fail!("{name} has no right answers, so a package cannot hold it");
    }
    if matches!(problem.calling, Calling::Grader(_)) {
        fail!("the solutions of {name} have no main program, so a package cannot hold it");
    }
    if !problem.inputs.can_reject() {
        if problem.calling.signature().is_some() {
            fail!(
                "a package needs an input validator, and the constraints of {name} are not all understood; `init` writes them down for you to complete"
            );
        }
        fail!("a package needs an input validator, and {name} has neither an input key nor a validator");
    }
    match &mut problem.judging.checker {
        Checker::Function(_) => fail!("the checker of {name} is no program, so a package cannot hold it"),
        Checker::Compare(comparison) => {
            let mut value = comparison.value;
            value.is_kattis |= value.ignores_layout();
            *comparison = Fact::stated(value);
        }
        Checker::Values(answers) if answers.are_many => {
            fail!("{name} allows many answers, so a package needs a checker")
        }
        Checker::Values(answers) if answers.order == Order::Unknown => answers.order = Order::Fixed,
        Checker::Program(_) | Checker::Scorer(_) | Checker::Values(_) => {}
    }
    // A judge makes no allowance for a language, in memory either.
    problem.limits.are_exact = true;
    Ok(())
}

impl<'a> Package<'a> {
    pub fn new(
        problem: &Problem<'_>,
        verified: &'a Verified,
        version: Version,
        options: &ProgramOptions,
    ) -> Result<Self> {
        let items = &verified.items;
        let validators = Validators::new(problem, verified, version)?;
        let mut files = data::files(problem, items, version, |item, worth| validators.flags_of(item, worth))?;
        let Validators { files: validator_files, origins, validation, has_wrappers, gives_credit, .. } = validators;
        files.extend(validator_files);
        files.push(settings::statement(problem, version));

        let (timing, margins) = timing(problem, verified, version);
        let (solutions, mut warnings) = solutions::file_all(problem, verified, version, margins);
        let answers = items.iter().filter_map(|item| Some(item.answer.as_ref()?.to_bytes().len()));
        let outputs = verified.programs.iter().map(|program| program.longest_output);
        let size = |solution: &Filed| solution.files.iter().map(|file| file.bytes.len() as u64).sum();
        let settings = Settings {
            version,
            validation,
            objective: problem
                .subtasks()
                .map(|subtasks| if subtasks.prefers_fewer { Objective::Min } else { Objective::Max }),
            gives_credit,
            time_limit: verified.limit,
            timing,
            memory_bytes: options.memory_limit.unwrap_or(problem.limits.base.memory_bytes),
            output_limit: options.output_limit.or(problem.limits.output_bytes),
            longest_output: answers.chain(outputs).max().unwrap_or(0) as u64,
            largest_solution: solutions.iter().map(size).max().unwrap_or(0),
        };
        files.extend(settings.files(&problem.name));
        if matches!(problem.calling, Calling::Files { .. }) {
            warnings.push("a package has no named files, so its solutions now use the standard streams".to_owned());
        }
        if problem.calling.signature().is_some() {
            warnings
                .push("a judge calls no function, so each solution now has a main program that reads JSON".to_owned());
        }

        if problem.inputs.group_bounds.iter().any(|bounds| bounds.format.is_some()) {
            warnings.push(
                "the tests keep to their groups' bounds, but the package's validator knows only the whole format"
                    .to_owned(),
            );
        }

        let mut package = Self { version, files, solutions, origins, warnings, faults: Vec::new() };
        package.require_accepted(problem)?;
        if has_wrappers || package.solutions.iter().any(|solution| solution.needs_trial) {
            package.try_as_a_judge(verified.limit, options)?;
            package.require_accepted(problem)?;
        }
        package.files.extend(solutions::expected_points(&package.solutions, version));
        Ok(package)
    }

    fn require_accepted(&self, problem: &Problem<'_>) -> Result<()> {
        if !self.solutions.iter().any(|solution| solution.folder == "accepted") {
            let reasons = String::from_iter(self.warnings.iter().map(|warning| format!("\n{warning}")));
            fail!(
                "a package needs an accepted solution, and {} has none; list one as AC under [expect]{reasons}",
                problem.name
            );
        }
        Ok(())
    }

    fn try_as_a_judge(&mut self, limit: Duration, options: &ProgramOptions) -> Result<()> {
        let mut outcome =
            trial::run(&self.files, &self.solutions, self.version, limit, options.toolchain.python.clone())?;
        outcome.failures.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
        for (at, complaint) in outcome.failures {
            let name = self.solutions.remove(at).name;
            self.warnings.push(format!("{name} is left out: built and run as on a judge, {complaint}"));
        }
        self.faults =
            outcome.faults.iter().map(|fault| format!("in the package as a judge sees it, {fault}")).collect();
        Ok(())
    }

    pub fn solution_count(&self) -> usize {
        self.solutions.len()
    }

    pub fn write(&self, destination: &Destination) -> Result<Written> {
        destination.check_inputs(&self.origins)?;
        self.solutions.iter().try_for_each(|solution| destination.check_inputs(&solution.origins))?;
        let solutions = self.solutions.iter().flat_map(|solution| &solution.files);
        destination.write(&Vec::from_iter(self.files.iter().chain(solutions)), self.version)
    }
}

/// The rule of timing that the package states, and what that leaves for each kind of solution.
fn timing(problem: &Problem<'_>, verified: &Verified, version: Version) -> (Timing, Margins) {
    let mut timing = problem.limits.timing;
    let limit = verified.limit;
    let accepted = limit.div_f64(timing.accepted_factor);
    let mut margins =
        Margins { accepted, failing: accepted, slow: limit.mul_f64(timing.slow_factor.min(SPEED_MARGIN)) };
    if version == Version::Legacy {
        // problemtools derives its own limit, in whole seconds. This multiplier keeps that at or just below ours.
        let passing = verified.programs.iter().filter(|program| verified.verdict(program) == Verdict::Ac);
        let times = passing.filter_map(|program| program.slowest()).map(|(took, _)| took);
        let slowest = times.filter(|&took| took <= accepted).max().unwrap_or_default().max(Duration::from_millis(1));
        let factor = limit.as_secs().max(1) as f64 / slowest.as_secs_f64() / SPEED_MARGIN;
        timing.accepted_factor = (factor.clamp(1.0, LEGACY_FACTOR) * 10.0).floor() / 10.0;
        let derived = Timing { resolution: Duration::from_secs(1), ..timing }.limit_for(slowest);
        margins.failing = derived.min(limit).div_f64(SPEED_MARGIN);
    }
    (timing, margins)
}
