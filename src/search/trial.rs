//! Tries one solver on one case.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::fail;
use crate::judge::{Contestant, Verdict};
use crate::text::{byte_size, printable};
use crate::{Answer, Error, Puzzle, Result, Solver};

/// What is being tested.
pub(crate) enum Subject<'a, C> {
    Program(Box<Contestant>),
    Solver(Box<dyn Solver<C> + 'a>),
}

impl<C> Subject<'_, C> {
    /// The compiler's words, if it refused the source.
    pub fn compile_error(&self) -> Option<&str> {
        if let Self::Program(program) = self { program.compile_error() } else { None }
    }
}

/// How a solver did on a case.
#[derive(Debug, Clone)]
pub(crate) struct Trial<C> {
    pub case: C,
    pub expected: Answer,
    pub verdict: Verdict,
    /// What it printed, if it ended normally.
    pub output: Option<Answer>,
    /// The cause of a failure.
    pub detail: String,
}

/// A puzzle and the solver whose answers count as right.
pub(crate) struct Referee<'a, P: Puzzle> {
    pub puzzle: &'a P,
    reference: Box<dyn Solver<P::Case> + 'a>,
}

impl<'a, P: Puzzle> Referee<'a, P> {
    /// Takes the puzzle's first solver other than the one named `tested`.
    pub fn new(puzzle: &'a P, tested: Option<&str>) -> Result<Self> {
        let Some(reference) = puzzle.solvers().into_iter().find(|solver| Some(solver.name()) != tested) else {
            fail!("{} has no other solver to check that one against; test a program instead", puzzle.name());
        };
        reference.prepare()?;
        Ok(Self { puzzle, reference })
    }

    pub fn expected(&self, case: &P::Case) -> Result<Answer> {
        catch_unwind(AssertUnwindSafe(|| self.reference.solve(case)))
            .unwrap_or_else(|_| fail!("the reference solver {} panicked", self.reference.name()))
            .map_err(|error| self.on_case(error, case))
    }

    /// The case as a judge sends it.
    pub fn input(&self, case: &P::Case) -> Vec<u8> {
        crate::puzzle::layout(self.puzzle, case)
    }

    /// Adds to an error the case that it happened on. A puzzle file's errors already show it.
    fn on_case(&self, error: Error, case: &P::Case) -> Error {
        if self.puzzle.extras().file().is_some() {
            return error;
        }
        Error::of_kind(error.kind(), format!("{error}\nThe case was:\n{}", abridged(&self.input(case)).trim_end()))
    }

    pub fn judge(&self, subject: &Subject<'_, P::Case>, case: &P::Case, expected: Answer) -> Result<Trial<P::Case>> {
        let find_fault = |output: &Answer| {
            self.puzzle.find_fault(case, &expected, output).map_err(|error| self.on_case(error, case))
        };
        let (verdict, output, detail) = match subject {
            Subject::Program(program) => {
                let outcome = program.judge(&self.input(case), &find_fault)?;
                (outcome.verdict, outcome.output, outcome.detail)
            }
            Subject::Solver(solver) => match catch_unwind(AssertUnwindSafe(|| solver.solve(case))) {
                Err(_) => (Verdict::Re, None, "it panicked".to_owned()),
                Ok(output) => {
                    let output = output.map_err(|error| self.on_case(error, case))?;
                    let fault = find_fault(&output)?;
                    (if fault.is_some() { Verdict::Wa } else { Verdict::Ac }, Some(output), fault.unwrap_or_default())
                }
            },
        };
        Ok(Trial { case: case.clone(), expected, verdict, output, detail })
    }

    /// Asks the reference, and then judges.
    pub fn try_case(&self, subject: &Subject<'_, P::Case>, case: &P::Case) -> Result<Trial<P::Case>> {
        self.judge(subject, case, self.expected(case)?)
    }
}

/// An input or output fit for a terminal: printable, ending in a line break, and cut if it is long.
pub(crate) fn abridged(bytes: &[u8]) -> String {
    const MOST_LINES: usize = 40;
    const MOST_BYTES: usize = 2000;
    let end = memchr::memchr_iter(b'\n', bytes).nth(MOST_LINES - 1).map_or(bytes.len(), |end| end + 1).min(MOST_BYTES);
    let mut shown = printable(&bytes[..end.min(bytes.len())]);
    if !shown.ends_with('\n') {
        shown.push('\n');
    }
    if end < bytes.len() {
        shown += &format!("[cut: {} in all]\n", byte_size(bytes.len() as u64));
    }
    shown
}
