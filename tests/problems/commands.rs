//! Puzzle files on the command line.

use std::collections::HashSet;

use puzzlefuzz::Rng;

use crate::common::{Workdir, column, has_tools};

/// A workdir in which `p` is a puzzle whose reference prints its input.
pub fn puzzle(keys: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("p/puzzle.toml", format!("name = 'p'\nreference = 'echo.py'\n{keys}\n"));
    workdir.write("p/echo.py", "import sys\nsys.stdout.write(sys.stdin.read())\n");
    workdir
}

#[test]
fn init_writes_a_puzzle_that_every_command_takes() {
    let workdir = Workdir::new();
    workdir.run("init 'my puzzle'").exits(0).says("puzzlefuzz stress 'my puzzle/puzzle.toml' 'my puzzle/wrong.py'");
    workdir.write("my puzzle/wrong.py", workdir.read("my puzzle/wrong.py") + "# mine\n");
    workdir.run("init 'my puzzle'").exits(2).says("--force");
    assert!(workdir.read("my puzzle/wrong.py").ends_with("# mine\n"));
    if !has_tools(&["python3"]) {
        return;
    }
    assert_eq!(workdir.feed("solve 'my puzzle/puzzle.toml'", "3 1 4 5 6 2 3").exits(0).stdout, "11\n");
    workdir.run("gen 'my puzzle' -n 30 -o cases/").exits(0);
    workdir.run("validate 'my puzzle' cases --strict").exits(0);
    workdir.run("run 'my puzzle' --corpus cases --program 'my puzzle/brute.py' -o right").exits(0);
    workdir.run("run 'my puzzle' --corpus cases --program 'my puzzle/wrong.py' -o wrong").exits(1);
    workdir.run("grade 'my puzzle' --corpus cases").exits(0).says("wrong.py");
}

#[test]
#[ignore = "slow"]
fn stress_finds_each_examples_bug_and_shrinks_it_to_the_smallest() {
    if !has_tools(&["python3", "g++"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.link("examples");
    let examples = [
        ("range-sum", "wrong.py", "3 1\n"),
        ("swap-sort", "wrong.py", "4\n"),
        ("maze", "wrong.py", "2 5\n5 2\n"),
        ("random-walk", "wrong.py", "5\n"),
        ("shortest-path", "wrong.cpp", "3 3\n"),
        ("until-zero", "wrong.py", "2\n"),
        ("fair-shares", "wrong.py", "3\n"),
    ];
    for (name, wrong, first_lines) in examples {
        let ran =
            workdir.run(&format!("stress examples/puzzles/{name} examples/puzzles/{name}/{wrong} --json --time 5m"));
        let found: serde_json::Value = serde_json::from_str(&ran.exits(1).stdout).unwrap();
        let first_line = found["input"].as_str().unwrap().lines().next();
        assert!(first_lines.lines().any(|line| Some(line) == first_line), "{found}");
    }
}

#[test]
fn stress_shrinks_a_large_case_of_the_users_own() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.run("init p").exits(0);
    workdir.write("big.in", format!("20000 2\r\n{}\r\n5 9\r\n100 19000\r\n", "200000 ".repeat(20_000)));
    let ran = workdir.run("stress p p/wrong.py --corpus big.in --json --time 5m").exits(1);
    let found: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((&found["cases_tried"], found["input"].as_str().unwrap().lines().next()), (&1.into(), Some("3 1")));
}

#[test]
fn the_tag_chess_format_accepts_what_the_built_in_puzzle_does() {
    let workdir = puzzle("input = '''\ndistinct id\nrepeat 4:\n    (id:1..16 dir:1..8) * 4\n'''");
    let boards = workdir.run("gen tag-chess -n 400").exits(0).rows();
    let mut rng: Rng = puzzlefuzz::Draw::new("test", 0, 1).rng();
    for (number, board) in column(&boards, "input").into_iter().enumerate() {
        let mut tokens: Vec<&str> = board.split(' ').collect();
        let odd = ["0", "1", "8", "9", "16", "17", "-1", "+3", "04", "x", "2.0", "", "3 3", "5,", "\r\n6"];
        for _ in 0..rng.between(0, 2) {
            tokens[rng.between(0, 31) as usize] = odd[rng.between(0, odd.len() as i64 - 1) as usize];
        }
        workdir.write(&format!("boards/b{number}.in"), tokens.join(" "));
    }
    let rejected = |puzzle: &str| -> HashSet<String> {
        let report = workdir.run(&format!("validate {puzzle} boards")).exits(1).stdout;
        report.lines().filter_map(|line| Some(line.split_once(".in: line")?.0.to_owned())).collect()
    };
    assert!((100..300).contains(&rejected("tag-chess").len()));
    assert_eq!(rejected("p"), rejected("tag-chess"));
}

#[test]
fn all_lists_a_capped_domain_and_refuses_a_large_one() {
    let workdir = puzzle("input = '''\nn:1..1000\ndistinct p\np:1..n * n\n'''");
    workdir.run("gen p --all").exits(2).says("too many inputs to list").says("--max");
    workdir.run("gen p -n 1 --max m=3").exits(2).says("no variable \"m\" to cap (it has n, p)");
    workdir.run("gen p -n 1 --max n=0").exits(2).says("line 4, column 1: n is never as low as 0");
    if has_tools(&["python3"]) {
        let rows = workdir.run("gen p --all --max n=2").exits(0).rows();
        assert_eq!(column(&rows, "input"), ["1 1", "2 1 2", "2 2 1"]);
    }
}

#[test]
fn an_error_in_a_puzzle_file_points_at_its_line_and_column() {
    let mistakes = [
        ("input = 'n:1..9'\ntimelimit = '1s'", "line 4, column 1: unknown key \"timelimit\""),
        ("input = 'n:1..9'\ntime_limit = 2", "line 4, column 14: time_limit must be text in quotes"),
        ("input = 'n:1..9'\ncompare = 'float'", "line 4, column 11: unknown comparison"),
        ("input = 'n:1..9'\ncompare = 'exact'\nchecker = 'c.py'", "line 4, column 11: the checker judges all output"),
        ("input = 'n:1..9", "line 3, column 16: not TOML"),
        ("", "line 1, column 1: the key input is missing"),
        ("input = 'n:1..9 a:1..m'", "line 3, column 22: unknown name \"m\""),
        ("input = \"\"\"\r\nn:1..9\r\nrepeat n:\r\n\ta:1..m\r\n\"\"\"", "line 6, column 7: unknown name \"m\""),
        ("input = \"n:1..9\\n\\u0061:1..m\"", "line 3, column 28: unknown name \"m\""),
        ("input = \"\"\"n:1..9 \\\n   a:1..m\"\"\"", "line 4, column 9: unknown name \"m\""),
        ("input = 'n:1..9'\nvalidator = 'gone.py'", "line 4, column 13: the validator \"gone.py\" is not a file"),
    ];
    for (keys, message) in mistakes {
        puzzle(keys).feed("solve p", "1").exits(2).says(&format!("p/puzzle.toml: {message}"));
    }
}

#[test]
fn a_puzzle_file_may_be_saved_by_any_editor_and_builds_only_what_is_used() {
    let text = "name =\u{a0}'p'\r\nreference = 'absent.cpp'\r\ninput = '''\r\nrepeat 2:\r\n\tx:1..9\r\n'''";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), text.replace("\r\n", "\r").into_bytes(), utf16] {
        let workdir = Workdir::new();
        workdir.write("p.toml", bytes);
        workdir.write("good.in", "1\n2\n");
        workdir.run("validate p.toml good.in --strict").exits(0);
    }
}

#[test]
fn the_walk_through_goes_as_its_page_says() {
    if !has_tools(&["python3"]) {
        return;
    }
    let fenced = include_str!("../../docs/your-own-puzzle.md").split("```").skip(1).step_by(2);
    let blocks: Vec<&str> = fenced.map(|block| block.split_once('\n').unwrap().1).collect();
    let workdir = Workdir::new();
    for (name, text) in ["statement.txt", "sol.py", "brute.py"].iter().zip(&blocks) {
        workdir.write(name, text);
    }
    workdir.run("run sol.py -o -").exits(0);
    let (command, output) = blocks[3].strip_prefix("$ puzzlefuzz ").unwrap().split_once('\n').unwrap();
    let shown: Vec<&str> = output.split("...\n").collect();
    workdir.run(command).exits(1).says(shown[0]).says(shown[1]).says(shown[2]);
    workdir.run("init").exits(0);
    assert!(workdir.read("puzzle.toml").ends_with(blocks[4]), "{}", workdir.read("puzzle.toml"));
    workdir.run("stress sol.py").exits(1).says(shown[2]);
}
