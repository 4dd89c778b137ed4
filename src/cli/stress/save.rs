//! Saves a counterexample with its page, and builds the command that replays it.

use std::path::Path;

use super::Args;
use super::case_files::save_case;
use super::tell::Found;
use crate::cli::saved_cases::{COUNTEREXAMPLE, Record, UNSHRUNK};
use crate::exec::BuildMode;
use crate::problem::Parts;
use crate::report::html::{Card, counterexample_page};
use crate::report::row::{CELL_LIMIT, cut};
use crate::search::Origin;
use crate::text::{flag_words, path_text, printable, shell_word};
use crate::{Answer, Result};

/// Writes the `.in`, the `.ans` and any page, and says so.
pub(super) fn save(found: &Found<'_>, args: &Args) -> Result<String> {
    let minimized = &found.finding.minimized;
    let input_path = save_case(COUNTEREXAMPLE, &minimized.case, minimized.expected.as_ref(), args)?;
    let answer = minimized.expected.as_ref().map(Answer::to_bytes);
    Record::keep(found.problem, minimized.case.bytes(), answer.as_deref(), !minimized.validity.is_known());
    let replay = replay(&input_path, found);
    let mut saved = format!("Saved {}", input_path.display());
    saved.extend(minimized.expected.as_ref().map(|_| format!(" and {}", input_path.with_extension("ans").display())));
    if let Some((case, answer)) = &minimized.valid_original
        && found.finding.origin > Origin::Sample
    {
        let path = save_case(&format!("{COUNTEREXAMPLE}{UNSHRUNK}"), case, answer.as_ref(), args)?;
        Record::keep(found.problem, case.bytes(), answer.as_ref().map(Answer::to_bytes).as_deref(), false);
        saved += &format!(", and the case as found as {}", path.display());
    }
    if let Some(path) = &args.html {
        args.overwrite().write(path, page(found, &replay).as_bytes())?;
        saved += &format!(", and the page {}", path.display());
    }
    Ok(format!("{saved}. Replay it with:\n  {replay}"))
}

fn replay(input_path: &Path, found: &Found<'_>) -> String {
    let mut options = found.args.flags.options();
    if found.finding.minimized.is_like_judge {
        options.toolchain.mode = BuildMode::Sanitized;
    }
    let words = match found.args.source() {
        Some(source) => [test_words(&source, input_path, found), options.to_arguments()].concat(),
        None => run_words(input_path, found, options.to_arguments()),
    };
    let words = Vec::from_iter([crate::cli::command_name()].iter().chain(&words).map(|word| shell_word(word)));
    words.join(" ")
}

/// The answer lies beside the case, so only what says that it is valid and judges an output is named again.
fn test_words(source: &Path, input_path: &Path, found: &Found<'_>) -> Vec<String> {
    let puzzle = Path::new(&found.args.puzzle.name);
    let operands = (puzzle != source).then_some(puzzle).into_iter().chain([source, input_path]).map(path_text);
    let operands = operands.map(|word| if word.starts_with('-') { format!("./{word}") } else { word });
    let given = found.args.puzzle.parts.get();
    // A function's reference may be all that gives the types of its arguments.
    let reference = found.problem.calling.signature().and(given.reference.clone());
    let parts = Parts { reference, generator: Vec::new(), samples: None, ..given };
    ["test".to_owned()].into_iter().chain(operands).chain(parts.to_arguments()).collect()
}

/// For a command or a solver, which `test` does not take.
fn run_words(input_path: &Path, found: &Found<'_>, options: Vec<String>) -> Vec<String> {
    let args = found.args;
    let (tested, mut options) = match args.target() {
        Some(target) => (target.to_arguments(), options),
        None => (["--solver".to_owned(), args.tested()], Vec::new()),
    };
    // With no answer beside the case, `run` would ask a reference that could not give one.
    if found.finding.minimized.expected.is_none() && found.problem.has_reference() {
        options.push("--no-reference".to_owned());
    }
    let mut words = [vec!["run".to_owned()], args.puzzle.to_arguments()].concat();
    for [flag, value] in [["--corpus".to_owned(), path_text(input_path)], tested] {
        words.extend(flag_words(&flag, &value));
    }
    [words, options, vec!["-o".to_owned(), "-".to_owned()]].concat()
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
