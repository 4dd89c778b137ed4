//! Conditions, branches, regular expressions, joined tokens, and counts that the input does not state.

use std::collections::HashSet;

use puzzlefuzz::{Attempt, Draw, Format, Input};

/// A format, cases that it accepts as they are, and cases that it refuses with a part of the message.
type Example = (&'static str, &'static [&'static str], &'static [(&'static str, &'static str)]);

const EXAMPLES: &[Example] = &[
    (
        "repeat 1..50:\n n:1..100\n a:1..9 * n\n0",
        &["2\n1 2\n1\n9\n0\n"],
        &[("0", "n[1] is \"0\""), ("1\n1\n2\n1 10\n0", "line 4, column 3: a[2][2] is \"10\""), ("1\n1", "too few")],
    ),
    ("repeat 1..3: a:0..9 b:0..9; where a + b > 0\n0 0", &["0 1\n0 0\n"], &[("0 0\n0 0", "does not hold for a = 0")]),
    (
        "w:[a-z]{1..9} * 1..3\nv:[a-z]{1..9} * 0..3",
        &["a\nb c\n", "a b c\n\n"],
        &[("a b c d\ne", "the line is complete")],
    ),
    (
        "n:2..10^5 p:2..10^9\nwhere n % 2 == 0 and prime(p)\na:0..10^9 * n\n\
         where sum(a) % n == 0 and count(a, 0) <= 3\nwhere a[i] != a[i-1] for i in 2..n",
        &["2 7\n1 3\n"],
        &[
            ("3 7\n1 2 3", "line 1, column 3: \"where n % 2 == 0 and prime(p)\" does not hold for n = 3"),
            ("2 9\n1 3", "for p = 9"),
            ("2 7\n1 2", "sum(a) % n"),
            ("8 7\n0 2 0 2 0 2 0 2", "count(a, 0)"),
            ("4 7\n1 2 2 3", "for i = 3"),
        ],
    ),
    (
        "unit:week|month\nif unit == \"week\":\n day:1..7\nelse:\n day:1..31",
        &["week\n7\n", "month\n31\n"],
        &[("week\n8", "from 1 to 7")],
    ),
    ("n:1..3; if n == 1: 'one'; elif n == 2: 'two'; 'more'; else: ''; 'end'", &["2\ntwo\nmore\n", "3\n\nend\n"], &[]),
    (
        "big:/0|[1-9][0-9]{0,99}/ note:/[A-G]#?[0-8]/",
        &["0 A#4\n", "123456789012345678901234567890 G0\n"],
        &[("01 A4", "\"01\" does not match big:/0|[1-9]"), ("1 H4", "line 1, column 3: \"H4\" does not match")],
    ),
    ("big:/0|[1-9][0-9]{0,99}/", &["10\n"], &[("/0", "does not match")]),
    ("h:00..23 ~ \":\" ~ m:00..59", &["07:05\n"], &[("7:05", "does not match"), ("24:00", "does not match")]),
    ("h:00..23 ~ m:00..59 x:-005..005", &["0059 -004\n"], &[("0059 4", "from -005 to 005")]),
    (
        "name:/[A-Z][a-z]{0,9}( [A-Z][a-z]{0,9}){0,2}/ ~ \",\" ~ price:1..10^5",
        &["Ice Tea,250\n", "A,1\n"],
        &[("Ice tea,250", "\"Ice tea,250\" does not match")],
    ),
    (
        "repeat 1..9: line:/[a-z ]{0,5}/\n'END'",
        &[" a b \n\nc\nEND\n"],
        &[("abc def\nEND", "\"abc def\" does not match")],
    ),
    ("n:1..100 =n*(n-1)/2", &["4 6\n"], &[("4 7", "it must be 6")]),
    (
        "x:0.0..1.0 digits 0..6",
        &["1\n", "0.50\n", "0.123456\n"],
        &[("0.1234567", "0 to 6 digits"), ("1.1", "from 0.0")],
    ),
    ("n:0..9; '[' ~ (a:-9..9 * n sep ',') ~ ']'", &["2\n[-1,2]\n", "0\n[]\n"], &[("2\n[1]", "does not match")]),
    ("distinct (x s); repeat 3: x:1..2 s:[ab]{1..2}", &["1 a\n1 b\n2 a\n"], &[("1 a\n2 b\n1 a", "repeats an earlier")]),
    (
        "n:1..9; a:1..9 * n; k:1..sum(a); for i in 1..n: b:1..a[i]",
        &["2\n1 3\n4\n1\n3\n"],
        &[("1\n2\n3\n1", "from 1 to 2")],
    ),
    ("s:[()a]{1..9999}; where balanced(s)", &["(a())()\n"], &[(")(", "balanced"), ("(()", "balanced")]),
    ("s:[()[\\]]{2..99}; where balanced(s)", &["([])[]\n"], &[("([)]", "balanced")]),
    (
        "n:1..999; a:1..10^9 * n; b:1..10^9 * n; where permutation(a, b)",
        &["3\n1 1 2\n2 1 1\n"],
        &[("3\n1 1 2\n2 2 1", "perm")],
    ),
    ("s:[a-z]{4}; where permutation(s, 'noon')", &["onno\n"], &[("nooo", "perm")]),
    (
        "n:1..99; w:[a-z]{1..20} * n; v:[a-z]{1..20} * 9; where v in w",
        &[],
        &[("1\nab\nab ab b ab ab ab ab ab ab", "number 3")],
    ),
    (
        "h:2..9 w:2..9; once S E in row; repeat h: row:[.#SE]{w}\nwhere reachable(row, '#', 'S', 'E')",
        &["2 2\nS#\n.E\n"],
        &[("2 2\nS#\n#E", "reachable")],
    ),
    ("n:2..99 m:n-1..300; graph u v on n edges m reachable: u v", &["3 2\n2 3\n1 2\n"], &[("3 2\n3 2\n1 2", "to 3")]),
    ("p:0.00..1.00 * 4; where sum(p) == 1", &["0.25 0.25 0.50 0.00\n"], &[("0.25 0.25 0.50 0.01", "sum(p)")]),
    (
        "q:1..9; for i in 1..q: op:[+-] x:1..9; where op[j] == '+' for j in 1..i-1;; k:1..q",
        &["2\n+ 1\n- 2\n2\n"],
        &[("2\n- 1\n+ 2\n2", "does not hold")],
    ),
    ("n:1..9; a:1..9 * n; k:1..9; where a[k] > 1", &["2\n1 2\n2\n"], &[("2\n2 2\n3", "index out of range")]),
    // These were words before there were regular expressions and semicolons, and still are.
    ("op:/|*|+ c:/a|b/ end:.|;", &["/ /a ;\n", "+ b/ .\n"], &[]),
];

#[test]
fn each_construct_reads_its_cases_and_says_what_is_wrong_with_others() {
    for (description, valid, invalid) in EXAMPLES {
        let format = Format::new(description).unwrap();
        for text in *valid {
            for spaced in [text.to_string(), text.replace('\n', "\r\n"), text.trim_end().to_owned()] {
                assert_eq!(format.parse(&spaced).expect(description).as_str(), *text);
            }
        }
        for (text, message) in *invalid {
            let error = format.parse(text).expect_err(text).to_string();
            assert!(error.contains(message), "{description}\n{error}");
        }
    }
}

#[test]
fn each_construct_is_generated_in_variety_and_shrinks() {
    for (description, ..) in EXAMPLES {
        let (format, mut seen) = (Format::new(description).unwrap(), HashSet::new());
        for (profile, count) in [("mixed", 30), ("small", 10), ("max", 1)] {
            for index in 1..=count {
                let case = format.generate(&Draw::new(profile, 0, index)).expect(description);
                assert_eq!(format.parse(case.as_str()).expect(description), case);
                seen.insert(case);
            }
        }
        assert!(seen.len() >= 3, "{description}");
        let longest = seen
            .iter()
            .filter(|case| case.as_str().len() < 9999)
            .max_by_key(|case| (case.as_str().len(), case.as_str()));
        let shrunk = format.shrink(longest.unwrap().clone(), &mut |_| Attempt::StillFails);
        assert!(shrunk.as_str().len() <= 24, "{description}\n{shrunk}");
    }
}

/// Rejection would never find these.
#[test]
fn conditions_are_met_by_construction_at_full_size_and_leave_variety() {
    let arrays = |condition: &str| -> Vec<Vec<i64>> {
        let format = Format::new(&format!("n:1..5000; a:0..10^9 * n; where {condition}")).unwrap();
        let cases = (1..=6).map(|index| format.generate(&Draw::new("max", 0, index)).expect(condition));
        cases
            .map(|case: Input| case.integers().skip(1).collect::<Vec<_>>())
            .inspect(|all| assert_eq!(all.len(), 5000, "{condition}"))
            .collect()
    };
    let sums = arrays("sum(a) == 10^9");
    assert!(sums.iter().all(|all| all.iter().sum::<i64>() == 1_000_000_000));
    assert!(sums[0][4000..].iter().collect::<HashSet<_>>().len() > 900);
    assert!(
        arrays("a[i] > a[i-1] + 5 for i in 2..n").iter().all(|all| all.windows(2).all(|pair| pair[1] > pair[0] + 5))
    );
    assert!(
        arrays("abs(a[i] - a[i+1]) == 1 for i in 1..n-1")
            .iter()
            .all(|all| all.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1))
    );
    assert!(arrays("a[i] == a[n+1-i] for i in 1..n").iter().all(|all| all.iter().eq(all.iter().rev())));
    let zeros = arrays("count(a, 0) == 100");
    assert!(zeros.iter().all(|all| all.iter().filter(|&&value| value == 0).count() == 100));
    assert!((20..80).contains(&zeros[0][..2500].iter().filter(|&&value| value == 0).count()));
    let primes = &arrays("prime(a)")[0];
    assert!(primes[..50].iter().all(|&value| (2..=value.isqrt()).all(|factor| value % factor != 0)));
}

#[test]
fn a_condition_that_cannot_be_met_is_quoted() {
    for condition in
        ["n > 100", "prime(4*n)", "sum(a) == 10*n", "a[i] > a[i-1] + 9 for i in 2..n", "n % 2 == 0 and n % 4 == 1"]
    {
        let format = Format::new(&format!("n:2..100\na:1..9 * n\nwhere {condition}"));
        let error =
            format.and_then(|format| format.generate(&Draw::new("max", 0, 1))).expect_err(condition).to_string();
        assert!(error.contains("line 3, column 1") && error.contains(&format!("\"where {condition}\"")), "{error}");
    }
}
