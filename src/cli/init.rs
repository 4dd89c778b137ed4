//! `init`.

use std::path::PathBuf;

use super::{Status, console};
use crate::problem::FILE_NAME;
use crate::text::shell_word;
use crate::{Result, files};

const TEMPLATE: [(&str, &str); 3] = [
    (FILE_NAME, include_str!("../../examples/puzzles/range-sum/puzzle.toml")),
    ("brute.py", include_str!("../../examples/puzzles/range-sum/brute.py")),
    ("wrong.py", include_str!("../../examples/puzzles/range-sum/wrong.py")),
];

/// Start a puzzle of your own from a working example
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puzzlefuzz init my-puzzle && puzzlefuzz stress my-puzzle my-puzzle/wrong.py")]
pub(super) struct Args {
    /// The folder for the puzzle file, its reference and a wrong solution
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace those files if they exist
    #[arg(long)]
    force: bool,
}

pub(super) fn perform(args: &Args) -> Result<Status> {
    let paths = TEMPLATE.map(|(name, _)| args.folder.join(name));
    paths.iter().try_for_each(|path| files::refuse_to_replace(path, args.force))?;
    paths.iter().zip(TEMPLATE).try_for_each(|(path, (_, text))| files::write_whole(path, text.as_bytes()))?;
    let [puzzle, reference, wrong] = paths.map(|path| shell_word(&path.to_string_lossy()));
    console::say(format!(
        "Wrote {puzzle}, {reference} and {wrong}. To see the bug of the last one found:\n  \
         puzzlefuzz stress {puzzle} {wrong}\n\
         Then put your own input and reference in their place."
    ))?;
    Ok(Status::Fine)
}
