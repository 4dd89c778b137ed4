//! The standard streams of a slot, which serve one run after another.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Seek};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::FileExt;

use rustix::buffer::spare_capacity;
use rustix::fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create};
use rustix::io::Errno;

/// How much of each end of standard error is kept: compilers give the cause first, programs last.
const STDERR_ENDS: usize = 16 << 10;

pub(super) struct Streams {
    /// A file, as on a judge: it can be measured, mapped and opened again, and never blocks us.
    input: File,
    stdin: File,
    pub stdout: Drain,
    pub stderr: Drain,
}

impl Streams {
    pub fn new() -> io::Result<Self> {
        let input = File::from(memfd_create("stdin", MemfdFlags::CLOEXEC)?);
        let stdin = File::open(format!("/proc/self/fd/{}", input.as_raw_fd()))?;
        Ok(Self { input, stdin, stdout: Drain::new(None)?, stderr: Drain::new(Some(STDERR_ENDS))? })
    }

    /// The program's ends.
    pub fn descriptors(&self) -> [BorrowedFd<'_>; 3] {
        [self.stdin.as_fd(), self.stdout.writer.as_fd(), self.stderr.writer.as_fd()]
    }

    /// Leaves nothing of the last run, not even a flag on a descriptor.
    pub fn reset(&mut self, input: &[u8]) -> io::Result<()> {
        self.input.write_all_at(input, 0)?;
        self.input.set_len(input.len() as u64)?;
        self.stdin.rewind()?;
        for descriptor in self.descriptors() {
            fcntl_setfl(descriptor, OFlags::empty())?;
        }
        self.stdout.discard()?;
        self.stderr.discard()
    }
}

/// A pipe and what has come out of it.
pub(super) struct Drain {
    reader: PipeReader,
    writer: PipeWriter,
    kept: Vec<u8>,
    /// If set, only this much of the start and of the end is kept.
    ends: Option<usize>,
    pub total: u64,
}

impl Drain {
    fn new(ends: Option<usize>) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        fcntl_setfl(&reader, OFlags::NONBLOCK)?;
        Ok(Self { reader, writer, kept: Vec::new(), ends, total: 0 })
    }

    /// Reads what is there, and says whether there may be more.
    pub fn read_some(&mut self) -> io::Result<bool> {
        self.kept.reserve(if self.total == 0 { 512 } else { 64 << 10 });
        let room = self.kept.capacity() - self.kept.len();
        let count = match rustix::io::read(&self.reader, spare_capacity(&mut self.kept)) {
            Err(Errno::AGAIN) => 0,
            count => count?,
        };
        self.total += count as u64;
        if let Some(ends) = self.ends.filter(|ends| self.kept.len() > 2 * ends) {
            self.kept.drain(ends..self.kept.len() - ends);
        }
        Ok(count == room)
    }

    /// All that was kept, once the writers have ended.
    pub fn finish(&mut self) -> io::Result<Vec<u8>> {
        while self.read_some()? {}
        Ok(std::mem::take(&mut self.kept))
    }

    fn discard(&mut self) -> io::Result<()> {
        self.finish()?;
        self.total = 0;
        Ok(())
    }
}

impl AsFd for Drain {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}
