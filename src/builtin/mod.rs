//! The puzzles themselves.

pub(crate) mod custom;
pub(crate) mod dice_yut;
pub(crate) mod invariants;
pub(crate) mod tag_chess;

use crate::puzzle::Scene;
use crate::{Answer, Puzzle, Result, Solver};

/// The most bytes of text that a built-in puzzle's case may take; a real one is under 100.
const CASE_LIMIT: usize = 1 << 20;

/// The built-in puzzle of which `text` is a valid case.
pub(crate) fn recognise(text: &str) -> Option<&'static str> {
    let dice_yut = dice_yut::DiceYut.parse(text).is_ok().then(|| dice_yut::DiceYut.name());
    dice_yut.or_else(|| tag_chess::TagChess.parse(text).is_ok().then(|| tag_chess::TagChess.name()))
}

/// A built-in puzzle's case in judge layout, and its winning line.
pub(crate) fn picture(puzzle: &str, text: &str) -> Option<(String, Scene)> {
    fn of(puzzle: &impl Puzzle, name: &str, text: &str) -> Option<(String, Scene)> {
        let case = puzzle.parse(text).ok().filter(|_| puzzle.name() == name)?;
        Some((invariants::layout(puzzle, &case), puzzle.extras().scene(&case)?))
    }
    of(&dice_yut::DiceYut, puzzle, text).or_else(|| of(&tag_chess::TagChess, puzzle, text))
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
