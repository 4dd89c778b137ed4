//! Batch testing, stress testing and fuzzing for puzzle solvers.
#![allow(dead_code, unused_imports)]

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

pub use batch::{Batch, Summary};
pub use cli::{command_line, command_line_with};
pub use error::{Error, Result};
pub use format::{Format, Input};
pub use puzzle::{Answer, Attempt, Draw, Limits, Profile, Puzzle, Solver};
pub use rng::Rng;
