//! Saves a counterexample as files, and builds the command that replays it.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Args;
use super::tell::Found;
use crate::report::html::{Card, counterexample_page};
use crate::report::row::{CELL_LIMIT, cut};
use crate::text::{printable, shell_word};
use crate::{Error, Puzzle, Result, files};

/// Writes the `.in`, the `.ans` and any page, and says so.
pub(super) fn save<P: Puzzle>(found: &Found<'_, P>, args: &Args) -> Result<String> {
    let folder = args.output.clone().unwrap_or_default();
    let answer = found.refined.trial.expected.to_bytes();
    let mut number = 1;
    let input_path = loop {
        let stem = if number == 1 { "counterexample".to_owned() } else { format!("counterexample-{number}") };
        let path = folder.join(stem + ".in");
        if write_pair(&path, &found.input, &answer, args.force)? {
            break path;
        }
        number += 1;
    };
    let replay = replay(&input_path, args);
    let mut saved = format!("Saved {} and {}", input_path.display(), input_path.with_extension("ans").display());
    if let Some(path) = &args.html {
        files::refuse_to_replace(path, args.force)?;
        files::write_whole(path, page(found, args, &replay).as_bytes())?;
        saved += &format!(", and the page {}", path.display());
    }
    Ok(format!("{saved}. Replay it with:\n  {replay}"))
}

/// Says whether the two files now hold this case. Other files of those names stay, unless `force`.
fn write_pair(input_path: &Path, input: &[u8], answer: &[u8], force: bool) -> Result<bool> {
    let pair: [(PathBuf, &[u8]); 2] = [(input_path.to_owned(), input), (input_path.with_extension("ans"), answer)];
    if force {
        return pair.iter().try_for_each(|(path, bytes)| files::write_whole(path, bytes)).map(|()| true);
    }
    let holds = |(path, bytes): &(PathBuf, &[u8])| {
        path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
            && fs::read(path).is_ok_and(|held| held == *bytes)
    };
    if pair.iter().any(|(path, _)| path.symlink_metadata().is_ok()) {
        return Ok(pair.iter().all(holds));
    }
    for (path, bytes) in &pair {
        let staged = files::stage(path)?;
        staged.as_file().write_all(bytes).map_err(|cause| Error::io("write", path, cause))?;
        match staged.persist_noclobber(path) {
            Ok(_) => {}
            // Another `stress` in this folder was faster.
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            Err(failure) => return Err(Error::io("write", path, failure.error)),
        }
    }
    Ok(true)
}

fn replay(input_path: &Path, args: &Args) -> String {
    let (tested, options) = match args.target() {
        Some(target) => (target.to_arguments(), args.flags.options().to_arguments()),
        None => (["--solver".to_owned(), args.tested()], Vec::new()),
    };
    let mut words = vec!["run".to_owned(), args.puzzle.name.clone()];
    for [flag, value] in [["--corpus".to_owned(), input_path.display().to_string()], tested] {
        words.extend(crate::text::flag_words(&flag, &value));
    }
    let words: Vec<_> = words.iter().chain(&options).map(|word| shell_word(word)).collect();
    format!("puzzlefuzz {} -o -", words.join(" "))
}

fn page<P: Puzzle>(found: &Found<'_, P>, args: &Args, replay: &str) -> String {
    let trial = &found.refined.trial;
    let shown = |bytes: &[u8]| cut(&printable(bytes), CELL_LIMIT);
    let card = Card {
        verdict: trial.verdict,
        solver: args.tested(),
        case: format!("case {}", found.cases_tried()),
        remark: trial.detail.clone(),
        input: shown(&found.input),
        expected: shown(&trial.expected.to_bytes()),
        got: trial.output.as_ref().map(|output| shown(&output.to_bytes())).unwrap_or_default(),
        replay: replay.to_owned(),
        scene: found.puzzle.extras().scene(&trial.case),
    };
    let findings: Vec<_> = [found.headline()].into_iter().chain(found.diagnosis()).collect();
    counterexample_page(found.puzzle.name(), &findings, &card)
}
