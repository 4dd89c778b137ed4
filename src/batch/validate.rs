//! Checks every case of a corpus, and goes on after a fault.

use std::collections::hash_map::Entry as Slot;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::find_solver;
use crate::corpus::{Entry, Reader};
use crate::error::{Kind, fail};
use crate::text::{count, digest, excerpt};
use crate::{Puzzle, Result};

/// Bounds the memory that finding duplicates takes, to about 150 MB.
const REMEMBERED: usize = 1_500_000;

/// An endless stream of rubbish must end somewhere.
const INVALID_LIMIT: u64 = 100_000;

#[derive(Default)]
pub(crate) struct Findings {
    pub cases: u64,
    pub answers: u64,
    pub invalid: u64,
    pub wrong: u64,
    pub duplicates: u64,
}

/// Calls `report` with a line for each finding. A corpus that cannot be read on is an error.
pub(crate) fn validate<P: Puzzle>(
    puzzle: &P,
    path: &Path,
    strict: bool,
    report: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<Findings> {
    let (mut reader, reference) = (Reader::open(puzzle, path)?, find_solver(puzzle, None)?);
    let (mut found, mut seen, mut layout) = (Findings::default(), FxHashMap::<u128, Box<str>>::default(), Vec::new());
    let opening: Vec<Result<Entry>> = reader.by_ref().take(2).collect();
    if let [Ok(first), Ok(second)] = &opening[..]
        && let Some(other) = first.other_puzzle(puzzle.name()).and(second.other_puzzle(puzzle.name()))
        && first.case(puzzle).is_err()
    {
        fail!("{}: this is a corpus of {other}, not of {}", first.location(), puzzle.name());
    }
    for entry in opening.into_iter().chain(&mut reader) {
        let entry = entry?;
        found.cases += 1;
        let case = match entry.case(puzzle) {
            Ok(case) => case,
            Err(error) if error.kind() != Kind::InvalidCase => return Err(error),
            Err(error) if found.invalid >= INVALID_LIMIT => {
                fail!("{error}; stopping after {INVALID_LIMIT} invalid cases")
            }
            Err(error) => {
                found.invalid += 1;
                report(&format!("invalid: {error}"))?;
                continue;
            }
        };
        layout.clear();
        puzzle.write(&case, &mut layout);
        if let Some(error) = strict.then(|| entry.departure_from(&layout, puzzle.extras().restores_layout())).flatten()
        {
            found.invalid += 1;
            report(&format!("invalid: {error}"))?;
        }
        let fault = match entry.stored_answer(puzzle, &case) {
            Ok(None) => None,
            Ok(Some(stored)) => {
                if found.answers == 0 {
                    reference.prepare()?;
                }
                let fault = reference.solve(&case).and_then(|right| puzzle.find_fault(&case, &right, &stored));
                let fault = fault.map_err(|error| error.within(entry.location()))?;
                Some(fault.map(|fault| format!("{}: {fault}", entry.answer_location())))
            }
            Err(error) => Some(Some(error.to_string())),
        };
        found.answers += u64::from(fault.is_some());
        if let Some(fault) = fault.flatten() {
            found.wrong += 1;
            report(&format!("wrong answer: {fault}"))?;
        }
        let has_room = seen.len() < REMEMBERED;
        match seen.entry(digest(&layout)) {
            Slot::Occupied(first) => {
                found.duplicates += 1;
                report(&format!("duplicate: {}: the same input as case {}", entry.location(), first.get()))?;
            }
            Slot::Vacant(slot) if has_room => drop(slot.insert(excerpt(&entry.stored.name).into())),
            Slot::Vacant(_) => {}
        }
    }
    if seen.len() == REMEMBERED {
        report(&format!(
            "note: only repeats of the first {} were looked for",
            count(REMEMBERED as u64, "different input")
        ))?;
    }
    reader.note().map_or(Ok(()), |note| report(&format!("note: {note}")))?;
    Ok(found)
}
