//! tag-chess (BOJ 19236): catch the most valuable run of moving thieves on a 4×4 board.

pub(crate) mod case;
mod draw;
pub(crate) mod invariants;
pub(crate) mod mistakes;
pub(crate) mod plain;
pub(crate) mod profiles;
pub(crate) mod replay;
pub(crate) mod search;
pub(crate) mod shrink;

use std::time::Duration;

pub(crate) use case::Board;

use super::untyped::Untyped;
use super::{Scorer, models};
use crate::error::fail;
use crate::problem::mistakes::STRONG;
use crate::problem::{BatchDefaults, Game, Problem};
use crate::puzzle::Case;
use crate::{Attempt, Draw, Limits, Profile, Puzzle, Result, Solver};

const SAMPLES: [&str; 4] = [
    "7 6 2 3 15 6 9 8 3 1 1 8 14 7 10 1 6 1 13 6 4 3 11 4 16 1 8 7 5 2 12 2",
    "16 7 1 4 4 3 12 8 14 7 7 6 3 4 10 2 5 2 15 2 8 3 6 4 11 8 2 4 13 5 9 4",
    "12 6 14 5 4 5 6 7 15 1 11 7 3 7 7 5 10 3 8 3 16 6 1 1 5 8 2 7 13 6 9 2",
    "2 6 10 8 6 7 9 4 1 7 16 6 4 2 5 8 3 7 8 6 7 6 14 8 12 7 15 4 11 3 13 3",
];

pub(crate) struct TagChess;

impl Puzzle for TagChess {
    type Case = Board;

    fn name(&self) -> &str {
        "tag-chess"
    }

    fn profiles(&self) -> &[Profile] {
        const PROFILES: &[Profile] = &[
            Profile::new("uniform", "every board equally likely; 5 in 8 end at once"),
            Profile::new("edge", "ordered ids; thieves that face a wall, the tagger or all one way"),
            Profile::new("deep", "long games with many branches"),
            STRONG,
        ];
        PROFILES
    }

    #[inline]
    fn generate(&self, draw: &Draw<'_>) -> Result<Board> {
        Ok(match draw.profile {
            "uniform" => profiles::uniform(&mut draw.rng()),
            "edge" => profiles::edge(&mut draw.rng()),
            "deep" => profiles::deep(&mut draw.rng()),
            "strong" => models::strong_case(&mistakes::Mistakes, draw.index, &mut draw.rng()),
            other => fail!("tag-chess has no profile \"{other}\""),
        })
    }

    fn parse(&self, text: &str) -> Result<Board> {
        Board::parse(text)
    }

    #[inline]
    fn write(&self, case: &Board, out: &mut Vec<u8>) {
        case.write(out);
    }

    fn solvers(&self) -> Vec<Box<dyn Solver<Board>>> {
        vec![Scorer::boxed("search", search::best_score, || ()), Scorer::boxed("plain", plain::best_score, || ())]
    }

    fn limits(&self) -> Limits {
        Limits::new(Duration::from_secs(1), 512 << 20)
    }

    fn shrink(&self, case: Board, attempt: &mut dyn FnMut(&Board) -> Attempt) -> Board {
        shrink::shrink(case, attempt)
    }
}

pub(crate) fn problem() -> Problem<'static> {
    // The ids are as good a source of varied, repeatable choices as any.
    let check = |case: &Case| invariants::check(case.value(), &case.value::<Board>().ids);
    let format = "distinct id\nrepeat 4:\n    (id:1..16 direction:1..8) * 4";
    let game = Game {
        aliases: &["19236"],
        batch: BatchDefaults { solvers: &["search", "plain"], cases: 100_000, bulk_reference: None },
        every_input: None,
        mistakes: Box::new(Untyped::new(&TagChess, &mistakes::Mistakes)),
        check,
        explain: |case| draw::text(case.value()),
        scene: |case| draw::scene(case.value()),
    };
    super::game(&TagChess, format, &SAMPLES, "catch the most valuable run of moving thieves on a 4x4 board", game)
}
