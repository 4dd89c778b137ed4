//! `list`.

use super::arguments::PartFlags;
use super::puzzles::{Registry, limits, parts};
use super::{Status, console};
use crate::Result;
use crate::problem::{Problem, ReadStatement, Settings};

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

fn describe(problem: &Problem<'_>) -> String {
    let mut title =
        problem.aliases().iter().fold(problem.name.clone(), |title, alias| format!("{title} (also {alias})"));
    if !problem.provenance.about.is_empty() {
        title = format!("{title}: {}", problem.provenance.about);
    }
    let solvers: Vec<&str> = problem.judging.solvers.iter().map(|solver| solver.name()).collect();
    let (mut lines, width) = match problem.provenance.found {
        Some(_) => (parts(problem, &Settings::default()), 11),
        None => (
            vec![
                format!("  limits    {}", limits(problem, &Settings::default())),
                format!("  solvers   {}", solvers.join(", ")),
            ],
            10,
        ),
    };
    for (index, profile) in problem.profiles().iter().enumerate() {
        let (heading, default) = if index == 0 { ("profiles", " (the default)") } else { ("", "") };
        lines.push(format!("  {heading:width$}{:9}{}{default}", profile.name, profile.about));
    }
    lines.extend(problem.notes(true).map(|note| format!("  {:width$}{note}", "note")));
    lines.extend(problem.note_on_reading());
    lines.extend(problem.inputs.statement.as_ref().and_then(ReadStatement::listed_doubts));
    format!("{title}\n{}", lines.join("\n"))
}
