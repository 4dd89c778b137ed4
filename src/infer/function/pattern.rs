//! Regular expressions that are compiled when they are first needed.

use regex::Regex;

/// With ASCII classes, which compile many times faster than Unicode's.
pub(super) fn compiled(pattern: &str) -> Regex {
    let pattern = pattern.replace(r"\w", "[[:word:]]").replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]");
    Regex::new(&pattern).expect("our own patterns are valid")
}

/// Compiles a pattern once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| super::pattern::compiled($text));
        &*PATTERN
    }};
}
pub(super) use pattern;
