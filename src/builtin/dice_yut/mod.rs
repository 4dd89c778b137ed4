//! dice-yut (BOJ 17825): share ten rolls among four pieces for the highest total.

pub(crate) mod board;
pub(crate) mod case;
mod draw;
pub(crate) mod invariants;
mod mistakes;
pub(crate) mod plain;
pub(crate) mod profiles;
pub(crate) mod replay;
pub(crate) mod search;
pub(crate) mod shrink;
pub(crate) mod table;

pub(crate) use case::Rolls;

use super::Scorer;
use super::invariants::Held;
use crate::error::fail;
use crate::mistakes::{Catalogue, suite};
use crate::puzzle::{Extras, Lineup, Scene};
use crate::{Attempt, Draw, Profile, Puzzle, Result, Rng, Solver};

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
            suite::PROFILE,
        ];
        PROFILES
    }

    #[inline]
    fn generate(&self, draw: &Draw<'_>) -> Result<Rolls> {
        Ok(match draw.profile {
            "uniform" => profiles::uniform(&mut draw.rng()),
            "edge" => profiles::edge(&mut draw.rng()),
            "deep" => profiles::deep(&mut draw.rng()),
            "strong" => suite::strong_case(&mistakes::Mistakes, draw.index, &mut draw.rng()),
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

    fn extras(&self) -> &dyn Extras<Rolls> {
        self
    }
}

impl Extras<Rolls> for DiceYut {
    fn about(&self) -> &str {
        "share ten rolls among four pieces on a yut board for the highest total"
    }

    fn aliases(&self) -> &[&str] {
        &["17825"]
    }

    fn lineup(&self) -> Lineup {
        Lineup { solvers: &["search", "table"], cases: 100_000 }
    }

    fn batch_reference(&self, cases: u64, solvers: &[String]) -> Option<&'static str> {
        (cases >= TABLE_PAYS_FROM || solvers.iter().any(|solver| solver == "table")).then_some("table")
    }

    fn integer_answers(&self) -> bool {
        true
    }

    fn restores_layout(&self) -> bool {
        true
    }

    fn case_limit(&self) -> usize {
        super::CASE_LIMIT
    }

    fn domain_size(&self) -> Result<u64> {
        Ok(case::DOMAIN as u64)
    }

    #[inline]
    fn domain_case(&self, position: u64) -> Result<Rolls> {
        Ok(Rolls::from_rank(position as usize))
    }

    fn samples(&self) -> Vec<Rolls> {
        [[1, 2, 3, 4, 1, 2, 3, 4, 1, 2], [1; 10], [5, 1, 2, 3, 4, 5, 5, 3, 2, 4], [5; 10]].map(Rolls).into()
    }

    fn check(&self, case: &Rolls) -> Option<Held> {
        let mut rng = Rng::new("check", 0, case.rank() as u64);
        let choices = case.0.map(|_| rng.below(12) as u8);
        Some(invariants::check(case, &choices, rng.one_in(PLAIN_SHARE)))
    }

    fn explain(&self, case: &Rolls) -> Option<String> {
        Some(draw::text(case))
    }

    fn scene(&self, case: &Rolls) -> Option<Scene> {
        Some(draw::scene(case))
    }

    fn mistakes(&self) -> Option<&dyn Catalogue<Rolls>> {
        Some(&mistakes::Mistakes)
    }
}
