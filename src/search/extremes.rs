//! The strategy that looks for overflow: it finds the families with the largest answers, and grows them for as long
//! as the reference can answer. A narrow type or a small infinity shows only on such a case.

use std::collections::VecDeque;

use super::family::{Families, Family};
use super::strategy::{Candidate, Context, Expected, Fate, Origin, Proposal, Runs, Strategy};
use super::trial::REFERENCE_LIMIT;
use crate::text::words;
use crate::{Answer, Result, Rng, pipeline};

/// Families are scored at this size, so many at a time.
const SMALL: u64 = 40;
const WIDTH: usize = 16;
/// How many cases of other strategies come first.
const EASY_CASES: u64 = 60;
/// So many families are grown ahead of the other strategies' turns, as the first few find most of these bugs.
const URGENT: usize = 4;
/// How many classics are scored, and how many of the best families are kept.
const CLASSICS: usize = 64;
const KEPT: usize = 12;
const MOST_IDLE: u32 = 20;

struct Scored<'p> {
    family: Family<'p>,
    magnitude: f64,
    is_grown: bool,
}

/// Finds the largest size that the reference answers.
#[derive(Debug)]
struct Ladder {
    answered: u64,
    too_slow: Option<u64>,
}

impl Ladder {
    /// The next size to try, until the largest is known well enough.
    fn next(&self, largest: u64) -> Option<u64> {
        match self.too_slow {
            None => (self.answered < largest).then(|| largest.min(self.answered * 8)),
            Some(slow) => (slow * 2 > self.answered * 3).then(|| (slow * self.answered).isqrt()),
        }
    }

    fn note(&mut self, size: u64, is_answered: bool) {
        if is_answered {
            self.answered = self.answered.max(size);
        } else {
            self.too_slow = Some(size);
            self.answered = self.answered.min(size * 3 / 4).max(SMALL);
        }
    }
}

pub(super) struct Extremes<'p> {
    families: Families<'p>,
    rng: Rng,
    unscored: VecDeque<Family<'p>>,
    /// The largest answer first.
    scored: Vec<Scored<'p>>,
    ladder: Ladder,
    /// The family that is on the ladder.
    growing: Option<Family<'p>>,
    /// The current generation, by tag.
    proposed: Vec<(Family<'p>, u64)>,
    grown: usize,
    /// Whether the last generation was of small cases, and whether the reference has failed to answer one.
    has_just_scored: bool,
    is_hopeless: bool,
    idle: u32,
}

/// The largest number in an answer, whatever its sign.
fn magnitude(answer: &Answer) -> f64 {
    let number = |token| str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite());
    words(&answer.to_bytes()).filter_map(number).map(f64::abs).fold(0.0, f64::max)
}

impl<'p> Extremes<'p> {
    pub fn new(context: &Context<'p>) -> Option<Self> {
        context.checks_answers().then(|| Self {
            families: Families::of(context),
            rng: Rng::new("extremes", context.options.seed, 0),
            unscored: VecDeque::new(),
            scored: Vec::new(),
            ladder: Ladder { answered: SMALL, too_slow: None },
            growing: None,
            proposed: Vec::new(),
            grown: 0,
            has_just_scored: false,
            is_hopeless: false,
            idle: 0,
        })
    }

    /// The next classics, or else the offspring of the best families.
    fn small_cases(&mut self) -> Vec<(Family<'p>, u64)> {
        // One case shows whether the reference is a brute force that cannot go even so far.
        let count = if self.scored.is_empty() { 1 } else { WIDTH };
        let Self { families, rng, unscored, scored, .. } = self;
        let mut offspring = || match scored.len().min(KEPT / 3) {
            0 => families.random(rng),
            best => families.near(&scored[rng.index(best)].family, &scored[rng.index(scored.len())].family, rng),
        };
        (0..count).map(|_| (unscored.pop_front().unwrap_or_else(&mut offspring), SMALL)).collect()
    }

    /// The next rung for the family that is growing, or else the best one that has not grown.
    fn large_case(&mut self) -> Option<(Family<'p>, u64)> {
        if let Some(family) = self.growing.take()
            && let Some(size) = self.ladder.next(self.families.largest_size(&family))
        {
            return Some((self.growing.insert(family).clone(), size));
        }
        // Scoring and growing take turns, from the second small generation on.
        let is_turn = self.has_just_scored && self.scored.len() > 1;
        let best = self.scored.iter_mut().find(|known| is_turn && !known.is_grown)?;
        (best.is_grown, self.grown) = (true, self.grown + 1);
        let size = self.ladder.next(self.families.largest_size(&best.family)).unwrap_or(self.ladder.answered);
        Some((self.growing.insert(best.family.clone()).clone(), size))
    }
}

impl Strategy for Extremes<'_> {
    fn share(&self, context: &Context<'_>) -> u32 {
        let largest = context.problem.format_under_caps().map_or(0, |format| format.largest_size());
        // A brute force that stops far short of the limits is slow on every rung, and seldom reaches an overflow.
        let urgent = if self.ladder.too_slow.is_some_and(|slow| slow < largest / 16) { 1 } else { URGENT };
        match () {
            () if context.tried < EASY_CASES || largest <= SMALL => 0,
            () if self.grown < urgent || self.growing.is_some() && self.grown == urgent => 10_000,
            () => 2,
        }
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Vec<Candidate>>> {
        if self.is_hopeless || self.idle > MOST_IDLE || self.share(context) == 0 {
            return Ok(None);
        }
        if let Some(classics) = self.families.new_recipes() {
            self.unscored = classics.into_iter().take(CLASSICS).collect();
        }
        let large = self.large_case();
        (self.has_just_scored, self.idle) = (large.is_none(), self.idle + 1);
        self.proposed = large.map_or_else(|| self.small_cases(), |large| vec![large]);
        let cases = pipeline::map(&self.proposed, |(family, size)| self.families.case(family, *size))?;
        if cases.iter().all(Option::is_none) {
            self.growing = None;
        }
        let (origin, time) = match self.has_just_scored {
            true => (Origin::Generated, REFERENCE_LIMIT),
            false => (Origin::Large, 2 * REFERENCE_LIMIT),
        };
        let runs = Runs { expected: Expected::Within(time), plain: true, ..Runs::default() };
        let candidate = |(tag, made): (usize, Option<(_, _)>)| {
            Some(Candidate { input: Proposal::Valid(made?.0), origin, runs: runs.clone(), tag })
        };
        Ok(Some(cases.into_iter().enumerate().filter_map(candidate).collect()))
    }

    fn learn(&mut self, _: &Context<'_>, tag: usize, fate: Fate<'_>) {
        let (family, size) = self.proposed[tag].clone();
        let Fate::Ran(trial) = fate else {
            self.growing = None;
            return;
        };
        self.idle = 0;
        match &trial.expected {
            answer if !self.has_just_scored => self.ladder.note(size, answer.is_some()),
            None => self.is_hopeless = true,
            Some(answer) => {
                let magnitude = magnitude(answer);
                let place = self.scored.partition_point(|known| known.magnitude >= magnitude);
                self.scored.insert(place, Scored { family, magnitude, is_grown: false });
                self.scored.truncate(KEPT);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ladder_ends_near_the_largest_size_that_is_answered() {
        for most in [40, 1000, 150_000, 200_000] {
            let (mut ladder, mut rungs) = (Ladder { answered: SMALL, too_slow: None }, 0);
            while let Some(size) = ladder.next(200_000) {
                ladder.note(size, size <= most);
                rungs += 1;
            }
            assert!(rungs <= 7 && (most * 2 / 3..=most).contains(&ladder.answered), "{most}: {ladder:?}");
        }
    }
}
