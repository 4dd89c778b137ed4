//! One case of a corpus: as it was stored, and once it is parsed.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::cells::OMITTED;
use super::cells::is_only_line_breaks;
use crate::puzzle::Case;
use crate::text::{self, cell, excerpt};
use crate::{Answer, Error};

/// The profile and seed of a case that was read back from a report.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Origin {
    pub profile: String,
    pub seed: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stored {
    pub name: String,
    pub origin: Option<Origin>,
}

/// What the `case` column says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Label {
    Number(u64),
    Stored(Box<Stored>),
}

impl Label {
    /// Appends it as a CSV cell.
    #[inline]
    pub fn push(&self, out: &mut Vec<u8>) {
        match self {
            Self::Number(number) => out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes()),
            Self::Stored(stored) => cell::push(out, &cell::encode(stored.name.as_bytes())),
        }
    }
}

impl Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Stored(stored) => stored.name.fmt(formatter),
        }
    }
}

/// A valid case, with its answer if one came with it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Item {
    pub label: Label,
    pub case: Case,
    pub answer: Option<Answer>,
}

#[derive(Debug, Clone)]
pub(super) enum Location {
    Row { file: Arc<str>, line: usize, in_report: bool },
    Files { input: String, answer: Option<String> },
}

/// A stored case that nothing has checked yet.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub stored: Stored,
    pub(super) location: Location,
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    /// Whether `gen` marked it as made from a guessed format.
    pub is_guessed: bool,
}

impl Entry {
    /// A case that is no row of a table. `file` is what messages call the place where it lies.
    pub fn new(name: impl Into<String>, file: String, input: Vec<u8>, answer: Option<Vec<u8>>) -> Self {
        let stored = Stored { name: name.into(), origin: None };
        Self { stored, location: Location::Files { input: file, answer: None }, input, answer, is_guessed: false }
    }

    /// The input, decoded.
    pub fn text(&self) -> Cow<'_, str> {
        let text = text::decode(&self.input);
        // A cell leaves out the final line break, and only that.
        let lacks_line_break = match &self.input[..] {
            [] => !self.in_report(),
            input => input.ends_with(b"\n") && !is_only_line_breaks(input),
        };
        if self.is_row() && lacks_line_break { text + "\n" } else { text }
    }

    pub fn is_row(&self) -> bool {
        matches!(self.location, Location::Row { .. })
    }

    /// The file, and the line if it is a row.
    pub fn location(&self) -> String {
        match &self.location {
            Location::Row { file, line, .. } => format!("{file}: line {line}"),
            Location::Files { input, .. } => input.clone(),
        }
    }

    /// The file that holds the input.
    pub fn file(&self) -> &str {
        match &self.location {
            Location::Row { file, .. } => file,
            Location::Files { input, .. } => input,
        }
    }

    pub fn answer_location(&self) -> String {
        match &self.location {
            Location::Files { answer: Some(answer), .. } => answer.clone(),
            _ => self.location(),
        }
    }

    /// The bytes of its input and answer.
    pub fn size(&self) -> usize {
        self.input.len() + self.answer.as_ref().map_or(0, Vec::len)
    }

    pub fn in_report(&self) -> bool {
        matches!(self.location, Location::Row { in_report: true, .. })
    }

    pub fn is_omitted(&self) -> bool {
        self.in_report() && self.input.starts_with(OMITTED.as_bytes())
    }

    /// Puts the file and place in front of an error about the input, and `hint` after it.
    pub fn locate(&self, error: &Error, hint: &str) -> Error {
        let place = match (&self.location, error.place()) {
            (Location::Row { .. }, Some(place)) if place.line == 1 => format!("input, column {}: ", place.column),
            (Location::Row { .. }, Some(place)) => format!("input, line {}, column {}: ", place.line, place.column),
            (Location::Files { .. }, Some(place)) => format!("line {}, column {}: ", place.line, place.column),
            (_, None) => String::new(),
        };
        Error::of_kind(error.kind(), format!("{}: {place}{}{hint}", self.location(), error.cause()))
    }

    /// Says where the stored input first departs from the judge's `layout` of the same case.
    pub fn departure_from(&self, layout: &[u8], restores_layout: bool) -> Option<Error> {
        let wanted = match self.location {
            Location::Row { .. } if self.is_omitted() => return None,
            Location::Row { .. } => Cow::Owned(cell::decode(&cell::encode_lines(layout, restores_layout)).into_owned()),
            Location::Files { .. } => Cow::Borrowed(layout),
        };
        if *wanted == *self.input {
            return None;
        }
        let same = wanted.iter().zip(&self.input).take_while(|(a, b)| a == b).count();
        let before = String::from_utf8_lossy(&wanted[..same]);
        let line = before.split('\n').count();
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        let (wanted, found) = (name_start(&wanted[same..]), name_start(&self.input[same..]));
        let error =
            Error::invalid_case(line, column, format!("not the judge's layout: expected {wanted}, found {found}"));
        Some(self.locate(&error, ""))
    }
}

fn name_start(bytes: &[u8]) -> String {
    match bytes {
        [] => "the end".to_owned(),
        [b'\n', ..] => "a line break (LF)".to_owned(),
        [b'\r', ..] => "a carriage return (CR)".to_owned(),
        [b'\t', ..] => "a tab".to_owned(),
        [b' ', ..] => "a space".to_owned(),
        [0xc2, 0xa0, ..] => "a no-break space".to_owned(),
        [0xef, 0xbb, 0xbf, ..] => "a byte order mark".to_owned(),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] => "UTF-16".to_owned(),
        _ => format!("\"{}\"", excerpt(text::words(bytes).next().unwrap_or(bytes))),
    }
}
