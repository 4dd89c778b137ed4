//! A puzzle's own programs: how each is called, and what its way of ending means.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::file::Mentioned;
use crate::error::Kind;
use crate::exec::{Toolchain, build_file};
use crate::format::Input;
use crate::judge::{Finished, Helper};
use crate::text::{count, printable};
use crate::{Answer, Error, Limits, Result, Solver};

/// With these, a testlib checker means a wrong answer: wrong, badly formed, extra output, cut short.
const REJECTIONS: [i32; 4] = [1, 2, 4, 8];
/// What runtimes print for an uncaught exception, after which they exit as a refusal does.
const CRASH_SIGNS: [&str; 5] =
    ["Traceback (most recent call last)", "SyntaxError: ", "Exception in thread ", "\nNode.js v", "panicked at "];
/// A failed assertion is a deliberate refusal.
const ASSERTION_SIGNS: [&str; 3] = ["\nAssertionError", "java.lang.AssertionError", "\nassertion "];
/// What C's `assert` prints before it raises a signal.
const C_ASSERTION_SIGN: &str = "Assertion `";

/// Built when first needed.
pub(super) struct Program {
    role: &'static str,
    path: PathBuf,
    if_missing: Error,
    limits: Limits,
    helper: OnceLock<Result<Helper>>,
}

impl Program {
    pub fn new(role: &'static str, folder: &Path, mentioned: Mentioned, limits: Limits) -> Self {
        Self {
            role,
            path: folder.join(mentioned.path),
            if_missing: mentioned.if_missing,
            limits,
            helper: OnceLock::new(),
        }
    }

    pub fn name(&self) -> String {
        format!("the {} {}", self.role, self.path.display())
    }

    fn existing_path(&self) -> Result<&Path> {
        if self.path.is_file() { Ok(&self.path) } else { Err(self.if_missing.clone()) }
    }

    fn helper(&self) -> Result<&Helper> {
        let helper = self.helper.get_or_init(|| Helper::prepare(self.role, self.existing_path()?, self.limits));
        helper.as_ref().map_err(Error::clone)
    }

    /// Covers its source and the headers that it includes.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(build_file(self.existing_path()?, &Toolchain::default(), self.limits.memory_bytes)?.fingerprint)
    }

    fn failed(&self, finished: &Finished) -> Error {
        Error::new(format!("{} failed: {}", self.name(), ending(finished)))
    }

    /// Runs it as a generator, and gives what it printed.
    pub fn generate(&self, seed: u64) -> Result<Vec<u8>> {
        let finished = self.helper()?.run(&[seed.to_string().into()], &[], b"");
        let output = finished.and_then(|end| if end.status == 0 { Ok(end.stdout) } else { Err(self.failed(&end)) });
        output.map_err(|error| with_note(error, &format!("Its argument was {seed}.")))
    }

    /// What a validator or checker has against what it saw. `rejects` says which exit statuses mean that.
    fn objection(&self, outcome: Result<Finished>, rejects: impl Fn(i32) -> bool) -> Result<Option<String>> {
        match outcome {
            Ok(end) if end.status == 0 => Ok(None),
            Ok(end) if shows(&end, &ASSERTION_SIGNS) || (rejects(end.status) && !has_crashed(&end)) => {
                Ok(Some(ending(&end)))
            }
            Ok(end) => Err(self.failed(&end)),
            Err(error) => match error.cause().find(C_ASSERTION_SIGN) {
                Some(start) => Ok(Some(error.cause()[start..].to_owned())),
                None => Err(error),
            },
        }
    }

    /// Runs it as a validator, and gives its objection.
    pub fn validate(&self, case: &Input) -> Result<Option<String>> {
        let outcome = self.helper()?.run(&[], &[], case.as_str().as_bytes());
        self.objection(outcome, |_| true).map_err(|error| on_case(error, case))
    }

    /// Runs it as a checker, and gives what is wrong with the output.
    pub fn check(&self, case: &Input, expected: &Answer, output: &Answer) -> Result<Option<String>> {
        let (helper, answer) = (self.helper()?, expected.to_bytes());
        let judge = |output: &[u8]| {
            let files = [("input.txt", case.as_str().as_bytes()), ("output.txt", output), ("answer.txt", &answer)];
            let outcome = helper.run(&files.map(|(name, _)| OsString::from(name)), &files, b"");
            self.objection(outcome, |status| REJECTIONS.contains(&status))
        };
        let with_output = |error| {
            with_note(error, &format!("The output that it was checking: {}", crate::text::excerpt(output.to_bytes())))
        };
        let verdict = judge(&output.to_bytes()).map_err(with_output).and_then(|objection| {
            // A broken checker exits just as one that rejects, but it does so for the right answer too.
            let Some(objection) = objection else { return Ok(None) };
            match judge(&answer)? {
                None => Ok(Some(format!("the checker rejects it ({objection})"))),
                Some(why) => Err(Error::new(format!("{} rejects the expected answer itself ({why})", self.name()))),
            }
        });
        verdict.map_err(|error| on_case(error, case))
    }
}

impl Solver<Input> for &Program {
    fn name(&self) -> &str {
        self.role
    }

    fn solve(&self, case: &Input) -> Result<Answer> {
        let finished = self.helper()?.run(&[], &[], case.as_str().as_bytes()).map_err(|error| match error.kind() {
            Kind::OverLimit => {
                with_note(error, "Keep cases smaller with --max or --profile small, or raise reference_time_limit.")
            }
            _ => error,
        });
        let answer =
            finished.and_then(|end| if end.status == 0 { Ok(end.stdout.into()) } else { Err(self.failed(&end)) });
        answer.map_err(|error| on_case(error, case))
    }

    fn prepare(&self) -> Result<()> {
        self.helper().map(drop)
    }
}

fn shows(finished: &Finished, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memchr::memmem::find(&finished.stderr, sign.as_bytes()).is_some())
}

fn has_crashed(finished: &Finished) -> bool {
    // A shell passes on a signal as 128 and its number, and a missing command as 126 or 127.
    (126..=160).contains(&finished.status) || shows(finished, &CRASH_SIGNS)
}

/// The exit status, and the last things said.
fn ending(finished: &Finished) -> String {
    let said = printable(if finished.stderr.trim_ascii().is_empty() { &finished.stdout } else { &finished.stderr });
    let is_telling = |line: &&str| {
        line.contains(char::is_alphanumeric) && !line.starts_with("at ") && !line.starts_with("Node.js v")
    };
    let lines: Vec<&str> = said.lines().map(str::trim).filter(is_telling).collect();
    let last: String = lines[lines.len().saturating_sub(3)..].join(" | ").chars().take(400).collect();
    format!("exit status {}{}{last}", finished.status, if last.is_empty() { "" } else { ": " })
}

fn with_note(error: Error, note: &str) -> Error {
    if error.kind() == Kind::Interrupted { error } else { Error::of_kind(error.kind(), format!("{error}\n{note}")) }
}

/// Adds the case, or the start of a long one.
pub(super) fn on_case(error: Error, case: &Input) -> Error {
    let text = case.as_str().trim_end();
    let start: String = text.split_inclusive('\n').take(20).flat_map(str::chars).take(1000).collect();
    let rest = if start.len() < text.len() {
        format!("\n... ({} in all)", count(text.len() as u64 + 1, "byte"))
    } else {
        String::new()
    };
    with_note(error, &format!("The case was:\n{}{rest}", printable(start.trim_end())))
}
