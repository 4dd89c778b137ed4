//! The library's way to run a batch.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use super::run::Ready;
use crate::exec::Target;
use crate::problem::Problem;
use crate::report::destination::Destination;
use crate::report::plan::Plan;
use crate::report::saved::SavedRun;
use crate::report::summary;
use crate::threads::cores;
use crate::{Conclusion, Puzzle, Result, pipeline};

/// A batch evaluation, as `puzzlefuzz run` does it. What is not set has the command's default.
#[must_use]
pub struct Batch<'p, P> {
    puzzle: &'p P,
    plan: Plan,
    threads: usize,
    replace: bool,
}

impl<'p, P: Puzzle> Batch<'p, P> {
    /// A batch of generated cases for all of the puzzle's solvers.
    pub fn new(puzzle: &'p P) -> Self {
        let plan = Plan { puzzle: Some(puzzle.name().to_owned()), ..Plan::default() };
        Self { puzzle, plan, threads: cores(), replace: false }
    }

    /// How many cases to generate.
    pub fn cases(mut self, count: u64) -> Self {
        self.plan.selection.count = Some(count);
        self
    }

    /// The seed of the generated cases.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.selection.seed = seed;
        self
    }

    /// One of [`Puzzle::profiles`].
    pub fn profile(mut self, name: &str) -> Self {
        self.plan.selection.profile = Some(name.to_owned());
        self
    }

    /// Takes the cases from a CSV corpus or a folder, and generates none.
    pub fn corpus(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.selection.corpus = Some(path.into());
        self
    }

    /// Evaluates this one of [`Puzzle::solvers`]; call it again for more.
    pub fn solver(mut self, name: &str) -> Self {
        self.plan.solvers.push(name.to_owned());
        self
    }

    /// Evaluates this source file or executable; call it again for more.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.programs.push(Target::File(path.into()));
        self
    }

    /// How many cases to evaluate at once.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = count.max(1);
        self
    }

    /// Whether an earlier report in the folder may be replaced.
    pub fn replace(mut self, replace: bool) -> Self {
        self.replace = replace;
        self
    }

    /// Runs the batch and writes its report into `folder`. Wrong answers are counted, not errors.
    pub fn run(self, folder: impl AsRef<Path>) -> Result<Summary> {
        let destination = Destination::Folder { path: folder.as_ref().to_owned(), force: self.replace };
        let ended = pipeline::with_jobs(self.threads, || {
            let problems = [Problem::of(self.puzzle)];
            Ok(Ready::start(&problems, &self.plan, &destination, Vec::new())?.execute(|_, _| None, &mut |_| ()))
        })?;
        ended.error.map_or(Ok(Summary(ended.run)), Err)
    }
}

/// What a [`Batch`] found. It displays as the command's table.
#[derive(Debug, Clone)]
pub struct Summary(SavedRun);

impl Summary {
    /// How many cases were evaluated.
    pub fn cases(&self) -> u64 {
        self.0.cases_done()
    }

    /// What the batch has shown.
    pub fn conclusion(&self) -> Conclusion {
        self.0.ruling().conclusion()
    }

    /// How many rows have a failing verdict.
    pub fn failures(&self) -> u64 {
        self.0.failures()
    }
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&summary::table(&self.0))
    }
}
