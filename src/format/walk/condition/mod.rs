//! Evaluates conditions and computed values during a walk.
//!
//! A term is evaluated over intervals. Once its values are all read, those are single numbers and the result is
//! exact. Before that, the same evaluation says whether a condition can still hold, which is how values are chosen.

mod check;
mod eval;
mod grid;
mod history;
mod totals;
mod window;

pub(in crate::format) use eval::Lookahead;
pub(super) use history::History;
pub(in crate::format) use window::{FastCheck, MAX_WIDTH, SlidingWindow};
