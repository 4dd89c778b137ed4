//! The one evaluator: a case and solutions in, outcomes out.

mod deputy;
mod evaluator;
#[cfg(test)]
mod interactive_tests;
mod left_out;
mod outcome;
mod solution;
mod source;
mod stack;
#[cfg(test)]
mod tests;

pub(crate) use deputy::Answerer;
pub(crate) use evaluator::{BRUTE_FORCE_BYTES, Dispute, Evaluator, Stored};
pub(crate) use left_out::LeftOut;
pub(crate) use outcome::{Artifacts, Cause, Outcome};
pub(crate) use solution::{Effort, Solution};
