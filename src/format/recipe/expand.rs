//! Expands a recipe into a case: proposes each value as the recipe says, and lets repair make them valid.

use super::palette::{Palette, PaletteCache};
use super::roles::{Role, roles};
use super::sequence::{Defect, Layout, Order, Permutation, Sequence};
use super::shapes::{Edge, Weight};
use super::sizes::Sizes;
use super::{Parameters, Position};
use crate::Rng;
use crate::format::Format;
use crate::format::expr::Expr;
use crate::format::repair::repaired_text;
use crate::format::spec::{FieldId, Kind, RepeatId, RuleId, RuleKind, Shape, Spec};
use crate::format::walk::{Source, State, Step};

/// The case, and the highest value of each field in it.
pub(super) fn expand(format: &Format, parameters: &Parameters, size: u64) -> Option<(String, Vec<i64>)> {
    let spec = &format.spec;
    let columns = roles(spec).into_iter().enumerate().map(|(field, role)| Column::new(spec, parameters, field, role));
    let mut source = Expander {
        parameters,
        sizes: Sizes::new(spec, parameters, size, format.largest_size()),
        columns: columns.collect(),
        graphs: vec![Vec::new(); spec.repeats.len()],
        rng: Rng::new("recipe", parameters.networks.iter().fold(0, |key, network| key ^ network.key), 0),
    };
    let text = repaired_text(spec, &mut source)?;
    Some((text, source.columns.iter().map(|column| column.peak).collect()))
}

struct Expander<'a> {
    parameters: &'a Parameters,
    sizes: Sizes<'a>,
    columns: Vec<Column>,
    /// The edges of each repeat that is a graph.
    graphs: Vec<Vec<Edge>>,
    rng: Rng,
}

/// One field's sequence, adapted to its rules, and its state between values.
struct Column {
    role: Role,
    sequence: Sequence,
    /// The `sorted` or `distinct` whose values count as one list, whatever lines they are on.
    list_rule: Option<RuleId>,
    /// The `once` that restricts it.
    once: Option<RuleId>,
    cap: i64,
    /// How many values it has had in its list.
    seen: u64,
    peak: i64,
    permutation: Permutation,
    cache: PaletteCache,
}

impl Column {
    fn new(spec: &Spec, parameters: &Parameters, field: FieldId, role: Role) -> Self {
        let mut sequence = parameters.sequences[field];
        let mut list_rule = None;
        let mut once = None;
        for &id in &spec.fields[field].rules {
            let rule = &spec.rules[id];
            let first = parameters.sequences[rule.fields[0]].with_layout(Layout::Rows);
            // A rule among the few values of a row, such as u != v, is left to repair.
            let is_long = !matches!(rule.total, Expr::Number(..=4));
            match rule.kind {
                RuleKind::Once(_) => once = Some(id),
                RuleKind::Sorted { descending, strictly } if is_long => {
                    let order = if first.order == Order::Equal && !strictly { Order::Equal } else { Order::Ascending };
                    let kinds = if strictly { None } else { first.kinds };
                    sequence = Sequence { order, flipped: descending, kinds, defect: Defect::None, ..first };
                    list_rule = Some(id);
                }
                RuleKind::Distinct if is_long && list_rule.is_none() => {
                    let order = if first.order.is_distinct() { first.order } else { Order::Shuffled };
                    sequence = Sequence { order, kinds: None, ..first };
                    list_rule = Some(id);
                }
                _ => {}
            }
        }
        let cap = parameters.caps.iter().find(|cap| cap.0 == field).map_or(i64::MAX, |cap| cap.1);
        let (permutation, cache) = Default::default();
        Self { role, sequence, list_rule, once, cap, seen: 0, peak: 0, permutation, cache }
    }

    fn value(&mut self, row: Position, place: Position, range: (i64, i64)) -> i64 {
        let rank = self.sequence.rank(row, place, &mut self.permutation);
        let value = self.sequence.palette.value(rank, place, self.sequence.key_of(row), range, &mut self.cache);
        self.sequence.apply_defect(value, row, place, range)
    }

    /// The value of a `once` that belongs at this position, if any does. They spread from the first place to the last.
    fn once_value_at(&self, once: &[i64], Position { mut index, count }: Position) -> Option<i64> {
        if self.sequence.order == Order::Random {
            // Multiplying by a prime scatters the places.
            index = (index + self.sequence.key_of(Position::ALONE) % count) * 7919 % count;
        }
        let gaps = (once.len() as u64 - 1).max(1);
        (0..).zip(once).find(|(which, _)| which * (count - 1) / gaps == index).map(|(_, &value)| value)
    }

    /// As `value`, but skipping the `reserved` values.
    fn value_without(&mut self, reserved: &[i64], row: Position, place: Position, (low, high): (i64, i64)) -> i64 {
        let preferred = self.value(row, place, (low, high.saturating_sub(reserved.len() as i64).max(low)));
        let passed = |value: i64| reserved.iter().filter(|&&other| other <= value).count() as i64;
        (0..reserved.len()).fold(preferred, |value, _| preferred.saturating_add(passed(value)))
    }
}

impl Expander<'_> {
    fn edge(&self, state: &State<'_>) -> Option<Edge> {
        state.frames.iter().rev().find_map(|frame| self.graphs[frame.repeat].get(frame.index).copied())
    }

    fn propose(&mut self, state: &State<'_>, id: FieldId, (low, high): (i64, i64)) -> i64 {
        let field = &state.spec.fields[id];
        let mut frames = state.frames.iter().rev().map(|frame| Position::new(frame.index as u64, frame.count as u64));
        let [mut place, mut row] = [(); 2].map(|()| frames.next().unwrap_or(Position::ALONE));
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
        let total = |rule: RuleId| state.spec.rules[rule].total.value(&state.values) as u64;
        let in_rule = |rule: RuleId| Position::new(state.rule_states.of(rule).count as u64, total(rule));
        if let Some(rule) = column.list_rule {
            let is_one_row = state.frames.len() >= 2 && in_rule(rule).count == place.count;
            place = in_rule(rule);
            row = if is_one_row { row } else { Position::ALONE };
        } else if field.branch.is_some() {
            // Each kind of query follows its own pattern, however the kinds are mixed.
            place = Position::new(column.seen, place.count);
            column.seen += 1;
        }
        let Some((rule, RuleKind::Once(once))) = column.once.map(|rule| (rule, &state.spec.rules[rule].kind)) else {
            return column.value(row, place, range);
        };
        column.once_value_at(once, in_rule(rule)).unwrap_or_else(|| column.value_without(once, row, place, range))
    }
}

impl Source for Expander<'_> {
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let preferred = self.propose(state, field, (low, high)).clamp(low, high);
        let column = &mut self.columns[field];
        if preferred > column.peak {
            // Repair often lowers a count, to fit the rest of the format.
            let value = if column.role == Role::Count { state.repair(field, preferred, low, high) } else { preferred };
            column.peak = column.peak.max(value);
        }
        Ok(preferred)
    }

    fn open(&mut self, state: &State<'_>, id: RepeatId, count: usize) {
        let repeat = &state.spec.repeats[id];
        for field in repeat.inner.iter() {
            self.columns[field].seen = 0;
        }
        if let Shape::Edges(graph) = &repeat.shape {
            let vertices = state.vertices(graph) as u64;
            self.graphs[id] = self.parameters.networks[id].edges(graph.is, vertices, count, &mut self.rng);
        }
    }
}
