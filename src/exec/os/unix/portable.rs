//! Measures and kills a program's processes where orphans cannot be adopted.

use std::ffi::CString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsFd;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, kill_process};

use super::ProcessRow;
#[cfg(target_os = "macos")]
use super::macos::{INTERVAL, processes};
#[cfg(not(target_os = "macos"))]
use super::ps::{INTERVAL, processes};
use super::streams::readable;
use crate::exec::Usage;
use crate::exec::os::{Activity, ProcessTree};

/// The processes of a keeper's session, and their descendants, for one run.
pub(super) struct SampledTree {
    keeper: i32,
    /// The CPU time of every member seen so far, ended or not.
    cpu: FxHashMap<i32, Duration>,
    usage: Usage,
    sampled: Instant,
    /// Whether any member wanted a processor at the last sample, and for how long in all.
    is_runnable: bool,
    runnable: Duration,
}

impl SampledTree {
    pub fn new(keeper: i32) -> Self {
        let (cpu, usage, runnable) = Default::default();
        Self { keeper, cpu, usage, sampled: Instant::now(), is_runnable: true, runnable }
    }
}

impl ProcessTree for SampledTree {
    fn sample(&mut self, _: u64) -> io::Result<Usage> {
        if self.sampled.elapsed() < INTERVAL {
            return Ok(self.usage);
        }
        // SAFETY: `getsid` has no preconditions. That of `rustix` panics on a session outside our container.
        let is_in_session = |row: &ProcessRow| unsafe { libc::getsid(row.pid) } == self.keeper;
        let rows = processes()?.into_iter().filter(|row| row.pid > 0 && row.pid != self.keeper);
        let (mut members, mut others): (Vec<_>, Vec<_>) =
            rows.partition(|row| self.cpu.contains_key(&row.pid) || is_in_session(row));
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|row| row.pid) {
            members.extend(others.extract_if(.., |row| row.parent == parent));
            next += 1;
        }
        for row in &members {
            let cpu = self.cpu.entry(row.pid).or_default();
            *cpu = row.usage.cpu.max(*cpu);
        }
        self.is_runnable = members.iter().any(|row| row.is_runnable);
        let elapsed = std::mem::replace(&mut self.sampled, Instant::now()).elapsed();
        self.runnable += if self.is_runnable { elapsed } else { Duration::ZERO };
        self.usage =
            Usage { cpu: self.cpu.values().sum(), peak_kib: members.iter().map(|row| row.usage.peak_kib).sum() };
        Ok(self.usage)
    }

    fn time_kept_waiting(&self) -> Duration {
        self.runnable.saturating_sub(self.usage.cpu)
    }

    fn activity(&self) -> Activity {
        if self.is_runnable { Activity::Running } else { Activity::Unknown }
    }
}

/// Lets a keeper find the descendants of a program that have left its process group.
///
/// They inherit a pipe, which tells cheaply whether any is alive, and a variable, which tells which.
pub(super) struct Tracker {
    pub mark: CString,
    reader: PipeReader,
    writer: Option<PipeWriter>,
}

impl Tracker {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        fcntl_setfd(&writer, FdFlags::empty())?;
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let mark = CString::new(format!("PUZZLEFUZZ_RUN_{}={time}", std::process::id()))?;
        Ok(Self { mark, reader, writer: Some(writer) })
    }

    pub fn started(&mut self) {
        self.writer = None;
    }

    pub fn kill_survivors(self) {
        // A survivor may fork meanwhile, and one that has cleared its environment is never found.
        for _ in 0..20 {
            if readable([self.reader.as_fd()], Some(Duration::from_millis(10))).is_ok_and(|[is_closed]| is_closed) {
                return;
            }
            let Ok(table) = Command::new("/bin/ps").args(["axeww", "-o", "pid=", "-o", "command="]).output() else {
                return;
            };
            let (table, mark) = (String::from_utf8_lossy(&table.stdout), self.mark.to_string_lossy());
            for line in table.lines().filter(|line| line.contains(&*mark)) {
                let pid = line.split_ascii_whitespace().next().and_then(|pid| Pid::from_raw(pid.parse().ok()?));
                let _ = pid.map(|pid| kill_process(pid, Signal::KILL));
            }
        }
    }
}
