//! Looks for the case on which a solution takes the most time, memory or stack. It needs no reference.
//!
//! Small cases of many families are screened by their steps, and the families with the highest forecasts breed.
//! Each generation then tries a few families at the limits. Steps miss the work inside libraries, so the classic
//! families all get there in the end, and the slowest by the clock breed too.

mod growth;
mod meter;
mod pool;
mod screen;
mod study;

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use meter::Goal;
use pool::Pool;
use screen::Screen;
pub(crate) use study::{Recursion, WorstCase};

use super::family::{AT_LIMITS, Families, Family};
use super::strategy::{Candidate, Context, Expected, Fate, Generation, Origin, Proposal, Runs, Strategy};
use super::trial::{LARGE_CASE_LIMIT, REFERENCE_LIMIT};
use super::{Searched, StopReason, Trial};
use crate::puzzle::Case;
use crate::{Result, Rng, Verdict, pipeline};

/// The cases of a generation.
const WIDTH: usize = 4;
/// How many generations do not wait for the probes.
const PLAIN_GENERATIONS: usize = 2;
/// How many cases of other strategies come first, but for one case that is cheap to check.
const SMALL_CASES: u64 = 40;
/// The goal of each generation in turn, where no verdict is singled out.
const GOALS: [Goal; 6] = [Goal::Time, Goal::Time, Goal::Depth, Goal::Time, Goal::Time, Goal::Memory];
/// After this many generations in which no case has stood out, the search gets a smaller share.
const EAGER_GENERATIONS: usize = 48;
/// After this many generations with no new input, there are taken to be none.
const MOST_IDLE: u32 = 40;
/// Other strategies may come upon an input this short, and no input is tried twice.
const SHORT_BYTES: usize = 2000;

pub(super) struct Climber<'p> {
    families: Families<'p>,
    pool: Pool<'p>,
    rng: Rng,
    /// Decided once the probes are built and a case has been run at the limits.
    screen: Option<Option<Screen>>,
    /// The families of the current generation, by their tags.
    proposed: Vec<Family<'p>>,
    /// Families that reached the limits before there was a sanitized build.
    unsanitized: Vec<Family<'p>>,
    /// Whether it answers cases at the limits, once that is known.
    is_reference_quick: Option<bool>,
    generations: usize,
    idle: u32,
    has_found: bool,
}

impl<'p> Climber<'p> {
    /// Nothing where the limits are of no concern: for answers alone, a game of fixed size, or a solver in this process.
    pub fn new(context: &Context<'p>) -> Option<Self> {
        let Context { problem, solution, options, .. } = context;
        if options.only == Some(Verdict::Wa) || problem.game.is_some() || solution.bounds().is_none() {
            return None;
        }
        let mut families = Families::of(context);
        let (pool, rng) = (Pool::new(families.classics(context)), Rng::new("worst case", options.seed, 0));
        let (screen, proposed, unsanitized, is_reference_quick, generations, idle, has_found) = Default::default();
        Some(Self {
            families,
            pool,
            rng,
            screen,
            proposed,
            unsanitized,
            is_reference_quick,
            generations,
            idle,
            has_found,
        })
    }

    /// Answers are checked until the reference has proved slow. One that was not gauged first gets a single case.
    fn expected(&self, context: &Context<'_>, case: &Case, tag: usize) -> Expected {
        match self.is_reference_quick {
            Some(true) => Expected::Within(LARGE_CASE_LIMIT),
            None if context.answers_at_limits() => Expected::Within(LARGE_CASE_LIMIT),
            None if context.gauge.is_none() && tag == WIDTH - 1 => Expected::Within(REFERENCE_LIMIT / 2),
            _ if case.bytes().len() <= SHORT_BYTES => Expected::Within(REFERENCE_LIMIT / 20),
            _ => Expected::Nothing,
        }
    }

    fn goal(&self, context: &Context<'_>) -> Goal {
        match context.options.only {
            None => GOALS[self.generations % GOALS.len()],
            Some(Verdict::Mle) => Goal::Memory,
            Some(Verdict::Re) => Goal::Depth,
            Some(_) => Goal::Time,
        }
    }

    /// Forecasts the next classics, or else the offspring of the best families. Gives about how long that takes.
    fn screen(&mut self, context: &Context<'_>, goal: Goal) -> Result<Duration> {
        let Self { families, pool, rng, screen, .. } = self;
        if let (None, Some(first)) = (&screen, pool.first().filter(|_| context.is_instrumented())) {
            *screen = Some(Screen::new(context, families, &first.family, (first.bytes, first.cpu))?);
        }
        let Some(Some(screen)) = screen else { return Ok(Duration::ZERO) };
        let next = |_| pool.next_unscreened().unwrap_or_else(|| pool.offspring(families, goal, true, rng));
        let (batch, mut spent): (Vec<_>, _) = ((0..screen.width).map(next).collect(), Duration::ZERO);
        let forecast = |family| Ok((screen.forecast(context, families, &family)?, family));
        pipeline::in_order(batch, forecast, |((forecast, effort), family)| {
            let is_urgent = forecast.is_some_and(|forecast| forecast[Goal::Time as usize].is_infinite());
            pool.add_forecast(family, forecast);
            spent += effort;
            Ok(if is_urgent || spent > REFERENCE_LIMIT { Break(()) } else { Continue(()) })
        })?;
        Ok(spent)
    }

    fn choose(&mut self, goal: Goal, width: usize) -> Vec<Family<'p>> {
        let Self { families, pool, rng, generations, .. } = self;
        let choice = |slot| {
            let family = match slot {
                0 => pool.take_likeliest(goal, false),
                1 => pool.take_likeliest(goal, true),
                // The classics come first, unless the clock has already singled a family out.
                3 if *generations % 2 == 1 && pool.has_outlier() => Some(pool.offspring(families, goal, false, rng)),
                _ => None,
            };
            family.or_else(|| pool.take_classic()).unwrap_or_else(|| pool.offspring(families, goal, false, rng))
        };
        (0..width).map(choice).collect()
    }
}

impl<'p> Strategy for Climber<'p> {
    /// Easy wrong answers come first, then a few cases at the limits. The rest wait for probes and sanitizers.
    fn share(&self, context: &Context<'_>) -> u32 {
        let is_first_cheap = self.generations == 0 && context.are_large_cases_cheap();
        match () {
            () if self.generations >= PLAIN_GENERATIONS && !context.is_instrumented() => 0,
            () if context.options.seeks_only_cost() => 15,
            () if context.tried < SMALL_CASES && !is_first_cheap => 0,
            () if self.generations > EAGER_GENERATIONS && !self.pool.has_outlier() => 1,
            () => 3,
        }
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Generation>> {
        if self.idle > MOST_IDLE {
            return Ok(None);
        }
        if let Some(recipes) = self.families.new_recipes(context) {
            self.pool.add_classics(recipes);
        }
        let goal = self.goal(context);
        let effort = self.screen(context, goal)?;
        self.proposed = self.choose(goal, if self.generations == 0 { 1 } else { WIDTH });
        (self.generations, self.idle) = (self.generations + 1, self.idle + 1);
        let mut sized: Vec<_> = self.proposed.iter().map(|family| (family.clone(), AT_LIMITS)).collect();
        let sanitizes = context.options.seeks(Verdict::Re);
        if context.is_instrumented() {
            // No input is tried twice, so these are a little smaller.
            let smaller = |family: Family<'p>| (self.families.largest_size(&family) - 1, family);
            sized.extend(self.unsanitized.drain(..).map(smaller).map(|(size, family)| (family, size)));
        } else if sanitizes && self.unsanitized.len() < PLAIN_GENERATIONS {
            self.unsanitized.push(self.proposed[0].clone());
        }
        let cases = pipeline::map(sized, |(family, size)| self.families.case(&family, size))?;
        let cases: Vec<_> = cases.into_iter().enumerate().filter_map(|(tag, made)| Some((tag, made?.0))).collect();
        let candidate = |(tag, case): (usize, Case)| {
            let sanitized = sanitizes && (tag >= self.proposed.len() || tag == self.generations % WIDTH);
            let runs = Runs { expected: self.expected(context, &case, tag), plain: true, probe: None, sanitized };
            Candidate { input: Proposal::Valid(case), origin: Origin::Large, runs, tag }
        };
        Ok(Some(Generation { candidates: cases.into_iter().map(candidate).collect(), effort }))
    }

    fn learn(&mut self, context: &Context<'_>, tag: usize, fate: Fate<'_>) {
        let Fate::Ran(trial @ Trial { outcome: Some(outcome), .. }) = fate else { return };
        self.idle = 0;
        if trial.is_too_slow_for_reference {
            self.is_reference_quick = Some(false);
        } else if trial.expected.is_some() {
            self.is_reference_quick.get_or_insert(true);
        }
        let Some(family) = self.proposed.get(tag) else { return };
        self.has_found =
            context.options.seeks(outcome.verdict) && matches!(outcome.verdict, Verdict::Tle | Verdict::Mle);
        if self.has_found || !outcome.verdict.is_failure() {
            self.pool.add_run(family.clone(), &trial.case, outcome);
        }
    }

    fn report(&mut self, context: &Context<'_>, searched: &mut Searched) {
        if searched.ending != StopReason::Found || self.has_found {
            searched.worst = study::worst_case(context, &self.families, &self.pool, searched.ending);
        }
    }
}
