//! The one reader of users' cases. It tells a folder, a table, JSON and a single case apart.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use super::entry::Entry;
use super::folder;
use super::header::Header;
use super::json::{JsonCases, is_json};
use super::pairs::Pair;
use super::table::Table;
use crate::error::fail;
use crate::files::GuessMarks;
use crate::files::has_extension;
use crate::text::{self, decode_marked, source_name};
use crate::{Error, Result};

const TABLE_EXTENSIONS: [&str; 4] = ["csv", "tsv", "xlsx", "xls"];

type OwnTests<'a> = dyn Fn() -> Entries + 'a;
type Entries = Box<dyn Iterator<Item = Result<Entry>> + Send>;
type Stream = Box<dyn Read + Send>;

/// What the reader needs to know of the puzzle.
pub(crate) struct Expectations<'a> {
    pub puzzle: &'a str,
    pub case_limit: usize,
    /// Whether no case holds a word, so that a line which says "input" is surely a header.
    pub cases_are_numbers: bool,
    pub is_invalid: Box<dyn Fn(&str) -> bool + 'a>,
    /// The puzzle's own tests, and the path that stands for them.
    pub own_tests: Option<(&'a Path, Box<OwnTests<'a>>)>,
}

impl Expectations<'_> {
    fn allows_empty(&self) -> bool {
        !(self.is_invalid)("")
    }
}

enum Source {
    /// With a note on what was left out.
    Files(std::vec::IntoIter<Pair>, GuessMarks, Option<String>),
    Json(Box<JsonCases<BufReader<Stream>>>),
    Table(Box<Table<BufReader<Stream>>>),
    Single(Option<Entry>),
    Own(Entries),
}

/// Yields a corpus's entries in order. A corpus without any is an error.
pub(crate) struct Reader {
    name: String,
    source: Source,
    case_limit: usize,
    has_yielded: bool,
}

impl Reader {
    /// Opens a folder, a CSV or JSON corpus, a report or its folder, or one case; `-` is standard input.
    pub fn open(expect: &Expectations<'_>, path: &Path) -> Result<Self> {
        let name = source_name(path);
        let case_limit = expect.case_limit;
        if let Some((_, tests)) = expect.own_tests.as_ref().filter(|(own, _)| *own == path) {
            return Ok(Self { name, source: Source::Own(tests()), case_limit, has_yielded: false });
        }
        let (pairs, note) = if path.is_dir() {
            let (pairs, note) = folder::list(path)?;
            if pairs.is_empty() && path.join("run.json").is_file() {
                return Self::open(expect, &path.join("cases.csv"));
            }
            (pairs, note)
        } else if let Some(pair) =
            Some(Pair::of(path)).filter(|pair| has_extension(path, &["in"]) || !pair.answers.is_empty())
        {
            (vec![pair], None)
        } else {
            return Self::from_stream(expect, path, Self::stream(path)?);
        };
        Ok(Self {
            name,
            source: Source::Files(pairs.into_iter(), GuessMarks::default(), note),
            case_limit,
            has_yielded: false,
        })
    }

    /// The bytes of a file, or of standard input for `-`.
    pub fn stream(path: &Path) -> Result<Stream> {
        if path == Path::new("-") {
            return Ok(Box::new(io::stdin()));
        }
        Ok(Box::new(File::open(path).map_err(|cause| Error::io("read", path, cause))?))
    }

    /// Reads a table, JSON or one case from `stream`, which messages call `path`.
    pub fn from_stream(expect: &Expectations<'_>, path: &Path, mut stream: Stream) -> Result<Self> {
        let name = source_name(path);
        let unreadable = |cause| Error::io("read", &name, cause);
        let mut raw = Vec::new();
        (&mut stream).take(Header::SEARCHED_BYTES).read_to_end(&mut raw).map_err(unreadable)?;
        refuse_binary(&name, &raw)?;
        let mut start = Vec::new();
        decode_marked(&raw[..]).read_to_end(&mut start).map_err(unreadable)?;
        let whole = Cursor::new(raw).chain(stream);
        // A row holds an input and its answer.
        let row_limit = crate::files::item_limit(2 * expect.case_limit);
        // Further down a file, a line that says only "input" may be part of a case that has words.
        let is_surely_a_table = expect.cases_are_numbers || has_extension(path, &TABLE_EXTENSIONS);
        let header = Header::find(&start).filter(|header| is_surely_a_table || !header.is_lone_word_below_text());
        let source = if is_json(path, &start) {
            let lines = BufReader::new(Box::new(decode_marked(whole)) as Stream);
            let is_list = start.trim_ascii_start().starts_with(b"[");
            Source::Json(Box::new(JsonCases::new(&name, lines, is_list, row_limit)?))
        } else if let Some(header) = header {
            let is_case = |text: &str| !text.is_empty() && expect.cases_are_numbers && !(expect.is_invalid)(text);
            // With no format to go by, a title is still no row of numbers.
            let is_numbers =
                |(_, text): &(usize, String)| text.contains(char::is_numeric) && !text.contains(char::is_alphabetic);
            let mut lines = header.titles.chunk_by(|(one, _), (other, _)| one == other);
            let row = lines.find(|cells| cells.len() > 1 && cells.iter().all(is_numbers)).map(|cells| &cells[0]);
            if let Some((line, _)) = header.titles.iter().find(|(_, text)| is_case(text)).or(row) {
                fail!("{name}: line {line}: a case stands above the header; move the header to the top");
            }
            let records = header.records(&name, Box::new(decode_marked(whole)) as Stream, row_limit)?;
            Source::Table(Box::new(Table::new(records, path, expect.puzzle, expect.allows_empty(), expect.case_limit)?))
        } else {
            Source::Single(single(expect, path, Box::new(whole))?)
        };
        Ok(Self { name, source, case_limit: expect.case_limit, has_yielded: false })
    }

    /// Says what was read and left out; complete once the last entry is read.
    pub fn note(&self) -> Option<String> {
        match &self.source {
            Source::Files(.., note) => note.clone(),
            Source::Table(table) => table.note(),
            Source::Json(cases) => cases.note(),
            Source::Single(_) | Source::Own(_) => None,
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        let (entry, absence) = match &mut self.source {
            Source::Files(pairs, marks, _) => {
                (pairs.next().map(|pair| folder::read(pair, marks, self.case_limit)), "it holds no .in file")
            }
            Source::Json(cases) => (cases.next().transpose(), "it holds no object"),
            Source::Table(table) => (table.next().transpose(), "no row follows the header"),
            Source::Own(tests) => (tests.next(), "it has no tests"),
            Source::Single(entry) => (entry.take().map(Ok), "it is empty"),
        };
        let is_first = !std::mem::replace(&mut self.has_yielded, true);
        entry.or_else(|| is_first.then(|| Err(Error::new(format!("{}: no cases: {absence}", self.name)))))
    }
}

fn refuse_binary(name: &str, start: &[u8]) -> Result<()> {
    match start {
        [b'P', b'K', 3, 4, ..] => {
            fail!("{name}: an .xlsx workbook or a zip archive, not text; save it as CSV, or unpack it")
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => fail!("{name}: an .xls workbook, not text; save it as CSV"),
        [0x1f, 0x8b, ..] => fail!("{name}: compressed with gzip, not text; unpack it"),
        [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            fail!("{name}: UTF-16 with no byte order mark, or not text; save it as UTF-8")
        }
        _ => Ok(()),
    }
}

/// A file with no header is one case, or nothing if it is blank.
fn single(expect: &Expectations<'_>, path: &Path, stream: Stream) -> Result<Option<Entry>> {
    let name = source_name(path);
    let input = text::read_limited(stream, &name, expect.case_limit)?;
    if text::decode(&input).trim().is_empty() {
        return Ok(None);
    }
    let stem = path.file_stem().filter(|&stem| stem != "-").map_or("1".into(), |stem| stem.to_string_lossy());
    let entry = Entry::new(stem, name.clone(), input, None);
    // Where any text is a case, a table would pass for one.
    if has_extension(path, &TABLE_EXTENSIONS) && (expect.allows_empty() || (expect.is_invalid)(&entry.text())) {
        fail!("{name}: line 1: no header with an input column; a corpus begins with a line such as case,input,answer");
    }
    Ok(Some(entry))
}

/// Reads one case as a judge sends it, from a file or from standard input for `-`.
pub(crate) fn read_one(path: &Path, limit: usize) -> Result<Entry> {
    let name = source_name(path);
    let input = text::read_bytes(path, limit)?;
    refuse_binary(&name, &input)?;
    Ok(Entry::new("", name, input, None))
}
