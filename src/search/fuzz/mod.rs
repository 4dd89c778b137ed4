//! The strategy that looks for wrong answers.

use super::strategy::{Candidate, Context, Expected, Proposal, Runs, Strategy};
use super::trial::PATIENCE;
use super::{Note, Origin, Searched, Trial};
use crate::{Draw, Result, pipeline};

pub(super) struct Fuzzer {
    drawn: u64,
    repeats_in_a_row: u64,
    largest: u64,
    was_held_back: bool,
}

impl Fuzzer {
    pub fn new(_: &Context<'_>) -> Self {
        Self { drawn: 0, repeats_in_a_row: 0, largest: 1 << 12, was_held_back: false }
    }
}

impl Strategy for Fuzzer {
    fn share(&self, _: &Context<'_>) -> u32 {
        7
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Vec<Candidate>>> {
        if self.repeats_in_a_row > 2000 {
            return Ok(None);
        }
        let (problem, numbers) = (context.problem, self.drawn..self.drawn + 8);
        self.drawn = numbers.end;
        let draw = |number: u64| {
            let profile = problem.profiles()[number as usize % problem.profiles().len()].name;
            let size = if number < 48 { 1 + number / 6 } else { 8 << (number / 8 % 10) }.min(self.largest);
            let case =
                problem.generate(&Draw { size: Some(size), ..Draw::new(profile, context.options.seed, number + 1) })?;
            let expected = if number == 0 { Expected::Required } else { Expected::Within(PATIENCE) };
            let runs = Runs { expected, plain: true, ..Runs::default() };
            Ok(Candidate { input: Proposal::Valid(case), origin: Origin::Generated, runs, tag: size as usize })
        };
        pipeline::map(numbers, draw).map(Some)
    }

    fn learn(&mut self, _: &Context<'_>, size: usize, trial: Option<&Trial>) {
        self.repeats_in_a_row = if trial.is_some() { 0 } else { self.repeats_in_a_row + 1 };
        if trial.is_some_and(|trial| trial.is_too_slow_for_reference) {
            (self.largest, self.was_held_back) = (self.largest.min(size as u64 / 2).max(4), true);
        }
    }

    fn report(&mut self, _: &Context<'_>, searched: &mut Searched) {
        searched.notes.extend(std::mem::take(&mut self.was_held_back).then_some(Note::SlowReference(Vec::new())));
    }
}
