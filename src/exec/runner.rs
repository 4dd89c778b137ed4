//! Lets many threads run many programs, on a bounded number of slots.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock, Weak};
use std::time::{Duration, Instant};

use super::os::{self, Slot};
use super::{Bounds, Job, Launch, Program, Run, Usage};
use crate::threads::lock;
use crate::{Error, Result, interrupt};

/// Every run holds this for reading, but one that must have the machine to itself.
static MACHINE: RwLock<()> = RwLock::new(());
static POOL: Mutex<Weak<Pool>> = Mutex::new(Weak::new());

/// When slots are scarce, a server that has been idle for this long makes way for another.
const STALE: Duration = Duration::from_secs(2);

/// Whether other programs of ours may run meanwhile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Shared,
    Alone,
}

pub(crate) enum WarmRun {
    /// `startup` is about what a cold start would have added.
    Ran { run: Run, startup: Usage, lost_server: bool },
    /// The case did something that only a cold start can judge.
    Inconclusive,
    /// There is no room for a server now, or the job does not suit one.
    NotTried,
    /// The program cannot start warm.
    Impossible,
}

/// A program with its bounds. Dropping it ends its servers.
pub(crate) struct Runner {
    id: u64,
    name: String,
    program: Program,
    bounds: Bounds,
    pool: Arc<Pool>,
}

impl Runner {
    /// `name` is for messages.
    pub fn new(name: String, program: Program, bounds: Bounds) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), name, program, bounds, pool: Pool::shared() }
    }

    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    pub fn cold(&self, job: Job, sharing: Sharing) -> Result<Run> {
        self.in_slot(sharing, |berth| berth.slot.run_cold(&self.program, job, &self.bounds.for_job(job), None))
    }

    pub fn warm(&self, job: Job) -> Result<WarmRun> {
        if self.program.warm.is_none() {
            return Ok(WarmRun::Impossible);
        }
        self.in_slot(Sharing::Shared, |berth| {
            if berth.owner.is_some_and(|owner| owner != self.id) {
                if berth.last_warm_run.elapsed() < STALE {
                    return Ok(WarmRun::NotTried);
                }
                berth.slot.stop_server();
            }
            let run = berth.slot.run_warm(&self.program, job, &self.bounds.for_job(job));
            (berth.owner, berth.last_warm_run) = (Some(self.id), Instant::now());
            run
        })
    }

    fn in_slot<T>(&self, sharing: Sharing, work: impl FnOnce(&mut Berth) -> io::Result<T>) -> Result<T> {
        let _shared = (sharing == Sharing::Shared).then(|| MACHINE.read());
        let _alone = (sharing == Sharing::Alone).then(|| MACHINE.write());
        interrupt::check()?;
        let done = self.pool.take(self.id).and_then(|mut berth| {
            let value = work(&mut berth)?;
            berth.owner = berth.owner.filter(|_| berth.slot.has_server());
            lock(&self.pool.idle).push(berth);
            Ok(value)
        });
        interrupt::check()?;
        done.map_err(|cause| Error::io("run", &self.name, cause))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        lock(&self.pool.idle).retain(|berth| berth.owner != Some(self.id));
    }
}

/// Runs a compiler or the like in our own folder, where the user's relative paths mean what they say.
pub(super) fn run_tool(launch: Launch) -> Result<Run> {
    let bounds = Bounds { cpu: Duration::from_secs(120), memory_bytes: 4 << 30, output_bytes: 16 << 20 };
    let name = launch.words.first().map(|word| word.display().to_string()).unwrap_or_default();
    let runner = Runner::new(name, Program { cold: launch, ..Program::default() }, bounds);
    let folder = std::env::current_dir().map_err(|cause| Error::io("find", Path::new("the current folder"), cause))?;
    runner
        .in_slot(Sharing::Shared, |berth| berth.slot.run_cold(&runner.program, Job::default(), &bounds, Some(&folder)))
}

struct Berth {
    slot: Slot,
    /// The runner whose server is in the slot.
    owner: Option<u64>,
    last_warm_run: Instant,
}

/// Lives as long as any runner does.
struct Pool {
    idle: Mutex<Vec<Berth>>,
    /// With this many slots idle, programs borrow each other's and start cold.
    capacity: usize,
}

impl Pool {
    fn shared() -> Arc<Self> {
        let mut shared = lock(&POOL);
        shared.upgrade().unwrap_or_else(|| {
            let cores = crate::threads::cores();
            let capacity = os::room_for_slots((4 * cores).max(32)).max(1);
            let pool = Arc::new(Self { idle: Mutex::default(), capacity });
            *shared = Arc::downgrade(&pool);
            pool
        })
    }

    fn take(&self, runner: u64) -> io::Result<Berth> {
        let mut idle = lock(&self.idle);
        let owned_by = |owner| idle.iter().rposition(|berth| berth.owner == owner);
        let stalest = || (0..idle.len()).min_by_key(|&index| idle[index].last_warm_run);
        let place = owned_by(Some(runner)).or_else(|| owned_by(None));
        if let Some(place) = place.or_else(|| stalest().filter(|_| idle.len() >= self.capacity)) {
            return Ok(idle.swap_remove(place));
        }
        drop(idle);
        Ok(Berth { slot: Slot::new()?, owner: None, last_warm_run: Instant::now() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::Ending;

    fn shell(command: &str) -> Runner {
        let program = Program { cold: Launch::default().with(["/bin/sh", "-c", command]), ..Program::default() };
        let bounds = Bounds { cpu: Duration::from_secs(30), memory_bytes: 64 << 20, output_bytes: 1000 };
        Runner::new("sh".into(), program, bounds)
    }

    #[test]
    fn only_this_runs_files_are_collected() {
        let runner = shell("read n; [ $n = 0 ] || for f in out ../up sub/out; do head -c $n /dev/zero > $f; done");
        let collect = &["out", "../up", "sub/out"];
        let run = |stdin| runner.cold(Job { stdin, collect, ..Job::default() }, Sharing::Shared).unwrap();
        assert_eq!(run(b"2").collected, vec![Some(vec![0; 2]); 3]);
        assert_eq!(run(b"0").collected, [None, None, None]);
        let flood = run(b"5000");
        assert_eq!((flood.ending, flood.collected), (Ending::OverOutput, vec![Some(vec![0; 1000]); 3]));
    }

    #[test]
    fn a_job_may_tighten_the_time_limit() {
        let job = Job { cpu_limit: Some(Duration::from_millis(20)), ..Job::default() };
        let run = shell("while :; do :; done").cold(job, Sharing::Shared).unwrap();
        assert!(run.ending.is_timeout() && run.usage.cpu < Duration::from_secs(20), "{run:?}");
    }

    fn run(command: &str, stdin: &[u8]) -> Run {
        let program = Program { cold: Launch::default().with(["/bin/sh", "-c", command]), ..Program::default() };
        let bounds = Bounds { cpu: Duration::from_secs(30), memory_bytes: 64 << 20, output_bytes: 64 << 20 };
        // A slot from the pool could be older than the test's own memory.
        let mut slot = Slot::new().unwrap();
        slot.run_cold(&program, Job { stdin, ..Job::default() }, &bounds, None).unwrap()
    }

    #[test]
    fn peak_memory_is_the_programs_own_under_a_large_parent() {
        let one_block = vec![1_u8; 100 << 20];
        let small_blocks: Vec<_> = (0..50_000).map(|_| vec![1_u8; 1000]).collect();
        let peak_kib = run(":", b"").usage.peak_kib;
        std::hint::black_box((one_block, small_blocks));
        assert!((100..10 << 10).contains(&peak_kib), "{peak_kib} KiB");
    }

    #[test]
    fn a_large_input_may_be_copied_to_both_streams_or_ignored() {
        let input: Vec<u8> = (0..5 << 20).map(|index| (index % 251) as u8).collect();
        let copied = run("tee /dev/stderr", &input);
        assert!(copied.stdout == input);
        assert!(copied.stderr.len() < 100_000 && copied.stderr.ends_with(&input[input.len() - 1000..]));
        assert_eq!(run(":", &input).ending, Ending::Exited(0));
    }
}
