//! What limiting and measuring a program costs, against starting it with nothing around it.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::support::{Target, command, measure, medians, puzzlefuzz, report, repository, scratch};

fn compile(folder: &Path, compiler: &str, source: &str, executable: &str) {
    let source = repository("benches/ratios/runners").join(source);
    measure(command(compiler, folder, &format!("-O2 -o {executable}")).arg(source));
}

/// The seconds that each further unit of work takes, which leaves out setting up.
fn seconds_each(units: u32, mut seconds: impl FnMut(u32) -> f64) -> f64 {
    (seconds(units + 1) - seconds(1)) / f64::from(units)
}

/// A whole checked case against a spawn that reads a file and has its output captured.
pub fn cold_start() {
    let scratch = scratch();
    let folder = scratch.path();
    compile(folder, "g++", "solution.cpp", "solution");
    measure(&mut puzzlefuzz(folder, "gen tag-chess -n 1 -o cases/"));
    let mut files = fs::read_dir(folder.join("cases")).expect("the cases").flatten().map(|entry| entry.path());
    let input = files.find(|path| path.extension().is_some_and(|end| end == "in")).expect("an input");
    let bare = |cases| {
        let started = Instant::now();
        for _ in 0..cases {
            let ran = Command::new(folder.join("solution")).stdin(File::open(&input).expect("the input")).output();
            assert!(ran.expect("the solution starts").status.success());
        }
        started.elapsed().as_secs_f64()
    };
    for (name, portable) in [("Linux", "0"), ("portable", "1")] {
        let ours = |cases| {
            let arguments = format!("run tag-chess --program solution -n {cases} -j 1 -o report --force");
            measure(puzzlefuzz(folder, &arguments).env("PUZZLEFUZZ_PORTABLE", portable)).seconds
        };
        let [ours, bare] = medians(5, || [seconds_each(500, ours), seconds_each(500, bare)]);
        let figures = format!("{:.0} against {:.0} microseconds", ours * 1e6, bare * 1e6);
        report(&format!("a cold start over a bare spawn, {name}"), ours / bare, Target::AtMost(1.5), &figures);
    }
}

/// Round trips between a solution and its interactor, against the same two joined by plain pipes.
pub fn exchanges() {
    let scratch = scratch();
    let folder = scratch.path();
    compile(folder, "gcc", "echo.c", "echo");
    compile(folder, "gcc", "interactor.c", "interactor");
    let ours = |exchanges| {
        let puzzle = format!("name = 'echo'\ninput = 'n:{exchanges}..{exchanges}'\ninteractor = 'interactor'\n");
        fs::write(folder.join("puzzle.toml"), puzzle + "time_limit = '10s'\n").expect("a puzzle file");
        measure(&mut puzzlefuzz(folder, "run . --program echo -n 1 -o report --force")).seconds
    };
    let plain = |exchanges: u32| {
        fs::write(folder.join("input"), exchanges.to_string()).expect("an input");
        let ((questions, ask), (replies, reply)) = (std::io::pipe().expect("a pipe"), std::io::pipe().expect("a pipe"));
        let mut echo = Command::new(folder.join("echo")).stdin(questions).stdout(reply).spawn().expect("echo starts");
        let cost =
            measure(Command::new(folder.join("interactor")).arg(folder.join("input")).stdin(replies).stdout(ask));
        assert!(echo.wait().expect("echo ends").success());
        cost.seconds
    };
    let [ours, plain] = medians(7, || [1.0 / seconds_each(50_000, ours), 1.0 / seconds_each(50_000, plain)]);
    let figures = format!("{ours:.0} against {plain:.0} a second");
    report("exchanges a second over those of plain pipes", ours / plain, Target::AtLeast(0.8), &figures);
}
