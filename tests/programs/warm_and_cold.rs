//! Warm and cold starts agree on right, wrong and misbehaving programs.
//!
//! Each file in `behaviours/` does what the variable `BEHAVIOUR` says.

use crate::common::{Ran, has_tools};
use crate::dice::Dice;

/// A behaviour, its verdict, words of its detail, and how it starts when it may start warm.
type Expectation = (&'static str, &'static str, &'static str, &'static str);

const EVERY_LANGUAGE: [Expectation; 11] = [
    ("right", "AC", "", "warm"),
    ("wrong", "WA", "but got 7", "cold"),
    ("keeps-state", "AC", "", "warm"),
    ("exits-early", "AC", "", "warm"),
    ("exits-with-3", "RE", "exit status 3", "cold"),
    ("crashes", "RE", "last words", "cold"),
    ("recurses", "AC", "", "warm"),
    ("uses-50-mib", "AC", "", "warm"),
    ("loops", "TLE", "CPU time", "cold"),
    ("hoards", "MLE", "memory", "cold"),
    ("floods", "OLE", "1 MiB", "cold"),
];

fn compare(file: &str, source: &str, own: &[Expectation]) {
    let dice = Dice::new();
    dice.write(file, source);
    let (all_cases, one_case) = (dice.read("cases.csv"), Dice::with_one_case().read("cases.csv"));
    for &(behaviour, verdict, cause, start) in EVERY_LANGUAGE.iter().chain(own) {
        // Only a program that passes can show state from an earlier case.
        dice.write("cases.csv", if verdict == "AC" { &all_cases } else { &one_case });
        let run = |more: &[&str]| {
            let time = if verdict == "TLE" { "150ms" } else { "30s" };
            let limits = ["--time-limit", time, "--memory-limit", "256MB", "--output-limit", "1MB", "--env=BEHAVIOUR"];
            dice.judge(dice.command(&[&["--program", file], &limits[..], more].concat()).env("BEHAVIOUR", behaviour))
        };
        println!("{behaviour}");
        let warm = run(&[]);
        warm.is(verdict, cause).started(start);
        if start == "cold" {
            // That verdict is a cold start's already.
            continue;
        }
        let cold = run(&["--cold"]);
        cold.is(verdict, cause).started("cold");
        assert_eq!(warm.column("score"), cold.column("score"));
        if behaviour == "uses-50-mib" {
            [warm, cold].iter().for_each(has_figures_for_50_mib);
        }
    }
}

fn has_figures_for_50_mib(report: &Ran) {
    assert!((50 << 10..200 << 10).contains(&report.figure("peak_kib")), "{report:?}");
    assert!(report.figure("cpu_ns") > 100_000 && report.figure("wall_ns") > 100_000, "{report:?}");
}

const NATIVE: [Expectation; 5] = [
    ("prints-at-exit", "AC", "", "warm"),
    ("skips-flushing", "WA", "got nothing", "cold"),
    ("prints-from-a-thread", "AC", "", "warm"),
    ("leaves-a-child", "AC", "", "cold"),
    ("asks-for-a-petabyte", "MLE", "ran out of memory", "cold"),
];

#[test]
fn in_cpp() {
    if has_tools(&["g++"]) {
        let own = [&NATIVE[..], &[("reads-in-a-constructor", "AC", "", "warm")]].concat();
        compare("a.cpp", include_str!("behaviours/program.cpp"), &own);
    }
}

#[test]
fn in_c() {
    if has_tools(&["gcc"]) {
        compare("a.c", include_str!("behaviours/program.c"), &NATIVE[..2]);
    }
}

#[test]
#[ignore = "slow"]
fn in_rust() {
    if has_tools(&["rustc"]) {
        compare("a.rs", include_str!("behaviours/program.rs"), &NATIVE[1..]);
    }
}

#[test]
fn in_python() {
    if has_tools(&["python3"]) {
        let own = [
            ("prints-from-an-unclosed-file", "AC", "", "warm"),
            ("prints-more-in-a-destructor", "WA", "expected the end", "cold"),
            ("prints-more-in-a-generator", "WA", "expected the end", "cold"),
            ("exits-with-words", "RE", "exit status 1: words", "cold"),
            ("crashes", "RE", "File \"a.py\", line", "cold"),
            ("looks-at-itself", "AC", "", "warm"),
        ];
        compare("a.py", include_str!("behaviours/program.py"), &[&NATIVE[..], &own].concat());
    }
}

#[test]
fn in_java() {
    if has_tools(&["javac"]) {
        let own = [
            ("closes-its-streams", "AC", "", "warm"),
            ("uses-file-descriptors", "AC", "", "warm"),
            ("prints-from-a-big-thread", "AC", "", "warm"),
            ("exits-from-a-thread", "AC", "", "warm"),
            ("churns-garbage", "AC", "", "warm"),
            ("skips-flushing", "WA", "got nothing", "cold"),
            ("leaves-a-byte-unflushed", "WA", "got nothing", "cold"),
            ("crashes-in-a-thread", "WA", "last words", "cold"),
            ("hoards-in-a-thread", "MLE", "OutOfMemoryError", "cold"),
        ];
        compare("Program.java", include_str!("behaviours/Program.java"), &own);
    }
}

#[test]
fn java_that_could_change_the_jvm_starts_cold() {
    if !has_tools(&["javac"]) {
        return;
    }
    let dice = Dice::new();
    let bodies = [
        "Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(answer)));",
        "System.out.println(answer); Runtime.getRuntime().halt(0);",
        "System.out.println(System.setProperty(\"seen\", \"\") == null ? answer : 0);",
    ];
    for (number, body) in bodies.iter().enumerate() {
        let main =
            "public static void main(String[] a) throws Exception { int answer = System.in.read() == '1' ? 113 : 284;";
        dice.write(&format!("all/{number}.java"), format!("class Main {{ {main} {body} }} }}"));
    }
    dice.run(&["--program", "all"]).is("AC", "").started("cold");
}

#[test]
fn a_warm_start_does_not_hide_the_cost_of_starting() {
    if has_tools(&["javac"]) {
        let dice = Dice::with_one_case();
        dice.write("a.java", "class Main { public static void main(String[] a) { System.out.println(113); } }");
        dice.run(&["--program", "a.java", "--time-limit", "5ms"]).is("TLE", "");
        dice.run(&["--program", "a.java", "--memory-limit", "16MB"]).is("MLE", "");
    }
}

#[test]
fn a_failure_that_a_cold_start_does_not_repeat_is_flaky() {
    if has_tools(&["python3"]) {
        let dice = Dice::with_one_case();
        dice.write("a.py", "import os\ntry: os.mkdir(os.environ['WORKDIR'] + '/once')\nexcept OSError: print(113)");
        dice.run(&["--program", "a.py", "--no-sandbox"]).is("WA", "flaky").started("warm");
    }
}

#[test]
fn javascript_gets_a_deep_stack_and_a_memory_limit() {
    if has_tools(&["node"]) {
        let dice = Dice::with_one_case();
        dice.write("deep.js", "const down = n => n ? down(n - 1) + 1 : 0; console.log(down(1e6) - 1e6 + 113)");
        dice.write("hog.js", "for (const all = [];;) all.push(new Array(1e5).fill(1))");
        dice.write("crash.js", "null.x");
        let limits = ["--memory-limit", "256MB", "--time-limit", "30s"];
        for (file, verdict, cause) in
            [("deep.js", "AC", ""), ("hog.js", "MLE", ""), ("crash.js", "RE", "crash.js:1 | null.x | TypeError")]
        {
            dice.run(&[&["--program", file], &limits[..]].concat()).is(verdict, cause).started("cold");
        }
    }
}
