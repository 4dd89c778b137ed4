//! The two games.

pub(crate) mod dice_yut;
pub(crate) mod invariants;
#[cfg(test)]
mod model_tests;
mod models;
pub(crate) mod tag_chess;
mod untyped;

use crate::corpus::Entry;
use crate::problem::{Checker, Comparison, Description, Fact, Game, Problem};
use crate::puzzle::Scene;
use crate::{Answer, Format, Puzzle, Result, Solver};

pub(crate) fn problems() -> [Problem<'static>; 2] {
    [dice_yut::problem(), tag_chess::problem()]
}

/// What the games have in common. The format lets the search mutate their cases.
fn game<P: Puzzle>(
    puzzle: &'static P,
    format: &str,
    samples: &[&str],
    about: &'static str,
    game: Game,
) -> Problem<'static> {
    let sample = |(number, text): (u32, &&str)| {
        Entry::new(number.to_string(), format!("sample {number}"), text.as_bytes().to_vec(), None)
    };
    let mut problem = Problem::of(puzzle);
    if let Description::Code { format: own, .. } = &mut problem.inputs.description {
        *own = Some(Format::new(format).expect("the games' formats are valid"));
    }
    problem.provenance.about = about;
    problem.inputs.recognise = recognise;
    problem.material.samples = (1..).zip(samples).map(sample).collect();
    problem.judging.checker = Checker::Compare(Fact::stated(Comparison::TOKENS));
    Problem { game: Some(game), ..problem }
}

/// The game of which `text` is a valid case.
pub(crate) fn recognise(text: &str) -> Option<&'static str> {
    let dice_yut = dice_yut::DiceYut.parse(text).is_ok().then(|| dice_yut::DiceYut.name());
    dice_yut.or_else(|| tag_chess::TagChess.parse(text).is_ok().then(|| tag_chess::TagChess.name()))
}

/// A game's case in judge layout, and its winning line.
pub(crate) fn picture(name: &str, text: &str) -> Option<(String, Scene)> {
    let problem = problems().into_iter().find(|problem| problem.name == name)?;
    let case = problem.parse(text).ok()?;
    Some((case.text().into_owned(), (problem.game.as_ref()?.scene)(&case)))
}

/// A built-in solver: a pure function from a case to its score.
struct Scorer<C> {
    name: &'static str,
    score: fn(&C) -> u32,
    prepare: fn(),
}

impl<C: 'static> Scorer<C> {
    fn boxed(name: &'static str, score: fn(&C) -> u32, prepare: fn()) -> Box<dyn Solver<C>> {
        Box::new(Self { name, score, prepare })
    }
}

impl<C> Solver<C> for Scorer<C> {
    fn name(&self) -> &str {
        self.name
    }

    fn solve(&self, case: &C) -> Result<Answer> {
        Ok(i64::from((self.score)(case)).into())
    }

    fn prepare(&self) -> Result<()> {
        (self.prepare)();
        Ok(())
    }
}
