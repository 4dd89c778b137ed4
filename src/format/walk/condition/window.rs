//! A fast path for a condition on each value of an array and its neighbours: a plain formula over a sliding window.

use std::ops::RangeInclusive;

use super::eval::{Eval, Stage};
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{Access, Aggregate, Condition, ConditionId, FieldId, Leaf, SeriesId, Term};
use crate::format::walk::State;

/// The most neighbours that a window spans. Conditions in statements seldom compare more than three.
pub(in crate::format) const MAX_WIDTH: usize = 8;

pub(in crate::format) struct SlidingWindow {
    /// Its variables are the places in the window.
    test: Expr,
    pub width: usize,
    /// The positions in the array, counted from 0, at which the windows end.
    pub ends: RangeInclusive<i128>,
    pub series: SeriesId,
}

impl SlidingWindow {
    /// Whether the last of these values pass.
    #[inline]
    pub fn passes(&self, values: &[i64]) -> bool {
        self.test.wide_value(&values[values.len() - self.width..]) != 0
    }
}

/// A simple test that lets the generator draw a batch of values without evaluating a condition in full.
pub(in crate::format) enum FastCheck {
    /// Each value keeps to its share of a sum.
    Share,
    Window(SlidingWindow),
}

fn varies(term: &Term) -> bool {
    term.leaves().iter().any(|leaf| matches!(leaf, Leaf::Local(_) | Leaf::Element(_)))
}

/// The array and the `c` of `a[i+c]`.
fn neighbour(leaf: &Leaf) -> Option<(&Access, i128)> {
    let Leaf::At(access) = leaf else { return None };
    let counter = &Term::Variable(Leaf::Local(0));
    match &access.indices[..] {
        [index] if index == counter => Some((access, 0)),
        [Expr::Apply(op @ (Op::Add | Op::Subtract), sides)] => match &**sides {
            [index, Expr::Number(step @ 0..100)] if index == counter => Some((access, op.exact(0, *step))),
            _ => None,
        },
        _ => None,
    }
}

impl Eval<'_> {
    /// The term as a formula over the window, if it is one that never fails. `first` is the offset of the window's start.
    fn formula(&mut self, term: &Term, first: i128, values: Interval) -> Option<Expr> {
        match term {
            Expr::Variable(Leaf::Element(_)) => Some(Expr::Variable(0)),
            _ if !varies(term) => self.term(term)?.single().map(Expr::Number),
            Expr::Apply(op, sides) => {
                let (left, right) = (self.formula(&sides[0], first, values)?, self.formula(&sides[1], first, values)?);
                let [one, other] = [&left, &right].map(|side| side.over(&|_| values));
                let is_partial = matches!(op, Op::Divide | Op::Remainder | Op::Power) && other.low <= 0;
                let Interval { low, high } = op.over(one, other);
                (!is_partial && low > -i128::MAX && high < i128::MAX).then(|| left.then(*op, right))
            }
            _ => neighbour(term.variables()[0]).map(|(_, offset)| Expr::Variable((offset - first) as usize)),
        }
    }

    fn window<'t>(&mut self, Condition { term, loops, .. }: &'t Condition) -> Option<(SlidingWindow, &'t Access)> {
        let [each] = &loops[..] else { return None };
        let neighbours: Vec<_> = term.variables().into_iter().filter_map(neighbour).collect();
        let access = neighbours.first()?.0;
        let offsets = neighbours.iter().map(|neighbour| neighbour.1);
        let (first, last) = (offsets.clone().min()?, offsets.max()?);
        let width = (last - first + 1) as usize;
        let is_one_array =
            neighbours.iter().all(|(other, _)| (other.series, other.base) == (access.series, access.base));
        if width > MAX_WIDTH || !is_one_array {
            return None;
        }
        let [low, high] = each.bounds.each_ref().map(|bound| self.term(bound)?.single()?.checked_add(last - 1));
        let test = self.formula(term, first, self.state.spec.series[access.series].range)?;
        Some((SlidingWindow { test, width, ends: low?..=high?, series: access.series }, access))
    }

    /// A window of one value, with a test that each value of a total's only array has to pass.
    fn single(&mut self, arrays: &[Access], test: &Term) -> Option<FastCheck> {
        let [Access { series, .. }] = *arrays else { return None };
        let test = self.formula(test, 0, self.state.spec.series[series].range)?;
        Some(FastCheck::Window(SlidingWindow { test, width: 1, ends: 0..=i128::MAX, series }))
    }
}

impl State<'_> {
    /// True if the condition is known, by its window, to hold for a long array.
    pub(super) fn holds_by_window(&self, condition: &Condition) -> Option<bool> {
        let mut eval = Eval::new(self, Stage::After, condition.depth);
        let (window, access) = eval.window(condition)?;
        let span = eval.slice(&Access { indices: Vec::new(), ..access.clone() })?.span;
        let first = usize::try_from(window.ends.start() + 1 - window.width as i128).ok()?;
        let values =
            self.history.logs[span.log][span.start..span.end].get(first..=usize::try_from(*window.ends.end()).ok()?)?;
        Some(values.windows(window.width).all(|values| window.passes(values)))
    }

    /// The simple test that keeps the condition satisfiable while this field's array is drawn, if there is one.
    pub fn fast_check(&self, id: ConditionId, field: FieldId) -> Option<FastCheck> {
        let condition = &self.spec.conditions[id];
        let mut eval = Eval::new(self, Stage::Choosing(field), condition.depth);
        eval.candidate = self.spec.ranges[field];
        let is_sum = |leaf: &&Leaf| match leaf {
            Leaf::Total(total) => total.aggregate == Aggregate::Sum && total.body == Term::Variable(Leaf::Element(0)),
            other => matches!(other, Leaf::Value(_)),
        };
        let fast_check = match &condition.term {
            _ if !condition.loops.is_empty() => FastCheck::Window(eval.window(condition)?.0),
            term if condition.summed.has(field) && term.variables().iter().all(is_sum) => FastCheck::Share,
            Expr::Variable(Leaf::Total(total)) if total.aggregate == Aggregate::All => {
                eval.single(&total.arrays, &total.body)?
            }
            // A limit on a count is safe as long as the new values are not counted.
            Expr::Apply(Op::Less | Op::AtMost, sides) if !varies(&sides[1]) => match &sides[0] {
                Expr::Variable(Leaf::Total(total)) if total.aggregate == Aggregate::Count => {
                    eval.single(&total.arrays, &total.body.clone().then(Op::Not, 0))?
                }
                _ => return None,
            },
            _ => return None,
        };
        let is_foreign = matches!(&fast_check, FastCheck::Window(own) if self.spec.series[own.series].field != field);
        (!is_foreign).then_some(fast_check)
    }

    /// The latest values of a series, as conditions see them.
    pub fn latest(&self, series: SeriesId, count: usize) -> &[i64] {
        let log = &self.history.logs[self.spec.series[series].values_log()];
        &log[log.len().saturating_sub(count)..]
    }
}
