//! Turns Ctrl-C and SIGTERM into a flag, so that work can stop at a clean point.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

use crate::{Error, Result};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on these signals set the flag and do not end the process.
pub(crate) fn watch() -> Result<()> {
    let failed = |cause| Error::new(format!("cannot handle signals: {cause}"));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&REQUESTED)).map_err(failed)?;
    }
    // With a handler, passing `ulimit -f` is a write error like a full disk, not sudden death.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map_err(failed)?;
    Ok(())
}

pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Fails once an interrupt has come; for long loops.
pub(crate) fn check() -> Result<()> {
    if requested() { Err(Error::interrupted()) } else { Ok(()) }
}
