//! Which stored cases `verify`, `export` and `gen` take, and as what.

use crate::common::{Workdir, has_tools};

/// The reference hangs above 10, as a brute force would.
fn doubling(files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    let puzzle = "input = 'n:1..20'\nreference = 'ref.c'\nreference_time_limit = '50ms'\n[expect]\n'fast.py' = 'AC'";
    let reference =
        "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); if (n > 10) for (;;); printf(\"%d\\n\", 2 * n); }";
    let programs = [("ref.c", reference), ("fast.py", "print(2 * int(input()))")];
    let tests = [("tests/1.in", "1\n"), ("tests/1.ans", "2\n"), ("tests/2.in", "10\n"), ("tests/2.ans", "20\n")];
    [("puzzle.toml", puzzle)]
        .iter()
        .chain(&programs)
        .chain(&tests)
        .chain(files)
        .for_each(|(name, text)| workdir.write(name, text));
    workdir
}

#[test]
fn tests_that_stand_in_for_samples_stay_secret() {
    if !has_tools(&["python3", "gcc"]) {
        return;
    }
    let workdir = doubling(&[]);
    workdir.run("export puzzle.toml --corpus tests -o pkg").exits(0);
    assert_eq!(
        [workdir.list("pkg/data/sample"), workdir.list("pkg/data/secret")],
        [["1.ans", "1.in"], ["2.ans", "2.in"]]
    );
}

#[test]
fn verify_skips_no_sample_and_no_test() {
    if !has_tools(&["python3", "gcc"]) {
        return;
    }
    let wrong_sample = [("samples/a.in", "1\n"), ("samples/a.ans", "3\n")];
    doubling(&wrong_sample).run("verify puzzle.toml --corpus tests -o r").exits(1).says("sample/a");
    let wrong_test = [("samples/a.in", "1\n"), ("samples/a.ans", "2\n"), ("tests/2.ans", "21\n")];
    doubling(&wrong_test).run("verify puzzle.toml -o r").exits(1).says("tests/2");
}

#[test]
fn an_accepted_solution_answers_a_test_that_is_too_large_for_the_reference() {
    if !has_tools(&["python3", "gcc"]) {
        return;
    }
    let workdir = doubling(&[("big/3.in", "20\n"), ("big/3.ans", "41\n")]);
    workdir.run("validate puzzle.toml big").exits(1).says("expected 40");
}

#[test]
fn a_demand_for_full_points_is_an_accepted_solution_and_one_for_less_a_wrong_one() {
    if !has_tools(&["python3", "gcc"]) {
        return;
    }
    let puzzle = "input = 'n:1..20'\nreference = 'fast.py'\n[groups]\nsmall = 30\nlarge = 70\n[expect]\n'part.py' = 30\n'bad.py' = 100";
    let workdir = doubling(&[
        ("puzzle.toml", puzzle),
        ("part.py", "print(2)"),
        ("bad.py", "print(0)"),
        ("tests/small/1.in", "1\n"),
        ("tests/large/1.in", "20\n"),
    ]);
    workdir.run("grade puzzle.toml --corpus tests/large").says("part.py");
    workdir.run("verify puzzle.toml --corpus tests/small -o r").exits(1).says("bad.py");
}
