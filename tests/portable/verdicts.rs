//! Verdicts, limits and kills.

use crate::common::{Workdir, eventually, has_tools};
use crate::doubling::{ACTOR, PUZZLE, doubling, is_lingering, run, spawn};

/// Judges one case, and checks its verdict and a part of its detail.
#[track_caller]
fn expect(workdir: &Workdir, act: &str, options: &str, verdict: &str, detail: &str) {
    let ran = run(workdir, act, &format!("run {PUZZLE} --corpus one.csv -o - {options}"));
    let row = &ran.exits(i32::from(verdict != "AC")).rows()[0];
    assert!(row["verdict"] == verdict && row["detail"].contains(detail) && row["start"] != "warm", "{act}: {row:?}");
}

#[test]
fn each_behaviour_gets_its_verdict() {
    let Some(workdir) = doubling() else { return };
    for (act, limit, verdict, detail) in [
        ("", "", "AC", ""),
        ("wrong", "", "WA", "43"),
        ("exit", "", "RE", "exit status 3: 마지막 말"),
        ("loop", "--time-limit 100ms", "TLE", ""),
        ("flood", "--output-limit 1MB", "OLE", "1 MiB"),
        ("hog", "--memory-limit 150MB --time-limit 20s", "MLE", "150 MiB"),
        ("child:hog", "--memory-limit 150MB --time-limit 20s", "MLE", "150 MiB"),
    ] {
        expect(&workdir, act, &format!("--program {ACTOR} {limit}"), verdict, detail);
    }
    workdir.write("broken.py", "def (");
    expect(&workdir, "", "--program broken.py", "CE", "SyntaxError");
}

#[test]
fn each_case_finds_a_clean_folder_and_the_programs_modules() {
    let Some(workdir) = doubling() else { return };
    workdir.write("main.py", "from parts import twice\nimport show\nshow.show(twice.twice(int(input())))");
    workdir.write("parts/twice.py", "def twice(n): return 2 * n");
    workdir.write("show.py", "show = print");
    run(&workdir, "tidy", &format!("run {PUZZLE} -n 2 -j 1 -o - --program {ACTOR} --program main.py")).exits(0);
}

#[test]
fn commands_run_with_and_without_a_shell() {
    let Some(workdir) = doubling() else { return };
    let python = if cfg!(windows) { "python" } else { "python3" };
    for ending in ["", " < input.txt"] {
        expect(&workdir, "", &format!("--cmd '{python} \"내 문제/풀 이.py\"{ending}'"), "AC", "");
    }
}

#[test]
fn compiled_programs_get_the_judges_stack_and_their_crashes_are_named() {
    let Some(workdir) = doubling().filter(|_| has_tools(&["gcc", "g++"])) else { return };
    workdir.write(
        "a.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int down(volatile int depth) { volatile char frame[1000] = {0}; return depth ? down(depth - 1) + frame[9] : 42; }
        int main(int one, char **words) {
            char act = *getenv("ACT");
            if (act == 'n') *(volatile int *)0 = 1;
            printf("%d\n", act == 'z' ? 42 / (one - 1) : down(50000));
        }"#,
    );
    let [null, zero] =
        if cfg!(windows) { ["access violation (0xC0000005)", "division by zero"] } else { ["SIGSEGV", "SIGFPE"] };
    expect(&workdir, "deep", "--program a.c", "AC", "");
    expect(&workdir, "null", "--program a.c", "RE", null);
    if cfg!(target_arch = "x86_64") {
        expect(&workdir, "zero", "--program a.c", "RE", zero);
    }
    workdir.write(
        "내 문제/풀 이.cpp",
        "#include <cstdio>\r\n#include \"two.h\"\r\nint main() { int n; std::scanf(\"%d\", &n); std::printf(\"%d\\n\", TWO * n); }",
    );
    workdir.write("내 문제/two.h", "#define TWO 2");
    expect(&workdir, "", "--program '내 문제/풀 이.cpp'", "AC", "");
}

#[test]
fn what_a_program_leaves_running_is_killed() {
    let Some(workdir) = doubling() else { return };
    expect(&workdir, "abandon", &format!("--program {ACTOR} --time-limit 60s"), "AC", "");
    eventually("the child dies", || !is_lingering(&workdir));
}

#[test]
fn nothing_outlives_a_harness_that_is_killed() {
    let Some(workdir) = doubling() else { return };
    let arguments = format!("run {PUZZLE} --corpus one.csv --program {ACTOR} --time-limit 500s");
    let mut harness = spawn(&workdir, "child:linger", &arguments);
    eventually("a grandchild runs", || workdir.path("lock.held").exists());
    assert!(is_lingering(&workdir));
    harness.kill().and_then(|()| harness.wait()).unwrap();
    eventually("the grandchild dies", || !is_lingering(&workdir));
    // On Windows its scratch folder is removed by the next command.
    run(&workdir, "", &arguments.replace("500s", "60s -o -")).exits(0);
}
