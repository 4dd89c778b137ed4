//! Batch testing, stress testing and fuzzing for puzzle solvers.
//!
//! Implement [`Puzzle`] and [`Solver`], with [`Format`] to generate, read and shrink the input if
//! you like. Then [`Batch`] evaluates a batch and writes its reports, and [`command_line_with`]
//! gives your puzzle every command of `puzzlefuzz`. `examples/own_puzzle.rs` does both.

mod batch;
mod cli;
mod corpus;
mod error;
mod files;
mod format;
#[doc(hidden)]
pub mod fuzzing;
mod hunt;
mod interrupt;
mod judge;
mod mistakes;
mod process;
mod puzzle;
mod puzzles;
mod report;
mod rng;
mod text;
mod threads;

pub use batch::{Batch, Summary};
pub use cli::{command_line, command_line_with};
pub use error::{Error, Result};
pub use format::{Format, Input};
pub use puzzle::{Answer, Attempt, Draw, Limits, Profile, Puzzle, Solver};
pub use rng::Rng;
