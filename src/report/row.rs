//! A row of `cases.csv`, and reading them back by column name.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::corpus::{CUT, Header, Record, Records, omitted};
use crate::error::fail;
use crate::text::{byte_size, cell, decode_marked, digest, excerpt};
use crate::{Error, Result, Verdict};

pub(crate) const HEADER: &str =
    "puzzle,profile,seed,case,input,solver,verdict,score,expected,wall_ns,cpu_ns,peak_kib,start,detail,points\n";

const COLUMNS: usize = 15;
/// A report that lacks any other column has it empty.
const NEEDED: [&str; 5] = ["puzzle", "case", "input", "solver", "verdict"];
/// A verdict that this release does not know counts as a failure, which these surely are not.
const PASSES_BY_OTHER_NAMES: [&str; 6] = ["OK", "PASS", "PASSED", "ACCEPTED", "CORRECT", "TRUE"];

/// The most bytes of text in a cell; a spreadsheet's holds 32,767 characters.
pub(crate) const CELL_LIMIT: usize = 32_000;

/// The most bytes in a row that is read back: many times what its cells can hold.
const ROW_LIMIT: usize = 16 << 20;

/// Text is as it stands in the cell, so still encoded (see `text::cell`).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row<Text = String> {
    pub puzzle: Text,
    pub profile: Text,
    pub seed: Option<u64>,
    pub case: Text,
    pub input: Text,
    pub solver: Text,
    /// As written, since it may be one that this release does not know.
    pub verdict: Text,
    pub score: Text,
    pub expected: Text,
    pub wall_ns: Option<u64>,
    pub cpu_ns: Option<u64>,
    pub peak_kib: Option<u64>,
    pub start: Text,
    pub detail: Text,
    #[serde(default)]
    pub points: Text,
    /// The name and text of each filled cell in a column that this release does not know.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<(Text, Text)>,
}

/// Reads a `points` cell, also with the decimal comma that a spreadsheet may have given it.
pub(super) fn parse_points(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|points: &f64| points.is_finite())
}

/// Whether a row's verdict counts against its solver.
pub(crate) fn is_failure(verdict: &str) -> bool {
    verdict != Verdict::Ac.as_str() && verdict != Verdict::Ref.as_str()
}

impl Row<&str> {
    /// A copy small enough that many can be kept and shown.
    pub fn abridged(&self) -> Row {
        let short = |text: &str| cut(text, KEPT_BYTES);
        Row {
            puzzle: self.puzzle.to_owned(),
            profile: self.profile.to_owned(),
            seed: self.seed,
            case: short(self.case),
            input: if self.input.len() > KEPT_BYTES { omitted(self.input.as_bytes()) } else { self.input.to_owned() },
            solver: self.solver.to_owned(),
            verdict: self.verdict.to_owned(),
            score: short(self.score),
            expected: short(self.expected),
            wall_ns: self.wall_ns,
            cpu_ns: self.cpu_ns,
            peak_kib: self.peak_kib,
            start: self.start.to_owned(),
            detail: short(self.detail),
            points: self.points.to_owned(),
            others: self.others.iter().take(10).map(|&(name, text)| (excerpt(name), cut(text, 200))).collect(),
        }
    }

    /// Appends it as a line, with a cell for each of these further columns.
    pub fn push(&self, out: &mut Vec<u8>, other_columns: &[String]) {
        let [seed, wall, cpu, peak] = [self.seed, self.wall_ns, self.cpu_ns, self.peak_kib]
            .map(|number| number.map(|number| number.to_string()).unwrap_or_default());
        let Self { puzzle, profile, case, input, solver, verdict, score, expected, start, detail, .. } = *self;
        for text in [puzzle, profile, &seed, case, input, solver, verdict, score, expected, &wall, &cpu, &peak, start] {
            cell::push(out, text);
            out.push(b',');
        }
        if !detail.is_empty() {
            cell::push_quoted(out, detail);
        }
        out.push(b',');
        if let Some(points) = parse_points(self.points) {
            out.extend_from_slice(points.to_string().as_bytes());
        }
        for column in other_columns {
            out.push(b',');
            self.others.iter().filter(|(name, _)| name == column).take(1).for_each(|(_, text)| cell::push(out, text));
        }
        out.push(b'\n');
    }
}

/// The most bytes of a cell that a kept row has.
pub(crate) const KEPT_BYTES: usize = 2_000;

/// The text, or its start and a mark if it is longer than `limit` bytes.
pub(crate) fn cut(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let end = (0..=limit.min(1_000)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    format!("{}{CUT}{} hash {:032x}]", &text[..end], byte_size(text.len() as u64), digest(text.as_bytes()))
}

pub(crate) struct RowReader<R = BufReader<Box<dyn Read + Send>>> {
    records: Records<R>,
    record: Record,
    /// Where each of [`HEADER`]'s columns is, and the name and place of each other one.
    places: [Option<usize>; COLUMNS],
    others: Vec<(String, usize)>,
    /// How many cells a row has at least, and at most.
    widths: (usize, usize),
}

impl RowReader {
    /// Reads a report's rows, however a spreadsheet has saved them again. A run that was killed may
    /// end in half a row, which `may_be_torn` leaves unread.
    pub fn open(path: &Path, may_be_torn: bool) -> Result<Self> {
        let unreadable = |cause| Error::io("read", path, cause);
        let file = File::open(path).map_err(unreadable)?;
        let length = if may_be_torn { whole_lines(&file).map_err(unreadable)? } else { u64::MAX };
        let mut file = decode_marked(File::open(path).map_err(unreadable)?.take(length));
        let mut start = Vec::new();
        (&mut file).take(Header::SEARCHED_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        let Some(header) = Header::find(&start) else {
            if start.is_empty() {
                return Ok(Self::new(path, BufReader::new(Box::new(io::empty()))));
            }
            fail!("{}: line 1: the header is not that of a report, which is {}", path.display(), HEADER.trim_end());
        };
        let whole: Box<dyn Read + Send> = Box::new(Cursor::new(start).chain(file));
        let mut reader = Self::of(header.records(&path.to_string_lossy(), whole, ROW_LIMIT)?);
        reader.records.read(&mut reader.record)?;
        reader.find_columns()?;
        Ok(reader)
    }
}

impl<R: BufRead> RowReader<R> {
    /// Reads rows that have our own columns, perhaps without the last, and no header.
    pub fn new(path: &Path, rows: R) -> Self {
        Self::of(Records::new(&path.to_string_lossy(), rows, Some(b','), 1, ROW_LIMIT))
    }

    fn of(records: Records<R>) -> Self {
        let places = std::array::from_fn(Some);
        Self { records, record: Record::default(), places, others: Vec::new(), widths: (COLUMNS - 1, COLUMNS) }
    }

    /// Takes the columns from the record last read.
    fn find_columns(&mut self) -> Result<()> {
        let names: Vec<&str> = self.record.cells().map(str::trim).collect();
        for (own, place) in HEADER.trim_end().split(',').zip(&mut self.places) {
            let mut found = (0..names.len()).filter(|&at| names[at].eq_ignore_ascii_case(own));
            *place = found.next();
            if found.next().is_some() || (place.is_none() && NEEDED.contains(&own)) {
                return Err(
                    self.fault(format!("the header of a report has one column \"{own}\", as in {}", HEADER.trim_end()))
                );
            }
        }
        let others = (0..names.len()).filter(|&at| !names[at].is_empty() && !self.places.contains(&Some(at)));
        self.others = others.map(|at| (names[at].to_owned(), at)).collect();
        self.widths = (self.places.iter().flatten().max().map_or(0, |last| last + 1), names.len());
        Ok(())
    }

    /// The names of the columns that this release does not know.
    pub fn other_columns(&self) -> impl Iterator<Item = &str> {
        self.others.iter().map(|(name, _)| name.as_str())
    }

    /// The bytes read so far.
    pub fn offset(&self) -> u64 {
        self.records.offset()
    }

    /// An error about the row last read.
    pub fn fault(&self, cause: String) -> Error {
        self.records.error_at(self.record.line, cause)
    }

    pub fn read(&mut self) -> Result<Option<Row<&str>>> {
        if !self.records.read(&mut self.record)? {
            return Ok(None);
        }
        let record = &self.record;
        let (least, most) = self.widths;
        if record.len() < least || record.cells().skip(most).any(|text| !text.trim().is_empty()) {
            return Err(self.fault(format!("the row has {} cells, not {most}", record.len())));
        }
        let text = |place: Option<usize>| place.filter(|&at| at < record.len()).map_or("", |at| record.cell(at));
        let [
            puzzle,
            profile,
            seed,
            case,
            input,
            solver,
            verdict,
            score,
            expected,
            wall_ns,
            cpu_ns,
            peak_kib,
            start,
            detail,
            points,
        ] = self.places.map(text);
        if !points.trim().is_empty() && parse_points(points).is_none() {
            return Err(self.fault(format!("points: \"{}\" is not a number", excerpt(points))));
        }
        let number = |column: &str, text: &str| match text.parse() {
            Ok(number) => Ok(Some(number)),
            Err(_) if text.trim().is_empty() => Ok(None),
            // A spreadsheet or a data frame writes these as `1234.0` or `1.2E+11`.
            Err(_) => match text.trim().replace(',', ".").parse::<f64>() {
                Ok(real) if real.fract() == 0.0 && real >= 0.0 && !text.ends_with(",000") => {
                    // A longer seed may have been rounded, and would name another case.
                    Ok((column != "seed" || real < 1e11).then_some(real as u64))
                }
                _ => Err(self.fault(format!("{column}: \"{}\" is not a whole number", excerpt(text)))),
            },
        };
        let others =
            self.others.iter().map(|(name, at)| (name.as_str(), text(Some(*at)))).filter(|(_, text)| !text.is_empty());
        Ok(Some(Row {
            puzzle,
            profile,
            seed: number("seed", seed)?,
            case,
            input,
            solver,
            verdict: self.verdict(verdict)?,
            score,
            expected,
            wall_ns: number("wall_ns", wall_ns)?,
            cpu_ns: number("cpu_ns", cpu_ns)?,
            peak_kib: number("peak_kib", peak_kib)?,
            start,
            detail,
            points: points.trim(),
            others: others.collect(),
        }))
    }

    fn verdict<'t>(&self, text: &'t str) -> Result<&'t str> {
        let text = text.trim();
        if let Some(known) = Verdict::named(text) {
            return Ok(known.as_str());
        }
        let is_word = (1..=24).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if is_word && !PASSES_BY_OTHER_NAMES.iter().any(|pass| pass.eq_ignore_ascii_case(text)) {
            return Ok(text);
        }
        Err(self.fault(format!("verdict: \"{}\" is neither AC nor a short name for a failure", excerpt(text))))
    }
}

/// Whether a file stops in the middle of a line. In UTF-16 a byte follows the line break.
pub(super) fn is_torn(path: &Path) -> Result<bool> {
    let check = |file: File| Ok(whole_lines(&file)? + 1 < file.metadata()?.len());
    File::open(path).and_then(check).map_err(|cause| Error::io("read", path, cause))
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
