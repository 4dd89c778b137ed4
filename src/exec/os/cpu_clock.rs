//! The POSIX clocks that count a process's CPU time.

use std::time::Duration;

/// One process's exact CPU time so far.
pub(super) fn cpu_time(pid: i32) -> Option<Duration> {
    // SAFETY: all zeros is a valid time, and both pointers are to locals.
    unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed::<libc::timespec>());
        let is_read = libc::clock_getcpuclockid(pid, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0;
        is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}
