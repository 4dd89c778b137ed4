//! What every shrinker shares, whether its cases are tapes, a validator's reads or plain lines: the driver, which
//! keeps the best case and tries no text twice, and the passes that remove blocks and lower a number.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::format::Input;
use crate::format::spec::text_key;
use crate::{Attempt, Error, interrupt};

/// Why a pass ends early.
#[derive(PartialEq)]
pub(crate) enum Halt {
    /// The budget is spent.
    Stopped,
    /// The best case has changed so much that the pass has lost its place.
    Restart,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Whether a simpler failing case was found.
pub(crate) type Progress = Result<bool, Halt>;

/// A case, in the form that a shrinker edits.
pub(crate) trait Candidate {
    fn text(&self) -> &str;

    /// A strict order with no endless descent, so that shrinking ends.
    fn is_simpler_than(&self, other: &Self) -> bool;
}

pub(crate) struct Driver<'a, C> {
    /// The simplest case that is known to fail.
    pub best: C,
    attempt: &'a mut dyn FnMut(&Input) -> Attempt,
    tried: FxHashSet<i64>,
}

impl<'a, C: Candidate> Driver<'a, C> {
    pub fn new(failing: C, attempt: &'a mut dyn FnMut(&Input) -> Attempt) -> Self {
        Self { best: failing, attempt, tried: FxHashSet::default() }
    }

    pub fn attempts(&self) -> usize {
        self.tried.len()
    }

    /// Makes the candidate the best case, if it is simpler and still fails.
    pub fn offer(&mut self, candidate: C) -> Progress {
        let is_better = candidate.is_simpler_than(&self.best) && self.still_fails(candidate.text().to_owned())?;
        if is_better {
            self.best = candidate;
        }
        Ok(is_better)
    }

    /// False also for a text that was tried before.
    pub fn still_fails(&mut self, text: String) -> Progress {
        if interrupt::requested() {
            return Err(Halt::Stopped);
        }
        if !self.tried.insert(text_key(&text)) {
            return Ok(false);
        }
        match (self.attempt)(&Input(text)) {
            Attempt::Stop => Err(Halt::Stopped),
            outcome => Ok(outcome == Attempt::StillFails),
        }
    }
}

/// Delta debugging over a list of a case, such as its rows. `S` is the shrinker.
pub(crate) struct Blocks<'a, S> {
    /// The list's current length, and how many of its items may go. `None` once none may.
    pub extent: &'a dyn Fn(&S) -> Option<(i64, i64)>,
    /// Offers the case without these items.
    pub remove: &'a dyn Fn(&mut S, Range<i64>) -> Progress,
    /// How many blocks in a row may fail to go before shorter ones are tried.
    pub patience: usize,
}

impl<S> Blocks<'_, S> {
    /// Removes halves, then quarters, and so on. A list of at most `singly_from` items goes straight to single ones.
    pub fn sweep(&self, shrinker: &mut S, singly_from: i64) -> Progress {
        let mut length = i64::MAX;
        let mut progress = false;
        while length > 1
            && let Some((count, spare)) = (self.extent)(shrinker)
        {
            length = if count <= singly_from { 1 } else { (length.min(count) / 2).clamp(1, spare) };
            progress |= self.remove_each(shrinker, length)?;
        }
        Ok(progress)
    }

    /// Tries blocks of one length from the end backwards, so that a removal does not move those still to try.
    pub fn remove_each(&self, shrinker: &mut S, length: i64) -> Progress {
        let mut end = i64::MAX;
        let mut misses = 0;
        let mut progress = false;
        while end > 0
            && misses < self.patience
            && let Some((count, spare)) = (self.extent)(shrinker)
        {
            end = end.min(count);
            // An odd few at the start go with the last block.
            let start = end - spare.min(if end - length < length / 2 { end } else { length });
            let removed = (self.remove)(shrinker, start..end)?;
            misses = if removed { 0 } else { misses + 1 };
            progress |= removed;
            end = start;
        }
        Ok(progress)
    }
}

/// Lowers a value's `distance` from its simplest. `fails_at` offers the case with another distance.
pub(crate) fn lower(distance: i128, mut fails_at: impl FnMut(i128) -> Progress) -> Progress {
    // Most values do not matter, or only need to differ from a few others.
    let tried_outright = if distance <= 5 { distance } else { 3 };
    for near in 0..tried_outright {
        if fails_at(near)? {
            return Ok(true);
        }
    }
    // A binary search is worth its attempts only if some step down works. A step of 2 keeps the parity.
    for (mut passing, mut failing) in [(2, distance / 2), (distance / 2, distance - 1), (distance / 2, distance - 2)] {
        if failing < tried_outright || !fails_at(failing)? {
            continue;
        }
        // If the half passed, often only the last few units are to spare.
        let mut first_guess = (passing > 2 && failing - 4 > passing).then_some(failing - 4);
        while failing - passing > 1 {
            // The geometric mean finds the order of magnitude first.
            let middle = if failing > 4 * passing { (failing * passing).isqrt() } else { (failing + passing) / 2 };
            let guess = first_guess.take().unwrap_or(middle);
            if fails_at(guess)? { failing = guess } else { passing = guess }
        }
        return Ok(true);
    }
    Ok(false)
}
