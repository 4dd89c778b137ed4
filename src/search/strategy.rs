//! What the search loop and its strategies say to each other.

use std::time::Duration;

use super::Searched;
use super::candidate::Candidate;
use super::context::Context;
use super::trial::Trial;
use crate::Result;

/// A way to choose cases. What it proposes depends on the seed and on what it has learned.
pub(crate) trait Strategy<'p>: Send {
    /// Its weight when the search's cost is shared out; 0 to sit this turn out.
    fn share(&self, context: &Context<'p>) -> u32;

    /// The next generation, or `None` once it has no more. Inputs that were tried before are dropped from it.
    fn propose(&mut self, context: &Context<'p>) -> Result<Option<Generation>>;

    /// Takes what became of its own candidate with this tag, in order.
    fn learn(&mut self, context: &Context<'p>, tag: usize, fate: Fate<'_>);

    /// Takes a trial that it did not ask for: a seed's, or an early one's again once there are probes.
    fn observe(&mut self, _context: &Context<'p>, _trial: &Trial) {}

    /// Whether every valid input has been tried.
    fn has_tried_everything(&self, _context: &Context<'p>) -> bool {
        false
    }

    /// Adds what it has found out to the result.
    fn report(&mut self, _context: &Context<'p>, _searched: &mut Searched) {}
}

#[derive(Clone, Copy)]
pub(crate) enum Fate<'a> {
    /// The input was tried before.
    Repeat,
    Invalid,
    Ran(&'a Trial),
}

#[derive(Default)]
pub(crate) struct Generation {
    pub candidates: Vec<Candidate>,
    /// What its strategy spent on choosing them, which is charged with them.
    pub effort: Duration,
}
