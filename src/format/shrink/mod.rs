//! Makes a failing case as simple as it can be while it stays valid and still fails.
//!
//! Each attempt runs programs, so passes go from the cheap and coarse to the costly and fine. They edit the case's
//! tape, and replay repairs each edit into a valid case.

pub(crate) mod driver;
mod escape;
mod removal;
mod sizes;
mod small;
mod values;

use driver::{Candidate, Driver, Halt, Progress};

use super::Input;
use super::spec::Spec;
use super::tape::{Cell, Edit, Tape};
use crate::Attempt;

/// A bug that depends on remainders or hashes could otherwise give up one unit a round for ever.
const MAX_VALUE_ROUNDS: usize = 4;
/// From this many values on, a candidate gets a tape only once it is known to fail, to save memory.
const HUGE: usize = 100_000;
/// How many combinations of small values are tried at the start, where they may spare all the work, and at the end.
const SMALL_VALUES: [usize; 2] = [12, 120];

struct Shrinker<'a> {
    spec: &'a Spec,
    driver: Driver<'a, Tape>,
    /// The values replayed since the last attempt. The caller's budget cannot stop that work.
    idle_work: usize,
    /// The highest count for which fresh cases have been tried.
    fresh_count: i64,
    /// False once the generator has failed, which is slow.
    can_generate: bool,
}

pub(super) fn shrink(spec: &Spec, input: Input, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Input {
    let Some(tape) = Tape::read(spec, &input.0) else { return input };
    let driver = Driver::new(tape, attempt);
    let mut shrinker = Shrinker { spec, driver, idle_work: 0, fresh_count: 0, can_generate: true };
    while shrinker.run() == Err(Halt::Restart) {}
    Input(shrinker.driver.best.text)
}

impl Candidate for Tape {
    fn text(&self) -> &str {
        &self.text
    }

    /// Fewer values are simpler; then values nearer to zero, the earlier ones first.
    fn is_simpler_than(&self, other: &Self) -> bool {
        let key = |cell: &Cell| (cell.value.unsigned_abs(), cell.value < 0);
        let by_values = || self.cells.iter().map(key).cmp(other.cells.iter().map(key));
        self.cells.len().cmp(&other.cells.len()).then_with(by_values).is_lt()
    }
}

impl Shrinker<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut value_rounds = 0;
        self.try_small_values(SMALL_VALUES[0])?;
        self.try_small_counts(8)?;
        loop {
            while self.remove_blocks()? {}
            let length = self.driver.best.cells.len();
            if self.try_small_counts(2)?
                || self.remove_in_other_modes()?
                || (self.simplify_fields()? && self.remove_blocks()?)
                || self.remove_pairs_and_singles()?
            {
                continue;
            }
            if value_rounds < MAX_VALUE_ROUNDS && self.lower_values()? {
                value_rounds = if self.driver.best.cells.len() < length { 0 } else { value_rounds + 1 };
            } else if self.try_small_values(SMALL_VALUES[1])? || self.try_factors()? || self.escape()? {
                value_rounds = 0;
            } else {
                return Ok(());
            }
        }
    }

    fn try_edit(&mut self, edit: &Edit) -> Progress {
        if self.driver.best.cells.len() < HUGE {
            return self.try_case(self.driver.best.replay(self.spec, edit));
        }
        let text =
            self.driver.best.replay_text(self.spec, edit).filter(|text| text.len() < self.driver.best.text.len());
        let fails = self.counting_work(|driver| text.map_or(Ok(false), |text| driver.still_fails(text)))?;
        if fails && let Some(tape) = self.driver.best.replay(self.spec, edit) {
            self.driver.best = tape;
        }
        Ok(fails)
    }

    /// As `try_edit`, for a pass that holds indices of cells. A new value may change which cells follow.
    fn try_values(&mut self, edit: &Edit) -> Progress {
        let candidate = self.driver.best.replay(self.spec, edit);
        let fields = |tape: &Tape| tape.cells.iter().map(|cell| cell.field).collect::<Vec<_>>();
        let is_reshaped = candidate.as_ref().is_some_and(|candidate| fields(candidate) != fields(&self.driver.best));
        let progress = self.try_case(candidate)?;
        if progress && is_reshaped { Err(Halt::Restart) } else { Ok(progress) }
    }

    fn try_case(&mut self, candidate: Option<Tape>) -> Progress {
        self.counting_work(|driver| candidate.map_or(Ok(false), |tape| driver.offer(tape)))
    }

    /// Stops shrinking once many replays in a row have given nothing new to attempt.
    fn counting_work(&mut self, offer: impl FnOnce(&mut Driver<'_, Tape>) -> Progress) -> Progress {
        self.idle_work += self.driver.best.cells.len() + 1;
        if self.idle_work > (self.spec.byte_limit / 8).max(40 * self.driver.best.cells.len()) {
            return Err(Halt::Stopped);
        }
        let attempts = self.driver.attempts();
        let progress = offer(&mut self.driver);
        if self.driver.attempts() > attempts {
            self.idle_work = 0;
        }
        progress
    }
}
