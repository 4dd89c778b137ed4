//! Reads from `/proc` what a keeper's descendants are using while they run.

use std::fs;
use std::io;
use std::os::unix::fs::DirEntryExt;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::exec::Usage;

/// `/proc` counts CPU time in these on every architecture that Rust supports.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The fields of `/proc/PID/stat` from the parent's id on. Does not allocate.
pub(super) fn stat_fields(text: &[u8]) -> impl Iterator<Item = u64> {
    let after_name = text.rsplit(|&byte| byte == b')').next().and_then(|rest| str::from_utf8(rest).ok());
    after_name.unwrap_or("").split_ascii_whitespace().skip(1).map(|field| field.parse().unwrap_or(0))
}

fn stat(pid: i32) -> Option<Vec<u64>> {
    Some(stat_fields(&fs::read(format!("/proc/{pid}/stat")).ok()?).collect())
}

/// A figure such as `VmHWM:` from one of a process's files.
fn kib(pid: i32, file: &str, label: &str) -> Option<u64> {
    let text = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    String::from_utf8_lossy(&text).split_once(label)?.1.split_ascii_whitespace().next()?.parse().ok()
}

/// One process's exact CPU time and peak memory so far.
pub(super) fn usage_of(pid: i32) -> Option<Usage> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both pointers are to locals.
    let read = unsafe { libc::clock_getcpuclockid(pid, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0 };
    let cpu = read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))?;
    Some(Usage { cpu, peak_kib: kib(pid, "status", "VmHWM:")? })
}

/// The living descendants of one process.
pub(super) struct Census {
    root: i32,
    /// Whether a process descends from the root, by id and inode, since ids are used again.
    known: FxHashMap<(i32, u64), bool>,
    members: Vec<i32>,
}

impl Census {
    pub fn new(root: i32) -> Self {
        Self { root, known: FxHashMap::default(), members: Vec::new() }
    }

    /// Looks for new members, and adds up all members' CPU time and resident memory.
    pub fn take(&mut self, memory_limit_kib: u64) -> io::Result<Usage> {
        self.refresh()?;
        // SAFETY: `sysconf` has no preconditions.
        let page_kib = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64 / 1024;
        let mut total = Usage::default();
        for fields in self.members.iter().filter_map(|&pid| stat(pid)).filter(|fields| fields.len() > 20) {
            // User and system time, its own and that of the children that it has waited for.
            total.cpu += CLOCK_TICK * fields[10..14].iter().sum::<u64>() as u32;
            total.peak_kib += fields[20] * page_kib;
        }
        if total.peak_kib > memory_limit_kib && self.members.len() > 1 {
            // Forked processes share pages. Counting each once is slow, so it waits until it matters.
            total.peak_kib = self.members.iter().filter_map(|&pid| kib(pid, "smaps_rollup", "Pss:")).sum();
        }
        Ok(total)
    }

    /// The longest that any member's thread has waited for a free processor.
    pub fn time_kept_waiting(&self) -> Duration {
        let threads = self.members.iter().filter_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).ok());
        let waits = threads.flatten().flatten().filter_map(|thread| {
            fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').nth(1)?.parse().ok()
        });
        Duration::from_nanos(waits.max().unwrap_or(0))
    }

    fn refresh(&mut self) -> io::Result<()> {
        let processes = fs::read_dir("/proc")?;
        // Below, a file that will not open means a process that has ended, so rule out other causes.
        fs::File::open("/proc/self/stat")?;
        let before = std::mem::take(&mut self.known);
        self.members.clear();
        for entry in processes.flatten() {
            let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok()) else { continue };
            let key = (pid, entry.ino());
            let Some(is_member) = before.get(&key).copied().or_else(|| self.descends(pid)) else { continue };
            self.known.insert(key, is_member);
            if is_member {
                self.members.push(pid);
            }
        }
        Ok(())
    }

    /// `None` if an ancestor ended while we looked.
    fn descends(&self, mut pid: i32) -> Option<bool> {
        while pid > 1 {
            pid = *stat(pid)?.first()? as i32;
            if pid == self.root {
                return Some(true);
            }
        }
        Some(false)
    }
}
