//! The library's way to grade a test set.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Budget, Catch, Grader, programs};
use crate::error::fail;
use crate::exec::{ProgramOptions, Target};
use crate::problem::{Problem, Settings, Submission};
use crate::threads::cores;
use crate::{Counterexample, Error, Puzzle, Result, pipeline};

/// Tries a test set on wrong programs, as `puzzlefuzz grade` does. It prints and saves nothing.
///
/// ```no_run
/// let grade = puzzlefuzz::Grade::open("examples/puzzles/range-sum")?.program("slow.cpp");
/// for graded in grade.run("tests/")? {
///     if let (None, Some(missing)) = (graded.caught_by, graded.counterexample) {
///         println!("{} needs this test:\n{}", graded.name, missing.input);
///     }
/// }
/// # Ok::<(), puzzlefuzz::Error>(())
/// ```
#[must_use]
pub struct Grade<'p> {
    problem: Problem<'p>,
    programs: Vec<Target>,
    budget: Budget,
    threads: usize,
}

/// How a test set does against one wrong program.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Graded {
    /// The program.
    pub name: String,
    /// The name of the first test that it fails.
    pub caught_by: Option<String>,
    /// That test, or else a case that would catch it, if one was found.
    pub counterexample: Option<Counterexample>,
}

impl<'p> Grade<'p> {
    fn of(problem: Problem<'p>) -> Self {
        Self {
            problem,
            programs: Vec::new(),
            budget: Budget { seed: 0, time: Duration::from_secs(10) },
            threads: cores(),
        }
    }

    /// Grading for a puzzle of your own.
    pub fn new(puzzle: &'p impl Puzzle) -> Self {
        Self::of(Problem::of(puzzle))
    }

    /// Grading for the puzzle that a file or folder defines, with the wrong programs that it names.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Problem::open(path, &Settings::default()).map(Self::of)
    }

    /// Adds a wrong source file or executable.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.programs.push(Target::File(path.into()));
        self
    }

    /// How long to search for a case for each program that is missed; 10 seconds by default.
    pub fn time(mut self, time: Duration) -> Self {
        self.budget.time = time;
        self
    }

    /// How many cases to try at once.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = count;
        self
    }

    /// Grades the tests in a CSV corpus or a folder. A program that does not compile is an error.
    pub fn run(&self, corpus: impl AsRef<Path>) -> Result<Vec<Graded>> {
        let corpus = corpus.as_ref();
        pipeline::with_jobs(self.threads, || {
            let grader = Grader::new(&self.problem, self.problem.read_all(corpus)?.0)?;
            grader.evaluator.silence().map_or(Ok(()), |silence| Err(Error::new(silence)))?;
            let grade = |Submission { name, target, .. }| {
                let entry = grader.program(name, &target, &ProgramOptions::default(), self.budget)?;
                let caught_by = match &entry.catch {
                    Catch::Caught(at, _) => Some(grader.items[*at].label.to_string()),
                    Catch::Unbuilt(words) => fail!("{} does not compile:\n{words}", entry.name),
                    _ => None,
                };
                let counterexample = entry
                    .witness()
                    .map(|witness| Counterexample::of(&witness.case, witness.expected.clone(), &witness.outcome));
                Ok(Graded { name: entry.name, caught_by, counterexample })
            };
            programs::wrong(&self.problem, self.programs.clone()).into_iter().map(grade).collect()
        })
    }
}
