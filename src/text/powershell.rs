//! Quoting for PowerShell, which replay commands use on Windows.

use super::is_unsafe;

/// The text as one argument.
pub(super) fn word(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || r"_./\:=+-".contains(character);
    // PowerShell splits what looks like a parameter at a dot or a colon.
    let would_split = text.starts_with('-') && text.contains(['.', ':']);
    if !text.is_empty() && text.chars().all(is_plain) && !would_split { text.to_owned() } else { string(text) }
}

/// The text as a string literal, safe to paste and to print.
pub(super) fn string(text: &str) -> String {
    if !text.chars().any(|character| is_unsafe(character) || character.is_control()) {
        // Curved quotes end a string too.
        let doubled = text.chars().flat_map(|one| std::iter::repeat_n(one, 1 + usize::from("'‘’‚‛".contains(one))));
        return format!("'{}'", String::from_iter(doubled));
    }
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b" ./_,".contains(&byte) => char::from(byte).to_string(),
        _ => format!("$([char]{unit})"),
    };
    format!("\"{}\"", String::from_iter(text.encode_utf16().map(spell)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_mean_the_text_and_nothing_else() {
        for (text, quoted) in [
            (r"풀이\a.cpp", r"풀이\a.cpp"),
            ("", "''"),
            ("-O2.x", "'-O2.x'"),
            ("a,b", "'a,b'"),
            ("it's ’ $(rm x)", "'it''s ’’ $(rm x)'"),
            ("a$\x1b\n", "\"a$([char]36)$([char]27)$([char]10)\""),
        ] {
            assert_eq!(word(text), quoted);
        }
    }
}
