//! The loader for a puzzle that is written in Rust.

use super::{CaseSource, Checker, Description, Problem};
use crate::puzzle::{Case, Judgement};
use crate::{Answer, Attempt, Draw, Profile, Puzzle, Result, Solver};

impl<'a> Problem<'a> {
    pub fn of<P: Puzzle>(puzzle: &'a P) -> Self {
        let solver = |solver| Box::new(TypedSolver(solver)) as Box<dyn Solver<Case>>;
        let judge = |case: &Case, expected: &Answer, output: &Answer| {
            puzzle.find_fault(case.value(), expected, output).map(Judgement::of_fault)
        };
        let mut problem = Self::new(puzzle.name(), "");
        problem.limits.base = puzzle.limits();
        problem.inputs.description = Description::Code { source: Box::new(TypedSource(puzzle)), format: None };
        problem.judging.solvers = puzzle.solvers().into_iter().map(solver).collect();
        problem.judging.checker = Checker::Function(Box::new(judge));
        problem
    }
}

struct TypedSource<'a, P>(&'a P);

impl<P: Puzzle> CaseSource for TypedSource<'_, P> {
    fn profiles(&self) -> &[Profile] {
        self.0.profiles()
    }

    fn generate(&self, draw: &Draw<'_>) -> Result<Case> {
        self.0.generate(draw).map(|value| Case::of(self.0, value))
    }

    fn parse(&self, text: &str) -> Result<Case> {
        self.0.parse(text).map(|value| Case::of(self.0, value))
    }

    fn shrink(&self, case: &Case, attempt: &mut dyn FnMut(&Case) -> Attempt) -> Result<()> {
        self.0.shrink(case.value::<P::Case>().clone(), &mut |value| attempt(&Case::of(self.0, value.clone())));
        Ok(())
    }
}

struct TypedSolver<'a, C>(Box<dyn Solver<C> + 'a>);

impl<C: 'static> Solver<Case> for TypedSolver<'_, C> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn solve(&self, case: &Case) -> Result<Answer> {
        self.0.solve(case.value())
    }

    fn prepare(&self) -> Result<()> {
        self.0.prepare()
    }
}
