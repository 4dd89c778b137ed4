//! Tells the names of a statement's values from its indices, and from letters that only look like names.

use rustc_hash::FxHashSet;

use super::diagram::Row;
use super::formula::{Expr, Name};
use super::parse::Term;
use super::phrases::{Meaning, Noun};
use super::sentence::{Role, Sentence};
use super::wording::Names;

pub(super) struct Vocabulary {
    values: FxHashSet<String>,
    indices: FxHashSet<String>,
}

impl Names for Vocabulary {
    fn is_value(&self, name: &Name) -> bool {
        self.values.contains(&name.base) && !self.is_index(name)
    }

    fn is_index(&self, name: &Name) -> bool {
        name.subscripts.is_empty() && self.indices.contains(&name.base)
    }
}

impl Vocabulary {
    pub fn of(sentences: &[Sentence], drawings: &[Vec<Row>]) -> Self {
        let drawn: Vec<Name> =
            drawings.iter().flatten().flat_map(|row| row.items(false)).filter_map(|item| item.name).collect();
        let mut values: FxHashSet<String> = drawn.iter().map(|name| name.base.clone()).collect();
        // A is the sequence of the a_i.
        values.extend(drawn.iter().filter(|name| !name.subscripts.is_empty()).map(|name| name.base.to_uppercase()));
        let mut indices: FxHashSet<String> = ["i", "j"].map(String::from).into_iter().collect();
        let mut declared: FxHashSet<&str> =
            drawn.iter().filter(|name| name.subscripts.is_empty()).map(|name| name.base.as_str()).collect();
        // With a drawing, any letter that it does not have may be an index.
        let may_be_index = |letter: &&str| {
            *letter == "k"
                || (!drawings.is_empty() && letter.len() == 1 && drawn.iter().all(|name| name.base != *letter))
        };
        for sentence in sentences {
            for (at, name) in names(sentence) {
                indices.extend(subscripts(name).filter(may_be_index).map(String::from));
                let is_plain = name.subscripts.is_empty();
                if is_plain && sentence.meaning(at + 1) == Some(Meaning::Nth) {
                    indices.extend((drawings.is_empty() && name.base == "k").then(|| name.base.clone()));
                } else if is_plain && is_given_in_line(sentence, at, &name.base) {
                    declared.insert(&name.base);
                }
                if drawings.is_empty() && (!is_plain || is_used_as_value(sentence, at)) {
                    values.insert(name.base.clone());
                }
            }
        }
        indices.retain(|index| !declared.contains(index.as_str()));
        Self { values, indices }
    }
}

/// Each name in a sentence, with the position of its term.
fn names(sentence: &Sentence) -> impl Iterator<Item = (usize, &Name)> {
    sentence.terms.iter().enumerate().flat_map(|(at, term)| {
        let names: Vec<&Name> = match term {
            Term::Chain(chain) => chain.names().collect(),
            Term::List(list) => list.iter().flat_map(Expr::names).collect(),
            _ => Vec::new(),
        };
        names.into_iter().map(move |name| (at, name))
    })
}

fn subscripts(name: &Name) -> impl Iterator<Item = &str> {
    name.subscripts.iter().filter_map(|subscript| match subscript {
        Expr::Name(index) => Some(index.base.as_str()),
        _ => None,
    })
}

/// "Integer x", or the y of "integers x and y".
fn follows_noun(sentence: &Sentence, at: usize) -> bool {
    let is_second = sentence.meaning_before(at) == Some(Meaning::And) && at > 2;
    matches!(sentence.meaning_before(if is_second { at - 2 } else { at }), Some(Meaning::Noun(_)))
}

/// The term after this one, or after the y of "x and y".
fn after_pair(sentence: &Sentence, at: usize) -> usize {
    if sentence.meaning(at + 1) == Some(Meaning::And) { at + 3 } else { at + 1 }
}

/// Whether a letter that may be an index is a value of the line that the sentence describes.
fn is_given_in_line(sentence: &Sentence, at: usize, letter: &str) -> bool {
    if !sentence.has(Meaning::Line) {
        return false;
    }
    if letter == "k" {
        return follows_noun(sentence, at) || matches!(sentence.terms[at], Term::List(_));
    }
    // "i와 j가 주어진다" has no noun.
    let verb = after_pair(sentence, at);
    let is_given = sentence.meaning(verb) == Some(Meaning::Is) && sentence.meaning(verb + 1) == Some(Meaning::Gives);
    // In "p_i is the parent of city number i", it is an index all the same.
    let is_subscript = names(sentence).any(|(_, name)| subscripts(name).any(|index| index == letter));
    (is_given || (follows_noun(sentence, at) && !sentence.has(Meaning::Nth))) && !is_subscript
}

fn is_used_as_value(sentence: &Sentence, at: usize) -> bool {
    let is_topic = matches!(sentence.meaning(at + 1), Some(Meaning::Consists | Meaning::Of | Meaning::Gives))
        || sentence.meaning(after_pair(sentence, at)) == Some(Meaning::Is);
    is_topic
        || matches!(sentence.terms[at], Term::Chain(_))
        || matches!(sentence.roles[at], Role::Count(_))
        || (follows_noun(sentence, at) && sentence.meaning_before(at) != Some(Meaning::Noun(Noun::Letter)))
}
