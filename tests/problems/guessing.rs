//! Problems with no format: a guess from their samples, and validators in reverse.

use std::collections::HashSet;

use serde_json::Value;

use crate::common::{Workdir, has_tools};

const REFERENCE: &str = "n = int(input())\nprint(max(map(int, input().split())))\n";
const FORGETS_THE_LAST: &str = "n = int(input())\na = list(map(int, input().split()))\nprint(max(a[:2] + a[:-1]))\n";

/// As much of testlib as the validator below and the shim need.
const TESTLIB: &str = r#"#pragma once
#include <cstdio>
#include <cstdlib>
#include <string>
enum TResult { _fail };
struct pattern {
    pattern(std::string) {}
    std::string src() const { return ""; }
    bool matches(const std::string&) const { return true; }
};
static struct { int readEofCount; } testlibFinalizeGuard;
inline void ensuref(bool holds, const char*, ...) { if (!holds) std::exit(3); }
static struct InStream {
    int readInt(int low, int high, const char*) {
        int value;
        ensuref(std::scanf("%d", &value) == 1 && low <= value && value <= high, "");
        return value;
    }
    void readSpace() { ensuref(std::getchar() == ' ', ""); }
    void readEoln() { ensuref(std::getchar() == '\n', ""); }
    void readEof() { ensuref(std::getchar() == EOF, ""); }
} inf;
"#;
const TESTLIB_VALIDATOR: &str = r#"#include "testlib.h"
int main() {
    int n = inf.readInt(2, 300, "n"), sum = 0;
    inf.readEoln();
    for (int i = 0; i < n; i++) {
        sum += inf.readInt(5, 1000, "a_i");
        if (i + 1 < n) inf.readSpace();
        else inf.readEoln();
    }
    ensuref(sum % 10 == 0, "the sum is %d", sum);
    inf.readEof();
}
"#;

/// The same for Kattis's header, which has `main` and no include guard.
const KATTIS: &str = r#"#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>
typedef long long IntType;
void run();
namespace IO {
IntType Int(IntType low, IntType high) {
    IntType value;
    if (std::scanf("%lld", &value) != 1 || value < low || value > high) _Exit(43);
    return value;
}
void Space() { if (std::getchar() != ' ') _Exit(43); }
void Endl() { if (std::getchar() != '\n') _Exit(43); }
}
using namespace IO;
int main() { run(); _Exit(std::getchar() == EOF ? 42 : 43); }
"#;
const KATTIS_VALIDATOR: &str = r#"#include "validator.h"
void run() {
    int n = Int(2, 300), sum = 0;
    Endl();
    for (int i = 0; i < n; i++) {
        sum += IO::Int(5, 1000);
        i + 1 < n ? Space() : Endl();
    }
    assert(sum % 10 == 0);
}
"#;
const SCRIPT: &str = "INT(2, 300, n) NEWLINE SET(sum = 0) REP(n, SPACE) INT(5, 1000, a) SET(sum = sum + a) END NEWLINE ASSERT(sum % 10 == 0)";

fn problem(keys: &str, files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("p/puzzle.toml", format!("name = 'p'\nreference = 'reference.py'\n{keys}\n"));
    workdir.write("p/reference.py", REFERENCE);
    workdir.write("wrong.py", FORGETS_THE_LAST);
    files.iter().for_each(|(name, text)| workdir.write(&format!("p/{name}"), text));
    workdir
}

fn with_samples() -> Workdir {
    let inputs = [("samples/1.in", "3\n9 4 4\n"), ("samples/2.in", "5\n1 70 8 1 30\n")];
    problem("", &[inputs[0], inputs[1], ("samples/1.ans", "9\n"), ("samples/2.ans", "70\n")])
}

fn stress(workdir: &Workdir, status: i32) -> Value {
    serde_json::from_str(&workdir.run("stress p wrong.py --json -n 60").exits(status).stdout).unwrap()
}

fn numbers(case: &str) -> Vec<i64> {
    case.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[test]
fn samples_alone_give_a_shrunk_counterexample_that_is_called_guessed() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = with_samples();
    let found = stress(&workdir, 3);
    assert_eq!((&found["input"], &found["validity"]), (&"3\n1 1 2\n".into(), &"guessed".into()));
    workdir.run("stress p wrong.py").exits(3).says("format was guessed").says("a:1..100 * n");
}

#[test]
fn a_value_of_zero_is_tried_past_the_guess() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = with_samples();
    workdir.write("wrong.py", REFERENCE.replace("split())))", "split())) or -1)"));
    workdir.run("stress p wrong.py -n 400").exits(3).says("past the guessed bounds");
    assert_eq!(numbers(&workdir.read("beyond-guess.in")), [1, 0]);
}

#[test]
fn another_list_for_a_sample_is_undecided_and_another_number_fails() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("1.in", "9\n");
    workdir.write("1.ans", "7 1 1\n");
    workdir.write("brute.py", "print(int(input()) - 2, 1, 1)\n");
    workdir.write("other.py", "print(int(input()) - 4, 2, 2)\n");
    workdir.write("short.py", "print(input())\n");
    workdir.run("stress other.py -n 3").exits(3).says("--checker");
    workdir.run("stress other.py -n 3 --compare tokens --force").exits(1);
    workdir.run("stress short.py -n 3 --force").exits(1);
}

#[test]
fn a_reference_that_hangs_on_guesses_leaves_time_for_others() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = with_samples();
    workdir.write(
        "p/reference.py",
        "n = int(input())\na = list(map(int, input().split()))\nwhile set(a) == {1}: pass\nprint(max(a))\n",
    );
    workdir.write("wrong.py", REFERENCE);
    let run = workdir.run("stress p wrong.py -n 12 --json").exits(0);
    assert!(!run.stderr.contains("passed its limit"), "{}", run.stderr);
}

#[test]
fn generated_cases_reach_the_bounds_of_the_guess_that_is_shown() {
    let workdir = problem("", &[("samples/1.in", "3\n1 2 3\n"), ("samples/1.ans", "3\n")]);
    workdir.run("gen p -n 1 --profile max -o largest/").exits(0).says("n:1..100");
    assert_eq!(numbers(&workdir.read("largest/1.in"))[0], 100);
    workdir.run("gen p -n 12 -o mixed/").exits(0);
    let mut values = (1..=12).flat_map(|index| numbers(&workdir.read(&format!("mixed/{index}.in"))));
    assert!(values.any(|value| value > 10));
}

#[test]
fn a_guessed_case_that_crashes_the_reference_is_no_finding() {
    if !has_tools(&["python3"]) {
        return;
    }
    let (workdir, picky) = (with_samples(), REFERENCE.replace("\nprint", "\nassert n % 2\nprint"));
    workdir.write("p/reference.py", &picky);
    workdir.write("wrong.py", picky);
    assert_eq!(stress(&workdir, 0)["cases_tried"], 60);
}

#[test]
fn a_wrong_answer_past_the_guessed_bounds_is_undecided() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = with_samples();
    workdir.write("wrong.py", REFERENCE.replace("split())))", "split())) % 65536)"));
    let run = workdir.run("stress p wrong.py --json -n 400 --shrink-time 2m").exits(3).says("past the guessed bounds");
    let json: Value = serde_json::from_str(&run.stdout).unwrap();
    let (beyond, saved) = (&json["beyond_guess"], workdir.read("beyond-guess.in"));
    assert_eq!((&json["found"], &json["cases_tried"]), (&false.into(), &400.into()));
    assert_eq!((&beyond["expected"], &beyond["got"]), (&"65536".into(), &"0".into()));
    assert_eq!((&beyond["input"], numbers(&saved)), (&saved.as_str().into(), vec![1, 65536]));
}

#[test]
fn samples_with_long_decimals_bring_a_tolerance() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("1.in", "3\n");
    workdir.write("1.ans", "0.333333333\n");
    workdir.write("brute.py", "print(1 / int(input()))\n");
    workdir.write("sol.py", "print('%.8f' % (1 / int(input())))\n");
    workdir.write("rough.py", "print('%.3f' % (1 / int(input())))\n");
    workdir.run("stress sol.py -n 9").exits(0).says("compared as float:1e-6");
    workdir.run("stress rough.py -n 9 -o out").exits(3).says("no comparison is stated");
    workdir.run("stress sol.py -n 9 --compare tokens").exits(2).says("contradicts");
    workdir.run("init sol.py").exits(0);
    assert!(workdir.read("puzzle.toml").contains("compare = \"float:1e-6\""));
}

#[test]
#[ignore = "slow"]
fn each_kind_of_validator_alone_gives_valid_cases_and_counterexamples() {
    if !has_tools(&["python3", "g++"]) {
        return;
    }
    for workdir in [
        problem("validator = 'v.cpp'", &[("v.cpp", TESTLIB_VALIDATOR), ("testlib.h", TESTLIB)]),
        problem("validator = 'v.cpp'\nconvention = 'kattis'", &[("v.cpp", KATTIS_VALIDATOR), ("validator.h", KATTIS)]),
        problem("validator = 'v.ctd'", &[("v.ctd", SCRIPT)]),
    ] {
        let is_valid = |case: &[i64]| {
            let (count, values) = (case[0], &case[1..]);
            count == values.len() as i64
                && values.iter().all(|value| (5..=1000).contains(value))
                && values.iter().sum::<i64>() % 10 == 0
        };
        workdir.run("gen p -n 20 -o cases/").exits(0);
        let names = workdir.list("cases").into_iter().filter(|name| name.ends_with(".in"));
        let cases: HashSet<_> = names.map(|name| numbers(&workdir.read(&format!("cases/{name}")))).collect();
        assert!(cases.len() >= 15 && cases.iter().all(|case| is_valid(case)), "{cases:?}");

        let found = stress(&workdir, 1);
        let case = numbers(found["input"].as_str().unwrap());
        assert!(is_valid(&case) && case[0] == 3 && found["validity"] == "checked", "{found}");
    }
}

#[test]
fn valid_cases_come_where_the_guess_has_the_wrong_structure() {
    if !has_tools(&["python3"]) {
        return;
    }
    // Three lines of three numbers look like a list, but the last line must stay as it is.
    let workdir = Workdir::new();
    workdir.write("puzzle.toml", "validator = 'valid.py'");
    workdir.write("valid.py", "assert open(0).read().endswith('\\n70 3 41\\n')");
    workdir.write("samples/1.in", "11 13 17\n5 2 4\n70 3 41\n");
    let cases = workdir.run("gen . -n 5 --unique").exits(0);
    assert_eq!(cases.stdout.matches("70 3 41").count(), 5, "{}", cases.stdout);
}

#[test]
fn a_validator_that_cannot_be_reversed_still_gives_cases_far_from_the_samples() {
    let validator = "read a b; read c d; read e f\n\
        [ $a -ne $c ] && [ $b -ne $d ] && [ $e -ge 1 ] && [ $f -ge 1 ] || exit 1\n\
        for x in $a $b $c $d $e $f; do [ ${x#-} -le 1000 ] || exit 1; done";
    let statement = "## Input\n\n```\na b\nc d\ne f\n```\n\n## Constraints\n\n- $-1000 \\le a, b, c, d \\le 1000$\n\
        - $1 \\le e, f \\le 1000$\n\n## Output\n\nPrint it.\n";
    for has_statement in [false, true] {
        let workdir = Workdir::new();
        workdir.script("validator", validator);
        workdir.write("1.in", "-1 1\n-2 2\n6 6\n");
        workdir.write("2.in", "0 1\n2 3\n6 3\n");
        if has_statement {
            workdir.write("statement.md", statement);
        }
        let rows = workdir.run("gen . -n 20").exits(0).rows();
        let second = |row: &str| row.split([' ', '\\']).nth(1).unwrap().parse::<i64>().unwrap();
        assert!(rows.iter().any(|row| second(&row["input"]) < -100), "{rows:?}");
    }
}
