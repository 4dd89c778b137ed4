//! An upper bound on what the remaining rolls can score under edited rules.
//!
//! Each piece plays alone, and buys the rolls that it wants at a price for each turn. A real game
//! uses a roll at most once, so the pieces' profits plus the prices is at least its score, whatever
//! the prices. The bound is tight when about one piece wants each roll.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::places::{FINISH, Place, START};
use super::rules::{Game, Position, Rules, TURNS, WhenBlocked};
use crate::problem::mistakes::{NO_GAME, Score};

type Prices = [Score; TURNS];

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
    /// The best total under the right rules, which most edits leave alone.
    likely: Score,
}

impl Bound {
    /// `None` if a blocked piece can go or score where a lone one cannot.
    pub fn new(game: &Game<'_>, rolls: &[u8; TURNS]) -> Option<Self> {
        use WhenBlocked::{Finishes, IsBarred, MovesUnscored, Stays};
        matches!(game.rules.when_blocked, IsBarred | Stays | MovesUnscored | Finishes).then(|| {
            let (prices, likely) = under_right_rules(rolls);
            Self { likely, ..Self::at(game, rolls, &prices) }
        })
    }

    fn at(game: &Game<'_>, rolls: &[u8; TURNS], prices: &Prices) -> Self {
        let mut bound = Self { profits: [[0; 64]; TURNS + 1], prices_left: [0; TURNS + 1], likely: 0 };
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

    /// The best total of a complete search.
    pub fn best_total(&self, game: &Game<'_>, rolls: &[u8; TURNS]) -> Score {
        let above = |floor| {
            let mut search = Pruned { bound: self, game, rolls, only_moves: game.only_moves(), best: floor };
            search.descend(&Position::OPENING, 0, 0);
            (search.best > floor).then_some(search.best)
        };
        above(self.likely - 1).or_else(|| above(NO_GAME)).unwrap_or(NO_GAME)
    }
}

struct Pruned<'a> {
    bound: &'a Bound,
    game: &'a Game<'a>,
    rolls: &'a [u8; TURNS],
    only_moves: bool,
    best: Score,
}

impl Pruned<'_> {
    fn descend(&mut self, position: &Position, turn: usize, total: Score) {
        if turn == TURNS {
            self.best = self.best.max(total);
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
                self.descend(&after, turn + 1, total + points);
            }
        }
    }
}

static RIGHT_RULES: LazyLock<Rules> = LazyLock::new(Rules::default);
static RIGHT_GAME: LazyLock<Game<'static>> = LazyLock::new(|| Game::new(&RIGHT_RULES));

/// Tight prices and the best total.
fn under_right_rules(rolls: &[u8; TURNS]) -> (Prices, Score) {
    thread_local!(static KNOWN: RefCell<FxHashMap<[u8; TURNS], (Prices, Score)>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if known.len() >= REMEMBERED {
            known.clear();
        }
        *known.entry(*rolls).or_insert_with(|| {
            let prices = tight_prices(rolls);
            (prices, Bound::at(&RIGHT_GAME, rolls, &prices).best_total(&RIGHT_GAME, rolls))
        })
    })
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
