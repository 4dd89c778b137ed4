//! The rules of dice-yut as data that a mistake can edit, and the moves that they allow.

use std::array;
use std::sync::{Arc, LazyLock, OnceLock};

use super::places::{self, BLUE, FINISH, FINISHED, Place, Places, SHORTCUT, START, bit};
use crate::problem::mistakes::Score;

/// What a search takes to identify a place.
pub type Key = fn(Place) -> u8;

/// How a program looks for the best game.
#[derive(Clone, Copy)]
pub enum Search {
    Complete,
    /// Keeps only this many of the best positions after each roll.
    Beam(usize),
    /// Drops a line that trails the best one so far, at the same turn, by more than this.
    Margin(Score),
    /// Drops a line that cannot win with this many points for each roll left, less the given rolls.
    Bound(Score, Score),
    /// Tries only one of the pieces whose places have the same key.
    Symmetry(Key),
    /// Reuses the best continuation for the same keys, at the same turn or (if false) at any.
    Memo(Key, bool),
    /// Never returns to a position at the same turn, even with more points.
    FirstArrival,
    /// Tries no further piece after a blocked one, a finished one, or one that finishes.
    StopsAtBlocked,
    StopsAtFinished,
    StopsAtFinishing,
    /// Does not mark a piece's cell as taken again when its move is undone.
    UnmarkedOnUndo,
    /// Does not free a cell when the move to it is undone.
    MarkedOnUndo,
}

pub const TURNS: usize = 10;

/// A move that a piece might make.
pub struct Move<'a> {
    /// From 0.
    pub turn: usize,
    pub roll: u8,
    pub piece: usize,
    pub from: Place,
    pub to: Place,
    /// Before the move.
    pub pieces: &'a [Place],
}

type Test = Arc<dyn Fn(&Move<'_>) -> bool + Send + Sync>;

/// What a piece does when its move would end on another piece.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenBlocked {
    IsBarred,
    Stays,
    StaysAndScoresTarget,
    StaysAndScoresAgain,
    MovesUnscored,
    SendsOtherHome,
    HopsOn,
    Finishes,
}

/// What a piece does when its move would pass the finish.
#[derive(Clone, Copy, PartialEq)]
pub enum Overshoot {
    Finishes,
    IsBarred,
    Stays,
    StopsOn40,
}

#[derive(Clone)]
pub struct Rules {
    /// Where a step leads, and where the first step of a move does.
    pub next: [Place; 64],
    pub first: [Place; 64],
    /// Moves of this roll, from these places, go this many cells.
    pub miscounted: Option<(u8, Places, u8)>,
    pub points: [Score; 64],
    /// The places whose pieces keep a move from ending on each place.
    pub blocked_by: [Places; 64],
    /// Pieces here may not be chosen.
    pub frozen: Places,
    /// These stay marked as taken after a piece has left them, and after one has finished from them.
    pub marked_on_leaving: Places,
    pub marked_on_finishing: Places,
    pub passing_is_blocked: bool,
    pub when_blocked: WhenBlocked,
    pub overshoot: Overshoot,
    /// Whether the finish is a place for each route, and for each number of steps to spare.
    pub finish_by_route: bool,
    pub finish_by_spare_steps: bool,
    pub pieces: usize,
    /// The last piece blocks no other, or no other blocks it.
    pub last_piece_unseen: bool,
    pub last_piece_blind: bool,
    /// A bit for each turn whose roll is ignored, and for each whose roll may be.
    pub ignored_turns: u16,
    pub optional_turns: u16,
    pub finishes_only_if_forced: bool,
    pub finishing_ends_game: bool,
    /// What happens when no move is left: the roll is lost, or the game counts as it stands.
    pub stuck_passes: bool,
    pub stuck_counts: bool,
    pub barred: Option<Test>,
    /// Moves that no piece blocks.
    pub unchecked: Option<Test>,
    pub search: Search,
    /// Turns the best total into what is printed.
    pub print: Option<fn(Score) -> Score>,
}

impl Default for Rules {
    fn default() -> Self {
        let ends_route = |place| place >= FINISH || places::number(place) == 40;
        let next = array::from_fn(|place| if ends_route(place as Place) { FINISH } else { place as Place + 1 });
        let mut first = next;
        for (blue, shortcut) in BLUE.into_iter().zip(SHORTCUT) {
            first[usize::from(blue)] = shortcut;
        }
        let on_board = |place| (1..usize::from(FINISH)).contains(&place);
        Self {
            next,
            first,
            miscounted: None,
            points: array::from_fn(|place| places::number(place as Place).into()),
            blocked_by: array::from_fn(|place| if on_board(place) { places::cell(place as Place) } else { 0 }),
            frozen: FINISHED,
            marked_on_leaving: 0,
            marked_on_finishing: 0,
            passing_is_blocked: false,
            when_blocked: WhenBlocked::IsBarred,
            overshoot: Overshoot::Finishes,
            finish_by_route: false,
            finish_by_spare_steps: false,
            pieces: 4,
            last_piece_unseen: false,
            last_piece_blind: false,
            ignored_turns: 0,
            optional_turns: 0,
            finishes_only_if_forced: false,
            finishing_ends_game: false,
            stuck_passes: false,
            stuck_counts: false,
            barred: None,
            unchecked: None,
            search: Search::Complete,
            print: None,
        }
    }
}

impl Rules {
    /// Points the arrow out of these places at `to`. A blue cell keeps its shortcut.
    pub fn redirect(&mut self, from: Places, to: Place) {
        for place in places::each(from).map(usize::from) {
            if self.first[place] == self.next[place] {
                self.first[place] = to;
            }
            self.next[place] = to;
        }
    }

    /// Makes pieces on `holders` keep moves from ending on `targets`.
    pub fn block(&mut self, targets: Places, holders: Places) {
        places::each(targets).for_each(|place| self.blocked_by[usize::from(place)] |= holders);
    }

    pub fn unblock(&mut self, targets: Places, holders: Places) {
        places::each(targets).for_each(|place| self.blocked_by[usize::from(place)] &= !holders);
    }

    pub fn bar(&mut self, test: impl Fn(&Move<'_>) -> bool + Send + Sync + 'static) {
        self.barred = Some(Arc::new(test));
    }

    pub fn uncheck(&mut self, test: impl Fn(&Move<'_>) -> bool + Send + Sync + 'static) {
        self.unchecked = Some(Arc::new(test));
    }

    /// Where a move ends, and whose pieces block it; `None` if it may not be made at all.
    fn walk(&self, from: Place, roll: u8) -> Option<(Place, Places)> {
        if self.frozen & bit(from) != 0 {
            return None;
        }
        if from >= FINISH {
            return Some((from, 0));
        }
        let steps = match self.miscounted {
            Some((miscounted, places, steps)) if miscounted == roll && places & bit(from) != 0 => steps,
            _ => roll,
        };
        let (mut at, mut passed) = (from, 0);
        for step in 0..steps {
            let to = if step == 0 { self.first[usize::from(at)] } else { self.next[usize::from(at)] };
            if to >= FINISH {
                let spare = steps - step - 1;
                at = match self.overshoot {
                    Overshoot::IsBarred if spare > 0 => return None,
                    Overshoot::Stays if spare > 0 => return Some((Self::STAYS, 0)),
                    Overshoot::StopsOn40 if step > 0 => at,
                    _ => {
                        let route = if self.finish_by_route { places::route(at) } else { 0 };
                        FINISH + 5 * route + if self.finish_by_spare_steps { spare.min(4) } else { 0 }
                    }
                };
                break;
            }
            at = to;
            passed |= self.blocked_by[usize::from(at)];
        }
        Some((at, self.blocked_by[usize::from(at)] | if self.passing_is_blocked { passed } else { 0 }))
    }

    /// Not a place: the end of a move that leaves the piece where it is.
    const STAYS: Place = 63;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    pub pieces: [Place; 5],
    /// Places wrongly marked as taken.
    pub marks: Places,
}

impl Position {
    pub const OPENING: Self = Self { pieces: [START; 5], marks: 0 };
}

static RIGHT_RULES: LazyLock<Rules> = LazyLock::new(Rules::default);
pub static RIGHT_GAME: LazyLock<Game<'static>> = LazyLock::new(|| Game::new(&RIGHT_RULES));

/// Rules with every move worked out.
pub struct Game<'a> {
    pub rules: &'a Rules,
    walks: [[Option<(Place, Places)>; 5]; 64],
    /// By roll and place, where a lone piece goes and what it scores. One that cannot move stays, for nothing.
    lone_moves: [[(Place, Score); 64]; 5],
    /// How many pieces, from the first, can stand in for each other.
    alike: usize,
    new_moves: OnceLock<Option<[Places; 5]>>,
}

impl<'a> Game<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let walks: [[_; 5]; 64] =
            array::from_fn(|from| array::from_fn(|roll| rules.walk(from as Place, roll as u8 + 1)));
        let lone_move = |from: usize, roll: usize| match walks[from][roll] {
            Some((to, _)) if to != Rules::STAYS && from < usize::from(FINISH) => (to, rules.points[usize::from(to)]),
            _ => (from as Place, 0),
        };
        let lone_moves = array::from_fn(|roll| array::from_fn(|from| lone_move(from, roll)));
        let alike = rules.pieces - usize::from(rules.last_piece_unseen || rules.last_piece_blind);
        Self { rules, walks, lone_moves, alike, new_moves: OnceLock::new() }
    }

    pub fn lone_moves(&self, roll: u8) -> &[(Place, Score); 64] {
        &self.lone_moves[usize::from(roll - 1)]
    }

    /// Whether every outcome of a roll is one of the [`Self::lone_moves`].
    pub fn only_moves(&self) -> bool {
        let rules = self.rules;
        rules.when_blocked == WhenBlocked::IsBarred
            && rules.ignored_turns | rules.optional_turns == 0
            && !(rules.finishes_only_if_forced || rules.finishing_ends_game || rules.stuck_passes || rules.stuck_counts)
    }

    /// By roll, the places whose move can do what the right rules do not allow. A line with no such move is a right
    /// one. `None` if these rules can also be laxer in other ways.
    pub fn new_moves(&self) -> Option<&[Places; 5]> {
        let is_new = |from: usize, roll: usize| match (self.walks[from][roll], RIGHT_GAME.walks[from][roll]) {
            (Some((to, obstacles)), Some((right_to, right_obstacles))) => {
                to != right_to
                    || right_obstacles & !obstacles != 0
                    || self.lone_moves[roll][from] != RIGHT_GAME.lone_moves[roll][from]
            }
            (own, _) => own.is_some(),
        };
        let (rules, right) = (self.rules, RIGHT_GAME.rules);
        let find = || {
            let sees_all = rules.unchecked.is_none() && !rules.last_piece_unseen && !rules.last_piece_blind;
            let is_plain = self.only_moves() && sees_all && rules.pieces == right.pieces;
            let of_roll = |roll| (START..FINISH).filter(|&from| is_new(from.into(), roll)).map(bit).sum();
            (is_plain && rules.frozen & FINISHED == FINISHED).then(|| array::from_fn(of_roll))
        };
        self.new_moves.get_or_init(find).as_ref()
    }

    /// One position for all that differ only in which piece is which.
    #[inline]
    pub fn sorted(&self, mut position: Position) -> Position {
        position.pieces[..self.alike].sort_unstable();
        position
    }

    /// Whether an earlier piece has the same moves as this one.
    #[inline]
    pub fn is_repeat(&self, position: &Position, piece: usize) -> bool {
        piece < self.alike && position.pieces.iter().position(|&place| place == position.pieces[piece]) != Some(piece)
    }

    /// The position and the points after moving this piece, if it may be chosen.
    #[inline]
    pub fn play(&self, position: &Position, piece: usize, turn: usize, roll: u8) -> Option<(Position, Score)> {
        let (rules, from) = (self.rules, position.pieces[piece]);
        let (mut to, obstacles) = self.walks[usize::from(from & 63)][usize::from(roll - 1)]?;
        let attempt = Move { turn, roll, piece, from, to, pieces: &position.pieces[..rules.pieces] };
        if rules.barred.as_ref().is_some_and(|barred| barred(&attempt)) {
            return None;
        }
        if to == Rules::STAYS || from >= FINISH {
            return Some((*position, 0));
        }
        let seen = &position.pieces[..rules.pieces - usize::from(rules.last_piece_unseen)];
        let others = seen.iter().enumerate().filter(|&(other, _)| other != piece);
        let taken = others.fold(position.marks, |taken, (_, &place)| taken | bit(place));
        let is_unchecked = || {
            (rules.last_piece_blind && piece + 1 == rules.pieces)
                || rules.unchecked.as_ref().is_some_and(|unchecked| unchecked(&attempt))
        };
        let points = |place: Place| rules.points[usize::from(place & 63)];
        let (mut after, mut is_scored) = (*position, true);
        if obstacles & taken != 0 && !is_unchecked() {
            match rules.when_blocked {
                WhenBlocked::IsBarred => return None,
                WhenBlocked::Stays => return Some((after, 0)),
                WhenBlocked::StaysAndScoresTarget => return Some((after, points(to))),
                WhenBlocked::StaysAndScoresAgain => return Some((after, points(from))),
                WhenBlocked::MovesUnscored => is_scored = false,
                WhenBlocked::Finishes => to = FINISH,
                WhenBlocked::SendsOtherHome => {
                    after.pieces = after.pieces.map(|place| if obstacles & bit(place) == 0 { place } else { START });
                }
                WhenBlocked::HopsOn => {
                    while to < FINISH && rules.blocked_by[usize::from(to)] & taken != 0 {
                        to = rules.next[usize::from(to)];
                    }
                }
            }
        }
        after.pieces[piece] = to;
        after.marks |= bit(from) & (rules.marked_on_leaving | if to >= FINISH { rules.marked_on_finishing } else { 0 });
        if to >= FINISH && rules.finishing_ends_game {
            after.pieces = [FINISH; 5];
        }
        Some((after, if is_scored { points(to) } else { 0 }))
    }

    /// Calls `visit` with each different outcome of a roll.
    #[inline]
    pub fn outcomes(&self, position: &Position, turn: usize, roll: u8, mut visit: impl FnMut(Position, Score)) {
        let rules = self.rules;
        if (rules.ignored_turns | rules.optional_turns) >> turn & 1 != 0 {
            visit(*position, 0);
            if rules.ignored_turns >> turn & 1 != 0 {
                return;
            }
        }
        let (mut moved, mut last_resort) = (false, None);
        for piece in (0..rules.pieces).filter(|&piece| !self.is_repeat(position, piece)) {
            let Some((after, points)) = self.play(position, piece, turn, roll) else { continue };
            if rules.finishes_only_if_forced && after.pieces[piece] >= FINISH {
                last_resort = Some((after, points));
            } else {
                moved = true;
                visit(after, points);
            }
        }
        match last_resort {
            _ if moved => {}
            Some((after, points)) => visit(after, points),
            None if rules.stuck_passes => visit(*position, 0),
            None if rules.stuck_counts || rules.finishing_ends_game => {
                visit(Position { pieces: [FINISH; 5], marks: 0 }, 0);
            }
            None => {}
        }
    }
}
