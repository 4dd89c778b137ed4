//! Finds the problem that PUZZLE names, and says what was found.

use std::path::Path;

use super::console;
use crate::error::fail;
use crate::problem::{Calling, Problem, Role, Settings};
use crate::text::{byte_size, count, duration, suggestion};
use crate::{Result, builtin};

/// The problems that have names: the built-in ones, and a library user's own.
#[derive(Clone, Copy)]
pub(super) struct Registry<'a> {
    pub own: Option<&'a (dyn Fn() -> Problem<'a> + Sync)>,
}

fn is_called(problem: &Problem<'_>, name: &str) -> bool {
    problem.name == name || problem.aliases().contains(&name)
}

impl<'a> Registry<'a> {
    fn problems(self) -> Vec<Problem<'a>> {
        self.own.map(|own| own()).into_iter().chain(builtin::problems()).collect()
    }

    pub fn knows(self, name: &str) -> bool {
        self.problems().iter().any(|problem| is_called(problem, name))
    }

    /// What a command works on when PUZZLE may be left out.
    pub fn find_or_all(self, name: Option<&str>, settings: &Settings) -> Result<Vec<Problem<'a>>> {
        match (name, self.own) {
            (Some(name), _) => Ok(vec![self.find(name, settings)?]),
            (None, Some(own)) => Ok(vec![own()]),
            (None, None) => Ok(builtin::problems().into()),
        }
    }

    /// Also tells the user what the loader found, assumed and left out.
    pub fn find(self, name: &str, settings: &Settings) -> Result<Problem<'a>> {
        let problem = self.find_quietly(name, settings)?;
        if let Some(found) = &problem.provenance.found {
            console::note(format!("{found}:\n{}", parts(&problem, settings).join("\n")));
        }
        tell_notes(&problem, settings);
        Ok(problem)
    }

    pub fn find_quietly(self, name: &str, settings: &Settings) -> Result<Problem<'a>> {
        let mut known = self.problems();
        let mut problem = match known.iter().position(|problem| is_called(problem, name)) {
            Some(_) if !settings.caps.is_empty() => {
                fail!("--max caps a variable of a puzzle file, and {name} has none")
            }
            Some(at) => match settings.parts.to_arguments().first() {
                Some(flag) => fail!("{name} is built in, and {flag} is for a problem that lies in files"),
                None => known.swap_remove(at),
            },
            None if Path::new(name).exists() || name.contains(['/', '.']) => Problem::open(name, settings)?,
            None => {
                let names: Vec<&str> = known.iter().map(|problem| problem.name.as_str()).collect();
                let hint = suggestion(name, names.iter().copied());
                fail!("there is no puzzle \"{name}\" (give {} or the path of a puzzle file){hint}", names.join(", "))
            }
        };
        problem.provenance.time_limit_note.take_if(|_| settings.time_limit.is_some());
        problem.inputs.recognise = builtin::recognise;
        Ok(problem)
    }
}

pub(super) fn tell_notes(problem: &Problem<'_>, settings: &Settings) {
    problem.notes(!settings.has_named_cases).for_each(|note| console::note(format!("note: {note}")));
}

pub(super) fn limits(problem: &Problem<'_>, settings: &Settings) -> String {
    let time = settings.time_limit.unwrap_or(problem.limits.base.time);
    let memory = settings.memory_limit.unwrap_or(problem.limits.base.memory_bytes);
    format!("{}, {}", duration(time.as_nanos() as u64), byte_size(memory))
}

/// A line for each of the files that a problem is made of, with its role.
pub(super) fn parts(problem: &Problem<'_>, settings: &Settings) -> Vec<String> {
    let mut rows = Vec::new();
    match &problem.calling {
        Calling::Function(call) => rows.extend(call.signature.iter().map(|signature| ("calls", signature.to_string()))),
        Calling::Grader(graders) => rows.extend(graders.0.iter().map(|path| ("grader", path.display().to_string()))),
        _ => {}
    }
    for role in [
        Role::Reference,
        Role::Generator,
        Role::Validator,
        Role::Checker,
        Role::Interactor,
        Role::Scorer,
        Role::Tester,
        Role::Grader,
    ] {
        let tools = problem.tools().filter(|tool| tool.role == role);
        let paths: Vec<String> = tools.map(|tool| tool.path.display().to_string()).collect();
        match &paths[..] {
            [] if role == Role::Reference && problem.interactor().is_none() && problem.objective().is_none() => {
                rows.push((role.as_str(), "none; name a slow, right solution brute.*, or give --reference".to_owned()));
            }
            [] => {}
            [first, _, _, _, ..] => rows.push((role.as_str(), format!("{first} and {} more", paths.len() - 1))),
            _ => rows.push((role.as_str(), paths.join(", "))),
        }
    }
    let read = problem.inputs.statement.as_ref().map(|statement| statement.name.clone());
    let file = problem.material.statement.as_ref().map(|path| path.display().to_string());
    rows.extend(read.map(|name| ("statement", file.unwrap_or(name))));
    if let Some(first) = problem.material.samples.first() {
        let more =
            Some(problem.material.samples.len() - 1).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
        rows.push(("samples", first.location() + &more.unwrap_or_default()));
    }
    if problem.material.tests.len() > problem.material.samples.len() {
        rows.push(("tests", count(problem.material.tests.len() as u64, "case")));
    }
    if !problem.material.submissions.is_empty() {
        rows.push((
            "solutions",
            count(problem.material.submissions.len() as u64, "program") + " with expected verdicts",
        ));
    }
    rows.push(("limits", limits(problem, settings)));
    rows.iter().map(|(role, what)| format!("  {role:11}{what}")).collect()
}
