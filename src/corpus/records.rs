//! The one CSV reader, for corpora and reports. It is strict.
//!
//! The `csv` crate reads any quoting somehow, so a stray quote would swallow rows in silence, and
//! it puts no bound on a record. Here each is an error with its line.

use std::fmt::Display;
use std::io::BufRead;
use std::sync::Arc;

use crate::text::{byte_size, decode};
use crate::{Error, Result};

/// Twice what a spreadsheet can hold, so only an endless stream passes it.
const BLANK_ROWS_LIMIT: usize = 1 << 21;

/// The cells of one row, decoded.
#[derive(Default)]
pub(crate) struct Record {
    /// The line on which it begins, from 1.
    pub line: usize,
    text: String,
    ends: Vec<usize>,
}

impl Record {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty past the end of the row.
    pub fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.text[if index == 0 { 0 } else { self.ends[index - 1] }..end]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// Takes the bytes of the cells that `ends` describes.
    fn fill(&mut self, bytes: Vec<u8>) {
        let bytes = match String::from_utf8(bytes) {
            Ok(text) if self.ends.iter().all(|&end| text.is_char_boundary(end)) => {
                self.text = text;
                return;
            }
            Ok(text) => text.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        let mut start = 0;
        for end in &mut self.ends {
            self.text += &decode(&bytes[start..*end]);
            start = std::mem::replace(end, self.text.len());
        }
    }

    fn is_blank(&self) -> bool {
        self.text.chars().all(|character| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}'))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Nothing but spaces so far.
    Opening,
    Plain,
    Quoted {
        since_line: usize,
    },
    /// Just past a quote that either closes the cell or is the first of a pair.
    Closing {
        since_line: usize,
    },
    Closed {
        since_line: usize,
    },
}

pub(crate) struct Records<R> {
    /// What messages call the source.
    pub name: Arc<str>,
    source: R,
    /// `None` where there is one column.
    delimiter: Option<u8>,
    limit: usize,
    line: usize,
    offset: u64,
    after_return: bool,
}

impl<R: BufRead> Records<R> {
    /// `source` begins at line number `line`; a record may take `limit` bytes.
    pub fn new(name: &str, source: R, delimiter: Option<u8>, line: usize, limit: usize) -> Self {
        Self { name: name.into(), source, delimiter, limit, line, offset: 0, after_return: false }
    }

    /// The bytes read so far.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn error_at(&self, line: usize, cause: impl Display) -> Error {
        Error::new(format!("{}: line {line}: {cause}", self.name))
    }

    /// Reads the next record that is not blank; false at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        for _ in 0..BLANK_ROWS_LIMIT {
            let mut bytes = std::mem::take(&mut record.text).into_bytes();
            bytes.clear();
            record.ends.clear();
            record.line = self.line;
            let more = self.split(&mut bytes, &mut record.ends)?;
            record.fill(bytes);
            if !record.is_blank() {
                return Ok(true);
            } else if !more {
                return Ok(false);
            }
        }
        Err(self.error_at(self.line, format_args!("more than {BLANK_ROWS_LIMIT} empty rows in a row")))
    }

    /// Gathers one record's cells in `bytes`, and where each ends. False if the text ended with it.
    fn split(&mut self, bytes: &mut Vec<u8>, ends: &mut Vec<usize>) -> Result<bool> {
        const UNCLOSED: &str = "a quote opens here and is not closed";
        let first_line = self.line;
        let mut state = State::Opening;
        let mut length = 0;
        loop {
            let buffer = self.source.fill_buf().map_err(|cause| Error::io("read", &*self.name, cause))?;
            if buffer.is_empty() {
                ends.push(bytes.len());
                let State::Quoted { since_line } = state else { return Ok(false) };
                return Err(self.error_at(since_line, UNCLOSED));
            }
            let mut used = 0;
            let mut ended = false;
            while !ended && let Some(&raw) = buffer.get(used) {
                used += 1;
                if std::mem::replace(&mut self.after_return, raw == b'\r') && raw == b'\n' {
                    continue;
                }
                let byte = if raw == b'\r' { b'\n' } else { raw };
                self.line += usize::from(byte == b'\n');
                state = match (state, byte) {
                    (State::Quoted { since_line }, b'"') => State::Closing { since_line },
                    (State::Quoted { since_line }, _) | (State::Closing { since_line }, b'"') => {
                        bytes.push(byte);
                        State::Quoted { since_line }
                    }
                    _ if byte == b'\n' || Some(byte) == self.delimiter => {
                        ends.push(bytes.len());
                        ended = byte == b'\n';
                        State::Opening
                    }
                    (State::Closing { since_line } | State::Closed { since_line }, b' ' | b'\t') => {
                        State::Closed { since_line }
                    }
                    (State::Closing { since_line } | State::Closed { since_line }, _) if since_line < self.line => {
                        return Err(self.error_at(since_line, UNCLOSED));
                    }
                    (State::Closing { .. } | State::Closed { .. }, _) => {
                        let cause = "text follows a closing quote; a quote is missing or should be doubled";
                        return Err(self.error_at(self.line, cause));
                    }
                    (State::Opening, b'"') => {
                        bytes.truncate(ends.last().copied().unwrap_or(0));
                        State::Quoted { since_line: self.line }
                    }
                    (State::Opening, b' ') => {
                        bytes.push(byte);
                        State::Opening
                    }
                    _ => {
                        // The rest of an unquoted cell is copied at once, which is most of the work.
                        let rest = &buffer[used..];
                        let plain = memchr::memchr3(b'\n', b'\r', self.delimiter.unwrap_or(b'\n'), rest);
                        let plain = &rest[..plain.unwrap_or(rest.len())];
                        bytes.push(byte);
                        bytes.extend_from_slice(plain);
                        used += plain.len();
                        State::Plain
                    }
                };
            }
            self.source.consume(used);
            self.offset += used as u64;
            length += used;
            if length + size_of_val(&ends[..]) > self.limit {
                let hint = if matches!(state, State::Quoted { .. }) { "; is a quote not closed?" } else { "" };
                let limit = byte_size(self.limit as u64);
                return Err(
                    self.error_at(first_line, format_args!("the row is longer than the limit of {limit}{hint}"))
                );
            } else if ended {
                return Ok(true);
            }
        }
    }
}
