//! The cases that `test` runs: those that are named, or else the samples and the saved counterexamples.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::operands::Operands;
use crate::cli::console;
use crate::cli::saved_cases::{Record, counterexamples_in};
use crate::corpus::{Entry, Pair, Reader, is_saved_by_stress};
use crate::error::{Kind, fail};
use crate::files::is_unedited_output;
use crate::problem::{Author, Checker, Problem, Validity, hold};
use crate::puzzle::Case;
use crate::text::shell_word;
use crate::{Answer, Result};

/// Each gets a line, and `run` is for more.
const MOST_CASES: usize = 10_000;

pub(super) struct TestCase {
    pub name: String,
    pub case: Case,
    pub answer: Option<Answer>,
    pub validity: Validity,
    /// A case that `stress` saved for a crash or a limit needs no answer.
    pub is_saved: bool,
    pub is_stale: bool,
}

impl TestCase {
    /// Whether its answer is as `gen` wrote it, and so only what the reference gave at the time.
    pub fn has_generated_answer(&self) -> bool {
        Pair::of(Path::new(&self.name)).answers.iter().any(|answer| is_unedited_output("gen", answer))
    }
}

pub(super) fn gather(problem: &Problem<'_>, operands: &Operands) -> Result<Vec<TestCase>> {
    let mut cases = Vec::new();
    // A shell's `tests/*` names the answers too.
    let answers =
        Vec::from_iter(operands.cases.iter().filter(|path| path.is_file()).flat_map(|path| Pair::of(path).answers));
    for path in operands.cases.iter().filter(|path| !answers.contains(path)) {
        let mut reader = Reader::open(&problem.expectations(), path)?;
        for entry in hold(&mut reader, MOST_CASES)? {
            cases.push(load(problem, &entry)?);
        }
        reader.note().iter().for_each(console::note);
    }
    if operands.cases.is_empty() {
        cases = samples(problem)?;
        cases.extend(counterexamples(problem, &operands.solution)?);
    }
    if cases.is_empty() {
        let statement = "or the statement as statement.md or statement.txt";
        fail!(
            "found no samples for {}; save one beside it as 1.in and 1.out, {statement}",
            operands.solution.display()
        );
    }
    Ok(cases)
}

fn load(problem: &Problem<'_>, entry: &Entry) -> Result<TestCase> {
    let item = problem.load(entry)?;
    let is_saved = is_saved_by_stress(Path::new(&entry.file()), false);
    let record = is_saved.then(|| Record::of(&entry.input, entry.answer.as_deref())).flatten();
    let is_stale = record.as_ref().is_some_and(|record| record.is_stale(problem));
    let is_vouched_for = record.is_some_and(|record| !record.is_guessed && record.belongs_to(problem));
    let is_guessed = is_saved && !problem.inputs.validity(Author::Harness).is_known() && !is_vouched_for;
    let validity =
        if is_guessed || item.case.is_stored_guess { Validity::Guessed } else { problem.inputs.validity(Author::User) };
    let is_file = !entry.is_row() && Path::new(&entry.file()).is_file();
    let name = if is_file { entry.file().to_string() } else { entry.stored.name.clone() };
    Ok(TestCase { name, case: item.case, answer: item.answer, validity, is_saved, is_stale })
}

/// The user's tests, whatever their size. Of a judge's package, only those that it calls samples.
fn samples(problem: &Problem<'_>) -> Result<Vec<TestCase>> {
    let mut entries = problem.material.samples.clone();
    if problem.material.submissions.is_empty() && !problem.inputs.keeps_blanks {
        for entry in hold(problem.test_entries(), MOST_CASES)? {
            if !entries.iter().any(|known| known.input == entry.input && known.answer == entry.answer) {
                entries.push(entry);
            }
        }
    }
    let cases = entries.iter().map(|entry| load(problem, entry)).collect::<Result<Vec<_>>>()?;
    refuse_contradictions(problem, &cases)?;
    Ok(cases)
}

/// No program can pass two tests that have one input and different answers, as when only one copy was corrected.
fn refuse_contradictions(problem: &Problem<'_>, cases: &[TestCase]) -> Result<()> {
    let mut first_with_input = FxHashMap::default();
    let is_compared = matches!(problem.judging.checker, Checker::Compare(_)) && !problem.provenance.is_package;
    for test in cases.iter().filter(|_| is_compared) {
        let Some(answer) = &test.answer else { continue };
        let (other, other_answer) = *first_with_input.entry(test.case.bytes()).or_insert((&test.name, answer));
        let judgement = problem.judge_output(&test.case, other_answer, answer)?;
        if judgement.is_rejected() && judgement.assumption.is_none() {
            fail!("{other} and {} have the same input and different answers; mend or remove one", test.name);
        }
    }
    Ok(())
}

/// Those in the current folder, where `stress` saves them, and those beside the solution.
fn counterexamples(problem: &Problem<'_>, solution: &Path) -> Result<Vec<TestCase>> {
    let mut paths = counterexamples_in(Path::new(""));
    let folder = solution.parent().unwrap_or(Path::new(""));
    if folder.join(".").canonicalize().ok() != Path::new(".").canonicalize().ok() {
        paths.extend(counterexamples_in(folder));
    }
    let mut cases = Vec::new();
    let mut others: Vec<PathBuf> = Vec::new();
    for path in paths {
        let Some(entry) = Reader::open(&problem.expectations(), &path)?.next().transpose()? else { continue };
        let is_own = Record::of(&entry.input, entry.answer.as_deref()).is_none_or(|record| record.belongs_to(problem));
        match load(problem, &entry) {
            Ok(case) if is_own => cases.push(case),
            Err(error) if error.kind() != Kind::InvalidCase => return Err(error),
            _ => others.push(path),
        }
    }
    if let Some(first) = others.first() {
        let more = if others.len() > 1 { format!(" and {} more", others.len() - 1) } else { String::new() };
        let first = shell_word(&first.to_string_lossy());
        console::note(format!("note: left out {first}{more}, saved for another problem; name a case to run it"));
    }
    Ok(cases)
}
