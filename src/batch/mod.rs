//! The ordered parallel pipeline, and the two jobs that it does: `gen` and `run`.

mod api;
pub(crate) mod cases;
mod evaluate;
pub(crate) mod generate;
mod pipeline;
mod rows;
pub(crate) mod run;
pub(crate) mod validate;

pub use api::{Batch, Summary};
pub(crate) use evaluate::Subject;

use crate::error::fail;
use crate::text::suggestion;
use crate::{Puzzle, Result, Solver};

/// What a batch tells whoever is watching it.
pub(crate) enum Event<'a> {
    /// Something that the user should read.
    Note(&'a str),
    Started {
        puzzle: &'a str,
        done: u64,
        total: u64,
    },
    Advanced {
        done: u64,
        failures: u64,
    },
}

pub(crate) type Observer<'a> = &'a mut dyn FnMut(Event<'_>);

/// The solver of this name, or the puzzle's reference.
pub(crate) fn find_solver<'p, P: Puzzle>(puzzle: &'p P, name: Option<&str>) -> Result<Box<dyn Solver<P::Case> + 'p>> {
    let mut solvers = puzzle.solvers();
    let names: Vec<&str> = solvers.iter().map(|solver| solver.name()).collect();
    let index = choose(puzzle, "solver", &names, name)?;
    Ok(solvers.swap_remove(index))
}

/// The profile of this name, or the puzzle's default.
pub(crate) fn find_profile(puzzle: &impl Puzzle, name: Option<&str>) -> Result<&'static str> {
    let names: Vec<&str> = puzzle.profiles().iter().map(|profile| profile.name).collect();
    Ok(names[choose(puzzle, "profile", &names, name)?])
}

fn choose(puzzle: &impl Puzzle, noun: &str, names: &[&str], wanted: Option<&str>) -> Result<usize> {
    match names.iter().position(|&name| wanted.is_none_or(|wanted| wanted == name)) {
        Some(index) => Ok(index),
        None => {
            let wanted = wanted.unwrap_or_default();
            let hint = suggestion(wanted, names.iter().copied());
            fail!("{} has no {noun} \"{wanted}\" (it has {}){hint}", puzzle.name(), names.join(", "))
        }
    }
}
