//! Decides whether a sentence was understood. When in doubt it was not: a missed rule makes a false counterexample.

use super::formula::{Expr, Relation};
use super::headings::Section;
use super::markup::IMAGE;
use super::parse::Term;
use super::phrases::{Meaning, Noun};
use super::sentence::{Role, Sentence};

/// How many unknown words a sentence may have beside its facts, as "trails" in "the trails form a tree".
const MAX_UNKNOWN_WORDS: usize = 2;

const REACH: [&str; 6] = ["be reached", "갈 수", "올 수", "도달", "항상", "이동할 수"];

/// What became of a sentence.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Use {
    /// It describes a line, or names values of one. What it says that they mean may be in any words.
    pub describes_line: bool,
    pub has_facts: bool,
    /// It says where the input ends, and the layout has such an end.
    pub is_ending: bool,
}

pub(super) fn is_understood(sentence: &Sentence, used: Use) -> bool {
    if sentence.text.contains(IMAGE) {
        return false;
    }
    // "The first letter is uppercase" gives letters, but not where they stand.
    let is_placed = |pair: &[Term]| {
        matches!(
            pair,
            [
                Term::Phrase(Meaning::Ordinal | Meaning::Last),
                Term::Phrase(Meaning::Noun(Noun::Letter) | Meaning::Class(_))
            ]
        )
    };
    if used.has_facts && sentence.terms.windows(2).any(is_placed) {
        return false;
    }
    if used.is_ending {
        return true;
    }
    let free = || sentence.terms.iter().enumerate().filter(|(at, _)| sentence.roles[*at] == Role::Free);
    let has_promise = sentence.has_promise();
    let is_prose = sentence.section == Section::Input;
    let has_equation = free().any(
        |(_, term)| matches!(term, Term::Chain(chain) if chain.relations.iter().all(|relation| !relation.is_order())),
    );
    let explains = is_prose
        && !has_promise
        && (sentence.has(Meaning::Means)
            || sentence.has(Meaning::If)
                && (has_equation || !sentence.has(Meaning::Line) && !sentence.has(Meaning::Not)));
    // That every city can be reached is a rule.
    let is_about_reach = REACH.iter().any(|word| sentence.text.contains(word)) && !sentence.has(Meaning::Not);
    let allows = sentence.has(Meaning::May) && !is_about_reach && !has_promise && !used.describes_line;
    let is_described = |at: usize| sentence.description_start().is_some_and(|start| at > start);
    let is_left_over = |(at, term): (usize, &Term)| match term {
        Term::Chain(chain) => !explains || chain.relations.iter().any(|relation| relation.is_order()),
        Term::Sign(sign) => "≤<≥>≠∈≡|".contains(*sign),
        Term::List(list) => {
            let is_ordinal = sentence.meaning(at + 1) == Some(Meaning::Nth);
            let is_number = |expr: &Expr| {
                expr.is_constant() && (!used.describes_line || expr.real().is_some_and(|value| value.abs() > 4.0))
            };
            !explains
                && !is_ordinal
                && !is_described(at)
                && list.iter().any(|expr| is_number(expr) || (!used.describes_line && matches!(expr, Expr::Text(_))))
        }
        Term::Phrase(Meaning::Cue | Meaning::Same | Meaning::Multiple) => !allows || !sentence.is_allowed(at),
        Term::Phrase(Meaning::Before(_) | Meaning::After(_)) => {
            let allows_one = allows && sentence.value(at + 1) == Some(Expr::Int(1));
            !is_described(at) && !allows_one
        }
        Term::Phrase(Meaning::Exists) => !allows && (!used.describes_line || sentence.is_english),
        Term::Phrase(Meaning::Property(_) | Meaning::Once | Meaning::Decimals | Meaning::End) => {
            !allows || !sentence.is_allowed(at)
        }
        Term::Phrase(Meaning::Forbidden(_)) => !allows && !used.describes_line && !explains,
        Term::Phrase(Meaning::Class(_) | Meaning::Limit(Relation::Differs, _)) => true,
        Term::Phrase(Meaning::Not) => !explains && !allows,
        Term::Phrase(Meaning::If) => !explains && !allows && !is_described(at),
        _ => false,
    };
    if free().any(is_left_over) || (has_promise && !used.has_facts && !only_says_integers(sentence)) {
        return false;
    }
    let unknown = free().filter(|(_, term)| **term == Term::Word).count();
    let is_about_tests = is_prose && sentence.has(Meaning::Tests);
    let allowed = if used.has_facts || is_about_tests || only_says_integers(sentence) { MAX_UNKNOWN_WORDS } else { 0 };
    // A sentence of names and no facts may be a rule in words that the tables have for something else.
    let is_empty_claim = sentence.has_any(|meaning| matches!(meaning, Meaning::Kind(_))) && !used.has_facts
        || !used.has_facts
            && !is_prose
            && !only_says_integers(sentence)
            && free().any(|(_, term)| matches!(term, Term::List(_)));
    (used.describes_line && !has_promise) || explains || allows || (unknown <= allowed && !is_empty_claim)
}

/// "All values are integers", "S is a string".
fn only_says_integers(sentence: &Sentence) -> bool {
    let last_noun = sentence
        .terms
        .iter()
        .rposition(|term| matches!(term, Term::Phrase(Meaning::Noun(Noun::Number | Noun::Text | Noun::Real))));
    let verb = sentence.terms.iter().position(|term| *term == Term::Phrase(Meaning::Is));
    let is_plain = |term: &Term| !matches!(term, Term::Word | Term::List(_));
    verb.zip(last_noun).is_some_and(|(verb, noun)| verb < noun && sentence.terms[verb..].iter().all(is_plain))
}
