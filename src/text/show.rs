//! Puts users' text, and figures, into messages.

use std::fmt::Write;
use std::path::Path;

/// Whether a terminal would act on this character, or reorder the text around it.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with control characters and invalid bytes spelled as `\xNN`. Newlines and tabs stay.
pub(crate) fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    let spell = |shown: &mut String, bytes: &[u8]| {
        for byte in bytes {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    };
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().replace("\r\n", "\n").chars() {
            if is_unsafe(character) && !matches!(character, '\n' | '\t') {
                spell(&mut shown, character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                shown.push(character);
            }
        }
        spell(&mut shown, chunk.invalid());
    }
    shown
}

/// The start of a text, printable and on one line, to quote in a message.
pub(crate) fn excerpt(bytes: impl AsRef<[u8]>) -> String {
    const CHARACTERS: usize = 40;
    let bytes = bytes.as_ref();
    let shown = printable(&bytes[..bytes.len().min(CHARACTERS * 4 + 4)]).replace('\n', "\\n");
    match shown.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}...", &shown[..end]),
        None => shown,
    }
}

/// An input or output fit for a terminal: printable, ending in a line break, and cut if it is long.
pub(crate) fn abridged(bytes: &[u8]) -> String {
    const MOST_LINES: usize = 40;
    const MOST_BYTES: usize = 2000;
    let end = memchr::memchr_iter(b'\n', bytes).nth(MOST_LINES - 1).map_or(bytes.len(), |end| end + 1).min(MOST_BYTES);
    let mut shown = printable(&bytes[..end.min(bytes.len())]);
    if !shown.ends_with('\n') {
        shown.push('\n');
    }
    if end < bytes.len() {
        shown += &format!("[cut: {} in all]\n", byte_size(bytes.len() as u64));
    }
    shown
}

/// What messages call a path that may be `-`.
pub(crate) fn source_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// `; did you mean "x"?` if one of `known` is close to `typed`, else nothing.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed: String = typed.chars().take(100).collect();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, name), name))
        .filter(|&(likeness, _)| likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!("; did you mean \"{name}\"?"))
}

/// `1 case`, `1,200 cases`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `1,200`.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// `64 KiB`, `1.5 MiB`.
pub(crate) fn byte_size(bytes: u64) -> String {
    scaled(bytes, 1024.0, &["bytes", "KiB", "MiB", "GiB"])
}

/// Nanoseconds as `310 ns`, `2.2 µs` or `1.5 s`.
pub(crate) fn duration(nanoseconds: u64) -> String {
    scaled(nanoseconds, 1000.0, &["ns", "µs", "ms", "s"])
}

fn scaled(value: u64, step: f64, units: &[&str]) -> String {
    let mut value = value as f64;
    let mut unit = 0;
    while value >= step && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let digits = format!("{value:.*}", usize::from(value < 100.0));
    format!("{} {}", digits.trim_end_matches(".0"), units[unit])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_and_bad_bytes_are_spelled_out() {
        assert_eq!(printable(b"\x1b[2J\xff ok\r\n"), "\\x1b[2J\\xff ok\n");
        assert_eq!(printable("윷\u{9b}\u{202e}"), "윷\\xc2\\x9b\\xe2\\x80\\xae");
    }

    #[test]
    fn figures_are_short() {
        assert_eq!(duration(2_240), "2.2 µs");
        assert_eq!(byte_size(64 << 10), "64 KiB");
        assert_eq!(count(1200, "case"), "1,200 cases");
    }
}
