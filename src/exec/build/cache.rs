//! Keeps what compilers made, in folders named by a hash of all that went in.
//!
//! A folder is filled under another name and then renamed, so processes need no locks.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use tempfile::{NamedTempFile, TempDir};

use super::digest::Digest;
use super::{Compiled, seal};
use crate::error::fail;
use crate::{Error, Result};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const UNFINISHED: &str = "unfinished-";

pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let Some(base) = crate::files::cache_folder() else {
            fail!("there is no home folder for the compile cache; set PUZZLEFUZZ_CACHE");
        };
        // A folder of our own, because pruning must never meet anybody else's files.
        let folder = base.join("puzzlefuzz-builds");
        let made = std::path::absolute(&folder).and_then(|folder| fs::create_dir_all(&folder).map(|()| folder));
        made.map(|folder| Self { folder }).map_err(|cause| unwritable(&folder, cause))
    }

    /// The folder for `key`, which `fill` makes unless it is there.
    pub fn entry(&self, key: &Digest, fill: impl FnOnce(&Path) -> Result<Compiled<()>>) -> Result<Compiled<PathBuf>> {
        if let Some(found) = self.find(key) {
            return Ok(Ok(found));
        }
        let draft = self.draft()?;
        match fill(draft.path())? {
            Ok(()) => self.keep(draft, key).map(Ok),
            Err(words) => Ok(Err(words)),
        }
    }

    /// The folder for `key`, unless it is missing or damaged.
    pub fn find(&self, key: &Digest) -> Option<PathBuf> {
        Some(self.used_path(key)).filter(|folder| seal::is_intact(folder))
    }

    /// Marks the entry as used, which keeps it from being pruned.
    fn used_path(&self, key: &Digest) -> PathBuf {
        let path = self.path(key);
        if File::open(&path).and_then(|file| file.set_modified(SystemTime::now())).is_err() {
            // Windows opens no folder this way, but dates one in which a file has been made.
            let _ = tempfile::tempfile_in(&path);
        }
        path
    }

    /// A folder that a compiler keeps its own cache in.
    pub fn tools_folder(&self, key: &Digest) -> Result<PathBuf> {
        let folder = self.used_path(key);
        fs::create_dir_all(&folder).map_err(|cause| unwritable(&folder, cause))?;
        Ok(folder)
    }

    pub fn draft(&self) -> Result<TempDir> {
        self.prune();
        TempDir::with_prefix_in(UNFINISHED, &self.folder).map_err(|cause| unwritable(&self.folder, cause))
    }

    pub fn keep(&self, draft: TempDir, key: &Digest) -> Result<PathBuf> {
        let path = self.path(key);
        seal::write(draft.path()).map_err(|cause| unwritable(draft.path(), cause))?;
        if path.exists() && !seal::is_intact(&path) {
            // Renamed first, so that no other process finds half of it.
            let discarded = self.draft()?;
            let _ = fs::rename(&path, discarded.path().join("damaged"));
        }
        match fs::rename(draft.path(), &path) {
            // If the folder is there, another process has built the same thing meanwhile.
            Err(cause) if !path.is_dir() => Err(unwritable(&path, cause)),
            _ => Ok(path),
        }
    }

    /// What [`Self::write_note`] last stored for `key`.
    pub fn note(&self, key: &Digest) -> Option<Vec<u8>> {
        fs::read(self.used_path(key)).ok()
    }

    pub fn write_note(&self, key: &Digest, note: &[u8]) -> Result<()> {
        let written = NamedTempFile::with_prefix_in(UNFINISHED, &self.folder).and_then(|mut file| {
            file.write_all(note)?;
            file.persist(self.path(key)).map(drop).map_err(|failure| failure.error)
        });
        written.map_err(|cause| unwritable(&self.folder, cause))
    }

    fn path(&self, key: &Digest) -> PathBuf {
        self.folder.join(key.clone().add(env!("CARGO_PKG_VERSION")).hex())
    }

    /// Removes what has not been used for a month, and what a killed build left.
    fn prune(&self) {
        // Listing the cache for each of a batch's builds would take time in the square of their number.
        static IS_PRUNED: AtomicBool = AtomicBool::new(false);
        if IS_PRUNED.swap(true, Relaxed) {
            return;
        }
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let lifetime = if entry.file_name().to_string_lossy().starts_with(UNFINISHED) { DAY } else { 30 * DAY };
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > lifetime) {
                let _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
            }
        }
    }
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::new(format!("{}; PUZZLEFUZZ_CACHE moves the compile cache", Error::io("write", path, cause)))
}
