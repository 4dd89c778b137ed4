//! Checked cases a second on right tag-chess solutions, against other ways to run them.
//!
//! The others get every advantage: the shell loop and `oj` are given cases with their answers,
//! quicktest a generator and a reference in C++, and all of them the real Python, not a shim.
//! A rate is taken from the difference between a short run and a long one, which leaves out
//! compiling and starting the tool. Ours is the whole command's, its build being in the cache.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Target, command, measure, medians, puzzlefuzz, report, repository, scratch};

struct Language {
    name: &'static str,
    source: &'static str,
    tools: &'static [&'static str],
    build: &'static str,
    start: &'static str,
    /// How many cases the others get, and how many we do.
    cases: (usize, usize),
}

const LANGUAGES: [Language; 3] = [
    Language {
        name: "C++",
        source: "solution.cpp",
        tools: &["g++"],
        build: "g++ -O2 solution.cpp -o solution",
        start: "./solution",
        cases: (200, 5000),
    },
    Language {
        name: "Python",
        source: "solution.py",
        tools: &["g++", "python3"],
        build: "true",
        start: "python3 solution.py",
        cases: (40, 1000),
    },
    Language {
        name: "Java",
        source: "Solution.java",
        tools: &["g++", "javac"],
        build: "javac Solution.java",
        start: "java -cp . Solution",
        cases: (20, 2000),
    },
];

/// A name, the program that it needs, how to get that, and a script for `$N` cases in `cases-$N`.
const OTHERS: [(&str, &str, &str, &str); 3] = [
    (
        "shell loop",
        "cmp",
        "install diffutils",
        r#"for case in cases-$N/*.in; do $START < $case | cmp - ${case%.in}.out || exit 1; done"#,
    ),
    ("oj", "oj", "pip install online-judge-tools setuptools", r#"oj test -d cases-$N -c "$START""#),
    (
        "quicktest",
        "quicktest",
        "cargo install quicktest",
        "quicktest cmp --target-file=$SOURCE --correct-file=reference.cpp --gen-file=generator.cpp --test-cases=$N",
    ),
];

/// `oj` asks PyPI for updates unless its cache says that it just has.
const NO_UPDATE_CHECK: &str = r#"{"online-judge-tools": {"time": 9999999999, "version": "0.0.0"},
    "online-judge-api-client": {"time": 9999999999, "version": "0.0.0"}}"#;

pub fn run() {
    for (name, _, how, _) in OTHERS.iter().filter(|(_, tool, ..)| which::which(tool).is_err()) {
        println!("  {name} is not on PATH, so it is left out; to get it: {how}");
    }
    let only = std::env::var("RUNNERS_LANGUAGE").ok();
    for language in LANGUAGES.iter().filter(|language| only.as_ref().is_none_or(|only| only == language.name)) {
        match language.tools.iter().find(|tool| which::which(tool).is_err()) {
            Some(tool) => println!("  {} is left out: {tool} is not on PATH", language.name),
            None => compare(language),
        }
    }
}

fn compare(language: &Language) {
    let scratch = scratch();
    let folder = scratch.path();
    let (their_cases, our_cases) = language.cases;
    prepare(folder, language);
    let in_folder = |mut command: Command| {
        let path = format!("{}:{}", folder.join("bin").display(), std::env::var("PATH").unwrap_or_default());
        // quicktest keeps its settings in the home folder.
        command.env("PATH", path).env("HOME", folder).env("XDG_CACHE_HOME", folder.join("cache"));
        measure(command.env_remove("PUZZLEFUZZ_CACHE").stderr(Stdio::null())).seconds
    };
    let their_seconds = |script: &str, cases: usize| {
        let mut shell = command("bash", folder, "-c");
        shell.arg(script).env("N", cases.to_string()).env("START", language.start).env("SOURCE", language.source);
        in_folder(shell)
    };
    let our_rate = |cases: usize, jobs: &str| {
        let arguments = format!("run tag-chess --program {} -n {cases} {jobs} -o report --force", language.source);
        cases as f64 / in_folder(puzzlefuzz(folder, &arguments))
    };
    our_rate(1, "");

    let [shell, oj, quicktest, defaults, one_job] = medians(3, || {
        let [shell, oj, quicktest] = OTHERS.map(|(_, tool, _, script)| match which::which(tool) {
            Ok(_) => their_cases as f64 / (their_seconds(script, their_cases + 1) - their_seconds(script, 1)),
            Err(_) => f64::NAN,
        });
        [shell, oj, quicktest, our_rate(our_cases, ""), our_rate(our_cases, "-j 1")]
    });
    let theirs = OTHERS.iter().zip([shell, oj, quicktest]).filter(|(_, rate)| !rate.is_nan());
    let figures = theirs.map(|((name, ..), rate)| format!("{name} {rate:.0}")).collect::<Vec<_>>().join(", ");
    let fastest = shell.max(oj).max(quicktest);
    for (how, rate, target) in [("defaults", defaults, 10.0), ("-j 1", one_job, 5.0)] {
        let what = format!("{}, {how}: cases a second over the fastest other's", language.name);
        report(&what, rate / fastest, Target::AtLeast(target), &format!("{rate:.0} a second; {figures}"));
    }
}

fn prepare(folder: &Path, language: &Language) {
    let copy = |from: &str, to: &str| fs::copy(repository("benches/ratios/runners").join(from), folder.join(to));
    for (from, to) in
        [(language.source, language.source), ("solution.cpp", "reference.cpp"), ("generator.cpp", "generator.cpp")]
    {
        copy(from, to).expect("the benchmark's programs");
    }
    measure(command("bash", folder, "-c").arg(language.build));
    for cases in [1, language.cases.0 + 1] {
        measure(&mut puzzlefuzz(folder, &format!("gen tag-chess -n {cases} --answer-ext out -o cases-{cases}/")));
    }
    let oj_cache = folder.join("cache/online-judge-tools");
    fs::create_dir_all(&oj_cache)
        .and_then(|()| fs::write(oj_cache.join("pypi.json"), NO_UPDATE_CHECK))
        .expect("a cache");
    if language.tools.contains(&"python3") {
        let link = r#"mkdir bin; for name in python python3; do
            ln -s "$(python3 -c 'import sys; print(sys.executable)')" bin/$name; done"#;
        measure(command("bash", folder, "-c").arg(link));
    }
}
