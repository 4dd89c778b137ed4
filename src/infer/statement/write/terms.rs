//! Writes formulas, and says where each can be computed.

use super::Writer;
use crate::infer::statement::formula::{Expr, Function, Var};

impl Writer<'_> {
    /// Whether a formula can be computed where this variable stands.
    pub fn is_known_at(&self, limit: &Expr, var: Var) -> bool {
        let is_total = limit.has(&|term| matches!(term, Expr::Call(Function::Sum, _)));
        let here = &self.layout.variables[var];
        let is_visible = |other: &Var| {
            let there = &self.layout.variables[*other];
            let is_parallel = !here.repeats.is_empty()
                && there.repeats.len() == here.repeats.len()
                && there.repeats[..there.repeats.len() - 1] == here.repeats[..here.repeats.len() - 1];
            *other < var
                && (here.repeats.starts_with(&there.repeats) || is_parallel || is_total)
                && (there.branch.is_none() || there.branch == here.branch)
        };
        let has_foreign_index =
            limit.has(&|term| matches!(term, Expr::Counter(repeat) if !here.repeats.contains(repeat)));
        limit.variables().iter().all(is_visible) && !has_foreign_index
    }

    pub fn bound_text(&mut self, bound: &Expr, var: Var) -> Option<String> {
        self.formula(bound, Some(var))
    }

    /// A formula with no spaces. In a bound of `owner`, another array stands for its element at the same index.
    pub(super) fn formula(&mut self, expr: &Expr, owner: Option<Var>) -> Option<String> {
        Some(match expr {
            Expr::Int(value) => number(*value)?,
            Expr::Text(text) if !text.contains('"') => format!("\"{text}\""),
            Expr::Counter(repeat) => {
                *self.is_indexed.get_mut(*repeat)? = true;
                self.counter(*repeat)
            }
            Expr::Var(var) => match owner.map(|owner| &self.layout.variables[owner].repeats) {
                Some(repeats) if !repeats.starts_with(&self.layout.variables[*var].repeats) => {
                    let repeat = *repeats.last()?;
                    let index = Expr::Counter(repeat).plus(1 - self.layout.repeats[repeat].first);
                    format!("{}[{}]", self.names[*var].clone(), self.formula(&index, None)?)
                }
                _ => self.names[*var].clone(),
            },
            Expr::Element(var, index) => format!("{}[{}]", self.names[*var].clone(), self.formula(index, owner)?),
            Expr::Binary('-', zero, term) if **zero == Expr::Int(0) => format!("-{}", self.operand(term, 3, owner)?),
            Expr::Binary(operator, left, right) => {
                let level = precedence(*operator);
                format!(
                    "{}{operator}{}",
                    self.operand(left, level + u8::from(*operator == '^'), owner)?,
                    self.operand(right, level + 1, owner)?
                )
            }
            Expr::Call(Function::Floor, terms) => self.operand(&terms[0], 2, owner).map(|text| format!("({text})"))?,
            Expr::Call(Function::Ceiling, terms) => {
                let Expr::Binary('/', dividend, divisor) = &terms[0] else { return None };
                let raised = Expr::binary('+', (**dividend).clone(), divisor.plus(-1));
                format!("({})", self.formula(&Expr::binary('/', raised, (**divisor).clone()), owner)?)
            }
            Expr::Call(function @ (Function::Min | Function::Max), terms) if terms.len() > 2 => {
                let nested =
                    terms.iter().cloned().reduce(|first, second| Expr::Call(*function, vec![first, second]))?;
                self.formula(&nested, owner)?
            }
            Expr::Call(function, terms) => {
                let (name, owner) = match function {
                    Function::Min => ("min", owner),
                    Function::Max => ("max", owner),
                    Function::Gcd => ("gcd", owner),
                    Function::Length => ("len", owner),
                    Function::Sum => ("sum", None),
                    _ => ("abs", owner),
                };
                let terms = terms.iter().map(|term| self.formula(term, owner)).collect::<Option<Vec<_>>>()?;
                format!("{name}({})", terms.join(","))
            }
            _ => return None,
        })
    }

    fn operand(&mut self, expr: &Expr, level: u8, owner: Option<Var>) -> Option<String> {
        let text = self.formula(expr, owner)?;
        let binds = match expr {
            Expr::Binary(operator, ..) => precedence(*operator),
            Expr::Int(_) if text.starts_with('-') => 0,
            Expr::Int(_) if text.contains('*') => precedence('*'),
            Expr::Int(_) if text.contains('^') => precedence('^'),
            _ => u8::MAX,
        };
        Some(if binds < level { format!("({text})") } else { text })
    }
}

fn precedence(operator: char) -> u8 {
    match operator {
        '+' | '-' => 1,
        '^' => 3,
        _ => 2,
    }
}

/// A round number is written as a power, as statements do.
fn number(value: i128) -> Option<String> {
    let digits = i64::try_from(value).ok()?.to_string();
    let significant = digits.trim_end_matches('0');
    let zeros = digits.len() - significant.len();
    Some(match significant {
        _ if zeros < 5 || significant.len() > 3 => digits,
        "1" => format!("10^{zeros}"),
        "-1" => format!("-10^{zeros}"),
        _ => format!("{significant}*10^{zeros}"),
    })
}
