//! Finds the counterexamples that `stress` saved, and remembers which problem each belongs to.
//!
//! A folder often holds several problems, or one after another. The record is kept in the cache, under the case's
//! bytes, so that a saved case stays two plain files that may be moved.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::exec::{Cache, Digest, Language};
use crate::files::SOURCE_LIMIT;
use crate::problem::{Problem, Tool};
use crate::text::{digest, read_bytes, words};

pub(super) const COUNTEREXAMPLE: &str = "counterexample";
/// Follows that, in the name of the case as it was found.
pub(super) const UNSHRUNK: &str = "-unshrunk";

/// What `stress` knew of a case that it saved.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The hash of the problem's first sample, or else its name.
    problem: String,
    /// Whether it keeps only to a guessed format.
    pub is_guessed: bool,
    /// The file of the reference that gave its answer, and the hash of that file.
    #[serde(default)]
    reference: Option<(PathBuf, String)>,
}

/// The inputs of the counterexamples in a folder, oldest first.
pub(super) fn counterexamples_in(folder: &Path) -> Vec<PathBuf> {
    let number =
        |name: &str| match name.strip_prefix(COUNTEREXAMPLE)?.trim_start_matches(UNSHRUNK).strip_suffix(".in")? {
            "" => Some(1),
            suffix => suffix.strip_prefix('-')?.parse::<u64>().ok(),
        };
    let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut numbered = Vec::from_iter(
        entries.filter_map(|entry| Some((number(entry.file_name().to_str()?)?, folder.join(entry.file_name())))),
    );
    numbered.sort();
    numbered.into_iter().map(|(_, path)| path).filter(|path| path.is_file()).collect()
}

/// What tells a problem from others: any of its samples, or its name.
fn marks(problem: &Problem<'_>) -> impl Iterator<Item = String> {
    let hash = |input: &[u8]| format!("{:032x}", digest(&Vec::from_iter(words(input)).join(&b' ')));
    problem.material.samples.iter().map(move |sample| hash(&sample.input)).chain([problem.name.clone()])
}

fn hash_of(source: &Path) -> Option<String> {
    Some(format!("{:032x}", digest(&read_bytes(source, SOURCE_LIMIT).ok()?)))
}

fn key(input: &[u8], answer: Option<&[u8]>) -> Digest {
    Digest::default().add(COUNTEREXAMPLE).add(input).add(answer.unwrap_or_default()).clone()
}

impl Record {
    /// Without a record, `test` only knows less of the case, so a failure to keep one is no error.
    pub fn keep(problem: &Problem<'_>, input: &[u8], answer: Option<&[u8]>, is_guessed: bool) {
        let hashed = |tool: &Tool| Some((tool.path.canonicalize().ok()?, hash_of(&tool.path)?));
        let reference = problem.reference_tool().and_then(hashed);
        let record = Self { problem: marks(problem).next().unwrap_or_default(), is_guessed, reference };
        record.store(input, answer);
    }

    /// Notes that the problem's format now rejects a saved case, so that a later `test` without that format doubts it too.
    pub fn doubt(problem: &Problem<'_>, input: &[u8], answer: Option<&[u8]>) {
        if let Some(record) = Self::of(input, answer).filter(|record| record.belongs_to(problem)) {
            Self { is_guessed: true, ..record }.store(input, answer);
        }
    }

    fn store(&self, input: &[u8], answer: Option<&[u8]>) {
        if let (Ok(cache), Ok(note)) = (Cache::open(), serde_json::to_vec(self)) {
            let _ = cache.write_note(&key(input, answer), &note);
        }
    }

    pub fn of(input: &[u8], answer: Option<&[u8]>) -> Option<Self> {
        serde_json::from_slice(&Cache::open().ok()?.note(&key(input, answer))?).ok()
    }

    pub fn belongs_to(&self, problem: &Problem<'_>) -> bool {
        marks(problem).any(|mark| mark == self.problem)
    }

    /// Whether its reference has been edited or replaced since, or the folder has got samples that may be another problem's.
    pub fn is_stale(&self, problem: &Problem<'_>) -> bool {
        let is_gone = |(path, hash): &(PathBuf, String)| match hash_of(path) {
            Some(now) => now != *hash,
            // It may only have been renamed, or moved with its folder.
            None => {
                let folders = path.parent().into_iter().chain([Path::new(".")]);
                let files = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
                !files
                    .filter(|file| Language::of_file(file).is_some())
                    .any(|file| hash_of(&file).as_ref() == Some(hash))
            }
        };
        self.reference.as_ref().is_some_and(is_gone)
            || (self.problem == problem.name && !problem.material.samples.is_empty())
    }
}
