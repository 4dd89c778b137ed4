//! `eval`, through the real command.
#![cfg(target_os = "linux")]

mod batches;
#[path = "../common/mod.rs"]
mod common;
mod datasets;
mod folders;
mod handed_in;
mod sharing;
mod stress;

use common::{Row, Workdir, column};
use serde_json::{Value, json};

const ADD: &str = "print(sum(map(int, input().split())))";
const SUBTRACT: &str = "a, b = map(int, input().split())\nprint(a - b)";

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

/// A row whose first test `SUBTRACT` passes, and no other.
fn sum_problem(id: impl Into<Value>) -> Value {
    let tests =
        [(4, 0), (1, 2), (5, 7)].map(|(a, b)| json!({"input": format!("{a} {b}\n"), "output": format!("{}\n", a + b)}));
    json!({"id": id.into(), "tests": tests})
}

/// The rows that these problems and submissions give, all of which must be judged.
#[track_caller]
fn judged(problems: impl IntoIterator<Item = Value>, submissions: impl IntoIterator<Item = Value>) -> Vec<Row> {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines(problems));
    workdir.feed("eval problems.jsonl - -o -", lines(submissions)).exits(0).rows()
}

#[track_caller]
fn assert_verdicts(rows: &[Row], verdicts: &str) {
    assert_eq!(column(rows, "verdict").join(" "), verdicts, "{:#?}", column(rows, "detail"));
}
