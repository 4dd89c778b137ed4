//! Reads a corpus in CSV, however a spreadsheet saved it, or a report's `cases.csv`.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cells::{GUESSED, INPUTS, OMITTED, VALIDITY, omitted};
use super::entry::{Entry, Location, Origin, Stored};
use super::header::{ANSWER_NAMES, INPUT_NAMES, column_key, find_column, refuse_more_input, suggests_answers};
use super::records::{Record, Records};
use crate::text::{cell, count, excerpt, read_bytes};
use crate::{Result, files};

/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 16_384;

struct Columns {
    input: usize,
    case: Option<usize>,
    answer: Option<usize>,
    validity: Option<usize>,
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
        if header.len() > MOST_COLUMNS {
            return Err(format!("the header is past the limit of {}", count(MOST_COLUMNS as u64, "column")));
        }
        header.cells().try_for_each(refuse_more_input)?;
        let keys: Vec<String> = header.cells().map(column_key).collect();
        let first = |name: &str| keys.iter().position(|key| key == name);
        Ok(Self {
            input: find_column(&keys, INPUT_NAMES)?.ok_or("the header has no input column")?,
            case: find_column(&keys, &[&["case"]])?,
            answer: find_column(&keys, ANSWER_NAMES)?,
            validity: first(VALIDITY),
            likely_answer: keys.iter().position(|key| suggests_answers(key)).map(|at| excerpt(header.cell(at).trim())),
            report: first("verdict").and_then(|_| Some([first("puzzle")?, first("profile")?, first("seed")?])),
            named: keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1),
            width: keys.len(),
        })
    }
}

/// A report's rows for another puzzle.
struct Foreign {
    rows: u64,
    first_line: usize,
    puzzle: String,
}

pub(super) struct Table<R> {
    records: Records<R>,
    record: Record,
    /// Files that were joined repeat it.
    header: Vec<String>,
    columns: Columns,
    puzzle: String,
    /// Whether an empty cell may be an input.
    allows_empty: bool,
    /// Where a report keeps the inputs that are too long for its cells.
    long_inputs: PathBuf,
    case_limit: usize,
    cases: u64,
    /// A report has a row for each solver, and the case counts once.
    last_in_report: Option<(Stored, Vec<u8>)>,
    foreign: Option<Foreign>,
}

impl<R: BufRead> Table<R> {
    /// `records` begin at the header of the file at `path`.
    pub fn new(
        mut records: Records<R>,
        path: &Path,
        puzzle: &str,
        allows_empty: bool,
        case_limit: usize,
    ) -> Result<Self> {
        let mut record = Record::default();
        records.read(&mut record)?;
        Ok(Self {
            columns: Columns::of(&record).map_err(|cause| records.error_at(record.line, cause))?,
            header: record.cells().map(str::to_owned).collect(),
            records,
            record,
            puzzle: cell::encode(puzzle.as_bytes()),
            allows_empty,
            long_inputs: files::parent(path).join(INPUTS),
            case_limit,
            cases: 0,
            last_in_report: None,
            foreign: None,
        })
    }

    pub fn next(&mut self) -> Result<Option<Entry>> {
        while self.records.read(&mut self.record)? {
            if let Some(entry) = self.entry().map_err(|cause| self.records.error_at(self.record.line, cause))? {
                self.cases += 1;
                return Ok(Some(entry));
            }
        }
        match &self.foreign {
            Some(other) if self.cases == 0 => {
                let cause = format!("this is a report on {}; it has no row for {}", other.puzzle, self.puzzle);
                Err(self.records.error_at(other.first_line, cause))
            }
            _ => Ok(None),
        }
    }

    /// Says which rows or likely answers were left out.
    pub fn note(&self) -> Option<String> {
        let file = &self.records.name;
        if let (None, Some(name)) = (self.columns.answer, &self.columns.likely_answer) {
            return Some(format!(
                "{file}: the column \"{name}\" is not read; if it holds the answers, call it \"answer\""
            ));
        }
        let other = self.foreign.as_ref()?;
        Some(format!("{file}: left out {} for another puzzle ({})", count(other.rows, "row"), other.puzzle))
    }

    fn entry(&mut self) -> Result<Option<Entry>, String> {
        let record = &self.record;
        let columns = &self.columns;
        if self.header.len() > 1 && record.cells().map(|cell| cell.trim_start_matches('\u{feff}')).eq(&self.header) {
            return Ok(None);
        }
        if record.len() < columns.named {
            let cells = count(record.len() as u64, "cell");
            return Err(format!("the row is short: {cells} where the header has {}", columns.named));
        }
        if let Some(extra) = record.cells().skip(columns.width).find(|text| !text.trim().is_empty()) {
            return Err(format!(
                "\"{}\" is past the header's {} columns; quote a cell that holds the delimiter",
                excerpt(extra),
                columns.width
            ));
        }
        let filled = |column: Option<usize>| Some(record.cell(column?)).filter(|text| !text.trim().is_empty());
        let answer = filled(columns.answer).map(|text| cell::decode(text).into_owned());
        let is_test = answer.is_some() || columns.report.is_some();
        if filled(Some(columns.input)).is_none() && !(self.allows_empty && is_test) {
            return Err(if answer.is_some() { "an answer with no input" } else { "the row has no input" }.to_owned());
        }
        // Our own cells spell their line breaks, so a real one at the end is the input's last.
        let text = record.cell(columns.input);
        let text = text.strip_suffix('\n').map_or(text, |text| text.strip_suffix('\r').unwrap_or(text));
        let mut input = cell::decode(text).into_owned();
        let name =
            filled(columns.case).map_or_else(|| (self.cases + 1).to_string(), |name| cell::decode_text(name.trim()));
        let is_guessed = filled(columns.validity).is_some_and(|validity| validity.trim() == GUESSED);
        let mut stored = Stored { name, origin: None };
        if let Some([puzzle, profile, seed]) = columns.report {
            if record.cell(puzzle).trim() != self.puzzle {
                let first = || Foreign { rows: 0, first_line: record.line, puzzle: excerpt(record.cell(puzzle)) };
                self.foreign.get_or_insert_with(first).rows += 1;
                return Ok(None);
            }
            let origin = filled(Some(profile)).zip(record.cell(seed).trim().parse().ok());
            stored.origin = origin.map(|(profile, seed)| Origin { profile: cell::decode_text(profile), seed });
            let this = Some((stored.clone(), input.clone()));
            if std::mem::replace(&mut self.last_in_report, this) == self.last_in_report {
                return Ok(None);
            }
            input = self.long_input(&stored.name, &input).unwrap_or(input);
        }
        let in_report = self.columns.report.is_some();
        let location = Location::Row { file: Arc::clone(&self.records.name), line: self.record.line, in_report };
        Ok(Some(Entry { stored, location, input, answer, is_guessed }))
    }

    /// The input that a report keeps beside its rows, as a cell would hold it, if `cell` stands for that one.
    fn long_input(&self, case: &str, cell: &[u8]) -> Option<Vec<u8>> {
        if !cell.starts_with(OMITTED.as_bytes()) {
            return None;
        }
        let path = self.long_inputs.join(format!("{}.in", case.parse::<u64>().ok()?));
        let mut input = read_bytes(&path, self.case_limit).ok().filter(|input| omitted(input).as_bytes() == cell)?;
        input.pop_if(|last| *last == b'\n');
        Some(input)
    }
}
