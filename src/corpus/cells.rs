//! How inputs, answers and profiles are written in the cells of a corpus or a report.

use crate::Answer;
use crate::text::{byte_size, cell, digest};

/// Begins a report's cell in place of an input that is too long for it.
pub(crate) const OMITTED: &str = "[omitted: ";
/// The folder in a report that holds such inputs, where no seed would make them again.
pub(crate) const INPUTS: &str = "inputs";
/// The last column of a corpus that was made from a guessed format, and what each row has there.
pub(super) const VALIDITY: &str = "validity";
pub(super) const GUESSED: &str = "guessed";
/// Follows what is kept of an output that is too long for a report's cell.
pub(crate) const CUT: &str = " [cut: ";

/// What stands for an input that is too long for a cell. By its hash, `compare` matches it and the reader knows it again.
pub(crate) fn omitted(layout: &[u8]) -> String {
    format!("{OMITTED}{} hash {:032x}]", byte_size(layout.len() as u64), digest(layout))
}

/// Whether CSV cells may hold tokens on one line, or must keep the line breaks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CellStyle {
    pub flat_inputs: bool,
    pub flat_answers: bool,
}

/// The cell of such an input keeps its final line break, or a blank line would look like an empty input.
pub(super) fn is_only_line_breaks(input: &[u8]) -> bool {
    !input.is_empty() && input.iter().all(|&byte| byte == b'\n')
}

/// Appends an input as a CSV cell.
#[inline]
pub(crate) fn push_input(out: &mut Vec<u8>, input: &[u8], flatten: bool) {
    let start = out.len();
    out.extend_from_slice(input);
    if !flatten && is_only_line_breaks(input) {
        out.push(b'\n');
    }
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
