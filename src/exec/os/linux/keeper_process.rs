//! The keeper itself: a fork of this process that starts programs and kills what they leave.
//!
//! It is forked from a process with threads, and then gives its copy of the heap back. So nothing
//! here may allocate, lock or panic: it has its stack and system calls.

use std::ffi::{CStr, c_char, c_int};
use std::io;
use std::mem::{MaybeUninit, zeroed};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::ptr::{null, null_mut};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags, RawDir, open, openat};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::census::stat_fields;
use super::report::{DONE, FAILED, Report};

pub(super) const STACK_BYTES: usize = 128 << 10;

/// An order, then for `START` the length of the strings that follow, how many of them are the
/// command's words, and the stack's size. The strings are the folder, words and environment.
pub(super) type Header = [u64; 4];
pub(super) const START: u64 = 0;
pub(super) const STOP: u64 = 1;
pub(super) const QUIT: u64 = 2;

/// Programs get the descriptors below this one.
const SOCKET: RawFd = 5;

/// Forks a keeper. Call it on a thread of its own with a stack of `STACK_BYTES`.
pub(super) fn fork(socket: RawFd, descriptors: &[RawFd], scratch: &CStr) -> io::Result<Pid> {
    let mut scratch_on_stack = [0; libc::PATH_MAX as usize + 1];
    scratch_on_stack.iter_mut().zip(scratch.to_bytes()).for_each(|(copy, byte)| *copy = *byte);
    let starts_servers = descriptors.len() > 3;
    // Our handlers must never run in the keeper, and only SIGKILL should end it.
    mask_signals(libc::SIG_BLOCK);
    // SAFETY: the child never returns, and keeps to the rules at the top of this file.
    match unsafe { libc::fork() } {
        0 => {
            if let Some(child_ended) = settle(socket, descriptors) {
                shed_memory();
                send(Report::default());
                if serve(child_ended, starts_servers).is_none() {
                    remove_folder_and_exit(&scratch_on_stack);
                }
            }
            exit(0)
        }
        pid => Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error),
    }
}

fn exit(status: c_int) -> ! {
    // SAFETY: always allowed; runs no exit handler.
    unsafe { libc::_exit(status) }
}

fn socket() -> BorrowedFd<'static> {
    // SAFETY: `settle` opens it, and nothing closes it.
    unsafe { BorrowedFd::borrow_raw(SOCKET) }
}

fn mask_signals(how: c_int) {
    // SAFETY: the set is a local that `sigfillset` fills.
    unsafe {
        let mut all = zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(how, &all, null_mut());
    }
}

/// Leaves our terminal, handlers and files behind. Returns a descriptor that SIGCHLD wakes.
fn settle(socket: RawFd, descriptors: &[RawFd]) -> Option<BorrowedFd<'static>> {
    process::setsid().ok()?;
    process::set_child_subreaper(Some(process::getpid())).ok()?;
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).ok()?;
    // SAFETY: this process has one thread, and never uses the owners of the descriptors it closes.
    unsafe {
        // Under another name, it survives a `killall` of ours to clean up.
        libc::prctl(libc::PR_SET_NAME, c"pf-keeper".as_ptr());
        (1..=64).for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
        // Closing the rest first leaves room for the copies, however few descriptors were free.
        let is_given = |descriptor| descriptor == socket || descriptors.contains(&descriptor);
        (0..16).filter(|&descriptor| !is_given(descriptor)).for_each(|descriptor| _ = libc::close(descriptor));
        for_each_number(c"/proc/self/fd", |folder, descriptor, _| {
            if descriptor != folder.as_raw_fd() && !is_given(descriptor) {
                libc::close(descriptor);
            }
        })?;
        let mut copies = [-1; SOCKET as usize + 1];
        copies.iter_mut().zip(descriptors).for_each(|(copy, descriptor)| *copy = *descriptor);
        copies[SOCKET as usize] = socket;
        for copy in copies.iter_mut().filter(|copy| **copy >= 0) {
            let original = std::mem::replace(copy, libc::fcntl(*copy, libc::F_DUPFD, SOCKET + 1));
            libc::close(original);
            (*copy >= 0).then_some(())?;
        }
        for (place, copy) in (0..).zip(copies).filter(|&(_, copy)| copy >= 0) {
            libc::dup3(copy, place, if place == SOCKET { libc::O_CLOEXEC } else { 0 });
            libc::close(copy);
        }
        let mut signals = zeroed();
        libc::sigaddset(&mut signals, libc::SIGCHLD);
        let child_ended = libc::signalfd(-1, &signals, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK);
        (child_ended >= 0).then(|| BorrowedFd::borrow_raw(child_ended))
    }
}

/// Visits the entries of a `/proc` folder that are named by a number.
fn for_each_number(path: &CStr, mut visit: impl FnMut(&OwnedFd, i32, &CStr)) -> Option<()> {
    let folder = open(path, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty()).ok()?;
    let mut buffer = [MaybeUninit::uninit(); 2048];
    let mut entries = RawDir::new(&folder, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        if let Some(number) = entry.file_name().to_str().ok().and_then(|name| name.parse().ok()) {
            visit(&folder, number, entry.file_name());
        }
    }
    Some(())
}

/// Frees our copy of the heaps and of the other threads' stacks.
fn shed_memory() -> Option<()> {
    let maps = open(c"/proc/self/maps", OFlags::RDONLY, Mode::empty()).ok()?;
    let (mut chunk, mut line, mut length) = ([0; 2048], [0; 128], 0);
    // The thread's descriptor and local storage lie just above its stack.
    // SAFETY: `pthread_self` has no preconditions.
    let top = (unsafe { libc::pthread_self() } as usize).max(chunk.as_ptr() as usize);
    let page_start = |address: usize| address & !0xffff;
    let kept = page_start(chunk.as_ptr() as usize - STACK_BYTES)..page_start(top + 0x14000);
    loop {
        let count = rustix::io::read(&maps, &mut chunk).ok().filter(|&count| count > 0)?;
        for &byte in chunk.iter().take(count) {
            if byte != b'\n' {
                if let Some(place) = line.get_mut(length) {
                    *place = byte;
                    length += 1;
                }
            } else if let Some((start, end)) = line.get(..std::mem::take(&mut length)).and_then(large_anonymous_range) {
                for (from, to) in [(start, end.min(kept.start)), (start.max(kept.end), end)] {
                    if from < to {
                        // SAFETY: the pages stay mapped, and nothing that the keeper reads is on them.
                        unsafe { libc::madvise(from as *mut _, to - from, libc::MADV_DONTNEED) };
                    }
                }
            }
        }
    }
}

/// The addresses in a line of `/proc/self/maps`, if they are heap or stack.
fn large_anonymous_range(line: &[u8]) -> Option<(usize, usize)> {
    let mut fields = str::from_utf8(line).ok()?.split_ascii_whitespace();
    let (start, end) = fields.next()?.split_once('-')?;
    let (start, end) = (usize::from_str_radix(start, 16).ok()?, usize::from_str_radix(end, 16).ok()?);
    (fields.next()? == "rw-p" && fields.nth(2)? == "0" && end - start > STACK_BYTES).then_some((start, end))
}

/// Takes orders until `QUIT`. Gives `None` if the harness has died.
fn serve(child_ended: BorrowedFd<'_>, starts_servers: bool) -> Option<()> {
    loop {
        let header = receive_header()?;
        match header[0] {
            START => {
                if let Some(program) = start(header, starts_servers)? {
                    wait_for_end_or_order(program, child_ended);
                    send(reap_all(program));
                }
            }
            STOP => {}
            _ => return Some(()),
        }
    }
}

fn receive(mut buffer: &mut [u8]) -> Option<()> {
    while !buffer.is_empty() {
        let count = rustix::io::read(socket(), &mut *buffer).ok().filter(|&count| count > 0)?;
        buffer = buffer.get_mut(count..)?;
    }
    Some(())
}

fn receive_header() -> Option<Header> {
    let mut fields = [[0; 8]; 4];
    receive(fields.as_flattened_mut())?;
    Some(fields.map(u64::from_ne_bytes))
}

fn send(report: Report) {
    let _ = rustix::io::write(socket(), report.to_bytes().as_flattened());
}

fn send_failure() {
    let status = io::Error::last_os_error().raw_os_error().unwrap_or(0).into();
    send(Report { kind: FAILED, status, ..Report::default() });
}

/// Reads the strings of a `START` and forks its program. The inner `None` is a reported failure.
fn start([_, length, words, stack_bytes]: Header, is_server: bool) -> Option<Option<Pid>> {
    let (length, keeper) = (length as usize, process::getpid());
    // At worst every byte is a string, and two null pointers end the words and the environment.
    let table_bytes = (length + 2) * size_of::<*const c_char>();
    // SAFETY: the two slices are disjoint parts of a new, zeroed mapping, and end with it. The raw
    // `clone` is a `fork` without the C library's handlers, which need the heap.
    unsafe {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        let memory = libc::mmap(null_mut(), table_bytes + length, access, kind, -1, 0);
        (memory != libc::MAP_FAILED).then_some(())?;
        let table = std::slice::from_raw_parts_mut(memory.cast::<*const c_char>(), length + 2);
        let strings = std::slice::from_raw_parts_mut(memory.cast::<u8>().add(table_bytes), length);
        receive(strings)?;
        for (index, string) in strings.split_inclusive(|&byte| byte == 0).enumerate() {
            *table.get_mut(index + usize::from(index > words as usize))? = string.as_ptr().cast();
        }
        let (folder, table) = table.split_first()?;
        let (command, environment) = table.split_at_checked(words as usize + 1)?;
        let pid = libc::syscall(libc::SYS_clone, libc::c_long::from(libc::SIGCHLD), 0usize, 0usize, 0usize, 0usize);
        if pid == 0 {
            prepare_program(keeper, stack_bytes, is_server);
            if libc::chdir(*folder) == 0 {
                libc::execve(*command.as_ptr(), command.as_ptr(), environment.as_ptr());
            }
            send_failure();
            exit(127);
        } else if pid < 0 {
            send_failure();
        }
        libc::munmap(memory, table_bytes + length);
        Some(Pid::from_raw(pid.max(0) as i32))
    }
}

fn prepare_program(keeper: Pid, stack_bytes: u64, is_server: bool) {
    // A server adopts what a case leaves running, and so learns of it.
    let _ = process::set_child_subreaper(is_server.then(process::getpid));
    let _ = process::setpgid(None, None);
    let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
    if process::getppid() != Some(keeper) {
        exit(127);
    }
    let maximum = process::getrlimit(Resource::Stack).maximum;
    let current = Some(stack_bytes.clamp(8 << 20, 4 << 30).min(maximum.unwrap_or(u64::MAX)));
    let _ = process::setrlimit(Resource::Stack, Rlimit { current, maximum });
    mask_signals(libc::SIG_UNBLOCK);
}

/// Any order, and the end of the harness, means that the program must stop.
fn wait_for_end_or_order(program: Pid, child_ended: BorrowedFd<'_>) {
    // Left a zombie, the program holds on to its id, so its group can be killed safely.
    let peek = process::WaitIdOptions::EXITED | process::WaitIdOptions::NOHANG | process::WaitIdOptions::NOWAIT;
    while let Ok(None) = process::waitid(process::WaitId::Pid(program), peek) {
        let mut events = [socket(), child_ended].map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
        if poll(&mut events, None).is_ok() && !events[0].revents().is_empty() {
            return;
        }
        let _ = rustix::io::read(child_ended, &mut [0; 128]);
    }
}

/// Kills the program and every descendant, even one that left its group, and adds up their usage.
#[allow(clippy::unnecessary_cast, reason = "these fields are narrower on 32-bit systems")]
fn reap_all(program: Pid) -> Report {
    let _ = process::kill_process_group(program, Signal::KILL);
    let _ = process::kill_process(program, Signal::KILL);
    let mut report = Report { kind: DONE, ..Report::default() };
    let (mut wanted, mut flags) = (program.as_raw_nonzero().get(), 0);
    loop {
        // SAFETY: `rusage` is plain integers, and both pointers are to locals.
        let (pid, status, usage) = unsafe {
            let (mut status, mut usage) = (0, zeroed::<libc::rusage>());
            (libc::wait4(wanted, &mut status, flags, &mut usage), status, usage)
        };
        if pid < 0 {
            return report;
        } else if pid == 0 {
            // A child that is not ours to kill, such as one under `sudo`, is not worth waiting for.
            if !kill_children() {
                return report;
            }
            flags = 0;
            continue;
        } else if pid == wanted {
            report.status = status.into();
        }
        for time in [usage.ru_utime, usage.ru_stime] {
            report.cpu_microseconds += time.tv_sec as i64 * 1_000_000 + time.tv_usec as i64;
        }
        report.peak_kib = report.peak_kib.max(usage.ru_maxrss as i64);
        (wanted, flags) = (-1, libc::WNOHANG);
    }
}

/// Orphans become our children, so doing this until none is left kills a whole tree.
fn kill_children() -> bool {
    let (keeper, mut killed) = (process::getpid().as_raw_nonzero().get() as u64, false);
    let parent = |processes: &OwnedFd, name: &CStr| {
        let folder = openat(processes, name, OFlags::RDONLY, Mode::empty()).ok()?;
        let mut text = [0; 256];
        let count = rustix::io::read(openat(folder, c"stat", OFlags::RDONLY, Mode::empty()).ok()?, &mut text).ok()?;
        stat_fields(text.get(..count)?).next()
    };
    for_each_number(c"/proc", |processes, pid, name| {
        if let Some(pid) = Pid::from_raw(pid).filter(|_| parent(processes, name) == Some(keeper)) {
            killed |= process::kill_process(pid, Signal::KILL).is_ok();
        }
    });
    killed
}

fn remove_folder_and_exit(path: &[u8]) -> ! {
    let command = [c"rm".as_ptr(), c"-rf".as_ptr(), c"--".as_ptr(), path.as_ptr().cast(), null()];
    // SAFETY: every string ends in a zero byte, and both lists in a null pointer.
    unsafe { libc::execve(c"/bin/rm".as_ptr(), command.as_ptr(), [null()].as_ptr()) };
    exit(1)
}
