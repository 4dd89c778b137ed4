//! Batch testing, stress testing and fuzzing for puzzle solvers.
//!
//! Implement [`Puzzle`] and [`Solver`], with [`Format`] to generate, read and shrink the input if
//! you like. Then [`Batch`] evaluates a batch and writes its reports, [`Stress`] looks for a failing
//! case, [`Grade`] says what a test set catches, and [`command_line_with`] gives your puzzle every
//! command of `puzzlefuzz`. `examples/own_puzzle.rs` is a complete puzzle.

// On MinGW, this lint fires on initialisers that are `const` already.
#![cfg_attr(all(windows, target_env = "gnu"), allow(clippy::missing_const_for_thread_local))]

mod batch;
mod builtin;
mod cli;
mod corpus;
mod error;
mod eval;
mod exec;
mod files;
mod format;
mod grade;
mod infer;
mod interrupt;
mod judge;
mod pipeline;
mod problem;
mod puzzle;
mod report;
mod rng;
mod search;
#[doc(hidden)]
pub mod selftest;
mod text;
mod threads;

pub use batch::{Batch, Summary};
pub use cli::{command_line, command_line_with};
pub use error::{Error, Result};
pub use exec::Limits;
pub use format::{Attempt, Draw, Format, Input, Profile};
pub use grade::{Grade, Graded};
pub use puzzle::{Answer, Conclusion, Puzzle, Solver, Verdict};
pub use rng::Rng;
pub use search::{Counterexample, Stress, Stressed};
