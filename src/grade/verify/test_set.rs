//! Reads and validates the tests, and checks their answers.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::programs::Judged;
use super::{Findings, Tests, as_fault};
use crate::corpus::{Entry, Item};
use crate::error::fail;
use crate::exec::os::file_identity;
use crate::judge::{Answerer, Evaluator};
use crate::problem::{Content, Problem, Test};
use crate::text::{byte_size, count, digest, excerpt};
use crate::{Error, Result, Verdict, pipeline};

/// All the tests are held at once.
const MOST_BYTES: usize = 1 << 30;

struct Loaded {
    item: Item,
    /// Where it departs from the judge's layout.
    untidiness: Option<Error>,
    /// Tells its file from any other that is no link to it.
    file: Option<String>,
    group: Option<String>,
}

/// The valid tests, with their answers.
pub(super) fn load(evaluator: &Evaluator<'_>, tests: Tests, findings: &mut Findings) -> Result<Vec<Item>> {
    let answerer = Answerer::new(*evaluator);
    let held = AtomicUsize::new(0);
    let read = |test: &Test| {
        let entry = test.entry()?;
        if held.fetch_add(entry.size(), Relaxed) + entry.size() > MOST_BYTES {
            let limit = byte_size(MOST_BYTES as u64);
            fail!("{}: the tests are past the limit of {limit} for this command; `run` takes more", entry.location());
        }
        load_one(evaluator.problem, &answerer, &entry)
    };
    let all = match tests {
        Tests::Own => pipeline::map(&evaluator.problem.material.tests, read)?,
        Tests::Given(entries) => pipeline::map(entries, |entry| load_one(evaluator.problem, &answerer, &entry))?,
    };
    let mut loaded = Vec::new();
    for result in all {
        match result {
            Ok(test) => loaded.push(test),
            Err(fault) => findings.faults.push(fault),
        }
    }
    warn_of_repeats(&loaded, findings);
    let untidy = Vec::from_iter(loaded.iter().filter_map(|test| test.untidiness.as_ref()));
    if let Some(first) = untidy.first() {
        findings.warn(format!("loose spacing in {}, first in {first}", count(untidy.len() as u64, "test")));
    }
    if loaded.is_empty() {
        findings.faults.push("there is no valid test".to_owned());
    }
    Ok(loaded.into_iter().map(|test| test.item).collect())
}

/// The inner error is a fault of the test.
fn load_one(problem: &Problem<'_>, answerer: &Answerer<'_>, entry: &Entry) -> Result<Result<Loaded, String>> {
    let mut item = match as_fault(problem.load(entry))? {
        Ok(item) => item,
        Err(fault) => return Ok(Err(format!("invalid test: {fault}"))),
    };
    if item.answer.is_none() {
        match as_fault(answerer.answer(&item.case))? {
            Ok(None) if problem.interactor().is_none() => {
                return Ok(Err(format!("test {} has no answer, and there is no reference", item.label)));
            }
            Ok(answer) => item.answer = answer,
            Err(fault) => return Ok(Err(format!("test {} has no answer: {fault}", item.label))),
        }
    }
    let test = problem.test_of(entry);
    let group = test.and_then(|test| Some(test.group.as_ref()?.name.clone()));
    let (untidiness, file) = match test.map(|test| &test.input) {
        Some(Content::File(path)) => (None, file_identity(path).ok()),
        Some(Content::Made(_)) => (None, None),
        None => (entry.departure_from(item.case.bytes(), problem.cell_style().flat_inputs), None),
    };
    Ok(Ok(Loaded { item, untidiness, file, group }))
}

/// Groups share tests on purpose, and so does a link or a test with flags of its own.
fn warn_of_repeats(tests: &[Loaded], findings: &mut Findings) {
    let mut seen = FxHashMap::<_, &Loaded>::default();
    for test in tests {
        let name = test.item.label.to_string();
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let group = test.group.as_deref().unwrap_or(folder).to_owned();
        let first = *seen.entry((group, digest(test.item.case.bytes()))).or_insert(test);
        let is_link = test.file.is_some() && test.file == first.file;
        if !std::ptr::eq(first, test) && !is_link && first.item.case.flags() == test.item.case.flags() {
            findings.warn(format!("test {name} repeats test {}", first.item.label));
        }
    }
}

/// Asks the reference about each answer that no right program has confirmed.
pub(super) fn check_answers(
    evaluator: &Evaluator<'_>,
    items: &[Item],
    programs: &[Judged],
    findings: &mut Findings,
) -> Result<()> {
    let right = right_programs(evaluator.problem, programs);
    if right.is_empty() && evaluator.problem.material.audit.is_incomplete {
        return Ok(());
    }
    let problem = evaluator.problem;
    // A checker may accept a right output beside any answer file, so there the answer has to pass as an output too.
    let judges_answers = problem.checker_program().is_some_and(|it| !it.takes_hints) && problem.interactor().is_none();
    let check = |(test, Item { label, case, answer }): (usize, &Item)| {
        let mut outcomes = right.iter().filter_map(|program| program.outcomes.get(test)?.as_ref());
        match (outcomes.find(|outcome| outcome.verdict == Verdict::Ac).map(|outcome| &outcome.output), answer) {
            (Some(Some(output)), Some(answer)) if judges_answers && output != answer => {
                let fault = match as_fault(problem.judge_output(case, output, answer))? {
                    Ok(judgement) => judgement.is_rejected().then_some(judgement.message),
                    Err(fault) => Some(super::first_line(&fault)),
                };
                return Ok(fault.map(|fault| format!("the stored answer of test {label} is wrong: {fault}")));
            }
            // The output was too long to keep.
            (Some(None), Some(_)) if judges_answers && evaluator.reference.is_some() => {}
            (Some(_), _) => return Ok(None),
            (None, _) => {}
        }
        let (Some(answer), Some(_)) = (answer, evaluator.reference) else {
            return Ok(Some(format!("no accepted solution confirms the answer of test {label}")));
        };
        Ok(match as_fault(evaluator.dispute(case, answer, None))? {
            Ok(None) => None,
            Ok(Some(dispute)) => {
                let [stored, reference] = [answer, &dispute.reference].map(|it| excerpt(it.to_bytes().trim_ascii()));
                let both = if stored == reference {
                    dispute.fault
                } else {
                    format!("it is {stored}, and the reference gives {reference}")
                };
                Some(format!("the stored answer of test {label} is wrong by the reference: {both}"))
            }
            Err(fault) => Some(format!("nothing confirms the answer of test {label}: {}", super::first_line(&fault))),
        })
    };
    findings.faults.extend(pipeline::map(Vec::from_iter(items.iter().enumerate()), check)?.into_iter().flatten());
    Ok(())
}

/// The reference, which comes first, and the accepted solutions.
fn right_programs<'p>(problem: &Problem<'_>, programs: &'p [Judged]) -> Vec<&'p Judged> {
    let is_right = |&(at, program): &(usize, &Judged)| {
        program.submission.expected.verdicts == [Verdict::Ac] || (at == 0 && problem.judging.reference.is_some())
    };
    programs.iter().enumerate().filter(is_right).map(|(_, program)| program).collect()
}
