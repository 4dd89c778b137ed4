//! The tagger's search under edited rules.

use rustc_hash::FxHashMap;

use super::rules::{Catch, Cell, Line, OFF, Quirk, Rules, Stand};
use super::thieves::{Thieves, at};
use crate::builtin::tag_chess::Board;
use crate::problem::mistakes::Score;

/// Some mistakes let the tagger move for ever.
const MOST_CATCHES: u8 = 24;

/// What a search found, and how much work it was.
#[derive(Clone, Copy)]
pub struct Searched {
    pub best: Score,
    /// The end of the first best line, and what lay ahead of it.
    pub end: Stand,
    pub line: Line,
    pub nodes: u32,
}

pub fn search(rules: &Rules, board: &Board) -> Searched {
    let mut thieves = Thieves::read(rules, board);
    let mut stand = Stand::default();
    if rules.has(Quirk::ThievesMoveBeforeFirstCatch) {
        thieves.play_round(rules, &stand, 0);
    }
    let result = Searched { best: 0, end: stand, line: Line::default(), nodes: 0 };
    let (first_victim, seen) = (thieves.grid[0], FxHashMap::default());
    let mut search = Search { rules, opening: thieves, backup: thieves, first_victim, seen, result };
    stand = search.catch(&mut thieves, &stand, 0);
    stand.total *= rules.first_catch_scores;
    stand.direction = thieves.directions[at(first_victim)];
    if rules.has(Quirk::FirstCaughtStays) {
        thieves.caught &= !(1 << first_victim);
    }
    search.descend(&mut thieves, stand);
    search.result
}

struct Search<'a> {
    rules: &'a Rules,
    opening: Thieves,
    /// The one copy that a program with a global backup restores from.
    backup: Thieves,
    first_victim: u8,
    seen: FxHashMap<u64, Score>,
    result: Searched,
}

impl Search<'_> {
    /// Plays on from a catch. `thieves` is left as a program that restores too little would leave it.
    fn descend(&mut self, thieves: &mut Thieves, mut stand: Stand) {
        let rules = self.rules;
        self.result.nodes += 1;
        if self.result.nodes > rules.most_nodes || stand.catches > MOST_CATCHES || self.is_known(&stand) {
            return;
        }
        let aimed_at = *thieves;
        thieves.play_round(rules, &stand, self.first_victim);
        if rules.has(Quirk::SharesBackup) {
            self.backup = *thieves;
        }
        let seen = if rules.has(Quirk::ThievesMoveAfterAiming) { &aimed_at } else { &*thieves };
        let mut line = self.look(seen, &stand);
        while line.cells == 0 && rules.has(Quirk::TaggerTurns) {
            stand.direction = stand.direction % 8 + 1;
            line = self.look(seen, &stand);
        }
        self.record(&stand, &line);
        if !(rules.has(Quirk::GapAheadEndsGame) && line.ids[0] == 0) {
            self.try_targets(thieves, stand, &line);
        }
    }

    fn try_targets(&mut self, thieves: &mut Thieves, mut stand: Stand, line: &Line) {
        let rules = self.rules;
        let mut origin = stand.cell;
        for distance in 1..=rules.reach {
            let steps =
                if rules.has(Quirk::TaggerStridesAccumulate) { distance * (distance + 1) / 2 } else { distance };
            let cell = (0..steps).fold(origin, |cell, _| self.ahead(cell, stand.direction));
            if cell == OFF {
                break;
            }
            let id = thieves.grid[at(cell)];
            let is_empty = if rules.has(Quirk::ThievesMoveAfterAiming) {
                line.ids[usize::from(distance) - 1] == 0 || thieves.is_caught(id)
            } else {
                thieves.is_caught(id)
            };
            if is_empty && rules.has(Quirk::GapStopsTagger) {
                break;
            }
            let may_stop = [Quirk::TaggerStopsOnEmpty, Quirk::TaggerTakesStaleDirection, Quirk::CaughtScoreAgain];
            let direction = thieves.directions[at(id)];
            let catch = Catch { from: &stand, line, cell, distance, id, direction, best: self.result.best };
            if (is_empty && !may_stop.iter().any(|&quirk| rules.has(quirk)))
                || rules.barred.as_ref().is_some_and(|barred| barred(&catch))
            {
                continue;
            }
            let mut after = *thieves;
            let next = self.catch(&mut after, &stand, cell);
            self.descend(&mut after, next);
            self.leak(thieves, &after, id);
            if rules.has(Quirk::LeaksScore) {
                stand.total = next.total;
            }
            if rules.has(Quirk::LeaksTaggerDirection) {
                stand.direction = next.direction;
            }
            if rules.has(Quirk::LeaksTaggerCell) {
                origin = cell;
            }
            if rules.has(Quirk::ThievesMoveForEachTarget) {
                thieves.play_round(rules, &stand, self.first_victim);
            }
        }
    }

    #[inline]
    fn ahead(&self, cell: Cell, direction: u8) -> Cell {
        self.rules.tagger_steps[at(cell)][usize::from(direction & 15)]
    }

    fn look(&self, thieves: &Thieves, stand: &Stand) -> Line {
        let (mut line, mut cell) = (Line::default(), stand.cell);
        for slot in &mut line.ids[..usize::from(self.rules.reach)] {
            cell = self.ahead(cell, stand.direction);
            if cell == OFF {
                break;
            }
            line.cells += 1;
            if !thieves.is_caught(thieves.grid[at(cell)]) {
                *slot = thieves.grid[at(cell)];
                line.thieves += 1;
            }
        }
        line
    }

    /// Moves the tagger to a cell and catches whoever is there.
    fn catch(&self, thieves: &mut Thieves, from: &Stand, cell: Cell) -> Stand {
        let (rules, victim) = (self.rules, thieves.grid[at(cell)]);
        let is_empty = thieves.is_caught(victim);
        let direction = match () {
            () if rules.has(Quirk::TaggerKeepsDirection) => from.direction,
            () if is_empty && rules.has(Quirk::TaggerStopsOnEmpty) => from.direction,
            () if rules.has(Quirk::TaggerTakesFirstDirection) => self.opening.directions[at(victim)],
            () => thieves.directions[at(victim)],
        };
        let points =
            if is_empty && !rules.has(Quirk::CaughtScoreAgain) { 0 } else { rules.points[usize::from(victim)] };
        thieves.caught |= 1 << victim;
        Stand {
            cell,
            previous: from.cell,
            direction,
            catches: from.catches + 1,
            total: from.total + points,
            victim,
            caught: thieves.caught,
            trail: from.trail | 1 << cell,
        }
    }

    fn record(&mut self, stand: &Stand, line: &Line) {
        let (rules, result) = (self.rules, &mut self.result);
        if rules.unscored.as_ref().is_some_and(|unscored| unscored(stand, line)) {
            return;
        }
        let unscored = if rules.has(Quirk::LastCatchUnscored) { stand.victim.into() } else { 0 };
        let total = (rules.store)(stand.total - unscored);
        let is_better = match () {
            () if rules.has(Quirk::LastLineWins) => true,
            () if rules.has(Quirk::LongestLineWins) => (stand.catches, total) > (result.end.catches, result.best),
            () => total > result.best,
        };
        if is_better {
            (result.best, result.end, result.line) = (total, *stand, *line);
        }
    }

    fn is_known(&mut self, stand: &Stand) -> bool {
        let Some((key, higher_reopens)) = self.rules.memo else { return false };
        let known = self.seen.entry(key(stand)).or_insert(-1);
        let is_known = if higher_reopens { *known >= stand.total } else { *known >= 0 };
        *known = stand.total.max(*known);
        is_known
    }

    /// Carries over from a finished branch whatever the program does not restore.
    fn leak(&self, thieves: &mut Thieves, after: &Thieves, victim: u8) {
        let rules = self.rules;
        if rules.has(Quirk::LeaksDirections) || rules.has(Quirk::LeaksBoard) {
            thieves.directions = after.directions;
        }
        if rules.has(Quirk::LeaksPlaces) || rules.has(Quirk::LeaksBoard) {
            thieves.places = after.places;
        }
        if rules.has(Quirk::LeaksCatches) || rules.has(Quirk::LeaksBoard) {
            thieves.caught = after.caught;
        }
        if rules.has(Quirk::LeaksBoard) {
            thieves.grid = after.grid;
        }
        if rules.has(Quirk::LeaksVictim) {
            thieves.caught |= 1 << victim;
        }
        if rules.has(Quirk::SharesBackup) {
            *thieves = self.backup;
        }
    }
}
