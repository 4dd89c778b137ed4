//! Splits a file of JSON into rows, one at a time, so that a broken row spoils no other.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use flate2::read::MultiGzDecoder;

use crate::error::fail;
use crate::files::{self, item_limit};
use crate::text::{byte_size, decode, decode_marked, source_name};
use crate::threads::lock;
use crate::{Error, Result};

/// Rows of real data sets, which hold all of a problem's tests, reach some hundreds of megabytes.
const ROW_LIMIT: usize = 1 << 30;
/// What is unpacked or taken from a pipe lies in the temporary folder, to be read twice.
const SPOOL_LIMIT: u64 = 64 << 30;
/// How much of a file's start tells its shape.
const START_BYTES: u64 = 4096;
const GZIP: &[u8] = b"\x1f\x8b";

/// UTF-8 text that can be read from any place, by any thread.
pub(super) struct RowFile {
    /// What messages call it.
    pub name: String,
    file: Mutex<File>,
    length: u64,
    shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// JSON Lines.
    Lines,
    /// Objects of several lines each, as `jq` prints them.
    Objects,
    /// One list.
    List,
    /// One object whose keys are numbers, as APPS's `all_codes.json`. Each row is an object of one member.
    Members,
}

pub(super) struct Row {
    pub text: String,
    /// Counts from 1: a line, or the place in a list.
    pub number: u64,
    pub span: Range<u64>,
}

impl Shape {
    pub fn of(start: &[u8]) -> Self {
        let start = start.trim_ascii_start();
        let inner = start.get(1..).unwrap_or_default();
        let first_key = inner.trim_ascii_start().split(|&byte| byte == b'"').nth(1).unwrap_or_default();
        match start.first() {
            Some(b'[') => Self::List,
            Some(b'{') if !first_key.is_empty() && first_key.iter().all(u8::is_ascii_digit) => Self::Members,
            Some(b'{') if inner.starts_with(b"\n") || inner.starts_with(b"\r") => Self::Objects,
            _ => Self::Lines,
        }
    }

    fn row_text(self, bytes: &[u8]) -> String {
        // Joining files that each have a BOM leaves it in the middle.
        let text = decode(bytes.trim_ascii());
        if self == Self::Members { format!("{{{text}}}") } else { text.into_owned() }
    }
}

fn start_of(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source.take(START_BYTES).read_to_end(&mut start).map(|_| start)
}

/// Copies a stream into a nameless file, unpacked and as UTF-8.
fn spool(mut source: impl Read + 'static) -> io::Result<File> {
    let start = start_of(&mut source)?;
    let is_packed = start.starts_with(GZIP);
    let whole = Cursor::new(start).chain(source);
    let unpacked: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) };
    let mut copy = tempfile::tempfile()?;
    if io::copy(&mut decode_marked(unpacked).take(SPOOL_LIMIT + 1), &mut copy)? > SPOOL_LIMIT {
        let limit = byte_size(SPOOL_LIMIT);
        return Err(io::Error::other(format!("a pipe or a gzipped file has a limit of {limit}; use a plain file")));
    }
    Ok(copy)
}

fn plain_file(path: &Path) -> io::Result<File> {
    if path == Path::new("-") {
        return spool(io::stdin());
    }
    let mut file = File::open(path)?;
    let start = start_of(&mut file)?;
    let is_plain = !start.starts_with(GZIP) && encoding_rs::Encoding::for_bom(&start).is_none();
    if is_plain && file.metadata()?.is_file() { Ok(file) } else { spool(Cursor::new(start).chain(file)) }
}

impl RowFile {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let name = source_name(path);
        let unreadable = |cause| Error::io("read", source_name(path), cause);
        let file = plain_file(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let mut start = vec![0; length.min(START_BYTES) as usize];
        files::read_exact_at(&file, &mut start, 0).map_err(unreadable)?;
        if start.starts_with(b"PAR1") {
            fail!(
                "{name} is Parquet; pipe it in with: duckdb -c \"COPY (FROM 'FILE') TO '/dev/stdout' (FORMAT json)\""
            );
        } else if start.starts_with(b"\x80") {
            fail!("{name} is a pickle, which could run any code; save it as JSON Lines");
        } else if length <= START_BYTES && start.trim_ascii().is_empty() {
            fail!("{name} is empty");
        } else if start.contains(&0) || !start.iter().any(|byte| b"{[".contains(byte)) {
            fail!("{name} is not JSON Lines");
        }
        Ok(Self { name, file: Mutex::new(file), length, shape: Shape::of(&start) })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Such as "rows.jsonl: line 7".
    pub fn place(&self, number: u64) -> String {
        format!("{}: {} {number}", self.name, if self.shape == Shape::Lines { "line" } else { "row" })
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row>> + Send {
        let source = BufReader::with_capacity(64 << 10, Section { file: self, offset: 0 });
        Rows::new(source, self.shape).map(|row| row.map_err(|cause| Error::io("read", &self.name, cause)))
    }

    /// The text of a row that [`Self::rows`] gave.
    pub fn read(&self, span: Range<u64>) -> Result<String> {
        let mut bytes = vec![0; (span.end - span.start) as usize];
        let read = files::read_exact_at(&lock(&self.file), &mut bytes, span.start);
        read.map(|()| self.shape.row_text(&bytes)).map_err(|cause| Error::io("read", &self.name, cause))
    }
}

/// Reads on from a place of its own.
struct Section<'a> {
    file: &'a RowFile,
    offset: u64,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (self.file.length - self.offset).min(buffer.len() as u64) as usize;
        files::read_exact_at(&lock(&self.file.file), &mut buffer[..length], self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}

pub(super) struct Rows<R> {
    source: R,
    shape: Shape,
    offset: u64,
    number: u64,
    /// Where the text so far has ended: within how many brackets, and whether in a string or an escape.
    depth: u64,
    is_in_string: bool,
    is_escaped: bool,
}

impl<R: BufRead> Rows<R> {
    pub fn new(source: R, shape: Shape) -> Self {
        Self { source, shape, offset: 0, number: 0, depth: 0, is_in_string: false, is_escaped: false }
    }

    /// Reads up to the next byte that separates rows, which is dropped. False if the text had ended already.
    fn split(&mut self, row: &mut Vec<u8>) -> io::Result<bool> {
        let limit = item_limit(ROW_LIMIT);
        loop {
            let block = self.source.fill_buf()?;
            if block.is_empty() {
                if self.depth > 0 {
                    self.depth = 0;
                    return Err(io::Error::other(format!("it stops in the middle, after row {}", self.number)));
                }
                return Ok(!row.is_empty());
            }
            let separates = |&byte: &u8| {
                if self.is_in_string {
                    self.is_in_string = self.is_escaped || byte != b'"';
                    self.is_escaped = !self.is_escaped && byte == b'\\';
                    return false;
                }
                let depth_before = self.depth;
                match byte {
                    b'"' => self.is_in_string = true,
                    b'[' | b'{' => self.depth += 1,
                    b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                    _ => {}
                }
                match self.shape {
                    Shape::Objects => self.depth == 0 && byte == b'\n',
                    _ => depth_before + self.depth == 1 || (self.depth == 1 && byte == b','),
                }
            };
            let end = if self.shape == Shape::Lines {
                memchr::memchr2(b'\n', b'\r', block)
            } else {
                block.iter().position(separates)
            };
            row.extend_from_slice(&block[..end.unwrap_or(block.len())]);
            let taken = end.map_or(block.len(), |end| end + 1);
            let ends_in_return = end.is_some_and(|end| block[end] == b'\r');
            self.source.consume(taken);
            self.offset += taken as u64;
            if ends_in_return && self.source.fill_buf()?.first() == Some(&b'\n') {
                self.source.consume(1);
                self.offset += 1;
            }
            if row.len() > limit {
                let limit = byte_size(limit as u64);
                return Err(io::Error::other(format!("row {} is longer than the limit of {limit}", self.number + 1)));
            } else if end.is_some() {
                return Ok(true);
            }
        }
    }
}

impl<R: BufRead> Iterator for Rows<R> {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.offset;
            let mut bytes = Vec::new();
            match self.split(&mut bytes) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(cause) => return Some(Err(cause)),
            }
            let is_blank = bytes.trim_ascii().is_empty();
            self.number += u64::from(!is_blank || self.shape == Shape::Lines);
            if !is_blank {
                let span = start..start + bytes.len() as u64;
                return Some(Ok(Row { text: self.shape.row_text(&bytes), number: self.number, span }));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Vec<(u64, String)> {
        let rows = Rows::new(BufReader::with_capacity(3, text.as_bytes()), Shape::of(text.as_bytes()));
        rows.map(|row| row.map_or_else(|cause| (0, cause.to_string()), |row| (row.number, row.text))).collect()
    }

    #[test]
    fn each_shape_splits_into_its_rows() {
        let row = |number: u64, text: &str| (number, text.to_owned());
        assert_eq!(rows("{\"a\": [\r\n\n\u{feff}{}"), [row(1, "{\"a\": ["), row(3, "{}")]);
        assert_eq!(rows("{}\r{}\r\r\n{}\r"), [row(1, "{}"), row(2, "{}"), row(4, "{}")]);
        assert_eq!(rows(r#"[{"a": "],\\"}, [1, "\""] ]"#), [row(1, r#"{"a": "],\\"}"#), row(2, r#"[1, "\""]"#)]);
        assert_eq!(rows(r#"{"0": ["x"], "7": "y"}"#), [row(1, r#"{"0": ["x"]}"#), row(2, r#"{"7": "y"}"#)]);
        assert_eq!(rows("{\n\"a\": 1\n}\n{\n}\n"), [row(1, "{\n\"a\": 1\n}"), row(2, "{\n}")]);
        assert_eq!(rows("[1, [2"), [row(1, "1"), row(0, "it stops in the middle, after row 1")]);
    }
}
