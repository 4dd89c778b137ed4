//! Holds a running program to its bounds.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Exit, Process, ProcessTree};
use crate::exec::{Bounds, Ending, Run, Usage};
use crate::interrupt;

/// How often usage is sampled. A program can touch some 20 MB in this time.
const TICK: Duration = Duration::from_millis(10);
/// A sample costs a tenth of a tick, so a program that is this far from its bounds, as a compiler is, gets fewer.
const FAR_CPU: Duration = Duration::from_secs(60);
const FAR_MEMORY_BYTES: u64 = 2 << 30;
const TICKS_WHEN_FAR: u32 = 10;
/// The least that a pipe holds on Linux and macOS.
const PIPE_BYTES: u64 = 16 << 10;

/// Called after each sample. The ending that it returns stops the program.
pub(in crate::exec) type OnSample<'a> = &'a mut dyn FnMut(&mut Monitor, &dyn ProcessTree) -> Option<Ending>;

pub(in crate::exec) struct Monitor {
    bounds: Bounds,
    /// Files that count against the output limit.
    files: Vec<PathBuf>,
    /// The most that any sample has shown.
    pub usage: Usage,
    /// CPU time that samples include but that earlier cases used.
    pub earlier_cpu: Duration,
    /// Time that does not count against the wall limit.
    pub excused: Duration,
    /// CPU time past the limit for which the program is not stopped, though it has failed.
    pub overtime: Duration,
    /// Why the program must be stopped.
    pub stopped: Option<Ending>,
    started: Instant,
    wall: Duration,
}

impl Monitor {
    pub fn new(bounds: Bounds, files: Vec<PathBuf>) -> Self {
        Self {
            bounds,
            files,
            usage: Usage::default(),
            earlier_cpu: Duration::ZERO,
            excused: Duration::ZERO,
            overtime: Duration::ZERO,
            stopped: None,
            started: Instant::now(),
            wall: Duration::ZERO,
        }
    }

    /// Call this just before the program starts.
    pub fn start_clock(&mut self) {
        self.started = Instant::now();
    }

    /// Returns when the program has ended or must be stopped. An interrupt is an error.
    pub fn wait(&mut self, process: &mut dyn Process, on_sample: OnSample) -> io::Result<()> {
        let (mut last_sample, mut last_printed, mut watched) = (self.started, 0, Duration::ZERO);
        while self.stopped.is_none() {
            let has_ended = process.wait(TICK)?;
            let now = Instant::now();
            self.wall = now - self.started;
            if interrupt::requested() {
                return Err(io::ErrorKind::Interrupted.into());
            } else if has_ended {
                break;
            }
            let mut printed = process.printed();
            if now - last_sample >= self.sampling_interval() {
                // A long gap means that we were suspended, and the program may have waited for us.
                let elapsed = (now - last_sample).min(TICK * 25);
                // So may a program that has filled its pipe. The output limit bounds how often.
                watched += if printed - last_printed < PIPE_BYTES { elapsed } else { Duration::ZERO };
                (last_sample, last_printed) = (now, printed);
                let tree = process.tree();
                let seen = tree.sample(self.bounds.memory_bytes / 1024)?;
                self.add(Usage { cpu: seen.cpu.saturating_sub(self.earlier_cpu), ..seen });
                let lengths = self.files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len());
                printed = lengths.fold(printed, u64::max);
                self.stopped = on_sample(self, tree).or(self.is_overdue(watched, tree).then_some(Ending::OverWall));
            }
            self.stopped = self.passed_bound(printed, self.overtime).or(self.stopped);
        }
        Ok(())
    }

    /// The run, once all its processes have ended.
    pub fn finish(&mut self, exit: Exit) -> Run {
        self.add(exit.usage);
        let ending = self.stopped.or_else(|| self.passed_bound(exit.printed, Duration::ZERO)).unwrap_or(exit.ending);
        let Exit { stdout, stderr, .. } = exit;
        Run { ending, stdout, stderr, wall: self.wall, usage: self.usage, collected: Vec::new() }
    }

    fn sampling_interval(&self) -> Duration {
        let is_far = self.usage.cpu + FAR_CPU < self.bounds.cpu
            && self.usage.peak_kib * 1024 + FAR_MEMORY_BYTES < self.bounds.memory_bytes;
        if is_far { TICK * TICKS_WHEN_FAR } else { TICK }
    }

    fn add(&mut self, usage: Usage) {
        self.usage = Usage { cpu: self.usage.cpu.max(usage.cpu), peak_kib: self.usage.peak_kib.max(usage.peak_kib) };
    }

    fn passed_bound(&self, printed: u64, overtime: Duration) -> Option<Ending> {
        if printed > self.bounds.output_bytes {
            Some(Ending::OverOutput)
        } else if self.usage.peak_kib > self.bounds.memory_bytes / 1024 {
            Some(Ending::OverMemory)
        } else {
            (self.usage.cpu > self.bounds.cpu + overtime).then_some(Ending::OverCpu)
        }
    }

    /// Time spent waiting for a processor is the machine's fault, not the program's.
    fn is_overdue(&self, watched: Duration, tree: &dyn ProcessTree) -> bool {
        let (limit, watched) = (self.bounds.wall(), watched.saturating_sub(self.excused));
        watched > limit
            && (watched > limit.saturating_mul(20) || watched.saturating_sub(tree.time_kept_waiting()) > limit)
    }
}
