//! All that was seen of one case, and what it counts for when the search's cost is shared out.

use std::time::Duration;

use super::candidate::Origin;
use super::tuning::LARGE_CASE_LIMIT;
use crate::exec::{Observation, Probe};
use crate::judge::Outcome;
use crate::problem::Validity;
use crate::puzzle::{Assumption, Case};
use crate::{Answer, Verdict};

/// Nominal costs, by which time is shared without reading a clock.
const RUN_COST: Duration = Duration::from_micros(600);
const BYTE_COST: Duration = Duration::from_nanos(60);
/// From here on a measured time counts, as nothing else tells of a slow program that has no probe.
pub(super) const SLOW_RUN: Duration = Duration::from_millis(500);
/// About how many times as long a step takes when it is recorded in full.
const RECORDING_SLOWDOWN: u64 = 6;

/// All that was seen of one case.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub case: Case,
    pub origin: Origin,
    pub validity: Validity,
    pub expected: Option<Answer>,
    /// Whether that answer came with the case.
    pub is_answer_stored: bool,
    /// Whether the reference was asked, and gave up.
    pub is_too_slow_for_reference: bool,
    /// Of the plain build.
    pub outcome: Option<Outcome>,
    /// Whether `outcome` is that of the build which a usual judge makes, as the plain one passed.
    pub is_like_judge: bool,
    /// What the probes saw.
    pub solution: Option<Observation>,
    pub reference: Option<Observation>,
    pub warnings: Vec<crate::exec::Warning>,
    /// About how long all this took; the same on every run, unless a program is very slow.
    pub cost: Duration,
    /// How long it took by the clock, which only a search under `--time` may go by.
    pub(super) wall: Duration,
    /// As its [`super::candidate::Runs`] gave it.
    pub(super) size: Option<u64>,
}

impl Trial {
    pub(super) fn new(case: Case, origin: Origin, validity: Validity) -> Self {
        Self {
            case,
            origin,
            validity,
            expected: None,
            is_answer_stored: false,
            is_too_slow_for_reference: false,
            outcome: None,
            is_like_judge: false,
            solution: None,
            reference: None,
            warnings: Vec::new(),
            cost: Duration::ZERO,
            wall: Duration::ZERO,
            size: None,
        }
    }

    /// An output that is only spelled otherwise counts as right here, so that the search goes on from it.
    pub fn verdict(&self) -> Verdict {
        match &self.outcome {
            Some(outcome) if outcome.assumption == Some(Assumption::Spelling) => Verdict::Ac,
            Some(outcome) => outcome.verdict,
            None => Verdict::Ref,
        }
    }

    pub fn assumption(&self) -> Option<Assumption> {
        self.outcome.as_ref()?.assumption
    }

    pub fn output(&self) -> Option<&Answer> {
        self.outcome.as_ref()?.output.as_ref()
    }

    /// Whether the solution took most of the time that a large case is worth.
    pub fn is_slow(&self) -> bool {
        let cpu = self.outcome.as_ref().and_then(|outcome| outcome.cpu_ns).unwrap_or(0);
        Duration::from_nanos(cpu) > LARGE_CASE_LIMIT * 3 / 4
    }

    pub(super) fn charge(&mut self, cpu: Duration) {
        self.cost +=
            if cpu >= SLOW_RUN { SLOW_RUN * cpu.div_duration_f64(SLOW_RUN) as u32 } else { nominal_cost(&self.case) };
    }

    pub(super) fn charge_probe(&mut self, probe: &Probe, seen: &Observation) {
        self.charge(if seen.steps == 0 { seen.run.usage.cpu } else { Duration::ZERO });
        self.cost += Duration::from_secs_f64(
            seen.steps.saturating_mul(RECORDING_SLOWDOWN) as f64 / probe.steps_per_second() as f64,
        );
    }
}

/// What a quick run of this case counts for.
pub(super) fn nominal_cost(case: &Case) -> Duration {
    RUN_COST + BYTE_COST * case.bytes().len().min(u32::MAX as usize) as u32
}

/// How many of a probe's steps suit this time.
pub(super) fn steps_in(probe: &Probe, time: Duration) -> u64 {
    (time.as_secs_f64() * probe.steps_per_second() as f64) as u64
}

/// The same for a probe that records branches and comparisons.
pub(super) fn recorded_steps_in(probe: &Probe, time: Duration) -> u64 {
    steps_in(probe, time) / RECORDING_SLOWDOWN
}
