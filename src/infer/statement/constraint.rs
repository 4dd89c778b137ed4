//! What is known of a layout's variables, in pieces that the input language can state.

use super::formula::{Expr, Var};
use super::phrases::Property;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Lower,
    Upper,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Lower, Self::Upper];

    pub fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Constraint {
    /// An inclusive bound of a number, or of a string's length. It may use later variables.
    Bound(Var, End, Expr),
    /// A real number may not equal its bound.
    Exclusive(Var, End),
    /// A bound of a repeat whose count the input does not state.
    Rounds(usize, End, i128),
    Letters(Var, &'static str),
    /// A bound of each digit of a row that is written with no spaces.
    Digit(Var, End, u8),
    Choices(Var, Vec<String>),
    Decimals(Var, u32),
    /// No value stands twice among all of these variables.
    Distinct(Vec<Var>),
    /// No row of these variables stands twice.
    DistinctRows(Vec<Var>),
    Sorted {
        var: Var,
        is_descending: bool,
    },
    NeighboursDiffer(Var),
    Once(Var, Vec<String>),
    /// A limit on the total of a term, within its innermost repeat or over all tests.
    Total {
        term: Expr,
        limit: Expr,
        is_over_tests: bool,
    },
    /// A condition in the input language, with a `{}` for each term.
    Where(String, Vec<Expr>),
    Graph(Edges, Property),
}

/// The rows that are the edges of a graph.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Edges {
    pub repeat: usize,
    pub ends: [Var; 2],
    pub vertices: Var,
    pub is_from_zero: bool,
}

/// The constraints that came of one fact. They stand or fall together.
#[derive(Debug, Clone)]
pub(super) struct Finding {
    /// `None` for what the story or the samples only suggest, which may be dropped in silence.
    pub sentence: Option<usize>,
    pub constraints: Vec<Constraint>,
}

/// What a variable's tokens are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Integer,
    Real,
    Text,
}
