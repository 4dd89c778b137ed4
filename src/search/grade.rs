//! Says which mistakes and wrong programs a set of cases catches, and finds inputs for the rest.

use std::time::Duration;

use rayon::prelude::*;

use super::search::first_in_order;
use super::{Budget, End, Plan, Referee, Subject, Trial, refine, search};
use crate::corpus::Item;
use crate::judge::Verdict;
use crate::mistakes::{Catalogue, Exposure, Mistake, NO_GAME, Score, Standing, small_cover, suite};
use crate::{Answer, Puzzle, Result, interrupt};

/// `minimize` chooses among this many first cases, and the first to catch each wrong solver.
const SHORTLIST: usize = 200;

pub(crate) enum Catch<C> {
    /// By the case at this position first.
    Caught(usize, Trial<C>),
    /// With a case that would catch it.
    Missed(Trial<C>),
    /// No case was found to fail, so it may be right.
    Unexposed,
    /// The program does not compile.
    Unbuilt,
}

/// A mistake's position in the catalogue, the mistake, and how the cases do against it.
type Graded<'a, C> = (usize, &'a Mistake, Catch<C>);

/// A set of cases with their answers.
pub(crate) struct Grader<'a, P: Puzzle> {
    referee: &'a Referee<'a, P>,
    pub items: Vec<Item<P::Case>>,
    pub answers: Vec<Answer>,
    cases: Vec<P::Case>,
    jobs: usize,
}

impl<'a, P: Puzzle> Grader<'a, P> {
    /// A stored answer stands, unless the puzzle is built in and so can be checked at no cost.
    pub fn new(referee: &'a Referee<'a, P>, items: Vec<Item<P::Case>>, jobs: usize) -> Result<Self> {
        let is_built_in = referee.puzzle.extras().mistakes().is_some();
        let answer = |item: &Item<P::Case>| match &item.answer {
            Some(stored) if !is_built_in => Ok(stored.clone()),
            _ => interrupt::check()
                .and_then(|()| referee.expected(&item.case))
                .map_err(|error| error.within(format_args!("case {}", item.label))),
        };
        let answers = items.par_iter().map(answer).collect::<Result<_>>()?;
        let cases = items.iter().map(|item| item.case.clone()).collect();
        Ok(Self { referee, items, answers, cases, jobs })
    }

    /// The positions of the cases whose stored answer is not the right one.
    pub fn wrong_answers(&self) -> Vec<usize> {
        let is_wrong = |&at: &usize| self.items[at].answer.as_ref().is_some_and(|stored| *stored != self.answers[at]);
        (0..self.items.len()).filter(is_wrong).collect()
    }

    fn scores(&self) -> Vec<Score> {
        self.answers.iter().map(|answer| answer.as_integer().unwrap_or_default() as Score).collect()
    }

    /// Each modelled mistake that some input is known to expose.
    pub fn mistakes(&self) -> Result<Vec<Graded<'a, P::Case>>> {
        let Some(catalogue) = self.referee.puzzle.extras().mistakes() else { return Ok(Vec::new()) };
        let right = self.scores();
        let is_single = |&at: &usize| !matches!(catalogue.mistakes()[at].standing, Standing::Variant | Standing::Pair);
        let known: Vec<_> = (0..catalogue.mistakes().len()).filter(is_single).collect();
        let grade = |position: usize| {
            interrupt::check()?;
            let catch = match catalogue.first_exposing(position, &self.cases, &right) {
                Some(at) => Catch::Caught(at, model_trial(catalogue, position, &self.cases[at])),
                None => {
                    let mut trials = catalogue.suite().iter().map(|case| model_trial(catalogue, position, case));
                    trials.find(|trial| trial.verdict.is_failure()).map_or(Catch::Unexposed, Catch::Missed)
                }
            };
            Ok((position, &catalogue.mistakes()[position], catch))
        };
        let mut graded: Vec<_> = known.into_par_iter().with_max_len(1).map(grade).collect::<Result<_>>()?;
        graded.retain(|(_, _, catch)| !matches!(catch, Catch::Unexposed));
        Ok(graded)
    }

    /// Runs a program on the cases, and if it passes them all, hunts for one that it fails.
    pub fn program(&self, subject: &Subject<'_, P::Case>, seed: u64, time: Duration) -> Result<Catch<P::Case>> {
        let (position, failure) = first_in_order(self.jobs, |position| match position as usize {
            at if at < self.cases.len() => match self.judge(subject, at) {
                Ok(trial) if !trial.verdict.is_failure() => None,
                ended => Some(ended.map(Some)),
            },
            _ => Some(Ok(None)),
        });
        if let Some(trial) = failure? {
            return Ok(Catch::Caught(position as usize, trial));
        }
        let plan = Plan::new(self.referee, seed, Vec::new());
        let searched = search(&plan, subject, Budget { cases: None, time: Some(time), jobs: self.jobs }, &|| ());
        match searched.end {
            End::Failure(trial) => {
                let refined = refine(&plan, subject, (searched.passed, trial), time / 2, self.jobs);
                interrupt::check().map(|()| Catch::Missed(refined.trial))
            }
            End::Broken(error) => Err(error),
            End::Interrupted => Err(crate::Error::interrupted()),
            End::BudgetSpent => Ok(Catch::Unexposed),
        }
    }

    fn judge(&self, subject: &Subject<'_, P::Case>, position: usize) -> Result<Trial<P::Case>> {
        interrupt::check()?;
        let trial = self.referee.judge(subject, &self.cases[position], self.answers[position].clone());
        trial.map_err(|error| error.within(format_args!("case {}", self.items[position].label)))
    }

    /// The positions of a few cases that catch all of these mistakes and programs, each of which
    /// comes with the first case that catches it.
    pub fn minimize(
        &self,
        mistakes: &[(usize, usize)],
        programs: &[(Subject<'_, P::Case>, usize)],
    ) -> Result<Vec<usize>> {
        let first_catches = mistakes.iter().map(|pair| pair.1).chain(programs.iter().map(|pair| pair.1));
        let mut shortlist: Vec<_> = first_catches.chain(0..self.cases.len().min(SHORTLIST)).collect();
        shortlist.sort_unstable();
        shortlist.dedup();
        let mut exposures = Vec::<Exposure>::new();
        if let Some(catalogue) = self.referee.puzzle.extras().mistakes() {
            let scores = self.scores();
            let (cases, right): (Vec<_>, Vec<_>) =
                shortlist.iter().map(|&at| (self.cases[at].clone(), scores[at])).unzip();
            let expose = |&(mistake, _): &(usize, usize)| {
                interrupt::check().map(|()| suite::exposure(catalogue, mistake, &cases, &right))
            };
            exposures = mistakes.par_iter().map(expose).collect::<Result<_>>()?;
        }
        for &(ref subject, first) in programs {
            let fails = |&at: &usize| Ok(at == first || (at > first && self.judge(subject, at)?.verdict.is_failure()));
            exposures.push(shortlist.par_iter().map(fails).collect::<Result<Vec<_>>>()?.into_iter().collect());
        }
        Ok(small_cover(&exposures, shortlist.len()).into_iter().map(|at| shortlist[at]).collect())
    }
}

fn model_trial<C: Clone>(catalogue: &dyn Catalogue<C>, mistake: usize, case: &C) -> Trial<C> {
    let (right, given) = (catalogue.right_answer(case), catalogue.answer(mistake, case));
    Trial {
        case: case.clone(),
        expected: i64::from(right).into(),
        verdict: if given == right { Verdict::Ac } else { Verdict::Wa },
        output: (given != NO_GAME).then(|| i64::from(given).into()),
        detail: String::new(),
    }
}
