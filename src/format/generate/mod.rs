//! The frozen profiles `mixed`, `small` and `max`: random cases with the bounds, ties and shapes that expose bugs.
//!
//! Every draw from the `Rng` and every number in this module is part of what a seed means, so none may be tuned.
//! Golden tests pin the result.

mod batch;
mod conditions;
mod distinct;
mod edges;
mod plan;
mod rules;
mod style;

use distinct::DistinctSampler;
use edges::EdgeGenerator;
use plan::Plan;
use style::{Style, Subrange, ValuePattern};

use super::FormatError;
use super::expr::{Expr, around_zero};
use super::read::check_unambiguous;
use super::spec::{FieldId, Kind, Node, RepeatId, RuleKind, Shape, Spec};
use super::walk::{DeadEnd, Generator, Source, State, Step};
use crate::{Draw, Rng};

/// How often a whole case is started again, before the format is taken to have none.
const MAX_ATTEMPTS: u64 = 200;
/// The rows that may be thrown away in one attempt, and in all of them, so that giving up takes seconds at most.
const ATTEMPT_WASTE: usize = 200_000;
const TOTAL_WASTE: usize = 10_000_000;
/// How often a row is tried again, before its failure is blamed on earlier values.
const ROW_RETRIES: usize = 40;
/// The sizes to fall back on when conditions take too many steps.
const SMALLER_SIZES: [u64; 2] = [500, 20];

/// The highest count in the latest try at a case, and in any try.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    pub reached: u64,
    pub tried: u64,
}

impl Counts {
    fn note(&mut self, state: &State<'_>) {
        let counts = state.spec.fields.iter().zip(&state.values).filter(|(field, _)| field.is_size);
        self.reached = counts.map(|(_, &count)| count).fold(0, i64::max) as u64;
        self.tried = self.tried.max(self.reached);
    }
}

/// `rejected` is how many cases of this draw a validator has turned down.
pub(super) fn generate(
    spec: &Spec,
    draw: &Draw<'_>,
    rejected: u64,
    counts: &mut Counts,
    rng: &mut Rng,
) -> Result<String, FormatError> {
    let mut attempt = 0;
    let mut waste = 0;
    let mut draw = *draw;
    loop {
        // Costly failures count for more, so that the size is lowered before the budget ends.
        let setbacks = rejected + attempt + (waste / (ATTEMPT_WASTE / 8)) as u64;
        let mut state = State::new(spec);
        let mut source = Random::new(spec, Plan::new(spec, &draw, setbacks, rng), attempt as usize, rng);
        let outcome = state.walk(&mut source).and_then(|()| check_unambiguous(spec, &state.text));
        counts.note(&state);
        let Err(dead_end) = outcome else { return Ok(state.text) };
        // Conditions on all pairs are too slow for the largest cases, but may do for smaller ones.
        if state.is_over_step_limit() {
            draw.size = SMALLER_SIZES.into_iter().find(|&smaller| draw.size.is_none_or(|size| smaller < size));
            if draw.size.is_none() {
                return Err(FormatError::new(dead_end.at, dead_end.reason));
            }
        }
        attempt += 1;
        waste += state.rows.min(ATTEMPT_WASTE) + state.history.work().min(4 * ATTEMPT_WASTE);
        if attempt >= MAX_ATTEMPTS || waste >= TOTAL_WASTE.min(spec.byte_limit) {
            let advice = "widen this, or narrow the values that it depends on";
            reject!(dead_end.at, "found no valid case in {attempt} tries: {}; {advice}", dead_end.reason);
        }
    }
}

/// The source of random values for one attempt at a case.
struct Random<'r> {
    rng: &'r mut Rng,
    plan: Plan,
    attempt: usize,
    /// The failed rows of this attempt.
    waste: usize,
    /// The steps spent on conditions when a row last failed.
    work: usize,
    styles: Vec<Option<Style>>,
    /// For each repeat, its graph and the number and ends of its current edge.
    graphs: Vec<Option<(EdgeGenerator, usize, [u64; 2])>>,
    /// For each rule, the sampler of its distinct values, or of the places of those that occur once.
    samplers: Vec<Option<DistinctSampler>>,
    /// For each field that a condition adds up: its share of the sum as a range, and for how many more values it holds.
    shares: Vec<((i64, i64), usize)>,
}

impl<'r> Random<'r> {
    fn new(spec: &Spec, plan: Plan, attempt: usize, rng: &'r mut Rng) -> Self {
        let styles = vec![None; spec.fields.len()];
        let graphs = vec![None; spec.repeats.len()];
        let samplers = vec![None; spec.rules.len()];
        Self { rng, plan, attempt, waste: 0, work: 0, styles, graphs, samplers, shares: Vec::new() }
    }

    #[inline]
    fn style(&mut self, state: &State<'_>, field: FieldId) -> Style {
        let style = self.styles[field].unwrap_or_else(|| self.new_style(state, field));
        *self.styles[field].insert(style)
    }

    fn new_style(&mut self, state: &State<'_>, id: FieldId) -> Style {
        let field = &state.spec.fields[id];
        let mut style = match (&field.kind, self.plan.shared) {
            _ if self.plan.largest && field.path.is_empty() && (!self.plan.varied || self.rng.one_in(2)) => {
                return Style { subrange: Subrange::High(0), ..Style::UNIFORM };
            }
            _ if !self.plan.varied => Style::UNIFORM,
            (Kind::Integer | Kind::Decimal(_), Some(shared)) if self.rng.one_in(3) => shared,
            (Kind::Integer | Kind::Decimal(_), Some(shared)) => {
                Style { key: shared.key, ..Style::random(shared.subrange, self.rng) }
            }
            (Kind::Integer | Kind::Decimal(_), None) => Style::random(Subrange::random(self.rng), self.rng),
            // An even mix of walls and floor leaves a maze with no long routes.
            (Kind::Letter(_), _) if self.rng.one_in(3) => {
                let key = self.rng.pick(&[0, 0, 0, u64::MAX]);
                Style { subrange: self.plan.letters, pattern: ValuePattern::Mostly(2), key }
            }
            (Kind::Letter(_), _) if !self.rng.one_in(6) => Style::random(self.plan.letters, self.rng),
            _ => Style::random(Subrange::Whole, self.rng),
        };
        let sorted = field.rules.iter().filter_map(|&rule| match state.spec.rules[rule].kind {
            RuleKind::Sorted { descending, .. } => Some(descending),
            _ => None,
        });
        // Values that must be in order are mostly drawn in order. Otherwise clamping them makes long runs of ties.
        for descending in sorted.chain(state.trend(id).map(|(descending, _)| descending)) {
            if !(self.plan.varied && self.rng.one_in(4)) {
                style.pattern = if descending { ValuePattern::Descending } else { ValuePattern::Ascending };
            }
        }
        style
    }

    #[inline]
    fn within_reach(&self, state: &State<'_>, field: FieldId, (low, high): (i64, i64)) -> (i64, i64) {
        let is_limited = self.plan.reach < u64::MAX && state.spec.fields[field].kind == Kind::Integer;
        if is_limited { around_zero(self.plan.reach, low, high) } else { (low, high) }
    }

    /// A value in the field's style, as number `index` of `count`.
    #[inline]
    fn styled(&mut self, state: &State<'_>, field: FieldId, range: (i64, i64), (index, count): (u64, u64)) -> i64 {
        let (low, high) = self.within_reach(state, field, range);
        // A style that has led to a dead end would lead there again.
        if self.waste > 0 && state.frames.iter().any(|frame| frame.failures > 0) {
            let subrange = if self.rng.one_in(4) { Subrange::random(self.rng) } else { Subrange::Whole };
            return subrange.at(self.rng.next_u64(), low, high);
        }
        let style = self.style(state, field);
        style.subrange.at(style.fraction(index, count, self.rng), low, high)
    }

    /// A value on which the size of the case depends.
    fn size(&mut self, state: &State<'_>, id: FieldId, (low, high): (i64, i64)) -> i64 {
        let spec = state.spec;
        let failures = self.failures(state);
        if spec.fields[id].kind != Kind::Length && !spec.fields[id].spelling.is_joined {
            // Each test of a file gets styles of its own.
            self.styles[id + 1..].fill(None);
        }
        let size = self.size_for(spec, id).min(i64::MAX as u64) as i64;
        let mut high = high.min(size.max(low.saturating_add((size - 1) / 2)));
        if let Some(bytes) = self.plan.room {
            high = state.highest_within(bytes, id, (low, high));
        }
        // Under a limit on their sum, one long test is as large as many short ones.
        let shares_a_sum =
            || spec.rules.iter().any(|rule| matches!(rule.kind, RuleKind::Sum { .. }) && rule.total.fields().has(id));
        if self.plan.largest && failures < 2 {
            return if self.plan.varied && shares_a_sum() { self.rng.pick(&[low, high, high]) } else { high };
        }
        match self.rng.below(16) {
            0 => low,
            1 => low.saturating_add(1).min(high),
            2 => high.saturating_sub(1).max(low),
            3..=7 => high,
            _ => self.rng.between(low, high),
        }
    }

    /// The plan's size, changed for the counts of a dense graph: it gets fewer vertices and more edges.
    fn size_for(&self, spec: &Spec, field: FieldId) -> u64 {
        let size = self.plan.size;
        if !self.plan.dense {
            return size;
        }
        for repeat in &spec.repeats {
            match &repeat.shape {
                Shape::Edges(graph) if graph.is.tree => {}
                Shape::Edges(graph) if graph.vertices.fields().has(field) => {
                    return size.saturating_mul(8).isqrt().min(size);
                }
                Shape::Edges(_) if repeat.count == Expr::Variable(field) => return size.saturating_mul(4),
                _ => {}
            }
        }
        size
    }

    /// How often the innermost row, or else the case, has failed.
    #[inline]
    fn failures(&self, state: &State<'_>) -> usize {
        state.frames.last().map_or(self.attempt, |frame| frame.failures)
    }

    /// After a failure, the part of the range with which the format's requirements can still be met.
    #[cold]
    fn feasible(&self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> (i64, i64) {
        // A requirement inside a repeat of no rows does not apply, so one attempt in eight ignores them.
        // Rows mostly fail on duplicates, where looking ahead does not help, so they seldom look.
        let failures = self.failures(state);
        let looks = if state.frames.is_empty() { !failures.is_multiple_of(8) } else { failures.is_power_of_two() };
        if looks { state.meeting_requirements(field, usize::MAX, range) } else { range }
    }

    fn vertex(&mut self, state: &State<'_>, end: usize) -> u64 {
        let Some(frame) = state.frames.last() else { return 0 };
        let Some((edges, made, ends)) = &mut self.graphs[frame.repeat] else { return 0 };
        if *made <= frame.index {
            *made = frame.index + 1;
            *ends = edges.next(self.rng);
        }
        ends[end]
    }

    /// A value that takes no account of rules.
    #[inline]
    fn free(&mut self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> i64 {
        if state.spec.fields[field].is_size {
            return self.size(state, field, range);
        }
        let place = state.frames.last().map_or((0, 1), |frame| (frame.index as u64, frame.count as u64));
        self.styled(state, field, range, place)
    }
}

impl Source for Random<'_> {
    #[inline]
    fn value(&mut self, state: &State<'_>, id: FieldId, low: i64, high: i64) -> Step<i64> {
        let field = &state.spec.fields[id];
        if let Kind::Vertex(end) = field.kind {
            return Ok(low + self.vertex(state, end) as i64);
        }
        let range = if self.failures(state) > 0 { self.feasible(state, id, (low, high)) } else { (low, high) };
        match field.rules[..] {
            _ if field.computed.is_some() || matches!(field.kind, Kind::Pattern) => Ok(low),
            _ if !field.conditions.is_empty() => self.draw_by_conditions(state, id, range),
            [] if low == high && !field.is_size => Ok(low),
            [] => Ok(self.free(state, id, range)),
            [rule] if state.spec.rules[rule].has_sampler => self.next_distinct(state, id, rule),
            _ => self.draw_by_rules(state, id, range),
        }
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        if let Shape::Edges(graph) = &state.spec.repeats[repeat].shape {
            let edges =
                EdgeGenerator::new(graph.is, state.vertices(graph) as u64, count as u64, self.plan.varied, self.rng);
            self.graphs[repeat] = Some((edges, 0, [0; 2]));
        }
    }

    fn as_generator(&mut self) -> Option<&mut dyn Generator> {
        Some(self)
    }
}

impl Generator for Random<'_> {
    fn fill(&mut self, state: &State<'_>, id: FieldId, count: usize, text: &mut String) -> bool {
        let field = &state.spec.fields[id];
        let (low, high) = (field.low.value(&state.values), field.high.value(&state.values));
        if low >= high || self.waste > 0 {
            return false;
        }
        let (low, high) = self.within_reach(state, id, (low, high));
        let style = self.style(state, id);
        for index in 0..count as u64 {
            let value = style.subrange.at(style.fraction(index, count as u64, self.rng), low, high);
            field.write(value, &state.values, text);
        }
        true
    }

    fn batch(&mut self, state: &State<'_>, field: FieldId) -> Vec<i64> {
        self.draw_batch(state, field).inspect(|_| self.shares.clear()).unwrap_or_default()
    }

    fn retry(&mut self, state: &State<'_>, dead_end: &DeadEnd) -> bool {
        // A search that took long counts as many rows.
        let work = std::mem::replace(&mut self.work, state.history.work());
        self.waste += 1 + (self.work - work).min(ATTEMPT_WASTE / 64) / 16;
        let Some(frame) = state.frames.last() else { return false };
        let repeat = &state.spec.repeats[frame.repeat];
        // The search for a value was thorough, so only other values before it in the row can help a condition.
        if state.spec.conditions.iter().any(|condition| condition.at == dead_end.at) {
            self.waste += frame.failures;
            if frame.failures >= ROW_RETRIES || matches!(repeat.body[..], [Node::Field(_)]) {
                return false;
            }
        }
        // The limits grow with the row's index, since the last of many distinct values takes many tries to find.
        !state.is_over_step_limit()
            && dead_end.blame.intersects(repeat.inner)
            && frame.failures < ROW_RETRIES + 20 * frame.index
            && self.waste < (ATTEMPT_WASTE + 2 * frame.index).min(state.spec.byte_limit / 16)
    }
}
