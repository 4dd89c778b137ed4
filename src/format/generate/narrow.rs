//! Looks ahead: rules out the values of a field that later parts of the format cannot follow.

use crate::format::expr::{Interval, first_where};
use crate::format::spec::FieldId;
use crate::format::walk::State;

/// Trims both ends of the range for as long as `may_hold` says no, or gives `None` if nothing is left.
///
/// `may_hold` sees what every field can be: earlier ones are known, and later ones follow from this one.
pub(in crate::format) fn narrow(
    state: &State<'_>,
    field: FieldId,
    (low, high): (i64, i64),
    may_hold: impl Fn(&[Interval]) -> bool,
) -> Option<(i64, i64)> {
    let spec = state.spec;
    let mut ranges: Vec<Interval> = state.values.iter().map(|&value| Interval::point(value)).collect();
    let mut possible = |low: i64, high: i64| {
        ranges[field] = Interval::new(low, high);
        for later in field + 1..ranges.len() {
            let (bounds, ever) = (&spec.fields[later], spec.ranges[later]);
            let least = bounds.low.interval(&ranges).low.clamp(ever.low, ever.high);
            ranges[later] = Interval::new(least, bounds.high.interval(&ranges).high.clamp(least, ever.high));
        }
        may_hold(&ranges)
    };
    if !possible(low, high) {
        return None;
    }
    let low = if possible(low, low) { low } else { first_where(low, high, |end| possible(low, end)) };
    if possible(high, high) {
        return Some((low, high));
    }
    Some((low, first_where(low, high, |end| !possible(end + 1, high))))
}
