//! JSON as statements and people write it: numbers of any length, single quotes, `True`, and `name =` before a value.

use std::fmt::{self, Display, Write};

use crate::text::excerpt;
use crate::{Error, Result};

/// Keeps the recursion shallow.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    /// Any other number, as it was written.
    Number(String),
    Text(String),
    List(Vec<Value>),
    /// In the order of the keys.
    Object(Vec<(Value, Value)>),
}

impl Value {
    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn real(&self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(*value as f64),
            Self::Number(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// Whether it is written with no point and no exponent.
    pub fn is_whole(&self) -> bool {
        match self {
            Self::Number(text) => text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'),
            other => matches!(other, Self::Integer(_)),
        }
    }
}

/// With no spaces, and no escapes but `\"`, `\\` and `\u`, which is all that the drivers read.
impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => formatter.write_str("null"),
            Self::Boolean(value) => value.fmt(formatter),
            Self::Integer(value) => formatter.write_str(itoa::Buffer::new().format(*value)),
            Self::Number(text) => formatter.write_str(text),
            Self::Text(text) => {
                formatter.write_char('"')?;
                for letter in text.chars() {
                    match letter {
                        '"' | '\\' => write!(formatter, "\\{letter}")?,
                        ..' ' => write!(formatter, "\\u{:04x}", u32::from(letter))?,
                        _ => formatter.write_char(letter)?,
                    }
                }
                formatter.write_char('"')
            }
            Self::List(items) => {
                formatter.write_char('[')?;
                for (position, item) in items.iter().enumerate() {
                    formatter.write_str(if position == 0 { "" } else { "," })?;
                    item.fmt(formatter)?;
                }
                formatter.write_char(']')
            }
            Self::Object(pairs) => {
                let pairs = Vec::from_iter(pairs.iter().map(|(key, value)| format!("{key}:{value}")));
                write!(formatter, "{{{}}}", pairs.join(","))
            }
        }
    }
}

/// One value a line.
pub(crate) fn lines_of(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// All the values of a text. A fault is an error of kind `InvalidCase`.
pub(crate) fn read_values(text: &str) -> Result<Vec<Value>> {
    let mut reader = Reader::new(text);
    let mut values = Vec::new();
    while !reader.is_at_end() {
        values.push(reader.named_value()?.1);
    }
    Ok(values)
}

pub(super) struct Reader<'t> {
    text: &'t str,
    rest: &'t str,
}

impl<'t> Reader<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, rest: text }
    }

    pub fn is_at_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty()
    }

    /// A value with any `name =` before it, and any comma after it.
    pub fn named_value(&mut self) -> Result<(Option<&'t str>, Value)> {
        self.skip_blanks();
        let start = self.rest;
        let word = self.word();
        let name = (!word.is_empty() && self.take('=')).then_some(word);
        if name.is_none() {
            self.rest = start;
        }
        let value = self.value(0)?;
        self.take(',');
        Ok((name, value))
    }

    /// Backticks are what is left of a statement's markup.
    fn skip_blanks(&mut self) {
        self.rest =
            self.rest.trim_start_matches(|mark: char| mark.is_whitespace() || "`\u{200b}\u{feff}\u{1a}".contains(mark));
    }

    fn take(&mut self, mark: char) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'t str {
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || "_.+-−".contains(letter);
        let (word, rest) = self.rest.split_at(self.rest.find(|letter| !is_part(letter)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn error(&self, expected: &str) -> Error {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let found = match self.rest.lines().next() {
            Some(line) => format!("\"{}\"", excerpt(line)),
            None => "the end".to_owned(),
        };
        Error::invalid_case(before.matches('\n').count() + 1, column, format!("expected {expected} but found {found}"))
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(self.error("fewer nested lists"));
        }
        if self.take('[') {
            return self.sequence(']', |reader| reader.value(depth + 1)).map(Value::List);
        }
        if self.take('{') {
            let mut pairs = self.sequence('}', |reader| {
                let key = reader.value(depth + 1)?;
                if reader.take(':') { Ok((key, reader.value(depth + 1)?)) } else { Err(reader.error("a colon")) }
            })?;
            pairs.sort();
            return Ok(Value::Object(pairs));
        }
        for (opening, closing) in [('"', '"'), ('\'', '\''), ('“', '”')] {
            if self.take(opening) {
                return self.text_until(closing).map(Value::Text);
            }
        }
        let start = self.rest;
        let word = self.word();
        // The full stop of a sentence may follow.
        let value = scalar(word.trim_end_matches('.'));
        value.ok_or_else(|| Self { rest: start, ..*self }.error("a JSON value, such as 3, \"abc\" or [1,2],"))
    }

    fn sequence<T>(&mut self, closing: char, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(closing) {
            items.push(item(self)?);
            if !self.take(',') && !self.rest.starts_with(closing) {
                return Err(self.error(&format!("a comma or {closing}")));
            }
        }
        Ok(items)
    }

    fn text_until(&mut self, closing: char) -> Result<String> {
        let mut units: Vec<u16> = Vec::new();
        let mut letters = self.rest.chars();
        loop {
            let letter = match letters.next() {
                Some(letter) if letter == closing => break,
                None | Some('\n') => return Err(self.error("a string that ends on its line")),
                // A page keeps the spaces of a string as no-break ones.
                Some('\u{a0}') => ' ',
                Some('\\') => match letters.next().unwrap_or('\\') {
                    'u' => {
                        let digits = String::from_iter(letters.by_ref().take(4));
                        units.push(u16::from_str_radix(&digits, 16).map_err(|_| self.error("four digits after \\u"))?);
                        continue;
                    }
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'b' => '\u{8}',
                    'f' => '\u{c}',
                    other => other,
                },
                Some(letter) => letter,
            };
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
        }
        self.rest = letters.as_str();
        Ok(String::from_utf16_lossy(&units))
    }
}

fn scalar(word: &str) -> Option<Value> {
    if let Ok(value) = word.parse() {
        return Some(Value::Integer(value));
    }
    Some(match word {
        // A statement writes `_` for a value that does not matter.
        "null" | "None" | "_" => Value::Null,
        "true" | "True" => Value::Boolean(true),
        "false" | "False" => Value::Boolean(false),
        _ if word.starts_with('−') => scalar(&word.replace('−', "-"))?,
        "NaN" | "Infinity" | "-Infinity" => Value::Number(word.to_owned()),
        _ => {
            let real: f64 = word.parse().ok().filter(|_: &f64| word.contains(char::is_numeric))?;
            let digits = word.strip_prefix('-').unwrap_or(word);
            let is_json = digits.starts_with("0.") || digits.starts_with(|first| matches!(first, '1'..='9'));
            if is_json && !word.contains(".e") {
                Value::Number(word.to_owned())
            } else {
                real.is_finite().then(|| Value::Number(format!("{real:?}")))?
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        let read = |text| lines_of(&read_values(text).unwrap());
        assert_eq!(read("nums = [1, -2,\r\n 3,], s='a\\n\"', ok = True"), "[1,-2,3]\n\"a\\u000a\\\"\"\ntrue\n");
        assert_eq!(
            read("123456789012345678901234567890 .5 \"\\ud83d\\ude00\""),
            "123456789012345678901234567890\n0.5\n\"😀\"\n"
        );
    }

    #[test]
    fn a_fault_has_its_place() {
        let fault = |text: &str| read_values(text).unwrap_err().to_string();
        assert_eq!(fault("1\n[2 3]"), "line 2, column 4: expected a comma or ] but found \"3]\"");
        assert!(fault("abc").starts_with("line 1, column 1: expected a JSON value"));
        assert!(fault(&"[".repeat(100_000)).contains("fewer nested lists"));
    }
}
