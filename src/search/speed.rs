//! The estimate of how large a case the reference can answer. Finding that out costs little even with a brute force.

use std::time::{Duration, Instant};

use super::tuning::LARGE_CASE_LIMIT;
use crate::Result;
use crate::format::Format;
use crate::judge::Evaluator;

/// A format whose counts end here has no large cases.
pub(crate) const SMALL: u64 = 40;
/// What any case may take, however small.
const LEAST_TIME: Duration = Duration::from_millis(250);
/// What a quick reference may take on a third of the largest size.
const QUICK_TIME: Duration = Duration::from_millis(350);

/// Sizes are those of [`Format::largest_size`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct ReferenceSpeed {
    /// The largest size that it is expected to answer, once that is known.
    pub answers: Option<u64>,
    /// Whether it is expected to answer the largest cases in about a second.
    pub is_quick: bool,
    /// It has failed to answer a case of twice this size.
    pub ceiling: u64,
}

impl Default for ReferenceSpeed {
    fn default() -> Self {
        Self { answers: None, is_quick: false, ceiling: u64::MAX }
    }
}

/// The sizes to try, each with a time in proportion to it. They stop short of the largest, which costs the most.
fn steps(largest: u64) -> impl Iterator<Item = (u64, Duration)> {
    let sizes = [1536, 384, 96, 24, 8, 3].map(|part| largest / part);
    let time = move |size| LEAST_TIME + LARGE_CASE_LIMIT.mul_f64(size as f64 / largest as f64);
    sizes.into_iter().filter(|&size| size >= SMALL / 4).map(move |size| (size, time(size)))
}

impl ReferenceSpeed {
    /// Times the reference on ever larger cases. Limits on CPU time decide, so a busy machine gives the same result.
    pub fn measure(evaluator: &Evaluator<'_>, format: &Format, deadline: Option<Instant>) -> Result<Self> {
        let recipe = format.plain_recipe();
        let mut answered = None;
        let mut is_quick = true;
        for (size, time) in steps(format.largest_size()) {
            let Some(input) = recipe.expand(size) else { continue };
            let Some(case) = evaluator.problem.accept(input)? else { continue };
            let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let answers = |time| Result::Ok(!is_late() && evaluator.try_answer(&case, time)?.is_some());
            is_quick = is_quick && answers(time.min(QUICK_TIME))?;
            if !is_quick && (time <= QUICK_TIME || !answers(time)?) {
                return Ok(Self { answers: Some(answered.unwrap_or(size / 8)), ..Self::default() });
            }
            answered = Some(size);
        }
        let answers = answered.map(|_| format.largest_size());
        Ok(Self { answers, is_quick: is_quick && answers.is_some(), ..Self::default() })
    }

    /// Learns from a case of this size.
    pub fn note(&mut self, size: u64, was_answered: bool) {
        if was_answered {
            self.answers = self.answers.max(Some(size.min(self.ceiling)));
        } else {
            self.ceiling = self.ceiling.min(size / 2);
            self.answers = Some(self.answers.unwrap_or(0).min(self.ceiling));
        }
    }

    pub fn can_answer(&self, size: u64) -> bool {
        self.answers.is_some_and(|answers| size <= answers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_unanswered_case_halves_the_size_for_good() {
        let mut speed = ReferenceSpeed::default();
        speed.note(1000, true);
        assert!(speed.can_answer(1000) && !speed.can_answer(1001));
        speed.note(800, false);
        speed.note(900, true);
        assert!(speed.can_answer(400) && !speed.can_answer(401));
    }
}
