//! What the phrases of statements mean. Each language has a table, and nothing else in the reader knows a language.
//!
//! In a table `|` separates phrases, and `[a/b/]` stands for `a`, `b` or nothing.

mod english;
mod japanese;
mod korean;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::formula::Relation;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::infer) enum Meaning {
    /// Says nothing about which inputs are valid.
    Filler,
    Line,
    /// `first`, `next`: a new line begins.
    Ordinal,
    Last,
    /// The ending of `i-th`.
    Nth,
    Each,
    Tests,
    /// `contains`, `is given`.
    Gives,
    Noun(Noun),
    /// What follows a count in Korean and Japanese.
    Counter,
    Cardinal(i128),
    /// The input ends at a closing line, or at the end of the file.
    End,
    And,
    Or,
    Is,
    Of,
    Consists,
    /// A comparison that stands before its limit, as `at most` does.
    Before(Relation),
    /// One that stands after it, as `이하` does.
    After(Relation),
    Between,
    To,
    Measure(Measure),
    /// A word that holds its own limit, as `positive` does.
    Limit(Relation, i128),
    NonEmpty,
    /// A class of letters, as the input language writes it.
    Class(&'static str),
    Property(Property),
    /// Something that graphs may have, and that a negation forbids.
    Forbidden(Property),
    Once,
    Multiple,
    Decimals,
    Edge,
    Not,
    /// `may`, `not necessarily`: what follows is allowed, and no rule.
    May,
    If,
    Exists,
    /// `equal`, said of two subjects.
    Same,
    /// `denotes`: the sentence explains.
    Means,
    /// `guaranteed`.
    Promise,
    /// `assume`: a promise in the input section, and seldom one in the story.
    Supposes,
    /// `of the second type`: the sentence is about one kind of query.
    Kind(u8),
    /// The sign of a rule that this reader cannot state.
    Cue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::infer) enum Noun {
    Number,
    Real,
    Text,
    Letter,
    Digit,
    Pair,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::infer) enum Measure {
    Length,
    Sum,
    Absolute,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::infer) enum Property {
    Distinct,
    Sorted { is_descending: bool, is_strict: bool },
    Permutation,
    Even,
    Odd,
    Prime,
    Coprime,
    Balanced,
    NoLeadingZero,
    Tree,
    Connected,
    Simple,
    Loopless,
    NoMultipleEdges,
    Acyclic,
    Directed,
}

impl Property {
    const INCREASING: Self = Self::Sorted { is_descending: false, is_strict: true };
    const ASCENDING: Self = Self::Sorted { is_descending: false, is_strict: false };
    const DECREASING: Self = Self::Sorted { is_descending: true, is_strict: true };
    const DESCENDING: Self = Self::Sorted { is_descending: true, is_strict: false };

    pub fn is_of_graph(self) -> bool {
        use Property::{Acyclic, Connected, Directed, Loopless, NoMultipleEdges, Simple, Tree};
        matches!(self, Tree | Connected | Simple | Loopless | NoMultipleEdges | Acyclic | Directed)
    }
}

type Table = &'static [(Meaning, &'static str)];
type Index = FxHashMap<char, Vec<(String, Meaning)>>;

static PHRASES: LazyLock<Index> = LazyLock::new(|| index(&[english::PHRASES, korean::PHRASES, japanese::PHRASES]));
static PARTICLES: LazyLock<Index> = LazyLock::new(|| index(&[korean::PARTICLES]));

/// The phrases by their first letter, longest first.
fn index(tables: &[Table]) -> Index {
    let mut index = Index::default();
    for (meaning, phrases) in tables.iter().copied().flatten() {
        for phrase in phrases.split('|').flat_map(expand) {
            if let Some(first) = phrase.chars().next() {
                index.entry(first).or_default().push((phrase, *meaning));
            }
        }
    }
    index.values_mut().for_each(|phrases| phrases.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len())));
    index
}

fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let endings = expand(after);
    choices
        .split('/')
        .flat_map(|choice| endings.iter().map(move |ending| format!("{before}{choice}{ending}")))
        .collect()
}

/// The longest phrase at the start of this text: its meaning and its length in bytes.
pub(super) fn phrase_at(text: &str) -> Option<(Meaning, usize)> {
    longest(&PHRASES, text)
}

/// The Korean particle at the start of this text.
pub(super) fn particle_at(text: &str) -> Option<(Meaning, usize)> {
    longest(&PARTICLES, text)
}

fn longest(index: &Index, text: &str) -> Option<(Meaning, usize)> {
    let phrases = index.get(&text.chars().next()?.to_ascii_lowercase())?;
    phrases.iter().find_map(|(phrase, meaning)| Some((*meaning, matched_length(phrase, text)?)))
}

/// A space in a phrase matches a space, a hyphen or nothing, since all three are written.
fn matched_length(phrase: &str, text: &str) -> Option<usize> {
    let mut rest = text;
    for wanted in phrase.chars() {
        rest = match wanted {
            ' ' => rest.strip_prefix([' ', '-']).unwrap_or(rest),
            '\'' => rest.strip_prefix(['\'', '’'])?,
            _ => rest.strip_prefix(|letter: char| letter.to_ascii_lowercase() == wanted)?,
        };
    }
    let is_latin = |letter: char| letter.is_ascii_alphabetic();
    let ends_within_word = phrase.ends_with(is_latin) && rest.starts_with(is_latin);
    (!ends_within_word).then_some(text.len() - rest.len())
}
