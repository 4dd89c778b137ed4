//! The limits that a judge sets.

use std::time::Duration;

/// The CPU time and memory that a program may use on one case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
}

impl Limits {
    /// Limits of `time` and `memory_bytes`.
    pub const fn new(time: Duration, memory_bytes: u64) -> Self {
        Self { time, memory_bytes }
    }
}
