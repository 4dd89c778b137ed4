//! Turns Ctrl-C and its kind into a flag, so that work can stop at a clean point.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use crate::{Error, Result};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Set while the work of `--watch` is for files that have been saved again since.
static OUTDATED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CANCELLED: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// With a handler, passing `ulimit -f` is a write error like a full disk, not sudden death.
#[cfg(unix)]
pub(crate) fn survive_file_size_limit() {
    _ = signal_hook::flag::register(signal_hook::consts::signal::SIGXFSZ, Arc::default());
}

/// From now on Ctrl-C, SIGTERM and SIGHUP set the flag and do not end the process.
#[cfg(unix)]
pub(crate) fn watch() -> Result<()> {
    use signal_hook::consts::signal;

    let handle = |signal: libc::c_int, flag: &Arc<AtomicBool>| {
        let handled = signal_hook::flag::register(signal, Arc::clone(flag));
        handled.map(drop).map_err(|cause| Error::new(format!("cannot handle signals: {cause}")))
    };
    // SAFETY: all zeros is a valid action, and a null pointer changes nothing.
    let is_under_nohup = unsafe {
        let mut action = std::mem::zeroed::<libc::sigaction>();
        libc::sigaction(signal::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    if !is_under_nohup {
        handle(signal::SIGHUP, &REQUESTED)?;
    }
    handle(signal::SIGINT, &REQUESTED)?;
    handle(signal::SIGTERM, &REQUESTED)
}

/// From now on Ctrl-C, Ctrl-Break and closing the console set the flag.
#[cfg(windows)]
pub(crate) fn watch() -> Result<()> {
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    extern "system" fn handle(event: u32) -> i32 {
        REQUESTED.store(true, Ordering::Relaxed);
        // After this event the process ends as soon as the handler returns, or in five seconds.
        if event == CTRL_CLOSE_EVENT {
            std::thread::sleep(std::time::Duration::from_secs(5));
        }
        1
    }
    // SAFETY: the handler is a plain function, and Windows calls it on a thread of its own.
    match unsafe { SetConsoleCtrlHandler(Some(handle), 1) } {
        0 => Err(Error::new(format!("cannot handle Ctrl-C: {}", std::io::Error::last_os_error()))),
        _ => Ok(()),
    }
}

/// Does `work`, which takes `flag` being set as an interrupt of this thread alone.
pub(crate) fn cancellable<T>(flag: &Arc<AtomicBool>, work: impl FnOnce() -> T) -> T {
    let outer = CANCELLED.replace(Some(Arc::clone(flag)));
    let value = work();
    CANCELLED.set(outer);
    value
}

/// Interrupts all work, or lets new work start.
pub(crate) fn set_outdated(is_outdated: bool) {
    OUTDATED.store(is_outdated, Ordering::Relaxed);
}

pub(crate) fn requested() -> bool {
    let is_set = |flag: &Arc<AtomicBool>| flag.load(Ordering::Relaxed);
    is_set(&REQUESTED)
        || OUTDATED.load(Ordering::Relaxed)
        || CANCELLED.with_borrow(|flag| flag.as_ref().is_some_and(is_set))
}

/// Fails once an interrupt has come; for long loops.
pub(crate) fn check() -> Result<()> {
    if requested() { Err(Error::interrupted()) } else { Ok(()) }
}
