//! The textbook method: try all 4^10 choices of piece. It shares nothing with the other solvers.

use super::Rolls;

/// A cell's number, the cell after it, and the cell after it for a move that begins here.
struct Cell {
    number: u32,
    next: usize,
    first: usize,
}

const fn red(number: u32, next: usize) -> Cell {
    Cell { number, next, first: next }
}

const fn blue(number: u32, next: usize, first: usize) -> Cell {
    Cell { number, next, first }
}

const START: usize = 0;
const FINISH: usize = 21;

#[rustfmt::skip]
const BOARD: [Cell; 33] = [
    /*  0 */ red(0, 1),
    /*  1 */ red(2, 2), red(4, 3), red(6, 4), red(8, 5), blue(10, 6, 22),
    /*  6 */ red(12, 7), red(14, 8), red(16, 9), red(18, 10), blue(20, 11, 25),
    /* 11 */ red(22, 12), red(24, 13), red(26, 14), red(28, 15), blue(30, 16, 27),
    /* 16 */ red(32, 17), red(34, 18), red(36, 19), red(38, 20), red(40, FINISH),
    /* 21 */ red(0, FINISH),
    /* 22 */ red(13, 23), red(16, 24), red(19, 30),
    /* 25 */ red(22, 26), red(24, 30),
    /* 27 */ red(28, 28), red(27, 29), red(26, 30),
    /* 30 */ red(25, 31), red(30, 32), red(35, 20),
];

pub(crate) fn best_score(rolls: &Rolls) -> u32 {
    (0..1 << 20).filter_map(|choices| play(rolls, choices)).max().unwrap_or(0)
}

/// The total of one game, or `None` if it breaks a rule. Two bits of `choices` name each piece.
fn play(rolls: &Rolls, choices: usize) -> Option<u32> {
    let mut pieces = [START; 4];
    let mut total = 0;
    for (turn, &roll) in rolls.0.iter().enumerate() {
        let piece = (choices >> (2 * turn)) & 3;
        if pieces[piece] == FINISH {
            return None;
        }
        let mut cell = BOARD[pieces[piece]].first;
        for _ in 1..roll {
            cell = BOARD[cell].next;
        }
        if cell != FINISH && pieces.contains(&cell) {
            return None;
        }
        pieces[piece] = cell;
        total += BOARD[cell].number;
    }
    Some(total)
}
