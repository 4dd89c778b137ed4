//! `solve`.

use std::path::PathBuf;

use super::arguments::PuzzleName;
use super::program_flags::ToolFlags;
use super::puzzles::Registry;
use super::{Status, console};
use crate::Result;
use crate::error::fail;
use crate::problem::Settings;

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
    #[command(flatten, next_help_heading = "The puzzle's programs")]
    tools: ToolFlags,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let problem = args.puzzle.open(registry, Settings::new(&[], &args.tools.toolchain()))?;
    let solver = problem.solver(args.solver.as_deref())?;
    let case = problem.read_case(&args.file)?;
    if args.explain {
        let Some(game) = &problem.game else {
            fail!("--explain can draw only the built-in puzzles, not {}", problem.name);
        };
        console::say((game.explain)(&case).trim_end())?;
    }
    solver.prepare()?;
    console::emit(&solver.solve(&case)?.to_bytes())?;
    Ok(Status::Fine)
}
