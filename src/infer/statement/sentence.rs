//! Splits paragraphs into sentences, and keeps track of which of their terms have been understood.

use super::formula::Expr;
use super::headings::Section;
use super::parse::{self, Term};
use super::phrases::{Meaning, Measure, Noun};
use super::tokens::{Kind, LongNames, Token, is_english, tokens};

/// A sentence is cut after this many tokens, which keeps the work on it small.
const MAX_TOKENS: usize = 250;
/// How many unknown words may stand between a count and its noun, as in "n pairwise coprime integers".
const MAX_ADJECTIVES: usize = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Nothing has made sense of it yet.
    Free,
    /// It says how many there are of the noun at this position.
    Count(usize),
    /// It is a part of a fact.
    Used,
}

#[derive(Debug, Clone)]
pub(super) struct Sentence {
    pub text: String,
    pub section: Section,
    pub terms: Vec<Term>,
    pub roles: Vec<Role>,
    /// Whether it is the first of its paragraph.
    pub begins_paragraph: bool,
    /// English puts a limit or a divisor after its word, and Korean and Japanese before it.
    pub is_english: bool,
}

pub(super) fn sentences(paragraph: &str, section: Section, long_names: &LongNames) -> Vec<Sentence> {
    let tokens = tokens(paragraph, long_names);
    let mut sentences = Vec::new();
    let mut start = 0;
    for end in 1..=tokens.len() {
        if end == tokens.len() || end - start == MAX_TOKENS || ends_sentence(&tokens[start..end], &tokens[end..]) {
            let text =
                &paragraph[tokens[start].span.start..tokens.get(end).map_or(paragraph.len(), |next| next.span.start)];
            sentences.push(Sentence::new(text.trim(), section, &tokens[start..end], start == 0));
            start = end;
        }
    }
    sentences
}

fn ends_sentence(before: &[Token], after: &[Token]) -> bool {
    let is_stop = |token: &Token| matches!(token.kind, Kind::Sign('.' | '。' | '?' | '!'));
    let Some((last, earlier)) = before.split_last() else { return false };
    // Pasted text has the letter `.` with no quotes, as in "consists of # and .".
    let is_letter = !last.is_attached
        && earlier.last().is_some_and(|token| matches!(token.kind, Kind::Phrase(_) | Kind::Sign(',')));
    let is_spaced =
        last.kind == Kind::Sign('。') || !after[0].is_attached || matches!(after[0].kind, Kind::Phrase(_) | Kind::Word);
    let depth: i32 = before
        .iter()
        .map(|token| i32::from(token.kind == Kind::Sign('(')) - i32::from(token.kind == Kind::Sign(')')))
        .sum();
    // Korean puts a sentence's bounds in brackets after its full stop.
    let are_bounds = before[0].kind == Kind::Sign('(')
        && last.kind == Kind::Sign(')')
        && !after[0].is_attached
        && !matches!(after[0].kind, Kind::Sign(_) | Kind::Phrase(Meaning::Is | Meaning::If))
        && before.iter().any(|token| matches!(token.kind, Kind::Sign('≤' | '<')));
    (is_stop(last) || are_bounds)
        && is_spaced
        && !is_letter
        && !is_stop(&after[0])
        && after[0].kind != Kind::Sign(')')
        && depth <= 0
}

impl Sentence {
    fn new(text: &str, section: Section, tokens: &[Token], begins_paragraph: bool) -> Self {
        let mut tokens = tokens.to_vec();
        if tokens.last().is_some_and(|last| last.is_attached && matches!(last.kind, Kind::Sign('.' | '。'))) {
            tokens.pop();
        }
        let terms = parse::terms(&tokens);
        let mut sentence = Self {
            text: text.to_owned(),
            section,
            roles: vec![Role::Free; terms.len()],
            terms,
            begins_paragraph,
            is_english: is_english(text),
        };
        for at in 0..sentence.terms.len() {
            if let Some(noun) = sentence.counted_noun(at) {
                sentence.roles[at] = Role::Count(noun);
            }
        }
        sentence
    }

    pub fn meaning(&self, at: usize) -> Option<Meaning> {
        if let Some(Term::Phrase(meaning)) = self.terms.get(at) { Some(*meaning) } else { None }
    }

    pub fn meaning_before(&self, at: usize) -> Option<Meaning> {
        self.meaning(at.checked_sub(1)?)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.terms.contains(&Term::Phrase(meaning))
    }

    pub fn has_any(&self, wanted: impl Fn(Meaning) -> bool) -> bool {
        (0..self.terms.len()).filter_map(|at| self.meaning(at)).any(wanted)
    }

    /// Whether a phrase stands between the same commas as this position.
    pub fn has_in_clause(&self, at: usize, meaning: Meaning) -> bool {
        let is_within = |term: &&Term| !matches!(term, Term::Sign(',' | ';' | '(' | ')'));
        let (before, after) = self.terms.split_at(at);
        before
            .iter()
            .rev()
            .take_while(is_within)
            .chain(after.iter().take_while(is_within))
            .any(|term| *term == Term::Phrase(meaning))
    }

    /// Whether a word such as "may" governs the term at this position.
    pub fn is_allowed(&self, at: usize) -> bool {
        if !self.is_english || !self.has_in_clause(at, Meaning::May) {
            return self.has_in_clause(at, Meaning::May);
        }
        let Some(may) = (0..at).rev().find(|&earlier| self.meaning(earlier) == Some(Meaning::May)) else {
            // "Loops are allowed", but not "it is connected and may have loops".
            return !matches!(self.meaning(at), Some(Meaning::Property(_)))
                && !self.terms[..at].contains(&Term::Phrase(Meaning::Not));
        };
        let begins_predicate = |word: usize| match (self.meaning_before(word), self.meaning(word)) {
            (Some(Meaning::May), _) => false,
            (Some(Meaning::And), Some(Meaning::Is | Meaning::Gives)) | (_, Some(Meaning::Not)) => true,
            _ => false,
        };
        !(may + 1..at).any(begins_predicate)
    }

    /// Where a sentence on a line turns from its values to what they stand for.
    pub fn description_start(&self) -> Option<usize> {
        let is_turn = |term: &Term| matches!(term, Term::Sign('—' | '-') | Term::Phrase(Meaning::Means));
        let first_value = self.terms.iter().position(|term| matches!(term, Term::Chain(_)))?;
        let start = first_value + self.terms[first_value..].iter().position(is_turn)?;
        (self.section == Section::Input && !self.has_promise()).then_some(start)
    }

    pub fn has_promise(&self) -> bool {
        self.has(Meaning::Promise) || self.has(Meaning::Supposes)
    }

    /// The one number or formula at this position. A number may be a word.
    pub fn value(&self, at: usize) -> Option<Expr> {
        match self.terms.get(at)? {
            Term::Phrase(Meaning::Cardinal(number)) => Some(Expr::Int(*number)),
            Term::List(list)
                if list.len() == 1
                    && !matches!(list[0], Expr::Text(_) | Expr::Dots | Expr::Run(..) | Expr::Tuple(_)) =>
            {
                Some(list[0].clone())
            }
            _ => None,
        }
    }

    /// The noun that the term at this position counts, as in "n distinct integers" and "N개의 줄".
    fn counted_noun(&self, at: usize) -> Option<usize> {
        let value = self.value(at).filter(|value| !matches!(value, Expr::Interval(..)))?;
        let is_limit = match self.meaning_before(at) {
            Some(Meaning::To) => at >= 2 && self.value(at - 2).is_some(),
            before => matches!(before, Some(Meaning::Before(_) | Meaning::Between)),
        };
        let has_counter = self.meaning(at + 1) == Some(Meaning::Counter);
        let is_cardinal = self.meaning(at).is_some();
        // In "the sum of all n values", n is what is summed.
        let after_fillers = (at + 1..self.terms.len()).find(|next| self.meaning(*next) != Some(Meaning::Filler));
        let is_summed = (self.meaning_before(at) == Some(Meaning::Each) && self.has(Meaning::Measure(Measure::Sum)))
            || (at >= 2
                && self.meaning(at - 2) == Some(Meaning::Measure(Measure::Sum))
                && after_fillers.is_some_and(|next| next > at + 1 && self.meaning(next) == Some(Meaning::Tests)));
        let is_length = (at.saturating_sub(2)..at)
            .any(|word| self.meaning(word) == Some(Meaning::Measure(Measure::Length)))
            && self.meaning_before(at) != Some(Meaning::Of)
            && !has_counter;
        if is_limit || is_summed || is_length || matches!(self.meaning(at + 2), Some(Meaning::After(_))) {
            return None;
        }
        // In "integer n denoting rows", the name has its own noun.
        if !has_counter
            && !value.is_constant()
            && matches!(self.meaning_before(at), Some(Meaning::Noun(_)))
            && self.meaning(at + 1) != Some(Meaning::Line)
        {
            return None;
        }
        let mut adjectives = 0;
        for next in at + 1 + usize::from(has_counter)..self.terms.len() {
            match &self.terms[next] {
                Term::Phrase(Meaning::Line | Meaning::Tests | Meaning::Noun(_)) => return Some(next),
                Term::Phrase(Meaning::Class(_))
                    if !matches!(self.meaning(next + 1), Some(Meaning::Noun(Noun::Text))) =>
                {
                    return Some(next);
                }
                Term::Phrase(Meaning::Edge) if is_cardinal => return Some(next),
                Term::Phrase(Meaning::Of) if has_counter => {}
                Term::Phrase(Meaning::Limit(..) | Meaning::Property(_) | Meaning::NonEmpty | Meaning::Class(_)) => {}
                Term::Phrase(Meaning::Filler | Meaning::Ordinal) | Term::Word
                    if adjectives <= MAX_ADJECTIVES + usize::from(has_counter || is_cardinal) =>
                {
                    adjectives += 1;
                }
                _ => break,
            }
        }
        has_counter.then_some(at + 1)
    }
}
