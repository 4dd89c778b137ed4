//! The traits that a puzzle and its solvers implement.

mod answer;
mod extras;
mod scene;

use std::time::Duration;

pub use answer::Answer;
pub(crate) use answer::first_difference;
pub(crate) use extras::{Extras, Lineup};
pub(crate) use scene::{Frame, Piece, Scene, Spot};

use crate::{Result, Rng};

/// A kind of input, and the solvers that answer it.
pub trait Puzzle: Sync {
    /// One valid input.
    type Case: Clone + Send + Sync + 'static;

    /// The name used on the command line and in reports.
    fn name(&self) -> &str;

    /// The ways to generate cases. The first is the default.
    fn profiles(&self) -> &[Profile] {
        const ONLY: &[Profile] = &[Profile::new("default", "random valid cases")];
        ONLY
    }

    /// Makes a valid case, which must depend on `draw` alone.
    fn generate(&self, draw: &Draw<'_>) -> Result<Self::Case>;

    /// Reads a case, however its tokens are spaced. A bad one is an [`Error::invalid_case`].
    ///
    /// [`Error::invalid_case`]: crate::Error::invalid_case
    fn parse(&self, text: &str) -> Result<Self::Case>;

    /// Appends the case exactly as a judge sends it, final newline included.
    fn write(&self, case: &Self::Case, out: &mut Vec<u8>);

    /// At least one solver. The first is the reference, whose answers count as right.
    fn solvers(&self) -> Vec<Box<dyn Solver<Self::Case> + '_>>;

    /// Returns the simplest valid case found that still fails. `attempt` runs the failing solver.
    fn shrink(&self, case: Self::Case, attempt: &mut dyn FnMut(&Self::Case) -> Attempt) -> Self::Case {
        let _ = attempt;
        case
    }

    /// Says what is wrong with a solver's `output`, or `None` if it is right.
    fn find_fault(&self, case: &Self::Case, expected: &Answer, output: &Answer) -> Result<Option<String>> {
        let _ = case;
        Ok(first_difference(expected, output))
    }

    /// What a judge allows a C++ program on one case.
    fn limits(&self) -> Limits {
        Limits::new(Duration::from_secs(2), 512 << 20)
    }

    #[doc(hidden)]
    fn extras(&self) -> &dyn Extras<Self::Case> {
        &extras::NoExtras
    }
}

/// The case exactly as a judge sends it.
pub(crate) fn layout<P: Puzzle>(puzzle: &P, case: &P::Case) -> Vec<u8> {
    let mut bytes = Vec::new();
    puzzle.write(case, &mut bytes);
    bytes
}

/// A way to answer cases of type `C` inside this process.
pub trait Solver<C>: Send + Sync {
    /// The name that `--solver` takes.
    fn name(&self) -> &str;

    /// Answers one case. An error ends the run as a failure of the harness.
    fn solve(&self, case: &C) -> Result<Answer>;

    /// Does one-off work before a batch, so that no case is timed with it.
    fn prepare(&self) -> Result<()> {
        Ok(())
    }
}

/// A named way to generate cases.
#[derive(Debug, Clone, Copy)]
pub struct Profile {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
}

impl Profile {
    /// `about` is the line that `list` shows.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self { name, about }
    }
}

/// Everything that one generated case may depend on.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Draw<'a> {
    /// One of [`Puzzle::profiles`].
    pub profile: &'a str,
    pub seed: u64,
    /// The case's number, from 1.
    pub index: u64,
    /// Set by `stress`, which starts at 1 and grows it: lengths and counts should stay near or
    /// under this where the puzzle allows.
    pub size: Option<u64>,
}

impl<'a> Draw<'a> {
    /// Names case number `index`, with no limit on its size.
    pub fn new(profile: &'a str, seed: u64, index: u64) -> Self {
        Self { profile, seed, index, size: None }
    }

    /// The case's own random source.
    pub fn rng(&self) -> Rng {
        Rng::new(self.profile, self.seed, self.index)
    }
}

/// What happened when a shrinker tried a simpler case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    /// The solver fails on it in the same way.
    StillFails,
    /// It does not.
    Passes,
    /// The budget is spent; return the best case so far.
    Stop,
}

/// The CPU time and memory that a program may use on one case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
}

impl Limits {
    /// Limits of `time` and `memory_bytes`.
    pub const fn new(time: Duration, memory_bytes: u64) -> Self {
        Self { time, memory_bytes }
    }
}
