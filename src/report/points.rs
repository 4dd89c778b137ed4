//! The points in a tally: their sums, and those of each case.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::row::{Row, parse_points};
use super::score::Score;
use crate::problem::{Objective, Problem, Scoring, Subtasks, TestResult, Total};
use crate::text::{cell, digest, words};
use crate::{Result, Verdict};

/// As many as a package may have tests. Later cases count only in the sums.
pub(crate) const CASES_KEPT: usize = 100_000;
/// How many numbers of an input's first line are kept. Contests state their parameters there.
const LEADING_NUMBERS: usize = 6;

/// One solver's result on one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct CasePoints {
    pub case: String,
    /// A hash of the input, by which other runs' cases are matched.
    pub key: u64,
    pub verdict: Verdict,
    pub points: Option<f64>,
    /// The numbers with which the input begins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leading: Vec<f64>,
    /// Whether the report holds its output, its standard error and its visualiser's page.
    #[serde(default)]
    pub kept: [bool; 3],
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Points {
    /// How many cases have points.
    scored: u64,
    sum: Score,
    /// Of the decimal logarithms of the positive points.
    logarithm_sum: Score,
    pub each: Vec<CasePoints>,
    /// What the problem's own grader made of them, as that cannot be worked out from the report.
    pub graded: Option<Total>,
    /// The mean share of the best known points, as of the run's end.
    pub relative: Option<f64>,
}

/// What the summary says of one solver's points.
#[derive(Debug, Clone, Default)]
pub(crate) struct Figures {
    pub total: Option<f64>,
    pub mean: Option<f64>,
    pub mean_logarithm: Option<f64>,
    /// Where the problem has subtasks, and all their tests were judged.
    pub by_groups: Option<Total>,
}

/// The numbers that open an input's first line.
pub(crate) fn leading_numbers(input: &[u8]) -> Vec<f64> {
    let line = input.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let number = |word: &[u8]| str::from_utf8(word).ok()?.parse().ok().filter(|number: &f64| number.is_finite());
    words(line).take(LEADING_NUMBERS).map_while(number).collect()
}

/// From 0 to 1. For positive points it is the smaller of the two over the larger.
pub(super) fn share_of_best(points: f64, best: f64) -> f64 {
    if points == best { 1.0 } else { (1.0 - (points - best).abs() / points.abs().max(best.abs())).max(0.0) }
}

impl CasePoints {
    pub fn of(row: &Row<&str>) -> Self {
        let first_line = row.input.split("\\n").next().unwrap_or_default();
        Self {
            case: cell::decode_text(row.case),
            key: digest(row.input.as_bytes()) as u64,
            verdict: Verdict::named(row.verdict).unwrap_or(Verdict::Wa),
            points: parse_points(row.points),
            leading: leading_numbers(first_line.as_bytes()),
            kept: [false; 3],
        }
    }

    /// Its points, unless it failed.
    pub fn legal_points(&self) -> Option<f64> {
        if self.verdict.is_failure() { None } else { self.points }
    }
}

impl Points {
    pub fn is_empty(&self) -> bool {
        self.each.is_empty()
    }

    pub fn add(&mut self, case: CasePoints) {
        if let Some(points) = case.points {
            self.scored += 1;
            self.sum += Score::of_real(points);
            if points > 0.0 {
                self.logarithm_sum += Score::of_real(points.log10());
            }
        }
        if self.each.len() < CASES_KEPT {
            self.each.push(case);
        }
    }

    /// Adds the points of the cases that come next.
    pub fn absorb(&mut self, next: &Self) {
        self.scored += next.scored;
        self.sum += next.sum;
        self.logarithm_sum += next.logarithm_sum;
        self.each.extend(next.each.iter().take(CASES_KEPT.saturating_sub(self.each.len())).cloned());
    }

    /// Takes from a checkpoint what the rows do not hold.
    pub fn take_details(&mut self, saved: &Self) {
        for (ours, theirs) in self.each.iter_mut().zip(&saved.each).filter(|(ours, theirs)| ours.key == theirs.key) {
            ours.leading.clone_from(&theirs.leading);
            ours.kept = theirs.kept;
        }
        if self.each.len() == saved.each.len() && self.sum == saved.sum {
            self.graded.clone_from(&saved.graded);
            self.relative = saved.relative;
        }
    }

    /// Looks a test's result up by its name.
    fn results(&self) -> impl Fn(&str) -> Option<TestResult> {
        let result = |case: &CasePoints| TestResult { verdict: case.verdict, points: case.points };
        let by_name: FxHashMap<&str, TestResult> = self.each.iter().map(|case| (&*case.case, result(case))).collect();
        move |name| by_name.get(name).copied()
    }

    /// Asks the problem's own grader, if it has one.
    pub fn grade(&mut self, problem: &Problem<'_>) -> Result<()> {
        if problem.judging.grader.is_some() {
            let total = problem.total_points(&self.results())?;
            self.graded = total;
        }
        Ok(())
    }

    fn by_groups(&self, subtasks: &Subtasks) -> Option<Total> {
        let added = || subtasks.total_without_grader(&self.results()).ok();
        self.graded.clone().or_else(added).filter(|total| total.is_complete)
    }

    /// The mean so far, of a solver that has had this many `cases`. A failure counts as 0, unless that would be good.
    pub fn mean(&self, scoring: Option<&Scoring>, cases: u64) -> Option<f64> {
        self.mean_of(self.sum, scoring, cases)
    }

    fn mean_of(&self, sum: Score, scoring: Option<&Scoring>, cases: u64) -> Option<f64> {
        let counted = match scoring {
            Some(Scoring::Objective(Objective::Min) | Scoring::Subtasks(_)) => self.scored,
            Some(Scoring::Objective(Objective::Max)) | None => cases,
        };
        (self.scored > 0).then(|| sum.to_real() / counted as f64)
    }

    pub fn figures(&self, scoring: Option<&Scoring>, cases: u64) -> Figures {
        let subtasks = scoring.and_then(Scoring::subtasks);
        let by_groups = subtasks.and_then(|subtasks| self.by_groups(subtasks));
        let total = match subtasks {
            Some(_) => by_groups.as_ref().map(|total| total.points),
            None => (self.scored > 0).then(|| self.sum.to_real()),
        };
        let mean_logarithm = self.mean_of(self.logarithm_sum, scoring, cases);
        Figures { total, mean: self.mean(scoring, cases), mean_logarithm, by_groups }
    }
}
