//! The constraints that a rule in words puts on its subjects.

use super::Binder;
use crate::infer::statement::constraint::{Constraint, End, Type};
use crate::infer::statement::facts::{Quantity, Rule};
use crate::infer::statement::formula::{Expr, Function, Relation, Var};
use crate::infer::statement::phrases::{Meaning, Measure, Property};

impl Binder<'_> {
    pub fn rule(&self, sentence: usize, subjects: &[Expr], rule: &Rule) -> Option<Vec<Constraint>> {
        match (rule, subjects) {
            (Rule::Has(Property::Distinct), _) => return self.distinct(sentence, subjects),
            (Rule::Has(Property::Coprime), [_, _]) => {
                return Some(vec![Constraint::Where("gcd({}, {}) == 1".to_owned(), subjects.to_vec())]);
            }
            (Rule::SameLength, [first @ Expr::Var(var), second]) if self.types[*var] == Type::Text => {
                let [first, second] = [first, second].map(|text| Expr::call(Function::Length, text.clone()));
                return self.scope(sentence).relate(&first, Relation::Equal, &second);
            }
            _ => {}
        }
        let each = subjects.iter().map(|subject| match (rule, subject) {
            (Rule::Compare(quantity, relation, limit), _) => {
                self.compare(sentence, subject, *quantity, *relation, limit)
            }
            (Rule::Letters(class), Expr::Var(var)) if self.types[*var] == Type::Text => {
                Some(vec![Constraint::Letters(*var, class)])
            }
            // "n — the number of letters".
            (Rule::Letters(_), _) => Some(Vec::new()),
            (Rule::Choices(choices), Expr::Var(var)) => Some(vec![Constraint::Choices(*var, choices.clone())]),
            (Rule::Once(letters), Expr::Var(var)) => {
                Some(vec![Constraint::Choices(*var, letters.clone()), Constraint::Once(*var, letters.clone())])
            }
            (Rule::Includes(letter), Expr::Var(var)) => {
                let value = if self.types[*var] == Type::Text {
                    Expr::Text(letter.clone())
                } else {
                    Expr::Int(letter.parse().ok()?)
                };
                Some(vec![Constraint::Where("count({}, {}) >= 1".to_owned(), vec![subject.clone(), value])])
            }
            (Rule::Anagram(word), Expr::Var(var)) => {
                let length = End::BOTH.map(|end| Constraint::Bound(*var, end, Expr::Int(word.len() as i128)));
                let order = Constraint::Where(
                    "permutation({}, {})".to_owned(),
                    vec![subject.clone(), Expr::Text(word.clone())],
                );
                Some(
                    [&length[..], &[Constraint::Choices(*var, word.chars().map(String::from).collect()), order]]
                        .concat(),
                )
            }
            (Rule::MultipleOf(divisor), _) => Some(vec![Constraint::Where(
                "{} == 0".to_owned(),
                vec![Expr::binary('%', subject.clone(), divisor.clone())],
            )]),
            (Rule::Decimals(digits), Expr::Var(var)) => {
                Some(vec![Constraint::Decimals(*var, u32::try_from(*digits).ok()?)])
            }
            // "An even string" is a term of its own problem, and "a string of even length" is not.
            (Rule::Has(Property::Even | Property::Odd), Expr::Var(var))
                if self.types[*var] == Type::Text
                    && !self
                        .sentences
                        .get(sentence)
                        .is_some_and(|said| said.has(Meaning::Measure(Measure::Length))) =>
            {
                None
            }
            (Rule::Has(property), _) => self.property(subject, *property),
            _ => None,
        });
        each.collect::<Option<Vec<_>>>().map(|all| all.concat())
    }

    fn compare(
        &self,
        sentence: usize,
        subject: &Expr,
        quantity: Quantity,
        relation: Relation,
        limit: &Expr,
    ) -> Option<Vec<Constraint>> {
        let scope = self.scope(sentence);
        let is_row_of_digits = |var: Var| self.layout.variables[var].length.is_some() && !quantity.is_length;
        let mut term = subject.clone();
        if matches!(subject, Expr::Var(var) if self.types[*var] == Type::Text && !is_row_of_digits(*var)) {
            term = Expr::call(Function::Length, term);
        } else if quantity.is_digits && !quantity.is_sum {
            let power = |digits: Expr| Expr::binary('^', Expr::Int(10), digits);
            let digits = Expr::Int(limit.integer()?);
            return match relation {
                Relation::AtMost => scope.relate(subject, Relation::Less, &power(digits)),
                Relation::AtLeast => scope.relate(subject, relation, &power(digits.plus(-1))),
                _ => None,
            };
        } else if quantity.is_length && quantity.is_sum {
            return None;
        } else if quantity.is_absolute {
            term = Expr::call(Function::Bars, term);
        }
        if quantity.is_sum {
            // "The sum of a and b" is not a total over rows.
            subject.variables().iter().any(|var| !self.layout.variables[*var].repeats.is_empty()).then_some(())?;
            term = Expr::call(Function::Sum, term);
        }
        let [limit] = &scope.resolve(&[limit])?.concat()[..] else { return None };
        // "The length n" only describes n.
        if limit == subject { Some(Vec::new()) } else { scope.relate(&term, relation, limit) }
    }

    fn distinct(&self, sentence: usize, subjects: &[Expr]) -> Option<Vec<Constraint>> {
        let variables = &self.layout.variables;
        let vars: Vec<Var> = subjects.iter().flat_map(Expr::variables).collect();
        let repeats = &variables[*vars.first()?].repeats;
        let is_array = repeats.last().is_some_and(|repeat| self.layout.repeats[*repeat].is_inline);
        let is_row = !is_array && vars.len() > 1 && vars.iter().all(|var| variables[*var].repeats == *repeats);
        let is_test =
            repeats.len() == 1 && self.layout.repeats[repeats[0]].count == Some(Expr::Var(0)) && self.has_tests;
        Some(match subjects {
            [Expr::Tuple(_)] => vec![Constraint::DistinctRows(vars)],
            // "The n + m edges are distinct" is not about n and m.
            [Expr::Tuple(_) | Expr::Binary(..), ..] => return None,
            // "Two different integers u and v", of one row.
            _ if is_row && (repeats.is_empty() || is_test || variables[vars[0]].sentence == sentence) => {
                let pairs = vars.iter().enumerate().flat_map(|(at, first)| {
                    vars[at + 1..].iter().map(move |second| vec![Expr::Var(*first), Expr::Var(*second)])
                });
                pairs.map(|pair| Constraint::Where("{} != {}".to_owned(), pair)).collect()
            }
            [Expr::Var(var)] if repeats.is_empty() || (is_test && !is_array) => {
                (self.types[*var] == Type::Text).then_some(())?;
                vec![Constraint::Where(
                    "{}[at] != {}[before] for at in 2..len({}) for before in 1..at-1".to_owned(),
                    vec![Expr::Var(*var); 3],
                )]
            }
            _ => vec![Constraint::Distinct(vars)],
        })
    }

    pub fn property(&self, subject: &Expr, property: Property) -> Option<Vec<Constraint>> {
        let condition = |text: &str| Some(vec![Constraint::Where(text.to_owned(), vec![subject.clone()])]);
        let var = if let Expr::Var(var) = subject { Some(*var) } else { None };
        let repeat = var.and_then(|var| self.layout.variables[var].repeats.last());
        match property {
            Property::Even | Property::Odd => {
                let number = if var.is_some_and(|var| self.types[var] == Type::Text) {
                    Expr::call(Function::Length, subject.clone())
                } else {
                    subject.clone()
                };
                let remainder = Expr::Int(i128::from(property == Property::Odd));
                Some(vec![Constraint::Where(
                    "{} == {}".to_owned(),
                    vec![Expr::binary('%', number, Expr::Int(2)), remainder],
                )])
            }
            Property::Prime => condition("prime({})"),
            Property::Balanced => condition("balanced({})"),
            Property::NoLeadingZero if self.types[var?] == Type::Text => condition("{}[1] != \"0\""),
            Property::NoLeadingZero => Some(Vec::new()),
            Property::Sorted { is_descending, is_strict } => {
                repeat?;
                let distinct = is_strict.then_some(Constraint::Distinct(vec![var?]));
                Some(distinct.into_iter().chain([Constraint::Sorted { var: var?, is_descending }]).collect())
            }
            // "n, the length of the permutation".
            Property::Permutation if self.layout.is_count(var?) => Some(Vec::new()),
            Property::Permutation => {
                let (var, count) = (var?, self.layout.repeats[*repeat?].count.clone()?);
                let least = i128::from(!self.columns[var].contains(&"0"));
                let bounds = [
                    Constraint::Bound(var, End::Lower, Expr::Int(least)),
                    Constraint::Bound(var, End::Upper, count.plus(least - 1)),
                ];
                Some(bounds.into_iter().chain([Constraint::Distinct(vec![var])]).collect())
            }
            _ => None,
        }
    }
}
