//! What a validator asked of each token of the examples.

use rustc_hash::FxHashMap;

/// What a validator asked of one token.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Statement<'a> {
    /// A slice of its example.
    pub token: &'a str,
    pub name: &'a str,
    /// The bounds of a number, in units of its last digit, or of a string's length.
    pub range: [i64; 2],
    /// The digits after the point, or `None` for a string.
    pub digits: Option<u32>,
}

/// The statement about each token, by the token's address.
pub(super) struct Statements<'a>(FxHashMap<usize, Statement<'a>>);

impl<'a> Statements<'a> {
    pub fn new(statements: &[Statement<'a>]) -> Self {
        Self(statements.iter().map(|statement| (statement.token.as_ptr().addr(), *statement)).collect())
    }

    pub fn about(&self, word: &str) -> Option<&Statement<'a>> {
        self.0.get(&word.as_ptr().addr()).filter(|statement| statement.token.len() == word.len())
    }
}
