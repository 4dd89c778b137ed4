//! Turns pairs of files into a problem's tests and samples.

use std::path::{Path, PathBuf};

use super::stored::hold;
use super::{Content, Problem, Test};
use crate::Result;
use crate::corpus::{
    Entry, Item, NO_ROLE, Pair, Paired, TABLE_AMONG_FILES, files_below, is_saved_by_stress, left_out, pair_up,
};
use crate::error::fail;
use crate::files::{self, take_guessed};
use crate::text::words;

/// Of the tests, this many of at most this size are samples: a slow reference must answer them all.
const MOST_SAMPLES: usize = 50;
const SAMPLE_BYTES: u64 = 32 << 10;

pub(super) const LOOSE_INPUT: &str = "beside tests with answers, an input needs one too, or a place in tests/";

impl Problem<'_> {
    /// Names files that look as if they were part of the problem, and says why they are not.
    pub(super) fn note_left_out(&mut self, files: &[PathBuf], reason: &str) {
        self.provenance.notes.extend(left_out(files, reason));
    }

    /// The same for files that look like tests.
    pub(super) fn note_no_tests(&mut self, files: &[PathBuf], reason: &str) {
        self.provenance.left_out_tests.extend(left_out(files, reason));
    }

    /// Names the inputs that `stress` saved among the tests.
    pub(super) fn note_saved_by_stress(&mut self, inputs: &[PathBuf]) {
        self.note_no_tests(inputs, "what stress saves is not trusted as a test; rename it to make it one");
    }

    /// Names the inputs that `gen` made from a guess among the tests.
    pub(super) fn note_guessed(&mut self, inputs: &[PathBuf]) {
        self.note_no_tests(inputs, "what gen made from a guessed format may be invalid; --corpus takes it");
    }

    /// Where the samples are only some of a puzzle file's stored cases, makes all of those its tests.
    pub fn take_all_stored_tests(&mut self) -> Result<()> {
        let are_all_samples =
            self.material.test_folders.iter().all(|folder| !folder.ends_with("tests") && !folder.ends_with("test"));
        if (self.material.unsampled.is_empty() && are_all_samples) || !self.material.tests.is_empty() {
            return Ok(());
        }
        self.material.unsampled.clear();
        for folder in std::mem::take(&mut self.material.test_folders).iter().filter(|folder| folder.is_dir()) {
            for pair in without_our_own(pair_up(files::parent(folder), files_below(folder)?), self) {
                self.material.add_test(test_of(pair)?);
            }
        }
        for pair in std::mem::take(&mut self.material.other_tests) {
            self.material.add_test(test_of(pair)?);
        }
        Ok(())
    }

    /// Whether a test is one of its samples. A secret test may well have a sample's name, as `1` in another folder.
    pub fn is_sample(&self, item: &Item) -> bool {
        let name = item.label.to_string();
        let is_same =
            |sample: &Entry| sample.stored.name == name && words(sample.text().as_bytes()).eq(words(item.case.bytes()));
        let is_named_so = name.starts_with("sample/") || name.starts_with("samples/");
        is_named_so || self.material.samples.iter().any(|sample| is_same(sample) && self.is_public(sample))
    }

    /// False for one of the small tests that stand in for samples, which a judge must not show.
    pub fn is_public(&self, sample: &Entry) -> bool {
        let names = Path::new(sample.file()).iter().rev().map(|name| name.to_string_lossy().to_lowercase());
        let mut signs = names.filter_map(|name| match &*name {
            _ if name.contains("sample") || name.starts_with("example") => Some(true),
            "test" | "tests" | "testcases" | "cases" | "testdata" | "secret" | "hidden" | "hidden_tests"
            | "hidden-tests" => Some(false),
            _ => None,
        });
        self.provenance.is_package || signs.next().unwrap_or(true)
    }

    /// Drops the samples that lie in such files, and the answers of such tests.
    pub fn forget_tests(&mut self, is_gone: &dyn Fn(&Path) -> bool) {
        self.material.samples.retain(|sample| !is_gone(Path::new(sample.file())));
        for test in &mut self.material.tests {
            test.answer.take_if(|_| matches!(&test.input, Content::File(path) if is_gone(path)));
        }
    }

    /// An input with no answer beside the solution was only the last resort, and may be a leftover.
    pub(super) fn drop_loose_inputs(&mut self) {
        let loose = std::mem::take(&mut self.material.loose_inputs);
        self.material.samples.retain(|sample| !loose.iter().any(|path| Path::new(sample.file()) == path));
        self.material.tests.retain(|test| !matches!(&test.input, Content::File(path) if loose.contains(path)));
        self.note_no_tests(&loose, LOOSE_INPUT);
    }

    /// Whether a puzzle file has stored cases beside its samples.
    pub fn has_unsampled_tests(&self) -> bool {
        !self.material.unsampled.is_empty()
    }

    /// The files that hold its tests and samples.
    pub fn test_files(&self) -> Vec<PathBuf> {
        let contents = self.material.tests.iter().flat_map(|test| [Some(&test.input), test.answer.as_ref()]).flatten();
        let tests =
            contents.filter_map(|content| if let Content::File(path) = content { Some(path.clone()) } else { None });
        tests.chain(self.material.samples.iter().map(|sample| sample.file().into())).collect()
    }
}

/// Leaves out the pairs that are no tests of the user's, and names them.
pub(super) fn without_our_own(paired: Paired, problem: &mut Problem<'_>) -> Vec<Pair> {
    let Paired { mut pairs, mut unpaired, tables, strays } = paired;
    problem.note_no_tests(&strays, NO_ROLE);
    problem.note_no_tests(&tables, TABLE_AMONG_FILES);
    let inputs = |pairs: Vec<Pair>| Vec::from_iter(pairs.into_iter().map(|pair| pair.input));
    let saved = pairs.extract_if(.., |pair| is_saved_by_stress(&pair.input, !pair.answers.is_empty()));
    problem.note_saved_by_stress(&inputs(saved.collect()));
    if !problem.inputs.can_reject() {
        let guessed = take_guessed(&mut pairs, |pair| &pair.input);
        problem.note_guessed(&inputs(guessed));
    }
    let is_empty = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() == 0);
    let blank = pairs.extract_if(.., |pair| is_empty(&pair.input) && pair.answers.iter().all(is_empty));
    problem.note_no_tests(&inputs(blank.collect()), "an empty input is a test only if it has an answer");
    unpaired.retain(|path| !path.ends_with("a.out") && !path.ends_with("nohup.out") && !is_empty(path));
    problem.note_no_tests(&unpaired, "no input has a matching name");
    pairs
}

/// Fails if it has two answers that differ.
pub(super) fn test_of(pair: Pair) -> Result<Test> {
    pair.check_answers_agree(crate::format::MAX_CASE_BYTES)?;
    let answer = pair.answers.into_iter().next().map(Content::File);
    Ok(Test::new(pair.name, Content::File(pair.input), answer))
}

/// Makes the cases in and below a folder, or the one case in a file, the problem's samples.
pub(super) fn use_samples_at(problem: &mut Problem<'_>, path: &Path) -> Result<()> {
    let pairs = if path.is_file() {
        vec![Pair::of(path)]
    } else {
        let root = if path.file_name().is_some() { path.parent().unwrap_or(path) } else { files::parent(path) };
        without_our_own(pair_up(root, files_below(path)?), problem)
    };
    if pairs.is_empty() {
        fail!("--samples: {} holds no input, such as 1.in or input1.txt", path.display());
    }
    problem.material.samples.clear();
    adopt(problem, pairs.into_iter().map(test_of).collect::<Result<_>>()?)
}

/// Makes the small ones the samples, or else the smallest; and all of them the tests, unless the problem has some.
pub(super) fn adopt(problem: &mut Problem<'_>, tests: Vec<Test>) -> Result<()> {
    let is_small = |test: &&Test| test.stored_size().is_none_or(|size| size <= SAMPLE_BYTES);
    let mut chosen: Vec<&Test> = tests.iter().filter(is_small).take(MOST_SAMPLES).collect();
    if chosen.is_empty() {
        chosen.extend(tests.iter().min_by_key(|test| test.stored_size()));
    }
    let samples = &mut problem.material.samples;
    for entry in hold(chosen.into_iter().map(Test::entry), MOST_SAMPLES)? {
        if !samples.iter().any(|sample| sample.input == entry.input && sample.answer == entry.answer) {
            samples.push(entry);
        }
    }
    if problem.material.tests.is_empty() {
        problem.material.tests = tests;
    }
    Ok(())
}
