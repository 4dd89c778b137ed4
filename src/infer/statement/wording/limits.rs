//! Bounds in words: "at most 100", "between 1 and n", "10 이하", "of length n".

use super::Reader;
use crate::infer::statement::facts::{Quantity, Rule, Subject};
use crate::infer::statement::formula::{Expr, Relation};
use crate::infer::statement::parse::Term;
use crate::infer::statement::phrases::{Meaning, Measure, Noun};
use crate::infer::statement::sentence::Role;

impl Reader<'_> {
    /// Reads what begins with a value: a limit before its word, a range, a length, or a list of choices.
    pub(super) fn value_phrase(&mut self, at: usize) -> bool {
        let sentence = &*self.sentence;
        let Some(value) = sentence.value(at) else { return self.choices(at) };
        if let Expr::Interval(low, high) = value {
            self.mark([at]);
            self.range(at, *low, *high);
            return true;
        }
        let has_unit = matches!(sentence.meaning(at + 1), Some(Meaning::Noun(_) | Meaning::Counter | Meaning::Line))
            || sentence.terms.get(at + 1) == Some(&Term::Word);
        let word = at + 1 + usize::from(has_unit);
        // "1과 50 사이" has its word last.
        let is_between = !sentence.is_english
            && sentence.meaning(word) == Some(Meaning::And)
            && sentence.meaning(word + 2) == Some(Meaning::Between);
        let is_range = is_between
            || sentence.meaning(word) == Some(Meaning::To)
            || sentence.terms.get(word) == Some(&Term::Sign('~'));
        if let Some(Meaning::After(relation)) = sentence.meaning(word) {
            self.mark([at, word]);
            self.compare(at, word, relation, value);
        } else if is_range
            && value.is_constant()
            && let Some(high) = sentence.value(word + 1)
            && sentence.meaning(word + 2) != Some(Meaning::Nth)
        {
            self.mark([at, word + 1]);
            if !self.is_numbering() {
                self.range(word + 1, value, high);
            }
        } else if self.is_length(at, &value) {
            self.mark([at]);
            // The hyphen of "length-3" is no sign.
            let value = value.integer().map_or(value, |length| Expr::Int(length.saturating_abs()));
            self.state(at, Rule::Compare(Quantity { is_length: true, ..Quantity::default() }, Relation::Equal, value));
            self.quantity = Quantity::default();
        } else if sentence.meaning_before(at) == Some(Meaning::Is)
            && self.quantity.is_sum
            && self.sentence.roles[at] == Role::Free
            && at + 2 >= sentence.terms.len()
        {
            self.mark([at]);
            self.compare(at, at, Relation::Equal, value);
        } else {
            return self.choices(at);
        }
        true
    }

    /// "Vertices are numbered from 1 to n" gives no bound of the latest value.
    fn is_numbering(&self) -> bool {
        self.sentence.has(Meaning::Means) && !self.sentence.has(Meaning::Line)
    }

    /// "of length n", "長さ N の", "길이는 5이다", or "s has n letters".
    fn is_length(&self, at: usize, value: &Expr) -> bool {
        let sentence = &*self.sentence;
        if let Role::Count(noun) = sentence.roles[at] {
            let counts_letters =
                matches!(sentence.meaning(noun), Some(Meaning::Noun(Noun::Letter | Noun::Digit) | Meaning::Class(_)));
            let has_text = sentence.terms[..at].contains(&Term::Phrase(Meaning::Noun(Noun::Text)));
            return counts_letters
                && (matches!(self.subject, Subject::Named(_)) && !sentence.has(Meaning::Line) || has_text);
        }
        let before =
            (0..at).rev().find(|&earlier| !matches!(sentence.meaning(earlier), Some(Meaning::Filler | Meaning::Each)));
        let follows_length = |at: usize| sentence.meaning(at) == Some(Meaning::Measure(Measure::Length));
        let is_declared_here = matches!(sentence.terms.get(at + 1), Some(Term::Sign('(')))
            || sentence.has(Meaning::Line) && sentence.meaning(at + 1) == Some(Meaning::Is);
        match before {
            Some(earlier) if follows_length(earlier) => {
                let lists_a_line = sentence.has(Meaning::Line)
                    && sentence.meaning(at + 1) == Some(Meaning::And)
                    && !sentence.has(Meaning::Noun(Noun::Text));
                !is_declared_here && !lists_a_line
            }
            Some(earlier) if sentence.meaning(earlier) == Some(Meaning::Is) => {
                self.quantity.is_length
                    && !self.quantity.is_sum
                    && !self.has_predicate
                    && (value.is_constant() || !is_declared_here)
                    && sentence.meaning(at + 1) != Some(Meaning::Or)
            }
            _ => false,
        }
    }

    fn range(&mut self, end: usize, low: Expr, high: Expr) {
        self.compare(end, end, Relation::AtLeast, low);
        self.compare(end, end, Relation::AtMost, high);
    }

    /// Adds a comparison with the limit at `limit_at`, whose unit may say what is compared.
    fn compare(&mut self, limit_at: usize, end: usize, relation: Relation, limit: Expr) {
        let sentence = &*self.sentence;
        let is_adjective = |next: &usize| {
            matches!(
                sentence.meaning(*next),
                Some(Meaning::Counter | Meaning::Of | Meaning::After(_) | Meaning::Filler)
            ) || sentence.value(*next).is_some() && *next == limit_at + 2
        };
        let unit = (limit_at + 1..sentence.terms.len()).take(5).find(|next| !is_adjective(next));
        let mut quantity = self.quantity;
        match unit.and_then(|unit| sentence.meaning(unit)) {
            Some(Meaning::Noun(Noun::Digit) | Meaning::Class("0-9")) if unit == Some(limit_at + 1) => {
                (quantity.is_length, quantity.is_digits) = (true, true)
            }
            Some(Meaning::Noun(Noun::Letter) | Meaning::Class(_)) => quantity.is_length = true,
            Some(Meaning::Line | Meaning::Tests) => quantity.is_count = true,
            _ => {
                quantity.is_count = self.subject == Subject::Implied
                    && sentence.has(Meaning::Tests)
                    && sentence.meaning(limit_at + 1) == Some(Meaning::Counter)
                    && !quantity.is_length
            }
        }
        self.state(end, Rule::Compare(quantity, relation, limit));
    }

    /// Reads the limit after a word such as "at most".
    pub(super) fn limit_after(&mut self, at: usize, relation: Relation) {
        let sentence = &*self.sentence;
        let is_passed =
            |next: &usize| matches!(sentence.meaning(*next), Some(Meaning::Is | Meaning::Measure(Measure::Length)));
        let Some(limit_at) = (at + 1..sentence.terms.len()).find(|next| !is_passed(next)) else { return };
        let Some(limit) = sentence.value(limit_at) else { return };
        // "At least one cell is free" counts things, and "at most 5 meters" does not.
        let is_about_things = match sentence.terms.get(limit_at + 1) {
            Some(Term::Word) => {
                sentence.meaning_before(at) != Some(Meaning::Is) && relation != Relation::AtMost
                    || sentence.meaning(limit_at).is_some()
            }
            Some(
                Term::Phrase(Meaning::Of | Meaning::Edge | Meaning::Noun(Noun::Number | Noun::Pair | Noun::Text))
                | Term::List(_),
            ) => true,
            Some(Term::Phrase(Meaning::Filler | Meaning::Counter | Meaning::Noun(_) | Meaning::Class(_))) => {
                limit == Expr::Int(1)
            }
            _ => false,
        };
        if is_about_things {
            return;
        }
        self.quantity.is_length |=
            sentence.terms[at..limit_at].contains(&Term::Phrase(Meaning::Measure(Measure::Length)));
        self.quantity.is_absolute |= sentence.terms[limit_at..]
            .iter()
            .take(4)
            .any(|term| *term == Term::Phrase(Meaning::Measure(Measure::Absolute)));
        self.mark([at, limit_at]);
        self.compare(limit_at, limit_at, relation, limit);
    }

    /// "between 1 and n", "from 1 to n", "in the range [1, n]".
    pub(super) fn between(&mut self, at: usize) {
        let sentence = &*self.sentence;
        let is_joined = matches!(sentence.meaning(at + 2), Some(Meaning::And | Meaning::To));
        if is_joined && self.letter_range(at) {
            return;
        }
        let sentence = &*self.sentence;
        let (Some(low), Some(high)) = (sentence.value(at + 1), sentence.value(at + 3)) else { return };
        // "An edge between u and v" has no number.
        if is_joined && (low.is_constant() || high.is_constant() || matches!(low, Expr::Binary(..))) {
            self.mark([at, at + 1, at + 3]);
            if !self.is_numbering() {
                self.range(at + 3, low, high);
            }
        }
    }

    pub(super) fn decimals(&mut self, at: usize) {
        let number = |near: usize| match self.sentence.value(near)? {
            Expr::Int(digits @ 1..=15) => Some((near, digits)),
            _ => None,
        };
        let Some((near, digits)) = [at.saturating_sub(1), at + 1, at + 2, at + 3].into_iter().find_map(number) else {
            return;
        };
        // The same number may have been taken for a bound.
        if self.sentence.roles[near] == Role::Used {
            self.claims.pop();
        }
        self.mark([at, near]);
        self.mark(self.free(|term| matches!(term, Term::Phrase(Meaning::Before(_) | Meaning::After(_)))));
        self.state(at, Rule::Decimals(digits));
    }
}
