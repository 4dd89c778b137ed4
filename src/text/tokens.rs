//! Splits a case into tokens, remembering where each one stands.

use std::ops::RangeInclusive;

use super::excerpt;
use crate::{Error, Result};

/// The runs of bytes between ASCII white space; how programs' output is split.
pub(crate) fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| byte.is_ascii_whitespace() || *byte == 0x0b).filter(|word| !word.is_empty())
}

/// A token and its byte offset in the text.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
}

/// The tokens of a case that a person may have typed or pasted.
#[derive(Debug, Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    position: usize,
    commas_separate: bool,
}

impl<'a> Tokens<'a> {
    /// `commas_separate` is false where a comma can be part of a token.
    pub fn new(text: &'a str, commas_separate: bool) -> Self {
        Self { text, position: 0, commas_separate }
    }

    #[inline]
    fn separates(&self, character: char) -> bool {
        // Besides white space: a stray BOM, a zero-width space, and DOS's end-of-file mark.
        character.is_whitespace()
            || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
            || (character == ',' && self.commas_separate)
    }

    /// An invalid-case error at this byte offset.
    pub fn error_at(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        let before = self.text[..offset].replace("\r\n", "\n");
        let is_break = |character| matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        let line = before.matches(is_break).count() + 1;
        let column = before.chars().rev().take_while(|&character| !is_break(character)).count() + 1;
        Error::invalid_case(line, column, cause)
    }

    /// An invalid-case error just after the last token of the text.
    pub fn error_at_end(&self, cause: impl std::fmt::Display) -> Error {
        self.error_at(self.text.trim_end_matches(|character| self.separates(character)).len(), cause)
    }

    /// The token's value. `what` names it in the error, as in "roll 3".
    #[inline]
    pub fn integer(&self, token: Token<'_>, range: RangeInclusive<i64>, what: impl FnOnce() -> String) -> Result<i64> {
        match token.text.parse() {
            Ok(value) if range.contains(&value) => Ok(value),
            _ => {
                let shown = excerpt(token.text);
                let low = range.start();
                let high = range.end();
                let cause = format!("{} is \"{shown}\"; it must be a whole number from {low} to {high}", what());
                Err(self.error_at(token.offset, cause))
            }
        }
    }

    /// Exactly `N` tokens. `shape` says what the puzzle expects, for the error.
    pub fn exactly<const N: usize>(&mut self, shape: &str) -> Result<[Token<'a>; N]> {
        let mut tokens = [Token { text: "", offset: 0 }; N];
        for (found, slot) in tokens.iter_mut().enumerate() {
            let Some(token) = self.next() else {
                return Err(self.error_at_end(format!("too few numbers: found {found}, but {shape}")));
            };
            *slot = token;
        }
        match self.next() {
            None => Ok(tokens),
            Some(extra) => {
                let found = N + 1 + self.by_ref().count();
                Err(self.error_at(extra.offset, format!("too many numbers: found {found}, but {shape}")))
            }
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let offset = self.position + self.text[self.position..].find(|character| !self.separates(character))?;
        let rest = &self.text[offset..];
        let length = rest.find(|character| self.separates(character)).unwrap_or(rest.len());
        self.position = offset + length;
        Some(Token { text: &rest[..length], offset })
    }
}
