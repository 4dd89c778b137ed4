//! One case of a corpus: as it was stored, and once it is parsed.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::{CUT, OMITTED, omitted, profile_label};
use crate::error::Kind;
use crate::puzzle::layout;
use crate::text::{self, cell, excerpt};
use crate::{Answer, Draw, Error, Puzzle, Result, builtin};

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
pub(crate) struct Item<C> {
    pub label: Label,
    pub case: C,
    pub answer: Option<Answer>,
}

#[derive(Debug, Clone)]
pub(super) enum Home {
    Row { file: Arc<str>, line: usize, in_report: bool },
    Files { input: String, answer: Option<String> },
}

/// A stored case that nothing has checked yet.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub stored: Stored,
    pub(super) home: Home,
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
}

impl Entry {
    /// The file, and the line if it is a row.
    pub fn location(&self) -> String {
        match &self.home {
            Home::Row { file, line, .. } => format!("{file}: line {line}"),
            Home::Files { input, .. } => input.clone(),
        }
    }

    pub fn answer_location(&self) -> String {
        match &self.home {
            Home::Files { answer: Some(answer), .. } => answer.clone(),
            _ => self.location(),
        }
    }

    /// The bytes of its input and answer.
    pub fn size(&self) -> usize {
        self.input.len() + self.answer.as_ref().map_or(0, Vec::len)
    }

    fn in_report(&self) -> bool {
        matches!(self.home, Home::Row { in_report: true, .. })
    }

    fn is_omitted(&self) -> bool {
        self.in_report() && self.input.starts_with(OMITTED.as_bytes())
    }

    pub fn load<P: Puzzle>(&self, puzzle: &P) -> Result<Item<P::Case>> {
        let case = self.case(puzzle)?;
        let answer = self.stored_answer(puzzle, &case)?;
        Ok(Item { label: Label::Stored(Box::new(self.stored.clone())), case, answer })
    }

    /// A fault of the case itself is an error of kind `InvalidCase`.
    pub fn case<P: Puzzle>(&self, puzzle: &P) -> Result<P::Case> {
        let case = match self.home {
            _ if self.is_omitted() => self.regenerate(puzzle),
            // A cell leaves out the final line break, and only that.
            Home::Row { .. } if self.input.ends_with(b"\n") => puzzle.parse(&(text::decode(&self.input) + "\n")),
            _ => puzzle.parse(&text::decode(&self.input)),
        };
        case.map_err(|error| {
            let other = self.other_puzzle(puzzle.name());
            self.locate(&error, &other.map_or_else(String::new, |other| format!("; this is a case of {other}")))
        })
    }

    /// The built-in puzzle, other than `puzzle`, of which this is a valid case.
    pub fn other_puzzle(&self, puzzle: &str) -> Option<&'static str> {
        builtin::recognise(&text::decode(&self.input)).filter(|&other| other != puzzle)
    }

    fn locate(&self, error: &Error, hint: &str) -> Error {
        let place = match (&self.home, error.place()) {
            (Home::Row { .. }, Some(place)) if place.line == 1 => format!("input, column {}: ", place.column),
            (Home::Row { .. }, Some(place)) => format!("input, line {}, column {}: ", place.line, place.column),
            (Home::Files { .. }, Some(place)) => format!("line {}, column {}: ", place.line, place.column),
            (_, None) => String::new(),
        };
        Error::of_kind(error.kind(), format!("{}: {place}{}{hint}", self.location(), error.cause()))
    }

    fn regenerate<P: Puzzle>(&self, puzzle: &P) -> Result<P::Case> {
        let lost = |cause: String| Error::new(format!("the input was too long for the report, and {cause}"));
        let (Some(origin), Ok(index @ 1..)) = (&self.stored.origin, self.stored.name.parse()) else {
            return Err(lost("it came from a corpus: run that corpus with --case".to_owned()));
        };
        let matches = |name: &&str| profile_label(name, puzzle.extras().caps()) == origin.profile;
        let profile = puzzle.profiles().iter().map(|profile| profile.name).find(matches);
        let profile = profile.ok_or_else(|| lost(format!("its profile is {}: give the same --max", origin.profile)))?;
        let case = puzzle.generate(&Draw::new(profile, origin.seed, index))?;
        if omitted(&layout(puzzle, &case)).as_bytes() != self.input {
            return Err(lost("the puzzle has changed: its seed now gives another case".to_owned()));
        }
        Ok(case)
    }

    pub fn stored_answer<P: Puzzle>(&self, puzzle: &P, case: &P::Case) -> Result<Option<Answer>> {
        let Some(bytes) = &self.answer else { return Ok(None) };
        if puzzle.extras().integer_answers() {
            let text = text::decode(bytes);
            let value = whole_number(&text).ok_or_else(|| {
                let cause = format!("the answer \"{}\" is not a whole number", excerpt(text.trim()));
                Error::of_kind(Kind::InvalidCase, cause).within(self.answer_location())
            })?;
            return Ok(Some(value.into()));
        }
        if matches!(self.home, Home::Files { .. }) {
            // Programs' output is compared as bytes, so only a marked encoding is undone.
            let decoded = text::evident_encoding(bytes).map(|_| text::decode(bytes));
            let bytes = decoded.as_deref().map_or(&bytes[..], str::as_bytes);
            let is_kept = |&(index, &byte): &(usize, &u8)| byte != b'\r' || bytes.get(index + 1) != Some(&b'\n');
            return Ok(Some(
                bytes.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect::<Vec<u8>>().into(),
            ));
        }
        if self.in_report() && memchr::memmem::find(bytes, CUT.as_bytes()).is_some() {
            return Ok(None);
        }
        let answer = Answer::from([bytes, &b"\n"[..]].concat());
        // Only the reference can tell whether `7.0` is the answer, or what a spreadsheet made of 7.
        let whole = str::from_utf8(bytes)
            .ok()
            .filter(|text| text.ends_with(".0") || text.ends_with(",0"))
            .and_then(whole_number);
        let is_right = |&whole: &i64| {
            puzzle.solvers().first().and_then(|reference| reference.solve(case).ok()?.as_integer()) == Some(whole)
        };
        Ok(Some(whole.filter(is_right).map_or(answer, Answer::from)))
    }

    /// Says where the stored input first departs from the judge's `layout` of the same case.
    pub fn departure_from(&self, layout: &[u8], restores_layout: bool) -> Option<Error> {
        let wanted = match self.home {
            Home::Row { .. } if self.is_omitted() => return None,
            Home::Row { .. } => Cow::Owned(cell::decode(&cell::encode_lines(layout, restores_layout)).into_owned()),
            Home::Files { .. } => Cow::Borrowed(layout),
        };
        if *wanted == *self.input {
            return None;
        }
        let same = wanted.iter().zip(&self.input).take_while(|(a, b)| a == b).count();
        let before = String::from_utf8_lossy(&wanted[..same]);
        let (line, column) = (before.split('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count() + 1);
        let (wanted, found) = (name_start(&wanted[same..]), name_start(&self.input[same..]));
        let error =
            Error::invalid_case(line, column, format!("not the judge's layout: expected {wanted}, found {found}"));
        Some(self.locate(&error, ""))
    }
}

/// Reads `190`, and the `190.0` or `190,0` that a spreadsheet makes of it.
fn whole_number(text: &str) -> Option<i64> {
    let text = text.trim_matches(|character: char| character.is_whitespace() || character == '\u{1a}');
    match (text.split_once('.'), text.split_once(',')) {
        (Some((whole, zeros)), _) if zeros.bytes().all(|digit| digit == b'0') => whole.parse().ok(),
        // Three zeros after a comma could be thousands.
        (_, Some((whole, "0" | "00"))) => whole.parse().ok(),
        _ => text.parse().ok(),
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
