//! Everything that depends on the operating system.

mod linux;

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub(super) use linux::{Slot, room_for_slots};

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The bytes of a path or an argument, which are UTF-8 if it is text.
pub(crate) fn path_bytes<Name: AsRef<OsStr> + ?Sized>(path: &Name) -> &[u8] {
    path.as_ref().as_encoded_bytes()
}

/// The path that [`path_bytes`] or a tool's output spells.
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
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}
