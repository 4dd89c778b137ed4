//! The cases that are worth mutating, and which of them to take next.

use super::feedback::{Feature, Feedback, Novelty, answer_of};
use crate::exec::Comparison;
use crate::puzzle::Case;
use crate::search::Trial;
use crate::{Answer, Rng};

const MOST_ENTRIES: usize = 512;
/// A larger case is too slow to run, and one change to it means too little.
pub(super) const MOST_BYTES: usize = 16 << 10;
const MOST_COMPARISONS: usize = 96;

#[derive(Clone)]
pub(super) struct Entry {
    pub case: Case,
    pub answer: Option<Answer>,
    /// With the number of the program that made each.
    pub comparisons: Vec<(u8, Comparison)>,
    rarest: Vec<Feature>,
    record: Option<(Feature, i64)>,
    /// How much more than the cheapest case it costs to run and to understand.
    burden: f64,
    picks: u32,
}

impl Entry {
    pub fn of(trial: &Trial, feedback: &Feedback) -> Self {
        let seen = (0..)
            .zip([&trial.solution, &trial.reference])
            .filter_map(|(program, seen)| Some((program, seen.as_ref()?)));
        let mut comparisons: Vec<_> =
            seen.flat_map(|(program, seen)| seen.comparisons.iter().map(move |pair| (program, pair.clone()))).collect();
        // Loops tie at their ends in every run; the sites that seldom tie are the ones to aim at.
        comparisons.sort_by_cached_key(|(program, pair)| feedback.ties_at(*program, pair.site));
        comparisons.truncate(MOST_COMPARISONS);
        Self {
            case: trial.case.clone(),
            answer: answer_of(trial).filter(|answer| answer.to_bytes().len() <= MOST_BYTES).cloned(),
            comparisons,
            rarest: Vec::new(),
            record: None,
            burden: (1.0 + trial.case.bytes().len() as f64 / 200.0).sqrt() * (1.0 + trial.cost.as_secs_f64() * 200.0),
            picks: 0,
        }
    }

    fn weight(&self, feedback: &Feedback) -> f64 {
        let rarity: f64 = self
            .rarest
            .iter()
            .zip([4.0, 1.0])
            .map(|(&feature, worth)| worth / f64::from(feedback.hits(feature) + 1))
            .sum();
        // The holder of a record is the one to climb from, however common its branches are.
        let merit = if self.record.is_some_and(|record| feedback.still_stands(record)) { 0.2 } else { 1e-3 };
        (rarity + merit) / (self.burden * (1.0 + f64::from(self.picks) / 8.0))
    }
}

#[derive(Default)]
pub(super) struct Pool {
    entries: Vec<Entry>,
    /// Running totals of the entries' weights, as of the last [`Self::weigh`].
    totals: Vec<f64>,
}

impl Pool {
    pub fn is_empty(&self) -> bool {
        self.totals.is_empty()
    }

    pub fn add(&mut self, entry: Entry, novelty: Novelty) {
        // An early case comes a second time, with what the probes saw.
        self.entries.retain(|known| known.case != entry.case);
        self.entries.push(Entry { rarest: novelty.rarest, record: novelty.record, ..entry });
    }

    /// Drops the least useful entries if there are too many, and fixes the odds for a generation.
    pub fn weigh(&mut self, feedback: &Feedback) {
        if self.entries.len() > MOST_ENTRIES {
            self.entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.weight(feedback).to_bits()));
            self.entries.truncate(MOST_ENTRIES * 7 / 8);
        }
        let add = |total: &mut f64, entry: &Entry| {
            *total += entry.weight(feedback);
            Some(*total)
        };
        self.totals = self.entries.iter().scan(0.0, add).collect();
    }

    /// An entry by weight. The pool must have been weighed since it last changed, and not be empty.
    pub fn pick(&mut self, rng: &mut Rng) -> &Entry {
        let point = self.totals[self.totals.len() - 1] * rng.below(1 << 30) as f64 / f64::from(1 << 30);
        let at = self.totals.partition_point(|&total| total <= point).min(self.totals.len() - 1);
        self.entries[at].picks += 1;
        &self.entries[at]
    }
}
