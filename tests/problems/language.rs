//! What the input language accepts, and how it says what it does not.

use puzzlefuzz::{Draw, Format};

/// A format, where its mistake is, and a part of the message.
const MISTAKES: &[(&str, (usize, usize), &str)] = &[
    ("", (1, 1), "the format is empty"),
    ("count:1..9\na:1..9 * cuont", (2, 10), "did you mean \"count\"?"),
    ("a:1..n n:1..9", (1, 6), "unknown name \"n\"; give it a range before it is used"),
    ("n:1..2 * 10^5\na:1..9 * n", (2, 10), "to multiply, write * with no spaces"),
    ("n:5..1", (1, 1), "the range of n is empty"),
    ("n:1..5 m:n+5..5", (1, 8), "the range of m is empty"),
    ("distinct p\np:1..3 * 4", (1, 1), "more distinct values of p than its range holds"),
    ("n:1..9\ndistinct p\np:1..n * n+1", (2, 1), "more distinct values of p than its range holds"),
    ("n:1..9 m:n+1..n", (1, 8), "the range of m is empty"),
    ("distinct q\np:1..9 * 4", (1, 10), "unknown name \"q\""),
    ("repeat 3:\n  distinct x\n  x:1..9", (2, 3), "put this line outside its repeat"),
    ("x:1..10^19", (1, 6), "can overflow"),
    ("x:1..9^9^9", (1, 6), "can overflow"),
    ("a:1..10^18 b:1..a*a", (1, 17), "cap it with min()"),
    ("a:0..5 b:1..9/a", (1, 13), "divide by zero"),
    ("n:1..10^9\na:1..9 * n", (2, 10), "past the limit of 20,000,000"),
    ("repeat 10^6:\n  a:1..9 * 10^6", (1, 8), "the limit of 256 MiB"),
    ("n:1..9\na:1..9 * n - 1", (2, 12), "a bound has no spaces"),
    ("n: 1..9", (1, 3), "has no spaces"),
    ("n:1-9", (1, 6), "write a range with no spaces, as in 1..n"),
    ("h:1..2*09", (1, 8), "no leading zeros"),
    ("n:1..100,000", (1, 9), "without commas"),
    ("a[n]:1..9", (1, 2), "a:1..9 * n"),
    ("1<=n<=10", (1, 2), "as a range"),
    ("a:1..9 b:1..9\na != b", (2, 3), "distinct a b"),
    ("p:1..9 * 3 distinct", (1, 12), "a line of its own"),
    ("n m", (1, 1), "n has no range"),
    ("n:1..9 n:1..9", (1, 8), "the name n is in use"),
    ("n:1..9\nrepeat n\n  a:1..9", (2, 9), "end this line with a colon"),
    ("n:1..9\nrepaet n:\n  a:1..9", (2, 1), "did you mean \"repeat\"?"),
    ("repeat 2:\na:1..9", (1, 1), "this block is empty"),
    ("repeat 2:\n    a:1..9\n  b:1..9", (3, 3), "indentation matches no block"),
    ("s:[a-z{3}", (1, 3), "never closed"),
    ("s:[a-z]{0..3}", (1, 9), "start at 1"),
    ("s:[a-z]{3} k:1..s", (1, 17), "write len(s)"),
    ("graph u v on 3 edges 4 simple:\n  u v", (1, 22), "more edges than such a graph can have"),
    ("graph u v on 9 edges 4 connected:\n  u v", (1, 22), "too few edges"),
    ("graph u v on 3 edges 2 conected:\n  u v", (1, 24), "did you mean \"connected\"?"),
    ("tree u v on 3:\n  u w:1..9", (1, 1), "must give both ends"),
    ("one of:\n  1 a:1..9\n  1 b:1..9", (3, 3), "a number or quoted word of its own"),
    ("sum a <= 3\na:1..9 * 4", (1, 1), "even the least values pass this sum"),
    ("n:1..9\nwhere n = 2", (2, 9), "write == to compare"),
    ("n:1..9\nwhere n > 1 && n < 5", (2, 13), "the words and, or and not"),
    ("n:1..9\nwhere n + 1", (2, 7), "this is not a condition"),
    ("n:1..9\nwhere prim(n)", (2, 7), "did you mean \"prime\"?"),
    ("where n > 1\nn:1..9", (1, 7), "unknown name \"n\""),
    ("n:1..9\nwhere n[1] > 1", (2, 7), "not repeated often enough"),
    ("a:1..9 * 3\nif a > 1:\n 0", (2, 4), "a has no single value here"),
    ("u:day|week\nif u == 'weak':\n 0", (2, 9), "u never has \"weak\""),
    ("n:1..9\nelse:\n 0", (2, 1), "this has no if"),
    ("s:/[a-z]{3,1}/", (1, 9), "in this regular expression"),
    ("s:/^a+$/", (1, 4), "leave out ^ and $"),
    ("s:/[a-z]+", (1, 3), "end this regular expression with /"),
    ("s:/a{1,99999999}/", (1, 1), "past the limit of 20,000,000"),
    ("x:0.25..1 digits 0..1", (1, 18), "no fewer than a bound has"),
    ("once X in row\nrow:[.#]{4}", (1, 6), "\"X\" is not one"),
];

#[test]
fn a_mistake_in_a_format_gets_its_place_and_a_way_to_mend_it() {
    for &(description, (line, column), advice) in MISTAKES {
        let error = Format::new(description).expect_err(description).to_string();
        assert!(
            error.contains(&format!("line {line}, column {column}: ")) && error.contains(advice),
            "{description}\n{error}"
        );
    }
}

#[test]
fn nesting_and_length_past_the_limits_are_refused() {
    let blocks: String = (0..200).map(|depth| format!("{}repeat 1:\n", " ".repeat(depth))).collect();
    let variables: String = (0..200).map(|number| format!("x{number}:1..2 ")).collect();
    let [open, close] = ["(", ")"].map(|bracket| bracket.repeat(9000));
    let formats = [
        blocks,
        variables,
        format!("{open}a:1..2{close}"),
        format!("a:1..{open}2{close}"),
        format!("a:1..{}", "-".repeat(9000)),
        format!("a:1..2{}", "+1".repeat(9000)),
        format!("a:1..2{}", " * 1".repeat(9000)),
        "1\n".repeat(50_000),
        format!("a:1..2\nwhere {}a > 0", "not ".repeat(9000)),
        format!("a:1..2\nwhere {}a{}", "0 < (".repeat(40), ") < 2".repeat(40)),
        format!("a:1..2 * 2\nwhere {}a{} > 0", "sum(a+".repeat(40), ")".repeat(40)),
        format!("a:1..2\nif a > 0: 0\n{}", "elif a > 1: 1\n".repeat(3000)),
        format!("s:/{}/", "[ab]?".repeat(200)),
    ];
    for description in formats {
        let error = Format::new(&description).unwrap_err().to_string();
        assert!(error.contains("the limit of"), "{error}");
    }
}

#[test]
fn a_format_with_no_valid_case_ends_in_a_message() {
    let format = Format::new("n:2..10^5\ndistinct a\nrepeat n:\n  x:1..1 a:x..x").unwrap();
    for profile in ["mixed", "max"] {
        let error = format.generate(&Draw::new(profile, 0, 1)).unwrap_err().to_string();
        assert!(error.contains("line 4, column 10: found no valid case"), "{error}");
    }
}

#[test]
fn a_case_is_read_however_it_is_spaced_and_comes_out_in_the_exact_layout() {
    let format =
        Format::new("\u{feff}n:0..3 x:0.00..9.99  # a comment\r\nrepeat 2:\r\n\ta:-9..9 * n\r\ns:[a-z]{n} 'end'\r\n")
            .unwrap();
    for text in ["2 1.5 1 -2 3 4 ab end", "\u{feff}2,\u{a0}1.500\r\n\r\n+1\t-2 \r3\u{2028}04\nab end\n\n\u{1a}"] {
        assert_eq!(format.parse(text).unwrap().as_str(), "2 1.50\n1 -2\n3 4\nab end\n");
    }
    assert_eq!(format.parse("0 0 end").unwrap().as_str(), "0 0.00\n\n\nend\n");
    assert_eq!(Format::new("s:[a,]{3}").unwrap().parse("a,a").unwrap().as_str(), "a,a\n");
}

#[test]
fn an_invalid_case_gets_its_place_and_cause() {
    let (tree, list) = ("tree u v on 3:\n u v", "n:1..5\na:1..9 * n");
    let cases = [
        (list, "3\n1 10 2", "line 2, column 3: a[2] is \"10\"; it must be a whole number from 1 to 9"),
        (list, "3\n1 2\n", "line 2, column 4: too few values: the case ends before a[3]"),
        (list, "1\n1 2 3", "line 2, column 3: too many values: the case is complete, with 2 tokens left"),
        ("distinct p\np:1..3 * 3", "1 2 1", "line 1, column 5: p[3] is 1 again"),
        ("sorted a\na:1..9 * 2", "5 4", "a[2] is 4, after 5"),
        ("sum a <= 9\na:1..9 * 2", "5 5", "brings the sum to 10"),
        ("x:0.0..1.0", "0.25", "at most 1 digit after the point"),
        ("repeat 2:\n row:[.#]{2}", "..\n.x", "line 2, column 1: row[2] has \"x\""),
        ("repeat 2:\n row:[.#]{2}", "..\n.", "row[2] has 1 letter; it must have 2"),
        ("once S in row\nrow:[.S]{2}", "..", "row has no S"),
        ("one of:\n 1\n 'add'", "2", "it must be one of 1, add"),
        (tree, "1 2\n2 1", "line 2, column 3: the edge 2 1 closes a cycle"),
        ("graph u v on 4 edges 3 connected:\n u v", "1 2 2 3 3 1", "no path joins vertices 1 and 4"),
        ("graph u v on 3 edges 3 acyclic:\n u v", "1 2 2 3 3 1", "directed cycle"),
        ("graph u v on 3 edges 2 simple:\n u v", "1 2 2 1", "must be simple"),
    ];
    for (description, text, message) in cases {
        let error = Format::new(description).unwrap().parse(text).expect_err(text).to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_formats_in_the_manual_work() {
    let blocks: Vec<&str> = include_str!("../../docs/input-language.md").split("```text").skip(1).collect();
    assert!(blocks.len() >= 4);
    for block in blocks {
        let format = Format::new(block.split("```").next().unwrap()).unwrap();
        let case = format.generate(&Draw::new("max", 0, 1)).unwrap();
        assert_eq!(format.parse(case.as_str()).unwrap(), case);
    }
}
