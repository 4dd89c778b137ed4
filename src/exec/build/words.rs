//! Splits commands into words, and finds the programs that they name.

use std::path::PathBuf;

use crate::text::excerpt;
use crate::{Error, Result};

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(name).ok()?).ok()
}

/// Splits the value of `option` as a shell would. On Windows a backslash is part of a path.
pub(super) fn split(option: &str, text: &str) -> Result<Vec<String>> {
    let words = match cfg!(windows) {
        true => shlex::split(&text.replace('\\', "\0"))
            .map(|words| words.iter().map(|word| word.replace('\0', "\\")).collect()),
        false => shlex::split(text),
    };
    words.ok_or_else(|| Error::new(format!("{option}: a quote is not closed in \"{}\"", excerpt(text))))
}
