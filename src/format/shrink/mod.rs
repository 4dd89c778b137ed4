//! Makes a failing case as simple as it can be while it stays valid and still fails.
//!
//! Each attempt runs programs, so passes go from the cheap and coarse to the costly and fine,
//! and no case is tried twice.

mod escape;
mod removal;
mod sizes;

mod values;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::format::tape::{Edit, Tape};
use rustc_hash::FxHashSet;

use super::Input;
use super::spec::Spec;
use crate::{Attempt, interrupt};

/// A bug that depends on remainders or hashes could otherwise give up one unit a round for ever.
const MAX_VALUE_ROUNDS: usize = 4;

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
}

pub(super) fn shrink(spec: &Spec, input: Input, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Input {
    let Some(best) = Tape::read(spec, &input.0) else { return input };
    let mut shrinker = Shrinker { spec, best, attempt, tried: FxHashSet::default(), idle_work: 0 };
    while shrinker.run() == Err(Halt::Reshaped) {}
    Input(shrinker.best.text)
}

impl Shrinker<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut value_rounds = 0;
        loop {
            while self.remove_blocks()? {}
            let length = self.best.cells.len();
            if self.remove_in_other_manners()?
                || (self.simplify_fields()? && self.remove_blocks()?)
                || self.remove_patiently()?
            {
                continue;
            }
            if value_rounds < MAX_VALUE_ROUNDS && self.lower_values()? {
                value_rounds = if self.best.cells.len() < length { 0 } else { value_rounds + 1 };
            } else if self.escape()? {
                value_rounds = 0;
            } else {
                return Ok(());
            }
        }
    }

    fn try_edit(&mut self, edit: &Edit) -> Progress {
        let candidate = self.best.replay(self.spec, edit);
        self.try_case(candidate)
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
        self.idle_work += self.best.cells.len() + 1;
        if self.idle_work > (self.spec.byte_limit / 8).max(40 * self.best.cells.len()) || interrupt::requested() {
            return Err(Halt::Stopped);
        }
        let Some(mut candidate) = candidate.filter(|candidate| candidate.is_simpler_than(&self.best)) else {
            return Ok(false);
        };
        if !self.tried.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(&candidate.text)) {
            return Ok(false);
        }
        self.idle_work = 0;
        let input = Input(std::mem::take(&mut candidate.text));
        match (self.attempt)(&input) {
            Attempt::StillFails => self.best = Tape { text: input.0, ..candidate },
            Attempt::Passes => return Ok(false),
            Attempt::Stop => return Err(Halt::Stopped),
        }
        Ok(true)
    }
}
