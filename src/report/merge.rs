//! Joins the shards of a run into the report that one run would have given.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::destination::{Destination, overwrite};
use super::migrate::FORMAT_VERSION;
use super::outputs::OutputKeeper;
use super::plan::Shard;
use super::row::{RowReader, is_torn};
use super::saved::{CASES, Manifest, NEW_TESTS, SUBMISSIONS, SavedRun};
use super::store::{Store, kept_inputs};
use super::submissions::SubmissionReader;
use crate::corpus::INPUTS;
use crate::error::fail;
use crate::text::{cell, digest};
use crate::{Error, Result};

/// Rows are copied in blocks of about this size.
const BLOCK_BYTES: usize = 1 << 20;

struct Share<'a> {
    folder: &'a Path,
    shard: Shard,
    run: SavedRun,
    /// The columns that it has besides our own.
    other_columns: Vec<String>,
}

impl<'a> Share<'a> {
    fn load(folder: &'a Path) -> Result<Self> {
        let name = folder.display();
        let manifest = Manifest::load(folder)?;
        let Some(shard) = manifest.plan.selection.shard else { fail!("{name} is not a shard: it ran without --shard") };
        if !manifest.completed {
            fail!("{name} (shard {shard}) is incomplete; {} --resume completes it", manifest.plan.subcommand());
        }
        if is_torn(&folder.join(CASES))? {
            fail!("{name}/{CASES} is incomplete: it stops in the middle of a row");
        }
        let mut rows = RowReader::open(&folder.join(CASES), false)?;
        let mut count = 0;
        while rows
            .read()
            .map_err(|error| error.noting(format_args!("{name}/{CASES} is incomplete or was edited.")))?
            .is_some()
        {
            count += 1;
        }
        manifest.check_row_count(folder, count)?;
        Ok(Self {
            folder,
            shard,
            run: SavedRun::load(folder)?,
            other_columns: rows.other_columns().map(str::to_owned).collect(),
        })
    }

    /// What keeps the two from being shards of one run.
    fn mismatch(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (&self.run.manifest, &other.run.manifest);
        let settings =
            |manifest: &Manifest| (manifest.plan.rows, manifest.plan.check, manifest.plan.program_options.clone());
        let extent = |manifest: &Manifest| {
            manifest
                .plan
                .eval
                .as_ref()
                .map(|eval| (eval.all_tests, eval.stress, eval.k.clone(), manifest.plan.parts.clone()))
        };
        if extent(ours) != extent(theirs) {
            Some("the command, or its --k, --all-tests, --compare or --stress".to_owned())
        } else if self.shard.of != other.shard.of {
            Some(format!("the number of shards ({} against {})", self.shard.of, other.shard.of))
        } else if ours.puzzles.len() != theirs.puzzles.len() {
            Some("the puzzles".to_owned())
        } else if settings(ours) != settings(theirs) {
            Some("--rows, --check or the programs' options".to_owned())
        } else {
            ours.puzzles.iter().zip(&theirs.puzzles).find_map(|(ours, theirs)| ours.difference(theirs))
        }
    }

    /// Adds the submissions of a shard of `eval` to the whole. `searched` holds the problems whose new tests are there.
    fn copy_submissions(&self, store: &mut Store, searched: &mut FxHashSet<u128>) -> Result<()> {
        let mut submissions = SubmissionReader::open(&self.folder.join(SUBMISSIONS), u64::MAX)?;
        while let Some(row) = submissions.read()? {
            store.append_submissions(&[row], &[], &[])?;
        }
        let mut rows = RowReader::open(&self.folder.join(CASES), false)?;
        let mut block = Vec::new();
        while let Some(row) = rows.read()? {
            row.push(&mut block, &store.run.other_columns);
            if block.len() > BLOCK_BYTES {
                store.append_submissions(&[], &std::mem::take(&mut block), &[])?;
            }
        }
        store.append_submissions(&[], &block, &[])?;
        let path = self.folder.join(NEW_TESTS);
        if self.run.progress[0].log_bytes.contains_key(NEW_TESTS) {
            let unreadable = |cause| Error::io("read", &path, cause);
            for line in BufReader::new(File::open(&path).map_err(unreadable)?).lines() {
                let line = line.map_err(unreadable)?;
                // A line begins with its problem's id. One on the border of two shards was searched in both.
                if searched.insert(digest(line.split(",\"").next().unwrap_or_default().as_bytes())) {
                    store.append_submissions(&[], &[], format!("{line}\n").as_bytes())?;
                }
            }
        }
        Ok(())
    }

    /// Adds one puzzle's rows and tallies to the whole.
    fn copy(&self, part: usize, store: &mut Store) -> Result<()> {
        let mut rows = RowReader::open(&self.folder.join(CASES), false)?;
        let mut block = Vec::new();
        let puzzle = cell::encode(self.run.manifest.puzzles[part].puzzle.as_bytes());
        while let Some(row) = rows.read()? {
            if row.puzzle == puzzle {
                row.push(&mut block, &store.run.other_columns);
            }
            if block.len() > BLOCK_BYTES {
                store.append(part, 0, &std::mem::take(&mut block)[..])?;
            }
        }
        let progress = &self.run.progress[part];
        store.append(part, progress.cases_done, &block[..])?;
        store.run.progress[part].tallies.iter_mut().zip(&progress.tallies).for_each(|(all, next)| all.absorb(next));
        Ok(())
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
    destination.check_for(&shares[0].run.manifest.plan, folders.iter().map(PathBuf::as_path))?;
    let mut manifest = Manifest { format_version: FORMAT_VERSION, arguments, ..shares[0].run.manifest.clone() };
    manifest.plan.selection.shard = None;
    let mut run = SavedRun::new(manifest);
    for column in shares.iter().flat_map(|share| &share.other_columns) {
        if !run.other_columns.contains(column) {
            run.other_columns.push(column.clone());
        }
    }
    let mut store = Store::create(destination, run)?;
    if let Some(folder) = store.folder.clone()
        && store.run.manifest.plan.saved_inputs.is_some()
    {
        store.keep_inputs()?;
        let overwrite = overwrite(true);
        for input in folders.iter().flat_map(|shard| kept_inputs(shard)).filter(|input| input.is_file()) {
            let bytes = std::fs::read(&input).map_err(|cause| Error::io("read", &input, cause))?;
            overwrite.write(&folder.join(INPUTS).join(input.file_name().unwrap_or_default()), &bytes)?;
        }
    }
    if store.run.scoreboard.is_some() {
        let mut searched = FxHashSet::default();
        shares.iter().try_for_each(|share| share.copy_submissions(&mut store, &mut searched))?;
    } else {
        if let Some(folder) = &store.folder {
            let outputs = OutputKeeper::new(folder, overwrite(true));
            folders.iter().try_for_each(|shard| outputs.copy_from(shard))?;
        }
        for part in 0..store.run.progress.len() {
            shares.iter().try_for_each(|share| share.copy(part, &mut store))?;
        }
    }
    store.finish(illustrate)?;
    Ok(store)
}
