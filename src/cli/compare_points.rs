//! The part of `compare` that goes by points.

use std::path::{Path, PathBuf};

use super::{Status, console};
use crate::Result;
use crate::error::fail;
use crate::files::Overwrite;
use crate::problem::Scoring;
use crate::puzzle::{Assumption, Ruling};
use crate::report::compare::{Comparison, Pair};
use crate::report::html::comparison_page;
use crate::report::paired::Finding;
use crate::report::ranking::{Duel, Ranking};
use crate::report::saved::SavedRun;
use crate::report::summary::{self, figure};
use crate::text::{self, count};

/// Compares the programs of an optimisation problem by their points on each case, and perhaps writes a `page`.
pub(super) fn rank(folders: &[PathBuf], page: Option<&Path>, force: bool) -> Result<Status> {
    let runs: Vec<SavedRun> = folders.iter().map(|folder| SavedRun::load(folder)).collect::<Result<_>>()?;
    let ranking = Ranking::new(folders, &runs)?;
    let incomplete = folders.iter().zip(&runs).filter(|(_, run)| !run.manifest.completed);
    let mut lines: Vec<String> = incomplete.map(|(folder, _)| format!("{} is incomplete.", folder.display())).collect();
    lines.extend(ranking.caveats.iter().cloned());
    lines.push(text::table(&Ranking::HEADINGS, 1..Ranking::HEADINGS.len(), ranking.rows().into_iter()) + "\n");
    lines.extend(ranking.duels.iter().map(|duel| format!("{}: {}.", duel.finding(), duel.evidence())));
    if let Some(path) = page {
        Overwrite::new("compare", force).write(path, comparison_page(&ranking).as_bytes())?;
        lines.push(format!("Page: {}", path.display()));
    }
    console::say(lines.join("\n"))?;
    let second = 1.min(runs.len() - 1);
    let later = &runs[second].manifest;
    let is_worse = |duel: &Duel<'_>| duel.paired.finding == Finding::Worse;
    let fails = |duel: &&Duel<'_>| is_worse(duel) || (duel.paired.new_failures > 0 && later.assumption.is_none());
    let deciding = || ranking.duels.iter().filter(|duel| duel.decides);
    let Some(duel) = deciding().find(fails).or(deciding().next()) else { fail!("the second run has no program") };
    if !fails(&duel) && !later.completed {
        fail!("{} is incomplete, so it may be worse yet; run --resume completes it", folders[second].display());
    }
    let unmatched = duel.paired.cases.is_empty().then_some(Assumption::NothingCompared);
    let other_scorer = ranking.has_other_scorer.then_some(Assumption::OtherScorer);
    let is_certain = other_scorer.is_none() || (duel.paired.new_failures > 0 && later.assumption.is_none());
    let ruling =
        Ruling::new(fails(&duel) && is_certain, later.assumption.into_iter().chain(unmatched).chain(other_scorer));
    let finding = match duel.paired.new_failures {
        new if new > 0 && !is_worse(duel) => format!("{} has {}", duel.second, count(new, "new failure")),
        _ => duel.finding(),
    };
    console::say(format!("\n{}", ruling.line(finding))).map(|()| ruling.into())
}

/// Each solver's points in a run, where it has them all.
fn totals(run: &SavedRun) -> Vec<(&str, f64)> {
    run.tallies().filter_map(|(part, solver, tally)| Some((&*solver.name, part.figures(tally).total?))).collect()
}

fn is_loss(run: &SavedRun, before: f64, after: f64) -> bool {
    let mut subtasks = run.manifest.puzzles.iter().filter_map(|part| part.scoring.as_ref().and_then(Scoring::subtasks));
    if subtasks.any(|subtasks| subtasks.prefers_fewer) { after > before } else { after < before }
}

/// Compares the first two programs of one run, by the points of their subtasks.
pub(super) fn compare_programs(folder: &Path) -> Result<Status> {
    let run = SavedRun::load(folder)?;
    let [(first, before), (second, after), ..] = totals(&run)[..] else {
        fail!("{} has no two programs with points; give another run to compare it with", folder.display())
    };
    let ruling = Ruling::new(is_loss(&run, before, after), run.manifest.assumption);
    let finding = format!("{second} has {} points, and {first} has {}", figure(after), figure(before));
    console::say(format!("{}\n\n{}", summary::table(&run), ruling.line(finding))).map(|()| ruling.into())
}

/// For each pair of solvers that has points in both runs: a sentence on those, and whether they got worse.
pub(super) fn changes(comparison: &Comparison, folders: [&Path; 2]) -> Vec<(String, bool)> {
    let saved = |side: usize| SavedRun::at_checkpoint(folders[side], comparison.manifests[side].clone());
    let (true, Ok(earlier), Ok(later)) = (comparison.same_cases, saved(0), saved(1)) else { return Vec::new() };
    let totals = [&earlier, &later].map(totals);
    let change = |pair: &Pair| {
        let total = |side: usize| totals[side].iter().find(|(name, _)| Some(*name) == pair.solvers[side].as_deref());
        let (&(_, before), &(name, after)) = total(0).zip(total(1))?;
        let sentence = format!("{name} has {} points, against {} before", figure(after), figure(before));
        Some((sentence, is_loss(&later, before, after)))
    };
    comparison.pairs.iter().filter_map(change).collect()
}
