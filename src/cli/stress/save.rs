//! Saves a search's cases as files, finds them again, and builds the command that replays one.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Args;
use super::tell::Found;
use crate::corpus::{Entry, Reader};
use crate::problem::Problem;
use crate::puzzle::Case;
use crate::report::html::{Card, counterexample_page};
use crate::report::row::{CELL_LIMIT, cut};
use crate::text::{flag_words, printable, shell_word};
use crate::{Answer, Error, Result, files};

const COUNTEREXAMPLE: &str = "counterexample";

/// The counterexamples that earlier searches saved in the output folder, oldest first.
pub(super) fn earlier(problem: &Problem<'_>, args: &Args) -> Vec<Entry> {
    let folder = args.output.clone().unwrap_or_else(|| ".".into());
    let number = |path: &Path| match path.file_name()?.to_str()?.strip_prefix(COUNTEREXAMPLE)?.strip_suffix(".in")? {
        "" => Some(1),
        suffix => suffix.strip_prefix('-')?.parse::<u64>().ok(),
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter_map(|path| Some((number(&path)?, path))).filter(|(_, path)| path.is_file()).collect();
    paths.sort();
    paths.iter().filter_map(|(_, path)| Reader::open(&problem.expectations(), path).ok()?.next()?.ok()).collect()
}

/// Writes `STEM.in` and any `STEM.ans` in the output folder, or under the next free name.
pub(super) fn save_case(stem: &str, case: &Case, answer: Option<&Answer>, args: &Args) -> Result<PathBuf> {
    let (folder, answer) = (args.output.clone().unwrap_or_default(), answer.map(Answer::to_bytes));
    let mut path = folder.join(format!("{stem}.in"));
    for number in 2.. {
        if write_pair(&path, case.bytes(), answer.as_deref(), args.force)? {
            break;
        }
        path = folder.join(format!("{stem}-{number}.in"));
    }
    Ok(path)
}

/// Writes the `.in`, the `.ans` and any page, and says so.
pub(super) fn save(found: &Found<'_>, args: &Args) -> Result<String> {
    let minimized = &found.finding.minimized;
    let input_path = save_case(COUNTEREXAMPLE, &minimized.case, minimized.expected.as_ref(), args)?;
    let replay = replay(&input_path, found);
    let mut saved = format!("Saved {}", input_path.display());
    saved.extend(minimized.expected.as_ref().map(|_| format!(" and {}", input_path.with_extension("ans").display())));
    if let Some(path) = &args.html {
        files::refuse_to_replace(path, args.force)?;
        files::write_whole(path, page(found, &replay).as_bytes())?;
        saved += &format!(", and the page {}", path.display());
    }
    Ok(format!("{saved}. Replay it with:\n  {replay}"))
}

/// Says whether the files now hold this case. Other files of those names stay, unless `force`.
fn write_pair(input_path: &Path, input: &[u8], answer: Option<&[u8]>, force: bool) -> Result<bool> {
    let pair = [(input_path.to_owned(), Some(input)), (input_path.with_extension("ans"), answer)];
    let exists = |path: &Path| path.symlink_metadata().is_ok();
    if force {
        for (path, bytes) in &pair {
            match bytes {
                Some(bytes) => files::write_whole(path, bytes)?,
                // An older answer would pass for this input's.
                None if exists(path) => fs::remove_file(path).map_err(|cause| Error::io("replace", path, cause))?,
                None => {}
            }
        }
        return Ok(true);
    }
    let holds = |(path, bytes): &(PathBuf, Option<&[u8]>)| {
        bytes.map_or(!exists(path), |bytes| {
            path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
                && fs::read(path).is_ok_and(|held| held == bytes)
        })
    };
    if pair.iter().any(|(path, _)| exists(path)) {
        return Ok(pair.iter().all(holds));
    }
    for (path, bytes) in pair.iter().filter_map(|(path, bytes)| Some((path, (*bytes)?))) {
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

fn replay(input_path: &Path, found: &Found<'_>) -> String {
    let (args, minimized, mut options) = (found.args, &found.finding.minimized, found.args.flags.options());
    options.toolchain.sanitize |= minimized.is_like_judge;
    let (tested, mut options) = match args.target() {
        Some(target) => (target.to_arguments(), options.to_arguments()),
        None => (["--solver".to_owned(), args.tested()], Vec::new()),
    };
    // With no answer beside the case, `run` would ask a reference that could not give one.
    options
        .extend((minimized.expected.is_none() && found.problem.has_reference()).then(|| "--no-reference".to_owned()));
    let mut words = [vec!["run".to_owned()], args.puzzle.to_arguments()].concat();
    for [flag, value] in [["--corpus".to_owned(), crate::text::path_text(input_path)], tested] {
        words.extend(flag_words(&flag, &value));
    }
    let words: Vec<_> = words.iter().chain(&options).map(|word| shell_word(word)).collect();
    format!("{} {} -o -", shell_word(&crate::cli::command_name()), words.join(" "))
}

fn page(found: &Found<'_>, replay: &str) -> String {
    let minimized = &found.finding.minimized;
    let shown = |bytes: &[u8]| cut(&printable(bytes), CELL_LIMIT);
    let shown_answer =
        |answer: &Option<Answer>| answer.as_ref().map(|answer| shown(&answer.to_bytes())).unwrap_or_default();
    let exchange = minimized.outcome.transcript.as_ref().map(|transcript| format!("\n\n{}", transcript.text()));
    let card = Card {
        verdict: minimized.outcome.verdict.to_string(),
        solver: found.args.tested(),
        case: format!("case {}", found.finding.number),
        remark: minimized.outcome.reason() + &exchange.unwrap_or_default(),
        input: shown(minimized.case.bytes()),
        expected: shown_answer(&minimized.expected),
        got: shown_answer(&minimized.outcome.output),
        replay: replay.to_owned(),
        scene: found.problem.game.as_ref().map(|game| (game.scene)(&minimized.case)),
    };
    let findings: Vec<_> = [found.headline()].into_iter().chain(found.diagnosis()).collect();
    match &found.worst {
        Some(worst) => worst.page(&found.problem.name, findings, Some(&card)),
        None => counterexample_page(&found.problem.name, &findings, &card),
    }
}
