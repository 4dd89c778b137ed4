//! The standard streams of a slot, which serve one run after another.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;

use crate::exec::capture::Capture;
use crate::exec::os::{Exit, unwritable};
use crate::exec::{Ending, Usage};

/// Shorter than any library's buffer, so it comes from a program that flushes line by line.
const SHORT_READ_BYTES: u64 = 1024;
/// Such lines gather for this long, as waking for each would cost more than the program does. A pipe holds far more.
const GATHERING_TIME: Duration = Duration::from_millis(1);

pub(super) struct Streams {
    /// A file, as on a judge: it can be measured, mapped and opened again, and never blocks us.
    input: File,
    /// The same file, open for reading only.
    stdin: File,
    stdout: Output,
    stderr: Output,
    /// Whether the last read was short, and not the run's first.
    is_line_by_line: bool,
}

impl Streams {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let (input, stdin) = input_file(scratch)?;
        Ok(Self {
            input,
            stdin,
            stdout: Output::new(Capture::default())?,
            stderr: Output::new(Capture::for_stderr())?,
            is_line_by_line: false,
        })
    }

    /// The program's ends.
    pub fn descriptors(&self) -> [BorrowedFd<'_>; 3] {
        [self.stdin.as_fd(), self.stdout.writer.as_fd(), self.stderr.writer.as_fd()]
    }

    /// Leaves nothing of the last run, not even a flag on a descriptor.
    pub fn reset(&mut self, input: &[u8]) -> io::Result<()> {
        self.input.write_all_at(input, 0).and_then(|()| self.input.set_len(input.len() as u64)).map_err(unwritable)?;
        self.stdin.rewind()?;
        self.is_line_by_line = false;
        for descriptor in self.descriptors() {
            fcntl_setfl(descriptor, OFlags::empty())?;
        }
        for output in [&mut self.stdout, &mut self.stderr] {
            output.finish()?;
            output.capture.total = 0;
        }
        Ok(())
    }

    /// Takes in output for up to `timeout`, and says which of `sources` are readable.
    pub fn wait(&mut self, sources: [BorrowedFd<'_>; 2], mut timeout: Duration) -> io::Result<[bool; 2]> {
        if std::mem::take(&mut self.is_line_by_line) {
            let ready = readable(sources, Some(timeout.min(GATHERING_TIME)))?;
            if ready.contains(&true) {
                return Ok(ready);
            }
            timeout = Duration::ZERO;
        }
        let all = [sources[0], sources[1], self.stdout.reader.as_fd(), self.stderr.reader.as_fd()];
        let [first, second, stdout, stderr] = readable(all, Some(timeout))?;
        for (is_readable, output) in [(stdout, &mut self.stdout), (stderr, &mut self.stderr)] {
            if is_readable {
                let before = output.capture.total;
                output.read_some()?;
                self.is_line_by_line = before > 0 && output.capture.total - before < SHORT_READ_BYTES;
            }
        }
        Ok([first, second])
    }

    pub fn printed(&self) -> u64 {
        self.stdout.capture.total.max(self.stderr.capture.total)
    }

    /// Takes the output of a program that has ended.
    pub fn finish(&mut self, ending: Ending, usage: Usage) -> io::Result<Exit> {
        let (stdout, stderr) = (self.stdout.finish()?, self.stderr.finish()?);
        Ok(Exit { ending, usage, stdout, stderr, printed: self.printed() })
    }
}

/// Waits until one of `sources` is readable or closed, or a signal comes, and says which are.
pub(super) fn readable<const N: usize>(sources: [BorrowedFd; N], timeout: Option<Duration>) -> io::Result<[bool; N]> {
    let mut events = sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
    match poll(&mut events, timeout.and_then(|timeout| timeout.try_into().ok()).as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(events.map(|event| !event.revents().is_empty())),
        Err(cause) => Err(cause.into()),
    }
}

/// A file with no name, open for writing and for reading.
fn input_file(scratch: &Path) -> io::Result<(File, File)> {
    #[cfg(target_os = "linux")]
    if !super::is_portable() {
        return crate::exec::os::linux::memory_file();
    }
    let path = scratch.join("stdin");
    let files = (File::create_new(&path).map_err(unwritable)?, File::open(&path)?);
    fs::remove_file(path).map(|()| files)
}

/// A pipe and what has come out of it.
struct Output {
    reader: PipeReader,
    writer: PipeWriter,
    capture: Capture,
}

impl Output {
    fn new(capture: Capture) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        fcntl_setfl(&reader, OFlags::NONBLOCK)?;
        Ok(Self { reader, writer, capture })
    }

    /// Reads what is there, and says whether there may be more.
    fn read_some(&mut self) -> io::Result<bool> {
        let wanted = if self.capture.total == 0 { 512 } else { 64 << 10 };
        self.capture.append(|buffer| {
            buffer
                .try_reserve(wanted)
                .map_err(|_| io::Error::other("no memory holds its output; lower --output-limit"))?;
            match rustix::io::read(&self.reader, spare_capacity(buffer)) {
                Ok(_) | Err(Errno::AGAIN) => Ok(buffer.len() == buffer.capacity()),
                Err(cause) => Err(cause.into()),
            }
        })
    }

    /// All that was kept, once the writers have ended.
    fn finish(&mut self) -> io::Result<Vec<u8>> {
        while self.read_some()? {}
        Ok(self.capture.take())
    }
}
