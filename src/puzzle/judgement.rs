//! What a comparison or a checker makes of one output.

use super::{Assumption, Verdict};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgement {
    /// `AC`, `WA`, or `REF` if nothing could tell.
    pub verdict: Verdict,
    /// What the checker gave, if it gives points.
    pub points: Option<f64>,
    /// What is wrong with the output.
    pub message: String,
    pub assumption: Option<Assumption>,
}

impl Judgement {
    pub const ACCEPTED: Self = Self { verdict: Verdict::Ac, points: None, message: String::new(), assumption: None };
    pub const UNCHECKED: Self = Self { verdict: Verdict::Ref, points: None, message: String::new(), assumption: None };

    pub fn rejected(message: impl Into<String>) -> Self {
        Self { verdict: Verdict::Wa, points: None, message: message.into(), assumption: None }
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
