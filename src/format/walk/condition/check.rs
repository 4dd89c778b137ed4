//! Checks conditions, and finds the values with which they can still hold.

use super::eval::{Eval, Lookahead, Stage};
use crate::format::expr::Interval;
use crate::format::spec::{
    Aggregate, Condition, ConditionId, FieldId, Leaf, LinearIndex, Loop, MAX_LOOPS, SeriesId, Spec, Term, Trend,
};
use crate::format::walk::{DeadEnd, State, Step};
use crate::text::count;

/// How many intervals of values one search may test. It bounds the time that a sparse condition takes.
const MAX_PROBES: usize = 6000;
/// From this many rows on, it pays to check a condition with a sliding window.
const LONG: usize = 64;

impl Term {
    /// An interval that holds all its values, inside this many repeats.
    pub fn range(&self, spec: &Spec, depth: usize) -> Option<Interval> {
        Eval::new(&State::new(spec), Stage::Before, depth).term(self)
    }
}

impl State<'_> {
    /// The value of a term whose values are all read.
    pub fn compute(&self, term: &Term) -> Option<i128> {
        Eval::new(self, Stage::After, 0).term(term)?.single()
    }

    /// Whether conditions have taken more steps than one case may, which the manual states.
    #[inline]
    pub fn is_over_step_limit(&self) -> bool {
        self.history.work.get() > self.spec.byte_limit / 8 + 16 * self.rows
    }

    #[inline]
    pub fn holds(&self, id: ConditionId) -> bool {
        let condition = &self.spec.conditions[id];
        if !condition.linear_indices.is_empty() && self.rows > LONG && self.holds_by_window(condition) == Some(true) {
            return true;
        }
        Eval::new(self, Stage::After, condition.depth).each(&condition.term, &condition.loops, &[None; MAX_LOOPS])
    }

    /// The error for a condition that does not hold, with the values that it read.
    #[cold]
    pub fn violation(&self, id: ConditionId) -> Box<DeadEnd> {
        let condition = &self.spec.conditions[id];
        let mut eval = Eval::new(self, Stage::After, condition.depth);
        eval.each(&condition.term, &condition.loops, &[None; MAX_LOOPS]);
        if self.is_over_step_limit() {
            let limit = count((self.spec.byte_limit / 8) as u64, "step");
            return self.unmet(id, format!("takes more than the limit of {limit}; use a validator for it"));
        }
        let counters = condition.loops.iter().map(|each| format!("{} = {}", each.name, eval.locals[each.local].low));
        let mut facts: Vec<String> = counters.collect();
        for leaf in condition.term.variables() {
            let fact = match leaf {
                Leaf::Value(field) if self.spec.fields[*field].kind.is_number() => {
                    format!("{} = {}", self.spec.fields[*field].name, self.spec.show(*field, self.values[*field]))
                }
                Leaf::Total(total) if total.aggregate == Aggregate::All && condition.term.variables().len() == 1 => {
                    let passed = self.history.caches[total.cache].borrow().results.partition_point(|&all| all == 1);
                    format!("value number {}", passed + 1)
                }
                _ => continue,
            };
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        }
        let verdict = match eval.term(&condition.term) {
            Some(_) => "does not hold",
            None => "has an index out of range, a division by zero or an overflow",
        };
        let facts = if facts.is_empty() { String::new() } else { format!(" for {}", facts.join(", ")) };
        self.unmet(id, format!("{verdict}{facts}"))
    }

    fn unmet(&self, id: ConditionId, reason: String) -> Box<DeadEnd> {
        let Condition { at, text, blame, .. } = &self.spec.conditions[id];
        DeadEnd::new(*at, *blame, format!("\"{text}\" {reason}"))
    }

    /// The error for a field whose conditions allow no value.
    #[cold]
    pub fn no_value<T>(&self, field: FieldId, preferred: i64) -> Step<T> {
        let conditions = &self.spec.fields[field].conditions;
        let refuses = |&&id: &&ConditionId| !self.may_hold(id, field, Interval::point(preferred), Lookahead::default());
        let id = *conditions.iter().find(refuses).unwrap_or(&conditions[0]);
        if self.is_over_step_limit() {
            return Err(self.violation(id));
        }
        Err(self.unmet(id, format!("leaves no value for {}", self.describe(field))))
    }

    /// False only if, with any of these values next, some condition cannot hold.
    #[inline]
    pub fn allows(&self, field: FieldId, values: Interval, lookahead: Lookahead) -> bool {
        self.spec.fields[field].conditions.iter().all(|&id| self.may_hold(id, field, values, lookahead))
    }

    fn may_hold(&self, id: ConditionId, field: FieldId, candidate: Interval, lookahead: Lookahead) -> bool {
        let condition @ Condition { term, loops, depth, .. } = &self.spec.conditions[id];
        let mut eval = Eval::new(self, Stage::Choosing(field), *depth);
        eval.candidate = candidate;
        eval.lookahead = lookahead;
        eval.arrays_end =
            field >= condition.last_array && self.frames[*depth..].iter().all(|frame| frame.index + 1 == frame.count);
        // Where the candidate is `a[i]`, only the counters that make the index point at it need a check.
        let mut is_indexed = false;
        for (series, linear_indices) in &condition.linear_indices {
            if eval.is_choosing(&self.spec.series[*series]) {
                is_indexed = true;
                let mut counters = [None; MAX_LOOPS];
                let applies = linear_indices.iter().all(|linear| {
                    counters[linear.local] = eval.counter(*series, linear);
                    counters[linear.local].is_some()
                });
                if applies && !eval.each(term, loops, &counters) {
                    return false;
                }
            }
        }
        if is_indexed {
            return condition.trends.iter().all(|trend| eval.has_room(trend, &loops[0]) != Some(false));
        }
        eval.each(term, loops, &[None; MAX_LOOPS])
    }

    /// Whether a condition makes the field's values fall (true) or rise (false), and by how much at least.
    pub fn trend(&self, field: FieldId) -> Option<(bool, i64)> {
        let conditions = self.spec.fields[field].conditions.iter().map(|&id| &self.spec.conditions[id]);
        let trends = conditions.flat_map(|condition| condition.trends.iter().map(|trend| (condition.depth, trend)));
        trends.filter(|(_, trend)| self.spec.series[trend.series].field == field).find_map(|(depth, trend)| {
            let gap = Eval::new(self, Stage::Choosing(field), depth).term(&trend.gap)?.low;
            Some((trend.descending, i64::try_from(gap).ok().filter(|&gap| gap >= 0)?))
        })
    }

    /// The first value from `from` to `to`, in either direction, that conditions allow. It gallops over intervals that
    /// they rule out. A search that takes too long returns the value that it has got to.
    pub fn first_allowed(&self, field: FieldId, from: i64, to: i64, lookahead: Lookahead) -> Option<i64> {
        let sign = if from <= to { 1 } else { -1 };
        let distance = i128::from(from.abs_diff(to));
        let at = |steps: i128| i128::from(from) + sign * steps;
        let allows =
            |first, last| self.allows(field, Interval::point(at(first)).hull(Interval::point(at(last))), lookahead);
        if allows(0, 0) {
            return Some(from);
        }
        if distance == 0 || !allows(1, distance) {
            return None;
        }
        // The answer is often at the far end, or at or a little before the field's last value.
        let last = (i128::from(self.values[field]) - i128::from(from)) * sign;
        let mut leaps = [distance, last, last - 4, last - 256].into_iter().filter(|leap| (2..=distance).contains(leap));
        let mut passed = leaps.find(|leap| !allows(1, leap - 1)).unwrap_or(1);
        let mut stride = 1;
        for _ in 0..MAX_PROBES.min(self.spec.byte_limit / 64) {
            self.history.probes.set(self.history.probes.get() + 1);
            let end = (passed + stride - 1).min(distance);
            if !allows(passed, end) {
                (passed, stride) = (end + 1, stride * 2);
            } else if end > passed {
                stride = ((end - passed + 1) / 4).max(1);
            } else {
                break;
            }
            if passed > distance || self.is_over_step_limit() {
                return None;
            }
        }
        Some(at(passed) as i64)
    }
}

impl Eval<'_> {
    /// Whether the term can hold for all counters of the loops, or for just those given.
    fn each(&mut self, term: &Term, loops: &[Loop], counters: &[Option<i128>; MAX_LOOPS]) -> bool {
        let Some((Loop { local, bounds, .. }, inner)) = loops.split_first() else {
            return self.term(term).is_some_and(|truth| truth.high > 0);
        };
        let (Some(low), Some(high)) = (self.term(&bounds[0]), self.term(&bounds[1])) else { return false };
        let sure = low.high..=high.low;
        let holds = |this: &mut Self, counter: i128| {
            this.locals[*local] = Interval::point(counter);
            this.each(term, inner, counters)
        };
        match counters[*local] {
            Some(counter) => !sure.contains(&counter) || holds(self, counter),
            None if self.arrays_end || counters.iter().any(Option::is_some) => {
                sure.into_iter().all(|counter| self.spend(1).is_some() && holds(self, counter))
            }
            // While the arrays are still to come, checking the first and last counter rules out about as much as all.
            None => sure.is_empty() || (holds(self, low.high) && holds(self, high.low)),
        }
    }

    /// The value of the loop's counter with which this index points at the candidate.
    #[inline]
    fn counter(&mut self, series: SeriesId, linear: &LinearIndex) -> Option<i128> {
        let series = &self.state.spec.series[series];
        let logs = &self.state.history.logs[series.first_log..];
        let start = linear.level.checked_sub(1).and_then(|level| logs[level].last()).copied().unwrap_or(0);
        let position = logs[linear.level].len() as i128 - i128::from(start) + i128::from(linear.level == series.levels);
        let rest = position.checked_sub(self.term(&linear.offset)?.single()?)?;
        if linear.factor == 1 {
            Some(rest)
        } else {
            (rest.checked_rem(linear.factor)? == 0).then(|| rest / linear.factor)
        }
    }

    /// Whether, after the candidate, the range has room for all the rises or falls that the trend still demands.
    fn has_room(&mut self, trend: &Trend, each: &Loop) -> Option<bool> {
        let series = &self.state.spec.series[trend.series];
        let counter = self.is_choosing(series).then(|| self.counter(trend.series, &trend.earlier))??;
        let (first, last) = (self.term(&each.bounds[0])?.high, self.term(&each.bounds[1])?.low);
        let climb =
            (first..=last).contains(&counter).then_some(last - counter + 1)?.checked_mul(self.term(&trend.gap)?.low)?;
        let range = self.future(series);
        let value = self.candidate_of(series);
        Some(climb <= if trend.descending { value.high - range.low } else { range.high - value.low })
    }
}
