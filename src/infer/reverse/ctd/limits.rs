//! Keeps a script, which runs in our own process, from taking all the time or memory.

use std::sync::{Mutex, MutexGuard};

use crate::text::byte_size;
use crate::threads::lock;

/// A step is one command, operator or value: some 20 ns. So a loop that never reads is stopped within a second.
const FIRST_STEPS: u64 = 20_000_000;
/// Earned by each byte that is read. This leaves room to check all pairs of a few thousand numbers.
const STEPS_PER_BYTE: u64 = 2_000;
/// About the minute that a judge gives a validator.
const MAX_STEPS: u64 = 3_000_000_000;
/// Holds a few million array elements.
const MAX_MEMORY_BYTES: u64 = 512 << 20;
/// Only one script at a time may hold more, so that the total does not grow with the number of threads.
const SHARED_MEMORY_BYTES: u64 = 16 << 20;
/// Allows a million digits, and the product of two such numbers.
const MAX_BITS: u64 = 1 << 23;

static LARGE_SCRIPT: Mutex<()> = Mutex::new(());

/// Why a script did not run to its end.
pub(super) enum Stop {
    /// The case is invalid.
    Mismatch(String),
    /// The script is wrong.
    Fault(String),
    OverLimit(String),
    /// The case that it is writing has grown too long.
    TooManyReads,
}

impl Stop {
    pub fn into_message(self) -> String {
        match self {
            Self::Mismatch(message) | Self::Fault(message) | Self::OverLimit(message) => message,
            Self::TooManyReads => "the case is too long".to_owned(),
        }
    }
}

impl From<&str> for Stop {
    fn from(message: &str) -> Self {
        Self::Fault(message.to_owned())
    }
}

pub(super) type Step<T = ()> = Result<T, Stop>;

pub(super) fn check_bits(bits: u64) -> Step {
    if bits > MAX_BITS {
        return Err(Stop::OverLimit(format!("a number is past the limit of {MAX_BITS} bits")));
    }
    Ok(())
}

/// What one run of a script has used.
pub(super) struct Meter {
    steps: u64,
    allowed_steps: u64,
    memory_bytes: u64,
    turn: Option<MutexGuard<'static, ()>>,
}

impl Default for Meter {
    fn default() -> Self {
        Self::allowing(FIRST_STEPS)
    }
}

impl Meter {
    pub fn allowing(steps: u64) -> Self {
        Self { steps: 0, allowed_steps: steps, memory_bytes: 0, turn: None }
    }

    pub fn earn(&mut self, bytes_read: usize) {
        self.allowed_steps = (self.allowed_steps + STEPS_PER_BYTE * bytes_read as u64).min(MAX_STEPS);
    }

    /// Call it before the work, so that too much of it is never begun.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Step {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.allowed_steps {
            return Err(Stop::OverLimit(format!(
                "the script is past the limit of {FIRST_STEPS} steps and {STEPS_PER_BYTE} more for each byte read, \
                 {MAX_STEPS} in all; does a loop run on without reading?"
            )));
        }
        Ok(())
    }

    pub fn allocate(&mut self, bytes: u64) -> Step {
        self.memory_bytes += bytes;
        if self.memory_bytes > MAX_MEMORY_BYTES {
            let limit = byte_size(MAX_MEMORY_BYTES);
            return Err(Stop::OverLimit(format!("the script's variables are past the limit of {limit}")));
        }
        if self.memory_bytes > SHARED_MEMORY_BYTES && self.turn.is_none() {
            self.turn = Some(lock(&LARGE_SCRIPT));
        }
        Ok(())
    }

    pub fn free(&mut self, bytes: u64) {
        self.memory_bytes -= bytes;
    }
}
