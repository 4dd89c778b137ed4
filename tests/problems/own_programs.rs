//! A puzzle's reference, generator, validator and checker, working and broken.

use crate::commands::puzzle;
use crate::common::{Workdir, column, has_tools};

const ARRAY: &str = "input = '''\nn:1..50\na:1..100 * n\n'''";
/// Wrong whenever some value is over 60.
const WRONG: &str = "text = open(0).read()\nprint('no' if max(map(int, text.split()[1:])) > 60 else text)\n";
const GENERATOR: &str = "import random, sys\nrandom.seed(sys.argv[1])\nn = random.randint(20, 50)\n\
                         print(n)\nprint(*random.choices(range(1, 101), k=n))\n";

fn shrunk_input(workdir: &Workdir) -> String {
    workdir.write("wrong.py", WRONG);
    let ran = workdir.run("stress p wrong.py --json --time 5m").exits(1);
    serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["input"].as_str().unwrap().trim_end().to_owned()
}

#[test]
fn a_validator_filters_generated_shrunk_listed_and_stored_cases() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = puzzle(&format!("{ARRAY}\nvalidator = 'v.py'"));
    workdir.write("p/v.py", "n = int(input())\nassert n % 3 == 0, 'n must be a multiple of 3'\n");
    let rows = workdir.run("gen p -n 10").exits(0).rows();
    assert!(column(&rows, "input").iter().all(|input| input.split(' ').count() % 3 == 1));
    assert_eq!(workdir.run("gen p --all --max n=3 --max a=2").exits(0).rows().len(), 8);
    let shrunk = shrunk_input(&workdir);
    assert!(["3\n1 1 61", "3\n1 61 1", "3\n61 1 1"].contains(&shrunk.as_str()), "{shrunk}");
    workdir.write("two.in", "2\n1 1\n");
    workdir.run("validate p two.in").exits(1).says("n must be a multiple of 3");
}

#[test]
#[ignore = "slow"]
fn the_max_profile_warns_when_it_falls_far_short_of_the_limits() {
    if !has_tools(&["python3"]) {
        return;
    }
    let (warning, long) = ("most cases of the max profile", "input = '''\nn:1..2000\na:1..100 * n\n'''");
    let workdir = puzzle(&format!("{long}\nvalidator = 'v.py'"));
    workdir.write("p/v.py", "assert int(input()) <= 300\n");
    workdir.run("gen p -n 3 --profile max").exits(0).says(warning);
    workdir.run("run p -n 3 --profile max").exits(0).says(warning);
    for quiet in ["gen p -n 20", "gen p -n 3 --profile max --max n=300"] {
        assert!(!workdir.run(quiet).exits(0).stderr.contains(warning), "{quiet}");
    }
    // Only a hundred values can differ, which the generator finds out by failing.
    let crowded = "input = '''\nn:1..2000\na:1..100 * n\nwhere a[i] != a[j] for i in 1..n for j in 1..i-1\n'''";
    puzzle(crowded).run("gen p -n 3 --profile max").exits(0).says(warning);
    assert!(!puzzle(long).run("gen p -n 20 --profile max").exits(0).stderr.contains(warning));
}

#[test]
fn a_failed_assert_in_c_is_a_rejection() {
    if has_tools(&["g++"]) {
        let workdir = puzzle("input = 'n:1..9'\nvalidator = 'v.cpp'");
        let main = "int main() { int n; scanf(\"%d\", &n); assert(n != 4); }";
        workdir.write("p/v.cpp", format!("#include <cassert>\n#include <cstdio>\n{main}"));
        workdir.write("four.in", "4\n");
        workdir.run("validate p four.in").exits(1).says("the validator rejects it (Assertion `n != 4' failed");
    }
}

#[test]
fn a_validator_that_rejects_everything_ends_in_a_message() {
    if has_tools(&["python3"]) {
        let workdir = puzzle(&format!("{ARRAY}\nvalidator = 'v.py'"));
        workdir.write("p/v.py", "raise SystemExit('never')\n");
        workdir.run("gen p -n 1").exits(2).says("in a row were rejected, the last by the validator").says("never");
    }
}

#[test]
fn a_generators_cases_shrink_as_far_as_is_known_to_be_safe() {
    if !has_tools(&["python3"]) {
        return;
    }
    let with = |keys: &str| {
        let workdir = puzzle(&format!("generator = 'g.py'\n{keys}"));
        workdir.write("p/g.py", GENERATOR);
        workdir.write("p/v.py", "n = int(input())\na = input().split()\nassert 1 <= n == len(a) and '0' not in a\n");
        workdir
    };
    assert_eq!(shrunk_input(&with(ARRAY)), "1\n61");
    assert_eq!(shrunk_input(&with("validator = 'v.py'")), "1\n61");
    let alone = with("");
    assert!(["2\n61 1", "2\n1 61"].contains(&shrunk_input(&alone).as_str()));
    assert_eq!(alone.run("gen p -n 3").exits(0).stdout, alone.run("gen p -n 3 -j 1").exits(0).stdout);
    with("input = 'n:1..9'").run("gen p -n 1").exits(2).says("the generator p/g.py printed an invalid case");
}

#[test]
fn a_broken_program_of_the_puzzle_is_never_the_solutions_failure() {
    if !has_tools(&["python3"]) {
        return;
    }
    let (crash, abort) = ("1 / 0\n", "import os\nos.abort()\n");
    let broken = [
        ("echo.py", "", crash, "the reference p/echo.py failed", "The case was:"),
        ("echo.py", "", "raise MemoryError\n", "reference p/echo.py passed its limit", "ase"),
        ("x.py", "generator = 'x.py'", crash, "the generator p/x.py failed", "Its argument was"),
        ("x.py", "validator = 'x.py'", crash, "the validator p/x.py failed", "The case was:"),
        ("x.py", "validator = 'x.py'", abort, "the validator p/x.py failed", "The case was:"),
        ("x.py", "checker = 'x.py'", crash, "the checker p/x.py failed", "The case was:"),
        ("x.py", "checker = 'x.py'", "raise SystemExit(3)\n", "the checker p/x.py failed", "The case was:"),
        ("x.py", "checker = 'x.py'", "raise SystemExit(1)\n", "rejects the expected answer itself", "The case was:"),
    ];
    for (file, key, source, message, case) in broken {
        let workdir = puzzle(&format!("{ARRAY}\n{key}"));
        workdir.write("right.py", workdir.read("p/echo.py"));
        workdir.write(&format!("p/{file}"), source);
        workdir.run("run p -n 1 --program right.py -o out").exits(2).says(message).says(case);
        workdir.run("stress p right.py -n 1").exits(2).says(message);
    }
}

#[test]
fn a_checker_and_a_tolerance_accept_other_right_answers() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.link("examples");
    let other_swaps = workdir.read("examples/puzzles/swap-sort/reference.py").replace("print(i, j)", "print(j, i)");
    workdir.write("swaps.py", other_swaps);
    workdir.run("run examples/puzzles/swap-sort -n 20 --max n=30 --program swaps.py -o a").exits(0);
    let walk = workdir.read("examples/puzzles/random-walk/reference.py");
    for (digits, status) in [(".7e", 0), (".2e", 1)] {
        workdir.write("walk.py", walk.replace(".9f", digits));
        workdir.run(&format!("run examples/puzzles/random-walk -n 8 --program walk.py -o b{status}")).exits(status);
    }
}

#[test]
fn a_generators_empty_last_line_reaches_the_program() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = puzzle("generator = 'g.py'");
    workdir.write("p/g.py", "print(0)\nprint()\n");
    workdir.run("gen p -n 1 -o c.csv").exits(0);
    for cases in ["-n 1", "--corpus c.csv"] {
        let rows = workdir.run(&format!("run p {cases} --cmd 'wc -l' -o -")).rows();
        assert_eq!(column(&rows, "score"), ["2"]);
    }
}

#[test]
fn a_validator_that_forgot_a_standard_header_still_builds() {
    if !has_tools(&["g++", "python3"]) {
        return;
    }
    let workdir = puzzle("input = 'n:1..9'\nvalidator = 'v.cpp'");
    let source =
        "#include <cstdio>\nint main() { char text[9]; std::scanf(\"%8s\", text); return !strcmp(text, \"7\"); }";
    workdir.write("p/v.cpp", source);
    assert_eq!(workdir.run("gen p --all").exits(0).rows().len(), 8);
}
