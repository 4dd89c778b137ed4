//! The seccomp filters, which cover what Landlock does not.
//!
//! A system call is allowed, refused for some arguments, or put to the broker. Any other seems not to exist, which
//! programs expect of an older kernel. That covers `io_uring`, System V IPC, keyrings, mounts and namespaces.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule, TargetArch,
};

use super::rulesets::{SIGNALS_LEVEL, SOCKETS_LEVEL, TRUNCATION_LEVEL};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Descriptors
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_flock,
    SYS_sendfile, SYS_splice, SYS_tee, SYS_vmsplice, SYS_copy_file_range, SYS_fsync, SYS_fdatasync, SYS_ftruncate,
    SYS_fadvise64, SYS_readahead, SYS_memfd_create, SYS_eventfd, SYS_eventfd2, SYS_signalfd, SYS_signalfd4,
    SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait,
    SYS_epoll_pwait, SYS_epoll_pwait2,
    // Paths, which Landlock checks
    SYS_creat, SYS_truncate, SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs,
    SYS_access, SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getdents, SYS_getdents64, SYS_getcwd,
    SYS_chdir, SYS_fchdir, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_rename, SYS_renameat, SYS_renameat2, SYS_linkat,
    SYS_unlinkat, SYS_symlink, SYS_symlinkat, SYS_mknod, SYS_mknodat, SYS_umask, SYS_execve, SYS_execveat,
    // Sockets that it could make
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_sendmmsg, SYS_recvmmsg, SYS_shutdown, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_bind, SYS_listen, SYS_connect, SYS_accept, SYS_accept4,
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock,
    SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_membarrier, SYS_mbind, SYS_get_mempolicy, SYS_set_mempolicy,
    // Threads and processes
    SYS_fork, SYS_vfork, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_arch_prctl, SYS_prctl, SYS_personality, SYS_getpid, SYS_gettid, SYS_getppid,
    SYS_getpgrp, SYS_getpgid, SYS_getsid, SYS_getrlimit, SYS_setrlimit, SYS_getrusage, SYS_getpriority, SYS_getcpu,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_getattr,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_sched_rr_get_interval,
    SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
    SYS_setuid, SYS_setgid, SYS_setreuid, SYS_setregid, SYS_setresuid, SYS_setresgid,
    // Signals, which Landlock or the broker checks
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_rt_sigaction, SYS_rt_sigprocmask,
    SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_pause,
    SYS_restart_syscall,
    // Time, and facts of the machine
    SYS_time, SYS_times, SYS_gettimeofday, SYS_clock_gettime, SYS_clock_getres, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_alarm, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_uname,
    SYS_sysinfo, SYS_getrandom,
    // A program may confine itself further
    SYS_seccomp, SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

/// Programs expect some file systems to lack these. `fallocate` could take a whole disk at once.
#[rustfmt::skip]
const UNSUPPORTED: &[c_long] = &[
    SYS_fallocate, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr,
    SYS_listxattr, SYS_llistxattr, SYS_flistxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
];

/// The requests that runtimes make of their streams. Others can change a file's flags, or have a process signalled.
const HARMLESS_IOCTLS: [c_ulong; 6] = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
const F_SETOWN_EX: c_int = 15;
const NAMESPACES: [c_int; 7] =
    [CLONE_NEWUSER, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWIPC, CLONE_NEWUTS, CLONE_NEWCGROUP];

/// Which argument, how to compare its low 32 bits, and with what.
type Condition = (u8, SeccompCmpOp, u64);
/// For each call, the sets of conditions under which it matches. With no set, it always does.
type Calls = BTreeMap<c_long, Vec<Vec<Condition>>>;

fn always(calls: &[c_long]) -> Calls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn has_bits(argument: u8, mask: c_int, bits: c_int) -> Condition {
    (argument, MaskedEq(mask as u64), bits as u64)
}

fn refused(level: u8) -> Calls {
    const SOCKET_TYPE: c_int = 0xf;
    let is_not_local = || vec![(0, Ne, AF_UNIX as u64)];
    // A datagram can be sent to any address, even from a pair.
    let not_local_stream =
        vec![is_not_local(), vec![has_bits(1, SOCKET_TYPE, SOCK_DGRAM)], vec![has_bits(1, SOCKET_TYPE, SOCK_RAW)]];
    let mut calls = Calls::from([
        (SYS_socket, if level >= SOCKETS_LEVEL { not_local_stream.clone() } else { Vec::new() }),
        (SYS_socketpair, not_local_stream),
        (SYS_clone, NAMESPACES.map(|flag| vec![has_bits(0, flag, flag)]).into()),
        (SYS_fcntl, [F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY].map(|it| vec![(1, Eq, it as u64)]).into()),
        (SYS_ptrace, vec![vec![(0, Eq, PTRACE_TRACEME.into())]]),
        (SYS_setpriority, vec![vec![(0, Ne, PRIO_PROCESS.into())]]),
    ]);
    if level < TRUNCATION_LEVEL {
        // These would empty a file that may only be read. Landlock does check an opening for writing.
        let truncates =
            |flags| [O_RDONLY, O_ACCMODE].map(|it| vec![has_bits(flags, O_ACCMODE | O_TRUNC, it | O_TRUNC)]);
        calls.extend([(SYS_truncate, Vec::new()), (SYS_open, truncates(1).into()), (SYS_openat, truncates(2).into())]);
    }
    calls
}

/// A signal can interrupt a call that waits for the broker, so none that shells make often is here, such as `fork`.
fn brokered(level: u8, password: u64) -> Calls {
    let mut calls = always(&[SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_setsid, SYS_link, SYS_unlink]);
    calls.extend(always(&[SYS_chown, SYS_fchown, SYS_lchown, SYS_fchownat]));
    calls.insert(SYS_setpgid, vec![vec![(2, Ne, password & u64::from(u32::MAX))]]);
    calls.insert(SYS_ptrace, [PTRACE_ATTACH, PTRACE_SEIZE].map(|request| vec![(0, Eq, request.into())]).into());
    calls.insert(SYS_setpriority, vec![vec![(1, Ne, 0)]]);
    for call in [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr] {
        calls.insert(call, vec![vec![(0, Ne, 0)]]);
    }
    // How the C library opens semaphores and shared memory.
    for (call, flags) in [(SYS_open, 1), (SYS_openat, 2)] {
        calls.insert(call, [O_EXCL, O_NOFOLLOW].map(|it| vec![has_bits(flags, O_ACCMODE | it, O_RDWR | it)]).into());
    }
    if level < SIGNALS_LEVEL {
        calls.extend(always(&[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo]));
    }
    calls
}

fn compile(calls: &Calls, on_match: SeccompAction, otherwise: SeccompAction) -> io::Result<BpfProgram> {
    let condition = |(argument, how, value): &Condition| {
        SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, how.clone(), *value)
    };
    let rule = |all: &Vec<Condition>| SeccompRule::new(all.iter().map(condition).collect::<Result<_, _>>()?);
    let rules = calls.iter().map(|(&call, rules)| Ok((call, rules.iter().map(rule).collect::<Result<_, _>>()?)));
    let filter =
        rules.collect::<Result<_, _>>().and_then(|it| SeccompFilter::new(it, otherwise, on_match, TargetArch::x86_64));
    filter.and_then(BpfProgram::try_from).map_err(io::Error::other)
}

/// Filters the calling thread and all that it starts. Gives the descriptor from which the broker takes its calls.
pub(super) fn install(level: u8, password: u64) -> io::Result<OwnedFd> {
    let ioctls = Calls::from([(SYS_ioctl, vec![HARMLESS_IOCTLS.map(|request| (1, Ne, request)).into()])]);
    let refusals = [(refused(level), EPERM), (always(UNSUPPORTED), EOPNOTSUPP), (ioctls, ENOTTY)];
    let brokered = brokered(level, password);

    let mut known = always(ALLOWED);
    for calls in refusals.iter().map(|(calls, _)| calls).chain([&brokered]) {
        known.extend(calls.keys().map(|&call| (call, Vec::new())));
    }
    let mut filters = vec![compile(&known, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?];
    for (calls, errno) in &refusals {
        filters.push(compile(calls, SeccompAction::Errno(*errno as u32), SeccompAction::Allow)?);
    }
    for filter in filters {
        seccompiler::apply_filter(&filter).map_err(io::Error::other)?;
    }
    listen(&brokered)
}

/// Installs a filter that puts these calls to a listener.
fn listen(calls: &Calls) -> io::Result<OwnedFd> {
    // The crate has no such action, so another stands in for it.
    let mut filter = compile(calls, SeccompAction::Trace(0), SeccompAction::Allow)?;
    for step in filter.iter_mut().filter(|step| u32::from(step.code) == BPF_RET && step.k == SECCOMP_RET_TRACE) {
        step.k = SECCOMP_RET_USER_NOTIF;
    }
    let program = sock_fprog { len: filter.len() as c_ushort, filter: filter.as_mut_ptr().cast() };
    // SAFETY: the crate's instructions are laid out as the kernel's, and the descriptor that it returns is new.
    unsafe {
        prctl(PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize);
        match syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &raw const program) {
            ..0 => Err(io::Error::last_os_error()),
            listener => Ok(OwnedFd::from_raw_fd(listener as c_int)),
        }
    }
}

/// A process can have only one listener. This tries on a thread of its own, whose filter ends with it.
pub(super) fn can_listen() -> bool {
    // Running out of threads or descriptors says nothing of the kernel, and must not turn the sandbox off.
    let is_lacking = |cause: io::Error| matches!(cause.raw_os_error(), Some(EBUSY | EINVAL | ENOSYS | EPERM));
    let trial = std::thread::Builder::new().spawn(move || listen(&Calls::new()).is_err_and(is_lacking));
    !trial.is_ok_and(|trial| trial.join().unwrap_or(false))
}
