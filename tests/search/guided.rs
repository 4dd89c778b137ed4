//! The guided search, on bugs that blind cases miss.

use serde_json::{Value, json};

use crate::common::{Workdir, finish, has_tools, repository};
use crate::{json, workdir};

/// A puzzle `p.toml` with this format, `right.c` and `wrong.c`, whose `main` reads up to 200 numbers into `a` first.
fn numbers(input: &str, right: &str, wrong: &str) -> Option<Workdir> {
    let workdir = has_tools(&["gcc"]).then(workdir)?;
    workdir.write("p.toml", format!("name = 'p'\nreference = 'right.c'\ninput = '''\n{input}\n'''"));
    let reading = "#include <stdio.h>\nlong long a[200]; int count;\nint main(void) {\nwhile (scanf(\"%lld\", a + count) == 1) count++;\n";
    for (file, body) in [("right.c", right), ("wrong.c", wrong)] {
        workdir.write(file, format!("{reading}{body}\nreturn 0;\n}}\n"));
    }
    Some(workdir)
}

fn found(workdir: &Workdir, options: &str) -> Value {
    json(&workdir.run(&format!("stress p.toml wrong.c --json {options}")).exits(1))
}

#[test]
fn a_tie_of_derived_values_is_found_alike_on_any_number_of_threads() {
    let body = |relation| format!("puts(a[0] * 7 + 31 {relation} a[1] * 3 - a[2] ? \"yes\" : \"no\");");
    let Some(workdir) = numbers("x:10^6..10^9 y:10^6..10^9 z:1000..10^5", &body("<="), &body("<")) else { return };
    let outcome = found(&workdir, "-n 3000 -j 1 -o one --no-shrink");
    let values: Vec<i64> =
        outcome["input"].as_str().unwrap().split_whitespace().map(|value| value.parse().unwrap()).collect();
    assert_eq!(values[0] * 7 + 31, values[1] * 3 - values[2]);
    assert_eq!(found(&workdir, "-n 3000 -j 4 -o four --no-shrink"), outcome);
}

#[test]
fn a_constant_in_the_source_is_tried_and_its_line_and_a_passing_neighbour_are_shown() {
    let wrong = "if (a[0] == 271828182)\n    a[0]++;\nprintf(\"%lld\\n\", a[0]);";
    let Some(workdir) = numbers("x:1..10^9", "printf(\"%lld\\n\", a[0]);", wrong) else { return };
    let outcome = found(&workdir, "-n 500");
    assert_eq!((&outcome["input"], &outcome["failing_lines"]), (&json!("271828182\n"), &json!([6])));
    assert!(["271828181\n", "271828183\n"].contains(&outcome["nearest_passing"].as_str().unwrap()), "{outcome}");
    // The saved case comes first from now on, but not for a problem with other answers.
    workdir.run("stress p.toml wrong.c -n 500").exits(1).says("fails case 1 (saved earlier)");
    workdir.write("right.c", workdir.read("right.c").replace("a[0]);", "a[0] + 1);"));
    assert!(!workdir.run("stress p.toml right.c -n 5").exits(0).stdout.contains("saved earlier"));
}

#[test]
fn a_small_domain_is_exhausted_with_each_input_run_once() {
    let Some(workdir) = numbers("x:1..8 y:1..5", "puts(\"1\");", "") else { return };
    workdir.write("log.sh", format!("cat >> '{}'; echo 1", workdir.path("log").display()));
    workdir
        .run("stress p.toml --cmd 'sh log.sh' --no-sandbox --time 100s")
        .exits(0)
        .says("passed 40 cases")
        .says("every valid input");
    let mut inputs: Vec<String> = workdir.read("log").lines().map(str::to_owned).collect();
    assert_eq!(inputs.len(), 40);
    inputs.sort();
    inputs.dedup();
    assert_eq!(inputs.len(), 40);
}

#[test]
fn with_no_finding_the_lines_that_never_ran_are_named() {
    let wrong = "if (a[0] > 100)\n    puts(\"never\");\nputs(\"1\");";
    let Some(workdir) = numbers("x:1..100", "puts(\"1\");", wrong) else { return };
    workdir.run("stress p.toml wrong.c -n 30").exits(0).says("Line 6 never ran.");
}

#[test]
fn harmless_undefined_behaviour_is_a_warning_and_a_failure_under_sanitize() {
    let wrong = "volatile int hash = a[0];\nhash *= 1000003;\nputs(\"1\");";
    let Some(workdir) = numbers("x:10^6..10^9", "puts(\"1\");", wrong) else { return };
    let outcome = json(&workdir.run("stress p.toml wrong.c -n 30 --json").exits(0));
    let warning = &outcome["warnings"][0];
    assert!(warning["line"] == 6 && warning["message"].as_str().unwrap().contains("overflow"), "{outcome}");
    assert_eq!(warning["input"], workdir.read(warning["file"].as_str().unwrap()));
    assert_eq!(found(&workdir, "-n 30 --sanitize")["verdict"], "RE");
}

#[test]
fn with_no_reference_crashes_are_found_and_answers_are_said_to_go_unchecked() {
    let Some(workdir) = numbers("x:1..1000", "puts(\"1\");", "if (a[0] == 737) return 3;") else { return };
    workdir.write("p.toml", "input = 'x:1..10^6'");
    workdir.run("stress p.toml right.c -n 20").exits(3).says("answers went unchecked");
    let outcome = found(&workdir, "-n 1000");
    assert_eq!(
        (&outcome["verdict"], &outcome["input"], &outcome["expected"]),
        (&json!("RE"), &json!("737\n"), &json!(null))
    );
}

#[test]
fn only_passes_over_the_bug_that_hides_another() {
    let Some(workdir) = numbers("x:1..100", "puts(\"1\");", "if (a[0] == 64) return 3;\nputs(\"2\");") else { return };
    assert_eq!(found(&workdir, "-o first")["verdict"], "WA");
    assert_eq!(found(&workdir, "--only RE")["input"], "64\n");
}

#[test]
fn where_the_validator_rejects_most_cases_valid_ones_are_grown() {
    // Steps up and down that never go below the start and end there. The bug needs a height of 12.
    let walk = "int height = 0, top = 0, bottom = 0;\nfor (int i = 1; i < count; i++) {\n\
        height += a[i] ? -1 : 1;\nif (height > top) top = height;\nif (height < bottom) bottom = height;\n}\n";
    let printing = |top: &str| format!("{walk}printf(\"%d\\n\", {top});");
    let Some(workdir) = numbers("n:2..150\na:0..1 * n", &printing("top"), &printing("top > 11 ? 0 : top")) else {
        return;
    };
    workdir.write("valid.c", workdir.read("right.c").replace("printf(", "return height || bottom; printf("));
    workdir.write("p.toml", workdir.read("p.toml") + "\nvalidator = 'valid.c'");
    let ran = workdir.run("stress p.toml wrong.c -n 3000 --json --no-shrink").exits(1);
    assert!(json(&ran)["expected"].as_str().unwrap().parse::<i32>().unwrap() >= 12);
    workdir.run("stress p.toml right.c -n 60 -o other").exits(0).says("the validator accepted");
}

#[test]
fn a_saved_case_does_not_hide_the_answer_of_the_sample_that_it_equals() {
    let Some(workdir) = numbers("x:1..100", "", "puts(\"1\");") else { return };
    workdir.write("p.toml", "input = 'x:1..100'");
    workdir.write("samples/1.in", "7\n");
    workdir.write("samples/1.ans", "2\n");
    for _ in 0..2 {
        assert_eq!(found(&workdir, "-n 5")["input"], "7\n");
    }
}

#[test]
fn a_reference_that_crashes_on_a_stored_test_leaves_its_answer_standing() {
    let Some(workdir) = numbers("x:1..10^6", "if (a[0] == 4321) return 1;\nputs(\"1\");", "puts(\"1\");") else {
        return;
    };
    workdir.write("tests.csv", "case,input,answer\n1,4321,2\n");
    assert_eq!(found(&workdir, "--corpus tests.csv --no-shrink")["expected"], "2");
    workdir.run("grade p.toml --corpus tests.csv --program wrong.c").says("wrong.c");
}

#[test]
fn a_search_is_not_exhaustive_while_an_answer_is_unchecked() {
    // Too many steps for the reference's probe, and no time at all for its plain build.
    let slow = "for (volatile int i = 0; a[0] > 150 && i < 6000000; i++) {}\nputs(\"1\");";
    let Some(workdir) = numbers("x:1..200", slow, "puts(\"1\");") else { return };
    let outcome = json(&workdir.run("stress p.toml wrong.c --json --time 100s").exits(0));
    assert_eq!((&outcome["exhaustive"], &outcome["answers_checked"]), (&json!(true), &json!(200)));
}

#[test]
fn an_overflow_that_needs_many_fixed_points_is_found_without_probes() {
    let Some(workdir) = numbers("n:2..100000\na:1..n * n", "", "") else { return };
    let source = |kind| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int n, a; {kind} fixed = 0; scanf(\"%d\", &n);\n\
             for (int i = 1; i <= n; i++) scanf(\"%d\", &a), fixed += a == i;\n\
             printf(\"%llu\\n\", (unsigned long long)(fixed * fixed)); }}"
        )
    };
    workdir.write("right.c", source("unsigned long long"));
    workdir.write("wrong.c", source("unsigned"));
    assert_eq!(found(&workdir, "-n 150 --only WA --no-shrink")["verdict"], "WA");
}

#[test]
fn a_well_formed_record_with_one_odd_field_is_found() {
    let Some(workdir) = numbers("s:[0-9.]{1..20}", "", "") else { return };
    let address = |most| {
        format!(
            "#include <stdio.h>\nint main(void) {{ char s[32]; scanf(\"%s\", s); int parts = 0;\n\
             for (int i = 0;; i++) {{ int start = i, value = 0;\n\
             while (s[i] && s[i] != '.' && i - start < 5) value = value * 10 + s[i++] - '0';\n\
             if (i == start || i - start > 3 || value > {most}) return puts(\"no\") < 0;\n\
             parts++; if (!s[i]) break; }}\nputs(parts == 4 ? \"yes\" : \"no\"); }}"
        )
    };
    workdir.write("right.c", address(255));
    workdir.write("wrong.c", address(256));
    let outcome = found(&workdir, "-n 5000 --only WA --no-shrink");
    assert!(outcome["input"].as_str().unwrap().trim().split('.').any(|part| part == "256"), "{outcome}");
}

#[test]
fn a_value_left_over_from_a_longer_list_is_found() {
    if has_tools(&["g++"]) {
        let (workdir, puzzle) = (workdir(), repository("benches/hard-bugs/stale-past-end"));
        let mut command = workdir.command("stress -n 5000 --time 5m --json");
        let outcome = json(&finish(command.arg(&puzzle).arg(puzzle.join("wrong.cpp"))).exits(1));
        assert_eq!(outcome["verdict"], "WA");
    }
}

#[test]
fn a_reference_that_starts_with_a_sieve_leaves_the_search_its_small_cases() {
    let Some(workdir) = has_tools(&["python3"]).then(workdir) else { return };
    workdir.write(
        "brute.py",
        "table = []\nfor i in range(150000):\n    if i % 3 == 0: table.append(i)\nprint(len(input()))",
    );
    workdir.write("sol.py", "print(len(input()))");
    let ran = workdir.run("stress sol.py --format s:[a-z]{1..15} -n 110").exits(0);
    let said = ran.stdout.split(" mutated").next().and_then(|before| before.rsplit(' ').next()).unwrap();
    assert!(said.parse::<u32>().unwrap() > 18, "{}", ran.stdout);
}
