//! The input: sixteen thieves on a 4×4 board.

use crate::Result;
use crate::text::Tokens;

pub(crate) const CELLS: usize = 16;

/// Row by row. The ids are 1 to 16, each once; directions are 1 (up) to 8, counter-clockwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Board {
    pub ids: [u8; CELLS],
    pub directions: [u8; CELLS],
}

/// `row 2, column 3`.
pub(crate) fn cell_name(cell: usize) -> String {
    format!("row {}, column {}", cell / 4 + 1, cell % 4 + 1)
}

impl Board {
    pub fn parse(text: &str) -> Result<Self> {
        let mut tokens = Tokens::new(text, true);
        let numbers = tokens.exactly::<{ 2 * CELLS }>("tag-chess takes 32: an id and a direction for 16 cells")?;
        let mut board = Self { ids: [0; CELLS], directions: [0; CELLS] };
        for (cell, pair) in numbers.chunks_exact(2).enumerate() {
            let thief = || format!("pair {} of row {}", cell % 4 + 1, cell / 4 + 1);
            let id = tokens.integer(pair[0], 1..=16, || format!("the id in {}", thief()))? as u8;
            if let Some(first) = board.ids.iter().position(|&earlier| earlier == id) {
                let (pair_number, row) = (first % 4 + 1, first / 4 + 1);
                let cause = format!("id {id} is repeated: pair {pair_number} of row {row} has it too");
                return Err(tokens.error_at(pair[0].offset, cause));
            }
            board.ids[cell] = id;
            board.directions[cell] = tokens.integer(pair[1], 1..=8, || format!("the direction in {}", thief()))? as u8;
        }
        Ok(board)
    }

    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        let (mut text, mut length) = ([0; 5 * CELLS], 0);
        for (cell, (&id, &direction)) in self.ids.iter().zip(&self.directions).enumerate() {
            // The tens digit is always written, and overwritten where there is none: no branch to mispredict.
            text[length] = b'1';
            length += usize::from(id >= 10);
            let end = if cell % 4 == 3 { b'\n' } else { b' ' };
            text[length..length + 4].copy_from_slice(&[b'0' + id % 10, b' ', b'0' + direction, end]);
            length += 4;
        }
        out.extend_from_slice(&text[..length]);
    }

    /// Makes a valid board of any bytes, two bytes a cell, and returns the bytes left over.
    pub fn from_bytes(bytes: &[u8]) -> (Self, &[u8]) {
        let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
        let mut ids = std::array::from_fn(|cell| cell as u8 + 1);
        for cell in 0..CELLS {
            ids.swap(cell, cell + usize::from(byte(2 * cell)) % (CELLS - cell));
        }
        // Zero bytes point down and right, into the board, where the games are.
        let directions = std::array::from_fn(|cell| byte(2 * cell + 1).wrapping_add(5) % 8 + 1);
        (Self { ids, directions }, bytes.get(2 * CELLS..).unwrap_or_default())
    }
}
