//! `solve`.

use std::path::PathBuf;

use super::arguments::PuzzleName;
use super::{Status, console};
use crate::batch::find_solver;
use crate::error::fail;
use crate::{Puzzle, Result, corpus};

const EXAMPLES: &str = "\
Examples:
  echo 1 2 3 4 1 2 3 4 1 2 | puzzlefuzz solve dice-yut
  puzzlefuzz solve tag-chess board.in --explain";

/// Answer one case, as a submitted solution would
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// The case; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The solver to use; `list` shows them
    #[arg(long, value_name = "S")]
    solver: Option<String>,
    /// Draw the winning line move by move, before the answer
    #[arg(long)]
    explain: bool,
}

pub(super) fn perform(puzzle: &impl Puzzle, args: &Args) -> Result<Status> {
    let solver = find_solver(puzzle, args.solver.as_deref())?;
    let case = corpus::read_case(puzzle, &args.file)?;
    if args.explain {
        let Some(drawing) = puzzle.extras().explain(&case) else {
            fail!("--explain can draw only the built-in puzzles, not {}", puzzle.name());
        };
        console::say(drawing.trim_end())?;
    }
    solver.prepare()?;
    console::emit(&solver.solve(&case)?.to_bytes())?;
    Ok(Status::Fine)
}
