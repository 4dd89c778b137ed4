//! Running programs on any Unix.
//!
//! We never start a program ourselves. A keeper does: a small process that measures the program,
//! kills what it leaves behind, and outlives us just long enough to clean up.

mod keeper;
mod keeper_process;
#[cfg(target_os = "macos")]
mod macos;
mod portable;
#[cfg(not(target_os = "macos"))]
mod ps;
mod report;
#[cfg(target_os = "linux")]
mod server;
mod streams;
mod supervisor;

use std::ffi::OsStr;
use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
#[cfg(target_os = "linux")]
pub(in crate::exec) use server::Server;
pub(in crate::exec) use supervisor::Supervisor;

use super::is_portable;
use crate::exec::Usage;

/// A row of the system's table of processes.
struct ProcessRow {
    pid: i32,
    parent: i32,
    /// `peak_kib` is what it holds now.
    usage: Usage,
    is_runnable: bool,
}

/// How many slots fit in half of our file descriptors, after asking for as many as `wanted` need.
pub(in crate::exec) fn room_for_slots(wanted: usize) -> usize {
    const DESCRIPTORS_A_SLOT: u64 = 2 * 10;
    let limit = getrlimit(Resource::Nofile);
    let needed = (wanted as u64 * DESCRIPTORS_A_SLOT).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < needed) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
    }
    (needed / DESCRIPTORS_A_SLOT) as usize
}

/// Makes temporary folders that no other user can enter.
pub(in crate::exec) fn private_folder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o700));
    builder
}

/// Lets us change a folder of ours again.
pub(in crate::exec) fn make_accessible(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
}

/// Whether a file of ours still has its one name and the permissions of `new`, a file that we have just made.
pub(in crate::exec) fn is_untouched(file: &fs::Metadata, new: &Permissions) -> bool {
    file.nlink() == 1 && file.permissions() == *new
}

/// Makes `path` stand for `target`.
pub(in crate::exec) fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Whether the disk that holds `folder` has no room left.
pub(in crate::exec) fn is_full(folder: &Path) -> bool {
    let is_root = rustix::process::geteuid().is_root();
    rustix::fs::statvfs(folder)
        .is_ok_and(|disk| disk.f_blocks > 0 && (if is_root { disk.f_bfree } else { disk.f_bavail }) == 0)
}

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The path that [`super::path_bytes`] or a tool's output spells.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Text for a cache key, which changes when the file is edited or replaced. The file is not read.
pub(crate) fn file_identity(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    Ok(format!("{} {} {:?} {}.{}", file.ino(), file.len(), file.modified()?, file.ctime(), file.ctime_nsec()))
}

/// The processor's model, where the system tells it.
pub(crate) fn cpu_name() -> Option<String> {
    if cfg!(target_os = "macos") {
        let answer = std::process::Command::new("/usr/sbin/sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
        return Some(String::from_utf8(answer.ok()?.stdout).ok()?.trim().to_owned());
    }
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

/// `SIGSEGV`, or `signal 40` for one with no name.
pub(crate) fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), str::to_owned)
}

/// Standard output, with no buffer.
pub(crate) fn standard_output() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Keeps others from locking the file, but not from reading it, for as long as it is open.
pub(crate) fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// Terminals need no setting up.
pub(crate) fn with_utf8_console<T>(work: impl FnOnce() -> T) -> T {
    work()
}
