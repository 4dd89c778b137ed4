//! Lists the folders that people hand over, without what editors, archivers and we ourselves leave in them.

use std::path::{Path, PathBuf};

use crate::problem::{defines_problem, unpack_archive};
use crate::report::saved::{MANIFEST, TALLIES};
use crate::{Error, Result};

const NOBODYS_WORK: [&str; 5] = ["__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"];
/// What shows a folder to be a build or a virtual environment. Its name does not: a problem may be called `target`.
const SIGNS_OF_A_TOOL: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "maven-status", ".rustc_info.json"];

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// In natural order.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|cause| Error::io("read", folder, cause))?;
    let mut named = Vec::from_iter(entries.iter().map(|entry| (file_name(&entry.path()), entry.path())));
    let is_made_by_a_tool = |name: &str, path: &Path| {
        ["target", "venv"].contains(&name) && SIGNS_OF_A_TOOL.iter().any(|sign| path.join(sign).exists())
    };
    named.retain(|(name, path)| {
        !name.starts_with('.') && !NOBODYS_WORK.contains(&name.as_str()) && !is_made_by_a_tool(name, path)
    });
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_called_target_is_left_out_only_if_a_build_made_it() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("target");
        std::fs::create_dir(&target).unwrap();
        assert_eq!(list(folder.path()).unwrap().len(), 1);
        std::fs::write(target.join("CACHEDIR.TAG"), "").unwrap();
        assert_eq!(list(folder.path()).unwrap().len(), 0);
    }
}
