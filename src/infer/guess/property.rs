//! The properties that a guess may claim, and the examples that are the evidence for them.

use super::layout::{Cell, Examples, Term, Var};
use super::values::Variable;

/// The evidence for what is never doubted.
pub(super) const CERTAIN: f64 = 1000.0;

#[derive(Debug, Clone)]
pub(super) struct Claim {
    pub property: Property,
    /// About minus the logarithm of the chance that it holds by accident.
    pub bits: f64,
    pub is_kept: bool,
}

/// Rules among the rounds of a loop name its counter first.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Property {
    Equal(Var, Term),
    AtLeast(Var, Term),
    AtMost(Var, Term),
    /// The variable reaches its bound in other variables, so it needs no fixed one.
    Index(Var, Term),
    Differ(Var, Var),
    Remainder(Var, i64),
    Prime(Var),
    /// A string begins with one of a range of letters, and goes on with another.
    Begins(Var, &'static str, &'static str),
    Distinct(Var, Vec<Var>),
    Sorted(Var, Var, bool),
    /// The letter occurs once in the loop, or with none, in each string.
    Once(Option<Var>, Var, char),
    /// The total is no more than one value may be.
    Sum(Var, Var),
    /// The loop's first two values are vertices from the first number to the term, and have this property.
    Graph(Var, i64, Term, &'static str),
    Pattern(Var, Pattern),
}

/// What the properties are found in.
pub(super) struct Evidence<'a> {
    pub examples: &'a Examples<'a>,
    pub variables: &'a [Variable],
    pub columns: &'a [Vec<Cell>],
    pub claims: Vec<Claim>,
}

impl Evidence<'_> {
    pub fn claim(&mut self, property: Property, bits: f64) {
        self.claims.push(Claim { property, bits, is_kept: true });
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Pattern {
    /// A list always begins with this value, and a grid with this letter.
    FirstValue(i64),
    FirstLetter(char),
    /// A list adds up to another variable.
    Total(Var),
    /// A list holds every value from 1 to another variable.
    Covers(Var),
    /// No letter is twice in a string.
    DistinctLetters,
    /// A string is these letters in some order.
    Anagram(String),
}

impl Pattern {
    /// Whether it is about each string, and not about the list of them.
    pub fn is_of_each(&self) -> bool {
        matches!(self, Self::DistinctLetters | Self::Anagram(_))
    }

    /// The condition on the variable `own`.
    pub fn condition<'a>(&self, own: &str, name: impl Fn(Var) -> &'a str) -> String {
        match *self {
            Self::FirstValue(value) => format!("{own}[1] == {value}"),
            Self::FirstLetter(letter) => format!("{own}[1][1] == \"{letter}\""),
            Self::Total(total) => format!("sum({own}) == {}", name(total)),
            Self::Covers(most) => format!("each in {own} for each in 1..{}", name(most)),
            Self::Anagram(ref letters) => format!("permutation({own}, \"{letters}\")"),
            Self::DistinctLetters => {
                format!("{own}[one] != {own}[other] for one in 2..len({own}) for other in 1..one-1")
            }
        }
    }
}
