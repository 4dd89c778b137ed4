//! The loader for a puzzle file.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Checker, Comparison, Generator, Problem, Role, Settings, Submission, Tool, USUAL_LIMITS};
use crate::exec::{Target, parse_memory, parse_time};
use crate::format::{Format, MAX_CASE_BYTES, Origin, invariants};
use crate::text::{decode, excerpt, is_unsafe, read_text, suggestion};
use crate::{Error, Limits, Result, Verdict};

pub(crate) const FILE_NAME: &str = "puzzle.toml";
const MAX_FILE_BYTES: usize = 256 << 10;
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

/// Reads a puzzle file, or the `puzzle.toml` in a folder.
pub(super) fn load(path: &Path, settings: &Settings) -> Result<Problem<'static>> {
    let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
    parse(&file, &read_text(&file, MAX_FILE_BYTES)?, MAX_CASE_BYTES, settings)
}

/// For the fuzzer: any bytes give a problem, or an error with a line and a column.
pub(crate) fn parse_any(bytes: &[u8]) -> Result<(), String> {
    match parse(Path::new(FILE_NAME), &decode(bytes), invariants::FUZZ_CASE_BYTES, &Settings::default()) {
        Err(error) if !error.cause().starts_with("puzzle.toml: line ") => {
            Err(format!("an error has no place: {error}"))
        }
        _ => Ok(()),
    }
}

/// Touches none of the programs that the text names.
fn parse(path: &Path, text: &str, case_bytes: usize, settings: &Settings) -> Result<Problem<'static>> {
    // TOML allows neither a lone CR nor the no-break spaces of text that was pasted from a web page.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let origin = Origin::of(&path.display().to_string(), &text);
    let table = DeTable::parse(&text).map_err(|error| {
        let advice = "write key = \"text\" once for each key, with input between \"\"\" and \"\"\"";
        origin
            .error(error.span().map_or(0, |span| span.start), format!("not TOML: {}; {advice}", error.message().trim()))
    })?;
    let file = File { table: table.into_inner(), origin, text: &text, folder: path.parent().unwrap_or(Path::new("")) };
    file.refuse_unknown_keys()?;

    let name = file.read("name", check_name)?.ok_or_else(|| file.lacks("name", "name = \"range-sum\""))?;
    let time = file.read("time_limit", parse_time)?.unwrap_or(USUAL_LIMITS.time);
    let limits = Limits::new(time, file.read("memory_limit", parse_memory)?.unwrap_or(USUAL_LIMITS.memory_bytes));
    let tool = |role| file.tool(role, limits, settings);
    let (format, generator, checker) = (file.format(case_bytes)?, tool(Role::Generator)?, tool(Role::Checker)?);
    if format.is_none() && generator.is_none() {
        return Err(file.lacks("input", "input = \"n:1..100\", or name a generator"));
    }
    let comparison = file.read("compare", |text| match checker {
        Some(_) => Err(Error::new("the checker judges all output; remove either compare or checker")),
        None => text.parse(),
    })?;
    let mut problem = Problem {
        about: "defined by a puzzle file",
        limits,
        format,
        generator: generator.map(Generator::plain),
        validators: Vec::from_iter(tool(Role::Validator)?),
        checker: match checker {
            Some(checker) => Checker::Program(Box::new(checker)),
            None => Checker::Compare(comparison.unwrap_or(Comparison::TOKENS)),
        },
        submissions: file.wrong()?,
        ..Problem::named(name)
    };
    let reference_time = file.read("reference_time_limit", parse_time)?;
    if let Some(mut reference) = tool(Role::Reference)? {
        reference.limits.time = reference_time.unwrap_or(reference.limits.time);
        problem.set_reference(reference);
    }
    Ok(problem)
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
    /// Where its relative paths begin.
    folder: &'t Path,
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

    fn path<'v>(&self, key: &str, value: &'v Spanned<DeValue<'_>>) -> Result<&'v str> {
        let path = self.string(key, value)?;
        if path.chars().any(is_unsafe) {
            let message = "this path has a control character; write / between folders, not \\";
            return Err(self.origin.error(value.span().start, message));
        }
        Ok(path)
    }

    fn tool(&self, role: Role, limits: Limits, settings: &Settings) -> Result<Option<Tool>> {
        let key = role.as_str();
        let Some(value) = self.table.get(key) else { return Ok(None) };
        let path = self.path(key, value)?;
        let missing = format!("the {key} \"{path}\" is not a file; give its path from the puzzle file's folder");
        let mut tool = Tool::new(role, self.folder.join(path), limits, &settings.toolchain);
        tool.if_missing = Some(self.origin.error(value.span().start, missing));
        Ok(Some(tool))
    }

    fn wrong(&self) -> Result<Vec<Submission>> {
        let Some(value) = self.table.get("wrong") else { return Ok(Vec::new()) };
        let submission = |value| {
            let name = self.path("wrong", value)?.to_owned();
            let verdicts = Verdict::ALL.into_iter().filter(|&verdict| verdict.is_failure() && verdict != Verdict::Ce);
            Ok(Submission {
                target: Target::File(self.folder.join(&name)),
                name,
                verdicts: verdicts.collect(),
                tolerated: Vec::new(),
            })
        };
        value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list).iter().map(submission).collect()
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

#[cfg(test)]
mod tests {
    use crate::Rng;

    #[test]
    fn a_damaged_puzzle_file_gives_a_puzzle_or_a_placed_error() {
        let sample = include_bytes!("../../examples/puzzles/range-sum/puzzle.toml");
        for seed in 0..3000 {
            let (mut rng, mut bytes) = (Rng::new("test", seed, 0), sample.to_vec());
            for _ in 0..=rng.below(4) {
                bytes[rng.index(sample.len())] = rng.pick(b"\"'\\\n\r\t =[]#.u0\xc3\xff");
            }
            assert_eq!(super::parse_any(&bytes), Ok(()), "seed {seed}");
        }
    }
}
