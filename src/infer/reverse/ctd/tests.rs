use super::*;

fn objection(script: &str, case: &[u8]) -> Result<Option<String>> {
    Script::new("test.ctd", script)?.objection(case)
}

#[test]
fn numbers_and_patterns_are_read_as_the_judges_tool_reads_them() {
    let table: &[(&str, &[&str], &[&str])] = &[
        (
            "FLOAT(-10, 10.)",
            &["0", "-0.0", "0e0", "1E+1", "0e99999999999"],
            &["01.5", "00", "1e01", "1e", "1.", "1e99"],
        ),
        ("FLOATP(0, 99, 0, 1)", &["1", "1.5e1"], &["01", "1e1", "0.5e1", "1.25"]),
        (r#"FLOAT(0, 9, x, FIXED) STRING("e5")"#, &["1.5e5"], &["1.5"]),
        ("FLOAT(0, 9, x) ASSERT(x / 2 == 1.5 && INARRAY(3, x))", &["3", "3.0"], &["2"]),
        ("FLOAT(0, 1E9999, x) ASSERT(x + 0.5 > x)", &["9e9998"], &["2e9999"]),
        (r#"REGEX("[\\/.]+")"#, &["./\\"], &["a"]),
        (r#"REGEX("[+\-*]\.\d")"#, &["-.d"], &["-.1", "\\.d"]),
        (r#"REGEX("[]\\[:digit:]]+") REGEX("[\303\251]+") STRING("\f")"#, &["]\\7é\x0c"], &["]e\x0c"]),
        ("SET(a[2^64] = 1, a[2^65] = 2) ASSERT(a[2^64] == 1 && -2^63 / -1 == 2^63 && 1^(10^18) == 1)", &[""], &[]),
        ("REP(4000000000) END", &[""], &[]),
    ];
    for (script, valid, invalid) in table {
        for case in *valid {
            assert_eq!(objection(script, case.as_bytes()), Ok(None), "{script} on {case:?}");
        }
        for case in *invalid {
            assert!(objection(script, case.as_bytes()).unwrap().is_some(), "{script} on {case:?}");
        }
    }
}

#[test]
fn a_script_that_the_judges_tool_refuses_is_refused() {
    for (script, fault) in [
        (r#"STRING("\400")"#, "at most \\377"),
        ("INT(1, 1e9)", "1e9 is a float"),
        ("FLOATP(0, 9, -1, 3)", "a range from 0 up"),
        ("FLOATP(0, 9, 4, 3)", "a range from 0 up"),
        ("FLOAT(0, 1e)", "expected a value"),
    ] {
        let error = objection(script, b"1").unwrap_err().to_string();
        assert!(error.contains(fault), "{script}: {error}");
    }
}

#[test]
fn a_long_number_is_read_exactly_or_rejected_by_its_length() {
    let long = "9".repeat(5000);
    assert_eq!(objection("INT(0, 10^5000, n) ASSERT(n + 1 == 10^5000)", long.as_bytes()), Ok(None));
    let too_long = "1".repeat(4_000_000);
    for script in ["INT(0, 9)", "FLOAT(0, 9)"] {
        assert!(objection(script, too_long.as_bytes()).unwrap().is_some());
    }
    let error = objection("FLOAT(0, 9)", format!("0.{too_long}").as_bytes()).unwrap_err();
    assert!(error.to_string().contains("past the limit of 8388608 bits"), "{error}");
}

#[test]
fn a_script_is_held_to_its_limits_when_it_reads_and_when_it_writes() {
    for (script, refusal) in [
        ("WHILE(1 == 1) SET(x = 1) END", "runs on without reading"),
        ("SET(b = 2^400000) WHILEI(i, 1 == 1) SET(c = b + i) END", "past the limit of 20000000 steps"),
    ] {
        let script = Script::new("test.ctd", script).unwrap();
        let budget = Budget { reads: 100, failures: 1 };
        for error in [script.objection(b"").unwrap_err(), script.write(&Choices::new(), budget).unwrap_err()] {
            assert!(error.to_string().contains(refusal), "{error}");
        }
    }
    // Copies share their bytes, so this reaches the limit without taking that much.
    let copies = r#"REGEX("a*", text) REPI(i, 100000) SET(copy[i] = text) END"#;
    let error = objection(copies, &[b'a'; 20_000]).unwrap_err();
    assert!(error.to_string().contains("variables are past the limit of 512"), "{error}");
}

#[test]
fn a_derived_format_has_no_bound_that_the_script_lacks() {
    for (text, wanted) in [
        ("INT(1,2000,n) SPACE INT(1,n,k) NEWLINE REP(n) REP(n,SPACE) INT(1,10^9) END NEWLINE END", "k:1..n\n"),
        ("INT(1,900,n) SPACE INT(1,n,k) NEWLINE ASSERT(k <= 50) REP(n,SPACE) INT(1,9) END NEWLINE", "k:1..min(n,50)\n"),
    ] {
        let mut accepts = |case: &str| Ok(objection(text, case.as_bytes())?.is_none());
        let script = Box::new(Script::new("test.ctd", text).unwrap());
        let reversed = crate::infer::reverse::Reversed::learn(script, text, &[], &mut accepts).unwrap().unwrap();
        let format = reversed.guess(&[]).unwrap().refine(&[], &mut accepts).unwrap().text();
        assert!(format.contains(wanted), "{format}");
    }
}
