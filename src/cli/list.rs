//! `list`.

use super::arguments::PartFlags;
use super::puzzles::Registry;
use super::{Status, console};
use crate::Result;
use crate::problem::{Problem, Role, Settings};
use crate::text::{byte_size, count, duration};

/// List the puzzles, with their solvers and profiles
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this puzzle, which may be a puzzle file, a package or a solution with its files
    puzzle: Option<String>,
    #[command(flatten)]
    parts: PartFlags,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let settings = Settings { parts: args.parts.get(), ..Settings::default() };
    let puzzles = match args.parts.puzzle(args.puzzle.clone()) {
        Some(name) => vec![registry.find_quietly(&name, &settings)?],
        None => registry.find_or_all(None, &settings)?,
    };
    console::say(puzzles.iter().map(describe).collect::<Vec<_>>().join("\n\n"))?;
    Ok(Status::Fine)
}

fn limits(problem: &Problem<'_>) -> String {
    format!("{}, {}", duration(problem.limits.base.time.as_nanos() as u64), byte_size(problem.limits.base.memory_bytes))
}

/// A line for each of the files that a problem is made of, with its role.
pub(super) fn parts(problem: &Problem<'_>) -> Vec<String> {
    let mut rows = Vec::new();
    for role in [Role::Reference, Role::Generator, Role::Validator, Role::Checker, Role::Interactor] {
        let tools = problem.tools().filter(|tool| tool.role == role);
        let paths: Vec<String> = tools.map(|tool| tool.path.display().to_string()).collect();
        match &paths[..] {
            [] if role == Role::Reference && problem.interactor().is_none() => {
                rows.push((role.as_str(), "none; name a slow, right solution brute.*, or give --reference".to_owned()));
            }
            [] => {}
            [first, _, _, _, ..] => rows.push((role.as_str(), format!("{first} and {} more", paths.len() - 1))),
            _ => rows.push((role.as_str(), paths.join(", "))),
        }
    }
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
    rows.push(("limits", limits(problem)));
    rows.iter().map(|(role, what)| format!("  {role:11}{what}")).collect()
}

fn describe(problem: &Problem<'_>) -> String {
    let mut title =
        problem.aliases().iter().fold(problem.name.clone(), |title, alias| format!("{title} (also {alias})"));
    if !problem.provenance.about.is_empty() {
        title = format!("{title}: {}", problem.provenance.about);
    }
    let solvers: Vec<&str> = problem.judging.solvers.iter().map(|solver| solver.name()).collect();
    let (mut lines, width) = match problem.provenance.found {
        Some(_) => (parts(problem), 11),
        None => (vec![format!("  limits    {}", limits(problem)), format!("  solvers   {}", solvers.join(", "))], 10),
    };
    for (index, profile) in problem.profiles().iter().enumerate() {
        let (heading, default) = if index == 0 { ("profiles", " (the default)") } else { ("", "") };
        lines.push(format!("  {heading:width$}{:9}{}{default}", profile.name, profile.about));
    }
    lines.extend(problem.provenance.notes.iter().map(|note| format!("  {:width$}{note}", "note")));
    format!("{title}\n{}", lines.join("\n"))
}
