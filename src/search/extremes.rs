//! The strategy that looks for overflow. The reference alone scores small cases of many families, and those with
//! extreme answers are tried as large as it can answer. A narrow type or a small infinity shows only on such a case.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use super::family::{Families, Family};
use super::gauge::SMALL;
use super::strategy::{Candidate, Context, Expected, Fate, Generation, Origin, Proposal, Runs, Strategy};
use super::trial::{LARGE_CASE_LIMIT, REFERENCE_LIMIT, nominal_cost};
use crate::text::words;
use crate::{Answer, Result, Rng, pipeline};

/// How many families a generation scores, and how many it grows.
const SCORED: usize = 32;
const GROWN: usize = 3;
/// How many of the best families are kept to breed.
const PARENTS: usize = 8;
/// How many cases come first where a large one takes long.
const CASES_BEFORE_SLOW_ONES: u64 = 160;
/// After this many generations with no new input, there are taken to be none.
const MOST_IDLE: u32 = 8;

struct Scored<'p> {
    family: Family<'p>,
    magnitude: f64,
    is_grown: bool,
}

pub(super) struct Extremes<'p> {
    families: Families<'p>,
    rng: Rng,
    /// The last comes first.
    unscored: Vec<Family<'p>>,
    /// The largest answer first, and one family for each.
    scored: Vec<Scored<'p>>,
    /// The size of the current generation, and the most that the reference has not been too slow for.
    size: u64,
    ceiling: u64,
    idle: u32,
}

/// The largest number in an answer, whatever its sign.
pub(super) fn magnitude(answer: &Answer) -> f64 {
    let number = |token| str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite());
    words(&answer.to_bytes()).filter_map(number).map(f64::abs).fold(0.0, f64::max)
}

impl<'p> Extremes<'p> {
    pub fn new(context: &Context<'p>) -> Option<Self> {
        context.checks_answers().then(|| Self {
            families: Families::of(context),
            rng: Rng::new("extremes", context.options.seed, 0),
            unscored: Vec::new(),
            scored: Vec::new(),
            size: 0,
            ceiling: u64::MAX,
            idle: 0,
        })
    }

    /// Scores the next classics, or else the offspring of the best families. Gives about how long that takes.
    fn score(&mut self, context: &Context<'_>) -> Result<Duration> {
        let Self { families, rng, unscored, scored, .. } = self;
        let mut offspring = || match scored.len().min(PARENTS) {
            0 => families.random(rng),
            best => families.near(&scored[rng.index(best.div_ceil(2))].family, &scored[rng.index(best)].family, rng),
        };
        let batch: Vec<_> = (0..SCORED).map(|_| unscored.pop().unwrap_or_else(&mut offspring)).collect();
        let answer = |family: Family<'p>| {
            let Some((case, _)) = families.case(&family, SMALL)? else { return Ok((family, None, Duration::ZERO)) };
            Ok((family, context.try_reference(&case, REFERENCE_LIMIT)?, nominal_cost(&case)))
        };
        let (started, mut effort) = (Instant::now(), Duration::ZERO);
        pipeline::in_order(batch, answer, |(family, answer, cost)| {
            effort += cost;
            if let Some(magnitude) = answer.as_ref().map(magnitude)
                && let Err(place) = scored.binary_search_by(|known| magnitude.total_cmp(&known.magnitude))
            {
                scored.insert(place, Scored { family, magnitude, is_grown: false });
            }
            let is_slow = started.elapsed() > 2 * REFERENCE_LIMIT;
            effort = effort.max(if is_slow { 2 * REFERENCE_LIMIT } else { Duration::ZERO });
            Ok(if is_slow || context.is_late() { Break(()) } else { Continue(()) })
        })?;
        // The least answer stays too: it is often what is left after a large count is taken away.
        scored.drain(PARENTS.min(scored.len().saturating_sub(1))..scored.len().saturating_sub(1));
        Ok(effort)
    }

    /// The families with the largest and the least answers that have not been grown.
    fn choose(&mut self) -> Vec<Family<'p>> {
        let (last, mut chosen) = (self.scored.len().saturating_sub(1), Vec::new());
        for at in [0, last].into_iter().chain(1..last) {
            if let Some(known) = self.scored.get_mut(at).filter(|known| !known.is_grown && chosen.len() < GROWN) {
                known.is_grown = true;
                chosen.push(known.family.clone());
            }
        }
        chosen
    }
}

impl Strategy for Extremes<'_> {
    fn share(&self, context: &Context<'_>) -> u32 {
        let is_due = context.are_large_cases_cheap() || context.tried >= CASES_BEFORE_SLOW_ONES;
        match context.gauge {
            Some(_) if is_due && context.answers_at_limits() => 2,
            // A brute force seldom gets as far as an overflow.
            Some(gauge) if is_due && gauge.size > SMALL => 1,
            _ => 0,
        }
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Generation>> {
        let is_useful = self.idle < MOST_IDLE && self.ceiling > SMALL && self.share(context) > 0;
        let Some(gauge) = context.gauge.filter(|_| is_useful) else { return Ok(None) };
        if let Some(classics) = self.families.new_recipes(context) {
            self.unscored = classics.into_iter().take(2 * SCORED).rev().collect();
        }
        // The cases at the very limits are left to the worst-case search, since no input is tried twice.
        let most = context.format().map_or(0, |format| format.largest_size() - 2);
        (self.size, self.idle) = (gauge.size.max(2 * self.size).min(most).min(self.ceiling), self.idle + 1);
        let (effort, chosen) = (self.score(context)?, self.choose());
        let cases = pipeline::map(chosen, |family| self.families.case(&family, self.size))?;
        let runs = Runs { expected: Expected::Within(LARGE_CASE_LIMIT), plain: true, ..Runs::default() };
        let candidate =
            |(case, _)| Candidate { input: Proposal::Valid(case), origin: Origin::Large, runs: runs.clone(), tag: 0 };
        Ok(Some(Generation { candidates: cases.into_iter().flatten().map(candidate).collect(), effort }))
    }

    fn learn(&mut self, _: &Context<'_>, _: usize, fate: Fate<'_>) {
        let Fate::Ran(trial) = fate else { return };
        self.idle = 0;
        if trial.is_too_slow_for_reference {
            self.ceiling = self.size / 2;
            self.scored.iter_mut().for_each(|known| known.is_grown = false);
        }
    }
}
