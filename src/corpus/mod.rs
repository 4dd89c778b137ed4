//! Reading and writing sets of cases.

mod entry;
mod folder;
mod reader;
mod records;
mod table;
mod writer;

pub(crate) use entry::{Entry, Item, Label, Origin, Stored};
pub(crate) use reader::{Reader, read_all, read_case};
pub(crate) use writer::{Encoded, Encoder, HEADER, Output, Writer};

use crate::text::{byte_size, cell, digest};
use crate::{Answer, Puzzle};

/// Begins a report's cell in place of an input that is too long for it.
pub(crate) const OMITTED: &str = "[omitted: ";
/// Follows what is kept of an output that is too long for a report's cell.
pub(crate) const CUT: &str = " [cut: ";

/// What stands for such an input. By its hash, `compare` matches it and the reader knows it again.
pub(crate) fn omitted(layout: &[u8]) -> String {
    format!("{OMITTED}{} hash {:032x}]", byte_size(layout.len() as u64), digest(layout))
}

/// Appends a case as a CSV cell.
#[inline]
pub(crate) fn push_input<P: Puzzle>(out: &mut Vec<u8>, puzzle: &P, case: &P::Case, flatten: bool) {
    let start = out.len();
    puzzle.write(case, out);
    cell::rewrite_lines(out, start, flatten);
}

/// Appends an answer as a CSV cell.
#[inline]
pub(crate) fn push_answer(out: &mut Vec<u8>, answer: &Answer, flatten: bool) {
    match answer.as_integer() {
        Some(value) => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
        None => cell::push(out, &cell::encode_lines(&answer.to_bytes(), flatten)),
    }
}

/// What the `profile` column says: the profile, and any caps of `--max`, as in `max+n=8`.
pub(crate) fn profile_label(profile: &str, caps: &[(String, i64)]) -> String {
    caps.iter().fold(profile.to_owned(), |label, (name, cap)| format!("{label}+{name}={cap}"))
}
