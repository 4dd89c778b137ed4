//! dice-yut (BOJ 17825): share ten rolls among four pieces for the highest total.

pub(crate) mod board;
pub(crate) mod case;
mod draw;
pub(crate) mod invariants;
pub(crate) mod mistakes;
pub(crate) mod plain;
pub(crate) mod profiles;
pub(crate) mod replay;
pub(crate) mod search;
pub(crate) mod shrink;
pub(crate) mod table;

pub(crate) use case::Rolls;

use super::untyped::Untyped;
use super::{Scorer, models};
use crate::error::fail;
use crate::problem::mistakes::STRONG;
use crate::problem::{BatchDefaults, Domain, Game, Problem};
use crate::puzzle::Case;
use crate::{Attempt, Draw, Profile, Puzzle, Result, Rng, Solver};

const SAMPLES: [&str; 4] = ["1 2 3 4 1 2 3 4 1 2", "1 1 1 1 1 1 1 1 1 1", "5 1 2 3 4 5 5 3 2 4", "5 5 5 5 5 5 5 5 5 5"];

/// From this many cases on, building the table takes less time than searching each.
const TABLE_PAYS_FROM: u64 = 50_000;

/// `run --check` brings in `plain` on one input in this many.
const PLAIN_SHARE: u64 = 256;

pub(crate) struct DiceYut;

impl Puzzle for DiceYut {
    type Case = Rolls;

    fn name(&self) -> &str {
        "dice-yut"
    }

    fn profiles(&self) -> &[Profile] {
        const PROFILES: &[Profile] = &[
            Profile::new("uniform", "every input equally likely"),
            Profile::new("edge", "runs, cycles, sorted rolls, only ones and fives"),
            Profile::new("deep", "long games in which pieces take different shortcuts and meet"),
            STRONG,
        ];
        PROFILES
    }

    #[inline]
    fn generate(&self, draw: &Draw<'_>) -> Result<Rolls> {
        Ok(match draw.profile {
            "uniform" => profiles::uniform(&mut draw.rng()),
            "edge" => profiles::edge(&mut draw.rng()),
            "deep" => profiles::deep(&mut draw.rng()),
            "strong" => models::strong_case(&mistakes::Mistakes, draw.index, &mut draw.rng()),
            other => fail!("dice-yut has no profile \"{other}\""),
        })
    }

    fn parse(&self, text: &str) -> Result<Rolls> {
        Rolls::parse(text)
    }

    #[inline]
    fn write(&self, case: &Rolls, out: &mut Vec<u8>) {
        case.write(out);
    }

    fn solvers(&self) -> Vec<Box<dyn Solver<Rolls>>> {
        vec![
            Scorer::boxed("search", search::best_score, || ()),
            Scorer::boxed("table", table::best_score, || _ = table::answers()),
            Scorer::boxed("plain", plain::best_score, || ()),
        ]
    }

    fn shrink(&self, case: Rolls, attempt: &mut dyn FnMut(&Rolls) -> Attempt) -> Rolls {
        shrink::shrink(case, attempt)
    }
}

pub(crate) fn problem() -> Problem<'static> {
    let every_input = || Domain {
        size: case::DOMAIN as u64,
        case: Box::new(|rank| Case::of(&DiceYut, Rolls::from_rank(rank as usize))),
    };
    let game = Game {
        aliases: &["17825"],
        batch: BatchDefaults {
            solvers: &["search", "table"],
            cases: 100_000,
            bulk_reference: Some(("table", TABLE_PAYS_FROM)),
        },
        every_input: Some(every_input),
        mistakes: Box::new(Untyped::new(&DiceYut, &mistakes::Mistakes)),
        check,
        explain: |case| draw::text(case.value()),
        scene: |case| draw::scene(case.value()),
    };
    let about = "share ten rolls among four pieces on a yut board for the highest total";
    super::game(&DiceYut, "roll:1..5 * 10", &SAMPLES, about, game)
}

fn check(case: &Case) -> Result<(), String> {
    let rolls: &Rolls = case.value();
    let mut rng = Rng::new("check", 0, rolls.rank() as u64);
    let choices = rolls.0.map(|_| rng.below(12) as u8);
    invariants::check(rolls, &choices, rng.one_in(PLAIN_SHARE))
}
