//! Runs a program and its peer, each reading what the other writes.
//!
//! We keep a copy of each side's pipe ends until its ending is recorded. The other side therefore
//! cannot end first by reacting to it, and is never killed for writing to a closed pipe.

use std::convert::Infallible;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::exchange::{Exchange, Recorder, Recording, Side};
use super::os::{Activity, Monitor, ProcessTree};
use super::slot::Slot;
use super::{Ending, Failure, Run, Task};
use crate::threads::lock;

/// Both sides are stuck once they have been blocked on their pipes for this long.
const BLOCKED_TIME: Duration = Duration::from_millis(50);
/// The same, where all we know is that they use no CPU time.
const IDLE_TIME: Duration = Duration::from_millis(200);
/// How long a program may go on once its peer has rejected it or failed.
const GRACE: Duration = Duration::from_millis(100);
/// The same once its peer has passed a limit, counted from the last time that the program printed.
const FLOOD_PAUSE: Duration = Duration::from_millis(500);
/// A program that prints this much to a peer that has stopped answering is flooding it.
const FLOOD_BYTES: u64 = 1 << 20;
/// The exit statuses with which interactors accept.
const ACCEPTING: [Ending; 2] = [Ending::Exited(0), Ending::Exited(42)];

#[derive(Debug, Clone)]
pub(crate) struct Interaction {
    /// If the peer ended first and did not accept, the program may have been stopped as `OverWall`.
    pub run: Run,
    pub peer: Run,
    /// The side that ended first.
    pub first: Side,
    /// Whether the program was stopped, as `OverWall`, while each side waited for the other.
    pub deadlock: bool,
    /// Empty unless it was recorded.
    pub exchange: Exchange,
}

/// What one side's thread last saw of it.
#[derive(Default)]
struct Status {
    /// Our copy of its standard output.
    stdout: Option<PipeWriter>,
    cpu: Duration,
    kept_waiting: Duration,
    idle: Option<Idle>,
}

/// A span in which a side used no CPU time.
#[derive(Clone, Copy)]
struct Idle {
    activity: Activity,
    since: Instant,
    until: Instant,
}

#[derive(Default)]
struct State {
    sides: [Status; 2],
    first: Option<Side>,
    is_stuck: bool,
    is_relayed: bool,
    stop_program_at: Option<Instant>,
    /// The recorder of an exchange that must stay short.
    brief: Option<Arc<Mutex<Recorder>>>,
    /// How much of the program's output a relay has seen, or else how much its peer left unread.
    printed: Arc<AtomicU64>,
    /// Once the peer has passed a limit, `printed` as it was then and as it was last seen.
    printed_since_peers_limit: Option<(u64, u64)>,
}

/// An error comes with the side that it belongs to.
pub(super) fn run(
    [(slot, task), (peer_slot, peer_task)]: [(&mut Slot, Task); 2],
    recording: Recording,
) -> Result<Interaction, (Side, io::Error)> {
    let recorder = (recording != Recording::Off).then(Arc::<Mutex<Recorder>>::default);
    let (relay_running, relays) = mpsc::channel();
    let printed = Arc::<AtomicU64>::default();
    let pipe =
        |from, meter| channel(from, recorder.clone(), meter, relay_running.clone()).map_err(|cause| (from, cause));
    let (peer_stdin, stdout) = pipe(Side::Program, Meter { bytes: printed.clone(), limit: task.bounds.output_bytes })?;
    let (stdin, peer_stdout) = pipe(Side::Peer, Meter { bytes: Arc::default(), limit: u64::MAX })?;
    drop(relay_running);

    let brief = if recording == Recording::IfShort { recorder.clone() } else { None };
    let state = Mutex::new(State { brief, printed, is_relayed: recorder.is_some(), ..State::default() });
    // The peer must outlast a program that sleeps.
    let patience = task.bounds.wall();
    let (mut run, peer) = thread::scope(|scope| {
        let state = &state;
        let peer = move || run_side(Side::Peer, peer_slot, peer_task, (peer_stdin, peer_stdout), patience, state);
        let peer = thread::Builder::new().spawn_scoped(scope, peer).map_err(|cause| (Side::Peer, cause))?;
        let run = run_side(Side::Program, slot, task, (stdin, stdout), Duration::ZERO, state);
        let peer = peer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((run.map_err(|cause| (Side::Program, cause))?, peer.map_err(|cause| (Side::Peer, cause))?))
    })?;

    lock(&state).sides.iter_mut().for_each(|status| status.stdout = None);
    // Only a process that could not be killed keeps a relay running.
    let _ = relays.recv_timeout(Duration::from_secs(5));
    let exchange = recorder.map(|recorder| std::mem::take(&mut *lock(&recorder)).finish()).unwrap_or_default();
    let state = lock(&state);
    let mut first = state.first.unwrap_or(Side::Program);
    let printed = state.printed.load(Relaxed);
    let had_rejected =
        first == Side::Peer && state.printed_since_peers_limit.is_none() && !ACCEPTING.contains(&peer.ending);
    if printed > task.bounds.output_bytes && !had_rejected {
        run.ending = Ending::OverOutput;
        first = Side::Program;
    } else if state.printed_since_peers_limit.is_some_and(|(then, _)| printed - then >= FLOOD_BYTES)
        && run.ending == Ending::OverCpu
    {
        first = Side::Program;
    }
    let deadlock = state.is_stuck && first == Side::Program && run.ending == Ending::OverWall;
    Ok(Interaction { run, peer, first, deadlock, exchange })
}

/// Counts the bytes that a relay reads. It passes none on beyond the limit.
struct Meter {
    bytes: Arc<AtomicU64>,
    limit: u64,
}

/// A plain pipe, or two with a recording relay between them, which holds `running` until it ends.
fn channel(
    from: Side,
    recorder: Option<Arc<Mutex<Recorder>>>,
    meter: Meter,
    running: mpsc::Sender<Infallible>,
) -> io::Result<(PipeReader, PipeWriter)> {
    let (mut source, writer) = io::pipe()?;
    let Some(recorder) = recorder else { return Ok((source, writer)) };
    let (reader, mut sink) = io::pipe()?;
    thread::Builder::new().spawn(move || {
        let (_running, mut buffer) = (running, [0; 16 << 10]);
        loop {
            match source.read(&mut buffer) {
                Ok(count @ 1..) => {
                    // Recorded before it is passed on, so that a reply can only come after it.
                    lock(&recorder).add(from, &buffer[..count]);
                    if meter.bytes.fetch_add(count as u64, Relaxed) <= meter.limit {
                        let _ = sink.write_all(&buffer[..count]);
                    }
                }
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    })?;
    Ok((reader, writer))
}

fn run_side(
    side: Side,
    slot: &mut Slot,
    task: Task,
    (mut stdin, stdout): (PipeReader, PipeWriter),
    patience: Duration,
    state: &Mutex<State>,
) -> io::Result<Run> {
    let started = slot.start(task, Some((&stdin, &stdout)));
    lock(state).sides[side as usize].stdout = Some(stdout);
    let (mut last_sample, mut held_up) = (Instant::now(), patience);
    let run = started.and_then(|mut monitor| {
        slot.wait(&mut monitor, &mut |monitor, tree| {
            let mut state = lock(state);
            state.note(side, monitor, tree);
            let elapsed = std::mem::replace(&mut last_sample, Instant::now()).elapsed();
            // A peer that sleeps is left to run into its own wall limit.
            if side == Side::Program && state.activities() == [Activity::Blocked, Activity::Sleeping] {
                held_up += elapsed;
            }
            let other = &state.sides[1 - side as usize];
            monitor.excused = held_up.saturating_add(other.cpu + other.kept_waiting);
            match side {
                Side::Program if state.printed.load(Relaxed) > task.bounds.output_bytes => Some(Ending::OverOutput),
                Side::Program => state.program_must_stop().then_some(Ending::OverWall),
                Side::Peer => None,
            }
        })?;
        // Before a kill, which the other side may notice.
        lock(state).first.get_or_insert(side);
        slot.finish(task, monitor)
    });

    let mut state = lock(state);
    let is_first = *state.first.get_or_insert(side) == side;
    let failure = run.as_ref().ok().and_then(|run| Failure::of(run, &task.bounds));
    if side == Side::Peer && is_first && matches!(failure, Some(Failure::Time(_) | Failure::Memory(_))) {
        // The program may be the cause. With its input left open, one that takes turns now waits, and a flood goes on.
        let printed = state.printed.load(Relaxed);
        state.printed_since_peers_limit = Some((printed, printed));
        state.stop_program_at = Some(Instant::now() + FLOOD_PAUSE);
    } else {
        if side == Side::Peer && !run.as_ref().is_ok_and(|run| ACCEPTING.contains(&run.ending)) {
            state.stop_program_at = Some(Instant::now() + GRACE);
        }
        state.sides[side as usize].stdout = None;
    }
    state.sides[side as usize].idle = None;
    if is_first {
        let unread = if side == Side::Peer && !state.is_relayed { state.printed.clone() } else { Arc::default() };
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 16 << 10];
            while let Ok(count @ 1..) = stdin.read(&mut buffer) {
                unread.fetch_add(count as u64, Relaxed);
            }
        })?;
    }
    run
}

impl State {
    fn note(&mut self, side: Side, monitor: &Monitor, tree: &dyn ProcessTree) {
        let (status, now) = (&mut self.sides[side as usize], Instant::now());
        let activity = if status.cpu == monitor.usage.cpu { tree.activity() } else { Activity::Running };
        let since = status.idle.filter(|idle| idle.activity == activity).map_or(now, |idle| idle.since);
        status.idle = (activity != Activity::Running).then_some(Idle { activity, since, until: now });
        (status.cpu, status.kept_waiting) = (monitor.usage.cpu, status.kept_waiting.max(tree.time_kept_waiting()));
    }

    fn activities(&self) -> [Activity; 2] {
        self.sides.each_ref().map(|status| status.idle.map_or(Activity::Running, |idle| idle.activity))
    }

    fn program_must_stop(&mut self) -> bool {
        let printed = self.printed.load(Relaxed);
        if let Some((_, last_seen)) = &mut self.printed_since_peers_limit
            && std::mem::replace(last_seen, printed) < printed
        {
            self.stop_program_at = Some(Instant::now() + FLOOD_PAUSE);
        }
        if self.first.is_some() {
            return self.stop_program_at.is_some_and(|time| time < Instant::now());
        } else if self.brief.as_ref().is_some_and(|recorder| lock(recorder).has_many_messages()) {
            return true;
        }
        let are_blocked = self.activities() == [Activity::Blocked; 2];
        let both_idle = match self.sides.each_ref().map(|status| status.idle) {
            [Some(one), Some(other)] => one.until.min(other.until).duration_since(one.since.max(other.since)),
            _ => Duration::ZERO,
        };
        let are_idle = both_idle >= if are_blocked { BLOCKED_TIME } else { IDLE_TIME };
        self.is_stuck = are_idle && !self.activities().contains(&Activity::Sleeping);
        if self.is_stuck && self.sides.iter().any(|status| status.stdout.is_some()) {
            // A side may have closed its output on purpose, and our copy hides that from the other.
            self.sides.iter_mut().for_each(|status| (status.stdout, status.idle) = (None, None));
            return false;
        }
        are_blocked && both_idle >= 3 * BLOCKED_TIME
    }
}
