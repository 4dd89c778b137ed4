//! Finds the tests in and below a folder, and tells a solution's own from those of its neighbours.

use std::path::{Path, PathBuf};

use super::names::{Key, Name};
use super::{Folder, Owner, file_name, is_source, list};
use crate::Result;
use crate::corpus::{Pair, files_below, is_saved_by_stress, pair_up};
use crate::problem::samples::{LOOSE_INPUT, adopt, test_of, without_our_own};
use crate::problem::{FILE_NAME, Problem, Role, Test};
use crate::text::shell_word;

/// In lower case, and with no `-` or `_`.
const CASE_FOLDERS: &str = "test tests sample samples example examples testcase testcases cases testdata hidden hiddentests secret \
    in input inputs out output outputs ans answer answers expected";
/// How many other folders, and how many entries of each, are looked at to name tests that are left out.
const PEEKED: usize = 100;

fn is_case_folder(path: &Path) -> bool {
    let name = file_name(path).to_lowercase().replace(['-', '_'], "");
    CASE_FOLDERS.split_whitespace().any(|known| known == name)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

pub(super) fn inputs(pairs: &[Pair]) -> Vec<PathBuf> {
    pairs.iter().map(|pair| pair.input.clone()).collect()
}

pub(super) struct Candidates {
    /// The files that may be tests.
    pub files: Vec<PathBuf>,
    /// The folders that seem to hold tests, though their names do not say so.
    pub other_folders: Vec<PathBuf>,
    /// The folders among the tests that hold another problem.
    other_problems: Vec<PathBuf>,
}

pub(super) fn candidates(folder: &Folder<'_>) -> Result<Candidates> {
    let (subfolders, mut files): (Vec<_>, Vec<_>) = list(folder.path)?.into_iter().partition(|path| path.is_dir());
    let is_own = |path: &Path| folder.solution.is_some_and(|solution| file_name(path).to_lowercase() == stem(solution));
    let mut others = Vec::new();
    for subfolder in subfolders.into_iter().filter(|path| !file_name(path).starts_with('.')) {
        if is_case_folder(&subfolder) || is_own(&subfolder) {
            files.extend(files_below(&subfolder)?);
        } else if others.len() < PEEKED {
            others.push(subfolder);
        }
    }
    files.retain(|path| path.is_file() && !file_name(path).starts_with('.'));
    // A folder with a solution or a definition of its own is another problem's.
    let is_sign = |path: &Path| {
        matches!(&*file_name(path), FILE_NAME | "problem.yaml" | "problem.xml")
            || (is_source(path) && Name::of(path).role.is_none())
    };
    let is_nested = |place: &&Path| *place != folder.path && !is_case_folder(place) && !is_own(place);
    let homes = files.iter().filter(|path| is_sign(path)).flat_map(|path| path.parent());
    let mut nested: Vec<PathBuf> = homes.filter(is_nested).map(Path::to_owned).collect();
    nested.dedup();
    let nested_home =
        |path: &Path| path.ancestors().find(|place| nested.iter().any(|home| home == place)).map(Path::to_owned);
    let foreign = pair_up(folder.path, files.extract_if(.., |path| nested_home(path).is_some()).collect());
    let mut foreign: Vec<PathBuf> = foreign.pairs.iter().filter_map(|pair| nested_home(&pair.input)).collect();
    foreign.dedup();
    others.retain(|other| {
        let inside: Vec<_> =
            other.read_dir().into_iter().flatten().flatten().take(PEEKED).map(|entry| entry.path()).collect();
        let is_test = |pair: &Pair| !pair.answers.is_empty() && !is_saved_by_stress(&pair.input, true);
        !inside.iter().any(|path| is_sign(path)) && pair_up(other, inside).pairs.iter().any(is_test)
    });
    Ok(Candidates { files, other_folders: others, other_problems: foreign })
}

impl Folder<'_> {
    /// The program that a test is named after, as in `a_input0.txt`, `a.in` and `tests/a/1.in`.
    fn named_after<'f>(&'f self, relative: &Path) -> Option<&'f Path> {
        let name = file_name(relative).to_lowercase();
        let mut names: Vec<String> = subfolders(relative).map(|folder| file_name(folder).to_lowercase()).collect();
        names.push(name.rsplit_once("_input").map_or_else(|| stem(relative), |(start, _)| start.to_owned()));
        // A reference reads the same inputs as the solution.
        let others = self.programs.iter().filter(|(_, name)| name.role != Some(Role::Reference));
        let mut programs = self.solution.into_iter().chain(others.map(|(path, _)| path.as_path()));
        programs.find(|program| names.contains(&stem(program)))
    }

    fn owner_of_test(&self, relative: &Path) -> Owner {
        match self.named_after(relative) {
            Some(program) if Some(program) == self.solution => return Owner::Solution,
            Some(_) => return Owner::Other,
            None => {}
        }
        let is_contest = self.key.label().is_some() || self.neighbours().any(|(_, name)| name.key.label().is_some());
        let is_below = relative.components().count() > 1;
        let mut owners = keys(relative).map(|key| match self.owner(&key) {
            // Where no program has a letter, those in `tests/a.in` and `tests/b.in` only count the tests.
            Owner::Other if key.is_letter() && is_below && !is_contest => Owner::Unsaid,
            owner => owner,
        });
        owners.find(|&owner| owner != Owner::Unsaid).unwrap_or(Owner::Unsaid)
    }

    /// Takes the tests of other problems out of `own`, and names them. `has_more` if the problem has tests elsewhere.
    pub(super) fn leave_out_others(&self, own: &mut Vec<Pair>, has_more: bool, problem: &mut Problem<'_>) {
        let relative = |pair: &Pair| pair.input.strip_prefix(self.path).unwrap_or(&pair.input).to_owned();
        let mut others: Vec<Pair> =
            own.extract_if(.., |pair| self.owner_of_test(&relative(pair)) == Owner::Other).collect();

        if let Some(rival) = self.rival() {
            let unsaid: Vec<Pair> =
                own.extract_if(.., |pair| self.owner_of_test(&relative(pair)) == Owner::Unsaid).collect();
            if let Some(first) = unsaid.first() {
                let place = first.input.parent().filter(|&place| place != self.path).unwrap_or(&first.input);
                let reason = format!("it may be {}'s; to use it, give --samples {}", rival.display(), word(place));
                problem.note_no_tests(&inputs(&unsaid), &reason);
            }
        }
        let problem_of = |pair: &Pair| keys(&relative(pair)).find(|key| !key.is_empty());
        let is_borrowed = |pair: &Pair| self.may_borrow(&relative(pair)) && problem_of(pair) == problem_of(&others[0]);
        if own.is_empty() && !has_more && others.iter().all(is_borrowed) {
            own.append(&mut others);
        }
        if let Some(first) = others.first() {
            let reason = format!("the name is another problem's; to use one, give --samples {}", word(&first.input));
            problem.note_no_tests(&inputs(&others), &reason);
        }
    }

    /// Whether a solution whose name tells no problem may take the only tests there are, though named for another.
    fn may_borrow(&self, relative: &Path) -> bool {
        let is_scratch = |program: &Path| stem(program) == "test";
        let is_helper =
            |program: &Path| self.programs.iter().any(|(path, name)| path == program && name.role.is_some());
        let named = self.named_after(relative);
        self.key.is_empty() && !self.solution.into_iter().chain(named).any(is_scratch) && !named.is_some_and(is_helper)
    }
}

/// The folders on a test's path whose names may tell its problem, the innermost first.
fn subfolders(relative: &Path) -> impl Iterator<Item = &Path> {
    relative.ancestors().skip(1).filter(|folder| folder.file_name().is_some() && !is_case_folder(folder))
}

/// What the folders on a test's path, and then its name, say of its problem.
fn keys(relative: &Path) -> impl Iterator<Item = Key> {
    let folders = subfolders(relative).map(|folder| Key::of_name(&file_name(folder)));
    folders.chain([Key::of_case(&file_name(relative))])
}

/// Whether a file such as `out.txt` beside a solution may be what that solution wrote, and so no answer.
fn may_be_printed(pair: &Pair) -> bool {
    let name = pair.name.to_lowercase();
    let is_numbered = name.contains(|character: char| character.is_ascii_digit());
    pair.may_be_output && !is_numbered && !["/", "sample", "example"].iter().any(|sign| name.contains(sign))
}

pub(super) fn drop_printed_answers(pairs: &mut [Pair], problem: &mut Problem<'_>) {
    for pair in pairs.iter_mut().filter(|pair| may_be_printed(pair)) {
        let reason =
            format!("it may be what a program wrote; if it is the answer, give --samples {}", word(&pair.input));
        problem.note_no_tests(&std::mem::take(&mut pair.answers), &reason);
    }
}

/// Gives the problem its tests: those that an editor `stored`, and the files in and below its folder.
pub(super) fn find(folder: &Folder<'_>, stored: Vec<Test>, problem: &mut Problem<'_>) -> Result<()> {
    let Candidates { mut files, other_folders, other_problems } = candidates(folder)?;
    // `test` and `stress` run the counterexamples beside a solution, so those are not left out.
    if folder.solution.is_some() {
        let is_counterexample = |path: &Path| {
            file_name(path).starts_with("counterexample") && is_saved_by_stress(&path.with_extension("in"), true)
        };
        files.retain(|path| path.parent() != Some(folder.path) || !is_counterexample(path));
    }
    problem.note_no_tests(&other_problems, "a folder with a solution or a puzzle file is a problem of its own");
    let mut own = without_our_own(pair_up(folder.path, files), problem);
    folder.leave_out_others(&mut own, !stored.is_empty(), problem);
    if let Some(first) = other_folders.first() {
        let reason =
            format!("unless --corpus or --samples {} names one, only folders such as tests/ count", word(first));
        problem.note_no_tests(&other_folders, &reason);
    }

    drop_printed_answers(&mut own, problem);
    // A loose input with no answer may be a leftover, so it is the last resort.
    let is_loose = |pair: &Pair| pair.answers.is_empty() && !pair.name.contains('/');
    let loose = Vec::from_iter(own.iter().filter(|pair| is_loose(pair)).map(|pair| pair.input.clone()));
    if own.iter().any(|pair| !pair.answers.is_empty()) || stored.iter().any(|test| test.answer.is_some()) {
        own.retain(|pair| !is_loose(pair));
        problem.note_no_tests(&loose, LOOSE_INPUT);
    } else {
        problem.material.loose_inputs = loose;
    }
    let tests = stored.into_iter().map(Ok).chain(own.into_iter().map(test_of));
    adopt(problem, tests.collect::<Result<_>>()?)
}
