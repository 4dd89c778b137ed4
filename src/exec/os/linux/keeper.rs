//! Our handle on a keeper: the parent of the programs that we run.
//!
//! A program's `ru_maxrss` counts the memory of the process that started it, so that process must
//! be small. And when we are killed, somebody must be left to kill the programs.

use std::ffi::{CString, OsString};
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread;

use rustix::process::{Pid, WaitOptions, waitpid};

use super::keeper_process::{self, Header, QUIT, START, STOP};
use super::report::Report;
use crate::exec::Launch;
use crate::exec::scratch::Scratch;

pub(super) struct Keeper {
    pid: Pid,
    socket: UnixStream,
    scratch_folder: PathBuf,
}

impl Keeper {
    /// Its programs get `descriptors` as their 0, 1, 2 and so on. It removes `scratch` if we die.
    pub fn new(descriptors: &[BorrowedFd<'_>], scratch: &Scratch) -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        let descriptors: Vec<_> = descriptors.iter().map(AsRawFd::as_raw_fd).collect();
        let root = CString::new(scratch.root().as_os_str().as_bytes())?;
        // A new thread has a small stack in a known place: the one thing that the keeper keeps.
        let pid = thread::scope(|scope| {
            let forking = thread::Builder::new()
                .stack_size(keeper_process::STACK_BYTES)
                .spawn_scoped(scope, || keeper_process::fork(far_end.as_raw_fd(), &descriptors, &root))?;
            forking.join().map_err(|_| io::Error::other("the thread that forks panicked"))?
        })?;
        drop(far_end);
        let keeper = Self { pid, socket, scratch_folder: scratch.folder().to_owned() };
        // It reports once it is ready, so that no case is timed with its setting up.
        keeper.report().map(|_| keeper)
    }

    pub fn pid(&self) -> i32 {
        self.pid.as_raw_nonzero().get()
    }

    /// Starts a program in `folder`. One [`Report`] follows when it and all its children are gone.
    pub fn start(&self, launch: &Launch, arguments: &[OsString], folder: &Path, stack_bytes: u64) -> io::Result<()> {
        let mut strings = Vec::with_capacity(4096);
        let mut push = |parts: &[&[u8]]| {
            parts.iter().for_each(|part| strings.extend_from_slice(part));
            strings.push(0);
        };
        push(&[folder.as_os_str().as_bytes()]);
        for word in launch.words.iter().chain(arguments) {
            if word.as_bytes().contains(&0) {
                return Err(io::Error::other("an argument holds a zero byte"));
            }
            push(&[word.as_bytes()]);
        }
        for (name, value) in &launch.environment {
            push(&[name.as_bytes(), b"=", value.as_bytes()]);
        }
        push(&[b"PWD=", folder.as_os_str().as_bytes()]);
        // So that temporary files go too, even those of a compiler that we kill.
        push(&[b"TMPDIR=", self.scratch_folder.as_os_str().as_bytes()]);
        for (name, value) in std::env::vars_os() {
            if name != "PWD" && name != "TMPDIR" && !launch.environment.iter().any(|(ours, _)| name == *ours) {
                push(&[name.as_bytes(), b"=", value.as_bytes()]);
            }
        }
        let words = (launch.words.len() + arguments.len()) as u64;
        self.send([START, strings.len() as u64, words, stack_bytes], &strings)
    }

    /// Kills the program, if it still runs.
    pub fn stop(&self) -> io::Result<()> {
        self.send([STOP, 0, 0, 0], &[])
    }

    pub fn report(&self) -> io::Result<Report> {
        Report::read(&self.socket).map_err(lost)
    }

    fn send(&self, header: Header, strings: &[u8]) -> io::Result<()> {
        (&self.socket).write_all(&[header.map(u64::to_ne_bytes).as_flattened(), strings].concat()).map_err(lost)
    }
}

fn lost(_: io::Error) -> io::Error {
    io::Error::other("the process that watches it has died")
}

impl AsFd for Keeper {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.send([QUIT, 0, 0, 0], &[]);
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = rustix::io::retry_on_intr(|| waitpid(Some(self.pid), WaitOptions::empty()));
    }
}
