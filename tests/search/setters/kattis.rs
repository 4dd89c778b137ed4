//! `verify` and `export` on Kattis packages. tests/python/test_packages.py holds them against the judges' own tools.

use crate::common::{Workdir, has_tools};

const NEW: &str = "problem_format_version: 2025-09\nname: Twice\n";
const TWICE: &str = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }\n";
/// It takes the bound as its flag.
const AT_MOST: &str = "#!/bin/sh\nread n; [ $n -le ${1:-9} ] && exit 42; exit 43\n";

/// A healthy package `p`, with these files added or replaced.
fn package(files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    let usual = [
        ("problem.yaml", "name: Twice\n"),
        ("data/secret/a/1.in", "4\n"),
        ("data/secret/a/1.ans", "8\n"),
        ("input_validators/grammar.ctd", "INT(1, 9) NEWLINE\n"),
        ("submissions/accepted/twice.c", TWICE),
    ];
    usual.iter().chain(files).for_each(|(name, text)| workdir.write(&format!("p/{name}"), text));
    workdir
}

#[test]
fn each_fault_of_a_package_is_named() {
    if !has_tools(&["gcc"]) {
        return;
    }
    for (files, fault) in [
        (&[("problem.yaml", "lisence: cc0\n")][..], "unknown key \"lisence\""),
        (&[("problem.yaml", "memory: 512\n")], "it belongs under limits"),
        (&[("problem.yaml", NEW), ("data/secret/test_group.yaml", "input_validator_flags: 1\n")], "only the legacy"),
        (&[("data/secret/2.in", "5\n")], "secret/2 has no .ans file"),
        (&[("data/secret/2.ans", "5\n")], "an answer with no test"),
        (&[("data/secret/a/1.in", "4\r\n")], "invalid test"),
        (&[("data/secret/a/1.in", "4")], "invalid test"),
        (&[("data/secret/a/1.in", "\u{feff}4\n")], "invalid test"),
        (&[("problem.yaml", "validator_flags: space_change_sensitive\n"), ("data/secret/a/1.ans", "8")], "gets WA"),
        (&[("problem.yaml", NEW), ("data/invalid_input/1.in", "5\n")], "no validator rejects invalid_input/1"),
        (&[("submissions/mixed/a.c", &format!("// @EXPECTED_RESULTS@: TIMELIMIT\n{TWICE}"))], "should get TLE"),
    ] {
        package(files).run("verify p -o r").exits(1).says(fault);
    }
}

#[test]
fn a_shared_test_is_checked_under_the_flags_of_each_group() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = package(&[
        ("input_validators/bound/run", &AT_MOST.replace('\n', "\r\n")),
        ("data/secret/a/testdata.yaml", "input_validator_flags: 5\n"),
        ("data/secret/b/1.in", "4\n"),
        ("data/secret/b/1.ans", "8\n"),
    ]);
    assert!(!workdir.run("verify p -o r").exits(0).says("2 valid tests").messages().contains("repeats"));
    workdir.write("p/data/secret/b/testdata.yaml", "input_validator_flags: 3\n");
    workdir.run("verify p -o r --force").exits(1).says("b/1.in: the validator rejects it").says("1 valid test ");
    workdir.run("validate p p/./data/secret/b").exits(1).says("1 invalid");
}

#[test]
fn nothing_is_vouched_for_that_was_not_checked() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = package(&[("submissions/accepted/a.zig", "")]);
    workdir.run("verify p -o r").exits(3).says("Undecided: ").says("left out accepted/a.zig");
    assert_eq!(workdir.json("r/run.json")["assumption"], "left_out");
    workdir.shell("rm -r p/input_validators p/submissions/accepted/a.zig").exits(0);
    workdir.run("verify p -o r --force").exits(0).says("no validator has seen the tests").says("in 1 test and");
}

#[test]
fn a_folder_is_built_as_units_beside_its_data() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let main = "#include <stdio.h>\nstatic int own = 1;\nint factor(void);\n\
                int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", own * n * factor()); }\n";
    let other = "#include <stdio.h>\nstatic int own;\n\
                 int factor(void) { fscanf(fopen(\"factor.txt\", \"r\"), \"%d\", &own); return own; }\n";
    let workdir = package(&[
        ("submissions/accepted/parts/main.c", main),
        ("submissions/accepted/parts/other.c", other),
        ("submissions/accepted/parts/factor.txt", "2\n"),
        ("submissions/accepted/.draft.c", "no program"),
        ("data/secret/a/2 copy.in", "no test"),
    ]);
    workdir.run("verify p -o r").exits(0).says("Pass: no faults in 1 valid test and 2 programs");
    workdir.shell("puzzlefuzz export p -o q && puzzlefuzz verify q -o s").exits(0).says("2 programs");
    assert_eq!(workdir.list("q/submissions/accepted"), ["parts", "twice.c"]);
    assert_eq!(workdir.list("q/data/secret/a"), ["1.ans", "1.in"]);
}

#[test]
fn one_limit_is_derived_by_the_packages_own_rule() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let taking = |seconds: f64| {
        let wait = format!("while (clock() < {seconds} * CLOCKS_PER_SEC) {{}} int n;");
        format!("#include <time.h>\n{}", TWICE.replace("int n;", &wait))
    };
    let limits = "limits: {time_resolution: 0.5, time_multipliers: {ac_to_time_limit: 4}}\n";
    let workdir = package(&[
        ("problem.yaml", &format!("{NEW}{limits}")),
        ("submissions/accepted/timed.c", &taking(0.15)),
        ("submissions/accepted/narrow.c", &taking(0.3)),
        ("submissions/submissions.yaml", "accepted/narrow.c:\n  use_for_time_limit: false\n"),
    ]);
    workdir.run("verify p -o r").exits(0).says("Proposed time limit: 1 s for every language");
}

#[test]
fn what_a_small_package_can_grow_into_is_limited() {
    let constant = format!("{NEW}constants:\n  a: {}\n", "x".repeat(100_000));
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    let aliases = format!("a0: &a0 [x]\n{}", String::from_iter(levels));
    let flags = format!("input_validator_flags: {}\n", "x ".repeat(40_000));
    for (files, limit) in [
        (&[("problem.yaml", &*constant), ("submissions/accepted/twice.c", &"{{a}}".repeat(10_000))][..], "16 MiB"),
        (&[("problem.yaml", &aliases)], "8 MiB"),
        (&[("data/testdata.yaml", &flags)], "64 KiB"),
    ] {
        package(files).run("list p").exits(2).says(limit);
    }
}

#[test]
fn a_link_out_of_a_package_may_lead_only_to_a_source_or_a_test() {
    let workdir = package(&[]);
    workdir.write("shared.in", "4\n");
    workdir.write("notes.txt", "4\n");
    workdir.shell("ln -sf $PWD/shared.in p/data/secret/a/1.in && puzzlefuzz validate p").exits(0);
    workdir.shell("ln -sf $PWD/notes.txt p/data/secret/a/1.in && puzzlefuzz list p").exits(2).says("a link out of");
}
