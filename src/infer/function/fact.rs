//! What a sentence says, with the statement's own names.

use crate::infer::statement::{Expr, Relation};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Comparison {
    pub left: Expr,
    /// Never `>` or `>=`, whose sides are exchanged.
    pub relation: Relation,
    pub right: Expr,
    /// Whether it follows from others, so that it only helps to bound a variable.
    pub is_implied: bool,
}

/// The keys that a fact is about. With none, it is about all that it can apply to.
pub(super) type Subjects = Vec<String>;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Fact {
    Compare(Comparison),
    /// `edges[i] = [u, v]`: the key of the row, and the names of its columns.
    Columns(String, Vec<String>),
    /// The letters of strings. Of numbers, the values that are these digits.
    Letters(Subjects, String),
    Words(Subjects, Vec<String>),
    Numbers(Subjects, Vec<i128>),
    Distinct(Subjects),
    Sorted {
        subjects: Subjects,
        is_descending: bool,
    },
    /// The second has the values of the first, in any order.
    Permutation(String, String),
    /// The number is one of the list's.
    Member(String, String),
    /// In the input language, with the statement's names in angle brackets.
    Condition(String),
    SearchTree,
    /// `tree`, or a property of a graph as the input language names it.
    Graph(&'static str),
}

impl Comparison {
    pub fn new(left: Expr, relation: Relation, right: Expr) -> Self {
        match relation {
            Relation::Greater | Relation::AtLeast => Self::new(right, relation.reversed(), left),
            _ => Self { left, relation, right, is_implied: false },
        }
    }

    pub fn between(low: Expr, term: &Expr, high: Expr) -> [Self; 2] {
        [Self::new(low, Relation::AtMost, term.clone()), Self::new(term.clone(), Relation::AtMost, high)]
    }

    pub fn keys(&self) -> Vec<&str> {
        [self.left.keys(), self.right.keys()].concat()
    }

    pub fn has_total(&self) -> bool {
        self.left.has_total() || self.right.has_total()
    }
}
