//! Starts programs cold, one at a time.

use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{StatVfsMountFlags, statvfs};

use super::keeper::Keeper;
use super::portable::SampledTree;
use super::report::FAILED;
use super::streams::Streams;
use crate::exec::os::{Command, Exit, Pipes, Process, ProcessTree};

/// The bit of `statvfs` that says a disk's programs may not run. macOS does not tell.
const NOEXEC: StatVfsMountFlags = StatVfsMountFlags::from_bits_retain(if cfg!(target_os = "linux") { 8 } else { 0 });

pub(in crate::exec) struct Supervisor {
    pub(super) keeper: Keeper,
    pub(super) streams: Streams,
    tree: Box<dyn ProcessTree>,
    executable: PathBuf,
    has_ended: bool,
}

impl Supervisor {
    /// `scratch` is removed if we are killed.
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let streams = Streams::new(scratch)?;
        let keeper = Keeper::new(scratch)?;
        let tree = Box::new(SampledTree::new(keeper.pid()));
        #[cfg(target_os = "linux")]
        let tree: Box<dyn ProcessTree> =
            if super::is_portable() { tree } else { Box::new(crate::exec::os::linux::ProcTree::new(keeper.pid())) };
        Ok(Self { keeper, streams, tree, executable: PathBuf::new(), has_ended: true })
    }

    /// Does what should not be timed with the command.
    pub fn get_ready(&mut self, command: &Command) -> io::Result<()> {
        match (command.confinement.is_some(), self.keeper.is_confined) {
            (true, false) => self.keeper.confine(),
            (false, true) => Self::new(&self.keeper.scratch).map(|unconfined| *self = unconfined),
            _ => Ok(()),
        }
    }

    /// Clears the last run's output, and sets the next one's input.
    pub fn reset(&mut self, input: &[u8]) -> io::Result<()> {
        if super::is_portable() {
            self.tree = Box::new(SampledTree::new(self.keeper.pid()));
        }
        self.streams.reset(input)
    }

    pub fn start(&mut self, command: &Command, pipes: Option<Pipes>) -> io::Result<()> {
        let [stdin, stdout, stderr] = self.streams.descriptors();
        let (stdin, stdout) = pipes.map_or((stdin, stdout), |(stdin, stdout)| (stdin.as_fd(), stdout.as_fd()));
        (self.executable, self.has_ended) = (command.words.first().map(PathBuf::from).unwrap_or_default(), false);
        self.keeper.start(command, &[stdin, stdout, stderr])
    }

    /// Kills the program if it still runs.
    pub fn finish(&mut self) -> io::Result<Exit> {
        if !self.has_ended {
            self.keeper.stop()?;
        }
        let report = self.keeper.report()?;
        if report.kind == FAILED {
            return Err(self.explain(io::Error::from_raw_os_error(report.status as i32)));
        }
        self.streams.finish(report.ending(), report.usage())
    }

    fn explain(&self, cause: io::Error) -> io::Error {
        let folder = self.executable.parent().unwrap_or(&self.executable);
        if cause.kind() != io::ErrorKind::PermissionDenied {
            cause
        } else if statvfs(folder).is_ok_and(|disk| disk.f_flag.intersects(NOEXEC)) {
            let hint = "if that is the compile cache, PUZZLEFUZZ_CACHE moves it";
            io::Error::other(format!("the folder {} is mounted noexec; {hint}", folder.display()))
        } else {
            io::Error::other(format!("{}: {cause}", self.executable.display()))
        }
    }
}

impl Process for Supervisor {
    fn wait(&mut self, timeout: Duration) -> io::Result<bool> {
        [self.has_ended, _] = self.streams.wait([self.keeper.as_fd(); 2], timeout)?;
        Ok(self.has_ended)
    }

    fn printed(&self) -> u64 {
        self.streams.printed()
    }

    fn tree(&mut self) -> &mut dyn ProcessTree {
        &mut *self.tree
    }
}
