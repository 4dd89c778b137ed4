//! Reads a script's regular expressions, which are POSIX's extended ones over bytes.

use std::fmt::Write;

use crate::infer::reverse::pattern::Pattern;

/// What a backslash means between brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InBrackets {
    /// As POSIX says.
    Letter,
    /// As the checktestdata of problemtools also allows, in `[+\-*]`.
    Escape,
}

pub(super) fn pattern(source: &[u8]) -> Result<Pattern, String> {
    Pattern::regex(&translate(source, InBrackets::Letter))
        .or_else(|why| Pattern::regex(&translate(source, InBrackets::Escape)).map_err(|_| why))
}

/// Spells each escaped letter, and each byte that is not ASCII, by its code.
fn translate(mut rest: &[u8], backslash: InBrackets) -> String {
    let mut regex = String::new();
    // How many members the open brackets have so far.
    let mut members: Option<usize> = None;
    while let [byte, after @ ..] = rest {
        let mut length = 1;
        let mut literal = None;
        match (*byte, members) {
            (b'\\', Some(_)) if backslash == InBrackets::Letter => literal = Some(b'\\'),
            (b'\\', _) if !after.is_empty() => {
                literal = Some(after[0]);
                length = 2;
            }
            (0x80.., _) => literal = Some(*byte),
            (b'[', None) => length += usize::from(after.starts_with(b"^")),
            (b'[', Some(_)) if after.starts_with(b":") => {
                let name = after[1..].iter().take_while(|letter| letter.is_ascii_lowercase()).count();
                length = if after[1 + name..].starts_with(b":]") { name + 4 } else { 1 };
            }
            _ => {}
        }
        members = match (*byte, members) {
            (b'[', None) => Some(0),
            (b']', Some(1..)) | (_, None) => None,
            (_, Some(count)) => Some(count + 1),
        };
        match literal {
            Some(letter) if letter.is_ascii_punctuation() && !b"<>".contains(&letter) => {
                regex.extend(['\\', char::from(letter)]);
            }
            Some(letter) => _ = write!(regex, "\\x{letter:02x}"),
            None => regex.extend(rest[..length].iter().copied().map(char::from)),
        }
        rest = &rest[length..];
    }
    regex
}
