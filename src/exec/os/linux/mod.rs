//! Everything that depends on the operating system, and all `unsafe` code.
//!
//! A [`Slot`] runs one job at a time. It never starts a program itself: a keeper does, a small
//! process that outlives us just long enough to clean up.

mod census;
mod keeper;
mod keeper_process;
mod report;
mod server;
mod slot;
mod streams;
mod watch;

pub(in crate::exec) use slot::Slot;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// How many slots fit in half of our file descriptors, after asking for as many as `wanted` need.
pub(in crate::exec) fn room_for_slots(wanted: usize) -> usize {
    const DESCRIPTORS_A_SLOT: u64 = 2 * 10;
    let limit = getrlimit(Resource::Nofile);
    let needed = (wanted as u64 * DESCRIPTORS_A_SLOT).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < needed) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
    }
    (needed / DESCRIPTORS_A_SLOT) as usize
}
