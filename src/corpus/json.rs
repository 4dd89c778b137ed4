//! Reads a corpus in JSON Lines, or a JSON list: an object for each case, with keys named as a CSV's columns are.

use std::fmt;
use std::io::{BufRead, Read};
use std::path::Path;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::entry::Entry;
use super::header::{ANSWER_NAMES, INPUT_NAMES, Names, column_key, find_column, refuse_more_input, suggests_answers};
use crate::files::has_extension;
use crate::text::{byte_size, decode, excerpt, read_limited};
use crate::{Error, Result};

const CASE_NAMES: &Names = &[&["case"]];
/// As many as the empty rows of a CSV, so that only an endless stream passes it.
const BLANK_LINES_LIMIT: usize = 1 << 21;
/// A list is read at once, and its objects take many times the room of their text.
const LIST_BYTES: usize = 32 << 20;

/// Whether a file that begins with `start` is such a corpus.
pub(super) fn is_json(path: &Path, start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    let opens_object = start.strip_prefix(b"[").unwrap_or(start).trim_ascii_start().starts_with(b"{");
    has_extension(path, &["jsonl", "ndjson"])
        || (opens_object && (has_extension(path, &["json"]) || memchr::memmem::find(start, b"\"input\"").is_some()))
}

/// A string, or a whole number that stands for its digits. Other numbers have lost how they were written.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;
        impl Visitor<'_> for TextVisitor {
            type Value = Text;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Text, E> {
                Ok(Text(text.to_owned()))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Text, E> {
                Ok(Text(number.to_string()))
            }

            fn visit_u64<E>(self, number: u64) -> Result<Text, E> {
                Ok(Text(number.to_string()))
            }
        }
        deserializer.deserialize_any(TextVisitor)
    }
}

#[derive(Default)]
struct Object {
    case: Option<String>,
    input: String,
    answer: Option<String>,
    /// A key that is not read, though its name suggests the answer.
    likely_answer: Option<String>,
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with \"input\" and \"output\"")
    }

    /// Other values are skipped unread, as a data set's rows may hold far more than their tests.
    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut keys = Vec::new();
        let mut values = Vec::new();
        while let Some(name) = map.next_key::<String>()? {
            let key = column_key(&name);
            if keys.contains(&key) {
                return Err(de::Error::custom(format_args!("the key \"{}\" is there twice", excerpt(name))));
            } else if [INPUT_NAMES, ANSWER_NAMES, CASE_NAMES].into_iter().flatten().any(|group| group.contains(&&*key))
            {
                keys.push(key);
                values.push(map.next_value::<Option<Text>>()?);
            } else {
                refuse_more_input(&name).map_err(de::Error::custom)?;
                map.next_value::<IgnoredAny>()?;
                if suggests_answers(&key) {
                    self.likely_answer = Some(excerpt(name));
                }
            }
        }
        let mut take = |names: &Names| match find_column(&keys, names) {
            Ok(found) => Ok(found.and_then(|at| values[at].take()).map(|Text(text)| text)),
            Err(_) => Err(de::Error::custom(format_args!("two keys could both be the {}; rename one", names[0][0]))),
        };
        self.input = take(INPUT_NAMES)?.ok_or_else(|| de::Error::custom("the object has no \"input\""))?;
        self.answer = take(ANSWER_NAMES)?;
        self.case = take(CASE_NAMES)?;
        Ok(self)
    }
}

pub(super) struct JsonCases<R> {
    name: String,
    source: R,
    /// The objects of a file that is one list.
    listed: Option<std::vec::IntoIter<Object>>,
    limit: usize,
    line: usize,
    cases: usize,
    likely_answer: Option<String>,
}

impl<R: BufRead> JsonCases<R> {
    /// A line may take `limit` bytes.
    pub fn new(name: &str, mut source: R, is_list: bool, limit: usize) -> Result<Self> {
        let mut listed = None;
        if is_list {
            let bytes = read_limited(&mut source, name, LIST_BYTES)
                .map_err(|error| error.noting("JSON Lines, with an object on each line, may be of any length."))?;
            let objects: Vec<Object> =
                serde_json::from_str(&decode(&bytes)).map_err(|error| locate(name, 1, &error))?;
            listed = Some(objects.into_iter());
        }
        Ok(Self { name: name.to_owned(), source, listed, limit, line: 0, cases: 0, likely_answer: None })
    }

    pub fn next(&mut self) -> Result<Option<Entry>> {
        let (object, place) = match &mut self.listed {
            Some(objects) => (objects.next(), format!("object {}", self.cases + 1)),
            None => (self.next_line()?, format!("line {}", self.line)),
        };
        let Some(Object { case, input, answer, likely_answer }) = object else { return Ok(None) };
        self.cases += 1;
        if answer.is_none() && likely_answer.is_some() {
            self.likely_answer = likely_answer;
        }
        let name = case.unwrap_or_else(|| self.cases.to_string());
        Ok(Some(Entry::new(name, format!("{}: {place}", self.name), input.into(), answer.map(String::into_bytes))))
    }

    fn next_line(&mut self) -> Result<Option<Object>> {
        let mut bytes = Vec::new();
        for _ in 0..BLANK_LINES_LIMIT {
            bytes.clear();
            self.line += 1;
            let read = (&mut self.source).take(self.limit as u64 + 1).read_until(b'\n', &mut bytes);
            if read.map_err(|cause| Error::io("read", &self.name, cause))? == 0 {
                return Ok(None);
            } else if bytes.len() > self.limit {
                return Err(self.error(&format!("longer than the limit of {}", byte_size(self.limit as u64))));
            }
            let text = decode(&bytes);
            let text = text.trim_end_matches(|character: char| character.is_whitespace() || character == '\u{1a}');
            if !text.is_empty() {
                return serde_json::from_str(text).map(Some).map_err(|error| locate(&self.name, self.line, &error));
            }
        }
        Err(self.error(&format!("more than {BLANK_LINES_LIMIT} empty lines in a row")))
    }

    fn error(&self, cause: &str) -> Error {
        Error::new(format!("{}: line {}: {cause}", self.name, self.line))
    }

    pub fn note(&self) -> Option<String> {
        let key = self.likely_answer.as_ref()?;
        Some(format!("{}: the key \"{key}\" is not read; if it holds the answers, call it \"output\"", self.name))
    }
}

/// An error in JSON that begins on `first_line` of the file.
fn locate(name: &str, first_line: usize, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let hint = if error.is_data() { "" } else { "; JSON Lines has one whole object on each line, and nothing else" };
    let line = first_line + error.line().saturating_sub(1);
    Error::new(format!("{name}: line {line}, column {}: {cause}{hint}", error.column()))
}
