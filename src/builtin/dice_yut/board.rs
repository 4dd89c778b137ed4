//! The board as tables, for `search` and `table`.
//!
//! Cell 0 is the start, 1 to 20 the rim up to 40, 21 to 31 the inner cells, and 32 the finish.

use super::case::FACES;

pub(crate) const START: u8 = 0;
pub(crate) const FINISH: u8 = 32;
pub(crate) const CELLS: usize = 33;
pub(crate) const PIECES: usize = 4;

#[rustfmt::skip]
pub(crate) const SCORE: [u8; CELLS] = [
    0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40,
    13, 16, 19,  22, 24,  28, 27, 26,  25, 30, 35,  0,
];

/// The next cell for a piece that is passing through.
pub(crate) const fn onward(cell: u8) -> u8 {
    match cell {
        20 | FINISH => FINISH,
        23 | 25 => 29,
        31 => 20,
        _ => cell + 1,
    }
}

/// The first cell of a blue cell's shortcut.
pub(crate) const fn shortcut(cell: u8) -> Option<u8> {
    match cell {
        5 => Some(21),
        10 => Some(24),
        15 => Some(26),
        _ => None,
    }
}

/// Where a move ends, by roll and then by cell.
pub(crate) static DESTINATION: [[u8; CELLS]; FACES + 1] = {
    let mut table = [[0; CELLS]; FACES + 1];
    let mut cell = 0;
    while cell < CELLS {
        table[1][cell] = if let Some(inner) = shortcut(cell as u8) { inner } else { onward(cell as u8) };
        let mut roll = 2;
        while roll <= FACES {
            table[roll][cell] = onward(table[roll - 1][cell]);
            roll += 1;
        }
        cell += 1;
    }
    table
};

/// The cell of each piece.
pub(crate) type Position = [u8; PIECES];

/// Where `piece` ends with this roll, unless it has finished or the cell is taken.
#[inline]
pub(crate) fn landing(position: Position, piece: usize, roll: u8) -> Option<u8> {
    let from = position[piece];
    let to = DESTINATION[usize::from(roll)][usize::from(from)];
    (from != FINISH && (to == FINISH || !position.contains(&to))).then_some(to)
}
