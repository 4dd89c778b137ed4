//! What a comparison or a checker makes of one output.

use super::{Assumption, Verdict};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgement {
    /// `AC`, `WA`, or `REF` if nothing could tell.
    pub verdict: Verdict,
    /// What the checker gave, if it gives points.
    pub credit: Option<Credit>,
    /// What is wrong with the output.
    pub message: String,
    pub assumption: Option<Assumption>,
}

/// A number that a checker, an interactor or a scorer gave an output. The problem's scoring turns it into points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Credit {
    /// Of what the test is worth.
    Share(f64),
    Points(f64),
    /// Points, from a checker that gives the expected answer `full`.
    OutOf {
        points: f64,
        full: f64,
    },
}

impl Credit {
    /// The points, where nothing says what the test is worth.
    pub fn value(self) -> f64 {
        match self {
            Self::Share(value) | Self::Points(value) => value,
            Self::OutOf { points, full } => points / full,
        }
    }
}

impl Judgement {
    pub const ACCEPTED: Self = Self { verdict: Verdict::Ac, credit: None, message: String::new(), assumption: None };
    pub const UNCHECKED: Self = Self { verdict: Verdict::Ref, credit: None, message: String::new(), assumption: None };

    pub fn rejected(message: impl Into<String>) -> Self {
        Self { verdict: Verdict::Wa, credit: None, message: message.into(), assumption: None }
    }

    /// Accepts unless there is a fault.
    #[inline]
    pub fn of_fault(fault: Option<String>) -> Self {
        fault.map_or(Self::ACCEPTED, Self::rejected)
    }

    pub fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Ac
    }

    pub fn is_rejected(&self) -> bool {
        self.verdict == Verdict::Wa
    }
}
