//! Saves a counterexample with its page, and builds the command that replays it.

use std::path::Path;

use super::Args;
use super::case_files::{COUNTEREXAMPLE, save_case};
use super::tell::Found;
use crate::report::html::{Card, counterexample_page};
use crate::report::row::{CELL_LIMIT, cut};
use crate::search::Origin;
use crate::text::{flag_words, printable, shell_word};
use crate::{Answer, Result};

/// Writes the `.in`, the `.ans` and any page, and says so.
pub(super) fn save(found: &Found<'_>, args: &Args) -> Result<String> {
    let minimized = &found.finding.minimized;
    let input_path = save_case(COUNTEREXAMPLE, &minimized.case, minimized.expected.as_ref(), args)?;
    let replay = replay(&input_path, found);
    let mut saved = format!("Saved {}", input_path.display());
    saved.extend(minimized.expected.as_ref().map(|_| format!(" and {}", input_path.with_extension("ans").display())));
    if let Some((case, answer)) = &minimized.valid_original
        && found.finding.origin > Origin::Sample
    {
        let path = save_case(&format!("{COUNTEREXAMPLE}-unshrunk"), case, answer.as_ref(), args)?;
        saved += &format!(", and the case as found as {}", path.display());
    }
    if let Some(path) = &args.html {
        args.overwrite().write(path, page(found, &replay).as_bytes())?;
        saved += &format!(", and the page {}", path.display());
    }
    Ok(format!("{saved}. Replay it with:\n  {replay}"))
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
