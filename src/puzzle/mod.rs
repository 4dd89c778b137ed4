//! The traits that a puzzle and its solvers implement.

mod answer;
mod case;
mod conclusion;
mod flags;
mod judgement;
mod scene;
mod verdict;

use std::time::Duration;

pub use answer::Answer;
pub(crate) use answer::first_difference;
pub(crate) use case::Case;
pub use conclusion::Conclusion;
pub(crate) use conclusion::{Assumption, Ruling};
pub(crate) use flags::{Arguments, Flags};
pub(crate) use judgement::{Credit, Judgement};
pub(crate) use scene::{Frame, Piece, Scene, Spot};
pub use verdict::Verdict;

use crate::{Attempt, Draw, Limits, Profile, Result};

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
