//! The puzzles themselves.

pub(crate) mod custom;
