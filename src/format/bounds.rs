//! The bounds of a format's ranges: which of them a case reaches, and a case that reaches a given one.

use super::expr::Expr;
use super::repair::repaired_text;
use super::spec::{FieldId, FieldSet, Kind, Node, RuleId, RuleKind, Spec, grouped_signed};
use super::tape::{Cell, Tape};
use super::walk::{Source, State, Step};
use super::{Format, Input};
use crate::Rng;

/// A count or total above this makes a case too long to read, so it is left to the large tests.
const LARGE: i128 = 100;

/// A bound that some case of a good test set reaches.
#[derive(Debug, Clone)]
pub(crate) struct Bound {
    /// Such as `n = 200,000`.
    pub name: String,
    /// Whether a case must be large to reach it.
    pub is_large: bool,
    end: End,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum End {
    /// The ends of the range that a field has at some place in the case.
    Low(FieldId),
    High(FieldId),
    /// The highest value of a count whose range depends on other fields.
    Peak(FieldId),
    /// The sum of a rule, and its limit.
    Total(RuleId, i128),
}

fn field_bounds(spec: &Spec, id: FieldId) -> Vec<Bound> {
    let field = &spec.fields[id];
    let range = spec.ranges[id];
    let name = match field.kind {
        _ if field.low == field.high => return Vec::new(),
        Kind::Length => format!("|{}|", field.name),
        Kind::Integer | Kind::Decimal(_) | Kind::Word(_) => field.name.clone(),
        _ => return Vec::new(),
    };
    let equals = |value: i128| match field.kind {
        Kind::Integer | Kind::Length => format!("{name} = {}", grouped_signed(value)),
        _ => format!("{name} = {}", spec.show(id, value as i64)),
    };
    let named = |bound: &Expr, side| match bound {
        Expr::Number(value) => equals(*value),
        _ => format!("{name} at its {side} bound"),
    };
    let is_large = field.is_size && range.high > LARGE;
    let is_fixed = matches!(field.high, Expr::Number(_));
    let mut bounds = vec![
        Bound { name: named(&field.low, "lower"), is_large: false, end: End::Low(id) },
        Bound { name: named(&field.high, "upper"), is_large: is_large && is_fixed, end: End::High(id) },
    ];
    if field.is_size && !is_fixed {
        bounds.push(Bound { name: equals(range.high), is_large, end: End::Peak(id) });
    }
    bounds
}

impl Format {
    pub(crate) fn bounds(&self) -> Vec<Bound> {
        let spec = &self.spec;
        let totals = spec.body.iter().filter_map(|node| {
            let &Node::Begin(id) = node else { return None };
            let RuleKind::Sum { limit: Expr::Number(limit), .. } = spec.rules[id].kind else { return None };
            let names = Vec::from_iter(spec.rules[id].fields.iter().map(|&field| spec.fields[field].name.as_str()));
            let name = format!("the sum over {} = {}", names.join(" and "), grouped_signed(limit));
            Some(Bound { name, is_large: limit > LARGE, end: End::Total(id, limit) })
        });
        (0..spec.fields.len()).flat_map(|field| field_bounds(spec, field)).chain(totals).collect()
    }

    /// For each of these bounds, whether the case reaches it.
    pub(crate) fn reaches(&self, text: &str, bounds: &[Bound]) -> Vec<bool> {
        let spec = &self.spec;
        let cells = spec
            .tokens_of(text)
            .ok()
            .and_then(|tokens| Tape::read(spec, &tokens))
            .map(|tape| tape.cells)
            .unwrap_or_default();
        let mut values = vec![0; spec.fields.len()];
        let mut totals = vec![0; spec.rules.len()];
        let [mut lows, mut highs, mut peaks] = [FieldSet::default(); 3];
        for Cell { field, value, low, high } in cells {
            let field_if = |is_reached: bool| if is_reached { FieldSet::of(field) } else { FieldSet::default() };
            // A range of one value says nothing of either end.
            lows |= field_if(value == low && (low < high || i128::from(low) == spec.ranges[field].low));
            highs |= field_if(value == high && low < high);
            peaks |= field_if(i128::from(value) == spec.ranges[field].high);
            values[field] = value;
            for &rule in &spec.fields[field].rules {
                if let RuleKind::Sum { term, .. } = &spec.rules[rule].kind
                    && spec.rules[rule].fields.last() == Some(&field)
                {
                    totals[rule] = term.wide_value(&values).saturating_add(totals[rule]);
                }
            }
        }
        let is_reached = |bound: &Bound| match bound.end {
            End::Low(field) => lows.has(field),
            End::High(field) => (highs | peaks).has(field),
            End::Peak(field) => peaks.has(field),
            End::Total(rule, limit) => totals[rule] == limit,
        };
        bounds.iter().map(is_reached).collect()
    }

    /// A random case that aims at this bound, and is otherwise small.
    pub(crate) fn aim_at(&self, bound: &Bound, rng: &mut Rng) -> Option<Input> {
        let is_whole = rng.one_in(2);
        repaired_text(&self.spec, &mut Aim { end: bound.end, is_whole, rng })
            .map(|tokens| Input(self.spec.case_of(tokens)))
    }
}

/// Puts values at one bound, keeps other counts within 7 of their least, and draws the rest uniformly.
struct Aim<'r> {
    end: End,
    /// Whether all of a field's values go to the bound, or a third of them.
    is_whole: bool,
    rng: &'r mut Rng,
}

impl Source for Aim<'_> {
    fn value(&mut self, state: &State<'_>, id: FieldId, low: i64, high: i64) -> Step<i64> {
        let field = &state.spec.fields[id];
        let is_aimed = self.is_whole || field.path.is_empty() || self.rng.one_in(3);
        Ok(match self.end {
            End::Low(target) if target == id && is_aimed => low,
            End::High(target) if target == id && is_aimed => high,
            End::Peak(target) if target == id || state.spec.fields[target].high.fields().has(id) => high,
            End::Total(rule, _) if field.rules.contains(&rule) => high,
            _ if field.is_size => low.saturating_add(self.rng.between(0, 7)),
            _ => self.rng.between(low, high),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_reaches_the_bounds_that_it_touches_and_each_can_be_aimed_at() {
        let format = Format::new("t:1..9\nrepeat t:\n    n:1..500 k:0..n\n    a:-7..7 * n\nsum n <= 800").unwrap();
        let bounds = format.bounds();
        let reached = |text: &str| -> Vec<&str> {
            let pairs = bounds.iter().zip(format.reaches(text, &bounds));
            pairs.filter(|(_, is_reached)| *is_reached).map(|(bound, _)| bound.name.as_str()).collect()
        };
        assert_eq!(reached("1\n2 2\n-7 3\n"), ["t = 1", "k at its upper bound", "a = -7"]);
        assert_eq!(bounds.last().unwrap().name, "the sum over n = 800");
        for bound in &bounds {
            let mut aimed = (0..8).filter_map(|index| format.aim_at(bound, &mut Rng::new("aim", 0, index)));
            assert!(aimed.any(|input| reached(input.as_str()).contains(&bound.name.as_str())), "{}", bound.name);
        }
    }
}
