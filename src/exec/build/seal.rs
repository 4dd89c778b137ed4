//! A list of a cache entry's files, by which a damaged entry is told from a whole one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use walkdir::WalkDir;

use super::digest::Digest;
use crate::exec::os::{is_executable, path_bytes, path_from_bytes};

const FILE: &str = ".puzzlefuzz-seal";
/// Hashing more would slow every use of a precompiled header or an unpacked archive. Files past it go by their dates.
const HASHED_BYTES: u64 = 16 << 20;

/// Records the files that `folder` holds now.
pub(super) fn write(folder: &Path) -> io::Result<()> {
    // A package's build script could have left a link of this name.
    let _ = fs::remove_file(folder.join(FILE));
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            names.extend(path_bytes(entry.path().strip_prefix(folder).unwrap_or(entry.path())));
            names.push(0);
        }
    }
    let hash = hash(folder, &names)?;
    File::create_new(folder.join(FILE))?.write_all(&[hash.as_bytes(), b"\0", &names].concat())
}

/// Whether every recorded file is as it was.
pub(super) fn is_intact(folder: &Path) -> bool {
    let Ok(seal) = fs::read(folder.join(FILE)) else { return false };
    let Some(end) = memchr::memchr(0, &seal) else { return false };
    hash(folder, &seal[end + 1..]).is_ok_and(|hash| hash.as_bytes() == &seal[..end])
}

/// Each of `names` ends in a zero.
fn hash(folder: &Path, names: &[u8]) -> io::Result<String> {
    let mut digest = Digest::default();
    let mut room = HASHED_BYTES;
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        let path = folder.join(path_from_bytes(name));
        let file = fs::metadata(&path)?;
        digest.add(name).add([u8::from(is_executable(&path))]);
        if file.len() <= room {
            room -= file.len();
            digest.add_file(&path)?;
        } else {
            digest.add(format!("{} {:?}", file.len(), file.modified()?));
        }
    }
    Ok(digest.hex())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emptied_cut_altered_or_missing_file_breaks_the_seal() {
        for (name, damage) in [("a/b", Some("")), ("a/b", Some("wh")), ("a/b", Some("whale")), ("a/b", None)]
            .into_iter()
            .chain([(FILE, Some("")), (FILE, None)])
        {
            let entry = tempfile::tempdir().unwrap();
            fs::create_dir(entry.path().join("a")).unwrap();
            fs::write(entry.path().join("a/b"), "whole").unwrap();
            write(entry.path()).unwrap();
            assert!(is_intact(entry.path()));
            let path = entry.path().join(name);
            damage.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
            assert!(!is_intact(entry.path()), "{name}: {damage:?}");
        }
    }
}
