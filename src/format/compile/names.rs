//! Finds what the names in a formula mean, and proves that the formula can always be worked out.

use super::Compiler;
use crate::format::Flaw;
use crate::format::expr::{Expr, Op};
use crate::format::spec::{FieldId, Kind};
use crate::format::syntax::{Formula, Mention, Name, Parsed};
use crate::text::suggestion;

/// Steps on the way may pass 64 bits, as in `min(10^18,a*b)`, but not this.
const WIDEST_STEP: i128 = i128::MAX - 1;

impl Compiler<'_> {
    /// Adds a field that later formulas can name.
    pub(super) fn declare(&mut self, name: Name<'_>, kind: Kind, low: Expr, high: Expr) -> Parsed<FieldId> {
        if self.find_visible(name).is_some() {
            return Err(Flaw::new(name.at, format!("the name {} is in use here; choose another", name.text)));
        }
        let field = self.add_field(name, kind, low, high)?;
        self.visible.push(field);
        Ok(field)
    }

    fn find_visible(&self, name: Name<'_>) -> Option<FieldId> {
        self.visible.iter().copied().find(|&field| self.spec.fields[field].name == name.text)
    }

    pub(super) fn look_up(&self, name: Name<'_>) -> Parsed<FieldId> {
        self.find_visible(name).ok_or_else(|| {
            let text = name.text;
            let message = if self.spec.fields.iter().any(|field| field.name == text) {
                format!("{text} has no single value here, as it is repeated or in another block (to multiply, write * with no spaces)")
            } else {
                let hint = suggestion(text, self.visible.iter().map(|&field| self.spec.fields[field].name.as_str()));
                format!("unknown name \"{text}\"; give it a range before it is used, as in {text}:1..100{hint}")
            };
            Flaw::new(name.at, message)
        })
    }

    pub(super) fn bounds(&self, [low, high]: &[Formula<'_>; 2]) -> Parsed<[Expr; 2]> {
        Ok([self.bound(low)?, self.bound(high)?])
    }

    pub(super) fn bound(&self, formula: &Formula<'_>) -> Parsed<Expr> {
        let expr = self.resolve(&formula.expr, formula.at, &|name| self.look_up(name))?;
        let possible = expr.interval(&self.spec.ranges);
        if possible.low < i64::MIN.into() || possible.high > i64::MAX.into() {
            return Err(overflow(formula.at));
        }
        Ok(expr)
    }

    pub(super) fn resolve(
        &self,
        written: &Expr<Mention<'_>>,
        at: usize,
        look_up: &dyn Fn(Name<'_>) -> Parsed<FieldId>,
    ) -> Parsed<Expr> {
        match written {
            Expr::Number(number) => Ok(Expr::Number(*number)),
            Expr::Variable(Mention { name, is_length }) => {
                let (field, text) = (look_up(*name)?, name.text);
                let advice = match (&self.spec.fields[field].kind, is_length) {
                    (Kind::Length, true) | (Kind::Integer | Kind::Counter | Kind::Vertex(_), false) => {
                        return Ok(Expr::Variable(field));
                    }
                    (Kind::Length, false) => format!("{text} is a string; for its length write len({text})"),
                    (_, true) => format!("{text} is not a string; leave out len()"),
                    (_, false) => format!("{text} is not a whole number; only those can stand in a bound"),
                };
                Err(Flaw::new(name.at, advice))
            }
            Expr::Apply(op, sides) => {
                let (left, right) = (self.resolve(&sides[0], at, look_up)?, self.resolve(&sides[1], at, look_up)?);
                let second = right.interval(&self.spec.ranges);
                if *op == Op::Divide && second.contains(0) {
                    return Err(Flaw::new(at, "this can divide by zero; divide by max(1,...) instead"));
                }
                if *op == Op::Power && second.low < 0 {
                    return Err(Flaw::new(
                        at,
                        "this exponent can be negative; use max(0,...), or a decimal such as 0.001",
                    ));
                }
                let result = op.over(left.interval(&self.spec.ranges), second);
                if result.low < -WIDEST_STEP || result.high > WIDEST_STEP {
                    return Err(overflow(at));
                }
                Ok(left.then(*op, right))
            }
        }
    }

    /// `high`, lowered to any cap on this name.
    pub(super) fn capped(&self, name: Name<'_>, low: &Expr, high: Expr, digits: u32) -> Parsed<Expr> {
        let Some(cap) = self.caps.iter().filter(|cap| cap.0 == name.text).map(|cap| cap.1).min() else {
            return Ok(high);
        };
        let units = i128::from(cap) * 10_i128.pow(digits);
        if units < low.interval(&self.spec.ranges).low {
            return Err(Flaw::new(name.at, format!("{} is never as low as {cap}; raise the cap", name.text)));
        }
        Ok(high.then(Op::Min, units))
    }
}

fn overflow(at: usize) -> Flaw {
    Flaw::new(at, "this can overflow: values lie from -2^63 to 2^63-1; lower it, or cap it with min()")
}
