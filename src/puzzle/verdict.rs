//! The judge's word on one run.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::fail;
use crate::text::excerpt;
use crate::{Error, Result};

/// How a solver did on a case. It displays as in reports: `AC`, `WA` and so on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// Wrong answer.
    Wa,
    /// Run-time error.
    Re,
    /// Time limit exceeded.
    Tle,
    /// Memory limit exceeded.
    Mle,
    /// Output limit exceeded.
    Ole,
    /// Compile error.
    Ce,
    /// An answer that nothing checked, such as the reference's own.
    Ref,
}

impl Verdict {
    /// In the order of their discriminants and of the columns of `summary.csv`.
    pub(crate) const ALL: [Self; 8] =
        [Self::Ac, Self::Wa, Self::Re, Self::Tle, Self::Mle, Self::Ole, Self::Ce, Self::Ref];

    pub(crate) fn as_str(self) -> &'static str {
        ["AC", "WA", "RE", "TLE", "MLE", "OLE", "CE", "REF"][self as usize]
    }

    pub(crate) fn named(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.as_str().eq_ignore_ascii_case(text))
    }

    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Ref)
    }
}

impl Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl FromStr for Verdict {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Self::named(text.trim()) {
            Some(verdict) => Ok(verdict),
            None => fail!("\"{}\" is not a verdict; write AC, WA, RE, TLE, MLE, OLE or CE", excerpt(text)),
        }
    }
}
