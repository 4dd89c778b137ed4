//! Tells from their names which files are the inputs of tests, and which are their answers.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::header::Header;
use crate::error::fail;
use crate::files::has_extension;
use crate::text::{decode_marked, read_text};
use crate::{Error, Result};

/// A name with a word that tells its role, as in `1.in`, `Output2.txt` and `a_expected_3.txt`.
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| role_then(r"((?:(?:[-_. ]?[0-9]+)+[a-z]?)?)(?:\.txt)?"));
/// The same with a label, as in `input_edge.txt`, `input3 (copy).txt` and `inputEdge.txt`.
static LABELLED_NAME: LazyLock<Regex> = LazyLock::new(|| role_then(r"((?:[-_ (0-9]|(?-i:[A-Z][a-z]))(?u:[^.])+)\.txt"));
pub(crate) const TABLE_AMONG_FILES: &str = "a file of many cases is read only where --corpus names it";
pub(crate) const NO_ROLE: &str = "a test is a pair of files with names such as 1.in and 1.out";
/// The names under which `stress` saves cases. The first two may have an answer.
static SAVED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(counterexample|counterexample-unshrunk|beyond-guess)|worst-case|warning|warning-line-[0-9]+)(?:-[0-9]+)?\.in$")
        .expect("the pattern is valid")
});

/// Captures what stands before the role's word, that word, and the group of `ending`.
fn role_then(ending: &str) -> Regex {
    let roles = "input|inp|stdin|in|expected[-_]?output|answer|ans|expected|exp|output|stdout|out";
    Regex::new(&format!(r"(?i-u)^(|(?u:.*?[^a-zA-Z]))({roles}){ending}$")).expect("the pattern is valid")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Input,
    Answer,
    /// The answer, unless there is one of the other kind: then it is what some program printed.
    Output,
}

impl Role {
    fn of(word: &str) -> Option<Self> {
        match word.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "in" | "inp" | "input" | "inputs" | "stdin" => Some(Self::Input),
            "ans" | "answer" | "answers" | "exp" | "expected" | "expectedoutput" => Some(Self::Answer),
            "out" | "output" | "outputs" | "stdout" => Some(Self::Output),
            _ => None,
        }
    }
}

/// The files of one test.
#[derive(Debug, Clone)]
pub(crate) struct Pair {
    /// The input's path below the root, less its extension unless only that tells it from another.
    pub name: String,
    pub input: PathBuf,
    /// More than one only if their names are equally good.
    pub answers: Vec<PathBuf>,
    /// Whether the answer's name is one that a program's own output would have too, such as `.out`.
    pub may_be_output: bool,
}

/// The tests among some files.
#[derive(Debug, Default)]
pub(crate) struct Paired {
    /// In natural order: 2 before 10.
    pub pairs: Vec<Pair>,
    /// The files that are named as answers, and have no input.
    pub unpaired: Vec<PathBuf>,
    /// The files of JSON Lines or CSV, which hold cases of their own.
    pub tables: Vec<PathBuf>,
    /// The files that may be tests, though their names tell no role.
    pub strays: Vec<PathBuf>,
}

/// Whether `stress` would have saved this input. Its validity and its answer rest on what that search assumed.
pub(crate) fn is_saved_by_stress(input: &Path, has_answer: bool) -> bool {
    let name = input.file_name().unwrap_or_default().to_string_lossy();
    SAVED_NAME.captures(&name).is_some_and(|found| found.get(1).is_some() || !has_answer)
}

fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok()
}

/// Such as `1000` and `input_format.txt`.
fn is_test_only_if_paired(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_number(&name) || (!FILE_NAME.is_match(&name) && LABELLED_NAME.is_match(&name))
}

/// The role of a file, and what its path has in common with the other files of its test.
fn role_and_key(relative: &Path) -> Option<(Role, String)> {
    let name = relative.file_name()?.to_string_lossy();
    // A folder may tell the role too, as in `in/1.txt` and `out/1.txt`.
    let mut folder_role = None;
    let mut folders = String::new();
    for folder in relative.parent()? {
        let folder = folder.to_string_lossy();
        let role = Role::of(&folder);
        folder_role = role.or(folder_role);
        folders += if role.is_some() { "*" } else { &folder };
        folders += "/";
    }
    let (role, rest) =
        match (FILE_NAME.captures(&name).or_else(|| LABELLED_NAME.captures(&name)), name.strip_suffix(".a")) {
            (Some(parts), _) => (Role::of(&parts[2])?, format!("{}*{}", &parts[1], &parts[3])),
            _ if folder_role.is_some() && (relative.extension().is_none() || has_extension(relative, &["txt"])) => {
                (folder_role?, relative.file_stem()?.to_string_lossy().into_owned())
            }
            // Ejudge has `001.dat`, and the Baltic olympiad `1.sol`.
            _ if has_extension(relative, &["dat", "sol"]) => {
                let stem =
                    relative.file_stem()?.to_str().filter(|stem| stem.ends_with(|last: char| last.is_ascii_digit()))?;
                (if has_extension(relative, &["dat"]) { Role::Input } else { Role::Answer }, format!("{stem}.*"))
            }
            // Polygon has `01` and `01.a`. Any other file with a number for its name may be a compiled `1000.cpp`.
            (None, Some(number)) if is_number(number) => (Role::Answer, number.to_owned()),
            _ if is_number(&name) => (Role::Input, name.into_owned()),
            _ => return None,
        };
    Some((role, folders + &rest))
}

/// What tools leave behind under the names of tests: macOS's shadow files, templates, a compiled program.
fn is_litter(path: &Path, role: Role) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut magic = [0; 4];
    name.starts_with("._")
        || matches!(&*name, "Makefile.in" | "MANIFEST.in" | "config.h.in" | "requirements.in")
        || ((role == Role::Output || path.extension().is_none())
            && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"MZ\x90\0"))
}

/// A report's `cases.csv` only repeats cases.
fn is_table_of_cases(path: &Path) -> bool {
    if !has_extension(path, &["jsonl", "ndjson", "json", "csv", "tsv"]) || path.with_file_name("run.json").exists() {
        return false;
    }
    let mut start = Vec::new();
    let read =
        File::open(path).and_then(|file| decode_marked(file.take(Header::SEARCHED_BYTES)).read_to_end(&mut start));
    let names_input = || memchr::memmem::find(&start.to_ascii_lowercase(), b"input\"").is_some();
    read.is_ok()
        && if has_extension(path, &["csv", "tsv"]) {
            Header::find(&start).is_some()
        } else {
            // One object may be what `stress --json` printed.
            names_input() && (!has_extension(path, &["json"]) || start.trim_ascii_start().starts_with(b"["))
        }
}

/// Such as `2.txt`, `tests/result.txt`, `tests/more.zip` and `tests.xlsx`.
fn may_hold_a_test(path: &Path, is_in_subfolder: bool) -> bool {
    const CONTAINERS: [&str; 13] =
        ["zip", "gz", "tgz", "tar", "7z", "rar", "xlsx", "xls", "ods", "csv", "tsv", "json", "jsonl"];
    let is_named_as_tests = |name: &OsStr| {
        let name = name.to_string_lossy().to_lowercase();
        let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
        words.next().is_some_and(|word| ["test", "tests", "testcases", "samples", "hidden", "secret"].contains(&word))
    };
    let folder = path
        .parent()
        .and_then(Path::file_name)
        .filter(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic));
    let is_among_tests = is_in_subfolder || path.file_name().into_iter().chain(folder).any(is_named_as_tests);
    let is_ours = || path.to_string_lossy().ends_with("reasons.csv") || path.with_file_name("run.json").exists();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_prose = ["readme", "notes", "license"].contains(&&*stem.to_lowercase());
    ((is_number(&stem) || (is_in_subfolder && !is_prose)) && has_extension(path, &["txt"]))
        || (is_among_tests && has_extension(path, &CONTAINERS) && !is_ours())
}

/// Every file in and below a folder, except in hidden folders.
pub(crate) fn files_below(root: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden_folder = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| !is_hidden_folder(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            // A link that loops, or that dangles and is no test, hides nothing.
            Err(error)
                if error
                    .path()
                    .is_some_and(|path| path.is_symlink() && !has_extension(path, &["in", "ans", "out"])) => {}
            Err(error) => return Err(Error::new(format!("cannot read {}: {error}", root.display()))),
        }
    }
    Ok(files)
}

/// Gives each input among `files`, which lie below `root`, its answers. Letter case does not matter.
pub(crate) fn pair_up(root: &Path, files: Vec<PathBuf>) -> Paired {
    let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let is_in_subfolder = |path: &Path| relative(path).components().count() > 1;
    let name_of = |path: PathBuf| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut groups: BTreeMap<String, Vec<(Role, String, PathBuf)>> = BTreeMap::new();
    let mut paired = Paired::default();
    for path in files {
        if (is_in_subfolder(&path) && has_extension(&path, &["jsonl"])) || is_table_of_cases(&path) {
            paired.tables.push(path);
        } else if let Some((role, key)) = role_and_key(&relative(&path)).filter(|&(role, _)| !is_litter(&path, role)) {
            groups.entry(key.to_lowercase()).or_default().push((role, key, path));
        } else if may_hold_a_test(&path, is_in_subfolder(&path)) {
            paired.strays.push(path);
        }
    }
    for mut group in groups.into_values() {
        group.sort();
        let (inputs, answers) = group.split_at(group.partition_point(|(role, ..)| *role == Role::Input));
        for (_, key, input) in inputs {
            // `a.in` and `A.in` are two tests, each with its own answer.
            let own: Vec<_> = answers.iter().filter(|(_, other, _)| inputs.len() == 1 || other == key).collect();
            let best = own.first().map(|(role, ..)| *role);
            if best.is_none() && is_test_only_if_paired(input) {
                paired.strays.extend(may_hold_a_test(input, is_in_subfolder(input)).then(|| input.clone()));
                continue;
            }
            paired.pairs.push(Pair {
                name: name_of(relative(input).with_extension("")),
                input: input.clone(),
                answers: own.iter().filter(|(role, ..)| Some(*role) == best).map(|(.., path)| path.clone()).collect(),
                may_be_output: best == Some(Role::Output),
            });
        }
        let has_input = |key: &String| inputs.len() == 1 || inputs.iter().any(|(_, other, _)| other == key);
        paired.unpaired.extend(
            answers
                .iter()
                .filter(|(_, key, path)| !has_input(key) && (is_in_subfolder(path) || !is_test_only_if_paired(path)))
                .map(|(.., path)| path.clone()),
        );
    }
    paired.pairs.sort_by(|a, b| natord::compare(&a.name, &b.name));
    // Such as `input.1` and `input.2`.
    for namesakes in paired.pairs.chunk_by_mut(|a, b| a.name == b.name).filter(|namesakes| namesakes.len() > 1) {
        namesakes.iter_mut().for_each(|pair| pair.name = name_of(relative(&pair.input)));
        namesakes.sort_by(|a, b| natord::compare(&a.name, &b.name));
    }
    paired
}

impl Pair {
    /// Fails if it has several answers, of at most `limit` bytes each, and their tokens differ.
    pub fn check_answers_agree(&self, limit: usize) -> Result<()> {
        for [a, b] in self.answers.windows(2).map(|two| [&two[0], &two[1]]) {
            if !read_text(a, limit)?.split_whitespace().eq(read_text(b, limit)?.split_whitespace()) {
                fail!("{} and {} give different answers to one input; remove one", a.display(), b.display());
            }
        }
        Ok(())
    }

    /// One input, and the answers beside it.
    pub fn of(input: &Path) -> Self {
        let folder = input.parent().unwrap_or(Path::new(""));
        let beside = crate::files::parent(input).read_dir().into_iter().flatten().flatten();
        let key = |path: &Path| Some(role_and_key(Path::new(path.file_name()?))?.1.to_lowercase());
        let own = key(input);
        let beside = beside.take_while(|_| own.is_some()).map(|entry| folder.join(entry.file_name()));
        let files = beside.filter(|path| key(path) == own && path.is_file());
        let found = pair_up(folder, files.collect()).pairs.into_iter().find(|pair| pair.input == input);
        found.unwrap_or_else(|| Self {
            name: input.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            input: input.to_owned(),
            answers: Vec::new(),
            may_be_output: false,
        })
    }
}

/// A note that names the first few of `files`, which were left out for this `reason`.
pub(crate) fn left_out(files: &[PathBuf], reason: &str) -> Option<String> {
    const NAMED: usize = 5;
    let names: Vec<_> = files.iter().take(NAMED).map(|path| path.to_string_lossy()).collect();
    let more = if files.len() > NAMED { format!(" and {} more", files.len() - NAMED) } else { String::new() };
    let verb = if files.len() == 1 { "is" } else { "are" };
    (!files.is_empty()).then(|| format!("{}{more} {verb} left out: {reason}", names.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_tests_have_one_name() {
        let files = ["input.10", "input.2", "output.2", "3.in"].map(PathBuf::from);
        let names = pair_up(Path::new(""), files.to_vec()).pairs.into_iter().map(|pair| pair.name);
        assert_eq!(Vec::from_iter(names), ["3", "input.2", "input.10"]);
    }

    #[test]
    fn inputs_find_their_answers_by_every_usual_name() {
        for (input, answer) in [
            ("1.IN", "1.Out"),
            ("Test1.in", "test1.ans"),
            ("Input1.txt", "Output1.txt"),
            ("a_input0.txt", "a_expected_output0.txt"),
            ("g/in_1_2.txt", "g/out_1_2.txt"),
            ("1.in.txt", "1.ans"),
            ("in/예제.txt", "out/예제.txt"),
            ("예제.in", "예제.out"),
            ("input/input00.txt", "output/output00.txt"),
            ("in.in", "in.out"),
            ("01", "01.a"),
            ("x.in.1a", "x.out.1a"),
            ("input_big.txt", "output_big.txt"),
            ("input3_edge.txt", "output3_edge.txt"),
            ("input1 (1).txt", "output1 (1).txt"),
            ("inputEdge.txt", "outputEdge.txt"),
            ("exp1_input.txt", "exp1_output.txt"),
            ("001.dat", "001.ans"),
            ("a1.in", "a1.sol"),
        ] {
            let files = [input, answer, "1000", "input_format.txt", "9.ans"].map(PathBuf::from);
            let Paired { pairs, unpaired, .. } = pair_up(Path::new(""), files.to_vec());
            let found: Vec<_> = pairs.iter().map(|pair| (&pair.input, &pair.answers[..])).collect();
            assert_eq!((&found[..], &unpaired[..]), (&[(&files[0], &files[1..2])][..], &files[4..]));
        }
    }
}
