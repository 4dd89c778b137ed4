//! JSON as Python writes it, kept as text.
//!
//! A function's arguments must reach it unchanged: with integers of any length, keys in their order, and `NaN`.
//! So `serde_json` only checks a text and decodes its strings, and a value here is a slice of that text.

use serde::de::IgnoredAny;

use crate::error::fail;
use crate::text::excerpt;
use crate::{Error, Result};

/// A valid value, with no white space around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Json<'a>(&'a str);

/// The members of an object.
pub(super) struct Fields<'a>(Vec<(String, Json<'a>)>);

/// The position after the string that opens at `start`.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut position = start + 1;
    while let Some(offset) = bytes.get(position..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        position += offset;
        if bytes[position] == b'"' {
            return position + 1;
        }
        position += 2;
    }
    bytes.len()
}

/// The text with a number of the same length for each `NaN` and `Infinity`.
fn with_finite_numbers(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let mut position = 0;
    while position < bytes.len() {
        let word = ["NaN", "Infinity"].into_iter().find(|word| bytes[position..].starts_with(word.as_bytes()));
        if let Some(word) = word {
            bytes[position..position + word.len()].fill(b'1');
        }
        position = if bytes[position] == b'"' { string_end(&bytes, position) } else { position + 1 };
    }
    bytes
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let checked =
            serde_json::from_str::<IgnoredAny>(text).or_else(|_| serde_json::from_slice(&with_finite_numbers(text)));
        match checked {
            Ok(IgnoredAny) => Ok(Self(text.trim_ascii())),
            Err(cause) => fail!("it is not JSON ({})", cause.to_string().replace("at line 1 column", "at column")),
        }
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    /// On one line. A string cannot hold a raw line break, so none changes.
    pub fn line(self) -> String {
        self.0.replace(['\n', '\r'], " ")
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn number(self) -> Option<f64> {
        self.0.parse().ok()
    }

    fn unlike(self, wanted: &str) -> Error {
        Error::new(format!("{} is not {wanted}", excerpt(self.0)))
    }

    /// A string's text, or a number as it is written.
    pub fn text(self) -> Result<String> {
        if self.is_string() {
            serde_json::from_str(self.0).map_err(|cause| self.unlike(&format!("valid text ({cause})")))
        } else if self.number().is_some() {
            Ok(self.0.to_owned())
        } else {
            Err(self.unlike("text"))
        }
    }

    /// What lies between the commas and colons of a list or an object.
    fn parts(self) -> Vec<Self> {
        let inner = &self.0[1..self.0.len() - 1];
        let bytes = inner.as_bytes();
        let mut parts = Vec::new();
        let mut depth = 0_usize;
        let mut start = 0;
        let mut position = 0;
        while let Some(&byte) = bytes.get(position) {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                b',' | b':' if depth == 0 => {
                    parts.push(Self(inner[start..position].trim_ascii()));
                    start = position + 1;
                }
                _ => {}
            }
            position = if byte == b'"' { string_end(bytes, position) } else { position + 1 };
        }
        parts.extend(Some(Self(inner[start..].trim_ascii())).filter(|last| !last.0.is_empty()));
        parts
    }

    pub fn items(self) -> Result<Vec<Self>> {
        if self.is_list() { Ok(self.parts()) } else { Err(self.unlike("a list")) }
    }

    /// A list's items, or else itself.
    pub fn one_or_more(self) -> Vec<Self> {
        if self.is_list() { self.parts() } else { vec![self] }
    }

    pub fn fields(self) -> Result<Fields<'a>> {
        if !self.is_object() {
            return Err(self.unlike("an object"));
        }
        let members: Result<_> =
            self.parts().chunks_exact(2).map(|member| Ok((member[0].text()?, member[1]))).collect();
        members.map(Fields)
    }

    /// Reads a value that data sets give either as it is or as a string of JSON.
    pub fn unwrapped<T>(self, read: impl FnOnce(Json<'_>) -> Result<T>) -> Result<T> {
        if self.is_string() { read(Json::parse(&self.text()?)?) } else { read(self) }
    }
}

impl<'a> Fields<'a> {
    pub fn members(&self) -> &[(String, Json<'a>)] {
        &self.0
    }

    /// Whether the key is there, even as null.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key == name)
    }

    /// Tables write a field that a row lacks as null, so that counts as absent.
    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        self.0.iter().rfind(|(key, _)| key == name).map(|&(_, value)| value).filter(|value| value.0 != "null")
    }

    pub fn first(&self, names: &[&str]) -> Option<Json<'a>> {
        names.iter().find_map(|name| self.get(name))
    }

    /// Reads a field if it is there. An error names it.
    pub fn optional<T>(&self, name: &str, read: impl FnOnce(Json<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(name).map(read).transpose().map_err(|error| error.within(name))
    }

    pub fn required<T>(&self, name: &str, read: impl FnOnce(Json<'a>) -> Result<T>) -> Result<T> {
        self.optional(name, read)?.ok_or_else(|| Error::new(format!("it has no \"{name}\"")))
    }

    /// A field's text, unless that is absent or empty.
    pub fn filled(&self, name: &str) -> Result<Option<String>> {
        Ok(self.optional(name, Json::text)?.filter(|text| !text.trim().is_empty()))
    }

    /// The first few keys, for a message.
    pub fn keys(&self) -> String {
        Vec::from_iter(self.0.iter().take(12).map(|(key, _)| excerpt(key))).join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_text() {
        let text =
            r#" {"b": [123456789012345678901234567890, -Infinity, "x\\\",]NaN", {"z": 1, "a": []}], "a": null} "#;
        let fields = Json::parse(text).unwrap().fields().unwrap();
        let items = fields.required("b", Json::items).unwrap();
        let raw = Vec::from_iter(items.iter().map(|item| item.raw()));
        assert_eq!(raw, ["123456789012345678901234567890", "-Infinity", r#""x\\\",]NaN""#, r#"{"z": 1, "a": []}"#]);
        assert_eq!(items[2].text().unwrap(), "x\\\",]NaN");
        assert!(fields.has("a") && fields.get("a").is_none());
        for broken in ["", "[1,]", "{\"a\": nan}", "\"a", "[1] 2"] {
            assert!(Json::parse(broken).is_err(), "{broken}");
        }
    }
}
