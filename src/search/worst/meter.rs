//! Measures the solution on cases that only guide the search, and are never verdicts.

use std::time::Duration;

use crate::exec::{Detail, Job};
use crate::judge::Effort;
use crate::puzzle::Case;
use crate::search::context::Context;
use crate::search::trial::{nominal_cost, steps_in};
use crate::{Result, Verdict};

/// What a search makes as large as it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Time,
    Memory,
    Depth,
}

/// An amount for each [`Goal`].
pub(super) type Cost = [f64; 3];

pub(super) struct Reading {
    /// Without a probe, none are counted.
    pub steps: Option<u64>,
    pub cpu: Duration,
    pub peak_kib: u64,
    pub depth: u64,
    /// Whether it was stopped for taking too long.
    pub was_stopped: bool,
    /// About how long it took, told without a clock.
    pub effort: Duration,
}

/// A probe may slow a program by this much.
const PROBE_SLOWDOWN: u32 = 3;

/// Runs the probe, or else the plain build, for about `time` at most.
pub(super) fn read(context: &Context<'_>, case: &Case, time: Duration) -> Result<Reading> {
    let effort = nominal_cost(case);
    let Some(probe) = context.probe() else {
        let outcome = context.evaluator.run(context.solution, case, Effort { time: Some(time), ..Effort::SCREEN })?;
        let cpu = Duration::from_nanos(outcome.cpu_ns.or(outcome.wall_ns).unwrap_or(0));
        let (peak_kib, was_stopped) = (outcome.peak_kib.unwrap_or(0), outcome.verdict == Verdict::Tle);
        return Ok(Reading { steps: None, cpu, peak_kib, depth: 0, was_stopped, effort });
    };
    let cpu_limit = Some(time * PROBE_SLOWDOWN);
    let observe = |job: Job<'_>| probe.observe(Job { cpu_limit, ..job }, Detail::Steps, steps_in(probe, time));
    let seen = context.solution.with_job(case, observe)?;
    let (usage, was_stopped) = (seen.run.usage, seen.hit_step_limit || seen.run.ending.is_timeout());
    let effort = effort + Duration::from_secs_f64(seen.steps as f64 / probe.steps_per_second() as f64);
    Ok(Reading {
        steps: Some(seen.steps),
        cpu: usage.cpu,
        peak_kib: usage.peak_kib,
        depth: seen.depth,
        was_stopped,
        effort,
    })
}

impl Reading {
    pub fn cost(&self) -> Cost {
        [self.steps.map_or(self.cpu.as_nanos() as f64, |steps| steps as f64), self.peak_kib as f64, self.depth as f64]
    }
}
