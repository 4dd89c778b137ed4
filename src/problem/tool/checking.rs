//! Calls validators and checkers, by testlib's convention or Kattis's.

use std::ffi::OsString;
use std::time::Duration;

use super::{Convention, Objection, Tool, on_case};
use crate::error::fail;
use crate::exec::{INPUT_FILE, Job};
use crate::puzzle::Case;
use crate::text::excerpt;
use crate::{Answer, Error, Result};

pub(super) const OUTPUT_FILE: &str = "output.txt";
pub(super) const ANSWER_FILE: &str = "answer.txt";
const FEEDBACK_FOLDER: &str = "feedback/";
const MESSAGE_FILES: [&str; 2] = ["feedback/judgemessage.txt", "feedback/teammessage.txt"];

impl Tool {
    /// Runs it as a validator, for at most `time` if that is given, and gives its objection.
    pub fn validate(&self, case: &Case, time: Option<Duration>) -> Result<Option<String>> {
        if let Some(script) = self.script()? {
            return script.objection(case.bytes()).map_err(|error| on_case(error, case));
        }
        let (arguments, files) = (self.arguments_after(&[], case), [(INPUT_FILE, case.bytes())]);
        let cpu_limit = self.tighter_limit(time);
        let run =
            self.run(Job { arguments: &arguments, files: &files, stdin: case.bytes(), cpu_limit, ..Job::default() });
        let objection = run.and_then(|run| self.objection(&run)).map_err(|error| on_case(error, case))?;
        Ok(objection.map(|objection| objection.why))
    }

    /// The arguments of a checker or interactor, and the files in which it may leave a message.
    pub(super) fn calling(&self, case: &Case) -> (Vec<OsString>, &'static [&'static str]) {
        match self.convention {
            Convention::Testlib => (self.arguments_after(&[INPUT_FILE, OUTPUT_FILE, ANSWER_FILE], case), &[]),
            Convention::Kattis => {
                (self.arguments_after(&[INPUT_FILE, ANSWER_FILE, FEEDBACK_FOLDER], case), &MESSAGE_FILES)
            }
        }
    }

    fn run_checker(&self, case: &Case, answer: &[u8], output: &[u8]) -> Result<Option<Objection>> {
        let (arguments, collect) = self.calling(case);
        let files = [(INPUT_FILE, case.bytes()), (OUTPUT_FILE, output), (ANSWER_FILE, answer)];
        let stdin = if self.convention == Convention::Kattis { output } else { &[] };
        let run = self.run(Job { arguments: &arguments, files: &files, stdin, collect, ..Job::default() });
        run.and_then(|run| self.objection(&run))
            .map_err(|error: Error| error.noting(format_args!("The output that it was checking: {}", excerpt(output))))
    }

    /// Runs it as a checker, and gives what is wrong with the output. With no `expected`, the output stands for that.
    pub fn check(&self, case: &Case, expected: Option<&Answer>, output: &Answer) -> Result<Option<String>> {
        let answer = expected.unwrap_or(output).to_bytes();
        let verdict = self.run_checker(case, &answer, &output.to_bytes()).and_then(|objection| {
            let Some(objection) = objection else { return Ok(None) };
            let rejection = Some(format!("the checker rejects it ({})", objection.why));
            if expected.is_none() || (self.takes_hints && objection.is_deliberate) {
                return Ok(rejection.filter(|_| !objection.is_full_score()));
            }
            // A broken checker exits just as one that rejects, but it does so for the right answer too.
            match self.run_checker(case, &answer, &answer)? {
                None => Ok(rejection),
                // A checker that scores every output gives the answer its full score.
                Some(best) if best.is_full_score() => Ok(rejection.filter(|_| objection.points != best.points)),
                Some(other) => fail!("{} rejects the expected answer itself ({})", self.name(), other.why),
            }
        });
        let hint = expected.is_none().then_some("With no reference, that output was its answer file too.");
        verdict.map_err(|error| on_case(hint.into_iter().fold(error, Error::noting), case))
    }
}
