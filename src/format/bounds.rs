//! The ends of a format's ranges: which of them a case reaches, and a case that reaches one.

use super::expr::Expr;
use super::spec::{Demand, FieldId, Kind, Node, RuleId, Spec};
use super::tape::Tape;
use super::walk::{Source, State, Step, realise};
use super::{Format, Input};
use crate::Rng;
use crate::text::grouped;

/// Something that a good set of tests reaches.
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
    /// The ends of a field's range, where the case has it.
    Low(FieldId),
    High(FieldId),
    /// The highest value of a count whose range depends on other fields.
    Peak(FieldId),
    /// The limit on a sum over the whole case.
    Total(RuleId),
}

fn number(value: i128) -> String {
    format!("{}{}", if value < 0 { "-" } else { "" }, grouped(value.unsigned_abs() as u64))
}

fn field_bounds(spec: &Spec, id: FieldId) -> Vec<Bound> {
    let (field, range) = (&spec.fields[id], spec.ranges[id]);
    let name = match field.kind {
        _ if field.low == field.high => return Vec::new(),
        Kind::Length => format!("|{}|", field.name),
        Kind::Integer | Kind::Decimal(_) | Kind::Word(_) => field.name.clone(),
        _ => return Vec::new(),
    };
    let equals = |value: i128| match field.kind {
        Kind::Integer | Kind::Length => format!("{name} = {}", number(value)),
        _ => format!("{name} = {}", spec.show(id, value as i64)),
    };
    let named = |bound: &Expr, side| match bound {
        Expr::Number(value) => equals(*value),
        _ => format!("{name} at its {side} bound"),
    };
    let (is_large, is_fixed) = (field.is_size && range.high > 100, matches!(field.high, Expr::Number(_)));
    let mut bounds = vec![
        Bound { name: named(&field.low, "lower"), is_large: false, end: End::Low(id) },
        Bound { name: named(&field.high, "upper"), is_large: is_large && is_fixed, end: End::High(id) },
    ];
    bounds.extend((field.is_size && !is_fixed).then(|| Bound {
        name: equals(range.high),
        is_large,
        end: End::Peak(id),
    }));
    bounds
}

impl Format {
    pub(crate) fn bounds(&self) -> Vec<Bound> {
        let spec = &self.spec;
        let totals = spec.body.iter().filter_map(|node| {
            let &Node::Begin(id) = node else { return None };
            let Demand::Sum { limit: Expr::Number(limit), .. } = spec.rules[id].demand else { return None };
            let names: Vec<&str> =
                spec.rules[id].fields.iter().map(|&field| spec.fields[field].name.as_str()).collect();
            let name = format!("the sum over {} = {}", names.join(" and "), number(limit));
            Some(Bound { name, is_large: limit > 100, end: End::Total(id) })
        });
        (0..spec.fields.len()).flat_map(|field| field_bounds(spec, field)).chain(totals).collect()
    }

    /// For each of these bounds, whether the case reaches it.
    pub(crate) fn reaches(&self, text: &str, bounds: &[Bound]) -> Vec<bool> {
        let spec = &self.spec;
        let cells = Tape::read(spec, text).map(|tape| tape.cells).unwrap_or_default();
        let (mut values, mut totals) = (vec![0; spec.fields.len()], vec![0; spec.rules.len()]);
        let mut ends = vec![[false; 3]; spec.fields.len()];
        for cell in cells {
            let [low, high, peak] = &mut ends[cell.field];
            // A range of one value says nothing of either end.
            *low |=
                cell.value == cell.low && (cell.low < cell.high || i128::from(cell.low) == spec.ranges[cell.field].low);
            *high |= cell.value == cell.high && cell.low < cell.high;
            *peak |= i128::from(cell.value) == spec.ranges[cell.field].high;
            values[cell.field] = cell.value;
            for &rule in &spec.fields[cell.field].rules {
                if let Demand::Sum { term, .. } = &spec.rules[rule].demand
                    && spec.rules[rule].fields.last() == Some(&cell.field)
                {
                    totals[rule] = term.wide_value(&values).saturating_add(totals[rule]);
                }
            }
        }
        let is_reached = |bound: &Bound| match bound.end {
            End::Low(field) => ends[field][0],
            End::High(field) => ends[field][1] || ends[field][2],
            End::Peak(field) => ends[field][2],
            End::Total(rule) => {
                matches!(spec.rules[rule].demand, Demand::Sum { limit: Expr::Number(limit), .. } if limit == totals[rule])
            }
        };
        bounds.iter().map(is_reached).collect()
    }

    /// A random case that aims at this bound, and is otherwise small.
    pub(crate) fn aim_at(&self, bound: &Bound, rng: &mut Rng) -> Option<Input> {
        let is_whole = rng.one_in(2);
        realise(&self.spec, &mut Aim { end: bound.end, is_whole, rng }).map(Input)
    }
}

struct Aim<'r> {
    end: End,
    /// Whether all of a field's values go to the bound, or a third of them.
    is_whole: bool,
    rng: &'r mut Rng,
}

impl Source for Aim<'_> {
    fn value(&mut self, state: &State<'_>, id: FieldId, low: i64, high: i64) -> Step<i64> {
        let field = &state.spec.fields[id];
        let is_taken = self.is_whole || field.path.is_empty() || self.rng.one_in(3);
        Ok(match self.end {
            End::Low(target) if target == id && is_taken => low,
            End::High(target) if target == id && is_taken => high,
            End::Peak(target) if target == id || state.spec.fields[target].high.fields().has(id) => high,
            End::Total(rule) if field.rules.contains(&rule) => high,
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
