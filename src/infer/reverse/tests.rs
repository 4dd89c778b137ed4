use rustc_hash::FxHashSet;

use super::*;

const TREES: &str = r#"
INT(2, 50000, n) SPACE INT(1, n, k) NEWLINE
REPI(i, n, SPACE) INT(-10^9, 10^9, a[i]) END NEWLINE
ASSERT(UNIQUE(a))
REP(k) INT(1, n, u) SPACE INT(1, n, v) NEWLINE ASSERT(u != v) END
"#;

fn script(text: &str) -> Script {
    Script::new("test.ctd", text).unwrap()
}

fn reversed(text: &str) -> Reversed {
    let mut accepts = |case: &str| Ok(script(text).objection(case.as_bytes())?.is_none());
    Reversed::learn(Box::new(script(text)), text, &[], &mut accepts).unwrap().unwrap()
}

#[test]
fn a_script_accepts_what_its_specification_says() {
    let table: &[(&str, &[&str], &[&str])] = &[
        (
            "INT(-5, 10^30) NEWLINE",
            &["-5\n", "0\n", "999999999999999999999999\n"],
            &["-6\n", "-0\n", "01\n", "+1\n", "1", "1\n\n", "1.0\n"],
        ),
        ("FLOAT(0, 0.3)", &["0.3", "0.30", "3e-1", "0"], &["0.3000000000000000000001", ".3", "0."]),
        ("FLOATP(0, 99, 1, 2, x, FIXED)", &["1.5", "10.25"], &["1", "1.255", "1.5e0"]),
        ("FLOATP(0, 99, 1, 2, x, SCIENTIFIC)", &["1.5e1"], &["15.0e0", "1.5"]),
        (
            r#"REGEX("[a-z]+", s) STRING("\040\"") ASSERT(STRLEN(s) == 2 && s < "c")"#,
            &["ab \""],
            &["abc \"", "ca \"", "ab\""],
        ),
        (
            "WHILEI(i, !ISEOF, SPACE) INT(0, 9, a[i]) END ASSERT(i > 1 && INARRAY(0, a) && UNIQUE(a))",
            &["1 0"],
            &["0", "1 2", "0 0"],
        ),
        (
            r#"IF(MATCH("-")) INT(-9, -1) ELSE INT(0, 9, x) ASSERT(x % 2 == -7 / 2 + 3) END # even"#,
            &["-3", "4"],
            &["3"],
        ),
        ("SET(a = 2, b[a, 1] = -a ^ 2 + 5.0 / 2) ASSERT(b[2, 1] == -1.5) UNSET(a, b) EOF", &[""], &["\n"]),
    ];
    for (text, valid, invalid) in table {
        for (cases, is_valid) in [(valid, true), (invalid, false)] {
            for case in *cases {
                let objection = script(text).objection(case.as_bytes()).unwrap();
                assert_eq!(objection.is_none(), is_valid, "{text} on {case:?}: {objection:?}");
            }
        }
    }
}

#[test]
fn faults_of_a_case_and_of_a_script_have_their_places() {
    let objection = script(TREES).objection(b"2 1\n5 6\n1 3\n").unwrap().unwrap();
    assert!(objection.starts_with("line 3, column 3: expected a number from 1 to 2"), "{objection}");
    let deep = format!("INT({}", "(".repeat(100_000));
    for (text, fault) in [
        ("SPACE\nINT(1 2)", "line 2, column 7: expected \",\""),
        ("REP(2) SPACE", "expected \"END\""),
        ("SPACE INT(0, m)", "line 1, column 7: m has no value"),
        ("ASSERT(1 / 0 == 2)", "divides by zero"),
        ("SET(x = 9^99999999)", "past the limit"),
        (&deep, "nested deeper"),
    ] {
        let error = Script::new("test.ctd", text).and_then(|script| script.objection(b" 1")).unwrap_err().to_string();
        assert!(error.starts_with("test.ctd: line ") && error.contains(fault), "{error}");
    }
}

#[test]
fn a_reversed_script_writes_many_valid_cases() {
    for text in [
        TREES,
        r#"INT(1, 9, n) NEWLINE REP(n) REGEX("[.#]+", row) NEWLINE ASSERT(STRLEN(row) == n) END"#,
        "INT(0, 99, n) NEWLINE WHILE(n != 0) REP(n, SPACE) FLOATP(-1, 1, 2, 2) END NEWLINE INT(0, 99, n) NEWLINE END",
        r#"WHILE(!ISEOF) INT(1, 10^9, x) ASSERT(x % 3 == 1) WHILE(MATCH(" ")) SPACE REGEX("yes|no") END NEWLINE END"#,
    ] {
        let reversed = reversed(text);
        let script = script(text);
        let case = |index| {
            reversed.generate(&Draw { size: Some(6), ..Draw::new("mixed", 0, index) }, &mut Rng::new("test", 0, index))
        };
        let cases: FxHashSet<String> = (0..40).map(|index| case(index).unwrap()).collect();
        assert!(cases.len() > 20, "{text} gave only {cases:?}");
        let mutants = cases.iter().filter_map(|case| reversed.mutate(case, &mut Rng::new("test", 1, 0)).unwrap());
        let mutants: Vec<String> = mutants.collect();
        assert!(mutants.len() > 15, "{text} gave only {mutants:?}");
        for case in cases.iter().chain(&mutants) {
            assert_eq!(script.objection(case.as_bytes()).unwrap(), None, "{text} gave {case}");
        }
    }
}

#[test]
fn a_reversed_script_shrinks_and_states_its_format() {
    let reversed = reversed(TREES);
    let mut smallest = String::new();
    let mut attempt = |case: &str| {
        assert_eq!(script(TREES).objection(case.as_bytes()).unwrap(), None, "{case}");
        let fails = case.split_whitespace().any(|word| word.parse::<i64>().unwrap() > 700);
        smallest = if fails { case.to_owned() } else { std::mem::take(&mut smallest) };
        if fails { Attempt::StillFails } else { Attempt::Passes }
    };
    reversed.shrink("6 3\n4 -90 31 8000 7 12\n1 2\n6 3\n5 4\n", &mut attempt).unwrap();
    let mut words: Vec<&str> = smallest.split_whitespace().collect();
    words.sort_unstable();
    assert_eq!(words, ["0", "1", "1", "2", "2", "701"], "{smallest}");

    let guess =
        reversed.guess(&[]).unwrap().refine(&[], &mut |case| Ok(script(TREES).objection(case.as_bytes())?.is_none()));
    let expected = "n:2..50000 k:1..n\ndistinct a\na:-10^9..10^9 * n\ngraph u v on n edges k loopless:\n    u v\n";
    assert_eq!(guess.unwrap().text(), expected);
}
