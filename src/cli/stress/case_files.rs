//! Saves a search's cases as files, and finds them again.

use std::path::{Path, PathBuf};

use super::Args;
use crate::cli::saved_cases::{Record, counterexamples_in};
use crate::corpus::{Entry, Reader};
use crate::error::Kind;
use crate::problem::Problem;
use crate::puzzle::Case;
use crate::text::read_bytes;
use crate::{Answer, Result};

/// The counterexamples that earlier searches saved in the output folder, oldest first.
pub(super) fn earlier(problem: &Problem<'_>, args: &Args) -> Vec<Entry> {
    let paths = counterexamples_in(&args.output.clone().unwrap_or_else(|| ".".into()));
    let read = |path: &PathBuf| Reader::open(&problem.expectations(), path).ok()?.next()?.ok();
    let entries = Vec::from_iter(paths.iter().filter_map(read));
    for entry in &entries {
        if problem.stored_case(entry).is_err_and(|error| error.kind() == Kind::InvalidCase) {
            Record::doubt(problem, &entry.input, entry.answer.as_deref());
        }
    }
    entries
}

/// Writes `STEM.in` and any `STEM.ans` in the output folder, both or neither. Where a file of either name must stay,
/// it takes the next name.
pub(super) fn save_case(stem: &str, case: &Case, answer: Option<&Answer>, args: &Args) -> Result<PathBuf> {
    let folder = args.output.clone().unwrap_or_default();
    let answer = answer.map(Answer::to_bytes);
    let overwrite = args.overwrite();
    let exists = |path: &Path| path.symlink_metadata().is_ok();
    let holds = |&(path, bytes): &(&Path, &[u8])| {
        path.is_file() && read_bytes(path, bytes.len()).is_ok_and(|held| held == bytes)
    };
    let mut number = 0;
    loop {
        number += 1;
        let input_path = folder.join(if number == 1 { format!("{stem}.in") } else { format!("{stem}-{number}.in") });
        let answer_path = input_path.with_extension("ans");
        let mut files = Vec::from_iter(answer.as_deref().map(|answer| (&*answer_path, answer)));
        files.push((&input_path, case.bytes()));
        // An older answer would pass for this input's.
        let stale = Vec::from_iter((answer.is_none() && exists(&answer_path)).then_some(&*answer_path));
        if stale.is_empty() && files.iter().all(holds) {
            return Ok(input_path);
        }
        let paths = [&input_path, &answer_path];
        if paths.iter().any(|path| exists(path) && !(path.is_file() && overwrite.check(path).is_ok())) {
            continue;
        }
        match overwrite.write_all(&files, &stale) {
            // Another `stress` in this folder was faster.
            Err(_) if !args.force && paths.iter().any(|path| exists(path)) => {}
            written => return written.map(|()| input_path),
        }
    }
}
