//! The table of processes, by the means that POSIX gives.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::ProcessRow;
use crate::exec::Usage;
use crate::exec::os::cpu_clock::cpu_time;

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
