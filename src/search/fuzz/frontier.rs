//! Hill climbing. Each goal, such as a loop's count or the gap at a comparison that has never tied, is held by the case
//! that scores best on it. A holder is mutated for as long as that pays.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::corpus::{Entry, fraction};
use super::feedback::{Feature, REACHED};
use crate::Rng;
use crate::search::tuning::{FRONTIER_PATIENCE, FRONTIER_SHARE, LONGEST_STREAK};

/// Bounds the memory, and the time that a pick takes.
const MOST_GOALS: usize = 2000;

struct Goal {
    score: i64,
    /// `None` once the goal is reached, or fresh cases score as well, so that there is nothing to climb.
    holder: Option<Arc<Entry>>,
    /// How many mutants in a row have bettered it.
    streak: u32,
    picks_since_gain: u32,
}

impl Goal {
    fn weight(&self) -> f64 {
        let staleness = 1.0 + f64::from(self.picks_since_gain) / FRONTIER_PATIENCE;
        let merit = f64::from(1 + self.streak.min(LONGEST_STREAK)) / (staleness * staleness);
        self.holder.as_ref().map_or(0.0, |holder| merit / holder.burden)
    }
}

#[derive(Default)]
pub(super) struct Frontier(BTreeMap<Feature, Goal>);

impl Frontier {
    pub fn is_bettered_by(&self, scores: &[(Feature, i64)]) -> bool {
        scores.iter().any(|(feature, score)| self.0.get(feature).is_some_and(|goal| *score > goal.score))
    }

    pub fn add(&mut self, entry: &Entry, scores: &[(Feature, i64)], is_mutant: bool) {
        let shared = Arc::new(entry.clone());
        for &(feature, score) in scores {
            let holder = (score != REACHED).then(|| Arc::clone(&shared));
            let has_room = self.0.len() < MOST_GOALS;
            match self.0.get_mut(&feature) {
                Some(goal) if score > goal.score => {
                    let streak = if is_mutant { goal.streak + 1 } else { 0 };
                    *goal = Goal { score, holder, streak, picks_since_gain: 0 };
                }
                Some(goal) if score == goal.score && !is_mutant && goal.streak == 0 => goal.holder = None,
                // A case that is as good takes over, so that the climb can cross a plateau.
                Some(Goal { score: best, holder: Some(old), .. })
                    if score == *best && entry.case.bytes().len() <= old.case.bytes().len() + 1 =>
                {
                    *old = Arc::clone(&shared);
                }
                None if has_room => _ = self.0.insert(feature, Goal { score, holder, streak: 0, picks_since_gain: 0 }),
                _ => {}
            }
        }
    }

    /// A holder by the weight of its goals. The staler they all are, the more often there is none.
    pub fn pick(&mut self, rng: &mut Rng) -> Option<Entry> {
        let total: f64 = self.0.values().map(Goal::weight).sum();
        let mut point = fraction(rng) * (total / FRONTIER_SHARE).max(total + 1.0);
        let drawn = self.0.values().find(|goal| {
            point -= goal.weight();
            point < 0.0
        });
        let picked = drawn?.holder.clone()?;
        for goal in self.0.values_mut() {
            goal.picks_since_gain += u32::from(goal.holder.as_ref().is_some_and(|holder| Arc::ptr_eq(holder, &picked)));
        }
        Some(Entry::clone(&picked))
    }
}
