//! Notices when the `max` profile cannot reach the limits, since a slow program would then pass in silence.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Draw;
use crate::format::Counts;

/// The cases that were asked for at the limits, and how many of them came out far smaller.
#[derive(Default)]
pub(super) struct Shortfall {
    asked: AtomicU64,
    short: AtomicU64,
}

impl Shortfall {
    pub fn note(&self, draw: &Draw<'_>, counts: Counts) {
        if draw.profile == "max" && draw.size.is_none() {
            self.asked.fetch_add(1, Relaxed);
            self.short.fetch_add((counts.reached < counts.tried / 2).into(), Relaxed);
        }
    }

    pub fn warning(&self) -> Option<&'static str> {
        (self.short.load(Relaxed) > self.asked.load(Relaxed) / 2).then_some(
            "most cases of the max profile are under half the largest size, as larger ones broke a rule of the format \
             or the validator; write a generator to test at the limits",
        )
    }
}
