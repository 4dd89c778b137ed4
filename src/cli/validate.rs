//! `validate`.

use std::path::PathBuf;

use super::arguments::PuzzleName;
use super::{Status, console};
use crate::batch::validate::{Findings, validate};
use crate::text::count;
use crate::{Puzzle, Result};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz validate dice-yut corpus.csv
  puzzlefuzz validate tag-chess tests/ --strict";

/// List a corpus's invalid cases, wrong answers and duplicates; exits 1 on the first two
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// A case, a CSV corpus or a folder; - is standard input
    path: PathBuf,
    /// Also demand the exact judge layout, byte for byte
    #[arg(long)]
    strict: bool,
}

pub(super) fn perform(puzzle: &impl Puzzle, args: &Args) -> Result<Status> {
    let Findings { cases, answers, invalid, wrong, duplicates } =
        validate(puzzle, &args.path, args.strict, &mut |line| console::say(line))?;
    let (cases, answers) = (count(cases, "case"), count(answers, "answer"));
    console::say(format!(
        "{cases}, {answers} checked: {invalid} invalid, {}, {}",
        count(wrong, "wrong answer"),
        count(duplicates, "duplicate")
    ))?;
    Ok(Status::wrong_if(invalid + wrong > 0))
}
