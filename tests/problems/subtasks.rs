//! Groups, partial credit, and the scoring of packages.

use crate::common::{Workdir, column};

const DOUBLE: &str = "read n; echo $((2 * n))";

/// Each solver's `points_total` in a report.
fn totals(workdir: &Workdir, report: &str) -> Vec<String> {
    workdir.rows(&format!("{report}/summary.csv")).iter().map(|row| row["points_total"].clone()).collect()
}

/// Tests whose answer is twice their number.
fn write_tests(workdir: &Workdir, folder: &str, tests: &[(&str, u32)]) {
    for (name, number) in tests {
        workdir.write(&format!("{folder}/{name}.in"), format!("{number}\n"));
        workdir.write(&format!("{folder}/{name}.ans"), format!("{}\n", 2 * number));
    }
}

/// Is right up to `most`, and beyond that one too high.
fn right_up_to(most: u32) -> String {
    format!("n = int(input())\nprint(2 * n + (n > {most}))\n")
}

fn puzzle(groups: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("puzzle.toml", format!("reference = \"right.py\"\ninput = \"n:1..1000\"\n{groups}"));
    write_tests(&workdir, "tests", &[("small/1", 3), ("small/2", 9), ("large/1", 50), ("large/2", 900)]);
    workdir.write("right.py", right_up_to(1000));
    workdir.write("most.py", right_up_to(100));
    workdir.write("tiny.py", right_up_to(5));
    workdir
}

#[test]
fn the_example_gets_its_expected_points_and_reports_them_by_groups() {
    let workdir = Workdir::new();
    workdir.link("examples").run("verify examples/puzzles/max-pair -o checked").exits(0).says("58 points, only small");
    assert_eq!(totals(&workdir, "checked"), ["100", "58", "56"]);
    assert!(workdir.read("checked/report.html").contains("Programs by groups"));
    let ran = workdir.run("run examples/puzzles/max-pair/few.py -o r").exits(1).says("small (30)  large (70)");
    assert!(ran.stdout.contains("30 AC") && ran.stdout.contains("28 WA") && !ran.stdout.contains("mean"), "{ran:?}");
    assert_eq!(column(&workdir.rows("r/cases.csv"), "points"), ["", "0", "0", "0", "30", "30"]);
}

#[test]
fn a_total_needs_all_its_tests_and_survives_shards_and_lost_rows() {
    let workdir = puzzle("[groups]\nsmall = 30\nlarge = { points = 70, score = \"sum\" }\n");
    let run = "run . --program most.py --program tiny.py";
    workdir.run(&format!("{run} --shard 1/2 -o one")).exits(1).says("only when all the problem's tests were judged");
    workdir.run(&format!("{run} --shard 2/2 -o two")).exits(1);
    workdir.run("merge one two -o whole").exits(1);
    workdir.run(&format!("{run} --rows none -o bare")).exits(1);
    assert_eq!(
        [totals(&workdir, "one"), totals(&workdir, "whole"), totals(&workdir, "bare")],
        [["", ""], ["65", "0"], ["65", "0"]]
    );
    workdir.run("compare whole").exits(1).says("Fail: tiny.py has 0 points, and most.py has 65.");
}

#[test]
fn verify_holds_programs_to_their_points_and_groups() {
    let workdir = puzzle(
        "[groups]\nsmall = 30\nlarge = 70\n[expect]\n\"most.py\" = [\"WA\"]\n\"tiny.py\" = 30\n\
         \"right.py\" = { groups = [\"small\"] }\n",
    );
    let ran = workdir.run("verify . -o r").exits(1).says("tiny.py should get 30 points, but gets 0");
    ran.says("right.py should get only small, but gets small and large").says("2 faults");
}

#[test]
fn generated_and_stored_tests_keep_to_the_bounds_of_their_group_and_of_those_that_include_it() {
    let workdir = puzzle("[groups]\nsmall = 30\nlarge = { points = 70, includes = [\"small\"], max = { n = 8 } }\n");
    workdir.run("validate .").exits(1).says("small/2.in: it passes the bounds of the group small").says("3 invalid");
    workdir.run("validate . tests/small").exits(1).says("1 invalid");
    workdir.run("verify . -o r").exits(1).says("passes the bounds of the group large");

    let workdir = puzzle("[groups]\nsmall = { points = 30, max = { n = 10 } }\nlarge = 70\n");
    workdir.shell("rm -r tests && puzzlefuzz gen . -n 3 --profile max -o tests/").exits(0);
    assert_eq!([workdir.read("tests/small/1.in"), workdir.read("tests/large/1.in")], ["10\n", "1000\n"]);
    workdir.shell("rm -r tests/small && puzzlefuzz gen . -n 4 --profile strong --time 2s -o tests/small/").exits(0);
    workdir.run("validate . tests/small").exits(0).says("0 invalid");
    workdir.run("gen . -n 1 --profile max --group small").exits(0).prints("case,input,answer\n1,[..]10[..],20\n");
    workdir.run("gen . -n 1 --group smal").exits(2).says("has no group \"smal\"");
}

#[test]
fn a_file_in_the_way_of_one_group_leaves_every_group_as_it_was() {
    let workdir = puzzle("[groups]\nsmall = { points = 30, max = { n = 100 } }\nlarge = 70\n");
    let listing = || workdir.shell("find tests -type f | sort | xargs cksum").stdout;
    for (stem, options) in [("1", ""), ("3", ""), ("3", "--profile strong --time 1s")] {
        workdir.shell("rm -r tests && puzzlefuzz gen . -n 2 -o tests/").exits(0);
        workdir.write(&format!("tests/large/{stem}.in"), "777\n");
        workdir.write(&format!("tests/large/{stem}.ans"), "1554\n");
        let before = listing();
        workdir.run(&format!("gen . -n 2 --seed 3 -o tests/ --force {options}")).exits(2).says("will not change it");
        assert_eq!(listing(), before);
    }
}

#[test]
fn a_faulty_table_of_groups_is_refused_with_its_place() {
    for (groups, message) in [
        ("[groups]\nsmall = -1", "line 4, column 9: points cannot be negative"),
        ("[groups]\nsmall = { point = 3 }", "unknown key \"point\""),
        ("[groups]\nsmall = { points = 3, includes = [\"big\"] }", "there is no group \"big\""),
        ("[groups]\na = { points = 3, includes = \"b\" }\nb = { points = 3, includes = \"a\" }", "includes itself"),
        ("[groups]\nsmall = { points = 3, max = { m = 1 } }", "no variable \"m\""),
        ("[groups]\nsmall = 3\ntime_limit = \"1s\"", "must stand above [groups]"),
        ("[expect]\n\"most.py\" = 30", "there is no [groups]"),
        ("objective = \"max\"\n[groups]\nsmall = 3", "remove either objective or groups"),
    ] {
        puzzle(groups).run("list .").exits(2).says(message);
    }
}

/// Each gives half for an output that is one too high.
const CHECKERS: [(&str, &str); 4] = [
    ("cms", "print(0.5 if off == 1 else float(off == 0))"),
    ("percent", "if off == 1: print('partially correct (50) near', file=sys.stderr); sys.exit(50)\nsys.exit(off != 0)"),
    ("share", "if off == 1: print('points 0.5 near', file=sys.stderr); sys.exit(7)\nsys.exit(off != 0)"),
    ("of answer", "if off not in (0, 1): sys.exit(1)\nprint('points', 8 - 4 * off, file=sys.stderr); sys.exit(7)"),
];

fn checker(name: &str, ending: &str) -> String {
    let output = if name == "cms" { 3 } else { 2 };
    format!(
        "import sys\nn = int(open(sys.argv[1]).read())\ngot = open(sys.argv[{output}]).read().strip()\n\
         off = int(got) - 2 * n if got.isdigit() else 9\n{ending}\n"
    )
}

#[test]
fn partial_credit_of_each_kind_of_checker_counts_and_is_exported() {
    for (name, ending) in CHECKERS {
        let workdir = puzzle(
            "checker = \"check.py\"\n[groups]\nsmall = 30\nlarge = { points = 70, score = \"min\", includes = \"small\" }\n\
             [expect]\n\"right.py\" = \"AC\"\n\"tiny.py\" = 35\n",
        );
        workdir.write("check.py", checker(name, ending));
        workdir.run("run . --program most.py --program tiny.py -o r").exits(1);
        assert_eq!(totals(&workdir, "r"), ["65", "35"], "{name}");
        let version = match name {
            "percent" => "2025-09",
            "of answer" => "legacy",
            _ => continue,
        };
        // The new package has given each solution the same points, or that would be left out.
        workdir.run(&format!("export . -o out --package-format {version}")).exits(0).says("2 solutions");
        assert_eq!(workdir.list("out/submissions/partially_accepted"), ["tiny.py"], "{name}");
    }
}

fn kattis(metadata: &str, files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("k/problem.yaml", metadata);
    write_tests(
        &workdir,
        "k/data",
        &[("sample/1", 500), ("secret/a/1", 3), ("secret/a/2", 9), ("secret/b/1", 50), ("secret/b/2", 900)],
    );
    workdir.script("k/input_validators/any/run", "exit 42");
    workdir.write("k/submissions/accepted/right.py", right_up_to(1000));
    workdir.write("k/submissions/partially_accepted/most.py", right_up_to(100));
    files.iter().for_each(|(name, text)| workdir.write(&format!("k/{name}"), text));
    workdir
}

const LEGACY_GROUPS: [(&str, &str); 4] = [
    ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100\n"),
    ("data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted\n"),
    ("data/secret/a/testdata.yaml", "on_reject: break\ngrader_flags: min\naccept_score: 30\n"),
    ("data/secret/b/testdata.yaml", "grader_flags: avg\naccept_score: 70\nreject_score: 10\n"),
];

#[test]
fn a_legacy_package_is_scored_by_its_flags_and_keeps_them_in_export() {
    let workdir = kattis("type: scoring\n", &LEGACY_GROUPS);
    workdir.run("verify k -o r").exits(0);
    assert_eq!(workdir.json("r/run.json")["verification"]["programs"][1]["verdict"], "AC");
    workdir.run("export k -o out").exits(0);
    workdir.run("verify out -o again").exits(0);
    assert_eq!([totals(&workdir, "r"), totals(&workdir, "again")], [["100", "70"]; 2]);
    workdir.run("export k -o new --package-format 2025-09").exits(2).says("the group secret/b has its own way");

    workdir.write("k/submissions/partially_accepted/all.py", right_up_to(1000));
    workdir.write(
        "k/submissions/partially_accepted/tagged.py",
        format!("# @EXPECTED_GRADES@ AC AC\n{}", right_up_to(100)),
    );
    workdir.write("k/submissions/partially_accepted/stale.py", format!("# @EXPECTED_GRADES@ WA\n{}", right_up_to(100)));
    workdir.write("k/submissions/wrong_answer/some.py", right_up_to(10));
    let ran = workdir
        .run("verify k -o faulty")
        .exits(1)
        .says("all.py should get partial points, but gets all 100")
        .says("stale.py is ignored")
        .says("3 faults");
    ran.says("tagged.py should get AC AC, but gets AC WA")
        .says("some.py should get an overall failure, but gets AC with 40");
}

#[test]
fn points_past_the_range_of_a_group_and_an_unknown_license_are_faults() {
    let narrow = ("data/secret/a/testdata.yaml", "grader_flags: sum\naccept_score: 15\nrange: 0 20\n");
    let workdir = kattis("type: scoring\nlicense: mine\n", &[&LEGACY_GROUPS[..], &[narrow]].concat());
    let ran = workdir.run("verify k -o r").exits(1).says("30 points in data/secret/a, whose range ends at 20");
    ran.says("license is \"mine\"");
}

#[test]
fn a_legacy_package_may_have_its_own_grader_and_scores() {
    let grader = "import sys\nprint('AC', sum(float(line.split()[1]) for line in sys.stdin) * int(sys.argv[1]))\n";
    let custom =
        [("data/secret/b/testdata.yaml", "grading: custom\ngrader_flags: '3'\n"), ("graders/times.py", grader)];
    let workdir = kattis("type: scoring\nvalidation: custom score\n", &[&LEGACY_GROUPS[..3], &custom].concat());
    workdir.script(
        "k/output_validators/check/run",
        "read got; read right < $2; [ \"$got\" = $right ] || exit 43; echo 2.5 > $3/score.txt; exit 42",
    );
    workdir.run("run k --program k/submissions -o r").exits(1);
    assert_eq!(totals(&workdir, "r"), ["17.5", "10"]);
    workdir.run("report r -o page.html").exits(0);
    assert!(workdir.read("page.html").contains("<b>17.5</b>"));
    workdir.run("export k -o out").exits(0).says("2 solutions");
}

#[test]
fn a_package_of_2025_has_requirements_and_expected_scores() {
    let files = [
        ("data/secret/a/test_group.yaml", "max_score: 40\n"),
        ("data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: sum\nrequire_pass: secret/a\n"),
        (
            "submissions/submissions.yaml",
            "partially_accepted/most.py:\n  score: [60, 70]\n  secret/b:\n    score: 31\n",
        ),
    ];
    let workdir = kattis("problem_format_version: 2025-09\ntype: scoring\nlimits:\n  time_limit: 2\n", &files);
    workdir.write("gap.py", "n = int(input())\nprint(2 * n + (n == 9))\n");
    workdir.run("run k --program k/submissions --program gap.py -o r").exits(1).says("skipped");
    assert_eq!(totals(&workdir, "r"), ["100", "70", "0"]);
    workdir.run("verify k -o v").exits(1).says("should get 31 points in secret/b, but gets 30").says("1 fault");
}

#[test]
fn a_secret_test_with_the_name_of_a_sample_is_not_exported_as_one() {
    let workdir = puzzle("[groups]\nsmall = 30\nlarge = 70\n");
    write_tests(&workdir, "samples", &[("1", 4)]);
    write_tests(&workdir, "tests", &[("1", 777)]);
    workdir.run("export puzzle.toml -o out").exits(0);
    let samples = workdir.list("out/data/sample");
    let inputs = samples.iter().filter(|name| name.ends_with(".in"));
    assert_eq!(Vec::from_iter(inputs.map(|name| workdir.read(&format!("out/data/sample/{name}")))), ["4\n"]);
}

#[test]
fn a_polygon_group_that_depends_on_another_is_exported_with_the_flags_of_each() {
    let workdir = Workdir::new();
    workdir.write(
        "p/problem.xml",
        "<problem><judging><testset name='tests'><input-path-pattern>tests/%d.in</input-path-pattern>\
         <answer-path-pattern>tests/%d.ans</answer-path-pattern><tests><test group='a' points='30'/>\
         <test group='b' points='70'/></tests><groups><group name='a' points-policy='complete-group'/>\
         <group name='b' points-policy='complete-group'><dependencies><dependency group='a'/></dependencies></group>\
         </groups></testset></judging><assets><validators><validator><source path='v.py' type='python.3'/></validator>\
         </validators><solutions><solution tag='main'><source path='m.py' type='python.3'/></solution></solutions>\
         </assets></problem>",
    );
    write_tests(&workdir, "p/tests", &[("1", 3), ("2", 900)]);
    workdir.write("p/v.py", "import sys\nsys.exit((int(input()) > 10) != ('b' in sys.argv))\n");
    workdir.write("p/m.py", right_up_to(1000));
    workdir.script("gap", "read n; echo $((2 * n + (n == 3)))");
    workdir.run("export p -o out").exits(0);
    workdir.run("verify out -o checked").exits(0);
    workdir.run("run out --program gap --program p/m.py -o r").exits(1);
    assert_eq!(totals(&workdir, "r"), ["0", "100"]);
}

#[test]
fn polygon_gives_points_by_its_policies_and_dependencies() {
    let workdir = Workdir::new();
    let tests = [("a", 10), ("a", 20), ("b", 30), ("b", 40)]
        .map(|(group, points)| format!("<test group=\"{group}\" points=\"{points}.0\"/>"));
    workdir.write(
        "p/problem.xml",
        format!(
            "<problem><judging><testset name=\"tests\"><input-path-pattern>tests/%d.in</input-path-pattern>\
             <answer-path-pattern>tests/%d.ans</answer-path-pattern><tests>{}</tests><groups>\
             <group name=\"a\" points-policy=\"complete-group\"/><group name=\"b\" points-policy=\"each-test\">\
             <dependencies><dependency group=\"a\"/></dependencies></group></groups></testset></judging></problem>",
            tests.concat()
        ),
    );
    write_tests(&workdir, "p/tests", &[("1", 3), ("2", 9), ("3", 50), ("4", 900)]);
    workdir.script("right", DOUBLE);
    workdir.script("most", "read n; echo $((2 * n + (n > 100)))");
    workdir.script("gap", "read n; echo $((2 * n + (n == 9)))");
    workdir.run("run p --program right --program most --program gap -o r").exits(1);
    assert_eq!(totals(&workdir, "r"), ["100", "60", "0"]);

    // Other cases give nothing, though they have the names of tests.
    write_tests(&workdir, "others", &[("a/1", 1), ("a/2", 2), ("b/3", 3), ("b/4", 4)]);
    workdir.run("run p --program right --corpus others -o other").exits(0);
    assert_eq!(totals(&workdir, "other"), [""]);
    assert_eq!(column(&workdir.rows("other/cases.csv"), "points"), [""; 4]);
}
