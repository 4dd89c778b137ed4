//! Tells whether a Java or JavaScript program passes only because we give it a larger stack than judges do.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::exec::{Executor, Job, Sharing};
use crate::threads::lock;
use crate::{Result, text};

const OVERFLOW_SIGNS: [&str; 2] = ["StackOverflowError", "Maximum call stack size exceeded"];
/// The usual stack holds several thousand calls, and a case that is shorter, with smaller numbers, needs fewer.
const LEAST_SIZE: usize = 3000;
/// Each check is a cold start.
const MOST_CHECKS: usize = 40;

/// Runs a few of the largest passing cases again with the runtime's own stack.
pub(super) struct StackCheck {
    build: Box<dyn Fn() -> Result<Box<dyn Executor>> + Send + Sync>,
    program: OnceLock<Result<Box<dyn Executor>>>,
    /// The largest size so far, and how many cases have come near it.
    record: Mutex<(usize, usize)>,
    checks: AtomicUsize,
    overflowed: OnceLock<()>,
}

impl StackCheck {
    pub fn new(build: impl Fn() -> Result<Box<dyn Executor>> + Send + Sync + 'static) -> Self {
        let (program, record, checks, overflowed) = Default::default();
        Self { build: Box::new(build), program, record, checks, overflowed }
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed.get().is_some()
    }

    /// Whether this job, which passed, was checked and overflowed the stack.
    pub fn overflows(&self, job: Job) -> Result<bool> {
        if self.has_overflowed() || !self.is_due(job.stdin) || self.checks.fetch_add(1, Relaxed) >= MOST_CHECKS {
            return Ok(false);
        }
        let program = self.program.get_or_init(&self.build).as_ref().map_err(Clone::clone)?;
        let said = text::printable(program.cold(job, Sharing::Shared)?.stderr);
        Ok(OVERFLOW_SIGNS.iter().any(|sign| said.contains(sign)) && self.overflowed.set(()).is_ok())
    }

    /// Depth depends on shape too, so cases 1, 2, 4, 8 and so on of about the largest size are checked.
    fn is_due(&self, input: &[u8]) -> bool {
        // A short input may hold the depth itself.
        let numbers = text::words(input).take(3).filter_map(|word| str::from_utf8(word).ok()?.parse::<usize>().ok());
        let size = numbers.max().filter(|_| input.len() < 40).unwrap_or(input.len());
        let (largest, near) = &mut *lock(&self.record);
        if size < LEAST_SIZE.max(*largest / 2) {
            return false;
        } else if size / 2 > *largest {
            (*largest, *near) = (size, 0);
        }
        *near += 1;
        near.is_power_of_two()
    }
}
