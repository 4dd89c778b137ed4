//! The interpreter that many programs share.

use serde_json::json;

use crate::common::{Workdir, column};
use crate::{ADD, assert_verdicts, lines, sum_problem};

#[test]
fn a_program_can_reach_neither_the_interpreter_nor_another_program() {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem("a")]));
    let right_if_refused = |action: &str| format!("import os\ntry:\n    {action}\nexcept OSError:\n    {ADD}");
    let codes = [
        format!("import math\nmath.pi = 3\nopen('left.txt', 'w').write('x')\n{ADD}"),
        format!(
            "import math, os\nassert math.pi > 3 and sorted(os.listdir()) == ['input.txt', 'puzzlefuzz-main.py']\n{ADD}"
        ),
        right_if_refused("os.open(f'/proc/{os.getppid()}/fd/4', os.O_WRONLY)"),
        right_if_refused("open(f'/proc/{os.getppid()}/mem', 'rb')"),
        right_if_refused("os.kill(os.getppid(), 0)"),
        right_if_refused(&format!("open({:?})", workdir.path("problems.jsonl"))),
        format!("import os\nos.makedirs('x/y'); open('x/f', 'w'); os.rename('x/f', 'x/y/f')\n{ADD}"),
    ];
    workdir.write("rows.jsonl", lines(codes.map(|code| json!({"problem": "a", "code": code}))));
    workdir.run("eval problems.jsonl rows.jsonl -j 1 -o out").exits(0);
    assert_verdicts(&workdir.rows("out/submissions.csv"), "AC AC AC AC AC AC AC");
    assert!(column(&workdir.rows("out/cases.csv"), "start").iter().all(|start| *start == "warm"));
}

#[test]
fn a_shared_start_gives_the_verdict_and_detail_of_a_cold_one() {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem("a")]));
    let codes = [
        "x = 1\nprint(x // 0)".to_owned(),
        "import sys\nsys.exit(3)".to_owned(),
        "if x\n".to_owned(),
        format!("import atexit\natexit.register(lambda: {ADD})"),
        format!("import threading\nthreading.Thread(target=lambda: {ADD}).start()"),
        format!("def down(n): return n and down(n - 1)\ndown(997)\n{ADD}"),
        format!("import typing\n{ADD}"),
        format!("import collections\ncollections.abc.Sized\n{ADD}"),
    ];
    workdir.write("rows.jsonl", lines(codes.map(|code| json!({"problem": "a", "code": code}))));
    let [shared, cold] =
        ["", "--cold"].map(|flag| workdir.run(&format!("eval problems.jsonl rows.jsonl -j 1 -o - {flag}")).rows());
    assert_eq!(
        [column(&shared, "verdict"), column(&shared, "detail")],
        [column(&cold, "verdict"), column(&cold, "detail")]
    );
    assert_eq!(column(&shared, "verdict")[..5], ["RE", "RE", "CE", "AC", "AC"]);
}

#[test]
fn a_failure_is_confirmed_cold_only_where_sharing_may_have_caused_it() {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem("a")]));
    let codes = [
        "import math\nprint(math.inf)".to_owned(),
        format!("import os\nos.symlink('a', 'b')\n{ADD}"),
        format!("import sys\nif not sys._getframe().f_back:\n    {ADD}"),
        format!("def down(n): return n and down(n - 1)\ntry:\n    down(997)\n    {ADD}\nexcept Exception:\n    pass"),
    ];
    workdir.write("rows.jsonl", lines(codes.map(|code| json!({"problem": "a", "code": code}))));
    workdir.run("eval problems.jsonl rows.jsonl -j 1 -o out").exits(0);
    assert_verdicts(&workdir.rows("out/submissions.csv"), "WA AC AC AC");
    assert_eq!(column(&workdir.rows("out/cases.csv"), "start")[..2], ["warm", "cold"]);
}

#[test]
fn run_forks_many_programs_from_one_interpreter_and_gives_a_long_run_its_own() {
    let workdir = Workdir::new();
    workdir.write("puzzle.toml", "input = \"n:1..9\"\n");
    (0..5).for_each(|number| workdir.write(&format!("s/{number}.py"), "import os\nprint(os.getppid())"));
    let rows = workdir.run("run puzzle.toml --program s -n 66 --no-reference -j 1 -o -").rows();
    let parents = |case: &str| {
        std::collections::BTreeSet::from_iter(rows.iter().filter(|row| row["case"] == case).map(|row| &row["score"]))
            .len()
    };
    assert_eq!([parents("3"), parents("66")], [1, 5]);
}

#[test]
fn a_program_with_a_harness_stays_warm_when_it_gets_a_server_of_its_own() {
    let workdir = Workdir::new();
    let numbers = Vec::from_iter((0..70).map(|number| format!("{number}\n")));
    let tests = json!({"inputs": numbers, "outputs": numbers}).to_string();
    workdir.write("p.jsonl", lines([json!({"problem_id": 1, "question": "", "input_output": tests})]));
    workdir.write("s.jsonl", lines([json!({"problem": 1, "code": "print(input())"})]));
    workdir.run("eval p.jsonl s.jsonl --rows all -o r").exits(0);
    assert_eq!(workdir.rows("r/cases.csv")[69]["start"], "warm");
}
