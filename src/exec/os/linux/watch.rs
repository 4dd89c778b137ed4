//! Waits for a run to end, draining its output and holding it to its bounds.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::census::Census;
use super::streams::Streams;
use crate::exec::{Bounds, Ending, Run, Usage};
use crate::interrupt;

/// How often usage is read. A program can touch some 20 MB in this time.
const TICK: Duration = Duration::from_millis(10);

pub(super) struct Watch<'a> {
    pub streams: &'a mut Streams,
    pub census: &'a mut Census,
    pub bounds: &'a Bounds,
    /// CPU time that the census will see but that earlier cases used.
    pub earlier_cpu: Duration,
    pub started: Instant,
}

/// What a [`Watch`] saw.
pub(super) struct Sighting {
    /// The bound that was passed. The program is then still running.
    pub passed: Option<Ending>,
    /// Whether the first of the sources has something to read.
    pub answered: bool,
    wall: Duration,
    pub usage: Usage,
}

impl Watch<'_> {
    /// Returns when one of `sources` is readable or a bound is passed; an interrupt is an error.
    pub fn until_readable(&mut self, sources: [BorrowedFd<'_>; 2]) -> io::Result<Sighting> {
        let timeout = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() };
        let (mut usage, mut last_tick, mut watched) = (Usage::default(), self.started, Duration::ZERO);
        loop {
            let mut events = [sources[0], sources[1], self.streams.stdout.as_fd(), self.streams.stderr.as_fd()]
                .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
            match poll(&mut events, Some(&timeout)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(cause) => return Err(cause.into()),
            }
            let [answered, other, stdout, stderr] = events.map(|event| !event.revents().is_empty());
            let now = Instant::now();
            if interrupt::requested() {
                return Err(io::ErrorKind::Interrupted.into());
            } else if answered || other {
                return Ok(Sighting { passed: None, answered, wall: now - self.started, usage });
            }
            for (is_ready, drain) in [(stdout, &mut self.streams.stdout), (stderr, &mut self.streams.stderr)] {
                if is_ready {
                    drain.read_some()?;
                }
            }
            if now - last_tick >= TICK {
                // A long gap means that we were stopped, and the program may have waited for us.
                watched += (now - last_tick).min(TICK * 25);
                last_tick = now;
                let seen = self.census.take(self.bounds.memory_bytes / 1024)?;
                usage.cpu = usage.cpu.max(seen.cpu.saturating_sub(self.earlier_cpu));
                usage.peak_kib = usage.peak_kib.max(seen.peak_kib);
            }
            let passed = self.passed_bound(usage).or_else(|| self.is_overdue(watched).then_some(Ending::OverWall));
            if passed.is_some() {
                return Ok(Sighting { passed, answered, wall: now - self.started, usage });
            }
        }
    }

    /// Puts together a run whose processes have all ended.
    pub fn finish(&mut self, sighting: &Sighting, ending: Ending, reported: Usage) -> io::Result<Run> {
        let (stdout, stderr) = (self.streams.stdout.finish()?, self.streams.stderr.finish()?);
        let seen = sighting.usage;
        let usage = Usage { cpu: reported.cpu.max(seen.cpu), peak_kib: reported.peak_kib.max(seen.peak_kib) };
        let ending = sighting.passed.or_else(|| self.passed_bound(usage)).unwrap_or(ending);
        Ok(Run { ending, stdout, stderr, wall: sighting.wall, usage, collected: Vec::new() })
    }

    fn passed_bound(&self, usage: Usage) -> Option<Ending> {
        if self.streams.stdout.total.max(self.streams.stderr.total) > self.bounds.output_bytes {
            Some(Ending::OverOutput)
        } else if usage.peak_kib > self.bounds.memory_bytes / 1024 {
            Some(Ending::OverMemory)
        } else {
            (usage.cpu > self.bounds.cpu).then_some(Ending::OverCpu)
        }
    }

    /// Time spent waiting for a processor is the machine's fault, not the program's.
    fn is_overdue(&self, watched: Duration) -> bool {
        let limit = self.bounds.wall();
        watched > limit
            && (watched > limit.saturating_mul(20) || watched.saturating_sub(self.census.time_kept_waiting()) > limit)
    }
}
