//! Finds the cases that judges' tools save as pairs of files, such as `test/sample-1.in` and `a_input0.txt`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::names::Key;
use super::{Folder, Owner, file_name, is_program, list};
use crate::Result;
use crate::error::fail;
use crate::problem::{Content, Problem, Test};
use crate::text::shell_word;

const CASE_FOLDERS: [&str; 6] = ["test", "tests", "sample", "samples", "testcases", "examples"];
/// What `stress` saves, whose answers are only as good as the reference was then.
const OUR_OWN: [&str; 2] = ["counterexample", "warning"];
/// Of the tests, this many of at most this size are samples: a slow reference must answer them all.
const MOST_SAMPLES: usize = 50;
const SAMPLE_BYTES: u64 = 32 << 10;

/// The parts of an input's name before and after the word that makes it one.
static INPUT_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(|.*[^a-z])(?:input|inp|in)((?:[-_.]?\d+)?(?:\.txt)?)$").expect("a valid pattern")
});

/// The case whose input this file is.
fn test_at(input: &Path, root: &Path) -> Option<Test> {
    let name = file_name(input);
    let parts = INPUT_NAME.captures(&name).filter(|_| input.is_file())?;
    if name.starts_with('.') || name.starts_with("Makefile") || OUR_OWN.iter().any(|own| name.starts_with(own)) {
        return None;
    }
    // A lone `output.txt` or `x.out` beside a solution is most likely what that solution wrote.
    let is_stored = name.contains(|character: char| character.is_ascii_digit()) || input.parent() != Some(root);
    let words =
        ["ans", "answer", "expected", "exp"].into_iter().chain(["out", "output"].into_iter().filter(|_| is_stored));
    let mut answers = words.map(|word| input.with_file_name(format!("{}{word}{}", &parts[1], &parts[2])));
    let answer = answers.find(|path| path.is_file() && !is_program(path)).map(Content::File);
    let name = input.strip_prefix(root).unwrap_or(input).with_extension("").to_string_lossy().replace('\\', "/");
    input.metadata().ok().filter(|file| file.len() > 0)?;
    Some(Test { name, input: Content::File(input.to_owned()), answer })
}

/// Gives the problem its tests: those that an editor `stored`, and the files in and beside its folder.
pub(super) fn find(folder: &Folder<'_>, stored: Vec<Test>, problem: &mut Problem<'_>) -> Result<()> {
    let below = |parent: &Path| CASE_FOLDERS.map(|name| parent.join(name));
    let mut places: Vec<(PathBuf, bool)> = vec![(folder.path.to_owned(), false)];
    places.extend(below(folder.path).map(|place| (place, false)));
    if let Some(stem) = folder.solution.and_then(Path::file_stem) {
        let own = folder.path.join(stem);
        let named = below(folder.path).map(|place| place.join(stem));
        places.extend(named.into_iter().chain(below(&own)).chain([own]).map(|place| (place, true)));
    }
    let (mut own, mut unsaid, mut others) = (stored, Vec::new(), Vec::new());
    let mut shared_place = None;
    for (place, is_own) in &places {
        for input in list(place).unwrap_or_default() {
            let Some(test) = test_at(&input, folder.path) else { continue };
            let key = Key::of_case(&file_name(&input));
            match if *is_own { Owner::Solution } else { folder.owner(&key) } {
                Owner::Solution => own.push(test),
                Owner::Unsaid => {
                    shared_place.get_or_insert(if place == folder.path { input } else { place.clone() });
                    unsaid.push(test);
                }
                Owner::Other => others.push((key, input, test)),
            }
        }
    }
    let doubt = |what: &Path, why: &str| {
        let what = shell_word(&what.to_string_lossy());
        format!("{what} is left out, as it may be another problem's ({why}); to use it, give --samples {what}")
    };
    match (folder.rival(), shared_place) {
        (None, _) => own.append(&mut unsaid),
        (Some(rival), Some(place)) if own.is_empty() => {
            problem.provenance.notes.push(doubt(&place, &rival.to_string_lossy()))
        }
        _ => {}
    }
    if let Some((first, input, _)) = others.first().filter(|_| own.is_empty() && folder.key.is_empty()) {
        match others.iter().find(|(key, ..)| key != first) {
            Some((_, other, _)) => {
                problem.provenance.notes.push(doubt(input, &format!("there is {} too", other.display())))
            }
            None => own.extend(others.into_iter().map(|(.., test)| test)),
        }
    }
    // An input with no answer may be a leftover, so it is the last resort.
    if own.iter().any(|test| test.answer.is_some()) {
        own.retain(|test| test.answer.is_some());
    }
    adopt(problem, own)
}

/// Makes the cases in a folder, or the one case in a file, the problem's samples.
pub(in crate::problem) fn use_samples_at(problem: &mut Problem<'_>, path: &Path) -> Result<()> {
    let tests: Vec<Test> = if path.is_file() {
        let alone = || Test { name: file_name(path).into_owned(), input: Content::File(path.to_owned()), answer: None };
        vec![test_at(path, Path::new("/")).unwrap_or_else(alone)]
    } else {
        list(path)?.iter().filter_map(|input| test_at(input, path.parent().unwrap_or(Path::new("/")))).collect()
    };
    if tests.is_empty() {
        fail!("--samples: {} holds no input, such as 1.in or input1.txt", path.display());
    }
    problem.material.samples.clear();
    adopt(problem, tests)
}

fn adopt(problem: &mut Problem<'_>, tests: Vec<Test>) -> Result<()> {
    let smallest = tests.iter().filter_map(Test::stored_size).min().unwrap_or(0);
    let is_small = |test: &&Test| test.stored_size().is_none_or(|size| size <= SAMPLE_BYTES.max(smallest));
    for test in tests.iter().filter(is_small).take(MOST_SAMPLES) {
        let entry = test.entry()?;
        if !problem.material.samples.iter().any(|sample| sample.input == entry.input && sample.answer == entry.answer) {
            problem.material.samples.push(entry);
        }
    }
    if problem.material.tests.is_empty() {
        problem.material.tests = tests;
    }
    Ok(())
}
