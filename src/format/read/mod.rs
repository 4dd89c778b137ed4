//! Takes a case's values from its text, which validates it.

mod matcher;

use matcher::{Values, match_case};

use super::spec::{FieldId, FieldSet, Kind, Spec, Spelling};
use super::walk::{DeadEnd, Source, State, Step};
use crate::text::{Token, Tokens, count, excerpt};
use crate::{Error, Result};

/// The case in the exact layout of its format.
pub(super) fn read(spec: &Spec, text: &str) -> Result<String> {
    let (mut state, mut reader) = (State::new(spec), Reader::new(spec, text)?);
    let outcome = state.walk(&mut reader);
    reader.finish(outcome).map(|()| state.text)
}

pub(super) struct Reader<'a> {
    tokens: Tokens<'a>,
    /// Where the latest token began, or `None` once they have run out.
    latest: Option<usize>,
    /// What is left of the current string.
    letters: &'a str,
    /// For a format that leaves things unsaid, all the values and how many of them are taken.
    matched: Option<(Values, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(spec: &Spec, text: &'a str) -> Result<Self> {
        let tokens = Tokens::new(text, !spec.has_commas);
        let matched = spec.has_choices.then(|| match_case(spec, text)).transpose();
        let matched = matched.map_err(|(offset, why)| tokens.error_at(offset, why))?.map(|values| (values, 0));
        Ok(Self { tokens, latest: Some(0), letters: "", matched })
    }

    fn finish(mut self, outcome: Step) -> Result<()> {
        let Err(stuck) = outcome else {
            return self
                .tokens
                .next()
                .filter(|_| self.matched.is_none())
                .map_or(Ok(()), |extra| Err(self.too_many(extra)));
        };
        Err(match self.latest {
            Some(offset) => self.tokens.error_at(offset, stuck.why),
            None => self.tokens.error_at_end(stuck.why),
        })
    }

    fn too_many(&self, extra: Token<'_>) -> Error {
        let left = count(self.tokens.clone().count() as u64 + 1, "token");
        let cause =
            format!("too many values: the case is complete, with {left} left from \"{}\" on", excerpt(extra.text));
        self.tokens.error_at(extra.offset, cause)
    }

    #[inline]
    fn token(&mut self, name: impl FnOnce() -> String) -> Step<&'a str> {
        let token = self.tokens.next();
        self.latest = token.map(|token| token.offset);
        token.map(|token| token.text).ok_or_else(|| invalid(format!("too few values: the case ends before {}", name())))
    }

    fn length(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        self.letters = if high == 0 { "" } else { self.token(|| state.describe(field))? };
        let length = self.letters.chars().count() as i64;
        if (low..=high).contains(&length) {
            return Ok(length);
        }
        Err(invalid(wrong_length(state, field, length, low, high)))
    }
}

impl Source for Reader<'_> {
    #[inline]
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        if let Some((Values { values, offsets }, taken)) = &mut self.matched {
            *taken += 1;
            self.latest = Some(offsets[*taken - 1]);
            return Ok(values[*taken - 1]);
        }
        let text = match state.spec.fields[field].kind {
            Kind::Hidden => return Ok(low),
            Kind::Length => return self.length(state, field, low, high),
            Kind::Letter(_) => {
                let (letter, rest) = self.letters.split_at(self.letters.chars().next().map_or(0, char::len_utf8));
                self.letters = rest;
                letter
            }
            // The word is read again, as the first item of its line.
            Kind::Branch(_) => {
                let tokens = self.tokens.clone();
                let word = self.token(|| state.describe(field))?;
                self.tokens = tokens;
                word
            }
            _ => self.token(|| state.describe(field))?,
        };
        let value = scan_spelled(state, field, text).filter(|value| (low..=high).contains(value));
        value.ok_or_else(|| invalid(refusal(state, field, text, low, high)))
    }

    fn literal(&mut self, word: &str) -> Step {
        if self.matched.is_some() {
            return Ok(());
        }
        match self.token(|| format!("\"{}\"", excerpt(word)))? {
            found if found == word => Ok(()),
            found => Err(invalid(wrong_word(word, found))),
        }
    }
}

fn wrong_word(word: &str, found: &str) -> String {
    format!("expected \"{}\" but found \"{}\"", excerpt(word), excerpt(found))
}

fn wrong_length(state: &State<'_>, field: FieldId, length: i64, low: i64, high: i64) -> String {
    let allowed = if low == high { low.to_string() } else { format!("{low} to {high}") };
    format!("{} has {}; it must have {allowed}", state.describe(field), count(length as u64, "letter"))
}

/// Why this text is no value of the field.
fn refusal(state: &State<'_>, id: FieldId, text: &str, low: i64, high: i64) -> String {
    let (spec, name, text) = (state.spec, state.describe(id), excerpt(text));
    let (field, show) = (&spec.fields[id], |value| spec.show(id, value));
    let demand = match &field.kind {
        Kind::Letter(letters) => {
            return format!("{name} has \"{text}\"; its letters must be among {}", excerpt(String::from_iter(letters)));
        }
        Kind::Word(words) | Kind::Branch(words) => format!("one of {}", excerpt(words.join(", "))),
        _ if field.computed.is_some() => show(low),
        Kind::Decimal(digits) => {
            let fewest =
                field.spelling.digits.map_or("at most".to_owned(), |shown| format!("{} to", spec.ranges[shown].low));
            format!(
                "from {} to {}, with {fewest} {} after the point",
                show(low),
                show(high),
                count((*digits).into(), "digit")
            )
        }
        _ => format!("a whole number from {} to {}", show(low), show(high)),
    };
    format!("{name} is \"{text}\"; it must be {demand}")
}

/// The value that this text stands for. Where the format says how it is spelled, no other spelling will do.
#[inline]
fn scan_spelled(state: &State<'_>, field: FieldId, text: &str) -> Option<i64> {
    let field = &state.spec.fields[field];
    scan_value(&field.kind, text).filter(|&value| {
        field.spelling == Spelling::default() || matches!(field.kind, Kind::Letter(_)) || {
            let mut spelled = String::new();
            field.write(value, &state.values, &mut spelled);
            spelled.trim_end() == text
        }
    })
}

fn invalid(why: String) -> Box<DeadEnd> {
    Box::new(DeadEnd { at: 0, blame: FieldSet::default(), why })
}

/// The value that this text stands for, whatever the field's bounds.
#[inline]
pub(super) fn scan_value(kind: &Kind, text: &str) -> Option<i64> {
    match kind {
        Kind::Word(words) | Kind::Branch(words) => words.iter().position(|word| word == text).map(|index| index as i64),
        Kind::Letter(letters) => {
            let found: char = text.parse().ok()?;
            letters.iter().position(|&letter| letter == found).map(|index| index as i64)
        }
        Kind::Decimal(digits) => {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            let (fraction, width) = (fraction.trim_end_matches('0'), *digits as usize);
            let is_plain =
                text.bytes().any(|byte| byte.is_ascii_digit()) && fraction.bytes().all(|byte| byte.is_ascii_digit());
            (is_plain && fraction.len() <= width).then(|| format!("{whole}{fraction:0<width$}").parse().ok())?
        }
        _ => text.parse().ok(),
    }
}

/// A decimal in units of digit number `digits` after the point, unless it has more digits than that.
pub(crate) fn parse_decimal(text: &str, digits: u32) -> Option<i64> {
    scan_value(&Kind::Decimal(digits), text)
}
