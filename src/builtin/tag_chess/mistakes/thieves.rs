//! The thieves' round under edited rules.

use super::rules::{self, Cell, OFF, Quirk, Rules, SIDE, Stand};
use crate::builtin::tag_chess::Board;

/// The grid and the table of thieves. Caught thieves stay in both, as they do in many solutions.
#[derive(Clone, Copy)]
pub struct Thieves {
    pub grid: [u8; 32],
    pub places: [Cell; 32],
    pub directions: [u8; 32],
    /// A bit for each caught id. Id 0 stands for nobody.
    pub caught: u32,
}

impl Thieves {
    pub fn read(rules: &Rules, board: &Board) -> Self {
        let mut thieves = Self { grid: [0; 32], places: [OFF; 32], directions: [0; 32], caught: !0 };
        for ((cell, id), direction) in rules::cells().map(rules.read_cell).zip(board.ids).zip(board.directions) {
            let id = rules.read_id[usize::from(id)];
            thieves.grid[at(cell)] = id;
            thieves.places[at(id)] = cell;
            thieves.directions[at(id)] = rules.read_direction[usize::from(direction)];
            thieves.caught &= !(1 << id) | 1;
        }
        thieves
    }

    #[inline]
    pub fn is_caught(&self, id: u8) -> bool {
        self.caught >> id & 1 != 0
    }

    /// Moves every thief once. `first_victim` is the thief of the top left cell.
    pub fn play_round(&mut self, rules: &Rules, tagger: &Stand, first_victim: u8) {
        if rules.idle_rounds >> tagger.catches & 1 != 0 {
            return;
        }
        let guarded = (rules.guarded)(tagger) & !rules.unguarded;
        let mut round = Round { rules, closed: guarded | rules.closed | 1 << OFF, displaced: 0, is_over: false };
        let ghosts = match () {
            () if rules.has(Quirk::CaughtMove) => !1,
            () if rules.has(Quirk::FirstCaughtMoves) => 1 << first_victim,
            () if rules.has(Quirk::LastCaughtMoves) => 1 << tagger.victim,
            () => 0,
        };
        let by_cell: Vec<u8>;
        let mut order = &rules.order[..];
        if rules.has(Quirk::MovesInBoardOrder) {
            by_cell = rules::cells().map(|cell| self.grid[at(cell)]).collect();
            order = &by_cell;
        } else if rules.has(Quirk::CountsOnlySurvivors) {
            order = &order[..order.len().saturating_sub(tagger.catches.into())];
        }
        let mut previous = None;
        for &id in order {
            if (self.caught & !ghosts) >> id & 1 == 0 {
                round.take_turn(self, id);
                previous = Some(id);
            } else if rules.has(Quirk::CaughtEndsRound) {
                break;
            } else if let Some(previous) = previous.filter(|_| rules.has(Quirk::CaughtRepeatsPrevious)) {
                round.take_turn(self, previous);
            }
            if round.is_over {
                break;
            }
        }
    }
}

/// An id or cell as an index that needs no bounds check.
#[inline]
pub fn at(index: u8) -> usize {
    usize::from(index & 31)
}

struct Round<'a> {
    rules: &'a Rules,
    /// A bit for each cell that thieves turn away from.
    closed: u32,
    /// A bit for each thief that another has swapped with.
    displaced: u32,
    is_over: bool,
}

impl Round<'_> {
    #[inline]
    fn take_turn(&mut self, thieves: &mut Thieves, id: u8) {
        let rules = self.rules;
        if rules.has(Quirk::SwappedLosesTurn) && self.displaced >> id & 1 != 0 {
            return;
        }
        // A scan for the id that goes on after the move finds the thief again further on.
        for _ in 0..16 {
            let from = thieves.places[at(id)];
            let entered_empty = self.step(thieves, id);
            let to = thieves.places[at(id)];
            self.is_over |= entered_empty && rules.has(Quirk::StepEndsRound);
            let moves_again = (rules.has(Quirk::MovesAgainInLaterCell) && to > from)
                || (rules.has(Quirk::MovesAgainInLaterRow) && to / SIDE > from / SIDE)
                || (rules.has(Quirk::StepMovesOn) && entered_empty && self.is_open(thieves, id));
            if !moves_again {
                break;
            }
        }
    }

    fn is_open(&self, thieves: &Thieves, id: u8) -> bool {
        let to = self.rules.thief_steps[at(thieves.places[at(id)])][usize::from(thieves.directions[at(id)] & 15)];
        self.closed >> to & 1 == 0
    }

    /// Turns and moves one thief, and says whether it entered an empty cell.
    #[inline]
    fn step(&mut self, thieves: &mut Thieves, id: u8) -> bool {
        let rules = self.rules;
        let turned = |direction: u8| rules.turn[usize::from(direction & 15)];
        let (from, old_direction) = (thieves.places[at(id)], thieves.directions[at(id)]);
        let mut direction = if rules.has(Quirk::TurnsBeforeLooking) { turned(old_direction) } else { old_direction };
        for attempt in 0..rules.tries {
            let to = rules.thief_steps[at(from)][usize::from(direction & 15)];
            let other = thieves.grid[at(to)];
            let is_empty = thieves.is_caught(other) || other == rules.unseen;
            let is_blocked =
                self.closed >> to & 1 != 0 || rules.has(if is_empty { Quirk::EmptyBlocks } else { Quirk::ThiefBlocks });
            if !is_blocked {
                thieves.directions[at(id)] = direction;
                if attempt > 0 && rules.has(Quirk::TurningEndsMove) {
                    return false;
                }
                if is_empty {
                    self.enter(thieves, id, to, old_direction);
                } else {
                    self.swap(thieves, id, to, old_direction);
                }
                return is_empty;
            }
            if rules.has(if to == OFF { Quirk::WaitsAtWall } else { Quirk::WaitsAtTagger }) {
                return false;
            }
            let turns = if rules.has(Quirk::TurnsAccumulate) { attempt + 1 } else { 1 };
            direction = (0..turns).fold(direction, |direction, _| turned(direction));
        }
        if rules.has(Quirk::GivingUpKeepsTurn) {
            thieves.directions[at(id)] = direction;
        }
        false
    }

    #[inline]
    fn enter(&self, thieves: &mut Thieves, id: u8, to: Cell, old_direction: u8) {
        let (rules, from, other) = (self.rules, thieves.places[at(id)], thieves.grid[at(to)]);
        if rules.has(Quirk::TurnForgottenInStep) {
            thieves.directions[at(id)] = old_direction;
        }
        if rules.has(Quirk::StepRevives) {
            thieves.caught &= !(1 << other) | 1;
        } else {
            thieves.caught |= 1 << other;
        }
        thieves.grid[at(from)] = if rules.has(Quirk::StepLeavesCopy) { id } else { other };
        thieves.grid[at(to)] = id;
        thieves.places[at(other)] = from;
        thieves.places[at(id)] = to;
    }

    #[inline]
    fn swap(&mut self, thieves: &mut Thieves, id: u8, to: Cell, old_direction: u8) {
        let (rules, from, other) = (self.rules, thieves.places[at(id)], thieves.grid[at(to)]);
        if rules.has(Quirk::TurnGoesToOther) || rules.has(Quirk::SwapCopiesDirection) {
            thieves.directions[at(other)] = thieves.directions[at(id)];
        }
        if rules.has(Quirk::TurnForgottenInSwap) || rules.has(Quirk::TurnGoesToOther) {
            thieves.directions[at(id)] = old_direction;
        }
        if rules.has(Quirk::DirectionsStayInSwap) {
            thieves.directions.swap(at(id), at(other));
        }
        if rules.has(Quirk::SwapOverwrites) {
            thieves.caught |= 1 << other;
        }
        if !rules.has(Quirk::SwapLeavesStalePlace) {
            thieves.places[at(other)] = from;
        }
        self.displaced |= 1 << other;
        thieves.grid[at(from)] = other;
        thieves.grid[at(to)] = id;
        thieves.places[at(id)] = to;
    }
}
