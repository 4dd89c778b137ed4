//! How many cases `stress` needs to catch wrong programs, beside uniform random cases.

#[path = "../../tests/search/edits.rs"]
mod edits;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;
use regex::Regex;

use self::edits::{Edited, RIGHT, apply, puzzle_of};
use crate::support::{Target, command, puzzlefuzz, report, repository, scratch};

const SAMPLES: u64 = 4;
/// A program that passes this many cases of `stress` and the uniform ones is taken to be right.
const PROOF_CASES: u64 = 2000;
const UNIFORM_CASES: u64 = 96;

/// After how many cases, samples included, each way of testing first saw the program fail.
struct Caught {
    name: String,
    stress: Option<u64>,
    uniform: Option<u64>,
}

pub fn run() {
    test_set("listed", &apply(include_str!("../../tests/search/programs/listed.txt")), 20, 1.0);
    test_set("unlisted", &apply(include_str!("../../tests/search/programs/unlisted.txt")), 100, 0.95);
}

/// Compiles and tries about a thousand programs, which takes some minutes.
pub fn mutated() {
    test_set("mutated", &mutants(), 100, 0.95);
}

fn test_set(set: &str, programs: &[Edited], cases: u64, wanted_share: f64) {
    if which::which("gcc").is_err() {
        return println!("  skipped: gcc is not on PATH");
    }
    for puzzle in ["dice-yut", "tag-chess"] {
        let folder = scratch();
        let samples = samples(puzzle, folder.path());
        let of_puzzle: Vec<_> = programs.iter().filter(|program| program.puzzle == puzzle).collect();
        let results: Vec<_> =
            of_puzzle.par_iter().with_max_len(1).filter_map(|program| test(program, &samples)).collect();
        summarise(&format!("{puzzle}, {set} programs"), of_puzzle.len(), &results, cases, wanted_share);
    }
}

/// Builds each suite again without each family of mistakes, which takes some minutes.
pub fn leave_out() {
    for puzzle in ["dice-yut", "tag-chess"] {
        let folder = scratch();
        let table = output(&mut puzzlefuzz(folder.path(), &format!("suite {puzzle} --leave-out -o suite.csv")));
        let [built, kept] = [folder.path().join("suite.csv"), repository(&format!("data/strong/{puzzle}.csv"))];
        assert!(fs::read(built).ok() == fs::read(&kept).ok(), "{} is out of date", kept.display());
        let totals = table.lines().last().expect("a table").split_whitespace();
        let totals: Vec<f64> = totals.filter_map(|cell| cell.parse().ok()).collect();
        let what = format!("{puzzle}, models of a left-out family: share in 100 cases");
        report(&what, totals[2] / totals[0], Target::AtLeast(0.95), &format!("uniform {:.2}", totals[5] / totals[0]));
        table.lines().for_each(|line| println!("    {line}"));
    }
}

/// Every program that one small, mechanical change makes of a right one. No model has a say here.
fn mutants() -> Vec<Edited> {
    let token = Regex::new(r"\w+|[<>=!]=|&&|\|\||\+\+|--|->|[-+<>]").expect("a valid pattern");
    let mut mutants = Vec::new();
    for (file, source) in RIGHT {
        let lines: Vec<&str> = source.lines().collect();
        for (at, &line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with(['/', '#'])) {
            // A changed array size leaves a program right, or right by luck.
            let is_size = |at: usize| {
                ["int ", "struct "].iter().any(|word| line.trim_start().starts_with(word)) && line[..at].ends_with('[')
            };
            let replaced = token.find_iter(line).filter(|found| !is_size(found.start())).flat_map(|found| {
                let put = move |other| format!("{}{other}{}", &line[..found.start()], &line[found.end()..]);
                replacements(found.as_str()).into_iter().map(put)
            });
            let deleted = (line.starts_with(' ') && line.ends_with(';')).then(|| ";".to_owned());
            mutants.extend(replaced.chain(deleted).map(|changed| Edited {
                puzzle: puzzle_of(file),
                name: format!("{file}:{}: {}", at + 1, changed.trim()),
                source: [&lines[..at], &[changed.as_str()], &lines[at + 1..]].concat().join("\n"),
            }));
        }
    }
    mutants
}

fn replacements(token: &str) -> Vec<String> {
    const EXCHANGES: [[&str; 2]; 15] = [
        ["<", "<="],
        [">", ">="],
        ["==", "!="],
        ["==", ">="],
        ["+", "-"],
        ["&&", "||"],
        ["continue", "break"],
        ["p", "q"],
        ["r", "s"],
        ["r", "c"],
        ["from", "to"],
        ["x", "y"],
        ["nx", "ny"],
        ["tx", "ty"],
        ["id", "other"],
    ];
    if let Ok(number) = token.parse::<i32>() {
        return vec![format!("({})", number - 1), (number + 1).to_string()];
    }
    let other =
        |[one, other]: [&str; 2]| (token == one).then_some(other).or((token == other).then_some(one)).map(String::from);
    EXCHANGES.into_iter().filter_map(other).collect()
}

fn output(command: &mut Command) -> String {
    let ended = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output().expect("the command starts");
    assert!(matches!(ended.status.code(), Some(0 | 1)), "{command:?}: {}", String::from_utf8_lossy(&ended.stderr));
    String::from_utf8_lossy(&ended.stdout).into_owned()
}

/// Each sample's file and answer.
fn samples(puzzle: &str, folder: &Path) -> Vec<(PathBuf, String)> {
    let answers = fs::read_to_string(repository(&format!("data/answers/{puzzle}.csv"))).expect("the samples");
    let sample = |row: &str| {
        let cells: Vec<&str> = row.split(',').collect();
        fs::write(folder.join(cells[0]), cells[1]).expect("a scratch file");
        (folder.join(cells[0]), format!("{}\n", cells[2]))
    };
    answers.lines().skip(1).take(SAMPLES as usize).map(sample).collect()
}

/// The position of the first case that fails.
fn first_failure(folder: &Path, cases: &str) -> Option<u64> {
    let rows =
        output(&mut puzzlefuzz(folder, &format!("run {cases} --program ./program --time-limit 200ms -j 1 -o -")));
    let mut rows = csv::Reader::from_reader(rows.as_bytes());
    let verdict = rows.headers().expect("a header").iter().position(|column| column == "verdict").expect("verdicts");
    rows.records().position(|row| &row.expect("a row")[verdict] != "AC").map(|position| position as u64 + 1)
}

/// `None` if the program does not compile or fails a sample, as anybody would notice.
fn test(program: &Edited, samples: &[(PathBuf, String)]) -> Option<Caught> {
    let (scratch, puzzle) = (scratch(), program.puzzle);
    let folder = scratch.path();
    fs::write(folder.join("program.c"), &program.source).expect("a scratch file");
    let built = command("gcc", folder, "-O1 -w program.c -o program").stderr(Stdio::null()).status();
    built.is_ok_and(|status| status.success()).then_some(())?;
    let passes = |(input, answer): &(PathBuf, String)| {
        let mut run = command("timeout", folder, "0.3 ./program");
        let run = run.stdin(File::open(input).expect("a sample")).stdout(Stdio::piped()).stderr(Stdio::null());
        run.output().is_ok_and(|ended| ended.status.success() && ended.stdout == answer.as_bytes())
    };
    samples.iter().all(passes).then_some(())?;
    let arguments = format!("stress {puzzle} ./program -n {PROOF_CASES} --time-limit 200ms -j 1 --no-shrink --json");
    let outcome: serde_json::Value = serde_json::from_str(&output(&mut puzzlefuzz(folder, &arguments))).expect("JSON");
    let stress = outcome["cases_tried"].as_u64().filter(|_| outcome["found"] == true);
    let uniform = first_failure(folder, &format!("{puzzle} -n {UNIFORM_CASES}"));
    Some(Caught { name: program.name.clone(), stress, uniform: uniform.map(|cases| SAMPLES + cases) })
}

fn summarise(set: &str, written: usize, results: &[Caught], cases: u64, wanted_share: f64) {
    let (wrong, unexposed): (Vec<_>, Vec<_>) =
        results.iter().partition(|caught| caught.stress.or(caught.uniform).is_some());
    let firsts = |of: fn(&Caught) -> Option<u64>| {
        let mut firsts: Vec<u64> = wrong.iter().map(|caught| of(caught).unwrap_or(u64::MAX)).collect();
        firsts.sort_unstable();
        firsts
    };
    let within = |firsts: &[u64], cases| firsts.iter().filter(|&&first| first <= cases).count();
    let (stress, uniform) = (firsts(|caught| caught.stress), firsts(|caught| caught.uniform));
    let figures = format!(
        "{} wrong, of {written}; {} fail a sample or do not compile, {} never failed",
        wrong.len(),
        written - results.len(),
        unexposed.len()
    );
    let share = within(&stress, cases) as f64 / wrong.len() as f64;
    report(&format!("{set}: share caught in {cases} cases"), share, Target::AtLeast(wanted_share), &figures);
    let shown = |first: u64| if first == u64::MAX { "more".to_owned() } else { first.to_string() };
    for (way, firsts) in [("stress", stress), ("uniform", uniform)] {
        let [median, worst] = [firsts.len() / 2, firsts.len() - 1].map(|at| shown(firsts[at]));
        let [in_20, in_100] = [20, 100].map(|cases| within(&firsts, cases));
        println!("    {way:<8} {in_20} in 20 cases, {in_100} in 100; median {median}, worst {worst}");
    }
    for late in wrong.iter().filter(|caught| caught.stress.is_none_or(|first| first > 20)) {
        println!("    late, at {}: {}", shown(late.stress.unwrap_or(u64::MAX)), late.name);
    }
    // Listed so that a reader can check that these are in fact right.
    if std::env::var_os("PUZZLEFUZZ_BENCH_VERBOSE").is_some() {
        unexposed.iter().for_each(|caught| println!("    never failed: {}", caught.name));
    }
}
