//! The table of processes on macOS, whose `ps` is slow and which has no CPU clocks for other processes.

use std::ffi::c_int;
use std::io;
use std::time::Duration;

use super::ProcessRow;
use crate::exec::Usage;

/// How often the table may be read.
pub(super) const INTERVAL: Duration = Duration::from_millis(20);
/// Asks for the processes of one user.
const PROC_UID_ONLY: u32 = 4;

unsafe extern "C" {
    /// Gives the numerator and denominator of the nanoseconds in a tick.
    safe fn mach_timebase_info(ratio: &mut [u32; 2]) -> c_int;
}

pub(super) fn processes() -> io::Result<Vec<ProcessRow>> {
    let mut pids = vec![0_i32; 16 << 10];
    let (user, room) = (rustix::process::geteuid().as_raw(), size_of_val(&pids[..]) as c_int);
    // SAFETY: the buffer holds `room` bytes.
    let bytes = unsafe { libc::proc_listpids(PROC_UID_ONLY, user, pids.as_mut_ptr().cast(), room) };
    if bytes <= 0 {
        return Err(io::Error::last_os_error());
    }
    let mut ratio = [1, 1];
    mach_timebase_info(&mut ratio);
    Ok(pids[..bytes as usize / size_of::<i32>()].iter().filter_map(|&pid| row(pid, ratio)).collect())
}

fn row(pid: i32, [numerator, denominator]: [u32; 2]) -> Option<ProcessRow> {
    let size = size_of::<libc::proc_taskallinfo>() as c_int;
    // SAFETY: the structure is plain integers, and holds `size` bytes.
    let libc::proc_taskallinfo { pbsd, ptinfo } = unsafe {
        let mut info = std::mem::zeroed::<libc::proc_taskallinfo>();
        (libc::proc_pidinfo(pid, libc::PROC_PIDTASKALLINFO, 0, (&raw mut info).cast(), size) == size).then_some(info)?
    };
    let cpu = Duration::from_nanos(ptinfo.pti_total_user + ptinfo.pti_total_system) * numerator / denominator.max(1);
    let usage = Usage { cpu, peak_kib: ptinfo.pti_resident_size / 1024 };
    Some(ProcessRow { pid, parent: pbsd.pbi_ppid as i32, usage, is_runnable: ptinfo.pti_numrunning > 0 })
}
