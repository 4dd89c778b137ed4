//! Depth-first search on a small copied state, with every turn and step looked up.
//!
//! A tagger that faces the wall ends the game, so the thieves' move is skipped there; that is
//! most leaves.

use super::case::{Board, CELLS};
use crate::builtin::invariants::Placement;

const OFF_BOARD: u8 = u8::MAX;
const EMPTY: u8 = 0;

/// The neighbour of each cell in each direction, counted from 0.
const AHEAD: [[u8; 8]; CELLS] = {
    const STEPS: [(i32, i32); 8] = [(-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1)];
    let mut table = [[OFF_BOARD; 8]; CELLS];
    let mut entry = 0;
    while entry < CELLS * 8 {
        let (cell, direction) = (entry / 8, entry % 8);
        let (row, column) = (cell as i32 / 4 + STEPS[direction].0, cell as i32 % 4 + STEPS[direction].1);
        if row >= 0 && row < 4 && column >= 0 && column < 4 {
            table[cell][direction] = (row * 4 + column) as u8;
        }
        entry += 1;
    }
    table
};

/// By tagger's cell, thief's cell and direction: where the thief goes, and its new direction.
static THIEF_MOVE: [[[(u8, u8); 8]; CELLS]; CELLS] = {
    let mut table = [[[(0, 0); 8]; CELLS]; CELLS];
    let mut entry = 0;
    while entry < CELLS * CELLS * 8 {
        let (tagger, cell, facing) = (entry / (CELLS * 8), entry / 8 % CELLS, entry % 8);
        // Even a corner has three neighbours, so the turning ends.
        let mut direction = facing;
        while AHEAD[cell][direction] == OFF_BOARD || AHEAD[cell][direction] == tagger as u8 {
            direction = (direction + 1) % 8;
        }
        table[tagger][cell][facing] = (AHEAD[cell][direction], direction as u8);
        entry += 1;
    }
    table
};

/// Indexing by `id % IDS` spares the bounds check; entry 0 absorbs swaps with an empty cell.
const IDS: usize = 32;

#[derive(Clone, Copy)]
struct State {
    id_at: [u8; CELLS],
    cell_of: [u8; IDS],
    direction_of: [u8; IDS],
    /// A bit for each id still on the board.
    free: u32,
}

impl State {
    fn new(board: &Board) -> Self {
        let mut state = Self { id_at: board.ids, cell_of: [0; IDS], direction_of: [0; IDS], free: 0x1_fffe };
        for cell in 0..CELLS {
            let id = usize::from(board.ids[cell]) % IDS;
            state.cell_of[id] = cell as u8;
            state.direction_of[id] = board.directions[cell] - 1;
        }
        state
    }

    /// The direction that the tagger takes by catching here.
    #[inline]
    fn direction_at(&self, cell: usize) -> usize {
        usize::from(self.direction_of[usize::from(self.id_at[cell % CELLS]) % IDS]) % 8
    }

    /// The state once the tagger has caught the thief on its cell and the others have moved.
    #[inline]
    fn after_catch(mut self, tagger: usize) -> Self {
        self.free &= !(1 << self.id_at[tagger]);
        self.id_at[tagger] = EMPTY;
        let moves = &THIEF_MOVE[tagger];
        let mut waiting = self.free;
        while waiting != 0 {
            let id = waiting.trailing_zeros() as usize % IDS;
            waiting &= waiting - 1;
            let from = usize::from(self.cell_of[id]) % CELLS;
            let (to, direction) = moves[from][usize::from(self.direction_of[id]) % 8];
            let other = std::mem::replace(&mut self.id_at[usize::from(to) % CELLS], id as u8);
            self.id_at[from] = other;
            self.cell_of[usize::from(other) % IDS] = from as u8;
            self.cell_of[id] = to;
            self.direction_of[id] = direction;
        }
        self
    }

    /// Calls `visit` with each catch that can follow the one on `tagger`.
    #[inline]
    fn for_each_catch(&self, tagger: usize, mut visit: impl FnMut(&Self, usize)) {
        let direction = self.direction_at(tagger);
        let mut cell = AHEAD[tagger][direction];
        if cell == OFF_BOARD {
            return;
        }
        let next = self.after_catch(tagger);
        while cell != OFF_BOARD {
            let target = usize::from(cell) % CELLS;
            if next.id_at[target] != EMPTY {
                visit(&next, target);
            }
            cell = AHEAD[target][direction];
        }
    }

    /// The most that the tagger scores from the catch on `tagger` onward.
    fn best_from(&self, tagger: usize) -> u32 {
        let mut best = 0;
        self.for_each_catch(tagger, |next, cell| best = best.max(next.best_from(cell)));
        u32::from(self.id_at[tagger]) + best
    }

    fn catches_from(&self, tagger: usize) -> u32 {
        let mut catches = 1;
        self.for_each_catch(tagger, |next, cell| catches += next.catches_from(cell));
        catches
    }
}

pub(crate) fn best_score(board: &Board) -> u32 {
    State::new(board).best_from(0)
}

/// The answer, and the cells of the catches that follow the first.
pub(crate) fn best_line(board: &Board) -> (u32, Vec<u8>) {
    let (mut state, mut tagger, mut line) = (State::new(board), 0, Vec::new());
    loop {
        let mut best: Option<(u32, State, usize)> = None;
        state.for_each_catch(tagger, |next, cell| {
            let score = next.best_from(cell);
            if best.is_none_or(|(most, ..)| score > most) {
                best = Some((score, *next, cell));
            }
        });
        let Some((_, next, cell)) = best else { return (best_score(board), line) };
        (state, tagger) = (next, cell);
        line.push(cell as u8);
    }
}

/// The number of catches in the whole game tree.
pub(crate) fn tree_size(board: &Board) -> u32 {
    State::new(board).catches_from(0)
}

/// The position after each catch of `line` and the thieves' reply, up to the first catch that the
/// search would not make. The tagger is piece 0.
pub(crate) fn trace(board: &Board, line: &[u8]) -> Vec<Placement> {
    let (mut state, mut tagger) = (State::new(board), 0);
    let play = |&target: &u8| {
        let mut reached = None;
        state.for_each_catch(tagger, |next, cell| reached = reached.or((cell == usize::from(target)).then_some(*next)));
        (state, tagger) = (reached?, target.into());
        let next = state.after_catch(tagger);
        let on_board =
            next.id_at.into_iter().zip(0..).filter(|&(id, _)| id != EMPTY).map(|(id, cell)| (id, Some(cell)));
        let caught = (1..=16).filter(|id| next.free >> id & 1 == 0).map(|id| (id, None));
        let mut placement: Placement = on_board.chain(caught).chain([(0, Some(target))]).collect();
        placement.sort_unstable();
        Some(placement)
    };
    line.iter().map_while(play).collect()
}
