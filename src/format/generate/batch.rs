//! Draws an array whose conditions are simple in batches, at about the speed of a plain array.

use super::Random;
use crate::format::spec::FieldId;
use crate::format::walk::{FastCheck, MAX_WIDTH, SlidingWindow, State};

/// How many other values are tried in place of one that fails, before the slower exact search takes over.
const TRIES: usize = 24;

impl Random<'_> {
    /// The next values of the array, at most half of those left. The rest then have room to meet the conditions.
    pub(super) fn draw_batch(&mut self, state: &State<'_>, id: FieldId) -> Option<Vec<i64>> {
        let field = &state.spec.fields[id];
        let frame = state.frames.last()?;
        // A batch does not look ahead, so none is drawn after a dead end.
        if self.attempt > 1 || self.waste > 0 || frame.index < MAX_WIDTH || field.is_size {
            return None;
        }
        let left = frame.count - frame.index;
        let mut range = state.bounds(id).ok()?;
        let mut windows: Vec<SlidingWindow> = Vec::new();
        let mut length = left / 2;
        for &condition in &field.conditions {
            match state.fast_check(condition, id)? {
                FastCheck::Window(window) => windows.push(window),
                FastCheck::Share => {
                    length = length.min(left / 8);
                    range = self.even_share(state, id, range)?;
                }
            }
        }
        let trend = state.trend(id);
        if range.0 > range.1 || field.spelling.digits.is_some() {
            return None;
        }
        let series = *field.series.first()?;
        let meanings = &state.spec.series[series].meanings;
        let mut recent = state.latest(series, MAX_WIDTH).to_vec();
        let (low, high) = self.within_reach(state, id, range);
        let style = self.style(state, id);
        let mut values = Vec::with_capacity(length);
        let mut stride = 1_i64;
        for index in frame.index..frame.index + length {
            let mut passes = |value: i64| {
                recent.push(meanings.get(value as usize).copied().unwrap_or(value));
                let passes =
                    windows.iter().all(|window| !window.ends.contains(&(index as i128)) || window.passes(&recent));
                recent.truncate(recent.len() - usize::from(!passes));
                passes
            };
            let preferred = style.subrange.at(style.fraction(index as u64, frame.count as u64, self.rng), low, high);
            let last = values.last().copied().unwrap_or(state.values[id]);
            // Under a trend, a value lies past the last one and leaves a step for each to come.
            let climb = |gap: i64| gap.saturating_mul((frame.count - index - 1) as i64);
            let range = match trend {
                Some((true, gap)) => (range.0.saturating_add(climb(gap)), range.1.min(last.saturating_sub(gap))),
                Some((false, gap)) => (range.0.max(last.saturating_add(gap)), range.1.saturating_sub(climb(gap))),
                None => range,
            };
            let preferred = preferred.min(range.1).max(range.0);
            // The other values to try: a step from the last one, of a length that has worked, or else the next numbers.
            let mut other = |tries: usize| {
                if tries % 6 == 5 {
                    stride = 1 << self.rng.below(u64::from(range.1.abs_diff(range.0).max(1).ilog2().min(61)) + 1);
                }
                last.saturating_add(self.rng.between(-stride, stride))
            };
            let has_neighbours = windows.iter().any(|window| window.width > 1);
            let others = (0..TRIES)
                .map(|tries| if has_neighbours { other(tries) } else { preferred.saturating_add(tries as i64 + 1) });
            let mut candidates =
                [preferred].into_iter().chain(others).filter(|value| (range.0..=range.1).contains(value));
            let Some(value) = candidates.find(|&value| passes(value)) else { break };
            values.push(value);
        }
        Some(values)
    }
}
