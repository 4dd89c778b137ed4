//! Batch testing, stress testing and fuzzing for puzzle solvers.
#![allow(dead_code, unused_imports)]

mod corpus;
mod error;
mod files;
mod format;
mod hunt;
mod interrupt;
mod judge;
mod mistakes;
mod process;
mod puzzle;
mod puzzles;
mod rng;
mod text;

pub use error::{Error, Result};
pub use format::{Format, Input};
pub use puzzle::{Answer, Attempt, Draw, Limits, Profile, Puzzle, Solver};
pub use rng::Rng;
