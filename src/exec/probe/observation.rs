//! What a probe saw in one run.

use crate::exec::Run;

/// How much a probe records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Blocks, comparisons, steps and depth. Compiled languages run unoptimised, and take more steps.
    Full,
    /// Steps and depth only, on an optimised build.
    Steps,
}

#[derive(Debug, Clone)]
pub(crate) struct Observation {
    /// Its output is the program's own, unless the step limit cut it short.
    pub run: Run,
    /// The sites of the user's code that ran, in order, and how often.
    pub blocks: Vec<(u32, u32)>,
    /// In order of site. A site has its first few distinct pairs, and its closest unequal pair.
    pub comparisons: Vec<Comparison>,
    /// The same in every run of a case. Zero if the program was killed.
    pub steps: u64,
    /// The deepest recursion: in calls for Python, and else in bytes of stack.
    pub depth: u64,
    pub hit_step_limit: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Comparison {
    pub site: u32,
    pub operands: Operands,
    /// Whether any pair at this site was less, equal and greater.
    pub seen: [bool; 3],
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Operands {
    Numbers(i64, i64),
    Reals(f64, f64),
    /// At most the first 64 bytes of each.
    Texts(Vec<u8>, Vec<u8>),
}
