//! Lets a format describe cases that are not written as plain tokens, such as the JSON of a function's arguments.

use std::fmt;

use crate::Result;

/// A format with a notation works on tokens as any other does, and takes and gives cases in the notation.
pub(crate) trait Notation: Send + Sync {
    /// A text that is not in the notation is an error of kind `InvalidCase`.
    fn to_tokens(&self, case: &str) -> Result<String>;

    /// The tokens keep to the format.
    fn to_case(&self, tokens: &str) -> String;

    /// C++ that defines `std::string to_tokens(const std::string &)` for a standalone validator. It puts one space
    /// between tokens, and exits with 43 on a text that is not in the notation.
    fn translator(&self) -> String;
}

impl fmt::Debug for dyn Notation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Notation")
    }
}
