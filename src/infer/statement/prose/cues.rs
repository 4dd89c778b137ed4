//! What the words around a term say of its part in the description of a line.

use crate::infer::statement::formula::Expr;
use crate::infer::statement::parse::Term;
use crate::infer::statement::phrases::{Meaning, Measure, Noun};
use crate::infer::statement::sentence::{Role, Sentence};

/// How surely a mention of a name says that its value stands in the line at hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// Within a formula, or in the description of another value.
    Passing,
    Plain,
    /// After its noun, or before its bounds.
    Declared,
}

/// Whether a sentence with no new names tells of a closing line, as in "the last line is 0 0".
pub(super) fn tells_of_last_line(sentence: &Sentence) -> bool {
    let is_mark = |expr: &Expr| matches!(expr, Expr::Int(-1 | 0) | Expr::Text(_));
    let has_mark = sentence.terms.iter().any(|term| matches!(term, Term::List(list) if list.iter().all(is_mark)));
    let has_line = sentence.has(Meaning::Line);
    sentence.has(Meaning::Last)
        && (has_mark && (has_line || sentence.has(Meaning::Gives)) || sentence.has(Meaning::Tests) && !has_line)
}

/// Whether the word "line" at this position has an ordinal or a count.
pub(super) fn is_marked(sentence: &Sentence, at: usize) -> bool {
    let is_ordinal = |earlier: usize| match sentence.meaning(earlier) {
        Some(Meaning::Ordinal | Meaning::Last) => true,
        Some(Meaning::Nth) => {
            earlier > 0 && sentence.value(earlier - 1).is_some_and(|value| !matches!(value, Expr::Name(_)))
        }
        _ => false,
    };
    sentence.roles[..at].contains(&Role::Count(at)) && sentence.meaning_before(at) != Some(Meaning::Cardinal(1))
        || (at.saturating_sub(3)..at).any(is_ordinal)
}

pub(super) fn noun_of(sentence: &Sentence, at: usize) -> Option<Noun> {
    match sentence.meaning(at)? {
        Meaning::Noun(noun) => Some(noun),
        Meaning::Class(" ") => None,
        Meaning::Class(_) => Some(Noun::Letter),
        _ => None,
    }
}

pub(super) fn strength(sentence: &Sentence, at: usize) -> Strength {
    let is_link = |term: &Term| {
        matches!(
            term,
            Term::List(_) | Term::Sign(',' | ':' | '—' | '-' | '(' | ')') | Term::Chain(_) | Term::Phrase(Meaning::And)
        )
    };
    let start = at - sentence.terms[..at].iter().rev().take_while(|term| is_link(term)).count();
    let is_bounded = matches!(sentence.terms[at + 1..], [Term::Sign('(' | ','), Term::Chain(_), ..]);
    let is_owner = |place: usize| {
        sentence.meaning(place) == Some(Meaning::Of)
            && (place.saturating_sub(2)..place)
                .any(|word| matches!(sentence.meaning(word), Some(Meaning::Measure(Measure::Length))))
    };
    let is_korean_owner = sentence.meaning(at + 1) == Some(Meaning::Of) && !sentence.is_english;
    if is_korean_owner || (!is_bounded && (start.saturating_sub(3)..start).any(is_owner)) {
        Strength::Passing
    } else if is_bounded
        || matches!(sentence.meaning_before(start), Some(Meaning::Noun(_) | Meaning::Limit(..)))
        || sentence.meaning(at + 2) == Some(Meaning::Gives)
    {
        Strength::Declared
    } else {
        Strength::Plain
    }
}
