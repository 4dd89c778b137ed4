//! Tries small cases outright. Bugs are not monotone: 180 and 4 may fail where all between them pass.
//!
//! These attempts are quick even for a slow program, and one that fails skips most of the work.

use super::Shrinker;
use super::driver::Progress;
use super::removal::removable;
use crate::format::generate::{Counts, generate};
use crate::format::tape::Tape;
use crate::{Draw, Rng};

/// The counts that a large case is truncated to, in the order of trying. Most bugs show at the first few.
const LADDER: [i64; 14] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 64, 512, 4096, 32_768, 262_144];
/// Fresh cases are tried only up to this count, since a longer one would need much shrinking itself.
const MAX_FRESH: i64 = 16;
/// The most values whose small combinations are tried. Their number grows exponentially.
const MAX_TOGETHER: usize = 4;
/// The most large numbers whose factors are tried, and the attempts that they share.
const MAX_DIVIDED: usize = 8;
const FACTOR_ATTEMPTS: usize = 24;

impl Shrinker<'_> {
    pub(super) fn longest_axis(&self) -> i64 {
        let counts = (0..self.driver.best.cells.len()).filter_map(|axis| removable(self.spec, &self.driver.best, axis));
        counts.map(|(count, _)| count).max().unwrap_or(0)
    }

    /// Tries the start of the case, and fresh cases, with counts at least `gain` times less than its longest.
    pub(super) fn try_small_counts(&mut self, gain: i64) -> Progress {
        let longest = self.longest_axis();
        // A case of under 100 values costs little to shrink in the usual way. Each further digit buys one fresh case.
        let fresh_cases = (self.driver.best.cells.len().max(1).ilog10() as usize).saturating_sub(1).min(3);
        for count in LADDER.into_iter().take_while(|count| count * gain < longest) {
            if self.try_case(self.driver.best.truncated(self.spec, count))? {
                return Ok(true);
            }
            if count > MAX_FRESH || count <= self.fresh_count {
                continue;
            }
            self.fresh_count = count;
            for (index, profile) in (2..).zip(["max", "max", "mixed"]).take(fresh_cases) {
                let draw = Draw { size: Some(count as u64), ..Draw::new(profile, count as u64, index) };
                let fresh = self.fresh(&draw, &mut draw.rng());
                if self.try_case(fresh)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub(super) fn fresh(&mut self, draw: &Draw<'_>, rng: &mut Rng) -> Option<Tape> {
        let text = self.can_generate.then(|| generate(self.spec, draw, 0, &mut Counts::default(), rng).ok()).flatten();
        self.can_generate = text.is_some();
        Tape::read(self.spec, &text?)
    }

    /// For a case of a few numbers, tries up to this many of the simplest combinations of them.
    pub(super) fn try_small_values(&mut self, attempts: usize) -> Progress {
        let cells = self.cells_where(|_, kind| kind.is_number());
        if cells.len() > MAX_TOGETHER || self.driver.best.cells.len() > 2 * MAX_TOGETHER || cells.is_empty() {
            return Ok(false);
        }
        let attempts = if cells.len() > 2 { attempts / 2 } else { attempts };
        let side = (2..).find(|side: &usize| side.pow(cells.len() as u32) >= attempts).unwrap_or(2);
        let ranks = |number: usize| (0..cells.len() as u32).map(move |place| (number / side.pow(place) % side) as i64);
        let mut combinations: Vec<usize> = (0..side.pow(cells.len() as u32)).collect();
        combinations.sort_by_key(|&number| ranks(number).sum::<i64>());
        for number in combinations.into_iter().take(attempts) {
            let mut edit = self.driver.best.edit();
            for (&cell, rank) in cells.iter().zip(ranks(number)) {
                let offset = match self.spec.ranges[self.driver.best.cells[cell].field] {
                    range if range.high <= 0 => -rank,
                    range if range.low < 0 && rank % 2 == 0 => -rank / 2,
                    range if range.low < 0 => (rank + 1) / 2,
                    _ => rank,
                };
                edit.values[cell] = self.target(cell).saturating_add(offset);
            }
            if self.try_values(&edit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// For each of a few large numbers, tries small values and its divisors, since many bugs depend on divisibility.
    pub(super) fn try_factors(&mut self) -> Progress {
        let mut cells = self.cells_where(|_, kind| kind.is_number());
        cells.retain(|&cell| self.driver.best.cells[cell].value.abs_diff(self.target(cell)) > 8);
        if cells.len() > MAX_DIVIDED {
            return Ok(false);
        }
        for &cell in &cells {
            let (value, target) = (self.driver.best.cells[cell].value, self.target(cell));
            let share = FACTOR_ATTEMPTS / cells.len();
            let small = (3..=share.max(6) as i64).map(|offset| target.saturating_add(offset * value.signum()));
            let factors = (3..1000).filter(|factor| value % factor == 0).take(share);
            let mut simpler: Vec<i64> = small.chain(factors.map(|factor| value / factor)).collect();
            simpler.sort_unstable_by_key(|value| value.unsigned_abs());
            for value in simpler {
                if self.map(&[cell], |_| value)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
