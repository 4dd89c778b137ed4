//! Where the bounds are not known: times the solution on ever larger inputs, to say at what size it is too slow.

use std::time::Duration;

use super::context::Context;
use crate::format::{Recipe, Variable};
use crate::infer::guess::Stretch;
use crate::judge::Effort;
use crate::{Result, Verdict};

/// How many of the classic shapes are timed. The first few hold the usual worst cases: random, equal and sorted.
const SHAPES: usize = 4;
const FIRST_SIZE: u64 = 16;
/// A run that takes this part of the limit is long enough to extrapolate from.
const ENOUGH_SHARE: u32 = 8;

pub(crate) struct Forecast {
    pub variable: String,
    pub limit: Duration,
    /// The exponent of the growth, and the value at which the limit is reached. `None` if no run was slow.
    pub growth: Option<(f64, u64)>,
    /// The highest value that was run.
    pub largest: u64,
}

struct Timing {
    count: Variable,
    cpu: Duration,
}

/// The forecast of the shape that reaches the limit first.
pub(super) fn forecast(context: &Context<'_>) -> Result<Option<Forecast>> {
    let (Some(guess), Some(bounds)) = (context.problem.guess()?, context.solution.bounds()) else { return Ok(None) };
    let Some(format) = guess.stretched(Stretch::Counts) else { return Ok(None) };
    let mut forecasts = Vec::new();
    for recipe in format.recipes(&[]).iter().take(SHAPES) {
        forecasts.extend(extrapolate(&timings(context, recipe, format.largest_size(), bounds.cpu)?, bounds.cpu));
    }
    Ok(forecasts.into_iter().min_by_key(|forecast| forecast.growth.map_or(u64::MAX, |(_, value)| value)))
}

/// Doubles the size until a run is slow, or crashes, as it may past the real bounds.
fn timings(context: &Context<'_>, recipe: &Recipe<'_>, largest: u64, limit: Duration) -> Result<Vec<Timing>> {
    let mut timings = Vec::new();
    for size in std::iter::successors(Some(FIRST_SIZE), |&size| (size < largest).then(|| largest.min(2 * size))) {
        let Some(expansion) = recipe.expansion(size) else { continue };
        let counts = expansion.variables.into_iter().filter(|variable| variable.is_count);
        let Some(count) = counts.rev().max_by_key(|count| count.peak) else { break };
        let outcome = context.evaluator.run(context.solution, &expansion.input.into(), Effort::SCREEN)?;
        if outcome.verdict.is_failure() && outcome.verdict != Verdict::Tle {
            break;
        }
        let cpu = Duration::from_nanos(outcome.cpu_ns.unwrap_or(0));
        timings.push(Timing { count, cpu });
        if cpu > limit / ENOUGH_SHARE {
            break;
        }
    }
    Ok(timings)
}

fn extrapolate(timings: &[Timing], limit: Duration) -> Option<Forecast> {
    let [.., before, last] = timings else { return None };
    let start_up = timings.iter().map(|timing| timing.cpu).min()?;
    let work = |timing: &Timing| (timing.cpu - start_up).as_secs_f64().max(1e-6);
    let largest = last.count.peak as f64;
    let exponent = (work(last) / work(before)).ln() / (largest / before.count.peak as f64).ln();
    let growth = (last.cpu > limit / ENOUGH_SHARE && exponent.is_finite()).then(|| {
        let exponent = exponent.round().max(1.0);
        (exponent, two_digits(largest * (limit.as_secs_f64() / work(last)).powf(1.0 / exponent)))
    });
    Some(Forecast { variable: last.count.name.clone(), limit, growth, largest: largest as u64 })
}

/// Rounds to two significant digits, as a forecast is good for no more.
fn two_digits(value: f64) -> u64 {
    let unit = 10_f64.powi((value.max(10.0).log10() as i32) - 1);
    ((value / unit).round() * unit) as u64
}
