//! The keeper itself: a new start of our own executable, which never reaches `main`.
//!
//! That executable may be a library user's, so the entry point is a constructor. Orders come from
//! the socket on standard input. Each is five native 64-bit integers and some bytes: the order, the
//! number of bytes, and three numbers.

use std::ffi::{CStr, OsString, c_char, c_int};
use std::fs::{self, File};
use std::io::{self, IoSliceMut, Read, Write};
use std::mem::{MaybeUninit, zeroed};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::time::Instant;

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

use super::portable::Tracker;
use super::report::{DONE, FAILED, OVER_FILES, OVER_PROCESSES, Report};
use super::streams::readable;
use super::{is_portable, path_from_bytes};
use crate::exec::Ending;
use crate::exec::os::jail::Jail;
#[cfg(target_os = "linux")]
use crate::exec::os::linux;

/// Under another name, it survives a `killall` of ours to clean up.
pub(super) const NAME: &CStr = c"pf-keeper";
pub(super) const MOST_DESCRIPTORS: usize = 5;

/// The bytes are the folder to remove if the harness dies.
pub(super) const SCRATCH: u64 = 0;
/// The bytes are a folder, a command's words and its environment, each ending in a zero, and then any
/// confinement. The numbers are how many words there are, the stack's size and where the confinement starts. The
/// program's descriptors come along.
pub(super) const START: u64 = 1;
pub(super) const STOP: u64 = 2;
pub(super) const QUIT: u64 = 3;
/// Every later program is to be confined.
pub(super) const CONFINE: u64 = 4;

// On Linux the number puts it before the host's own constructors.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array.00101"))]
static CONSTRUCTOR: extern "C" fn() = enter;

/// The variable that makes our executable a keeper.
pub(super) fn variable() -> OsString {
    // Whoever starts a keeper thus links the constructor in.
    std::hint::black_box(&CONSTRUCTOR);
    "PUZZLEFUZZ_KEEPER".into()
}

extern "C" fn enter() {
    if std::env::var_os(variable()).is_some() {
        let served = KeeperProcess::new()
            .and_then(|mut keeper| keeper.serve().inspect_err(|_| _ = keeper.scratch.take().map(fs::remove_dir_all)));
        exit(served.is_err().into());
    }
}

fn exit(status: c_int) -> ! {
    // SAFETY: always allowed; runs no exit handler.
    unsafe { libc::_exit(status) }
}

struct KeeperProcess {
    socket: UnixStream,
    /// SIGCHLD makes this readable.
    child_ended: UnixStream,
    scratch: Option<PathBuf>,
    jail: Option<Jail>,
    /// The bytes and descriptors of the last order.
    bytes: Vec<u8>,
    descriptors: Vec<OwnedFd>,
}

impl KeeperProcess {
    /// Leaves the harness's terminal, signal settings and files behind.
    fn new() -> io::Result<Self> {
        process::setsid()?;
        process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
        #[cfg(target_os = "linux")]
        if !is_portable() {
            linux::become_keeper(NAME)?;
        }
        let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let open: Vec<c_int> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        // SAFETY: nothing else has run in this process, so nothing owns a descriptor or a handler.
        let socket = unsafe {
            open.into_iter().filter(|&descriptor| descriptor > 2).for_each(|descriptor| _ = libc::close(descriptor));
            (1..=64).for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
            UnixStream::from_raw_fd(0)
        };
        // Only SIGKILL should end a keeper.
        block_signals(true);
        // These take the numbers that a program's descriptors will, so that the ones we keep do not.
        let placeholders = [File::open("/dev/null")?, File::open("/dev/null")?];
        let (child_ended, notifier) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        let socket = std::mem::ManuallyDrop::new(socket).try_clone()?;
        std::mem::forget(placeholders);
        Ok(Self { socket, child_ended, scratch: None, jail: None, bytes: Vec::new(), descriptors: Vec::new() })
    }

    /// Takes orders until `QUIT`. An error means that the harness has died.
    fn serve(&mut self) -> io::Result<()> {
        loop {
            let report = match self.receive()? {
                [SCRATCH, ..] => {
                    self.scratch = Some(path_from_bytes(&self.bytes));
                    Report::default()
                }
                [CONFINE, ..] => match Jail::enter() {
                    Ok(jail) => {
                        self.jail = Some(jail);
                        Report::default()
                    }
                    Err(cause) => failure(cause),
                },
                [START, _, words, stack_bytes, strings_end] => {
                    self.run(words as usize, stack_bytes, strings_end as usize).unwrap_or_else(failure)
                }
                [STOP, ..] => continue,
                _ => return Ok(()),
            };
            // If this fails, the next order says whether the harness has quit or died.
            let _ = self.socket.write_all(report.to_bytes().as_flattened());
        }
    }

    fn receive(&mut self) -> io::Result<[u64; 5]> {
        let mut header = [[0; 8]; 5];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut buffers = [IoSliceMut::new(header.as_flattened_mut())];
        let receive = || recvmsg(&self.socket, &mut buffers, &mut control, RecvFlags::empty());
        let count = rustix::io::retry_on_intr(receive)?.bytes;
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                self.descriptors.extend(descriptors);
            }
        }
        self.socket.read_exact(&mut header.as_flattened_mut()[count..])?;
        let header = header.map(u64::from_ne_bytes);
        self.bytes.resize(header[1] as usize, 0);
        self.socket.read_exact(&mut self.bytes).map(|()| header)
    }

    fn run(&mut self, words: usize, stack_bytes: u64, strings_end: usize) -> io::Result<Report> {
        let descriptors = std::mem::take(&mut self.descriptors);
        if descriptors.len() < 3 {
            return Err(rustix::io::Errno::MFILE.into());
        }
        let is_server = descriptors.len() > 3;
        let (strings, confinement) = self.bytes.split_at(strings_end);
        if let Some(jail) = &mut self.jail {
            jail.prepare(confinement, is_server)?;
        }
        let mut tracker = is_portable().then(Tracker::new).transpose()?;
        let mut table: Vec<*const c_char> = Vec::with_capacity(256);
        table.extend(strings.split_inclusive(|&byte| byte == 0).map(|string| string.as_ptr().cast::<c_char>()));
        table.insert(words + 1, null());
        table.extend(tracker.as_ref().map(|tracker| tracker.mark.as_ptr()).into_iter().chain([null()]));
        let maximum = process::getrlimit(Resource::Stack).maximum;
        let current = Some((stack_bytes.clamp(8 << 20, 4 << 30) & !0xffff).min(maximum.unwrap_or(u64::MAX)));
        #[cfg(target_os = "linux")]
        let keeper = process::getpid();

        // SAFETY: the child takes no lock that the broker, our only other thread, could hold. Every string
        // ends in a zero, and both lists in a null pointer.
        #[cfg(not(target_os = "linux"))]
        let pid = unsafe { libc::fork() };
        // SAFETY: as above, and it allocates nothing. Beside a second thread, the C library's `fork` would lock and
        // unlock its allocator, whose pages each start then copies.
        #[cfg(target_os = "linux")]
        let pid = unsafe { libc::syscall(libc::SYS_clone, libc::SIGCHLD as usize, 0_usize, 0_usize, 0_usize, 0_usize) }
            as libc::pid_t;
        if pid == 0 {
            #[cfg(target_os = "linux")]
            if tracker.is_none() && !linux::become_program(keeper, is_server) {
                exit(127);
            }
            let confined = match &self.jail {
                Some(jail) => jail.confine_child(),
                None => process::setpgid(None, None).or(Ok(())),
            };
            let _ = process::setrlimit(Resource::Stack, Rlimit { current, maximum });
            block_signals(false);
            // SAFETY: as above. The descriptors' owners are never dropped, since this does not return.
            unsafe {
                for (place, descriptor) in (0..).zip(&descriptors) {
                    libc::dup2(descriptor.as_raw_fd(), place);
                    libc::close(descriptor.as_raw_fd());
                }
                if confined.is_ok() && libc::chdir(table[0]) == 0 {
                    libc::execve(table[1], table[1..].as_ptr(), table[words + 2..].as_ptr());
                }
            }
            let cause = confined.err().unwrap_or_else(io::Error::last_os_error);
            let _ = self.socket.write_all(failure(cause).to_bytes().as_flattened());
            exit(127);
        }
        let program = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        drop(descriptors);
        tracker.iter_mut().for_each(Tracker::started);
        if let Some(jail) = &self.jail {
            jail.started(program);
        }
        let kind = match self.wait_for_end_or_order(program) {
            Some(Ending::OverProcesses) => OVER_PROCESSES,
            Some(_) => OVER_FILES,
            None => DONE,
        };
        let report = Report { kind, ..reap_all(program, self.jail.as_ref()) };
        tracker.into_iter().for_each(Tracker::kill_survivors);
        Ok(report)
    }

    /// Any order, and the end of the harness, means that the program must stop. So does a limit of the sandbox,
    /// which this returns.
    fn wait_for_end_or_order(&mut self, program: Pid) -> Option<Ending> {
        let interval = self.jail.as_ref().map(Jail::watch_interval);
        let mut last_watched = Instant::now();
        // Left a zombie, the program holds on to its id, so its group can be killed safely.
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while let Ok(None) = process::waitid(WaitId::Pid(program), peek) {
            match readable([self.socket.as_fd(), self.child_ended.as_fd()], interval) {
                Ok([false, true]) => _ = self.child_ended.read(&mut [0; 128]),
                Ok([false, false]) => {}
                _ => return None,
            }
            if interval.is_some_and(|interval| last_watched.elapsed() >= interval) {
                if let Some(limit) = self.jail.as_ref().and_then(Jail::passed_limit) {
                    return Some(limit);
                }
                last_watched = Instant::now();
            }
        }
        None
    }
}

fn failure(cause: io::Error) -> Report {
    Report { kind: FAILED, status: cause.raw_os_error().unwrap_or(0).into(), ..Report::default() }
}

/// Blocks every signal but SIGCHLD, or none.
fn block_signals(block: bool) {
    // SAFETY: the set is a local, and all zeros is the empty set.
    unsafe {
        let mut signals = zeroed();
        if block {
            libc::sigfillset(&mut signals);
            libc::sigdelset(&mut signals, libc::SIGCHLD);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &signals, null_mut());
    }
}

/// Kills the program, its group and the orphans that we adopted, and adds up their usage.
#[allow(clippy::unnecessary_cast, reason = "these fields are narrower on some systems")]
fn reap_all(program: Pid, jail: Option<&Jail>) -> Report {
    let _ = process::kill_process_group(program, Signal::KILL);
    let _ = process::kill_process(program, Signal::KILL);
    let mut report = Report::default();
    let (mut wanted, mut flags) = (program.as_raw_nonzero().get(), 0);
    loop {
        // SAFETY: `rusage` is plain integers, and both pointers are to locals.
        let (pid, status, usage) = unsafe {
            let (mut status, mut usage) = (0, zeroed::<libc::rusage>());
            (libc::wait4(wanted, &mut status, flags, &mut usage), status, usage)
        };
        match pid {
            ..0 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => continue,
            0 if jail.is_some() => {
                jail.into_iter().for_each(Jail::kill_all);
                flags = 0;
                continue;
            }
            // A child that is not ours to kill, such as one under `sudo`, is not worth waiting for.
            #[cfg(target_os = "linux")]
            0 if linux::kill_children() => {
                flags = 0;
                continue;
            }
            ..=0 => return report,
            _ if pid == wanted => report.status = status.into(),
            _ => {}
        }
        for time in [usage.ru_utime, usage.ru_stime] {
            report.cpu_microseconds += time.tv_sec as i64 * 1_000_000 + time.tv_usec as i64;
        }
        let units_a_kib = if cfg!(target_vendor = "apple") { 1024 } else { 1 };
        report.peak_kib = report.peak_kib.max(usage.ru_maxrss as i64 / units_a_kib);
        (wanted, flags) = (-1, libc::WNOHANG);
    }
}
