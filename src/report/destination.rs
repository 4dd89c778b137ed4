//! Where a report goes, and which files there it may replace.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::outputs::OUTPUTS;
use super::plan::Plan;
use super::saved::{CASES, MANIFEST, Manifest, NEW_TESTS, PAGE, SCOREBOARD, SUBMISSIONS, SUMMARY, SavedRun, TALLIES};
use super::{html, logs, migrate, summary};
use crate::Result;
use crate::corpus::INPUTS;
use crate::error::fail;
use crate::files::{self, Overwrite, Ownership};

/// How far apart the times of the files in a copied or cloned report may lie.
const COPY_TIME: Duration = Duration::from_secs(1);

/// The file that sums up the report of such a run.
pub(super) fn summary_name(plan: &Plan) -> &'static str {
    if plan.eval.is_some() { SCOREBOARD } else { SUMMARY }
}

pub(super) fn file_names(plan: &Plan) -> impl Iterator<Item = &'static str> + use<> {
    [CASES, MANIFEST, summary_name(plan), TALLIES, PAGE].into_iter().chain(logs::names(plan).iter().copied())
}

/// Where a run's report goes.
#[derive(Debug, Clone)]
pub(crate) enum Destination {
    /// A new folder under `reports/`, named for the time.
    Dated,
    Folder {
        path: PathBuf,
        force: bool,
    },
    /// The rows alone, to standard output.
    Pipe,
}

impl Destination {
    /// What `-o` names.
    pub fn at(path: PathBuf, force: bool) -> Self {
        if path == Path::new("-") { Self::Pipe } else { Self::Folder { path, force } }
    }

    /// Fails unless the folder holds no report, or one that may be replaced and is none of the `inputs`.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        self.check_for(&Plan::default(), inputs)
    }

    /// The same, for the files that a run of this plan writes.
    pub fn check_for<'a>(&self, plan: &Plan, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let Self::Folder { path, force } = self else { return Ok(()) };
        let own = [path.clone(), path.join(CASES)].map(|path| path.canonicalize().ok());
        let removed = [NEW_TESTS, INPUTS, OUTPUTS].map(|name| path.join(name).canonicalize().ok());
        let is_own = |input: &&Path| {
            let real = input.canonicalize().unwrap_or_default();
            path.join(CASES).exists()
                && (removed.iter().flatten().any(|it| real.starts_with(it)) || own.contains(&Some(real)))
        };
        if let Some(input) = inputs.into_iter().find(is_own) {
            fail!("{} is read here, and would be overwritten; give another folder to -o", input.display());
        }
        let overwrite = overwrite(*force);
        let earlier = LazyCell::new(|| SavedRun::at_checkpoint(path, Manifest::load(path)?));
        for name in file_names(plan) {
            let file = path.join(name);
            // An empty `cases.csv` is what taking the lock leaves.
            if file.metadata().is_ok_and(|metadata| metadata.len() > 0) {
                overwrite.check_or_prove(&file, || {
                    overwrite.ownership(&file) == Ownership::Unknown
                        && earlier.as_ref().is_ok_and(|run| is_unedited(run, path, name))
                })?;
            }
        }
        Ok(())
    }
}

/// `run`, `merge` and `verify` share a ledger, as `--resume` and `report` rewrite the files of any of them.
pub(crate) fn overwrite(force: bool) -> Overwrite {
    Overwrite::new("report", force)
}

/// Whether a file of a report that the ledger does not know still agrees with the report's checkpoint.
pub(super) fn is_unedited(run: &SavedRun, folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    let changed = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    // A run writes its manifest last, and a copy of the folder is made in a moment.
    let is_older_than_manifest = changed(&path) <= changed(&folder.join(MANIFEST)).map(|time| time + COPY_TIME);
    match name {
        // A run that was killed has rows past its checkpoint.
        CASES if !run.manifest.completed => true,
        SUBMISSIONS | NEW_TESTS => {
            let counted = run.progress[0].log_bytes.get(name).copied();
            let is_as_counted = path.metadata().is_ok_and(|file| Some(file.len()) == counted) && is_older_than_manifest;
            logs::names(&run.manifest.plan).contains(&name) && (!run.manifest.completed || is_as_counted)
        }
        SCOREBOARD => {
            let scoreboard = SavedRun::load(folder).ok().and_then(|run| run.scoreboard);
            scoreboard.is_some_and(|scoreboard| fs::read(&path).is_ok_and(|saved| saved == scoreboard.csv()))
        }
        CASES => {
            let adds_up = || SavedRun::load(folder).is_ok_and(|rows| summary::csv(&rows) == summary::csv(run));
            path.metadata().is_ok_and(|file| file.len() == run.csv_length()) && adds_up()
        }
        SUMMARY => fs::read(&path).is_ok_and(|saved| migrate::is_same_summary(&saved, &summary::csv(run))),
        PAGE => fs::read(&path).is_ok_and(|page| is_older_than_manifest && html::is_our_page(&page)),
        // These two were read to give `run`.
        _ => true,
    }
}

/// Makes the page of the run in `folder` again, unless that page was edited.
pub(crate) fn rewrite_page(run: &SavedRun, folder: &Path, page: &[u8]) -> Result<()> {
    let overwrite = overwrite(true);
    let path = folder.join(PAGE);
    if overwrite.ownership(&path) == Ownership::Unknown && is_unedited(run, folder, PAGE) {
        return files::write_whole(&path, page).map(|()| overwrite.remember([path]));
    }
    overwrite.write(&path, page)
}
