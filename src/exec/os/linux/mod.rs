//! What Linux adds to any Unix: adopting orphans, and exact measurements from `/proc`.

mod tree;

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{self, Pid, Signal};
pub(super) use tree::{ProcTree, descends_from, usage_of};

/// A file in memory, open for writing and for reading.
pub(super) fn memory_file() -> io::Result<(File, File)> {
    let writer = File::from(memfd_create("stdin", MemfdFlags::CLOEXEC)?);
    let reader = File::open(format!("/proc/self/fd/{}", writer.as_raw_fd()))?;
    Ok((writer, reader))
}

/// Takes this name, and adopts the orphans of our descendants from now on.
pub(super) fn become_keeper(name: &CStr) -> io::Result<()> {
    // SAFETY: the name ends in a zero byte.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// Makes a new child die with its keeper, and says whether that is still alive.
pub(super) fn become_program(keeper: Pid, is_server: bool) -> bool {
    if is_server {
        // A server adopts what a case leaves running, and so learns of it.
        let _ = process::set_child_subreaper(Some(process::getpid()));
    }
    let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
    process::getppid() == Some(keeper)
}

/// Says whether it killed any. Orphans become our children, so repeating this kills a whole tree.
pub(super) fn kill_children() -> bool {
    let keeper = std::process::id() as i32;
    let children = tree::processes().into_iter().flatten().filter(|&(pid, _)| tree::parent(pid) == Some(keeper));
    let children = children.filter_map(|(pid, _)| Pid::from_raw(pid));
    children.filter(|&pid| process::kill_process(pid, Signal::KILL).is_ok()).count() > 0
}
