//! The commands that stream a set of cases through the pipeline: `run`, `gen` and `validate`.

mod api;
pub(crate) mod cases;
mod evaluate;
pub(crate) mod generate;
pub(crate) mod helpers;
mod points;
pub(crate) mod record;
pub(crate) mod rows;
pub(crate) mod run;
mod shortfall;
pub(crate) mod validate;

pub use api::{Batch, Summary};

use crate::judge::Evaluator;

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
        /// Each solver's mean points so far, in an optimisation problem.
        means: &'a [f64],
    },
}

pub(crate) type Observer<'a> = &'a mut dyn FnMut(Event<'_>);

/// Why a finished batch shows less than it seems to.
fn warnings(evaluator: &Evaluator<'_>, cases: &cases::Cases<'_>) -> impl Iterator<Item = String> + use<> {
    let shortfall = cases.shortfall.warning().map(str::to_owned);
    let warnings = evaluator.silence().into_iter().chain(shortfall).map(|warning| format!("warning: {warning}"));
    evaluator.problem.note_on_guess().into_iter().chain(warnings)
}
