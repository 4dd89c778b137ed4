//! Lists of the letters, words or numbers that a value may be.

use super::Reader;
use crate::infer::statement::facts::{Claim, Rule};
use crate::infer::statement::formula::Expr;
use crate::infer::statement::parse::Term;
use crate::infer::statement::phrases::{Meaning, Noun, Property};
use crate::infer::statement::sentence::Role;

impl Reader<'_> {
    /// Reads a list of letters, words or numbers that a value may be.
    pub(super) fn choices(&mut self, at: usize) -> bool {
        let sentence = &*self.sentence;
        let is_listing = sentence.has_any(|meaning| matches!(meaning, Meaning::Or | Meaning::Consists))
            || self.follows_exists(at)
            || sentence.terms[..at]
                .iter()
                .rev()
                .take(2)
                .any(|term| matches!(term, Term::Phrase(Meaning::Noun(Noun::Letter) | Meaning::Class(_))));
        let choice = |expr: &Expr| match expr {
            Expr::Text(text) => {
                let range =
                    text.split_once('-').filter(|_| text.starts_with(|first: char| first.is_ascii_alphanumeric()));
                range.and_then(|(from, to)| letters_between(from, to)).or(Some(vec![text.clone()]))
            }
            Expr::Binary('-', from, to) | Expr::Run(from, to) => match (&**from, &**to) {
                (Expr::Text(from), Expr::Text(to)) => letters_between(from, to),
                _ => None,
            },
            Expr::Int(number) if is_listing => Some(vec![number.to_string()]),
            Expr::Name(name)
                if is_listing
                    && name.subscripts.is_empty()
                    && !self.names.is_value(name)
                    && (!self.names.is_index(name) || sentence.has(Meaning::Consists)) =>
            {
                Some(vec![name.base.clone()])
            }
            _ => None,
        };
        let choices_at = |at: usize| match sentence.terms.get(at)? {
            _ if sentence.roles[at] != Role::Free
                || matches!(sentence.meaning(at + 1), Some(Meaning::Nth | Meaning::After(_))) =>
            {
                None
            }
            Term::List(list) => list
                .iter()
                .flat_map(|expr| if let Expr::Tuple(inner) = expr { inner.iter().collect() } else { vec![expr] })
                .map(choice)
                .collect::<Option<Vec<_>>>()
                .map(|lists| lists.concat()),
            Term::Sign(sign) if is_listing && "#.*?@+-_<>^/".contains(*sign) && self.is_listed(at) => {
                Some(vec![sign.to_string()])
            }
            _ => None,
        };
        let Some(mut choices) = choices_at(at) else { return false };
        let mut positions = vec![at];
        let is_link = |term: &Term| matches!(term, Term::Sign(',') | Term::Phrase(Meaning::And | Meaning::Or));
        while let Some(next) =
            (positions[positions.len() - 1] + 1..sentence.terms.len()).find(|next| !is_link(&sentence.terms[*next]))
        {
            if sentence.meaning(next) == Some(Meaning::To)
                && let Some(last) = choices_at(next + 1)
                && let Some(letters) = letters_between(&choices[choices.len() - 1], &last[0])
            {
                choices.extend(letters);
                positions.push(next + 1);
                continue;
            }
            let Some(more) = choices_at(next) else { break };
            choices.extend(more);
            positions.push(next);
        }
        let is_quoted =
            matches!(&sentence.terms[at], Term::List(list) if list[0].has(&|expr| matches!(expr, Expr::Text(_))));
        let follows_or = sentence.meaning_before(at) == Some(Meaning::Or);
        let is_denied = sentence.has_any(|meaning| matches!(meaning, Meaning::Not | Meaning::Exists | Meaning::End))
            && !sentence.has(Meaning::Line)
            && !sentence.has(Meaning::Consists)
            && !sentence.has(Meaning::Once);
        if is_denied && sentence.has(Meaning::Not)
            || (!is_quoted && choices.len() < 2 && !follows_or && !self.follows_exists(at))
        {
            return false;
        }
        let once = self.free_phrases(Meaning::Once);
        // "S contains one `R` and one `M`."
        let is_one = is_quoted
            && self.sentence.meaning_before(at) == Some(Meaning::Cardinal(1))
            && self.sentence.has(Meaning::Gives)
            && !self.sentence.has(Meaning::Line);
        let is_once = is_one
            || !once.is_empty()
            || self.claims.iter().any(|claim| matches!(claim, Claim::About(_, Rule::Once(_))));
        let end = positions[positions.len() - 1];
        let exists = self.free_phrases(Meaning::Exists);
        let rule = match &choices[..] {
            _ if is_once => Rule::Once(choices),
            [only] if !exists.is_empty() && !self.sentence.has(Meaning::Line) => Rule::Includes(only.clone()),
            [word] if word.len() > 1 && self.sentence.has(Meaning::Property(Property::Permutation)) => {
                Rule::Anagram(word.clone())
            }
            // "S begins with `A`" gives no alphabet.
            [_] if self.sentence.is_english && !self.sentence.has_any(gives_alphabet) => return false,
            _ => Rule::Choices(choices),
        };
        if matches!(rule, Rule::Once(_) | Rule::Includes(_)) {
            self.mark(exists);
        }
        self.mark(positions.into_iter().chain(once));
        self.state(end, rule);
        true
    }

    /// Reads "digits from 1 to 9" or "letters between `a` and `t`", whose second word is at this position.
    pub(super) fn letter_range(&mut self, at: usize) -> bool {
        let letter = |at: usize| match self.sentence.terms.get(at)? {
            Term::List(list) => match &list[..] {
                [Expr::Text(letter)] => Some(letter.clone()),
                [Expr::Int(digit)] => Some(digit.to_string()),
                _ => None,
            },
            _ => None,
        };
        let follows_class = matches!(self.sentence.meaning_before(at), Some(Meaning::Class(_)))
            && matches!(self.claims.last(), Some(Claim::About(_, Rule::Letters(_))));
        let letters = letter(at + 1).zip(letter(at + 3)).and_then(|(from, to)| letters_between(&from, &to));
        let (Some(letters), true) = (letters, follows_class) else { return false };
        if let Some(Claim::About(_, rule)) = self.claims.last_mut() {
            *rule = Rule::Choices(letters);
        }
        self.mark([at, at + 1, at + 3]);
        true
    }

    /// "contains at least one 1".
    fn follows_exists(&self, at: usize) -> bool {
        let before = (0..at).rev().find(|earlier| self.sentence.meaning(*earlier) != Some(Meaning::Filler));
        at + 1 == self.sentence.terms.len()
            && before.is_some_and(|before| self.sentence.meaning(before) == Some(Meaning::Exists))
    }

    /// Whether the sign at this position stands in a list, and not between words.
    fn is_listed(&self, at: usize) -> bool {
        let is_link = |at: usize| {
            matches!(
                self.sentence.terms.get(at),
                Some(Term::Sign(',') | Term::Phrase(Meaning::And | Meaning::Or | Meaning::Consists))
            )
        };
        is_link(at + 1) || is_link(at.saturating_sub(1))
    }
}

fn gives_alphabet(meaning: Meaning) -> bool {
    matches!(
        meaning,
        Meaning::Consists | Meaning::Or | Meaning::Line | Meaning::Means | Meaning::Class(_) | Meaning::If
    )
}

/// Each of the letters from one to another.
fn letters_between(from: &str, to: &str) -> Option<Vec<String>> {
    let ([from], [to]) = (from.as_bytes(), to.as_bytes()) else { return None };
    (from < to).then(|| (*from..=*to).map(|letter| char::from(letter).to_string()).collect())
}
