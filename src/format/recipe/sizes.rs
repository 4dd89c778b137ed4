//! Chooses the counts of a recipe's case, and shares out totals such as `sum n`.

use super::{Parameters, Position};
use crate::format::expr::{Expr, Interval, clamp_to_i64, first_where};
use crate::format::shapes::Amount;
use crate::format::shuffle::{mix, within};
use crate::format::spec::{FieldId, FieldSet, RepeatId, RuleKind, Shape, Spec};
use crate::format::walk::State;

/// How high a count goes, of the most that the size allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scale {
    /// To suit the rest: a graph's counts fit its shape, the fewest tests use up a total, and the factors of a total
    /// are alike. Otherwise the most.
    Fit,
    Part(Amount),
    /// The highest power of two, plus this.
    NearPower(i64),
    /// Growing from row to row.
    Rising,
    Random(u64),
}

/// The bytes that the smallest and the largest cases keep within, where the format allows more. Sizes between them
/// get a geometric mean.
const ROOM: [f64; 2] = [256.0, (64 << 20) as f64];
/// A count under this is often a parameter that decides how a program works, so it shrinks last.
const SMALL_COUNT: u64 = 12;

pub(super) struct Sizes<'a> {
    spec: &'a Spec,
    parameters: &'a Parameters,
    size: u64,
    /// Every limit is raised to this power, from 0 to 1, so that a cost which is a product of counts grows evenly.
    exponent: f64,
    room: Option<usize>,
}

impl<'a> Sizes<'a> {
    pub fn new(spec: &'a Spec, parameters: &'a Parameters, size: u64, largest: u64) -> Self {
        let size = if size >= largest { u64::MAX } else { size.max(1) };
        let exponent = if size >= largest { 1.0 } else { (size as f64).ln() / (largest as f64).ln() };
        let room = ((ROOM[0] * (ROOM[1] / ROOM[0]).powf(exponent)) as usize).min(spec.byte_limit / 2);
        let worst = spec.cost.interval(&spec.ranges).high;
        Self { spec, parameters, size, exponent, room: (worst > room as i128).then_some(room) }
    }

    /// What a limit comes to at this size.
    fn scaled(&self, limit: i128) -> i64 {
        let limit = clamp_to_i64(limit);
        if self.exponent >= 1.0 || limit < 1 {
            return limit;
        }
        let proportional = ((limit as f64).powf(self.exponent).round() as u64).max(self.size.min(SMALL_COUNT));
        limit.min(if self.parameters.equal_counts { self.size } else { proportional } as i64)
    }

    fn most(&self, field: FieldId) -> i64 {
        let caps = self.parameters.caps.iter().filter(|cap| cap.0 == field);
        caps.fold(self.scaled(self.spec.ranges[field].high), |most, cap| most.min(cap.1))
    }

    /// The value of a field on which the size of the case depends.
    pub fn count(&self, state: &State<'_>, field: FieldId, row: Position, (low, high): (i64, i64)) -> i64 {
        let mut most = self.affordable(state, field, (low, high.min(self.most(field)).max(low)));
        if let (Some(bytes), None) = (self.room, self.sums(field).next()) {
            most = state.highest_within(bytes, field, (low, most));
        }
        let whole = most.max(1) as u64;
        let count = match self.parameters.scales[field] {
            Scale::Fit => self.fitting(state, field, (low, most)).unwrap_or(most),
            Scale::Part(part) => part.of(whole) as i64,
            Scale::NearPower(offset) => (1 << (most - offset).max(1).ilog2()) + offset,
            Scale::Rising => Position { index: row.index + 1, ..row }.among(whole).max(1) as i64,
            Scale::Random(key) => within(mix(mix(key, row.index), self.size), low, most),
        };
        count.clamp(low, most)
    }

    /// The rules that add this field up, each with its term and limit.
    fn sums(&self, field: FieldId) -> impl Iterator<Item = (usize, &'a Expr, &'a Expr)> {
        let spec = self.spec;
        spec.fields[field].rules.iter().filter_map(move |&rule| match &spec.rules[rule].kind {
            RuleKind::Sum { term, limit } => Some((rule, term, limit)),
            _ => None,
        })
    }

    /// The limit of a sum. One on counts is scaled down with them.
    fn total(&self, state: &State<'_>, limit: &Expr, is_size: bool) -> i128 {
        let total = limit.wide_value(&state.values);
        let scaled = self.scaled(limit.interval(&self.spec.ranges).high);
        if is_size && !self.parameters.equal_counts { total.min(scaled.into()) } else { total }
    }

    /// The highest value in the range that keeps within this term's share of every total.
    pub fn affordable(&self, state: &State<'_>, field: FieldId, (low, mut high): (i64, i64)) -> i64 {
        for (id, term, limit) in self.sums(field) {
            let rule = &self.spec.rules[id];
            let seen = state.rule_states.of(id);
            let to_come = i128::from(rule.total.value(&state.values) - seen.count as i64).max(1);
            let left = self.total(state, limit, self.spec.fields[field].is_size) - seen.amount;
            let kept = term.interval(&self.spec.ranges).low.saturating_mul(to_come - 1);
            let share = if self.parameters.greedy { left.saturating_sub(kept) } else { left / to_come };
            if *term == Expr::Variable(field) {
                high = high.min(clamp_to_i64(share)).max(low);
                continue;
            }
            let mut values = state.values.clone();
            let alike = self.parameters.scales[field] == Scale::Fit;
            let mut is_too_high = |value: i64| {
                values[field] = value;
                for &later in rule.fields.iter().filter(|&&later| later > field) {
                    let least = self.spec.fields[later].low.value(&values);
                    values[later] = if alike { value.min(self.most(later)).max(least) } else { least };
                }
                term.wide_value(&values) > share
            };
            high = first_where(low, high, |value| is_too_high(value + 1));
        }
        high
    }

    /// The count that `Scale::Fit` asks for, if it is not simply the most.
    fn fitting(&self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> Option<i64> {
        let graph = (0..self.spec.repeats.len()).find_map(|id| self.fitting_graph(state, field, id, range));
        graph.or_else(|| self.fewest_tests(state, field))
    }

    /// The shape's own count of edges, or as many vertices as the edges allowed can give that shape.
    fn fitting_graph(&self, state: &State<'_>, field: FieldId, id: RepeatId, (low, most): (i64, i64)) -> Option<i64> {
        let repeat = &self.spec.repeats[id];
        let (&Expr::Variable(edges), Shape::Edges(graph)) = (&repeat.count, &repeat.shape) else { return None };
        let shape = self.parameters.networks[id].shape;
        if graph.is.tree {
            return None;
        }
        if edges == field && graph.vertices.fields().iter().all(|known| known < field) {
            let vertices = state.vertices(graph) as u64;
            let own = shape.edges(vertices, 0).take(most.max(0) as usize).count();
            return (own > 0).then_some(own as i64);
        }
        (edges > field && graph.vertices.fields().has(field)).then(|| {
            let allowed = self.most(edges).max(0) as u64;
            first_where(low, most, |vertices| shape.edge_estimate(vertices.max(0) as u64 + 1) > allowed)
        })
    }

    /// How many of the largest terms it takes to use up the totals whose terms this field counts.
    fn fewest_tests(&self, state: &State<'_>, field: FieldId) -> Option<i64> {
        let ranges = || self.spec.ranges.iter().map(|range| Interval::point(self.scaled(range.high)));
        let tests = self.spec.rules.iter().filter_map(|rule| match &rule.kind {
            RuleKind::Sum { term, limit } if rule.total.fields() == FieldSet::of(field) => {
                let is_size = rule.fields.iter().any(|&member| self.spec.fields[member].is_size);
                let largest = term.interval(&ranges().collect::<Vec<_>>()).high.max(1);
                is_size.then(|| clamp_to_i64(self.total(state, limit, true) / largest).max(1))
            }
            _ => None,
        });
        tests.max()
    }
}
