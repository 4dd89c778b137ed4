//! What is known about a problem, and a loader for each kind of source that gives one.

mod cases;
mod compare;
mod discover;
mod generator;
mod inferred;
pub(crate) mod mistakes;
mod named_files;
mod open;
mod package;
mod parts;
mod puzzle_file;
mod shortfall;
mod stored;
mod test_set;
mod toml_file;
mod tool;
mod transcript;
mod typed;
mod unformatted;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use cases::{CaseSource, Domain, Validity};
pub(crate) use compare::Comparison;
pub(crate) use discover::{is_program, puzzle_files_for};
pub(crate) use generator::{Call, Command, Generator};
pub(crate) use named_files::{MissingFile, NamedFiles};
pub(crate) use open::{Settings, defines_problem, read_any_package};
pub(crate) use parts::Parts;
pub(crate) use puzzle_file::{FILE_NAME, parse_any};
use serde_json::json;
use sha2::{Digest, Sha256};
pub(crate) use test_set::{Content, Test, Timing};
pub(crate) use tool::{Convention, Dialogue, Fault, Role, Tool, on_case};
pub(crate) use transcript::{Transcript, Turn};

use self::mistakes::Catalogue;
use crate::corpus::{CellStyle, Entry};
use crate::error::fail;
use crate::exec::Target;
use crate::format::{Format, MAX_CASE_BYTES};
use crate::puzzle::{Case, Scene};
use crate::text::suggestion;
use crate::{Answer, Error, Limits, Result, Solver, Verdict, pipeline};

pub(crate) const USUAL_LIMITS: Limits = Limits::new(Duration::from_secs(2), 512 << 20);

/// Everything that is known about a problem. No command asks which loader made it.
pub(crate) struct Problem<'a> {
    pub name: String,
    pub aliases: &'static [&'static str],
    /// One line for `list`.
    pub about: &'static str,
    /// For a C++ solution.
    pub limits: Limits,
    /// Whether the limits are the same for every language, as a package's are.
    pub limits_are_exact: bool,
    pub timing: Timing,
    /// The file or folder that it was opened from.
    pub path: Option<PathBuf>,
    /// Where its programs find their headers.
    pub include_folders: Vec<PathBuf>,
    /// Says how its parts were found, where the user did not name them.
    pub found: Option<String>,
    /// Why no solution can be judged, such as a kind of problem that is not supported.
    pub obstacle: Option<&'static str>,
    /// What its loader left out or assumed, for the user.
    pub notes: Vec<String>,

    /// What a valid input looks like.
    pub format: Option<Format>,
    /// The values of `--max`, and the format under them.
    pub caps: Vec<(String, i64)>,
    pub capped: Option<Format>,
    /// What stands in for a format that is not stated.
    pub inference: inferred::Inference,
    pub shortfall: shortfall::Shortfall,
    pub generator: Option<Generator>,
    /// A valid case is accepted by all of them.
    pub validators: Vec<Tool>,
    /// Makes, reads and shrinks cases in place of the format, generator and validators.
    pub source: Option<Box<dyn CaseSource + 'a>>,
    /// Lists the inputs, where `source` stands in for the format.
    pub every_input: Option<fn() -> Domain>,
    /// Whether a stored case keeps the blanks at the ends of its lines, as a judge's own tests must.
    pub keeps_blanks: bool,
    /// The most bytes of text that one case may take.
    pub case_limit: usize,
    /// Cases with trusted answers, such as those of the statement.
    pub samples: Vec<Entry>,
    /// Its whole test set, samples included.
    pub tests: Vec<Test>,

    /// The first is the reference. There may be none.
    pub solvers: Vec<Box<dyn Solver<Case> + 'a>>,
    /// The reference, if it is a program.
    pub reference: Option<Arc<Tool>>,
    /// Whether the reference is known to be right, so that it overrules a stored answer.
    pub reference_is_proven: bool,
    pub batch: BatchDefaults,
    pub checker: Checker<'a>,
    /// Talks to a solution, which never sees the case. A checker then judges what it writes to its output file.
    pub interactor: Option<Arc<Tool>>,
    /// Where solutions may read and write, in place of the standard streams.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Whether every answer is one integer, so that anything else in a corpus is a fault.
    pub integer_answers: bool,

    /// Solutions that come with the problem.
    pub submissions: Vec<Submission>,
    /// Models of wrong solutions.
    pub mistakes: Option<Box<dyn Catalogue<Case>>>,
    pub game: Option<Game>,
    /// Names another problem of which a text is a case, as a hint in errors.
    pub recognise: fn(&str) -> Option<&'static str>,
    /// Whether saved runs keep a hash of its definition, which then lies in files that can change.
    pub is_hashed: bool,
}

/// What a batch does where the user does not say.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BatchDefaults {
    /// Empty means all of them.
    pub solvers: &'static [&'static str],
    /// A number of cases that those solvers finish in a second or two.
    pub cases: u64,
    /// A solver that is slow to start and then fast, and from how many cases on it is the better reference.
    pub bulk_reference: Option<(&'static str, u64)>,
}

/// Gets the case, the expected answer and an output, and says what is wrong with that.
type FindFault<'a> = dyn Fn(&Case, &Answer, &Answer) -> Result<Option<String>> + Sync + 'a;

/// What decides whether an output is right.
pub(crate) enum Checker<'a> {
    Compare(Comparison),
    Program(Box<Tool>),
    Function(Box<FindFault<'a>>),
}

/// A solution that comes with a problem.
#[derive(Debug, Clone)]
pub(crate) struct Submission {
    pub name: String,
    pub target: Target,
    /// What it should get on a whole test set: any one of these.
    pub verdicts: Vec<Verdict>,
    /// The failures that it may also have on other tests.
    pub tolerated: Vec<Verdict>,
}

/// What can be done with a problem whose answer is the score of a line of play.
#[derive(Clone, Copy)]
pub(crate) struct Game {
    /// Applies the solvers' invariants, and describes the first breach.
    pub check: fn(&Case) -> Result<(), String>,
    /// The winning line, drawn as text and for the page.
    pub explain: fn(&Case) -> String,
    pub scene: fn(&Case) -> Scene,
}

impl<'a> Problem<'a> {
    /// A problem of which nothing is known yet.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            aliases: &[],
            about: "",
            limits: USUAL_LIMITS,
            limits_are_exact: false,
            timing: Timing::default(),
            path: None,
            include_folders: Vec::new(),
            found: None,
            obstacle: None,
            notes: Vec::new(),
            keeps_blanks: false,
            format: None,
            caps: Vec::new(),
            capped: None,
            inference: inferred::Inference::default(),
            shortfall: shortfall::Shortfall::default(),
            generator: None,
            validators: Vec::new(),
            source: None,
            every_input: None,
            case_limit: MAX_CASE_BYTES,
            samples: Vec::new(),
            tests: Vec::new(),
            solvers: Vec::new(),
            reference: None,
            reference_is_proven: false,
            batch: BatchDefaults { solvers: &[], cases: 100, bulk_reference: None },
            checker: Checker::Compare(Comparison::TOKENS),
            interactor: None,
            input_file: None,
            output_file: None,
            integer_answers: false,
            submissions: Vec::new(),
            mistakes: None,
            game: None,
            recognise: |_| None,
            is_hashed: false,
        }
    }

    pub fn named_files(&self) -> NamedFiles {
        NamedFiles::new(self.input_file.as_deref(), self.output_file.as_deref())
    }

    /// Call it once the interactor and the named files are set, as the reference runs with them.
    pub fn set_reference(&mut self, mut reference: Tool) {
        (reference.files, reference.interactor) = (self.named_files(), self.interactor.clone());
        let reference = Arc::new(reference);
        self.solvers = vec![Box::new(Arc::clone(&reference))];
        self.reference = Some(reference);
    }

    /// The solver of this name, or else the reference.
    pub fn solver(&self, name: Option<&str>) -> Result<&(dyn Solver<Case> + 'a)> {
        if self.solvers.is_empty() {
            fail!("{} has no reference, and this needs its answers", self.name);
        }
        let names: Vec<&str> = self.solvers.iter().map(|solver| solver.name()).collect();
        Ok(self.solvers[self.choose("solver", &names, name)?].as_ref())
    }

    /// The reference for a batch of this many cases, in which the `running` solvers take part anyway.
    pub fn batch_reference(&self, cases: u64, running: &[&str]) -> Result<&(dyn Solver<Case> + 'a)> {
        let bulk = self.batch.bulk_reference.filter(|&(name, from)| cases >= from || running.contains(&name));
        self.solver(bulk.map(|(name, _)| name))
    }

    /// The profile of this name, or else the default one.
    pub fn profile(&self, name: Option<&str>) -> Result<&'static str> {
        let names: Vec<&str> = self.profiles().iter().map(|profile| profile.name).collect();
        Ok(names[self.choose("profile", &names, name)?])
    }

    fn choose(&self, noun: &str, names: &[&str], wanted: Option<&str>) -> Result<usize> {
        names.iter().position(|&name| wanted.is_none_or(|wanted| wanted == name)).ok_or_else(|| {
            let wanted = wanted.unwrap_or_default();
            let hint = suggestion(wanted, names.iter().copied());
            Error::new(format!("{} has no {noun} \"{wanted}\" (it has {}){hint}", self.name, names.join(", ")))
        })
    }

    /// Says what is wrong with an output, or `None` if it is right.
    #[inline]
    pub fn find_fault(&self, case: &Case, expected: &Answer, output: &Answer) -> Result<Option<String>> {
        match &self.checker {
            // An interactor with no checker has had the last word.
            Checker::Compare(_) if self.interactor.is_some() => Ok(None),
            Checker::Compare(comparison) => Ok(comparison.find_fault(expected, output)),
            Checker::Program(checker) => checker.check(case, Some(expected), output),
            Checker::Function(find_fault) => find_fault(case, expected, output),
        }
    }

    pub fn cell_style(&self) -> CellStyle {
        let flat_answers = match &self.checker {
            Checker::Compare(comparison) => comparison.ignores_layout(),
            Checker::Program(_) => false,
            Checker::Function(_) => true,
        };
        CellStyle { flat_inputs: self.format.as_ref().is_some_and(Format::ignores_layout), flat_answers }
    }

    pub fn checker_program(&self) -> Option<&Tool> {
        if let Checker::Program(checker) = &self.checker { Some(checker) } else { None }
    }

    /// Its own programs. Each is built when it is first needed, or by [`Tool::prepare`].
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        let judges = self.checker_program().into_iter().chain(self.interactor.as_deref()).chain(&self.validators);
        self.reference.as_deref().into_iter().chain(judges).chain(self.generator.iter().flat_map(Generator::tools))
    }

    /// A hash of everything that defines its cases and answers, wherever its files lie.
    pub fn fingerprint(&self) -> Result<String> {
        if !self.is_hashed {
            return Ok(String::new());
        }
        let generator = self.generator.as_ref().and_then(|generator| generator.tools().next());
        let usual = [self.reference.as_deref(), self.checker_program(), self.validators.first(), generator];
        let tools = usual.into_iter().chain(self.validators.iter().skip(1).map(Some));
        let comparison = if let Checker::Compare(comparison) = &self.checker { comparison.hash_key() } else { None };
        // Saved runs hold this hash, so its parts are plain values that no renaming can change.
        let parts = (
            (&self.name, self.format.as_ref().map(Format::description), &self.caps),
            (self.limits.time.as_nanos(), self.limits.memory_bytes, comparison),
            pipeline::map(tools, |tool| tool.map(Tool::fingerprint).transpose())?,
        );
        let mut bytes = serde_json::to_vec(&parts).map_err(Error::new)?;
        bytes.extend(self.conventions_key()?.iter().flat_map(|part| part.to_string().into_bytes()));
        Ok(format!("{:x}", Sha256::digest(bytes)))
    }

    /// The rest of the fingerprint: nothing for a problem that keeps to the usual conventions.
    fn conventions_key(&self) -> Result<Vec<serde_json::Value>> {
        let mut parts = Vec::new();
        if let Some(interactor) = &self.interactor {
            parts.push(json!(["interactor", interactor.fingerprint()?]));
        }
        if self.input_file.is_some() || self.output_file.is_some() {
            parts.push(json!(["files", self.input_file, self.output_file]));
        }
        for tool in self.tools().filter(|tool| tool.convention != Convention::Testlib || !tool.arguments.is_empty()) {
            parts.push(json!([tool.role.as_str(), tool.convention == Convention::Kattis, tool.arguments]));
        }
        if let Some(generator) = self.generator.as_ref().filter(|generator| !generator.is_plain()) {
            let hashes = pipeline::map(Vec::from_iter(generator.tools()), Tool::fingerprint)?;
            let commands = generator.commands().iter().map(|command| {
                (generator.tools().position(|tool| std::ptr::eq(tool, &*command.tool)), &command.arguments)
            });
            parts.push(json!(["generators", hashes, Vec::from_iter(commands)]));
        }
        Ok(parts)
    }
}
