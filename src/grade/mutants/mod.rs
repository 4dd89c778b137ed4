//! Wrong programs that are made from right ones, with the slips that people make.
//!
//! A mutant is a span of the source and its replacement. Most of a program's mutants are compiled into one
//! program, a schema, which switches them on at run time.

mod matrix;
mod numbers;
mod original;
mod rules;
mod schema;
mod syntax;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use matrix::{Matrix, Row};
pub(crate) use original::Original;

use crate::Rng;

/// The most mutants of one program that need a compile of their own.
const MOST_FIXED: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    Type,
    Constant,
    Modulus,
    Boundary,
    Case,
    Reset,
    Name,
    Statement,
}

impl Family {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Type => "narrower type",
            Self::Constant => "smaller constant",
            Self::Modulus => "dropped modulus",
            Self::Boundary => "boundary",
            Self::Case => "dropped case",
            Self::Reset => "dropped reset",
            Self::Name => "swapped name",
            Self::Statement => "dropped statement",
        }
    }
}

/// How a schema can switch a mutant on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Expression,
    Statement,
    /// It cannot: the compiler must know a type or an array's size.
    Fixed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mutant {
    pub family: Family,
    /// Lies within one line.
    span: Range<usize>,
    replacement: String,
    form: Form,
}

impl Mutant {
    fn apply(&self, source: &str) -> String {
        [&source[..self.span.start], &self.replacement, &source[self.span.end..]].concat()
    }

    /// The number of its line, and that line before and after.
    pub fn change(&self, source: &str) -> (usize, String, String) {
        let (before, after) = (&source[..self.span.start], &source[self.span.end..]);
        let (start, end) = (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
        let line = |middle: &str| [start, middle, end].concat().trim().to_owned();
        (before.matches('\n').count() + 1, line(&source[self.span.clone()]), line(&self.replacement))
    }
}

/// At most `most` of them, in the order of the source. The families take turns, so that none crowds out another.
fn select(mut mutants: Vec<Mutant>, most: usize) -> Vec<Mutant> {
    Rng::new("mutants", 0, 0).shuffle(&mut mutants);
    let mut turns = std::collections::BTreeMap::new();
    let mut ranked = Vec::new();
    for mutant in mutants {
        let turn = turns.entry((mutant.family, mutant.form == Form::Fixed)).or_insert(0);
        *turn += 1;
        ranked.push((*turn, mutant));
    }
    ranked.sort_by_key(|(turn, mutant)| (*turn, mutant.family));
    let mut fixed = 0;
    let is_affordable = |mutant: &Mutant| {
        fixed += usize::from(mutant.form == Form::Fixed);
        mutant.form != Form::Fixed || fixed <= MOST_FIXED
    };
    let mut kept: Vec<_> = ranked.into_iter().map(|(_, mutant)| mutant).filter(is_affordable).take(most).collect();
    // An outer span comes before those within it.
    kept.sort_by_key(|mutant| (mutant.span.start, std::cmp::Reverse(mutant.span.end), mutant.family));
    kept
}
