//! A line for each puzzle and solver: `summary.csv`, and the same for people.

use super::saved::SavedRun;
use super::tally::Tally;
use crate::Verdict;
use crate::text::{self, cell};

const FIGURES: &str = "score_min,score_mean,score_max,wall_p50_ns,wall_p90_ns,wall_p99_ns,wall_max_ns,slowest_case";

fn slowest_case(tally: &Tally) -> String {
    tally.slowest.first().map(|row| row.case.clone()).unwrap_or_default()
}

/// The lowest, mean and highest score.
fn scores(tally: &Tally, mean: impl Fn(f64) -> String) -> [String; 3] {
    let figures = tally.scores.range().zip(tally.scores.mean());
    figures.map(|((low, high), middle)| [low.to_string(), mean(middle), high.to_string()]).unwrap_or_default()
}

pub(crate) fn csv(run: &SavedRun) -> Vec<u8> {
    // New columns go last.
    let others: std::collections::BTreeSet<&String> =
        run.tallies().flat_map(|(_, _, tally)| tally.other_verdicts.keys()).collect();
    let last: String = others.iter().map(|verdict| format!(",{}", cell::encode(verdict.as_bytes()))).collect();
    let mut out =
        format!("puzzle,solver,cases,{},{FIGURES}{last}\n", Verdict::ALL.map(Verdict::as_str).join(",")).into_bytes();
    for (part, solver, tally) in run.tallies() {
        let mut cells = vec![cell::encode(part.puzzle.as_bytes()), cell::encode(solver.name.as_bytes())];
        cells.extend([tally.cases()].iter().chain(&tally.verdicts).map(u64::to_string));
        // Always with a decimal point, so that the column has one type in every report.
        cells.extend(scores(tally, |mean| format!("{mean:?}")));
        cells.extend(tally.wall_figures().map(|times| times.map(|time| time.to_string())).unwrap_or_default());
        cells.push(slowest_case(tally));
        cells.extend(others.iter().map(|&verdict| tally.other_verdicts.get(verdict).unwrap_or(&0).to_string()));
        cell::push_row(&mut out, &cells);
    }
    out
}

/// `98 AC, 2 WA`.
pub(crate) fn verdicts(tally: &Tally) -> String {
    let words = tally.counts().map(|(verdict, count)| format!("{} {verdict}", text::grouped(count)));
    words.collect::<Vec<_>>().join(", ")
}

pub(crate) const HEADINGS: [&str; 8] = ["min", "mean", "max", "p50", "p90", "p99", "longest", "on case"];

/// The scores and times, under [`HEADINGS`].
pub(crate) fn figures(tally: &Tally) -> Vec<String> {
    let mut cells = scores(tally, |mean| format!("{mean:.1}")).to_vec();
    cells.extend(tally.wall_figures().map(|times| times.map(text::duration)).unwrap_or_default());
    cells.push(text::excerpt(cell::decode(&slowest_case(tally))));
    cells
}

/// The table for a terminal.
pub(crate) fn table(run: &SavedRun) -> String {
    let headings: Vec<&str> = ["puzzle", "solver", "verdicts"].into_iter().chain(HEADINGS).collect();
    let rows = run.tallies().map(|(part, solver, tally)| {
        [vec![part.puzzle.clone(), solver.name.clone(), verdicts(tally)], figures(tally)].concat()
    });
    text::table(&headings, 3..headings.len(), rows)
}
