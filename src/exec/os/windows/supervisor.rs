//! Starts programs cold, one at a time.

use std::convert::Infallible;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::sync::{Arc, Mutex, Once, mpsc};
use std::thread;
use std::time::Duration;

use windows_sys::Win32::System::Console::GetConsoleCP;
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED};

use super::code_page;
use super::job::{self, DYING_TIME, JobObject};
use crate::exec::capture::Capture;
use crate::exec::os::{Command, Exit, Pipes, Process, ProcessTree};
use crate::exec::os::{SCRATCH_PREFIX, unwritable};
use crate::threads::lock;

/// A file that marks a scratch folder as ours.
const OWNER: &str = "puzzlefuzz-owner";

pub(in crate::exec) struct Supervisor {
    /// A file, as on a judge: it can be measured and mapped, and never blocks us.
    input: File,
    input_path: PathBuf,
    /// While this is open, the scratch folder is not taken for abandoned.
    _owner: File,
    creation_flags: u32,
    job: JobObject,
    /// The program, and a channel that closes when its output has all been read.
    running: Option<(Child, mpsc::Receiver<Infallible>)>,
    stdout: Arc<Mutex<Capture>>,
    stderr: Arc<Mutex<Capture>>,
}

impl Supervisor {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        // SAFETY: neither has preconditions.
        let has_console = unsafe {
            // Programs inherit this, so that a missing DLL opens no dialog.
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            GetConsoleCP() != 0
        };
        // In a group of its own, a program ignores Ctrl-C. Sharing our console is far quicker than making one.
        let creation_flags =
            CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | if has_console { 0 } else { CREATE_NO_WINDOW };
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| scratch.parent().into_iter().for_each(remove_abandoned));
        let _owner =
            File::options().write(true).create_new(true).share_mode(0).open(scratch.join(OWNER)).map_err(unwritable)?;
        let input_path = scratch.join("stdin");
        let input = File::create(&input_path).map_err(unwritable)?;
        let (stdout, stderr) = Default::default();
        Ok(Self { input, input_path, _owner, creation_flags, job: JobObject::new()?, running: None, stdout, stderr })
    }

    /// Nothing needs setting up before a command is timed.
    pub fn get_ready(&mut self, _: &Command) -> io::Result<()> {
        Ok(())
    }

    /// Clears the last run's output, and sets the next one's input.
    pub fn reset(&mut self, input: &[u8]) -> io::Result<()> {
        (self.stdout, self.stderr) = (Arc::default(), Arc::new(Capture::for_stderr().into()));
        self.job = JobObject::new()?;
        self.input.rewind()?;
        self.input.write_all(input).and_then(|()| self.input.set_len(input.len() as u64)).map_err(unwritable)
    }

    pub fn start(&mut self, command: &Command, pipes: Option<Pipes>) -> io::Result<()> {
        let mut builder = builder(command)?;
        match pipes {
            Some((stdin, stdout)) => builder.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?),
            None => builder.stdin(File::open(&self.input_path)?).stdout(Stdio::piped()),
        };
        let mut child = builder.stderr(Stdio::piped()).creation_flags(self.creation_flags).spawn()?;
        self.job.adopt(&child).inspect_err(|_| _ = child.kill())?;
        let (reading, readers) = mpsc::channel();
        child.stdout.take().map(|pipe| read_all(pipe, &self.stdout, reading.clone())).transpose()?;
        child.stderr.take().map(|pipe| read_all(pipe, &self.stderr, reading)).transpose()?;
        self.running = Some((child, readers));
        Ok(())
    }

    /// Kills the program if it still runs.
    pub fn finish(&mut self) -> io::Result<Exit> {
        let usage = self.job.kill();
        let (mut child, readers) = self.running.take().ok_or(io::ErrorKind::NotFound)?;
        let ending = super::ending(child.wait()?.code().unwrap_or(1));
        let _ = readers.recv_timeout(DYING_TIME);
        let (stdout, stderr) = (lock(&self.stdout).take(), lock(&self.stderr).take());
        Ok(Exit { ending, usage, stdout, stderr, printed: self.printed() })
    }
}

impl Process for Supervisor {
    fn wait(&mut self, timeout: Duration) -> io::Result<bool> {
        self.running.as_ref().map_or(Ok(true), |(child, _)| job::wait(child, timeout))
    }

    fn printed(&self) -> u64 {
        lock(&self.stdout).total.max(lock(&self.stderr).total)
    }

    fn tree(&mut self) -> &mut dyn ProcessTree {
        &mut self.job
    }
}

impl Drop for Supervisor {
    /// Closing the job would kill too, but would not wait, and the scratch folder goes next.
    fn drop(&mut self) {
        self.job.kill();
    }
}

/// Removes the scratch folders of commands that were killed.
fn remove_abandoned(temporary: &Path) {
    for entry in fs::read_dir(temporary).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)
            && File::open(entry.path().join(OWNER)).is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn builder(command: &Command) -> io::Result<process::Command> {
    let (program, arguments) = command.words.split_first().ok_or(io::ErrorKind::NotFound)?;
    let mut builder = process::Command::new(program);
    builder.current_dir(command.folder).env_clear().envs(command.environment.iter().copied());
    match arguments.split_last() {
        // `cmd /s /c` has quoting rules of its own: it takes all that lies between the outer quotes.
        Some((text, flags)) if Path::new(program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("cmd")) => {
            builder.args(flags).raw_arg(std::ffi::OsString::from_iter(["\"".as_ref(), *text, "\"".as_ref()]))
        }
        _ => builder.args(arguments.iter().map(|word| code_page::spellable(word))),
    };
    Ok(builder)
}

/// Pipes cannot be polled, so each gets a thread, which holds `reading` until the pipe ends.
fn read_all(
    mut pipe: impl Read + Send + 'static,
    capture: &Arc<Mutex<Capture>>,
    reading: mpsc::Sender<Infallible>,
) -> io::Result<()> {
    let capture = Arc::clone(capture);
    let read = move || {
        let (_reading, mut buffer) = (reading, vec![0; 64 << 10]);
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            lock(&capture).append(|kept| kept.extend_from_slice(&buffer[..count]));
        }
    };
    thread::Builder::new().spawn(read).map(drop)
}
