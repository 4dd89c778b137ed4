//! What the sentences of a statement say about its values, before it is known where those stand in the input.

use super::formula::{Chain, Expr, Relation};
use super::phrases::Property;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Fact {
    /// The index of its sentence.
    pub sentence: usize,
    pub claim: Claim,
    /// It comes from the words that describe a value, as in "n — the number of distinct colours". Unless the samples
    /// bear it out, it is taken for no rule.
    pub is_aside: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Claim {
    Chain(Chain),
    /// One of these holds.
    Either(Vec<Chain>),
    /// Some element meets this, or exactly one does.
    Exists {
        chain: Chain,
        is_once: bool,
    },
    /// The second holds wherever the first does.
    Implies(Chain, Chain),
    About(Subject, Rule),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Subject {
    Named(Vec<Expr>),
    /// "Each number", "단어": the values nearby that have no such rule yet.
    Implied,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Rule {
    Compare(Quantity, Relation, Expr),
    /// A class of letters that strings may have.
    Letters(&'static str),
    /// The values that it may be, or the letters that it may have.
    Choices(Vec<String>),
    /// Each of these letters occurs once.
    Once(Vec<String>),
    /// This letter or value occurs.
    Includes(String),
    /// It is these letters in some order.
    Anagram(String),
    SameLength,
    MultipleOf(Expr),
    Has(Property),
    /// The most digits after the point.
    Decimals(i128),
}

/// What about a subject is compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Quantity {
    pub is_length: bool,
    /// The length is that of a number, in digits.
    pub is_digits: bool,
    pub is_sum: bool,
    pub is_absolute: bool,
    /// How many lines or tests there are.
    pub is_count: bool,
}
