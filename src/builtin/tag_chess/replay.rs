//! Checks a line of play, on a board model of its own: a list of pieces, and no grid.

use super::Board;
use crate::builtin::invariants::{Invariant, Placement, Replay};

/// A place counts `x` rightward and `y` downward; a heading is one step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Vector {
    x: i8,
    y: i8,
}

impl Vector {
    fn heading(direction: u8) -> Self {
        (1..direction).fold(Self { x: 0, y: -1 }, |heading, _| heading.turned())
    }

    /// A heading turned 45° counter-clockwise.
    fn turned(self) -> Self {
        Self { x: (self.x + self.y).signum(), y: (self.y - self.x).signum() }
    }

    /// One step on, if that is on the board.
    fn stepped(self, heading: Self) -> Option<Self> {
        let next = Self { x: self.x + heading.x, y: self.y + heading.y };
        ((0..4).contains(&next.x) && (0..4).contains(&next.y)).then_some(next)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Figure {
    /// 0 for the tagger.
    pub id: u8,
    place: Vector,
    heading: Vector,
}

impl Figure {
    pub fn cell(&self) -> u8 {
        (self.place.y * 4 + self.place.x) as u8
    }

    /// 1 to 8.
    pub fn direction(&self) -> u8 {
        (1..=8).find(|&direction| Vector::heading(direction) == self.heading).unwrap_or(0)
    }
}

/// A move is the cell, 0 to 15, of the tagger's next catch; the thieves' reply is part of it.
#[derive(Debug, Clone)]
pub(crate) struct Game {
    tagger: Figure,
    /// In order of id.
    thieves: Vec<Figure>,
    pub caught: Vec<u8>,
    /// Everybody, just after the last catch and before the thieves' reply.
    pub at_catch: Vec<Figure>,
}

impl Game {
    /// The game once the first catch is made and the thieves have moved.
    pub fn new(board: &Board) -> Self {
        let thief = |cell: usize| Figure {
            id: board.ids[cell],
            place: Vector { x: cell as i8 % 4, y: cell as i8 / 4 },
            heading: Vector::heading(board.directions[cell]),
        };
        let mut thieves: Vec<Figure> = (0..16).map(thief).collect();
        thieves.sort_by_key(|thief| thief.id);
        let mut game = Self { tagger: thief(0), thieves, caught: Vec::new(), at_catch: Vec::new() };
        game.catch(usize::from(board.ids[0]) - 1);
        game
    }

    pub fn figures(&self) -> Vec<Figure> {
        [self.tagger].iter().chain(&self.thieves).copied().collect()
    }

    fn catch(&mut self, index: usize) {
        let thief = self.thieves.remove(index);
        self.caught.push(thief.id);
        self.tagger = Figure { id: 0, ..thief };
        self.at_catch = self.figures();
        for index in 0..self.thieves.len() {
            let Figure { id, place: from, mut heading } = self.thieves[index];
            let place = loop {
                match from.stepped(heading) {
                    Some(place) if place != self.tagger.place => break place,
                    _ => heading = heading.turned(),
                }
            };
            if let Some(other) = self.thieves.iter_mut().find(|other| other.place == place) {
                other.place = from;
            }
            self.thieves[index] = Figure { id, place, heading };
        }
    }

    /// The indices of the thieves in the tagger's line, nearest first.
    fn in_line(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.tagger.place), |place| place.stepped(self.tagger.heading))
            .filter_map(|place| self.thieves.iter().position(|thief| thief.place == place))
    }
}

impl Replay for Game {
    fn play(&mut self, cell: u8) -> Invariant {
        let index = self.in_line().find(|&index| self.thieves[index].cell() == cell);
        self.catch(index.ok_or("no thief is on that cell in the tagger's line")?);
        Ok(())
    }

    fn legal_moves(&self) -> Vec<u8> {
        self.in_line().map(|index| self.thieves[index].cell()).collect()
    }

    fn score(&self) -> u32 {
        self.caught.iter().map(|&id| u32::from(id)).sum()
    }

    fn placement(&self) -> Placement {
        let mut placement: Placement = self.figures().iter().map(|figure| (figure.id, Some(figure.cell()))).collect();
        placement.extend(self.caught.iter().map(|&id| (id, None)));
        placement.sort_unstable();
        placement
    }
}
