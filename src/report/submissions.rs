//! A row of `submissions.csv`, and reading them back by column name.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::corpus::{Record, Records};
use crate::error::fail;
use crate::text::{cell, decode_marked, excerpt};
use crate::{Conclusion, Error, Result, Verdict};

const COLUMNS: [&str; 15] = [
    "problem",
    "author",
    "submission",
    "language",
    "verdict",
    "passed",
    "tests",
    "points",
    "cpu_ns",
    "peak_kib",
    "failed_test",
    "detail",
    "counterexample",
    "conclusion",
    "stress_detail",
];
/// The rest are those of `--stress`.
const USUAL_COLUMNS: usize = 12;
/// Many times what the cells of a row can hold.
const ROW_LIMIT: usize = 16 << 20;
const START_BYTES: u64 = 256;

/// What became of a submission.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    Judged(Verdict),
    /// The author's folder is empty.
    Missing,
    /// A file that is no program for any problem.
    Unrecognised,
    /// Its row, its problem or its toolchain is at fault.
    #[default]
    Error,
}

impl Standing {
    pub const ACCEPTED: Self = Self::Judged(Verdict::Ac);

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Judged(verdict) => verdict.as_str(),
            Self::Missing => "MISSING",
            Self::Unrecognised => "UNRECOGNISED",
            Self::Error => "ERROR",
        }
    }

    fn named(text: &str) -> Option<Self> {
        let others = [Self::Missing, Self::Unrecognised, Self::Error];
        let other = others.into_iter().find(|standing| standing.as_str().eq_ignore_ascii_case(text));
        other.or(Verdict::named(text).map(Self::Judged))
    }

    /// Whether something was handed in, and got no verdict.
    pub fn is_unjudged(self) -> bool {
        matches!(self, Self::Unrecognised | Self::Error)
    }
}

/// Its text is decoded.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SubmissionRow {
    pub problem: String,
    pub author: String,
    pub submission: String,
    pub language: String,
    pub standing: Standing,
    pub passed: Option<u64>,
    pub tests: Option<u64>,
    pub points: Option<f64>,
    /// The most that any one test took.
    pub cpu_ns: Option<u64>,
    pub peak_kib: Option<u64>,
    pub failed_test: String,
    pub detail: String,
    pub counterexample: String,
    /// Of `--stress`, for a submission that passed the stored tests.
    pub conclusion: Option<Conclusion>,
    pub stress_detail: String,
}

pub(crate) fn header(has_stress: bool) -> Vec<u8> {
    let columns = if has_stress { &COLUMNS[..] } else { &COLUMNS[..USUAL_COLUMNS] };
    format!("{}\n", columns.join(",")).into_bytes()
}

impl SubmissionRow {
    /// Whether `--stress` could not search its problem.
    pub fn got_no_new_tests(&self) -> bool {
        self.conclusion == Some(Conclusion::Undecided) && self.counterexample.is_empty()
    }

    /// Appends it as a line. DuckDB must see a quote near the top to allow one later, so free text always has them.
    pub fn push(&self, out: &mut Vec<u8>, has_stress: bool) {
        let encoded = |text: &str| cell::encode(text.as_bytes());
        let number = |number: Option<u64>| number.map(|number| number.to_string()).unwrap_or_default();
        let cells = [
            encoded(&self.problem),
            encoded(&self.author),
            encoded(&self.submission),
            encoded(&self.language),
            self.standing.as_str().to_owned(),
            number(self.passed),
            number(self.tests),
            self.points.map(|points| points.to_string()).unwrap_or_default(),
            number(self.cpu_ns),
            number(self.peak_kib),
            encoded(&self.failed_test),
        ];
        for text in &cells {
            cell::push(out, text);
            out.push(b',');
        }
        cell::push_quoted(out, &encoded(&self.detail));
        if has_stress {
            out.push(b',');
            cell::push_quoted(out, &encoded(&self.counterexample));
            let conclusion = self.conclusion.map(|conclusion| conclusion.to_string()).unwrap_or_default();
            out.extend_from_slice(format!(",{conclusion},").as_bytes());
            cell::push_quoted(out, &encoded(&self.stress_detail));
        }
        out.push(b'\n');
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.submission.len() + self.detail.len() + self.counterexample.len()
    }
}

pub(crate) struct SubmissionReader<R = BufReader<Box<dyn Read>>> {
    records: Records<R>,
    record: Record,
    /// Where each of [`COLUMNS`] is.
    places: [Option<usize>; COLUMNS.len()],
}

impl SubmissionReader {
    /// Reads the rows in the first `length` bytes, also where a spreadsheet has saved them again.
    pub fn open(path: &Path, length: u64) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::io("read", path, cause))?;
        let mut text = decode_marked(file.take(length));
        // The decoder's first block is too short to show the delimiter.
        let mut start = Vec::new();
        (&mut text).take(START_BYTES).read_to_end(&mut start).map_err(|cause| Error::io("read", path, cause))?;
        Self::new(path, BufReader::new(Box::new(std::io::Cursor::new(start).chain(text))))
    }
}

impl<R: BufRead> SubmissionReader<R> {
    pub fn new(path: &Path, mut source: R) -> Result<Self> {
        let start = source.fill_buf().map_err(|cause| Error::io("read", path, cause))?;
        let delimiter = start.iter().copied().find(|byte| b",;\t".contains(byte));
        let mut records = Records::new(&path.to_string_lossy(), source, delimiter, 1, ROW_LIMIT);
        let mut record = Record::default();
        records.read(&mut record)?;
        let places = COLUMNS.map(|name| record.cells().position(|cell| cell.trim().eq_ignore_ascii_case(name)));
        if let Some(missing) = (0..USUAL_COLUMNS).find(|&column| places[column].is_none()) {
            fail!("{}: line 1: there is no column \"{}\"", path.display(), COLUMNS[missing]);
        }
        Ok(Self { records, record, places })
    }

    pub fn read(&mut self) -> Result<Option<SubmissionRow>> {
        if !self.records.read(&mut self.record)? {
            return Ok(None);
        }
        let fault = |cause: String| self.records.error_at(self.record.line, cause);
        if self.places.iter().flatten().any(|&place| place >= self.record.len()) {
            return Err(fault(format!("the row has only {} cells", self.record.len())));
        }
        let [
            problem,
            author,
            submission,
            language,
            verdict,
            passed,
            tests,
            points,
            cpu_ns,
            peak_kib,
            failed_test,
            detail,
            counterexample,
            conclusion,
            stress_detail,
        ] = self.places.map(|place| place.map(|place| cell::decode_text(self.record.cell(place))).unwrap_or_default());
        // A spreadsheet may write a whole number as `12.0` or `1,2E+11`.
        let real = |text: &str| match text.trim().replace(',', ".").parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ if text.trim().is_empty() => Ok(None),
            _ => Err(fault(format!("\"{}\" is not a number", excerpt(text)))),
        };
        let whole = |text: &str| real(text).map(|number| number.map(|number| number as u64));
        let standing = Standing::named(verdict.trim());
        let conclusions = [Conclusion::Pass, Conclusion::Fail, Conclusion::Undecided];
        Ok(Some(SubmissionRow {
            problem,
            author,
            submission,
            language,
            standing: standing.ok_or_else(|| fault(format!("\"{}\" is not a verdict", excerpt(&verdict))))?,
            passed: whole(&passed)?,
            tests: whole(&tests)?,
            points: real(&points)?,
            cpu_ns: whole(&cpu_ns)?,
            peak_kib: whole(&peak_kib)?,
            failed_test,
            detail,
            counterexample,
            conclusion: conclusions.into_iter().find(|known| known.to_string() == conclusion.trim()),
            stress_detail,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_reads_back_as_it_was_written() {
        let row = SubmissionRow {
            author: "=cmd|\"a\", b".to_owned(),
            standing: Standing::Judged(Verdict::Tle),
            points: Some(12.5),
            cpu_ns: Some(3_000_000_001),
            counterexample: "2\n1 \\n\n".to_owned(),
            conclusion: Some(Conclusion::Undecided),
            ..SubmissionRow::default()
        };
        let mut table = header(true);
        row.push(&mut table, true);
        assert!(String::from_utf8_lossy(&table).contains("\"'=cmd"));
        let mut reader = SubmissionReader::new(Path::new("table"), &table[..]).unwrap();
        assert_eq!([reader.read(), reader.read()], [Ok(Some(row)), Ok(None)]);
    }
}
