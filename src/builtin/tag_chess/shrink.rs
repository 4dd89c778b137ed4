//! Shrinks a failing board toward the fewest catches.
//!
//! One changed thief changes the whole game, so small edits alone get stuck. Fresh boards with
//! short games are tried in turn with them, in rounds of growing effort.

use rustc_hash::FxHashSet;

use super::Board;
use super::mistakes::{effort, neighbour, open_board};
use crate::{Attempt, Rng};

/// Boards tried in the last round, of each kind.
const MOST_TRIES: usize = 512;

/// Smaller is simpler: the catches of the best line, those of the whole search, and then the
/// thieves that are out of order or do not face up.
pub(crate) fn size(board: &Board) -> (u8, u32, usize) {
    let (catches, nodes) = effort(board);
    let untidy = (0..16).map(|at| usize::from(board.ids[at] != at as u8 + 1) + usize::from(board.directions[at] != 1));
    (catches, nodes, untidy.sum())
}

pub(super) fn shrink(board: Board, attempt: &mut dyn FnMut(&Board) -> Attempt) -> Board {
    let mut shrinker = Shrinker {
        best: board,
        size: size(&board),
        tried: FxHashSet::default(),
        rng: Rng::new("shrink", 0, 0),
        attempt,
    };
    shrinker.run();
    shrinker.best
}

struct Shrinker<'a> {
    best: Board,
    size: (u8, u32, usize),
    tried: FxHashSet<Board>,
    rng: Rng,
    attempt: &'a mut dyn FnMut(&Board) -> Attempt,
}

impl Shrinker<'_> {
    /// Each step gives `None` once the budget is spent.
    fn run(&mut self) -> Option<()> {
        let mut tries = 2;
        while tries <= MOST_TRIES {
            self.try_fresh(tries)?;
            while self.try_near(tries)? {}
            tries *= 4;
        }
        while self.tidy()? {}
        Some(())
    }

    /// Whether the board is simpler, still fails, and is now the best.
    fn offer(&mut self, board: Board) -> Option<bool> {
        let size = size(&board);
        if size >= self.size || !self.tried.insert(board) {
            return Some(false);
        }
        match (self.attempt)(&board) {
            Attempt::StillFails => (self.best, self.size) = (board, size),
            Attempt::Passes => return Some(false),
            Attempt::Stop => return None,
        }
        Some(true)
    }

    /// Tries new boards with 1 catch, with 2, and so on. Longer games are too rare to draw.
    fn try_fresh(&mut self, tries: usize) -> Option<()> {
        let mut at_wall = self.best;
        at_wall.directions[0] = 1;
        self.offer(at_wall)?;
        for catches in 2..=6 {
            let mut left = tries;
            while left > 0 && catches < self.size.0 {
                let board = open_board(&mut self.rng);
                if effort(&board).0 == catches {
                    left -= 1;
                    self.offer(board)?;
                }
            }
        }
        Some(())
    }

    /// Tries boards close to the best that take less effort, and says whether one failed.
    fn try_near(&mut self, tries: usize) -> Option<bool> {
        let mut left = tries;
        for _ in 0..tries * 20 {
            let board = (0..=self.rng.index(3)).fold(self.best, |board, _| neighbour(&board, &mut self.rng));
            let effort = effort(&board);
            if effort.0 > 1 && effort < (self.size.0, self.size.1) {
                if self.offer(board)? {
                    return Some(true);
                }
                left -= 1;
                if left == 0 {
                    break;
                }
            }
        }
        Some(false)
    }

    /// Puts each thief in its own cell and turns it up, where that keeps the failure.
    fn tidy(&mut self) -> Option<bool> {
        let mut improved = false;
        for cell in (0..16).rev() {
            let mut board = self.best;
            board.directions[cell] = 1;
            improved |= self.offer(board)?;
            board = self.best;
            board.ids.swap(cell, usize::from(self.best.ids[cell]) - 1);
            improved |= self.offer(board)?;
        }
        Some(improved)
    }
}
