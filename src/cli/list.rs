//! `list`.

use super::puzzles::Shelf;
use super::{Status, console};
use crate::text::{byte_size, duration};
use crate::{Puzzle, Result};

/// List the puzzles, with their solvers and profiles
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this puzzle, which may be a puzzle file
    puzzle: Option<String>,
}

pub(super) fn perform(args: &Args, shelf: &Shelf<'_>) -> Result<Status> {
    let puzzles = shelf.find_or_all(args.puzzle.as_deref(), &[])?;
    console::say(puzzles.iter().map(|puzzle| puzzle.get().describe()).collect::<Vec<_>>().join("\n\n"))?;
    Ok(Status::Fine)
}

pub(super) fn describe(puzzle: &impl Puzzle) -> String {
    let (extras, limits) = (puzzle.extras(), puzzle.limits());
    let mut title =
        extras.aliases().iter().fold(puzzle.name().to_owned(), |title, alias| format!("{title} (also {alias})"));
    if !extras.about().is_empty() {
        title = format!("{title}: {}", extras.about());
    }
    let solvers: Vec<String> = puzzle.solvers().iter().map(|solver| solver.name().to_owned()).collect();
    let mut lines = vec![
        title,
        format!("  limits    {}, {}", duration(limits.time.as_nanos() as u64), byte_size(limits.memory_bytes)),
        format!("  solvers   {}", solvers.join(", ")),
    ];
    for (index, profile) in puzzle.profiles().iter().enumerate() {
        let (heading, default) = if index == 0 { ("profiles", " (the default)") } else { ("", "") };
        lines.push(format!("  {heading:10}{:9}{}{default}", profile.name, profile.about));
    }
    lines.join("\n")
}
