//! The strategy that looks for overflow. The reference alone scores small cases of many families, and those with
//! extreme answers are tried as large as it can answer. A narrow type or a small infinity shows only on such a case.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use super::candidate::{Candidate, Expected, Origin, Runs};
use super::chooser::Chooser;
use super::context::Context;
use super::family::{Families, Family};
use super::speed::SMALL;
use super::strategy::{Fate, Generation, Strategy};
use super::trial::nominal_cost;
use super::tuning::{CASES_BEFORE_PROBES, EXTREMES_SHARE, LARGE_CASE_LIMIT, LEAST_SHARE, REFERENCE_LIMIT};
use crate::format::Format;
use crate::text::words;
use crate::{Answer, Result, Rng, pipeline};

/// How many families a generation scores.
const SCORED: usize = 32;
/// The goals. The least answer is often what is left after a large count is taken away.
pub(super) const LARGEST: usize = 0;
const LEAST: usize = 1;
/// After this many generations with no new input, there are taken to be none.
const MOST_IDLE: u32 = 8;

/// Ranks families by the size of their answers.
pub(super) type ByAnswer<'p> = Chooser<'p, 2>;

/// The largest number in an answer, whatever its sign.
fn magnitude(answer: &Answer) -> f64 {
    let number = |token| str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite());
    words(&answer.to_bytes()).filter_map(number).map(f64::abs).fold(0.0, f64::max)
}

impl<'p> ByAnswer<'p> {
    pub(super) fn of(context: &Context<'p>, format: Option<&'p Format>, stream: &str) -> Self {
        let seed = context.options.seed;
        let families = Families::new(context.problem, context.dictionary.numbers(), seed, &context.left_out);
        Self::new(families, format, Rng::new(stream, seed, 0))
    }

    /// Scores the next classics, or else the offspring of the best families. Gives about how long that takes.
    pub(super) fn score_more(&mut self, context: &Context<'_>) -> Result<Duration> {
        let parents = self.best(LARGEST);
        let batch = Vec::from_iter((0..SCORED).map(|_| self.next_unscored().unwrap_or_else(|| self.breed(&parents))));
        let answer = |family: Family<'p>| {
            let Some((case, _)) = self.families.case(&family, SMALL)? else {
                return Ok((family, None, Duration::ZERO));
            };
            Ok((family, context.evaluator.try_answer(&case, REFERENCE_LIMIT)?, nominal_cost(&case)))
        };
        let started = Instant::now();
        let mut effort = Duration::ZERO;
        let mut scored = Vec::new();
        pipeline::in_order(batch, answer, |(family, answer, cost)| {
            effort += cost;
            scored.extend(answer.map(|answer| (family, magnitude(&answer))));
            let is_slow = started.elapsed() > 2 * REFERENCE_LIMIT;
            if is_slow {
                effort = effort.max(2 * REFERENCE_LIMIT);
            }
            Ok(if is_slow || context.is_late() { Break(()) } else { Continue(()) })
        })?;
        for (family, magnitude) in scored {
            // One family for each answer is enough, classic or not.
            if !self.has_score(1.0 + magnitude) {
                self.add(family, [1.0 + magnitude, 1.0 / (1.0 + magnitude)]);
            }
        }
        Ok(effort)
    }
}

pub(super) struct Extremes<'p> {
    chooser: ByAnswer<'p>,
    /// Of the current generation. It doubles until the reference is too slow.
    size: u64,
    idle: u32,
}

impl<'p> Extremes<'p> {
    pub fn new(context: &Context<'p>) -> Option<Self> {
        context.checks_answers().then(|| Self { chooser: ByAnswer::of(context, None, "extremes"), size: 0, idle: 0 })
    }
}

impl<'p> Strategy<'p> for Extremes<'p> {
    fn share(&self, context: &Context<'p>) -> u32 {
        let is_due = context.are_large_cases_cheap() || context.tried >= CASES_BEFORE_PROBES;
        if is_due && context.answers_at_limits() {
            EXTREMES_SHARE
        } else if is_due && context.speed.can_answer(SMALL + 1) {
            // A brute force seldom gets as far as an overflow.
            LEAST_SHARE
        } else {
            0
        }
    }

    fn propose(&mut self, context: &Context<'p>) -> Result<Option<Generation>> {
        let (Some(answered), Some(format)) = (context.speed.answers, context.format()) else { return Ok(None) };
        if self.idle >= MOST_IDLE || self.share(context) == 0 || format.largest_size() <= SMALL {
            return Ok(None);
        }
        self.chooser.update_format(Some(format));
        // The cases at the very limits are left to the worst-case search, since no input is tried twice.
        let size = answered.max(2 * self.size).min(format.largest_size() - 2).min(context.speed.ceiling);
        self.size = size;
        self.idle += 1;
        let effort = self.chooser.score_more(context)?;
        let chosen = [LARGEST, LEAST, LARGEST].into_iter().filter_map(|goal| self.chooser.take_best(goal));
        let chosen = Vec::from_iter(chosen);
        let families = &self.chooser.families;
        let cases = pipeline::map(chosen, |family| {
            Ok(families.case(&family, size)?.map(|(case, _)| families.proposal(&family, case)))
        })?;
        let runs =
            Runs { expected: Expected::Within(LARGE_CASE_LIMIT), plain: true, size: Some(size), ..Runs::default() };
        let candidate = |input| Candidate { input, origin: Origin::Large, runs: runs.clone(), tag: 0 };
        Ok(Some(Generation { candidates: cases.into_iter().flatten().map(candidate).collect(), effort }))
    }

    fn learn(&mut self, _: &Context<'p>, _: usize, fate: Fate<'_>) {
        let Fate::Ran(trial) = fate else { return };
        self.idle = 0;
        if trial.is_too_slow_for_reference {
            self.chooser.release_all();
        }
    }
}
