//! Draws the values that `distinct`, `sorted`, `sum` and `once` restrict.

use super::Random;
use super::distinct::DistinctSampler;
use super::plan::Plan;
use super::style::Subrange;
use crate::format::expr::{Expr, around_zero, clamp_to_i64};
use crate::format::spec::{FieldId, RuleId, RuleKind};
use crate::format::walk::{DeadEnd, State, Step};

impl Random<'_> {
    /// The next value from the sampler of a rule that has one.
    #[inline]
    pub(super) fn next_distinct(&mut self, state: &State<'_>, field: FieldId, id: RuleId) -> Step<i64> {
        let rule = &state.spec.rules[id];
        let index = state.rule_states.of(id).count as u64;
        let is_tuple = matches!(rule.kind, RuleKind::DistinctTuples);
        let part = if is_tuple { rule.fields.partition_point(|&member| member < field) } else { 0 };
        if index == 0 && part == 0 {
            let parts =
                rule.fields[..if is_tuple { rule.fields.len() } else { 1 }].iter().map(|&id| &state.spec.fields[id]);
            let ranges =
                Vec::from_iter(parts.map(|part| (part.low.value(&state.values), part.high.value(&state.values))));
            let total = rule.total.value(&state.values) as u64;
            let subrange = self.style(state, field).subrange;
            self.samplers[id] = DistinctSampler::new(&ranges, total, subrange, &self.plan, self.rng);
        }
        let value = self.samplers[id].as_ref().map(|sampler| sampler.value(index, part));
        let blame = state.spec.fields[field].dependencies;
        value.ok_or_else(|| Box::new(DeadEnd { blame, ..*exhausted(state, field) }))
    }

    /// A value in the field's style, clamped to what its rules allow, or else a random one that is not taken.
    pub(super) fn draw_by_rules(&mut self, state: &State<'_>, field: FieldId, mut range: (i64, i64)) -> Step<i64> {
        let spec = state.spec;
        let mut place = None;
        let mut allowed = state.in_order(field, range.0, range.1);
        let mut reserved: &[i64] = &[];
        let mut taken = 0;
        for &id in &spec.fields[field].rules {
            let rule = &spec.rules[id];
            let index = state.rule_states.of(id).count as u64;
            let total = (rule.total.value(&state.values) as u64).max(index + 1);
            match &rule.kind {
                RuleKind::Sorted { descending, strictly } => {
                    place = Some((index, total));
                    // Leave a value for each one to come.
                    let to_come = if *strictly && rule.total_is_known { total - index - 1 } else { 0 };
                    let step = u64::from(*strictly && index > 0);
                    let (below, above) = if *descending { (to_come, step) } else { (step, to_come) };
                    let last = state.rule_states.of(id).amount as i64;
                    let floor = if *descending { range.0 } else { last }.saturating_add_unsigned(below);
                    let ceiling = if *descending { last } else { range.1 }.saturating_sub_unsigned(above);
                    allowed.0 = if below > 0 { allowed.0.max(floor) } else { allowed.0 };
                    allowed.1 = if above > 0 { allowed.1.min(ceiling) } else { allowed.1 };
                }
                RuleKind::Sum { term, limit } => {
                    let unspent = limit.wide_value(&state.values) - state.rule_states.of(id).amount;
                    let is_plain = *term == Expr::Variable(field);
                    let least = if is_plain { range.0.into() } else { term.interval(&spec.ranges).low };
                    let budget = least + self.share_of_sum(state, field, unspent, least, (total - index).into());
                    let fits = |ranges: &[_]| term.interval(ranges).low <= budget;
                    range.1 = match is_plain {
                        true => clamp_to_i64(budget).min(range.1),
                        false => state.narrow(field, range, fits).map_or(range.0, |range| range.1),
                    };
                    allowed.1 = allowed.1.min(range.1.max(allowed.0));
                }
                RuleKind::Once(values) => {
                    if let Some(value) = self.once_value_at(id, values, index, total) {
                        let is_in_range = (range.0..=range.1).contains(&value);
                        return if is_in_range { Ok(value) } else { Err(exhausted(state, field)) };
                    }
                    reserved = values;
                }
                RuleKind::Distinct => taken = taken.max(index),
                RuleKind::DistinctTuples => {}
            }
        }
        if allowed.0 > allowed.1 {
            return Err(exhausted(state, field));
        }
        let preferred = match place {
            Some(place) if !spec.fields[field].is_size => self.styled(state, field, range, place),
            _ => self.free(state, field, range),
        };
        let is_free = |value: &i64| !reserved.contains(value) && !state.is_taken(field, *value);
        let preferred = preferred.clamp(allowed.0, allowed.1);
        if is_free(&preferred) {
            return Ok(preferred);
        }
        let reach = if spec.fields[field].is_size { self.plan.size } else { self.plan.reach };
        // In a range of twice as many values as are taken, each guess is free at least half of the time.
        let (low, high) = around_zero(reach.max(2 * taken + 8), allowed.0, allowed.1);
        let guesses = (0..2 * taken + 8).map(|_| self.rng.between(low, high));
        guesses.chain(allowed.0..=allowed.1).find(is_free).ok_or_else(|| exhausted(state, field))
    }

    /// How far above its `least` a term may go, so that enough of the `unspent` sum is left for the other `terms`.
    fn share_of_sum(&mut self, state: &State<'_>, field: FieldId, unspent: i128, least: i128, terms: i128) -> i128 {
        let spare = unspent.saturating_sub(least.saturating_mul(terms)).max(0);
        match self.style(state, field).key % 4 {
            _ if self.plan.largest => spare / terms,
            0 => spare,
            _ => spare.min((2 * spare + terms - 1) / terms),
        }
    }

    /// The value of a `once` whose place is `index`, if there is one. The places are sampled at the first index.
    fn once_value_at(&mut self, rule: RuleId, values: &[i64], index: u64, total: u64) -> Option<i64> {
        if index == 0 {
            let plan = Plan { reach: u64::MAX, ..self.plan };
            self.samplers[rule] =
                DistinctSampler::new(&[(0, total as i64 - 1)], values.len() as u64, Subrange::Whole, &plan, self.rng);
        }
        let places = self.samplers[rule].as_ref()?;
        (0..).zip(values).find(|&(which, _)| places.value(which, 0) as u64 == index).map(|(_, &value)| value)
    }
}

fn exhausted(state: &State<'_>, field: FieldId) -> Box<DeadEnd> {
    state.dead_end(field, format!("the range of {} holds too few values for its rules", state.spec.fields[field].name))
}
