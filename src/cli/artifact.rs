//! `artifact`.

use std::path::PathBuf;

use super::{Status, console};
use crate::{Result, selftest, text};

/// Print the case that a cargo-fuzz artifact stands for, in judge layout
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puzzlefuzz artifact tag_chess fuzz/artifacts/tag_chess/crash-1a2b > crash.in")]
pub(super) struct Args {
    /// The fuzz target that wrote it
    target: String,
    /// The artifact
    file: PathBuf,
}

pub(super) fn perform(args: &Args) -> Result<Status> {
    let bytes = text::read_bytes(&args.file, 1 << 20)?;
    console::emit(selftest::case_of(&args.target.replace('-', "_"), &bytes)?.as_bytes())?;
    Ok(Status::Fine)
}
