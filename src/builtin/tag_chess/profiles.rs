//! The profiles whose cases never change. Golden tests pin every draw made here.

use super::case::{Board, CELLS};
use super::search;
use crate::Rng;

/// The directions in which a tagger in the top left cell faces into the board.
pub(crate) const INWARD: [u8; 3] = [5, 6, 7];

#[inline]
pub(crate) fn uniform(rng: &mut Rng) -> Board {
    // One draw holds the whole shuffle and another all directions, so one ChaCha block is enough.
    const ORDERS: u64 = 20_922_789_888_000;
    let (mut order, bits) = (rng.below(ORDERS), rng.next_u64());
    let mut ids = std::array::from_fn(|cell| cell as u8 + 1);
    for last in 1..CELLS {
        let choices = last as u64 + 1;
        ids.swap(last, (order % choices) as usize);
        order /= choices;
    }
    Board { ids, directions: std::array::from_fn(|cell| (bits >> (3 * cell)) as u8 % 8 + 1) }
}

/// Ordered ids and regular directions, such as everybody facing a wall or the tagger.
pub(crate) fn edge(rng: &mut Rng) -> Board {
    const OUTWARD: [u8; CELLS] = [2, 1, 1, 8, 3, 2, 8, 7, 3, 4, 6, 7, 4, 5, 5, 6];
    const AT_TAGGER: [u8; CELLS] = [6, 3, 3, 3, 1, 2, 2, 2, 1, 2, 2, 2, 1, 2, 2, 2];
    let Board { mut ids, mut directions } = uniform(rng);
    match rng.below(6) {
        0 => ids.sort_unstable(),
        1 => ids.sort_unstable_by(|a, b| b.cmp(a)),
        2 => ids = std::array::from_fn(|cell| (cell % 4 * 4 + cell / 4) as u8 + 1),
        3 | 4 => {
            let extreme = rng.pick(&[1, 16]);
            let place = ids.iter().take_while(|&&id| id != extreme).count();
            ids.swap(place, rng.pick(&[0, 0, 3, 12, 15]));
        }
        _ => {}
    }
    let (first, second) = (directions[0], directions[1]);
    directions = match rng.below(8) {
        0 => [first; CELLS],
        1 => directions.map(|_| rng.pick(&[first, second])),
        2 => directions.map(|direction| (direction - 1) | 1),
        3 => directions.map(|direction| ((direction - 1) | 1) + 1),
        4 => std::array::from_fn(|cell| (cell as u8 + first) % 8 + 1),
        5 => OUTWARD,
        6 => OUTWARD.map(|direction| (direction + 3) % 8 + 1),
        _ => AT_TAGGER,
    };
    if !rng.one_in(8) {
        directions[0] = rng.pick(&INWARD);
    }
    Board { ids, directions }
}

/// A short climb toward a large game tree.
pub(crate) fn deep(rng: &mut Rng) -> Board {
    let mut best = uniform(rng);
    best.directions[0] = rng.pick(&INWARD);
    let mut largest = search::tree_size(&best);
    for _ in 0..24 {
        let mut board = best;
        board.ids.swap(rng.index(CELLS), rng.index(CELLS));
        board.directions[1 + rng.index(CELLS - 1)] = rng.below(8) as u8 + 1;
        let size = search::tree_size(&board);
        if size >= largest {
            (best, largest) = (board, size);
        }
    }
    best
}
