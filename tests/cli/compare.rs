use crate::common::Workdir;

/// Runs `old` and `new` on four cases. The first gets cases 1 and 3 wrong, the second 2 and 3.
fn two_versions(rows: &str) -> Workdir {
    let workdir = Workdir::new();
    for (name, faults) in [("old", "s/238/1/;s/^188/3/"), ("new", "s/212/2/;s/^188/4/")] {
        workdir.write(name, format!("#!/bin/sh\npuzzlefuzz solve dice-yut | sed '{faults}'\n"));
        workdir
            .shell(&format!(
                "chmod +x {name}; puzzlefuzz run dice-yut -n 4 --program {name} --rows {rows} -o {name}-run"
            ))
            .exits(1);
    }
    workdir
}

fn squeezed(text: &str) -> String {
    text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn it_shows_each_kind_of_change_and_exits_1_on_a_new_failure() {
    let workdir = two_versions("all");
    let text = squeezed(&workdir.run("compare old-run new-run").exits(1).says("1 new failure.").stdout);
    for line in [
        "old -> new 4 1 1 1 ",
        "fixed dice-yut old -> new 1 WA 1 AC 238",
        "new failure dice-yut old -> new 2 AC 212 WA 2",
        "3 WA 3 WA 4",
    ] {
        assert!(text.contains(line), "no {line:?} in {text}");
    }
    assert!(!text.contains("differ"));
    let same = workdir.run("compare new-run new-run").exits(0).says("Pass: no new failures");
    assert!(squeezed(&same.stdout).contains("new 4 0 0 0 1.00 1.00 to 1.00"));
}

#[test]
fn runs_that_kept_only_failures_compare_too() {
    let workdir = two_versions("failures");
    assert!(squeezed(&workdir.run("compare old-run new-run").exits(1).stdout).contains("old -> new 1 1 1 1 "));
    workdir.run("run dice-yut -n 4 --rows none -o none").exits(0);
    workdir.run("compare old-run none").exits(2).says("no rows to compare");
}

#[test]
fn a_run_that_was_cut_off_does_not_pass() {
    let workdir = Workdir::new();
    workdir.shell("puzzlefuzz run tag-chess -n 9000 -o a; ulimit -f 200; puzzlefuzz run tag-chess -n 9000 -o b");
    workdir.run("compare a b").exits(2).says("b is incomplete");
    workdir.run("compare b a").exits(0).says("b is incomplete");
}

#[test]
fn cases_are_matched_by_input_and_a_difference_is_said() {
    let workdir = Workdir::new();
    workdir.shell(
        "puzzlefuzz run tag-chess -n 50 -o a; puzzlefuzz run tag-chess -n 50 --seed 1 -o other
         (echo case,input,answer; puzzlefuzz gen tag-chess -n 60 | tail -n 55 | tac) | puzzlefuzz run tag-chess --corpus - -o shuffled",
    );
    workdir.run("compare a other").exits(3).says("The runs' cases differ: 50 only in A, 50 only in B");
    let ran = workdir.run("compare a shuffled").exits(0).says("5 only in A, 10 only in B");
    assert!(squeezed(&ran.stdout).contains("search 45 0 0 0"));
}

#[test]
fn the_ratio_of_times_is_b_over_a_case_by_case() {
    let workdir = Workdir::new();
    workdir.run("run tag-chess -n 100 --solver plain -o a").exits(0);
    workdir.shell(
        "cp -r a b; awk -F, -v OFS=, 'NR > 1 { $10 *= NR <= 21 ? 2 : NR <= 81 ? 3 : 4 } 1' a/cases.csv > b/cases.csv",
    );
    assert!(squeezed(&workdir.run("compare a b").exits(0).stdout).contains("3.00 2.00 to 4.00"));
}
