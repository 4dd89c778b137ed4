//! Checks a line of play, on a board model of its own: named places, walked one step at a time.

use super::Rolls;
use crate::builtin::invariants::{Invariant, Placement, Replay};

/// The places by the number that they show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Start,
    Rim(u8),
    /// On the shortcut of this blue cell.
    Shortcut {
        blue: u8,
        number: u8,
    },
    Centre(u8),
    Finish,
}

const SHORTCUTS: [(u8, &[u8]); 3] = [(10, &[13, 16, 19]), (20, &[22, 24]), (30, &[28, 27, 26])];

impl Place {
    /// Every place: the start, the rim, the shortcuts, the centre, the finish.
    pub fn all() -> impl Iterator<Item = Self> {
        let shortcut =
            |(blue, numbers): (u8, &'static [u8])| numbers.iter().map(move |&number| Self::Shortcut { blue, number });
        [Self::Start]
            .into_iter()
            .chain((1..=20).map(|step| Self::Rim(2 * step)))
            .chain(SHORTCUTS.into_iter().flat_map(shortcut))
            .chain([Self::Centre(25), Self::Centre(30), Self::Centre(35), Self::Finish])
    }

    /// Its position in [`Place::all`].
    pub fn index(self) -> usize {
        Self::all().take_while(|&place| place != self).count()
    }

    pub fn number(self) -> u8 {
        match self {
            Self::Start | Self::Finish => 0,
            Self::Rim(number) | Self::Shortcut { number, .. } | Self::Centre(number) => number,
        }
    }

    pub fn is_blue(self) -> bool {
        matches!(self, Self::Rim(10 | 20 | 30))
    }

    /// One step on; `begins` if it is a move's first.
    pub fn step(self, begins: bool) -> Self {
        let along = |blue: u8, after: Option<u8>| {
            let numbers = SHORTCUTS[usize::from(blue / 10 - 1)].1;
            let passed = numbers.iter().position(|&number| Some(number) == after).map_or(0, |index| index + 1);
            numbers.get(passed).map_or(Self::Centre(25), |&number| Self::Shortcut { blue, number })
        };
        match self {
            Self::Start => Self::Rim(2),
            Self::Rim(blue) if begins && self.is_blue() => along(blue, None),
            Self::Rim(40) | Self::Finish => Self::Finish,
            Self::Rim(number) => Self::Rim(number + 2),
            Self::Shortcut { blue, number } => along(blue, Some(number)),
            Self::Centre(35) => Self::Rim(40),
            Self::Centre(number) => Self::Centre(number + 5),
        }
    }
}

/// A move is the piece, 0 to 3, that takes the next roll.
#[derive(Debug, Clone)]
pub(crate) struct Game {
    rolls: Rolls,
    turn: usize,
    pub pieces: [Place; 4],
    score: u32,
}

impl Game {
    pub fn new(rolls: &Rolls) -> Self {
        Self { rolls: *rolls, turn: 0, pieces: [Place::Start; 4], score: 0 }
    }

    fn destination(&self, piece: u8) -> Result<Place, &'static str> {
        let roll = *self.rolls.0.get(self.turn).ok_or("no roll is left")?;
        let from = *self.pieces.get(usize::from(piece)).ok_or("there is no such piece")?;
        if from == Place::Finish {
            return Err("the piece has finished");
        }
        let to = (0..roll).fold(from, |place, step| place.step(step == 0));
        if to != Place::Finish && self.pieces.contains(&to) {
            return Err("the cell ahead holds another piece");
        }
        Ok(to)
    }
}

impl Replay for Game {
    fn play(&mut self, piece: u8) -> Invariant {
        let to = self.destination(piece)?;
        self.pieces[usize::from(piece)] = to;
        self.score += u32::from(to.number());
        self.turn += 1;
        Ok(())
    }

    fn legal_moves(&self) -> Vec<u8> {
        (0..4).filter(|&piece| self.destination(piece).is_ok()).collect()
    }

    fn score(&self) -> u32 {
        self.score
    }

    fn placement(&self) -> Placement {
        (0..).zip(self.pieces.map(|place| (place.number() > 0).then(|| place.index() as u8))).collect()
    }
}
