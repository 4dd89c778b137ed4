//! `eval --stress`.

use serde_json::json;

use crate::common::{Workdir, column};
use crate::{assert_verdicts, lines};

const STATEMENT: &str = "Print the larger of two numbers.\n\n-----Input-----\n\nThe only line contains two integers $a$ and $b$ \
    ($1 \\le a, b \\le 5$).\n\n-----Output-----\n\nPrint one integer.\n\n-----Examples-----\nInput\n3 2\n\nOutput\n3\n";

fn printing(expression: &str) -> String {
    format!("a, b = map(int, input().split())\nprint({expression})")
}

#[test]
fn a_program_that_passes_weak_tests_is_caught_where_the_accepted_solutions_agree() {
    let workdir = Workdir::new();
    let tests = json!([{"input": "3 2\n", "output": "3\n"}]);
    // The second is wrong on `1 5`, so no test may have that input.
    let accepted = ["max(a, b)", "0 if (a, b) == (1, 5) else max(a, b)"].map(printing);
    let problems = [
        json!({"id": "max", "tests": tests, "statement": STATEMENT, "reference": accepted}),
        json!({"id": "alone", "tests": tests}),
    ];
    workdir.write("problems.jsonl", lines(problems));
    let submissions =
        [("max", "max(b, a)"), ("max", "a"), ("max", "b"), ("max", "max(a, b) if a < 6 else 0"), ("alone", "a")];
    workdir.write(
        "rows.jsonl",
        lines(submissions.map(|(problem, answer)| json!({"problem": problem, "code": printing(answer)}))),
    );
    workdir
        .run("eval problems.jsonl rows.jsonl --stress --stress-time 60s -o out")
        .exits(3)
        .says("1 failed a new test")
        .says("alone got no new tests: ");
    let rows = workdir.rows("out/submissions.csv");
    assert_verdicts(&rows, "AC AC WA AC AC");
    assert_eq!(column(&rows, "conclusion"), ["pass", "fail", "", "pass", "undecided"], "{rows:#?}");
    let shown: Vec<u8> = rows[1]["counterexample"].bytes().filter(u8::is_ascii_digit).collect();
    assert!(shown[0] < shown[1] && rows[4]["stress_detail"].contains("no accepted solution"), "{rows:#?}");
    let board = &workdir.rows("out/scoreboard.csv")[0];
    assert_eq!([&board["pass@1"], &board["pass@1_stressed"]], ["0.875", "0.75"]);

    let written = workdir.read("out/new-tests.jsonl");
    assert!(written.lines().count() == 1 && !written.contains("\"1 5"), "{written}");
    assert_verdicts(&workdir.run("eval out/new-tests.jsonl rows.jsonl -o -").rows(), "AC WA WA AC ERROR");
    workdir.run("eval --resume out").exits(3);
    assert_eq!(workdir.read("out/new-tests.jsonl"), written);
}

#[test]
fn a_function_is_searched_within_its_constraints() {
    let workdir = Workdir::new();
    let statement = "Return the larger of a and b.\n\nExample 1:\n\nInput: a = 3, b = 2\nOutput: 3\n\n\
                     Constraints:\n\n1 <= a, b <= 4\n";
    let larger = |result: &str| format!("def larger(a, b):\n    return {result}\n");
    let tests = json!([{"input": [3, 2], "output": 3}]);
    let apps_tests = json!({"fn_name": "larger", "inputs": [[3, 2]], "outputs": [[3]]});
    let right = larger("max(a, b)");
    let problems = [
        json!({"id": 0, "function": "larger", "tests": tests, "statement": statement, "reference": right}),
        json!({"problem_id": 1, "input_output": apps_tests, "question": statement, "solutions": [right]}),
    ];
    workdir.write("problems.jsonl", lines(problems));
    let codes = ["a", "max(a, b) if a < 5 else 0"].map(larger);
    workdir.write("rows.jsonl", lines([0, 1].map(|problem| json!({"problem": problem, "code": codes}))));
    workdir.run("eval problems.jsonl rows.jsonl --stress --stress-time 60s -o out").exits(0);
    let rows = workdir.rows("out/submissions.csv");
    assert_eq!(column(&rows, "conclusion"), ["fail", "pass", "fail", "pass"], "{rows:#?}");
    assert_verdicts(&workdir.run("eval out/new-tests.jsonl rows.jsonl -o -").rows(), "WA AC WA AC");
}

#[test]
fn new_tests_keep_their_rules_and_their_doubts_and_are_never_lost() {
    let workdir = Workdir::new();
    let tests = json!([{"input": "3 2\n", "output": "3.0\n"}]);
    let problem =
        json!({"id": "max", "tests": tests, "compare": "float:1e-3", "reference": printing("float(max(a, b))")});
    workdir.write("problems.jsonl", lines([problem]));
    let submissions = ["'%.3f' % max(a, b)", "3"].map(|answer| json!({"problem": "max", "code": printing(answer)}));
    workdir.write("rows.jsonl", lines(submissions));
    workdir.run("eval problems.jsonl rows.jsonl --stress --stress-time 2s -o r");
    let rows = workdir.run("eval r/new-tests.jsonl rows.jsonl -o -").exits(3).rows();
    assert_verdicts(&rows, "AC WA");
    assert!(rows[1]["detail"].starts_with("[assumed: guessed_input]"));
    workdir.run("eval r/new-tests.jsonl rows.jsonl -o r --force").exits(2).says("is read here");
}

#[test]
fn a_crash_is_certain_on_a_test_that_may_have_many_answers() {
    let workdir = Workdir::new();
    let tests = json!([{"input": "3 2\n", "output": "3\n", "assumed": "many_answers"}]);
    workdir.write("p.jsonl", lines([json!({"id": "max", "tests": tests})]));
    for (answer, status) in [("a // 0", 0), ("b", 3)] {
        workdir.feed("eval p.jsonl - -o -", lines([json!({"problem": "max", "code": printing(answer)})])).exits(status);
    }
}

#[test]
fn a_rows_statement_gives_the_comparison_and_a_test_at_the_limits() {
    let workdir = Workdir::new();
    let statement = "Is the sum even?\n\n-----Input-----\n\nThe first line contains an integer $n$ ($1 \\le n \\le 90000$). The second \
        line contains $n$ integers $a_1, a_2, \\ldots, a_n$ ($1 \\le a_i \\le 9$).\n\n-----Output-----\n\nPrint YES or NO. You can \
        print each letter in any case.\n";
    let code = |limit: u32| {
        format!("n = int(input())\nassert n < {limit}\nprint('no' if sum(map(int, input().split())) % 2 else 'yes')")
    };
    let tests = json!([{"input": "2\n1 3\n", "output": "YES\n"}]);
    workdir.write(
        "p.jsonl",
        lines([json!({"id": "even", "tests": tests, "statement": statement, "reference": code(99_999)})]),
    );
    workdir.write("s.jsonl", lines([json!({"problem": "even", "code": code(90_000)})]));
    workdir.run("eval p.jsonl s.jsonl --stress --stress-time 2s -o r").exits(0).says("1 failed a new test");
}
