//! `merge`.

use std::path::PathBuf;

use super::{Status, report};
use crate::Result;
use crate::report::destination::Destination;
use crate::report::merge::merge;

/// Join the shards of a run into one report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puzzlefuzz merge shard-1 shard-2 shard-3 -o whole")]
pub(super) struct Args {
    /// The folder of each shard, in any order
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder of the whole report; - streams the rows to standard output
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace an earlier report there
    #[arg(long)]
    force: bool,
}

pub(super) fn perform(args: &Args, words: Vec<String>) -> Result<Status> {
    let store = merge(&args.shards, &Destination::at(args.output.clone(), args.force), words, crate::builtin::picture)?;
    report::conclude(&store.run, store.folder.as_deref())
}
