//! checktestdata, the language of DOMjudge's and Kattis's `.ctd` validators. A script checks a case, or writes one.

mod limits;
mod numeral;
mod parse;
mod posix;
mod run;
#[cfg(test)]
mod tests;
mod value;
mod variables;

use std::path::Path;

use limits::Stop;
use parse::Command;
use run::Machine;

use super::trace::{Budget, Choices, End, Reverser, Trace};
use crate::error::Kind;
use crate::format::Origin;
use crate::text::read_text;
use crate::{Error, Result};

/// A checktestdata script.
pub(crate) struct Script {
    commands: Vec<Command>,
    origin: Origin,
}

impl Script {
    pub fn is_one(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "ctd")
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::new(&path.display().to_string(), &read_text(path, super::SOURCE_LIMIT).map_err(Error::new)?)
    }

    /// An error gives its line and column.
    pub fn new(name: &str, text: &str) -> Result<Self> {
        let origin = Origin::of(name, text);
        parse::script(text).map_err(|(at, message)| origin.error(at, message)).map(|commands| Self { commands, origin })
    }

    /// What the script has against a case. An error is a fault of the script's, such as an unset variable.
    pub fn objection(&self, case: &[u8]) -> Result<Option<String>> {
        let mut machine = Machine::reading(case, false);
        match machine.run(&self.commands) {
            Ok(()) => Ok(None),
            Err(Stop::Mismatch(why)) => {
                let before = &case[..machine.place];
                let line = 1 + memchr::memchr_iter(b'\n', before).count();
                let column = before.len() - memchr::memrchr(b'\n', before).map_or(0, |end| end + 1) + 1;
                Ok(Some(format!("line {line}, column {column}: {why}")))
            }
            Err(Stop::OverLimit(message)) => {
                Err(Error::of_kind(Kind::OverLimit, self.origin.error(machine.at, message)))
            }
            Err(stop) => Err(self.origin.error(machine.at, stop.into_message())),
        }
    }
}

impl Reverser for Script {
    fn write(&self, choices: &Choices, budget: Budget) -> Result<Trace> {
        let mut machine = Machine::writing(choices, budget);
        let result = machine.run(&self.commands);
        let is_in_while = machine.open_while_loops > 0;
        let mut trace = machine.into_trace();
        trace.end = match result {
            Ok(()) => End::Finished,
            Err(Stop::TooManyReads) => End::TooManyReads,
            Err(Stop::OverLimit(_)) => {
                // Writing gets few steps. A reading gets them all, and so tells an endless loop from a long one.
                if is_in_while && trace.failures.is_empty() {
                    match self.objection(trace.text.as_bytes()) {
                        Err(error) if error.kind() == Kind::OverLimit => return Err(Error::new(error)),
                        _ => {}
                    }
                }
                End::TimedOut
            }
            Err(_) => End::Stopped,
        };
        Ok(trace)
    }

    fn read(&self, case: &str) -> Result<Trace> {
        let mut machine = Machine::reading(case.as_bytes(), true);
        let end = match machine.run(&self.commands) {
            Ok(()) => End::Finished,
            Err(Stop::OverLimit(_)) => End::TimedOut,
            Err(_) => End::Stopped,
        };
        Ok(Trace { text: case.to_owned(), end, ..machine.into_trace() })
    }
}
