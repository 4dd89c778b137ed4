//! Decides how each case starts, and when a result needs more runs before it counts.
//!
//! A cold start defines the truth, and only a run with nothing beside it can time out. A case
//! spends its time limit at most twice, unless it misses that narrowly. [`Rigor::Bulk`] relaxes both.

use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use super::{Bounds, Ending, Interaction, Job, Recording, Run, Runner, Sharing, Usage, WarmRun};
use crate::{Error, Result};

/// After `n` wasted warm starts in a row, the next `2^(n-1) - 1` cases start cold, up to this `n`.
const MOST_STRIKES: u32 = 9;
/// A warm run that needs confirming is not held against warm starts if it adds only this much.
const NEGLIGIBLE: Duration = Duration::from_millis(20);
/// A run that takes longer is not repeated merely to check on warm starts.
const QUICK: Duration = Duration::from_millis(200);
/// How unlikely a row of cold passes must be by chance, for the warm start to take the blame.
const CHANCE: f64 = 0.002;

/// How many more runs must time out, once one has missed the limit by no more than timing noise.
const NEAR_MISS_REPEATS: usize = 3;

/// In bulk, a program with a server of its own starts this many cases cold: most that fail have done so by then.
const COLD_CASES_IN_BULK: u64 = 4;
/// In bulk, a run goes on for this part of its limit more. One that ends meanwhile may only have been slowed by others.
const OVERTIME_IN_BULK: u32 = 8;

/// Warm passes in shared interpreters, of all programs together. One sample of them checks those interpreters.
static SHARED_PASSES: AtomicU64 = AtomicU64::new(0);

/// Runs one program. Tests put a mock in place of processes.
pub(crate) trait Executor: Any + Send + Sync {
    fn bounds(&self) -> &Bounds;
    fn cold(&self, job: Job, sharing: Sharing) -> Result<Run>;
    fn warm(&self, job: Job) -> Result<WarmRun>;
    /// Whether the job would start warm in an interpreter that serves other programs too.
    fn shares_server(&self, _job: Job) -> bool {
        false
    }
    /// Whether a run that failed in such an interpreter might have passed in a process of its own.
    fn may_fail_by_sharing(&self, _run: &Run) -> bool {
        true
    }
    /// Starts it cold, joined to a peer of its own kind.
    fn interact(
        &self,
        job: Job,
        peer: &dyn Executor,
        peer_job: Job,
        sharing: Sharing,
        recording: Recording,
    ) -> Result<Interaction>;
}

impl Executor for Runner {
    fn bounds(&self) -> &Bounds {
        self.bounds()
    }

    fn cold(&self, job: Job, sharing: Sharing) -> Result<Run> {
        self.cold(job, sharing)
    }

    fn warm(&self, job: Job) -> Result<WarmRun> {
        self.warm(job)
    }

    fn shares_server(&self, job: Job) -> bool {
        self.shares_server(job)
    }

    fn may_fail_by_sharing(&self, run: &Run) -> bool {
        self.may_fail_by_sharing(run)
    }

    fn interact(
        &self,
        job: Job,
        peer: &dyn Executor,
        peer_job: Job,
        sharing: Sharing,
        recording: Recording,
    ) -> Result<Interaction> {
        let peer = (peer as &dyn Any).downcast_ref().ok_or_else(|| Error::new("a program's peer must be a program"))?;
        self.interact(job, peer, peer_job, sharing, recording)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Warm,
    Cold,
}

impl Start {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Warm => "warm",
            Self::Cold => "cold",
        }
    }
}

/// How sure a result must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rigor {
    /// One run, whose result only guides a search.
    Screen,
    /// A warm failure is run again cold, and that run counts.
    Repeat,
    /// Also, a failure that does not repeat counts, and some warm passes are checked cold.
    Verdict,
    /// For many programs with few cases each: a run is repeated only where its start or its neighbours may have
    /// decided it, and never has the machine to itself.
    Bulk,
}

/// The run that counts.
pub(crate) struct Confirmed {
    pub run: Run,
    pub start: Start,
    /// Whether it is a failure, and another run of the same case passed.
    pub is_flaky: bool,
}

/// Says whether a run is a pass.
type Passes<'a> = &'a mut dyn FnMut(&Run) -> Result<bool>;

pub(crate) struct Confirmer {
    pub executor: Box<dyn Executor>,
    always_cold: AtomicBool,
    strikes: AtomicU32,
    cold_turns: AtomicU32,
    warm_passes: AtomicU64,
    cases_in_bulk: AtomicU64,
    /// How many cases in a row have timed out.
    timeouts: AtomicU32,
}

impl Confirmer {
    pub fn new(executor: impl Executor + 'static, always_cold: bool) -> Self {
        Self {
            executor: Box::new(executor),
            always_cold: always_cold.into(),
            strikes: 0.into(),
            cold_turns: 0.into(),
            warm_passes: 0.into(),
            cases_in_bulk: 0.into(),
            timeouts: 0.into(),
        }
    }

    /// A job with a time limit of its own is not run again for passing that.
    pub fn run(&self, job: Job, rigor: Rigor, passes: Passes<'_>) -> Result<Confirmed> {
        if rigor == Rigor::Bulk {
            return self.run_in_bulk(job, passes);
        }
        let is_shared = self.executor.shares_server(job);
        let confirms_timeouts = rigor != Rigor::Screen && job.cpu_limit.is_none();
        // A program that keeps timing out goes straight to the run that decides.
        let is_slow = confirms_timeouts && self.timeouts.load(Relaxed) >= 2;
        let mut sharing = if is_slow { Sharing::Alone } else { Sharing::Shared };
        if !is_slow && self.is_warm_turn() {
            match self.executor.warm(job)? {
                WarmRun::Ran { run, .. }
                    if rigor == Rigor::Screen || (run.ending.is_timeout() && !confirms_timeouts) =>
                {
                    return Ok(Confirmed { run, start: Start::Warm, is_flaky: false });
                }
                WarmRun::Ran { run, .. } if run.ending.is_timeout() => {
                    self.note_warm_start(true);
                    sharing = Sharing::Alone;
                }
                WarmRun::Ran { run, startup, lost_server } => {
                    // A program could misreport its own CPU time from within its server, but not the wall time.
                    let is_close =
                        self.is_close_to_a_limit(run.usage, startup) || run.wall > self.executor.bounds().cpu;
                    let passed = !is_close && passes(&run)?;
                    self.note_warm_start(lost_server || (!passed && run.usage.cpu > startup.cpu + NEGLIGIBLE));
                    let is_own_failure =
                        !is_close && !lost_server && matches!(run.ending, Ending::Exited(_) | Ending::Signaled(_));
                    if passed {
                        self.timeouts.store(0, Relaxed);
                        let count = if is_shared { &SHARED_PASSES } else { &self.warm_passes };
                        return self.check_pass(job, run, rigor, count.fetch_add(1, Relaxed) + 1, passes);
                    } else if is_own_failure && is_shared && !self.executor.may_fail_by_sharing(&run) {
                        return Ok(Confirmed { run, start: Start::Warm, is_flaky: false });
                    } else if rigor == Rigor::Verdict && is_own_failure {
                        return self.check_failure(job, run, passes);
                    }
                }
                WarmRun::Inconclusive => self.note_warm_start(true),
                WarmRun::Impossible => self.always_cold.store(true, Relaxed),
                WarmRun::NotTried => {}
            }
        }
        self.cold(job, sharing, confirms_timeouts)
    }

    fn run_in_bulk(&self, job: Job, passes: Passes<'_>) -> Result<Confirmed> {
        let limit = self.executor.bounds().for_job(job).cpu;
        let job = Job { overtime: limit / OVERTIME_IN_BULK, ..job };
        let is_near_miss = |run: &Run| run.ending == Ending::OverCpu && run.usage.cpu <= limit + job.overtime;
        let is_shared = self.executor.shares_server(job);
        let is_worth_a_server = self.cases_in_bulk.fetch_add(1, Relaxed) >= COLD_CASES_IN_BULK;
        if (is_shared || is_worth_a_server) && self.is_warm_turn() {
            match self.executor.warm(job)? {
                WarmRun::Ran { run, startup, lost_server } => {
                    let is_faithful = is_shared && !self.executor.may_fail_by_sharing(&run);
                    let stands = if run.ending.is_timeout() {
                        !is_near_miss(&run) && (is_faithful || !is_shared)
                    } else if self.is_close_to_a_limit(run.usage, startup) {
                        false
                    } else {
                        is_faithful || (run.wall <= limit && passes(&run)?)
                    };
                    self.note_warm_start(lost_server || !stands);
                    if stands {
                        return Ok(Confirmed { run, start: Start::Warm, is_flaky: false });
                    }
                }
                WarmRun::Inconclusive => self.note_warm_start(true),
                WarmRun::Impossible => self.always_cold.store(true, Relaxed),
                WarmRun::NotTried => {}
            }
        }
        let mut run = self.executor.cold(job, Sharing::Shared)?;
        for _ in 0..NEAR_MISS_REPEATS {
            if is_near_miss(&run) {
                run = self.executor.cold(job, Sharing::Shared)?;
            }
        }
        Ok(Confirmed { run, start: Start::Cold, is_flaky: false })
    }

    fn cold(&self, job: Job, sharing: Sharing, confirms_timeouts: bool) -> Result<Confirmed> {
        let mut run = self.executor.cold(job, sharing)?;
        if confirms_timeouts && run.ending.is_timeout() && sharing == Sharing::Shared {
            run = self.executor.cold(job, Sharing::Alone)?;
        }
        if confirms_timeouts {
            for _ in 0..NEAR_MISS_REPEATS {
                if self.is_near_miss(&run) {
                    run = self.executor.cold(job, Sharing::Alone)?;
                }
            }
        }
        if !run.ending.is_timeout() {
            self.timeouts.store(0, Relaxed);
        } else if confirms_timeouts {
            self.timeouts.fetch_add(1, Relaxed);
        }
        Ok(Confirmed { run, start: Start::Cold, is_flaky: false })
    }

    /// A run with the machine to itself goes on past the limit, so a slow one is told from one that nearly made it.
    fn is_near_miss(&self, run: &Run) -> bool {
        let bounds = self.executor.bounds();
        run.ending == Ending::OverCpu && (bounds.cpu..=bounds.cpu + bounds.timing_noise()).contains(&run.usage.cpu)
    }

    /// Checks warm passes 1, 2, 4, 16, 64 and so on against a cold start, and goes cold if that fails.
    fn check_pass(&self, job: Job, warm: Run, rigor: Rigor, number: u64, passes: Passes<'_>) -> Result<Confirmed> {
        let is_due = number == 2 || (number.is_power_of_two() && number.trailing_zeros().is_multiple_of(2));
        if rigor == Rigor::Verdict && is_due && warm.usage.cpu < QUICK {
            let cold = self.cold(job, Sharing::Shared, job.cpu_limit.is_none())?;
            if !passes(&cold.run)? {
                self.always_cold.store(true, Relaxed);
                let is_flaky = !cold.run.ending.is_timeout() && passes(&self.executor.cold(job, Sharing::Shared)?)?;
                return Ok(Confirmed { is_flaky, ..cold });
            }
        }
        Ok(Confirmed { run: warm, start: Start::Warm, is_flaky: false })
    }

    /// A warm failure stands unless the warm start is shown to cause it: the case often fails warm,
    /// and passes cold more times in a row than chance would allow at that rate.
    fn check_failure(&self, job: Job, warm: Run, passes: Passes<'_>) -> Result<Confirmed> {
        let cold = self.cold(job, Sharing::Shared, job.cpu_limit.is_none())?;
        if !passes(&cold.run)? {
            return Ok(cold);
        }
        let (tries, mut failures) = (if warm.usage.cpu < QUICK { 12 } else { 3 }, 0);
        for _ in 0..tries {
            failures += match self.executor.warm(job)? {
                WarmRun::Ran { run, .. } => u32::from(!passes(&run)?),
                _ => 0,
            };
        }
        if failures < (tries / 4).max(2) {
            return Ok(Confirmed { run: warm, start: Start::Warm, is_flaky: true });
        }
        let passing_rate = 1.0 - f64::from(failures + 1) / f64::from(tries + 2);
        for _ in 1..CHANCE.log(passing_rate).ceil() as u32 {
            let again = self.cold(job, Sharing::Shared, job.cpu_limit.is_none())?;
            if !passes(&again.run)? {
                return Ok(Confirmed { is_flaky: true, ..again });
            }
        }
        self.always_cold.store(true, Relaxed);
        Ok(cold)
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
        let bounds = self.executor.bounds();
        let cold_kib = warm.peak_kib + warm.peak_kib / 16 + startup.peak_kib + 2048;
        warm.cpu * 3 / 2 + startup.cpu > bounds.cpu || cold_kib > bounds.memory_bytes / 1024
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    const BOUNDS: Bounds = Bounds { cpu: Duration::from_secs(2), memory_bytes: 1 << 30, output_bytes: 1 << 20 };

    /// Takes each of these times in turn, in milliseconds.
    struct Timed(Mutex<std::vec::IntoIter<u64>>);

    impl Executor for Timed {
        fn bounds(&self) -> &Bounds {
            &BOUNDS
        }

        fn cold(&self, job: Job, sharing: Sharing) -> Result<Run> {
            assert!(job.overtime.is_zero() || sharing == Sharing::Shared, "a run in bulk idles no other core");
            let cpu = Duration::from_millis(self.0.lock().unwrap().next().expect("no more runs are needed"));
            let ending = if cpu > BOUNDS.cpu { Ending::OverCpu } else { Ending::Exited(0) };
            let usage = Usage { cpu, peak_kib: 0 };
            Ok(Run { ending, stdout: Vec::new(), stderr: Vec::new(), wall: cpu, usage, collected: Vec::new() })
        }

        fn warm(&self, _: Job) -> Result<WarmRun> {
            Ok(WarmRun::Impossible)
        }

        fn interact(&self, _: Job, _: &dyn Executor, _: Job, _: Sharing, _: Recording) -> Result<Interaction> {
            unreachable!("it has no peer")
        }
    }

    #[test]
    fn a_timeout_near_the_limit_must_repeat() {
        let ending = |times: &[u64]| {
            let confirmer = Confirmer::new(Timed(Mutex::new(Vec::from(times).into_iter())), true);
            confirmer.run(Job::default(), Rigor::Verdict, &mut |_| Ok(true)).unwrap().run.ending
        };
        assert_eq!(ending(&[2010, 2100, 2050, 1700]), Ending::Exited(0));
        assert_eq!(ending(&[2010, 2100, 2100, 2100, 2100]), Ending::OverCpu);
        assert_eq!(ending(&[2010, 2510]), Ending::OverCpu);
    }

    #[test]
    fn in_bulk_only_a_narrow_timeout_is_repeated() {
        let ending = |times: &[u64]| {
            let confirmer = Confirmer::new(Timed(Mutex::new(Vec::from(times).into_iter())), true);
            confirmer.run(Job::default(), Rigor::Bulk, &mut |_| Ok(true)).unwrap().run.ending
        };
        assert_eq!(ending(&[2260]), Ending::OverCpu);
        assert_eq!(ending(&[2100, 2200, 1900]), Ending::Exited(0));
        assert_eq!(ending(&[2100, 2100, 2100, 2100]), Ending::OverCpu);
    }
}
