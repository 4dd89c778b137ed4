//! Finds the problem that PUZZLE names.

use std::path::Path;

use crate::error::fail;
use crate::problem::{Problem, Settings};
use crate::text::suggestion;
use crate::{Result, builtin};

/// The problems that have names: the built-in ones, and a library user's own.
#[derive(Clone, Copy)]
pub(super) struct Registry<'a> {
    pub own: Option<&'a (dyn Fn() -> Problem<'a> + Sync)>,
}

impl<'a> Registry<'a> {
    /// What a command works on when PUZZLE may be left out.
    pub fn find_or_all(self, name: Option<&str>, settings: &Settings) -> Result<Vec<Problem<'a>>> {
        match (name, self.own) {
            (Some(name), _) => Ok(vec![self.find(name, settings)?]),
            (None, Some(own)) => Ok(vec![own()]),
            (None, None) => Ok(builtin::problems().into()),
        }
    }

    pub fn find(self, name: &str, settings: &Settings) -> Result<Problem<'a>> {
        let mut known: Vec<Problem<'a>> = self.own.map(|own| own()).into_iter().chain(builtin::problems()).collect();
        let problem = match known.iter().position(|problem| problem.name == name || problem.aliases.contains(&name)) {
            Some(_) if !settings.caps.is_empty() => {
                fail!("--max caps a variable of a puzzle file, and {name} has none")
            }
            Some(at) => known.swap_remove(at),
            None if Path::new(name).exists() || name.contains(['/', '.']) => Problem::open(name, settings)?,
            None => {
                let names: Vec<&str> = known.iter().map(|problem| problem.name.as_str()).collect();
                let hint = suggestion(name, names.iter().copied());
                fail!("there is no puzzle \"{name}\" (give {} or the path of a puzzle file){hint}", names.join(", "))
            }
        };
        Ok(Problem { recognise: builtin::recognise, ..problem })
    }
}
