//! The best known points of each case of an optimisation problem, and how near a solver comes to them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::points::{CasePoints, Points, share_of_best};
use super::saved::{MANIFEST, Manifest, Part, SavedRun};
use crate::problem::Objective;

pub(crate) struct Best {
    objective: Objective,
    by_input: FxHashMap<u64, f64>,
}

impl Best {
    pub fn new(objective: Objective) -> Self {
        Self { objective, by_input: FxHashMap::default() }
    }

    pub fn include(&mut self, points: &Points) {
        for (key, points) in points.each.iter().filter_map(|case| Some((case.key, case.legal_points()?))) {
            let best = self.by_input.entry(key).or_insert(points);
            if self.objective.prefers(points, *best) {
                *best = points;
            }
        }
    }

    /// A failure has none of it.
    fn share(&self, case: &CasePoints) -> f64 {
        case.legal_points().zip(self.by_input.get(&case.key)).map_or(0.0, |(points, &best)| share_of_best(points, best))
    }

    pub fn mean_share(&self, points: &Points) -> Option<f64> {
        let sum: f64 = points.each.iter().map(|case| self.share(case)).sum();
        (!points.is_empty()).then(|| sum / points.each.len() as f64)
    }
}

/// The folders beside a run's own, or else those where runs are saved by default.
fn neighbours(own: Option<&Path>) -> Vec<PathBuf> {
    let own = own.and_then(|own| own.canonicalize().ok());
    let parent = own.as_deref().and_then(Path::parent).unwrap_or(Path::new("reports"));
    let folders = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    folders.filter(|folder| Some(folder) != own.as_ref() && folder.join(MANIFEST).is_file()).collect()
}

/// Rates each solver of a run against the best of that run, and of the runs that are saved beside its `folder`.
pub(super) fn rate(run: &mut SavedRun, folder: Option<&Path>) {
    for (part, progress) in run.manifest.puzzles.iter().zip(&mut run.progress) {
        let Some(objective) = part.objective() else { continue };
        let mut best = Best::new(objective);
        progress.tallies.iter().for_each(|tally| best.include(&tally.points));
        let is_alike = |other: &Part| other.objective() == Some(objective) && other.scorer_hash == part.scorer_hash;
        for neighbour in neighbours(folder) {
            // A folder that does not open is no run to rate against, and no fault of this one.
            let manifest = Manifest::load(&neighbour).ok().filter(|manifest| manifest.puzzles.iter().any(is_alike));
            let Some(Ok(saved)) = manifest.map(|manifest| SavedRun::at_checkpoint(&neighbour, manifest)) else {
                continue;
            };
            saved.tallies().filter(|(other, ..)| is_alike(other)).for_each(|(.., tally)| best.include(&tally.points));
        }
        for tally in &mut progress.tallies {
            tally.points.relative = best.mean_share(&tally.points);
        }
    }
}
