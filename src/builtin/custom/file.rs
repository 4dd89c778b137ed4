//! Reads the TOML of a puzzle file. Nothing here touches the programs that it names.

use std::ops::Range;
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::compare::Comparison;
use crate::format::{Format, Origin};
use crate::judge::{parse_memory, parse_time};
use crate::text::{excerpt, is_unsafe, suggestion};
use crate::{Error, Limits, Result};

const KEYS: [&str; 11] = [
    "name",
    "reference",
    "input",
    "time_limit",
    "memory_limit",
    "reference_time_limit",
    "compare",
    "checker",
    "validator",
    "generator",
    "wrong",
];
pub(super) const USUAL_LIMITS: Limits = Limits::new(Duration::from_secs(2), 512 << 20);

pub(super) struct Definition {
    pub name: String,
    pub format: Option<Format>,
    pub limits: Limits,
    pub reference_time: Option<Duration>,
    pub comparison: Comparison,
    pub reference: Mentioned,
    pub checker: Option<Mentioned>,
    pub validator: Option<Mentioned>,
    pub generator: Option<Mentioned>,
    pub wrong: Vec<Mentioned>,
}

/// A program that the file names.
pub(super) struct Mentioned {
    pub path: String,
    /// What to say if it is needed and not there.
    pub if_missing: Error,
}

/// `name` is the file's, for errors.
pub(super) fn parse(name: &str, text: &str, case_bytes: usize) -> Result<Definition> {
    // TOML allows neither a lone CR nor the no-break spaces of text that was pasted from a web page.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let origin = Origin::of(name, &text);
    let table = DeTable::parse(&text).map_err(|error| {
        let advice = "write key = \"text\" once for each key, with input between \"\"\" and \"\"\"";
        origin
            .error(error.span().map_or(0, |span| span.start), format!("not TOML: {}; {advice}", error.message().trim()))
    })?;
    let file = File { table: table.into_inner(), origin, text: &text };
    file.refuse_unknown_keys()?;

    let name = file.read("name", check_name)?.ok_or_else(|| file.lacks("name", "name = \"range-sum\""))?;
    let reference = file.program("reference")?.ok_or_else(|| file.lacks("reference", "reference = \"brute.py\""))?;
    let (format, generator, checker) = (file.format(case_bytes)?, file.program("generator")?, file.program("checker")?);
    if format.is_none() && generator.is_none() {
        return Err(file.lacks("input", "input = \"n:1..100\", or name a generator"));
    }
    let comparison = file.read("compare", |text| match checker {
        Some(_) => Err(Error::new("the checker judges all output; remove either compare or checker")),
        None => text.parse(),
    })?;
    let time = file.read("time_limit", parse_time)?.unwrap_or(USUAL_LIMITS.time);
    Ok(Definition {
        name,
        format,
        limits: Limits::new(time, file.read("memory_limit", parse_memory)?.unwrap_or(USUAL_LIMITS.memory_bytes)),
        reference_time: file.read("reference_time_limit", parse_time)?,
        comparison: comparison.unwrap_or(Comparison::Tokens),
        reference,
        checker,
        validator: file.program("validator")?,
        generator,
        wrong: file.wrong()?,
    })
}

/// The name goes into reports and into the names of files.
fn check_name(name: &str) -> Result<String> {
    let is_plain = !name.starts_with('.') && !name.chars().any(|character| is_unsafe(character) || character == '/');
    if is_plain && (1..=100).contains(&name.trim().len()) {
        return Ok(name.trim().to_owned());
    }
    Err(Error::new("a name has 1 to 100 bytes, with no / and no dot at its start, as in \"range-sum\""))
}

struct File<'t> {
    table: DeTable<'t>,
    origin: Origin,
    text: &'t str,
}

impl File<'_> {
    fn refuse_unknown_keys(&self) -> Result<()> {
        let unknown = self.table.keys().filter(|key| !KEYS.contains(&key.get_ref().as_ref()));
        unknown.min_by_key(|key| key.span().start).map_or(Ok(()), |key| {
            let (known, hint) = (KEYS.join(", "), suggestion(&key.get_ref().to_lowercase(), KEYS));
            let message = format!("unknown key \"{}\" (there are {known}){hint}", excerpt(key.get_ref().as_ref()));
            Err(self.origin.error(key.span().start, message))
        })
    }

    fn lacks(&self, key: &str, example: &str) -> Error {
        self.origin.error(0, format!("the key {key} is missing; add a line such as {example}"))
    }

    fn string<'v>(&self, key: &str, value: &'v Spanned<DeValue<'_>>) -> Result<&'v str> {
        value.get_ref().as_str().ok_or_else(|| {
            let example = match key {
                "time_limit" | "reference_time_limit" => "\"2s\"",
                "memory_limit" => "\"512MB\"",
                _ => "\"...\"",
            };
            self.origin.error(value.span().start, format!("{key} must be text in quotes, as in {key} = {example}"))
        })
    }

    fn read<T>(&self, key: &str, convert: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = self.table.get(key) else { return Ok(None) };
        convert(self.string(key, value)?).map(Some).map_err(|error| self.origin.error(value.span().start, error))
    }

    fn program(&self, key: &str) -> Result<Option<Mentioned>> {
        self.table.get(key).map(|value| self.mentioned(key, value)).transpose()
    }

    fn mentioned(&self, key: &str, value: &Spanned<DeValue<'_>>) -> Result<Mentioned> {
        let (path, at) = (self.string(key, value)?, value.span().start);
        if path.chars().any(is_unsafe) {
            return Err(self.origin.error(at, "this path has a control character; write / between folders, not \\"));
        }
        let missing = format!("the {key} \"{path}\" is not a file; give its path from the puzzle file's folder");
        Ok(Mentioned { path: path.to_owned(), if_missing: self.origin.error(at, missing) })
    }

    fn wrong(&self) -> Result<Vec<Mentioned>> {
        match self.table.get("wrong") {
            None => Ok(Vec::new()),
            Some(value) => match value.get_ref().as_array() {
                Some(programs) => programs.iter().map(|program| self.mentioned("wrong", program)).collect(),
                None => Ok(vec![self.mentioned("wrong", value)?]),
            },
        }
    }

    fn format(&self, case_bytes: usize) -> Result<Option<Format>> {
        let Some(value) = self.table.get("input") else { return Ok(None) };
        let description = self.string("input", value)?;
        let last = self.origin.places.len() - 1;
        let places =
            raw_offsets(self.text, value.span(), description).into_iter().map(|at| self.origin.places[at.min(last)]);
        Format::compile(
            description,
            Origin { name: self.origin.name.clone(), places: places.collect() },
            &[],
            case_bytes,
        )
        .map(Some)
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
