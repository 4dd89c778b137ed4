//! Palettes: how the ranks that a sequence gives to a variable's places become values of its range.

use super::Position;
use super::flood::HashTable;
use super::numbers::Family;
use crate::format::shapes::{Amount, Tree};
use crate::format::shuffle::{mix, scale};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Palette {
    /// Evenly from the lower bound to the upper one.
    Spread,
    /// Each rank has a random value in its own slice of the range.
    Scattered,
    /// Consecutive values.
    From(Anchor),
    Multiples(i64),
    /// Rising ever faster, from the lower bound to the upper one.
    Parabola,
    /// A sine wave that starts this many quarter turns in. Two of them put points on a circle, in convex position.
    Wave(u8),
    /// The largest numbers of a family.
    Special(Family),
    /// The keys that collide in a hash table. This and the next two ignore the order.
    Flood(HashTable),
    /// The parent of each place, in a tree.
    Parents(Tree),
    /// The weights that the graph's shape asks for.
    Weights,
}

/// Where consecutive values start. They move down as far as they must to fit in the range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    /// This far above the lower bound.
    Low(u8),
    High,
    Near(i64),
    /// This part of the way up.
    Part(Amount),
}

/// The numbers of a palette that are costly to find, kept from one value to the next.
#[derive(Default)]
pub(super) struct PaletteCache {
    made_for: Option<(i64, i64, u64)>,
    numbers: Vec<i64>,
}

impl PaletteCache {
    /// A list keeps the numbers made at its first place, even if its bounds change later.
    fn get(&mut self, place: Position, key: (i64, i64, u64), make: impl FnOnce() -> Vec<i64>) -> &[i64] {
        if self.made_for.is_none() || (place.index == 0 && self.made_for != Some(key)) {
            self.made_for = Some(key);
            self.numbers = make();
        }
        &self.numbers
    }
}

impl Palette {
    /// The value for `rank`, at `place` in its list.
    #[inline]
    pub fn value(self, rank: Position, place: Position, key: u64, range: (i64, i64), cache: &mut PaletteCache) -> i64 {
        let (low, high) = range;
        let span = high.abs_diff(low).saturating_add(1);
        let offset = match self {
            Self::Special(family) => {
                let wanted = rank.count.min(place.count);
                let numbers = cache.get(place, (low, high, wanted), || family.largest(low, high, wanted as usize));
                return numbers.get(rank.among(numbers.len() as u64) as usize).copied().unwrap_or(high);
            }
            Self::Flood(table) => {
                let keys = cache.get(place, (low, high, place.count), || table.keys(low, high, place.count));
                return keys.get(place.index as usize).copied().unwrap_or(high);
            }
            Self::Multiples(step) => {
                let first = (low.max(1) - 1) / step + 1;
                let Ok(multiples @ 1..) = u64::try_from(high / step - first + 1) else { return high };
                return (first + (rank.index % multiples) as i64) * step;
            }
            Self::Parabola => ((rank.index as f64 / rank.count as f64).powi(2) * span as f64) as u64,
            Self::Wave(quarters) => {
                let turns = rank.index as f64 / rank.count as f64 + f64::from(quarters) / 4.0;
                ((1.0 + (turns * std::f64::consts::TAU).sin()) / 2.0 * (span - 1) as f64).round() as u64
            }
            Self::Parents(tree) => tree.keyed_parent(place.index + 1, place.count + 1, key),
            Self::From(Anchor::Low(skipped)) if rank.count > span => rank.among(span) + u64::from(skipped),
            _ if rank.count > span => rank.among(span),
            Self::From(anchor) => anchor.offset(low, span).min(span - rank.count) + rank.index,
            Self::Spread if rank.count == 1 => return high,
            Self::Spread => Position { count: rank.count - 1, ..rank }.among(span - 1),
            Self::Scattered | Self::Weights => {
                let first = rank.among(span);
                let next = Position { index: rank.index + 1, ..rank };
                let end = if next.index == next.count { span } else { next.among(span) };
                first + scale(mix(key, rank.index), end - first)
            }
        };
        low.saturating_add_unsigned(offset)
    }
}

impl Anchor {
    fn offset(self, low: i64, span: u64) -> u64 {
        match self {
            Self::Low(skipped) => skipped.into(),
            Self::High => span,
            Self::Near(value) => value.max(low).abs_diff(low),
            // The root of a range such as -10^9..10^9 is counted from zero.
            Self::Part(Amount::Root) => low.min(0).unsigned_abs() + Amount::Root.of(span) - 1,
            Self::Part(part) => part.of(span) - 1,
        }
    }
}
