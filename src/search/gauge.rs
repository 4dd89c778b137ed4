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

/// The sizes to try, each with a time in proportion to it. They stop short of the largest, which costs the most.
fn rungs(largest: u64) -> impl Iterator<Item = (u64, Duration)> {
    let sizes = [1536, 384, 96, 24, 8, 3].map(|part| largest / part);
    let time = move |size| LEAST_TIME + LARGE_CASE_LIMIT.mul_f64(size as f64 / largest as f64);
    sizes.into_iter().filter(|&size| size >= SMALL / 4).map(move |size| (size, time(size)))
}

/// The largest size that the reference is expected to answer; `None` if no valid case could tell.
pub(super) fn answerable_size(context: &Context<'_>, format: &Format) -> Result<Option<u64>> {
    let (recipe, mut answered) = (format.plain_recipe(), None);
    for (size, time) in rungs(format.largest_size()) {
        let Some(input) = recipe.expand(size) else { continue };
        let Some(case) = context.problem.accept(input)? else { continue };
        if context.is_late() || context.try_reference(&case, time)?.is_none() {
            return Ok(answered.or(Some(size / 8)));
        }
        answered = Some(size);
    }
    Ok(answered.map(|_| format.largest_size()))
}
