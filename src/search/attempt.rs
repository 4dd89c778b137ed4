//! Tries one candidate: the reference, the solution, and whichever of their other builds it asks for.

use std::time::{Duration, Instant};

use super::candidate::{Candidate, Expected, Origin, Proposal, Runs};
use super::context::Context;
use super::trial::{SLOW_RUN, Trial, recorded_steps_in};
use super::tuning::{LARGE_CASE_LIMIT, REFERENCE_LIMIT};
use crate::error::Kind;
use crate::exec::{Detail, Ending, Job};
use crate::judge::{Cause, Effort, Outcome, Solution};
use crate::problem::{Author, Checker, Validity};
use crate::puzzle::{Assumption, Case};
use crate::{Answer, Result, Verdict};

/// A run that is under way when the time is up may go on for this long.
const GRACE: Duration = Duration::from_millis(500);
const REFERENCE_FAILS_ON_GUESS: &str =
    "the reference failed on those guessed inputs, which suggests that they are invalid";
pub(super) const REFERENCE_FAILS_ON_STATEMENT: &str = "the reference failed on them, though the statement allows them";

pub(super) enum Tried {
    Ran(Box<Trial>),
    Invalid,
    /// The solution fails a guessed case that is too slow for the reference too.
    Doubted(Verdict),
    /// The time was up before the solution had ended.
    Unfinished(Duration),
}

impl Context<'_> {
    pub(super) fn try_candidate(&self, candidate: Candidate, deadline: Option<Instant>) -> Result<Tried> {
        let started = Instant::now();
        let is_stored_guess = matches!(&candidate.input, Proposal::Valid(case) if case.is_stored_guess);
        let is_given = match candidate.origin {
            _ if is_stored_guess => false,
            Origin::Corpus | Origin::Sample | Origin::Suite => true,
            Origin::Generated => {
                self.problem.inputs.generator.is_some() && matches!(candidate.input, Proposal::Valid(_))
            }
            _ => matches!(candidate.input, Proposal::Generated(_)),
        };
        let validity = self.problem.inputs.validity(if is_given { Author::User } else { Author::Harness });
        let case = match candidate.input {
            Proposal::Valid(case) | Proposal::Generated(case) => case,
            Proposal::Unchecked(input) => match self.problem.accept(input)? {
                Some(case) => case,
                None => return Ok(Tried::Invalid),
            },
        };
        let mut trial = Trial::new(case, candidate.origin, validity);
        let time_left = || deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()) + GRACE);
        let runs = &candidate.runs;
        trial.size = runs.size;
        match self.ask_reference(&mut trial, &runs.expected, time_left()) {
            // A reference that fails on a statement's case may know a rule that we missed.
            Err(error)
                if (validity == Validity::Guessed || (validity == Validity::Statement && !is_given))
                    && matches!(error.kind(), Kind::Crashed | Kind::OverLimit) =>
            {
                let reason = if validity.is_known() { REFERENCE_FAILS_ON_STATEMENT } else { REFERENCE_FAILS_ON_GUESS };
                self.left_out.add(reason, error);
                return Ok(Tried::Invalid);
            }
            asked => asked?,
        }
        if candidate.origin == Origin::Beyond {
            return self.try_beyond_guess(trial);
        } else if runs.plain {
            let effort = Effort { time: time_left(), ..Effort::FULL };
            let outcome = self.judge(self.solution, &mut trial, effort);
            let has_failed = outcome.as_ref().map_or(true, |outcome| outcome.verdict.is_failure());
            if let Some(answer) = trial.expected.as_ref().filter(|_| has_failed && !is_given)
                && self.evaluator.has_no_right_answer(&trial.case, answer)?
            {
                self.left_out.add("the checker rejects the reference's own answer, so they may be invalid", "");
                return Ok(Tried::Invalid);
            }
            let mut outcome = outcome?;
            // Whoever searches has seldom left a sample failing.
            if let (Origin::Sample, Verdict::Wa, Some(expected), Some(output)) =
                (candidate.origin, outcome.verdict, &trial.expected, &outcome.output)
                && self.problem.may_be_another_list(expected, output)
            {
                outcome.assumption.get_or_insert(Assumption::ManyAnswers);
            }
            let is_cut = |time: &Duration| self.solution.bounds().is_some_and(|bounds| *time < bounds.cpu);
            if let Some(time) = effort.time.filter(is_cut).filter(|_| outcome.verdict == Verdict::Tle) {
                return Ok(Tried::Unfinished(time));
            }
            trial.charge(Duration::from_nanos(outcome.cpu_ns.unwrap_or(0)));
            trial.outcome = Some(outcome);
        }
        if !trial.verdict().is_failure() {
            self.run_other_builds(&mut trial, runs, time_left())?;
        }
        if let Some(outcome) = &mut trial.outcome {
            outcome.set_validity(validity);
        }
        if validity == Validity::Guessed && trial.verdict().is_failure() && self.evaluator.reference.is_some() {
            match self.evaluator.answer_within(&trial.case, LARGE_CASE_LIMIT) {
                Ok(Some(_)) => {}
                Ok(None) => return Ok(Tried::Doubted(trial.verdict())),
                Err(error) if error.kind() == Kind::Crashed => {
                    self.left_out.add(REFERENCE_FAILS_ON_GUESS, error);
                    return Ok(Tried::Invalid);
                }
                Err(error) => return Err(error),
            }
        }
        trial.wall = started.elapsed();
        Ok(Tried::Ran(Box::new(trial)))
    }

    /// Only a wrong answer counts out there, as a right program may well crash or be slow on an invalid input.
    fn try_beyond_guess(&self, mut trial: Trial) -> Result<Tried> {
        if trial.expected.is_some() {
            let effort = Effort { time: Some(REFERENCE_LIMIT), ..Effort::SCREEN };
            let mut outcome = match self.evaluator.judge(self.solution, &trial.case, trial.expected.as_ref(), effort) {
                Ok(outcome) => outcome,
                Err(error) => {
                    self.left_out.add_error("the checker failed on those inputs past the guessed bounds", error)?;
                    return Ok(Tried::Invalid);
                }
            };
            trial.charge(Duration::from_nanos(outcome.cpu_ns.unwrap_or(0)));
            outcome.set_validity(trial.validity);
            trial.outcome = Some(outcome).filter(|outcome| matches!(outcome.verdict, Verdict::Ac | Verdict::Wa));
        }
        Ok(Tried::Ran(Box::new(trial)))
    }

    /// The answer of the reference's probe only screens: the plain reference decides that an output is wrong.
    fn judge(&self, build: &Solution<'_>, trial: &mut Trial, effort: Effort) -> Result<Outcome> {
        if !self.options.seeks(Verdict::Wa) {
            return self.evaluator.run(build, &trial.case, effort);
        }
        let outcome = self.evaluator.judge(build, &trial.case, trial.expected.as_ref(), effort)?;
        if trial.reference.is_some() && outcome.verdict == Verdict::Wa {
            let answer = self.evaluator.answer_within(&trial.case, Duration::MAX)?;
            if std::mem::replace(&mut trial.expected, answer) != trial.expected {
                return self.evaluator.judge(build, &trial.case, trial.expected.as_ref(), Effort::FULL);
            }
        }
        Ok(outcome)
    }

    /// Whether the reference, if there is one, answers a guessed case. One that it fails on is taken to be invalid.
    pub(super) fn reference_vouches_for(&self, case: &Case) -> Result<bool> {
        Ok(self.evaluator.reference.is_none() || self.evaluator.try_answer(case, LARGE_CASE_LIMIT)?.is_some())
    }

    /// Sets the expected answer.
    fn ask_reference(&self, trial: &mut Trial, expected: &Expected, time_left: Option<Duration>) -> Result<()> {
        let mut time = match expected {
            Expected::Stored(answer) => {
                trial.expected = self.options.seeks(Verdict::Wa).then(|| answer.clone());
                trial.is_answer_stored = true;
                return Ok(());
            }
            Expected::Required if self.checks_answers() => None,
            Expected::Within(time) | Expected::Probed(time) if self.checks_answers() => Some(*time),
            _ => return Ok(()),
        };
        let probe = self.instruments.as_ref().and_then(|instruments| instruments.reference.as_ref());
        if let (Expected::Probed(time), Some(probe), Some(reference)) =
            (expected, probe, &self.problem.judging.reference)
            && !self.evaluator.is_left_to_deputy(&trial.case)
        {
            let (files, cpu_limit) = (reference.named_files()?, Some(REFERENCE_LIMIT.max(*time * 4)));
            let observe =
                |job: Job| probe.observe(Job { cpu_limit, ..job }, Detail::Full, recorded_steps_in(probe, *time));
            let mut seen = files.with_job(&trial.case, observe)?;
            files.take_output(&mut seen.run);
            trial.charge_probe(probe, &seen);
            trial.is_too_slow_for_reference = seen.hit_step_limit || seen.run.ending.is_timeout();
            if trial.is_too_slow_for_reference && self.evaluator.deputy.is_none() {
                return Ok(());
            } else if std::mem::take(&mut trial.is_too_slow_for_reference) {
                // The deputy answers it.
            } else if seen.run.ending == Ending::Exited(0) && !seen.run.stdout.is_empty() {
                (trial.expected, trial.reference) = (Some(seen.run.stdout.clone().into()), Some(seen));
                return Ok(());
            }
        }
        if let Expected::Probed(_) = expected {
            // A clock is noisier than a count of steps, so it is given more room.
            time = time.map(|time| time.max(SLOW_RUN));
        }
        let started = Instant::now();
        match self.evaluator.answer(&trial.case, time.map(|time| time.min(time_left.unwrap_or(time)))) {
            Ok(answer) => trial.expected = answer,
            Err(error) if time.is_some() && error.kind() == Kind::OverLimit => trial.is_too_slow_for_reference = true,
            // A brute force often has no room for the largest cases.
            Err(error) if trial.origin == Origin::Large && error.kind() == Kind::Crashed => {
                self.left_out.add("the reference failed on those large ones; they ran with no answer", error);
                trial.is_too_slow_for_reference = true;
            }
            Err(error) => return Err(error),
        }
        let took = if trial.is_too_slow_for_reference { time.unwrap_or_default() } else { started.elapsed() / 2 };
        trial.charge(took);
        Ok(())
    }

    fn run_other_builds(&self, trial: &mut Trial, runs: &Runs, cpu_limit: Option<Duration>) -> Result<()> {
        let Some(instruments) = &self.instruments else { return Ok(()) };
        let mut other_output = None;
        if let (Some((detail, steps)), Some(probe)) = (runs.probe, &instruments.solution) {
            let mut seen =
                self.solution.with_job(&trial.case, |job| probe.observe(Job { cpu_limit, ..job }, detail, steps))?;
            self.solution.take_output(&mut seen.run);
            trial.charge_probe(probe, &seen);
            trial.solution = Some(seen);
        }
        if let Some(sanitized) = instruments.sanitized.as_ref().filter(|_| runs.sanitized) {
            let (mut run, warnings) =
                self.solution.with_job(&trial.case, |job| sanitized.run(Job { cpu_limit, ..job }))?;
            (0..4).for_each(|_| trial.charge(run.usage.cpu / 4));
            self.solution.take_output(&mut run);
            trial.warnings = warnings;
            other_output = (run.ending == Ending::Exited(0)).then(|| Answer::from(run.stdout));
        }
        let like_judge =
            if trial.warnings.is_empty() { None } else { instruments.like_judge(self.evaluator, self.solution)? };
        if let Some(like_judge) = like_judge {
            let outcome = self.judge(like_judge, trial, Effort::FULL)?;
            if outcome.verdict.is_failure() {
                (trial.outcome, trial.is_like_judge) = (Some(outcome), true);
                return Ok(());
            }
            other_output = outcome.output.filter(|output| Some(output) != trial.output()).or(other_output);
        }
        if instruments.sanitized.is_some() && self.evaluator.reference.is_none() && trial.expected.is_none() {
            let probed = trial.solution.as_ref().filter(|seen| seen.run.ending == Ending::Exited(0));
            let probed = probed.map(|seen| Answer::from(seen.run.stdout.clone()));
            other_output.iter().chain(&probed).try_for_each(|other| self.compare_builds(trial, other))?;
        }
        Ok(())
    }

    /// With no reference, a difference between two builds is the only sign of a wrong answer.
    fn compare_builds(&self, trial: &mut Trial, other: &Answer) -> Result<()> {
        let (Checker::Compare(_), Some(output)) = (&self.problem.judging.checker, trial.output()) else {
            return Ok(());
        };
        let judgement = self.problem.judge_output(&trial.case, other, output)?;
        // Builds may round reals differently.
        if !judgement.is_rejected() || judgement.assumption == Some(Assumption::Spelling) {
            return Ok(());
        }
        // A program that picks among answers at random differs even from itself.
        for _ in 0..3 {
            if self.evaluator.run(self.solution, &trial.case, Effort::SCREEN)?.output.as_ref() != Some(output) {
                return Ok(());
            }
        }
        if let Some(outcome) = &mut trial.outcome {
            outcome.blame(Cause::BuildsDisagree(judgement.message));
            outcome.assumption = judgement.assumption;
        }
        Ok(())
    }
}
