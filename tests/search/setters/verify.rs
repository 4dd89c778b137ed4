use super::puzzle;
use crate::common::has_tools;

pub const HARD: &str = "big,4 1000000000 1000000000 1000000000 -1,3000000000\n";

#[test]
fn a_healthy_problem_passes_and_gets_a_time_limit_and_a_grid() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("[expect]\n'narrow.c' = 'WA'\n'slow.c' = 'TLE'");
    workdir
        .run("verify p.toml --corpus tests.csv -o weak")
        .exits(1)
        .says("slow.c should get TLE, but passes every test");
    workdir.write("tests.csv", workdir.read("tests.csv") + HARD);
    let told = workdir
        .run("verify p.toml --corpus tests.csv -o r")
        .exits(0)
        .says("Pass: no faults in 4 valid tests and 3 programs");
    told.says("Proposed time limit: ").says("(slow.c on test big): a margin of");
    let page = workdir.read("r/report.html");
    assert!(page.contains("No faults") && page.contains("title=\"big: WA, ") && page.contains("title=\"big: TLE, "));
    assert!(page.contains("as expected") && !page.contains("Failing cases") && !page.contains(">score<"));
    assert_eq!(workdir.rows("r/cases.csv").len(), 12);
    assert_eq!(workdir.run("report r -o -").exits(0).stdout, page);
}

#[test]
fn each_fault_is_named() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("checker = 'lax.c'\n[expect]\n'narrow.c' = 'TLE'");
    // It takes an output that it cannot read for right.
    let checker = "#include <stdio.h>\nint main(int c, char **v) { long long a, b; fscanf(fopen(v[3], \"r\"), \"%lld\", &b);\n\
        return fscanf(fopen(v[2], \"r\"), \"%lld\", &a) == 1 && a != b; }";
    workdir.write("lax.c", checker);
    workdir.write("tests.csv", workdir.read("tests.csv") + HARD + "bad,2 1,1\noff,1 9,8\n");
    let told = workdir.run("verify p.toml --corpus tests.csv -o r").exits(1);
    let told = told.says("narrow.c should get TLE, but gets WA on test big").says("invalid test: tests.csv: line 6");
    told.says("the stored answer of test off is wrong").says("accepts an empty output").says("accepts garbled text");
    workdir.run("verify p.toml").exits(2).says("--corpus");
}
