//! A case that a strategy wants tried, and what is to run on it.

use std::time::Duration;

use crate::Answer;
use crate::exec::Detail;
use crate::format::Input;
use crate::puzzle::Case;

/// Where a case came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Saved,
    Corpus,
    Sample,
    Suite,
    Generated,
    Mutated,
    /// From the list of every input.
    Listed,
    /// Built to be slow or large.
    Large,
    /// Past the bounds of a guessed format.
    Beyond,
}

pub(crate) struct Candidate {
    pub input: Proposal,
    pub origin: Origin,
    pub runs: Runs,
    /// For the strategy to know it again.
    pub tag: usize,
}

pub(crate) enum Proposal {
    Valid(Case),
    /// A large case from the problem's own generator, which vouches for it.
    Generated(Case),
    /// It keeps to the format, and the validator has yet to see it.
    Unchecked(Input),
}

impl Proposal {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Valid(case) | Self::Generated(case) => case.bytes(),
            Self::Unchecked(input) => input.as_str().as_bytes(),
        }
    }
}

/// What to run on a case. Whatever cannot be built is left out.
#[derive(Debug, Clone, Default)]
pub(crate) struct Runs {
    pub expected: Expected,
    /// The solution's plain build, which alone gives a verdict.
    pub plain: bool,
    /// The solution's probe, with a limit on its steps.
    pub probe: Option<(Detail, u64)>,
    pub sanitized: bool,
    /// Of a large case, if the estimate of the reference's speed is to learn from it.
    pub size: Option<u64>,
}

/// Where the expected answer comes from.
#[derive(Debug, Clone, Default)]
pub(crate) enum Expected {
    /// Only crashes and limits count.
    #[default]
    Nothing,
    Stored(Answer),
    /// The reference, which must answer within its own limits.
    Required,
    /// The reference, if it answers within this time.
    Within(Duration),
    /// The reference's probe, if it answers in as many steps as suit this time. Failing a probe, as `Within`.
    Probed(Duration),
}
