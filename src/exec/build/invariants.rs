//! What must hold of the readers of source, whatever they are given.

use std::path::Path;

use super::language::Language;
use super::{command, config, inputs, java_names, named_files, precompiled, python, scan, wide};
use crate::text;

/// For the fuzzer: gives any bytes to every reader of users' source, commands and configuration.
pub(crate) fn read_any_source(bytes: &[u8]) -> Result<(), String> {
    let text = text::decode(bytes);
    let file = java_names::names(&text, "Main").file;
    let python_text = python::readable(bytes);
    let named = named_files::find(&text, Language::Cpp, "");
    let scanned = |language| String::from_iter(scan::tokens(&text, language).map(|token| token.text));
    let _ = wide::widened(&text, Language::Cpp);
    let _ = (config::Config::built_in().with(&text, Path::new("")), precompiled::starts_with_header(&text));
    let breaches = [
        (file.is_empty() || file.contains(['/', '.', '\0']), "a Java class's name is no file name"),
        (
            str::from_utf8(&python_text).is_ok_and(|text| !text.contains(['\0', '\u{feff}']))
                && python::readable(&python_text) != python_text,
            "Python source changes when it is decoded again",
        ),
        (
            [Language::Cpp, Language::Python, Language::Rust].into_iter().any(|language| scanned(language) != text),
            "the tokens do not add up to the source",
        ),
        (
            named.inputs.iter().chain(&named.outputs).any(|name| Path::new(name).has_root()),
            "a named file is not relative",
        ),
        (command::anchor_paths(&text, Path::new("/dev/null")) != text, "a command changes though no path in it exists"),
        (inputs::prerequisites(bytes).iter().any(|path| path.as_os_str().is_empty()), "a header has no name"),
    ];
    breaches.into_iter().find(|&(is_breached, _)| is_breached).map_or(Ok(()), |(_, what)| Err(what.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumbled_source_breaks_no_reader() {
        let pieces: Vec<_> = "public ~class ~package ~void main(~)~{~}~;~\"~'~\\~/*~*/~//~\n~\r~윷~a~ ~./~#~\
             coding:~: ~$~open(~#if ~#else~="
            .split('~')
            .collect();
        for seed in 0..300 {
            let mut rng = crate::Rng::new("source", seed, 1);
            let text: String = (0..30).map(|_| pieces[rng.below(pieces.len() as u64) as usize]).collect();
            // A cut may fall inside a character.
            for bytes in [text.as_bytes(), &text.as_bytes()[1..]] {
                assert_eq!(read_any_source(bytes), Ok(()), "{text:?}");
            }
        }
    }
}
