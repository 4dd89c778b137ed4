//! `init`.

use std::path::{Path, PathBuf};

use super::{Status, console};
use crate::Result;
use crate::error::fail;
use crate::files::Overwrite;
use crate::problem::{FILE_NAME, is_program, puzzle_files_for};
use crate::text::shell_word;

const TEMPLATE: [(&str, &str); 3] = [
    (FILE_NAME, include_str!("../../examples/puzzles/range-sum/puzzle.toml")),
    ("brute.py", include_str!("../../examples/puzzles/range-sum/brute.py")),
    ("wrong.py", include_str!("../../examples/puzzles/range-sum/wrong.py")),
];

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz init
  puzzlefuzz init my-puzzle && puzzlefuzz stress my-puzzle my-puzzle/wrong.py";

/// Write a puzzle file: from the statement or the samples in a folder, or else from a working example
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder or a solution with samples, or a new folder for the example [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Replace the files that an earlier init wrote, unless they were edited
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
            let has_text = |text: &str| String::from_utf8_lossy(&written[0].1).contains(text);
            let (source, edit) =
                match (has_text("\nstatement = ") && !has_text("the examples have"), has_text("# EDIT")) {
                    (_, true) if has_text("\nconstraints = ") => {
                        ("the function's constraints and samples", "Check the lines that say EDIT. `stress` then")
                    }
                    _ if has_text("\nconstraints = ") => ("the function's constraints and samples", "`stress`"),
                    (true, true) => {
                        ("the format of the statement, and its samples", "Check the lines that say EDIT. `stress` then")
                    }
                    (true, false) => ("the format of the statement, and its samples", "`stress`"),
                    (false, _) => (
                        "a format guessed from the samples",
                        "Put the statement's bounds where it says EDIT. `stress` then",
                    ),
                };
            let message = format!("Wrote {puzzle} with {source}{copies}.\n{edit} takes it for any solution beside it.");
            (written, message)
        }
        (None, Some(solution)) => fail!("found no sample beside {} to guess its format from", solution.display()),
        (None, None) if has_other_programs(folder) => fail!(
            "{} has programs but no sample to guess their format from; add one as 1.in and 1.out, \
             or write the example to a new folder with `init example`",
            if given.as_os_str().is_empty() { "this folder".into() } else { given.to_string_lossy() }
        ),
        (None, None) => (
            TEMPLATE.map(|(name, text)| (name.into(), text.into())).into(),
            format!(
                "Wrote {puzzle}, {reference} and {wrong}. To see the bug of the last one found:\n  \
                 puzzlefuzz stress {puzzle} {wrong}\n\
                 Then put your own input and reference in their place."
            ),
        ),
    };
    let paths: Vec<PathBuf> = written.iter().map(|(name, _)| folder.join(name)).collect();
    let files: Vec<(&Path, &[u8])> = paths.iter().zip(&written).map(|(path, (_, bytes))| (&**path, &**bytes)).collect();
    Overwrite::new("init", args.force).write_all(&files, &[])?;
    console::say(message).map(|()| Status::Fine)
}

/// Whether the example would pass for the problem of some program in the folder.
fn has_other_programs(folder: &Path) -> bool {
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| TEMPLATE.iter().all(|(name, _)| entry.file_name() != *name))
        .any(|entry| is_program(&entry.path()))
}
