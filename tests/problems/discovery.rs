//! Problems that are found beside a solution, or given by flags.

use crate::common::{Workdir, column, has_tools};

pub const RIGHT: &str = "print(sum(map(int, input().split())))\n";
/// Wrong when both numbers are equal.
pub const WRONG: &str = "print(sum(set(map(int, input().split()))))\n";
pub const GENERATOR: &str =
    "import random, sys\nrandom.seed(sys.argv[-1])\nprint(random.randint(1, 3), random.randint(1, 3))\n";

pub fn folder(files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    files.iter().for_each(|(name, text)| workdir.write(name, text));
    workdir
}

#[test]
fn parts_are_found_or_named_and_the_replay_command_keeps_them() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = folder(&[("p/sol.py", WRONG), ("p/brute.py", RIGHT), ("p/gen.py", GENERATOR)]);
    let files = [("my.py", WRONG), ("the other.py", RIGHT), ("draws x.py", GENERATOR)];
    files.iter().for_each(|(name, text)| workdir.write(name, text));
    let found = workdir.run("stress p/sol.py -n 50 -o first").exits(1);
    assert!(found.stderr.starts_with("Found beside p/sol.py:\n  reference  p/brute.py\n  generator  p/gen.py\n"));
    let named = workdir.run("stress my.py 'the other.py' --format 'a:1..3 b:1..3' -n 50 -o second").exits(1);
    assert!(!named.stderr.contains("Found"), "{}", named.stderr);
    let operands = workdir.run("stress my.py 'the other.py' 'draws x.py' -n 50 -o third").exits(1);
    // A case that was shrunk with no format to go by is not known to be valid.
    for (ran, status) in [(found, 3), (named, 1), (operands, 3)] {
        let replay = ran.stdout.lines().find(|line| line.contains("puzzlefuzz test")).unwrap();
        workdir.shell(replay).exits(status).says("WA").says("1 of 1 case");
    }
    workdir.run("run my.py --reference 'the other.py' --format 'a:1..3 b:1..3' --all -o report").exits(1);
    assert_eq!(workdir.json("report/run.json")["plan"]["parts"]["reference"], "the other.py");
    workdir.run("run --resume report").exits(1);
    workdir.run("stress dice-yut my.py --compare exact").exits(2).says("--compare");
    workdir.run("stress my.py --reference p/brute.py").exits(2).says("--format");
}

#[test]
fn a_format_on_one_line_keeps_its_blocks() {
    let workdir = folder(&[("p/puzzle.toml", "input = 'x:1..9'")]);
    for format in ["repeat 2: a:4..4; b:a..a;; 7", "repeat 2:; a:4..4; b:a..a;; 7;"] {
        workdir.run(&format!("gen p --format '{format}' -n 1")).exits(0).says("4 4 4 4 7");
    }
    assert!(!workdir.run("gen p --format 'op:add|del; x:1..9' -n 20").exits(0).stdout.contains(';'));
    workdir.run("gen p --format 'n:1..9; a:1..m' -n 1").exits(2).says("--format: line 1, column 14: unknown name");
}

#[test]
fn each_tools_samples_are_read_with_their_limits() {
    let cph = r#"{"tests":[{"input":"1 2\n","output":"3\n"}],"timeLimit":1500,"memoryLimit":64}"#;
    let layouts: [(&[(&str, &str)], &str); 5] = [
        (&[("test/sample-1.in", "1 2\n"), ("test/sample-1.out", "3\n")], "test/sample-1.in\n"),
        (&[("tests/a/1.in", "1 2\n"), ("tests/b/1.in", "9\n")], "tests/a/1.in\n"),
        (&[("a_input0.txt", "1 2\n"), ("a_output0.txt", "3\n"), ("b_input0.txt", "9\n")], "a_input0.txt\n"),
        (&[("a1.in", "1 2\n"), ("a1.ans", "3\n"), ("counterexample.in", "1 1\n")], "a1.in\n"),
        (&[(".cph/.a.py_0f.prob", cph)], "cph-1\n  limits     1.5"),
    ];
    for (files, listed) in layouts {
        folder(&[files, &[("a.py", RIGHT)]].concat()).run("list a.py").exits(0).says(listed);
    }
    let workdir = folder(&[("a.py", WRONG)]);
    workdir.write("a.testcases", b"\x81\x00\x82\xa5input\xa42 2\n\xa6output\xa24\n");
    if has_tools(&["python3"]) {
        assert_eq!(column(&workdir.run("run a.py -o -").exits(1).rows(), "expected"), ["4"]);
    }
    workdir.write("a.testcases", b"\x81\x00");
    workdir.run("list a.py").exits(2).says("a.testcases: not cases as CompetiTest saves them");
}

#[test]
fn a_contests_folder_gives_each_problem_its_own_files_or_names_the_flag() {
    let names = ["a.cpp", "b.cpp", "c.cpp", "aBrute.py", "gen_a.py", "b_naive.py", "brute.py", "good_pairs.cpp"];
    let workdir = folder(&names.map(|name| (name, "")));
    workdir.write("test/1.in", "1\n");
    workdir.run("list a.cpp").exits(0).says("reference  aBrute.py\n  generator  gen_a.py\n  limits");
    workdir.run("list b.cpp").exits(0).says("reference  b_naive.py\n  limits").says("--samples test");
    workdir.run("list c.cpp").exits(2).says("other problems too, such as a.cpp").says("--reference brute.py");
    workdir.run("list c.cpp --reference brute.py --samples test").exits(0);

    let workdir = folder(&["sol.cpp", "brute.py", "slow.cpp", "gen.py", "gen2.py"].map(|name| (name, "")));
    workdir.run("list sol.cpp").exits(2).says("may be brute.py or slow.cpp");
    workdir.run("list slow.cpp").exits(0).says("reference  brute.py\n  generator  gen.py, gen2.py");
}

#[test]
fn init_writes_the_guess_from_samples_and_stress_then_takes_it() {
    let workdir = folder(&[("sol.py", WRONG), ("brute.py", RIGHT), ("in1.txt", "1 2\n"), ("out1.txt", "3\n")]);
    workdir.run("init").exits(0);
    let written = workdir.read("puzzle.toml");
    assert!(written.contains("reference = \"brute.py\"") && written.contains("EDIT"), "{written}");
    assert_eq!(workdir.read("samples/1.ans"), "3\n");
    workdir.run("init").exits(2).says("--force");
    workdir.run("validate sol.py samples").says("Found puzzle.toml beside sol.py").says("0 invalid");
}
