//! The cases that run a second time: early ones once there are probes, and those that the reference had no time for.

use super::candidate::{Candidate, Expected, Origin, Proposal, Runs};
use super::context::Context;
use super::trial::{Trial, steps_in};
use super::tuning::REFERENCE_LIMIT;
use crate::Verdict;
use crate::exec::Detail;
use crate::judge::BRUTE_FORCE_BYTES;

/// So many early cases, of up to this size, give the fuzzer a corpus with coverage to start from.
const EARLY_CASES: usize = 48;
const EARLY_BYTES: usize = 20_000;
/// Only a small domain can be exhausted, and its cases are short. More than this many would take too long to answer.
const MOST_UNANSWERED: usize = 4096;
const UNANSWERED_BYTES: usize = 256;

/// Each candidate's tag is its case's number.
#[derive(Default)]
pub(super) struct Replays {
    early: Vec<Candidate>,
    unanswered: Vec<Candidate>,
    /// How many cases still lack an answer, kept or not.
    pub lacking_answers: u64,
}

impl Replays {
    /// Takes the case that has just been counted.
    pub fn consider(&mut self, context: &Context<'_>, trial: &Trial) {
        let bytes = trial.case.bytes().len();
        let again = |origin, runs| Candidate {
            input: Proposal::Valid(trial.case.clone()),
            origin,
            runs,
            tag: context.tried as usize,
        };
        if trial.verdict() == Verdict::Ref && context.checks_answers() {
            self.lacking_answers += 1;
            if self.unanswered.len() < MOST_UNANSWERED && bytes <= UNANSWERED_BYTES {
                let runs = Runs { expected: Expected::Within(2 * REFERENCE_LIMIT), plain: true, ..Runs::default() };
                self.unanswered.push(again(Origin::Listed, runs));
            }
        }
        let is_quick = bytes <= EARLY_BYTES && trial.cost < REFERENCE_LIMIT / 2;
        if context.is_instrumented() || !is_quick || trial.origin == Origin::Beyond || trial.verdict().is_failure() {
            return;
        }
        // Once the room is full, later cases take turns in its second half, as they are more varied.
        if self.early.len() == EARLY_CASES {
            self.early.remove(EARLY_CASES / 2);
        }
        let expected = match &trial.expected {
            Some(answer) if !context.checks_answers() => Expected::Stored(answer.clone()),
            _ => Expected::Probed(REFERENCE_LIMIT / 10),
        };
        let runs = Runs { expected, plain: context.evaluator.reference.is_none(), sanitized: true, ..Runs::default() };
        self.early.push(again(trial.origin, runs));
    }

    /// The early cases, for the instruments that have just been built.
    pub fn take_early(&mut self, context: &Context<'_>) -> Vec<Candidate> {
        let mut early = std::mem::take(&mut self.early);
        let is_reference_slow = context.speed.answers.is_some() && !context.speed.is_quick;
        if is_reference_slow || context.evaluator.deputy.is_some() {
            early.retain(|candidate| candidate.input.bytes().len() <= BRUTE_FORCE_BYTES);
        }
        for candidate in &mut early {
            candidate.runs.probe = context.probe().map(|probe| (Detail::Full, steps_in(probe, REFERENCE_LIMIT / 10)));
        }
        early
    }

    pub fn take_unanswered(&mut self) -> Vec<Candidate> {
        std::mem::take(&mut self.unanswered)
    }
}
