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

/// What a source includes, directly or not, outside the system's folders.
pub(super) struct Headers {
    /// The folders to search last: those given, and those beside or above the source that hold one of the headers.
    pub library_folders: Vec<PathBuf>,
    /// Those that the build may read.
    pub files: Vec<PathBuf>,
}

/// `searched` are the folders that the compiler's flags name.
pub(super) fn find(
    source: &Source,
    extra: &[PathBuf],
    searched: &[PathBuf],
    is_allowed: impl Fn(&Path) -> bool,
) -> Headers {
    let mut folders: Vec<_> = extra.iter().filter_map(|folder| std::path::absolute(folder).ok()).collect();
    let start = source.real_folder();
    // The top folder's `include` and that of `/usr` are the system's.
    let above = start.ancestors().filter(|folder| folder.parent().is_some() && *folder != Path::new("/usr"));
    let places: Vec<_> = above.flat_map(|folder| LIBRARY_PLACES.map(|place| folder.join(place))).collect();
    let mut unread = vec![(source.folder.clone(), source.text.clone())];
    let mut files = BTreeSet::new();
    while let Some((folder, text)) = unread.pop() {
        for include in scan::includes(&text) {
            let holds = |place: &&PathBuf| place.join(&include.name).is_file();
            let beside = if include.is_quoted { vec![&folder, &source.folder] } else { Vec::new() };
            let mut found: Vec<_> = beside.into_iter().filter(holds).take(1).cloned().collect();
            // A name with neither mark, such as `queue`, could be one of the user's executables.
            if found.is_empty()
                && include.name.contains(['.', '/'])
                && let Some(library) = folders.iter().chain(&places).find(holds).cloned()
            {
                if !folders.contains(&library) {
                    folders.push(library.clone());
                }
                found.push(library);
            }
            found.extend(searched.iter().filter(holds).cloned());
            for path in found.iter().map(|place| place.join(&include.name)).filter(|path| is_allowed(path)) {
                if files.insert(path.canonicalize().unwrap_or_default())
                    && let Ok(text) = text::read_text(&path, SOURCE_LIMIT)
                {
                    unread.push((crate::files::parent(&path).to_owned(), text));
                }
            }
        }
    }
    Headers { library_folders: folders, files: files.into_iter().collect() }
}

/// A folder that holds our own `bits/stdc++.h`.
pub(super) fn own_folder(cache: &Cache) -> Result<PathBuf> {
    let fill = |folder: &Path| write(&folder.join("include/bits/stdc++.h"), ALL_HEADERS).map(Ok);
    Ok(cache.entry(Digest::default().add(ALL_HEADERS), fill)?.map_err(Error::new)?.join("include"))
}
