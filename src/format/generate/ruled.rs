//! Draws the values that `distinct`, `sorted`, `sum` and `once` govern.

use super::Random;
use super::deal::Deal;
use super::narrow::narrow;
use super::style::{Window, around_zero};
use crate::format::expr::{Expr, clamp_to_i64};
use crate::format::spec::{Demand, FieldId, RuleId};
use crate::format::walk::{DeadEnd, State, Step};

impl Random<'_> {
    #[inline]
    pub(super) fn dealt(&mut self, state: &State<'_>, field: FieldId, id: RuleId) -> Step<i64> {
        let (rule, index) = (&state.spec.rules[id], state.tallies.of(id).count as u64);
        let is_tuple = matches!(rule.demand, Demand::DistinctTuples);
        let part = if is_tuple { rule.fields.partition_point(|&member| member < field) } else { 0 };
        if index == 0 && part == 0 {
            let parts = rule.fields[..if is_tuple { rule.fields.len() } else { 1 }].iter();
            let range = |&part: &FieldId| {
                let part = &state.spec.fields[part];
                (part.low.value(&state.values), part.high.value(&state.values))
            };
            let (ranges, total) = (parts.map(range).collect::<Vec<_>>(), rule.total.value(&state.values) as u64);
            let window = self.style(state, field).window;
            self.deals[id] = Deal::new(&ranges, total, window, self.plan.reach, self.plan.varied, self.rng);
        }
        self.deals[id].as_ref().map(|deal| deal.value(index, part)).ok_or_else(|| {
            let mut stuck = exhausted(state, field);
            stuck.blame = state.spec.fields[field].causes;
            stuck
        })
    }

    pub(super) fn ruled(&mut self, state: &State<'_>, field: FieldId, mut range: (i64, i64)) -> Step<i64> {
        let spec = state.spec;
        let (mut place, mut allowed) = (None, state.in_order(field, range.0, range.1));
        let (mut reserved, mut crowd): (&[i64], u64) = (&[], 0);
        for &id in &spec.fields[field].rules {
            let (rule, index) = (&spec.rules[id], state.tallies.of(id).count as u64);
            let total = (rule.total.value(&state.values) as u64).max(index + 1);
            match &rule.demand {
                Demand::Sorted { descending, strictly } => {
                    place = Some((index, total));
                    // Leave a value for each one to come.
                    let to_come = if *strictly && rule.total_is_known { total - index - 1 } else { 0 };
                    let step = u64::from(*strictly && index > 0);
                    let (below, above) = if *descending { (to_come, step) } else { (step, to_come) };
                    let last = state.tallies.of(id).amount as i64;
                    let floor = if *descending { range.0 } else { last }.saturating_add_unsigned(below);
                    let ceiling = if *descending { last } else { range.1 }.saturating_sub_unsigned(above);
                    allowed.0 = if below > 0 { allowed.0.max(floor) } else { allowed.0 };
                    allowed.1 = if above > 0 { allowed.1.min(ceiling) } else { allowed.1 };
                }
                Demand::Sum { term, limit } => {
                    let unspent = limit.wide_value(&state.values) - state.tallies.of(id).amount;
                    range.1 = self.affordable(state, field, range, term, unspent, total - index);
                    allowed.1 = allowed.1.min(range.1.max(allowed.0));
                }
                Demand::Once(values) => {
                    if let Some(value) = self.due(id, values, index, total) {
                        return if (range.0..=range.1).contains(&value) {
                            Ok(value)
                        } else {
                            Err(exhausted(state, field))
                        };
                    }
                    reserved = values;
                }
                Demand::Distinct => crowd = crowd.max(index),
                Demand::DistinctTuples => {}
            }
        }
        if allowed.0 > allowed.1 {
            return Err(exhausted(state, field));
        }
        let wish = match place {
            Some(place) if !spec.fields[field].is_size => self.styled(state, field, range, place),
            _ => self.free(state, field, range),
        };
        let is_free = |value: &i64| !reserved.contains(value) && !state.is_taken(field, *value);
        let wish = wish.clamp(allowed.0, allowed.1);
        if is_free(&wish) {
            return Ok(wish);
        }
        let reach = if spec.fields[field].is_size { self.plan.size } else { self.plan.reach };
        let (low, high) = around_zero(reach.max(2 * crowd + 8), allowed.0, allowed.1);
        let guesses = (0..2 * crowd + 8).map(|_| self.rng.between(low, high));
        guesses.chain(allowed.0..=allowed.1).find(is_free).ok_or_else(|| exhausted(state, field))
    }

    /// The highest value that leaves enough of a sum for the other terms of the `terms` to come.
    fn affordable(
        &mut self,
        state: &State<'_>,
        field: FieldId,
        range: (i64, i64),
        term: &Expr,
        unspent: i128,
        terms: u64,
    ) -> i64 {
        let is_plain = *term == Expr::Variable(field);
        let least = if is_plain { range.0.into() } else { term.interval(&state.spec.ranges).low };
        let spare = unspent.saturating_sub(least.saturating_mul(terms.into())).max(0);
        let share = match self.style(state, field).key % 4 {
            _ if self.plan.largest => spare / i128::from(terms),
            0 => spare,
            _ => spare.min((2 * spare + i128::from(terms) - 1) / i128::from(terms)),
        };
        if is_plain {
            return clamp_to_i64(least + share).min(range.1);
        }
        narrow(state, field, range, |ranges| term.interval(ranges).low <= least + share)
            .map_or(range.0, |range| range.1)
    }

    /// The value that occurs once and belongs at `index`, if any does.
    fn due(&mut self, rule: RuleId, values: &[i64], index: u64, total: u64) -> Option<i64> {
        if index == 0 {
            let (places, wanted) = ([(0, total as i64 - 1)], values.len() as u64);
            self.deals[rule] = Deal::new(&places, wanted, Window::Whole, u64::MAX, self.plan.varied, self.rng);
        }
        let places = self.deals[rule].as_ref()?;
        (0..).zip(values).find(|&(which, _)| places.value(which, 0) as u64 == index).map(|(_, &value)| value)
    }
}

fn exhausted(state: &State<'_>, field: FieldId) -> Box<DeadEnd> {
    state.stuck(field, format!("the range of {} holds too few values for its rules", state.spec.fields[field].name))
}
