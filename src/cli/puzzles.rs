//! Finds the puzzle that PUZZLE names, and hides its case type.

use std::path::Path;

use super::{OnPuzzle, Status, list};
use crate::batch::Subject;
use crate::builtin::custom::CustomPuzzle;
use crate::builtin::dice_yut::DiceYut;
use crate::builtin::tag_chess::TagChess;
use crate::error::fail;
use crate::text::suggestion;
use crate::{Puzzle, Result};

pub(super) trait AnyPuzzle: Subject {
    /// Its name, and then its aliases.
    fn names(&self) -> Vec<&str>;
    fn describe(&self) -> String;
    fn perform(&self, command: &OnPuzzle) -> Result<Status>;
}

impl<P: Puzzle> AnyPuzzle for P {
    fn names(&self) -> Vec<&str> {
        [&[self.name()], self.extras().aliases()].concat()
    }

    fn describe(&self) -> String {
        list::describe(self)
    }

    fn perform(&self, command: &OnPuzzle) -> Result<Status> {
        command.perform(self)
    }
}

pub(super) enum Found<'a> {
    Known(&'a dyn AnyPuzzle),
    File(Box<CustomPuzzle>),
}

impl Found<'_> {
    pub fn get(&self) -> &dyn AnyPuzzle {
        match self {
            Self::Known(puzzle) => *puzzle,
            Self::File(puzzle) => puzzle.as_ref(),
        }
    }
}

const BUILT_IN: [&dyn AnyPuzzle; 2] = [&DiceYut, &TagChess];

/// The puzzles that have names: the built-in ones, and a library user's own.
pub(super) struct Shelf<'a> {
    pub own: Option<&'a dyn AnyPuzzle>,
}

impl<'a> Shelf<'a> {
    /// What a command works on when PUZZLE is left out.
    pub fn find_or_all(&self, name: Option<&str>, caps: &[(String, i64)]) -> Result<Vec<Found<'a>>> {
        match (name, self.own) {
            (Some(name), _) => Ok(vec![self.find(name, caps)?]),
            (None, Some(own)) => Ok(vec![Found::Known(own)]),
            (None, None) => Ok(BUILT_IN.map(Found::Known).into()),
        }
    }

    pub fn find(&self, name: &str, caps: &[(String, i64)]) -> Result<Found<'a>> {
        let known: Vec<&dyn AnyPuzzle> = self.own.into_iter().chain(BUILT_IN).collect();
        let path = Path::new(name);
        if let Some(&puzzle) = known.iter().find(|puzzle| puzzle.names().contains(&name)) {
            if !caps.is_empty() {
                fail!("--max caps a variable of a puzzle file, and {name} has none");
            }
            Ok(Found::Known(puzzle))
        } else if path.exists() || name.contains(['/', '.']) {
            Ok(Found::File(Box::new(CustomPuzzle::open(path, caps)?)))
        } else {
            let names: Vec<&str> = known.iter().map(|puzzle| puzzle.names()[0]).collect();
            let hint = suggestion(name, names.iter().copied());
            fail!("there is no puzzle \"{name}\" (give {} or the path of a puzzle file){hint}", names.join(", "))
        }
    }
}
