//! Samples distinct values, or distinct tuples, from fixed ranges in constant memory, by indexing a permutation.

use super::plan::Plan;
use super::style::Subrange;
use crate::Rng;
use crate::format::expr::{first_where, simplest};
use crate::format::shuffle::{Shuffle, mix, scale};

#[derive(Debug, Clone)]
pub(super) struct DistinctSampler {
    /// For each part of a tuple: its first value, how many values it has, and its place value in a tuple's number.
    parts: Vec<(i64, u64, u64)>,
    /// How many tuples the parts make, and how many are wanted.
    available: u64,
    total: u64,
    order: Order,
    key: u64,
}

#[derive(Debug, Clone)]
enum Order {
    Shuffled(Shuffle),
    Ascending,
    Descending,
    Rotated(u64),
    /// Ascending, but for these two.
    Swapped(u64, u64),
    Zigzag,
}

impl DistinctSampler {
    /// `None` if the ranges hold fewer than `total`. Values stay within the plan's reach of zero where enough lie there.
    pub fn new(ranges: &[(i64, i64)], total: u64, subrange: Subrange, plan: &Plan, rng: &mut Rng) -> Option<Self> {
        let Plan { reach, varied, .. } = *plan;
        let span = |&(low, high): &(i64, i64)| if low > high { 0 } else { high.abs_diff(low) + 1 };
        let tuples = |width: u64| ranges.iter().fold(1_u64, |all, range| all.saturating_mul(span(range).min(width)));
        if tuples(u64::MAX) < total {
            return None;
        }
        let tightest = first_where(1, total as i64, |width| tuples(width as u64) >= total) as u64;
        let width = match subrange {
            Subrange::Low(spare) | Subrange::High(spare) | Subrange::AroundZero(spare) => tightest + spare,
            Subrange::Edges => tightest,
            Subrange::Whole | Subrange::Magnitudes => reach.max(tightest),
        };
        let mut available = 1;
        let mut parts = Vec::new();
        for range @ &(low, high) in ranges.iter().rev() {
            let width = width.min(span(range));
            let last_start = high - (width - 1) as i64;
            let start = match subrange {
                _ if span(range) > reach => simplest(low, high).saturating_sub_unsigned(width / 2),
                Subrange::Low(_) => low,
                Subrange::High(_) | Subrange::Edges => last_start,
                _ => simplest(low, high).saturating_sub_unsigned(width / 2),
            };
            parts.insert(0, (start.clamp(low, last_start), width, available));
            available *= width;
        }
        let order = match if varied { rng.below(12) } else { u64::MAX } {
            0 => Order::Ascending,
            1 => Order::Descending,
            2 => Order::Rotated(rng.below(total)),
            3 => Order::Swapped(rng.below(total), rng.below(total)),
            4 => Order::Zigzag,
            _ => Order::Shuffled(Shuffle::new(available, rng)),
        };
        Some(Self { parts, available, total, order, key: rng.next_u64() })
    }

    /// One part of the tuple at `index`.
    #[inline]
    pub fn value(&self, index: u64, part: usize) -> i64 {
        let tuple = match self.order {
            Order::Shuffled(ref shuffle) => shuffle.at(index),
            Order::Descending => self.of_rank(self.total - 1 - index),
            Order::Rotated(by) => self.of_rank((index + by) % self.total),
            Order::Swapped(one, other) if index == one || index == other => self.of_rank(one + other - index),
            Order::Ascending | Order::Swapped(..) => self.of_rank(index),
            Order::Zigzag => self.of_rank(if index.is_multiple_of(2) { index / 2 } else { self.total - 1 - index / 2 }),
        };
        let (start, width, place_value) = self.parts[part];
        start + if self.parts.len() == 1 { tuple } else { tuple / place_value % width } as i64
    }

    /// Splits all tuples into `total` slices, and picks one from slice number `rank`.
    fn of_rank(&self, rank: u64) -> u64 {
        let boundary = |rank: u64| (u128::from(self.available) * u128::from(rank) / u128::from(self.total)) as u64;
        let first = boundary(rank);
        first + scale(mix(self.key, rank), boundary(rank + 1) - first)
    }
}
