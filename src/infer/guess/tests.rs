use super::*;

fn likely(examples: &[&str]) -> String {
    let examples: Vec<String> = examples.iter().map(|example| example.replace('|', "\n")).collect();
    let guess = guess(&examples.iter().map(String::as_str).collect::<Vec<_>>());
    guess.map_or_else(String::new, |guess| guess.text().trim_end().replace("    ", ">").replace('\n', " | "))
}

#[test]
fn layouts_and_properties_are_found() {
    let expected: &[(&[&str], &str)] = &[
        (&["3|5 5 2", "5|90 1 7 7 30"], "n:2..10 | a:1..100 * n"),
        (&["2|70 3 3 9", "3|8 1 50 8 2 2"], "n:2..10 | a:1..100 * 2*n"),
        (&["5|3 1 5 2 4", "7|7 2 1 4 6 5 3"], "n:2..10 | distinct a | a:1..n * n"),
        (&["6|2 9 9 40 70 95", "4|11 20 20 31"], "n:2..10 | sorted a | a:1..100 * n"),
        (&["4|2 1|2 3|4 2", "6|1 2|3 1|3 4|6 3|5 6"], "n:2..10 | tree u v on n: | >u v"),
        (&["2 4|#..#|....", "3 2|.#|##|.."], "n:2..10 m:2..10 | repeat n: | >s:[#.]{m}"),
        (&["3|2|7 7|1|30|4|9 1 9 2"], "t:1..10 | repeat t: | >n:1..10 | >a:1..30 * n"),
        (&["3|2 40 40|1 9|4 7 1 7 3"], "n:2..10 | repeat n: | >m:1..10 a:1..50 * m"),
        (&["4|add 50|pop|add 7|add 7"], "q:2..10 | repeat q: | >one of: | >>\"add\" a:1..50 | >>\"pop\""),
        (&["7 1|30 8|5 9|0 0"], "distinct (x y) | repeat 2..10: | >x:1..30 y:1..10 | 0 0"),
        (
            &["4 3|ban|cog|up|west|RRRA|DNAA|ANDA"],
            "n:2..10 m:2..10 | repeat n: | >s:[a-z]{2..10} | repeat m: | >t:[ADNR]{n}",
        ),
        (&["+red", "-blue", "+tan"], "s:/[+-][a-z]{1,9}/"),
        (&["09:15", "23:40", "17:05"], "s_1:09..23 ~ \":\" ~ s_2:00..59"),
        (&["0.25 -3.5", "12.5 7.0"], "a:0.25..20.00 b:-10.0..10.0"),
    ];
    for (examples, format) in expected {
        assert_eq!(likely(examples), *format, "{examples:?}");
    }
}

fn widest(examples: &[&str]) -> String {
    guess(examples).unwrap().at(Reach::Wide).text()
}

#[test]
fn ranges_of_a_list_stay_within_it_at_every_reach() {
    let format = widest(&["8 4\n3 2 4 5 1 1 5 3\n2 4\n5 6\n1 8\n3 3\n"]);
    assert!(format.ends_with("    l:1..n r:l..n\n"), "{format}");
    let format = widest(&["6 3\nabacab\n2 4\n1 6\n5 5\n"]);
    assert!(format.ends_with("    l:1..n r:l..n\n"), "{format}");
}

#[test]
fn usual_rules_need_few_examples() {
    let expected: [(&[&str], &str); 6] = [
        (&["2|4 1 3 2", "3|2 6 1 5 4 3"], "a:1..2*n * 2*n"),
        (&["4 2|70 3 3 9", "6 5|8 1 50 8 2 2"], "k:2..n"),
        (&["3|1 500|4 9000|2 70", "4|8 300|3 41|6 6|5 800"], "r:l.."),
        (&["6 1|80 5 5 9 30 2|4 700", "5 2|9 9 1 70 3|2 50|1 8"], ":1..n "),
        (&["TOOLS", "STOOL", "LOOTS"], "where permutation(s, \"LOOST\")"),
        (&["R 7"], ":[R] "),
    ];
    for (examples, part) in expected {
        assert!(likely(examples).contains(part), "{}", likely(examples));
    }
}

#[test]
fn a_few_numbers_on_a_line_are_separate_values() {
    let format = likely(&["3 9 40 2 7", "1 5 12 8 8", "20 70 3 6 90", "4 4 9 1 30"]);
    assert_eq!(format.trim_end(), "a:1..20 b:2..100 c:2..50 d:1..10 e:2..100");
}

#[test]
fn a_fixed_grid_keeps_its_shape_and_its_sole_mark() {
    assert_eq!(widest(&["..#\n#S.\n...\n"]), "once S in s\nrepeat 3:\n    s:[#.S]{3}\n");
}

#[test]
fn lists_in_brackets_are_lists_of_numbers() {
    let flat = Format::new(&widest(&["[-2,1,-3,4]\n", "[1]\n"])).unwrap();
    assert!(flat.parse("[-4,-4,-1,0,5,3]\n").is_ok() && flat.parse("[1,,2]\n").is_err());
    let nested = Format::new(&widest(&["[[1, 3], [2, 6]]\n4\n", "[[5, 9]]\n1\n"])).unwrap();
    assert!(nested.parse("[[2, 2], [7, 1], [3, 4]]\n9\n").is_ok() && nested.parse("[[2, 2, 2]]\n9\n").is_err());
}

#[test]
fn a_value_may_be_one_and_a_long_one_is_stretched_to_64_bits() {
    assert_eq!(widest(&["2\n", "7\n"]), "a:1..100\n");
    let stretched = |sample, stretch| guess(&["5\n", sample]).unwrap().stretched(stretch).unwrap();
    assert_eq!(stretched("70\n", Stretch::Values).description(), "a:1..10^9\n");
    assert_eq!(stretched("70\n", Stretch::LongValues).description(), "a:1..10^18\n");
    assert_eq!(stretched("12345678901\n", Stretch::Values).description(), "a:1..10^18\n");
}

#[test]
fn letters_that_a_program_names_join_the_widest_alphabet() {
    let mut guess = guess(&["LLRLRRLL\n", "RRLRL\n"]).unwrap();
    guess.add_letters(&['L', 'U', 'D']);
    assert!(guess.at(Reach::Likely).text().contains("[LR]") && guess.at(Reach::Wide).text().contains("[DLRU]"));
}

fn widest_for(examples: &[&str], source: &str) -> String {
    guess_for(examples, &Source::scan(source, !source.contains(';'))).unwrap().at(Reach::Wide).text()
}

#[test]
fn the_reference_says_which_of_two_equal_counts_a_loop_has() {
    let examples = ["3 3\n70\n9\n70\n", "2 2\n500\n8\n"];
    let programs = [
        "k, days = map(int, input().split())\nx = [int(input()) for _ in range(days)]",
        "def read(): return map(int, input().split())\nk, days = read()\nfor _ in range(days):\n    x, = read()",
        "int main() { cin >> k >> days; for (int i = 0; i < days; i++) cin >> x[i]; }",
        "int main() { scanf(\"%d %d\", &k, &days); while (days--) scanf(\"%d\", &x); }",
        "void main() { int k = in.nextInt(), days = in.nextInt(); for (int i = 0; i < days; i++) x[i] = in.nextInt(); }",
    ];
    for program in programs {
        assert_eq!(widest_for(&examples, program), "k:1..100 days:1..100\nrepeat days:\n    x:1..1000\n", "{program}");
    }
    assert!(widest(&examples).starts_with("n:1..100 k:1..100\nrepeat n:"));
    assert_eq!(widest_for(&examples, "k = int(input())"), widest(&examples));
}

#[test]
fn the_assertions_of_the_reference_are_bounds_and_rules() {
    let examples = ["3 2\n40 7 9\n", "4 3\n5 80 6 2\n"];
    let python = "n, k = map(int, input().split())\na = list(map(int, input().split()))\n\
        assert 0 <= k < n <= 2 * 10**5, \"sizes\"\nassert all(abs(x) <= 10**12 for x in a) and True\nassert len(set(a)) == n\n\
        assert n <= 3 # an example breaks it\nassert k < 9 or n > 9";
    assert_eq!(widest_for(&examples, python), "n:1..2e5 k:0..n-1\ndistinct a\na:-10^12..10^12 * n\n");
    let cpp = "void solve() { cin >> s; assert(s.size() >= 2 && s.size() <= (1 << 4)); }\n\
        int main() { cin >> t; assert(t < 1e3); while (t--) solve(); }";
    assert_eq!(widest_for(&["3\nabb\nbaab\nbbbba\n"], cpp), "t:1..999\nrepeat t:\n    s:[ab]{2..16}\n");
}

#[test]
fn values_that_the_reference_calls_the_ends_of_an_interval_stay_in_order() {
    let read = "l, r = map(int, input().split())";
    assert_eq!(widest_for(&["2 9\n", "10 40\n"], read), "l:1..100 r:l..100\n");
    assert_eq!(widest_for(&["2 9\n", "40 10\n"], read), "l:1..100 r:1..100\n");
}

#[test]
fn one_test_may_be_as_large_as_any() {
    let format = guess(&["3\n2\n4 7\n3\n9 1 5\n1\n6\n"]).unwrap().around("2\n1\n4\n2\n7 1\n").unwrap();
    assert!(format.parse("1\n2\n7 1\n").is_ok(), "{}", format.description());
}

#[test]
fn values_are_stretched_to_zero_and_counts_and_positions_are_not() {
    let guess = guess(&["3\n50 19 4\n3 1 2\n", "4\n7 2 8 300\n4 1 1 3\n"]).unwrap();
    let format = guess.stretched_around("1\n0\n1\n").unwrap();
    assert!(format.parse("1\n5\n0\n").is_err() && format.parse("0\n").is_err(), "{}", format.description());
    let zeros = |examples: &[&str]| super::guess(examples).unwrap().stretched(Stretch::Zero).unwrap();
    assert_eq!(zeros(&["2 70\n5 90\n", "3 8\n40 4 40\n"]).description(), "n:1..100 k:1..100\na:0..100 * n\n");
    assert_eq!(zeros(&["70\n", "8\n"]).description(), "a:0..100\n");
}

#[test]
fn digits_of_one_length_that_are_read_as_text_keep_that_length() {
    assert_eq!(widest_for(&["3141\n", "2718\n"], "s = input()"), "s:/[1-9][0-9]{3,3}/\n");
    assert_eq!(widest_for(&["3141\n", "2718\n"], "s = int(input())"), "s:1..10^4\n");
}

#[test]
fn reaches_widen_and_drop_weak_properties() {
    let guess = guess(&["3\n4 20 7\n", "4\n9 15 6 12\n"]).unwrap();
    assert_eq!(guess.at(Reach::Seen).text(), "n:3..4\ndistinct a\na:4..20 * n\n");
    assert_eq!(guess.at(Reach::Wide).text(), "n:1..100\na:1..100 * n\n");
}

#[test]
fn rules_about_whole_lists_hold_at_the_narrowest_reach() {
    let expected: [(&[&str], &str); 5] = [
        (&["3 10\n5 2 3\n", "4 90\n9 60 9 12\n"], "where sum(a) == "),
        (&["5 3\n2 3 1 3 2\n", "7 4\n4 1 1 3 2 4 2\n"], "where each in a for each in 1.."),
        (&["2\n1 4\n", "4\n1 9 3 6\n", "3\n1 70 8\n"], "where a[1] == 1"),
        (&["2 3\n.#.\n##.\n", "1 2\n..\n", "3 2\n.#\n#.\n##\n"], "where s[1][1] == \".\""),
        (&["qwertyuio\n", "poiuytrew\n"], "where s[one] != s[other]"),
    ];
    for (examples, condition) in expected {
        let guess = guess(examples).unwrap();
        assert!(guess.at(Reach::Seen).text().contains(condition), "{}", guess.at(Reach::Seen).text());
        assert!(!guess.at(Reach::Wide).text().contains("where"), "{}", guess.at(Reach::Wide).text());
    }
}

#[test]
fn a_guess_with_decimals_is_still_a_format_once_a_validator_has_widened_it() {
    let example = "-2.0 4.0 6.0 1.0\n";
    let is_small = |word: &str| word.parse().is_ok_and(|value: f64| value.abs() <= 1000.0);
    let mut accepts = |case: &str| Ok(case.split_whitespace().all(is_small));
    let format = guess(&[example]).unwrap().refine(&[example], &mut accepts).unwrap().format().unwrap();
    assert!(format.parse("1000.0 -1000.0 0.5 999.0\n").is_ok(), "{}", format.description());
}

#[test]
fn a_case_is_shrunk_within_what_it_shares_with_the_examples() {
    let guess = guess(&["3\n4 20 7\n", "4\n9 15 6 12\n"]).unwrap();
    assert_eq!(guess.around("3\n99 1 2\n").unwrap().description(), "n:2..100\ndistinct a\na:1..100 * n\n");
    assert_eq!(guess.around("1\n5\n").unwrap().description(), "n:1..100\ndistinct a\na:1..100 * n\n");
    assert_eq!(guess.around("3\n9 4 5\n").unwrap().description(), "n:2..4\ndistinct a\na:4..20 * n\n");
    assert!(guess.around("2\n5\n").is_none());
}

#[test]
fn a_puzzle_file_marks_the_bounds_to_edit() {
    let input = guess(&["3\n5 5 2\n", "5\n90 1 7 7 30\n"]).unwrap().puzzle_input();
    assert!(input.contains("n:2..10       # EDIT: the examples have n 3..5\n"), "{input}");
    let table: toml::Table = input.parse().unwrap();
    Format::new(table["input"].as_str().unwrap()).unwrap().parse("2\n100 1").unwrap();
}

/// The guess from a few small cases of a format, refined with that format as the validator.
fn refined(truth: &str) -> String {
    let truth = Format::new(truth).unwrap();
    let case =
        |index| truth.generate(&Draw { size: Some(4 + index), ..Draw::new("mixed", 7, index) }).unwrap().into_string();
    let examples: Vec<String> = (1..=4).map(case).collect();
    let examples: Vec<&str> = examples.iter().map(String::as_str).collect();
    guess(&examples).unwrap().refine(&examples, &mut |case| Ok(truth.parse(case).is_ok())).unwrap().text()
}

#[test]
fn a_validator_gives_the_true_bounds_and_properties() {
    for truth in [
        "n:3..777 k:0..n\na:-10^9..10^9 * n\n",
        "n:1..2000\ndistinct a\na:1..n * n\n",
        "n:2..500\ntree u v on n:\n    u v x:5..123456\n",
        "n:1..300\ns:[a-z]{n}\n",
        "t:1..50\nsum n <= 1000\nrepeat t:\n    n:1..1000\n    sorted a\n    a:0..10^18 * n\n",
    ] {
        assert_eq!(refined(truth), truth);
    }
}

#[test]
fn nothing_is_guessed_from_nothing() {
    assert!(guess(&[]).is_none() && guess(&["", " \n"]).is_none());
    assert!(guess(&["1 ".repeat(MAX_EXAMPLE_BYTES).as_str()]).is_none());
}

#[test]
fn an_empty_round_may_end_the_last_example() {
    invariants::accepts_its_examples(b"2\n9 3\n.4 #.\nS..\n1 ;2\n#S\n0.5 12:v\x00\x00\x000\n 2").unwrap();
}

#[test]
fn a_guess_accepts_its_examples() {
    for seed in 0..15_u32 {
        invariants::accepts_its_examples(&seed.to_le_bytes()).unwrap_or_else(|breach| panic!("{breach}"));
    }
    for odd in ["9223372036854775807 -9223372036854775807---1 1", "]\\-^ '''---é \"", "0---0 0---00 +1", "1\n\u{0}\n"]
    {
        invariants::accepts_its_examples(odd.as_bytes()).unwrap_or_else(|breach| panic!("{breach}"));
    }
}
