//! Branch and bound.
//!
//! The bound lets each piece play alone and buy any of the remaining rolls at a fixed price. In a
//! real game each roll is bought exactly once, so the pieces' best profits plus the price of all
//! remaining rolls is at least the best score, whatever the price.

use super::board::{CELLS, DESTINATION, FINISH, PIECES, Position, SCORE, START, landing};
use super::case::{ROLLS, Rolls};
use crate::builtin::invariants::Placement;

/// Near a good move's score, where the bound is tightest.
const PRICE: i32 = 20;

/// The piece, 0 to 3, that takes each roll.
pub(crate) type Line = [u8; ROLLS];

pub(crate) fn best_score(rolls: &Rolls) -> u32 {
    best_line(rolls).0
}

pub(crate) fn best_line(rolls: &Rolls) -> (u32, Line) {
    let mut search = Search { rolls, profit: profits(rolls), line: [0; ROLLS], best: -1, best_line: [0; ROLLS] };
    search.descend(0, [START; PIECES], 0);
    (search.best.max(0) as u32, search.best_line)
}

/// By turn and cell, the most that a lone piece can still make.
fn profits(rolls: &Rolls) -> [[i32; CELLS]; ROLLS + 1] {
    let mut profit = [[0; CELLS]; ROLLS + 1];
    for turn in (0..ROLLS).rev() {
        let later = profit[turn + 1];
        for cell in 0..usize::from(FINISH) {
            let to = usize::from(DESTINATION[usize::from(rolls.0[turn])][cell]);
            profit[turn][cell] = later[cell].max(i32::from(SCORE[to]) - PRICE + later[to]);
        }
    }
    profit
}

struct Search<'a> {
    rolls: &'a Rolls,
    profit: [[i32; CELLS]; ROLLS + 1],
    line: Line,
    best: i32,
    best_line: Line,
}

impl Search<'_> {
    fn descend(&mut self, turn: usize, position: Position, score: i32) {
        if turn == ROLLS {
            (self.best, self.best_line) = (score, self.line);
            return;
        }
        for piece in 0..PIECES {
            if let Some(to) = landing(position, piece, self.rolls.0[turn]) {
                let mut next = position;
                next[piece] = to;
                let score = score + i32::from(SCORE[usize::from(to)]);
                if score + self.bound(turn + 1, next) > self.best {
                    self.line[turn] = piece as u8;
                    self.descend(turn + 1, next, score);
                }
            }
            // Pieces enter in order, so the rest are on the start too, and would do the same.
            if position[piece] == START {
                break;
            }
        }
    }

    fn bound(&self, turn: usize, position: Position) -> i32 {
        let profits: i32 = position.iter().map(|&cell| self.profit[turn][usize::from(cell)]).sum();
        profits + PRICE * (ROLLS - turn) as i32
    }
}

/// The position after each move of `line`, up to the first that the search would not make.
pub(crate) fn trace(rolls: &Rolls, line: &[u8]) -> Vec<Placement> {
    let mut position = [START; PIECES];
    let play = |(&piece, roll): (&u8, u8)| {
        position[usize::from(piece)] = landing(position, usize::from(piece), roll)?;
        Some((0..).zip(position.map(|cell| (cell != START && cell != FINISH).then_some(cell))).collect())
    };
    line.iter().zip(rolls.0).map_while(play).collect()
}
