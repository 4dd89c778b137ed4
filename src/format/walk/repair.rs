//! Moves a value as little as the rules and conditions demand.

use super::State;
use crate::format::condition::Lookahead;
use crate::format::expr::{Expr, Interval, clamp_to_i64};
use crate::format::generate::narrow;
use crate::format::spec::{Demand, FieldId, Kind};

/// How often a search may pass a value that conditions allow but `distinct` does not.
const MAX_ROUNDS: usize = 32;

impl State<'_> {
    /// The value from `low` to `high` nearest to `wish` that the rules allow, and that leaves room for the
    /// values to come. If there is none, the walk refuses the value returned.
    #[inline]
    pub fn repair(&self, field: FieldId, wish: i64, low: i64, high: i64) -> i64 {
        self.repair_among(field, wish, (low, high), |value, _| Some(value))
    }

    /// As `repair`, among the values that `next` leaves. It gives the first of those from a value on, in steps of 1 or -1.
    #[inline]
    pub(super) fn repair_among(
        &self,
        id: FieldId,
        wish: i64,
        (low, high): (i64, i64),
        next: impl Fn(i64, i64) -> Option<i64>,
    ) -> i64 {
        let (field, wish) = (&self.spec.fields[id], wish.clamp(low, high));
        let needs = || self.spec.needs.iter().filter(|need| need.causes.has(id) && need.depth <= field.path.len());
        let is_free = field.rules.is_empty() && field.conditions.is_empty() && needs().next().is_none();
        if low == high || (is_free && next(wish, 1) == Some(wish)) {
            return wish;
        }
        let mut range = self.room(id, wish, (low, high));
        if range.0 < range.1 && needs().next().is_some() {
            let may_follow = |ranges: &[Interval]| needs().all(|need| need.slack.interval(ranges).high >= 0);
            range = narrow(self, id, range, may_follow).unwrap_or(range);
        }
        self.nearest(id, wish, range, Lookahead::default(), next).unwrap_or(wish)
    }

    /// The part of the range that `sorted`, `sum` and `once` allow; it may be empty.
    pub fn room(&self, field: FieldId, wish: i64, (low, high): (i64, i64)) -> (i64, i64) {
        let (mut first, mut last) = self.in_order(field, low, high);
        for &id in &self.spec.fields[field].rules {
            let (rule, tally) = (&self.spec.rules[id], self.tallies.of(id));
            let total = if rule.total_is_known { rule.total.value(&self.values) } else { 0 };
            let to_come = (total - tally.count as i64 - 1).max(0);
            match &rule.demand {
                Demand::Sorted { descending, strictly: true } => {
                    // The values to come may have other bounds than this one.
                    let known = |&used: &FieldId| {
                        if self.spec.fields[used].path.len() <= rule.depth && used < field {
                            Interval::point(self.values[used])
                        } else {
                            self.spec.ranges[used]
                        }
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
                Demand::Sum { term, limit } if first <= last => {
                    let kept = term.interval(&self.spec.ranges).low.saturating_mul(to_come.into());
                    let budget = (limit.wide_value(&self.values) - tally.amount).saturating_sub(kept);
                    (first, last) = match term {
                        Expr::Variable(_) => (first, last.min(clamp_to_i64(budget))),
                        _ => narrow(self, field, (first, last), |ranges| term.interval(ranges).low <= budget)
                            .unwrap_or((first, last)),
                    };
                }
                Demand::Once(values) => {
                    let missing = || values.iter().copied().filter(|&value| !self.is_taken(field, value));
                    if let Some(due) = missing()
                        .min_by_key(|value| value.abs_diff(wish))
                        .filter(|_| missing().count() as i64 > to_come)
                    {
                        (first, last) = (first.max(due), last.min(due));
                    }
                }
                _ => {}
            }
        }
        (first, last)
    }

    /// The value of the range nearest to `wish` that is not taken, that `next` leaves and that conditions allow.
    pub fn nearest(
        &self,
        field: FieldId,
        wish: i64,
        (low, high): (i64, i64),
        lookahead: Lookahead,
        next: impl Fn(i64, i64) -> Option<i64>,
    ) -> Option<i64> {
        let is_free = self.spec.fields[field].conditions.is_empty();
        let search = |mut value: i64, step: i64, end: i64| {
            for _ in 0..MAX_ROUNDS {
                let free = next(self.next_free(field, value, step)?, step)
                    .filter(|free| (value.min(end)..=value.max(end)).contains(free))?;
                let allowed = if is_free { free } else { self.first_allowed(field, free, end, lookahead)? };
                if std::mem::replace(&mut value, allowed) == allowed {
                    return Some(allowed);
                }
                // The search of conditions may have given up.
                (is_free || self.allows(field, Interval::point(allowed), lookahead)).then_some(())?;
            }
            None
        };
        // A search that gives up may do better from the last value, or from an end.
        [self.rounded(field, wish), self.values[field], low, high].into_iter().filter(|_| low <= high).find_map(
            |start| {
                let start = start.clamp(low, high);
                let Some(below) = search(start, -1, low) else { return search(start, 1, high) };
                let end = high.min(start.saturating_add_unsigned(start.abs_diff(below)).saturating_sub(1));
                (end > start).then(|| search(start, 1, end)).flatten().or(Some(below))
            },
        )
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
