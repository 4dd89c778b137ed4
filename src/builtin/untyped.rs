//! A game's catalogue of mistakes, for the engine, which does not know the game's type of case.

use std::sync::OnceLock;

use crate::problem::mistakes::{Candidate, Catalogue, Mistake, PlayEvent, Score};
use crate::puzzle::Case;
use crate::{Puzzle, Result, Rng};

pub(super) struct Untyped<P: Puzzle + 'static> {
    puzzle: &'static P,
    typed: &'static dyn Catalogue<P::Case>,
    suite: OnceLock<Vec<Case>>,
}

impl<P: Puzzle> Untyped<P> {
    pub fn new(puzzle: &'static P, typed: &'static dyn Catalogue<P::Case>) -> Self {
        Self { puzzle, typed, suite: OnceLock::new() }
    }

    fn values(cases: &[Case]) -> Vec<P::Case> {
        cases.iter().map(|case| case.value::<P::Case>().clone()).collect()
    }
}

impl<P: Puzzle> Catalogue<Case> for Untyped<P> {
    fn mistakes(&self) -> &[Mistake] {
        self.typed.mistakes()
    }

    fn right_answer(&self, case: &Case) -> Score {
        self.typed.right_answer(case.value())
    }

    fn answer(&self, mistake: usize, case: &Case) -> Score {
        self.typed.answer(mistake, case.value())
    }

    fn answers(&self, mistake: usize, cases: &[Case]) -> Vec<Score> {
        self.typed.answers(mistake, &Self::values(cases))
    }

    fn first_exposing(&self, mistake: usize, cases: &[Case], right: &[Score]) -> Option<usize> {
        self.typed.first_exposing(mistake, &Self::values(cases), right)
    }

    fn facts(&self, case: &Case) -> Vec<PlayEvent> {
        self.typed.facts(case.value())
    }

    fn suite(&self) -> &[Case] {
        self.suite.get_or_init(|| self.typed.suite().iter().map(|value| Case::of(self.puzzle, value.clone())).collect())
    }

    fn neighbour(&self, case: &Case, rng: &mut Rng) -> Case {
        Case::of(self.puzzle, self.typed.neighbour(case.value(), rng))
    }

    fn candidates(&self, tick: &(dyn Fn() + Sync)) -> Result<Vec<Candidate<Case>>> {
        let untyped = |Candidate { case, sought_for }| Candidate { case: Case::of(self.puzzle, case), sought_for };
        Ok(self.typed.candidates(tick)?.into_iter().map(untyped).collect())
    }
}
