//! Finds the forms of queries in sentences.

use super::diagram::Row;
use super::formula::{Expr, Name, Relation};
use super::parse::Term;
use super::phrases::{Meaning, Noun};
use super::sentence::Sentence;
use super::tokens::LongNames;

/// The forms of queries that a sentence quotes, as in "`1 l r` (1 ≤ l ≤ r ≤ n)", or begins with.
pub(super) fn kinds_of_query(sentence: &Sentence, index: usize, long_names: &LongNames) -> Vec<Row> {
    let quoted = sentence.terms.iter().filter_map(|term| match term {
        Term::List(list) => {
            list.first().and_then(|first| if let Expr::Text(text) = first { Some(text.replace('`', "")) } else { None })
        }
        _ => None,
    });
    let begins_with_quote = sentence.begins_paragraph
        && matches!(sentence.terms.first(), Some(Term::List(list)) if matches!(list[0], Expr::Text(_)));
    let opening = sentence
        .text
        .split(['(', ':', '—', ',', ';'])
        .next()
        .filter(|_| sentence.begins_paragraph)
        .map(|text| text.split(" - ").next().unwrap_or(text).to_owned());
    let candidates = quoted
        .filter(|text| text.contains(' ') || begins_with_quote)
        .map(|text| (text, true))
        .chain(opening.map(|text| (text, false)));
    let kinds = candidates.filter_map(|(text, is_quoted)| {
        let (word, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let is_labelled = sentence.text.strip_prefix(text.as_str()).is_some_and(|rest| rest.starts_with(':'))
            && word == word.to_lowercase();
        let is_word = (is_quoted || is_labelled)
            && word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_')
            && (word.len() > 1 || !rest.is_empty() && word != word.to_lowercase());
        let text = if is_word { format!("`{word}` {rest}") } else { text.clone() };
        let row = Row::parse(&text, index, long_names, false).filter(Row::is_kind)?;
        let items = row.items(false);
        (items[1..].iter().all(|item| item.name.is_some())
            && (items.len() > 1
                || sentence.begins_paragraph
                    && !sentence.has(Meaning::Line)
                    && (is_word || word.parse::<u8>().is_ok())))
        .then_some(row)
    });
    kinds.collect()
}

/// The form of a query in words: "if the type is 2, two integers l and r follow", or "three integers 2, l, r".
pub(super) fn described_kind(sentence: &Sentence, index: usize, is_new: impl Fn(&Name) -> bool) -> Option<Row> {
    let small = |expr: &Expr| expr.integer().filter(|number| (0..=9).contains(number));
    let is_numbered = sentence.has(Meaning::If) || sentence.has_any(|meaning| matches!(meaning, Meaning::Kind(_)));
    let number = sentence.terms.iter().enumerate().find_map(|(at, term)| match term {
        Term::Phrase(Meaning::Kind(number)) => Some(i128::from(*number)),
        Term::Chain(chain) if is_numbered && chain.relations == [Relation::Equal] => small(&chain.lists[1][0]),
        Term::List(list) if is_numbered && sentence.meaning_before(at) == Some(Meaning::Is) => small(&list[0]),
        Term::List(list)
            if list.len() > 1 && matches!(sentence.meaning_before(at), Some(Meaning::Noun(Noun::Number))) =>
        {
            small(&list[0])
        }
        _ => None,
    })?;
    let noun = (0..sentence.terms.len()).find(|at| sentence.meaning(*at) == Some(Meaning::Noun(Noun::Number)))?;
    let is_of_list = |term: &&Term| matches!(term, Term::List(_) | Term::Sign(',' | ':') | Term::Phrase(Meaning::And));
    let lists = sentence.terms[noun + 1..]
        .iter()
        .take_while(is_of_list)
        .filter_map(|term| if let Term::List(list) = term { Some(list) } else { None });
    let names: Vec<Name> = lists.flatten().flat_map(Expr::names).filter(|name| is_new(name)).cloned().collect();
    (!names.is_empty()).then(|| Row::of_kind(number, names, index))
}
