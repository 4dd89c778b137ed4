//! `stress`, `grade` and the strong profile, through the real command.

#[path = "../common/mod.rs"]
mod common;
mod edits;
mod grade;
mod guided;
mod puzzle_files;
mod setters;
mod stress;
mod worst_case;

use common::{Ran, Workdir};

/// A scratch folder in which `examples` is the repository's.
fn workdir() -> Workdir {
    let workdir = Workdir::new();
    workdir.link("examples");
    workdir
}

fn json(ran: &Ran) -> serde_json::Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|error| panic!("{error}: {ran:?}"))
}
