//! The families that the search knows: what is forecast of them, and what they cost at the limits.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use super::meter::{Cost, Goal};
use crate::Rng;
use crate::judge::Outcome;
use crate::puzzle::Case;
use crate::search::family::{Families, Family};

/// How many of the best families for a goal are kept, and how many of those breed.
const KEPT: usize = 24;
const PARENTS: usize = 6;
/// Smaller differences are noise, which must not steer the search: a seed is to give the same cases every time.
const CLOCK_GRAIN: Duration = Duration::from_millis(25);
const MEMORY_GRAIN_KIB: u64 = 4096;

fn is_clearly_above(time: Duration, other: Duration) -> bool {
    time > other + other / 8 + CLOCK_GRAIN / 8
}

struct Forecast<'p> {
    family: Family<'p>,
    cost: Cost,
    is_classic: bool,
    is_taken: bool,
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
pub(super) struct Pool<'p> {
    unscreened: VecDeque<Family<'p>>,
    /// The classics that have yet to run at the limits, in order.
    untried: VecDeque<Family<'p>>,
    forecasts: Vec<Forecast<'p>>,
    first: Option<Measurement<'p>>,
    /// The highest first.
    slowest: Vec<Measurement<'p>>,
    biggest: Vec<Measurement<'p>>,
    /// The case of the slowest run, or of the one that failed.
    pub worst: Option<(Measurement<'p>, Case)>,
}

impl<'p> Pool<'p> {
    pub fn new(classics: Vec<Family<'p>>) -> Self {
        Self { unscreened: classics.iter().cloned().collect(), untried: classics.into(), ..Self::default() }
    }

    /// They take turns with those that are waiting, two to one.
    pub fn add_classics(&mut self, classics: Vec<Family<'p>>) {
        for queue in [&mut self.unscreened, &mut self.untried] {
            let mut waiting = std::mem::take(queue).into_iter();
            for pair in classics.chunks(2) {
                queue.extend(pair.iter().cloned().chain(waiting.next()));
            }
            queue.extend(waiting);
        }
    }

    pub fn first(&self) -> Option<&Measurement<'p>> {
        self.first.as_ref()
    }

    pub fn biggest(&self) -> Option<&Measurement<'p>> {
        self.biggest.first()
    }

    pub fn deepest(&self) -> Option<&Family<'p>> {
        self.ranked(Goal::Depth).first().map(|&at| &self.forecasts[at].family)
    }

    pub fn next_unscreened(&mut self) -> Option<Family<'p>> {
        self.unscreened.pop_front()
    }

    pub fn take_classic(&mut self) -> Option<Family<'p>> {
        let family = self.untried.pop_front()?;
        self.forecasts.iter_mut().filter(|known| known.family == family).for_each(|known| known.is_taken = true);
        Some(family)
    }

    /// The family with the highest forecast that has not been taken to the limits.
    pub fn take_likeliest(&mut self, goal: Goal, only_classics: bool) -> Option<Family<'p>> {
        let is_open = |known: &Forecast<'_>| !known.is_taken && (known.is_classic || !only_classics);
        let at = self.ranked(goal).into_iter().find(|&at| is_open(&self.forecasts[at]))?;
        let known = &mut self.forecasts[at];
        known.is_taken = true;
        self.untried.retain(|family| *family != known.family);
        Some(known.family.clone())
    }

    /// The positions of the forecasts that are above nothing, the highest first.
    fn ranked(&self, goal: Goal) -> Vec<usize> {
        let cost = |at: usize| self.forecasts[at].cost[goal as usize];
        let mut ranked: Vec<_> = (0..self.forecasts.len()).filter(|&at| cost(at) > 0.0).collect();
        ranked.sort_by(|&a, &b| cost(b).total_cmp(&cost(a)));
        ranked
    }

    pub fn add_forecast(&mut self, family: Family<'p>, cost: Option<Cost>) {
        let is_classic = self.untried.contains(&family);
        // The same costs mostly come from the same cases, which would crowd out the others.
        let is_new = |cost: &Cost| {
            let is_like =
                |known: &Forecast<'_>| known.cost[0] == cost[0] && (cost[0].is_finite() || known.family == family);
            is_classic || !self.forecasts.iter().any(is_like)
        };
        let Some(cost) = cost.filter(is_new) else { return };
        let is_taken = self.slowest.iter().any(|run| run.family == family);
        self.forecasts.push(Forecast { family, cost, is_classic, is_taken });
        if self.forecasts.len() > self.untried.len() + 6 * KEPT {
            let best = [Goal::Time, Goal::Memory, Goal::Depth].map(|goal| self.ranked(goal));
            let mut kept = (0..).map(|at| best.iter().any(|ranked| ranked.iter().take(KEPT).any(|&best| best == at)));
            self.forecasts.retain(|known| kept.next() == Some(true) || (known.is_classic && !known.is_taken));
        }
    }

    pub fn add_run(&mut self, family: Family<'p>, case: &Case, outcome: &Outcome) {
        let cpu = Duration::from_nanos(outcome.cpu_ns.or(outcome.wall_ns).unwrap_or(0));
        let run = Measurement { family, bytes: case.bytes().len(), cpu, peak_kib: outcome.peak_kib.unwrap_or(0) };
        // Where the clock cannot tell two runs apart, their steps do.
        let steps = |family: &Family<'p>| {
            self.forecasts.iter().find(|known| known.family == *family).map(|known| known.cost[0])
        };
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
        self.slowest.truncate(KEPT);
        self.biggest.push(run);
        self.biggest.sort_by_key(|run| Reverse(run.peak_kib / MEMORY_GRAIN_KIB));
        self.biggest.truncate(PARENTS);
    }

    /// Whether the slowest run stands well above the first, by more than a clock's noise.
    pub fn has_outlier(&self) -> bool {
        let runs = self.slowest.first().zip(self.first.as_ref());
        runs.is_some_and(|(slowest, first)| slowest.cpu > first.cpu * 3 / 2 + CLOCK_GRAIN)
    }

    /// A family near the best ones: by their runs, or mostly by their forecasts if it is to be screened.
    pub fn offspring(&self, families: &Families<'p>, goal: Goal, for_screen: bool, rng: &mut Rng) -> Family<'p> {
        let mut parents: Vec<_> = self.ranked(goal).into_iter().map(|at| &self.forecasts[at].family).collect();
        let by_runs = goal == Goal::Time && self.has_outlier() && (!for_screen || rng.one_in(4));
        if by_runs || parents.is_empty() {
            parents =
                if goal == Goal::Time { &self.slowest } else { &self.biggest }.iter().map(|run| &run.family).collect();
        }
        if parents.is_empty() {
            return families.random(rng);
        }
        let best = parents.len().min(PARENTS);
        families.near(parents[rng.index(best).min(rng.index(best))], parents[rng.index(parents.len())], rng)
    }
}
