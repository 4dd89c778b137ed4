//! The record that keepers and warm servers answer with: four native 64-bit integers.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::exec::{Ending, Usage};

/// The program ended, and the other fields say how. From a server that has just started: ready.
pub(super) const DONE: i64 = 0;
/// As `DONE`, but the server cannot take another case.
#[cfg(target_os = "linux")]
pub(super) const SPENT: i64 = 1;
/// From a keeper: the program could not be started, and `status` is the `errno`.
/// From a server: only a cold start can judge this case.
pub(super) const FAILED: i64 = 2;
/// From a keeper: as `DONE`, but it ended the program for having too many threads.
pub(super) const OVER_PROCESSES: i64 = 3;
/// The same, for the size of its files.
pub(super) const OVER_FILES: i64 = 4;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Report {
    pub kind: i64,
    /// As `wait` gives it.
    pub status: i64,
    pub cpu_microseconds: i64,
    /// From a JVM: what the case allocated, or -1, which reads as "any amount".
    pub peak_kib: i64,
}

impl Report {
    pub fn read(mut source: impl Read) -> io::Result<Self> {
        let mut fields = [[0; 8]; 4];
        source.read_exact(fields.as_flattened_mut())?;
        let [kind, status, cpu_microseconds, peak_kib] = fields.map(i64::from_ne_bytes);
        Ok(Self { kind, status, cpu_microseconds, peak_kib })
    }

    pub fn to_bytes(self) -> [[u8; 8]; 4] {
        [self.kind, self.status, self.cpu_microseconds, self.peak_kib].map(i64::to_ne_bytes)
    }

    pub fn ending(self) -> Ending {
        let status = ExitStatus::from_raw(self.status as i32);
        match self.kind {
            OVER_PROCESSES => Ending::OverProcesses,
            OVER_FILES => Ending::OverFiles,
            _ => status.code().map_or_else(|| Ending::Signaled(status.signal().unwrap_or(0)), Ending::Exited),
        }
    }

    pub fn usage(self) -> Usage {
        Usage { cpu: Duration::from_micros(self.cpu_microseconds as u64), peak_kib: self.peak_kib as u64 }
    }
}
