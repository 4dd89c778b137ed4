//! Reads a corpus in CSV, however a spreadsheet saved it, or a report's `cases.csv`.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::entry::{Entry, Location, Origin, Stored};
use super::reader::{Expectations, Stream};
use super::records::{Fault, Record, Records};
use crate::text::{cell, count, decode_unmarked, evident_encoding, excerpt};
use crate::{Error, Result};

/// The header must be among this many lines.
const TITLE_LINES: usize = 50;

const LIKELY_ANSWERS: [&str; 9] = ["output", "out", "ans", "answers", "result", "score", "정답", "출력", "답"];

/// The header line, and what lies above it.
pub(crate) struct Header {
    /// The byte at which it begins, once decoded from any marked encoding.
    offset: usize,
    encoding: Option<&'static Encoding>,
    pub line: usize,
    pub delimiter: Option<u8>,
    /// The cells of the lines above, with their line numbers.
    pub titles: Vec<(usize, String)>,
}

fn column_name(bytes: &[u8]) -> String {
    decode_unmarked(bytes).trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}')).to_lowercase()
}

impl Header {
    /// How much of a file is searched for it.
    pub const SEARCHED_BYTES: u64 = 64 << 10;

    /// The whole file from this header on, decoded.
    pub fn rows(&self, whole: Stream) -> io::Result<Stream> {
        let mut decoded: Stream = match self.encoding {
            Some(_) => Box::new(DecodeReaderBytesBuilder::new().encoding(self.encoding).strip_bom(true).build(whole)),
            None => whole,
        };
        io::copy(&mut (&mut decoded).take(self.offset as u64), &mut io::sink())?;
        Ok(decoded)
    }

    pub fn is_lone_word_below_text(&self) -> bool {
        self.delimiter.is_none() && self.titles.iter().any(|(_, text)| !text.is_empty())
    }

    /// Looks for a line with an `input` column at the start of a file.
    pub fn find(start: &[u8]) -> Option<Self> {
        let encoding = evident_encoding(start);
        let decoded = encoding.map(|encoding| encoding.decode(start).0);
        let start = decoded.as_deref().map_or(start, str::as_bytes);
        let (mut delimiters, mut titles, mut offset) = (b",;\t|".to_vec(), Vec::new(), 0);
        for line in 1..=TITLE_LINES {
            let rest = start.get(offset..)?;
            let text = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
            let cells = |delimiter: u8| text.split(move |&byte| byte == delimiter);
            let has_input = |&delimiter: &u8| cells(delimiter).any(|cell| column_name(cell) == "input");
            if let Some(delimiter) = delimiters.iter().copied().filter(has_input).max_by_key(|&by| cells(by).count()) {
                return Some(Self {
                    offset,
                    encoding,
                    line,
                    delimiter: text.contains(&delimiter).then_some(delimiter),
                    titles,
                });
            }
            match text.strip_prefix(b"\"").unwrap_or(text) {
                [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', chosen, ..] => delimiters = vec![*chosen],
                _ => titles.extend(text.split(|byte| delimiters.contains(byte)).map(|cell| (line, column_name(cell)))),
            }
            offset += text.len() + if rest[text.len()..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        None
    }
}

struct Columns {
    input: usize,
    case: Option<usize>,
    answer: Option<usize>,
    /// A column that is not read, though its name suggests answers.
    likely_answer: Option<String>,
    /// `puzzle`, `profile` and `seed`, in a report.
    report: Option<[usize; 3]>,
    /// A row has cells up to the last named column, and no text past the header's end.
    named: usize,
    width: usize,
}

impl Columns {
    fn of(header: &Record) -> Result<Self, String> {
        let names: Vec<String> = (0..header.len()).map(|index| column_name(header.cell(index))).collect();
        let find = |wanted: &[&str]| {
            let mut found = (0..names.len()).filter(|&index| wanted.contains(&names[index].as_str()));
            match (found.next(), found.next()) {
                (Some(a), Some(b)) => {
                    Err(format!("columns {} and {} could both be the {}; rename one", a + 1, b + 1, wanted[0]))
                }
                (only, _) => Ok(only),
            }
        };
        let first = |name: &str| names.iter().position(|found| found == name);
        Ok(Self {
            input: find(&["input"])?.ok_or("the header has no input column")?,
            case: find(&["case"])?,
            answer: find(&["answer", "expected"])?,
            likely_answer: names.iter().find(|name| LIKELY_ANSWERS.contains(&name.as_str())).cloned(),
            report: first("verdict").and_then(|_| Some([first("puzzle")?, first("profile")?, first("seed")?])),
            named: names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
            width: names.len(),
        })
    }
}

pub(super) struct Table<R> {
    file: Arc<str>,
    records: Records<R>,
    record: Record,
    columns: Columns,
    puzzle: String,
    cases: u64,
    /// A report has a row for each solver, and the case counts once.
    last_in_report: Option<(Stored, Vec<u8>)>,
    /// A report's rows for another puzzle: how many, and the first one's line and puzzle.
    foreign: Option<(u64, usize, String)>,
}

impl<R: BufRead> Table<R> {
    /// `source` begins at the header.
    pub fn new(file: Arc<str>, source: R, header: &Header, expect: &Expectations<'_>) -> Result<Self> {
        let mut records = Records::new(source, header.delimiter, header.line, 2 * expect.case_limit);
        let mut record = Record::default();
        records.read(&mut record).map_err(|fault| describe(&file, fault))?;
        let columns =
            Columns::of(&record).map_err(|cause| describe(&file, Fault::Broken { line: header.line, cause }))?;
        let puzzle = cell::encode(expect.puzzle.as_bytes());
        Ok(Self { file, records, record, columns, puzzle, cases: 0, last_in_report: None, foreign: None })
    }

    pub fn next(&mut self) -> Result<Option<Entry>> {
        while self.records.read(&mut self.record).map_err(|fault| describe(&self.file, fault))? {
            let line = self.record.line;
            if let Some(entry) = self.entry().map_err(|cause| describe(&self.file, Fault::Broken { line, cause }))? {
                self.cases += 1;
                return Ok(Some(entry));
            }
        }
        match &self.foreign {
            Some((_, line, other)) if self.cases == 0 => {
                let cause = format!("this is a report on {other}; it has no row for {}", self.puzzle);
                Err(describe(&self.file, Fault::Broken { line: *line, cause }))
            }
            _ => Ok(None),
        }
    }

    /// Says which rows or likely answers were passed over.
    pub fn note(&self) -> Option<String> {
        if let (None, Some(name)) = (self.columns.answer, &self.columns.likely_answer) {
            return Some(format!(
                "{}: the column \"{name}\" is not read; if it holds the answers, call it \"answer\"",
                self.file
            ));
        }
        let (rows, _, other) = self.foreign.as_ref()?;
        Some(format!("{}: left out {} for another puzzle ({other})", self.file, count(*rows, "row")))
    }

    fn entry(&mut self) -> Result<Option<Entry>, String> {
        let (record, columns) = (&self.record, &self.columns);
        if record.len() < columns.named {
            return Err(format!(
                "the row is short: {} where the header has {}",
                count(record.len() as u64, "cell"),
                columns.named
            ));
        }
        let text = |column: usize| decode_unmarked(record.cell(column));
        if let Some(extra) = (columns.width..record.len()).find(|&column| !text(column).trim().is_empty()) {
            let (shown, width) = (excerpt(&*text(extra)), columns.width);
            return Err(format!(
                "\"{shown}\" is past the header's {width} columns; quote a cell that holds the delimiter"
            ));
        }
        let filled = |column: Option<usize>| column.map(text).filter(|text| !text.trim().is_empty());
        let answer = filled(columns.answer).map(|text| cell::decode(&text).into_owned());
        let Some(input) = filled(Some(columns.input)).map(|text| cell::decode(&text).into_owned()) else {
            return Err(if answer.is_some() { "an answer with no input" } else { "the row has no input" }.to_owned());
        };
        let name =
            filled(columns.case).map_or_else(|| (self.cases + 1).to_string(), |name| cell::decode_text(name.trim()));
        let mut stored = Stored { name, origin: None };
        if let Some([puzzle, profile, seed]) = columns.report {
            if text(puzzle).trim() != self.puzzle {
                self.foreign.get_or_insert_with(|| (0, record.line, excerpt(&*text(puzzle)))).0 += 1;
                return Ok(None);
            }
            let origin = filled(Some(profile)).zip(text(seed).trim().parse().ok());
            stored.origin = origin.map(|(profile, seed)| Origin { profile: cell::decode_text(&profile), seed });
            let this = Some((stored.clone(), input.clone()));
            if std::mem::replace(&mut self.last_in_report, this) == self.last_in_report {
                return Ok(None);
            }
        }
        let location =
            Location::Row { file: Arc::clone(&self.file), line: record.line, in_report: columns.report.is_some() };
        Ok(Some(Entry { stored, location, input, answer }))
    }
}

fn describe(file: &str, fault: Fault) -> Error {
    match fault {
        Fault::Broken { line, cause } => Error::new(format!("{file}: line {line}: {cause}")),
        Fault::Unreadable(cause) => Error::io("read", file, cause),
    }
}
