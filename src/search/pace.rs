//! A search's clock: when its time is up, and whether slow runs have had their share of it.

use std::time::{Duration, Instant};

use super::USUAL_TIME;
use super::context::Context;
use super::trial::SLOW_RUN;
use super::tuning::SLOW_RUNS_SHARE;
use crate::pipeline;

pub(super) struct Pace {
    /// Moved forward by the time that builds take.
    started: Instant,
    /// The part of the clock that has gone to quick cases. All the rest counts as slow runs.
    quick_time: Duration,
}

impl Pace {
    pub fn start() -> Self {
        Self { started: Instant::now(), quick_time: Duration::ZERO }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Stops the clock for work that `--time` does not cover.
    pub fn aside<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        self.started += began.elapsed();
        result
    }

    pub fn deadline(&self, context: &Context<'_>) -> Option<Instant> {
        let options = context.options;
        if context.tried == 0 {
            // The first case is tried in full, however short the time.
            return None;
        }
        let time = options.time.or(options.cases.is_none().then_some(USUAL_TIME));
        time.map(|time| self.started + time).into_iter().chain(options.hard_deadline).min()
    }

    pub fn is_late(&self, context: &Context<'_>) -> bool {
        self.deadline(context).is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Notes a generation of the fuzzer. One of quick cases counts in full, since no quicker ones can be chosen.
    pub fn note_fuzzing(&mut self, context: &Context<'_>, cases: u32, took: Duration) {
        let rounds = cases.div_ceil(pipeline::jobs() as u32);
        let usual = context.quick_case_limit().saturating_mul(rounds);
        self.quick_time += if context.wants_quick_cases { took } else { took.min(usual) };
    }

    /// With no limit on time there is no hurry, and the clock is left out so that it cannot change the result.
    pub fn have_slow_runs_had_their_share(&self, context: &Context<'_>) -> bool {
        // A head start lets the opening cases, which vary in size, come in their order.
        let head_start = SLOW_RUN.min(context.options.time.unwrap_or(USUAL_TIME) / 40);
        let allowed = self.elapsed().mul_f64(SLOW_RUNS_SHARE) + head_start;
        context.deadline.is_some() && !context.options.seeks_only_cost() && self.elapsed() > self.quick_time + allowed
    }
}
