//! Forecasts what a family costs at the limits, from its small cases.

use std::time::Duration;

use super::meter::{Cost, Goal, read};
use crate::Result;
use crate::search::context::Context;
use crate::search::family::{AT_LIMITS, Families, Family};
use crate::search::trial::steps_in;

/// The bytes of the larger of the two cases whose steps are counted.
const SMALL_BYTES: usize = 24 << 10;
/// Sizes shrink until a plain case's steps take about this long.
const SMALL_TIME: Duration = Duration::from_millis(5);
/// A small case that takes this long is stopped, and goes to the limits at once.
const SMALL_CASE_LIMIT: Duration = Duration::from_millis(400);
/// A clock can tell cases apart only if they are this part of the largest.
const TIMED_PART: usize = 6;
/// Under this many KiB, a difference in memory is the allocator's doing.
const MEMORY_NOISE: f64 = 1024.0;
/// Cubic growth over the fourfold step between the two sizes. A steeper start is mostly a threshold.
const STEEPEST: f64 = 64.0;

#[derive(Clone)]
pub(super) struct Screen {
    /// With two sizes, the growth from one to the other is carried on to the limits.
    sizes: Vec<u64>,
    /// How many times that step fits between the larger size and the limits.
    reach: f64,
    /// What the smallest case costs.
    base: Cost,
    /// How many families a generation screens, for about half the effort of its cases at the limits.
    pub width: usize,
}

impl Screen {
    /// Chooses the sizes by a family whose case at the limits has `bytes` and takes `cpu`. There is no screen where
    /// small cases would save little.
    pub fn new(
        context: &Context<'_>,
        families: &Families<'_>,
        family: &Family<'_>,
        (bytes, cpu): (usize, Duration),
    ) -> Result<Option<Self>> {
        if !families.can_scale(family) {
            return Ok(None);
        }
        let Some(probe) = context.probe() else {
            let is_worth = bytes > 20 * SMALL_BYTES && cpu > Duration::from_millis(40);
            let size = is_worth.then(|| families.size_within(family, bytes / TIMED_PART));
            return Ok(size.map(|size| Self { sizes: vec![size], reach: 0.0, base: [0.0; 3], width: 8 }));
        };
        let read_at =
            |size| families.case(family, size)?.map(|(case, _)| read(context, &case, SMALL_CASE_LIMIT)).transpose();
        let smallest = if bytes > SMALL_BYTES { read_at(1)?.filter(|reading| !reading.was_stopped) } else { None };
        let (base, mut room) = (smallest.map_or([0.0; 3], |reading| reading.cost()), SMALL_BYTES.min(bytes));
        let (size, reading) = loop {
            let size = if room == bytes { AT_LIMITS } else { families.size_within(family, room) };
            let Some(reading) = read_at(size)? else { return Ok(None) };
            let is_quick = reading.cost()[0] - base[0] <= steps_in(probe, SMALL_TIME) as f64 && !reading.was_stopped;
            if is_quick || size <= 2 || room < 64 {
                break (size, reading);
            }
            room /= 3;
        };
        if reading.cpu > (cpu / 3).max(Duration::from_millis(60)) {
            return Ok(None);
        }
        let sizes = if size == AT_LIMITS { vec![size] } else { vec![families.size_within(family, room / 4), size] };
        let [small, large] = [sizes[0], size].map(|size| families.bytes(family, size).max(1) as f64);
        let reach = if large > small { (bytes as f64 / large).ln() / (large / small).ln() } else { 0.0 };
        Ok(Some(Self { sizes, reach, base, width: 16 }))
    }

    /// Nothing if the family has no valid case, and an infinite time if a small one is already too slow. Also gives
    /// about how long it took.
    pub fn forecast(
        &self,
        context: &Context<'_>,
        families: &Families<'_>,
        family: &Family<'_>,
    ) -> Result<(Option<Cost>, Duration)> {
        let (mut costs, mut effort) = (Vec::new(), Duration::ZERO);
        for &size in &self.sizes {
            let made = families.can_scale(family).then(|| families.case(family, size)).transpose()?;
            let Some((case, _)) = made.flatten() else { return Ok((None, effort)) };
            let reading = read(context, &case, SMALL_CASE_LIMIT)?;
            effort += reading.effort;
            if reading.was_stopped {
                return Ok((Some([f64::INFINITY, 0.0, 0.0]), effort));
            }
            let mut cost = reading.cost();
            cost.iter_mut().zip(self.base).for_each(|(cost, base)| *cost = (*cost - base).max(0.0));
            if cost[Goal::Memory as usize] < MEMORY_NOISE {
                cost[Goal::Memory as usize] = 0.0;
            }
            costs.push(cost);
        }
        let (small, large) = (costs[0], costs[costs.len() - 1]);
        let growth = |goal: usize| (large[goal] / small[goal].max(1.0)).clamp(1.0, STEEPEST).powf(self.reach);
        Ok((Some([0, 1, 2].map(|goal| large[goal] * growth(goal))), effort))
    }
}
