//! What a generator is asked for, and what a shrinker is told.

use crate::Rng;

/// A named way to generate cases.
#[derive(Debug, Clone, Copy)]
pub struct Profile {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
}

impl Profile {
    /// `about` is the line that `list` shows.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self { name, about }
    }
}
pub(super) const PROFILES: &[Profile] = &[
    Profile::new("mixed", "counts up to 2,000; bounds, ties, orders and shapes where bugs live"),
    Profile::new("small", "counts up to about 5 and values near zero, to trace by hand"),
    Profile::new("max", "every count as large as the format allows"),
];

/// The profiles that every format has, in the order of `PROFILES`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProfileKind {
    Mixed,
    Small,
    Max,
}

impl ProfileKind {
    pub fn of(draw: &Draw<'_>) -> Option<Self> {
        Some([Self::Mixed, Self::Small, Self::Max][PROFILES.iter().position(|known| known.name == draw.profile)?])
    }
}

/// Everything that one generated case may depend on.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Draw<'a> {
    /// One of [`Puzzle::profiles`](crate::Puzzle::profiles).
    pub profile: &'a str,
    pub seed: u64,
    /// The case's number, from 1.
    pub index: u64,
    /// Set by `stress`, which starts at 1 and grows it: lengths and counts should stay near or
    /// under this where the puzzle allows.
    pub size: Option<u64>,
}

impl<'a> Draw<'a> {
    /// Names case number `index`, with no limit on its size.
    pub fn new(profile: &'a str, seed: u64, index: u64) -> Self {
        Self { profile, seed, index, size: None }
    }

    /// The case's own random source.
    pub fn rng(&self) -> Rng {
        Rng::new(self.profile, self.seed, self.index)
    }
}

/// What happened when a shrinker tried a simpler case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    /// The solver fails on it in the same way.
    StillFails,
    /// It does not.
    Passes,
    /// The budget is spent; return the best case so far.
    Stop,
}
