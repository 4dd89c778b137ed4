//! What the sandbox costs: cases a CPU second with it, over those without it.
//!
//! A rate is taken from the difference between a short run and a long one, which leaves out starting the command.

use std::path::Path;

use crate::support::{Target, measure, medians, puzzlefuzz, report, repository, scratch};

/// A program in `runners`, its tool, and how many cases it gets warm and cold.
const PROGRAMS: [(&str, &str, usize, usize); 3] =
    [("solution.cpp", "g++", 4000, 1500), ("solution.py", "python3", 600, 100), ("Solution.java", "javac", 1000, 20)];

pub fn run() {
    let scratch = scratch();
    for (source, tool, warm_cases, cold_cases) in PROGRAMS {
        if which::which(tool).is_err() {
            println!("  {source} is left out: {tool} is not on PATH");
            continue;
        }
        std::fs::copy(repository("benches/ratios/runners").join(source), scratch.path().join(source))
            .expect("a program");
        for (start, flag, cases) in [("warm", "", warm_cases), ("cold", "--cold", cold_cases)] {
            let rate = |more: &str| rate(scratch.path(), &format!("--program {source} {flag} {more}"), cases);
            let [ratio, confined] = medians(5, || {
                let confined = rate("");
                [confined / rate("--no-sandbox"), confined]
            });
            let what = format!("{source}, {start}: with the sandbox over without");
            report(&what, ratio, Target::AtLeast(0.85), &format!("{confined:.0} cases a CPU second with it"));
        }
    }
}

fn rate(folder: &Path, flags: &str, cases: usize) -> f64 {
    let cpu_seconds = |cases: usize| {
        let arguments = format!("run tag-chess {flags} -n {cases} -j 1 -o report --force");
        measure(&mut puzzlefuzz(folder, &arguments)).cpu_seconds
    };
    // The first run may compile.
    cpu_seconds(1);
    cases as f64 / (cpu_seconds(cases + 1) - cpu_seconds(1))
}
