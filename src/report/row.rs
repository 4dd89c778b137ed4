//! A row of `cases.csv`, and reading them back.

use std::fs::File;
use std::io::{Read, Take};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Verdict;
use crate::corpus::{CUT, omitted};
use crate::error::fail;
use crate::text::{byte_size, digest};
use crate::{Error, Result};

pub(crate) const HEADER: &str =
    "puzzle,profile,seed,case,input,solver,verdict,score,expected,wall_ns,cpu_ns,peak_kib,start,detail\n";

const COLUMNS: usize = 14;

/// The most bytes of text in a cell; a spreadsheet's holds 32,767 characters.
pub(crate) const CELL_LIMIT: usize = 32_000;

/// Text is as it stands in the cell, so still encoded (see `text::cell`).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row<Text = String> {
    pub puzzle: Text,
    pub profile: Text,
    pub seed: Option<u64>,
    pub case: Text,
    pub input: Text,
    pub solver: Text,
    pub verdict: Verdict,
    pub score: Text,
    pub expected: Text,
    pub wall_ns: Option<u64>,
    pub cpu_ns: Option<u64>,
    pub peak_kib: Option<u64>,
    pub start: Text,
    pub detail: Text,
}

impl Row<&str> {
    /// A copy small enough that many can be kept and shown.
    pub fn abridged(&self) -> Row {
        const LIMIT: usize = 2_000;
        let short = |text: &str| cut(text, LIMIT);
        Row {
            puzzle: self.puzzle.to_owned(),
            profile: self.profile.to_owned(),
            seed: self.seed,
            case: short(self.case),
            input: if self.input.len() > LIMIT { omitted(self.input.as_bytes()) } else { self.input.to_owned() },
            solver: self.solver.to_owned(),
            verdict: self.verdict,
            score: short(self.score),
            expected: short(self.expected),
            wall_ns: self.wall_ns,
            cpu_ns: self.cpu_ns,
            peak_kib: self.peak_kib,
            start: self.start.to_owned(),
            detail: short(self.detail),
        }
    }
}

/// The text, or its start and a mark if it is longer than `limit` bytes.
pub(crate) fn cut(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let end = (0..=limit.min(1_000)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    format!("{}{CUT}{} hash {:032x}]", &text[..end], byte_size(text.len() as u64), digest(text.as_bytes()))
}

pub(crate) struct RowReader<R = Take<File>> {
    path: PathBuf,
    csv: csv::Reader<R>,
    record: csv::StringRecord,
}

impl RowReader {
    /// A run that was killed may end in half a row, which `may_be_torn` leaves unread.
    pub fn open(path: &Path, may_be_torn: bool) -> Result<Self> {
        let unreadable = |cause| Error::io("read", path, cause);
        let file = File::open(path).map_err(unreadable)?;
        let length = if may_be_torn { whole_lines(&file).map_err(unreadable)? } else { u64::MAX };
        let mut reader = Self::new(path, file.take(length));
        if reader.advance()? && !reader.record.iter().eq(HEADER.trim_end().split(',')) {
            fail!("{}: line 1: the header is not that of a report, which is {}", path.display(), HEADER.trim_end());
        }
        Ok(reader)
    }
}

impl<R: Read> RowReader<R> {
    /// Reads rows that have no header.
    pub fn new(path: &Path, rows: R) -> Self {
        let csv = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(rows);
        Self { path: path.to_owned(), csv, record: csv::StringRecord::new() }
    }

    fn advance(&mut self) -> Result<bool> {
        self.csv.read_record(&mut self.record).map_err(|cause| Error::new(cause).within(self.path.display()))
    }

    /// The bytes read so far.
    pub fn offset(&self) -> u64 {
        self.csv.position().byte()
    }

    /// An error about the row last read.
    pub fn fault(&self, cause: String) -> Error {
        let line = self.record.position().map_or(0, csv::Position::line);
        Error::new(format!("{}: line {line}: {cause}", self.path.display()))
    }

    pub fn read(&mut self) -> Result<Option<Row<&str>>> {
        if !self.advance()? {
            return Ok(None);
        }
        let columns = || HEADER.trim_end().split(',');
        let broken = |cause: String| self.fault(cause);
        if self.record.len() != COLUMNS {
            return Err(broken(format!("the row has {} cells, not {COLUMNS}", self.record.len())));
        }
        self.record.deserialize(None).map(Some).map_err(|error| match error.kind() {
            csv::ErrorKind::Deserialize { err, .. } => {
                let column = err.field().and_then(|field| columns().nth(field as usize)).unwrap_or("verdict");
                broken(format!("{column}: {}", err.kind()))
            }
            _ => broken(error.to_string()),
        })
    }
}

/// The length of the file up to its last line break.
fn whole_lines(file: &File) -> std::io::Result<u64> {
    let mut end = file.metadata()?.len();
    while end > 0 {
        let mut block = vec![0; end.min(1 << 16) as usize];
        end -= block.len() as u64;
        crate::files::read_exact_at(file, &mut block, end)?;
        if let Some(last) = memchr::memrchr(b'\n', &block) {
            return Ok(end + last as u64 + 1);
        }
    }
    Ok(0)
}
