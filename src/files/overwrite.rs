//! The rule of `--force`: a command replaces only what it wrote itself, if nobody has edited that and it is no input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::NamedTempFile;

use super::guessed;
use super::ledger::{self, Ledger, Ownership};
use super::write::{followed, is_stream, publish, write_together, write_whole};
use crate::Result;
use crate::error::fail;

/// What one run of a command may replace. Every file that a user asked for is written through it.
#[derive(Debug, Clone)]
pub(crate) struct Overwrite {
    command: &'static str,
    force: bool,
    inputs: Vec<PathBuf>,
    writes_guesses: bool,
    ledger: OnceLock<Ledger>,
}

impl Overwrite {
    pub fn new(command: &'static str, force: bool) -> Self {
        Self { command, force, inputs: Vec::new(), writes_guesses: false, ledger: OnceLock::new() }
    }

    /// Adds files that the command reads. A folder stands for the `.in`, `.ans` and `.out` files below it.
    pub fn reading(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()));
        self
    }

    /// Says whether the cases that the command writes come from a guessed format.
    pub fn writing_guesses(self, writes_guesses: bool) -> Self {
        Self { writes_guesses, ..self }
    }

    pub fn writes_guesses(&self) -> bool {
        self.writes_guesses
    }

    pub fn is_forced(&self) -> bool {
        self.force
    }

    /// Who wrote an existing file, as of the first time that this is asked.
    pub fn ownership(&self, path: &Path) -> Ownership {
        self.ledger.get_or_init(|| Ledger::read(self.command)).ownership(path)
    }

    /// Fails unless the path is free or may be replaced. Call it before long work.
    pub fn check(&self, path: &Path) -> Result<()> {
        self.check_or_prove(path, || false)
    }

    /// As [`Self::check`]. Where the ledger does not vouch for a file, as for one from another machine or an older
    /// release, `is_ours` may show from its content that the command wrote it.
    pub fn check_or_prove(&self, path: &Path, is_ours: impl FnOnce() -> bool) -> Result<()> {
        if path.symlink_metadata().is_err() || is_stream(path) {
            return Ok(());
        }
        let shown = path.display();
        if path.is_dir() {
            fail!("cannot write {shown}: it is a folder");
        }
        if self.is_input(path) {
            fail!("{shown} is read here, and would be overwritten; write to another path");
        }
        let ownership = self.ownership(path);
        if (is_empty(path) && !is_case(path)) || ownership == Ownership::Ours || is_ours() {
            if !self.force {
                fail!("{shown} already exists; add --force to replace it");
            }
            return Ok(());
        }
        let cause = match ownership {
            Ownership::Edited => "was edited after it was written",
            _ => "is not known to be this command's own, unedited output",
        };
        fail!("{shown} already exists and {cause}, so --force will not change it; delete it, or write to another path")
    }

    /// As [`Self::check`], once the `new` content is known: a file is also ours if the command now writes the same
    /// again, or more of the same.
    pub fn check_against(&self, path: &Path, mut new: impl Read) -> Result<()> {
        self.check_or_prove(path, || {
            // An empty input may well be a test.
            let must_be_equal = self.ownership(path) == Ownership::Edited || (is_empty(path) && is_case(path));
            is_start_of(path, &mut new).unwrap_or(false)
                && (!must_be_equal || new.read(&mut [0]).is_ok_and(|more| more == 0))
        })
    }

    fn is_input(&self, path: &Path) -> bool {
        let target = followed(path);
        self.inputs.iter().any(|input| *input == target || (is_case(&target) && target.starts_with(input)))
    }

    /// Creates or replaces one file in one step.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check_against(path, bytes)?;
        write_whole(path, bytes)?;
        self.remember([path]);
        Ok(())
    }

    /// Gives a file from [`super::stage`] its name.
    pub fn publish(&self, staged: NamedTempFile, path: &Path) -> Result<()> {
        staged.reopen().map_or_else(|_| self.check(path), |new| self.check_against(path, new))?;
        publish(staged, path)?;
        self.remember([path]);
        Ok(())
    }

    /// Writes all of `files` and removes those of `stale` that exist, or else changes nothing.
    pub fn write_all(&self, files: &[(&Path, &[u8])], stale: &[&Path]) -> Result<()> {
        files.iter().try_for_each(|&(path, bytes)| self.check_against(path, bytes))?;
        stale.iter().try_for_each(|path| self.check(path))?;
        let paths = || files.iter().map(|&(path, _)| path);
        let mut earlier: Vec<&Path> = paths().chain(stale.iter().copied()).collect();
        // Without `force`, a file that is there now came from another process since the check.
        earlier.retain(|path| self.force && path.is_file());
        write_together(files, &earlier)?;
        self.remember(paths());
        Ok(())
    }

    /// For files that the command checked and then wrote in its own way: notes that they are its output.
    pub fn remember(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        let paths = paths.into_iter().inspect(|path| {
            if self.writes_guesses {
                // The folder has just taken the file itself, and `gen` has said that it is guessed.
                _ = guessed::mark(path.as_ref());
            }
        });
        ledger::remember(self.command, paths);
    }

    /// For files that are about to be written in steps: a kill must not make them look edited.
    pub fn forget(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        ledger::forget(self.command, paths.into_iter());
    }
}

/// Whether a file is still as this command wrote it.
pub(crate) fn is_unedited_output(command: &'static str, path: &Path) -> bool {
    Ledger::read(command).ownership(path) == Ownership::Ours
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() == 0)
}

fn is_case(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["in", "ans", "out"].iter().any(|case| found == *case))
}

/// Whether `new` begins with all that the file holds.
fn is_start_of(path: &Path, mut new: impl Read) -> io::Result<bool> {
    let mut old = BufReader::new(File::open(path)?);
    let mut block = Vec::new();
    while let chunk @ [_, ..] = old.fill_buf()? {
        block.resize(chunk.len(), 0);
        new.read_exact(&mut block)?;
        if block != chunk {
            return Ok(false);
        }
        old.consume(block.len());
    }
    Ok(true)
}
