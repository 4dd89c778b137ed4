//! `stress` on the built-in puzzles.

use std::process::Stdio;
use std::time::Duration;

use rayon::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::common::has_tools;
use crate::edits::{RIGHT, apply, puzzle_of};
use crate::{json, workdir};

#[test]
#[ignore = "slow"]
fn each_listed_mistake_is_caught_within_20_cases_and_named() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let programs = apply(include_str!("programs/listed.txt"));
    assert_eq!(programs.len(), include_str!("../../data/mistakes.csv").lines().count() - 1);
    programs.par_iter().for_each(|program| {
        let (workdir, puzzle) = (workdir(), program.puzzle);
        workdir.write("wrong.c", &program.source);
        let outcome = json(&workdir.run(&format!("stress {puzzle} wrong.c -n 20 -j 1 --json")).exits(1));
        assert_eq!((&outcome["mistake"], &outcome["verdict"]), (&json!(program.name), &json!("WA")));
        let right =
            workdir.feed(&format!("solve {puzzle} --solver plain"), outcome["input"].as_str().unwrap()).exits(0);
        assert_eq!(outcome["expected"], right.stdout.trim());
        assert_ne!(outcome["expected"], outcome["got"]);
    });
}

#[test]
#[ignore = "slow"]
fn right_programs_are_never_accused() {
    if !has_tools(&["gcc", "g++", "python3"]) {
        return;
    }
    let workdir = workdir();
    let mut programs = vec![("dice-yut", "examples/dice-yut/right.cpp"), ("tag-chess", "examples/tag-chess/right.py")];
    for (file, source) in RIGHT {
        workdir.write(file, source);
        programs.push((puzzle_of(file), file));
    }
    for (puzzle, program) in programs {
        let ran = workdir.run(&format!("stress {puzzle} {program} -n 450")).exits(0);
        ran.says("passed 450 cases").says("4 samples").says("generated with seed 0").says("not proof");
    }
    assert!(!workdir.path("counterexample.in").exists());
}

#[test]
fn a_counterexample_is_told_saved_and_replayed() {
    if !has_tools(&["g++"]) {
        return;
    }
    let workdir = workdir();
    let ran = workdir.run("stress dice-yut examples/dice-yut/wrong.cpp --html page.html --time-limit 3s").exits(1);
    let (input, answer) = (workdir.read("counterexample.in"), workdir.read("counterexample.ans"));
    let ran = ran.says(&format!("Input:\n{input}")).says(&format!("Expected: {answer}")).says("Move 10: ");
    let ran = ran.says("(finished-piece-moves): A finished piece may be chosen").says("--time-limit");
    let replay = ran.stdout.lines().find(|line| line.contains("puzzlefuzz test ")).unwrap();
    workdir.shell(replay).exits(1).says("WA   counterexample.in").says(&format!("- 1  {answer}"));
    let page = workdir.read("page.html");
    assert!(page.contains(input.trim()) && page.contains("finished-piece-moves") && page.contains("data-scene"));
}

#[test]
fn saved_files_are_never_replaced_without_force() {
    let workdir = workdir();
    workdir.write("counterexample.ans", "mine");
    workdir.write("page.html", "mine");
    for _ in 0..2 {
        workdir.run("stress dice-yut --cmd 'echo 0'").exits(1).says("Saved counterexample-2.in");
    }
    workdir.run("stress dice-yut --cmd 'echo 0' --html page.html").exits(2).says("--force");
    assert_eq!([workdir.read("counterexample.ans"), workdir.read("page.html")], ["mine", "mine"]);
    workdir.run("stress dice-yut --cmd 'echo 0' --html page.html --force").exits(2);
    workdir
        .shell("rm page.html counterexample.ans; puzzlefuzz stress dice-yut --cmd 'echo 133' --html page.html")
        .exits(1);
    workdir.run("stress dice-yut --cmd 'echo 0' --html page.html --force").exits(1);
    assert_eq!(
        [workdir.read("counterexample.in"), workdir.read("counterexample.ans")],
        ["1 1 1 1 1 1 1 1 1 1\n", "133\n"]
    );
    workdir.run("stress dice-yut --cmd 'echo 0' -o 'new folder'").exits(1).says("'new folder/counterexample.in'");
}

#[test]
fn the_outcome_is_the_same_on_any_number_of_threads() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = workdir();
    let run = |jobs| {
        workdir
            .run(&format!("stress tag-chess examples/tag-chess/wrong.py --json --seed 9 -j {jobs} -o {jobs}"))
            .exits(1)
    };
    let outcome = json(&run(1));
    assert_eq!(json(&run(5)), outcome);
    assert_eq!(
        (&outcome["found"], &outcome["mistake"], &outcome["seed"]),
        (&json!(true), &json!("empty-line-unscored"), &json!(9))
    );
    let before = outcome["cases_tried"].as_u64().unwrap() - 1;
    let passed =
        json(&workdir.run(&format!("stress tag-chess examples/tag-chess/wrong.py --json -n {before}")).exits(0));
    let nothing = json!({"found": false, "cases_tried": before, "verdict": null, "input": null, "expected": null,
        "got": null, "mistake": null, "seed": 0});
    nothing.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(passed.get(key), Some(value), "{key}"));
}

#[test]
fn a_mistake_outside_the_models_is_shrunk_to_two_catches_and_not_named() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = workdir();
    workdir.write(
        "wrong.c",
        &apply("tag_scan.c | odd | return gain + rest; | return gain + rest + (rest > 0);")[0].source,
    );
    let ran = workdir.run("stress tag-chess wrong.c").exits(1).says("None of the known mistakes").says("Catch 2:");
    assert!(!ran.stdout.contains("Catch 3:"), "{}", ran.stdout);
}

#[test]
fn shrinking_keeps_the_verdict() {
    let workdir = workdir();
    workdir.write("crash.sh", "read rolls; case $rolls in *4*) exit 3;; *) echo 0;; esac");
    let outcome = json(&workdir.run("stress dice-yut --cmd 'sh crash.sh' --json").exits(1));
    assert_eq!((&outcome["verdict"], &outcome["input"]), (&json!("RE"), &json!("1 1 1 1 1 1 1 1 1 4\n")));
    assert_eq!((&outcome["got"], &outcome["mistake"]), (&json!(null), &json!(null)));
    let outcome = json(&workdir.run("stress dice-yut --cmd 'sh crash.sh' --json --no-shrink -o other").exits(1));
    assert_eq!(outcome["input"], "1 2 3 4 1 2 3 4 1 2\n");
}

#[test]
fn a_compile_error_is_shown_as_that() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = workdir();
    workdir.write("broken.c", "int main(void) { return undeclared_name; }");
    let outcome = json(&workdir.run("stress dice-yut broken.c --json").exits(1).says("undeclared_name"));
    assert_eq!((&outcome["verdict"], &outcome["cases_tried"]), (&json!("CE"), &json!(0)));
    assert!(!workdir.path("counterexample.in").exists());
}

#[test]
fn a_programs_terminal_escapes_stay_text() {
    let workdir = workdir();
    workdir.write("loud.sh", r"printf '\033[2J\302\233'");
    let told = workdir.run("stress dice-yut --cmd 'sh loud.sh'").exits(1).says(r"\x1b[2J");
    let as_json = workdir.run("stress dice-yut --cmd 'sh loud.sh' --json").exits(1);
    assert_eq!(json(&as_json)["got"], "\x1b[2J\u{9b}");
    assert!(!(told.stdout + &as_json.stdout).contains(['\x1b', '\u{9b}']));
}

#[test]
fn a_solver_is_checked_against_another() {
    let workdir = workdir();
    workdir.run("stress tag-chess --solver search --time 100ms").exits(0).says("search passed");
    workdir.run("stress tag-chess --solver plian").exits(2).says("plain");
}

#[test]
fn bad_usage_is_refused_before_any_case() {
    let workdir = workdir();
    workdir.write("file", "");
    workdir.run("stress dice-yut").exits(2);
    workdir.run("stress dice-yut a.c --cmd true").exits(2);
    workdir.run("stress dice-yut missing.c").exits(2).says("missing.c");
    workdir.run("stress dice-yut examples").exits(2).says("is a folder");
    workdir.run("stress dice-yut --cmd true -o file").exits(2).says("-o takes a folder");
    workdir.run("suite dice-yut -o file").exits(2).says("file");
}

#[test]
fn ctrl_c_ends_with_what_was_tried() {
    let workdir = workdir();
    workdir
        .write("right.sh", format!("touch '{}'; exec puzzlefuzz solve tag-chess", workdir.path("started").display()));
    let mut command = workdir.command("stress tag-chess --cmd 'sh right.sh' --no-sandbox --time 100s --json");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for _ in (0..3000).take_while(|_| !workdir.path("started").exists()) {
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("interrupted"));
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&ended.stdout).unwrap()["found"], false);
}

#[test]
fn the_strong_profile_gives_the_suite_and_then_seeded_cases() {
    let workdir = workdir();
    for puzzle in ["dice-yut", "tag-chess"] {
        let suite = std::fs::read_to_string(crate::common::repository(&format!("data/strong/{puzzle}.csv"))).unwrap();
        let generate =
            |seed| workdir.run(&format!("gen {puzzle} --profile strong -n 600 --seed {seed}")).exits(0).stdout;
        let [one, other] = [1, 2].map(generate);
        assert!(one.starts_with(&suite) && other.starts_with(&suite));
        assert_ne!(one, other);
    }
}
