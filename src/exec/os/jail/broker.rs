//! Answers the system calls that depend on their target: the keeper's second thread, which no filter binds.
//!
//! Landlock does not govern a file's mode and times, so the broker changes them for a program, within its own folders.
//! A program can change its memory while it waits, so a call goes on to the kernel only if it was decided by its
//! registers alone, or if Landlock will check it anyway.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use libc::{c_int, seccomp_notif};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};
use rustix::io::Errno;
use rustix::process::{Pid, getpgid};

use super::watch;
use crate::threads::lock;

/// The C library keeps semaphores and shared memory here, where all programs would meet.
const SHARED_MEMORY: &str = "/dev/shm";

/// What the running program may do.
#[derive(Default)]
pub(super) struct Rules {
    /// The first is its scratch folder.
    pub writable: Vec<PathBuf>,
    /// A warm server, which its cases must not change.
    pub server: Option<Pid>,
    /// Whether the program is being killed.
    pub is_ending: bool,
}

enum Reply {
    /// The kernel carries the call out.
    Proceed,
    /// We have.
    Done,
    Opened(OwnedFd),
}

/// A call that waits for its reply.
struct Call<'a> {
    thread: i32,
    arguments: [u64; 6],
    rules: &'a Rules,
}

pub(super) fn serve(listener: &OwnedFd, rules: &Mutex<Rules>) {
    loop {
        // SAFETY: the structure is plain integers, and the one that this request fills.
        let (has_failed, notice) = unsafe {
            let mut notice: seccomp_notif = std::mem::zeroed();
            (libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) != 0, notice)
        };
        match io::Error::last_os_error().raw_os_error() {
            _ if !has_failed => {}
            // A signal came, or the caller has died.
            Some(libc::EINTR | libc::ENOENT) => continue,
            _ => return,
        }
        let reply = Call { thread: notice.pid as i32, arguments: notice.data.args, rules: &lock(rules) }
            .decide(notice.data.nr.into());
        send(listener, notice.id, reply);
    }
}

fn send(listener: &OwnedFd, id: u64, reply: io::Result<Reply>) {
    let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
    match reply {
        Ok(Reply::Proceed) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Ok(Reply::Done) => {}
        Ok(Reply::Opened(file)) => {
            let (srcfd, newfd_flags) = (file.as_raw_fd() as u32, libc::O_CLOEXEC as u32);
            let gift = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags };
            // SAFETY: the structure is the one that this request reads.
            match unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift) } {
                ..0 => response.error = -libc::EMFILE,
                descriptor => response.val = descriptor.into(),
            }
        }
        Err(cause) => response.error = -cause.raw_os_error().unwrap_or(libc::EPERM),
    }
    // SAFETY: as above. It fails only if the caller has died.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
}

impl Call<'_> {
    fn decide(&self, number: libc::c_long) -> io::Result<Reply> {
        let [first, second, third, fourth, fifth, _] = self.arguments;
        let here = libc::AT_FDCWD as u64;
        let proceed_if = |is_allowed: bool| if is_allowed { Ok(Reply::Proceed) } else { Err(Errno::PERM.into()) };
        if self.thread == std::process::id() as i32 {
            return Ok(Reply::Proceed);
        }
        match number {
            libc::SYS_chmod => self.change_mode(&self.own_file(here, first, 0)?, second),
            libc::SYS_fchmod => self.change_mode(&self.own_file(first, 0, 0)?, second),
            libc::SYS_fchmodat => self.change_mode(&self.own_file(first, second, 0)?, third),
            libc::SYS_utimensat => self.change_time(&self.own_file(first, second, fourth)?, third),
            // Its files stay the user's, as on a disk that has no owners.
            libc::SYS_chown | libc::SYS_lchown => self.own_file(here, first, 0).map(|_| Reply::Done),
            libc::SYS_fchown => self.own_file(first, 0, 0).map(|_| Reply::Done),
            libc::SYS_fchownat => self.own_file(first, second, fifth).map(|_| Reply::Done),

            libc::SYS_open => self.open_shared(first, second),
            libc::SYS_openat => self.open_shared(second, third),
            libc::SYS_link => match (self.shared_file(first), self.shared_file(second)) {
                (Some(old), Some(new)) => fs::hard_link(old, new).map(|()| Reply::Done),
                _ => Ok(Reply::Proceed),
            },
            libc::SYS_unlink => match self.shared_file(first) {
                Some(file) => fs::remove_file(file).map(|()| Reply::Done),
                None => Ok(Reply::Proceed),
            },

            libc::SYS_setsid => proceed_if(!self.rules.is_ending),
            libc::SYS_setpgid => proceed_if(!self.rules.is_ending && is_own_group(second as i32)),
            libc::SYS_kill if first as i32 <= 0 => {
                proceed_if(first as i32 != -1 && is_own_group((first as i32).wrapping_neg()))
            }
            libc::SYS_ptrace | libc::SYS_setpriority => proceed_if(self.is_own_process(second)?),
            // The rest take a process or thread first.
            _ => proceed_if(self.is_own_process(first)?),
        }
    }

    fn is_own_process(&self, argument: u64) -> io::Result<bool> {
        let pid = argument as i32;
        let is_server = |pid: i32| {
            let thread_of = |server: Pid| format!("/proc/{}/task/{pid}", server.as_raw_nonzero());
            self.rules.server.is_some_and(|server| Path::new(&thread_of(server)).exists())
        };
        Ok(watch::is_descendant(pid).ok_or(Errno::SRCH)? && (!is_server(pid) || is_server(self.thread)))
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.thread))?.read_at(buffer, address).map_err(|_| Errno::FAULT.into())
    }

    fn read_path(&self, address: u64) -> io::Result<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.read(address, &mut buffer)?;
        let end = memchr::memchr(0, &buffer[..length]).ok_or(Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(&buffer[..end]).into())
    }

    /// Opens what a call names by a descriptor and perhaps a path, if that lies within the program's own folders.
    fn own_file(&self, descriptor: u64, path_address: u64, flags: u64) -> io::Result<File> {
        let process = PathBuf::from(format!("/proc/{}", self.thread));
        let mut path = match descriptor as c_int {
            libc::AT_FDCWD => process.join("cwd"),
            descriptor => process.join(format!("fd/{descriptor}")),
        };
        let mut open_flags = OFlags::PATH | OFlags::CLOEXEC;
        let named = if path_address == 0 { PathBuf::new() } else { self.read_path(path_address)? };
        if !named.as_os_str().is_empty() {
            path = named.strip_prefix("/proc/self").map_or_else(|_| path.join(&named), |rest| process.join(rest));
            open_flags.set(OFlags::NOFOLLOW, flags as c_int & libc::AT_SYMLINK_NOFOLLOW != 0);
        }
        let file = File::from(rustix::fs::open(path, open_flags, Mode::empty())?);
        // Judged by what is open, which the program cannot swap for something else.
        let place = fs::read_link(by_descriptor(&file))?;
        let is_own = self.rules.writable.iter().any(|folder| place.starts_with(folder));
        if is_own { Ok(file) } else { Err(Errno::ACCESS.into()) }
    }

    /// A folder stays open to us, so that it can be measured and emptied.
    fn change_mode(&self, file: &File, mode: u64) -> io::Result<Reply> {
        let always = if file.metadata()?.is_dir() { 0o700 } else { 0 };
        // The scratch folder itself outlasts the case.
        if self.rules.writable.first() != Some(&fs::read_link(by_descriptor(file))?) {
            fs::set_permissions(by_descriptor(file), fs::Permissions::from_mode(mode as u32 & 0o777 | always))?;
        }
        Ok(Reply::Done)
    }

    /// Sets only the time of change. That of access would outlast the case, in a file that is written over.
    fn change_time(&self, file: &File, times_address: u64) -> io::Result<Reply> {
        let mut last_modification = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        if times_address != 0 {
            let mut fields = [[0; 8]; 4];
            self.read(times_address, fields.as_flattened_mut())?;
            let [_, _, tv_sec, tv_nsec] = fields.map(i64::from_ne_bytes);
            last_modification = Timespec { tv_sec, tv_nsec };
        }
        let times = Timestamps { last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }, last_modification };
        rustix::fs::utimensat(CWD, by_descriptor(file), &times, AtFlags::empty())?;
        Ok(Reply::Done)
    }

    /// Where a file that the program names in the shared memory's folder really is: in its scratch folder.
    fn shared_file(&self, path_address: u64) -> Option<PathBuf> {
        let path = self.read_path(path_address).ok().filter(|path| path.parent() == Some(Path::new(SHARED_MEMORY)))?;
        Some(self.rules.writable.first()?.join(format!(".shared-{}", path.file_name()?.to_str()?)))
    }

    fn open_shared(&self, path_address: u64, flags: u64) -> io::Result<Reply> {
        let Some(path) = self.shared_file(path_address) else { return Ok(Reply::Proceed) };
        let asked = OFlags::from_bits_truncate(flags as u32) & (OFlags::CREATE | OFlags::EXCL | OFlags::TRUNC);
        let flags = asked | OFlags::RDWR | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(Reply::Opened(rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR)?))
    }
}

fn by_descriptor(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Zero stands for the caller's own. A group may have lost the process whose id it has.
fn is_own_group(group: i32) -> bool {
    let is_member = |process: &Pid| getpgid(Some(*process)).is_ok_and(|own| own.as_raw_nonzero().get() == group);
    group == 0 || watch::is_descendant(group).unwrap_or_else(|| watch::descendants().iter().any(is_member))
}
