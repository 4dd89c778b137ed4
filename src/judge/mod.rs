//! Programs as solvers: limits, verdicts, and the confirming of failures.

mod cause;
mod confirm;
mod contestant;
mod helper;
mod options;
mod target;
mod units;
mod verdict;

pub(crate) use contestant::Contestant;
pub(crate) use helper::{Finished, Helper};
pub(crate) use options::ProgramOptions;
pub(crate) use target::Target;
pub(crate) use units::{parse_memory, parse_time};
pub(crate) use verdict::{Outcome, Start, Verdict};

/// Where published solutions look for the case, when not on standard input.
const INPUT_FILE: &str = "input.txt";
