//! Finds the headers and macros that judges supply and a home compiler lacks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::digest::Digest;
use super::scan;
use super::{SOURCE_LIMIT, Source, write};
use crate::{Error, Result, text};

/// For libc++, which has no such header.
const ALL_HEADERS: &str = include_str!("stdc++.h");
/// Where a library may lie in a folder above the source.
const LIBRARY_PLACES: [&str; 4] = ["", "include", "ac-library", "testlib"];

pub(super) fn includes_testlib(text: &str) -> bool {
    text.contains("testlib.h") && scan::includes(text).iter().any(|found| Path::new(&found.name).ends_with("testlib.h"))
}

/// `extra`, and the folders beside or above the source that hold a header which it includes.
pub(super) fn library_folders(source: &Source, extra: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders: Vec<_> = extra.iter().filter_map(|folder| std::path::absolute(folder).ok()).collect();
    let start = source.real_folder();
    // The top folder's `include` and that of `/usr` are the system's.
    let above = start.ancestors().filter(|folder| folder.parent().is_some() && *folder != Path::new("/usr"));
    let places: Vec<_> = above.flat_map(|folder| LIBRARY_PLACES.map(|place| folder.join(place))).collect();
    let (mut unread, mut seen) = (vec![(source.folder.clone(), source.text.clone())], BTreeSet::new());
    while let Some((folder, text)) = unread.pop() {
        // A name with neither mark, such as `queue`, could be one of the user's executables.
        for found in scan::includes(&text).into_iter().filter(|found| found.name.contains(['.', '/'])) {
            let name = Path::new(&found.name);
            let beside =
                [&folder, &source.folder].into_iter().find(|folder| found.is_quoted && folder.join(name).is_file());
            let place = beside.cloned().or_else(|| {
                let place = folders.iter().chain(&places).find(|place| place.join(name).is_file())?.clone();
                folders.extend((!folders.contains(&place)).then(|| place.clone()));
                Some(place)
            });
            if let Some(path) = place.map(|place| place.join(name))
                && seen.insert(path.canonicalize().unwrap_or_default())
                && let Ok(bytes) = text::read_bytes(&path, SOURCE_LIMIT)
            {
                unread.push((path.parent().unwrap_or(&path).to_owned(), String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
    }
    folders
}

/// A folder that holds our own `bits/stdc++.h`.
pub(super) fn own_folder(cache: &Cache) -> Result<PathBuf> {
    let fill = |folder: &Path| write(&folder.join("include/bits/stdc++.h"), ALL_HEADERS).map(Ok);
    Ok(cache.entry(Digest::default().add(ALL_HEADERS), fill)?.map_err(Error::new)?.join("include"))
}
