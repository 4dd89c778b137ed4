//! Decides how each case starts, and when a result needs a second run.
//!
//! A cold start defines the truth, and only a run with nothing beside it can time out. No case
//! spends its time limit more than twice.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use super::Start;
use crate::Result;
use crate::exec::{Job, Run, Runner, Sharing, Usage, WarmRun};

/// After `n` wasted warm starts in a row, the next `2^(n-1) - 1` cases start cold, up to this `n`.
const MOST_STRIKES: u32 = 9;
/// A warm run that needs confirming is not held against warm starts if it adds only this much.
const NEGLIGIBLE: Duration = Duration::from_millis(20);

pub(super) struct Confirmer {
    pub runner: Runner,
    always_cold: AtomicBool,
    strikes: AtomicU32,
    cold_turns: AtomicU32,
    /// How many cases in a row have timed out.
    timeouts: AtomicU32,
}

impl Confirmer {
    pub fn new(runner: Runner, always_cold: bool) -> Self {
        Self { runner, always_cold: always_cold.into(), strikes: 0.into(), cold_turns: 0.into(), timeouts: 0.into() }
    }

    /// The run that counts. `accept` says whether a warm run may stand without a cold one.
    pub fn run(&self, job: Job, accept: impl FnOnce(&Run) -> Result<bool>) -> Result<(Run, Start)> {
        // A program that keeps timing out goes straight to the run that decides.
        let mut sharing = if self.timeouts.load(Relaxed) >= 2 { Sharing::Alone } else { Sharing::Shared };
        if sharing == Sharing::Shared && self.is_warm_turn() {
            match self.runner.warm(job)? {
                WarmRun::Ran { run, .. } if run.ending.is_timeout() => {
                    self.note_warm_start(true);
                    sharing = Sharing::Alone;
                }
                WarmRun::Ran { run, startup, lost_server } => {
                    let is_close = self.is_close_to_a_limit(run.usage, startup);
                    let stands = !is_close && accept(&run)?;
                    let was_costly = run.usage.cpu > startup.cpu + NEGLIGIBLE;
                    self.note_warm_start(lost_server || (!stands && was_costly));
                    if stands {
                        self.timeouts.store(0, Relaxed);
                        return Ok((run, Start::Warm));
                    }
                }
                WarmRun::Inconclusive => self.note_warm_start(true),
                WarmRun::Impossible => self.always_cold.store(true, Relaxed),
                WarmRun::NotTried => {}
            }
        }
        let mut run = self.runner.cold(job, sharing)?;
        if run.ending.is_timeout() && sharing == Sharing::Shared {
            run = self.runner.cold(job, Sharing::Alone)?;
        }
        if run.ending.is_timeout() {
            self.timeouts.fetch_add(1, Relaxed);
        } else {
            self.timeouts.store(0, Relaxed);
        }
        Ok((run, Start::Cold))
    }

    fn is_warm_turn(&self) -> bool {
        !self.always_cold.load(Relaxed)
            && self.cold_turns.fetch_update(Relaxed, Relaxed, |turns| turns.checked_sub(1)).is_err()
    }

    fn note_warm_start(&self, was_wasted: bool) {
        if was_wasted {
            let earlier_strikes = self.strikes.fetch_add(1, Relaxed).min(MOST_STRIKES - 1);
            self.cold_turns.store((1 << earlier_strikes) - 1, Relaxed);
        } else {
            self.strikes.store(0, Relaxed);
        }
    }

    /// Whether a cold start, which pays for starting and has no compiled library code, might pass one.
    fn is_close_to_a_limit(&self, warm: Usage, startup: Usage) -> bool {
        let bounds = self.runner.bounds();
        let cold_kib = warm.peak_kib + warm.peak_kib / 16 + startup.peak_kib + 2048;
        warm.cpu * 3 / 2 + startup.cpu > bounds.cpu || cold_kib > bounds.memory_bytes / 1024
    }
}
