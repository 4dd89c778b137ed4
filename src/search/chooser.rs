//! Chooses which families to run at full size. A family makes a case of any size. The caller scores a small case of
//! each, starting with the classics, which are built in. Then the best are mutated and crossed.

use std::collections::VecDeque;

use super::family::{Families, Family};
use crate::Rng;
use crate::format::Format;

/// How many of the best families for a goal are kept, and how many of those breed.
const KEPT: usize = 24;
pub(super) const PARENTS: usize = 6;

struct Scored<'p, const GOALS: usize> {
    family: Family<'p>,
    scores: [f64; GOALS],
    is_classic: bool,
    /// Whether it has been handed out to be run at full size.
    is_taken: bool,
}

/// A family has a score for each of its user's goals. Higher is better, and zero is of no interest.
pub(crate) struct Chooser<'p, const GOALS: usize> {
    pub families: Families<'p>,
    pub rng: Rng,
    /// The classics that have yet to be scored, and to be taken, in order.
    unscored: VecDeque<Family<'p>>,
    untaken: VecDeque<Family<'p>>,
    scored: Vec<Scored<'p, GOALS>>,
}

impl<'p, const GOALS: usize> Chooser<'p, GOALS> {
    pub fn new(mut families: Families<'p>, format: Option<&'p Format>, rng: Rng) -> Self {
        let classics = VecDeque::from(families.classics(format));
        Self { families, rng, unscored: classics.clone(), untaken: classics, scored: Vec::new() }
    }

    /// If a guessed format has widened, queues its classics: two new ones for each that is waiting.
    pub fn update_format(&mut self, format: Option<&'p Format>) {
        let Some(classics) = self.families.new_recipes(format) else { return };
        for queue in [&mut self.unscored, &mut self.untaken] {
            let mut waiting = std::mem::take(queue).into_iter();
            for pair in classics.chunks(2) {
                queue.extend(pair.iter().cloned().chain(waiting.next()));
            }
            queue.extend(waiting);
        }
    }

    pub fn next_unscored(&mut self) -> Option<Family<'p>> {
        self.unscored.pop_front()
    }

    /// The next classic, whatever its score.
    pub fn take_classic(&mut self) -> Option<Family<'p>> {
        let family = self.untaken.pop_front()?;
        self.mark_taken(&family);
        Some(family)
    }

    /// The family with the highest score that has not been taken.
    pub fn take_best(&mut self, goal: usize) -> Option<Family<'p>> {
        self.take_first(goal, |_| true)
    }

    pub fn take_best_classic(&mut self, goal: usize) -> Option<Family<'p>> {
        self.take_first(goal, |known| known.is_classic)
    }

    fn take_first(&mut self, goal: usize, is_wanted: impl Fn(&Scored<'p, GOALS>) -> bool) -> Option<Family<'p>> {
        let mut ranked = self.ranked(goal).into_iter().map(|at| &self.scored[at]);
        let family = ranked.find(|known| !known.is_taken && is_wanted(known))?.family.clone();
        self.mark_taken(&family);
        Some(family)
    }

    pub fn mark_taken(&mut self, family: &Family<'p>) {
        self.untaken.retain(|other| other != family);
        for known in self.scored.iter_mut().filter(|known| known.family == *family) {
            known.is_taken = true;
        }
    }

    /// Lets every family be taken again, as for another size.
    pub fn release_all(&mut self) {
        for known in &mut self.scored {
            known.is_taken = false;
        }
    }

    /// The positions of the families that score above zero, the highest first.
    fn ranked(&self, goal: usize) -> Vec<usize> {
        let score = |at: usize| self.scored[at].scores[goal];
        let mut ranked: Vec<_> = (0..self.scored.len()).filter(|&at| score(at) > 0.0).collect();
        ranked.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        ranked
    }

    pub fn best(&self, goal: usize) -> Vec<Family<'p>> {
        self.ranked(goal).into_iter().map(|at| self.scored[at].family.clone()).collect()
    }

    pub fn score_of(&self, family: &Family<'p>, goal: usize) -> Option<f64> {
        self.scored.iter().find(|known| known.family == *family).map(|known| known.scores[goal])
    }

    /// Whether a family has this score for the first goal. Equal scores mostly come from equal cases.
    pub fn has_score(&self, score: f64) -> bool {
        score.is_finite() && self.scored.iter().any(|known| known.scores[0] == score)
    }

    /// Drops a family whose first score equals a kept one's, as it is probably the same case. An untaken classic stays.
    pub fn add(&mut self, family: Family<'p>, scores: [f64; GOALS]) {
        let is_classic = self.untaken.contains(&family);
        if !is_classic && (self.has_score(scores[0]) || self.score_of(&family, 0).is_some()) {
            return;
        }
        self.scored.push(Scored { family, scores, is_classic, is_taken: false });
        if self.scored.len() > self.untaken.len() + 2 * GOALS * KEPT {
            let best = Vec::from_iter((0..GOALS).flat_map(|goal| self.ranked(goal).into_iter().take(KEPT)));
            let mut is_best = (0..).map(|at| best.contains(&at));
            self.scored.retain(|known| is_best.next() == Some(true) || (known.is_classic && !known.is_taken));
        }
    }

    /// A family near one of the first `parents`, or with none, a random one.
    pub fn breed(&mut self, parents: &[Family<'p>]) -> Family<'p> {
        if parents.is_empty() {
            return self.families.random(&mut self.rng);
        }
        let best = parents.len().min(PARENTS);
        let first = self.rng.index(best).min(self.rng.index(best));
        let second = self.rng.index(parents.len());
        self.families.near(&parents[first], &parents[second], &mut self.rng)
    }
}
