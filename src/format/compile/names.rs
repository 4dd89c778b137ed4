//! Resolves the names in a bound or a count, and proves that evaluating it never fails.

use super::Compiler;
use super::terms::Scope;
use crate::format::FormatError;
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{FieldId, Kind, Node};
use crate::format::syntax::{Atom, Formula, Name, Parsed, RawExpr};
use crate::text::suggestion;

/// Intermediate results may pass 64 bits, as in `min(10^18,a*b)`, but not this.
const WIDEST_STEP: i128 = i128::MAX - 1;

impl Compiler<'_> {
    /// Adds a field that later formulas can name.
    pub(super) fn declare(&mut self, name: Name<'_>, kind: Kind, low: Expr, high: Expr) -> Parsed<FieldId> {
        if self.find_visible(name).is_some() {
            reject!(name.at, "the name {} is in use here; choose another", name.text);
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
            FormatError::new(name.at, message)
        })
    }

    pub(super) fn bounds(&mut self, [low, high]: &[Formula<'_>; 2]) -> Parsed<[Expr; 2]> {
        Ok([self.bound(low)?, self.bound(high)?])
    }

    pub(super) fn bound(&mut self, formula: &Formula<'_>) -> Parsed<Expr> {
        let expr = self.resolve(&formula.expr, formula.at, None)?;
        check_width(expr.interval(&self.spec.ranges), formula.at).map(|()| expr)
    }

    /// In a rule, whose block has the fields from `rule_from` on, a name may be that of a repeated variable.
    /// What is more than arithmetic on fields, such as `a[i]`, becomes a hidden field that is computed first.
    pub(super) fn resolve(&mut self, written: &RawExpr<'_>, at: usize, rule_from: Option<FieldId>) -> Parsed<Expr> {
        match written {
            Expr::Number(number) => Ok(Expr::Number(*number)),
            Expr::Variable(Atom::Variable(name, indices)) if indices.is_empty() => self.plain(*name, false, rule_from),
            Expr::Variable(atom) => {
                if let Atom::Call(function, arguments, loops) = atom
                    && let ([only], []) = (&arguments[..], &loops[..])
                {
                    let plain = match (function.text, only) {
                        ("len", Expr::Variable(Atom::Variable(name, indices))) if indices.is_empty() => {
                            Some(self.plain(*name, true, rule_from))
                        }
                        ("min" | "max", _)
                            if rule_from.is_some() || !only.variables().iter().any(|inner| self.is_repeated(inner)) =>
                        {
                            Some(self.resolve(only, at, rule_from))
                        }
                        _ => None,
                    };
                    if let Some(plain) = plain.filter(|plain| plain.is_ok() || rule_from.is_some()) {
                        return plain;
                    }
                }
                if rule_from.is_some() {
                    reject!(at, "a rule takes plain arithmetic; write this as a where, as in: where sum(a) <= n");
                }
                self.scope = Scope::at(at);
                let term = self.whole_number(written)?;
                let field = self.computed(Name { text: "a bound", at }, Kind::Hidden, term)?;
                self.nodes.push(Node::Field(field));
                Ok(Expr::Variable(field))
            }
            Expr::Apply(op, sides) => {
                let (left, right) = (self.resolve(&sides[0], at, rule_from)?, self.resolve(&sides[1], at, rule_from)?);
                let is_truth =
                    |side: &Expr| matches!(side.interval(&self.spec.ranges), Interval { low: 0.., high: ..=1 });
                if matches!(op, Op::And | Op::Or) && !(is_truth(&left) && is_truth(&right)) {
                    reject!(at, "and and or take comparisons, as in a > 0 or b > 0");
                }
                let second = right.interval(&self.spec.ranges);
                if matches!(op, Op::Divide | Op::Remainder) && second.contains(0) {
                    reject!(at, "this can divide by zero; divide by max(1,...) instead");
                }
                if *op == Op::Power && second.low < 0 {
                    reject!(at, "this exponent can be negative; use max(0,...), or a decimal such as 0.001");
                }
                let result = op.over(left.interval(&self.spec.ranges), second);
                if result.low < -WIDEST_STEP || result.high > WIDEST_STEP {
                    return Err(overflow(at));
                }
                Ok(left.then(*op, right))
            }
        }
    }

    /// Whether this names a variable that has no single value here.
    fn is_repeated(&self, atom: &Atom<'_>) -> bool {
        match atom {
            Atom::Variable(name, indices) => !indices.is_empty() || self.find_visible(*name).is_none(),
            Atom::Call(_, arguments, _) => {
                arguments.iter().flat_map(Expr::variables).any(|inner| self.is_repeated(inner))
            }
            Atom::Decimal(..) | Atom::Text(_) => false,
        }
    }

    /// The field of a variable, or of a string's length.
    fn plain(&mut self, name: Name<'_>, is_length: bool, rule_from: Option<FieldId>) -> Parsed<Expr> {
        let field = self.look_up(name).or_else(|error| rule_from.map_or(Err(error), |first| self.only(name, first)))?;
        let text = name.text;
        let advice = match (&self.spec.fields[field].kind, is_length) {
            (Kind::Length | Kind::Pattern, true) | (Kind::Integer | Kind::Counter | Kind::Vertex(_), false) => {
                return Ok(Expr::Variable(field));
            }
            (Kind::Length | Kind::Pattern, false) => format!("{text} is a string; for its length write len({text})"),
            (_, true) => format!("{text} is not a string; leave out len()"),
            (_, false) => format!("{text} is not a whole number with a range; only those can stand in a bound"),
        };
        Err(FormatError::new(name.at, advice))
    }

    pub(super) fn cap_of(&self, name: Name<'_>) -> Option<i64> {
        self.caps.iter().filter(|cap| cap.0 == name.text).map(|cap| cap.1).min()
    }

    /// `high`, lowered to any cap on this name.
    pub(super) fn capped(&self, name: Name<'_>, low: &Expr, high: Expr, digits: u32) -> Parsed<Expr> {
        let Some(cap) = self.cap_of(name) else { return Ok(high) };
        let units = i128::from(cap) * 10_i128.pow(digits);
        if units < low.interval(&self.spec.ranges).low {
            reject!(name.at, "{} is never as low as {cap}; raise the cap", name.text);
        }
        Ok(high.then(Op::Min, units))
    }
}

pub(super) fn check_width(range: Interval, at: usize) -> Parsed<()> {
    if range.low < i64::MIN.into() || range.high > i64::MAX.into() { Err(overflow(at)) } else { Ok(()) }
}

fn overflow(at: usize) -> FormatError {
    FormatError::new(at, "this can overflow: values lie from -2^63 to 2^63-1; lower it, or cap it with min()")
}
