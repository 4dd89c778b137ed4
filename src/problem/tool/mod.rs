//! A problem's own programs: how each is built and run.

mod checker;
mod ending;
mod grader;
mod interactor;
mod near_misses;
mod reference;
mod scorer;
mod tester;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

pub(crate) use self::checker::CheckerProgram;
use self::ending::{last_words, prints_rejection, shows};
pub(crate) use self::interactor::{Dialogue, Fault, Interactor};
pub(crate) use self::reference::Reference;
pub(crate) use self::scorer::{Scored, Scorer, read_any_score};
pub(crate) use self::tester::{Tested, Tester, Wrapped};
use super::{NamedFiles, USUAL_LIMITS};
use crate::error::{Kind, fail};
use crate::exec::{
    Bounds, BuildMode, Confirmer, Ending, Executor, Failure, INPUT_FILE, Job, Language, ProgramOptions, Rigor, Run,
    Runner, Start, Toolchain, build_command, build_file,
};
use crate::infer::reverse::Script;
use crate::puzzle::Case;
use crate::text::{abridged, digest, path_text, read_bytes, shell_word};
use crate::{Error, Limits, Result};

const OUTPUT_FILE: &str = "output.txt";
/// No problem takes this for an answer.
const GARBLED: &[u8] = b"k#7q !?\n@@ -x-\n";
const ANSWER_FILE: &str = "answer.txt";
const FEEDBACK_FOLDER: &str = "feedback/";
/// What a Kattis validator may write: two messages, and then points or a share of the test's.
const FEEDBACK_FILES: [&str; 4] =
    ["feedback/judgemessage.txt", "feedback/teammessage.txt", "feedback/score.txt", "feedback/score_multiplier.txt"];
/// Where AtCoder's generator finds its seeds, and where it writes the case of the first.
const SEEDS_FILE: &str = "seeds.txt";
const GENERATED_FILE: &str = "in/0000.txt";
/// A visualiser draws every step of an output, which may take far longer than the solution did.
const SCORER_LIMITS: Limits = Limits::new(Duration::from_secs(20), 2 << 30);
const OUTPUT_LIMIT: u64 = 512 << 20;
/// A validator may refuse most cases. Once cold starts have agreed with this many refusals, and
/// never disagreed, warm ones count.
const REFUSALS_TO_CONFIRM: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Reference,
    Generator,
    Validator,
    Checker,
    Interactor,
    Scorer,
    Tester,
    Grader,
}

/// Which arguments a validator, checker or interactor gets, and what its exit status means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Convention {
    #[default]
    Testlib,
    Kattis,
    /// That of the programs in a contest's `tools/`. Their exit statuses are as testlib's.
    AtCoder,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Scorer => "scorer",
            Self::Tester => "tester",
            Self::Grader => "grader",
        }
    }
}

/// One of a problem's own programs. It is built when first needed, and its failure is an error, never a verdict.
pub(crate) struct Tool {
    pub role: Role,
    pub path: PathBuf,
    /// Before its language's allowance.
    pub limits: Limits,
    pub toolchain: Toolchain,
    pub convention: Convention,
    /// A package's flags, which follow the arguments that its role asks for.
    pub arguments: Vec<String>,
    /// Its file or folder, if it is a package's. A test's own flags then replace `arguments`.
    pub origin: Option<PathBuf>,
    /// The files that the problem names, where it is called as a solution is.
    files: NamedFiles,
    /// What to say if it is needed and not there.
    pub if_missing: Option<Error>,
    program: OnceLock<Result<Program>>,
    script: OnceLock<Result<Script>>,
    refusals_to_confirm: AtomicU32,
}

struct Program {
    confirmer: Confirmer,
    /// What the confirmer runs, for a tester to start with a solution in it.
    launched: crate::exec::Program,
    files: NamedFiles,
}

impl Tool {
    /// `limits` are the problem's. A tight limit is meant for solutions, so a tool gets at least the usual ones.
    pub fn new(role: Role, path: PathBuf, limits: Limits, toolchain: &Toolchain) -> Self {
        let least = if role == Role::Scorer { SCORER_LIMITS } else { USUAL_LIMITS };
        Self {
            role,
            path,
            limits: Limits::new(limits.time.max(least.time), limits.memory_bytes.max(least.memory_bytes)),
            toolchain: Toolchain {
                mode: if matches!(role, Role::Validator | Role::Checker | Role::Interactor) {
                    BuildMode::Asserting
                } else {
                    BuildMode::Plain
                },
                ..toolchain.clone()
            },
            convention: Convention::default(),
            arguments: Vec::new(),
            origin: None,
            files: NamedFiles::default(),
            if_missing: None,
            program: OnceLock::new(),
            script: OnceLock::new(),
            refusals_to_confirm: REFUSALS_TO_CONFIRM.into(),
        }
    }

    /// The same program, to be built anew.
    pub fn unbuilt(&self) -> Self {
        Self {
            limits: self.limits,
            toolchain: self.toolchain.clone(),
            convention: self.convention,
            arguments: self.arguments.clone(),
            origin: self.origin.clone(),
            if_missing: self.if_missing.clone(),
            ..Self::new(self.role, self.path.clone(), self.limits, &self.toolchain)
        }
    }

    /// Such as "the reference slow.py".
    pub fn name(&self) -> String {
        format!("the {} {}", self.role.as_str(), self.path.display())
    }

    pub fn bounds(&self) -> Bounds {
        let options = ProgramOptions { output_limit: Some(OUTPUT_LIMIT), ..ProgramOptions::default() };
        options.bounds(Language::of_file(&self.path), self.limits)
    }

    fn tighter_limit(&self, time: Option<Duration>) -> Option<Duration> {
        time.filter(|&time| time < self.bounds().cpu)
    }

    fn check_presence(&self) -> Result<()> {
        self.if_missing.clone().filter(|_| !self.path.is_file()).map_or(Ok(()), Err)
    }

    /// A validator may be a checktestdata script, which we interpret ourselves.
    fn script(&self) -> Result<Option<&Script>> {
        if self.role != Role::Validator || !Script::is_one(&self.path) {
            return Ok(None);
        }
        let open = || self.check_presence().and_then(|()| Script::open(&self.path));
        self.script.get_or_init(open).as_ref().map(Some).map_err(Error::clone)
    }

    /// Builds with the first of these that compiles it; else gives the first one's refusal.
    fn build(&self, toolchains: [&Toolchain; 2]) -> Result<crate::exec::Built> {
        self.check_presence()?;
        let build = |toolchain: &Toolchain| match self.path.extension() {
            Some(extension) if extension == "jar" => {
                let java = toolchain.java.as_deref().unwrap_or("java");
                build_command(&format!("{java} -jar {}", shell_word(&path_text(&self.path))), toolchain)
            }
            _ => build_file(&self.path, toolchain, self.bounds().memory_bytes),
        };
        let compiles = |built: &Result<crate::exec::Built>| built.as_ref().is_ok_and(|built| built.program.is_ok());
        let first = build(toolchains[0]);
        let second = (!compiles(&first) && toolchains[0] != toolchains[1]).then(|| build(toolchains[1]));
        // An old program may rely on one header's including another, which newer compilers no longer do.
        let with_every_header = || {
            let refusal = first.as_ref().ok()?.program.as_ref().err()?;
            let cxxflags = Some("-include bits/stdc++.h".to_owned());
            refusal.contains("#include <").then(|| build(&Toolchain { cxxflags, ..toolchains[0].without_flags() }))
        };
        let other = second.filter(compiles).or_else(|| with_every_header().filter(compiles));
        other.unwrap_or(first).map_err(|error| error.within(format!("the {}", self.role.as_str())))
    }

    fn program(&self) -> Result<&Program> {
        // The user's flags may suit only the solution, as `--python python2` does.
        let build = || {
            let built = self.build([&self.toolchain, &self.toolchain.without_flags()])?;
            let files = self.files.clone().with_those_of(&built);
            let program = built.program.or_else(|words| fail!("{} does not compile:\n{words}", self.name()))?;
            Ok(Program {
                launched: program.clone(),
                confirmer: Confirmer::new(Runner::new(self.name(), program, self.bounds()), false),
                files,
            })
        };
        self.program.get_or_init(build).as_ref().map_err(Error::clone)
    }

    pub fn executor(&self) -> Result<&dyn Executor> {
        Ok(&*self.program()?.confirmer.executor)
    }

    /// One that needs no build.
    #[cfg(test)]
    pub fn mock(role: Role, executor: impl Executor) -> Self {
        let program = Program {
            confirmer: Confirmer::new(executor, true),
            launched: Default::default(),
            files: NamedFiles::default(),
        };
        Self { program: Ok(program).into(), ..Self::new(role, "mock".into(), USUAL_LIMITS, &Toolchain::default()) }
    }

    /// Builds it now, so that no case is timed with that.
    pub fn prepare(&self) -> Result<()> {
        if self.script()?.is_some() { Ok(()) } else { self.program().map(drop) }
    }

    /// Covers its source and the headers that it includes, and not the user's flags.
    pub fn fingerprint(&self) -> Result<String> {
        if self.script()?.is_some() {
            return Ok(format!("{:032x}", digest(&read_bytes(&self.path, 16 << 20)?)));
        }
        Ok(self.build([&self.toolchain.without_flags(), &self.toolchain])?.fingerprint)
    }

    /// Passing the time or memory limit is an error of kind `OverLimit`.
    fn run(&self, job: Job) -> Result<Run> {
        let (program, mut refusal) = (&self.program()?.confirmer, None);
        let confirmed = program.run(job, Rigor::Repeat, &mut |warm| {
            Ok(match warm.ending {
                ending if ending == self.convention.acceptance() => true,
                Ending::Exited(_) | Ending::Signaled(_) => {
                    refusal = Some(warm.ending);
                    // The server's own frames make a warm Python reach its recursion limit sooner.
                    !shows(warm, &["RecursionError"]) && self.refusals_to_confirm.load(Relaxed) == 0
                }
                _ => false,
            })
        })?;
        let run = confirmed.run;
        if let (Some(refusal), Start::Cold) = (refusal, confirmed.start) {
            let update = |left: u32| Some(if refusal == run.ending { left.saturating_sub(1) } else { u32::MAX });
            let _ = self.refusals_to_confirm.fetch_update(Relaxed, Relaxed, update);
        }
        self.check_limits(&run).map(|()| run)
    }

    fn check_limits(&self, run: &Run) -> Result<()> {
        match Failure::of(run, &self.bounds()) {
            Some(failure @ (Failure::Time(_) | Failure::Memory(_))) => Err(self.over_limit(&failure)),
            _ => Ok(()),
        }
    }

    fn over_limit(&self, failure: &Failure) -> Error {
        Error::of_kind(Kind::OverLimit, format!("{} passed its limit: {failure}", self.name()))
    }

    fn failure(&self, how: impl Display) -> Error {
        Error::of_kind(Kind::Crashed, format!("{} failed: {how}", self.name()))
    }

    fn failed(&self, run: &Run) -> Error {
        match (run.ending, Failure::of(run, &self.bounds())) {
            (Ending::Exited(_), _) | (_, None) => self.failure(last_words(run)),
            (_, Some(failure)) => self.failure(failure),
        }
    }

    fn succeeded(&self, run: Run) -> Result<Run> {
        if run.ending == Ending::Exited(0) { Ok(run) } else { Err(self.failed(&run)) }
    }

    pub fn own_arguments<'a>(&'a self, case: &'a Case) -> &'a [String] {
        match (self.origin.as_deref().zip(case.flags()), self.role) {
            (Some((origin, flags)), Role::Validator) => {
                flags.for_validator(&origin.file_name().unwrap_or_default().to_string_lossy())
            }
            (Some((_, flags)), Role::Checker | Role::Interactor) => &flags.output,
            _ => &self.arguments,
        }
    }

    /// The arguments that its role asks for, and then its own.
    fn arguments_after(&self, first: &[&str], case: &Case) -> Vec<OsString> {
        first.iter().map(OsString::from).chain(self.own_arguments(case).iter().map(OsString::from)).collect()
    }

    /// Runs it as a validator, for at most `time` if that is given, and gives its objection.
    pub fn validate(&self, case: &Case, time: Option<Duration>) -> Result<Option<String>> {
        if let Some(script) = self.script()? {
            return script.objection(case.bytes()).map_err(|error| on_case(error, case));
        }
        let arguments = self.arguments_after(&[], case);
        let files = [(INPUT_FILE, case.bytes())];
        let cpu_limit = self.tighter_limit(time);
        let run =
            self.run(Job { arguments: &arguments, files: &files, stdin: case.bytes(), cpu_limit, ..Job::default() });
        let run = run.map_err(|error| on_case(error, case))?;
        if prints_rejection(&run, case.bytes()) {
            return Ok(Some(last_words(&run)));
        }
        let objection = self.objection(&run).map_err(|error| on_case(error, case))?;
        Ok(objection.map(|objection| objection.why))
    }

    /// The arguments of a checker or interactor, and the files in which it may leave a message.
    fn judge_arguments(&self, case: &Case) -> (Vec<OsString>, &'static [&'static str]) {
        match self.convention {
            Convention::Testlib | Convention::AtCoder => {
                (self.arguments_after(&[INPUT_FILE, OUTPUT_FILE, ANSWER_FILE], case), &[])
            }
            Convention::Kattis => {
                (self.arguments_after(&[INPUT_FILE, ANSWER_FILE, FEEDBACK_FOLDER], case), &FEEDBACK_FILES)
            }
        }
    }

    fn generate_from_seeds_file(&self, seeds: &str) -> Result<Vec<u8>> {
        let job = Job {
            arguments: &[SEEDS_FILE.into()],
            files: &[(SEEDS_FILE, seeds.as_bytes())],
            collect: &[GENERATED_FILE],
            ..Job::default()
        };
        let mut run = self.succeeded(self.run(job)?)?;
        let case = run.collected.pop().flatten();
        case.ok_or_else(|| self.failure(format_args!("it wrote no {GENERATED_FILE} ({})", last_words(&run))))
    }

    /// Runs it as a generator, and gives what it printed.
    pub fn generate(&self, arguments: &[String]) -> Result<Vec<u8>> {
        if self.convention == Convention::AtCoder {
            return self.generate_from_seeds_file(&(arguments.concat() + "\n"));
        }
        let arguments = Vec::from_iter(arguments.iter().chain(&self.arguments).map(OsString::from));
        Ok(self.succeeded(self.run(Job { arguments: &arguments, ..Job::default() })?)?.stdout)
    }
}

/// Adds the case, or the start of a long one.
pub(crate) fn on_case(error: Error, case: &Case) -> Error {
    error.noting(format_args!("The case was:\n{}", abridged(case.bytes()).trim_end()))
}
