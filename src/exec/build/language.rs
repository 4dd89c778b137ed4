//! The languages that we can build, and what judges allow the slower ones.

use std::path::Path;
use std::time::Duration;

use super::config::{self, Allowance, Row, config};
use super::words::split;
use crate::Limits;

const SANITIZED: Allowance = Allowance { time_factor: 3.0, extra_seconds: 1.0, memory_factor: 2.0, extra_mb: 512 };

/// A row of `languages.toml` or of the user's configuration.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cpp,
    Rust,
    Python,
    Java,
    JavaScript,
    /// The number of a row that says itself how to compile and run.
    Listed(usize),
}

/// The first rows, which have builders of their own.
const WITH_BUILDERS: [Language; 6] =
    [Language::C, Language::Cpp, Language::Rust, Language::Python, Language::Java, Language::JavaScript];

impl Language {
    pub fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        // As for GCC, a capital C is C++.
        let extension = if extension == "C" { "cpp".as_ref() } else { extension };
        Self::find(|row| row.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    /// The language of the interpreter that a command starts with.
    pub fn of_command(command: &str) -> Option<Self> {
        let first = split("", command).ok()?.into_iter().next()?;
        let name = Path::new(&first).file_name()?.to_str()?;
        let name =
            name.trim_end_matches(".exe").trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        Self::find(|row| row.commands.iter().any(|known| known == name))
    }

    fn find(is_wanted: impl Fn(&Row) -> bool) -> Option<Self> {
        let index = config().languages.iter().position(|(_, row)| is_wanted(row))?;
        Some(WITH_BUILDERS.get(index).copied().unwrap_or(Self::Listed(index)))
    }

    /// `.c, .cpp` and so on, for messages. Says so if a faulty configuration may hide more.
    pub fn extensions() -> String {
        let all = config().languages.iter().flat_map(|(_, row)| &row.extensions);
        let known = all.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(", ");
        config::check().map_or_else(|fault| format!("{known}; {fault}"), |()| known.clone())
    }

    fn entry(self) -> &'static (String, Row) {
        let index = match self {
            Self::Listed(index) => index,
            _ => WITH_BUILDERS.iter().take_while(|&&other| other != self).count(),
        };
        &config().languages[index]
    }

    pub fn name(self) -> &'static str {
        &self.entry().0
    }

    pub(super) fn row(self) -> &'static Row {
        &self.entry().1
    }

    /// Widens limits that were set for C++.
    pub fn allowance(self, limits: Limits, sanitize: bool) -> Limits {
        let allowance =
            if sanitize && matches!(self, Self::C | Self::Cpp) { Some(SANITIZED) } else { self.row().allowance };
        let Some(Allowance { time_factor, extra_seconds, memory_factor, extra_mb }) = allowance else { return limits };
        let nanoseconds = limits.time.as_nanos() as f64 * time_factor + extra_seconds * 1e9;
        let memory_bytes = limits.memory_bytes as f64 * memory_factor + f64::from(extra_mb) * f64::from(1 << 20);
        Limits::new(Duration::from_nanos(nanoseconds as u64), memory_bytes as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_are_in_the_order_of_their_builders() {
        assert_eq!(WITH_BUILDERS.map(Language::name), ["C", "C++", "Rust", "Python", "Java", "JavaScript"]);
        let named = ["a.KT", "a.go", "a.cs", "a.C"].map(|name| Language::of_file(Path::new(name)).map(Language::name));
        assert_eq!(named, ["Kotlin", "Go", "C#", "C++"].map(Some));
        assert_eq!(Language::of_command("/bin/python3.11.exe a.py"), Some(Language::Python));
    }
}
