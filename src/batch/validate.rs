//! Checks every case of a corpus, and goes on after a fault.

use std::collections::hash_map::Entry as Slot;
use std::ops::ControlFlow;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::corpus::{Entry, Reader};
use crate::error::{Kind, fail};
use crate::judge::{Answerer, Evaluator};
use crate::problem::Problem;
use crate::text::{count, digest, excerpt};
use crate::{Error, Result, Verdict, pipeline};

/// Bounds the memory that finding duplicates takes, to about 150 MB.
const REMEMBERED: usize = 1_500_000;

/// An endless stream of rubbish must end somewhere.
const INVALID_LIMIT: u64 = 100_000;

#[derive(Default)]
pub(crate) struct Findings {
    pub cases: u64,
    pub answers: u64,
    /// Stored answers that nothing could check.
    pub unchecked: u64,
    pub invalid: u64,
    pub wrong: u64,
    pub duplicates: u64,
}

/// What was found in one entry.
#[derive(Default)]
struct Checked {
    invalid: Option<Error>,
    /// Whether its stored answer was checked, and what is wrong with that.
    answer: Option<Option<String>>,
    has_answer: bool,
    /// A hash of the case, with its name and place.
    identity: Option<(u128, String, String)>,
}

fn check(evaluator: &Evaluator<'_>, answerer: &Answerer<'_>, entry: &Entry, strict: bool) -> Result<Checked> {
    let problem = evaluator.problem;
    let case = match problem.stored_case(entry) {
        Ok(case) => case,
        Err(error) if error.kind() == Kind::InvalidCase => {
            return Ok(Checked { invalid: Some(error), ..Checked::default() });
        }
        Err(error) => return Err(error),
    };
    let answer = match problem.stored_answer(entry, &case) {
        Ok(Some(stored)) if evaluator.reference.is_some() => {
            let by_deputy = |error: Error| {
                let judged = problem.judge_output(&case, &answerer.in_place_of(error, &case)?, &stored)?;
                Ok::<_, Error>(judged.is_rejected().then_some(judged.message))
            };
            let fault =
                evaluator.dispute(&case, &stored, None).map(|dispute| dispute.map(|it| it.fault)).or_else(by_deputy);
            let fault = fault.map_err(|error| error.within(entry.location()))?;
            Some(fault.map(|fault| format!("{}: {fault}", entry.answer_location())))
        }
        Ok(Some(stored)) if problem.interactor().is_none() => {
            let judged =
                problem.judging.checker.judge(&case, None, &stored).map_err(|error| error.within(entry.location()))?;
            match judged.verdict {
                Verdict::Ac => Some(None),
                Verdict::Wa if judged.assumption.is_none() => {
                    Some(Some(format!("{}: {}", entry.answer_location(), judged.message)))
                }
                _ => None,
            }
        }
        Ok(_) => None,
        Err(error) => Some(Some(error.to_string())),
    };
    Ok(Checked {
        invalid: strict.then(|| entry.departure_from(case.bytes(), problem.cell_style().flat_inputs)).flatten(),
        answer,
        has_answer: entry.answer.is_some(),
        identity: Some((digest(case.bytes()), excerpt(&entry.stored.name), entry.location())),
    })
}

/// Calls `report` with a line for each finding. A corpus that cannot be read on is an error.
pub(crate) fn validate(
    problem: &Problem<'_>,
    path: &Path,
    strict: bool,
    report: &(dyn Fn(&str) -> Result<()> + Sync),
) -> Result<Findings> {
    let (mut reader, evaluator) = (Reader::open(&problem.expectations(), path)?, Evaluator::new(problem, None)?);
    let (mut found, mut seen) = (Findings::default(), FxHashMap::<u128, Box<str>>::default());
    let answerer = Answerer::new(evaluator);
    let opening: Vec<Result<Entry>> = reader.by_ref().take(2).collect();
    if let [Ok(first), Ok(second)] = &opening[..]
        && let Some(other) = problem.other_problem(first).and(problem.other_problem(second))
        && problem.stored_case(first).is_err()
    {
        fail!("{}: this is a corpus of {other}, not of {}", first.location(), problem.name);
    }
    if let (Some(reference), Some(Ok(Entry { answer: Some(_), .. }))) = (evaluator.reference, opening.first()) {
        reference.prepare()?;
    }
    let take = |Checked { invalid, answer, has_answer, identity }| {
        found.cases += 1;
        if let Some(error) = invalid {
            if found.invalid >= INVALID_LIMIT && identity.is_none() {
                fail!("{error}; stopping after {INVALID_LIMIT} invalid cases");
            }
            found.invalid += 1;
            report(&format!("invalid: {error}"))?;
        }
        found.answers += u64::from(answer.is_some());
        found.unchecked += u64::from(has_answer && answer.is_none());
        if let Some(fault) = answer.flatten() {
            found.wrong += 1;
            report(&format!("wrong answer: {fault}"))?;
        }
        let has_room = seen.len() < REMEMBERED;
        match identity.map(|(hash, name, place)| (seen.entry(hash), name, place)) {
            Some((Slot::Occupied(first), _, place)) => {
                found.duplicates += 1;
                report(&format!("duplicate: {place}: the same input as case {}", first.get()))?;
            }
            Some((Slot::Vacant(slot), name, _)) if has_room => drop(slot.insert(name.into())),
            _ => {}
        }
        Ok(ControlFlow::<()>::Continue(()))
    };
    pipeline::in_order(
        opening.into_iter().chain(&mut reader),
        |entry| check(&evaluator, &answerer, &entry?, strict),
        take,
    )?;
    if seen.len() == REMEMBERED {
        report(&format!(
            "note: only repeats of the first {} were looked for",
            count(REMEMBERED as u64, "different input")
        ))?;
    }
    reader.note().map_or(Ok(()), |note| report(&format!("note: {note}")))?;
    Ok(found)
}
