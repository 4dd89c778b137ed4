//! What every best line of a case has in common: its moves, and which cells are held during each.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::places::{self, FINISH, Place};
use super::rules::{Game, Position, Rules, TURNS};
use crate::problem::mistakes::{PlayEvent, Score};

static RIGHT: LazyLock<Rules> = LazyLock::new(Rules::default);

pub fn facts(rolls: &[u8; TURNS]) -> Vec<PlayEvent> {
    Lines { game: Game::new(&RIGHT), rolls, best: FxHashMap::default() }.common(Position::OPENING, 0)
}

struct Lines<'a> {
    game: Game<'a>,
    rolls: &'a [u8; TURNS],
    best: FxHashMap<(usize, Position), Score>,
}

impl Lines<'_> {
    /// Each different move: the piece, the position after it, and the most that it leads to.
    fn moves(&mut self, position: Position, turn: usize) -> [Option<(usize, Position, Score)>; 4] {
        std::array::from_fn(|piece| {
            let played = self.game.play(&position, piece, turn, self.rolls[turn]);
            let (after, points) = played.filter(|_| !self.game.is_repeat(&position, piece))?;
            Some((piece, after, points + self.best_from(self.game.sorted(after), turn + 1)))
        })
    }

    fn best_from(&mut self, position: Position, turn: usize) -> Score {
        if turn == TURNS {
            return 0;
        }
        if let Some(&best) = self.best.get(&(turn, position)) {
            return best;
        }
        let best = self.moves(position, turn).into_iter().flatten().map(|(_, _, total)| total).max().unwrap_or(0);
        self.best.insert((turn, position), best);
        best
    }

    fn common(&mut self, position: Position, turn: usize) -> Vec<PlayEvent> {
        if turn == TURNS {
            return Vec::new();
        }
        let (best, moves) = (self.best_from(position, turn), self.moves(position, turn));
        let cell = |place: Place| {
            if (1..FINISH).contains(&place) { places::cell(place).trailing_zeros() as u8 } else { place }
        };
        let lines = moves.into_iter().flatten().filter(|&(_, _, total)| total == best).map(|(piece, after, _)| {
            let (from, to) = (position.pieces[piece], after.pieces[piece]);
            let mut facts = self.common(self.game.sorted(after), turn + 1);
            facts.push(("from, by roll", from, self.rolls[turn]));
            let others = (0..4).filter(|&other| other != piece).map(|other| position.pieces[other]);
            facts.extend(others.map(|other| ("to, while held", cell(to), cell(other))));
            facts
        });
        crate::builtin::models::shared_facts(lines)
    }
}
