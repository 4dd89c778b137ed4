//! Takes a case's values from its text, which validates it.

use super::spec::{FieldId, FieldSet, Kind, Spec};
use super::walk::{Source, State, Step, Stuck};
use crate::text::{Token, Tokens, count, excerpt};
use crate::{Error, Result};

/// The case in the exact layout of its format.
pub(super) fn read(spec: &Spec, text: &str) -> Result<String> {
    let (mut state, mut reader) = (State::new(spec), Reader::new(spec, text));
    let outcome = state.walk(&mut reader);
    reader.finish(outcome).map(|()| state.text)
}

pub(super) struct Reader<'a> {
    tokens: Tokens<'a>,
    /// Where the latest token began, or `None` once they have run out.
    latest: Option<usize>,
    /// What is left of the current string.
    letters: &'a str,
}

impl<'a> Reader<'a> {
    pub fn new(spec: &Spec, text: &'a str) -> Self {
        Self { tokens: Tokens::new(text, !spec.has_commas), latest: Some(0), letters: "" }
    }

    fn finish(mut self, outcome: Step) -> Result<()> {
        let Err(stuck) = outcome else {
            return self.tokens.next().map_or(Ok(()), |extra| Err(self.too_many(extra)));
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
        let allowed = if low == high { low.to_string() } else { format!("{low} to {high}") };
        Err(invalid(format!(
            "{} has {}; it must have {allowed}",
            state.describe(field),
            count(length as u64, "letter")
        )))
    }
}

impl Source for Reader<'_> {
    #[inline]
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let kind = &state.spec.fields[field].kind;
        let text = match kind {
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
        scan_value(kind, text).filter(|value| (low..=high).contains(value)).ok_or_else(|| {
            let (name, text, show) = (state.describe(field), excerpt(text), |value| state.spec.show(field, value));
            invalid(match kind {
                Kind::Letter(letters) => {
                    format!("{name} has \"{text}\"; its letters must be among {}", excerpt(String::from_iter(letters)))
                }
                Kind::Word(words) | Kind::Branch(words) => {
                    format!("{name} is \"{text}\"; it must be one of {}", excerpt(words.join(", ")))
                }
                Kind::Decimal(digits) => {
                    let (low, high, digits) = (show(low), show(high), count((*digits).into(), "digit"));
                    format!(
                        "{name} is \"{text}\"; it must be from {low} to {high}, with at most {digits} after the point"
                    )
                }
                _ => format!("{name} is \"{text}\"; it must be a whole number from {low} to {high}"),
            })
        })
    }

    fn literal(&mut self, word: &str) -> Step {
        match self.token(|| format!("\"{}\"", excerpt(word)))? {
            found if found == word => Ok(()),
            found => Err(invalid(format!("expected \"{}\" but found \"{}\"", excerpt(word), excerpt(found)))),
        }
    }
}

fn invalid(why: String) -> Box<Stuck> {
    Box::new(Stuck { at: 0, blame: FieldSet::default(), why })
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
