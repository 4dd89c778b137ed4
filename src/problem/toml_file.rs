//! A TOML file whose errors give the line and column of the value that they are about.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::format::Origin;
use crate::text::{excerpt, is_unsafe, suggestion};
use crate::{Error, Result};

pub(super) type Value<'t> = Spanned<DeValue<'t>>;

pub(super) struct TomlFile<'t> {
    table: DeTable<'t>,
    pub origin: Origin,
    text: &'t str,
    /// Where its relative paths begin.
    pub folder: &'t Path,
}

/// The values of a list, or else the one value.
pub(super) fn elements<'v, 't>(value: &'v Value<'t>) -> &'v [Value<'t>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list)
}

impl<'t> TomlFile<'t> {
    /// TOML allows neither a lone CR nor the no-break spaces of text that was pasted from a web page.
    pub fn tidy(text: &str) -> String {
        text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ")
    }

    /// Any key but these `keys` is an error.
    pub fn parse(path: &'t Path, text: &'t str, keys: &[&str]) -> Result<Self> {
        let origin = Origin::of(&path.display().to_string(), text);
        let table = DeTable::parse(text).map_err(|error| {
            let advice = "write key = \"text\" once for each key, with input between \"\"\" and \"\"\"";
            let message = format!("not TOML: {}; {advice}", error.message().trim());
            origin.error(error.span().map_or(0, |span| span.start), message)
        })?;
        let unknown = table.get_ref().keys().filter(|key| !keys.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let (known, hint) = (keys.join(", "), suggestion(&key.get_ref().to_lowercase(), keys.iter().copied()));
            let message = format!("unknown key \"{}\" (there are {known}){hint}", excerpt(key.get_ref().as_ref()));
            return Err(origin.error(key.span().start, message));
        }
        Ok(Self { table: table.into_inner(), origin, text, folder: path.parent().unwrap_or(Path::new("")) })
    }

    pub fn get(&self, key: &str) -> Option<&Value<'t>> {
        self.table.get(key)
    }

    pub fn error(&self, value: &Value<'_>, message: impl Display) -> Error {
        self.origin.error(value.span().start, message)
    }

    pub fn string<'v>(&self, key: &str, value: &'v Value<'_>) -> Result<&'v str> {
        value.get_ref().as_str().ok_or_else(|| {
            let example = match key {
                "time_limit" | "reference_time_limit" => "\"2s\"",
                "memory_limit" => "\"512MB\"",
                _ => "\"...\"",
            };
            self.error(value, format!("{key} must be text in quotes, as in {key} = {example}"))
        })
    }

    pub fn read<T>(&self, key: &str, convert: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        convert(self.string(key, value)?).map(Some).map_err(|error| self.error(value, error))
    }

    pub fn path<'v>(&self, key: &str, value: &'v Value<'_>) -> Result<&'v str> {
        self.checked_path(self.string(key, value)?, value)
    }

    fn checked_path<'v>(&self, path: &'v str, value: &Value<'_>) -> Result<&'v str> {
        if path.chars().any(is_unsafe) {
            return Err(self.error(value, "this path has a control character; write / between folders, not \\"));
        }
        Ok(path)
    }

    /// The entries of a table whose keys are paths, in the file's order.
    pub fn entries(&self, key: &str, example: &str) -> Result<Vec<(&str, &Value<'t>)>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let message = || self.error(value, format!("write [{key}] on a line, and below it lines such as {example}"));
        let mut entries = Vec::from_iter(value.get_ref().as_table().ok_or_else(message)?);
        entries.sort_by_key(|(path, _)| path.span().start);
        entries.into_iter().map(|(path, value)| Ok((self.checked_path(path.get_ref(), value)?, value))).collect()
    }

    /// Where in the file each byte of this value's `string` stands.
    pub fn origin_of(&self, value: &Value<'_>, string: &str) -> Origin {
        let Origin { name, places, .. } = &self.origin;
        let offsets = raw_offsets(self.text, value.span(), string).into_iter();
        let places = offsets.map(|at| places[at.min(places.len() - 1)]).collect();
        Origin { name: name.clone(), places, is_flag: false }
    }
}

/// Where in the file each byte of a string stands, and its end. Escapes make the two differ.
fn raw_offsets(file: &str, span: Range<usize>, decoded: &str) -> Vec<usize> {
    let raw = &file[span.clone()];
    let has_escapes = raw.starts_with('"');
    let mut rest = match raw.strip_prefix("\"\"\"").or_else(|| raw.strip_prefix("'''")) {
        Some(rest) => rest.strip_prefix('\n').unwrap_or(rest),
        None => &raw[1..],
    };
    let mut offsets = Vec::with_capacity(decoded.len() + 1);
    for character in decoded.chars() {
        while let Some(after) =
            rest.strip_prefix('\\').filter(|after| has_escapes && after.starts_with([' ', '\t', '\n']))
        {
            rest = after.trim_start_matches([' ', '\t', '\n']);
        }
        offsets.resize(offsets.len() + character.len_utf8(), span.end - rest.len());
        let width = match rest.as_bytes() {
            [b'\\', b'U', ..] if has_escapes => 10,
            [b'\\', b'u', ..] if has_escapes => 6,
            [b'\\', b'x', ..] if has_escapes => 4,
            [b'\\', ..] if has_escapes => 2,
            _ => character.len_utf8(),
        };
        rest = rest.get(width..).unwrap_or_default();
    }
    offsets.push(span.end - rest.len());
    offsets
}
