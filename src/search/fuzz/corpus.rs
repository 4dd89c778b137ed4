//! The corpus: the cases that are worth mutating, and which of them to take next.

use std::collections::BTreeMap;

use super::feedback::{CoarseFeature, Feature, Feedback, Novelty, answer_of, difference};
use crate::exec::Comparison;
use crate::puzzle::Case;
use crate::search::tuning::{RARE_ANSWER_WEIGHT, RECORD_WEIGHT, SAMPLE_WEIGHT};
use crate::search::{Origin, Trial};
use crate::{Answer, Rng};

/// Each generation weighs them all, and a default search mutates too few cases to use more.
const MOST_ENTRIES: usize = 512;
/// A larger case is too slow to run, and one change to it means too little.
pub(super) const MOST_BYTES: usize = 16 << 10;
/// Of each entry, to bound its memory. Those that seldom tie are kept.
const MOST_COMPARISONS: usize = 96;

/// A comparison: the number of its program, and its site there.
pub(super) type Site = (u8, u32);

#[derive(Clone)]
pub(super) struct Entry {
    pub case: Case,
    pub answer: Option<Answer>,
    /// With the number of the program that made each.
    pub comparisons: Vec<(u8, Comparison)>,
    /// The position of the value whose change last took it or an ancestor further.
    pub focus: Option<usize>,
    rarest: Vec<Feature>,
    traits: Vec<CoarseFeature>,
    is_given: bool,
    record: Option<(Feature, i64)>,
    /// How much more than the cheapest case it costs to run and to understand.
    pub burden: f64,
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
            focus: None,
            rarest: Vec::new(),
            traits: Vec::new(),
            is_given: trial.origin <= Origin::Sample,
            record: None,
            burden: (1.0 + trial.case.bytes().len() as f64 / 200.0).sqrt() * (1.0 + trial.cost.as_secs_f64() * 200.0),
            picks: 0,
        }
    }

    /// Each comparison's program and site once, those that seldom tie first.
    pub fn sites(&self) -> Vec<Site> {
        let mut sites: Vec<_> = self.comparisons.iter().map(|(program, pair)| (*program, pair.site)).collect();
        sites.dedup();
        sites
    }

    /// The least difference between the numbers that were compared at this site, if it was reached.
    pub fn gap_at(&self, site: Site) -> Option<i128> {
        let pairs = self.comparisons.iter().filter(|(program, pair)| (*program, pair.site) == site);
        pairs.filter_map(|(_, pair)| difference(&pair.operands)).min_by_key(|gap| gap.unsigned_abs())
    }

    fn weight(&self, feedback: &Feedback) -> f64 {
        let rarity: f64 = self
            .rarest
            .iter()
            .zip([4.0, 1.0])
            .map(|(&feature, worth)| worth / f64::from(feedback.hits(feature) + 1))
            .sum();
        let merit = if self.record.is_some_and(|record| feedback.still_stands(record)) { RECORD_WEIGHT } else { 1e-3 };
        (rarity + merit) / (self.burden * (1.0 + f64::from(self.picks) / 8.0))
    }
}

/// From 0 up to 1.
pub(super) fn fraction(rng: &mut Rng) -> f64 {
    rng.below(1 << 30) as f64 / f64::from(1 << 30)
}

/// Positions of entries, each with the running total of their weights.
#[derive(Default)]
struct Lottery(Vec<(usize, f64)>);

impl Lottery {
    fn add(&mut self, position: usize, weight: f64) {
        self.0.push((position, weight + self.0.last().map_or(0.0, |&(_, total)| total)));
    }

    fn draw(&self, rng: &mut Rng) -> Option<usize> {
        let point = self.0.last()?.1 * fraction(rng);
        Some(self.0[self.0.partition_point(|&(_, total)| total <= point).min(self.0.len() - 1)].0)
    }
}

#[derive(Default)]
pub(super) struct Corpus {
    entries: Vec<Entry>,
    /// The odds as of the last [`Self::weigh`]: among all entries, and among those with a rare trait.
    all: Lottery,
    rare: Lottery,
}

impl Corpus {
    pub fn is_empty(&self) -> bool {
        self.all.0.is_empty()
    }

    pub fn add(&mut self, entry: Entry, novelty: Novelty) {
        // An early case comes a second time, with what the probes saw.
        self.entries.retain(|known| known.case != entry.case);
        self.entries.push(Entry { rarest: novelty.rarest, traits: novelty.traits, record: novelty.record, ..entry });
    }

    /// Drops the least useful entries if there are too many, and fixes the odds for a generation.
    pub fn weigh(&mut self, feedback: &Feedback) {
        if self.entries.len() > MOST_ENTRIES {
            let rank = |entry: &Entry| (entry.is_given && entry.picks < 1000, entry.weight(feedback).to_bits());
            self.entries.sort_by_cached_key(|entry| std::cmp::Reverse(rank(entry)));
            self.entries.truncate(MOST_ENTRIES * 7 / 8);
        }
        self.all = Lottery::default();
        let mut by_trait = BTreeMap::<CoarseFeature, Vec<(usize, f64)>>::new();
        for (at, entry) in self.entries.iter().enumerate() {
            let weight = entry.weight(feedback);
            self.all.add(at, weight);
            if let Some(&rare) = entry.traits.iter().find(|&&shown| feedback.is_rare(shown)) {
                by_trait
                    .entry(rare)
                    .or_default()
                    .push((at, if entry.is_given { SAMPLE_WEIGHT * weight } else { weight }));
            }
        }
        // Each rare trait gets the same share, however many cases have it by now.
        self.rare = Lottery::default();
        for (rare, members) in by_trait {
            let share = if rare.is_of_answer { RARE_ANSWER_WEIGHT } else { 1.0 };
            let total: f64 = members.iter().map(|&(_, weight)| weight).sum();
            for (at, weight) in members {
                self.rare.add(at, share * weight / total);
            }
        }
    }

    /// An entry by weight. The corpus must have been weighed since it last changed.
    pub fn pick(&mut self, rng: &mut Rng) -> Option<&Entry> {
        Some(self.take(self.all.draw(rng)?))
    }

    /// The same among the entries that have a rare trait.
    pub fn pick_rare(&mut self, rng: &mut Rng) -> Option<&Entry> {
        Some(self.take(self.rare.draw(rng)?))
    }

    fn take(&mut self, position: usize) -> &Entry {
        self.entries[position].picks += 1;
        &self.entries[position]
    }
}
