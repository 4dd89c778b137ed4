//! `stress` and `grade` on a puzzle file.

use serde_json::json;

use crate::common::{Workdir, column, has_tools};
use crate::{json, workdir};

/// The sum of a list, with these lines before the answer is printed.
fn program(lines: &str) -> String {
    format!("n = int(input())\na = list(map(int, input().split()))\n{lines}\nprint(sum(a))\n")
}

fn puzzle(reference: &str) -> Option<Workdir> {
    let workdir = has_tools(&["python3"]).then(workdir)?;
    let keys = "name = 'sum'\nreference = 'reference.py'\nreference_time_limit = '200ms'\n";
    workdir.write(
        "sum.toml",
        format!("{keys}wrong = ['no-negatives.py', 'long.py']\ninput = '''\nn:1..5000\na:-99..99 * n\n'''"),
    );
    workdir.write("reference.py", program(reference));
    workdir.write("right.py", program(""));
    workdir.write("no-negatives.py", program("a = [x for x in a if x > 0]"));
    workdir.write("long.py", program("a += [1] * (n > 40)"));
    Some(workdir)
}

#[test]
fn sizes_grow_until_the_bug_shows_and_stop_at_a_cap() {
    let Some(workdir) = puzzle("") else { return };
    let outcome = json(&workdir.run("stress sum.toml long.py --json --shrink-time 60s").exits(1));
    assert!(outcome["input"].as_str().unwrap().starts_with("41\n"), "{outcome}");
    assert_eq!(outcome["mistake"], json!(null));
    workdir.run("stress sum.toml long.py --max n=40 -n 150").exits(0);
}

#[test]
fn the_users_own_failing_case_is_shrunk() {
    let Some(workdir) = puzzle("") else { return };
    workdir.write("mine/1.in", "2\n5 6\n");
    workdir.write("mine/2.in", "6\n8 3 -70 12 -4 9\n");
    let outcome = json(&workdir.run("stress sum.toml no-negatives.py --corpus mine --json").exits(1));
    assert_eq!((&outcome["cases_tried"], &outcome["input"]), (&json!(2), &json!("1\n-1\n")));
}

#[test]
fn sizes_keep_to_what_the_reference_can_answer() {
    let Some(workdir) = puzzle("while n > 20: pass") else { return };
    workdir.run("stress sum.toml right.py -n 120 -j 1").exits(0).says("sizes were kept to").says("passed 120 cases");
}

#[test]
fn a_broken_reference_is_never_the_programs_failure() {
    for (reference, words) in [("reference.py", "AssertionError"), ("hang.c", "reference_time_limit")] {
        let (Some(workdir), true) = (puzzle("assert n < 3"), has_tools(&["gcc"])) else { return };
        // Python's allowance would make each hang last seconds.
        workdir.write("hang.c", "int main(void) { for (volatile int wait = 1; wait;) {} }");
        workdir.write("sum.toml", workdir.read("sum.toml").replace("reference.py", reference));
        let ran = workdir.run("stress sum.toml right.py -j 1").exits(2).says("the reference").says(words);
        assert_eq!(ran.stdout, "");
        assert!(!workdir.path("counterexample.in").exists());
    }
}

#[test]
fn grade_tries_the_wrong_programs_and_finds_an_input_for_a_miss() {
    let Some(workdir) = puzzle("") else { return };
    workdir.run("suite sum.toml").exits(2).says("no modelled mistakes");
    workdir.write("tests.csv", "case,input\nplain,2 5 6\nnegative,2 5 -6\nagain,1 -1\n");
    workdir
        .run("grade sum.toml --corpus tests.csv --csv grades.csv --minimize -o few.csv")
        .exits(1)
        .says("1 of 2 programs");
    let rows = workdir.rows("grades.csv");
    assert_eq!(column(&rows, "mistake"), ["no-negatives.py", "long.py"]);
    assert_eq!((column(&rows, "result"), column(&rows, "case")), (vec!["caught", "missed"], vec!["negative", ""]));
    assert_eq!(column(&workdir.rows("few.csv"), "case"), ["negative"]);
    workdir.write("more.csv", format!("{}new,{}\n", workdir.read("tests.csv"), rows[1]["input"]));
    workdir.run("grade sum.toml --corpus more.csv").exits(0).says("2 of 2 programs");
    workdir.run("grade sum.toml --corpus more.csv --program right.py --time 100ms").exits(1).says("it may be right");
}
