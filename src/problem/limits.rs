//! A problem's limits on time and memory, and how they were arrived at.

use std::time::Duration;

use super::Source;
use crate::Limits;

pub(crate) const USUAL_LIMITS: Limits = Limits::new(Duration::from_secs(2), 512 << 20);
/// What a Kattis package allows an output and a solution's sources, unless it says otherwise.
pub(crate) const KATTIS_OUTPUT_BYTES: u64 = 8 << 20;
pub(crate) const KATTIS_CODE_BYTES: u64 = 128 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LimitRules {
    /// For a C++ solution.
    pub base: Limits,
    /// An assumed time limit is a stand-in, and the true one follows from the accepted solutions by `timing`.
    pub time_source: Source,
    /// Whether they are the same for every language, as a package's are.
    pub are_exact: bool,
    /// Whether a puzzle file gives these limits, which a statement's then do not replace.
    pub has_time_key: bool,
    pub has_memory_key: bool,
    pub timing: Timing,
    /// The most that a solution may print, if the problem says.
    pub output_bytes: Option<u64>,
}

/// How a problem's time limit relates to its solutions' times.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Timing {
    /// The limit is at least this many times the slowest accepted solution's time.
    pub accepted_factor: f64,
    /// A slow solution takes at least this many times the limit.
    pub slow_factor: f64,
    /// The limit is a multiple of this.
    pub resolution: Duration,
    /// Whether a stated limit must keep to these factors too.
    pub binds_stated_limit: bool,
}

impl Timing {
    /// How long an accepted program may take while the time limit is still to be found.
    pub const PROVISIONAL_LIMIT: Duration = Duration::from_secs(30);

    /// The least multiple of the resolution that leaves the slowest accepted solution its margin.
    pub fn limit_for(self, slowest: Duration) -> Duration {
        let step = self.resolution.as_nanos().max(1);
        let steps = slowest.mul_f64(self.accepted_factor).as_nanos().div_ceil(step).max(1);
        Duration::from_nanos((steps * step) as u64)
    }
}

impl LimitRules {
    /// With the timing that the Kattis package format has by default.
    pub fn of(base: Limits) -> Self {
        let timing = Timing {
            accepted_factor: 2.0,
            slow_factor: 1.5,
            resolution: Duration::from_secs(1),
            binds_stated_limit: false,
        };
        Self {
            base,
            time_source: Source::Stated,
            are_exact: false,
            has_time_key: false,
            has_memory_key: false,
            timing,
            output_bytes: None,
        }
    }

    pub fn is_time_stated(&self) -> bool {
        self.time_source == Source::Stated
    }
}
