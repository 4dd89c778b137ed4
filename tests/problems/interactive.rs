//! Problems with an interactor.

use serde_json::{Value, json};

use crate::common::{Workdir, column, has_tools};

const EXAMPLE: &str = "examples/puzzles/guess-number";
/// Sends the hidden number, wants it doubled, and writes the reply to its output file.
const INTERACTOR: &str = "import sys\nn = int(open(sys.argv[1]).read())\nprint(n, flush=True)\nreply = input()\n\
                          open(sys.argv[2], 'w').write(reply)\nsys.exit(0 if int(reply) % 2 == 0 else 'odd')\n";
const RIGHT: &str = "print(2 * int(input()), flush=True)\n";

fn doubling(keys: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("p/puzzle.toml", format!("interactor = 'i.py'\ninput = 'n:1..1000'\ntime_limit = '200ms'\n{keys}"));
    workdir.write("p/i.py", INTERACTOR);
    workdir.write("p/right.py", RIGHT);
    workdir.write("7.in", "7\n");
    workdir
}

#[test]
fn the_hidden_case_is_found_and_shrunk_and_the_exchange_is_shown() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.link("examples");
    let stress = format!("stress {EXAMPLE} {EXAMPLE}/wrong.py --time 5m");
    let found: Value = serde_json::from_str(&workdir.run(&format!("{stress} --json")).exits(1).stdout).unwrap();
    assert_eq!((&found["verdict"], &found["input"]), (&json!("WA"), &json!("2 2\n")));
    assert_eq!(found["exchange"][1], json!({"from": "program", "text": "1\n"}));
    let told = workdir.run(&format!("{stress} --html found.html --no-shrink")).exits(1).says("out of guesses");
    let told = told.says("  interactor: 2\n     program: 1\n  interactor: >\n");
    assert!(workdir.read("found.html").contains("program: 1\n  interactor: &gt;"));
    workdir.shell(told.stdout.lines().nth_back(1).unwrap()).exits(1).says("The exchange:\n  interactor: 2\n");
    let passed = workdir.run(&format!("stress {EXAMPLE} {EXAMPLE}/right.py -n 5 --time 5m")).exits(0);
    assert!(!passed.stdout.contains("unchecked"), "{}", passed.stdout);
}

#[test]
fn each_way_to_fail_gets_its_own_verdict() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = doubling("");
    for (source, verdict, detail) in [
        (RIGHT, "AC", ""),
        (
            "input()\nprint(3, flush=True)\ninput()\n",
            "WA",
            "odd); the exchange ended with interactor \"7\", program \"3\"",
        ),
        ("input()\n", "WA", "while the interactor was waiting"),
        ("input()\nprint('x', flush=True)\n", "WA", "[assumed: checker_crashed] the interactor cannot read its output"),
        ("input()\n1 / 0\n", "RE", "ZeroDivisionError"),
        ("import sys\nprint(2 * int(input()))\nsys.stdin.read()\n", "TLE", "flush the output"),
        ("print(2 * int(open('input.txt').read()))\n", "RE", "FileNotFoundError"),
    ] {
        workdir.write("s.py", source);
        let run = workdir.run("run p --corpus 7.in --program s.py -o -");
        assert!(!run.stderr.contains("no reference"), "{}", run.stderr);
        let rows = run.rows();
        assert_eq!(column(&rows, "verdict"), [verdict], "{source}");
        assert!(rows[0]["detail"].contains(detail), "{}", rows[0]["detail"]);
    }
}

#[test]
fn a_broken_interactor_or_reference_blames_no_solution() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = doubling("reference = 'r.py'");
    workdir.write("p/r.py", "input()\nprint(3)\n");
    workdir.run("stress p p/right.py -n 1").exits(2).says("the reference p/r.py failed").says("program: 3");
    workdir.write("p/r.py", RIGHT);
    workdir.write("p/i.py", "print(1, flush=True)\n1 / 0\n");
    for command in ["stress p p/right.py -n 1", "run p -n 1 --program p/right.py -o -"] {
        workdir.run(command).exits(2).says("the interactor p/i.py failed").says("ZeroDivisionError");
    }
}

#[test]
fn a_checker_compares_what_the_interactor_wrote_for_the_solution_and_for_the_reference() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = doubling("reference = 'right.py'\nchecker = 'c.py'");
    workdir.write("p/c.py", "import sys\nassert open(sys.argv[2]).read() == open(sys.argv[3]).read()\n");
    workdir.write("even.py", "input()\nprint(2)\n");
    let rows = workdir.run("run p --corpus 7.in --program p/right.py --program even.py -o -").exits(1).rows();
    assert_eq!((column(&rows, "verdict"), column(&rows, "expected")), (vec!["AC", "WA"], vec!["14"; 2]));
}

#[test]
fn a_kattis_interactor_gets_the_stored_answer_and_leaves_a_message() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = doubling("convention = 'kattis'\nreference = 'right.py'\n[expect]\n'wrong.py' = 'WA'");
    let interactor = "import sys\nprint(int(open(sys.argv[1]).read()), flush=True)\n\
                      open(sys.argv[3] + 'judgemessage.txt', 'w').write('not the answer')\n\
                      sys.exit(42 if input() == open(sys.argv[2]).read().strip() else 43)\n";
    workdir.write("p/i.py", interactor);
    workdir.write("7.ans", "14\n");
    workdir.write("p/wrong.py", "print(input())\n");
    let ran = workdir.run("run p --corpus 7.in --program p/right.py --program p/wrong.py -o -");
    assert_eq!(column(&ran.says("not the answer").rows(), "verdict"), ["AC", "WA"]);
    workdir.run("grade p --corpus 7.in").exits(0).says("wrong.py");
}
