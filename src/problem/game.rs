//! What only the built-in games have.

use super::Domain;
use super::mistakes::Catalogue;
use crate::puzzle::{Case, Scene};

/// A problem whose answer is one integer, the score of a line of play, and whose reference is known to be right.
pub(crate) struct Game {
    pub aliases: &'static [&'static str],
    pub batch: BatchDefaults,
    /// Lists the inputs, if they are few enough.
    pub every_input: Option<fn() -> Domain>,
    /// Models of wrong solutions.
    pub mistakes: Box<dyn Catalogue<Case>>,
    /// Applies the solvers' invariants, and describes the first breach.
    pub check: fn(&Case) -> Result<(), String>,
    /// The winning line, drawn as text and for the page.
    pub explain: fn(&Case) -> String,
    pub scene: fn(&Case) -> Scene,
}

impl Game {
    /// The most bytes of text that a case may take; a real one is under 100.
    pub const CASE_LIMIT: usize = 1 << 20;
}

/// What a batch does where the user does not say.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BatchDefaults {
    /// Empty means all of them.
    pub solvers: &'static [&'static str],
    /// A number of cases that those solvers finish in a second or two.
    pub cases: u64,
    /// A solver that is slow to start and then fast, and from how many cases on it is the better reference.
    pub bulk_reference: Option<(&'static str, u64)>,
}

impl Default for BatchDefaults {
    fn default() -> Self {
        Self { solvers: &[], cases: 100, bulk_reference: None }
    }
}
