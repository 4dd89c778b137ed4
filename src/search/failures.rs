//! Chooses the failure that a search reports. One that rests on an assumption may yet give way to a more certain one.

use super::Note;
use super::candidate::Origin;
use super::context::Context;
use super::trial::Trial;
use super::tuning::CASES_FOR_CERTAINTY;
use crate::Verdict;
use crate::puzzle::Assumption;

#[derive(Default)]
pub(super) struct Failures {
    /// The weightiest so far, with its number.
    pub kept: Option<(u64, Trial)>,
    /// The number of cases at which the search for a more certain one ends.
    pub last_chance: Option<u64>,
    /// The verdicts of those on guessed cases that the reference could not answer in time.
    pub doubted: Vec<Verdict>,
    pub not_sought: u64,
}

/// Whether this is a failure of the kind sought, and no more certain one can be hoped for.
pub(super) fn ends_search(context: &Context<'_>, trial: &Trial) -> bool {
    context.options.seeks(trial.verdict())
        && match trial.assumption() {
            Some(Assumption::GuessedInput) => {
                context.problem.inputs.generator.is_none() && trial.origin != Origin::Beyond
            }
            Some(Assumption::ManyAnswers | Assumption::CheckerCrashed | Assumption::ScorerCrashed) => false,
            _ => true,
        }
}

impl Failures {
    /// Keeps the trial if it is the weightiest failure so far. Says whether it ends the search.
    pub fn consider(&mut self, context: &mut Context<'_>, number: u64, trial: Trial) -> bool {
        // Another answer to a sample says more than one to a guess.
        let is_of_sample =
            |kept: &Trial| kept.origin == Origin::Sample && kept.assumption() == Some(Assumption::ManyAnswers);
        if !trial.validity.is_known() && self.kept.as_ref().is_some_and(|(_, kept)| is_of_sample(kept)) {
            return ends_search(context, &trial);
        } else if ends_search(context, &trial) {
            self.kept = Some((number, trial));
            return true;
        } else if !trial.outcome.as_ref().is_some_and(|outcome| context.options.seeks(outcome.verdict)) {
            return false;
        }
        let assumption = trial.assumption();
        if assumption != Some(Assumption::Spelling) {
            self.last_chance.get_or_insert(context.tried + CASES_FOR_CERTAINTY);
        }
        context.needs_known_validity |= assumption == Some(Assumption::GuessedInput) && trial.origin != Origin::Beyond;
        if self.kept.as_ref().is_none_or(|(_, kept)| assumption < kept.assumption()) {
            self.kept = Some((number, trial));
        }
        false
    }

    /// What the user should know of those that are not reported.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let doubted = self.doubted.first().map(|&first| Note::Doubted { failures: self.doubted.len() as u64, first });
        (self.not_sought > 0).then_some(Note::PassedOver(self.not_sought)).into_iter().chain(doubted)
    }
}
