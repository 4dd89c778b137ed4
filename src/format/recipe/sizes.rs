//! Chooses the counts of a recipe's case, and shares out totals such as `sum n`.

use super::sequence::Spot;
use super::{Amount, Parts};
use crate::format::expr::{Expr, Interval, clamp_to_i64, first_where};
use crate::format::generate::{mix, narrow, scale};
use crate::format::spec::{Demand, FieldId, FieldSet, Graph, RepeatId, Shape, Spec};
use crate::format::walk::State;

/// How high a count goes, of the most that the size allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scale {
    /// As suits the rest: a graph's counts fit its shape, the fewest tests use up a total, and the factors of
    /// a total are alike. Otherwise the most.
    Fit,
    Part(Amount),
    /// The highest power of two, plus this.
    NearPower(i64),
    /// Growing from row to row.
    Rising,
    Random(u64),
}

/// The bytes that the smallest and the largest cases keep within, where the format allows more.
const ROOM: [f64; 2] = [256.0, (64 << 20) as f64];
/// A count under this is often a parameter that decides how a program works, so it shrinks last.
const SMALL_COUNT: u64 = 12;

pub(super) struct Sizes<'a> {
    spec: &'a Spec,
    parts: &'a Parts,
    size: u64,
    /// Every limit is raised to this power, from 0 to 1, so that a cost which is a product of counts grows evenly.
    exponent: f64,
    room: Option<usize>,
}

impl<'a> Sizes<'a> {
    pub fn new(spec: &'a Spec, parts: &'a Parts, size: u64, largest: u64) -> Self {
        let size = if size >= largest { u64::MAX } else { size.max(1) };
        let exponent = if size >= largest { 1.0 } else { (size as f64).ln() / (largest as f64).ln() };
        let room = ((ROOM[0] * (ROOM[1] / ROOM[0]).powf(exponent)) as usize).min(spec.byte_limit / 2);
        let worst = spec.cost.as_ref().map_or(0, |cost| cost.interval(&spec.ranges).high);
        Self { spec, parts, size, exponent, room: (worst > room as i128).then_some(room) }
    }

    /// What a limit comes to at this size.
    fn scaled(&self, limit: i128) -> i64 {
        let limit = clamp_to_i64(limit);
        if self.exponent >= 1.0 || limit < 1 {
            return limit;
        }
        let proportional = ((limit as f64).powf(self.exponent).round() as u64).max(self.size.min(SMALL_COUNT));
        limit.min(if self.parts.level { self.size } else { proportional } as i64)
    }

    fn most(&self, field: FieldId) -> i64 {
        let caps = self.parts.caps.iter().filter(|cap| cap.0 == field);
        caps.fold(self.scaled(self.spec.ranges[field].high), |most, cap| most.min(cap.1))
    }

    /// The value of a field on which the size of the case depends.
    pub fn count(&self, state: &State<'_>, field: FieldId, row: Spot, (low, high): (i64, i64)) -> i64 {
        let mut most = self.affordable(state, field, (low, high.min(self.most(field)).max(low)));
        if let Some(room) = self.room.filter(|_| self.sums(field).next().is_none()) {
            let share = state.frames.iter().fold(room, |share, frame| share / frame.count) as i128;
            let row_cost = state.frames.last().map(|frame| &self.spec.repeats[frame.repeat].cost);
            let cost = row_cost.or(self.spec.cost.as_ref());
            let fits = |ranges: &[Interval]| cost.is_none_or(|cost| cost.interval(ranges).low <= share);
            most = narrow(state, field, (low, most), fits).map_or(low, |range| range.1);
        }
        let whole = most.max(1) as u64;
        let count = match self.parts.scales[field] {
            Scale::Fit => self.fitting(state, field, (low, most)).unwrap_or(most),
            Scale::Part(part) => part.of(whole) as i64,
            Scale::NearPower(offset) => (1 << (most - offset).max(1).ilog2()) + offset,
            Scale::Rising => Spot { index: row.index + 1, ..row }.among(whole).max(1) as i64,
            Scale::Random(key) => low.wrapping_add_unsigned(scale(
                mix(mix(key, row.index), self.size),
                most.abs_diff(low).saturating_add(1),
            )),
        };
        count.clamp(low, most)
    }

    /// The rules that add this field up, each with its term and limit.
    fn sums(&self, field: FieldId) -> impl Iterator<Item = (usize, &'a Expr, &'a Expr)> {
        let spec = self.spec;
        spec.fields[field].rules.iter().filter_map(move |&rule| match &spec.rules[rule].demand {
            Demand::Sum { term, limit } => Some((rule, term, limit)),
            _ => None,
        })
    }

    fn total(&self, state: &State<'_>, limit: &Expr, is_size: bool) -> i128 {
        let total = limit.wide_value(&state.values);
        if is_size && !self.parts.level {
            total.min(self.scaled(limit.interval(&self.spec.ranges).high).into())
        } else {
            total
        }
    }

    /// The highest value in the range that keeps within this term's share of every total.
    pub fn affordable(&self, state: &State<'_>, field: FieldId, (low, mut high): (i64, i64)) -> i64 {
        for (id, term, limit) in self.sums(field) {
            let (rule, tally) = (&self.spec.rules[id], state.tallies.of(id));
            let to_come = i128::from(rule.total.value(&state.values) - tally.count as i64).max(1);
            let left = self.total(state, limit, self.spec.fields[field].is_size) - tally.amount;
            let kept = term.interval(&self.spec.ranges).low.saturating_mul(to_come - 1);
            let share = if self.parts.greedy { left.saturating_sub(kept) } else { left / to_come };
            if *term == Expr::Variable(field) {
                high = high.min(clamp_to_i64(share)).max(low);
                continue;
            }
            let (mut values, alike) = (state.values.clone(), self.parts.scales[field] == Scale::Fit);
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

    fn fitting(&self, state: &State<'_>, field: FieldId, (low, most): (i64, i64)) -> Option<i64> {
        let graphs = self.spec.repeats.iter().enumerate().filter_map(|(id, repeat)| match &repeat.shape {
            Shape::Edges(graph) if !graph.is.tree => Some((id, graph)),
            _ => None,
        });
        let mut fits = graphs.filter_map(|(id, graph)| self.fitting_graph(state, field, id, graph, (low, most)));
        fits.next().or_else(|| self.fewest_tests(state, field))
    }

    /// The shape's own count of edges, or as many vertices as the edges allowed can give that shape.
    fn fitting_graph(
        &self,
        state: &State<'_>,
        field: FieldId,
        id: RepeatId,
        graph: &Graph,
        (low, most): (i64, i64),
    ) -> Option<i64> {
        let (form, &Expr::Variable(edges)) = (self.parts.networks[id].form, &self.spec.repeats[id].count) else {
            return None;
        };
        if edges == field && graph.vertices.fields().iter().all(|known| known < field) {
            let vertices = graph.vertices.value(&state.values).max(0) as u64;
            let own = form.edges(vertices, 0).take(most.max(0) as usize).count();
            return (own > 0).then_some(own as i64);
        }
        (edges > field && graph.vertices.fields().has(field)).then(|| {
            let allowed = self.most(edges).max(0) as u64;
            first_where(low, most, |vertices| form.edge_estimate(vertices.max(0) as u64 + 1) > allowed)
        })
    }

    /// How many of the largest terms it takes to use up the totals whose terms this field counts.
    fn fewest_tests(&self, state: &State<'_>, field: FieldId) -> Option<i64> {
        let ranges = || self.spec.ranges.iter().map(|range| Interval::point(self.scaled(range.high)));
        let tests = self.spec.rules.iter().filter_map(|rule| match &rule.demand {
            Demand::Sum { term, limit } if rule.total.fields() == FieldSet::of(field) => {
                let is_size = rule.fields.iter().any(|&member| self.spec.fields[member].is_size);
                let largest = term.interval(&ranges().collect::<Vec<_>>()).high.max(1);
                is_size.then(|| clamp_to_i64(self.total(state, limit, true) / largest).max(1))
            }
            _ => None,
        });
        tests.max()
    }
}
