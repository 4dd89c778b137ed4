//! Reads a package's YAML as a tree of texts, within limits that aliases cannot get around.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::error::fail;
use crate::text::{byte_size, excerpt, read_text};
use crate::{Error, Result};

const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
/// Counts each value and each byte of text, again for every copy that an anchor or alias makes.
const MAX_SIZE: usize = 2 * MAX_FILE_BYTES;
/// What a value counts for, apart from its text.
const VALUE_SIZE: usize = 32;
/// The key whose maps are merged into the map that holds it.
const MERGE: &str = "<<";

#[derive(Default)]
pub(super) struct Document {
    pub value: Value,
    /// About as many bytes as it takes.
    pub size: usize,
    /// What we read, and other readers may not.
    pub warnings: Vec<String>,
}

/// A file that is not there is `Null`, as an empty one is.
pub(super) fn read(path: &Path) -> Result<Document> {
    if !path.is_file() {
        return Ok(Document::default());
    }
    parse(&read_text(path, MAX_FILE_BYTES)?).map_err(|error| error.within(path.display()))
}

/// A list or map that has begun.
struct Open {
    items: Vec<Value>,
    anchor: usize,
    size_before: usize,
    depth_below: usize,
}

/// A finished value.
#[derive(Clone, Default)]
struct Node {
    value: Value,
    size: usize,
    depth: usize,
}

/// Reads keys with values. Scalars stay texts. Of a key that stands twice, the last value holds.
pub(super) fn parse(text: &str) -> Result<Document> {
    static BLANKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)(?:^|[:,-])[ \u{a0}]+|[ \u{a0}]+(?:$|#)").expect("it is valid"));
    let mut document = Document::default();
    let spaced = BLANKS.replace_all(text, |found: &regex::Captures<'_>| found[0].replace('\u{a0}', " "));
    if let Some(line) = text.lines().zip(spaced.lines()).position(|(before, after)| before != after) {
        document
            .warnings
            .push(format!("line {} has a no-break space, which a judge does not take for a space", line + 1));
    }
    document.value = document.read_value(&spaced)?;
    if !document.value.is_null() && !document.value.is_object() {
        return Err(Error::new("line 1: expected keys with values, as in \"name: Hello\""));
    }
    Ok(document)
}

impl Document {
    fn read_value(&mut self, text: &str) -> Result<Value> {
        let mut parser = Parser::new_from_str(text);
        let mut open = Vec::<Open>::new();
        let mut anchors = FxHashMap::<usize, Node>::default();
        let at =
            |line: usize, column: usize, why: &str| Error::new(format!("line {line}, column {}: {why}", column + 1));
        loop {
            let (event, place) = parser.next_token().map_err(|error| {
                at(error.marker().line(), error.marker().col(), &format!("not YAML: {}", error.info()))
            })?;
            let depth = open.len() + open.last().map_or(0, |last| last.depth_below);
            if depth > MAX_DEPTH || self.size > MAX_SIZE {
                let limits = format!("the limits are {MAX_DEPTH} levels and {}", byte_size(MAX_SIZE as u64));
                let why = format!("the YAML is too deep, or too large with its aliases: {limits}");
                return Err(at(place.line(), place.col(), &why));
            }
            let (node, anchor) = match event {
                Event::StreamEnd => return Ok(Value::Null),
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    open.push(Open { items: Vec::new(), anchor, size_before: self.size, depth_below: 0 });
                    self.size += VALUE_SIZE;
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let Some(Open { items, anchor, size_before, depth_below }) = open.pop() else { continue };
                    let value = if event == Event::SequenceEnd { items.into() } else { self.map_of(items).into() };
                    (Node { value, size: self.size - size_before, depth: depth_below + 1 }, anchor)
                }
                Event::Scalar(text, style, anchor, _) => {
                    let size = VALUE_SIZE + text.len();
                    self.size += size;
                    let value = if style == TScalarStyle::Plain { plain_scalar(text) } else { text.into() };
                    (Node { value, size, depth: 0 }, anchor)
                }
                Event::Alias(anchor) => {
                    let node = anchors.get(&anchor).cloned().unwrap_or_default();
                    self.size += node.size;
                    (node, 0)
                }
                _ => continue,
            };
            if anchor != 0 {
                self.size += node.size;
                anchors.insert(anchor, node.clone());
            }
            let Some(parent) = open.last_mut() else { return Ok(node.value) };
            parent.depth_below = parent.depth_below.max(node.depth);
            parent.items.push(node.value);
        }
    }

    /// `items` are keys and values in turn.
    fn map_of(&mut self, items: Vec<Value>) -> Map<String, Value> {
        let mut map = Map::new();
        let mut items = items.into_iter();
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            let key = key.as_str().unwrap_or_default();
            if map.insert(key.to_owned(), value).is_some() && self.warnings.is_empty() {
                self.warnings.push(format!("the key \"{}\" stands twice, and the last value holds", excerpt(key)));
            }
        }
        let merged = match map.remove(MERGE) {
            Some(Value::Array(maps)) => maps,
            single => Vec::from_iter(single),
        };
        for other in merged {
            let Value::Object(other) = other else { continue };
            for (key, value) in other {
                map.entry(key).or_insert(value);
            }
        }
        map
    }
}

/// A whole number such as `200_000` or `0xff` is spelt as the judges' tools would print it.
fn plain_scalar(text: String) -> Value {
    static INTEGER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:(-)|\+)?(?:0x([0-9a-fA-F_]+)|0b([01_]+)|([1-9][0-9_]*(?:\.[0-9_]+)?))$").expect("it is valid")
    });
    if matches!(&*text, "" | "~" | "null" | "Null" | "NULL") {
        return Value::Null;
    }
    let Some(found) = INTEGER.captures(&text) else { return text.into() };
    let digits = |group| found.get(group).map(|digits| digits.as_str().replace('_', ""));
    let in_radix = |group, radix| Some(u128::from_str_radix(&digits(group)?, radix).ok()?.to_string());
    let sign = if found.get(1).is_some() { "-" } else { "" };
    let size = digits(4).or_else(|| in_radix(2, 16)).or_else(|| in_radix(3, 2));
    size.map_or_else(|| text.clone(), |size| format!("{sign}{size}")).into()
}

/// The words of a text, or the texts of a list.
pub(super) fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => value.as_str().unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
    }
}

pub(super) fn boolean(value: &Value) -> Option<bool> {
    match &*value.as_str()?.to_ascii_lowercase() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

pub(super) fn is_true(value: &Value) -> bool {
    boolean(value) == Some(true)
}

/// A limit in the given unit, of which there must be more than none and not absurdly many.
pub(super) fn positive_amount(key: &str, text: &str, unit: f64) -> Result<u64> {
    match text.trim().parse::<f64>().map(|number| number * unit) {
        Ok(amount) if (1.0..1e15).contains(&amount) => Ok(amount.round() as u64),
        _ => fail!("{key} must be a positive number of a usual size, and is \"{}\"", excerpt(text)),
    }
}

/// A limit in the given unit, if the key is there.
pub(super) fn amount(map: &Value, key: &str, unit: f64) -> Result<Option<u64>> {
    match &map[key] {
        Value::Null => Ok(None),
        value => positive_amount(key, value.as_str().unwrap_or("a list or a map"), unit).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn aliases_are_followed_until_they_grow_too_large() {
        let value = parse("a: &x [1e-6, '']\nb: *x\nc:\nc: 010").unwrap().value;
        assert_eq!(value, json!({"a": ["1e-6", ""], "b": ["1e-6", ""], "c": "010"}));
        let doubling: String = (1..60).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
        let deepening: String = (1..60).map(|n| format!("k{n}: &a{n} [*a{0}]\n", n - 1)).collect();
        for text in [format!("k: &a0 x\n{doubling}"), format!("k: &a0 x\n{deepening}"), "- ".repeat(100_000)] {
            assert!(parse(&text).is_err_and(|error| error.to_string().contains("too deep, or too large")));
        }
    }

    #[test]
    fn merges_numbers_and_no_break_spaces_are_read() {
        let document = parse("a:\n\u{a0}\u{a0}<<: {x: 1, y: 0xff}\n  x:\u{a0}-200_000\nb: '1_0'").unwrap();
        assert_eq!(document.value, json!({"a": {"x": "-200000", "y": "255"}, "b": "1_0"}));
        assert!(document.warnings[0].starts_with("line 2 has a no-break space"));
    }
}
