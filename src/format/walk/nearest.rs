//! Finds the value nearest to a preferred one that the rules, the conditions and the rest of the format allow.

use super::State;
use super::condition::Lookahead;
use crate::format::expr::{Expr, Interval, clamp_to_i64, first_where};
use crate::format::spec::{FieldId, Kind, Requirement, RuleKind};

/// How often a search may alternate between skipping used values and skipping those that conditions forbid.
const MAX_ROUNDS: usize = 32;

/// The lowest and the highest value of a range.
type Ends = (i64, i64);

/// From a value and a step of 1 or -1, the first value in that direction that may be used.
pub(in crate::format) trait Skip: Fn(i64, i64) -> Option<i64> {}
impl<F: Fn(i64, i64) -> Option<i64>> Skip for F {}

impl State<'_> {
    /// The value from `low` to `high` nearest to `preferred` that the constraints allow, and that leaves room for the
    /// values to come. If there is none, the walk refuses the value returned.
    #[inline]
    pub fn repair(&self, field: FieldId, preferred: i64, low: i64, high: i64) -> i64 {
        self.repair_among(field, preferred, (low, high), |value, _| Some(value))
    }

    /// As `repair`, but skipping more values.
    #[inline]
    pub fn repair_among(&self, id: FieldId, preferred: i64, (low, high): Ends, next: impl Skip) -> i64 {
        let field = &self.spec.fields[id];
        let preferred = preferred.clamp(low, high);
        let is_bound = self.requirements(id, field.path.len()).next().is_some();
        let is_free = field.rules.is_empty() && field.conditions.is_empty() && !is_bound;
        if low == high || (is_free && next(preferred, 1) == Some(preferred)) {
            return preferred;
        }
        let mut range = self.room(id, preferred, (low, high));
        if range.0 < range.1 {
            range = self.meeting_requirements(id, field.path.len(), range);
        }
        self.nearest(id, preferred, range, Lookahead::default(), next).unwrap_or(preferred)
    }

    /// The requirements that depend on the field, and bind inside `depth` repeats.
    fn requirements(&self, field: FieldId, depth: usize) -> impl Iterator<Item = &Requirement> {
        self.spec.requirements.iter().filter(move |one| one.dependencies.has(field) && one.depth <= depth)
    }

    /// The part of the range with which those can still be met, or else all of it.
    pub fn meeting_requirements(&self, field: FieldId, depth: usize, range: Ends) -> Ends {
        if self.requirements(field, depth).next().is_none() {
            return range;
        }
        let may_hold = |ranges: &[_]| self.requirements(field, depth).all(|one| one.slack.interval(ranges).high >= 0);
        self.narrow(field, range, may_hold).unwrap_or(range)
    }

    /// The part of the range that `sorted`, `sum` and `once` allow, given the values to come. It may be empty.
    pub fn room(&self, field: FieldId, preferred: i64, (low, high): Ends) -> Ends {
        let (mut first, mut last) = self.in_order(field, low, high);
        for &id in &self.spec.fields[field].rules {
            let rule = &self.spec.rules[id];
            let seen = self.rule_states.of(id);
            let total = if rule.total_is_known { rule.total.value(&self.values) } else { 0 };
            let to_come = (total - seen.count as i64 - 1).max(0);
            match &rule.kind {
                RuleKind::Sorted { descending, strictly: true } => {
                    // The values to come may have other bounds than this one.
                    let known = |&used: &FieldId| {
                        let is_fixed = self.spec.fields[used].path.len() <= rule.depth && used < field;
                        if is_fixed { Interval::point(self.values[used]) } else { self.spec.ranges[used] }
                    };
                    let members = rule.fields.iter().map(|&member| &self.spec.fields[member]);
                    let reach = members.fold(Interval::new(low, high), |all, member| {
                        all.hull(member.low.over(&known)).hull(member.high.over(&known))
                    });
                    match descending {
                        false => last = last.min(clamp_to_i64(reach.high - i128::from(to_come))),
                        true => first = first.max(clamp_to_i64(reach.low + i128::from(to_come))),
                    }
                }
                RuleKind::Sum { term, limit } if first <= last => {
                    let kept = term.interval(&self.spec.ranges).low.saturating_mul(to_come.into());
                    let budget = (limit.wide_value(&self.values) - seen.amount).saturating_sub(kept);
                    let fits = |ranges: &[_]| term.interval(ranges).low <= budget;
                    (first, last) = match term {
                        Expr::Variable(_) => (first, last.min(clamp_to_i64(budget))),
                        _ => self.narrow(field, (first, last), fits).unwrap_or((first, last)),
                    };
                }
                RuleKind::Once(values) => {
                    let missing = || values.iter().copied().filter(|&value| !self.is_taken(field, value));
                    // With no places to spare, this one must take a missing value.
                    if missing().count() as i64 > to_come
                        && let Some(forced) = missing().min_by_key(|value| value.abs_diff(preferred))
                    {
                        (first, last) = (first.max(forced), last.min(forced));
                    }
                }
                _ => {}
            }
        }
        (first, last)
    }

    /// The value of the range nearest to `preferred` that is not taken, that `next` leaves and that conditions allow.
    pub fn nearest(&self, id: FieldId, preferred: i64, range: Ends, ahead: Lookahead, next: impl Skip) -> Option<i64> {
        let (low, high) = range;
        let is_free = self.spec.fields[id].conditions.is_empty();
        let search = |mut value: i64, step: i64, end: i64| {
            for _ in 0..MAX_ROUNDS {
                let free = next(self.next_free(id, value, step)?, step)
                    .filter(|free| (value.min(end)..=value.max(end)).contains(free))?;
                let allowed = if is_free { free } else { self.first_allowed(id, free, end, ahead)? };
                if std::mem::replace(&mut value, allowed) == allowed {
                    return Some(allowed);
                }
                // `first_allowed` may have given up at a value that is not allowed.
                if !is_free && !self.allows(id, Interval::point(allowed), ahead) {
                    return None;
                }
            }
            None
        };
        if low > high {
            return None;
        }
        // A search that gives up may do better from the last value, or from an end.
        [self.rounded(id, preferred), self.values[id], low, high].into_iter().find_map(|start| {
            let start = start.clamp(low, high);
            let Some(below) = search(start, -1, low) else { return search(start, 1, high) };
            let end = high.min(start.saturating_add_unsigned(start.abs_diff(below)).saturating_sub(1));
            (end > start).then(|| search(start, 1, end)).flatten().or(Some(below))
        })
    }

    /// The highest count of the range with which the current row keeps within its share of `bytes` for the case.
    pub fn highest_within(&self, bytes: usize, field: FieldId, range: Ends) -> i64 {
        let share = self.frames.iter().fold(bytes, |share, frame| share / frame.count) as i128;
        let cost = self.frames.last().map_or(&self.spec.cost, |frame| &self.spec.repeats[frame.repeat].cost);
        self.narrow(field, range, |ranges| cost.interval(ranges).low <= share).map_or(range.0, |range| range.1)
    }

    /// Trims both ends of the range while `may_hold` is false for them, or returns `None` if nothing is left.
    ///
    /// `may_hold` sees an interval for every field: earlier ones are known, and later ones follow from this one.
    pub fn narrow(&self, field: FieldId, (low, high): Ends, may_hold: impl Fn(&[Interval]) -> bool) -> Option<Ends> {
        let mut ranges: Vec<Interval> = self.values.iter().map(|&value| Interval::point(value)).collect();
        let mut possible = |low: i64, high: i64| {
            ranges[field] = Interval::new(low, high);
            for later in field + 1..ranges.len() {
                let bounds = &self.spec.fields[later];
                let ever = self.spec.ranges[later];
                let least = bounds.low.interval(&ranges).low.clamp(ever.low, ever.high);
                ranges[later] = Interval::new(least, bounds.high.interval(&ranges).high.clamp(least, ever.high));
            }
            may_hold(&ranges)
        };
        if !possible(low, high) {
            return None;
        }
        let low = if possible(low, low) { low } else { first_where(low, high, |end| possible(low, end)) };
        let high = if possible(high, high) { high } else { first_where(low, high, |end| !possible(end + 1, high)) };
        Some((low, high))
    }

    /// The value without the digits that a decimal does not show.
    #[inline]
    pub fn rounded(&self, field: FieldId, value: i64) -> i64 {
        match (&self.spec.fields[field].kind, self.spec.fields[field].spelling.digits) {
            (Kind::Decimal(most), Some(shown)) => value - value % 10_i64.pow(most - self.values[shown] as u32),
            _ => value,
        }
    }
}
