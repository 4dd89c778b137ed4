//! What all of our worker threads have in common.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A library user's solver may recurse deeply. Untouched stack costs no memory.
pub(crate) const STACK_BYTES: usize = 256 << 20;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Ignores poison: the panic behind it is reported by the thread that had it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
