//! Writes the usual report for outcomes that are known already.

use std::path::{Path, PathBuf};

use super::rows::RowFormat;
use crate::Result;
use crate::corpus::Item;
use crate::judge::{Outcome, Solution};
use crate::problem::Problem;
use crate::puzzle::Ruling;
use crate::report::destination::Destination;
use crate::report::html::Illustrate;
use crate::report::migrate::puzzle_hash;
use crate::report::plan::Plan;
use crate::report::row::RowReader;
use crate::report::saved::{CASES, Manifest, Part, SavedRun, SavedSolution};
use crate::report::store::Store;
use crate::report::verification::Verification;
use crate::text::{count, digest};

pub(crate) struct Recording<'a> {
    pub problem: &'a Problem<'a>,
    pub plan: Plan,
    pub arguments: Vec<String>,
    pub items: &'a [Item],
    /// Each with an outcome for each item that it was run on. The others get a `REF` row with no figures.
    pub programs: Vec<(&'a Solution<'a>, &'a [Option<Outcome>])>,
    pub verification: Verification,
    pub ruling: Ruling,
}

/// Gives the report's folder, unless the rows went to standard output.
pub(crate) fn record(
    recording: Recording<'_>,
    destination: &Destination,
    illustrate: Illustrate,
) -> Result<Option<PathBuf>> {
    let Recording { problem, plan, arguments, items, programs, verification, ruling } = recording;
    let hashes: Vec<u8> = items.iter().flat_map(|item| digest(item.case.bytes()).to_le_bytes()).collect();
    let entrant = |(solution, _): &(&Solution<'_>, _)| SavedSolution {
        name: solution.name.clone(),
        hash: solution.fingerprint.clone(),
    };
    let part = Part {
        puzzle: problem.name.clone(),
        // A program that is missing is among the faults.
        puzzle_hash: puzzle_hash(problem).unwrap_or_default(),
        source: count(items.len() as u64, "test"),
        source_hash: format!("{:032x}", digest(&hashes)),
        cases: items.len() as u64,
        reference: problem.judging.solvers.first().map(|reference| reference.name().to_owned()).unwrap_or_default(),
        solvers: programs.iter().map(entrant).collect(),
        scoring: problem.judging.scoring.clone(),
        ..Part::default()
    };
    let manifest = Manifest {
        verification: Some(verification),
        conclusion: Some(ruling.conclusion()),
        assumption: ruling.assumption(),
        ..Manifest::new(arguments, plan, vec![part])
    };
    let mut store = Store::create(destination, SavedRun::new(manifest))?;
    let format = RowFormat::new(problem, None, programs.iter().map(|(solution, _)| solution.name.as_str()));
    let not_run = Outcome::unchecked(None);
    for (at, item) in items.iter().enumerate() {
        // The file has each input on one line, and the page keeps the judge's layout.
        let [rows, laid_out] = [false, true].map(|keeps_layout| {
            let (mut opening, mut rows) = (Vec::new(), Vec::new());
            format.push_case(&mut opening, item, keeps_layout);
            for (solver, (_, outcomes)) in programs.iter().enumerate() {
                rows.extend_from_slice(&opening);
                format.push_outcome(&mut rows, solver, outcomes[at].as_ref().unwrap_or(&not_run), item.answer.as_ref());
            }
            rows
        });
        store.append(0, 1, &rows[..])?;
        let mut reader = RowReader::new(Path::new(CASES), &laid_out[..]);
        for tally in &mut store.run.progress[0].tallies {
            reader.read()?.inspect(|row| tally.add(row, problem.judging.scoring.as_ref()));
        }
    }
    store.run.progress[0].tallies.iter_mut().try_for_each(|tally| tally.points.grade(problem))?;
    store.finish(illustrate)?;
    Ok(store.folder)
}
