//! Everything that the summary and the HTML page say of one solver. It is small, and tallies add.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use super::points::{CasePoints, Points};
use super::row::{Row, is_failure};
use super::score::{Score, Scores};
use crate::Verdict;
use crate::problem::Scoring;
use crate::puzzle::Assumption;
use crate::text::cell;

/// How many failures of each verdict, and how many of the slowest cases, are kept whole.
const FAILURES_KEPT: usize = 10;
const SLOWEST_KEPT: usize = 5;
/// Further unknown verdicts are counted together, so that a tally stays small.
const OTHER_VERDICTS: usize = 16;

/// Counts of values, to three significant digits.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Vec<(u64, u64)>", into = "Vec<(u64, u64)>")]
pub(crate) struct Spread(Histogram<u64>);

impl Default for Spread {
    fn default() -> Self {
        Self(Histogram::new(3).expect("three digits are a valid precision"))
    }
}

impl From<Vec<(u64, u64)>> for Spread {
    fn from(counts: Vec<(u64, u64)>) -> Self {
        let mut spread = Self::default();
        counts.into_iter().for_each(|(value, count)| spread.add(value, count));
        spread
    }
}

impl From<Spread> for Vec<(u64, u64)> {
    fn from(spread: Spread) -> Self {
        spread.counts().collect()
    }
}

impl Spread {
    #[inline]
    pub fn add(&mut self, value: u64, count: u64) {
        // The histogram grows as needed, and nothing under this cap can fail.
        let _ = self.0.record_n(value.min(1 << 60), count);
    }

    pub fn counts(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter_recorded().map(|step| (step.value_iterated_to(), step.count_at_value()))
    }

    pub fn quantile(&self, share: f64) -> Option<u64> {
        (!self.0.is_empty()).then(|| self.0.value_at_quantile(share))
    }
}

/// What a tally counts of one row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mark {
    pub verdict: Verdict,
    pub score: Option<Score>,
    pub wall_ns: Option<u64>,
    pub assumption: Option<Assumption>,
}

/// Which rows a tally would still keep whole. It only ever narrows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowFilter {
    verdicts: [bool; Verdict::ALL.len()],
    slower_than: Option<u64>,
}

impl RowFilter {
    #[inline]
    pub fn wants(&self, verdict: Verdict, wall_ns: Option<u64>) -> bool {
        self.verdicts[verdict as usize] || wall_ns > self.slower_than
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// In the order of [`Verdict::ALL`].
    pub verdicts: [u64; Verdict::ALL.len()],
    /// Those that this release does not know. Each counts as a failure.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub other_verdicts: BTreeMap<String, u64>,
    /// How many rows rest on each assumption, and how many of all those are failures.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub assumptions: BTreeMap<Assumption, u64>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub assumed_failures: u64,
    pub scores: Scores,
    #[serde(default, skip_serializing_if = "Points::is_empty")]
    pub points: Points,
    wall_ns: Spread,
    /// The first of each verdict, in case order.
    pub failures: Vec<Row>,
    /// The slowest first.
    pub slowest: Vec<Row>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Tally {
    #[inline]
    pub fn count(&mut self, mark: &Mark) {
        self.verdicts[mark.verdict as usize] += 1;
        self.measure(mark.score, mark.wall_ns);
        if let Some(assumption) = mark.assumption {
            self.count_assumption(assumption, mark.verdict.is_failure());
        }
    }

    fn count_assumption(&mut self, assumption: Assumption, is_failure: bool) {
        *self.assumptions.entry(assumption).or_default() += 1;
        self.assumed_failures += u64::from(is_failure);
    }

    #[inline]
    fn measure(&mut self, score: Option<Score>, wall_ns: Option<u64>) {
        if let Some(score) = score {
            self.scores.add(score);
        }
        if let Some(wall_ns) = wall_ns {
            self.wall_ns.add(wall_ns, 1);
        }
    }

    fn wants_failure(&self, verdict: &str) -> bool {
        let has_room = self.failures.len() < FAILURES_KEPT * OTHER_VERDICTS;
        is_failure(verdict)
            && has_room
            && self.failures.iter().filter(|row| row.verdict == verdict).count() < FAILURES_KEPT
    }

    fn slower_than(&self) -> Option<u64> {
        self.slowest.get(SLOWEST_KEPT - 1).and_then(|row| row.wall_ns)
    }

    pub fn filter(&self) -> RowFilter {
        RowFilter {
            verdicts: Verdict::ALL.map(|verdict| self.wants_failure(verdict.as_str())),
            slower_than: self.slower_than(),
        }
    }

    /// Keeps the row if it is among the first failures or the slowest cases.
    pub fn consider(&mut self, row: &Row<&str>) {
        if self.wants_failure(row.verdict) {
            self.failures.push(row.abridged());
        }
        if row.wall_ns > self.slower_than() {
            self.keep_slow(row.abridged());
        }
    }

    fn keep_slow(&mut self, row: Row) {
        self.slowest.insert(self.slowest.partition_point(|kept| kept.wall_ns >= row.wall_ns), row);
        self.slowest.truncate(SLOWEST_KEPT);
    }

    /// Counts and considers a saved row.
    pub fn add(&mut self, row: &Row<&str>, scoring: Option<&Scoring>) {
        if scoring.is_some() || !row.points.is_empty() {
            self.points.add(CasePoints::of(row));
        }
        self.count_verdict(row.verdict, 1);
        self.measure(Score::parse(row.score), row.wall_ns);
        if let Some(assumption) = Assumption::of_detail(row.detail) {
            self.count_assumption(assumption, is_failure(row.verdict));
        }
        self.consider(row);
    }

    fn count_verdict(&mut self, verdict: &str, count: u64) {
        let has_room = self.other_verdicts.len() < OTHER_VERDICTS || self.other_verdicts.contains_key(verdict);
        *match Verdict::named(verdict) {
            Some(known) => &mut self.verdicts[known as usize],
            None => self.other_verdicts.entry(if has_room { verdict } else { "OTHER" }.to_owned()).or_default(),
        } += count;
    }

    /// Each verdict that came, and how often.
    pub fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        let known = Verdict::ALL.into_iter().map(Verdict::as_str).zip(self.verdicts);
        let known = known.map(|(verdict, count)| -> (&str, u64) { (verdict, count) });
        known
            .chain(self.other_verdicts.iter().map(|(verdict, &count)| (verdict.as_str(), count)))
            .filter(|&(_, count)| count > 0)
    }

    /// Adds the tally of the cases that come next.
    pub fn absorb(&mut self, next: &Self) {
        next.counts().for_each(|(verdict, count)| self.count_verdict(verdict, count));
        for (&assumption, count) in &next.assumptions {
            *self.assumptions.entry(assumption).or_default() += count;
        }
        self.assumed_failures += next.assumed_failures;
        self.scores.absorb(&next.scores);
        self.points.absorb(&next.points);
        next.wall_counts().for_each(|(value, count)| self.wall_ns.add(value, count));
        for row in &next.failures {
            if self.wants_failure(&row.verdict) {
                self.failures.push(row.clone());
            }
        }
        next.slowest.iter().for_each(|row| self.keep_slow(row.clone()));
    }

    /// Takes from a checkpoint what rows do not hold, such as the layout of each kept input.
    pub fn take_details(&mut self, other: &Self) {
        self.points.take_details(&other.points);
        for row in self.failures.iter_mut().chain(&mut self.slowest) {
            let is_same = |theirs: &&Row| cell::encode_lines(&cell::decode(&theirs.input), true) == row.input;
            if let Some(theirs) = other.failures.iter().chain(&other.slowest).find(is_same) {
                row.input.clone_from(&theirs.input);
            }
        }
    }

    pub fn cases(&self) -> u64 {
        self.counts().map(|(_, count)| count).sum()
    }

    pub fn failure_count(&self) -> u64 {
        self.counts().filter(|(verdict, _)| is_failure(verdict)).map(|(_, count)| count).sum()
    }

    pub fn wall_counts(&self) -> impl Iterator<Item = (u64, u64)> {
        self.wall_ns.counts()
    }

    /// The wall time at p50, p90 and p99, and its maximum.
    pub fn wall_figures(&self) -> Option<[u64; 4]> {
        let longest = self.slowest.first()?.wall_ns?;
        let at = |share| self.wall_ns.quantile(share).map_or(longest, |value| value.min(longest));
        Some([at(0.5), at(0.9), at(0.99), longest])
    }
}
