//! Draws the values that a `where` restricts.

use super::Random;
use crate::format::expr::Interval;
use crate::format::spec::FieldId;
use crate::format::walk::{Lookahead, State, Step};

/// In a range no wider than this, the nearest allowed value is random enough, and drawing again does not pay.
const FEW_VALUES: u64 = 16;

impl Random<'_> {
    pub(super) fn draw_by_conditions(&mut self, state: &State<'_>, id: FieldId, range: (i64, i64)) -> Step<i64> {
        let conditions = || state.spec.fields[id].conditions.iter().map(|&condition| &state.spec.conditions[condition]);
        // For three styles in four, a random lookahead spreads the values that a condition counts over the whole array.
        let is_spread = conditions().any(|condition| condition.counted.has(id)) && self.style(state, id).key % 4 < 3;
        let counts = if is_spread { self.rng.next_u64() as u32 } else { 0 };
        let lookahead = Lookahead { sums: 0, counts };
        let is_summed = conditions().any(|condition| condition.summed.has(id));
        let share = if is_summed { self.share(state, id, range) } else { range };
        let mut preferred = self.propose(state, id, share).or_else(|_| self.propose(state, id, range))?;
        if state.allows(id, Interval::point(preferred), lookahead) && (range.0..=range.1).contains(&preferred) {
            return Ok(preferred);
        }
        // Moving to the nearest allowed value would put most values at the ends of what is allowed.
        if range.1.abs_diff(range.0) > FEW_VALUES
            && !is_summed
            && let Some(allowed) = allowed_part(state, id, range, lookahead)
            && !(allowed.0..=allowed.1).contains(&preferred)
        {
            preferred = self.propose(state, id, allowed).unwrap_or(preferred);
        }
        let room = state.room(id, preferred, range);
        let nearest = |lookahead| state.nearest(id, preferred, room, lookahead, |value, _| Some(value));
        let value = nearest(lookahead).or_else(|| (counts > 0).then(|| nearest(Lookahead::default())).flatten());
        value.map_or_else(|| state.no_value(id, preferred), Ok)
    }

    /// A value that obeys the field's rules, but perhaps not its conditions.
    #[inline]
    fn propose(&mut self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> Step<i64> {
        if state.spec.fields[field].rules.is_empty() {
            return Ok(state.rounded(field, self.free(state, field, range)));
        }
        self.draw_by_rules(state, field, range)
    }

    /// The part of the range that half of the remaining values could all take without passing a limit on their sum.
    /// `None` for one style in four, which spends its sum on a few large values instead.
    pub(super) fn even_share(&mut self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> Option<(i64, i64)> {
        let is_even = self.plan.largest || !self.style(state, field).key.is_multiple_of(4);
        is_even.then(|| allowed_part(state, field, range, Lookahead { sums: 1 << 31, counts: 0 }))?
    }

    /// The part of the range that leaves enough of a limited sum for the later values. It is costly to find, so it is
    /// reused for an eighth of the rows that are left.
    fn share(&mut self, state: &State<'_>, field: FieldId, (low, high): (i64, i64)) -> (i64, i64) {
        self.shares.resize(state.spec.fields.len(), ((0, 0), 0));
        if self.shares[field].1 == 0 {
            let share = self.even_share(state, field, (low, high)).or_else(|| {
                let sums = self.rng.next_u64() as u32 >> self.rng.below(8);
                allowed_part(state, field, (low, high), Lookahead { sums, counts: 0 })
            });
            let rows_left = state.frames.last().map_or(0, |frame| frame.count - frame.index);
            self.shares[field] = (share.unwrap_or((low, high)), rows_left / 8 + 1);
        }
        let ((first, last), uses) = &mut self.shares[field];
        *uses -= 1;
        ((*first).clamp(low, high), (*last).clamp(low, high))
    }
}

/// From the first allowed value of the range to the last.
fn allowed_part(state: &State<'_>, field: FieldId, range: (i64, i64), lookahead: Lookahead) -> Option<(i64, i64)> {
    let first = state.first_allowed(field, range.0, range.1, lookahead)?;
    Some((first, state.first_allowed(field, range.1, first, lookahead)?))
}
