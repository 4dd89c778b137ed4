//! The classes and functions of a source, as each language's reader finds them.

use std::collections::BTreeSet;

use super::signature::Method;

#[derive(Debug, Default)]
pub(super) struct Declarations {
    pub classes: Vec<Class>,
    /// Those outside any class.
    pub functions: Vec<Declared>,
    /// Whether it has a `main`, or reads its input itself.
    pub has_main: bool,
    /// The names that statements outside any function or class use.
    pub top_level_mentions: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub(super) struct Class {
    pub name: String,
    /// A constructor has the class's name.
    pub methods: Vec<Declared>,
    pub mentions: BTreeSet<String>,
}

#[derive(Debug)]
pub(super) struct Declared {
    pub method: Method,
    /// How many of its last parameters have default values.
    pub optional: usize,
    pub is_public: bool,
    /// The names in its body.
    pub mentions: BTreeSet<String>,
}

pub(super) fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'))
}

pub(super) fn names_in(tokens: &[&str]) -> BTreeSet<String> {
    tokens.iter().filter(|token| is_name(token)).map(|token| (*token).to_owned()).collect()
}

/// The position of the bracket that closes the one at `open`, or else the end.
pub(super) fn closing(tokens: &[&str], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += i32::from(matches!(*token, "(" | "[" | "{")) - i32::from(matches!(*token, ")" | "]" | "}"));
        depth <= 0
    };
    tokens[open..].iter().position(closes).map_or(tokens.len(), |length| open + length)
}

/// The tokens within the brackets that open at `open`.
pub(super) fn within<'t, 's>(tokens: &'t [&'s str], open: usize) -> &'t [&'s str] {
    tokens.get(open + 1..closing(tokens, open)).unwrap_or_default()
}

/// Splits a list of parameters at its own commas, and drops their default values.
pub(super) fn split_parameters<'t, 's>(tokens: &'t [&'s str]) -> Vec<&'t [&'s str]> {
    let mut depth = 0;
    let is_separator = |token: &&str| {
        depth +=
            i32::from(matches!(*token, "(" | "[" | "{" | "<")) - i32::from(matches!(*token, ")" | "]" | "}" | ">"));
        depth <= 0 && *token == ","
    };
    let declared = tokens.split(is_separator).filter_map(|part| part.split(|token| *token == "=").next());
    declared.filter(|part| !part.is_empty()).collect()
}

/// How many of a list of parameters have default values.
pub(super) fn count_optional(tokens: &[&str]) -> usize {
    tokens.iter().position(|token| *token == "=").map_or(0, |first| 1 + split_parameters(&tokens[first..]).len())
}
