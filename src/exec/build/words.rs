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

/// The files and folders that flags name, as in `-Ilib`, `-cp a.jar:b` and `-Wl,-rpath,/opt/lib`.
pub(super) fn paths_in(flags: &[String]) -> Vec<PathBuf> {
    const JOINED: [&str; 8] = ["-I", "-L", "-B", "-isystem", "-iquote", "-idirafter", "-include", "@"];
    let parts = flags.iter().flat_map(|flag| flag.split([',', '=', ':']).chain([flag.as_str()]));
    let paths = parts.map(|part| JOINED.iter().find_map(|option| part.strip_prefix(option)).unwrap_or(part));
    paths.map(PathBuf::from).filter(|path| path.exists()).collect()
}
