//! Scores as numbers, and their distribution in bounded space.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Answer;
use crate::text::cell::is_number;

const UNIT: i128 = 1_000_000_000;

/// A number in billionths. Sums are exact, so shards add up to the same mean in any grouping.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Score(i128);

impl Score {
    /// The answer's value, if it is one number under 10^20.
    #[inline]
    pub fn of(answer: &Answer) -> Option<Self> {
        match answer.as_integer() {
            Some(value) => Some(Self(i128::from(value) * UNIT)),
            None => Self::parse(str::from_utf8(answer.to_bytes().trim_ascii()).ok()?),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Some(whole) = text.parse::<i128>().ok().filter(|whole| whole.unsigned_abs() < 10_u128.pow(20)) {
            return Some(Self(whole * UNIT));
        }
        let value = text.parse::<f64>().ok().filter(|value| is_number(text) && value.abs() < 1e20)?;
        Some(Self::of_real(value))
    }

    pub fn of_real(value: f64) -> Self {
        Self((value.trunc() as i128).saturating_mul(UNIT).saturating_add((value.fract() * UNIT as f64).round() as i128))
    }

    /// The nearest float, which [`Self::as_f64`] may miss for a large number.
    pub fn to_real(self) -> f64 {
        self.to_string().parse().unwrap_or_else(|_| self.as_f64())
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / UNIT as f64
    }
}

impl std::ops::AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

impl Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{}.{:09}", (self.0 / UNIT).abs(), (self.0 % UNIT).abs());
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(formatter, "{sign}{}", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores {
    count: u64,
    sum: i128,
    range: Option<(Score, Score)>,
    /// Counts by score less its lowest `shift` bits; `shift` grows to keep them few.
    buckets: FxHashMap<i128, u64>,
    shift: u8,
}

impl Scores {
    const BUCKETS: usize = 1024;

    #[inline]
    pub fn add(&mut self, score: Score) {
        self.count += 1;
        self.sum = self.sum.saturating_add(score.0);
        self.include(score, 1);
    }

    #[inline]
    fn include(&mut self, score: Score, count: u64) {
        self.range = Some(self.range.map_or((score, score), |(low, high)| (low.min(score), high.max(score))));
        *self.buckets.entry(score.0 >> self.shift.min(127)).or_default() += count;
        while self.buckets.len() > Self::BUCKETS {
            self.coarsen();
        }
    }

    fn coarsen(&mut self) {
        self.shift += 1;
        for (bucket, count) in std::mem::take(&mut self.buckets) {
            *self.buckets.entry(bucket >> 1).or_default() += count;
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.sum = self.sum.saturating_add(other.sum);
        while self.shift < other.shift {
            self.coarsen();
        }
        let ends = other.range.into_iter().flat_map(|(low, high)| [(low, 0), (high, 0)]);
        ends.chain(other.distribution()).for_each(|(score, count)| self.include(score, count));
    }

    pub fn range(&self) -> Option<(Score, Score)> {
        self.range
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| Score(self.sum / i128::from(self.count)).as_f64())
    }

    /// Scores and how often each came, in no order; close ones are joined where there are many.
    pub fn distribution(&self) -> impl Iterator<Item = (Score, u64)> {
        let lowest = self.range.map(|(low, _)| low).unwrap_or_default();
        self.buckets.iter().map(move |(&bucket, &count)| (Score(bucket << self.shift.min(127)).max(lowest), count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn numbers_are_kept_exactly_and_other_text_is_no_score() {
        for text in ["-0.25", "190", "9223372036854775807", "0", "100"] {
            assert_eq!(Score::parse(text).unwrap().to_string(), text);
        }
        assert_eq!(["inf", "NaN", "1 2", "", "1e30"].map(Score::parse), [None; 5]);
    }

    #[test]
    fn shares_add_up_to_the_whole_in_bounded_space() {
        let mut rng = Rng::new("test", 0, 0);
        let (mut whole, mut shares) = (Scores::default(), [Scores::default(), Scores::default()]);
        for index in 0..20_000 {
            let score = Score::of(&rng.between(-1000 * index, 1000 * index).into()).unwrap();
            whole.add(score);
            shares[usize::from(index >= 500)].add(score);
        }
        let [mut joined, second] = shares;
        joined.absorb(&second);
        assert_eq!(joined, whole);
        assert!(whole.buckets.len() <= Scores::BUCKETS);
    }
}
