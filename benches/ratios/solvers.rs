//! The tuned solvers against the textbook ones, by the times in a run's own report.

use std::path::Path;

use crate::support::{Target, measure, medians, puzzlefuzz, report, repository, scratch};

/// The mean `wall_ns` of `plain` and of `search` on the same uniform cases, whose answers agree.
fn mean_times(folder: &Path, puzzle: &str, cases: u32) -> [f64; 2] {
    measure(&mut puzzlefuzz(
        folder,
        &format!("run {puzzle} -n {cases} --solver plain --solver search -j 1 -o run --force"),
    ));
    let mut sums = [0.0; 2];
    for (index, row) in csv::Reader::from_path(folder.join("run/cases.csv")).expect("a report").records().enumerate() {
        sums[index % 2] += row.expect("a row")[9].parse::<f64>().expect("a time");
    }
    sums.map(|sum| sum / f64::from(cases))
}

pub fn run() {
    let folder = scratch();
    let folder = folder.path();
    let [plain, search, table] = medians(3, || {
        let [plain, search] = mean_times(folder, "dice-yut", 100);
        let mut solve = puzzlefuzz(folder, "solve dice-yut --solver table");
        [plain, search, measure(solve.arg(repository("data/samples/dice-yut/1.in"))).seconds * 1e9]
    });
    let figures = format!("{:.1} ms and {:.1} µs a case", plain / 1e6, search / 1e3);
    report("dice-yut: time of plain / search", plain / search, Target::AtLeast(100.0), &figures);
    let figures = format!("{:.0} ms", table / 1e6);
    report("dice-yut: time to build the table / one case of plain", table / plain, Target::AtMost(50.0), &figures);

    let [plain, search] = medians(3, || mean_times(folder, "tag-chess", 300_000));
    let figures = format!("{plain:.0} ns and {search:.0} ns a case");
    report("tag-chess: time of plain / search", plain / search, Target::AtLeast(3.0), &figures);
}
