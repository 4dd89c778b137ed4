//! Reads a corpus that is a folder of `.in` files, each beside its `.ans` or `.out`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::entry::{Entry, Location, Stored};
use super::writer::UNFINISHED;
use crate::error::fail;
use crate::text::{decode, read_bytes};
use crate::{Error, Result};

/// The files of one case.
pub(super) struct Pair {
    name: String,
    input: PathBuf,
    answers: Vec<PathBuf>,
}

pub(super) fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

/// What tools leave behind under the names of cases: macOS's shadow files, a compiled program, logs.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().map(OsStr::to_string_lossy).unwrap_or_default();
    let is_input = has_extension(path, &["in"]);
    name.starts_with("._")
        || (is_input && matches!(&*name, "Makefile.in" | "MANIFEST.in" | "config.h.in" | "requirements.in"))
        || (!is_input && is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    let mut magic = [0; 4];
    std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut magic)).is_ok()
        && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe")
}

/// The folder's cases, in natural order.
pub(super) fn list(root: &Path) -> Result<Vec<Pair>> {
    if root.join(UNFINISHED).exists() {
        fail!("{}: gen was cut off while it filled this folder; run it again with --force", root.display());
    }
    let is_hidden_folder = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut by_stem: BTreeMap<PathBuf, [Vec<PathBuf>; 2]> = BTreeMap::new();
    let is_case_file = |path: &Path| has_extension(path, &["in", "ans", "out"]);
    for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| !is_hidden_folder(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_case_file(entry.path()) && !is_litter(entry.path()) => {
                let kind = usize::from(!has_extension(entry.path(), &["in"]));
                by_stem.entry(entry.path().with_extension("")).or_default()[kind].push(entry.into_path());
            }
            Ok(_) => {}
            // A link that loops, or that dangles and is no case, hides nothing.
            Err(error) if error.path().is_some_and(|path| path.is_symlink() && !is_case_file(path)) => {}
            Err(error) => return Err(Error::new(format!("cannot read {}: {error}", root.display()))),
        }
    }
    let mut pairs = Vec::new();
    let has_ans = by_stem.values().flat_map(|[_, answers]| answers).any(|path| has_extension(path, &["ans"]));
    for (stem, [mut inputs, mut answers]) in by_stem {
        answers.sort();
        let name = stem.strip_prefix(root).unwrap_or(&stem).to_string_lossy().into_owned();
        let is_log = |path: &PathBuf| {
            let file = path.file_name().map(OsStr::to_string_lossy).unwrap_or_default();
            matches!(&*file, "a.out" | "nohup.out")
                || file.starts_with("slurm-")
                || (has_ans && has_extension(path, &["out"]))
        };
        match (inputs.pop(), inputs.pop()) {
            (Some(input), None) => pairs.push(Pair { name, input, answers }),
            (Some(a), Some(b)) => fail!("{} and {} are the same case; rename one", a.display(), b.display()),
            (None, _) if answers.iter().all(is_log) => {}
            (None, _) => fail!("{}: an answer with no input: there is no {}.in", answers[0].display(), stem.display()),
        }
    }
    pairs.sort_by(|a, b| natord::compare(&a.name, &b.name));
    Ok(pairs)
}

impl Pair {
    /// One `.in` file, and the answers beside it.
    pub fn of(input: &Path) -> Self {
        let beside = ["ans", "out"].map(|extension| input.with_extension(extension));
        let answers = beside.into_iter().filter(|path| path.is_file() && !is_litter(path)).collect();
        let name = input.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, input: input.to_owned(), answers }
    }

    pub fn read(mut self, limit: usize) -> Result<Entry> {
        // Beside an `.ans`, an `.out` is what some program printed.
        if self.answers.iter().any(|path| has_extension(path, &["ans"])) {
            self.answers.retain(|path| has_extension(path, &["ans"]));
        }
        let answers: Vec<Vec<u8>> = self.answers.iter().map(|path| read_bytes(path, limit)).collect::<Result<_>>()?;
        let differ = |pair: &[Vec<u8>]| !decode(&pair[0]).split_whitespace().eq(decode(&pair[1]).split_whitespace());
        if let Some(index) = answers.windows(2).position(differ) {
            let (a, b) = (self.answers[index].display(), self.answers[index + 1].display());
            fail!("{a} and {b} give different answers to one input; remove one");
        }
        let shown = |path: &PathBuf| path.display().to_string();
        Ok(Entry {
            stored: Stored { name: self.name, origin: None },
            location: Location::Files { input: shown(&self.input), answer: self.answers.first().map(shown) },
            input: read_bytes(&self.input, limit)?,
            answer: answers.into_iter().next(),
        })
    }
}
