//! Finds the first failure in a fixed order of cases, on many threads.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use super::{Plan, Subject, Trial};
use crate::error::Kind;
use crate::threads::STACK_BYTES;
use crate::{Error, Puzzle, interrupt};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub jobs: usize,
}

/// Why a search ended.
#[derive(Debug)]
pub(crate) enum End<C> {
    Failure(Trial<C>),
    /// The harness or one of the puzzle's own programs failed.
    Broken(Error),
    Interrupted,
    BudgetSpent,
}

#[derive(Debug)]
pub(crate) struct Searched<C> {
    /// The cases before the one that ended the search. All of them passed.
    pub passed: u64,
    pub end: End<C>,
}

/// Calls `try_one` with 0, 1, 2 and so on, on `jobs` threads, until it gives something. Returns
/// the lowest position at which it did, which no timing changes.
pub(super) fn first_in_order<T: Send>(jobs: usize, try_one: impl Fn(u64) -> Option<T> + Sync) -> (u64, T) {
    let (next, stop) = (AtomicU64::new(0), AtomicU64::new(u64::MAX));
    let work = || {
        loop {
            let position = next.fetch_add(1, Relaxed);
            if position > stop.load(Relaxed) {
                return None;
            }
            if let Some(found) = try_one(position) {
                stop.fetch_min(position, Relaxed);
                return Some((position, found));
            }
        }
    };
    thread::scope(|scope| {
        // If the system has no more threads to give, those that started do the work.
        let helpers: Vec<_> = (1..jobs)
            .map_while(|_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok())
            .collect();
        let own = work();
        let joined =
            helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined
            .chain([own])
            .flatten()
            .min_by_key(|&(position, _)| position)
            .expect("work ends only once it has found something")
    })
}

/// Tries the plan's cases until one fails or the budget is spent. `tick` is called for each.
pub(crate) fn search<P: Puzzle>(
    plan: &Plan<'_, P>,
    subject: &Subject<'_, P::Case>,
    budget: Budget,
    tick: &(dyn Fn() + Sync),
) -> Searched<P::Case> {
    let started = Instant::now();
    let (passed, end) = first_in_order(budget.jobs, |position| {
        // At least one case is tried, however short the time.
        let is_late = position > 0 && budget.time.is_some_and(|time| started.elapsed() >= time);
        if is_late || plan.has_run_dry() || budget.cases.is_some_and(|cases| position >= cases) {
            return Some(End::BudgetSpent);
        }
        let planned = interrupt::check().and_then(|()| plan.case(position));
        tick();
        let trial = planned.transpose()?.and_then(|(case, expected)| plan.referee.judge(subject, &case, expected));
        match trial {
            Ok(trial) if trial.verdict.is_failure() => Some(End::Failure(trial)),
            Ok(trial) => {
                plan.note_pass(&trial.case);
                None
            }
            Err(error) if error.kind() == Kind::Interrupted => Some(End::Interrupted),
            Err(error) => Some(End::Broken(error)),
        }
    });
    Searched { passed, end }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_early_failure_beats_a_quick_later_one() {
        let try_one = |position| {
            if position == 3 {
                thread::sleep(Duration::from_millis(50));
            }
            (position == 3 || position >= 9).then_some(position * 10)
        };
        for jobs in [1, 2, 7] {
            assert_eq!(first_in_order(jobs, try_one), (3, 30));
        }
    }
}
