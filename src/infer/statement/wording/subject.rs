//! Follows what a sentence is about.

use super::Reader;
use crate::infer::statement::facts::{Claim, Quantity, Rule, Subject};
use crate::infer::statement::formula::Expr;
use crate::infer::statement::parse::Term;
use crate::infer::statement::phrases::{Meaning, Measure, Property};
use crate::infer::statement::sentence::Role;

impl Reader<'_> {
    pub(super) fn is_subject(&self, at: usize, list: &[Expr]) -> bool {
        let is_value = |expr: &Expr| {
            !matches!(expr, Expr::Run(first, _) if first.is_constant())
                && expr.names().iter().any(|name| self.names.is_value(name))
        };
        self.sentence.roles[at] == Role::Free
            && list.iter().any(is_value)
            && self.sentence.meaning(at + 1) != Some(Meaning::Nth)
    }

    pub(super) fn name_subject(&mut self, at: usize, list: Vec<Expr>) {
        let before = (0..at).rev().find(|&earlier| {
            !matches!(
                self.sentence.terms[earlier],
                Term::Phrase(Meaning::Filler | Meaning::Noun(_)) | Term::Sign(',' | '(' | ')')
            ) && self.sentence.roles[earlier] != Role::Used
        });
        // "The sum of n and the sum of m" has two subjects.
        let is_second_sum = self.quantity.is_sum
            && self.claims.is_empty()
            && self.sentence.terms[..at]
                .iter()
                .filter(|term| **term == Term::Phrase(Meaning::Measure(Measure::Sum)))
                .count()
                > 1;
        let is_joined =
            is_second_sum || before.is_some_and(|earlier| self.sentence.meaning(earlier) == Some(Meaning::And));
        match &mut self.subject {
            Subject::Named(earlier) if is_joined && !self.has_predicate => earlier.extend(list),
            subject => *subject = Subject::Named(list),
        }
        // "정수와 v는" is about unnamed values too.
        self.includes_unnamed = at
            == 2 + self.sentence.terms[..at]
                .iter()
                .take_while(|term| matches!(term, Term::Phrase(Meaning::Filler | Meaning::Gives | Meaning::Is)))
                .count()
            && self.sentence.meaning_before(at) == Some(Meaning::And)
            && matches!(self.sentence.meaning(at - 2), Some(Meaning::Noun(_)));
        self.begin_clause();
    }

    /// A new subject ends the quantity of the last predicate.
    pub(super) fn begin_clause(&mut self) {
        if std::mem::take(&mut self.has_predicate) {
            self.quantity = Quantity::default();
        }
    }

    /// The names that follow an adjective and its noun, as in "distinct integers a, b" and "100 이하의 자연수 N".
    fn names_after(&self, at: usize) -> Option<Vec<Expr>> {
        let sentence = &*self.sentence;
        let is_between = |next: &usize| match sentence.terms[*next] {
            Term::Phrase(meaning) => !matches!(
                meaning,
                Meaning::Is
                    | Meaning::And
                    | Meaning::Gives
                    | Meaning::Line
                    | Meaning::Between
                    | Meaning::Before(_)
                    | Meaning::Measure(_)
            ),
            Term::List(_) => matches!(sentence.meaning(next + 1), Some(Meaning::After(_))),
            _ => false,
        };
        let mut next = (at + 1..sentence.terms.len()).find(|next| !is_between(next))?;
        if !matches!(
            sentence.meaning(next - 1),
            Some(Meaning::Noun(_) | Meaning::Property(Property::Permutation | Property::Prime) | Meaning::Limit(..))
        ) {
            return None;
        }
        let mut names = Vec::new();
        while let Some(Term::List(list)) =
            sentence.terms.get(next).filter(|term| matches!(term, Term::List(list) if self.is_subject(next, list)))
        {
            names.extend(list.iter().cloned());
            next += 1 + usize::from(sentence.terms.get(next + 1) == Some(&Term::Sign(',')));
            if sentence.meaning(next) != Some(Meaning::And) {
                break;
            }
            next += 1;
        }
        (!names.is_empty()).then_some(names)
    }

    /// Adds a rule whose words end at this position.
    pub(super) fn state(&mut self, end: usize, rule: Rule) {
        let is_of_new_noun = self.sentence.has(Meaning::Line)
            && self.sentence.roles[..end]
                .iter()
                .rev()
                .take(2)
                .any(|role| matches!(role, Role::Count(noun) if *noun > end));
        let subject = match self.names_after(end) {
            Some(names) => Subject::Named(names),
            None if is_of_new_noun => Subject::Implied,
            None => self.subject.clone(),
        };
        if self.includes_unnamed {
            self.claims.push(Claim::About(Subject::Implied, rule.clone()));
        }
        self.claims.push(Claim::About(subject, rule));
        self.has_predicate = true;
    }

    /// A noun before "is" is a new subject, unless it belongs to the names before it, as in "S의 각 문자는".
    pub(super) fn topic(&mut self, at: usize) {
        let sentence = &*self.sentence;
        let is_noun = |term: &Term| {
            matches!(
                term,
                Term::Word
                    | Term::Phrase(
                        Meaning::Noun(_) | Meaning::Each | Meaning::Of | Meaning::Filler | Meaning::Measure(_)
                    )
            )
        };
        let start = at - sentence.terms[..at].iter().rev().take_while(|term| is_noun(term)).count();
        let belongs_to_names =
            matches!(start.checked_sub(1).map(|before| &sentence.terms[before]), Some(Term::List(_)));
        let has_noun =
            sentence.terms[start..at].iter().any(|term| matches!(term, Term::Word | Term::Phrase(Meaning::Noun(_))));
        let is_relative = sentence.meaning_before(at) == Some(Meaning::Filler) && sentence.is_english;
        if has_noun && !is_relative && !belongs_to_names && !self.quantity.is_sum {
            self.subject = Subject::Implied;
            self.begin_clause();
        }
    }
}
