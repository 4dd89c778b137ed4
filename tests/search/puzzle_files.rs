//! `stress` and `grade` on a puzzle file.

use serde_json::json;

use crate::common::{Sandbox, column, has_tools};
use crate::{json, sandbox};

/// The sum of a list, with these lines before the answer is printed.
fn program(lines: &str) -> String {
    format!("n = int(input())\na = list(map(int, input().split()))\n{lines}\nprint(sum(a))\n")
}

fn puzzle(reference: &str) -> Option<Sandbox> {
    let sandbox = has_tools(&["python3"]).then(sandbox)?;
    let keys = "name = 'sum'\nreference = 'reference.py'\nreference_time_limit = '200ms'\n";
    sandbox.write(
        "sum.toml",
        format!("{keys}wrong = ['no-negatives.py', 'long.py']\ninput = '''\nn:1..5000\na:-99..99 * n\n'''"),
    );
    sandbox.write("reference.py", program(reference));
    sandbox.write("right.py", program(""));
    sandbox.write("no-negatives.py", program("a = [x for x in a if x > 0]"));
    sandbox.write("long.py", program("a += [1] * (n > 40)"));
    Some(sandbox)
}

#[test]
fn sizes_grow_until_the_bug_shows_and_stop_at_a_cap() {
    let Some(sandbox) = puzzle("") else { return };
    let outcome = json(&sandbox.run("stress sum.toml long.py --json --shrink-time 60s").exits(1));
    assert!(outcome["input"].as_str().unwrap().starts_with("41\n"), "{outcome}");
    assert_eq!(outcome["mistake"], json!(null));
    sandbox.run("stress sum.toml long.py --max n=40 -n 150").exits(0);
}

#[test]
fn the_users_own_failing_case_is_shrunk() {
    let Some(sandbox) = puzzle("") else { return };
    sandbox.write("mine/1.in", "2\n5 6\n");
    sandbox.write("mine/2.in", "6\n8 3 -70 12 -4 9\n");
    let outcome = json(&sandbox.run("stress sum.toml no-negatives.py --corpus mine --json").exits(1));
    assert_eq!((&outcome["cases_tried"], &outcome["input"]), (&json!(2), &json!("1\n-1\n")));
}

#[test]
fn sizes_keep_to_what_the_reference_can_answer() {
    let Some(sandbox) = puzzle("while n > 20: pass") else { return };
    sandbox.run("stress sum.toml right.py -n 120 -j 1").exits(0).says("sizes were kept to").says("passed 120 cases");
}

#[test]
fn a_broken_reference_is_never_the_programs_failure() {
    for (fault, words) in [("assert n < 3", "AssertionError"), ("while True: pass", "reference_time_limit")] {
        let Some(sandbox) = puzzle(fault) else { return };
        let ran = sandbox.run("stress sum.toml right.py -j 1").exits(2).says("the reference").says(words);
        assert_eq!(ran.stdout, "");
        assert!(!sandbox.path("counterexample.in").exists());
    }
}

#[test]
fn grade_tries_the_wrong_programs_and_finds_an_input_for_a_miss() {
    let Some(sandbox) = puzzle("") else { return };
    sandbox.run("suite sum.toml").exits(2).says("no modelled mistakes");
    sandbox.write("tests.csv", "case,input\nplain,2 5 6\nnegative,2 5 -6\nagain,1 -1\n");
    sandbox
        .run("grade sum.toml --corpus tests.csv --csv grades.csv --minimize -o few.csv")
        .exits(1)
        .says("1 of 2 programs");
    let rows = sandbox.rows("grades.csv");
    assert_eq!(column(&rows, "mistake"), ["no-negatives.py", "long.py"]);
    assert_eq!((column(&rows, "result"), column(&rows, "case")), (vec!["caught", "missed"], vec!["negative", ""]));
    assert_eq!(column(&sandbox.rows("few.csv"), "case"), ["negative"]);
    sandbox.write("more.csv", format!("{}new,{}\n", sandbox.read("tests.csv"), rows[1]["input"]));
    sandbox.run("grade sum.toml --corpus more.csv").exits(0).says("2 of 2 programs");
    sandbox.run("grade sum.toml --corpus more.csv --program right.py --time 100ms").exits(1).says("it may be right");
}
