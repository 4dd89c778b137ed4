//! The textbook method: backtrack over a grid and a table of thieves, copying both at each level
//! and restoring them afterwards. It shares nothing with the other solver.

use super::Board;

const ROW_STEP: [i32; 8] = [-1, -1, 0, 1, 1, 1, 0, -1];
const COLUMN_STEP: [i32; 8] = [0, -1, -1, -1, 0, 1, 1, 1];
const EMPTY: usize = 0;

#[derive(Clone, Copy, Default)]
struct Thief {
    row: usize,
    column: usize,
    direction: usize,
    caught: bool,
}

struct Game {
    grid: Vec<Vec<usize>>,
    /// By id; entry 0 is unused.
    thieves: Vec<Thief>,
}

pub(crate) fn best_score(board: &Board) -> u32 {
    let mut game = Game { grid: vec![vec![EMPTY; 4]; 4], thieves: vec![Thief::default(); 17] };
    for cell in 0..16 {
        let (row, column, id) = (cell / 4, cell % 4, usize::from(board.ids[cell]));
        game.grid[row][column] = id;
        game.thieves[id] = Thief { row, column, direction: usize::from(board.directions[cell] - 1), caught: false };
    }
    game.catch(0, 0)
}

/// The cell `distance` steps ahead, if it is on the board.
fn ahead(row: usize, column: usize, direction: usize, distance: i32) -> Option<(usize, usize)> {
    let row = row as i32 + ROW_STEP[direction] * distance;
    let column = column as i32 + COLUMN_STEP[direction] * distance;
    ((0..4).contains(&row) && (0..4).contains(&column)).then_some((row as usize, column as usize))
}

impl Game {
    /// The most that the tagger scores from catching the thief in this cell onward.
    fn catch(&mut self, row: usize, column: usize) -> u32 {
        let saved = (self.grid.clone(), self.thieves.clone());
        let id = self.grid[row][column];
        self.grid[row][column] = EMPTY;
        self.thieves[id].caught = true;
        for thief in 1..=16 {
            if !self.thieves[thief].caught {
                self.move_thief(thief, (row, column));
            }
        }
        let mut best = 0;
        for distance in 1..=3 {
            if let Some((next_row, next_column)) = ahead(row, column, self.thieves[id].direction, distance)
                && self.grid[next_row][next_column] != EMPTY
            {
                best = best.max(self.catch(next_row, next_column));
            }
        }
        (self.grid, self.thieves) = saved;
        id as u32 + best
    }

    fn move_thief(&mut self, id: usize, tagger: (usize, usize)) {
        let thief = self.thieves[id];
        for turns in 0..8 {
            let direction = (thief.direction + turns) % 8;
            let Some((row, column)) = ahead(thief.row, thief.column, direction, 1) else { continue };
            if (row, column) == tagger {
                continue;
            }
            let other = self.grid[row][column];
            if other != EMPTY {
                (self.thieves[other].row, self.thieves[other].column) = (thief.row, thief.column);
            }
            self.grid[thief.row][thief.column] = other;
            self.grid[row][column] = id;
            self.thieves[id] = Thief { row, column, direction, caught: false };
            return;
        }
    }
}
