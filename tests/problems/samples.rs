//! `test`, and the other ways to build a solution.

use std::process::Stdio;

use crate::common::{Workdir, eventually, finish, has_tools};

const DOUBLING: &str = "import sys\nn = int(input())\nprint('n is', n, file=sys.stderr)\nprint(n)\nprint(n * 2)\n";

fn doubling() -> Option<Workdir> {
    let workdir = has_tools(&["python3"]).then(Workdir::new)?;
    for (name, text) in
        [("1.in", "2\n"), ("1.out", "2\n4\n"), ("2.in", "3\n"), ("2.out", "3\n6\n"), ("sol.py", DOUBLING)]
    {
        workdir.write(name, text);
    }
    Some(workdir)
}

#[test]
fn a_failure_shows_its_input_diff_and_standard_error_and_nothing_is_written() {
    let Some(workdir) = doubling() else { return };
    workdir.write("sol.py", DOUBLING.replace("n * 2", "n * n"));
    // Two references would stop `stress`.
    workdir.write("brute.py", "");
    workdir.write("naive.py", "");
    let before = workdir.list("");
    workdir.run("test").exits(1).prints(
        "Testing sol.py, the newest solution.\nAC   1.in [..]s [..]iB\nWA   2.in [..]s [..]iB\nInput:\n3\n\
         Output (- expected, + got):\n  1  3\n- 2  6\n+ 2  9\nStandard error:\nn is 3\n\nFail: sol.py fails 1 of 2 cases.\n",
    );
    assert_eq!(workdir.list(""), before);
    let has_colours = |no_color: &str| {
        finish(workdir.command("test sol.py 2.in").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
            .stdout
            .contains('\x1b')
    };
    assert_eq!([has_colours(""), has_colours("1")], [true, false]);
}

#[test]
fn a_counterexample_is_run_again_only_for_its_own_problem() {
    let Some(workdir) = doubling() else { return };
    workdir.write("brute.py", DOUBLING);
    workdir.write("sol.py", DOUBLING.replace("n * 2", "n * 2 % 100"));
    let found = workdir.run("stress sol.py --format n:1..60 -n 60").exits(1).says("Standard error:\nn is 50\n");
    let replay = found.stdout.lines().find(|line| line.contains("puzzlefuzz test")).unwrap();
    assert_eq!(replay.trim(), "puzzlefuzz test sol.py counterexample.in --format n:1..60");
    workdir.shell(replay).exits(1).says("+ 2  0");
    workdir.run("test sol.py").exits(1).says("fails 1 of 3 cases");
    workdir.write("1.in", "4\n");
    workdir.write("1.out", "4\n8\n");
    workdir.run("test sol.py").exits(0).says("left out counterexample.in, saved for another problem");
}

#[test]
fn a_case_with_no_answer_shows_the_output_and_is_undecided() {
    let Some(workdir) = doubling() else { return };
    workdir.write("mine.in", "21\n");
    workdir.run("test sol.py mine.in").exits(3).says("Output:\n21\n42\n");
    workdir.run("test sol.py mine.in --reference sol.py").exits(0);
    workdir.run("test sol.py missing.in").exits(2).says("cannot read missing.in");
}

#[cfg(unix)]
#[test]
fn watching_runs_again_on_a_save() {
    let Some(workdir) = doubling() else { return };
    let log = std::fs::File::create(workdir.path("log")).unwrap();
    let mut watcher = workdir.command("test sol.py --watch").stdout(log).stderr(Stdio::null()).spawn().unwrap();
    eventually("the first run", || workdir.read("log").contains("Pass: "));
    workdir.write("sol.py", "print(0)");
    eventually("the second run", || workdir.read("log").contains("Fail: sol.py fails 2 of 2"));
    workdir.shell(&format!("kill -INT {}", watcher.id())).exits(0);
    assert!(watcher.wait().unwrap().code().is_some());
}

#[test]
fn a_grader_is_compiled_with_a_solution_that_has_no_main() {
    let Some(workdir) = doubling().filter(|_| has_tools(&["g++"])) else { return };
    workdir.write("twice.h", "int twice(int);");
    let main = "int main() { int n; scanf(\"%d\", &n); printf(\"%d\\n%d\\n\", n, twice(n)); }";
    workdir.write("grader.cpp", format!("#include <cstdio>\n#include \"twice.h\"\n{main}"));
    workdir.write("sol.cpp", "#include \"twice.h\"\nint twice(int n) { return 2 * n; }");
    workdir.run("test sol.cpp").exits(0);
    workdir.run("test sol.py").exits(0);
    workdir.write("sol.cpp", "#include <atcoder/all>\n");
    workdir
        .run("test sol.cpp")
        .exits(1)
        .says("atcoder/all is missing: put it beside the solution or in a folder above");
}

#[test]
fn a_file_of_a_cargo_project_gets_its_crates_and_its_samples() {
    let Some(workdir) = has_tools(&["cargo", "rustc"]).then(Workdir::new) else { return };
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    workdir.write("lib/Cargo.toml", package("my-lib"));
    workdir.write("lib/src/lib.rs", "pub fn answer() -> u32 { 42 }");
    workdir.write(
        "abc/Cargo.toml",
        package("abc") + "[dependencies]\nmy-lib = { path = '../lib' }\nnever-fetched = '1'\n",
    );
    workdir.write("abc/src/bin/a.rs", "fn main() { println!(\"{}\", my_lib::answer()); }");
    workdir.write("abc/tests/a/1.in", "1\n");
    workdir.write("abc/tests/a/1.out", "42\n");
    let suite = "---\ntype: Batch\ntimelimit: 2s 500ms\nmatch: Lines\ncases:\n  - name: sample1\n    in: |\n      2\n    out: |\n      43\n";
    workdir.write("abc/testcases/a.yml", suite);
    workdir.run("test abc").exits(1).says("WA   sample1").says("AC   abc/tests/a/1.in");
    assert_eq!(workdir.list("abc"), ["Cargo.toml", "src", "testcases", "tests"]);
}

#[test]
fn a_saved_case_is_no_certain_failure_once_its_reference_is_mended() {
    let Some(workdir) = doubling() else { return };
    workdir.write("brute.py", "n = int(input())\nprint(n)\nprint(n * 2 + (n == 1))\n");
    workdir.run("stress sol.py --format n:1..3").exits(1);
    workdir.shell("mv brute.py slow.py").exits(0);
    workdir.run("test sol.py").exits(1);
    workdir.shell("rm slow.py").exits(0);
    workdir.write("brute.py", DOUBLING);
    workdir.run("test sol.py").exits(3).says("another version of the reference");
    workdir.shell("mv brute.py right.py").exits(0);
    workdir.run("test sol.py").exits(3).says("another version of the reference");
    workdir.run("test sol.py --reference right.py").exits(0);
}

#[test]
fn every_file_that_is_a_test_is_run_and_no_other() {
    let Some(workdir) = doubling() else { return };
    workdir.write("tests/input_big.txt", "50\n");
    workdir.write("tests/output_big.txt", "50\n101\n");
    workdir.write("tests/more.jsonl", "{}\n");
    workdir.run("test sol.py").exits(1).says("fails 1 of 3").says("tests/more.jsonl is left out");
    workdir.run("test sol.py tests/input_big.txt").exits(1).says("fails 1 of 1");
    workdir.run("test sol.py 1.in 1.out 2.in 2.out").exits(0).says("passes 2 cases");
    workdir.write("counterexample-unshrunk.in", "4\n");
    workdir.run("test sol.py").says("ran  counterexample-unshrunk.in");
    workdir.run("test sol.py counterexample-unshrunk.in").exits(3).says("answers went unchecked");
    workdir.write("other.py", "print(0)");
    workdir.run("test sol.py counterexample-unshrunk.in --reference other.py").says("WA");
}

#[test]
fn a_leftover_input_gives_way_to_the_samples_of_a_statement() {
    let workdir = Workdir::new();
    workdir.script("sol", "read n; test $n = 2 && echo 4");
    workdir.write("input.txt", "old\n");
    workdir.write(
        "statement.md",
        "## Input\n\nAn integer n.\n\n## Output\n\nTwice n.\n\n```input\n2\n```\n\n```output\n4\n```\n",
    );
    workdir.run("test ./sol").exits(0).says("input.txt is left out").says("passes 1 case");
}
