//! Leaves a dead end: a shorter failing case may need several changes at once, or other values altogether.

use super::removal::{RemovalMode, remove};
use super::sizes::slack;
use super::{Progress, Shrinker};
use crate::format::generate::PROFILES;
use crate::format::tape::Tape;
use crate::{Draw, Rng};

const ATTEMPTS: usize = 60;
/// Candidates that may be made to find that many new ones.
const CANDIDATES: u64 = 400;
/// A longer case is not changed at random, but fresh cases with counts up to this are still tried.
const MAX_CELLS: usize = 200;

impl Shrinker<'_> {
    pub(super) fn escape(&mut self) -> Progress {
        let (length, last_attempt) = (self.best.cells.len(), self.tried.len() + ATTEMPTS);
        let longest = (self.longest_axis() as u64).min(if length > MAX_CELLS { MAX_CELLS as u64 } else { 8 });
        if longest == 0 {
            return Ok(false);
        }
        let mut rng = Rng::new("shrink", length as u64, self.tried.len() as u64);
        for index in 1..=CANDIDATES {
            let candidate = if self.can_generate && (length > MAX_CELLS || rng.one_in(2)) {
                let draw = Draw { size: Some(1 + rng.below(longest)), ..Draw::new(PROFILES[0].name, 0, index) };
                // Much shorter cases have mostly been ruled out, and rarely fail.
                self.fresh(&draw, &mut rng).filter(|fresh| 2 * fresh.cells.len() >= length.min(12))
            } else if length > MAX_CELLS {
                break;
            } else {
                self.mutant(&mut rng)
            };
            if self.try_case(candidate.filter(|candidate| self.weight(candidate) < self.weight(&self.best)))? {
                return Ok(true);
            }
            if self.tried.len() >= last_attempt {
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
        let mut tape = self.best.clone();
        for _ in 0..rng.pick(&[1, 1, 2]) {
            let axes = axes(self, &tape);
            let Some(&axis) = axes.get(rng.index(axes.len().max(1))) else { break };
            let (position, mut edit) = (rng.between(0, tape.cells[axis].value - 1), tape.edit());
            remove(self.spec, &tape, &mut edit, axis, position..position + 1, rng.pick(&RemovalMode::ALL));
            tape = tape.replay(self.spec, &edit)?;
        }
        let mut edit = tape.edit();
        let free: Vec<usize> =
            (0..tape.cells.len()).filter(|&cell| !self.spec.fields[tape.cells[cell].field].is_size).collect();
        for _ in (0..rng.below(4)).filter(|_| !free.is_empty()) {
            let (index, other) = (rng.pick(&free), rng.pick(&free));
            let (cell, step) = (tape.cells[index], rng.pick(&[-2, -1, 1, 1, 2, 3]));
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

/// The cells whose count can go down.
fn axes(shrinker: &Shrinker<'_>, tape: &Tape) -> Vec<usize> {
    (0..tape.cells.len()).filter(|&axis| slack(shrinker.spec, tape, axis).is_some()).collect()
}
