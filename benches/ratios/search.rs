//! The guided search: how soon it finds bugs, and what it costs.
//!
//! With `PUZZLEFUZZ_BENCH_BASELINE` set to an earlier binary, that is measured beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::Value;

use crate::support::{Target, command, measure, medians, puzzlefuzz, report, repository, scratch};

const OURS: &str = env!("CARGO_BIN_EXE_puzzlefuzz");
/// The hard bugs that are wrong answers on cases which the reference can answer.
const WRONG_ANSWERS: &str = "brackets carmichael keyword magic-word near-triangular prime-square pump rare-yes \
    rearranged-copy route-count slow-by-value sum-is-modulus whole-alphabet";
/// The hard bugs that show only at the limits. The overflow counts once it has a warning.
const AT_THE_LIMITS: &str =
    "hash-flood naive-find quicksort spfa slow-beyond-brute array-beyond-brute overflow-beyond-brute";

fn binaries() -> Vec<(&'static str, String)> {
    let baseline = std::env::var("PUZZLEFUZZ_BENCH_BASELINE").ok().map(|binary| ("baseline", binary));
    [("ours", OURS.to_owned())].into_iter().chain(baseline).collect()
}

/// The result of `stress` on the program of this stem in a puzzle's folder. It is null after an error.
fn stress(binary: &str, puzzle: &Path, stem: &str, options: &str) -> Value {
    let mut files = fs::read_dir(puzzle).expect("a folder").map(|entry| entry.expect("an entry").path());
    let program = files.find(|file| file.file_stem() == Some(stem.as_ref())).expect("the program");
    let program = if program.is_dir() { program.join("Main.java") } else { program };
    let folder = scratch();
    let mut command = command(binary, folder.path(), &format!("stress --json --no-shrink {options}"));
    command.arg(puzzle).arg(program).stdout(std::process::Stdio::piped());
    if puzzle.join("samples").is_dir() {
        command.arg("--corpus").arg(puzzle.join("samples"));
    }
    serde_json::from_slice(&command.output().expect("it starts").stdout).unwrap_or_default()
}

fn failing_case(result: &Value) -> Option<u64> {
    result["cases_tried"].as_u64().filter(|_| result["found"] == true)
}

fn shown(case: Option<u64>) -> String {
    case.map_or("-".into(), |case| case.to_string())
}

pub fn hard_bugs() {
    for (who, binary) in binaries() {
        let mut missed = [0_u32; 5];
        for name in WRONG_ANSWERS.split_whitespace() {
            let puzzle = repository("benches/hard-bugs").join(name);
            let cases = [0, 1, 2, 3, 4].map(|seed| {
                failing_case(&stress(&binary, &puzzle, "wrong", &format!("-n 5000 --time 60s --seed {seed}")))
            });
            missed.iter_mut().zip(cases).for_each(|(missed, case)| *missed += u32::from(case.is_none()));
            println!("    {who} {name:<18} {}", cases.map(shown).join(" "));
        }
        let most = missed.into_iter().max().unwrap_or_default();
        report(
            &format!("{who}: bugs missed on the worst seed"),
            most.into(),
            Target::AtMost(1.0),
            &format!("{missed:?}"),
        );
    }
}

pub fn worst_case() {
    for name in AT_THE_LIMITS.split_whitespace() {
        let puzzle = repository("benches/hard-bugs").join(name);
        // Fills the build cache, so that the time is the search's.
        stress(OURS, &puzzle, "wrong", "-n 1");
        let started = Instant::now();
        let result = stress(OURS, &puzzle, "wrong", "--time 60s");
        let is_found = result["found"] == true || result["warnings"][0].is_object();
        let seconds = if is_found { started.elapsed().as_secs_f64() } else { f64::INFINITY };
        report(
            &format!("{name}: seconds until it ends"),
            seconds,
            Target::AtMost(65.0),
            &result["verdict"].to_string(),
        );
    }
}

/// `PUZZLEFUZZ_BENCH_PROGRAMS` names a folder of puzzles, each with `ref.*`, `wrong.*` and perhaps `samples`.
pub fn real_programs() {
    let Some(root) = std::env::var_os("PUZZLEFUZZ_BENCH_PROGRAMS") else {
        return println!("  skipped: PUZZLEFUZZ_BENCH_PROGRAMS names no folder of puzzles");
    };
    let folders = fs::read_dir(root).expect("a folder").map(|entry| entry.expect("an entry").path());
    let mut puzzles: Vec<PathBuf> = folders.filter(|path| path.is_dir()).collect();
    puzzles.sort();
    for (who, binary) in binaries() {
        let find = |puzzle: &PathBuf| {
            let result = stress(&binary, puzzle, "wrong", "-n 1000 --time 20s");
            println!("    {who} {} {} {}", puzzle.display(), result["verdict"], result["cases_tried"]);
            failing_case(&result)
        };
        let cases: Vec<u64> = puzzles.iter().filter_map(find).collect();
        for (limit, target) in [(20, 0.85), (1000, 0.98)] {
            let caught = cases.iter().filter(|&&case| case <= limit).count();
            let (what, figures) =
                (format!("{who}: share caught in {limit} cases"), format!("{caught} of {}", puzzles.len()));
            report(&what, caught as f64 / puzzles.len() as f64, Target::AtLeast(target), &figures);
        }
    }
    let accused = puzzles.iter().filter_map(|puzzle| {
        let result = stress(OURS, puzzle, "ref", "-n 300 --time 3s");
        failing_case(&result).map(|_| format!("{} {}", puzzle.display(), result["verdict"]))
    });
    let accused: Vec<String> = accused.collect();
    report("right programs that fail", accused.len() as f64, Target::AtMost(0.0), &accused.join(", "));
}

pub fn speed() {
    let folder = scratch();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).expect("a scratch file");
    let sum = |kind: &str| {
        format!(
            "#include <bits/stdc++.h>\nint main() {{ int n; std::cin >> n; std::vector<int> a(n); for (int &x : a) std::cin >> x;\n\
            std::sort(a.begin(), a.end()); {kind} sum = 0; for (int x : a) sum += x; std::cout << sum << '\\n'; }}\n"
        )
    };
    let python = "input()\nprint(sum(sorted(map(int, input().split()))))\n";
    write("right.cpp", &sum("long long"));
    write("right.py", python);
    write("slow.py", &format!("import time\nwhile time.process_time() < 1: pass\n{}", python.replace("sorted", "set")));
    for language in ["cpp", "py"] {
        write(
            &format!("{language}.toml"),
            &format!("name = 'sum'\nreference = 'right.{language}'\ninput = \"n:1..1000\\na:-10^9..10^9 * n\""),
        );
        let rate = |(_, binary): &(&str, String)| {
            let arguments = format!("stress {language}.toml right.{language} --force");
            measure(&mut command(binary, folder.path(), &format!("{arguments} -n 300")));
            10_000.0 / measure(&mut command(binary, folder.path(), &format!("{arguments} -n 10000"))).seconds
        };
        match Vec::from_iter(binaries().iter().map(rate))[..] {
            [ours, baseline] => {
                let figures = format!("{ours:.0} and {baseline:.0}");
                report(
                    &format!("{language}: cases a second, ours / baseline"),
                    ours / baseline,
                    Target::AtLeast(0.5),
                    &figures,
                );
            }
            ref rates => println!("  {language}: {:.0} cases a second", rates[0]),
        }
    }
    let until_found = |arguments: &str| {
        let started = Instant::now();
        let status = puzzlefuzz(folder.path(), &format!("stress {arguments} -o found")).status().expect("it starts");
        assert_eq!(status.code(), Some(1), "{arguments}");
        let seconds = started.elapsed().as_secs_f64();
        fs::remove_dir_all(folder.path().join("found")).expect("the saved case");
        seconds
    };
    let [ours, compiler] = medians(5, || {
        write("edited.cpp", &format!("{}// {:?}\n", sum("short"), std::time::SystemTime::now()));
        [until_found("cpp.toml edited.cpp"), measure(&mut command("g++", folder.path(), "-O2 edited.cpp")).seconds]
    });
    report(
        "an edit to a shrunk bug / g++ -O2",
        ours / compiler,
        Target::AtMost(0.5),
        &format!("{ours:.2} s and {compiler:.2} s"),
    );
    report(
        "seconds to report a Python program of 1 s a case",
        until_found("py.toml slow.py"),
        Target::AtMost(15.0),
        "",
    );
}

/// Takes eleven minutes.
pub fn memory() {
    let (folder, puzzle) = (scratch(), repository("examples/puzzles/shortest-path"));
    let [short, long] = ["60s", "600s"].map(|time| {
        let mut command = puzzlefuzz(folder.path(), &format!("stress --force --time {time}"));
        measure(command.arg(&puzzle).arg(puzzle.join("reference.cpp"))).peak_kib / 1024.0
    });
    report(
        "peak memory, ten minutes / one",
        long / short,
        Target::AtMost(1.2),
        &format!("{long:.0} and {short:.0} MiB"),
    );
}
