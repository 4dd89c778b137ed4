//! Reads the facts of one sentence from its formulas and phrases, and marks the terms that they use.

mod choices;
mod limits;
mod subject;

use super::facts::{Claim, Fact, Quantity, Rule, Subject};
use super::formula::{Chain, Expr, Name, Relation};
use super::parse::Term;
use super::phrases::{Meaning, Measure, Noun, Property};
use super::sentence::{Role, Sentence};

const PARTS: [&str; 6] = ["adjacent ", "consecutive ", "neighbo", "maximum is", "minimum is", "인접한"];

/// Tells the names of a statement's values from indices and from letters that lost their quotes.
pub(super) trait Names {
    fn is_value(&self, name: &Name) -> bool;
    fn is_index(&self, name: &Name) -> bool;
}

pub(super) fn facts(sentence: &mut Sentence, index: usize, names: &dyn Names) -> Vec<Fact> {
    let description = sentence.description_start();
    let mut reader = Reader {
        sentence,
        names,
        subject: Subject::Implied,
        quantity: Quantity::default(),
        includes_unnamed: false,
        has_predicate: false,
        claims: Vec::new(),
    };
    reader.pass_quantifiers();
    if reader.is_conditional() {
        reader.closing_bounds();
        reader.declared_bounds();
        reader.implication();
        return reader.claims.into_iter().map(|claim| Fact { sentence: index, claim, is_aside: false }).collect();
    }
    let mut are_described = Vec::new();
    for at in 0..reader.sentence.terms.len() {
        if reader.sentence.roles[at] != Role::Used {
            reader.term(at);
        }
        are_described.resize(reader.claims.len(), description.is_some_and(|start| at > start));
    }
    let fact = |(claim, is_described): (Claim, bool)| {
        let is_loose = matches!(
            claim,
            Claim::About(_, Rule::Has(_) | Rule::Choices(_) | Rule::Letters(_) | Rule::Compare(_, Relation::Equal, _))
        );
        Fact { sentence: index, claim, is_aside: is_described && is_loose }
    };
    reader.claims.into_iter().zip(are_described).map(fact).collect()
}

struct Reader<'a> {
    sentence: &'a mut Sentence,
    names: &'a dyn Names,
    /// What the sentence is about so far.
    subject: Subject,
    quantity: Quantity,
    includes_unnamed: bool,
    has_predicate: bool,
    claims: Vec<Claim>,
}

impl Reader<'_> {
    fn mark(&mut self, positions: impl IntoIterator<Item = usize>) {
        positions.into_iter().for_each(|at| self.sentence.roles[at] = Role::Used);
    }

    fn free(&self, wanted: impl Fn(&Term) -> bool) -> Vec<usize> {
        let is_wanted = |at: &usize| self.sentence.roles[*at] != Role::Used && wanted(&self.sentence.terms[*at]);
        (0..self.sentence.terms.len()).filter(is_wanted).collect()
    }

    fn free_phrases(&self, meaning: Meaning) -> Vec<usize> {
        self.free(|term| *term == Term::Phrase(meaning))
    }

    /// Passes `1 ≤ i ≤ n` and `if i ≠ j`, which only say that a rule holds for every element.
    fn pass_quantifiers(&mut self) {
        let is_quantifier = |term: &Term| match term {
            Term::Chain(chain) => {
                let is_index = |expr: &Expr| matches!(expr, Expr::Name(name) if self.names.is_index(name));
                let inner = &chain.lists
                    [usize::from(chain.lists.len() > 2)..chain.lists.len() - usize::from(chain.lists.len() > 2)];
                chain.names().all(|name| name.subscripts.is_empty())
                    && inner.iter().flatten().any(is_index)
                    && (chain.lists.len() == 2 || inner.iter().flatten().all(is_index))
            }
            _ => false,
        };
        for at in self.free(is_quantifier) {
            self.mark([at]);
            let neighbours = [at.saturating_sub(1), at + 1];
            self.mark(self.free_phrases(Meaning::If).into_iter().filter(|word| neighbours.contains(word)));
        }
    }

    fn is_conditional(&self) -> bool {
        let has_condition = !self.free_phrases(Meaning::If).is_empty()
            || self.sentence.terms.contains(&Term::Sign('⇒')) && self.chains().len() > 1;
        has_condition && !self.sentence.has(Meaning::Line)
    }

    fn chains(&self) -> Vec<(usize, Chain)> {
        let chain = |at: usize| {
            if let Term::Chain(chain) = &self.sentence.terms[at] { Some((at, chain.clone())) } else { None }
        };
        self.free(|_| true).into_iter().filter_map(chain).collect()
    }

    /// The bounds in brackets that end a sentence hold whatever its conditions.
    fn closing_bounds(&mut self) {
        let terms = &self.sentence.terms;
        let is_of_bounds =
            |term: &&Term| matches!(term, Term::Chain(_) | Term::Sign(')' | ',' | ';') | Term::Phrase(Meaning::And));
        let start = terms.len() - terms.iter().rev().take_while(is_of_bounds).count();
        if self.free_phrases(Meaning::If).len() > 1 && start > 0 && terms[start - 1] == Term::Sign('(') {
            for (at, chain) in self.chains().into_iter().filter(|(at, _)| *at >= start) {
                self.mark([at]);
                self.claims.push(Claim::Chain(chain));
            }
        }
    }

    /// So do those of the values that it gives: "if the type is 2, integers l and r (1 ≤ l ≤ r ≤ n) follow".
    fn declared_bounds(&mut self) {
        for (at, chain) in self.chains() {
            let terms = &self.sentence.terms[..at];
            let is_of_bounds = |term: &Term| matches!(term, Term::Chain(_) | Term::Sign(',' | ';'));
            let is_of_names =
                |term: &Term| matches!(term, Term::List(_) | Term::Sign(',') | Term::Phrase(Meaning::And));
            let mut before = terms.iter().rev().skip_while(|term| is_of_bounds(term));
            let is_declared = before.next() == Some(&Term::Sign('('))
                && matches!(before.find(|term| !is_of_names(term)), Some(Term::Phrase(Meaning::Noun(_))));
            if is_declared && self.sentence.has(Meaning::Gives) {
                self.mark([at]);
                self.claims.push(Claim::Chain(chain));
            }
        }
    }

    /// "If t = 1, then 1 ≤ x ≤ n".
    fn implication(&mut self) {
        let chains = self.chains();
        let [(first, condition), consequences @ ..] = &chains[..] else { return };
        let word = self.free_phrases(Meaning::If);
        let is_condition_first = word.iter().all(|word| word.abs_diff(*first) <= 1);
        if consequences.is_empty() || !is_condition_first || self.sentence.has(Meaning::Or) {
            return;
        }
        self.mark(word.into_iter().chain(chains.iter().map(|chain| chain.0)));
        self.claims.extend(consequences.iter().map(|(_, chain)| Claim::Implies(condition.clone(), chain.clone())));
    }

    fn term(&mut self, at: usize) {
        match self.sentence.terms[at].clone() {
            Term::Chain(chain) => self.chain(at, chain),
            Term::List(_) | Term::Phrase(Meaning::Cardinal(_)) | Term::Sign(_) if self.value_phrase(at) => {}
            Term::List(list) if self.is_subject(at, &list) => self.name_subject(at, list),
            Term::Phrase(meaning) => self.phrase(at, meaning),
            Term::Sign(';') => self.quantity = Quantity::default(),
            Term::Sign(sign) => {
                // A relation with words before it, as in "the sum of lengths ≤ 100".
                if let Some(relation) = Relation::of(sign) {
                    self.limit_after(at, relation);
                }
            }
            _ => {}
        }
    }

    fn chain(&mut self, at: usize, mut chain: Chain) {
        let sentence = &*self.sentence;
        let is_equation = chain.relations == [Relation::Equal];
        let is_alternative = sentence.meaning(at + 1) == Some(Meaning::Or);
        if is_equation
            && is_alternative
            && let Some(other) = sentence.value(at + 2)
        {
            chain.lists[1].push(other);
            self.mark([at + 2]);
        } else if is_alternative && let Some(Term::Chain(other)) = sentence.terms.get(at + 2) {
            self.claims.push(Claim::Either(vec![chain, other.clone()]));
            return self.mark([at, at + 2]);
        } else if (sentence.has(Meaning::Exists) || sentence.has(Meaning::Once)) && !sentence.has(Meaning::Line) {
            let is_counted =
                sentence.has_any(|meaning| matches!(meaning, Meaning::Not | Meaning::Cardinal(2..) | Meaning::Counter));
            if !is_counted && chain.relations.len() == 1 && self.chains().len() == 1 {
                self.claims.push(Claim::Exists { chain, is_once: sentence.has(Meaning::Once) });
                self.mark([self.free_phrases(Meaning::Exists), self.free_phrases(Meaning::Once), vec![at]].concat());
            }
            return;
        } else if is_equation
            && sentence.has_any(|meaning| matches!(meaning, Meaning::Means | Meaning::Not))
            && !sentence.has(Meaning::Line)
        {
            return;
        }
        // "The sum of n ≤ 1000" and "the length of s ≤ 10" have a part of their term in words.
        let follows_measure =
            self.sentence.meaning_before(at) == Some(Meaning::Of) && self.quantity != Quantity::default();
        self.mark([at]);
        if follows_measure && let ([names, limit], [relation]) = (&chain.lists[..], &chain.relations[..]) {
            self.claims.push(Claim::About(
                Subject::Named(names.clone()),
                Rule::Compare(self.quantity, *relation, limit[0].clone()),
            ));
        } else {
            self.claims.push(Claim::Chain(chain));
        }
    }

    fn phrase(&mut self, at: usize, meaning: Meaning) {
        let is_allowed = self.sentence.is_allowed(at);
        let rule = match meaning {
            Meaning::Before(relation) => return self.limit_after(at, relation),
            Meaning::Between => return self.between(at),
            Meaning::Is => return self.topic(at),
            Meaning::Measure(measure) => {
                self.begin_clause();
                self.quantity.is_length |= measure == Measure::Length;
                self.quantity.is_sum |= measure == Measure::Sum;
                self.quantity.is_absolute |= measure == Measure::Absolute;
                return;
            }
            Meaning::Limit(Relation::Differs, 0) if self.sentence.meaning(at + 1) == Some(Meaning::Class("0-9")) => {
                self.mark([at + 1]);
                Rule::Choices((1..=9).map(|digit: u8| digit.to_string()).collect())
            }
            // "A non-zero area" is no rule of the values that were named before it.
            Meaning::Limit(Relation::Differs, _) if self.sentence.terms.get(at + 1) == Some(&Term::Word) => return,
            Meaning::Limit(relation, limit) => Rule::Compare(Quantity::default(), relation, Expr::Int(limit)),
            Meaning::NonEmpty => {
                Rule::Compare(Quantity { is_length: true, ..Quantity::default() }, Relation::AtLeast, Expr::Int(1))
            }
            Meaning::Class(" ") if self.sentence.has(Meaning::Not) => return self.mark([at]),
            Meaning::Class(_) if self.sentence.has_in_clause(at, Meaning::Not) && !self.sentence.has(Meaning::Line) => {
                return;
            }
            Meaning::Class(class) => Rule::Letters(class),
            Meaning::Noun(Noun::Digit)
                if self.sentence.has_any(|meaning| matches!(meaning, Meaning::Consists | Meaning::Class(_))) =>
            {
                Rule::Letters("0-9")
            }
            Meaning::Property(_) | Meaning::Forbidden(_) if is_allowed => return self.mark([at]),
            Meaning::Property(_) if self.is_negated(at) || self.is_said_of_either(at) => return,
            Meaning::Property(property) if self.is_said_of_a_part(property) => return,
            // "The solution is unique" is about no value.
            Meaning::Property(Property::Distinct) if at >= 2 && self.sentence.meaning(at - 2) == Some(Meaning::Cue) => {
                return;
            }
            Meaning::Property(property) => return self.property(at, property),
            Meaning::Forbidden(property) => {
                let negations =
                    (0..self.sentence.terms.len()).filter(|&word| self.sentence.meaning(word) == Some(Meaning::Not));
                let negations: Vec<usize> = negations.collect();
                if negations.is_empty() {
                    return;
                }
                self.mark(negations.into_iter().chain(self.free_phrases(Meaning::Exists)));
                Rule::Has(property)
            }
            Meaning::Same
                if self.sentence.has(Meaning::Measure(Measure::Length)) && !self.sentence.has(Meaning::Not) =>
            {
                Rule::SameLength
            }
            Meaning::Multiple => {
                // English has the divisor after the word, and Korean and Japanese before it.
                let near = if self.sentence.is_english || self.sentence.meaning_before(at) != Some(Meaning::Of) {
                    at + 1
                } else {
                    at.saturating_sub(2)
                };
                let Some(divisor) =
                    self.sentence.value(near).filter(Expr::is_constant).filter(|_| !self.sentence.has(Meaning::Not))
                else {
                    return;
                };
                self.mark([near]);
                Rule::MultipleOf(divisor)
            }
            // "Each number from 1 to n occurs exactly once."
            Meaning::Once
                if self.sentence.has(Meaning::Each)
                    && !self
                        .sentence
                        .terms
                        .iter()
                        .any(|term| matches!(term, Term::List(list) if matches!(list[0], Expr::Text(_)))) =>
            {
                Rule::Has(Property::Permutation)
            }
            Meaning::Decimals => return self.decimals(at),
            _ => return,
        };
        self.mark([at]);
        self.state(at, rule);
    }

    fn is_negated(&self, at: usize) -> bool {
        (at.saturating_sub(2)..at + 3).any(|near| {
            self.sentence.meaning(near) == Some(Meaning::Not)
                && (near < at || !self.sentence.is_english && self.sentence.roles[near] == Role::Free && near == at + 1)
        })
    }

    /// "m or n is even" is a rule of neither alone.
    fn is_said_of_either(&self, at: usize) -> bool {
        let is_either = |terms: &[Term]| matches!(terms, [Term::List(first), Term::Phrase(Meaning::Or), Term::List(_)] if !first[0].names().is_empty());
        self.sentence.terms[at.saturating_sub(4)..at].windows(3).any(is_either)
    }

    /// "The sum is even" and "neighbours are distinct" are no rules of all the values.
    fn is_said_of_a_part(&self, property: Property) -> bool {
        let sentence = &*self.sentence;
        let is_one_place =
            sentence.has_any(|it| matches!(it, Meaning::Ordinal | Meaning::Last)) && !sentence.has(Meaning::Line);
        match property {
            Property::Even | Property::Odd => self.quantity.is_sum || is_one_place,
            Property::Distinct => PARTS.iter().any(|word| sentence.text.to_lowercase().contains(word)),
            _ => false,
        }
    }

    fn property(&mut self, at: usize, property: Property) {
        self.mark([at]);
        let has_word =
            self.sentence.terms.iter().any(
                |term| matches!(term, Term::List(list) if matches!(&list[..], [Expr::Text(word)] if word.len() > 1)),
            );
        if property != Property::Permutation || !has_word {
            self.state(at, Rule::Has(property));
        }
        if property == Property::Permutation {
            // What is permuted, as in "of (1, 2, …, N)" or "of length n", follows from the bounds.
            let is_range = |term: &Term| matches!(term, Term::List(list) if matches!(&list[..], [Expr::Run(first, _)] if first.is_constant()));
            self.mark(self.free(is_range));
        }
    }
}
