//! A job object: a program and all that it starts, which die when the object is closed, even by our death.

use std::io;
use std::mem::zeroed;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::process::Child;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use windows_sys::Win32::Foundation::{WAIT_OBJECT_0, WAIT_TIMEOUT};
use windows_sys::Win32::System::JobObjects as jobs;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_VM_READ, WaitForSingleObject,
};

use crate::exec::Usage;
use crate::exec::os::ProcessTree;

/// How long the members may take to die. Until then they hold their files open.
pub(super) const DYING_TIME: Duration = Duration::from_secs(5);

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The documented way needs the first thread's handle, which the standard library does not give.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its ids.
#[repr(C)]
struct IdList {
    assigned: u32,
    listed: u32,
    ids: [usize; 1024],
}

pub(super) struct JobObject {
    handle: OwnedHandle,
    /// Every process seen so far. A handle keeps its figures readable, and its id from being used again.
    members: FxHashMap<u32, OwnedHandle>,
}

impl JobObject {
    pub fn new() -> io::Result<Self> {
        // SAFETY: null means no name and no attributes. The limits are plain integers, passed with their size.
        unsafe {
            let handle = owned(jobs::CreateJobObjectW(null(), null()))?;
            let mut limits: jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION = zeroed();
            // The second flag ends a crash at once, with no dialog.
            limits.BasicLimitInformation.LimitFlags =
                jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | jobs::JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
            let (class, size) = (jobs::JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            check(jobs::SetInformationJobObject(handle.as_raw_handle(), class, (&raw const limits).cast(), size))?;
            Ok(Self { handle, members: FxHashMap::default() })
        }
    }

    /// Takes in a process that was created suspended, and lets it run.
    pub fn adopt(&mut self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { jobs::AssignProcessToJobObject(self.handle.as_raw_handle(), child.as_raw_handle()) })?;
        self.add_member(child.id());
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(child.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it could not be resumed ({status:#X})"))),
        }
    }

    /// Kills every member, and gives their CPU time and the highest of their peaks.
    pub fn kill(&mut self) -> Usage {
        self.find_members();
        let peak_kib = self.members.values().map(|process| memory(process).PeakWorkingSetSize as u64 / 1024).max();
        // SAFETY: the handle is open.
        unsafe { jobs::TerminateJobObject(self.handle.as_raw_handle(), 1) };
        let deadline = Instant::now() + DYING_TIME;
        for process in self.members.values() {
            let _ = wait(process, deadline.duration_since(Instant::now()));
        }
        Usage { cpu: self.cpu(), peak_kib: peak_kib.unwrap_or(0) }
    }

    /// # Safety
    /// `T` must be the structure of plain integers that `class` gives.
    unsafe fn query<T>(&self, class: jobs::JOBOBJECTINFOCLASS) -> T {
        // SAFETY: the size is the buffer's. What a failure does not fill stays zero.
        unsafe {
            let (mut value, size) = (zeroed::<T>(), size_of::<T>() as u32);
            jobs::QueryInformationJobObject(
                self.handle.as_raw_handle(),
                class,
                (&raw mut value).cast(),
                size,
                null_mut(),
            );
            value
        }
    }

    fn cpu(&self) -> Duration {
        // SAFETY: the type is the class's.
        let times: jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            unsafe { self.query(jobs::JobObjectBasicAccountingInformation) };
        Duration::from_nanos((times.TotalUserTime + times.TotalKernelTime) as u64 * 100)
    }

    fn find_members(&mut self) {
        // SAFETY: the type is the class's.
        let list: IdList = unsafe { self.query(jobs::JobObjectBasicProcessIdList) };
        list.ids.iter().take(list.listed as usize).for_each(|&id| self.add_member(id as u32));
    }

    fn add_member(&mut self, id: u32) {
        let access = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ | PROCESS_SYNCHRONIZE;
        if !self.members.contains_key(&id) {
            // SAFETY: the handle is new.
            self.members.extend(unsafe { owned(OpenProcess(access, 0, id)) }.map(|process| (id, process)));
        }
    }
}

impl ProcessTree for JobObject {
    fn sample(&mut self, _: u64) -> io::Result<Usage> {
        self.find_members();
        let figures: Vec<_> = self.members.values().map(memory).collect();
        let together = figures.iter().map(|memory| memory.WorkingSetSize).sum();
        let peak = figures.iter().map(|memory| memory.PeakWorkingSetSize).fold(together, usize::max);
        Ok(Usage { cpu: self.cpu(), peak_kib: peak as u64 / 1024 })
    }
}

/// Whether the process has ended within `timeout`.
pub(super) fn wait(process: &impl AsRawHandle, timeout: Duration) -> io::Result<bool> {
    // SAFETY: the handle is open.
    match unsafe { WaitForSingleObject(process.as_raw_handle(), timeout.as_millis() as u32) } {
        WAIT_OBJECT_0 => Ok(true),
        WAIT_TIMEOUT => Ok(false),
        _ => Err(io::Error::last_os_error()),
    }
}

/// All zeros if it cannot be read.
fn memory(process: &OwnedHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the handle is open, and the size is the buffer's.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size_of_val(&counters) as u32) };
    counters
}

/// # Safety
/// The handle must be null, or new and owned by nothing else.
unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    // SAFETY: the caller's promise.
    check((!handle.is_null()).into()).map(|()| unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(success: i32) -> io::Result<()> {
    if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
