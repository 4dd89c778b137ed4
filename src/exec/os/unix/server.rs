//! Our end of a warm server, one of the programs in `exec/servers`.
//!
//! A server reads requests from descriptor 3: a native 32-bit length, then that many bytes of
//! arguments, each ending in a zero. It writes a [`Report`] to descriptor 4 when it is ready, and
//! another after each case. Cases use the server's own standard streams and folder.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use super::keeper::Keeper;
use super::report::{DONE, Report, SPENT};
use super::streams::Streams;
use super::supervisor::Supervisor;
use crate::exec::os::linux::{ProcTree, descends_from, usage_of};
use crate::exec::os::{Command, Monitor, Process, ProcessTree, path_bytes};
use crate::exec::{Bounds, Ending, Isolation, Job, Usage, WarmRun};

/// A compiled server starts with blank arguments of this length, and writes a case's over them.
const ARGUMENT_BYTES: usize = 255;
/// A JVM keeps the memory that a case made it take, so one that has grown by this much is replaced.
const JVM_GROWTH_KIB: u64 = 256 << 10;

pub(in crate::exec) struct Server {
    keeper: Keeper,
    requests: PipeWriter,
    reports: PipeReader,
    tree: ProcTree,
    pid: i32,
    isolation: Isolation,
    argument_count: usize,
    /// What starting took, which a cold start would add to every case.
    startup: Usage,
}

impl Server {
    pub fn is_supported() -> bool {
        !super::is_portable()
    }

    /// Whether any server could take these arguments. The whole request must fit in a pipe.
    pub fn suits(arguments: &[OsString]) -> bool {
        let is_short = |argument: &[u8]| argument.len() <= ARGUMENT_BYTES && !argument.contains(&0);
        arguments.len() < 16 && arguments.iter().map(path_bytes).all(is_short)
    }

    /// `None` if it does not get ready: this program cannot start warm.
    pub fn start(
        supervisor: &mut Supervisor,
        command: Command,
        isolation: Isolation,
        job: Job,
        bounds: Bounds,
    ) -> io::Result<Option<Self>> {
        supervisor.reset(&[])?;
        let ((far_requests, requests), (reports, far_reports)) = (io::pipe()?, io::pipe()?);
        let descriptors =
            [&supervisor.streams.descriptors()[..], &[far_requests.as_fd(), far_reports.as_fd()]].concat();
        let mut keeper = Keeper::new(&supervisor.keeper.scratch)?;
        if command.confinement.is_some() {
            keeper.confine()?;
        }
        let (blank, argument_count) = (" ".repeat(ARGUMENT_BYTES), job.arguments.len());
        let words = [command.words, vec![OsStr::new(&blank); argument_count]].concat();
        keeper.start(&Command { words, ..command }, &descriptors)?;

        let mut tree = ProcTree::new(keeper.pid());
        let mut monitor = Monitor::new(Bounds { cpu: Duration::from_secs(10), ..bounds }, Vec::new());
        let Some(ready) = next_report(&keeper, &reports, &mut supervisor.streams, &mut tree, &mut monitor)? else {
            return Ok(None);
        };
        // The first report's status is the server's process id.
        let pid = ready.status as i32;
        let Some(startup) = usage_of(pid).filter(|_| descends_from(pid, keeper.pid()) == Some(true)) else {
            return Ok(None);
        };
        if isolation == Isolation::Fork {
            tree.server = Some((pid, startup.peak_kib));
        }
        Ok(Some(Self { keeper, requests, reports, tree, pid, isolation, argument_count, startup }))
    }

    pub fn can_take(&self, job: Job) -> bool {
        job.arguments.len() == self.argument_count
    }

    /// The server can take another case only after a run that has not lost it.
    pub fn run(&mut self, supervisor: &mut Supervisor, job: Job, monitor: &mut Monitor) -> io::Result<WarmRun> {
        supervisor.reset(job.stdin)?;
        let streams = &mut supervisor.streams;
        let before = (self.isolation == Isolation::ClassLoader).then(|| {
            // Resets the peak. Where that is refused, the peak is merely too high.
            let _ = fs::write(format!("/proc/{}/clear_refs", self.pid), "5");
            usage_of(self.pid).unwrap_or_default()
        });
        monitor.earlier_cpu = before.unwrap_or_default().cpu;
        let strings: Vec<u8> =
            job.arguments.iter().flat_map(|word| path_bytes(word).iter().chain(&[0])).copied().collect();
        monitor.start_clock();
        if self.requests.write_all(&[&(strings.len() as u32).to_ne_bytes(), &strings[..]].concat()).is_err() {
            return Ok(WarmRun::Inconclusive);
        }
        let report = next_report(&self.keeper, &self.reports, streams, &mut self.tree, monitor)?;
        let (ending, usage, lost_server) = match (report.filter(|report| matches!(report.kind, DONE | SPENT)), before) {
            _ if monitor.stopped.is_some() => {
                self.keeper.stop()?;
                self.keeper.report()?;
                (Ending::Signaled(libc::SIGKILL), Usage::default(), true)
            }
            (None, _) => return Ok(WarmRun::Inconclusive),
            (Some(report), None) => (report.ending(), report.usage(), false),
            (Some(report), Some(before)) => {
                let Some(after) = usage_of(self.pid) else { return Ok(WarmRun::Inconclusive) };
                // The JVM also holds earlier cases' garbage. This case's share is what it allocated or made the JVM grow.
                let share = report.usage().peak_kib.max(after.peak_kib.saturating_sub(before.peak_kib));
                let peak_kib = after.peak_kib.min(self.startup.peak_kib.saturating_add(share));
                monitor.usage.peak_kib = 0;
                let is_spent = report.kind == SPENT || after.peak_kib > self.startup.peak_kib + JVM_GROWTH_KIB;
                (report.ending(), Usage { cpu: after.cpu.saturating_sub(before.cpu), peak_kib }, is_spent)
            }
        };
        Ok(WarmRun::Ran { run: monitor.finish(streams.finish(ending, usage)?), startup: self.startup, lost_server })
    }
}

/// `None` if the server ends or passes a bound first.
fn next_report(
    keeper: &Keeper,
    reports: &PipeReader,
    streams: &mut Streams,
    tree: &mut ProcTree,
    monitor: &mut Monitor,
) -> io::Result<Option<Report>> {
    let mut request = Request { sources: [reports.as_fd(), keeper.as_fd()], streams, tree, is_answered: false };
    monitor.wait(&mut request, &mut |_, _| None)?;
    Ok(request.is_answered.then(|| Report::read(reports).ok()).flatten())
}

/// A server at work. It has ended when it reports, or when its keeper does.
struct Request<'a> {
    sources: [BorrowedFd<'a>; 2],
    streams: &'a mut Streams,
    tree: &'a mut ProcTree,
    is_answered: bool,
}

impl Process for Request<'_> {
    fn wait(&mut self, timeout: Duration) -> io::Result<bool> {
        let [is_answered, has_died] = self.streams.wait(self.sources, timeout)?;
        self.is_answered = is_answered;
        Ok(is_answered || has_died)
    }

    fn printed(&self) -> u64 {
        self.streams.printed()
    }

    fn tree(&mut self) -> &mut dyn ProcessTree {
        self.tree
    }
}
