//! Reads a package's YAML as a tree of texts, within limits that aliases cannot get around.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::MAX_MANIFEST_BYTES;
use crate::text::read_text;
use crate::{Error, Result};

const MAX_DEPTH: usize = 32;
/// Counts each value and each byte of text, again for every copy that an anchor or alias makes.
const MAX_SIZE: usize = 2 * MAX_MANIFEST_BYTES;
const VALUE_SIZE: usize = 16;

/// A file that is not there is `Null`, as an empty one is.
pub(super) fn read(path: &Path) -> Result<Value> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    let document = parse(&read_text(path, MAX_MANIFEST_BYTES)?).and_then(|value| match value {
        Value::Null | Value::Object(_) => Ok(value),
        _ => Err(Error::new("line 1: expected keys with values, as in \"name: Hello\"")),
    });
    document.map_err(|error| error.within(path.display()))
}

/// A list or map that has begun.
struct Open {
    items: Vec<Value>,
    anchor: usize,
    size_before: usize,
}

/// Scalars stay as they were written. Of a key that stands twice, the last value holds.
pub(super) fn parse(text: &str) -> Result<Value> {
    let (mut parser, mut open, mut size) = (Parser::new_from_str(text), Vec::<Open>::new(), 0);
    let mut anchors = FxHashMap::<usize, (Value, usize)>::default();
    let at = |line: usize, column: usize, why: &str| Error::new(format!("line {line}, column {}: {why}", column + 1));
    loop {
        let (event, place) = parser
            .next_token()
            .map_err(|error| at(error.marker().line(), error.marker().col(), &format!("not YAML: {}", error.info())))?;
        if open.len() > MAX_DEPTH || size > MAX_SIZE {
            return Err(at(place.line(), place.col(), "the YAML is too deep, or too large with its aliases"));
        }
        let before = size;
        let (value, anchor, size_before) = match event {
            Event::StreamEnd => return Ok(Value::Null),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { items: Vec::new(), anchor, size_before: size });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { items, anchor, size_before }) = open.pop() else { continue };
                (if event == Event::SequenceEnd { items.into() } else { pairs(items) }, anchor, size_before)
            }
            Event::Scalar(text, style, anchor, _) => {
                size += text.len();
                let is_null = style == TScalarStyle::Plain && matches!(&*text, "" | "~" | "null");
                (if is_null { Value::Null } else { text.into() }, anchor, before)
            }
            Event::Alias(anchor) => {
                let (value, own_size) = anchors.get(&anchor).cloned().unwrap_or_default();
                size += own_size;
                (value, 0, before)
            }
            _ => continue,
        };
        size += VALUE_SIZE;
        if anchor != 0 {
            anchors.insert(anchor, (value.clone(), size - size_before));
            size += size - size_before;
        }
        match open.last_mut() {
            Some(parent) => parent.items.push(value),
            None => return Ok(value),
        }
    }
}

fn pairs(items: Vec<Value>) -> Value {
    let mut items = items.into_iter();
    let pair = || Some((items.next()?.as_str().unwrap_or_default().to_owned(), items.next()?));
    Value::Object(std::iter::from_fn(pair).collect())
}

/// The words of a text, or the texts of a list.
pub(super) fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => value.as_str().unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
    }
}

pub(super) fn is_true(value: &Value) -> bool {
    value.as_str().is_some_and(|text| ["true", "yes", "on"].iter().any(|word| text.eq_ignore_ascii_case(word)))
}

/// A limit in the given unit, if the key is there.
pub(super) fn amount(map: &Value, key: &str, unit: f64) -> Result<Option<u64>> {
    let value = Some(&map[key]).filter(|value| !value.is_null());
    value.map(|value| super::amount(key, value.as_str().unwrap_or("a list or a map"), unit)).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_are_followed_until_they_grow_too_large() {
        let value = parse("a: &x [1e-6, '']\nb: *x\nc:\nc: 010").unwrap();
        assert_eq!(value, serde_json::json!({"a": ["1e-6", ""], "b": ["1e-6", ""], "c": "010"}));
        let doubling: String = (1..60).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
        for text in [format!("k: &a0 x\n{doubling}"), "- ".repeat(100_000)] {
            assert!(parse(&text).unwrap_err().to_string().contains("too deep, or too large"));
        }
    }
}
