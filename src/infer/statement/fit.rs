//! Seeks the layout that keeps closest to an outline and reads every sample.

use super::formula::Expr;
use super::layout::{Field, Layout, Lines, Repeat, Step};
use super::outline::{Extent, Outline, Part};
use super::shapes::{self, Ahead, Builder, cost};

/// The search is repeated with each of these limits on the cost, so that a well-described input takes few steps.
const BUDGETS: [u32; 6] = [0, 2, 4, 6, 9, 13];
/// How many layouts are tried in all.
const FUEL: usize = 6_000;
const MAX_PARTS: usize = 24;
/// Tests, and records of several lines within them.
const MAX_GROUPS: usize = 2;

pub(super) struct Fit {
    pub layout: Layout,
    pub cost: u32,
    /// Whether another layout fits as well.
    pub is_ambiguous: bool,
}

/// `penalty` tells how badly a layout that reads the samples goes with the statement's bounds.
pub(super) fn fit(outline: &Outline, samples: &[&Lines<'_>], penalty: &dyn Fn(&Layout) -> u32) -> Option<Fit> {
    if outline.parts.is_empty() || outline.parts.len() > MAX_PARTS {
        return None;
    }
    let mut search = Search { outline, samples, penalty, budget: 0, fuel: FUEL, best: None };
    for budget in BUDGETS.into_iter().take(if samples.is_empty() { 1 } else { BUDGETS.len() }) {
        search.budget = budget;
        search.visit(&State::default());
        if search.best.is_some() {
            break;
        }
    }
    search.best
}

#[derive(Clone, Default)]
struct State {
    layout: Layout,
    /// The next part.
    part: usize,
    cost: u32,
    /// The count of rows that a part with no values of its own left to the next.
    inherited: Option<Extent>,
    /// For each open group, the part before which the statement closes it.
    group_ends: Vec<Option<usize>>,
    has_opened_here: bool,
}

struct Search<'a> {
    outline: &'a Outline,
    samples: &'a [&'a Lines<'a>],
    penalty: &'a dyn Fn(&Layout) -> u32,
    budget: u32,
    fuel: usize,
    best: Option<Fit>,
}

impl Search<'_> {
    fn limit(&self) -> u32 {
        self.best.as_ref().map_or(self.budget, |best| best.cost)
    }

    fn allows(&self, cost: u32) -> bool {
        self.fuel > 0 && cost <= self.limit()
    }

    /// What follows the layout so far. `None` if it does not read the start of every sample.
    fn ahead(&mut self, layout: &Layout) -> Option<Ahead> {
        self.fuel = self.fuel.checked_sub(1)?;
        let mut ahead = Ahead { tokens: 0, lines: 0, has_words: false };
        for sample in self.samples {
            let reading = layout.read(sample)?;
            if let Some(line) = reading.rest.first().filter(|_| ahead.lines == 0 && !reading.is_in_empty_repeat) {
                ahead = Ahead { tokens: line.tokens.len(), lines: reading.rest.len(), ..ahead };
            }
            ahead.has_words |=
                reading.rest.iter().any(|line| line.tokens.len() > 1 && line.text.contains(char::is_alphabetic));
        }
        Some(ahead)
    }

    fn visit(&mut self, state: &State) {
        if !self.allows(state.cost) {
            return;
        }
        let Some(ahead) = self.ahead(&state.layout) else { return };
        let is_at_end = state.part >= self.outline.parts.len();
        if let Some(end) = state.group_ends.last().filter(|_| !matches!(state.layout.steps.last(), Some(Step::Open(_))))
        {
            let is_due = is_at_end || *end == Some(state.part);
            self.close_group(state, if is_due { 0 } else { cost::UNSTATED });
            if *end == Some(state.part) && !is_at_end {
                return;
            }
        } else if is_at_end && ahead.lines == 0 && state.group_ends.is_empty() {
            return self.finish(state);
        }
        // Lines that the statement does not seem to describe take their shape from the samples.
        let last_sentence = self.outline.parts.last().map_or(0, |last| last.sentence);
        let undescribed = Part { sentence: last_sentence, ..Part::default() };
        let part = self.outline.parts.get(state.part).unwrap_or(&undescribed);
        let state = &State { cost: state.cost + if is_at_end { cost::CONTRARY } else { 0 }, ..state.clone() };
        if !self.allows(state.cost) || (is_at_end && ahead.lines == 0) {
            return;
        }
        let is_bound_to_open = !state.has_opened_here && self.open_groups(state, part);
        let state = &State { cost: state.cost + u32::from(is_bound_to_open) * cost::UNUSUAL, ..state.clone() };
        if !is_at_end && part.kinds.is_empty() && part.items.iter().all(|item| item.name.is_none() || item.is_doubtful)
        {
            let has_values = part.items.iter().any(|item| !item.is_doubtful);
            let inherited = part.rows.clone().or(state.inherited.clone());
            let cost = state.cost
                + if has_values {
                    cost::UNSTATED
                } else {
                    u32::from(
                        part.is_marked
                            && !part.mentions_tests
                            && part.rows.as_ref().is_none_or(|rows| !rows.count.is_constant()),
                    )
                };
            self.visit(&State { part: state.part + 1, cost, inherited, ..state.clone() });
        }
        self.lay_out(state, part, ahead);
        // "Then k integers follow" may go on with the same line.
        if let Some(next) =
            self.outline.parts.get(state.part + 1).filter(|next| !self.outline.is_drawn && may_share_line(part, next))
        {
            let joined = Part { items: [&part.items[..], &next.items].concat(), ..part.clone() };
            self.lay_out(
                &State { part: state.part + 1, cost: state.cost + cost::UNUSUAL, ..state.clone() },
                &joined,
                ahead,
            );
        }
        if !part.kinds.is_empty() {
            // What looked like the forms of a query may have been a list of something else.
            self.lay_out(
                &State { cost: state.cost + cost::UNSTATED, ..state.clone() },
                &Part { kinds: Vec::new(), ..part.clone() },
                ahead,
            );
        }
    }

    fn lay_out(&mut self, state: &State, part: &Part, ahead: Ahead) {
        for shape in shapes::shapes(
            part,
            state.inherited.as_ref(),
            &state.layout,
            ahead,
            self.limit() - state.cost.min(self.limit()),
        ) {
            if !self.allows(state.cost + shape.cost) {
                break;
            }
            let mut layout = state.layout.clone();
            if (Builder { layout: &mut layout, part: state.part }).add(part, &shape).is_some() {
                let group_ends = state.group_ends.clone();
                self.visit(&State {
                    layout,
                    part: state.part + 1,
                    cost: state.cost + shape.cost,
                    group_ends,
                    ..State::default()
                });
            }
        }
    }

    /// Tries each repeat of several parts that may begin here. Returns whether the statement says that one does.
    fn open_groups(&mut self, state: &State, part: &Part) -> bool {
        let layout = &state.layout;
        if state.group_ends.len() >= MAX_GROUPS {
            return false;
        }
        let mut groups: Vec<(u32, Extent, Option<usize>)> = Vec::new();
        groups.extend(part.group.iter().map(|(extent, parts)| (0, extent.clone(), Some(state.part + parts))));
        let counts_tests = |var: &usize| {
            let of = layout.variables[*var].part;
            let is_announced = self.outline.parts.iter().take(state.part + 1).skip(of).any(|part| part.mentions_tests);
            *var == 0 && is_announced && !layout.is_count(*var) && state.group_ends.is_empty()
        };
        let tests = layout.visible().find(counts_tests).filter(|_| part.group.is_none());
        // "Each of the next t lines" is that repeat already.
        if let Some(tests) = tests.filter(|_| part.rows.is_none() || state.part + 1 < self.outline.parts.len()) {
            groups.push((0, Extent::of(Expr::Var(tests)), None));
        }
        let is_stated = !groups.is_empty();
        if state.part + 1 < self.outline.parts.len() {
            groups.extend(state.inherited.iter().chain(&part.rows).map(|rows| (cost::UNSTATED, rows.clone(), None)));
            let unused = layout.visible().filter(|var| !layout.is_count(*var) && Some(*var) != tests);
            groups.extend(unused.map(|var| (cost::UNSTATED + 1, Extent::of(Expr::Var(var)), None)));
        }
        for (cost, extent, end) in groups {
            let mut next = State { cost: state.cost + cost, inherited: None, has_opened_here: true, ..state.clone() };
            next.group_ends.push(end);
            if (Builder { layout: &mut next.layout, part: state.part }).open(&extent).is_some() {
                self.visit(&next);
            }
        }
        if state.group_ends.is_empty() && !self.samples.is_empty() {
            self.open_uncounted(state);
        }
        is_stated
    }

    /// Tries tests or rows that go on until the end of the file, or until a closing line.
    fn open_uncounted(&mut self, state: &State) {
        let has_tests = self.outline.parts.iter().any(|part| part.mentions_tests);
        let is_stated = !self.outline.endings.is_empty();
        let cost = match (is_stated, has_tests) {
            (true, _) => u32::from(!state.layout.steps.is_empty()),
            _ if state.layout.steps.is_empty()
                && self.outline.parts.iter().any(|part| part.is_repeated && part.rows.is_none()) =>
            {
                cost::UNSTATED
            }
            (false, true) => cost::CONTRARY - 1,
            (false, false) => cost::CONTRARY + 3,
        };
        let last_lines: Vec<_> =
            self.samples.iter().filter_map(|sample| sample.last()).map(|line| &line.tokens).collect();
        let looks_closing = |tokens: &Vec<&str>| {
            tokens.iter().all(|token| matches!(*token, "0" | "-1") || token.parse::<f64>().is_err())
        };
        let may_close = is_stated && last_lines.iter().all(|line| *line == last_lines[0] && looks_closing(line));
        for closing_lines in (0..=usize::from(may_close)).rev() {
            let mut next = State {
                cost: state.cost + cost + u32::from(may_close && closing_lines == 0),
                has_opened_here: true,
                ..state.clone()
            };
            next.group_ends.push(None);
            next.layout.open_repeat(Repeat { count: None, first: 1, is_inline: false, closing_lines });
            self.visit(&next);
        }
    }

    fn close_group(&mut self, state: &State, cost: u32) {
        let mut next = State { cost: state.cost + cost, has_opened_here: false, ..state.clone() };
        let has_closing_line = next.layout.open.last().is_some_and(|open| next.layout.repeats[*open].closing_lines > 0);
        next.group_ends.pop();
        next.layout.close_repeat();
        if let Some(line) = self.samples.first().and_then(|sample| sample.last()).filter(|_| has_closing_line) {
            next.layout
                .steps
                .push(Step::Line(line.tokens.iter().map(|token| Field::Literal((*token).to_owned())).collect()));
        }
        self.visit(&next);
    }

    fn finish(&mut self, state: &State) {
        let has_end = state.layout.repeats.iter().any(|repeat| repeat.count.is_none());
        let ignores_ending = !self.outline.endings.is_empty() && !has_end;
        let cost = state.cost + (self.penalty)(&state.layout) + u32::from(ignores_ending) * cost::CONTRARY;
        if state.layout.variables.is_empty() || !self.allows(cost) {
            return;
        }
        match &mut self.best {
            Some(best) if best.cost == cost => best.is_ambiguous |= !is_equivalent(&best.layout, &state.layout),
            _ => self.best = Some(Fit { layout: state.layout.clone(), cost, is_ambiguous: false }),
        }
    }
}

fn may_share_line(part: &Part, next: &Part) -> bool {
    let has_values = |part: &Part| part.kinds.is_empty() && part.items.iter().any(|item| !item.is_doubtful);
    has_values(part) && has_values(next) && !next.is_marked && next.group.is_none() && next.sentence != part.sentence
}

/// Two layouts that read the same samples with the same names and counts allow the same inputs.
fn is_equivalent(first: &Layout, second: &Layout) -> bool {
    let is_variable = |count: &Option<Expr>| !count.as_ref().is_some_and(Expr::is_constant);
    let counts = |layout: &Layout| {
        layout.repeats.iter().map(|repeat| repeat.count.clone()).filter(is_variable).collect::<Vec<_>>()
    };
    let names =
        |layout: &Layout| layout.variables.iter().filter_map(|variable| variable.name.clone()).collect::<Vec<_>>();
    counts(first) == counts(second) && names(first) == names(second)
}
