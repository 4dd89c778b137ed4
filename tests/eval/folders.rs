//! A class's folders.

use std::io::Write;

use crate::common::{Workdir, column, has_tools};
use crate::{ADD, SUBTRACT, assert_verdicts, lines, sum_problem};

fn with_problems() -> Workdir {
    let workdir = Workdir::new();
    for (test, input, sum, difference) in [("1", "4 0\n", "4\n", "4\n"), ("2", "5 2\n", "7\n", "3\n")] {
        for (problem, answer) in [("add", sum), ("sub", difference)] {
            workdir.write(&format!("problems/{problem}/tests/{test}.in"), input);
            workdir.write(&format!("problems/{problem}/tests/{test}.ans"), answer);
        }
    }
    workdir
}

#[test]
fn every_author_gets_a_row_whatever_they_handed_in() {
    let workdir = with_problems();
    workdir.write("class/ann/ADD.py", ADD);
    workdir.write("class/ann/sub/main.py", "import util\nutil.show(*map(int, input().split()))");
    workdir.write("class/ann/sub/util.py", "def show(a, b):\n    print(a - b)");
    workdir.write("class/ann/notes.txt", "");
    workdir.write("class/bob/add.py", SUBTRACT);
    workdir.write("class/bob/.DS_Store", "");
    workdir.write("class/cy/add.docx", "");
    workdir.write("class/=dee/homework.py", ADD);
    std::fs::create_dir(workdir.path("class/eve")).unwrap();
    workdir.write("class/fay/add.py", "import sys\nsys.path.append('../ann')\nimport ADD");
    workdir.write("class/fay/sub.py", "print(");
    workdir.run("eval problems class -o grades").exits(3).says("class/cy/add.docx was not judged").says("notes.txt");
    assert_eq!(
        workdir.read("grades/scoreboard.csv"),
        "author,solved,points,pass@1,add,sub\n'=dee,0,0,0.0,unrecognised,unrecognised\nann,2,2,1.0,1,1\n\
         bob,0,0,0.0,0,missing\ncy,0,0,0.0,unrecognised,missing\neve,0,0,0.0,missing,missing\nfay,0,0,0.0,0,0\n"
    );
    let rows = workdir.rows("grades/submissions.csv");
    assert_verdicts(&rows, "UNRECOGNISED AC AC WA UNRECOGNISED MISSING RE CE");
    let wrong = ["submission", "language", "passed", "tests", "failed_test", "detail"].map(|name| &rows[3][name]);
    assert_eq!(wrong, ["class/bob/add.py", "Python", "1", "2", "tests/2", "expected 7 but got 3"]);
    let page = workdir.read("grades/report.html");
    assert!(
        ["Scoreboard", "0.342 to 1.000", "Hardest problems", "expected 7 but got 3"]
            .iter()
            .all(|part| page.contains(part))
    );
}

#[test]
fn folders_may_be_the_problems_and_a_tie_is_refused() {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem(1), sum_problem(2)]));
    workdir.write("class/01/ann.py", ADD);
    workdir.write("class/2/ann.py", SUBTRACT);
    workdir.write("class/2/bob/main.py", ADD);
    let rows = workdir.run("eval problems.jsonl class -o -").exits(0).rows();
    assert_eq!([column(&rows, "problem"), column(&rows, "author")], [["1", "2", "2"], ["ann", "ann", "bob"]]);
    assert_verdicts(&rows, "AC WA AC");
    workdir.write("numbers/1/2.py", ADD);
    workdir.run("eval problems.jsonl numbers -o -").exits(2).says("--layout");
    assert_eq!(workdir.run("eval problems.jsonl numbers --layout author/problem -o -").rows()[0]["problem"], "2");
}

#[test]
fn a_contests_zip_has_its_own_solutions_judged_and_a_broken_problem_stops_no_other() {
    let workdir = Workdir::new();
    let mut archive = zip::ZipWriter::new(std::fs::File::create(workdir.path("contest.zip")).unwrap());
    for (name, text) in [
        ("add/problem.yaml", "name: Add\nlimits:\n  time_limit: 2\n"),
        ("add/data/secret/1.in", "5 2\n"),
        ("add/data/secret/1.ans", "7\n"),
        ("add/submissions/accepted/a.py", ADD),
        ("add/submissions/wrong_answer/b.py", SUBTRACT),
        ("bad/problem.yaml", "name: ["),
    ] {
        archive.start_file(format!("round-1/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    let rows = workdir.run("eval contest.zip -o -").exits(3).rows();
    assert_verdicts(&rows, "AC WA ERROR");
    assert_eq!(
        [column(&rows, "problem"), column(&rows, "author")],
        [["add", "add", "bad"], ["accepted", "rejected", "accepted"]]
    );
}

#[test]
fn a_submission_goes_on_after_a_failure_where_there_are_points_to_win() {
    let workdir = Workdir::new();
    workdir.write("add/puzzle.toml", "[groups]\nfirst = 70\nzero = 30\n");
    for (test, input, answer) in [("first/1", "5 2\n", "7\n"), ("zero/1", "4 0\n", "4\n")] {
        workdir.write(&format!("add/tests/{test}.in"), input);
        workdir.write(&format!("add/tests/{test}.ans"), answer);
    }
    workdir.write("class/ann.py", ADD);
    workdir.write("class/bob.py", SUBTRACT);
    workdir.run("eval add class -o grades").exits(0);
    assert_verdicts(&workdir.rows("grades/submissions.csv"), "AC WA");
    assert_eq!(
        workdir.read("grades/scoreboard.csv"),
        "author,solved,points,pass@1,add\nann,1,100,1.0,100\nbob,0,30,0.0,30\n"
    );
}

#[test]
fn compiled_source_from_a_row_leaves_no_executable_behind() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem("a")]));
    let code = "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }";
    let row = |code: &str| serde_json::json!({"problem": "a", "language": "c", "code": code});
    workdir.write("rows.jsonl", lines([row(&format!("Here:\n```c\n{code}\n```")), row("int main() { x; }")]));
    let ran = crate::common::finish(
        workdir.command("eval problems.jsonl rows.jsonl -o -").env("PUZZLEFUZZ_CACHE", workdir.cache()),
    );
    assert_verdicts(&ran.rows(), "AC CE");
    assert!(ran.rows()[1]["detail"].starts_with("solution.c:1:"), "{ran:?}");
    let files = walkdir::WalkDir::new(workdir.cache()).into_iter().map(Result::unwrap);
    assert_eq!(
        files.filter(|file| std::fs::read(file.path()).is_ok_and(|bytes| bytes.starts_with(b"\x7fELF"))).count(),
        0
    );
}

#[test]
fn a_program_may_import_its_authors_modules_and_no_other_authors() {
    let workdir = with_problems();
    let module = "def go():\n    print(sum(map(int, input().split())))\n";
    workdir.write("flat/amy.py", module);
    workdir.write("flat/bob.py", "import amy\namy.go()");
    let rows = workdir.run("eval problems/add flat -o -").rows();
    assert_eq!([column(&rows, "author"), column(&rows, "verdict")], [["amy", "bob"], ["WA", "RE"]]);
    workdir.write("class/cy/add.py", "import helper\nhelper.go()");
    workdir.write("class/cy/helper.py", format!("{module}if __name__ == '__main__':\n    go()\n"));
    assert_eq!(workdir.run("eval problems class -o -").rows()[0]["verdict"], "AC");
}

#[test]
fn run_takes_what_a_shells_star_gives_and_no_helper_for_a_solution() {
    let workdir = with_problems();
    workdir.write("s/a.py", "from fastio import numbers\nprint(sum(numbers()))");
    workdir.write("s/b.py", ADD);
    workdir.write("s/c.py", "import b");
    workdir.write("s/fastio.py", "def numbers():\n    return map(int, input().split())");
    workdir.write("s/README.md", "");
    for words in ["problems/add --program s/*", "--program s/* problems/add", "problems/add --program s"] {
        let ran = workdir.shell(&format!("puzzlefuzz run {words} --case tests/1 -o -")).says("fastio.py");
        assert_eq!(column(&ran.rows(), "solver"), ["s/a.py", "s/b.py", "s/c.py"], "{words}");
        assert_eq!(ran.rows()[0]["verdict"], "AC");
    }
}

#[test]
fn a_puzzle_file_with_samples_keeps_its_tests() {
    let workdir = with_problems();
    workdir.write("problems/add/puzzle.toml", "time_limit = '9s'");
    workdir.write("problems/add/samples/1.in", "1 0\n");
    workdir.write("problems/add/samples/1.ans", "1\n");
    workdir.write("class/bob/add.py", SUBTRACT);
    workdir.write("class/bob/sub.py", SUBTRACT);
    workdir.run("eval problems class -o grades").exits(0);
    assert_eq!(column(&workdir.rows("grades/submissions.csv"), "failed_test"), ["tests/2", ""]);
}

#[test]
fn a_package_with_no_time_limit_gets_one_from_its_accepted_solutions() {
    let workdir = Workdir::new();
    let limits = "limits:\n  time_resolution: 0.2\n";
    workdir.write("sum/problem.yaml", format!("problem_format_version: 2023-07-draft\nname: Sum\n{limits}"));
    workdir.write("sum/data/secret/1.in", "1 2\n");
    workdir.write("sum/data/secret/1.ans", "3\n");
    workdir.write("sum/submissions/accepted/add.py", ADD);
    workdir.write("class/slow.py", format!("import time\nwhile time.process_time() < 0.4: pass\n{ADD}"));
    workdir.run("eval sum class -o derived").exits(0).says("its accepted solutions make it 200 ms");
    let row = &workdir.rows("derived/submissions.csv")[0];
    assert_eq!([&row["verdict"], &row["detail"]], ["TLE", "used more than 200 ms of CPU time"]);
    // It may be the slowest, so the limit that stands in is kept.
    workdir.write("sum/submissions/accepted/broken.py", "import a_missing_module");
    assert_verdicts(&workdir.run("eval sum class -o -").exits(0).rows(), "AC");
}

#[test]
fn points_keep_their_sign_and_rank_by_the_problems_direction() {
    let workdir = Workdir::new();
    workdir.write("problems/gain/puzzle.toml", "objective = \"max\"\nscorer = \"scorer.py\"\n");
    workdir.write("problems/gain/scorer.py", "import sys\nprint('Score =', open(sys.argv[2]).read())");
    workdir.write("problems/gain/tests/1.in", "1\n");
    let settings = "name: Cost\ntype: scoring\nvalidation: custom score\ngrading:\n  objective: min\n";
    let validator = "import sys\nopen(sys.argv[3] + '/score.txt', 'w').write(input())\nsys.exit(42)";
    workdir.write("problems/cost/problem.yaml", settings);
    workdir.write("problems/cost/output_validators/score.py", validator);
    workdir.write("problems/cost/data/secret/1.in", "1\n");
    workdir.write("problems/cost/data/secret/1.ans", "1\n");
    for (author, gain, cost) in [("ann", "3", "8"), ("bob", "-1", "2"), ("cy", "-0.5", "1 // 0")] {
        workdir.write(&format!("class/{author}/gain.py"), format!("print({gain})"));
        workdir.write(&format!("class/{author}/cost.py"), format!("print({cost})"));
    }
    workdir.run("eval problems class -o grades").exits(0);
    let board = workdir.rows("grades/scoreboard.csv");
    assert_eq!([column(&board, "gain"), column(&board, "cost")], [["3", "-1", "-0.5"], ["0.25", "1", "0"]]);
    assert_eq!(column(&workdir.rows("grades/submissions.csv"), "points")[..4], ["8", "3", "2", "-1"]);
}
