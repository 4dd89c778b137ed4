//! The strategy that looks past a format guessed from samples, which seldom show a statement's limits. A wrong answer
//! out there is most often an overflow, but the input may be invalid, so it leaves the search undecided.

use super::candidate::{Candidate, Expected, Origin, Proposal, Runs};
use super::context::Context;
use super::extremes::{ByAnswer, LARGEST};
use super::strategy::{Fate, Generation, Strategy};
use super::tuning::{BEYOND_SHARE, CASES_BEFORE_BEYOND, REFERENCE_LIMIT, TIME_BEFORE_BEYOND};
use crate::format::mutate::Spread;
use crate::infer::guess::Stretch;
use crate::problem::Author;
use crate::puzzle::Case;
use crate::{Result, Rng};

/// What is stretched, and the size of its cases. After a case that takes too long, that stretch gets no more.
const STAGES: [(Stretch, u64); 9] = [
    (Stretch::Values, 3),
    (Stretch::Values, 12),
    (Stretch::Values, 100),
    (Stretch::LongValues, 3),
    (Stretch::Zero, 3),
    (Stretch::Counts, 3000),
    (Stretch::Both, 3000),
    (Stretch::Counts, 200_000),
    (Stretch::Both, 200_000),
];
const SPREADS: [Spread; 5] = [Spread::Top(3), Spread::Uniform, Spread::Ends, Spread::AnyMagnitude, Spread::Notable];
const SPREADS_NEAR_ZERO: [Spread; 5] = [Spread::Near(0), Spread::Near(1), Spread::Near(2), Spread::Ends, Spread::Ends];
/// How many shapes with the largest answers a stage with large counts tries, beside the plain one.
const SHAPES: usize = 3;

pub(super) struct Beyond {
    /// The last comes first.
    stages: Vec<(Stretch, u64)>,
    /// What the current stage has yet to try, the last first. A large case goes alone, as it may be too slow.
    waiting: Vec<Case>,
    stretch: Stretch,
    rng: Rng,
}

impl Beyond {
    pub fn new(context: &Context<'_>) -> Option<Self> {
        let inputs = &context.problem.inputs;
        let reading = inputs.statement.as_ref().and_then(|statement| statement.reading.as_ref());
        let has_read_bounds = reading.is_some_and(|reading| reading.has_upper_bounds);
        let is_from_samples = !inputs.validity(Author::Harness).is_known() && inputs.generator.is_none();
        (is_from_samples && !has_read_bounds && context.checks_answers()).then(|| Self {
            stages: STAGES.into_iter().rev().collect(),
            waiting: Vec::new(),
            stretch: Stretch::Values,
            rng: Rng::new("beyond", context.options.seed, 0),
        })
    }
}

impl Strategy<'_> for Beyond {
    fn share(&self, context: &Context<'_>) -> u32 {
        let is_due = context.tried >= CASES_BEFORE_BEYOND || context.has_spent(TIME_BEFORE_BEYOND);
        if is_due { BEYOND_SHARE } else { 0 }
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Generation>> {
        let mut generation = Generation::default();
        if self.waiting.is_empty() {
            let (Some((stretch, size)), Some(guess)) = (self.stages.pop(), context.problem.guess()?) else {
                return Ok(None);
            };
            let Some(format) = guess.stretched(stretch) else { return Ok(Some(generation)) };
            self.stretch = stretch;
            if matches!(stretch, Stretch::Values | Stretch::LongValues | Stretch::Zero) {
                let spreads = if stretch == Stretch::Zero { SPREADS_NEAR_ZERO } else { SPREADS };
                let sample = |spread| format.sample(size, spread, &context.dictionary, &mut self.rng);
                self.waiting =
                    spreads.into_iter().filter_map(sample).map(|sample| sample.into_input().into()).collect();
            } else {
                let mut chooser = ByAnswer::of(context, Some(&format), "beyond");
                let mut chosen = Vec::from_iter(chooser.take_classic());
                for _ in 0..2 {
                    generation.effort += chooser.score_more(context)?;
                }
                chosen.extend((0..SHAPES).filter_map(|_| chooser.take_best(LARGEST)));
                for family in chosen {
                    self.waiting.extend(chooser.families.case(&family, size)?.map(|(case, _)| case));
                }
            }
            self.waiting.reverse();
        }
        let runs = Runs { expected: Expected::Within(REFERENCE_LIMIT), plain: true, ..Runs::default() };
        let candidate = |case| Candidate { input: Proposal::Valid(case), origin: Origin::Beyond, runs, tag: 0 };
        generation.candidates.extend(self.waiting.pop().map(candidate));
        Ok(Some(generation))
    }

    fn learn(&mut self, _: &Context<'_>, _: usize, fate: Fate<'_>) {
        let Fate::Ran(trial) = fate else { return };
        if trial.verdict().is_failure() {
            self.waiting.clear();
            self.stages.clear();
        } else if trial.cost >= REFERENCE_LIMIT {
            self.waiting.clear();
            self.stages.retain(|&(stretch, _)| stretch != self.stretch && stretch != Stretch::Both);
        }
    }
}
