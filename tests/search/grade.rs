//! `grade` on the built-in puzzles.

use crate::common::{Row, has_tools};
use crate::workdir;

fn with_result<'a>(rows: &'a [Row], result: &str) -> Vec<&'a str> {
    rows.iter().filter(|row| row["result"] == result).map(|row| row["mistake"].as_str()).collect()
}

#[test]
fn the_strong_suite_catches_every_mistake_and_the_likely_ones_first() {
    let workdir = workdir();
    workdir.link("data");
    workdir.run("grade tag-chess --corpus data/strong/tag-chess.csv").exits(0).says("9 of 9 listed mistakes");
    let start = |file: &str, lines| workdir.read(file).split_inclusive('\n').take(lines).collect::<String>();
    let (samples, suite) = (start("data/answers/dice-yut.csv", 5), start("data/strong/dice-yut.csv", 17));
    workdir.write("first.csv", samples + suite.split_once('\n').unwrap().1);
    let rows = workdir.run("grade dice-yut --corpus first.csv --csv").exits(1).rows();
    assert!(rows.len() > 1000 && rows.iter().all(|row| row["result"] == "caught" || row["kind"] == "derived"));
}

#[test]
fn the_inputs_given_for_misses_catch_them() {
    let workdir = workdir();
    workdir.run("gen tag-chess -n 30 -o weak.csv").exits(0);
    let told = workdir.run("grade tag-chess --corpus weak.csv --csv grades.csv").exits(1);
    told.says("empty-line-unscored: A game that ends with three empty cells");
    let rows = workdir.rows("grades.csv");
    assert!(with_result(&rows, "caught").contains(&"turns-clockwise"));
    assert!(with_result(&rows, "missed").contains(&"empty-line-unscored"));
    assert!(
        rows.iter()
            .all(|row| row["answer"] != row["wrong_answer"] && row["case"].is_empty() == (row["result"] == "missed"))
    );
    let missed = rows.iter().filter(|row| row["result"] == "missed");
    let added: String = missed.map(|row| format!("{},{},{}\n", row["mistake"], row["input"], row["answer"])).collect();
    workdir.write("mended.csv", workdir.read("weak.csv") + &added);
    workdir.run("grade tag-chess --corpus mended.csv").exits(0);
    workdir.run("grade tag-chess --corpus weak.csv --csv grades.csv").exits(2).says("--force");
}

#[test]
fn a_minimized_set_is_a_small_subset_that_catches_as_much() {
    let workdir = workdir();
    workdir.run("gen tag-chess -n 400 -o all.csv").exits(0);
    let before = workdir.run("grade tag-chess --corpus all.csv --csv --minimize -o few.csv").exits(1).rows();
    let after = workdir.run("grade tag-chess --corpus few.csv --csv").exits(1).rows();
    assert_eq!(with_result(&before, "caught"), with_result(&after, "caught"));
    let (all, few) = (workdir.rows("all.csv"), workdir.rows("few.csv"));
    assert!(few.len() < 80 && few.iter().all(|row| all.contains(row)), "{} cases", few.len());
}

#[test]
fn programs_are_graded_beside_the_mistakes() {
    if !has_tools(&["g++"]) {
        return;
    }
    let workdir = workdir();
    workdir.write("=broken.cpp", "int main( {");
    workdir.write("tests.csv", "case,input,answer\nshared 40,4 2 5 1 2 5 5 4 5 3,216\n");
    let programs = "--program examples/dice-yut/wrong.cpp --program =broken.cpp --cmd 'echo 0'";
    let ran = workdir.run(&format!("grade dice-yut --corpus tests.csv {programs} --csv")).exits(1);
    let rows = ran.says("does not compile").says("1 wrong answer, first in case shared 40").rows();
    let results: Vec<_> = rows[..3].iter().map(|row| row["result"].as_str()).collect();
    assert_eq!(results, ["missed", "unbuilt", "caught"]);
    assert!(!rows[1]["mistake"].starts_with('='));
    let two_40s = rows.iter().find(|row| row["mistake"] == "two-40s").unwrap();
    assert_eq!([&two_40s["case"], &two_40s["answer"], &two_40s["wrong_answer"]], ["shared 40", "217", "226"]);
}
