//! What the rows of `submissions.csv` add up to. Its size depends on the authors and problems, never on the rows.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::pass_rate::{Metric, Rate, Stage, pass_at};
use super::plan::EvalPlan;
use super::points::share_of_best;
use super::submissions::{Standing, SubmissionReader, SubmissionRow};
use crate::problem::Objective;
use crate::puzzle::Assumption;
use crate::text::{self, cell, count, grouped};
use crate::{Conclusion, Result};

/// How many rows of each failing verdict are kept, to be shown.
const SAMPLES_KEPT: usize = 5;
/// A terminal gets this many authors; the files have them all.
const AUTHORS_PRINTED: usize = 40;

#[derive(Debug, Clone)]
pub(crate) struct Scoreboard {
    pub plan: EvalPlan,
    /// The position of each problem, and of each author.
    problem_places: FxHashMap<String, usize>,
    author_places: FxHashMap<String, usize>,
    /// In the order in which they came.
    pub authors: Vec<Author>,
    /// Each problem's submissions, by all authors.
    totals: Vec<Attempts>,
    pub verdicts: BTreeMap<&'static str, u64>,
    /// The first rows of each kind that are not accepted, or that have a counterexample.
    pub samples: Vec<SubmissionRow>,
    /// How many verdicts rest on each.
    assumptions: BTreeMap<Assumption, u64>,
    /// The first problem that `--stress` could not search, and why.
    first_unsearched: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Author {
    pub name: String,
    /// By the position of the problem.
    attempts: BTreeMap<usize, Attempts>,
    /// Whether a file of theirs matches no problem, and so may be one that seems to be missing.
    has_stray_file: bool,
}

/// The submissions to one problem.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Attempts {
    pub judged: u64,
    pub accepted: u64,
    /// The accepted ones with a certain counterexample, and those with one that rests on an assumption.
    refuted: u64,
    doubted: u64,
    /// The accepted ones that got no new tests.
    unstressed: u64,
    errors: u64,
    unrecognised: u64,
    best_points: Option<f64>,
}

impl Attempts {
    fn add(&mut self, row: &SubmissionRow, objective: Objective) {
        match row.standing {
            Standing::Judged(_) => self.judged += 1,
            Standing::Error => self.errors += 1,
            Standing::Unrecognised => self.unrecognised += 1,
            Standing::Missing => {}
        }
        if row.standing == Standing::ACCEPTED {
            self.accepted += 1;
            self.unstressed += u64::from(row.got_no_new_tests());
            self.refuted += u64::from(row.conclusion == Some(Conclusion::Fail));
            self.doubted += u64::from(row.conclusion == Some(Conclusion::Undecided) && !row.counterexample.is_empty());
        }
        // Where fewer points are better, a failure's could pass for the best.
        if let Some(points) = row.points
            && (objective == Objective::Max || row.standing == Standing::ACCEPTED)
            && self.best_points.is_none_or(|best| objective.prefers(points, best))
        {
            self.best_points = Some(points);
        }
    }

    fn right(&self, stage: Stage) -> u64 {
        match stage {
            Stage::Stored => self.accepted,
            Stage::Stressed => self.accepted - self.refuted,
            Stage::Strict => self.accepted - self.refuted - self.doubted,
        }
    }

    pub fn rate(&self) -> Rate {
        Rate { share: self.accepted as f64 / self.judged as f64, trials: self.judged }
    }
}

impl Author {
    pub fn solved(&self) -> u64 {
        self.attempts.values().filter(|attempts| attempts.accepted > 0).count() as u64
    }

    pub fn has_solved(&self, problem: usize) -> bool {
        self.attempts.get(&problem).is_some_and(|attempts| attempts.accepted > 0)
    }
}

/// Without the noise that sums of fractions gather.
fn rounded(value: f64) -> f64 {
    (value * 1e12).round() / 1e12
}

impl Scoreboard {
    pub fn new(plan: &EvalPlan) -> Self {
        Self {
            plan: plan.clone(),
            problem_places: plan.problem_ids.iter().cloned().zip(0..).collect(),
            author_places: FxHashMap::default(),
            authors: Vec::new(),
            totals: vec![Attempts::default(); plan.problem_ids.len()],
            verdicts: BTreeMap::new(),
            samples: Vec::new(),
            assumptions: BTreeMap::new(),
            first_unsearched: None,
        }
    }

    /// Adds the rows in the first `length` bytes of a file.
    pub fn add_file(&mut self, path: &Path, length: u64) -> Result<()> {
        let mut rows = SubmissionReader::open(path, length)?;
        while let Some(row) = rows.read()? {
            self.add(&row);
        }
        Ok(())
    }

    pub fn add(&mut self, row: &SubmissionRow) {
        *self.verdicts.entry(row.standing.as_str()).or_default() += 1;
        if let Some(assumption) = Assumption::of_detail(&row.detail) {
            *self.assumptions.entry(assumption).or_default() += 1;
        }
        if row.got_no_new_tests() {
            self.first_unsearched
                .get_or_insert_with(|| format!("{} got no new tests: {}", row.problem, row.stress_detail));
        }
        let is_notable = row.standing != Standing::ACCEPTED || !row.counterexample.is_empty();
        let alike = || self.samples.iter().filter(|sample| sample.standing == row.standing);
        // One from each of several problems says more than several from one.
        let is_repeat =
            || row.standing != Standing::Unrecognised && alike().any(|sample| sample.problem == row.problem);
        if is_notable && row.standing != Standing::Missing && alike().count() < SAMPLES_KEPT && !is_repeat() {
            self.samples.push(row.clone());
        }
        if row.author.is_empty() {
            // The row was too broken to tell whose it is.
            return;
        }
        let place = *self.author_places.entry(row.author.clone()).or_insert(self.authors.len());
        if place == self.authors.len() {
            self.authors.push(Author { name: row.author.clone(), attempts: BTreeMap::new(), has_stray_file: false });
        }
        let objective = self.objective(&row.problem);
        let author = &mut self.authors[place];
        match self.problem_places.get(&row.problem) {
            Some(&problem) => {
                author.attempts.entry(problem).or_default().add(row, objective);
                self.totals[problem].add(row, objective);
            }
            None => author.has_stray_file |= row.standing == Standing::Unrecognised,
        }
    }

    fn objective(&self, problem: &str) -> Objective {
        self.plan.objectives.get(problem).copied().unwrap_or_default()
    }

    /// Where fewer points are better, they become a share of the best, so that more is better in every column.
    fn points_for(&self, problem: usize, attempts: &Attempts) -> f64 {
        let is_minimised = self.objective(&self.plan.problem_ids[problem]) == Objective::Min;
        match (attempts.best_points, self.totals[problem].best_points) {
            (Some(own), Some(best)) if is_minimised => share_of_best(own, best),
            (own, _) => own.unwrap_or(0.0),
        }
    }

    pub fn points(&self, author: &Author) -> f64 {
        rounded(author.attempts.iter().fold(0.0, |sum, (&problem, attempts)| sum + self.points_for(problem, attempts)))
    }

    /// An author's best points on a problem, or why they have none.
    pub fn cell(&self, author: &Author, problem: usize) -> String {
        let attempts = author.attempts.get(&problem).copied().unwrap_or_default();
        if attempts.judged > 0 {
            rounded(self.points_for(problem, &attempts)).to_string()
        } else if attempts.errors > 0 {
            "error".to_owned()
        } else if attempts.unrecognised > 0 || author.has_stray_file {
            "unrecognised".to_owned()
        } else {
            "missing".to_owned()
        }
    }

    pub fn rows(&self) -> u64 {
        self.verdicts.values().sum()
    }

    fn count_of(&self, standing: Standing) -> u64 {
        self.verdicts.get(standing.as_str()).copied().unwrap_or(0)
    }

    pub fn unjudged(&self) -> u64 {
        self.count_of(Standing::Error) + self.count_of(Standing::Unrecognised)
    }

    /// How many verdicts rest on an assumption.
    pub fn undecided(&self) -> u64 {
        self.assumptions.values().sum()
    }

    /// How many accepted submissions `--stress` had no new tests for.
    pub fn unstressed(&self) -> u64 {
        self.totals.iter().map(|attempts| attempts.unstressed).sum()
    }

    /// How many have a failing verdict.
    pub fn failures(&self) -> u64 {
        self.rows() - self.count_of(Standing::ACCEPTED) - self.count_of(Standing::Missing) - self.unjudged()
    }

    pub fn metrics(&self) -> Vec<Metric> {
        let stages = [Stage::Stored, Stage::Stressed, Stage::Strict];
        let stages = if self.plan.stress.is_some() { &stages[..] } else { &stages[..1] };
        stages.iter().flat_map(|&stage| self.plan.k.iter().map(move |&k| Metric { k, stage })).collect()
    }

    /// The problems that rates are taken over. One that could not be judged for anybody is never among them.
    pub fn counted_problems(&self) -> impl Iterator<Item = usize> {
        (0..self.totals.len()).filter(|&problem| {
            let Attempts { judged, errors, .. } = self.totals[problem];
            judged > 0 || (self.plan.sets_every_problem && errors == 0)
        })
    }

    /// The mean over the problems, where a missing one counts as 0. `None` if one has too few submissions for `k`.
    pub fn rate(&self, author: &Author, metric: Metric) -> Option<Rate> {
        let has_stressed = || self.totals.iter().any(|attempts| attempts.unstressed < attempts.accepted);
        if metric.stage != Stage::Stored && !has_stressed() {
            return None;
        }
        let mut sum = 0.0;
        let mut trials = 0;
        for problem in self.counted_problems() {
            let attempts = author.attempts.get(&problem).copied().unwrap_or_default();
            match attempts.judged {
                0 if attempts.errors > 0 => continue,
                0 => {}
                judged if judged < metric.k => return None,
                judged => sum += pass_at(metric.k, judged, attempts.right(metric.stage)),
            }
            trials += 1;
        }
        (trials > 0).then(|| Rate { share: rounded(sum / trials as f64), trials })
    }

    /// The authors with the most points first.
    pub fn ranking(&self) -> Vec<&Author> {
        let mut ranked: Vec<(f64, &Author)> = self.authors.iter().map(|author| (self.points(author), author)).collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        ranked.into_iter().map(|(_, author)| author).collect()
    }

    /// The problems with the smallest share of accepted submissions first.
    pub fn hardest(&self) -> Vec<(&str, Attempts)> {
        let problems = self.plan.problem_ids.iter().map(String::as_str).zip(self.totals.iter().copied());
        let mut failed: Vec<_> = problems.filter(|(_, attempts)| attempts.accepted < attempts.judged).collect();
        failed.sort_by(|(_, one), (_, other)| one.rate().share.total_cmp(&other.rate().share));
        failed
    }

    fn headings(&self) -> Vec<String> {
        let fixed = ["author", "solved", "points"].map(str::to_owned);
        fixed.into_iter().chain(self.metrics().into_iter().map(Metric::name)).collect()
    }

    fn figures(&self, author: &Author, show_rate: fn(f64) -> String) -> Vec<String> {
        let rates = self.metrics().into_iter().map(|metric| self.rate(author, metric));
        let rates = rates.map(|rate| rate.map(|rate| show_rate(rate.share)).unwrap_or_default());
        [author.name.clone(), author.solved().to_string(), self.points(author).to_string()]
            .into_iter()
            .chain(rates)
            .collect()
    }

    /// `scoreboard.csv`.
    pub fn csv(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut push = |cells: Vec<String>| {
            cell::push_row(&mut out, &Vec::from_iter(cells.iter().map(|text| cell::encode(text.as_bytes()))));
        };
        push([self.headings(), self.plan.problem_ids.clone()].concat());
        for author in &self.authors {
            // Always with a decimal point, so that the column has one type in every report.
            let mut cells = self.figures(author, |share| format!("{share:?}"));
            cells.extend((0..self.totals.len()).map(|problem| self.cell(author, problem)));
            push(cells);
        }
        out
    }

    /// The table for a terminal.
    pub fn table(&self) -> String {
        let headings = self.headings();
        let ranking = self.ranking();
        let rows =
            ranking.iter().take(AUTHORS_PRINTED).map(|author| self.figures(author, |share| format!("{share:.4}")));
        let table = text::table(&Vec::from_iter(headings.iter().map(String::as_str)), 1..headings.len(), rows);
        match ranking.len().saturating_sub(AUTHORS_PRINTED) {
            0 => table,
            more => format!("{table}\nand {}", count(more as u64, "more author")),
        }
    }

    /// Such as "12 submissions: 9 AC, 3 WA".
    pub fn finding(&self) -> String {
        let verdicts = self.verdicts.iter().filter(|(name, _)| **name != Standing::Missing.as_str());
        let verdicts = Vec::from_iter(verdicts.map(|(name, &rows)| format!("{} {name}", grouped(rows))));
        let submissions = count(self.rows() - self.count_of(Standing::Missing), "submission");
        if verdicts.is_empty() { submissions } else { format!("{submissions}: {}", verdicts.join(", ")) }
    }

    /// What a reader of the rates should know.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        let counted = self.counted_problems().count();
        if counted < self.totals.len() {
            remarks.push(format!(
                "The rates are over {} of the {}: the others have no judged submission.",
                grouped(counted as u64),
                count(self.totals.len() as u64, "problem")
            ));
        }
        for (assumption, &verdicts) in &self.assumptions {
            let remedy = match assumption {
                Assumption::ManyAnswers => "Give the problem one, or use --compare tokens if only one answer is right",
                _ => assumption.remedy(),
            };
            remarks.push(format!("For {}, {}. {remedy}.", count(verdicts, "verdict"), assumption.doubt()));
        }
        let is_short = |k: &&u64| {
            let mut attempts = self.authors.iter().flat_map(|author| author.attempts.values());
            attempts.any(|attempts| (1..**k).contains(&attempts.judged))
        };
        if let Some(k) = self.plan.k.iter().find(is_short) {
            remarks.push(format!("pass@{k} is left empty for an author with fewer than {k} submissions to a problem."));
        }
        if self.plan.stress.is_some() {
            let sum = |part: fn(&Attempts) -> u64| grouped(self.totals.iter().map(part).sum());
            remarks.push(format!(
                "Of {} accepted, {} got no new tests, {} failed a new test, and {} more failed one that rests on an assumption.",
                sum(|attempts| attempts.accepted),
                grouped(self.unstressed()),
                sum(|attempts| attempts.refuted),
                sum(|attempts| attempts.doubted)
            ));
            remarks.extend(self.first_unsearched.iter().map(|why| format!("Problem {why}.")));
        }
        remarks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn board_of(objective: Objective, rows: impl IntoIterator<Item = SubmissionRow>) -> Scoreboard {
        let plan = EvalPlan {
            k: vec![1],
            stress: Some(1),
            problem_ids: vec![String::new()],
            objectives: [(String::new(), objective)].into(),
            ..EvalPlan::default()
        };
        let mut board = Scoreboard::new(&plan);
        rows.into_iter().for_each(|row| board.add(&row));
        board
    }

    fn accepted(author: &str) -> SubmissionRow {
        SubmissionRow { author: author.to_owned(), standing: Standing::ACCEPTED, ..SubmissionRow::default() }
    }

    #[test]
    fn a_legal_cost_beats_a_failure() {
        let costs = [("a", None), ("b", Some(40.0)), ("c", Some(10.0))];
        let board =
            board_of(Objective::Min, costs.map(|(author, points)| SubmissionRow { points, ..accepted(author) }));
        assert_eq!(Vec::from_iter(board.authors.iter().map(|author| board.points(author))), [0.0, 0.25, 1.0]);
    }

    #[test]
    fn there_is_no_stressed_rate_where_nothing_was_searched() {
        let board =
            board_of(Objective::Max, [SubmissionRow { conclusion: Some(Conclusion::Undecided), ..accepted("a") }]);
        let is_given = board.metrics().into_iter().map(|metric| board.rate(&board.authors[0], metric).is_some());
        assert_eq!(Vec::from_iter(is_given), [true, false, false]);
        assert!(board.remarks().concat().contains("1 got no new tests"));
    }
}
