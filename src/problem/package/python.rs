//! Tells Python 2 from Python 3, and finds an interpreter for it.

use std::sync::LazyLock;

use regex::Regex;

use super::{pattern, run_command};
use crate::exec::{Ending, Language, scan};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Python {
    /// Also stands for any other language.
    Three,
    /// By its first line, its extension or the package's settings.
    Two,
    /// It has words that only Python 2 knows, and nothing declares that.
    UndeclaredTwo,
}

/// A name on PATH may be a version manager's stub that fails, so each is tried.
fn first_that_runs(names: &[&'static str], code: &str) -> Option<&'static str> {
    let runs = |name: &&str| {
        which::which(name).is_ok()
            && run_command(&format!("{name} -c {code}")).is_ok_and(|run| run.ending == Ending::Exited(0))
    };
    names.iter().copied().find(runs)
}

pub(super) static PYTHON_2: LazyLock<Option<&str>> =
    LazyLock::new(|| first_that_runs(&["pypy2", "pypy", "python2", "python2.7"], "xrange"));

impl Python {
    pub fn of_source(text: &str) -> Self {
        static OLD_WORDS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?m)^(?:[^#"'\n]*[:;])?[ \t]*print(?:[ \t]+[\w\[-]|[ \t]*["'])|^[^#"'\n]*(?:\braw_input|\bxrange|\.iteritems)\("#,
            )
        });
        static OWN_DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"\b(?:raw_input|xrange)\s*=|(?:=\s*|def\s+)(?:raw_input|xrange)\b(?:[^(]|\(.*:)")
        });
        let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
        let names =
            |version: &str| ["python", "pypy"].iter().any(|name| interpreter.contains(&format!("{name}{version}")));
        if names("2") {
            Self::Two
        } else if names("3") || (OWN_DEFINITION.is_match(text) && text.contains("print(")) {
            Self::Three
        } else if OLD_WORDS.is_match(&scan::without_comments(text, Language::Python)) {
            Self::UndeclaredTwo
        } else {
            Self::Three
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Python;

    #[test]
    fn python_2_is_told_by_its_first_line_or_its_words() {
        assert_eq!(Python::of_source("#!/usr/bin/env python2\nprint(1)"), Python::Two);
        for old in ["print 1", "if x: print 'a'", "n = int(raw_input())\nprint(n)", "n = raw_input()\nprint(n)"] {
            assert_eq!(Python::of_source(old), Python::UndeclaredTwo, "{old}");
        }
        for new in [
            "print (1)",
            "# print it\nprint(1)",
            "'''\nprint it\n'''",
            "s = 'a: print b'",
            "xrange = range\nprint(xrange(2))",
            "def raw_input():\n    return input()\nprint(raw_input())",
        ] {
            assert_eq!(Python::of_source(new), Python::Three, "{new}");
        }
    }
}
