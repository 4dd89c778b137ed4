//! A problem's own programs: how each is built and called, and what its way of ending means.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use regex_lite::Regex;

use super::USUAL_LIMITS;
use crate::error::{Kind, fail};
use crate::exec::{
    Bounds, Confirmer, Ending, Failure, INPUT_FILE, Job, Language, ProgramOptions, Rigor, Run, Runner, Start,
    Toolchain, build_file,
};
use crate::puzzle::Case;
use crate::text::{self, abridged, excerpt, printable};
use crate::{Answer, Error, Limits, Result, Solver};

const OUTPUT_LIMIT: u64 = 512 << 20;
/// A validator may refuse most cases. Once cold starts have agreed with this many refusals, and
/// never disagreed, warm ones count.
const REFUSALS_TO_CONFIRM: u32 = 3;
/// With these, a testlib checker means a wrong answer: wrong, badly formed, extra output, cut short.
const REJECTIONS: [i32; 4] = [1, 2, 4, 8];
/// How a testlib checker begins its message when it gives a score, whatever its exit status.
const SCORE_SIGNS: [&str; 2] = ["partially correct", "points "];
/// What runtimes print for an uncaught exception, after which they exit as a refusal does.
const CRASH_SIGNS: [&str; 5] =
    ["Traceback (most recent call last)", "SyntaxError: ", "Exception in thread ", "\nNode.js v", "panicked at "];
/// A failed assertion is a deliberate refusal.
const ASSERTION_SIGNS: [&str; 3] = ["\nAssertionError", "java.lang.AssertionError", "\nassertion "];
/// What C's `assert` prints before it aborts, in glibc and elsewhere.
const C_ASSERTION_SIGNS: [&str; 2] = ["Assertion `", "Assertion failed"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Reference,
    Generator,
    Validator,
    Checker,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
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
    /// What to say if it is needed and not there.
    pub if_missing: Option<Error>,
    program: OnceLock<Result<Confirmer>>,
    refusals_to_confirm: AtomicU32,
    has_answered: AtomicBool,
    has_printed: AtomicBool,
}

impl Tool {
    /// `limits` are the problem's. A tight limit is meant for solutions, so a tool gets at least the usual ones.
    pub fn new(role: Role, path: PathBuf, limits: Limits, toolchain: &Toolchain) -> Self {
        Self {
            role,
            path,
            limits: Limits::new(limits.time.max(USUAL_LIMITS.time), limits.memory_bytes.max(USUAL_LIMITS.memory_bytes)),
            toolchain: Toolchain {
                sanitize: false,
                assertions: matches!(role, Role::Validator | Role::Checker),
                ..toolchain.clone()
            },
            if_missing: None,
            program: OnceLock::new(),
            refusals_to_confirm: REFUSALS_TO_CONFIRM.into(),
            has_answered: false.into(),
            has_printed: false.into(),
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

    /// Builds with the first of these that compiles it; else gives the first one's refusal.
    fn build(&self, toolchains: [&Toolchain; 2]) -> Result<crate::exec::Built> {
        if let Some(error) = self.if_missing.as_ref().filter(|_| !self.path.is_file()) {
            return Err(error.clone());
        }
        let build = |toolchain| build_file(&self.path, toolchain, self.bounds().memory_bytes);
        let compiles = |built: &Result<crate::exec::Built>| built.as_ref().is_ok_and(|built| built.program.is_ok());
        let first = build(toolchains[0]);
        let second = (!compiles(&first) && toolchains[0] != toolchains[1]).then(|| build(toolchains[1]));
        second.filter(compiles).unwrap_or(first).map_err(|error| error.within(format!("the {}", self.role.as_str())))
    }

    fn program(&self) -> Result<&Confirmer> {
        // The user's flags may suit only the solution, as `--python python2` does.
        let build = || match self.build([&self.toolchain, &self.toolchain.without_flags()])?.program {
            Ok(program) => Ok(Confirmer::new(Runner::new(self.name(), program, self.bounds()), false)),
            Err(words) => fail!("{} does not compile:\n{words}", self.name()),
        };
        self.program.get_or_init(build).as_ref().map_err(Error::clone)
    }

    /// Builds it now, so that no case is timed with that.
    pub fn prepare(&self) -> Result<()> {
        self.program().map(drop)
    }

    /// Covers its source and the headers that it includes, and not the user's flags.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(self.build([&self.toolchain.without_flags(), &self.toolchain])?.fingerprint)
    }

    /// Passing the time or memory limit is an error of kind `OverLimit`.
    fn run(&self, job: Job) -> Result<Run> {
        let mut files = job.files.to_vec();
        if !files.iter().any(|&(name, _)| name == INPUT_FILE) {
            files.push((INPUT_FILE, job.stdin));
        }
        let (program, mut refusal) = (self.program()?, None);
        let confirmed = program.run(Job { files: &files, ..job }, Rigor::Repeat, &mut |warm| {
            Ok(match warm.ending {
                Ending::Exited(0) => true,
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
        match Failure::of(&run, program.executor.bounds()) {
            Some(failure @ (Failure::Time(_) | Failure::Memory(_))) => {
                Err(Error::of_kind(Kind::OverLimit, format!("{} passed its limit: {failure}", self.name())))
            }
            _ => Ok(run),
        }
    }

    fn failed(&self, run: &Run) -> Error {
        let how = match (run.ending, Failure::of(run, &self.bounds())) {
            (Ending::Exited(_), _) | (_, None) => ending(run),
            (_, Some(failure)) => failure.to_string(),
        };
        Error::of_kind(Kind::Crashed, format!("{} failed: {how}", self.name()))
    }

    fn output(&self, job: Job) -> Result<Vec<u8>> {
        self.run(job)
            .and_then(|run| if run.ending == Ending::Exited(0) { Ok(run.stdout) } else { Err(self.failed(&run)) })
    }

    /// Runs it as a generator, and gives what it printed.
    pub fn generate(&self, seed: u64) -> Result<Vec<u8>> {
        let output = self.output(Job { arguments: &[seed.to_string().into()], ..Job::default() });
        output.map_err(|error| error.noting(format_args!("Its argument was {seed}.")))
    }

    /// Runs it as the reference, for at most `time` if that is given.
    pub fn answer(&self, case: &Case, time: Option<Duration>) -> Result<Answer> {
        let cpu_limit = time.filter(|&time| time < self.bounds().cpu);
        let output = self.output(Job { stdin: case.bytes(), cpu_limit, ..Job::default() })?;
        self.has_answered.store(true, Relaxed);
        self.has_printed.fetch_or(!output.trim_ascii().is_empty(), Relaxed);
        Ok(output.into())
    }

    /// Whether it has answered cases, and printed nothing for any of them.
    pub fn is_silent(&self) -> bool {
        self.has_answered.load(Relaxed) && !self.has_printed.load(Relaxed)
    }

    /// What a validator or checker has against what it saw. `rejects` says which exit statuses mean that.
    fn objection(&self, run: &Run, rejects: impl Fn(i32) -> bool) -> Result<Option<String>> {
        let said = printable(&run.stderr);
        match (run.ending, C_ASSERTION_SIGNS.iter().find_map(|sign| said.find(sign))) {
            (Ending::Exited(0), _) => Ok(None),
            (_, Some(start)) => Ok(said[start..].lines().next().map(str::to_owned)),
            (Ending::Exited(status), _) if self.has_failed_assertion(run) || (rejects(status) && !has_crashed(run)) => {
                Ok(Some(ending(run)))
            }
            _ => Err(self.failed(run)),
        }
    }

    fn has_failed_assertion(&self, run: &Run) -> bool {
        // Rust prints only the message of an `assert!` that has one, so the source must tell.
        let in_source = || {
            let said = printable(&run.stderr);
            let place = Regex::new(r"panicked at .*:(\d+):(\d+)").ok()?.captures(&said)?;
            let [line, column] = [1, 2].map(|group| place[group].parse::<usize>().ok()?.checked_sub(1));
            let source = text::read_text(&self.path, 16 << 20).ok()?;
            Some(source.lines().nth(line?)?.chars().skip(column?).take(6).eq("assert".chars()))
        };
        shows(run, &ASSERTION_SIGNS) || (shows(run, &["panicked at "]) && in_source() == Some(true))
    }

    /// Runs it as a validator, and gives its objection.
    pub fn validate(&self, case: &Case) -> Result<Option<String>> {
        let run = self.run(Job { stdin: case.bytes(), ..Job::default() });
        run.and_then(|run| self.objection(&run, |_| true)).map_err(|error| on_case(error, case))
    }

    /// Runs it as a checker, and gives what is wrong with the output.
    pub fn check(&self, case: &Case, expected: &Answer, output: &Answer) -> Result<Option<String>> {
        let answer = expected.to_bytes();
        let judge = |output: &[u8]| {
            let files = [(INPUT_FILE, case.bytes()), ("output.txt", output), ("answer.txt", &answer)];
            let run = self.run(Job {
                arguments: &files.map(|(name, _)| OsString::from(name)),
                files: &files,
                ..Job::default()
            })?;
            let said = printable(run.stderr.trim_ascii());
            if SCORE_SIGNS.iter().any(|sign| said.starts_with(sign)) {
                return Ok((Some(format!("partial credit: {}", excerpt(&said))), points(&said)));
            }
            Ok((self.objection(&run, |status| REJECTIONS.contains(&status))?, None))
        };
        let checked = judge(&output.to_bytes()).map_err(|error: Error| {
            error.noting(format_args!("The output that it was checking: {}", excerpt(output.to_bytes())))
        });
        let verdict = checked.and_then(|(objection, score)| {
            // A broken checker exits just as one that rejects, but it does so for the right answer too.
            let Some(objection) = objection else { return Ok(None) };
            let rejection = Some(format!("the checker rejects it ({objection})"));
            match judge(&answer)? {
                (None, _) => Ok(rejection),
                // A checker that scores every output gives these for a right one.
                (_, full @ Some(1.0 | 100.0)) => Ok(rejection.filter(|_| score != full)),
                (Some(why), _) => fail!("{} rejects the expected answer itself ({why})", self.name()),
            }
        });
        verdict.map_err(|error| on_case(error, case))
    }
}

impl Solver<Case> for Arc<Tool> {
    fn name(&self) -> &str {
        self.role.as_str()
    }

    fn solve(&self, case: &Case) -> Result<Answer> {
        self.answer(case, None).map_err(|error| match error.kind() {
            Kind::OverLimit => on_case(error.noting("Keep the cases smaller, or raise reference_time_limit."), case),
            _ => on_case(error, case),
        })
    }

    fn prepare(&self) -> Result<()> {
        Tool::prepare(self)
    }
}

fn points(said: &str) -> Option<f64> {
    said.strip_prefix("points ")?.split_whitespace().next()?.parse().ok()
}

fn shows(run: &Run, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memchr::memmem::find(&run.stderr, sign.as_bytes()).is_some())
}

fn has_crashed(run: &Run) -> bool {
    // A shell passes on a signal as 128 and its number, and a missing command as 126 or 127.
    matches!(run.ending, Ending::Exited(126..=160)) || shows(run, &CRASH_SIGNS)
}

/// The exit status, and the last things said.
fn ending(run: &Run) -> String {
    let said = printable(if run.stderr.trim_ascii().is_empty() { &run.stdout } else { &run.stderr });
    let is_telling = |line: &&str| {
        line.contains(char::is_alphanumeric) && !line.starts_with("at ") && !line.starts_with("Node.js v")
    };
    let lines: Vec<&str> = said.lines().map(str::trim).filter(is_telling).collect();
    let last: String = lines[lines.len().saturating_sub(3)..].join(" | ").chars().take(400).collect();
    let status = if let Ending::Exited(status) = run.ending { status } else { -1 };
    format!("exit status {status}{}{last}", if last.is_empty() { "" } else { ": " })
}

/// Adds the case, or the start of a long one.
pub(crate) fn on_case(error: Error, case: &Case) -> Error {
    error.noting(format_args!("The case was:\n{}", abridged(case.bytes()).trim_end()))
}
