//! Answers one case under edited rules, by a complete search or by one that cuts corners.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bound::{Bound, best_total};
use super::places::{self, FINISH, bit};
use super::rules::{Game, Key, Position, Search, TURNS};
use crate::problem::mistakes::{NO_GAME, Score};

/// The answer that a program with these rules and this search prints.
pub fn answer(game: &Game<'_>, rolls: &[u8; TURNS]) -> Score {
    let best = match game.rules.search {
        Search::Complete => best_total(game, rolls).unwrap_or_else(|| by_layers(game, rolls, usize::MAX)),
        Search::Beam(width) => by_layers(game, rolls, width),
        Search::Memo(key, by_turn) => {
            Walk::new(game, rolls).remembered(Position::OPENING, 0, (key, by_turn), &mut FxHashMap::default())
        }
        _ => {
            let mut walk = Walk::new(game, rolls);
            walk.descend(Position::OPENING, 0, 0);
            walk.best
        }
    };
    printed(game.rules.print, best)
}

/// What is printed for a best total, which is negative if no game was legal.
pub fn printed(print: Option<fn(Score) -> Score>, best: Score) -> Score {
    if best < 0 { NO_GAME } else { print.map_or(best, |print| print(best)) }
}

/// Keeps the best total for each position after each roll, and of those the `width` best.
pub fn by_layers(game: &Game<'_>, rolls: &[u8; TURNS], width: usize) -> Score {
    let mut layer = vec![(Position::OPENING, 0)];
    let mut totals = FxHashMap::<Position, Score>::default();
    for (turn, &roll) in rolls[..TURNS - 1].iter().enumerate() {
        for (position, total) in layer.drain(..) {
            game.outcomes(&position, turn, roll, |after, points| {
                let kept = totals.entry(game.sorted(after)).or_insert(NO_GAME);
                *kept = (*kept).max(total + points);
            });
        }
        layer.extend(totals.drain());
        if layer.len() > width {
            layer.sort_unstable_by_key(|&(position, total)| (-total, position.pieces));
            layer.truncate(width);
        }
    }
    let mut best = NO_GAME;
    for (position, total) in layer {
        game.outcomes(&position, TURNS - 1, rolls[TURNS - 1], |_, points| best = best.max(total + points));
    }
    best
}

/// A depth-first search that tries the pieces in order, as most solutions do.
struct Walk<'a> {
    game: &'a Game<'a>,
    rolls: &'a [u8; TURNS],
    /// Only for a search in which one line leaves no trace on the next, so that a hopeless one may be skipped.
    bound: Option<Bound>,
    best: Score,
    leaders: [Score; TURNS],
    seen: FxHashSet<(usize, Position)>,
    /// The places whose mark an undo has left wrong.
    flipped: u64,
}

impl<'a> Walk<'a> {
    fn new(game: &'a Game<'a>, rolls: &'a [u8; TURNS]) -> Self {
        use Search::{StopsAtBlocked, StopsAtFinished, StopsAtFinishing, Symmetry};
        let bound = match game.rules.search {
            Search::Bound(..) | Symmetry(_) | StopsAtBlocked | StopsAtFinished | StopsAtFinishing => {
                Bound::new(game, rolls)
            }
            _ => None,
        };
        Self { game, rolls, bound, best: NO_GAME, leaders: [0; TURNS], seen: FxHashSet::default(), flipped: 0 }
    }

    fn descend(&mut self, position: Position, turn: usize, total: Score) {
        if turn == TURNS {
            self.best = self.best.max(total);
            return;
        }
        let search = self.game.rules.search;
        if self.is_dropped(&position, turn, total) {
            return;
        }
        for piece in 0..self.game.rules.pieces {
            let from = position.pieces[piece];
            let is_skipped = match search {
                Search::Symmetry(key) => position.pieces[..piece].iter().any(|&other| key(other) == key(from)),
                _ => self.game.is_repeat(&position, piece),
            };
            if is_skipped {
                continue;
            }
            let Some((after, points)) = self.play(&position, piece, turn) else {
                match search {
                    Search::StopsAtBlocked if from < FINISH => return,
                    Search::StopsAtFinished if from >= FINISH => return,
                    _ => continue,
                }
            };
            let to = after.pieces[piece];
            self.descend(after, turn + 1, total + points);
            match search {
                Search::StopsAtFinishing if to >= FINISH => return,
                Search::MarkedOnUndo if to < FINISH => self.flipped |= bit(to),
                Search::UnmarkedOnUndo => self.flipped = (self.flipped | bit(from)) & !bit(to),
                _ => {}
            }
        }
    }

    fn is_dropped(&mut self, position: &Position, turn: usize, total: Score) -> bool {
        let pieces = &position.pieces[..self.game.rules.pieces];
        if self.bound.as_ref().is_some_and(|bound| total + bound.most(pieces, turn) <= self.best) {
            return true;
        }
        let rolls_left = (TURNS - turn) as Score;
        match self.game.rules.search {
            Search::Bound(points, rolls_missed) => total + points * (rolls_left - rolls_missed) <= self.best,
            Search::FirstArrival => !self.seen.insert((turn, self.game.sorted(*position))),
            Search::Margin(margin) => {
                self.leaders[turn] = self.leaders[turn].max(total);
                total + margin < self.leaders[turn]
            }
            _ => false,
        }
    }

    /// [`Game::play`], on a board whose marks may be wrong.
    fn play(&mut self, position: &Position, piece: usize, turn: usize) -> Option<(Position, Score)> {
        let mut believed = *position;
        match self.game.rules.search {
            Search::MarkedOnUndo => believed.marks = self.flipped & !bit(position.pieces[piece]),
            Search::UnmarkedOnUndo => {
                believed.pieces = position.pieces.map(|place| if self.flipped & bit(place) == 0 { place } else { 0 });
                believed.pieces[piece] = position.pieces[piece];
            }
            _ => return self.game.play(position, piece, turn, self.rolls[turn]),
        }
        let (moved, points) = self.game.play(&believed, piece, turn, self.rolls[turn])?;
        let mut after = *position;
        after.pieces[piece] = moved.pieces[piece];
        self.flipped &= !places::bit(after.pieces[piece]);
        Some((after, points))
    }

    /// The best continuation, through a memo whose key may omit something.
    fn remembered(
        &self,
        position: Position,
        turn: usize,
        (key, by_turn): (Key, bool),
        memo: &mut FxHashMap<(usize, [u8; 5]), Score>,
    ) -> Score {
        if turn == TURNS {
            return 0;
        }
        let mut keys = position.pieces.map(key);
        keys.sort_unstable();
        let entry = (if by_turn { turn } else { 0 }, keys);
        if let Some(&known) = memo.get(&entry) {
            return known;
        }
        let mut best = NO_GAME / 2;
        self.game.outcomes(&position, turn, self.rolls[turn], |after, points| {
            best = best.max(points + self.remembered(after, turn + 1, (key, by_turn), memo));
        });
        memo.insert(entry, best);
        best
    }
}
