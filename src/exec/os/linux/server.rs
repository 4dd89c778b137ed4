//! Our end of a warm server, one of the programs in `../servers`.
//!
//! A server reads requests from descriptor 3: a native 32-bit length, then that many bytes of
//! arguments, each ending in a zero. It writes a [`Report`] to descriptor 4 when it is ready, and
//! another after each case. Cases use the server's own standard streams and folder.

use std::ffi::OsString;
use std::fs;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

use super::census::{self, Census};
use super::keeper::Keeper;
use super::report::{DONE, Report, SPENT};
use super::streams::Streams;
use super::watch::Watch;
use crate::exec::scratch::Scratch;
use crate::exec::{Bounds, Ending, Isolation, Launch, Run, Usage};

/// A compiled server starts with blank arguments of this length, and writes a case's over them.
const ARGUMENT_BYTES: usize = 255;
/// A JVM keeps the memory that a case made it take, so one that has grown by this much is replaced.
const JVM_GROWTH_KIB: u64 = 256 << 10;

pub(super) struct Server {
    keeper: Keeper,
    requests: PipeWriter,
    reports: PipeReader,
    census: Census,
    pid: i32,
    isolation: Isolation,
    argument_count: usize,
    /// What starting took, which a cold start would add to every case.
    pub startup: Usage,
    pub is_spent: bool,
}

impl Server {
    /// `None` if it does not get ready: this program cannot start warm.
    pub fn start(
        (launch, isolation): &(Launch, Isolation),
        argument_count: usize,
        bounds: &Bounds,
        streams: &mut Streams,
        scratch: &Scratch,
    ) -> io::Result<Option<Self>> {
        let ((far_requests, requests), (reports, far_reports)) = (io::pipe()?, io::pipe()?);
        let descriptors = [&streams.descriptors()[..], &[far_requests.as_fd(), far_reports.as_fd()]].concat();
        let keeper = Keeper::new(&descriptors, scratch)?;
        let blanks = vec![OsString::from(" ".repeat(ARGUMENT_BYTES)); argument_count];
        keeper.start(launch, &blanks, scratch.folder(), bounds.memory_bytes)?;

        let mut census = Census::new(keeper.pid());
        let bounds = &Bounds { cpu: Duration::from_secs(10), ..*bounds };
        let mut watch =
            Watch { streams, census: &mut census, bounds, earlier_cpu: Duration::ZERO, started: Instant::now() };
        if !watch.until_readable([reports.as_fd(), keeper.as_fd()])?.answered {
            return Ok(None);
        }
        // The first report's status is the server's process id.
        let pid = Report::read(&reports)?.status as i32;
        let Some(startup) = census::usage_of(pid) else { return Ok(None) };
        if *isolation == Isolation::Fork {
            census = Census::new(pid);
        }
        let isolation = *isolation;
        Ok(Some(Self { keeper, requests, reports, census, pid, isolation, argument_count, startup, is_spent: false }))
    }

    pub fn can_take(&self, arguments: &[OsString]) -> bool {
        arguments.len() == self.argument_count
    }

    /// Whether any server could take these. The whole request must fit in a pipe.
    pub fn are_short(arguments: &[OsString]) -> bool {
        let is_short = |argument: &OsString| argument.len() <= ARGUMENT_BYTES && !argument.as_bytes().contains(&0);
        arguments.len() < 16 && arguments.iter().all(is_short)
    }

    /// `None` if only a cold start can tell what the case does.
    pub fn run(&mut self, arguments: &[OsString], bounds: &Bounds, streams: &mut Streams) -> io::Result<Option<Run>> {
        self.is_spent = true;
        let before = (self.isolation == Isolation::ClassLoader).then(|| {
            // Resets the peak. Where that is refused, the peak is merely too high.
            let _ = fs::write(format!("/proc/{}/clear_refs", self.pid), "5");
            census::usage_of(self.pid).unwrap_or_default()
        });
        let earlier_cpu = before.unwrap_or_default().cpu;
        let strings: Vec<u8> = arguments.iter().flat_map(|word| word.as_bytes().iter().chain(&[0])).copied().collect();
        let mut watch = Watch { streams, census: &mut self.census, bounds, earlier_cpu, started: Instant::now() };
        if self.requests.write_all(&[&(strings.len() as u32).to_ne_bytes(), &strings[..]].concat()).is_err() {
            return Ok(None);
        }
        let mut sighting = watch.until_readable([self.reports.as_fd(), self.keeper.as_fd()])?;
        if sighting.passed.is_some() {
            self.keeper.stop()?;
            self.keeper.report()?;
            return watch.finish(&sighting, Ending::Signaled(libc::SIGKILL), Usage::default()).map(Some);
        }
        let report = sighting.answered.then(|| Report::read(&self.reports).ok()).flatten();
        let Some(report) = report.filter(|report| matches!(report.kind, DONE | SPENT)) else { return Ok(None) };
        let Some(before) = before else {
            self.is_spent = false;
            return watch.finish(&sighting, report.ending(), report.usage()).map(Some);
        };
        let Some(after) = census::usage_of(self.pid) else { return Ok(None) };
        self.is_spent = report.kind == SPENT || after.peak_kib > self.startup.peak_kib + JVM_GROWTH_KIB;
        // The JVM also holds earlier cases' garbage. This case's share is what it allocated or made the JVM grow.
        let share = report.usage().peak_kib.max(after.peak_kib.saturating_sub(before.peak_kib));
        let peak_kib = after.peak_kib.min(self.startup.peak_kib.saturating_add(share));
        sighting.usage.peak_kib = 0;
        watch
            .finish(&sighting, report.ending(), Usage { cpu: after.cpu.saturating_sub(before.cpu), peak_kib })
            .map(Some)
    }
}
