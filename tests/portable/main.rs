//! What must hold on every system. `.ci/cross` runs these under Wine; on Linux they use the portable back end.

#[path = "../common/mod.rs"]
mod common;
mod reports;
mod searches;
mod support;
mod verdicts;
