//! Counts and kills what a keeper's program has started, and measures its files.
//!
//! Counting is the only limit that also binds root: `RLIMIT_NPROC` does not, and cgroups need setting up.

use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::process::{self, Pid, Signal};
use walkdir::WalkDir;

use crate::exec::os::{MOST_THREADS, linux};

/// The keeper's own two.
const OWN_THREADS: usize = 2;
/// What even an empty file counts for, so that their number is limited too.
const LEAST_FILE_BYTES: u64 = 4096;

pub(super) fn is_supported() -> bool {
    Path::new("/proc/thread-self/children").exists()
}

/// `None` if there is no such process or thread.
pub(super) fn is_descendant(pid: i32) -> Option<bool> {
    linux::descends_from(pid, std::process::id() as i32)
}

/// Calls `visit` with this process and each descendant, parents first, and its number of threads, while that says to.
fn walk(mut visit: impl FnMut(Pid, usize) -> bool) {
    let mut unvisited = vec![process::getpid()];
    while let Some(pid) = unvisited.pop() {
        let threads = fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero())).into_iter().flatten().flatten();
        let threads: Vec<_> = threads.collect();
        if !visit(pid, threads.len()) {
            return;
        }
        for thread in threads {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            unvisited.extend(children.split_ascii_whitespace().filter_map(|child| Pid::from_raw(child.parse().ok()?)));
        }
    }
}

pub(super) fn descendants() -> Vec<Pid> {
    processes_within_limit().unwrap_or_default()
}

/// The descendants, unless they have too many threads between them.
pub(super) fn processes_within_limit() -> Option<Vec<Pid>> {
    let mut processes = Vec::new();
    let mut total = 0;
    walk(|pid, threads| {
        processes.push(pid);
        total += threads;
        total <= MOST_THREADS + OWN_THREADS
    });
    (total <= MOST_THREADS + OWN_THREADS).then(|| processes.split_off(1))
}

pub(super) fn kill_descendants() {
    let keeper = process::getpid();
    walk(|pid, _| {
        if pid != keeper {
            if let Some(group) = process::getpgid(Some(pid)).ok().filter(|&group| group != keeper) {
                let _ = process::kill_process_group(group, Signal::KILL);
            }
            let _ = process::kill_process(pid, Signal::KILL);
        }
        true
    });
}

/// Whether the files in `folders`, with those that the processes hold open and that have no name, pass `limit`.
pub(super) fn exceeds(folders: &[PathBuf], processes: &[Pid], limit: u64) -> bool {
    let bytes = |file: &fs::Metadata| (file.blocks() * 512).max(LEAST_FILE_BYTES);
    let mut total = 0;
    for entry in folders.iter().flat_map(WalkDir::new) {
        match entry.and_then(|entry| entry.metadata()) {
            Ok(file) => total += bytes(&file),
            // A folder that is locked, or too deep to name, could hide any amount.
            Err(cause) => match cause.io_error().map(io::Error::kind) {
                Some(io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename) => return true,
                _ => continue,
            },
        }
        if total > limit {
            return true;
        }
    }
    let tables = processes.iter().filter_map(|pid| fs::read_dir(format!("/proc/{}/fd", pid.as_raw_nonzero())).ok());
    let open = tables.flatten().flatten().filter_map(|descriptor| fs::metadata(descriptor.path()).ok());
    let nameless = open.filter(|file| file.is_file() && file.nlink() == 0).map(|file| (file.ino(), bytes(&file)));
    total + std::collections::BTreeMap::from_iter(nameless).values().sum::<u64>() > limit
}
