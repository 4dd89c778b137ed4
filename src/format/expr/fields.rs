//! The numbers of a format's fields, and sets of them.

use std::ops::{BitOr, BitOrAssign};

/// Fields are numbered in the order in which a case gives them.
pub(in crate::format) type FieldId = usize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::format) struct FieldSet(u128);

impl FieldSet {
    pub const CAPACITY: usize = 128;

    pub fn of(field: FieldId) -> Self {
        Self(1 << field)
    }

    pub fn has(self, field: FieldId) -> bool {
        self.intersects(Self::of(field))
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = FieldId> {
        (0..(u128::BITS - self.0.leading_zeros()) as usize).filter(move |&field| self.has(field))
    }
}

impl BitOr for FieldSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for FieldSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<FieldId> for FieldSet {
    fn from_iter<I: IntoIterator<Item = FieldId>>(fields: I) -> Self {
        fields.into_iter().fold(Self::default(), |set, field| set | Self::of(field))
    }
}
