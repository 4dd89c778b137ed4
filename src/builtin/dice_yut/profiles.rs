//! The profiles whose cases never change. Golden tests pin every draw made here.

use super::board::{FINISH, PIECES, SCORE, START, landing, shortcut};
use super::case::{DOMAIN, FACES, ROLLS, Rolls};
use crate::Rng;

#[inline]
pub(crate) fn uniform(rng: &mut Rng) -> Rolls {
    Rolls::from_rank(rng.index(DOMAIN))
}

/// Runs, cycles, sorted rolls and the extreme faces.
pub(crate) fn edge(rng: &mut Rng) -> Rolls {
    let Rolls(random) = uniform(rng);
    let (first, second, cut) = (random[0], random[1], rng.index(ROLLS));
    let mut rolls = random;
    match rng.below(8) {
        0 => rolls = std::array::from_fn(|turn| if turn == cut { second } else { first }),
        1 => rolls = std::array::from_fn(|turn| if turn < cut { second } else { first }),
        2 => rolls = std::array::from_fn(|turn| random[turn % (cut / 2 + 1)]),
        3 => rolls.sort_unstable(),
        4 => rolls.sort_unstable_by(|a, b| b.cmp(a)),
        5 => rolls = rolls.map(|_| rng.pick(&[1, 5])),
        6 => rolls = rolls.map(|_| rng.pick(&[first, second])),
        _ => rolls[..=cut].fill(rng.pick(&[1, 5])),
    }
    Rolls(rolls)
}

/// The rolls of a game that is steered onto blue cells and the centre, so that several pieces
/// travel far, by different routes, and meet.
pub(crate) fn deep(rng: &mut Rng) -> Rolls {
    let mut position = [START; PIECES];
    Rolls(std::array::from_fn(|_| {
        // The best of four random legal moves. One always exists: no ten rolls finish every piece.
        let (mut best, mut found) = ((0, 0, 0, 0), 0);
        while found < 4 {
            let (piece, roll) = (rng.index(PIECES), rng.index(FACES) as u8 + 1);
            let Some(to) = landing(position, piece, roll) else { continue };
            let appeal = match to {
                _ if shortcut(to).is_some() => 3,
                _ if to == FINISH || SCORE[usize::from(to)] >= 25 => 2,
                _ => 1,
            };
            best = best.max((appeal, roll, piece, to));
            found += 1;
        }
        let (_, roll, piece, to) = best;
        position[piece] = to;
        roll
    }))
}
