//! The fast form of a condition on each value of an array and its near neighbours: a plain formula over a window.

use std::ops::RangeInclusive;

use super::eval::{Eval, Moment};
use super::{Access, Condition, ConditionId, Gather, Leaf, SeriesId, Term};
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::FieldId;
use crate::format::walk::State;

pub(in crate::format) const MAX_WIDTH: usize = 8;

pub(in crate::format) struct Window {
    /// Its variables are the places in the window.
    test: Expr,
    pub width: usize,
    /// The positions in the array, counted from 0, at which the windows end.
    pub ends: RangeInclusive<i128>,
    pub series: SeriesId,
}

impl Window {
    /// Whether the last of these values pass.
    #[inline]
    pub fn passes(&self, values: &[i64]) -> bool {
        self.test.wide_value(&values[values.len() - self.width..]) != 0
    }
}

/// What a condition asks of the next half of an array.
pub(in crate::format) enum Ask {
    /// Only that they keep to their share of a sum.
    Share,
    Window(Window),
}

fn varies(term: &Term) -> bool {
    term.leaves().iter().any(|leaf| matches!(leaf, Leaf::Local(_) | Leaf::Element(_)))
}

/// The array and the `c` of `a[i+c]`.
fn neighbour(leaf: &Leaf) -> Option<(&Access, i128)> {
    let (Leaf::At(access), counter) = (leaf, &Term::Variable(Leaf::Local(0))) else { return None };
    let offset = match &access.indices[..] {
        [index] if index == counter => 0,
        [Expr::Apply(op @ (Op::Add | Op::Subtract), sides)] => match &**sides {
            [index, Expr::Number(step @ 0..100)] if index == counter => op.exact(0, *step),
            _ => return None,
        },
        _ => return None,
    };
    Some((access, offset))
}

impl Eval<'_> {
    /// The term as a formula that always has a value, if there is one. `first` is the offset of the window's start.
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

    fn window<'t>(&mut self, Condition { term, loops, .. }: &'t Condition) -> Option<(Window, &'t Access)> {
        let ([each], leaves) = (&loops[..], term.variables()) else { return None };
        let neighbours: Vec<_> = leaves.into_iter().filter_map(neighbour).collect();
        let (access, offsets) = (neighbours.first()?.0, neighbours.iter().map(|neighbour| neighbour.1));
        let (first, last) = (offsets.clone().min()?, offsets.max()?);
        let width = (last - first + 1) as usize;
        if width > MAX_WIDTH
            || neighbours.iter().any(|(other, _)| (other.series, other.base) != (access.series, access.base))
        {
            return None;
        }
        let [low, high] = each.bounds.each_ref().map(|bound| self.term(bound)?.single()?.checked_add(last - 1));
        let test = self.formula(term, first, self.state.spec.series[access.series].range)?;
        Some((Window { test, width, ends: low?..=high?, series: access.series }, access))
    }

    /// A test that each value of the total's one array has to pass.
    fn single(&mut self, arrays: &[Access], test: &Term) -> Option<Ask> {
        let [Access { series, .. }] = *arrays else { return None };
        let test = self.formula(test, 0, self.state.spec.series[series].range)?;
        Some(Ask::Window(Window { test, width: 1, ends: 0..=i128::MAX, series }))
    }
}

impl State<'_> {
    /// True if the condition is known, by its window, to hold for a long array.
    pub(super) fn holds_by_window(&self, condition: &Condition) -> Option<bool> {
        let mut eval = Eval::new(self, Moment::After, condition.depth);
        let (window, access) = eval.window(condition)?;
        let span = eval.slice(&Access { indices: Vec::new(), ..access.clone() })?.span;
        let first = usize::try_from(window.ends.start() + 1 - window.width as i128).ok()?;
        let values =
            self.history.logs[span.log][span.start..span.end].get(first..=usize::try_from(*window.ends.end()).ok()?)?;
        Some(values.windows(window.width).all(|values| window.passes(values)))
    }

    /// What is enough for the condition to stay within reach, if that is as simple as an `Ask`.
    pub fn ask(&self, id: ConditionId, field: FieldId) -> Option<Ask> {
        let condition = &self.spec.conditions[id];
        let mut eval = Eval::new(self, Moment::Choosing(field), condition.depth);
        eval.candidate = self.spec.ranges[field];
        let is_sum = |leaf: &&Leaf| match leaf {
            Leaf::Total(total) => total.gather == Gather::Sum && total.body == Term::Variable(Leaf::Element(0)),
            other => matches!(other, Leaf::Value(_)),
        };
        let ask = match &condition.term {
            _ if !condition.loops.is_empty() => Ask::Window(eval.window(condition)?.0),
            term if condition.summed.has(field) && term.variables().iter().all(is_sum) => Ask::Share,
            Expr::Variable(Leaf::Total(total)) if total.gather == Gather::All => {
                eval.single(&total.arrays, &total.body)?
            }
            // Values that are not counted never pass a limit on a count.
            Expr::Apply(Op::Less | Op::AtMost, sides) if !varies(&sides[1]) => match &sides[0] {
                Expr::Variable(Leaf::Total(total)) if total.gather == Gather::Count => {
                    eval.single(&total.arrays, &total.body.clone().then(Op::Not, 0))?
                }
                _ => return None,
            },
            _ => return None,
        };
        (!matches!(&ask, Ask::Window(window) if self.spec.series[window.series].field != field)).then_some(ask)
    }

    /// The latest values of a series, as conditions see them.
    pub fn latest(&self, series: SeriesId, count: usize) -> &[i64] {
        let log = &self.history.logs[self.spec.series[series].values_log()];
        &log[log.len().saturating_sub(count)..]
    }
}
