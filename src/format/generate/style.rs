//! Styles: the part of its range that a variable's values come from, and the pattern that they make.

use crate::Rng;
use crate::format::expr::{around_zero, simplest};
use crate::format::shuffle::{mix, scale, within};

/// The part of a range that values come from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Subrange {
    Whole,
    /// Within this distance of the lower bound.
    Low(u64),
    High(u64),
    AroundZero(u64),
    /// The bounds, zero, and their neighbours.
    Edges,
    /// Each order of magnitude is equally likely, and values are often next to a power of two or ten.
    Magnitudes,
}

/// How values relate to each other.
#[derive(Debug, Clone, Copy)]
pub(super) enum ValuePattern {
    Independent,
    /// This many different values; one makes all equal.
    Few(u64),
    Ascending,
    Descending,
    Periodic(u64),
    /// One value, and another once in this many times.
    Mostly(u64),
    Runs(u64),
    Mirrored,
    Hill,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Style {
    pub subrange: Subrange,
    pub pattern: ValuePattern,
    /// The seed of the pattern's own choices.
    pub key: u64,
}

impl Subrange {
    pub fn random(rng: &mut Rng) -> Self {
        match rng.below(16) {
            0..=4 => Self::Whole,
            5..=8 => Self::AroundZero(rng.pick(&[1, 2, 3, 5, 10, 30, 100])),
            9 | 10 => Self::Low(rng.pick(&[0, 1, 2, 8])),
            11 | 12 => Self::High(rng.pick(&[0, 1, 2, 8])),
            13 | 14 => Self::Edges,
            _ => Self::Magnitudes,
        }
    }

    /// The value that lies `fraction / 2^64` of the way up this part of the range.
    #[inline(always)]
    pub fn at(self, fraction: u64, low: i64, high: i64) -> i64 {
        let zero = simplest(low, high);
        let (low, high) = match self {
            Self::Whole => (low, high),
            Self::Low(reach) => (low, high.min(low.saturating_add_unsigned(reach))),
            Self::High(reach) => (low.max(high.saturating_sub_unsigned(reach)), high),
            Self::AroundZero(reach) => around_zero(reach, low, high),
            Self::Edges => {
                let [up, down] = [1, -1].map(|step| move |value: i64| value.saturating_add(step));
                let edges = [low, low, up(low), down(zero), zero, up(zero), down(high), high, high, high];
                return edges[scale(fraction, edges.len() as u64) as usize].clamp(low, high);
            }
            Self::Magnitudes => return of_any_magnitude(fraction, low, high),
        };
        within(fraction, low, high)
    }
}

fn of_any_magnitude(fraction: u64, low: i64, high: i64) -> i64 {
    let roll = |which, count| scale(mix(fraction, which), count);
    let most = low.unsigned_abs().max(high.unsigned_abs()).max(1);
    let power = 1_u64 << scale(fraction, u64::from(most.ilog2()) + 1);
    let magnitude = match roll(0, 4) {
        0 => power - 1 + roll(1, 3),
        1 => 10_u64.pow(power.ilog10()) - 1 + roll(1, 3),
        _ => power + roll(1, power),
    };
    let sign = if low < 0 && (high <= 0 || roll(2, 2) == 0) { -1 } else { 1 };
    (sign * i128::from(magnitude)).clamp(low.into(), high.into()) as i64
}

impl Style {
    pub const UNIFORM: Self = Self { subrange: Subrange::Whole, pattern: ValuePattern::Independent, key: 0 };

    pub fn random(subrange: Subrange, rng: &mut Rng) -> Self {
        let pattern = match rng.below(20) {
            0..=9 => ValuePattern::Independent,
            10 => ValuePattern::Few(1),
            11 | 12 => ValuePattern::Few(rng.pick(&[2, 2, 3, 5])),
            13 => ValuePattern::Ascending,
            14 => ValuePattern::Descending,
            15 => ValuePattern::Periodic(rng.pick(&[2, 2, 3, 4])),
            16 | 17 => ValuePattern::Mostly(rng.pick(&[2, 3, 8, 50])),
            18 => ValuePattern::Runs(rng.pick(&[2, 3, 10, 100])),
            _ => rng.pick(&[ValuePattern::Mirrored, ValuePattern::Hill]),
        };
        Self { subrange, pattern, key: rng.next_u64() }
    }

    /// How far up its subrange, out of 2^64, the value at `index` of `count` lies.
    #[inline(always)]
    pub fn fraction(&self, index: u64, count: u64, rng: &mut Rng) -> u64 {
        let rising = |step: u64, steps: u64, rng: &mut Rng| {
            let stride = u64::MAX / steps;
            stride * step.min(steps - 1) + scale(rng.next_u64(), stride)
        };
        let from_the_end = count.saturating_sub(index + 1);
        match self.pattern {
            ValuePattern::Independent => rng.next_u64(),
            ValuePattern::Few(kinds) => mix(self.key, rng.below(kinds)),
            ValuePattern::Ascending => rising(index, count, rng),
            ValuePattern::Descending => rising(from_the_end, count, rng),
            ValuePattern::Periodic(period) => mix(self.key, index % period),
            ValuePattern::Mostly(rarity) if rng.one_in(rarity) => rng.next_u64(),
            ValuePattern::Mostly(_) => self.key,
            ValuePattern::Runs(length) => mix(self.key, index / length),
            ValuePattern::Mirrored => mix(self.key, index.min(from_the_end)),
            // Half of the hills are valleys.
            ValuePattern::Hill => {
                rising(index.min(from_the_end), count.div_ceil(2), rng) ^ (self.key & 1).wrapping_neg()
            }
        }
    }
}
