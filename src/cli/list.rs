//! `list`.

use super::puzzles::Registry;
use super::{Status, console};
use crate::Result;
use crate::problem::{Problem, Settings};
use crate::text::{byte_size, duration};

/// List the puzzles, with their solvers and profiles
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this puzzle, which may be a puzzle file
    puzzle: Option<String>,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let puzzles = registry.find_or_all(args.puzzle.as_deref(), &Settings::default())?;
    console::say(puzzles.iter().map(describe).collect::<Vec<_>>().join("\n\n"))?;
    Ok(Status::Fine)
}

fn describe(problem: &Problem<'_>) -> String {
    let limits = problem.limits;
    let mut title = problem.aliases.iter().fold(problem.name.clone(), |title, alias| format!("{title} (also {alias})"));
    if !problem.about.is_empty() {
        title = format!("{title}: {}", problem.about);
    }
    let solvers: Vec<&str> = problem.solvers.iter().map(|solver| solver.name()).collect();
    let mut lines = vec![
        title,
        format!("  limits    {}, {}", duration(limits.time.as_nanos() as u64), byte_size(limits.memory_bytes)),
        format!("  solvers   {}", solvers.join(", ")),
    ];
    for (index, profile) in problem.profiles().iter().enumerate() {
        let (heading, default) = if index == 0 { ("profiles", " (the default)") } else { ("", "") };
        lines.push(format!("  {heading:10}{:9}{}{default}", profile.name, profile.about));
    }
    lines.join("\n")
}
