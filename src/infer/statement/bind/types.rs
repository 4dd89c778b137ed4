//! Tells numbers from strings, by the samples and by what is said of each variable.

use super::Binder;
use crate::infer::statement::constraint::Type;
use crate::infer::statement::facts::{Claim, Fact, Rule, Subject};
use crate::infer::statement::formula::{Expr, Function, Relation, Var};
use crate::infer::statement::phrases::Noun;

impl Binder<'_> {
    pub(super) fn type_of(&self, var: Var, facts: &[Fact]) -> Type {
        let (variable, tokens) = (&self.layout.variables[var], &self.columns[var]);
        let is_it = |expr: &Expr| matches!((&expr.generic(), &variable.name), (Expr::Name(name), Some(own)) if name.base == own.base);
        let chains =
            || facts.iter().filter_map(|fact| if let Claim::Chain(chain) = &fact.claim { Some(chain) } else { None });
        let is_compared =
            chains().any(|chain| chain.relations[0].is_order() && chain.lists.iter().flatten().any(is_it));
        let has_bars = |expr: &Expr| {
            expr.has(&|term| matches!(term, Expr::Call(Function::Bars | Function::Length, inner) if is_it(&inner[0])))
        };
        let has_least_length = chains().any(|chain| {
            chain.lists.iter().enumerate().any(|(at, list)| {
                (at > 0 && chain.lists[0] != [Expr::Int(0)] || chain.relations[0] == Relation::Equal)
                    && list.iter().any(has_bars)
            })
        });
        let is_number = |token: &&str| {
            token.parse::<f64>().is_ok()
                && token.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-' || byte == b'.')
        };
        let is_spelled = facts.iter().any(|fact| match &fact.claim {
            Claim::About(Subject::Named(subjects), rule) if subjects.iter().any(is_it) => match rule {
                Rule::Letters(" ") => false,
                Rule::Letters(class) => *class == "01" || variable.noun != Some(Noun::Number),
                Rule::Compare(quantity, ..) => quantity.is_length && !quantity.is_digits,
                Rule::Choices(choices) => {
                    choices.len() > 1 && tokens.iter().any(|token| !choices.iter().any(|choice| choice == token))
                }
                _ => false,
            },
            Claim::About(Subject::Implied, Rule::Letters("01")) => {
                fact.sentence == variable.sentence
                    && tokens.iter().all(|token| token.bytes().all(|digit| digit <= b'1'))
            }
            _ => false,
        });
        let is_padded = tokens.iter().any(|token| token.len() > 1 && token.starts_with('0') && !token.contains('.'));
        // "A name and an age" has one noun for values of two kinds.
        let has_text_beside = (0..self.columns.len()).any(|other| {
            self.layout.variables[other].step == variable.step && !self.columns[other].iter().all(is_number)
        });
        let is_called_text = variable.noun == Some(Noun::Text) && (variable.name.is_some() || !has_text_beside);
        let may_be_text =
            !is_compared && !self.layout.is_count(var) && tokens.iter().all(|token| !token.starts_with('-'));
        if variable.length.is_some()
            || variable.has_spaces
            || !tokens.iter().all(is_number)
            || (may_be_text && (is_padded || is_spelled || has_least_length || is_called_text))
        {
            Type::Text
        } else if tokens.iter().any(|token| token.contains('.')) {
            Type::Real
        } else {
            Type::Integer
        }
    }
}
