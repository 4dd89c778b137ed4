//! A fast accepted program, which answers in place of a brute force once it has agreed with that.

use std::sync::OnceLock;
use std::time::Duration;

use super::{Effort, Evaluator, Solution};
use crate::error::Kind;
use crate::exec::{ProgramOptions, Target};
use crate::puzzle::Case;
use crate::{Answer, Draw, Error, Result, Verdict, pipeline};

/// It must give the brute force's answer on so many small cases.
const TRIAL_CASES: u64 = 24;
const FEWEST_AGREEMENTS: usize = 8;
const TRIAL_TIME: Duration = Duration::from_millis(250);

/// Answers stored tests, and looks for a deputy only once one of them is too large for the reference.
pub(crate) struct Answerer<'a> {
    evaluator: Evaluator<'a>,
    deputy: OnceLock<Result<Option<Solution<'a>>>>,
}

impl<'a> Answerer<'a> {
    pub fn new(evaluator: Evaluator<'a>) -> Self {
        Self { evaluator, deputy: OnceLock::new() }
    }

    pub fn answer(&self, case: &Case) -> Result<Option<Answer>> {
        self.evaluator.answer(case, None).or_else(|error| self.in_place_of(error, case).map(Some))
    }

    /// The deputy's answer to a case on which the reference has passed a limit, or else that `error`.
    pub fn in_place_of(&self, error: Error, case: &Case) -> Result<Answer> {
        let Some(reference) = self.evaluator.problem.reference_tool().filter(|_| error.kind() == Kind::OverLimit)
        else {
            return Err(error);
        };
        let options = ProgramOptions { toolchain: reference.toolchain.clone(), ..ProgramOptions::default() };
        let Ok(Some(deputy)) = self.deputy.get_or_init(|| self.evaluator.find_deputy(&options, None)) else {
            return Err(error);
        };
        self.evaluator.run(deputy, case, Effort::FULL)?.output.ok_or(error)
    }
}

impl<'a> Evaluator<'a> {
    /// The accepted program in the fastest language, other than `tested`, if it agrees with the reference. There is
    /// none where the reference is itself an accepted solution.
    pub fn find_deputy(&self, options: &ProgramOptions, tested: Option<&Target>) -> Result<Option<Solution<'a>>> {
        let (Some(reference), Some(_)) = (self.problem.reference_tool(), self.reference) else { return Ok(None) };
        let submissions = self.problem.material.submissions.iter();
        let mut accepted =
            Vec::from_iter(submissions.filter(|submission| submission.expected.verdicts == [Verdict::Ac]));
        let reference = Target::File(reference.path.clone());
        if self.problem.interactor().is_some() || accepted.iter().any(|other| other.is_at(&reference)) {
            return Ok(None);
        }
        accepted.retain(|other| tested.is_none_or(|tested| !other.is_at(tested)));
        let slowness = |target: &Target| {
            target.language().map(|language| language.allowance(self.problem.limits.base, false).time)
        };
        let Some(fastest) = accepted.into_iter().min_by_key(|other| slowness(&other.target)) else { return Ok(None) };
        // The user's limits are for the program under test.
        let options = ProgramOptions { time_limit: None, memory_limit: None, ..options.clone() };
        let deputy = Solution::build(self.problem, &fastest.target, &options)?;
        Ok((deputy.compile_error().is_none() && self.agrees_with(&deputy)?).then_some(deputy))
    }

    fn agrees_with(&self, deputy: &Solution<'_>) -> Result<bool> {
        let profile = self.problem.profile(None)?;
        let verdicts = pipeline::map(1..=TRIAL_CASES, |index| {
            let case = self.problem.generate(&Draw { size: Some(2 + index / 4), ..Draw::new(profile, 0, index) })?;
            let Some(answer) = self.try_answer(&case, TRIAL_TIME)? else { return Ok(None) };
            Ok(Some(self.judge(deputy, &case, Some(&answer), Effort::SCREEN)?.verdict))
        })?;
        let verdicts = Vec::from_iter(verdicts.into_iter().flatten());
        Ok(verdicts.len() >= FEWEST_AGREEMENTS && verdicts.iter().all(|&verdict| verdict == Verdict::Ac))
    }
}
