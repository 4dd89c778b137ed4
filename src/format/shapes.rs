//! The shapes of trees, which the generator and recipes share.

use super::shuffle::{mix, scale};

/// A number that may depend on a whole, such as the period of a list or the width of a grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Amount {
    Fixed(u64),
    /// The whole's square root.
    Root,
    /// This many sixteenths of the whole.
    Share(u64),
}

impl Amount {
    pub const ALL: Self = Self::Share(16);
    pub const HALF: Self = Self::Share(8);

    /// From 1 to the whole.
    pub fn of(self, whole: u64) -> u64 {
        let amount = match self {
            Self::Fixed(amount) => amount,
            Self::Root => whole.isqrt(),
            Self::Share(sixteenths) => ((u128::from(whole) * u128::from(sixteenths)) >> 4) as u64,
        };
        amount.min(whole).max(1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tree {
    Random,
    /// Each parent is one of this many latest vertices; of one, it is a path.
    Deep(Amount),
    /// Each vertex has this many children; with all of them, it is a star.
    Full(Amount),
    /// A path of this length with all the other vertices at its end.
    Broom(Amount),
    /// A path of this length with legs of equal length; half of the vertices make a caterpillar.
    Comb(Amount),
    /// This many legs from one centre.
    Spider(Amount),
    /// A path with a star at each end.
    Dumbbell,
}

impl Tree {
    pub const PATH: Self = Self::Deep(Amount::Fixed(1));
    pub const STAR: Self = Self::Full(Amount::ALL);

    /// The parent of a vertex other than 0, which is always a lower one. `fraction` is a random number.
    #[inline]
    pub fn parent(self, child: u64, vertices: u64, fraction: u64) -> u64 {
        let chance = |choices| scale(fraction, choices);
        match self {
            Self::Random => chance(child),
            Self::Deep(reach) => child - 1 - chance(reach.of(vertices).min(child)),
            Self::Full(children) => (child - 1) / children.of(vertices),
            Self::Broom(handle) => child.min(handle.of(vertices)) - 1,
            Self::Comb(spine) => child.checked_sub(spine.of(vertices)).unwrap_or(child - 1),
            Self::Spider(legs) => child.saturating_sub(legs.of(vertices)),
            Self::Dumbbell if child <= vertices / 3 => 0,
            Self::Dumbbell => (child - 1).min(2 * vertices / 3),
        }
    }

    /// As `parent`, with one key for the whole tree.
    pub fn keyed_parent(self, child: u64, vertices: u64, key: u64) -> u64 {
        self.parent(child, vertices, mix(mix(key, child), key))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PATH => "a path",
            Self::STAR => "a star",
            Self::Random => "a random tree",
            Self::Deep(_) => "a deep tree",
            Self::Full(Amount::Fixed(2)) => "a binary tree",
            Self::Full(_) => "a balanced tree",
            Self::Broom(_) => "a broom",
            Self::Comb(Amount::HALF) => "a caterpillar",
            Self::Comb(_) => "a comb",
            Self::Spider(_) => "a spider",
            Self::Dumbbell => "two stars joined by a path",
        }
    }
}
