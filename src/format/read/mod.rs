//! Takes a case's values from its text, which validates it.

mod matcher;

use matcher::{Values, match_case};

use super::spec::{FieldId, FieldSet, Kind, Spec, Spelling};
use super::walk::{DeadEnd, Source, State, Step};
use crate::text::{Token, Tokens, count, excerpt};
use crate::{Error, Result};

/// Up to this length a generated case is read back. Ambiguity shows in short cases too, and reading can be slow.
const MAX_READ_BACK: usize = 64 << 10;

/// The case in the exact layout of its format.
pub(super) fn read(spec: &Spec, text: &str) -> Result<String> {
    let mut reader = Reader::new(spec, text)?;
    let mut state = State::new(spec);
    let outcome = state.walk(&mut reader);
    reader.finish(outcome).map(|()| state.text)
}

/// Fails if a generated or repaired case does not read back as itself, which only unstated values can cause.
pub(super) fn check_unambiguous(spec: &Spec, text: &str) -> Step {
    if !spec.has_choices || text.len() > MAX_READ_BACK {
        return Ok(());
    }
    let outcome = match read(spec, text) {
        Ok(again) if again == text => return Ok(()),
        Ok(_) => "in another layout".to_owned(),
        Err(error) => format!("as invalid ({error})"),
    };
    Err(invalid(format!("the format is ambiguous, as a case reads back {outcome}")))
}

pub(super) struct Reader<'a> {
    tokens: Tokens<'a>,
    /// Where the latest token began, or `None` once they have run out.
    latest: Option<usize>,
    /// What is left of the current string.
    letters: &'a str,
    /// For a format with unstated values, the values that the matcher found and the walk has yet to take.
    matched: Option<std::vec::IntoIter<(i64, usize)>>,
}

impl<'a> Reader<'a> {
    pub fn new(spec: &Spec, text: &'a str) -> Result<Self> {
        let tokens = Tokens::new(text, !spec.has_commas);
        let matched = spec.has_choices.then(|| match_case(spec, text)).transpose();
        let matched = matched.map_err(|(offset, reason)| tokens.error_at(offset, reason))?.map(Values::into_iter);
        Ok(Self { tokens, latest: Some(0), letters: "", matched })
    }

    fn finish(mut self, outcome: Step) -> Result<()> {
        match (outcome, self.latest) {
            (Ok(()), _) if self.matched.is_some() => Ok(()),
            (Ok(()), _) => self.tokens.next().map_or(Ok(()), |extra| Err(self.too_many(extra))),
            (Err(dead_end), Some(offset)) => Err(self.tokens.error_at(offset, dead_end.reason)),
            (Err(dead_end), None) => Err(self.tokens.error_at_end(dead_end.reason)),
        }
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
        if let Some((value, offset)) = self.matched.as_mut().and_then(Iterator::next) {
            self.latest = Some(offset);
            return Ok(value);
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

/// The message for a text that is not a value of the field.
fn refusal(state: &State<'_>, id: FieldId, text: &str, low: i64, high: i64) -> String {
    let Spec { fields, ranges, .. } = state.spec;
    let name = state.describe(id);
    let text = excerpt(text);
    let show = |value| state.spec.show(id, value);
    let allowed = match &fields[id].kind {
        Kind::Letter(letters) => {
            return format!("{name} has \"{text}\"; its letters must be among {}", excerpt(String::from_iter(letters)));
        }
        Kind::Word(words) | Kind::Branch(words) => format!("one of {}", excerpt(words.join(", "))),
        _ if fields[id].computed.is_some() => show(low),
        Kind::Decimal(digits) => {
            let shown = fields[id].spelling.digits;
            let fewest = shown.map_or("at most".to_owned(), |shown| format!("{} to", ranges[shown].low));
            let digits = count((*digits).into(), "digit");
            format!("from {} to {}, with {fewest} {digits} after the point", show(low), show(high))
        }
        _ => format!("a whole number from {} to {}", show(low), show(high)),
    };
    format!("{name} is \"{text}\"; it must be {allowed}")
}

/// The value that this text stands for. Where the format says how it is spelled, no other spelling will do.
#[inline]
fn scan_spelled(state: &State<'_>, field: FieldId, text: &str) -> Option<i64> {
    let field = &state.spec.fields[field];
    let value = field.kind.parse(text)?;
    if field.spelling == Spelling::default() || matches!(field.kind, Kind::Letter(_)) {
        return Some(value);
    }
    let mut spelled = String::new();
    field.write(value, &state.values, &mut spelled);
    (spelled.trim_end() == text).then_some(value)
}

fn invalid(reason: String) -> Box<DeadEnd> {
    DeadEnd::new(0, FieldSet::default(), reason)
}
