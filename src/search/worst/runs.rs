//! What families cost when they ran at the limits.

use std::cmp::Reverse;
use std::time::Duration;

use crate::judge::Outcome;
use crate::puzzle::Case;
use crate::search::chooser::PARENTS;
use crate::search::family::Family;

/// Enough for the slowest families to breed with a variety of others.
const SLOWEST_KEPT: usize = 24;
/// Smaller differences are noise, which must not steer the search: a seed is to give the same cases every time.
const CLOCK_GRAIN: Duration = Duration::from_millis(25);
const MEMORY_GRAIN_KIB: u64 = 4096;

fn is_clearly_above(time: Duration, other: Duration) -> bool {
    time > other + other / 8 + CLOCK_GRAIN / 8
}

/// A family's run at the limits.
#[derive(Clone)]
pub(super) struct Measurement<'p> {
    pub family: Family<'p>,
    pub bytes: usize,
    pub cpu: Duration,
    pub peak_kib: u64,
}

#[derive(Default)]
pub(super) struct Measurements<'p> {
    pub first: Option<Measurement<'p>>,
    /// The highest first.
    pub slowest: Vec<Measurement<'p>>,
    pub biggest: Vec<Measurement<'p>>,
    /// The case of the slowest run, or of the one that failed.
    pub worst: Option<(Measurement<'p>, Case)>,
}

impl<'p> Measurements<'p> {
    /// Where the clock cannot tell two runs apart, the `steps` that were forecast for their families do.
    pub fn add(
        &mut self,
        family: Family<'p>,
        case: &Case,
        outcome: &Outcome,
        steps: impl Fn(&Family<'p>) -> Option<f64>,
    ) {
        let cpu = Duration::from_nanos(outcome.cpu_ns.or(outcome.wall_ns).unwrap_or(0));
        let run = Measurement { family, bytes: case.bytes().len(), cpu, peak_kib: outcome.peak_kib.unwrap_or(0) };
        let is_worse = |(worst, _): &(Measurement<'p>, Case)| {
            is_clearly_above(cpu, worst.cpu)
                || (!is_clearly_above(worst.cpu, cpu) && steps(&run.family) > steps(&worst.family))
        };
        if outcome.verdict.is_failure() || self.worst.as_ref().is_none_or(is_worse) {
            self.worst = Some((run.clone(), case.clone()));
        }
        self.first.get_or_insert_with(|| run.clone());
        self.slowest.push(run.clone());
        self.slowest.sort_by_key(|run| Reverse(run.cpu.as_millis() / CLOCK_GRAIN.as_millis()));
        self.slowest.truncate(SLOWEST_KEPT);
        self.biggest.push(run);
        self.biggest.sort_by_key(|run| Reverse(run.peak_kib / MEMORY_GRAIN_KIB));
        self.biggest.truncate(PARENTS);
    }

    /// Whether the slowest run stands well above the first, by more than a clock's noise.
    pub fn has_outlier(&self) -> bool {
        let runs = self.slowest.first().zip(self.first.as_ref());
        runs.is_some_and(|(slowest, first)| slowest.cpu > first.cpu * 3 / 2 + CLOCK_GRAIN)
    }
}
