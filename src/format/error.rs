//! Errors in the text of a format, and how a byte offset in it becomes a line and a column.

use std::fmt::Display;

use crate::Error;
use crate::error::Place;
use crate::text::printable;

/// Returns a [`FormatError`] at a byte offset, with a formatted message.
macro_rules! reject {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::format::FormatError::new($at, format!($($message)+)))
    };
}

/// Where the text of a format came from, for its errors.
#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub name: String,
    /// The place of each byte of the format, and of its end.
    pub places: Vec<Place>,
    /// Whether it came from `--format`, in which `;` is likelier to end a line than to be a part of a word.
    pub is_flag: bool,
}

/// A mistake in a format, at a byte offset.
#[derive(Debug)]
pub(super) struct FormatError {
    pub at: usize,
    pub message: String,
}

impl FormatError {
    pub fn new(at: usize, message: impl ToString) -> Self {
        Self { at, message: message.to_string() }
    }
}

impl Origin {
    /// The origin of a text that is a whole file.
    pub fn of(name: &str, text: &str) -> Self {
        let mut places = Vec::with_capacity(text.len() + 1);
        let mut place = Place { line: 1, column: 1 };
        for (offset, character) in text.char_indices() {
            places.resize(offset + character.len_utf8(), place);
            let ends_line = character == '\n' || (character == '\r' && !text[offset..].starts_with("\r\n"));
            place.column += 1;
            if ends_line {
                place = Place { line: place.line + 1, column: 1 };
            }
        }
        places.push(place);
        Self { name: name.to_owned(), places, is_flag: false }
    }

    pub fn error(&self, at: usize, message: impl Display) -> Error {
        let Place { line, column } = self.places[at.min(self.places.len() - 1)];
        Error::new(printable(format!("{}: line {line}, column {column}: {message}", self.name)))
    }
}
