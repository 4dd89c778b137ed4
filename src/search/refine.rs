//! Turns a failure into something to act on: a small case, and the mistake behind it.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::search::first_in_order;
use super::{Plan, Referee, Subject, Trial};
use crate::error::Kind;
use crate::judge::Verdict;
use crate::mistakes::naming::{Reply, identify};
use crate::mistakes::{Catalogue, Mistake, NO_GAME};
use crate::{Answer, Attempt, Error, Puzzle, Result, interrupt};

/// How long a program is asked further cases once a mistake is already confirmed.
const CROSS_EXAMINATION: Duration = Duration::from_millis(1500);

pub(crate) struct Refined<'a, C> {
    pub trial: Trial<C>,
    pub mistake: Option<&'a Mistake>,
    /// Whether the program was compared with the modelled mistakes to the end.
    pub was_examined: bool,
    pub was_shrunk: bool,
    /// Whether shrinking ran out of time or was interrupted.
    pub was_cut_short: bool,
    /// The first failure of the harness or the puzzle's own programs along the way.
    pub trouble: Option<Error>,
}

/// Names and shrinks the failure at this position of the plan. No error loses the failure.
pub(crate) fn refine<'a, P: Puzzle>(
    plan: &Plan<'a, P>,
    subject: &Subject<'_, P::Case>,
    (position, trial): (u64, Trial<P::Case>),
    shrink_time: Duration,
    jobs: usize,
) -> Refined<'a, P::Case> {
    let referee = plan.referee;
    let mut refined =
        Refined { trial, mistake: None, was_examined: false, was_shrunk: false, was_cut_short: false, trouble: None };
    if let Some(catalogue) = referee.puzzle.extras().mistakes().filter(|_| refined.trial.verdict == Verdict::Wa) {
        let passed = plan.fixed_before(position).map(|case| (case, catalogue.right_answer(case).into()));
        let named = name(referee, catalogue, subject, &refined.trial, passed, jobs).and_then(|mistake| match mistake {
            Some(mistake) if shrink_time.is_zero() => Ok(Some(mistake)),
            Some(mistake) => Ok(refined.shrink_by_model(referee, catalogue, subject, mistake)?.then_some(mistake)),
            None => Ok(None),
        });
        match named {
            Ok(mistake) => {
                (refined.mistake, refined.was_examined) = (mistake.map(|at| &catalogue.mistakes()[at]), true)
            }
            Err(error) => refined.note(error),
        }
    }
    if refined.mistake.is_none() && !shrink_time.is_zero() {
        refined.shrink(referee, subject, shrink_time);
    }
    refined
}

fn reply<C>(trial: &Trial<C>) -> Reply {
    match (trial.verdict, trial.output.as_ref().and_then(Answer::as_integer)) {
        (Verdict::Tle | Verdict::Mle, _) => Reply::Unknown,
        (_, Some(value)) => Reply::Printed(value),
        (_, None) => Reply::Failed,
    }
}

/// `passed` holds cases that the program is known to answer rightly, and those answers.
fn name<'c, P: Puzzle>(
    referee: &Referee<'_, P>,
    catalogue: &dyn Catalogue<P::Case>,
    subject: &Subject<'_, P::Case>,
    failure: &Trial<P::Case>,
    passed: impl Iterator<Item = (&'c P::Case, i64)>,
    jobs: usize,
) -> Result<Option<usize>> {
    let mut known = vec![(failure.case.clone(), reply(failure))];
    known.extend(passed.take(200).map(|(case, answer)| (case.clone(), Reply::Printed(answer))));
    let heard: FxHashMap<_, _> = known.iter().map(|(case, reply)| (referee.input(case), *reply)).collect();
    identify(catalogue, &known, CROSS_EXAMINATION, &mut |cases| {
        let replies: Vec<_> = cases.iter().map(|_| OnceLock::new()).collect();
        let ask = |case: &P::Case| match heard.get(&referee.input(case)) {
            Some(&reply) => Ok(reply),
            None => interrupt::check().and_then(|()| referee.try_case(subject, case)).map(|trial| reply(&trial)),
        };
        let ask_next = |position: u64| match cases.get(position as usize) {
            Some(case) => ask(case).map(|reply| replies[position as usize].set(reply)).err().map(Err),
            None => Some(Ok(())),
        };
        first_in_order(jobs.min(cases.len()), ask_next).1?;
        Ok(replies.into_iter().filter_map(OnceLock::into_inner).collect())
    })
}

impl<C: Clone> Refined<'_, C> {
    fn note(&mut self, error: Error) {
        if error.kind() != Kind::Interrupted {
            self.trouble.get_or_insert(error);
        }
    }

    /// Shrinks against the mistake's model, which answers in microseconds, and then asks the
    /// program once. Says whether it still agrees with the model.
    fn shrink_by_model<P: Puzzle<Case = C>>(
        &mut self,
        referee: &Referee<'_, P>,
        catalogue: &dyn Catalogue<C>,
        subject: &Subject<'_, C>,
        mistake: usize,
    ) -> Result<bool> {
        let shrunk = referee.puzzle.shrink(self.trial.case.clone(), &mut |case| {
            let is_right = [catalogue.right_answer(case), NO_GAME].contains(&catalogue.answer(mistake, case));
            if is_right { Attempt::Passes } else { Attempt::StillFails }
        });
        if referee.input(&shrunk) == referee.input(&self.trial.case) {
            return Ok(true);
        }
        let trial = referee.try_case(subject, &shrunk)?;
        let agrees = reply(&trial) == Reply::Printed(catalogue.answer(mistake, &shrunk).into());
        if trial.verdict == self.trial.verdict {
            (self.trial, self.was_shrunk) = (trial, true);
        }
        Ok(agrees)
    }

    /// The result is the last case that was seen to fail, whatever the puzzle's shrinker returns.
    fn shrink<P: Puzzle<Case = C>>(&mut self, referee: &Referee<'_, P>, subject: &Subject<'_, C>, time: Duration) {
        let started = Instant::now();
        referee.puzzle.shrink(self.trial.case.clone(), &mut |case| {
            if started.elapsed() >= time || interrupt::requested() {
                self.was_cut_short = true;
                return Attempt::Stop;
            }
            match referee.try_case(subject, case) {
                Ok(trial) if trial.verdict == self.trial.verdict => {
                    (self.trial, self.was_shrunk) = (trial, true);
                    return Attempt::StillFails;
                }
                Ok(_) => {}
                Err(error) if error.kind() == Kind::OverLimit => {}
                Err(error) => self.note(error),
            }
            Attempt::Passes
        });
        if let Some(error) = referee.puzzle.extras().shrink_fault() {
            self.note(error);
        }
    }
}
