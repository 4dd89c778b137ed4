//! What must hold on every system. `.ci/cross` runs these under Wine; on Linux they use the portable back end.

#[path = "../common/mod.rs"]
mod common;
mod doubling;
mod reports;
mod searches;
mod verdicts;
