//! The table of processes, by the means that POSIX gives.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::portable::ProcessRow;
use crate::exec::Usage;

/// How often the table may be read. `ps` takes several milliseconds.
pub(super) const INTERVAL: Duration = Duration::from_millis(40);

pub(super) fn processes() -> io::Result<Vec<ProcessRow>> {
    let columns = ["pid=", "ppid=", "rss=", "state="].into_iter().flat_map(|column| ["-o", column]);
    let table = Command::new("/bin/ps").arg("-A").args(columns).stdin(Stdio::null()).stderr(Stdio::null()).output();
    let table = table.map_err(|cause| io::Error::other(format!("cannot run /bin/ps: {cause}")))?;
    Ok(String::from_utf8_lossy(&table.stdout).lines().filter_map(row).collect())
}

fn row(line: &str) -> Option<ProcessRow> {
    let mut fields = line.split_ascii_whitespace();
    let (pid, parent) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let usage = Usage { cpu: cpu_time(pid)?, peak_kib: fields.next()?.parse().ok()? };
    Some(ProcessRow { pid, parent, usage, is_runnable: fields.next()?.starts_with('R') })
}

/// One process's exact CPU time so far.
pub(in crate::exec::os) fn cpu_time(pid: i32) -> Option<Duration> {
    // SAFETY: all zeros is a valid time, and both pointers are to locals.
    unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed::<libc::timespec>());
        let is_read = libc::clock_getcpuclockid(pid, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0;
        is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}
