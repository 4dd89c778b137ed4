//! Our handle on a keeper: the parent of the programs that we run.
//!
//! A program's `ru_maxrss` counts the memory of the process that started it, so that process must
//! be small. And when we are killed, somebody must be left to kill the programs.

use std::io::{self, IoSlice, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use super::keeper_process::{self, CONFINE, MOST_DESCRIPTORS, NAME, QUIT, SCRATCH, START, STOP};
use super::report::{FAILED, Report};
use crate::exec::os::{Command, path_bytes};

pub(super) struct Keeper {
    process: Child,
    socket: UnixStream,
    pub scratch: PathBuf,
    /// Whether it starts only confined programs. It can never start another kind again.
    pub is_confined: bool,
}

impl Keeper {
    /// It removes `scratch` if we die.
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        // On Linux the second path still works once our file has been replaced.
        let executable = std::env::current_exe().ok().filter(|path| path.exists());
        let process = std::process::Command::new(executable.unwrap_or_else(|| "/proc/self/exe".into()))
            .arg0(NAME.to_string_lossy().as_ref())
            // An executable that lacks our entry point should refuse this, not do its usual work.
            .arg("--keeper")
            .env(keeper_process::variable(), "1")
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let keeper = Self { process, socket, scratch: scratch.to_owned(), is_confined: false };
        keeper.send(SCRATCH, [0; 3], path_bytes(scratch), &[])?;
        // It reports once it is ready, so that no case is timed with its setting up.
        keeper.report().map(|_| keeper)
    }

    pub fn confine(&mut self) -> io::Result<()> {
        self.send(CONFINE, [0; 3], &[], &[])?;
        let report = self.report()?;
        if report.kind == FAILED {
            let cause = io::Error::from_raw_os_error(report.status as i32);
            return Err(io::Error::other(format!("cannot set up the sandbox: {cause}; --no-sandbox does without it")));
        }
        self.is_confined = true;
        Ok(())
    }

    pub fn pid(&self) -> i32 {
        self.process.id() as i32
    }

    /// Starts a program with `descriptors` as its 0, 1, 2 and so on. One [`Report`] follows when it
    /// and all its children are gone.
    pub fn start(&self, command: &Command, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let mut strings = Vec::with_capacity(4096);
        let mut push = |parts: &[&[u8]]| {
            parts.iter().for_each(|part| strings.extend_from_slice(part));
            strings.push(0);
        };
        push(&[path_bytes(command.folder)]);
        for word in command.words.iter().map(path_bytes) {
            if word.contains(&0) {
                return Err(io::Error::other("an argument holds a zero byte"));
            }
            push(&[word]);
        }
        for (name, value) in &command.environment {
            push(&[path_bytes(name), b"=", path_bytes(value)]);
        }
        assert_eq!(command.confinement.is_some(), self.is_confined, "a keeper starts programs of one kind");
        let numbers = [command.words.len() as u64, command.stack_bytes, strings.len() as u64];
        if let Some(confinement) = &command.confinement {
            strings.extend(confinement.to_bytes());
        }
        self.send(START, numbers, &strings, descriptors)
    }

    /// Kills the program, if it still runs.
    pub fn stop(&self) -> io::Result<()> {
        self.send(STOP, [0; 3], &[], &[])
    }

    pub fn report(&self) -> io::Result<Report> {
        Report::read(&self.socket).map_err(lost)
    }

    fn send(&self, order: u64, numbers: [u64; 3], strings: &[u8], descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let header = [order, strings.len() as u64, numbers[0], numbers[1], numbers[2]].map(u64::to_ne_bytes);
        let message = [header.as_flattened(), strings].concat();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        let send = || sendmsg(&self.socket, &[IoSlice::new(&message)], &mut control, SendFlags::empty());
        let sent = rustix::io::retry_on_intr(send).map_err(|cause| lost(cause.into()))?;
        (&self.socket).write_all(&message[sent..]).map_err(lost)
    }
}

fn lost(cause: io::Error) -> io::Error {
    io::Error::other(format!("lost the process that watches it: {cause}"))
}

impl AsFd for Keeper {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.send(QUIT, [0; 3], &[], &[]);
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}
