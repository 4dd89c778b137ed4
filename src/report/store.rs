//! Writes a report folder so that a run can be taken up again after any kind of stop.
//!
//! Rows are only appended, and `tally.json` is replaced in one step and says how many bytes of
//! them it counts. Resuming cuts `cases.csv` back to that length, so no row is lost or doubled.

use std::cell::LazyCell;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::plan::Rows;
use super::row::HEADER;
use super::saved::{CASES, MANIFEST, Manifest, PAGE, SUMMARY, SavedRun, TALLIES};
use super::{html, migrate, summary};
use crate::corpus::INPUTS;
use crate::error::fail;
use crate::exec::os;
use crate::files::{self, Overwrite, Ownership};
use crate::{Error, Result};

/// How far apart the times of the files in a copied or cloned report may lie.
const COPY_TIME: Duration = Duration::from_secs(1);
const FILES: [&str; 5] = [CASES, MANIFEST, SUMMARY, TALLIES, PAGE];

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
        let Self::Folder { path, force } = self else { return Ok(()) };
        let own = [path.clone(), path.join(CASES)].map(|path| path.canonicalize().ok());
        let is_own =
            |input: &&Path| path.join(CASES).exists() && own.contains(&Some(input.canonicalize().unwrap_or_default()));
        if let Some(input) = inputs.into_iter().find(is_own) {
            fail!("{} is read here, and would be overwritten; give another folder to -o", input.display());
        }
        let overwrite = overwrite(*force);
        let earlier = LazyCell::new(|| SavedRun::at_checkpoint(path, Manifest::load(path)?));
        for name in FILES {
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
fn is_unedited(run: &SavedRun, folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    let changed = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    // A run writes its manifest last, and a copy of the folder is made in a moment.
    let is_older_than_manifest = changed(&path) <= changed(&folder.join(MANIFEST)).map(|time| time + COPY_TIME);
    match name {
        // A run that was killed has rows past its checkpoint.
        CASES if !run.manifest.completed => true,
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

/// The files in a report's folder of long inputs.
pub(super) fn kept_inputs(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder.join(INPUTS)).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) struct Store {
    /// `None` for a pipe.
    pub folder: Option<PathBuf>,
    /// Locked for as long as it is open.
    rows: File,
    pub run: SavedRun,
}

/// A checkpoint that can be saved while rows go on being written.
pub(crate) struct Checkpoint {
    path: PathBuf,
    rows: File,
    json: Vec<u8>,
}

impl Checkpoint {
    /// With `sync`, it and its rows also survive a power cut.
    pub fn save(self, sync: bool) -> Result<()> {
        let staged = files::stage(&self.path)?;
        let write = || {
            staged.as_file().write_all(&self.json)?;
            if sync { self.rows.sync_data().and_then(|()| staged.as_file().sync_data()) } else { Ok(()) }
        };
        write().map_err(|cause| Error::io("write", &self.path, cause))?;
        files::publish(staged, &self.path)
    }
}

/// Opens the folder's `cases.csv`, unless another process has it.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(CASES);
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
    let file = file.map_err(|cause| Error::io("write", &path, cause))?;
    match os::try_lock(&file) {
        Err(TryLockError::WouldBlock) => fail!("another process is writing to {}", folder.display()),
        // Some cluster file systems have no locks; that is no reason not to run.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

fn dated_folder() -> Result<PathBuf> {
    files::create_folder(Path::new("reports"))?;
    let time = jiff::Zoned::now().strftime("reports/%Y-%m-%d_%H%M%S").to_string();
    let mut path = PathBuf::from(&time);
    let mut number = 1;
    loop {
        match fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(cause) => return Err(Error::io("create the folder", path, cause)),
        }
        path = format!("{time}-{number}").into();
    }
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("replace", path, cause)),
        _ => Ok(()),
    }
}

impl Store {
    pub fn create(destination: &Destination, run: SavedRun) -> Result<Self> {
        let folder = match destination {
            Destination::Dated => dated_folder()?,
            Destination::Folder { path, .. } => path.clone(),
            Destination::Pipe => {
                let rows = os::standard_output().map_err(|cause| Error::io("write", "standard output", cause))?;
                let mut store = Self { folder: None, rows, run };
                store.rows.write_all(&store.run.header()).map_err(|cause| store.unwritable(cause))?;
                return Ok(store);
            }
        };
        files::create_folder(&folder)?;
        let rows = lock(&folder)?;
        destination.check([])?;
        if let Some(earlier) = Manifest::load(&folder).ok().filter(|earlier| earlier.maker() != run.manifest.maker()) {
            let shown = folder.display();
            let maker = earlier.maker();
            fail!(
                "{shown} holds a report of `{maker}`, so --force will not change it; delete it, or give another folder to -o"
            );
        }
        let overwrite = overwrite(true);
        let is_ours = |input: &PathBuf| overwrite.ownership(input) == Ownership::Ours;
        kept_inputs(&folder).filter(is_ours).try_for_each(|input| remove(&input))?;
        [MANIFEST, TALLIES].iter().try_for_each(|name| remove(&folder.join(name)))?;
        Self::begin(folder, rows, run)
    }

    /// Takes up the run in `folder`, whose `rows` came from [`lock`].
    pub fn reopen(folder: &Path, rows: File, manifest: Manifest) -> Result<Self> {
        let length = rows.metadata().map_err(|cause| Error::io("read", folder.join(CASES), cause))?.len();
        let holds = |offset: u64, bytes: &[u8]| {
            let mut found = vec![0; bytes.len()];
            files::read_exact_at(&rows, &mut found, offset).is_ok() && found == bytes
        };
        let edited = || {
            Error::new("it was edited after the run wrote it, so the run cannot be resumed")
                .within(folder.join(CASES).display())
        };
        let run = match SavedRun::at_checkpoint(folder, manifest.clone()) {
            _ if !holds(0, &HEADER.as_bytes()[..HEADER.len().min(length as usize)]) => return Err(edited()),
            Ok(run) if run.csv_length() <= length => {
                if !holds(run.csv_length() - 1, b"\n") || (manifest.completed && run.csv_length() < length) {
                    return Err(edited());
                }
                run
            }
            // A power cut or a bad copy has put the checkpoint ahead of the rows, or broken it.
            _ if manifest.plan.rows == Rows::All => {
                let manifest = Manifest { completed: false, ..manifest };
                let shares: Vec<u64> = manifest.puzzles.iter().map(|part| manifest.share(part)).collect();
                let seen = SavedRun::from_rows(folder, manifest.clone(), &shares)?;
                // Again, to leave out the rows of a case that only some solvers had done.
                let whole: Vec<u64> = seen.progress.iter().map(|progress| progress.cases_done).collect();
                SavedRun::from_rows(folder, manifest, &whole)?
            }
            _ => SavedRun::new(manifest),
        };
        let overwrite = overwrite(true);
        for name in [SUMMARY, PAGE] {
            let path = folder.join(name);
            overwrite.check_or_prove(&path, || overwrite.ownership(&path) == Ownership::Unknown)?;
        }
        Self::begin(folder.to_owned(), rows, run)
    }

    fn begin(folder: PathBuf, rows: File, mut run: SavedRun) -> Result<Self> {
        run.manifest.completed = false;
        overwrite(true).forget(FILES.map(|name| folder.join(name)));
        let leftovers = fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            [SUMMARY, PAGE].contains(&&*name) || (name.starts_with(".tmp") && name.ends_with(files::PARTIAL))
        });
        leftovers.filter(|entry| entry.path().is_file()).try_for_each(|entry| remove(&entry.path()))?;
        let mut store = Self { folder: Some(folder), rows, run };
        let header = store.rows.write_all(&store.run.header());
        header.and_then(|()| store.cut_back()).map_err(|cause| store.unwritable(cause))?;
        store.save_manifest()?;
        store.checkpoint()?.map_or(Ok(()), |checkpoint| checkpoint.save(false))?;
        Ok(store)
    }

    /// From now on, the run keeps its long inputs, and its replay commands name no seed.
    pub fn keep_inputs(&mut self) -> Result<()> {
        let elsewhere = || std::env::temp_dir().join(format!("puzzlefuzz-inputs-{}", std::process::id()));
        let plan = &mut self.run.manifest.plan;
        plan.saved_inputs = Some(self.folder.as_ref().map_or_else(elsewhere, |folder| folder.join(INPUTS)));
        plan.replays_by_input = true;
        self.save_manifest()
    }

    /// Drops whatever follows the rows that are counted.
    fn cut_back(&mut self) -> io::Result<()> {
        self.rows.set_len(self.run.csv_length())?;
        self.rows.seek(SeekFrom::End(0)).map(drop)
    }

    fn unwritable(&self, cause: io::Error) -> Error {
        Error::io("write", self.folder.as_ref().map_or("standard output".into(), |folder| folder.join(CASES)), cause)
    }

    /// Adds the rows of the next `cases` of a part, all or none. The caller then tallies them.
    pub fn append(&mut self, part: usize, cases: u64, rows: impl BufRead) -> Result<()> {
        match self.copy(rows) {
            Ok(bytes) => {
                self.run.progress[part].cases_done += cases;
                self.run.progress[part].row_bytes += bytes;
                Ok(())
            }
            Err(cause) => {
                if self.folder.is_some() {
                    // If this fails too, resuming does it again.
                    let _ = self.cut_back();
                }
                Err(self.unwritable(cause))
            }
        }
    }

    /// DuckDB takes a file to have no quoting unless it sees a quote near the top, and then fails on
    /// a later one. So the file's first row, and only that, has even an empty `detail` in quotes.
    fn copy(&mut self, mut rows: impl BufRead) -> io::Result<u64> {
        let mut first = Vec::new();
        rows.read_until(b'\n', &mut first)?;
        let is_top = self.run.csv_length() == self.run.header().len() as u64;
        let (from, to): (&[u8], &[u8]) = if is_top { (b",\n", b",\"\"\n") } else { (b",\"\"\n", b",\n") };
        if let Some(start) = first.strip_suffix(from) {
            first = [start, to].concat();
        }
        self.rows.write_all(&first)?;
        Ok(first.len() as u64 + io::copy(&mut rows, &mut self.rows)?)
    }

    pub fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let rows = self.rows.try_clone().map_err(|cause| self.unwritable(cause))?;
        let json = serde_json::to_vec(&self.run.progress).map_err(Error::new)?;
        Ok(Some(Checkpoint { path: folder.join(TALLIES), rows, json }))
    }

    fn save_manifest(&self) -> Result<()> {
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(MANIFEST)) else { return Ok(()) };
        let json = serde_json::to_string_pretty(&self.run.manifest)
            .map_err(|cause| Error::new(cause).within(path.display()))?;
        files::write_whole(&path, format!("{json}\n").as_bytes())
    }

    /// Writes the summary and the page for what has run. `run.json` says "completed" last of all.
    pub fn finish(&mut self, illustrate: html::Illustrate) -> Result<()> {
        let completed = self.run.cases_done() == self.run.cases();
        // `verify` expects some programs to fail, and has drawn its own conclusion.
        if completed && self.run.manifest.verification.is_none() {
            let ruling = self.run.ruling();
            self.run.manifest.conclusion = Some(ruling.conclusion());
            self.run.manifest.assumption = ruling.assumption();
        }
        if let (Some(folder), Some(checkpoint)) = (&self.folder, self.checkpoint()?) {
            checkpoint.save(false)?;
            files::write_whole(&folder.join(SUMMARY), &summary::csv(&self.run))?;
            files::write_whole(&folder.join(PAGE), html::run_page(&self.run, illustrate).as_bytes())?;
        }
        self.run.manifest.completed = completed;
        self.save_manifest().inspect_err(|_| self.run.manifest.completed = false)?;
        if let Some(folder) = &self.folder {
            overwrite(true).remember(FILES.map(|name| folder.join(name)));
        }
        Ok(())
    }
}
