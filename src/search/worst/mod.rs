//! Looks for the case on which a solution takes the most time, memory or stack. It needs no reference.
//!
//! Small cases of many families run in a build that counts steps, to forecast their cost at the limits. The
//! families with the highest forecasts breed.
//! Each generation then tries a few families at the limits. Steps miss the work inside libraries, so the classic
//! families all get there in the end, and the slowest by the clock breed too.

mod growth;
mod meter;
mod runs;
mod screen;
mod study;

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use meter::Goal;
use runs::Measurements;
use screen::Screen;
pub(crate) use study::{Recursion, WorstCase};

use super::candidate::{Candidate, Expected, Origin, Runs};
use super::chooser::Chooser;
use super::context::Context;
use super::family::{AT_LIMITS, Families, Family};
use super::strategy::{Fate, Generation, Strategy};
use super::tuning::{
    CASES_BEFORE_LARGE_ONES, EAGER_GENERATIONS, GENERATIONS_BEFORE_PROBES, LARGE_CASE_LIMIT, LEAST_SHARE,
    REFERENCE_LIMIT, WORST_CASE_SHARE, WORST_CASE_SHARE_ALONE, WORST_CASE_WIDTH,
};
use super::{Searched, StopReason, Trial};
use crate::puzzle::Case;
use crate::{Result, Rng, Verdict, pipeline};

/// How many early families are run again once there is a sanitized build.
const MOST_UNSANITIZED: usize = 2;
/// The goal of each generation in turn, where no verdict is singled out. Time is what real programs run out of.
const GOALS: [Goal; 6] = [Goal::Time, Goal::Time, Goal::Depth, Goal::Time, Goal::Time, Goal::Memory];
/// After this many generations with no new input, there are taken to be none.
const MOST_IDLE: u32 = 40;
/// Other strategies may come upon an input this short, and no input is tried twice, so its answer is always sought.
const SHORT_BYTES: usize = 2000;

pub(super) struct Climber<'p> {
    /// Scores a family by the forecast of its cost at the limits, for each of the three [`Goal`]s.
    chooser: Chooser<'p, 3>,
    measured: Measurements<'p>,
    /// `None` until the probes are built and a case has run at the limits; then `Some(None)` if forecasts would not pay.
    screen: Option<Option<Screen>>,
    /// The families of the current generation. A candidate's `tag` is its index here.
    proposed: Vec<Family<'p>>,
    /// Families that reached the limits before there was a sanitized build.
    unsanitized: Vec<Family<'p>>,
    generations: usize,
    idle: u32,
    last_run_broke_limit: bool,
}

impl<'p> Climber<'p> {
    /// Nothing where the limits are of no concern: for answers alone, a game of fixed size, or a solver in this process.
    pub fn new(context: &Context<'p>) -> Option<Self> {
        let Context { problem, solution, options, .. } = context;
        if options.only == Some(Verdict::Wa) || problem.game.is_some() || solution.bounds().is_none() {
            return None;
        }
        let families = Families::new(problem, context.dictionary.numbers(), options.seed, &context.left_out);
        Some(Self {
            chooser: Chooser::new(families, context.format(), Rng::new("worst case", options.seed, 0)),
            measured: Measurements::default(),
            screen: None,
            proposed: Vec::new(),
            unsanitized: Vec::new(),
            generations: 0,
            idle: 0,
            last_run_broke_limit: false,
        })
    }

    /// Answers are checked until the reference has proved slow. One of unknown speed first gets a single case.
    fn runs(&self, context: &Context<'_>, case: &Case, tag: usize) -> Runs {
        let largest = context.format().map_or(AT_LIMITS, |format| format.largest_size());
        let (expected, size) = if context.speed.can_answer(largest) {
            (Expected::Within(LARGE_CASE_LIMIT), Some(largest))
        } else if context.speed.answers.is_none() && tag == WORST_CASE_WIDTH - 1 {
            (Expected::Within(REFERENCE_LIMIT / 2), Some(largest))
        } else if case.bytes().len() <= SHORT_BYTES {
            (Expected::Within(REFERENCE_LIMIT / 20), None)
        } else {
            (Expected::Nothing, None)
        };
        // The queued reruns, and one case of each generation.
        let runs_sanitized = tag >= self.proposed.len() || tag == self.generations % WORST_CASE_WIDTH;
        Runs {
            expected,
            size,
            plain: true,
            probe: None,
            sanitized: runs_sanitized && context.options.seeks(Verdict::Re),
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

    /// A family near the best ones: by their runs where `trusts_clock` and one stands out, and else by their forecasts.
    fn offspring(&mut self, goal: Goal, trusts_clock: bool) -> Family<'p> {
        let mut parents = self.chooser.best(goal as usize);
        if parents.is_empty() || (goal == Goal::Time && trusts_clock && self.measured.has_outlier()) {
            let runs = if goal == Goal::Time { &self.measured.slowest } else { &self.measured.biggest };
            parents = runs.iter().map(|run| run.family.clone()).collect();
        }
        self.chooser.breed(&parents)
    }

    /// Forecasts the next classics, or else the offspring of the best families. Gives about how long that takes.
    fn screen(&mut self, context: &Context<'_>, goal: Goal) -> Result<Duration> {
        if let (None, Some(first), true) = (&self.screen, &self.measured.first, context.is_instrumented()) {
            self.screen = Some(Screen::new(context, &self.chooser.families, &first.family, (first.bytes, first.cpu))?);
        }
        let Some(Some(screen)) = self.screen.clone() else { return Ok(Duration::ZERO) };
        let mut batch = Vec::new();
        for _ in 0..screen.width {
            let trusts_clock = self.chooser.rng.one_in(4);
            batch.push(self.chooser.next_unscored().unwrap_or_else(|| self.offspring(goal, trusts_clock)));
        }
        let mut spent = Duration::ZERO;
        let mut forecasts = Vec::new();
        let forecast = |family| Ok((screen.forecast(context, &self.chooser.families, &family)?, family));
        pipeline::in_order(batch, forecast, |((forecast, effort), family)| {
            let is_urgent = forecast.is_some_and(|forecast| forecast[Goal::Time as usize].is_infinite());
            forecasts.extend(forecast.map(|forecast| (family, forecast)));
            spent += effort;
            Ok(if is_urgent || spent > REFERENCE_LIMIT || context.is_late() { Break(()) } else { Continue(()) })
        })?;
        for (family, forecast) in forecasts {
            self.chooser.add(family.clone(), forecast);
            if self.measured.slowest.iter().any(|run| run.family == family) {
                self.chooser.mark_taken(&family);
            }
        }
        Ok(spent)
    }

    fn choose(&mut self, goal: Goal, slot: usize) -> Family<'p> {
        let family = match slot {
            0 => self.chooser.take_best(goal as usize),
            1 => self.chooser.take_best_classic(goal as usize),
            // The classics come first, unless the clock has already singled a family out.
            3 if self.generations % 2 == 1 && self.measured.has_outlier() => Some(self.offspring(goal, true)),
            _ => None,
        };
        family.or_else(|| self.chooser.take_classic()).unwrap_or_else(|| self.offspring(goal, true))
    }
}

impl<'p> Strategy<'p> for Climber<'p> {
    /// Easy wrong answers come first, then a few cases at the limits. The rest wait for probes and sanitizers.
    fn share(&self, context: &Context<'p>) -> u32 {
        let is_first_cheap = self.generations == 0 && context.are_large_cases_cheap();
        if self.generations >= GENERATIONS_BEFORE_PROBES && !context.is_instrumented() {
            0
        } else if context.options.seeks_only_cost() {
            WORST_CASE_SHARE_ALONE
        } else if context.tried < CASES_BEFORE_LARGE_ONES && !is_first_cheap {
            0
        } else if self.generations > EAGER_GENERATIONS && !self.measured.has_outlier() {
            LEAST_SHARE
        } else {
            WORST_CASE_SHARE
        }
    }

    fn propose(&mut self, context: &Context<'p>) -> Result<Option<Generation>> {
        if self.idle > MOST_IDLE {
            return Ok(None);
        }
        self.chooser.update_format(context.format());
        let goal = self.goal(context);
        let effort = self.screen(context, goal)?;
        let width = if self.generations == 0 { 1 } else { WORST_CASE_WIDTH };
        self.proposed = (0..width).map(|slot| self.choose(goal, slot)).collect();
        self.generations += 1;
        self.idle += 1;
        let families = &self.chooser.families;
        let mut sized: Vec<_> = self.proposed.iter().map(|family| (AT_LIMITS, family.clone())).collect();
        if context.is_instrumented() {
            // No input is tried twice, so these are a little smaller.
            sized.extend(self.unsanitized.drain(..).map(|family| (families.largest_size(&family) - 1, family)));
        } else if context.options.seeks(Verdict::Re) && self.unsanitized.len() < MOST_UNSANITIZED {
            self.unsanitized.push(self.proposed[0].clone());
        }
        let cases =
            pipeline::map(sized, |(size, family)| Ok(families.case(&family, size)?.map(|(case, _)| (case, family))))?;
        let candidate = |(tag, made): (usize, Option<(Case, _)>)| {
            let (case, family) = made?;
            Some(Candidate {
                runs: self.runs(context, &case, tag),
                input: families.proposal(&family, case),
                origin: Origin::Large,
                tag,
            })
        };
        Ok(Some(Generation { candidates: cases.into_iter().enumerate().filter_map(candidate).collect(), effort }))
    }

    fn learn(&mut self, context: &Context<'p>, tag: usize, fate: Fate<'_>) {
        let Fate::Ran(trial @ Trial { outcome: Some(outcome), .. }) = fate else { return };
        self.idle = 0;
        let Some(family) = self.proposed.get(tag) else { return };
        self.last_run_broke_limit =
            context.options.seeks(outcome.verdict) && matches!(outcome.verdict, Verdict::Tle | Verdict::Mle);
        if self.last_run_broke_limit || !trial.verdict().is_failure() {
            let steps = |family: &Family<'p>| self.chooser.score_of(family, Goal::Time as usize);
            self.measured.add(family.clone(), &trial.case, outcome, steps);
        }
    }

    fn report(&mut self, context: &Context<'p>, searched: &mut Searched) {
        if (searched.ending != StopReason::Found || self.last_run_broke_limit)
            && context.options.hard_deadline.is_none()
        {
            searched.worst = study::worst_case(context, &self.chooser, &self.measured, searched.ending);
        }
    }
}
