//! The library's way to search for a counterexample.

use std::path::PathBuf;
use std::time::Duration;

use super::{Options, search};
use crate::error::fail;
use crate::exec::{ProgramOptions, Target};
use crate::judge::{Evaluator, Solution};
use crate::problem::{Problem, Settings, Validity};
use crate::threads::cores;
use crate::{Answer, Conclusion, Puzzle, Result, Verdict, pipeline};

/// A search for a case that one solution fails, as `puzzlefuzz stress` does it. It prints and saves nothing.
///
/// ```no_run
/// use puzzlefuzz::Stress;
///
/// let stressed = Stress::open("examples/puzzles/range-sum")?.cases(1000).program("examples/puzzles/range-sum/wrong.py")?;
/// if let Some(found) = stressed.counterexample {
///     println!("{} after {} cases, on:\n{}", found.verdict, stressed.cases, found.input);
/// }
/// # Ok::<(), puzzlefuzz::Error>(())
/// ```
#[must_use]
pub struct Stress<'p> {
    problem: Problem<'p>,
    options: Options,
    threads: usize,
}

/// What a [`Stress`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Stressed {
    /// How many different inputs were tried, a failing one included.
    pub cases: u64,
    /// On how many of them the answer was checked.
    pub checked: u64,
    /// Whether the counterexample comes from a guessed format, and so may be invalid.
    pub is_guessed: bool,
    /// The first failure, shrunk.
    pub counterexample: Option<Counterexample>,
    /// What the search has shown.
    pub conclusion: Conclusion,
}

/// A case that a solution fails.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Counterexample {
    /// How it fails.
    pub verdict: Verdict,
    /// The case, as a judge sends it.
    pub input: String,
    /// The right answer, if it is known.
    pub expected: Option<Answer>,
    /// What the solution printed, if it ended normally.
    pub got: Option<Answer>,
    /// The cause, in words.
    pub detail: String,
}

impl Counterexample {
    pub(crate) fn of(case: &crate::puzzle::Case, expected: Option<Answer>, outcome: &crate::judge::Outcome) -> Self {
        let (verdict, got, detail) = (outcome.verdict, outcome.output.clone(), outcome.detail());
        Self { verdict, input: case.text().into_owned(), expected, got, detail }
    }
}

impl<'p> Stress<'p> {
    /// A search on a puzzle of your own.
    pub fn new(puzzle: &'p impl Puzzle) -> Self {
        Self { problem: Problem::of(puzzle), options: Options::default(), threads: cores() }
    }

    /// A search on the puzzle that a file or folder defines.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Ok(Self { problem: Problem::open(path, &Settings::default())?, options: Options::default(), threads: cores() })
    }

    /// Stops after this many different inputs.
    pub fn cases(mut self, count: u64) -> Self {
        self.options.cases = Some(count);
        self
    }

    /// Stops after this long. With no limit on cases either, that is 30 seconds.
    pub fn time(mut self, time: Duration) -> Self {
        self.options.time = Some(time);
        self
    }

    /// The seed of the search.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// How many cases to try at once.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = count;
        self
    }

    /// Tests this source file or executable. One that does not compile is an error.
    pub fn program(&self, path: impl Into<PathBuf>) -> Result<Stressed> {
        let solution = Solution::build(&self.problem, &Target::File(path.into()), &ProgramOptions::default())?;
        if let Some(words) = solution.compile_error() {
            fail!("{} does not compile:\n{words}", solution.name);
        }
        self.run(&Evaluator::new(&self.problem, None)?, &solution)
    }

    /// Tests this one of [`Puzzle::solvers`] against the first other one.
    pub fn solver(&self, name: &str) -> Result<Stressed> {
        self.run(&Evaluator::new(&self.problem, Some(name))?, &Solution::solver(self.problem.solver(Some(name))?))
    }

    fn run(&self, evaluator: &Evaluator<'_>, solution: &Solution<'_>) -> Result<Stressed> {
        let searched = pipeline::with_jobs(self.threads, || search(evaluator, solution, &self.options, &|_| ()))?;
        let conclusion = searched.ruling().conclusion();
        let (cases, found) = (searched.cases(), searched.finding.map(|finding| finding.minimized));
        Ok(Stressed {
            cases,
            conclusion,
            checked: searched.checked,
            is_guessed: found.as_ref().is_some_and(|found| found.validity == Validity::Guessed),
            counterexample: found.map(|found| Counterexample::of(&found.case, found.expected, &found.outcome)),
        })
    }
}
