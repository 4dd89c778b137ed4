//! Models of the ways to get a problem wrong.

use crate::{Profile, Result, Rng};

pub(crate) const STRONG: Profile =
    Profile::new("strong", "the cases that expose the most mistakes, best first; improves between releases");

/// An answer of a puzzle that has modelled mistakes.
pub(crate) type Score = i16;

/// What a mistake gives when it leaves no legal game. Programs print anything then.
pub(crate) const NO_GAME: Score = Score::MIN;

/// Something that happens in a line of play: a kind of event, and two numbers that say which.
pub(crate) type PlayEvent = (&'static str, u8, u8);

/// How likely a mistake is, by why it is in the catalogue. The likelier come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Likelihood {
    /// A row of `data/mistakes.csv`.
    Listed,
    /// Another way to write a listed mistake, under the same name.
    Variant,
    /// Follows from how solutions are usually written.
    Plausible,
    /// One cell, arrow, count or bound, changed a little.
    Derived,
    /// Two mistakes at once, which may mask each other. Only suites are built from these.
    Pair,
}

#[derive(Debug, Clone)]
pub(crate) struct Mistake {
    pub name: String,
    /// The wrong rule, as a sentence without its full stop.
    pub meaning: String,
    pub family: &'static str,
    /// The family of a pair's second mistake.
    pub partner: Option<&'static str>,
    pub likelihood: Likelihood,
}

/// A case that a suite may take.
#[derive(Debug, Clone)]
pub(crate) struct Candidate<C> {
    pub case: C,
    /// The mistake that the case was sought for, if any.
    pub sought_for: Option<usize>,
}

/// A puzzle's modelled mistakes and its strong suite. A mistake is named by its position.
pub(crate) trait Catalogue<C>: Send + Sync {
    /// The likelier first.
    fn mistakes(&self) -> &[Mistake];

    fn right_answer(&self, case: &C) -> Score;

    /// What a program with this mistake prints.
    fn answer(&self, mistake: usize, case: &C) -> Score;

    /// [`Self::answer`] for many cases, which may be faster.
    fn answers(&self, mistake: usize, cases: &[C]) -> Vec<Score> {
        cases.iter().map(|case| self.answer(mistake, case)).collect()
    }

    /// The first of these cases on which the mistake does not give the answer in `right`.
    fn first_exposing(&self, mistake: usize, cases: &[C], right: &[Score]) -> Option<usize> {
        cases.iter().zip(right).position(|(case, &right)| self.answer(mistake, case) != right)
    }

    /// What happens in every best line of a case. A program that cannot do one of these things
    /// fails the case, whether or not its mistake is modelled.
    fn facts(&self, case: &C) -> Vec<PlayEvent>;

    /// The strong suite of this release.
    fn suite(&self) -> &[C];

    /// A valid case that differs a little from this one.
    fn neighbour(&self, case: &C, rng: &mut Rng) -> C;

    /// Searches for the cases to build a suite from, and calls `tick` as each mistake is done.
    fn candidates(&self, tick: &(dyn Fn() + Sync)) -> Result<Vec<Candidate<C>>>;
}
