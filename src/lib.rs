//! Batch testing, stress testing and fuzzing for puzzle solvers.
//!
//! Implement [`Puzzle`] and [`Solver`], with [`Format`] to generate, read and shrink the input if
//! you like. Then [`Batch`] evaluates a batch and writes its reports, and [`command_line_with`]
//! gives your puzzle every command of `puzzlefuzz`. `examples/own_puzzle.rs` does both.

mod batch;
mod builtin;
mod cli;
mod corpus;
mod error;
mod exec;
mod files;
mod format;
#[doc(hidden)]
pub mod fuzzing;
mod interrupt;
mod judge;
mod mistakes;
mod puzzle;
mod report;
mod rng;
mod search;
mod text;
mod threads;

pub use batch::{Batch, Summary};
pub use cli::{command_line, command_line_with};
pub use error::{Error, Result};
pub use exec::Limits;
pub use format::{Attempt, Draw, Format, Input, Profile};
pub use puzzle::{Answer, Puzzle, Solver};
pub use rng::Rng;
