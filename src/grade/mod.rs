//! Says which mistakes and wrong programs a set of cases catches, and finds inputs for the rest.

mod api;
mod candidates;
mod choice;
mod cover;
pub(crate) mod coverage;
pub(crate) mod export;
mod features;
mod mutants;
mod packing;
pub(crate) mod programs;
pub(crate) mod strong;
pub(crate) mod suite;
mod survivors;
pub(crate) mod verify;

use std::time::Duration;

pub use api::{Grade, Graded};

use self::cover::{Exposure, small_cover};
use crate::corpus::Item;
use crate::error::Kind;
use crate::exec::{ProgramOptions, Target};
use crate::judge::{Answerer, Cause, Dispute, Effort, Evaluator, LeftOut, Outcome, Solution, Stored};
use crate::problem::Problem;
use crate::problem::mistakes::{Catalogue, Likelihood, Mistake, NO_GAME, Score};
use crate::puzzle::{Assumption, Case};
use crate::search::{self, StopReason, search};
use crate::{Answer, Error, Result, pipeline};

/// `minimize` chooses among this many first cases, and the first to catch each wrong solver.
const SHORTLIST: usize = 200;

/// A case on which something goes wrong.
pub(crate) struct Witness {
    pub case: Case,
    pub expected: Option<Answer>,
    pub outcome: Outcome,
}

pub(crate) enum Catch {
    /// By the case at this position first.
    Caught(usize, Witness),
    /// With a case that would catch it.
    Missed(Witness),
    /// No case was found to fail, so it may be right.
    Unexposed,
    /// With the compiler's words.
    Unbuilt(String),
}

/// What a test set should catch.
pub(crate) enum Subject<'a> {
    Program(Box<Solution<'a>>),
    /// With its position in the catalogue.
    Mistake(usize, &'a Mistake),
    /// With its line before and after the change, and the positions of the cases that are known to kill it.
    Mutant {
        family: &'static str,
        before: String,
        after: String,
        kills: Vec<usize>,
    },
}

/// One subject, and how the test set does against it.
pub(crate) struct Entry<'a> {
    pub name: String,
    pub subject: Subject<'a>,
    pub catch: Catch,
}

impl Entry<'_> {
    pub fn witness(&self) -> Option<&Witness> {
        if let Catch::Caught(_, witness) | Catch::Missed(witness) = &self.catch { Some(witness) } else { None }
    }

    pub fn is_caught(&self) -> bool {
        matches!(self.catch, Catch::Caught(..))
    }
}

/// How to search for a case that catches a missed program.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    pub seed: u64,
    pub time: Duration,
}

/// A set of cases with their answers.
pub(crate) struct Grader<'a> {
    pub evaluator: Evaluator<'a>,
    /// Each has its answer, unless there is no reference.
    pub items: Vec<Item>,
    /// The stored answers that a proven reference has replaced: the position, and what was stored.
    pub corrected: Vec<(usize, Answer)>,
    pub left_out: LeftOut,
}

impl<'a> Grader<'a> {
    /// Fails if the reference contradicts a stored answer or a sample, unless it is proven right.
    pub fn new(problem: &'a Problem<'a>, mut items: Vec<Item>) -> Result<Self> {
        let (evaluator, mut corrected) = (Evaluator::new(problem, None)?, Vec::new());
        let left_out = LeftOut::default();
        if problem.game.is_some() {
            for (at, Dispute { reference, .. }) in evaluator.disputes(&items, Stored::Tests)? {
                corrected.extend(items[at].answer.replace(reference).map(|stored| (at, stored)));
            }
        } else {
            let samples = pipeline::map(&problem.material.samples, |entry| match problem.load(entry) {
                Err(error) if error.kind() == Kind::InvalidCase => {
                    left_out.add_error("they are invalid samples", error).map(|()| None)
                }
                loaded => loaded.map(Some),
            })?;
            evaluator.refuse_disputes(&Vec::from_iter(samples.into_iter().flatten()), Stored::Samples)?;
            evaluator.refuse_disputes(&items, Stored::Tests)?;
        }
        let answerer = Answerer::new(evaluator);
        pipeline::map(items.iter_mut().filter(|item| item.answer.is_none()), |item| {
            let answer = answerer.answer(&item.case);
            item.answer = answer.map_err(|error| error.within(format_args!("case {}", item.label)))?;
            Ok(())
        })?;
        Ok(Self { evaluator, items, corrected, left_out })
    }

    fn cases_and_scores(&self, positions: impl Iterator<Item = usize>) -> (Vec<Case>, Vec<Score>) {
        let score = |item: &Item| item.answer.as_ref().and_then(Answer::as_integer).unwrap_or_default() as Score;
        positions.map(|at| (self.items[at].case.clone(), score(&self.items[at]))).unzip()
    }

    /// Each modelled mistake that some input is known to expose, the likeliest first.
    pub fn mistakes(&self) -> Result<Vec<Entry<'a>>> {
        let Some(catalogue) = self.evaluator.problem.mistakes() else { return Ok(Vec::new()) };
        let (cases, right) = self.cases_and_scores(0..self.items.len());
        let suite = catalogue.suite();
        let suite_right: Vec<_> = suite.iter().map(|case| catalogue.right_answer(case)).collect();
        let is_single =
            |(_, mistake): &(usize, &Mistake)| !matches!(mistake.likelihood, Likelihood::Variant | Likelihood::Pair);
        let grade = |(position, mistake): (usize, &'a Mistake)| {
            let catch = match catalogue.first_exposing(position, &cases, &right) {
                Some(at) => Some(Catch::Caught(at, model_witness(catalogue, position, &cases[at]))),
                None => catalogue
                    .first_exposing(position, suite, &suite_right)
                    .map(|at| Catch::Missed(model_witness(catalogue, position, &suite[at]))),
            };
            Ok(catch.map(|catch| Entry {
                name: mistake.name.clone(),
                subject: Subject::Mistake(position, mistake),
                catch,
            }))
        };
        Ok(pipeline::map(catalogue.mistakes().iter().enumerate().filter(is_single), grade)?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Few of the catalogue's cases that catch the modelled mistakes which these miss, each with the likeliest that it does.
    pub fn lacking(&self) -> Result<Vec<(Item, String)>> {
        let Some(catalogue) = self.evaluator.problem.mistakes() else { return Ok(Vec::new()) };
        let (cases, mut missed) = (catalogue.suite(), self.mistakes()?);
        missed.retain(|entry| !entry.is_caught());
        let right: Vec<_> = cases.iter().map(|case| catalogue.right_answer(case)).collect();
        let exposures = pipeline::map(&missed, |entry| match entry.subject {
            Subject::Mistake(mistake, _) => Ok(suite::exposure(catalogue, mistake, cases, &right)),
            _ => Ok(Exposure::from_iter([])),
        })?;
        let with_reason = |at: usize| {
            let names = missed.iter().zip(&exposures).filter(|(_, exposure)| exposure.contains(at));
            let names: Vec<&str> = names.map(|(entry, _)| entry.name.as_str()).take(3).collect();
            (
                candidates::item(cases[at].clone(), Some(i64::from(right[at]).into())),
                format!("exposes {}", names.join(" and ")),
            )
        };
        Ok(small_cover(&exposures, cases.len()).into_iter().map(with_reason).collect())
    }

    /// Runs a program on the cases, and if it passes them all, searches for one that it fails.
    pub fn program(
        &self,
        name: String,
        target: &Target,
        options: &ProgramOptions,
        budget: Budget,
    ) -> Result<Entry<'a>> {
        let solution = Solution::build(self.evaluator.problem, target, options)?;
        let catch = match solution.compile_error() {
            Some(words) => Catch::Unbuilt(words.to_owned()),
            None => match pipeline::find_first(0..self.items.len(), |at| self.catch(&solution, at))? {
                Some(caught) => caught,
                None => self.expose(&solution, budget)?,
            },
        };
        Ok(Entry { name, subject: Subject::Program(Box::new(solution)), catch })
    }

    fn catch(&self, solution: &Solution<'_>, at: usize) -> Result<Option<Catch>> {
        let Item { label, case, answer } = &self.items[at];
        let outcome = self.evaluator.judge(solution, case, answer.as_ref(), Effort::FULL);
        let outcome = outcome.map_err(|error| error.within(format_args!("case {label}")))?;
        let witness = |outcome| Witness { case: case.clone(), expected: answer.clone(), outcome };
        // A judge may well accept an output that is only spelled otherwise.
        let is_caught = outcome.verdict.is_failure() && outcome.assumption != Some(Assumption::Spelling);
        Ok(is_caught.then(|| Catch::Caught(at, witness(outcome))))
    }

    fn expose(&self, solution: &Solution<'_>, Budget { seed, time }: Budget) -> Result<Catch> {
        let options = search::Options {
            seed,
            time: Some(time),
            shrink_time: Some(time / 2),
            shrink_overrun: Some(time / 10),
            ..search::Options::default()
        };
        let searched = search(&self.evaluator, solution, &options, &|_| ())?;
        if searched.ending == StopReason::Interrupted || crate::interrupt::requested() {
            return Err(Error::interrupted());
        }
        Ok(searched.finding.map_or(Catch::Unexposed, |finding| {
            let search::Minimized { case, expected, outcome, .. } = finding.minimized;
            Catch::Missed(Witness { case, expected, outcome })
        }))
    }

    /// The positions of a few cases that catch all that the whole set does.
    pub fn minimize(&self, entries: &[Entry<'_>]) -> Result<Vec<usize>> {
        let caught = || {
            entries.iter().filter_map(|entry| {
                if let Catch::Caught(at, _) = entry.catch { Some((&entry.subject, at)) } else { None }
            })
        };
        let mut shortlist: Vec<_> = caught().map(|(_, at)| at).chain(0..self.items.len().min(SHORTLIST)).collect();
        shortlist.extend(
            caught()
                .flat_map(|(subject, _)| if let Subject::Mutant { kills, .. } = subject { &kills[..] } else { &[] }),
        );
        shortlist.sort_unstable();
        shortlist.dedup();
        let (cases, right) = self.cases_and_scores(shortlist.iter().copied());
        let exposure = |(subject, first): (&Subject<'_>, usize)| match (subject, self.evaluator.problem.mistakes()) {
            (Subject::Mistake(mistake, _), Some(catalogue)) => Ok(suite::exposure(catalogue, *mistake, &cases, &right)),
            (Subject::Mistake(..), None) => Ok(Exposure::from_iter([])),
            (Subject::Mutant { kills, .. }, _) => {
                Ok(shortlist.iter().map(|at| *at == first || kills.contains(at)).collect())
            }
            (Subject::Program(solution), _) => shortlist
                .iter()
                .map(|&at| Ok(at == first || (at > first && self.catch(solution, at)?.is_some())))
                .collect(),
        };
        let exposures = pipeline::map(caught(), exposure)?;
        Ok(small_cover(&exposures, shortlist.len()).into_iter().map(|at| shortlist[at]).collect())
    }
}

fn model_witness(catalogue: &dyn Catalogue<Case>, mistake: usize, case: &Case) -> Witness {
    let (right, given) = (catalogue.right_answer(case), catalogue.answer(mistake, case));
    let outcome = Outcome::unchecked((given != NO_GAME).then(|| i64::from(given).into()));
    let outcome = if given == right { outcome } else { outcome.because(Cause::Mismatch(format!("expected {right}"))) };
    Witness { case: case.clone(), expected: Some(i64::from(right).into()), outcome }
}
