//! The stream of jobs: its order, its rates, and stopping, sharding and comparing it.

use serde_json::json;

use crate::common::{Row, Workdir, column, eventually};
use crate::{ADD, SUBTRACT, assert_verdicts, lines, sum_problem};

/// Problems `a` and `b`, and `rows.jsonl` with `code(0)`, `code(1)` and so on for each in turn.
fn with_rows(count: usize, code: impl Fn(usize) -> String) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem("a"), sum_problem("b")]));
    workdir.write(
        "rows.jsonl",
        lines((0..count).map(|index| json!({"problem": (["a", "b"][index % 2]), "code": code(index)}))),
    );
    workdir
}

fn every_third_right(index: usize) -> String {
    if index.is_multiple_of(3) { ADD } else { SUBTRACT }.to_owned()
}

/// A report's tables, without what a clock or a meter gave.
fn tables(workdir: &Workdir, folder: &str) -> [Vec<Row>; 3] {
    ["submissions", "cases", "scoreboard"].map(|name| {
        let mut rows = workdir.rows(&format!("{folder}/{name}.csv"));
        rows.iter_mut()
            .for_each(|row| row.retain(|name, _| !["wall_ns", "cpu_ns", "peak_kib", "start"].contains(&&**name)));
        rows
    })
}

#[test]
fn a_submission_stops_at_its_first_failure_and_rates_are_unbiased() {
    let workdir = with_rows(8, every_third_right);
    workdir
        .run("eval problems.jsonl rows.jsonl --k 2,5 -j 3 -o out")
        .exits(0)
        .says("Judged 8 submissions: 3 AC, 5 WA.");
    let rows = workdir.rows("out/submissions.csv");
    assert_verdicts(&rows, "AC WA WA AC WA WA AC WA");
    assert_eq!(column(&rows, "submission")[..2], ["rows.jsonl:1", "rows.jsonl:2"]);
    assert_eq!(workdir.rows("out/cases.csv").len(), 3 * 3 + 5 * 2);
    // Of four submissions, two are right for a and one for b: pass@2 is the mean of 5/6 and 1/2.
    assert_eq!(
        workdir.read("out/scoreboard.csv"),
        "author,solved,points,pass@1,pass@2,pass@5,a,b\nrows,2,2,0.375,0.666666666667,,1,1\n"
    );
    workdir.run("eval problems.jsonl rows.jsonl --all-tests -o out").exits(2).says("--force");
    workdir.run("eval problems.jsonl rows.jsonl --all-tests -o out --force").exits(0);
    assert_eq!(workdir.rows("out/cases.csv").len(), 8 * 3);
    workdir.write("out/scoreboard.csv", "my own marks");
    workdir.run("eval problems.jsonl rows.jsonl -o out --force").exits(2).says("was edited");
}

#[test]
fn a_killed_run_and_merged_shards_give_the_rows_of_one_run() {
    let workdir = with_rows(30, |index| format!("import time\ntime.sleep(0.015)\n{}", every_third_right(index)));
    workdir.run("eval problems.jsonl rows.jsonl -j 8 -o whole").exits(0);
    let mut child = workdir.command("eval problems.jsonl rows.jsonl -j 1 -o killed").spawn().unwrap();
    eventually("a checkpoint", || {
        std::fs::read_to_string(workdir.path("killed/tally.json"))
            .is_ok_and(|tally| !tally.contains("\"cases_done\":0"))
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(workdir.json("killed/run.json")["completed"], false);
    workdir.write("killed/submissions.csv", workdir.read("killed/submissions.csv") + "a,half a row");
    workdir.run("eval --resume killed -j 8").exits(0);
    assert_eq!(tables(&workdir, "killed"), tables(&workdir, "whole"));

    for shard in 1..=2 {
        workdir.run(&format!("eval problems.jsonl rows.jsonl -j 8 --shard {shard}/2 -o shard-{shard}")).exits(0);
    }
    workdir.run("merge shard-2 shard-1 -o merged").exits(0);
    assert_eq!(tables(&workdir, "merged"), tables(&workdir, "whole"));
    workdir.run("report merged").exits(0);
    workdir.write("rows.jsonl", workdir.read("rows.jsonl").replace("0.015", "0.016"));
    workdir.run("eval --resume shard-1").exits(2).says("the submissions (30 submissions) changed");
}

#[test]
fn compare_finds_a_submission_that_newly_fails() {
    let workdir = with_rows(4, |_| ADD.to_owned());
    workdir.write("later.jsonl", workdir.read("rows.jsonl").replacen("sum", "max", 1));
    workdir.run("eval problems.jsonl rows.jsonl -o before").exits(0);
    workdir.run("eval problems.jsonl later.jsonl -o after").exits(0);
    workdir.run("compare before after").exits(1).says("rows -> later").says("1 new failure");
    workdir.run("compare after before").exits(0).says("fixed");
}

#[test]
fn without_a_sandbox_it_must_be_told_to_go_on() {
    let workdir = with_rows(1, every_third_right);
    let run = |flag: &str| {
        crate::common::finish(
            workdir.command(&format!("eval problems.jsonl rows.jsonl -o - {flag}")).env("PUZZLEFUZZ_LANDLOCK", "0"),
        )
    };
    run("").exits(2).says("--no-sandbox");
    assert_verdicts(&run("--no-sandbox").exits(0).rows(), "AC");
}
