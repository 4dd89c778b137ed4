//! Turns a case's outcomes into the points that the tallies keep, and keeps an optimisation problem's outputs.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::rows::RowFormat;
use crate::corpus::Item;
use crate::error::Kind;
use crate::judge::{Artifacts, Outcome};
use crate::problem::Problem;
use crate::report::outputs::OutputKeeper;
use crate::report::points::{CasePoints, leading_numbers};
use crate::report::row::RowReader;
use crate::report::saved::{CASES, Part};
use crate::{Answer, Error, Result};

/// Under a tester, a picture costs a run of the visualiser, so only this many cases of a solver get one.
const PICTURES_UNDER_TESTER: u64 = 100;

pub(super) struct PointsRecorder<'a> {
    problem: &'a Problem<'a>,
    part: &'a Part,
    format: &'a RowFormat,
    outputs: Option<OutputKeeper>,
    pictures: Vec<AtomicU64>,
    visualiser_failure: OnceLock<Error>,
}

impl<'a> PointsRecorder<'a> {
    /// `report` is the run's folder, if it has one.
    pub fn new(problem: &'a Problem<'a>, part: &'a Part, format: &'a RowFormat, report: Option<&Path>) -> Self {
        let outputs = match (report, part.objective()) {
            (Some(report), Some(_)) => Some(OutputKeeper::new(report, crate::report::destination::overwrite(true))),
            _ => None,
        };
        let pictures = part.solvers.iter().map(|_| 0.into()).collect();
        Self { problem, part, format, outputs, pictures, visualiser_failure: OnceLock::new() }
    }

    /// What is missing from the report's outputs.
    pub fn notes(&self) -> Vec<String> {
        let failure = self.visualiser_failure.get().map(Error::to_string);
        let failure = failure
            .map(|words| format!("note: some cases have no picture; {}", words.lines().next().unwrap_or_default()));
        self.outputs.iter().filter_map(OutputKeeper::note).chain(failure).collect()
    }

    #[inline]
    pub fn wants(&self, outcome: &Outcome) -> bool {
        (outcome.points.is_some() || self.part.scoring.is_some()) && self.format.has_points
    }

    /// It goes by the row, so that a tally is the same when it is made from the saved rows.
    pub fn record(&self, item: &Item, solver: usize, outcome: &Outcome) -> Result<CasePoints> {
        let mut row = Vec::new();
        self.format.push_case(&mut row, item, false);
        let bare = Outcome { verdict: outcome.verdict, points: outcome.points, ..Outcome::unchecked(None) };
        self.format.push_outcome(&mut row, solver, &bare, None);
        let case = RowReader::new(Path::new(CASES), &row[..]).read()?.as_ref().map(CasePoints::of);
        let case = case.ok_or_else(|| Error::new("a row does not read back"))?;
        let kept = match (&self.outputs, &outcome.artifacts) {
            (Some(outputs), Some(artifacts)) => {
                let Artifacts { stdout, stderr, page } = &**artifacts;
                let output = outcome.output.as_ref().map_or(stdout.into(), Answer::to_bytes);
                let picture = self.picture_under_tester(item, solver, outcome)?;
                let name = &self.part.solvers[solver].name;
                outputs.keep((solver, name), &case.case, [&output, stderr, picture.as_ref().unwrap_or(page)])?
            }
            _ => [false; 3],
        };
        Ok(CasePoints { leading: leading_numbers(item.case.bytes()), kept, ..case })
    }

    fn picture_under_tester(&self, item: &Item, solver: usize, outcome: &Outcome) -> Result<Option<Vec<u8>>> {
        match (self.problem.tester(), self.problem.scorer(), &outcome.output) {
            (Some(_), Some(visualiser), Some(output))
                if self.pictures[solver].fetch_add(1, Relaxed) < PICTURES_UNDER_TESTER =>
            {
                match visualiser.score(&item.case, output) {
                    Err(error) if error.kind() != Kind::Interrupted => {
                        // The tester has given the score, and a picture is not worth the run.
                        self.visualiser_failure.get_or_init(|| error.within(format_args!("case {}", item.label)));
                        Ok(None)
                    }
                    scored => Ok(Some(scored?.page)),
                }
            }
            _ => Ok(None),
        }
    }
}
