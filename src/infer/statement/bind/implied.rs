//! Finds the subject of a rule that names none, as in "each number is at most 100".

use super::Binder;
use crate::infer::statement::constraint::{Constraint, End, Type};
use crate::infer::statement::facts::{Quantity, Rule};
use crate::infer::statement::formula::{Expr, Relation, Var};
use crate::infer::statement::headings::Section;
use crate::infer::statement::phrases::{Meaning, Noun, Property};

impl Binder<'_> {
    /// Whether a number with no name stands on the same line as this variable.
    fn has_open_number(&self, var: Var) -> bool {
        let variables = &self.layout.variables;
        (0..variables.len()).any(|other| {
            variables[other].step == variables[var].step
                && variables[other].name.is_none()
                && self.types[other] != Type::Text
        })
    }

    /// Whether a rule with no named subject could be about this variable.
    fn lacks(&self, var: Var, rule: &Rule) -> bool {
        let (is_text, variable) = (self.types[var] == Type::Text, &self.layout.variables[var]);
        match rule {
            Rule::Compare(quantity, relation, limit) => {
                let end =
                    if matches!(relation, Relation::AtLeast | Relation::Greater) { End::Lower } else { End::Upper };
                let is_limit =
                    limit.names().iter().any(|name| variable.name.as_ref().is_some_and(|own| own.base == name.base));
                let has_digits = is_text
                    && variable.length.is_some()
                    && self.columns[var].iter().all(|token| token.bytes().all(|byte| byte.is_ascii_digit()));
                match (quantity.is_sum, quantity.is_length) {
                    (true, _) => !variable.repeats.is_empty() && is_text == quantity.is_length,
                    (_, true) if !is_text && !quantity.is_digits && self.types.contains(&Type::Text) => false,
                    (_, true) if is_text => variable.length.is_none() && !self.has_bound(var, end),
                    _ => {
                        !self.has_bound(var, end)
                            && !is_limit
                            && (!is_text
                                || has_digits
                                || variable.length.is_none()
                                    && variable.noun == Some(Noun::Text)
                                    && !self.has_open_number(var))
                    }
                }
            }
            Rule::Letters(_)
            | Rule::Once(_)
            | Rule::Includes(_)
            | Rule::Anagram(_)
            | Rule::SameLength
            | Rule::Has(Property::Balanced | Property::NoLeadingZero) => is_text,
            Rule::Choices(choices) => {
                let is_seen = |token: &&str| {
                    choices.iter().any(|choice| choice == token || (is_text && choice.chars().count() == 1))
                };
                self.columns[var].iter().all(is_seen) && (is_text || !self.has_bound(var, End::Upper))
            }
            Rule::Decimals(_) => self.types[var] == Type::Real,
            Rule::Has(Property::Distinct | Property::Sorted { .. } | Property::Permutation) => {
                !self.layout.is_count(var)
            }
            Rule::Has(_) | Rule::MultipleOf(_) => !is_text,
        }
    }

    /// Gives a rule with no named subject to the nearest variables that could have it.
    pub(super) fn implied(&mut self, index: usize, rule: &Rule) -> Option<Vec<Constraint>> {
        let (sentence, variables) = (&self.sentences[index], &self.layout.variables);
        let unstated = self.layout.repeats.iter().position(|repeat| repeat.count.is_none());
        if let Rule::Compare(Quantity { is_count: true, .. }, relation, limit) = rule {
            let end = if matches!(relation, Relation::AtLeast | Relation::Greater) { End::Lower } else { End::Upper };
            return match unstated {
                Some(repeat) => Some(vec![Constraint::Rounds(
                    repeat,
                    end,
                    limit.integer()? - i128::from(*relation == Relation::Less),
                )]),
                None if self.layout.is_count(0) && !self.has_bound(0, end) => {
                    self.rule(index, &[Expr::Var(0)], &Rule::Compare(Quantity::default(), *relation, limit.clone()))
                }
                None => None,
            };
        }
        let all: Vec<Var> = (0..variables.len()).filter(|&var| self.lacks(var, rule)).collect();
        let latest = all.iter().filter(|&&var| variables[var].sentence <= index).map(|&var| variables[var].part).max();
        let is_local = all.iter().any(|&var| variables[var].sentence == index);
        let is_general = !is_local && matches!(rule, Rule::Compare(..) | Rule::Letters(_) | Rule::Choices(_));
        let mut chosen: Vec<Var> = all
            .iter()
            .copied()
            .filter(
                |&var| if is_local { variables[var].sentence == index } else { Some(variables[var].part) == latest },
            )
            .collect();
        if is_general || chosen.is_empty() {
            // What was said of all values is not about the counts, if there are others.
            let is_known = |var: &Var| {
                variables[*var].sentence <= index || chosen.is_empty() || sentence.section != Section::Input
            };
            let (counts, values): (Vec<Var>, Vec<Var>) =
                all.into_iter().filter(is_known).partition(|var| self.layout.is_count(*var));
            chosen = if values.is_empty() { counts } else { values };
        }
        // "The strings are different" compares them, and "the letters are different" is about each.
        let is_about_letters = sentence
            .has_any(|meaning| matches!(meaning, Meaning::Noun(Noun::Letter | Noun::Digit) | Meaning::Class(_)));
        if *rule == Rule::Has(Property::Distinct)
            && chosen.len() == 1
            && variables[chosen[0]].repeats.is_empty()
            && !is_about_letters
        {
            chosen = (0..variables.len())
                .filter(|&var| self.lacks(var, rule) && variables[var].repeats.is_empty())
                .collect();
            (chosen.len() > 1).then_some(())?;
        }
        if chosen.is_empty() {
            // "Positive integers" says nothing new of values that have their bounds.
            let is_repeated = matches!(rule, Rule::Compare(quantity, Relation::AtLeast, Expr::Int(0 | 1)) if !quantity.is_sum)
                || matches!(rule, Rule::Has(Property::NoLeadingZero));
            let explains = matches!(rule, Rule::Letters(_) | Rule::Choices(_))
                && (sentence.has(Meaning::Line)
                    || sentence.has(Meaning::Means)
                    || (self.is_drawn && sentence.section == Section::Input));
            return (is_repeated || explains).then(Vec::new);
        }
        let is_one_group = chosen.iter().all(|&var| {
            variables[var].noun == variables[chosen[0]].noun && (is_local || variables[var].name.is_none())
        });
        if chosen.len() > 1 && !is_one_group && !sentence.has(Meaning::Each) && matches!(rule, Rule::Compare(..)) {
            self.failed.push(index);
        }
        let subjects: Vec<Expr> = chosen.into_iter().map(Expr::Var).collect();
        let is_row = subjects.len() > 1
            && *rule == Rule::Has(Property::Distinct)
            && !is_local
            && !variables[subjects[0].variables()[0]].repeats.is_empty();
        // "The cities of the viruses are distinct" is about one column, and we cannot tell which.
        if is_row && sentence.is_english && sentence.has(Meaning::Of) && !sentence.has(Meaning::Noun(Noun::Pair)) {
            self.failed.push(index);
        }
        self.rule(index, &if is_row { vec![Expr::Tuple(subjects)] } else { subjects }, rule)
    }
}
