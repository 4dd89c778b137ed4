//! The invariant of the built-in shrinkers, for the fuzz target and the property test.

use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::builtin::dice_yut::{self, DiceYut, Rolls};
use crate::builtin::tag_chess::{self, Board, TagChess};
use crate::problem::mistakes::Catalogue;
use crate::{Attempt, Puzzle};

/// Shrinks a case against a failure that the bytes choose, and checks that the result is valid,
/// still fails and is no larger.
pub(crate) fn check_shrink(bytes: &[u8]) -> Result<(), String> {
    let Some((&[puzzle, low, high, budget], case)) = bytes.split_first_chunk() else { return Ok(()) };
    let (failure, budget) = (usize::from(u16::from_le_bytes([low, high])), 4 * usize::from(budget));
    if puzzle % 2 == 0 {
        check(
            &DiceYut,
            &dice_yut::mistakes::Mistakes,
            Rolls::from_bytes(case).0,
            failure,
            budget,
            dice_yut::shrink::size,
        )
    } else {
        check(
            &TagChess,
            &tag_chess::mistakes::Mistakes,
            Board::from_bytes(case).0,
            failure,
            budget,
            tag_chess::shrink::size,
        )
    }
}

fn check<P: Puzzle<Case: Hash + Debug + PartialEq>, S: Ord>(
    puzzle: &P,
    catalogue: &dyn Catalogue<P::Case>,
    start: P::Case,
    failure: usize,
    budget: usize,
    size: fn(&P::Case) -> S,
) -> Result<(), String> {
    let mistake = failure % catalogue.mistakes().len();
    let exposes = |case: &P::Case| catalogue.answer(mistake, case) != catalogue.right_answer(case);
    // Where the mistake does not show, an arbitrary share of the cases fails, so no run is wasted.
    let bucket = |case: &P::Case| (FxBuildHasher.hash_one(case) >> 8) % (2 + failure as u64 % 30);
    let is_exposed = exposes(&start);
    let fails = |case: &P::Case| if is_exposed { exposes(case) } else { bucket(case) == bucket(&start) };
    check_shrinker(puzzle, &start, &fails, budget, size)
}

fn check_shrinker<P: Puzzle<Case: Debug + PartialEq>, S: Ord>(
    puzzle: &P,
    start: &P::Case,
    fails: &dyn Fn(&P::Case) -> bool,
    budget: usize,
    size: fn(&P::Case) -> S,
) -> Result<(), String> {
    let is_valid = |case: &P::Case| {
        let mut text = Vec::new();
        puzzle.write(case, &mut text);
        puzzle.parse(&String::from_utf8_lossy(&text)).is_ok_and(|read| read == *case)
    };
    let (mut attempts, mut invalid) = (0, None);
    let result = puzzle.shrink(start.clone(), &mut |case| {
        attempts += 1;
        if !is_valid(case) {
            invalid = Some(case.clone());
        }
        match () {
            () if attempts > budget || invalid.is_some() => Attempt::Stop,
            () if fails(case) => Attempt::StillFails,
            () => Attempt::Passes,
        }
    });
    let breach = match invalid.or_else(|| (!is_valid(&result)).then(|| result.clone())) {
        Some(case) => format!("made the invalid case {case:?}"),
        None if attempts > budget + 1 => "went on after its budget was spent".to_owned(),
        None if !fails(&result) => format!("gave {result:?}, which does not fail"),
        None if size(&result) > size(start) => format!("gave {result:?}, which is larger"),
        None => return Ok(()),
    };
    Err(format!("shrinking {start:?} {breach}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Draw, Result, Rng, Solver};

    #[test]
    fn shrunk_cases_are_valid_still_fail_and_are_no_larger() {
        for index in 0..100 {
            let mut rng = Rng::new("shrink", 0, index);
            assert_eq!(check_shrink(&[(); 36].map(|()| rng.below(256) as u8)), Ok(()));
        }
    }

    /// Dice-yut with a shrinker that tries these rolls twice and returns them, whatever it is told.
    struct Stubborn(Rolls);

    impl Puzzle for Stubborn {
        type Case = Rolls;

        fn name(&self) -> &str {
            "stubborn"
        }

        fn generate(&self, draw: &Draw<'_>) -> Result<Rolls> {
            DiceYut.generate(draw)
        }

        fn parse(&self, text: &str) -> Result<Rolls> {
            DiceYut.parse(text)
        }

        fn write(&self, case: &Rolls, out: &mut Vec<u8>) {
            DiceYut.write(case, out);
        }

        fn solvers(&self) -> Vec<Box<dyn Solver<Rolls> + '_>> {
            Vec::new()
        }

        fn shrink(&self, _: Rolls, attempt: &mut dyn FnMut(&Rolls) -> Attempt) -> Rolls {
            attempt(&self.0);
            attempt(&self.0);
            self.0
        }
    }

    #[test]
    fn each_breach_is_noticed() {
        for (roll, budget, breach) in [(6, 9, "invalid"), (1, 9, "does not fail"), (4, 9, "larger"), (2, 0, "budget")] {
            let fails = |case: &Rolls| case.0[0] > 1;
            let held =
                check_shrinker(&Stubborn(Rolls([roll; 10])), &Rolls([3; 10]), &fails, budget, dice_yut::shrink::size);
            assert!(held.unwrap_err().contains(breach), "{breach}");
        }
    }
}
