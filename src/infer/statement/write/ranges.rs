//! The least and the greatest value that each variable can have, from all the bounds that lead to a constant.

use crate::infer::statement::constraint::{Constraint, End};
use crate::infer::statement::formula::{Expr, Function, Var, apply};
use crate::infer::statement::layout::Layout;

/// Bounds are passed on this many times, which is the longest chain of variables that is followed.
const ROUNDS: usize = 6;
/// Stands for a constant that is too large to compute.
pub(super) const HUGE: i128 = 1 << 120;

pub(super) struct Ranges<'a> {
    layout: &'a Layout,
    /// The lower and the upper end of each number, or of each string's length.
    ends: Vec<[Option<i128>; 2]>,
}

impl<'a> Ranges<'a> {
    pub fn new(layout: &'a Layout, constraints: &[&Constraint]) -> Self {
        let mut ranges = Self { layout, ends: vec![[None; 2]; layout.variables.len()] };
        for _ in 0..ROUNDS {
            for constraint in constraints {
                match constraint {
                    Constraint::Bound(var, _, limit) if ranges.may_be_absent(limit, *var) => {}
                    Constraint::Bound(var, end, limit) => ranges.tighten(*var, *end, ranges.extreme(limit, *end)),
                    Constraint::Choices(var, words) => {
                        let numbers: Option<Vec<i128>> = words.iter().map(|word| word.parse().ok()).collect();
                        if let Some(numbers) = numbers.filter(|_| layout.is_count(*var)) {
                            ranges.tighten(*var, End::Lower, numbers.iter().min().copied());
                            ranges.tighten(*var, End::Upper, numbers.iter().max().copied());
                        }
                    }
                    Constraint::Total { term, limit, .. } => ranges.share(term, limit),
                    Constraint::Where(text, terms) if matches!(text.as_str(), "{} <= {}" | "{} < {}" | "{} == {}") => {
                        ranges.share(&terms[0], &terms[1])
                    }
                    _ => {}
                }
            }
        }
        for constraint in constraints {
            if let Constraint::Total { term, limit, .. } = constraint {
                ranges.bound_counts(term, limit);
            }
        }
        ranges
    }

    /// Whether a bound of this variable uses values of later rows, of which there may be none.
    fn may_be_absent(&self, limit: &Expr, var: Var) -> bool {
        let variables = &self.layout.variables;
        let repeats = limit.variables().into_iter().flat_map(|other| &variables[other].repeats);
        let mut counts = repeats
            .filter(|repeat| !variables[var].repeats.contains(repeat))
            .filter_map(|repeat| self.layout.repeats[*repeat].count.as_ref());
        self.end(var, End::Lower).is_some()
            && counts.any(
                |count| matches!(count, Expr::Var(count) if self.end(*count, End::Lower).is_none_or(|least| least < 1)),
            )
    }

    /// A limit on a total of positive terms also limits how many there are, where nothing else does.
    fn bound_counts(&mut self, term: &Expr, limit: &Expr) {
        let Some(least) = self.extreme(term, End::Lower).filter(|least| *least > 0) else { return };
        let most = self.extreme(limit, End::Upper).map(|limit| limit / least);
        let layout = self.layout;
        for repeat in term.variables().into_iter().filter_map(|var| layout.variables[var].repeats.last()) {
            if let Some(Expr::Var(count)) = layout.repeats[*repeat].count
                && self.end(count, End::Upper).is_none()
            {
                self.tighten(count, End::Upper, most);
            }
        }
    }

    pub fn end(&self, var: Var, end: End) -> Option<i128> {
        self.ends[var][end as usize]
    }

    pub fn tighten(&mut self, var: Var, end: End, limit: Option<i128>) {
        let both = [self.end(var, end), limit].into_iter().flatten();
        self.ends[var][end as usize] = if end == End::Lower { both.max() } else { both.min() };
    }

    /// No part of a sum or a product of values that are never negative passes the limit of the whole.
    fn share(&mut self, whole: &Expr, limit: &Expr) {
        let (Some(whole), addend) = whole.split_constant() else { return };
        let limit = &limit.plus(addend.saturating_neg());
        let is_growing = !whole.has(&|term| {
            matches!(
                term,
                Expr::Binary('-' | '/' | '%', ..) | Expr::Element(..) | Expr::Call(Function::Min | Function::Gcd, _)
            )
        });
        let variables = whole.variables();
        if is_growing && variables.iter().all(|var| self.end(*var, End::Lower).is_none_or(|low| low >= 0)) {
            let limit = self.extreme(limit, End::Upper);
            variables.into_iter().for_each(|var| self.tighten(var, End::Upper, limit));
        }
    }

    /// Whether the lower bounds alone keep `high` from falling below the constant `low`.
    pub fn always_holds(&self, low: &Expr, high: &Expr) -> bool {
        low.integer().zip(self.extreme(high, End::Lower)).is_some_and(|(low, least)| low <= least)
    }

    /// The least or the most that a formula can be.
    pub fn extreme(&self, expr: &Expr, end: End) -> Option<i128> {
        let all = |terms: &[Expr]| terms.iter().map(|term| self.extreme(term, end)).collect::<Vec<_>>();
        match expr {
            _ if expr.integer().is_some() => expr.integer(),
            _ if expr.is_constant() => expr
                .real()
                .map(|value| (if end == End::Lower { value.ceil() } else { value.floor() } as i128).clamp(-HUGE, HUGE)),
            Expr::Var(var) | Expr::Element(var, _) => self.end(*var, end),
            Expr::Counter(id) => {
                let repeat = self.layout.repeats.get(*id)?;
                if end == End::Lower {
                    Some(repeat.first)
                } else {
                    self.extreme(repeat.count.as_ref()?, end)?.checked_add(repeat.first - 1)
                }
            }
            Expr::Binary(operator, left, right) => {
                let right_end = if matches!(operator, '-' | '/') { end.opposite() } else { end };
                apply(*operator, self.extreme(left, end)?, self.extreme(right, right_end)?)
            }
            // One known term is enough to bound a minimum from above.
            Expr::Call(Function::Min, terms) if end == End::Upper => all(terms).into_iter().flatten().min(),
            Expr::Call(Function::Max, terms) if end == End::Lower => all(terms).into_iter().flatten().max(),
            Expr::Call(Function::Min, terms) => all(terms).into_iter().collect::<Option<Vec<_>>>()?.into_iter().min(),
            Expr::Call(Function::Max, terms) => all(terms).into_iter().collect::<Option<Vec<_>>>()?.into_iter().max(),
            Expr::Call(Function::Sum, terms) => {
                let [Expr::Var(var)] = terms[..] else { return None };
                let [repeat] = self.layout.variables[var].repeats[..] else { return None };
                let each = self.end(var, end).filter(|each| *each >= 0)?;
                each.checked_mul(self.extreme(self.layout.repeats[repeat].count.as_ref()?, end)?)
            }
            Expr::Call(Function::Length | Function::Floor | Function::Ceiling, terms) => {
                self.extreme(terms.first()?, end)
            }
            _ => None,
        }
    }
}
