//! Puzzle files: how fast cases are generated, how that scales, and how well failures shrink.

#[path = "../../tests/problems/bugs.rs"]
mod bugs;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use puzzlefuzz::{Attempt, Draw, Format};

use crate::support::{Target, command, measure, medians, puzzlefuzz, report, repository, scratch};

/// With this set to a format, this program prints one case of it and ends.
const GENERATE: &str = "PUZZLEFUZZ_BENCH_FORMAT";

const PRINTF_GENERATOR: &str = r#"
#include <cstdio>
#include <random>
int main() {
    std::mt19937 random(1);
    std::printf("1000000\n");
    for (int i = 0; i < 1000000; i++) std::printf("%d ", int(random() % 1000000000 + 1));
}
"#;

const SHAPES: [(&str, &str); 5] = [
    ("an array", "n:1..SIZE\na:1..10^9 * n"),
    ("a permutation", "n:1..SIZE\ndistinct p\np:1..n * n"),
    ("distinct values", "n:1..SIZE\ndistinct a\na:1..10^9 * n"),
    ("a tree", "n:2..SIZE\ntree u v on n:\n u v w:1..10^9"),
    ("a graph", "n:2..SIZE/4 m:n-1..SIZE\ngraph u v on n edges m simple connected:\n u v w:1..10^9"),
];

/// Conditions that cost about what the first of `SHAPES` does.
const CONDITIONS: [(&str, &str); 4] = [
    ("an exact sum", "n:1..SIZE\na:1..10^9 * n\nwhere sum(a) == 10^14"),
    ("a prime", "n:1..SIZE p:2..10^18\nwhere prime(p)\na:1..10^9 * n"),
    ("unequal neighbours", "n:1..SIZE\na:1..10^9 * n\nwhere a[i] != a[i-1] for i in 2..n"),
    ("rising neighbours", "n:1..SIZE\na:1..10^9 * n\nwhere a[i] > a[i-1] for i in 2..n"),
];

/// A process that generates the first case of `max`, whose values are uniform, and writes it out.
fn generator(shape: &str, size: u32) -> Command {
    let this = std::env::current_exe().expect("this program's path");
    let mut command = command(&this.to_string_lossy(), Path::new("."), "--bench format");
    command.env(GENERATE, shape.replace("SIZE", &size.to_string()));
    command
}

pub fn run() {
    if let Ok(description) = std::env::var(GENERATE) {
        let case = Format::new(&description).and_then(|format| format.generate(&Draw::new("max", 0, 1)));
        print!("{}", case.expect("a case"));
        std::process::exit(0);
    }
    let folder = scratch();
    fs::write(folder.path().join("printf.cpp"), PRINTF_GENERATOR).expect("a scratch file");
    measure(&mut command("g++", folder.path(), "-O2 -o printf printf.cpp"));
    let printf = folder.path().join("printf").display().to_string();
    let [plain, ours] = medians(9, || {
        [&mut command(&printf, folder.path(), ""), &mut generator(SHAPES[0].1, 1_000_000)]
            .map(|run| measure(run).seconds)
    });
    let figures = format!("{:.0} ms against {:.0} ms", ours * 1e3, plain * 1e3);
    report("a million numbers: speed over C++ printf", plain / ours, Target::AtLeast(1.0), &figures);

    // The whole command also starts a reference, hands it the case and writes the files.
    let puzzle =
        format!("name = 'p'\nreference = 'nothing.cpp'\ninput = '''{}'''", SHAPES[0].1.replace("SIZE", "10^6"));
    fs::write(folder.path().join("puzzle.toml"), puzzle).expect("a scratch file");
    fs::write(folder.path().join("nothing.cpp"), "int main() {}").expect("a scratch file");
    let [plain, ours] = medians(9, || {
        let mut to_file = command(&printf, folder.path(), "");
        to_file.stdout(fs::File::create(folder.path().join("printed")).expect("a scratch file"));
        let mut whole = puzzlefuzz(folder.path(), "gen puzzle.toml -n 1 --profile max -o out/ --force");
        [&mut to_file, whole.stderr(Stdio::null())].map(|run| measure(run).seconds)
    });
    let figures = format!("{:.0} ms against {:.0} ms", ours * 1e3, plain * 1e3);
    report("the same as the whole gen command, into files", plain / ours, Target::AtLeast(1.0), &figures);

    for (name, shape) in CONDITIONS {
        let [plain, ours] =
            medians(9, || [SHAPES[0].1, shape].map(|shape| measure(&mut generator(shape, 200_000)).seconds));
        let figures = format!("{:.1} ms against {:.1} ms", ours * 1e3, plain * 1e3);
        report(&format!("200,000 values with {name}: time over plain"), ours / plain, Target::AtMost(2.0), &figures);
    }

    for (name, shape) in SHAPES {
        let [short, long, low, high] = medians(5, || {
            let [small, large] = [500_000, 5_000_000].map(|size| measure(&mut generator(shape, size)));
            [small.seconds, large.seconds, small.peak_kib, large.peak_kib]
        });
        let figures = format!("{:.0} ms, {:.0} ms", short * 1e3, long * 1e3);
        report(&format!("{name}, 5 million over 500,000: time"), long / short, Target::AtMost(12.0), &figures);
        let figures = format!("{:.0} MiB, {:.0} MiB", low / 1024.0, high / 1024.0);
        report(&format!("{name}, 5 million over 500,000: memory"), high / low, Target::AtMost(12.0), &figures);
    }
}

/// Each example, its wrong solution, and the first lines of its smallest failing cases.
const EXAMPLES: [(&str, &str, &[&str]); 5] = [
    ("range-sum", "wrong.py", &["3 1"]),
    ("swap-sort", "wrong.py", &["4"]),
    ("maze", "wrong.py", &["2 5", "5 2"]),
    ("random-walk", "wrong.py", &["5"]),
    ("shortest-path", "wrong.cpp", &["3 3"]),
];

/// Ten million values, of which three that lie far apart make the failure.
fn huge_case() {
    let format = Format::new("n:1..10^7\na:1..10^9 * n").expect("a format");
    let text = format!("9999999\n{}", format!("{0}7 {0}", "123456 ".repeat(1_666_666)).repeat(3));
    let started = Instant::now();
    let case = format.parse(&text).expect("a valid case");
    let reading = started.elapsed().as_secs_f64();
    let shrunk = format.shrink(case, &mut |case| match case
        .as_str()
        .split_once('\n')
        .map_or(0, |parts| parts.1.matches('7').count())
    {
        3.. => Attempt::StillFails,
        _ => Attempt::Passes,
    });
    let seconds = started.elapsed().as_secs_f64() - reading;
    assert_eq!(shrunk.as_str(), "3\n7 7 7\n");
    let figures = format!("{seconds:.1} s against {reading:.2} s");
    report("ten million values to three: time over reading them", seconds / reading, Target::AtMost(25.0), &figures);
}

pub fn shrinking() {
    huge_case();
    for bug in bugs::BUGS {
        let result = bug.shrink_large_cases(100);
        let missed = result.missed.map_or_else(String::new, |case| format!("; missed {:?}", case.as_str()));
        let figures = format!("median {} attempts{missed}", result.median_attempts);
        report(
            &format!("{}: smallest, of 100", bug.name),
            result.reached_smallest as f64,
            Target::AtLeast(95.0),
            &figures,
        );
    }
    let folder = scratch();
    for (name, wrong, smallest) in EXAMPLES {
        let puzzle = repository("examples/puzzles").join(name);
        let stress = |seed: u32| {
            let mut stress = puzzlefuzz(folder.path(), &format!("stress --json --seed {seed}"));
            let output = stress.arg(&puzzle).arg(puzzle.join(wrong)).stdout(Stdio::piped()).output();
            serde_json::from_slice(&output.expect("puzzlefuzz runs").stdout).expect("one JSON object")
        };
        let results: Vec<serde_json::Value> = (0..100).map(stress).collect();
        let first_lines = results.iter().filter_map(|result| result["input"].as_str()?.lines().next());
        let reached = first_lines.filter(|line| smallest.contains(line)).count();
        let mut tried: Vec<u64> = results.iter().filter_map(|result| result["cases_tried"].as_u64()).collect();
        tried.sort_unstable();
        let figures = format!("found at case {} (median), {} (most)", tried[tried.len() / 2], tried[tried.len() - 1]);
        report(&format!("stress on {name}: smallest, of 100 seeds"), reached as f64, Target::AtLeast(95.0), &figures);
    }
}
