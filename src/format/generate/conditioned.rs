//! Draws the values that a `where` governs.

use super::Random;
use crate::format::condition::Lookahead;
use crate::format::expr::Interval;
use crate::format::spec::FieldId;
use crate::format::walk::{State, Step};

/// A range with no more values than this is searched as it is.
const FEW_VALUES: u64 = 16;

impl Random<'_> {
    pub(super) fn conditioned(&mut self, state: &State<'_>, id: FieldId, range: (i64, i64)) -> Step<i64> {
        let conditions = || state.spec.fields[id].conditions.iter().map(|&condition| &state.spec.conditions[condition]);
        // Counted values come with the chance that spreads their quota evenly over the rest.
        let counts = if conditions().any(|condition| condition.counted.has(id)) && self.style(state, id).key % 4 < 3 {
            self.rng.next_u64() as u32
        } else {
            0
        };
        let lookahead = Lookahead { sums: 0, counts };
        let is_summed = conditions().any(|condition| condition.summed.has(id));
        let share = if is_summed { self.share(state, id, range) } else { range };
        let mut wish = self.wish(state, id, share).or_else(|_| self.wish(state, id, range))?;
        if state.allows(id, Interval::point(wish), lookahead) && (range.0..=range.1).contains(&wish) {
            return Ok(wish);
        }
        // Moving to the nearest allowed value would put most values at the ends of what is allowed.
        if range.1.abs_diff(range.0) > FEW_VALUES
            && !is_summed
            && let Some(allowed) = allowed_part(state, id, range, lookahead)
            && !(allowed.0..=allowed.1).contains(&wish)
        {
            wish = self.wish(state, id, allowed).unwrap_or(wish);
        }
        let nearest =
            |lookahead| state.nearest(id, wish, state.room(id, wish, range), lookahead, |value, _| Some(value));
        let value = nearest(lookahead).or_else(|| (counts > 0).then(|| nearest(Lookahead::default())).flatten());
        value.map_or_else(|| state.no_value(id, wish), Ok)
    }

    /// A value that obeys the field's rules, and perhaps its conditions.
    #[inline]
    fn wish(&mut self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> Step<i64> {
        if state.spec.fields[field].rules.is_empty() {
            return Ok(state.rounded(field, self.free(state, field, range)));
        }
        self.ruled(state, field, range)
    }

    /// The values that half of those left could all have. Some arrays spend their sum on a few large values instead.
    pub(super) fn even_share(&mut self, state: &State<'_>, field: FieldId, range: (i64, i64)) -> Option<(i64, i64)> {
        let is_even = self.plan.largest || !self.style(state, field).key.is_multiple_of(4);
        is_even.then(|| allowed_part(state, field, range, Lookahead { sums: 1 << 31, counts: 0 }))?
    }

    /// The part of the range in which values leave their due to those that follow.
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
fn allowed_part(
    state: &State<'_>,
    field: FieldId,
    (low, high): (i64, i64),
    lookahead: Lookahead,
) -> Option<(i64, i64)> {
    let first = state.first_allowed(field, low, high, lookahead)?;
    Some((first, state.first_allowed(field, high, first, lookahead)?))
}
