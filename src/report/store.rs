//! Writes a report folder so that a run can be taken up again after any kind of stop.
//!
//! Rows are only appended, and `tally.json` is replaced in one step and says how many bytes of
//! them it counts. Resuming cuts `cases.csv` back to that length, so no row is lost or doubled.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::destination::{Destination, file_names, is_unedited, overwrite, summary_name};
use super::logs::{self, Logs};
use super::plan::Rows;
use super::saved::{CASES, MANIFEST, Manifest, NEW_TESTS, PAGE, SavedRun, TALLIES};
use super::submissions::{self, SubmissionRow};
use super::{best, html, migrate, outputs, summary};
use crate::corpus::INPUTS;
use crate::error::fail;
use crate::exec::os;
use crate::files::{self, Ownership};
use crate::{Error, Result};

/// The files in a report's folder of long inputs.
pub(super) fn kept_inputs(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder.join(INPUTS)).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) struct Store {
    /// `None` for a pipe.
    pub folder: Option<PathBuf>,
    /// Locked for as long as it is open.
    rows: File,
    logs: Logs,
    pub run: SavedRun,
}

/// A checkpoint that can be saved while rows go on being written.
pub(crate) struct Checkpoint {
    path: PathBuf,
    /// Those that it counts the bytes of.
    files: Vec<File>,
    json: Vec<u8>,
}

impl Checkpoint {
    /// With `sync`, it and its rows also survive a power cut.
    pub fn save(self, sync: bool) -> Result<()> {
        let staged = files::stage(&self.path)?;
        let write = || {
            staged.as_file().write_all(&self.json)?;
            if sync { self.files.iter().chain([staged.as_file()]).try_for_each(File::sync_data) } else { Ok(()) }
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
                let mut store = Self { folder: None, rows, logs: Logs::default(), run };
                let header = store.submissions_header().unwrap_or_else(|| store.run.header());
                store.rows.write_all(&header).map_err(|cause| store.unwritable(cause))?;
                return Ok(store);
            }
        };
        files::create_folder(&folder)?;
        let rows = lock(&folder)?;
        destination.check_for(&run.manifest.plan, [])?;
        if let Some(earlier) = Manifest::load(&folder).ok().filter(|earlier| earlier.maker() != run.manifest.maker()) {
            let shown = folder.display();
            let maker = earlier.maker();
            fail!(
                "{shown} holds a report of `{maker}`, so --force will not change it; delete it, or give another folder to -o"
            );
        }
        let overwrite = overwrite(true);
        let is_ours = |input: &PathBuf| overwrite.ownership(input) == Ownership::Ours;
        let kept = kept_inputs(&folder).chain(outputs::kept_files(&folder)).chain([folder.join(NEW_TESTS)]);
        kept.filter(is_ours).try_for_each(|input| remove(&input))?;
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
        let header = SavedRun::new(manifest.clone()).header();
        let run = match SavedRun::at_checkpoint(folder, manifest.clone()) {
            _ if !holds(0, &header[..header.len().min(length as usize)]) => return Err(edited()),
            Ok(run) if run.csv_length() <= length && logs::are_whole(folder, &run.progress[0].log_bytes) => {
                if !holds(run.csv_length() - 1, b"\n") || (manifest.completed && run.csv_length() < length) {
                    return Err(edited());
                }
                let is_longer =
                    |(name, &counted): (&String, &u64)| folder.join(name).metadata().is_ok_and(|it| it.len() > counted);
                if let Some((name, _)) =
                    run.progress[0].log_bytes.iter().find(|&log| manifest.completed && is_longer(log))
                {
                    fail!(
                        "{} was edited after the run wrote it, so the run cannot be resumed",
                        folder.join(name).display()
                    );
                }
                run.with_scoreboard(folder)?
            }
            _ if manifest.plan.eval.is_some() && manifest.completed => {
                fail!("the rows in {} were edited after the run wrote them, so it cannot be resumed", folder.display())
            }
            // A power cut or a bad copy has put the checkpoint ahead of the rows, or broken it.
            _ if manifest.plan.rows == Rows::All && manifest.plan.eval.is_none() => {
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
        for name in [summary_name(&run.manifest.plan), PAGE] {
            let path = folder.join(name);
            let is_ours = || overwrite.ownership(&path) == Ownership::Unknown && is_unedited(&run, folder, name);
            overwrite.check_or_prove(&path, is_ours)?;
        }
        Self::begin(folder.to_owned(), rows, run)
    }

    fn begin(folder: PathBuf, rows: File, mut run: SavedRun) -> Result<Self> {
        run.manifest.completed = false;
        overwrite(true).forget(file_names(&run.manifest.plan).map(|name| folder.join(name)));
        let leftovers = fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            [summary_name(&run.manifest.plan), PAGE].contains(&&*name)
                || (name.starts_with(".tmp") && name.ends_with(files::PARTIAL))
        });
        leftovers.filter(|entry| entry.path().is_file()).try_for_each(|entry| remove(&entry.path()))?;
        let logs = Logs::open(&folder, &run.manifest.plan, &run.progress[0].log_bytes)?;
        let mut store = Self { folder: Some(folder), rows, logs, run };
        if let Some(header) = store.submissions_header().filter(|_| store.run.progress[0].log_bytes.is_empty()) {
            store.run.progress[0].log_bytes = store.logs.append(&Default::default(), [&header, &[]])?;
        }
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

    fn submissions_header(&self) -> Option<Vec<u8>> {
        self.run.manifest.plan.eval.as_ref().map(|eval| submissions::header(eval.stress.is_some()))
    }

    /// Adds the next submissions of a run of `eval`, with their rows of `cases.csv` and any new tests, all or none.
    pub fn append_submissions(&mut self, rows: &[SubmissionRow], cases: &[u8], new_tests: &[u8]) -> Result<()> {
        let has_stress = self.run.manifest.plan.eval.as_ref().is_some_and(|eval| eval.stress.is_some());
        let mut lines = Vec::new();
        rows.iter().for_each(|row| row.push(&mut lines, has_stress));
        if self.folder.is_some() {
            let lengths = self.logs.append(&self.run.progress[0].log_bytes, [&lines, new_tests])?;
            self.append(0, rows.len() as u64, cases)?;
            self.run.progress[0].log_bytes = lengths;
        } else {
            self.rows.write_all(&lines).map_err(|cause| self.unwritable(cause))?;
            self.run.progress[0].cases_done += rows.len() as u64;
        }
        if let Some(scoreboard) = &mut self.run.scoreboard {
            rows.iter().for_each(|row| scoreboard.add(row));
        }
        Ok(())
    }

    /// DuckDB takes a file to have no quoting unless it sees a quote near the top, and then fails on
    /// a later one. So the file's first row, and only that, has even an empty `detail` in quotes.
    fn copy(&mut self, mut rows: impl BufRead) -> io::Result<u64> {
        let mut first = Vec::new();
        rows.read_until(b'\n', &mut first)?;
        let is_top = self.run.csv_length() == self.run.header().len() as u64;
        // Points may follow the detail.
        let digits =
            first.iter().rev().skip(1).take_while(|byte| byte.is_ascii_digit() || b".-".contains(byte)).count();
        let has_points = migrate::has_points(self.run.manifest.format_version);
        let (cells, end) = first.split_at(first.len().saturating_sub(if has_points { digits + 2 } else { 1 }));
        let (from, to): (&[u8], &[u8]) = if is_top { (b",", b",\"\"") } else { (b",\"\"", b",") };
        if let Some(start) = cells.strip_suffix(from)
            && (end.starts_with(b",") || !has_points)
        {
            first = [start, to, end].concat();
        }
        self.rows.write_all(&first)?;
        Ok(first.len() as u64 + io::copy(&mut rows, &mut self.rows)?)
    }

    pub fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let files = self.logs.files().chain([&self.rows]).map(File::try_clone).collect::<io::Result<_>>();
        let files = files.map_err(|cause| self.unwritable(cause))?;
        let json = serde_json::to_vec(&self.run.progress).map_err(Error::new)?;
        Ok(Some(Checkpoint { path: folder.join(TALLIES), files, json }))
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
        if completed && self.run.manifest.verification.is_none() && self.run.scoreboard.is_none() {
            let ruling = self.run.ruling();
            self.run.manifest.conclusion = Some(ruling.conclusion());
            self.run.manifest.assumption = ruling.assumption();
        }
        best::rate(&mut self.run, self.folder.as_deref());
        if let (Some(folder), Some(checkpoint)) = (&self.folder, self.checkpoint()?) {
            checkpoint.save(false)?;
            let sums =
                self.run.scoreboard.as_ref().map_or_else(|| summary::csv(&self.run), |scoreboard| scoreboard.csv());
            files::write_whole(&folder.join(summary_name(&self.run.manifest.plan)), &sums)?;
            files::write_whole(&folder.join(PAGE), html::run_page(&self.run, illustrate).as_bytes())?;
        }
        self.run.manifest.completed = completed;
        self.save_manifest().inspect_err(|_| self.run.manifest.completed = false)?;
        if let Some(folder) = &self.folder {
            overwrite(true).remember(file_names(&self.run.manifest.plan).map(|name| folder.join(name)));
        }
        Ok(())
    }
}
