//! A line for each puzzle and solver: `summary.csv`, and the same for people.

use super::saved::{Part, SavedRun, SavedSolution};
use super::tally::Tally;
use crate::Verdict;
use crate::problem::{Objective, ScoredGroup, Scoring};
use crate::text::{self, cell};

const FIGURES: &str = "score_min,score_mean,score_max,wall_p50_ns,wall_p90_ns,wall_p99_ns,wall_max_ns,slowest_case";
/// The last two are only for optimisation problems.
const POINTS: [&str; 4] = ["points_total", "points_mean", "points_mean_log", "points_relative"];

fn slowest_case(tally: &Tally) -> String {
    tally.slowest.first().map(|row| row.case.clone()).unwrap_or_default()
}

/// The lowest, mean and highest score.
fn scores(tally: &Tally, mean: impl Fn(f64) -> String) -> [String; 3] {
    let figures = tally.scores.range().zip(tally.scores.mean());
    figures.map(|((low, high), middle)| [low.to_string(), mean(middle), high.to_string()]).unwrap_or_default()
}

/// Always with a decimal point, so that the column has one type in every report.
fn real(value: f64) -> String {
    format!("{value:?}")
}

pub(crate) fn csv(run: &SavedRun) -> Vec<u8> {
    // New columns go last.
    let others: std::collections::BTreeSet<&String> =
        run.tallies().flat_map(|(_, _, tally)| tally.other_verdicts.keys()).collect();
    let has_objective = run.manifest.puzzles.iter().any(|part| part.objective().is_some());
    let points = if has_objective { &POINTS[..] } else { &POINTS[..2] };
    let verdicts = others.iter().map(|verdict| cell::encode(verdict.as_bytes()));
    let last: String =
        points.iter().map(|&name| name.to_owned()).chain(verdicts).map(|name| format!(",{name}")).collect();
    let mut out =
        format!("puzzle,solver,cases,{},{FIGURES}{last}\n", Verdict::ALL.map(Verdict::as_str).join(",")).into_bytes();
    for (part, solver, tally) in run.tallies() {
        let mut cells = vec![cell::encode(part.puzzle.as_bytes()), cell::encode(solver.name.as_bytes())];
        cells.extend([tally.cases()].iter().chain(&tally.verdicts).map(u64::to_string));
        cells.extend(scores(tally, real));
        cells.extend(tally.wall_figures().map(|times| times.map(|time| time.to_string())).unwrap_or_default());
        cells.push(slowest_case(tally));
        let figures = part.figures(tally);
        let means = [figures.mean, figures.mean_logarithm, tally.points.relative].map(|mean| mean.map(real));
        let all = [figures.total.map(|total| total.to_string())].into_iter().chain(means);
        cells.extend(all.take(points.len()).map(Option::unwrap_or_default));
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

/// Points for people: with two decimals, or for a small number, four digits.
pub(crate) fn figure(points: f64) -> String {
    let decimals = if points == 0.0 { 2.0 } else { (3.0 - points.abs().log10().floor()).clamp(2.0, 12.0) };
    format!("{points:.*}", decimals as usize).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Such as `small (30)`.
pub(crate) fn group_heading(group: &ScoredGroup) -> String {
    let name = group.name.strip_prefix("secret/").unwrap_or(&group.name);
    group.full.map_or_else(|| name.to_owned(), |full| format!("{name} ({})", figure(full)))
}

/// A run of columns in a table for people.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Columns {
    /// Statistics of the answers, which mean something only for a game.
    Scores,
    Points,
    Objective,
    Times,
}

impl Columns {
    /// Those that apply to a run.
    pub fn of(run: &SavedRun) -> Vec<Self> {
        let parts = &run.manifest.puzzles;
        let first = if parts.iter().any(|part| part.objective().is_some()) {
            Some(Self::Objective)
        } else if run.tallies().any(|(part, _, tally)| part.figures(tally).total.is_some()) {
            Some(Self::Points)
        } else if run.manifest.verification.is_none() && !parts.iter().any(Part::is_from_files) {
            Some(Self::Scores)
        } else {
            None
        };
        first.into_iter().chain([Self::Times]).collect()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Scores => "score",
            Self::Points => "",
            Self::Objective => "points",
            Self::Times => "wall time",
        }
    }

    pub fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Scores => &["min", "mean", "max"],
            Self::Points => &["points"],
            Self::Objective => &["total", "mean", "mean log10", "relative"],
            Self::Times => &["p50", "p90", "p99", "longest", "on case"],
        }
    }

    pub fn cells(self, part: &Part, tally: &Tally) -> Vec<String> {
        match self {
            Self::Scores => scores(tally, |mean| format!("{mean:.1}")).to_vec(),
            Self::Points => vec![part.figures(tally).total.map(figure).unwrap_or_default()],
            Self::Objective => {
                let figures = part.figures(tally);
                let logarithm = figures.mean_logarithm.map(|mean| format!("{mean:.4}"));
                let relative = tally.points.relative.map(|share| format!("{:.2}%", 100.0 * share));
                [figures.total.map(figure), figures.mean.map(figure), logarithm, relative]
                    .map(Option::unwrap_or_default)
                    .into()
            }
            Self::Times => {
                let times = tally.wall_figures().map(|times| times.map(text::duration)).unwrap_or_default();
                times.into_iter().chain([text::excerpt(cell::decode(&slowest_case(tally)))]).collect()
            }
        }
    }
}

/// The tables for a terminal.
pub(crate) fn table(run: &SavedRun) -> String {
    let columns = Columns::of(run);
    let figures = columns.iter().flat_map(|columns| columns.headings().iter().copied());
    let headings: Vec<&str> = ["puzzle", "solver", "verdicts"].into_iter().chain(figures).collect();
    let rows = run.tallies().map(|(part, solver, tally)| {
        let figures = columns.iter().flat_map(|columns| columns.cells(part, tally));
        [part.puzzle.clone(), solver.name.clone(), verdicts(tally)].into_iter().chain(figures).collect()
    });
    let mut blocks = vec![text::table(&headings, 3..headings.len(), rows)];
    blocks.extend(run.parts().filter_map(|(part, progress)| groups_table(part, &progress.tallies)));
    blocks.extend(caveat(run).map(str::to_owned));
    blocks.join("\n\n")
}

/// What a reader of the points must know.
pub(crate) fn caveat(run: &SavedRun) -> Option<&'static str> {
    let is_flattered =
        |(part, _, tally): (&Part, _, &Tally)| part.objective() == Some(Objective::Min) && tally.failure_count() > 0;
    let lacks_total = |(part, _, tally): (&Part, _, &Tally)| {
        matches!(part.scoring, Some(Scoring::Subtasks(_))) && tally.cases() > 1 && part.figures(tally).total.is_none()
    };
    if run.tallies().any(is_flattered) {
        Some("A failed case has no points, so only the relative figure counts it, as 0%.")
    } else if run.tallies().any(lacks_total) {
        Some("A program has points only when all the problem's tests were judged, in one run if it has its own grader.")
    } else {
        None
    }
}

/// Programs by groups, if any has points.
fn groups_table(part: &Part, tallies: &[Tally]) -> Option<String> {
    let groups = part.scoring.as_ref()?.subtasks()?.leaves();
    let row = |(solver, tally): (&SavedSolution, &Tally)| {
        let total = part.figures(tally).by_groups?;
        let cell = |group: &&ScoredGroup| match total.group(&group.name) {
            Some(result) => format!("{} {}", figure(result.points), result.verdict),
            None => "skipped".to_owned(),
        };
        Some([solver.name.clone()].into_iter().chain(groups.iter().map(cell)).collect::<Vec<_>>())
    };
    let rows: Vec<Vec<String>> = part.solvers.iter().zip(tallies).filter_map(row).collect();
    let names: Vec<String> = groups.iter().map(|group| text::printable(group_heading(group))).collect();
    let headings: Vec<&str> = ["solver"].into_iter().chain(names.iter().map(String::as_str)).collect();
    (!rows.is_empty() && !groups.is_empty()).then(|| text::table(&headings, 1..headings.len(), rows.into_iter()))
}
