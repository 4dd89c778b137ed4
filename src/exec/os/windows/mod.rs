//! Running programs on Windows, each in a job object.

mod code_page;
mod job;
mod supervisor;

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

pub(crate) use code_page::{path_from_bytes, with_utf8_console};
pub(in crate::exec) use supervisor::Supervisor;
use walkdir::WalkDir;
use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{GetDiskFreeSpaceExW, LockFile};

use crate::exec::Ending;

/// The exit codes with which Windows ends a program that crashes.
const CRASHES: [(u32, &str); 19] = [
    (0x2047_4343, "an uncaught C++ exception"),
    (0x8000_0003, "a breakpoint"),
    (0xC000_0005, "an access violation"),
    (0xC000_0017, "a lack of memory"),
    (0xC000_001D, "an illegal instruction"),
    (0xC000_007B, "a DLL for another processor"),
    (0xC000_008E, "a floating-point division by zero"),
    (0xC000_0090, "an invalid floating-point operation"),
    (0xC000_0094, "an integer division by zero"),
    (0xC000_0095, "an integer overflow"),
    (0xC000_0096, "a privileged instruction"),
    (0xC000_00FD, "a stack overflow"),
    (0xC000_0135, "a missing DLL"),
    (0xC000_0139, "a DLL of the wrong version"),
    (0xC000_013A, "Ctrl-C"),
    (0xC000_0142, "a DLL that could not start"),
    (0xC000_0374, "a corrupted heap"),
    (0xC000_0409, "an abort or a stack buffer overrun"),
    (0xE06D_7363, "an uncaught C++ exception"),
];

fn ending(code: i32) -> Ending {
    let is_crash = code as u32 >> 16 == 0xC000 || CRASHES.iter().any(|&(crash, _)| crash == code as u32);
    if is_crash { Ending::Signaled(code) } else { Ending::Exited(code) }
}

/// Such as `an access violation (0xC0000005)`.
pub(crate) fn signal_name(code: i32) -> String {
    let name = CRASHES.iter().find(|&&(crash, _)| crash == code as u32).map_or("an exception", |(_, name)| name);
    format!("{name} ({code:#010X})")
}

/// Handles are not scarce.
pub(in crate::exec) fn room_for_slots(wanted: usize) -> usize {
    wanted
}

/// The temporary folder is the user's own already.
pub(in crate::exec) fn private_folder() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// Removing a folder ignores the read-only mark, and programs set nothing else.
pub(in crate::exec) fn make_accessible(_: &Path) {}

/// Whether a file of ours still has the permissions of `new`, a file that we have just made.
pub(in crate::exec) fn is_untouched(file: &fs::Metadata, new: &fs::Permissions) -> bool {
    file.permissions() == *new
}

/// Makes `path` stand for `target`. Symbolic links need a privilege, so it is a junction or a copy.
pub(in crate::exec) fn link(target: &Path, path: &Path) -> io::Result<()> {
    if target.is_dir() && junction::create(target, path).is_ok() {
        return Ok(());
    }
    for entry in WalkDir::new(target) {
        let entry = entry?;
        let copy = PathBuf::from_iter(path.iter().chain(entry.path().strip_prefix(target).into_iter().flatten()));
        if entry.path().is_dir() { fs::create_dir_all(copy)? } else { fs::copy(entry.path(), copy).map(drop)? }
    }
    Ok(())
}

/// Whether the disk that holds `folder` has no room left.
pub(in crate::exec) fn is_full(folder: &Path) -> bool {
    let (folder, mut free) = (code_page::wide(folder), 0);
    // SAFETY: the name ends in a zero, and the figures that are not wanted may be null.
    unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, null_mut(), null_mut()) != 0 && free == 0 }
}

/// Windows has no such mark.
pub(crate) fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn is_executable(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["exe", "com", "bat", "cmd"].iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file()
}

/// Text for a cache key, which changes when the file is edited or replaced. The file is not read.
pub(crate) fn file_identity(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    Ok(format!("{} {:?} {:?}", file.len(), file.modified()?, file.created().ok()))
}

/// The processor's model, where the system tells it.
pub(crate) fn cpu_name() -> Option<String> {
    std::env::var("PROCESSOR_IDENTIFIER").ok()
}

/// Standard output, with no buffer.
pub(crate) fn standard_output() -> io::Result<File> {
    io::stdout().as_handle().try_clone_to_owned().map(File::from)
}

/// Keeps others from locking the file, but not from reading it, for as long as it is open.
pub(crate) fn try_lock(file: &File) -> Result<(), TryLockError> {
    // Locked bytes cannot be read, so this locks one that no file reaches.
    // SAFETY: the handle is open.
    if unsafe { LockFile(file.as_raw_handle(), 0, i32::MAX as u32, 1, 0) } != 0 {
        return Ok(());
    }
    let cause = io::Error::last_os_error();
    let is_taken = cause.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32);
    Err(if is_taken { TryLockError::WouldBlock } else { TryLockError::Error(cause) })
}
