//! Problems and submissions as people really lay them out.

use serde_json::json;

use crate::common::{Workdir, column, has_tools};
use crate::{ADD, assert_verdicts, lines, sum_problem};

fn with_files(files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    let sum = [("p/sum/tests/1.in", "2 3\n"), ("p/sum/tests/1.ans", "5\n")];
    sum.iter().chain(files).for_each(|(name, text)| workdir.write(name, text));
    workdir
}

#[test]
fn a_puzzle_file_or_a_folder_of_pictures_takes_no_test_and_no_checker_away() {
    let checker = "import sys\nsys.exit(open(sys.argv[2]).read().split() not in (['5'], ['five']))";
    let workdir =
        with_files(&[("p/sum/checker.py", checker), ("p/sum/images/a.png", ""), ("s/ann.py", "print('five')")]);
    assert_verdicts(&workdir.run("eval p/sum s -o -").exits(0).rows(), "AC");
    workdir.write("p/sum/puzzle.toml", "time_limit = '1s'");
    for name in ["testcases/1", "2"] {
        workdir.write(&format!("p/sum/{name}.in"), "1 4\n");
        workdir.write(&format!("p/sum/{name}.ans"), "5\n");
    }
    let rows = workdir.run("eval p s/ann.py -o -").exits(0).rows();
    assert_eq!(["verdict", "tests"].map(|name| column(&rows, name)), [["AC"], ["3"]]);
}

#[test]
fn stored_tests_get_no_generated_ones_and_a_checker_may_give_a_share() {
    let checker = "import sys\nprint({'5': 1, '4': 0.5}.get(open(sys.argv[3]).read().strip(), 0))";
    let puzzle = "input = 'a:1..9 b:1..9'\nreference = 'r.py'\nchecker = 'c.py'";
    let files = [("p/sum/puzzle.toml", puzzle), ("p/sum/r.py", ADD), ("p/sum/c.py", checker), ("s/ann.py", "print(4)")];
    let rows = with_files(&files).run("eval p s -o -").exits(0).rows();
    assert_eq!(["tests", "points"].map(|name| column(&rows, name)), [["1"], ["0.5"]]);
}

#[test]
fn a_program_of_several_files_is_one_submission() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = with_files(&[
        ("s/ann/sum/main.c", "#include <stdio.h>\n#include \"util.h\"\nint main(void) { printf(\"%d\\n\", five()); }"),
        ("s/ann/sum/util.h", "int five(void);"),
        ("s/ann/sum/util.c", "int five(void) { return 5; }"),
        ("s/bob/sum/main.py", "import util\nprint(util.five())"),
        ("s/bob/sum/util.py", "def five():\n    solution = 5\n    return solution"),
    ]);
    assert_verdicts(&workdir.run("eval p s -o -").exits(0).rows(), "AC AC");
}

#[test]
fn every_author_gets_one_row() {
    let workdir = with_files(&[
        ("s/ann/sum.py", ADD),
        ("s/ann/max.py", "print(3)"),
        ("s/bob/max.py", "print(3)"),
        ("s/dan.zip", ""),
    ]);
    assert_verdicts(&workdir.run("eval p s -o -").exits(3).rows(), "UNRECOGNISED UNRECOGNISED AC UNRECOGNISED");
    let workdir =
        with_files(&[("p/max/1.in", "1\n"), ("p/max/1.ans", "1\n"), ("s/max/Ann.py", ADD), ("s/sum/ann.py", ADD)]);
    assert_eq!(column(&workdir.run("eval p s -o -").exits(0).rows(), "author"), ["Ann", "Ann"]);
    let workdir = with_files(&[("handed/ann.py", ADD), ("handed/bob.py", ADD)]);
    workdir.shell("python3 -m zipfile -c handed.zip handed").exits(0);
    assert_eq!(column(&workdir.run("eval p handed.zip -o -").exits(0).rows(), "author"), ["ann", "bob"]);
}

#[test]
fn a_row_with_two_programs_is_an_error() {
    let workdir = with_files(&[]);
    workdir.write("p.jsonl", lines([sum_problem("sum")]));
    let row = json!({"problem": "sum", "solution": ADD, "completion": "print(0)"});
    workdir.feed("eval p.jsonl - -o -", lines([row])).exits(3).says("are different programs");
}

#[test]
fn compare_sees_a_loss_of_points_and_keeps_an_assumption() {
    let workdir = with_files(&[]);
    let compared = |before: &str, after: &str| {
        for (report, code) in [("a", before), ("b", after)] {
            workdir.write("s/ann.py", code);
            workdir.run(&format!("eval p s -o {report} --force"));
        }
        workdir.run("compare a b")
    };
    compared("print(5)", "print(5.0)").exits(3).says("how a number is written");
    workdir.script("p/sum/score", "cat $2");
    workdir.write("p/sum/puzzle.toml", "objective = 'max'\nscorer = 'score'");
    compared("print(300)", "print(150)").exits(1).says("ann has 150 points on sum, against 300 before");
}

#[test]
fn a_stray_source_is_no_author_and_a_vanished_submission_is_a_loss() {
    let other = [("p/other/tests/1.in", "1 1\n"), ("p/other/tests/1.ans", "2\n")];
    let workdir = with_files(&[other[0], other[1], ("s/ann/sum.py", ADD), ("s/ann/other.py", ADD), ("s/sum.py", ADD)]);
    workdir.run("eval p s -o a").exits(3).says("s/sum.py was not judged");
    assert_eq!(column(&workdir.rows("a/scoreboard.csv"), "author"), ["ann"]);
    workdir.shell("rm s/sum.py s/ann/other.py").exits(0);
    workdir.run("eval p s -o b").exits(0);
    workdir.run("compare a b").exits(1).says("ann has no submission to other");
}

#[test]
fn a_stored_answer_that_the_reference_contradicts_decides_nothing() {
    let files = [("p/sum/reference.py", "print(6)"), ("s/ann.py", "print(5)"), ("s/bob.py", "print(6)")];
    let rows = with_files(&files).run("eval p s -o -").exits(3).rows();
    assert_eq!(column(&rows, "verdict"), ["AC", "WA"]);
    assert!(rows.iter().all(|row| row["detail"].starts_with("[assumed: disputed_answer]")), "{rows:?}");
}

#[test]
fn a_student_may_import_their_own_other_solution_and_nobody_elses() {
    let sum = "def read():\n    return map(int, input().split())\nif __name__ == '__main__':\n    print(sum(read()))";
    let max = "import sys\nsys.path.append(sys.path[0] + '/../ann')\nfrom sum import read\nprint(max(read()))";
    let tests = [("p/max/tests/1.in", "2 3\n"), ("p/max/tests/1.ans", "3\n")];
    let workdir =
        with_files(&[&tests[..], &[("s/ann/sum.py", sum), ("s/ann/max.py", max), ("s/bob/max.py", max)]].concat());
    let rows = workdir.run("eval p s -o -").exits(0).rows();
    let verdicts = Vec::from_iter(rows.iter().map(|row| (&*row["submission"], &*row["verdict"])));
    assert!(verdicts.contains(&("s/ann/max.py", "AC")), "{rows:?}");
    assert!(!cfg!(target_os = "linux") || verdicts.contains(&("s/bob/max.py", "RE")), "{rows:?}");
}

#[test]
fn a_rows_second_list_of_tests_is_not_passed_over() {
    let test = json!({"input": "2 3", "output": "5"});
    let workdir = with_files(&[("s/ann.py", ADD)]);
    let other = json!([{"input": "1 1", "output": "2"}]);
    for (key, tests) in [("hidden_tests", &json!(["1 1"])), ("secret", &other), ("edge_cases", &other)] {
        workdir.write("p.jsonl", json!({"id": "sum", "tests": [test], key: tests}).to_string());
        assert!(workdir.run("eval p.jsonl s -o -").exits(3).rows()[0]["detail"].contains(key));
    }
    workdir.write("p.jsonl", json!({"id": "sum", "tests": [test], "samples": [test], "tags": ["math"]}).to_string());
    assert_verdicts(&workdir.run("eval p.jsonl s -o -").exits(0).rows(), "AC");
}

#[test]
fn a_rows_tests_are_tidied_as_files_are() {
    let tests = json!([{"input": "abc\r\nde\r\n", "output": "3\r\n2\r\n"}, {"input": "abc", "output": "3"}]);
    let workdir = with_files(&[
        ("p.jsonl", &json!({"id": "sum", "compare": "exact", "tests": tests}).to_string()),
        ("s/ann.py", "import sys\nfor line in sys.stdin.buffer: print(len(line) - 1)"),
    ]);
    assert_verdicts(&workdir.run("eval p.jsonl s -o -").exits(0).rows(), "AC");
}

#[test]
fn a_problems_subfolder_of_tests_is_no_problem_of_its_own() {
    let tests =
        [("p/sum/hidden/1.in", "1 1\n"), ("p/sum/hidden/1.ans", "2\n"), ("q/1.in", "1 1\n"), ("q/1.out", "2\n")];
    let large = [("q/large/2.in", "2 3\n"), ("q/large/2.out", "5\n"), ("s/ann.py", "print(5)")];
    let workdir = with_files(&[&tests[..], &large].concat());
    for problem in ["p/sum", "q"] {
        assert_verdicts(&workdir.run(&format!("eval {problem} s -o -")).exits(0).rows(), "WA");
    }
}
