//! Every system call, and all `unsafe` code.
//!
//! `unix` and `windows` export the same names. `linux` adds what warm starts and exact measurements need
//! to `unix`, which also works without it.

mod confinement;
#[cfg(all(unix, not(target_os = "macos")))]
mod cpu_clock;
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), path = "no_jail.rs")]
pub(super) mod jail;
#[cfg(target_os = "linux")]
mod linux;
mod monitor;
#[cfg(not(target_os = "linux"))]
mod no_server;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::path::Path;
use std::time::Duration;

pub(super) use confinement::{Access, Confinement};
pub(super) use monitor::{Monitor, OnSample};
#[cfg(not(target_os = "linux"))]
pub(super) use no_server::Server;
pub(super) use system::{Supervisor, is_full, is_untouched, link, make_accessible, private_folder, room_for_slots};
pub(crate) use system::{
    cpu_name, file_identity, is_executable, make_executable, path_from_bytes, signal_name, standard_output, try_lock,
    with_utf8_console,
};
#[cfg(unix)]
use unix as system;
#[cfg(target_os = "linux")]
pub(super) use unix::Server;
#[cfg(windows)]
use windows as system;

use super::{Ending, Usage};

/// Starts the name of each temporary folder.
pub(super) const SCRATCH_PREFIX: &str = "puzzlefuzz-";

/// How many threads a confined program may have, in all its processes. A JVM on a large machine starts some hundred.
pub(super) const MOST_THREADS: usize = 512;

/// Whether to do without all that only Linux has. There, `PUZZLEFUZZ_PORTABLE=1` asks for that.
#[cfg(unix)]
fn is_portable() -> bool {
    static IS_ASKED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("PUZZLEFUZZ_PORTABLE").is_some_and(|value| value == "1"));
    !cfg!(target_os = "linux") || *IS_ASKED
}

/// On a Windows drive every file is marked executable, so the first bytes must agree.
pub(crate) fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    is_executable(path)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

/// The bytes of a path or an argument, which are UTF-8 if it is text.
pub(crate) fn path_bytes<Name: AsRef<OsStr> + ?Sized>(path: &Name) -> &[u8] {
    path.as_ref().as_encoded_bytes()
}

/// Names the folder that is at fault, which the program is not.
pub(super) fn unwritable(cause: io::Error) -> io::Error {
    let (folder, variable) = (std::env::temp_dir(), if cfg!(windows) { "TMP" } else { "TMPDIR" });
    io::Error::other(format!("cannot write in the temporary folder {}: {cause}; {variable} moves it", folder.display()))
}

/// A process to start.
pub(super) struct Command<'a> {
    /// The first is an absolute path.
    pub words: Vec<&'a OsStr>,
    /// All of it: nothing is inherited.
    pub environment: Vec<(&'a OsStr, &'a OsStr)>,
    pub folder: &'a Path,
    #[cfg_attr(windows, expect(dead_code, reason = "there the linker sets the stack's size"))]
    pub stack_bytes: u64,
    /// `None` runs it with all our rights.
    #[cfg_attr(windows, expect(dead_code, reason = "there is no sandbox"))]
    pub confinement: Option<Confinement<'a>>,
}

/// A process's standard input and output.
pub(super) type Pipes<'a> = (&'a PipeReader, &'a PipeWriter);

/// What a process left when it ended.
pub(super) struct Exit {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The length of the longer stream, before any was cut.
    pub printed: u64,
}

/// A program that has started.
pub(super) trait Process {
    /// Takes in output for up to `timeout`, and says whether the program has ended.
    fn wait(&mut self, timeout: Duration) -> io::Result<bool>;
    /// The length of the longer stream so far.
    fn printed(&self) -> u64;
    fn tree(&mut self) -> &mut dyn ProcessTree;
}

/// A program and all that it has started.
pub(super) trait ProcessTree: Send {
    /// Finds the members, and adds up their CPU time and resident memory. Memory needs to be exact
    /// only above `memory_limit_kib`.
    fn sample(&mut self, memory_limit_kib: u64) -> io::Result<Usage>;

    /// How long the members have waited for a free processor.
    fn time_kept_waiting(&self) -> Duration {
        Duration::ZERO
    }

    fn activity(&self) -> Activity {
        Activity::Unknown
    }
}

/// What a program is doing. Of several threads, the one that comes last here counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux tells them all apart"))]
pub(super) enum Activity {
    Unknown,
    /// Waiting to read standard input, or to write standard output.
    Blocked,
    /// Waiting for time to pass.
    Sleeping,
    Running,
}
