//! Makes random cases, aimed where bugs live.
//!
//! Every draw from the `Rng` here is part of what a seed means. Golden tests pin the result.

mod conditioned;
mod deal;
mod edges;
mod narrow;
mod plan;
mod ruled;
mod run;
mod shuffle;
mod style;

use deal::Deal;
use edges::Edges;
pub(super) use narrow::narrow;
pub(super) use plan::PROFILES;
use plan::Plan;
pub(super) use shuffle::{Shuffle, mix, scale};
use style::{Pattern, Style, Window, around_zero};

use super::FormatError;
use super::expr::Expr;
use super::spec::{Demand, FieldId, Kind, Node, RepeatId, Shape, Spec};
use super::walk::{DeadEnd, Source, State, Step};
use crate::{Draw, Rng};

const MAX_ATTEMPTS: u64 = 200;
/// The rows that may be thrown away in one attempt, and in all of them, before giving up.
const ATTEMPT_WASTE: usize = 200_000;
const TOTAL_WASTE: usize = 10_000_000;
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
    let (mut attempt, mut waste, mut draw) = (0, 0, *draw);
    loop {
        // Costly failures count for more, so that a large case gives way before the budget ends.
        let setbacks = rejected + attempt + (waste / (ATTEMPT_WASTE / 8)) as u64;
        let mut state = State::new(spec);
        let mut source = Random::new(spec, Plan::new(spec, &draw, setbacks, rng), attempt as usize, rng);
        let outcome = state.walk(&mut source).and_then(|()| state.confirm());
        counts.note(&state);
        let Err(stuck) = outcome else { return Ok(state.text) };
        // Conditions on all pairs are too slow for the largest cases, but may do for smaller ones.
        if state.is_overworked() {
            draw.size = SMALLER_SIZES.into_iter().find(|&smaller| draw.size.is_none_or(|size| smaller < size));
            if draw.size.is_none() {
                return Err(FormatError::new(stuck.at, stuck.why));
            }
        }
        attempt += 1;
        waste += state.rows.min(ATTEMPT_WASTE) + state.history.work().min(4 * ATTEMPT_WASTE);
        if attempt >= MAX_ATTEMPTS || waste >= TOTAL_WASTE.min(spec.byte_limit) {
            let advice = "widen this, or narrow the values that it depends on";
            return Err(FormatError::new(
                stuck.at,
                format!("found no valid case in {attempt} tries: {}; {advice}", stuck.why),
            ));
        }
    }
}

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
    graphs: Vec<Option<(Edges, usize, [u64; 2])>>,
    /// For each rule, its dealt values, or the places of those that occur once.
    deals: Vec<Option<Deal>>,
    /// For each field that a condition adds up, the range of a fair share and for how many more values it stands.
    shares: Vec<((i64, i64), usize)>,
}

impl<'r> Random<'r> {
    fn new(spec: &Spec, plan: Plan, attempt: usize, rng: &'r mut Rng) -> Self {
        let (styles, graphs) = (vec![None; spec.fields.len()], vec![None; spec.repeats.len()]);
        Self {
            rng,
            plan,
            attempt,
            waste: 0,
            work: 0,
            styles,
            graphs,
            deals: vec![None; spec.rules.len()],
            shares: Vec::new(),
        }
    }

    #[inline]
    fn style(&mut self, state: &State<'_>, field: FieldId) -> Style {
        match self.styles[field] {
            Some(style) => style,
            None => {
                let style = self.new_style(state, field);
                *self.styles[field].insert(style)
            }
        }
    }

    fn new_style(&mut self, state: &State<'_>, id: FieldId) -> Style {
        let field = &state.spec.fields[id];
        let mut style = match (&field.kind, self.plan.shared) {
            _ if self.plan.largest && field.path.is_empty() && (!self.plan.varied || self.rng.one_in(2)) => {
                return Style { window: Window::High(0), ..Style::UNIFORM };
            }
            _ if !self.plan.varied => Style::UNIFORM,
            (Kind::Integer | Kind::Decimal(_), Some(shared)) if self.rng.one_in(3) => shared,
            (Kind::Integer | Kind::Decimal(_), Some(shared)) => {
                Style { key: shared.key, ..Style::random(shared.window, self.rng) }
            }
            (Kind::Integer | Kind::Decimal(_), None) => Style::random(Window::random(self.rng), self.rng),
            // An even mix of walls and floor leaves a maze with no long routes.
            (Kind::Letter(_), _) if self.rng.one_in(3) => {
                let key = self.rng.pick(&[0, 0, 0, u64::MAX]);
                Style { window: self.plan.letters, pattern: Pattern::Mostly(2), key }
            }
            (Kind::Letter(_), _) if !self.rng.one_in(6) => Style::random(self.plan.letters, self.rng),
            _ => Style::random(Window::Whole, self.rng),
        };
        for &rule in &field.rules {
            if let Demand::Sorted { descending, .. } = state.spec.rules[rule].demand
                && !(self.plan.varied && self.rng.one_in(4))
            {
                style.pattern = if descending { Pattern::Descending } else { Pattern::Ascending };
            }
        }
        if let Some((descending, _)) = state.trend(id).filter(|_| !(self.plan.varied && self.rng.one_in(4))) {
            style.pattern = if descending { Pattern::Descending } else { Pattern::Ascending };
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
            let window = if self.rng.one_in(4) { Window::random(self.rng) } else { Window::Whole };
            return window.at(self.rng.next_u64(), low, high);
        }
        let style = self.style(state, field);
        style.window.at(style.fraction(index, count, self.rng), low, high)
    }

    /// A value on which the size of the case depends.
    fn size(&mut self, state: &State<'_>, id: FieldId, (low, high): (i64, i64)) -> i64 {
        let (spec, failures) = (state.spec, self.failures(state));
        if spec.fields[id].kind != Kind::Length && !spec.fields[id].spelling.is_joined {
            // Each test of a file gets styles of its own.
            self.styles[id + 1..].fill(None);
        }
        let size = self.size_for(spec, id).min(i64::MAX as u64) as i64;
        let mut high = high.min(size.max(low.saturating_add((size - 1) / 2)));
        if let Some(room) = self.plan.room {
            let share = state.frames.iter().fold(room, |share, frame| share / frame.count) as i128;
            let cost = state.frames.last().map_or(spec.cost.as_ref(), |frame| Some(&spec.repeats[frame.repeat].cost));
            let fits = |ranges: &[_]| cost.is_none_or(|cost| cost.interval(ranges).low <= share);
            high = narrow(state, id, (low, high), fits).map_or(low, |range| range.1);
        }
        // Under a limit on their sum, one long test is as large as many short ones.
        let shares_a_sum =
            || spec.rules.iter().any(|rule| matches!(rule.demand, Demand::Sum { .. }) && rule.total.fields().has(id));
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

    fn size_for(&self, spec: &Spec, field: FieldId) -> u64 {
        let size = self.plan.size;
        for repeat in spec.repeats.iter().filter(|_| self.plan.dense) {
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

    /// After a failure, the part of the range that the rest of the format can follow.
    #[cold]
    fn feasible(&self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> (i64, i64) {
        let needs = || state.spec.needs.iter().filter(|need| need.causes.has(field));
        // A need inside a repeat of no rows does not apply, so some tries ignore them.
        // Rows mostly fail on repeated values, where looking ahead is only a cost.
        let failures = self.failures(state);
        let is_due = if state.frames.is_empty() { !failures.is_multiple_of(8) } else { failures.is_power_of_two() };
        if !is_due || needs().next().is_none() {
            return range;
        }
        narrow(state, field, range, |ranges| needs().all(|need| need.slack.interval(ranges).high >= 0)).unwrap_or(range)
    }

    fn vertex(&mut self, state: &State<'_>, end: usize) -> u64 {
        let Some(frame) = state.frames.last() else { return 0 };
        let Some((edges, made, ends)) = &mut self.graphs[frame.repeat] else { return 0 };
        if *made <= frame.index {
            (*made, *ends) = (frame.index + 1, edges.next(self.rng));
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
    const TRUSTED: bool = true;

    #[inline]
    fn value(&mut self, state: &State<'_>, id: FieldId, low: i64, high: i64) -> Step<i64> {
        let field = &state.spec.fields[id];
        if let Kind::Vertex(end) = field.kind {
            return Ok(low + self.vertex(state, end) as i64);
        }
        let range = if self.failures(state) > 0 { self.feasible(state, id, (low, high)) } else { (low, high) };
        match field.rules[..] {
            _ if field.computed.is_some() || matches!(field.kind, Kind::Pattern) => Ok(low),
            _ if !field.conditions.is_empty() => self.conditioned(state, id, range),
            [] if low == high && !field.is_size => Ok(low),
            [] => Ok(self.free(state, id, range)),
            [rule] if state.spec.rules[rule].dealt => self.dealt(state, id, rule),
            _ => self.ruled(state, id, range),
        }
    }

    fn open(&mut self, state: &State<'_>, repeat: RepeatId, count: usize) {
        if let Shape::Edges(graph) = &state.spec.repeats[repeat].shape {
            let vertices = graph.vertices.value(&state.values).max(0) as u64;
            let edges = Edges::new(graph.is, vertices, count as u64, self.plan.varied, self.rng);
            self.graphs[repeat] = Some((edges, 0, [0; 2]));
        }
    }

    fn fill(&mut self, state: &State<'_>, id: FieldId, count: usize, text: &mut String) -> bool {
        let field = &state.spec.fields[id];
        let (low, high) = (field.low.value(&state.values), field.high.value(&state.values));
        if low >= high || self.waste > 0 {
            return false;
        }
        let ((low, high), style) = (self.within_reach(state, id, (low, high)), self.style(state, id));
        for index in 0..count as u64 {
            field.write(style.window.at(style.fraction(index, count as u64, self.rng), low, high), &state.values, text);
        }
        true
    }

    fn run(&mut self, state: &State<'_>, field: FieldId) -> Vec<i64> {
        self.stretch(state, field).inspect(|_| self.shares.clear()).unwrap_or_default()
    }

    fn retry(&mut self, state: &State<'_>, stuck: &DeadEnd) -> bool {
        // A search that took long counts as many rows.
        let work = std::mem::replace(&mut self.work, state.history.work());
        self.waste += 1 + (self.work - work).min(ATTEMPT_WASTE / 64) / 16;
        // The search for a value was thorough, so only other values before it in the row can help a condition.
        if let Some(frame) = state.frames.last().filter(|_| state.spec.conditions.iter().any(|one| one.at == stuck.at))
        {
            self.waste += frame.failures;
            if frame.failures >= 40 || matches!(state.spec.repeats[frame.repeat].body[..], [Node::Field(_)]) {
                return false;
            }
        }
        // The last of many distinct values takes many tries to find.
        state.frames.last().is_some_and(|frame| {
            !state.is_overworked()
                && stuck.blame.meets(state.spec.repeats[frame.repeat].inner)
                && frame.failures < 40 + 20 * frame.index
                && self.waste < (ATTEMPT_WASTE + 2 * frame.index).min(state.spec.byte_limit / 16)
        })
    }
}
