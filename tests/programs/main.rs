//! Judging users' programs, through the command and on real processes.

mod accepted;
mod building;
#[path = "../common/mod.rs"]
mod common;
mod dice;
mod harness;
mod helpers;
mod languages;
mod pitfalls;
mod published;
#[cfg(target_os = "linux")]
mod sandbox;
mod warm_and_cold;
