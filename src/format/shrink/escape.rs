//! Leaves a local minimum by random search: a shorter failing case may need several changes at once.

use super::Shrinker;
use super::driver::Progress;
use super::removal::{RemovalMode, removable, remove};
use crate::format::tape::Tape;
use crate::{Draw, Rng};

/// Each attempt runs the user's programs, and few of these succeed, so there is a limit.
const ATTEMPTS: usize = 60;
/// How many candidates may be made to find that many new ones.
const CANDIDATES: u64 = 400;
/// A random change seldom shortens a longer case than this, so only fresh cases are tried for it.
const MAX_CELLS: usize = 200;

impl Shrinker<'_> {
    pub(super) fn escape(&mut self) -> Progress {
        let length = self.driver.best.cells.len();
        let last_attempt = self.driver.attempts() + ATTEMPTS;
        let longest = (self.longest_axis() as u64).min(if length > MAX_CELLS { MAX_CELLS as u64 } else { 8 });
        if longest == 0 {
            return Ok(false);
        }
        let mut rng = Rng::new("shrink", length as u64, self.driver.attempts() as u64);
        for index in 1..=CANDIDATES {
            let candidate = if self.can_generate && (length > MAX_CELLS || rng.one_in(2)) {
                let draw = Draw { size: Some(1 + rng.below(longest)), ..Draw::new("mixed", 0, index) };
                // Much shorter cases have mostly been ruled out, and rarely fail.
                self.fresh(&draw, &mut rng).filter(|fresh| 2 * fresh.cells.len() >= length.min(12))
            } else if length > MAX_CELLS {
                break;
            } else {
                self.mutant(&mut rng)
            };
            if self.try_case(candidate.filter(|candidate| self.weight(candidate) < self.weight(&self.driver.best)))? {
                return Ok(true);
            }
            if self.driver.attempts() >= last_attempt {
                break;
            }
        }
        Ok(false)
    }

    /// The number of values, then the sum of the counts.
    fn weight(&self, tape: &Tape) -> (usize, i128) {
        let counts = tape.cells.iter().filter(|cell| self.spec.fields[cell.field].is_size);
        (tape.cells.len(), counts.map(|cell| i128::from(cell.value)).sum())
    }

    /// The best case with one or two positions removed, and a few values changed.
    fn mutant(&self, rng: &mut Rng) -> Option<Tape> {
        let mut tape = self.driver.best.clone();
        for _ in 0..rng.pick(&[1, 1, 2]) {
            let axes =
                Vec::from_iter((0..tape.cells.len()).filter(|&axis| removable(self.spec, &tape, axis).is_some()));
            let Some(&axis) = axes.get(rng.index(axes.len().max(1))) else { break };
            let position = rng.between(0, tape.cells[axis].value - 1);
            let mut edit = tape.edit();
            remove(self.spec, &tape, &mut edit, axis, position..position + 1, rng.pick(&RemovalMode::ALL));
            tape = tape.replay(self.spec, &edit)?;
        }
        let mut edit = tape.edit();
        let free: Vec<usize> =
            (0..tape.cells.len()).filter(|&cell| !self.spec.fields[tape.cells[cell].field].is_size).collect();
        for _ in 0..rng.below(4) {
            if free.is_empty() {
                break;
            }
            let [index, other] = [(); 2].map(|()| rng.pick(&free));
            let cell = tape.cells[index];
            let step = rng.pick(&[-2, -1, 1, 1, 2, 3]);
            edit.values[index] = match rng.below(6) {
                0 => rng.pick(&[cell.low, cell.high]),
                1 => rng.between(cell.low, cell.high),
                2 => std::mem::replace(&mut edit.values[other], cell.value),
                3 => tape.cells[other].value,
                _ => cell.value.saturating_add(step),
            };
        }
        tape.replay(self.spec, &edit)
    }
}
