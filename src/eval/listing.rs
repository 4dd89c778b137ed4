//! Lists the folders that people hand over, without what editors, archivers and we ourselves leave in them.

use std::path::{Path, PathBuf};

use crate::problem::{defines_problem, unpack_archive};
use crate::report::saved::{MANIFEST, TALLIES};
use crate::{Error, Result};

const NOBODYS_WORK: [&str; 7] =
    ["__MACOSX", "__pycache__", "node_modules", "venv", "target", "Thumbs.db", "desktop.ini"];

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// In natural order.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|cause| Error::io("read", folder, cause))?;
    let mut named = Vec::from_iter(entries.iter().map(|entry| (file_name(&entry.path()), entry.path())));
    named.retain(|(name, _)| !name.starts_with('.') && !NOBODYS_WORK.contains(&name.as_str()));
    named.sort_by(|one, other| natord::compare(&one.0, &other.0).then_with(|| one.1.cmp(&other.1)));
    Ok(named.into_iter().map(|(_, path)| path).collect())
}

/// A folder that is no report. The report of this very run may lie among what it reads.
pub(super) fn is_folder_to_read(path: &Path) -> bool {
    let is_report = |folder: &Path| folder.join(MANIFEST).is_file() && folder.join(TALLIES).is_file();
    let holds_only_reports = || list(path).is_ok_and(|all| !all.is_empty() && all.iter().all(|inner| is_report(inner)));
    path.is_dir() && !is_report(path) && !holds_only_reports()
}

/// The folder that a path names or, for a zip, unpacks to. `None` for any other file.
pub(super) fn unpacked(path: &Path) -> Result<Option<PathBuf>> {
    if path.is_dir() {
        return Ok(Some(path.to_owned()));
    }
    let Some(mut folder) = unpack_archive(path)? else { return Ok(None) };
    // Archivers put everything in one folder more.
    while !defines_problem(&folder) {
        let mut inner = list(&folder)?;
        inner.retain(|member| member.is_dir() || !file_name(member).to_lowercase().starts_with("readme"));
        match inner.pop() {
            Some(only) if inner.is_empty() && only.is_dir() && list(&only)?.iter().any(|member| member.is_dir()) => {
                folder = only
            }
            _ => break,
        }
    }
    Ok(Some(folder))
}
