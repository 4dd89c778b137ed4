//! Corrects a guess by the reference's source: which count a loop has, and the bounds and rules that it asserts.

use super::layout::{Cell, Count, Examples, Item, Loop, Node, Term, Var, latest, positions, read_all};
use super::property::{CERTAIN, Claim, Property};
use super::source::{Operand, Read, Source, inequalities};
use super::values::{Kind, Variable};

/// No judge's input has a longer list, so a larger asserted count only guards the program's memory.
const MAX_ASSERTED_SIZE: i64 = 1_000_000;

/// What programmers call the two ends of an interval.
const INTERVAL_ENDS: [[&str; 2]; 5] = [["l", "r"], ["L", "R"], ["lo", "hi"], ["low", "high"], ["left", "right"]];

/// A source whose reads have been matched with the variables of a layout.
pub(super) struct Hints<'a> {
    source: &'a Source,
    /// Each read, with the variables that it takes.
    reads: Vec<(Vec<Var>, &'a Read)>,
}

/// Adds the variables of each line. Returns `false` where it stops at queries, whose kinds are read in any order.
fn list_lines(nodes: &[Node], lines: &mut Vec<Vec<Var>>) -> bool {
    let variables = |item: &Item| match item {
        Item::Value(var) => *var..*var + 1,
        Item::Array(_, vars) => vars.clone(),
        Item::Literal(_) => 0..0,
    };
    nodes.iter().all(|node| match node {
        Node::Line(items) => {
            lines.push(items.iter().flat_map(variables).collect());
            true
        }
        Node::Repeat(_, body) => list_lines(body, lines),
        Node::OneOf(_) => false,
    })
}

/// Gives the loop with this counter another count.
fn set_count(nodes: &mut [Node], new: Loop) {
    let set = |repeat: &mut Loop| {
        if repeat.counter == new.counter {
            *repeat = new;
        }
    };
    for node in nodes {
        match node {
            Node::Line(items) => {
                for item in items {
                    if let Item::Array(repeat, _) = item {
                        set(repeat);
                    }
                }
            }
            Node::Repeat(repeat, body) => {
                set(repeat);
                set_count(body, new);
            }
            Node::OneOf(_) => {}
        }
    }
}

impl<'a> Hints<'a> {
    /// There are none unless the source reads just the values that the layout has.
    pub fn new(source: &'a Source, nodes: &[Node]) -> Self {
        let none = Self { source, reads: Vec::new() };
        let mut lines = Vec::new();
        let has_all_lines = list_lines(nodes, &mut lines);
        let mut unmatched = source.reads.iter();
        let mut reads = Vec::new();
        for mut line in lines {
            while !line.is_empty() {
                let Some(read) = unmatched.next() else { return none };
                reads.push((line.drain(..if read.takes_line { line.len() } else { 1 }).collect(), read));
            }
        }
        if has_all_lines && unmatched.next().is_some() { none } else { Self { source, reads } }
    }

    /// The reads of single variables.
    fn named(&self) -> impl Iterator<Item = (Var, &Read)> {
        self.reads.iter().filter(|(vars, _)| vars.len() == 1).map(|(vars, read)| (vars[0], *read))
    }

    fn variable(&self, name: &str) -> Option<Var> {
        self.named().find(|(_, read)| read.name == name && !name.is_empty()).map(|(var, _)| var)
    }

    pub fn is_read_as_text(&self, var: Var) -> bool {
        self.named().any(|(of, read)| of == var && read.is_text)
    }

    /// Where two counts are equal in every example, takes the one that the source's loop has.
    pub fn correct_counts(&self, examples: &Examples<'_>, nodes: &mut Vec<Node>) {
        let positions = positions(nodes);
        for (vars, read) in &self.reads {
            let position = &positions[vars[0]];
            let loops = position.loops.iter().rev().skip(usize::from(read.takes_line && position.is_in_array));
            for (repeat, name) in loops.zip(read.counts.iter().rev()) {
                let is_visible = |count: &Var| positions[repeat.counter].visible.contains(count);
                let Some(count) = self.variable(name).filter(is_visible) else { continue };
                let mut corrected = nodes.clone();
                set_count(&mut corrected, Loop { count: Count::Stated(Term::of(count, 0)), ..*repeat });
                if corrected != *nodes && read_all(examples, &corrected).is_ok() {
                    *nodes = corrected;
                }
            }
        }
    }

    /// Gives the variables the source's names, and the asserted bounds and rules that every example keeps.
    pub fn apply(&self, columns: &[Vec<Cell>], variables: &mut [Variable], claims: &mut Vec<Claim>) {
        self.named().for_each(|(var, read)| variables[var].name.clone_from(&read.name));
        for [low, high] in
            INTERVAL_ENDS.map(|ends| ends.map(|name| Operand { name: Some(name), is_length: false, plus: 0 }))
        {
            self.inequality(low, high, columns, variables, claims);
        }
        for condition in &self.source.assertions {
            for [low, high] in inequalities(condition) {
                self.inequality(low, high, columns, variables, claims);
            }
            for claim in claims.iter_mut().filter(|claim| is_asserted(&claim.property, condition, variables)) {
                claim.bits = CERTAIN;
            }
        }
    }

    fn inequality(
        &self,
        low: Operand<'_>,
        high: Operand<'_>,
        columns: &[Vec<Cell>],
        variables: &mut [Variable],
        claims: &mut Vec<Claim>,
    ) -> Option<()> {
        let resolve = |operand: Operand<'_>| {
            let Some(name) = operand.name else { return Some(None) };
            let var = self.variable(name)?;
            let is_bounded =
                if operand.is_length { variables[var].is_text() } else { variables[var].kind == Kind::Integer };
            is_bounded.then_some(Some(var))
        };
        // The lesser may be above the greater by this much.
        let slack = high.plus.checked_sub(low.plus)?;
        let (lesser, greater) = match (resolve(low)?, resolve(high)?) {
            (Some(lesser), Some(greater)) => (lesser, greater),
            (Some(var), None) => return set_bound(&mut variables[var], 1, slack),
            (None, Some(var)) => return set_bound(&mut variables[var], 0, slack.checked_neg()?),
            (None, None) => return None,
        };
        let (earlier, later) = (lesser.min(greater), lesser.max(greater));
        let holds = |(cell, of): (Cell, Cell)| {
            let [lesser, greater] = if later == lesser { [cell, of] } else { [of, cell] };
            lesser.value.saturating_sub(greater.value) <= slack
        };
        if variables[later].position.visible.contains(&earlier) && latest(&columns[later], &columns[earlier]).all(holds)
        {
            let property = if later == lesser {
                Property::Index(later, Term::of(earlier, slack))
            } else {
                Property::AtLeast(later, Term::of(earlier, slack.checked_neg()?))
            };
            claims.push(Claim { property, bits: CERTAIN, is_kept: true });
        }
        Some(())
    }
}

/// Makes this the lower (0) or upper (1) bound at the widest reach, and a limit on the middle one. `None` if an example
/// or a tighter assertion rules it out.
fn set_bound(variable: &mut Variable, end: usize, bound: i64) -> Option<()> {
    let is_size = variable.is_count || variable.is_text();
    let bound = if is_size { bound.clamp(0, MAX_ASSERTED_SIZE) } else { bound };
    let is_within = |value: i64| if end == 0 { value >= bound } else { value <= bound };
    let [seen, likely, wide] = &mut variable.ranges;
    if !is_within(seen[end]) || (variable.is_stated[end] && is_within(wide[end])) {
        return None;
    }
    if !is_within(likely[end]) || (end == 0 && bound >= 0) {
        likely[end] = bound;
    }
    wide[end] = bound;
    variable.is_stated[end] = true;
    Some(())
}

/// Whether a condition is the usual way to assert a property that the examples share.
fn is_asserted(property: &Property, condition: &str, variables: &[Variable]) -> bool {
    let name = |var: Var| variables[var].name.as_str();
    let has = |piece: String| condition.contains(&piece);
    match *property {
        Property::Distinct(_, ref vars) => vars.len() == 1 && has(format!("len(set({}))==", name(vars[0]))),
        Property::Sorted(_, var, false) => {
            has(format!("sorted({})", name(var))) || has(format!("is_sorted({}.", name(var)))
        }
        Property::Remainder(var, remainder) => has(format!("{}%2=={remainder}", name(var))),
        Property::Differ(first, second) => has(format!("{}!={}", name(first), name(second))),
        _ => false,
    }
}
