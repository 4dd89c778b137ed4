//! checktestdata, the language of DOMjudge's and Kattis's `.ctd` validators. A script checks a case, or writes one.

mod parse;
mod run;
mod value;

use std::path::Path;

use parse::Command;
use run::{Machine, Stop};

use super::trace::{Budget, End, Reverser, Trace, Wishes};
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
            Err(Stop::Fault(message)) => Err(self.origin.error(machine.at, message)),
            Err(Stop::Spent) => Err(self.origin.error(machine.at, "this loop runs on without reading; end it")),
        }
    }

    fn trace(&self, mut machine: Machine<'_>) -> Trace {
        let end = match machine.run(&self.commands) {
            Ok(()) => End::Finished,
            Err(Stop::Spent) => End::TooManyReads,
            Err(_) => End::Stopped,
        };
        Trace { end, ..machine.trace }
    }
}

impl Reverser for Script {
    fn write(&self, wishes: &Wishes, budget: Budget) -> Result<Trace> {
        Ok(self.trace(Machine::writing(wishes, budget)))
    }

    fn read(&self, case: &str) -> Result<Trace> {
        Ok(Trace { text: case.to_owned(), ..self.trace(Machine::reading(case.as_bytes(), true)) })
    }
}
