//! The one reader of users' cases. It tells a folder, a table and a single case apart.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::entry::{Entry, Home, Item, Stored};
use super::folder::{self, Pair, has_extension};
use super::table::{Header, Table};
use crate::error::{Kind, fail};
use crate::text::{self, source_name};
use crate::{Error, Puzzle, Result};

/// How much of a file is searched for a header.
const START_BYTES: u64 = 64 << 10;

const TABLE_EXTENSIONS: [&str; 4] = ["csv", "tsv", "xlsx", "xls"];

/// The most cases and bytes that [`read_all`] holds.
const HELD_CASES: usize = 1_000_000;
const HELD_BYTES: usize = 2 << 30;

type Stream = Box<dyn Read + Send>;

/// What the reader needs to know of the puzzle.
pub(super) struct Expectations {
    pub puzzle: String,
    pub case_limit: usize,
}

enum Source {
    Files(std::vec::IntoIter<Pair>),
    Table(Box<Table<BufReader<Stream>>>),
    Single(Option<Entry>),
}

/// Yields a corpus's entries in order. A corpus without any is an error.
pub(crate) struct Reader {
    name: String,
    source: Source,
    case_limit: usize,
    has_yielded: bool,
}

impl Reader {
    /// Opens a folder, a CSV corpus, a report or its folder, or one case; `-` is standard input.
    pub fn open<P: Puzzle>(puzzle: &P, path: &Path) -> Result<Self> {
        let (name, case_limit) = (source_name(path), puzzle.extras().case_limit());
        let pairs = if path.is_dir() {
            let pairs = folder::list(path)?;
            if pairs.is_empty() && path.join("run.json").is_file() {
                return Self::open(puzzle, &path.join("cases.csv"));
            }
            pairs
        } else if has_extension(path, &["in"]) {
            vec![Pair::of(path)]
        } else {
            return Self::from_stream(puzzle, path, Self::stream(path)?);
        };
        Ok(Self { name, source: Source::Files(pairs.into_iter()), case_limit, has_yielded: false })
    }

    /// The bytes of a file, or of standard input for `-`.
    pub fn stream(path: &Path) -> Result<Stream> {
        if path == Path::new("-") {
            return Ok(Box::new(io::stdin()));
        }
        Ok(Box::new(File::open(path).map_err(|cause| Error::io("read", path, cause))?))
    }

    /// Reads a table or one case from `stream`, which messages call `path`.
    pub fn from_stream<P: Puzzle>(puzzle: &P, path: &Path, mut stream: Stream) -> Result<Self> {
        let expect = Expectations { puzzle: puzzle.name().to_owned(), case_limit: puzzle.extras().case_limit() };
        let name = source_name(path);
        let mut start = Vec::new();
        (&mut stream).take(START_BYTES).read_to_end(&mut start).map_err(|cause| Error::io("read", &name, cause))?;
        refuse_binary(&name, &start)?;
        let encoding = text::evident_encoding(&start);
        let decoded =
            encoding.map_or(start.as_slice().into(), |encoding| encoding.decode(&start).0.as_bytes().to_vec());
        // Further down a file, a line that says only "input" may be part of a case that has words.
        let is_surely_a_table = puzzle.extras().integer_answers() || has_extension(path, &TABLE_EXTENSIONS);
        let header = Header::find(&decoded).filter(|header| is_surely_a_table || !header.is_lone_word_below_text());
        let whole: Stream = Box::new(Cursor::new(start).chain(stream));
        let source = if let Some(header) = header {
            let is_case =
                |text: &str| !text.is_empty() && puzzle.extras().integer_answers() && puzzle.parse(text).is_ok();
            if let Some((line, _)) = header.titles.iter().find(|(_, text)| is_case(text)) {
                fail!("{name}: line {line}: a case stands above the header; move the header to the top");
            }
            let mut decoded: Stream = match encoding {
                Some(_) => Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).strip_bom(true).build(whole)),
                None => whole,
            };
            let titles = &mut (&mut decoded).take(header.offset as u64);
            io::copy(titles, &mut io::sink()).map_err(|cause| Error::io("read", &name, cause))?;
            let rows = BufReader::with_capacity(START_BYTES as usize, decoded);
            Source::Table(Box::new(Table::new(name.as_str().into(), rows, &header, &expect)?))
        } else {
            Source::Single(single(puzzle, path, whole)?)
        };
        Ok(Self { name, source, case_limit: expect.case_limit, has_yielded: false })
    }

    /// Says what was read and left out; complete once the last entry is read.
    pub fn note(&self) -> Option<String> {
        if let Source::Table(table) = &self.source { table.note() } else { None }
    }
}

impl Iterator for Reader {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        let (entry, absence) = match &mut self.source {
            Source::Files(pairs) => (pairs.next().map(|pair| pair.read(self.case_limit)), "it holds no .in file"),
            Source::Table(table) => (table.next().transpose(), "no row follows the header"),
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
        _ => Ok(()),
    }
}

/// A file with no header is one case, or nothing if it is blank.
fn single<P: Puzzle>(puzzle: &P, path: &Path, stream: Stream) -> Result<Option<Entry>> {
    let name = source_name(path);
    let input = text::read_limited(stream, &name, puzzle.extras().case_limit())?;
    if text::decode(&input).trim().is_empty() {
        return Ok(None);
    }
    let stem = path.file_stem().filter(|&stem| stem != "-").map_or("1".into(), |stem| stem.to_string_lossy());
    let stored = Stored { name: stem.into_owned(), origin: None };
    let entry = Entry { stored, home: Home::Files { input: name.clone(), answer: None }, input, answer: None };
    let is_invalid = || entry.load(puzzle).is_err_and(|error| error.kind() == Kind::InvalidCase);
    if has_extension(path, &TABLE_EXTENSIONS) && is_invalid() {
        fail!("{name}: line 1: no header with an input column; a corpus begins with a line such as case,input,answer");
    }
    Ok(Some(entry))
}

/// Reads one case as a judge sends it, from a file or from standard input for `-`.
pub(crate) fn read_case<P: Puzzle>(puzzle: &P, path: &Path) -> Result<P::Case> {
    let (name, input) = (source_name(path), text::read_bytes(path, puzzle.extras().case_limit())?);
    refuse_binary(&name, &input)?;
    let (stored, home) = (Stored { name: String::new(), origin: None }, Home::Files { input: name, answer: None });
    Entry { stored, home, input, answer: None }.case(puzzle)
}

type Items<P> = Vec<Item<<P as Puzzle>::Case>>;

/// Every case of a corpus, and what [`Reader::note`] has to say.
pub(crate) fn read_all<P: Puzzle>(puzzle: &P, path: &Path) -> Result<(Items<P>, Option<String>)> {
    let mut reader = Reader::open(puzzle, path)?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    for entry in &mut reader {
        let entry = entry?;
        bytes += entry.size();
        if items.len() == HELD_CASES || bytes > HELD_BYTES {
            let (cases, size) = (text::count(HELD_CASES as u64, "case"), text::byte_size(HELD_BYTES as u64));
            fail!("{}: past the limit of {cases} and {size} for this command; `run` takes more", entry.location());
        }
        items.push(entry.load(puzzle)?);
    }
    Ok((items, reader.note()))
}
