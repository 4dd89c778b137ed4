//! Makes a failing case as simple as it can be while it stays valid and still fails.
//!
//! Each attempt runs programs, so passes go from the cheap and coarse to the costly and fine,
//! and no case is tried twice.

mod escape;
mod removal;
mod sizes;
mod small;
mod values;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashSet;

use super::Input;
use super::spec::Spec;
use super::tape::{Edit, Tape};
use crate::{Attempt, interrupt};

/// A bug that depends on remainders or hashes could otherwise give up one unit a round for ever.
const MAX_VALUE_ROUNDS: usize = 4;
/// From this many values on, a candidate gets a tape only once it is known to fail.
const HUGE: usize = 100_000;

/// Why a pass ends early.
#[derive(PartialEq)]
enum Halt {
    /// The budget is spent.
    Stopped,
    /// A new value changed which values follow, so the pass no longer knows the cells.
    Reshaped,
}

/// Whether a simpler failing case was found.
type Progress = Result<bool, Halt>;

struct Shrinker<'a> {
    spec: &'a Spec,
    best: Tape,
    attempt: &'a mut dyn FnMut(&Input) -> Attempt,
    tried: FxHashSet<u64>,
    /// The values replayed since the last attempt. The caller's budget cannot stop that work.
    idle_work: usize,
    /// The highest count for which fresh cases have been tried.
    fresh_count: i64,
    /// False once the generator has failed, which is slow.
    can_generate: bool,
}

pub(super) fn shrink(spec: &Spec, input: Input, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Input {
    let Some(best) = Tape::read(spec, &input.0) else { return input };
    let mut shrinker =
        Shrinker { spec, best, attempt, tried: FxHashSet::default(), idle_work: 0, fresh_count: 0, can_generate: true };
    while shrinker.run() == Err(Halt::Reshaped) {}
    Input(shrinker.best.text)
}

impl Shrinker<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut value_rounds = 0;
        self.try_small_values(12)?;
        self.try_small_counts(8)?;
        loop {
            while self.remove_blocks()? {}
            let length = self.best.cells.len();
            if self.try_small_counts(2)?
                || self.remove_in_other_manners()?
                || (self.simplify_fields()? && self.remove_blocks()?)
                || self.remove_patiently()?
            {
                continue;
            }
            if value_rounds < MAX_VALUE_ROUNDS && self.lower_values()? {
                value_rounds = if self.best.cells.len() < length { 0 } else { value_rounds + 1 };
            } else if self.try_small_values(120)? || self.try_factors()? || self.escape()? {
                value_rounds = 0;
            } else {
                return Ok(());
            }
        }
    }

    fn try_edit(&mut self, edit: &Edit) -> Progress {
        if self.best.cells.len() < HUGE {
            return self.try_case(self.best.replay(self.spec, edit));
        }
        let text = self.best.replay_text(self.spec, edit).filter(|text| text.len() < self.best.text.len());
        let Some(text) = self.failing(text)? else { return Ok(false) };
        let tape = self.best.replay(self.spec, edit);
        self.best = Tape { text, ..tape.unwrap_or_default() };
        Ok(true)
    }

    /// As `try_edit`, for a pass that goes on using the numbers of the cells.
    fn try_values(&mut self, edit: &Edit) -> Progress {
        let candidate = self.best.replay(self.spec, edit);
        let fields = |tape: &Tape| tape.cells.iter().map(|cell| cell.field).collect::<Vec<_>>();
        let is_reshaped = candidate.as_ref().is_some_and(|candidate| fields(candidate) != fields(&self.best));
        match self.try_case(candidate)? {
            true if is_reshaped => Err(Halt::Reshaped),
            progress => Ok(progress),
        }
    }

    /// Keeps the candidate if it is simpler and still fails.
    fn try_case(&mut self, candidate: Option<Tape>) -> Progress {
        let mut candidate = candidate.filter(|candidate| candidate.is_simpler_than(&self.best));
        let text = self.failing(candidate.as_mut().map(|candidate| std::mem::take(&mut candidate.text)))?;
        Ok(text.zip(candidate).map(|(text, candidate)| self.best = Tape { text, ..candidate }).is_some())
    }

    /// The text, if it is new and the failure remains.
    fn failing(&mut self, text: Option<String>) -> Result<Option<String>, Halt> {
        self.idle_work += text.as_ref().map_or(self.best.cells.len(), |text| text.len().min(self.best.cells.len())) + 1;
        if self.idle_work > (self.spec.byte_limit / 8).max(40 * self.best.cells.len()) || interrupt::requested() {
            return Err(Halt::Stopped);
        }
        let is_new = |text: &String| self.tried.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(text));
        let Some(input) = text.filter(is_new).map(Input) else { return Ok(None) };
        self.idle_work = 0;
        match (self.attempt)(&input) {
            Attempt::StillFails => Ok(Some(input.0)),
            Attempt::Passes => Ok(None),
            Attempt::Stop => Err(Halt::Stopped),
        }
    }
}
