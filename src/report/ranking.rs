//! Compares the programs of one or more runs of an optimisation problem.

use std::path::PathBuf;

use super::best::Best;
use super::paired::{Finding, Paired};
use super::points::CASES_KEPT;
use super::saved::{Part, SavedRun};
use super::summary::figure;
use super::tally::Tally;
use crate::Result;
use crate::error::fail;
use crate::problem::Objective;
use crate::text::{count, grouped};

/// One program in one run.
pub(crate) struct Entrant<'a> {
    pub name: String,
    run: usize,
    solver: &'a str,
    part: &'a Part,
    tally: &'a Tally,
}

/// A program against the one that it is measured by.
pub(crate) struct Duel<'a> {
    pub first: String,
    pub second: String,
    /// Whether it is of the second run, or of a lone run's second program. Those decide the command's result.
    pub decides: bool,
    pub paired: Paired<'a>,
}

pub(crate) struct Ranking<'a> {
    pub puzzle: &'a str,
    pub objective: Objective,
    /// The names of the numbers with which an input begins, as far as they are known.
    pub variables: &'a [String],
    entrants: Vec<Entrant<'a>>,
    pub duels: Vec<Duel<'a>>,
    pub caveats: Vec<String>,
    /// Whether the runs that decide had different scorers.
    pub has_other_scorer: bool,
}

impl<'a> Ranking<'a> {
    pub const HEADINGS: [&'static str; 6] = ["program", "cases", "failed", "total", "mean", "relative"];

    pub fn new(folders: &[PathBuf], runs: &'a [SavedRun]) -> Result<Self> {
        let mut entrants = Vec::new();
        for (index, (folder, run)) in folders.iter().zip(runs).enumerate() {
            for (part, solver, tally) in run.tallies() {
                let name = match (runs.len(), part.solvers.len()) {
                    (1, _) => solver.name.clone(),
                    _ => format!("{} ({})", folder.display(), solver.name),
                };
                entrants.push(Entrant { name, run: index, solver: &solver.name, part, tally });
            }
        }
        let [first, _, ..] = &entrants[..] else {
            fail!("{} has only one program; give another run to compare it with", folders[0].display())
        };
        let part = first.part;
        if let Some(other) = entrants.iter().find(|other| other.part.objective() != part.objective()) {
            let objective = |part: &Part| part.objective().map_or("no", Objective::as_str);
            let (ours, theirs) = (objective(part), objective(other.part));
            fail!(
                "{} has {ours} objective and {} has {theirs} objective, so they do not compare",
                first.name,
                other.name
            );
        }
        let objective = part.objective().unwrap_or_default();
        let duel = |(at, second): (usize, &Entrant<'a>)| {
            let namesake = entrants.iter().find(|other| other.run == 0 && other.solver == second.solver);
            let first = if second.run > 0 { namesake.unwrap_or(first) } else { first };
            Duel {
                first: first.name.clone(),
                second: second.name.clone(),
                decides: if runs.len() == 1 { at == 1 } else { second.run == 1 },
                paired: Paired::new(objective, &first.tally.points, &second.tally.points),
            }
        };
        let challengers = entrants.iter().enumerate().skip(1).filter(|(_, entrant)| runs.len() == 1 || entrant.run > 0);
        let duels: Vec<Duel<'a>> = challengers.map(duel).collect();
        let caveats = caveats(&entrants, &duels);
        let has_other_scorer =
            entrants.iter().any(|other| other.run == 1 && other.part.scorer_hash != part.scorer_hash);
        Ok(Self {
            puzzle: &part.puzzle,
            objective,
            variables: &part.variables,
            entrants,
            duels,
            caveats,
            has_other_scorer,
        })
    }

    /// A line for each program, under [`Self::HEADINGS`].
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut best = Best::new(self.objective);
        self.entrants.iter().for_each(|entrant| best.include(&entrant.tally.points));
        let row = |Entrant { name, part, tally, .. }: &Entrant<'_>| {
            let figures = tally.points.figures(part.scoring.as_ref(), tally.cases());
            let relative = best.mean_share(&tally.points).map(|share| format!("{:.2}%", 100.0 * share));
            let points = [figures.total.map(figure), figures.mean.map(figure), relative].map(Option::unwrap_or_default);
            [name.clone(), grouped(tally.cases()), grouped(tally.failure_count())].into_iter().chain(points).collect()
        };
        self.entrants.iter().map(row).collect()
    }
}

fn caveats(entrants: &[Entrant<'_>], duels: &[Duel<'_>]) -> Vec<String> {
    let mut caveats = Vec::new();
    let is_partial = |duel: &Duel<'_>| entrants.iter().any(|one| one.tally.points.each.len() > duel.paired.cases.len());
    if duels.iter().any(is_partial) {
        caveats.push("The runs' cases differ, so only those that both programs had are compared.".to_owned());
    }
    if entrants.iter().any(|entrant| entrant.tally.cases() > CASES_KEPT as u64) {
        caveats.push(format!("Only the first {} of a run are compared.", count(CASES_KEPT as u64, "case")));
    }
    if entrants.iter().any(|entrant| entrant.part.scorer_hash != entrants[0].part.scorer_hash) {
        caveats.push("The runs had different scorers, so their points may not be alike.".to_owned());
    }
    caveats
}

impl Duel<'_> {
    /// Such as "new.cpp is better than old.cpp".
    pub fn finding(&self) -> String {
        let Self { first, second, .. } = self;
        match self.paired.finding {
            Finding::Better => format!("{second} is better than {first}"),
            Finding::Worse => format!("{second} is worse than {first}"),
            Finding::TooClose => format!("{second} and {first} are too close to tell"),
        }
    }

    /// The counts and the ratio on which the finding rests.
    pub fn evidence(&self) -> String {
        let Paired { better, worse, tied, new_failures, ratio, .. } = self.paired;
        let [better, worse, tied] = [better, worse, tied].map(grouped);
        let mut text = format!("{better} better, {worse} worse, {tied} tied");
        if new_failures > 0 {
            text += &format!("; {}", count(new_failures, "new failure"));
        }
        if let Some(ratio) = ratio {
            text += &format!("; ratio of points {:.4}", ratio.estimate);
            text.extend(ratio.interval.map(|(low, high)| format!(" (95% interval {low:.4} to {high:.4})")));
        }
        text
    }
}
