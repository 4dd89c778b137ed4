//! Marks the files whose cases only keep to a guessed format, so that they never pass for a user's own tests.
//!
//! The mark lies beside them, and so travels with a copy of the folder or a commit. An edited file is the user's.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::names::parent;

/// It has a line for each such file of its folder.
const MARKS: &str = ".puzzlefuzz-guessed";
/// A file is known by its name and so many of its first bytes.
const HASHED_BYTES: usize = 64 << 10;

/// Line endings are left out, as version control may change them.
fn line_of(path: &Path) -> io::Result<String> {
    let mut start = Vec::new();
    File::open(path)?.take(2 * HASHED_BYTES as u64).read_to_end(&mut start)?;
    start.retain(|&byte| byte != b'\r');
    start.truncate(HASHED_BYTES);
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let digest = Sha256::new().chain_update(name).chain_update([0]).chain_update(start).finalize();
    Ok(String::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}"))))
}

/// Answers need no mark, and a stream can take none.
pub(super) fn mark(path: &Path) -> io::Result<()> {
    if !path.is_file() || path.extension().is_some_and(|extension| extension == "ans") {
        return Ok(());
    }
    let mut marks = File::options().append(true).create(true).open(parent(path).join(MARKS))?;
    marks.write_all((line_of(path)? + "\n").as_bytes())
}

/// The marks of the folders that have been looked at.
#[derive(Default)]
pub(crate) struct GuessMarks(FxHashMap<PathBuf, FxHashSet<String>>);

impl GuessMarks {
    pub fn has(&mut self, path: &Path) -> bool {
        let marks = self.0.entry(parent(path).to_owned()).or_insert_with_key(|folder| {
            fs::read_to_string(folder.join(MARKS)).unwrap_or_default().lines().map(str::to_owned).collect()
        });
        !marks.is_empty() && line_of(path).is_ok_and(|line| marks.contains(&line))
    }
}

/// Takes the marked ones from `inputs`.
pub(crate) fn take_guessed<T>(inputs: &mut Vec<T>, path: impl Fn(&T) -> &Path) -> Vec<T> {
    let mut marks = GuessMarks::default();
    inputs.extract_if(.., |input| marks.has(path(input))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_survives_a_move_and_new_line_endings_but_not_an_edit() {
        let root = tempfile::tempdir().unwrap();
        let [made, moved] = ["made", "moved"].map(|name| root.path().join(name));
        fs::create_dir(&made).unwrap();
        for name in ["1.in", "2.in"] {
            fs::write(made.join(name), "7\n").unwrap();
            mark(&made.join(name)).unwrap();
        }
        fs::rename(made, &moved).unwrap();
        let files = [("1.in", "7\r\n"), ("2.in", "8\n"), ("3.in", "7\n")];
        files.iter().for_each(|(name, text)| fs::write(moved.join(name), text).unwrap());
        let mut inputs = Vec::from(files.map(|(name, _)| moved.join(name)));
        assert_eq!(take_guessed(&mut inputs, PathBuf::as_path), [moved.join("1.in")]);
    }
}
