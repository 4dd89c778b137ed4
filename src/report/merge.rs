//! Joins the shards of a run into the report that one run would have given.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::plan::Shard;
use super::row::HEADER;
use super::saved::{CASES, Manifest, Run};
use super::store::{Destination, Store};
use crate::error::fail;
use crate::{Error, Result};

struct Share<'a> {
    folder: &'a Path,
    shard: Shard,
    run: Run,
}

impl<'a> Share<'a> {
    fn load(folder: &'a Path) -> Result<Self> {
        let (name, manifest) = (folder.display(), Manifest::load(folder)?);
        let Some(shard) = manifest.plan.selection.shard else { fail!("{name} is not a shard: it ran without --shard") };
        if !manifest.completed {
            fail!("{name} (shard {shard}) is incomplete; run --resume completes it");
        }
        let (run, path) = (Run::at_checkpoint(folder, manifest)?, folder.join(CASES));
        let length = path.metadata().map_err(|cause| Error::io("read", &path, cause))?.len();
        if length != run.csv_length() || run.cases_done() != run.cases() {
            fail!(
                "{} is incomplete or was edited: it has {length} bytes, and its run wrote {}",
                path.display(),
                run.csv_length()
            );
        }
        Ok(Self { folder, shard, run })
    }

    /// What keeps the two from being shards of one run.
    fn mismatch(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (&self.run.manifest, &other.run.manifest);
        let settings =
            |manifest: &Manifest| (manifest.plan.rows, manifest.plan.check, manifest.plan.program_options.clone());
        if self.shard.of != other.shard.of {
            Some(format!("the number of shards ({} against {})", self.shard.of, other.shard.of))
        } else if ours.puzzles.len() != theirs.puzzles.len() {
            Some("the puzzles".to_owned())
        } else if settings(ours) != settings(theirs) {
            Some("--rows, --check or the programs' options".to_owned())
        } else {
            ours.puzzles.iter().zip(&theirs.puzzles).find_map(|(ours, theirs)| ours.difference(theirs))
        }
    }

    /// The bytes of one puzzle's rows.
    fn rows(&self, part: usize) -> Result<impl BufRead> {
        let path = self.folder.join(CASES);
        let before: u64 = self.run.progress[..part].iter().map(|progress| progress.row_bytes).sum();
        let mut file = File::open(&path).map_err(|cause| Error::io("read", &path, cause))?;
        file.seek(SeekFrom::Start(HEADER.len() as u64 + before)).map_err(|cause| Error::io("read", &path, cause))?;
        Ok(BufReader::with_capacity(1 << 20, file.take(self.run.progress[part].row_bytes)))
    }
}

/// The shards in order, if they are exactly those of one run.
fn gather(folders: &[PathBuf]) -> Result<Vec<Share<'_>>> {
    let mut shares: Vec<Share<'_>> = folders.iter().map(|folder| Share::load(folder)).collect::<Result<_>>()?;
    shares.sort_by_key(|share| share.shard.index);
    for pair in shares.windows(2) {
        let (first, second) = (pair[0].folder.display(), pair[1].folder.display());
        if let Some(difference) = pair[0].mismatch(&pair[1]) {
            fail!("{first} and {second} are mismatched: they differ in {difference}");
        } else if pair[0].shard == pair[1].shard {
            fail!("shard {} is repeated: both {first} and {second} hold it", pair[0].shard);
        }
    }
    let of = shares.first().map_or(1, |share| share.shard.of);
    let is_missing = |index: &u32| shares.binary_search_by_key(index, |share| share.shard.index).is_err();
    let missing: Vec<String> = (1..=of).filter(is_missing).take(20).map(|index| format!("{index}/{of}")).collect();
    if !missing.is_empty() {
        fail!("{} of {of} shards are here; missing: {}", shares.len(), missing.join(", "));
    }
    Ok(shares)
}

pub(crate) fn merge(
    folders: &[PathBuf],
    destination: &Destination,
    arguments: Vec<String>,
    illustrate: super::html::Illustrate,
) -> Result<Store> {
    let shares = gather(folders)?;
    destination.check(folders.iter().map(PathBuf::as_path))?;
    let mut manifest = Manifest { arguments, ..shares[0].run.manifest.clone() };
    manifest.plan.selection.shard = None;
    let mut store = Store::create(destination, manifest)?;
    for part in 0..store.run.progress.len() {
        for share in &shares {
            let progress = &share.run.progress[part];
            store.append(part, progress.cases_done, share.rows(part)?)?;
            store.run.progress[part].tallies.iter_mut().zip(&progress.tallies).for_each(|(all, next)| all.absorb(next));
        }
    }
    store.finish(illustrate)?;
    Ok(store)
}
