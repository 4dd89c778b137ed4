//! Reads from `/proc` what a process's descendants are using and doing.

use std::fs;
use std::io;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::exec::Usage;
use crate::exec::os::cpu_clock::cpu_time;
use crate::exec::os::{Activity, ProcessTree};

/// `/proc` counts CPU time in these on every architecture that Rust supports.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// Every process's id, and an inode that tells it from an earlier one with that id.
pub(super) fn processes() -> io::Result<impl Iterator<Item = (i32, u64)>> {
    let entries = fs::read_dir("/proc")?.flatten();
    Ok(entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino()))))
}

fn folder(pid: i32) -> PathBuf {
    format!("/proc/{pid}").into()
}

/// The part of a `stat` file after the name, which may hold anything.
fn stat_text(folder: &Path) -> Option<String> {
    let text = fs::read(folder.join("stat")).ok()?;
    String::from_utf8(text.rsplit(|&byte| byte == b')').next()?.trim_ascii().to_vec()).ok()
}

/// The fields of `stat` from the parent's id on.
fn stat(pid: i32) -> Option<Vec<u64>> {
    Some(stat_text(&folder(pid))?.split(' ').skip(1).map(|field| field.parse().unwrap_or(0)).collect())
}

pub(super) fn parent(pid: i32) -> Option<i32> {
    Some(*stat(pid)?.first()? as i32)
}

/// `None` if it or an ancestor ended while we looked.
pub(in crate::exec::os) fn descends_from(mut pid: i32, root: i32) -> Option<bool> {
    while pid > 1 {
        pid = parent(pid)?;
        if pid == root {
            return Some(true);
        }
    }
    Some(false)
}

/// The sum of a file's figures with a label such as `VmHWM:`, if it has any.
fn kib(file: PathBuf, label: &str) -> Option<u64> {
    let text = fs::read(file).ok()?;
    let figure = |line: &str| line.strip_prefix(label)?.split_ascii_whitespace().next()?.parse::<u64>().ok();
    String::from_utf8_lossy(&text).lines().filter_map(figure).reduce(|sum, figure| sum + figure)
}

/// A process's resident memory, with shared pages divided among their users if the kernel tells how.
fn proportional_kib(process: &Path) -> Option<u64> {
    let sources = [("smaps_rollup", "Pss:"), ("smaps", "Pss:"), ("status", "VmRSS:")];
    sources.into_iter().find_map(|(file, label)| kib(process.join(file), label))
}

/// One process's exact CPU time and peak memory so far.
pub(in crate::exec::os) fn usage_of(pid: i32) -> Option<Usage> {
    Some(Usage { cpu: cpu_time(pid)?, peak_kib: kib(folder(pid).join("status"), "VmHWM:")? })
}

/// The living descendants of one process.
pub(in crate::exec::os) struct ProcTree {
    root: i32,
    /// Whether each of [`processes`] descends from the root.
    known: FxHashMap<(i32, u64), bool>,
    members: Vec<i32>,
    /// A fork server, and the memory that it started with. It is no member, and only its growth counts.
    pub server: Option<(i32, u64)>,
}

impl ProcTree {
    pub fn new(root: i32) -> Self {
        Self { root, known: FxHashMap::default(), members: Vec::new(), server: None }
    }

    fn refresh(&mut self) -> io::Result<()> {
        let processes = processes()?;
        // Below, a file that will not open means a process that has ended, so rule out other causes.
        fs::File::open("/proc/self/stat")?;
        let before = std::mem::take(&mut self.known);
        self.members.clear();
        for key @ (pid, _) in processes {
            let Some(is_member) = before.get(&key).copied().or_else(|| descends_from(pid, self.root)) else { continue };
            self.known.insert(key, is_member);
            if is_member && self.server.is_none_or(|(server, _)| server != pid) {
                self.members.push(pid);
            }
        }
        Ok(())
    }

    /// The folders of the members' threads.
    fn threads(&self) -> impl Iterator<Item = PathBuf> {
        let lists = self.members.iter().filter_map(|&pid| fs::read_dir(folder(pid).join("task")).ok());
        lists.flatten().flatten().map(|thread| thread.path())
    }
}

impl ProcessTree for ProcTree {
    fn sample(&mut self, memory_limit_kib: u64) -> io::Result<Usage> {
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
            total.peak_kib = self.members.iter().filter_map(|&pid| proportional_kib(&folder(pid))).sum();
        }
        if let Some((server, startup_kib)) = self.server {
            let pages = stat(server).and_then(|fields| fields.get(20).copied()).unwrap_or(0);
            total.peak_kib += (pages * page_kib).saturating_sub(startup_kib);
        }
        Ok(total)
    }

    /// The longest wait of any thread.
    fn time_kept_waiting(&self) -> Duration {
        let wait = |thread: PathBuf| fs::read_to_string(thread.join("schedstat")).ok()?.split(' ').nth(1)?.parse().ok();
        Duration::from_nanos(self.threads().filter_map(wait).max().unwrap_or(0))
    }

    fn activity(&self) -> Activity {
        self.threads().map(|thread| activity(&thread)).max().unwrap_or(Activity::Running)
    }
}

fn activity(thread: &Path) -> Activity {
    if stat_text(thread).is_none_or(|text| text.starts_with(['R', 'D'])) {
        return Activity::Running;
    }
    // The number of the system call that it waits in, and then the arguments.
    let text = fs::read_to_string(thread.join("syscall")).unwrap_or_default();
    let mut fields = text.split_ascii_whitespace();
    match (fields.next().map(str::parse), fields.next()) {
        (Some(Ok(libc::SYS_read | libc::SYS_readv)), Some("0x0")) => Activity::Blocked,
        (Some(Ok(libc::SYS_write | libc::SYS_writev)), Some("0x1")) => Activity::Blocked,
        (Some(Ok(libc::SYS_nanosleep | libc::SYS_clock_nanosleep)), _) => Activity::Sleeping,
        (Some(Err(_)), _) => Activity::Running,
        _ => Activity::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_still_counted_on_a_kernel_with_fewer_files() {
        let process = tempfile::tempdir().unwrap();
        assert_eq!(proportional_kib(process.path()), None);
        for (file, text, expected) in [
            ("status", "Name:\ta\nVmRSS:\t 90 kB\n", 90),
            ("smaps", "Pss:  30 kB\nSwapPss: 7 kB\nPss:  20 kB\nPss_Dirty: 9 kB\n", 50),
            ("smaps_rollup", "Rss: 90 kB\nPss: 51 kB\n", 51),
        ] {
            fs::write(process.path().join(file), text).unwrap();
            assert_eq!(proportional_kib(process.path()), Some(expected));
        }
    }
}
