//! Puts any bytes into one CSV cell, and takes them out again.
//!
//! A row is always one line: a line break becomes `\n`, and other control characters and invalid
//! bytes become `\xNN`. Text that a spreadsheet would run as a formula gets a `'` in front.

use std::borrow::Cow;
use std::io::Write;

use super::{is_unsafe, words};

/// Whether the text is a plain decimal number, such as `-7` or `1.5e-3`.
pub(crate) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E'))
        && text.parse::<f64>().is_ok()
}

/// True also under leading apostrophes, so that adding one can be undone.
fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@']) && !is_number(text)
}

/// The text of the cell, before any quoting.
pub(crate) fn encode(bytes: &[u8]) -> String {
    let mut cell = Vec::with_capacity(bytes.len());
    let spell = |cell: &mut Vec<u8>, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(cell, "\\x{byte:02x}"));
    for chunk in bytes.utf8_chunks() {
        let text = chunk.valid();
        for (offset, character) in text.char_indices() {
            let (own, rest) = text[offset..].split_at(character.len_utf8());
            if character == '\n' {
                cell.extend_from_slice(b"\\n");
            } else if is_unsafe(character) || (character == '\\' && rest.starts_with(['n', 'x'])) {
                spell(&mut cell, own.as_bytes());
            } else {
                cell.extend_from_slice(own.as_bytes());
            }
        }
        spell(&mut cell, chunk.invalid());
    }
    let cell = String::from_utf8_lossy(&cell);
    if looks_like_formula(&cell) { format!("'{cell}") } else { cell.into_owned() }
}

/// Undoes [`encode`].
pub(crate) fn decode(cell: &str) -> Cow<'_, [u8]> {
    let cell = if looks_like_formula(cell) { cell.strip_prefix('\'').unwrap_or(cell) } else { cell };
    if !cell.contains('\\') {
        return Cow::Borrowed(cell.as_bytes());
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(cell.len());
    let mut rest = cell.as_bytes();
    loop {
        let (byte, length) = match rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'x', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((b'\\', 1), |(high, low)| ((high * 16 + low) as u8, 4))
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// [`decode`], as text.
pub(crate) fn decode_text(cell: &str) -> String {
    String::from_utf8_lossy(&decode(cell)).into_owned()
}

/// The cell for lines of text: their tokens on one line if `flatten`, else the lines as they are,
/// less the final line break.
pub(crate) fn encode_lines(text: &[u8], flatten: bool) -> String {
    if flatten {
        encode(&words(text).collect::<Vec<_>>().join(&b' '))
    } else {
        encode(text.strip_suffix(b"\n").unwrap_or(text))
    }
}

/// Appends an encoded cell, in quotes if it needs them.
pub(crate) fn push(out: &mut Vec<u8>, cell: &str) {
    // Semicolons too, which are the delimiter of spreadsheets in much of the world.
    if cell.contains([',', '"', ';']) {
        push_quoted(out, cell);
    } else {
        out.extend_from_slice(cell.as_bytes());
    }
}

pub(crate) fn push_quoted(out: &mut Vec<u8>, cell: &str) {
    out.push(b'"');
    out.extend_from_slice(cell.replace('"', "\"\"").as_bytes());
    out.push(b'"');
}

/// Appends a line of encoded cells.
pub(crate) fn push_row(out: &mut Vec<u8>, cells: &[String]) {
    for (index, cell) in cells.iter().enumerate() {
        push(out, cell);
        out.push(if index + 1 == cells.len() { b'\n' } else { b',' });
    }
}

/// Turns the lines at `out[start..]` into a cell, as [`encode_lines`] and [`push`] would.
#[inline]
pub(crate) fn rewrite_lines(out: &mut Vec<u8>, start: usize, flatten: bool) {
    if flatten && join_lines_of_digits(&mut out[start..]) {
        out.pop();
    } else {
        let cell = encode_lines(&out[start..], flatten);
        out.truncate(start);
        push(out, &cell);
    }
}

/// The quick way for the built-in puzzles. If the text is digits with single gaps, and ends a line, this turns its line
/// breaks into spaces and returns true.
#[inline]
fn join_lines_of_digits(text: &mut [u8]) -> bool {
    /// The bytes of one vector instruction.
    const BLOCK: usize = 16;
    let is_gap = |byte: u8| (byte == b' ') | (byte == b'\n');
    let is_plain = |block: &[u8; BLOCK], next: &[u8; BLOCK]| {
        let pairs = block.iter().zip(next);
        pairs.fold(true, |is_plain, (&byte, &next)| is_plain & (next.is_ascii_digit() | (is_gap(next) & !is_gap(byte))))
    };
    let join = |block: &mut [u8; BLOCK]| *block = block.map(|byte| byte.max(b' '));
    let ([line @ .., b'\n'], [b'0'..=b'9', shifted @ ..]) = (&*text, &*text) else { return false };
    // The last block overlaps the one before, so no byte is left to a slow loop.
    let mut blocks = line.as_chunks().0.iter().zip(shifted.as_chunks().0);
    if !line.last_chunk().zip(shifted.last_chunk()).is_some_and(|(block, next)| is_plain(block, next))
        || !blocks.all(|(block, next)| is_plain(block, next))
    {
        return false;
    }
    text.as_chunks_mut().0.iter_mut().for_each(join);
    text.last_chunk_mut().map(join).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn formulas_and_escapes_become_text_but_numbers_stay() {
        assert_eq!(encode(b"=1+1"), "'=1+1");
        assert_eq!(encode(b" @SUM(A1)"), "' @SUM(A1)");
        assert_eq!(encode(b"-2+3"), "'-2+3");
        assert_eq!(encode(b"-17"), "-17");
        assert_eq!(encode(b"-1.5e3"), "-1.5e3");
        assert_eq!(encode(b"\x1b[2J\n\xff C:\\new\\a"), "\\x1b[2J\\n\\xff C:\\x5cnew\\a");
    }

    #[test]
    fn any_bytes_come_back_and_both_ways_of_writing_agree() {
        let mut rng = Rng::new("test", 0, 0);
        for round in 0..50_000 {
            let alphabet: &[u8] = if round % 2 == 0 { b"\\nx5c'=- \n\r\",\xff\xc2\x9b" } else { b"123 \n" };
            let mut bytes: Vec<u8> = (0..rng.below(8)).map(|_| rng.pick(alphabet)).collect();
            if round % 3 == 0 {
                bytes = [b"1 23\n".repeat(rng.index(8)), bytes, b"4\n".repeat(rng.index(12))].concat();
            }
            assert_eq!(*decode(&encode(&bytes)), *bytes, "{}", encode(&bytes));
            let mut in_place = bytes.clone();
            let mut pushed = Vec::new();
            rewrite_lines(&mut in_place, 0, true);
            push(&mut pushed, &encode_lines(&bytes, true));
            assert_eq!(in_place, pushed);
        }
    }
}
