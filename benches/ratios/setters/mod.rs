//! Grading on mutants, beside plain compiles of the same program.

use std::fs;

use crate::support::{self, Target, command, measure, puzzlefuzz};

const PUZZLE: &str = "name = 'grid'\nreference = 'reference.cpp'\n\
    input = '''\nh:1..8 w:1..8 q:1..8\nrepeat h: a:0..10^9 * w\nrepeat q: kind:1..4 x:1..h y:1..w\n'''";

pub fn mutants() {
    let scratch = support::scratch();
    let folder = scratch.path();
    fs::write(folder.join("puzzle.toml"), PUZZLE).unwrap();
    fs::write(folder.join("reference.cpp"), include_str!("reference.cpp")).unwrap();
    let cold = |cache: &str, arguments: &str| {
        let mut command = puzzlefuzz(folder, arguments);
        command.env("PUZZLEFUZZ_CACHE", folder.join(cache));
        command
    };
    measure(&mut cold("first", "gen puzzle.toml -n 50 -o tests.csv"));
    let [compile] =
        support::medians(3, || [measure(&mut command("g++", folder, "-O2 reference.cpp -o plain")).seconds]);
    // On one core, as the compiler is, and with next to no search for the survivors. It exits 1 if one is exposed.
    let started = std::time::Instant::now();
    cold("second", "grade puzzle.toml --corpus tests.csv --time 1ms -j 1 --csv grades.csv").status().unwrap();
    let graded = started.elapsed().as_secs_f64();
    let mutants = fs::read_to_string(folder.join("grades.csv")).unwrap().matches(",mutant,").count();
    let figures = format!("{mutants} mutants in {graded:.1} s; a compile takes {compile:.2} s");
    support::report("grading mutants on 50 tests, in plain compiles", graded / compile, Target::AtMost(20.0), &figures);
}
