//! Splits delimited text into records, strictly.
//!
//! The `csv` crate reads any quoting somehow, so a stray quote would swallow rows in silence, and
//! it puts no bound on a record. Here each is an error with its line.

use std::io::{self, BufRead};

use crate::text::byte_size;

/// Twice what a spreadsheet can hold, so only an endless stream passes it.
const BLANK_ROWS_LIMIT: usize = 1 << 21;

pub(super) enum Fault {
    Broken { line: usize, cause: String },
    Unreadable(io::Error),
}

#[derive(Default)]
pub(super) struct Record {
    /// Where it begins, from 1.
    pub line: usize,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Record {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn cell(&self, index: usize) -> &[u8] {
        &self.bytes[if index == 0 { 0 } else { self.ends[index - 1] }..self.ends[index]]
    }

    fn is_blank(&self) -> bool {
        let is_filler = |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}');
        !self.bytes.iter().any(u8::is_ascii_graphic) && crate::text::decode_unmarked(&self.bytes).chars().all(is_filler)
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

pub(super) struct Records<R> {
    source: R,
    /// `None` where there is one column.
    delimiter: Option<u8>,
    limit: usize,
    line: usize,
    after_return: bool,
}

impl<R: BufRead> Records<R> {
    /// `source` begins at line number `line`; a record may take `limit` bytes.
    pub fn new(source: R, delimiter: Option<u8>, line: usize, limit: usize) -> Self {
        Self { source, delimiter, limit, line, after_return: false }
    }

    /// Reads the next record that is not blank; false at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        for _ in 0..BLANK_ROWS_LIMIT {
            let more = self.read_any(record)?;
            if !record.is_blank() {
                return Ok(true);
            } else if !more {
                return Ok(false);
            }
        }
        Err(Fault::Broken { line: self.line, cause: format!("more than {BLANK_ROWS_LIMIT} empty rows in a row") })
    }

    /// False if the text ended with this record.
    fn read_any(&mut self, record: &mut Record) -> Result<bool, Fault> {
        let unclosed = |line| Fault::Broken { line, cause: "a quote opens here and is not closed".to_owned() };
        record.line = self.line;
        record.bytes.clear();
        record.ends.clear();
        let (mut state, mut length) = (State::Opening, 0);
        loop {
            let buffer = self.source.fill_buf().map_err(Fault::Unreadable)?;
            if buffer.is_empty() {
                record.ends.push(record.bytes.len());
                return if let State::Quoted { since_line } = state { Err(unclosed(since_line)) } else { Ok(false) };
            }
            let (mut used, mut ended) = (0, false);
            for &raw in buffer {
                used += 1;
                if std::mem::replace(&mut self.after_return, raw == b'\r') && raw == b'\n' {
                    continue;
                }
                let byte = if raw == b'\r' { b'\n' } else { raw };
                self.line += usize::from(byte == b'\n');
                state = match (state, byte) {
                    (State::Quoted { since_line }, b'"') => State::Closing { since_line },
                    (State::Quoted { since_line }, _) | (State::Closing { since_line }, b'"') => {
                        record.bytes.push(byte);
                        State::Quoted { since_line }
                    }
                    _ if byte == b'\n' || Some(byte) == self.delimiter => {
                        record.ends.push(record.bytes.len());
                        ended = byte == b'\n';
                        State::Opening
                    }
                    (State::Closing { since_line } | State::Closed { since_line }, b' ' | b'\t') => {
                        State::Closed { since_line }
                    }
                    (State::Closing { since_line } | State::Closed { since_line }, _) if since_line < self.line => {
                        return Err(unclosed(since_line));
                    }
                    (State::Closing { .. } | State::Closed { .. }, _) => {
                        let cause = "text follows a closing quote; a quote is missing or should be doubled".to_owned();
                        return Err(Fault::Broken { line: self.line, cause });
                    }
                    (State::Opening, b'"') => {
                        record.bytes.truncate(record.ends.last().copied().unwrap_or(0));
                        State::Quoted { since_line: self.line }
                    }
                    _ => {
                        record.bytes.push(byte);
                        if state == State::Opening && byte == b' ' { State::Opening } else { State::Plain }
                    }
                };
                if ended {
                    break;
                }
            }
            self.source.consume(used);
            length += used;
            if length + record.len() * size_of::<usize>() > self.limit {
                let hint = if matches!(state, State::Quoted { .. }) { "; is a quote not closed?" } else { "" };
                let cause = format!("the row is longer than the limit of {}{hint}", byte_size(self.limit as u64));
                return Err(Fault::Broken { line: record.line, cause });
            } else if ended {
                return Ok(true);
            }
        }
    }
}
