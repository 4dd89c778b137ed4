//! A cursor on one line of a format.

use super::{Name, Parsed};
use crate::format::FormatError;
use crate::text::excerpt;

#[derive(Debug, Clone)]
pub(super) struct Scanner<'a> {
    /// The format, up to the end of this line.
    text: &'a str,
    position: usize,
    /// Whether `;` ends a line.
    splits: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(format: &'a str, start: usize, end: usize, splits: bool) -> Self {
        Self { text: &format[..end], position: start, splits }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !wanted(character)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    pub fn next_character(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.position += character.len_utf8())
    }

    /// Skips white space, and says whether there was any.
    pub fn skip_spaces(&mut self) -> bool {
        !self.take_while(is_space).is_empty()
    }

    /// Skips the indentation and returns its width, with a tab stop every four columns.
    pub fn indentation(&mut self) -> usize {
        self.take_while(is_space).chars().fold(0, |width, space| match space {
            '\t' => width / 4 * 4 + 4,
            _ => width + usize::from(space.is_whitespace()),
        })
    }

    /// The text consumed since this offset.
    pub fn since(&self, at: usize) -> Name<'a> {
        Name { text: self.text[at..self.position].trim_end(), at }
    }

    /// Whether only a comment is left, or the next line after a `;`.
    pub fn at_end(&self) -> bool {
        self.rest().trim_start_matches(is_space).chars().next().is_none_or(|next| next == '#' || self.ends_word(next))
    }

    pub fn ends_word(&self, next: char) -> bool {
        is_space(next) || (self.splits && next == ';')
    }

    pub fn ends_item(&self) -> bool {
        self.rest().chars().next().is_none_or(|next| self.ends_word(next) || matches!(next, ')' | '~'))
    }

    /// Skips any `;`, and says whether a statement follows.
    pub fn has_more(&mut self) -> bool {
        let line = self.clone();
        self.take_while(|next| line.ends_word(next));
        !self.at_end()
    }

    /// The text between the quotes here, if there are any.
    pub fn quoted(&mut self) -> Parsed<Option<Name<'a>>> {
        let at = self.position;
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) else { return Ok(None) };
        let text = self.take_while(|next| (next == ' ' || !is_space(next)) && !quote.contains(next));
        if !self.eat(quote) {
            reject!(at, "this quote is never closed; write a fixed word as in \"add\"");
        }
        Ok(Some(Name { text, at }))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.position += if found { text.len() } else { 0 };
        found
    }

    /// Consumes this word and the space after it, if it comes next. `sum:1..9` is a variable, not the keyword.
    pub fn keyword(&mut self, word: &str) -> bool {
        let mut ahead = self.clone();
        ahead.skip_spaces();
        let found =
            ahead.eat(word) && (ahead.skip_spaces() || ahead.rest().is_empty() || ahead.rest().starts_with('('));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, text: &str, advice: &str) -> Parsed<()> {
        self.skip_spaces();
        if !self.eat(text) {
            return Err(self.unexpected(&format!("\"{text}\""), advice));
        }
        self.skip_spaces();
        Ok(())
    }

    pub fn finish(&mut self, advice: &str) -> Parsed<()> {
        self.skip_spaces();
        if self.at_end() { Ok(()) } else { Err(self.unexpected("the end of the line", advice)) }
    }

    pub fn name(&mut self, advice: &str) -> Parsed<Name<'a>> {
        self.skip_spaces();
        if !self.rest().starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Err(self.unexpected("a name", advice));
        }
        Ok(Name { at: self.position, text: self.take_while(|next| next.is_alphanumeric() || next == '_') })
    }

    /// Whatever stands before the next space.
    pub fn word(&mut self, advice: &str) -> Parsed<Name<'a>> {
        self.skip_spaces();
        let line = self.clone();
        let word = Name { at: self.position, text: self.take_while(|next| !line.ends_word(next)) };
        if word.text.is_empty() { Err(self.unexpected("more", advice)) } else { Ok(word) }
    }

    pub fn error(&self, message: impl ToString) -> FormatError {
        FormatError::new(self.position, message)
    }

    pub fn unexpected(&self, wanted: &str, advice: &str) -> FormatError {
        let found = match self.rest().split(is_space).next() {
            _ if self.rest().is_empty() => "the end of the line".to_owned(),
            None | Some("") => "a space".to_owned(),
            Some(word) => format!("\"{}\"", excerpt(word)),
        };
        self.error(format!("expected {wanted} but found {found}; {advice}"))
    }
}

/// Whatever separates the tokens of a case, commas aside.
pub(in crate::format) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
}
