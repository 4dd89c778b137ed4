//! Turns any wishes into a valid case, by moving each value as little as the rules demand.

use super::{Source, State, Step};
use crate::format::expr::{Expr, clamp_to_i64};
use crate::format::spec::{Demand, FieldId, RepeatId, Spec};

/// The valid case nearest to the source's wishes, which may be any numbers at all.
pub(in crate::format) fn realise(spec: &Spec, source: &mut impl Source) -> Option<String> {
    let mut state = State::new(spec);
    state.walk(&mut Repaired(source)).ok().map(|()| state.text)
}

/// A source whose values are repaired.
pub(in crate::format) struct Repaired<'a, S>(pub &'a mut S);

impl<S: Source> Source for Repaired<'_, S> {
    #[inline]
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let wish = self.0.value(state, field, low, high)?;
        Ok(state.repair(field, wish, low, high))
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        self.0.open(state, repeat, count);
    }

    fn row(&mut self) {
        self.0.row();
    }

    fn close(&mut self) {
        self.0.close();
    }
}

impl State<'_> {
    /// The value from `low` to `high` nearest to `wish` that the rules allow, and that leaves room for the
    /// values to come. If there is none, the walk refuses the value returned.
    #[inline]
    pub fn repair(&self, field: FieldId, wish: i64, low: i64, high: i64) -> i64 {
        let wish = wish.clamp(low, high);
        if self.spec.fields[field].rules.is_empty() {
            return wish;
        }
        let (mut first, mut last) = self.in_order(field, low, high);
        for &id in &self.spec.fields[field].rules {
            let (rule, tally) = (&self.spec.rules[id], self.tallies.of(id));
            let total = if rule.total_is_known { rule.total.value(&self.values) } else { 0 };
            let to_come = (total - tally.count as i64 - 1).max(0);
            match &rule.demand {
                Demand::Sorted { descending: false, strictly: true } => last = last.min(high.saturating_sub(to_come)),
                Demand::Sorted { descending: true, strictly: true } => first = first.max(low.saturating_add(to_come)),
                Demand::Sum { term, limit } if *term == Expr::Variable(field) => {
                    let kept = self.spec.ranges[field].low * i128::from(to_come);
                    last = last.min(clamp_to_i64(limit.wide_value(&self.values) - tally.amount - kept));
                }
                Demand::Once(values) => {
                    let missing = || values.iter().copied().filter(|&value| !self.is_taken(field, value));
                    if !missing().any(|value| value == wish) && missing().count() as i64 > to_come {
                        return missing().next().unwrap_or(wish).clamp(low, high);
                    }
                }
                _ => {}
            }
        }
        if first > last {
            return wish;
        }
        let wish = wish.clamp(first, last);
        let free = [-1, 1].map(|step| self.next_free(field, wish, step).filter(|value| (first..=last).contains(value)));
        free.into_iter().flatten().min_by_key(|value| value.abs_diff(wish)).unwrap_or(wish)
    }
}
