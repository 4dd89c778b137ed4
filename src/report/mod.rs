//! Reports: their files, and everything that is computed from them.

mod best;
pub(crate) mod compare;
mod conclude;
pub(crate) mod destination;
pub(crate) mod html;
mod logs;
pub(crate) mod merge;
pub(crate) mod migrate;
pub(crate) mod outputs;
pub(crate) mod paired;
mod pass_rate;
pub(crate) mod plan;
pub(crate) mod points;
pub(crate) mod ranking;
pub(crate) mod replay;
pub(crate) mod row;
pub(crate) mod saved;
pub(crate) mod score;
pub(crate) mod scoreboard;
pub(crate) mod store;
pub(crate) mod submissions;
pub(crate) mod summary;
pub(crate) mod tally;
pub(crate) mod verification;
