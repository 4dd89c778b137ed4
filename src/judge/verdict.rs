//! How one solver did on one case.

use serde::{Deserialize, Serialize};

use crate::Answer;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Verdict {
    Ac,
    Wa,
    Re,
    Tle,
    Mle,
    Ole,
    Ce,
    /// The reference's own answer, which nothing checked.
    Ref,
}

impl Verdict {
    /// In the order of their discriminants and of the columns of `summary.csv`.
    pub const ALL: [Self; 8] = [Self::Ac, Self::Wa, Self::Re, Self::Tle, Self::Mle, Self::Ole, Self::Ce, Self::Ref];

    pub fn as_str(self) -> &'static str {
        ["AC", "WA", "RE", "TLE", "MLE", "OLE", "CE", "REF"][self as usize]
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Ref)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Warm,
    Cold,
}

impl Start {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Warm => "warm",
            Self::Cold => "cold",
        }
    }
}

/// What does not apply is `None` or empty.
#[derive(Debug, Clone)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    /// What the solver printed, if it ended normally.
    pub output: Option<Answer>,
    pub wall_ns: Option<u64>,
    pub cpu_ns: Option<u64>,
    pub peak_kib: Option<u64>,
    pub start: Option<Start>,
    /// The cause of a failure.
    pub detail: String,
}
