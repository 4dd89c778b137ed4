//! Tries a language's standards in turn, since each refuses some programs that another takes.

use super::Compiled;
use crate::Result;

/// The first dialect that `attempt` takes. Else the words of the dialect with the fewest errors,
/// and then each different first error.
pub(super) fn first_accepted<'a, T>(
    dialects: &[&'a str],
    mut attempt: impl FnMut(&'a str) -> Result<Compiled<T>>,
) -> Result<Compiled<T>> {
    let mut refusals: Vec<(&str, String)> = Vec::new();
    for &dialect in dialects {
        match attempt(dialect)? {
            Ok(made) => return Ok(Ok(made)),
            // An old compiler does not know a new dialect.
            Err(words) if !refusals.is_empty() && errors(&words).any(|error| is_about(error, dialect)) => {}
            Err(words) => refusals.push((dialect, words)),
        }
    }
    refusals.sort_by_key(|(_, words)| errors(words).count());
    let mut shown: Vec<&str> = Vec::new();
    let mut report = String::new();
    for (dialect, words) in &refusals {
        let first = errors(words).next().unwrap_or(words);
        if shown.is_empty() {
            report.clone_from(words);
        } else if !shown.contains(&first) {
            report += &format!("\nWith {dialect}: {first}");
        }
        shown.push(first);
    }
    Ok(Err(report))
}

fn errors(words: &str) -> impl Iterator<Item = &str> {
    words.lines().filter(|line| line.starts_with("error") || (!line.starts_with(' ') && line.contains(" error: ")))
}

fn is_about(error: &str, dialect: &str) -> bool {
    let refuses = ["unrecognized command", "invalid value", "argument for `--edition`", "is unstable"];
    refuses.iter().any(|sign| error.contains(sign))
        && dialect.rsplit('=').next().is_some_and(|name| error.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dialect_with_the_fewest_errors_speaks_first() {
        let words = |dialect| match dialect {
            "-std=17" => "a:1: error: no ranges\na:2: error: typo",
            "-std=26" => "g++: error: unrecognized command-line option '-std=26'",
            _ => "a:2: error: typo\n  2 | x",
        };
        let dialects = ["-std=17", "-std=20", "-std=23", "-std=26"];
        let report = first_accepted::<()>(&dialects, |dialect| Ok(Err(words(dialect).to_owned())));
        assert_eq!(report, Ok(Err("a:2: error: typo\n  2 | x\nWith -std=17: a:1: error: no ranges".to_owned())));
    }
}
