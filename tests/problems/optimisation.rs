//! Problems with no right answer: scorers, testers, seeds, and comparing points.

use crate::common::{Workdir, column, has_tools};

/// The case is its seed, and the score is whatever number the solution prints.
fn contest() -> Workdir {
    let workdir = Workdir::new();
    workdir.script("gen", "echo $1");
    workdir.script(
        "scorer",
        "read got < $2\ncase $got in\nillegal) echo 'out of range'; echo 'Score = 0';;\nrefused) echo no >&2; exit 1;;\n\
         *) echo \"<p>$got</p>\" > vis.html; echo \"Score = $got\";;\nesac",
    );
    workdir.script("full", "read n; echo thinking >&2; echo $((100 * n))");
    workdir.script("half", "read n; echo $((50 * n))");
    workdir.script(
        "risky",
        "read n; case $n in 2) echo illegal;; 3) echo refused;; 4) exit 9;; *) echo $((10 * n));; esac",
    );
    workdir
}

fn summary(workdir: &Workdir, report: &str, name: &str) -> Vec<String> {
    workdir.rows(&format!("{report}/summary.csv")).iter().map(|row| row[name].clone()).collect()
}

#[test]
fn seeds_reach_the_generator_and_the_report_keeps_points_and_files() {
    let workdir = contest();
    workdir.run("run ./full --objective max --seeds 1..4 -o runs/a").exits(0).says("100.00%");
    let rows = workdir.rows("runs/a/cases.csv");
    for name in ["seed", "case", "input"] {
        assert_eq!(column(&rows, name), ["1", "2", "3", "4"]);
    }
    assert_eq!(column(&rows, "points"), ["100", "200", "300", "400"]);
    assert_eq!(["points_total", "points_mean"].map(|name| summary(&workdir, "runs/a", name)), [["1000"], ["250.0"]]);
    assert!(summary(&workdir, "runs/a", "points_mean_log")[0].starts_with("2.34505"));
    let page = workdir.read("runs/a/report.html");
    for (ending, text) in [("txt", "300\n"), ("err.txt", "thinking\n"), ("html", "<p>300</p>\n")] {
        assert_eq!(workdir.read(&format!("runs/a/outputs/1-full/3.{ending}")), text);
        assert!(page.contains(&format!("href=\"outputs/1-full/3.{ending}\"")));
    }
    workdir.run("report runs/a -o again.html").exits(0);
    assert_eq!(workdir.read("again.html"), page);

    workdir.run("run ./half --objective max --seeds 3..6 -o runs/b").exits(0);
    assert_eq!(summary(&workdir, "runs/b", "points_relative"), ["0.75"]);
    workdir.run("run ./full --objective max --seeds 9 -o runs/a --force").exits(0);
    assert_eq!(workdir.list("runs/a/outputs/1-full"), ["9.err.txt", "9.html", "9.txt"]);
    workdir.run("gen . --seeds 0..1").exits(0).says("\n0,");
}

#[test]
fn an_illegal_output_fails_and_is_never_the_best_where_less_is() {
    let workdir = contest();
    let ran = workdir.run("run . --objective min --program half --program risky --seeds 1..4 -o r").exits(1);
    ran.says("the scorer rejects it (out of range)").says("--seeds 2 --program risky");
    let rows: Vec<_> = workdir.rows("r/cases.csv").into_iter().filter(|row| row["solver"] == "risky").collect();
    assert_eq!(column(&rows, "verdict"), ["AC", "WA", "WA", "RE"]);
    assert_eq!(column(&rows, "points"), ["10", "", "", ""]);
    assert_eq!(summary(&workdir, "r", "points_relative"), ["0.8", "0.25"]);
    workdir.run("compare r").exits(1).says("1 better, 3 worse, 0 tied; 3 new failures");
    workdir.run("run ./risky --objective max --seeds 1..4 -o high").exits(1);
    assert_eq!(summary(&workdir, "high", "points_mean"), ["2.5"]);
}

#[test]
fn compare_says_better_worse_or_too_close_and_plots_the_ratios() {
    let workdir = contest();
    workdir.script("uneven", "read n; echo $((100 * n + n % 2 * 2 * n - n))");
    for program in ["full", "half", "uneven"] {
        workdir.run(&format!("run ./{program} --objective max --seeds 1..6 -o {program}.run")).exits(0);
    }
    let ran = workdir.run("compare full.run half.run --html page.html").exits(1);
    ran.says("0 better, 6 worse, 0 tied; ratio of points 0.5000 (95% interval 0.5000 to 0.5000)")
        .says("Fail: half.run (./half) is worse");
    let page = workdir.read("page.html");
    assert!(page.contains("against number 1 of the input") && page.matches("<circle").count() == 6);
    workdir.run("compare half.run full.run").exits(0).says("Pass: full.run (./full) is better than");
    workdir
        .run("compare full.run uneven.run half.run")
        .exits(0)
        .says("are too close to tell: 3 better, 3 worse")
        .says("is worse");
    workdir.run("compare full.run").exits(2).says("has only one program");
    workdir.run("run ./full --objective min --seeds 1..6 -o low").exits(0);
    workdir.run("compare full.run low").exits(2).says("do not compare");
}

#[test]
fn compare_passes_neither_a_failure_on_a_new_seed_nor_points_from_another_scorer() {
    let workdir = contest();
    workdir.run("run ./risky --objective max --seeds 1 -o one").exits(0);
    workdir.run("run ./risky --objective max --seeds 1..2 -o two").exits(1);
    workdir.run("compare one two").exits(1).says("1 new failure");
    workdir.script("scorer", "echo Score = 999");
    workdir.run("run ./risky --objective max --seeds 1 -o rescored").exits(0);
    workdir.run("compare one rescored").exits(3).says("Run both with the same scorer");
}

#[test]
fn shards_of_an_optimisation_run_merge_with_their_files() {
    let workdir = contest();
    for shard in ["1", "2"] {
        workdir.run(&format!("run ./full --objective max --seeds 1..4 --shard {shard}/2 -o s{shard}")).exits(0);
    }
    workdir.run("merge s1 s2 -o whole").exits(0);
    assert_eq!(summary(&workdir, "whole", "points_total"), ["1000"]);
    assert_eq!(workdir.read("whole/outputs/1-full/4.txt"), "400\n");
}

#[test]
fn a_missing_or_broken_part_is_named() {
    let workdir = contest();
    workdir.script("silent", "echo fine");
    workdir.script("crashing", "kill -SEGV $$");
    workdir.run("run ./full --scorer scorer --seeds 1").exits(2).says("--objective max or --objective min");
    workdir.run("run ./full --objective most").exits(2).says("write \"max\" or \"min\"");
    workdir.run("run ./full --objective max --seeds 5..1").exits(2).says("as in 0..99");
    workdir
        .run("run ./full --objective max --scorer silent --seeds 1 -o -")
        .exits(2)
        .says("it printed no score, but \"fine\"");
    workdir
        .run("run ./full --objective max --scorer crashing --seeds 1 -o -")
        .exits(3)
        .says("the scorer or the tester crashed");
    workdir.shell("rm scorer; puzzlefuzz run ./full --objective max").exits(2).says("give --scorer FILE");
}

#[test]
fn stress_needs_no_reference() {
    let workdir = contest();
    workdir.script("gen", "echo $(($1 % 50 + 5))");
    workdir.run("stress ./half --objective max -n 10").exits(0).says("Pass:");
    workdir.script("odd", "read n; [ $((n % 7)) = 0 ] && echo illegal || echo 1");
    workdir.run("stress ./odd --objective max -n 50 --no-shrink").exits(1).says("the scorer rejects it (out of range)");
}

const TESTER: &str = "import subprocess, sys
n = int(sys.stdin.read())
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
reply = child.communicate(f'{n}\\n')[0]
print(reply, end='')
if not reply.strip().isdigit():
    print('bad move', file=sys.stderr)
print('Score =', int(reply) if reply.strip().isdigit() else 0, file=sys.stderr)
";

#[test]
fn a_tester_starts_the_solution_within_its_limits_and_alone_gives_the_score() {
    let workdir = contest();
    workdir.write("tester.py", TESTER);
    workdir.script(
        "sol",
        "read n; echo 'Score = 999' >&2; case $n in 1) echo 7;; 2) echo oops;; 3) echo 7; exit 5;; *) while :; do :; done;; esac",
    );
    workdir
        .run("run ./sol --objective max --seeds 1..3 -o r")
        .exits(1)
        .says("the tester rejects it (bad move)")
        .says("some cases have no picture; case 2");
    let rows = workdir.rows("r/cases.csv");
    assert_eq!([column(&rows, "verdict"), column(&rows, "points")], [["AC", "WA", "RE"], ["7", "0", "0"]]);
    assert_eq!(
        ["txt", "err.txt"].map(|ending| workdir.read(&format!("r/outputs/1-sol/1.{ending}"))),
        ["7\n", "Score = 999\n"]
    );
    workdir.script("slow", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo 1");
    let rows = workdir.run("run ./slow --objective max --seeds 1 --time-limit 20ms -o -").exits(1).rows();
    assert_eq!(column(&rows, "verdict"), ["TLE"]);
}

#[test]
fn a_tester_in_the_language_of_its_solutions_is_not_taken_for_them() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = contest();
    let tester = "import subprocess, sys\nprint('Score =', 1000 + int(subprocess.check_output(sys.argv[1:])))\n";
    workdir.write("tester.py", tester);
    (1..=5).for_each(|number| workdir.write(&format!("many/{number}.py"), format!("print({number})\n")));
    let points = |programs: &str| {
        let ran = workdir
            .run(&format!("run ./full --program {programs} --tester tester.py --objective max --seeds 1..1 -o -"));
        column(&ran.exits(0).rows(), "points").join(" ")
    };
    assert_eq!(points("many/1.py"), "1001");
    assert_eq!(points("many"), "1001 1002 1003 1004 1005");
}

#[test]
fn a_tester_that_takes_a_seed_makes_the_case_itself() {
    let workdir = Workdir::new();
    workdir.write("puzzle.toml", "objective = \"min\"\ntester = \"marathon -exec {command} -seed {seed}\"\n");
    workdir.script("marathon", "echo \"Seed = $4\"; echo \"Score = $(echo $4 | $2)\"");
    workdir.script("sol", "read n; [ $n = 2 ] && echo -1 || echo $n.5");
    let rows = workdir.run("run ./sol --seeds 1..3 -o -").exits(1).rows();
    assert_eq!([column(&rows, "verdict"), column(&rows, "points")], [["AC", "WA", "AC"], ["1.5", "", "3.5"]]);
}

#[test]
fn the_tools_of_an_atcoder_contest_are_found_and_built() {
    if !has_tools(&["cargo"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("tools/Cargo.toml", "[package]\nname = \"tools\"\nversion = \"1.0.0\"\nedition = \"2021\"\n");
    workdir.write(
        "tools/src/lib.rs",
        "pub fn number(at: usize) -> Option<u64> { std::fs::read_to_string(std::env::args().nth(at)?).ok()?.trim().parse().ok() }",
    );
    workdir.write(
        "tools/src/bin/gen.rs",
        "fn main() { let _ = std::fs::create_dir(\"in\");\n\
         std::fs::write(\"in/0000.txt\", format!(\"{}\\n\", 1000 + tools::number(1).unwrap())).unwrap(); }",
    );
    workdir.write("tools/src/bin/vis.rs", "fn main() { println!(\"Score = {}\", tools::number(2).unwrap_or(0)); }");
    // A Rust solution's own project lies around the tools.
    workdir.write("Cargo.toml", "[package]\nname = \"solution\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    workdir.write("src/main.rs", "fn main() {}");
    workdir.write("tools/in/0000.txt", "5\n");
    workdir.write("tools/in/0001.txt", "6\n");
    workdir.script("sol", "read n; [ $n = 6 ] && echo oops || echo $n");
    let rows = workdir.run("run ./sol --objective min -o -").exits(1).rows();
    assert_eq!(
        ["case", "verdict", "points"].map(|name| column(&rows, name)),
        [["0000", "0001"], ["AC", "WA"], ["5", ""]]
    );
    let rows = workdir.run("run ./sol --objective min --seeds 7..8 -o -").exits(0).rows();
    assert_eq!(column(&rows, "points"), ["1007", "1008"]);
}

#[test]
fn the_example_ranks_its_two_solutions() {
    let workdir = Workdir::new();
    let tour = "examples/puzzles/tour";
    workdir
        .link("examples")
        .run(&format!("run {tour} --program {tour}/strips.py --program {tour}/nearest.py --seeds 0..5 -o r"))
        .exits(0);
    workdir.run("compare r").exits(0).says("nearest.py is better than");
}

/// `tests/format-2` was written by the first release that gave points, and is never regenerated.
#[test]
fn reports_and_puzzle_files_of_format_2_still_open() {
    let workdir = Workdir::new();
    workdir.link("tests").shell("cp -rL tests/format-2/* .").exits(0);
    workdir.run("run --resume shard-2").exits(0);
    workdir.run("merge shard-1 shard-2 -o merged").exits(0);
    assert_eq!(summary(&workdir, "merged", "points_total"), ["100"]);
    assert!(workdir.read("merged/report.html").contains("outputs/1-sol/1.txt"));
    workdir.run("run contest/sol --seeds 1..4 -o today").exits(0);
    workdir.run("compare merged today").exits(0).says("0 better, 0 worse, 4 tied");
    workdir.run("run groups/sol -o again").exits(1);
    workdir.run("compare subtasks again").exits(0).says("has 65 points, against 65 before");
}

#[test]
fn a_zero_beside_a_log_line_is_a_score_where_the_scorer_rejects_by_its_status() {
    let workdir = contest();
    workdir.script("zero", "echo 0");
    for (on_garbage, status, points) in [("exit 1", 0, "0"), ("echo Score = 0", 1, ""), ("exit 130", 3, "")] {
        workdir.script(
            "scorer",
            &format!("read got < $2\ncase $got in 0) echo 4 moves; echo Score = 0;; *) {on_garbage};; esac"),
        );
        let ran = workdir.run("run ./zero --objective min --seeds 1 -o -").exits(status);
        assert_eq!(column(&ran.rows(), "points"), [points]);
    }
}
