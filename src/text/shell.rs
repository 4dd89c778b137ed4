//! Puts users' text into shell commands.

use super::show::is_unsafe;

/// The text as one word of a shell command, safe to paste and to print.
pub(crate) fn shell_word(text: &str) -> String {
    if cfg!(windows) {
        return super::powershell::word(text);
    }
    let bytes = super::paths::original_bytes(text);
    if text.chars().any(is_unsafe) || bytes != text.as_bytes() {
        // Every POSIX shell has `printf`, and not all have `$'...'`. `$(...)` drops final line breaks.
        let end = bytes.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" ./_,".contains(&byte);
        let spell = |&byte: &u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
        return format!(
            "\"$(printf '{}'){}\"",
            String::from_iter(bytes[..end].iter().map(spell)),
            "\n".repeat(bytes.len() - end)
        );
    }
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), |word| word.into_owned())
}

/// The start of a shell command that pipes these lines into the rest of it.
pub(crate) fn shell_feed(lines: &str) -> String {
    if cfg!(windows) {
        return format!("{} | ", Vec::from_iter(lines.split('\n').map(super::powershell::string)).join(", "));
    }
    format!("printf '%s\\n' {} | ", Vec::from_iter(lines.split('\n').map(shell_word)).join(" "))
}

/// A flag and its value as arguments; as one, if the value would pass for a flag itself.
pub(crate) fn flag_words(flag: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') && value != "-" {
        vec![format!("{flag}={value}")]
    } else {
        vec![flag.to_owned(), value.to_owned()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shell_words_mean_the_text_and_nothing_else() {
        assert_eq!(shell_word("a.cpp"), "a.cpp");
        assert_eq!(shell_word("$(rm x) y"), "'$(rm x) y'");
        assert_eq!(shell_word("a'\x1b\n"), "\"$(printf 'a\\047\\033')\n\"");
    }
}
