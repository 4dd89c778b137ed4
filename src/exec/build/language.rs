//! The languages that we can build, and what judges allow the slower ones.

use std::path::Path;
use std::time::Duration;

use crate::Limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cpp,
    Rust,
    Python,
    Java,
    JavaScript,
}

const EXTENSIONS: [(&str, Language); 11] = [
    ("c", Language::C),
    ("cpp", Language::Cpp),
    ("cc", Language::Cpp),
    ("cxx", Language::Cpp),
    ("c++", Language::Cpp),
    ("rs", Language::Rust),
    ("py", Language::Python),
    ("java", Language::Java),
    ("js", Language::JavaScript),
    ("mjs", Language::JavaScript),
    ("cjs", Language::JavaScript),
];

impl Language {
    pub fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        // As for GCC, a capital C is C++.
        let extension = if extension == "C" { "cpp".as_ref() } else { extension };
        EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, language)| language)
    }

    /// The language of the interpreter that a command starts with.
    pub fn of_command(command: &str) -> Option<Self> {
        let first = shlex::Shlex::new(command).next()?;
        let name = Path::new(&first).file_name()?.to_str()?;
        match name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.') {
            "python" | "pypy" => Some(Self::Python),
            "java" => Some(Self::Java),
            "node" | "nodejs" => Some(Self::JavaScript),
            _ => None,
        }
    }

    /// `.c, .cpp` and so on, for messages.
    pub fn extensions() -> String {
        EXTENSIONS.map(|(extension, _)| format!(".{extension}")).join(", ")
    }

    pub fn name(self) -> &'static str {
        ["C", "C++", "Rust", "Python", "Java", "JavaScript"][self as usize]
    }

    /// Widens limits that were set for C++.
    pub fn allowance(self, limits: Limits, sanitize: bool) -> Limits {
        let (time_factor, extra_seconds, memory_factor, extra_mib) = match self {
            Self::C | Self::Cpp if sanitize => (3, 1, 2, 512),
            Self::C | Self::Cpp | Self::Rust => return limits,
            Self::Java => (2, 1, 2, 64),
            Self::Python | Self::JavaScript => (3, 2, 2, 64),
        };
        Limits::new(
            limits.time.saturating_mul(time_factor).saturating_add(Duration::from_secs(extra_seconds)),
            limits.memory_bytes.saturating_mul(memory_factor).saturating_add(extra_mib << 20),
        )
    }
}
