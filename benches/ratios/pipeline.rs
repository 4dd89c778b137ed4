//! The whole `run` command: its speed against a plain copy, its scaling, and its memory.

use std::fs;

use crate::support::{Cost, Target, command, measure, medians, puzzlefuzz, report, scratch};

pub fn run() {
    let folder = scratch();
    let folder = folder.path();
    let run = |arguments: &str| -> Cost {
        // Deleting the last report is not part of the next run.
        let _ = fs::remove_dir_all(folder.join("run"));
        measure(&mut puzzlefuzz(folder, &format!("run {arguments} -o run")))
    };

    let [ours, copy] = medians(5, || {
        let ours = run("dice-yut --all --solver table").seconds;
        [ours, measure(&mut command("dd", folder, "if=run/cases.csv of=run/copy.csv bs=1M status=none")).seconds]
    });
    let megabytes = fs::metadata(folder.join("run/cases.csv")).expect("a report").len() / 1_000_000;
    let figures = format!("{ours:.2} s and {copy:.2} s for {megabytes} MB");
    report("time of run dice-yut --all / dd of its cases.csv", ours / copy, Target::AtMost(5.0), &figures);

    const CASES: f64 = 2e6;
    let [one, two] =
        medians(5, || [1, 2].map(|threads| run(&format!("tag-chess -n {CASES} --solver search -j {threads}")).seconds));
    let figures = format!("{:.1} and {:.1} million cases a second", CASES / two / 1e6, CASES / one / 1e6);
    report("tag-chess: rate of two threads / one", one / two, Target::AtLeast(1.7), &figures);

    for (puzzle, solver) in [("dice-yut", "table"), ("tag-chess", "search")] {
        let [small, large] =
            ["1e6", "1e7"].map(|cases| run(&format!("{puzzle} --solver {solver} -n {cases}")).peak_kib / 1024.0);
        let figures = format!("{large:.1} and {small:.1} MiB");
        report(
            &format!("{puzzle}: peak memory at ten million cases / one million"),
            large / small,
            Target::AtMost(1.1),
            &figures,
        );
        report(&format!("{puzzle}: peak memory / 100 MiB"), large / 100.0, Target::AtMost(1.0), "");
    }
}
