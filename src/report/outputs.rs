//! The folder in which a report keeps each case's output, standard error and visualiser's page.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::files::{Overwrite, Ownership};
use crate::text::{byte_size, digest};
use crate::{Error, Result};

pub(crate) const OUTPUTS: &str = "outputs";
/// In the order of `CasePoints::kept`: each file's ending, and what a link calls it.
pub(crate) const KINDS: [(&str, &str); 3] = [("txt", "output"), ("err.txt", "stderr"), ("html", "picture")];
/// Enough for a thousand cases of most contests, and little enough to keep a day's runs.
const FOLDER_BYTES: u64 = 256 << 20;
/// Pages are large and can be made again, so they must not crowd out the outputs.
const FOLDER_BYTES_FOR_PAGES: u64 = FOLDER_BYTES / 2;
/// Well within what file systems allow for a name.
const NAME_BYTES: usize = 100;

/// Safe in a path and in an address, and different for different names.
fn file_name(name: &str) -> String {
    let is_plain = |at: usize, byte: u8| byte.is_ascii_alphanumeric() || (at > 0 && b"._-".contains(&byte));
    let spell = |(at, byte)| if is_plain(at, byte) { char::from(byte).to_string() } else { format!("~{byte:02X}") };
    let spelled: String = name.bytes().enumerate().map(spell).collect();
    if spelled.len() <= NAME_BYTES { spelled } else { format!("{:032x}", digest(name.as_bytes())) }
}

/// From the report's folder. `solver` is a position in the run, with its name.
pub(crate) fn relative_path((position, solver): (usize, &str), case: &str, ending: &str) -> String {
    let program = solver.rsplit(['/', '\\']).next().unwrap_or_default();
    format!("{OUTPUTS}/{}-{}/{}.{ending}", position + 1, file_name(program), file_name(case))
}

pub(super) fn kept_files(report: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(report.join(OUTPUTS)).min_depth(2).max_depth(2).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub(crate) struct OutputKeeper {
    report: PathBuf,
    overwrite: Overwrite,
    bytes: AtomicU64,
    has_left_out: AtomicBool,
}

impl OutputKeeper {
    pub fn new(report: &Path, overwrite: Overwrite) -> Self {
        let bytes: u64 = kept_files(report).filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
        Self { report: report.to_owned(), overwrite, bytes: bytes.into(), has_left_out: false.into() }
    }

    /// Writes those of a case's files, in the order of [`KINDS`], that are not empty and fit. Says which it wrote.
    pub fn keep(&self, solver: (usize, &str), case: &str, files: [&[u8]; 3]) -> Result<[bool; 3]> {
        let mut kept = [false; 3];
        for (kind, limit) in [FOLDER_BYTES, FOLDER_BYTES, FOLDER_BYTES_FOR_PAGES].into_iter().enumerate() {
            let path = self.report.join(relative_path(solver, case, KINDS[kind].0));
            kept[kind] = !files[kind].is_empty() && self.write(&path, files[kind], limit)?;
        }
        Ok(kept)
    }

    /// Takes over the files of a shard.
    pub(super) fn copy_from(&self, shard: &Path) -> Result<()> {
        for path in kept_files(shard) {
            let bytes = std::fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
            self.write(&self.report.join(path.strip_prefix(shard).map_err(Error::new)?), &bytes, u64::MAX)?;
        }
        Ok(())
    }

    fn write(&self, path: &Path, contents: &[u8], limit: u64) -> Result<bool> {
        let is_users = path.exists() && self.overwrite.ownership(path) != Ownership::Ours;
        let with_it = |bytes: u64| Some(bytes + contents.len() as u64).filter(|&bytes| bytes <= limit);
        if is_users || self.bytes.fetch_update(Relaxed, Relaxed, with_it).is_err() {
            self.has_left_out.store(true, Relaxed);
            return Ok(false);
        }
        self.overwrite.write(path, contents).map(|()| true)
    }

    pub fn note(&self) -> Option<String> {
        self.has_left_out.load(Relaxed).then(|| {
            let [all, pages] = [FOLDER_BYTES, FOLDER_BYTES_FOR_PAGES].map(byte_size);
            format!(
                "note: some files are not in {OUTPUTS}/, which takes pictures up to {pages} and the rest up to {all}, \
                 and replaces none that was edited; --case runs one case again"
            )
        })
    }
}
