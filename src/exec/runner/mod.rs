//! Lets many threads run many programs, on a bounded number of slots.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock, Weak};
use std::time::{Duration, Instant};

use super::shared::{self, CHECK_SYNTAX, SHARED_CASES};
use super::slot::Slot;
use super::{
    Bounds, Ending, Failure, Interaction, Isolation, Job, Launch, Program, Recording, Run, Side, Task, WarmRun,
    interaction, os,
};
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

/// A program with its bounds. Dropping it ends its servers.
pub(crate) struct Runner {
    id: u64,
    name: String,
    program: Program,
    bounds: Bounds,
    pool: Arc<Pool>,
    /// What marks the slots whose interpreter it can share, and how many cases it has run there.
    shared_owner: Option<u64>,
    shared_cases: AtomicU64,
}

/// Keeps the idle slots, and their shared interpreters, between one program and the next.
pub(crate) struct KeptSlots {
    _pool: Arc<Pool>,
}

impl KeptSlots {
    pub fn new() -> Self {
        Self { _pool: Pool::shared() }
    }
}

impl Runner {
    /// `name` is for messages.
    pub fn new(name: String, program: Program, bounds: Bounds) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let shared_owner = program.inline.as_ref().map(|inline| shared::owner_id(&inline.interpreter, &bounds));
        Self { id, name, program, bounds, pool: Pool::shared(), shared_owner, shared_cases: 0.into() }
    }

    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    pub fn cold(&self, job: Job, sharing: Sharing) -> Result<Run> {
        let mut task = self.task(job);
        if sharing == Sharing::Alone {
            task.overtime = task.bounds.timing_noise();
        }
        self.in_slot(self.id, sharing, |pooled| pooled.slot.run_cold(task))
    }

    pub fn warm(&self, job: Job) -> Result<WarmRun> {
        if let Some(inline) = self.program.inline.as_ref().filter(|_| self.shares_server(job)) {
            self.shared_cases.fetch_add(1, Ordering::Relaxed);
            return self.in_shared_interpreter(job, &inline.request);
        }
        match &self.program.warm {
            Some((launch, isolation)) => self.in_server(self.id, job, launch, *isolation),
            None => Ok(WarmRun::Impossible),
        }
    }

    /// Whether its next warm start is a fork of an interpreter that serves other programs too.
    pub fn shares_server(&self, job: Job) -> bool {
        self.shared_owner.is_some()
            && job.arguments.is_empty()
            && self.shared_cases.load(Ordering::Relaxed) < SHARED_CASES
    }

    /// Whether a run that failed in that interpreter might have passed in a process of its own.
    pub fn may_fail_by_sharing(&self, run: &Run) -> bool {
        self.program.inline.as_ref().is_none_or(|inline| inline.may_fail_by_sharing(run))
    }

    /// Has the shared interpreter compile the program. `None` if it cannot be asked.
    pub(super) fn check_syntax(&self) -> Result<Option<Run>> {
        let checked = self.in_shared_interpreter(Job::default(), CHECK_SYNTAX.as_ref())?;
        Ok(if let WarmRun::Ran { run, .. } = checked { Some(run) } else { None })
    }

    fn in_shared_interpreter(&self, job: Job, request: &std::ffi::OsStr) -> Result<WarmRun> {
        let interpreter = self.program.inline.as_ref().map(|inline| &inline.interpreter);
        let Some((interpreter, owner)) = interpreter.zip(self.shared_owner) else { return Ok(WarmRun::Impossible) };
        self.in_server(owner, Job { arguments: &[request.to_owned()], ..job }, interpreter, Isolation::Fork)
    }

    fn in_server(&self, owner: u64, job: Job, launch: &Launch, isolation: Isolation) -> Result<WarmRun> {
        if !os::Server::is_supported() {
            return Ok(WarmRun::Impossible);
        }
        self.in_slot(owner, Sharing::Shared, |pooled| {
            if pooled.seat.is_none() {
                pooled.seat = self.pool.take_seat();
            }
            if pooled.seat.is_none() {
                return Ok(WarmRun::NotTried);
            }
            let run = pooled.slot.run_warm(self.task(job), launch, isolation);
            (pooled.owner, pooled.last_warm_run) = (Some(owner), Instant::now());
            run
        })
    }

    /// Starts this program and `peer` cold, each reading what the other writes. The jobs' `stdin` is unused.
    pub fn interact(
        &self,
        job: Job,
        peer: &Self,
        peer_job: Job,
        sharing: Sharing,
        recording: Recording,
    ) -> Result<Interaction> {
        let once = |recording| {
            with_machine(sharing, || {
                let mut own = self.take_slot(self.id)?;
                let mut peers = peer.take_slot(peer.id)?;
                let sides = [(&mut own.slot, self.task(job)), (&mut peers.slot, peer.task(peer_job))];
                let failed = |(side, cause)| if side == Side::Peer { peer.error(cause) } else { self.error(cause) };
                let interaction = interaction::run(sides, recording).map_err(failed)?;
                self.pool.put_back(own);
                self.pool.put_back(peers);
                Ok(interaction)
            })
        };
        let interaction = once(recording)?;
        // Only a recorder counts all that the program prints, which may be what filled the peer's memory.
        let peer_failure = Failure::of(&interaction.peer, &peer.bounds);
        if recording == Recording::Off && matches!(peer_failure, Some(Failure::Memory(_))) {
            let counted = once(Recording::Whole)?;
            if counted.run.ending == Ending::OverOutput {
                return Ok(counted);
            }
        }
        Ok(interaction)
    }

    fn task<'a>(&'a self, job: Job<'a>) -> Task<'a> {
        Task { program: &self.program, job, bounds: self.bounds.for_job(job), overtime: job.overtime, folder: None }
    }

    fn in_slot<T>(
        &self,
        owner: u64,
        sharing: Sharing,
        work: impl FnOnce(&mut PooledSlot) -> io::Result<T>,
    ) -> Result<T> {
        with_machine(sharing, || {
            let mut pooled = self.take_slot(owner)?;
            let value = work(&mut pooled).map_err(|cause| self.error(cause))?;
            self.pool.put_back(pooled);
            Ok(value)
        })
    }

    fn take_slot(&self, owner: u64) -> Result<PooledSlot> {
        self.pool.take(owner).map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::io("run", &self.name, cause)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        lock(&self.pool.idle).retain(|pooled| pooled.owner != Some(self.id));
    }
}

/// An interrupt replaces whatever `work` gives, so that a program which it ended gets no verdict.
fn with_machine<T>(sharing: Sharing, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _shared = (sharing == Sharing::Shared).then(|| MACHINE.read());
    let _alone = (sharing == Sharing::Alone).then(|| MACHINE.write());
    interrupt::check()?;
    let done = work();
    interrupt::check().and(done)
}

const TOOL_BOUNDS: Bounds = Bounds { cpu: Duration::from_secs(120), memory_bytes: 4 << 30, output_bytes: 16 << 20 };

/// Runs a compiler or the like in `folder`, or else in a scratch folder.
pub(super) fn run_tool(launch: Launch, folder: Option<&Path>) -> Result<Run> {
    run_tool_for(TOOL_BOUNDS.cpu, launch, folder)
}

/// The same with its own limit on CPU time.
pub(super) fn run_tool_for(cpu: Duration, launch: Launch, folder: Option<&Path>) -> Result<Run> {
    let name = launch.words.first().map(|word| word.display().to_string()).unwrap_or_default();
    let runner = Runner::new(name, Program { cold: launch, ..Program::default() }, Bounds { cpu, ..TOOL_BOUNDS });
    runner.in_slot(runner.id, Sharing::Shared, |pooled| {
        let scratch = pooled.slot.folder().to_owned();
        pooled.slot.run_cold(Task { folder: Some(folder.unwrap_or(&scratch)), ..runner.task(Job::default()) })
    })
}

struct PooledSlot {
    slot: Slot,
    /// The runner or shared interpreter whose server is in the slot. No other may use it, since the server could watch its files.
    owner: Option<u64>,
    /// Counts its server against the pool's capacity.
    seat: Option<Arc<()>>,
    last_warm_run: Instant,
}

/// Lives as long as any runner does.
struct Pool {
    idle: Mutex<Vec<PooledSlot>>,
    /// Each server holds a clone.
    seats: Arc<()>,
    /// With this many servers, further programs start cold.
    capacity: usize,
}

impl Pool {
    fn shared() -> Arc<Self> {
        let mut shared = lock(&POOL);
        shared.upgrade().unwrap_or_else(|| {
            let cores = crate::threads::cores();
            let capacity = os::room_for_slots((4 * cores).max(32)).max(1);
            let pool = Arc::new(Self { idle: Mutex::default(), seats: Arc::default(), capacity });
            *shared = Arc::downgrade(&pool);
            pool
        })
    }

    fn take(&self, runner: u64) -> io::Result<PooledSlot> {
        let mut idle = lock(&self.idle);
        let owned_by = |owner| idle.iter().rposition(|pooled| pooled.owner == owner);
        if let Some(place) = owned_by(Some(runner)).or_else(|| owned_by(None)) {
            return Ok(idle.swap_remove(place));
        }
        drop(idle);
        Ok(PooledSlot { slot: Slot::new()?, owner: None, seat: None, last_warm_run: Instant::now() })
    }

    /// Room for one more server, if there is some or a stale server can make way.
    fn take_seat(&self) -> Option<Arc<()>> {
        let mut idle = lock(&self.idle);
        if Arc::strong_count(&self.seats) <= self.capacity {
            return Some(self.seats.clone());
        }
        let is_stale = |pooled: &PooledSlot| pooled.owner.is_some() && pooled.last_warm_run.elapsed() >= STALE;
        let place = idle.iter().position(is_stale)?;
        idle.swap_remove(place).seat
    }

    fn put_back(&self, mut pooled: PooledSlot) {
        if !pooled.slot.has_server() {
            pooled.owner = None;
            pooled.seat = None;
        }
        lock(&self.idle).push(pooled);
    }
}

#[cfg(all(test, unix))]
mod tests;
