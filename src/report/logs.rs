//! The files that grow beside `cases.csv` in a report of `eval`. The checkpoint has the length of each.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::plan::Plan;
use super::saved::{Lengths, NEW_TESTS, SUBMISSIONS};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Logs(Vec<Log>);

struct Log {
    name: &'static str,
    path: PathBuf,
    file: File,
}

/// Those that a run of this plan has.
pub(super) fn names(plan: &Plan) -> &'static [&'static str] {
    match &plan.eval {
        Some(eval) if eval.stress.is_some() => &[SUBMISSIONS, NEW_TESTS],
        Some(_) => &[SUBMISSIONS],
        None => &[],
    }
}

/// Whether each file has at least the bytes that count.
pub(super) fn are_whole(folder: &Path, lengths: &Lengths) -> bool {
    lengths.iter().all(|(name, &length)| folder.join(name).metadata().map_or(0, |file| file.len()) >= length)
}

impl Logs {
    /// Drops whatever follows the bytes that count.
    pub fn open(folder: &Path, plan: &Plan, lengths: &Lengths) -> Result<Self> {
        let open = |&name: &&'static str| {
            let path = folder.join(name);
            let file = File::options().write(true).create(true).truncate(false).open(&path);
            let file = file.and_then(|file| file.set_len(lengths.get(name).copied().unwrap_or(0)).map(|()| file));
            Ok(Log { name, file: file.map_err(|cause| Error::io("write", &path, cause))?, path })
        };
        names(plan).iter().map(open).collect::<Result<_>>().map(Self)
    }

    /// Writes one block after the bytes that count in each file, and gives the lengths with them.
    pub fn append(&mut self, lengths: &Lengths, blocks: [&[u8]; 2]) -> Result<Lengths> {
        let mut longer = lengths.clone();
        for (log, block) in self.0.iter_mut().zip(blocks).filter(|(_, block)| !block.is_empty()) {
            let length = longer.entry(log.name.to_owned()).or_default();
            let written = log.file.seek(SeekFrom::Start(*length)).and_then(|_| log.file.write_all(block));
            written.map_err(|cause| {
                // If this fails too, resuming does it again.
                let _ = log.file.set_len(*length);
                Error::io("write", &log.path, cause)
            })?;
            *length += block.len() as u64;
        }
        Ok(longer)
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.0.iter().map(|log| &log.file)
    }
}
