//! Finds out how large a case the reference can answer, at little cost if it is a brute force.

use std::time::Duration;

use super::strategy::Context;
use super::trial::LARGE_CASE_LIMIT;
use crate::Result;
use crate::format::Format;

/// A format whose counts end here has no large cases.
pub(super) const SMALL: u64 = 40;
/// What any case may take, however small.
const LEAST_TIME: Duration = Duration::from_millis(250);
/// What a quick reference may take on a third of the largest size.
const QUICK_TIME: Duration = Duration::from_millis(350);

/// The sizes to try, each with a time in proportion to it. They stop short of the largest, which costs the most.
fn rungs(largest: u64) -> impl Iterator<Item = (u64, Duration)> {
    let sizes = [1536, 384, 96, 24, 8, 3].map(|part| largest / part);
    let time = move |size| LEAST_TIME + LARGE_CASE_LIMIT.mul_f64(size as f64 / largest as f64);
    sizes.into_iter().filter(|&size| size >= SMALL / 4).map(move |size| (size, time(size)))
}

/// What the reference can do with large cases.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gauge {
    /// The largest size that it is expected to answer.
    pub size: u64,
    /// Whether it is expected to answer the largest cases, and in about a second.
    pub is_quick: bool,
}

/// `None` if no valid case could tell.
pub(super) fn gauge(context: &Context<'_>, format: &Format) -> Result<Option<Gauge>> {
    let (recipe, mut answered, mut is_quick) = (format.plain_recipe(), None, true);
    for (size, time) in rungs(format.largest_size()) {
        let Some(input) = recipe.expand(size) else { continue };
        let Some(case) = context.problem.accept(input)? else { continue };
        // Limits on CPU time decide, so that a busy machine gives the same result.
        let answers = |time| Result::Ok(!context.is_late() && context.try_reference(&case, time)?.is_some());
        is_quick = is_quick && answers(time.min(QUICK_TIME))?;
        if !is_quick && (time <= QUICK_TIME || !answers(time)?) {
            return Ok(Some(Gauge { size: answered.unwrap_or(size / 8), is_quick }));
        }
        answered = Some(size);
    }
    Ok(answered.map(|_| Gauge { size: format.largest_size(), is_quick }))
}
