//! The search for slow, big and deep cases.

use serde_json::json;

use crate::common::{Workdir, has_tools};
use crate::json;

const ARRAY: &str = "input = '''\nn:1..20000\na:1..10^9 * n\n'''";
const READ: &str = "n = int(input())\na = list(map(int, input().split()))\n";

/// A puzzle with these keys and no reference, and a solution in `file`.
fn puzzle(keys: &str, file: &str, source: &str) -> Option<Workdir> {
    let workdir = has_tools(&[if file.ends_with(".c") { "gcc" } else { "python3" }]).then(Workdir::new)?;
    workdir.write("puzzle.toml", keys);
    workdir.write(file, source);
    Some(workdir)
}

#[test]
fn a_hang_at_the_limits_is_found_past_a_brute_force_that_crashes_there_and_told_in_a_line() {
    let source = format!("{READ}while n == 20000 and a[0] < a[1] and a[-1] < a[-2] and max(a) == a[n // 2]: pass\n");
    let keys = format!("reference = 'brute.py'\n{ARRAY}");
    let Some(workdir) = puzzle(&keys, "slow.py", &(source + "print(n)")) else { return };
    workdir.write("brute.py", "n = int(input())\nassert n < 19000\nprint(n)");
    let ran = workdir.run("stress . slow.py --only TLE --time 5m --time-limit 400ms").exits(1).says("TLE: slow.py");
    let ran = ran.says("n = 20,000; a: 20,000 values from 1 to 1,000,000,000, rising and then falling");
    assert!(ran.stdout.len() < 1000, "{}", ran.stdout);
    assert_eq!(workdir.read("counterexample.in").split_whitespace().count(), 20_001);
}

#[test]
fn a_program_within_the_limits_gets_its_worst_case_and_growth() {
    let keys = "input = '''\nn:1..300 q:1..300\nrepeat q:\n    l:1..n r:l..n\n'''";
    let source = "n, q = map(int, input().split())\nfor _ in range(q):\n    for _ in range(n): n += 0\nprint(n)";
    let Some(workdir) = puzzle(keys, "loops.py", source) else { return };
    let ran = workdir.run("stress . loops.py --only TLE -n 40 --json --html page.html").exits(0);
    let worst = &json(&ran)["worst_case"];
    assert_eq!((&worst["growth"], &worst["file"]), (&json!("n·q"), &json!("worst-case.in")));
    assert_eq!(worst["curve"]["unit"], "steps");
    assert!(["time_share", "memory_share"].iter().all(|key| (0.0..1.0).contains(&worst[key].as_f64().unwrap())));
    assert!(workdir.read("worst-case.in").starts_with("300 300\n"));
    let page = workdir.read("page.html");
    assert!(page.contains("<svg") && page.contains("steps grow as about n·q"), "{page}");
}

#[test]
fn the_deepest_recursion_is_on_a_path() {
    let source = "n = int(input())\np = [0, 0, *map(int, input().split())]\n\
                  def depth(v):\n    return v and 1 + depth(p[v])\nprint(depth(n))";
    let keys = "input = '''\nn:2..500\np:1..i-1 for i in 2..n\n'''";
    let Some(workdir) = puzzle(keys, "deep.py", source) else { return };
    let worst = &json(&workdir.run("stress . deep.py --only TLE -n 40 --json").exits(0))["worst_case"];
    assert!((500..505).contains(&worst["recursion_calls"].as_u64().unwrap()), "{worst}");
}

#[test]
fn memory_is_sought_past_other_failures() {
    let source = format!("{READ}assert n > 3\nif n > 9999 and len(set(a)) == 1: a = b'x' * (300 << 20)");
    let Some(workdir) = puzzle(&format!("memory_limit = '64MB'\n{ARRAY}"), "big.py", &source) else { return };
    workdir.run("stress . big.py --only MLE --time 5m").exits(1).says("MLE: big.py").says("20,000 equal values");
}

#[test]
fn an_overflow_that_needs_the_largest_case_is_a_warning_with_its_input() {
    let source = "#include <stdio.h>\nint main(void) {\n  int n, x, sum = 0;\n  scanf(\"%d\", &n);\n  \
                  while (n-- && scanf(\"%d\", &x)) sum += x;\n  printf(\"%d\\n\", sum);\n}";
    let Some(workdir) = puzzle("input = '''\nn:1..21500\na:1..10^5 * n\n'''", "sum.c", source) else { return };
    let warning = &json(&workdir.run("stress . sum.c --only RE -n 600 --json").exits(0))["warnings"][0];
    assert_eq!((&warning["line"], &warning["file"]), (&json!(5), &json!("warning-line-5.in")));
}

#[test]
fn a_generator_is_asked_for_its_largest_size() {
    let keys = "generator = ['gen.py {size:1..50000} {seed}']";
    let source = "n = len(input())\nwhile n == 50000: pass\nprint(n)";
    let Some(workdir) = puzzle(keys, "slow.py", source) else { return };
    workdir.write("gen.py", "import sys\nprint('a' * int(sys.argv[1]))");
    workdir.run("stress . slow.py --only TLE --time 5m --time-limit 400ms").exits(1).says("TLE: slow.py");
    assert_eq!(workdir.read("counterexample.in").len(), 50_001);
}

#[test]
fn no_timeout_is_no_pass_where_the_validator_rejects_every_large_case() {
    let Some(workdir) = has_tools(&["python3"]).then(Workdir::new) else { return };
    workdir.write("p.toml", "input = \"n:1..3000\\na:1..9 * n\"\nvalidator = 'v.py'");
    workdir.write("v.py", "assert int(input()) < 9");
    workdir.write("sol.py", "print(input())");
    workdir.run("stress p.toml sol.py --only TLE -n 12").exits(3).says("no valid case came near the limits");
}
