//! Shrinking where a bug is not monotone, and where a case is huge.

use puzzlefuzz::{Attempt, Format};

/// The result, the attempts until it was found, and the values in all the attempts.
fn shrink(description: &str, start: &str, fails: impl Fn(&[i64]) -> bool) -> (String, usize, usize) {
    let format = Format::new(description).unwrap();
    let (mut attempts, mut found_at, mut values) = (0, 0, 0);
    let shrunk = format.shrink(format.parse(start).unwrap(), &mut |case| {
        let numbers: Vec<i64> = case.integers().collect();
        (attempts, values) = (attempts + 1, values + numbers.len());
        if !fails(&numbers) {
            return Attempt::Passes;
        }
        found_at = attempts;
        Attempt::StillFails
    });
    (shrunk.to_string(), found_at, values)
}

fn array(length: i64, value: impl Fn(i64) -> i64) -> String {
    (0..length).fold(length.to_string(), |text, index| text + " " + &value(index).to_string())
}

#[test]
fn small_values_are_tried_outright() {
    let (shrunk, attempts, _) = shrink("n:1..10^9", "180", |case| [180, 4].contains(&case[0]));
    assert_eq!((shrunk.as_str(), attempts), ("4\n", 4));
    assert_eq!(shrink("n:1..10^9", "124944", |case| [124_944, 77].contains(&case[0])).0, "77\n");
    assert_eq!(shrink("a:1..10^9 b:-99..99", "5000 61", |case| case == [5000, 61] || case == [6, -2]).0, "6 -2\n");
    assert_eq!(shrink("n:1..10^18", "7063049", |case| case[0] % 1_009_007 == 0).0, "1009007\n");
}

#[test]
fn small_counts_are_tried_early_whatever_the_size() {
    let (description, start) = ("n:1..10^6; a:1..10^9 * n", array(24_944, |_| 1000));
    let (shrunk, _, values) = shrink(description, &start, |case| [24_944, 4].contains(&case[0]));
    assert!(shrunk == "4\n1 1 1 1\n" && values < 2000, "{shrunk} after {values}");
    // No part of the large case fails, but a fresh one does.
    let (shrunk, _, values) =
        shrink(description, &start, |case| case[0] == 24_944 || case[0] == 4 && case[1] != case[2]);
    assert!(shrunk.starts_with("4\n") && values < 2000, "{shrunk} after {values}");
}

#[test]
fn three_values_far_apart_are_found_in_work_that_grows_only_with_the_case() {
    let start = array(110_000, |index| if index % 40_000 == 12_345 { 777 } else { index % 9 });
    let (shrunk, _, values) =
        shrink("n:1..10^6; a:0..999 * n", &start, |case| case[1..].iter().filter(|&&value| value == 777).count() >= 3);
    assert!(shrunk == "3\n777 777 777\n" && values < 12 * 110_000, "{shrunk} after {values}");
}
