//! Walks a format, wishing for each value as a recipe says.

use super::Parts;
use super::palette::{Palette, Pool};
use super::roles::{Role, roles};
use super::sequence::{Defect, Layout, Order, Permutation, Sequence, Spot};
use super::shapes::{Edge, Weight};
use super::sizes::Sizes;
use crate::Rng;
use crate::format::Format;
use crate::format::expr::Expr;
use crate::format::spec::{Demand, FieldId, Kind, RepeatId, RuleId, Shape, Spec};
use crate::format::walk::{Source, State, Step, realise};

/// The case, and the highest value of each field in it.
pub(super) fn expand(format: &Format, parts: &Parts, size: u64) -> Option<(String, Vec<i64>)> {
    let spec = &format.spec;
    let columns = roles(spec).into_iter().enumerate().map(|(field, role)| Column::new(spec, parts, field, role));
    let mut source = Expander {
        parts,
        sizes: Sizes::new(spec, parts, size, format.largest_size()),
        columns: columns.collect(),
        graphs: vec![Vec::new(); spec.repeats.len()],
        rng: Rng::new("recipe", parts.networks.iter().fold(0, |key, network| key ^ network.key), 0),
    };
    let text = realise(spec, &mut source)?;
    Some((text, source.columns.iter().map(|column| column.peak).collect()))
}

struct Expander<'a> {
    parts: &'a Parts,
    sizes: Sizes<'a>,
    columns: Vec<Column>,
    /// The edges of each repeat that is a graph.
    graphs: Vec<Vec<Edge>>,
    rng: Rng,
}

/// One field's sequence, fitted to its rules, and what it remembers between values.
struct Column {
    role: Role,
    sequence: Sequence,
    /// The `sorted` or `distinct` whose values make one list, whatever their lines.
    pooled: Option<RuleId>,
    /// The `once` that governs it.
    once: Option<RuleId>,
    cap: i64,
    /// How many values it has had in its list.
    seen: u64,
    peak: i64,
    permutation: Permutation,
    pool: Pool,
}

impl Column {
    fn new(spec: &Spec, parts: &Parts, field: FieldId, role: Role) -> Self {
        let (mut sequence, mut pooled, mut once) = (parts.sequences[field], None, None);
        for &id in &spec.fields[field].rules {
            let rule = &spec.rules[id];
            // A rule among the few values of a row, such as u != v, is left to repair.
            let is_long = !matches!(rule.total, Expr::Number(..=4));
            match rule.demand {
                Demand::Once(_) => once = Some(id),
                Demand::Sorted { descending, strictly } if is_long => {
                    let first = parts.sequences[rule.fields[0]];
                    let order = if first.order == Order::Equal && !strictly { Order::Equal } else { Order::Ascending };
                    let (kinds, defect) = (first.kinds.filter(|_| !strictly), Defect::None);
                    sequence = Sequence { order, flipped: descending, kinds, defect, ..first }.laid(Layout::Rows);
                    pooled = Some(id);
                }
                Demand::Distinct if is_long && pooled.is_none() => {
                    let first = parts.sequences[rule.fields[0]];
                    let order = if first.order.is_distinct() { first.order } else { Order::Shuffled };
                    sequence = Sequence { order, kinds: None, ..first }.laid(Layout::Rows);
                    pooled = Some(id);
                }
                _ => {}
            }
        }
        let cap = parts.caps.iter().find(|cap| cap.0 == field).map_or(i64::MAX, |cap| cap.1);
        let (permutation, pool) = Default::default();
        Self { role, sequence, pooled, once, cap, seen: 0, peak: 0, permutation, pool }
    }

    fn value(&mut self, row: Spot, place: Spot, range: (i64, i64)) -> i64 {
        let (sequence, key) = (&self.sequence, self.sequence.key_of(row));
        let rank = sequence.rank(row, place, &mut self.permutation);
        sequence.marred(sequence.palette.value(rank, place, key, range, &mut self.pool), row, place, range)
    }

    /// Spreads the values that occur once from the first place to the last, and keeps the others clear of them.
    fn around_once(&mut self, once: &[i64], spot: Spot, row: Spot, place: Spot, (low, high): (i64, i64)) -> i64 {
        let gaps = (once.len() as u64 - 1).max(1);
        let spot = if self.sequence.order == Order::Random {
            Spot { index: (spot.index + self.sequence.key_of(Spot::ALONE) % spot.count) * 7919 % spot.count, ..spot }
        } else {
            spot
        };
        if let Some((_, &value)) = (0..).zip(once).find(|(which, _)| which * (spot.count - 1) / gaps == spot.index) {
            return value;
        }
        let wish = self.value(row, place, (low, high.saturating_sub(once.len() as i64).max(low)));
        let passed = |value: i64| once.iter().filter(|&&reserved| reserved <= value).count() as i64;
        (0..once.len()).fold(wish, |value, _| wish.saturating_add(passed(value)))
    }
}

impl Expander<'_> {
    fn edge(&self, state: &State<'_>) -> Option<Edge> {
        state.frames.iter().rev().find_map(|frame| self.graphs[frame.repeat].get(frame.index).copied())
    }

    fn wish(&mut self, state: &State<'_>, id: FieldId, (low, high): (i64, i64)) -> i64 {
        let field = &state.spec.fields[id];
        let mut spots = state.frames.iter().rev().map(|frame| Spot::new(frame.index as u64, frame.count as u64));
        let (mut place, mut row) = (spots.next().unwrap_or(Spot::ALONE), spots.next().unwrap_or(Spot::ALONE));
        if let Kind::Vertex(end) = field.kind {
            return low + self.edge(state).map_or(0, |edge| edge.ends[end].into());
        }
        match self.columns[id].role {
            Role::Fixed => return low,
            Role::Count => return self.sizes.count(state, id, place, (low, high)),
            _ => {}
        }
        if self.columns[id].sequence.palette == Palette::Weights {
            match self.edge(state).map(|edge| edge.weight) {
                Some(Weight::Exact(extra)) => return low.max(1).saturating_add(extra.into()).min(self.columns[id].cap),
                Some(Weight::Highest) => return high.min(self.columns[id].cap),
                _ => {}
            }
        }
        let high = if field.rules.is_empty() { high } else { self.sizes.affordable(state, id, (low, high)) };
        let column = &mut self.columns[id];
        let range = (low.max(-column.cap).min(high), high.min(column.cap).max(low));
        let in_rule = |rule: RuleId| {
            Spot::new(state.tallies.of(rule).count as u64, state.spec.rules[rule].total.value(&state.values) as u64)
        };
        if let Some(rule) = column.pooled {
            let outside = state.frames.len().checked_sub(2).filter(|_| in_rule(rule).count == place.count);
            (place, row) = (in_rule(rule), outside.map_or(Spot::ALONE, |_| row));
        } else if field.branch.is_some() {
            // Each kind of query follows its own pattern, however the kinds are mixed.
            place = Spot::new(column.seen, place.count);
            column.seen += 1;
        }
        match column.once.map(|rule| (rule, &state.spec.rules[rule].demand)) {
            Some((rule, Demand::Once(once))) => column.around_once(once, in_rule(rule), row, place, range),
            _ => column.value(row, place, range),
        }
    }
}

impl Source for Expander<'_> {
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let (wish, column) = (self.wish(state, field, (low, high)).clamp(low, high), &mut self.columns[field]);
        if wish > column.peak {
            // A count often has to give way to the rest of the format.
            let value = if column.role == Role::Count { state.repair(field, wish, low, high) } else { wish };
            column.peak = column.peak.max(value);
        }
        Ok(wish)
    }

    fn open(&mut self, state: &State<'_>, id: RepeatId, count: usize) {
        let repeat = &state.spec.repeats[id];
        for field in repeat.inner.iter() {
            self.columns[field].seen = 0;
        }
        if let Shape::Edges(graph) = &repeat.shape {
            let vertices = graph.vertices.value(&state.values).max(0) as u64;
            self.graphs[id] = self.parts.networks[id].edges(graph.is, vertices, count, &mut self.rng);
        }
    }
}
