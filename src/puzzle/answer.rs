//! What a solver gives for a case, and the usual way to compare two of them.

use std::borrow::Cow;
use std::fmt::{self, Display};

use crate::text::excerpt;

/// A solver's output. Make one with `into()` from an integer, a string or bytes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Answer(Form);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Form {
    /// Stands for its digits and a newline; the built-in puzzles never allocate for an answer.
    Integer(i64),
    Printed(Vec<u8>),
}

impl Answer {
    /// The answer as a program would print it.
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match &self.0 {
            Form::Integer(value) => Cow::Owned(format!("{value}\n").into_bytes()),
            Form::Printed(bytes) => Cow::Borrowed(bytes),
        }
    }

    /// Whether it is nothing but white space.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        matches!(&self.0, Form::Printed(bytes) if bytes.trim_ascii().is_empty())
    }

    /// The value, if the answer is one integer written the usual way (so not `+7` or `007`).
    #[inline]
    pub fn as_integer(&self) -> Option<i64> {
        match &self.0 {
            Form::Integer(value) => Some(*value),
            Form::Printed(bytes) => {
                let text = str::from_utf8(bytes.trim_ascii()).ok()?;
                text.parse().ok().filter(|&value: &i64| itoa::Buffer::new().format(value) == text)
            }
        }
    }
}

impl From<i64> for Answer {
    #[inline]
    fn from(value: i64) -> Self {
        Self(Form::Integer(value))
    }
}

impl From<Vec<u8>> for Answer {
    fn from(bytes: Vec<u8>) -> Self {
        // One form for one text, so that equal answers are equal however they were made.
        let is_bare = bytes.len() <= 21 && bytes.strip_suffix(b"\n").is_some_and(|line| line == line.trim_ascii());
        let printed = Self(Form::Printed(bytes));
        printed.as_integer().filter(|_| is_bare).map_or(printed, Self::from)
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(String::from_utf8_lossy(&self.to_bytes()).trim_end())
    }
}

/// Compares token by token, as bytes, and describes the first difference.
#[inline]
pub(crate) fn first_difference(expected: &Answer, output: &Answer) -> Option<String> {
    if expected == output { None } else { compare_tokens(&expected.to_bytes(), &output.to_bytes()) }
}

fn compare_tokens(expected: &[u8], output: &[u8]) -> Option<String> {
    let (mut wanted, mut given) = (crate::text::words(expected), crate::text::words(output));
    let mut position = 0;
    loop {
        position += 1;
        let place = || if position == 1 { String::new() } else { format!("token {position}: ") };
        match (wanted.next(), given.next()) {
            (None, None) => return None,
            (Some(want), Some(got)) if want == got => {}
            (Some(want), Some(got)) => {
                return Some(format!("{}expected {} but got {}", place(), excerpt(want), excerpt(got)));
            }
            (Some(want), None) => return Some(format!("{}expected {} but got nothing", place(), excerpt(want))),
            (None, Some(got)) => return Some(format!("{}expected the end but got {}", place(), excerpt(got))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn against_190(output: &[u8]) -> Option<String> {
        first_difference(&190.into(), &output.to_vec().into())
    }

    #[test]
    fn spacing_does_not_matter() {
        for output in ["190", "190\r\n", "  190 \n\n"] {
            assert_eq!(against_190(output.as_bytes()), None);
        }
    }

    #[test]
    fn answers_are_equal_exactly_when_their_bytes_are() {
        assert_eq!(Answer::from("-5\n".to_owned()), Answer::from(-5));
        for other in ["-5", " -5\n", "-05\n", "-5\n\n"] {
            assert_eq!(*Answer::from(other.to_owned()).to_bytes(), *other.as_bytes());
        }
    }

    #[test]
    fn each_kind_of_difference_is_described() {
        assert_eq!(against_190(b"0190").unwrap(), "expected 190 but got 0190");
        assert_eq!(against_190(b"").unwrap(), "expected 190 but got nothing");
        assert_eq!(against_190(b"190 \xff").unwrap(), "token 2: expected the end but got \\xff");
    }
}
