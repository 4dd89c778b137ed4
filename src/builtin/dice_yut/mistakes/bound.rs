//! An upper bound on what the remaining rolls can score under edited rules.
//!
//! Each piece plays alone, and buys the rolls that it wants at a price for each turn. A real game
//! uses a roll at most once, so the pieces' profits plus the prices is at least its score, whatever
//! the prices. The bound is tight when about one piece wants each roll.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::places::{FINISH, Place, Places, START};
use super::rules::{Game, Position, RIGHT_GAME, TURNS, WhenBlocked};
use crate::problem::mistakes::{NO_GAME, Score};

type Prices = [Score; TURNS];
/// The piece that each roll moves.
type Line = [u8; TURNS];

/// Prices are in such parts of a point.
const PARTS: Score = 8;
/// The rounds of the descent to good prices, and its first step. More rounds prune no more.
const ROUNDS: Score = 64;
const STEP: Score = 8;
/// How many cases a thread remembers, since every model asks for the same ones.
const REMEMBERED: usize = 1 << 16;

pub struct Bound {
    /// By turn and place, the most that a lone piece can still make.
    profits: [[Score; 64]; TURNS + 1],
    /// By turn, the price of the rolls from there on.
    prices_left: [Score; TURNS + 1],
}

impl Bound {
    /// `None` if a blocked piece can go or score where a lone one cannot.
    pub fn new(game: &Game<'_>, rolls: &[u8; TURNS]) -> Option<Self> {
        Self::holds_for(game).then(|| Self::at(game, rolls, &Solved::of(rolls).prices))
    }

    fn holds_for(game: &Game<'_>) -> bool {
        use WhenBlocked::{Finishes, IsBarred, MovesUnscored, Stays};
        matches!(game.rules.when_blocked, IsBarred | Stays | MovesUnscored | Finishes)
    }

    fn at(game: &Game<'_>, rolls: &[u8; TURNS], prices: &Prices) -> Self {
        let mut bound = Self { profits: [[0; 64]; TURNS + 1], prices_left: [0; TURNS + 1] };
        for turn in (0..TURNS).rev() {
            let (now, later) = bound.profits.split_at_mut(turn + 1);
            let moves = &game.lone_moves(rolls[turn])[..usize::from(FINISH)];
            for ((profit, waiting), &(to, points)) in now[turn].iter_mut().zip(later[0]).zip(moves) {
                *profit = waiting.max(points * PARTS - prices[turn] + later[0][usize::from(to & 63)]);
            }
            bound.prices_left[turn] = bound.prices_left[turn + 1] + prices[turn];
        }
        bound
    }

    /// The most that the rolls from `turn` on can add.
    pub fn most(&self, pieces: &[Place], turn: usize) -> Score {
        self.parts(pieces, turn) / PARTS
    }

    #[inline]
    fn parts(&self, pieces: &[Place], turn: usize) -> Score {
        self.prices_left[turn] + pieces.iter().map(|&place| self.profit(place, turn)).sum::<Score>()
    }

    #[inline]
    fn profit(&self, place: Place, turn: usize) -> Score {
        self.profits[turn][usize::from(place & 63)]
    }

    /// The most that a game can score in which some piece makes one of the `new` moves.
    fn most_with(&self, new: &[Places; 5], game: &Game<'_>, rolls: &[u8; TURNS]) -> Score {
        let new_at = |turn: usize| new[usize::from(rolls[turn] - 1)];
        // By place, the most that a lone piece can still make if it has yet to make such a move.
        let mut profits = [NO_GAME / 2; 64];
        for turn in (0..TURNS).rev().skip_while(|&turn| new_at(turn) == 0) {
            let (later, moves) = (profits, &game.lone_moves(rolls[turn])[..usize::from(FINISH)]);
            let price = self.prices_left[turn] - self.prices_left[turn + 1];
            for (profit, &(to, points)) in profits.iter_mut().zip(moves) {
                *profit = (*profit).max(points * PARTS - price + later[usize::from(to & 63)]);
            }
            let mut left = new_at(turn);
            while left != 0 {
                let from = left.trailing_zeros() as usize;
                let (to, points) = moves[from];
                profits[from] = profits[from].max(points * PARTS - price + self.profit(to, turn + 1));
                left &= left - 1;
            }
        }
        (self.parts(&[START; 3], 0) + profits[usize::from(START)]) / PARTS
    }

    /// The best total and its line, or `floor` if none is above that.
    fn best_above(&self, floor: Score, game: &Game<'_>, rolls: &[u8; TURNS]) -> (Score, Line) {
        let (line, only_moves) = ([0; TURNS], game.only_moves());
        let mut search = Pruned { bound: self, game, rolls, only_moves, best: floor, line, best_line: line };
        search.descend(&Position::OPENING, 0, 0);
        (search.best, search.best_line)
    }
}

/// The best total of a complete search. `None` if no bound holds for these rules.
pub fn best_total(game: &Game<'_>, rolls: &[u8; TURNS]) -> Option<Score> {
    let right = Bound::holds_for(game).then(|| Solved::of(rolls))?;
    // Most edits leave the best line alone, and then only a line with a new move can beat it.
    let new_moves = game.new_moves().filter(|_| total_of(&right.line, game, rolls) == Some(right.total));
    if new_moves.is_some_and(|new| rolls.iter().all(|roll| new[usize::from(roll - 1)] == 0)) {
        return Some(right.total);
    }
    let bound = Bound::at(game, rolls, &right.prices);
    let above = |floor| bound.best_above(floor, game, rolls).0;
    Some(match new_moves {
        Some(new) if bound.most_with(new, game, rolls) <= right.total => right.total,
        Some(_) => above(right.total),
        None => Some(above(right.total - 1)).filter(|&best| best >= right.total).unwrap_or_else(|| above(NO_GAME)),
    })
}

/// `None` if the line is not legal.
fn total_of(line: &Line, game: &Game<'_>, rolls: &[u8; TURNS]) -> Option<Score> {
    let play = |(position, total): (Position, Score), turn: usize| {
        let (after, points) = game.play(&position, line[turn].into(), turn, rolls[turn])?;
        Some((after, total + points))
    };
    (0..TURNS).try_fold((Position::OPENING, 0), play).map(|(_, total)| total)
}

struct Pruned<'a> {
    bound: &'a Bound,
    game: &'a Game<'a>,
    rolls: &'a [u8; TURNS],
    only_moves: bool,
    best: Score,
    /// These are kept only where every outcome is a move.
    line: Line,
    best_line: Line,
}

impl Pruned<'_> {
    fn descend(&mut self, position: &Position, turn: usize, total: Score) {
        if turn == TURNS {
            if total > self.best {
                (self.best, self.best_line) = (total, self.line);
            }
            return;
        }
        let (bound, game, roll) = (self.bound, self.game, self.rolls[turn]);
        let pieces = &position.pieces[..game.rules.pieces];
        if !self.only_moves {
            return game.outcomes(position, turn, roll, |after, points| {
                if total + points + bound.most(&after.pieces[..pieces.len()], turn + 1) > self.best {
                    // Which piece finishes when forced depends on their order, which all searches must share.
                    self.descend(&game.sorted(after), turn + 1, total + points);
                }
            });
        }
        // The bound is far cheaper than the rules, so it is asked first.
        let (standing, moves) = (total * PARTS + bound.parts(pieces, turn + 1), game.lone_moves(roll));
        for (piece, &from) in pieces.iter().enumerate() {
            let (to, points) = moves[usize::from(from & 63)];
            let most = standing + points * PARTS + bound.profit(to, turn + 1) - bound.profit(from, turn + 1);
            if most >> PARTS.ilog2() > self.best
                && !game.is_repeat(position, piece)
                && let Some((after, points)) = game.play(position, piece, turn, roll)
            {
                self.line[turn] = piece as u8;
                self.descend(&after, turn + 1, total + points);
            }
        }
    }
}

/// A case under the right rules.
#[derive(Clone, Copy)]
struct Solved {
    prices: Prices,
    total: Score,
    line: Line,
}

impl Solved {
    fn of(rolls: &[u8; TURNS]) -> Self {
        thread_local!(static KNOWN: RefCell<FxHashMap<[u8; TURNS], Solved>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            if known.len() >= REMEMBERED {
                known.clear();
            }
            *known.entry(*rolls).or_insert_with(|| {
                let prices = tight_prices(rolls);
                let (total, line) = Bound::at(&RIGHT_GAME, rolls, &prices).best_above(NO_GAME, &RIGHT_GAME, rolls);
                Self { prices, total, line }
            })
        })
    }
}

/// Prices that make the bound low under the right rules, by subgradient descent.
fn tight_prices(rolls: &[u8; TURNS]) -> Prices {
    let mut prices = [20 * PARTS; TURNS];
    let mut lowest = (Score::MAX, prices);
    for step in (1..=ROUNDS).rev() {
        let bound = Bound::at(&RIGHT_GAME, rolls, &prices);
        lowest = lowest.min((bound.most(&[START; 4], 0), prices));
        let (mut place, wants_any) = (usize::from(START), bound.profits[0][usize::from(START)] > 0);
        for turn in 0..TURNS {
            let buys = wants_any && bound.profits[turn][place] > bound.profits[turn + 1][place];
            if buys {
                place = usize::from(RIGHT_GAME.lone_moves(rolls[turn])[place].0);
            }
            // Four pieces want the roll, or none does.
            let change = (step * STEP / ROUNDS).max(1);
            prices[turn] = if buys { prices[turn] + 3 * change } else { (prices[turn] - change).max(0) };
        }
    }
    lowest.1
}
