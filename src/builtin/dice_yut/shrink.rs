//! Shrinks failing rolls toward small ones, which keep the pieces near the start.

use super::Rolls;
use crate::Attempt;

/// Smaller is simpler.
pub(crate) fn size(rolls: &Rolls) -> (u8, [u8; 10]) {
    (rolls.0.iter().sum(), rolls.0)
}

pub(super) fn shrink(mut best: Rolls, attempt: &mut dyn FnMut(&Rolls) -> Attempt) -> Rolls {
    let mut tried = rustc_hash::FxHashSet::default();
    'improving: loop {
        for candidate in simpler(&best).into_iter().filter(|candidate| tried.insert(candidate.0)) {
            match attempt(&candidate) {
                Attempt::StillFails => {
                    best = candidate;
                    continue 'improving;
                }
                Attempt::Passes => {}
                Attempt::Stop => return best,
            }
        }
        return best;
    }
}

/// Simpler cases, the likeliest to still fail first, since a slow program is asked only a few.
fn simpler(case: &Rolls) -> Vec<Rolls> {
    let mut found = Vec::new();
    let mut edit = |edit: &dyn Fn(&mut [u8; 10])| {
        let mut rolls = case.0;
        edit(&mut rolls);
        found.push(Rolls(rolls));
    };
    let turns = || (0..10).rev();
    let pairs = || turns().flat_map(|late| (0..late).rev().map(move |early| (early, late)));
    for lower in 1..5 {
        turns().for_each(|turn| edit(&|rolls| rolls[turn] = rolls[turn].min(lower)));
    }
    for turn in turns() {
        edit(&|rolls| rolls[turn..].fill(1));
        edit(&|rolls| {
            rolls[turn] = 1;
            rolls[turn..].rotate_left(1);
        });
    }
    for (early, late) in pairs() {
        edit(&|rolls| rolls.swap(early, late));
        edit(&|rolls| rolls[early..=late].rotate_left(1));
        edit(&|rolls| rolls[early..=late].rotate_right(1));
    }
    // Pieces must meet for most rules to matter, so two rolls often have to change together.
    for (early, late) in pairs() {
        for values in 0..25 {
            edit(&|rolls| (rolls[early], rolls[late]) = (values / 5 + 1, values % 5 + 1));
        }
    }
    found.retain(|candidate| size(candidate) < size(case));
    found
}
