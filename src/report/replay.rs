//! The shell command that runs one row of a report again.

use std::path::Path;

use super::plan::Plan;
use super::row::Row;
use crate::corpus::{CUT, OMITTED};
use crate::problem::SEEDS_PROFILE;
use crate::text::{cell, flag_words, path_text, shell_feed, shell_word};

pub(crate) fn command(plan: &Plan, row: &Row) -> String {
    let [puzzle, solver, case, input] =
        [&row.puzzle, &row.solver, &row.case, &row.input].map(|text| cell::decode_text(text));
    let mut words = vec!["run".to_owned(), plan.puzzle.clone().unwrap_or(puzzle)];
    words.extend(plan.parts.to_arguments());
    let mut flag = |name: &str, value: String| words.extend(flag_words(name, &value));
    let profile = row.profile.split('+').next().unwrap_or_default();
    // A pipe is gone by now, and the strong profile may give other cases in another release.
    let is_fleeting = |path: &Path| path == Path::new("-") || path.starts_with("/dev") || path.starts_with("/proc");
    let is_unnamed = profile == "strong" || plan.replays_by_input;
    let by_input = !input.starts_with(OMITTED) && plan.selection.corpus.as_deref().map_or(is_unnamed, is_fleeting);
    let saved = plan.saved_inputs.as_ref().map(|folder| folder.join(format!("{case}.in")));
    match (saved.as_ref().or(plan.selection.corpus.as_ref()), row.seed) {
        _ if by_input => flag("--corpus", "-".to_owned()),
        (Some(corpus), _) => flag("--corpus", path_text(corpus)),
        (None, Some(seed)) if profile == SEEDS_PROFILE => flag("--seeds", seed.to_string()),
        (None, Some(seed)) => {
            flag("--profile", profile.to_owned());
            flag("--seed", seed.to_string());
        }
        (None, None) => {}
    }
    if !by_input && (profile != SEEDS_PROFILE || plan.selection.corpus.is_some()) {
        flag("--case", case);
    }
    plan.caps.iter().for_each(|(name, cap)| flag("--max", format!("{name}={cap}")));
    match plan.programs.iter().find(|target| target.name() == solver) {
        Some(target) => {
            let [name, value] = target.to_arguments();
            flag(&name, value);
            words.extend(plan.program_options.to_arguments());
        }
        None => flag("--solver", solver),
    }
    words.extend(plan.selection.all.then(|| "--all".to_owned()));
    words.extend(plan.check.then(|| "--check".to_owned()));
    words.extend(plan.no_reference.then(|| "--no-reference".to_owned()));
    let words: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
    let lines = if plan.selection.corpus.is_some() && !row.expected.contains(CUT) {
        // The corpus's answer may be what failed the row.
        let mut table = b"input,answer\n".to_vec();
        cell::push_row(&mut table, &[row.input.clone(), row.expected.clone()]);
        String::from_utf8_lossy(table.trim_ascii_end()).into_owned()
    } else {
        input
    };
    let feed = if by_input { shell_feed(&lines) } else { String::new() };
    format!("{feed}{} {} -o -", plan.command(), words.join(" "))
}
