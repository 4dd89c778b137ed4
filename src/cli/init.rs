//! `init`.

use std::path::{Path, PathBuf};

use super::{Status, console};
use crate::error::fail;
use crate::problem::{FILE_NAME, is_program, puzzle_files_for};
use crate::text::shell_word;
use crate::{Result, files};

const TEMPLATE: [(&str, &str); 3] = [
    (FILE_NAME, include_str!("../../examples/puzzles/range-sum/puzzle.toml")),
    ("brute.py", include_str!("../../examples/puzzles/range-sum/brute.py")),
    ("wrong.py", include_str!("../../examples/puzzles/range-sum/wrong.py")),
];

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz init
  puzzlefuzz init my-puzzle && puzzlefuzz stress my-puzzle my-puzzle/wrong.py";

/// Write a puzzle file: from the samples in a folder, or else from a working example
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder or a solution with samples, or a new folder for the example [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
}

pub(super) fn perform(args: &Args) -> Result<Status> {
    let given = args.folder.clone().unwrap_or_default();
    let solution = Some(given.as_path()).filter(|path| path.is_file() && is_program(path));
    let folder = solution.and_then(Path::parent).unwrap_or(&given);
    let shown = |name: &str| shell_word(&folder.join(name).to_string_lossy());
    let [puzzle, reference, wrong] = TEMPLATE.map(|(name, _)| shown(name));
    let (written, message) = match (puzzle_files_for(folder, solution)?, solution) {
        (Some(written), _) => {
            let copies =
                if written.len() > 1 { format!(", and copied them to {}", shown("samples")) } else { String::new() };
            let advice =
                "Put the statement's bounds where it says EDIT. `stress` then takes it for any solution beside it.";
            (written, format!("Wrote {puzzle} with a format guessed from the samples{copies}.\n{advice}"))
        }
        (None, Some(solution)) => fail!("found no sample beside {} to guess its format from", solution.display()),
        (None, None) => (
            TEMPLATE.map(|(name, text)| (name.into(), text.into())).into(),
            format!(
                "Wrote {puzzle}, {reference} and {wrong}. To see the bug of the last one found:\n  \
                 puzzlefuzz stress {puzzle} {wrong}\n\
                 Then put your own input and reference in their place."
            ),
        ),
    };
    written.iter().try_for_each(|(name, _)| files::refuse_to_replace(&folder.join(name), args.force))?;
    written.iter().try_for_each(|(name, bytes)| files::write_whole(&folder.join(name), bytes))?;
    console::say(message).map(|()| Status::Fine)
}
