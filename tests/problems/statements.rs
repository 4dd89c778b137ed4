//! What a statement beside a solution gives a search, and what overrules it.

use crate::common::{Workdir, has_tools};

const BRUTE: &str = "n = int(input())\na = list(map(int, input().split()))\nprint(max(a))\n";
/// Wrong only where every value is negative, which no sample shows.
const WRONG: &str = "input()\nprint(max([0] + list(map(int, input().split()))))\n";

fn statement(bounds: &str, rule: &str, output: &str) -> String {
    format!(
        "# Largest\n\nTime limit: 3 seconds\n\n## Input\n\nThe first line contains an integer $n$ ($1 \\le n \\le 50$). \
         The second line contains $n$ integers $a_i$ (${bounds}$). {rule}\n\n## Output\n\n{output}\n\n\
         ## Sample Input 1\n\n```\n3\n4 9 2\n```\n\n## Sample Output 1\n\n```\n9\n```\n"
    )
}

fn problem(statement: &str, solution: &str) -> Option<Workdir> {
    let workdir = has_tools(&["python3"]).then(Workdir::new)?;
    workdir.write("statement.md", statement);
    workdir.write("brute.py", BRUTE);
    workdir.write("sol.py", solution);
    Some(workdir)
}

fn negative(rule: &str) -> String {
    statement(r"-9 \le a_i \le 9", rule, "Print the largest.")
}

#[test]
fn a_complete_reading_makes_a_counterexample_certain_and_keeps_to_its_bounds() {
    let Some(workdir) = problem(&negative(""), WRONG) else { return };
    let ran = workdir.run("stress sol.py -n 100 --json").exits(1);
    ran.says(r#""input":"1\n-1\n""#).says(r#""validity":"statement""#).says(r#""unread":[]"#).says("a:-9..9 * n");
    // The same program is right within these bounds, and the saved counterexample is outside them.
    workdir.write("statement.md", statement(r"0 \le a_i \le 9", "", "Print the largest."));
    workdir.run("stress sol.py -n 60").exits(0);
}

#[test]
fn an_unread_rule_is_quoted_beside_an_undecided_result_and_in_the_puzzle_file() {
    let rule = "It is guaranteed that the stall made a profit once.";
    let Some(workdir) = problem(&negative(rule), WRONG) else { return };
    workdir
        .run("stress sol.py -n 150")
        .exits(3)
        .says("read in part from statement.md")
        .says(&format!("\n  \"{rule}\"\n"));
    workdir.run("init sol.py").exits(0).says("the format of the statement");
    assert!(workdir.read("puzzle.toml").contains(&format!("# EDIT: \"{rule}\"\nn:1..50\na:-9..9 * n\n")));
    assert_eq!(workdir.read("samples/1.ans"), "9\n");
}

#[test]
fn a_flag_or_a_key_overrules_the_statement() {
    let Some(workdir) = problem(&negative(""), WRONG) else { return };
    workdir.run("list sol.py").exits(0).says("3 s").says("sample 1 of statement.md");
    workdir.run("stress sol.py -n 30 --format 'n:1..5; a:1..9 * n'").exits(0);
    workdir.write("puzzle.toml", "statement = 'statement.md'\ntime_limit = '2s'\n");
    workdir.run("list puzzle.toml").exits(0).says("2 s").says("a:-9..9 * n");
}

#[test]
fn the_output_section_says_how_answers_are_judged() {
    let nearly = "input()\nprint(max(map(int, input().split())) + 0.0001)\n";
    let within =
        |error: &str| statement(r"1 \le a_i \le 9", "", &format!("An absolute error of ${error}$ is allowed."));
    let Some(workdir) = problem(&within("10^{-3}"), nearly) else { return };
    workdir.run("stress sol.py -n 10").exits(0);
    workdir.write("statement.md", within("10^{-6}"));
    workdir.run("stress sol.py -n 10").exits(1);
    workdir.write("statement.md", statement(r"1 \le a_i \le 9", "", "Print a value. If there are several, print any."));
    workdir.write("sol.py", "input()\nprint(input().split()[0])\n");
    workdir.run("stress sol.py -n 10").exits(3).says("allows many answers: \"If there are several, print any.\"");
    workdir.write("statement.md", statement(r"1 \le a_i \le 9", "", "Print any such value, or -1 if there is none."));
    workdir.write("sol.py", "print(-1)\n");
    workdir.run("stress sol.py -n 10").exits(1);
}

#[test]
fn what_cannot_be_used_is_named() {
    let Some(workdir) = problem(&format!("This is an interactive problem.\n\n{}", negative("")), WRONG) else { return };
    workdir.run("stress sol.py").exits(2).says("interactive").says("--interactor");
    workdir.write("task.pdf", "%PDF-1.7");
    workdir.run("stress sol.py --statement task.pdf").exits(2).says("task.pdf is a PDF").says("paste");
    workdir.write("statement.md", "To do: save the page.");
    workdir
        .run("stress sol.py")
        .exits(2)
        .says("statement.md")
        .says("no section on the input")
        .says("task.pdf is a PDF");
}

#[test]
fn in_a_contest_each_solution_gets_only_its_own_statement() {
    let workdir = Workdir::new();
    ["a.py", "b.py", "c.py"].into_iter().for_each(|name| workdir.write(name, BRUTE));
    workdir.write("a.md", statement(r"1 \le a_i \le 11", "", "Print it."));
    workdir.write("B - Largest.md", statement(r"1 \le a_i \le 22", "", "Print it."));
    workdir.write("statement.md", negative(""));
    workdir.run("list a.py").exits(0).says("a:1..11 * n");
    workdir.run("list b.py").exits(0).says("a:1..22 * n");
    workdir.run("list c.py").says("may be another problem's statement");
}
