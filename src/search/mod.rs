//! Looks for a case that a solution fails, and makes the finding small and clear.
//!
//! The search goes in generations. A [`Strategy`] proposes one from the seed and what it has learned, the cases are
//! tried in parallel, and the results are taken in order, so `-j` cannot change the outcome.

mod api;
mod attempt;
mod beyond;
mod candidate;
pub(crate) mod chooser;
mod constants;
mod context;
mod explain;
mod extremes;
mod failures;
pub(crate) mod family;
mod forecast;
mod fuzz;
mod instruments;
mod minimize;
pub(crate) mod naming;
mod pace;
mod replays;
mod schedule;
mod seeds;
mod seen;
pub(crate) mod speed;
mod strategy;
#[cfg(test)]
mod tests;
mod trial;
mod tuning;
mod undefined;
mod worst;

use std::time::{Duration, Instant};

pub use api::{Counterexample, Stress, Stressed};
pub(crate) use candidate::Origin;
pub(crate) use explain::Explanation;
pub(crate) use forecast::Forecast;
pub(crate) use fuzz::kind_of;
pub(crate) use minimize::Minimized;
pub(crate) use trial::Trial;
pub(crate) use undefined::{Harm, Warning, Warnings};
pub(crate) use worst::{Recursion, WorstCase};

use self::context::Context;
use self::instruments::Instruments;
use self::schedule::Schedule;
use self::strategy::Strategy;
use crate::corpus::{Entry, Item};
use crate::judge::{Evaluator, LeftOut, Solution};
use crate::problem::{Author, Role, Tool};
use crate::puzzle::{Assumption, Case, Ruling};
use crate::{Answer, Error, Result, Verdict, pipeline};

/// Cases are far from the limits if one there would be this many times as long.
const FAR_FROM_LIMITS: usize = 20;
pub(crate) const USUAL_TIME: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    pub seed: u64,
    /// How many different inputs to try, and for how long. With neither, [`USUAL_TIME`].
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    /// Failures with another verdict are passed over.
    pub only: Option<Verdict>,
    /// Counterexamples of earlier searches, which may belong to other problems.
    pub saved: Vec<Entry>,
    /// The user's own cases. If there are none, the problem's stored tests stand in.
    pub corpus: Vec<Item>,
    /// `None` for the usual time, and zero to leave a finding as it is.
    pub shrink_time: Option<Duration>,
    /// How long after the end of `time` shrinking must be over, where one budget is for both.
    pub shrink_overrun: Option<Duration>,
    /// Whether the user has asked for answers to go unchecked.
    pub no_reference: bool,
    /// Where a search is one step of longer work: when it must be over, builds included. It then only finds.
    pub hard_deadline: Option<Instant>,
}

impl Options {
    pub fn seeks(&self, verdict: Verdict) -> bool {
        verdict.is_failure() && self.only.is_none_or(|only| only == verdict)
    }

    /// Whether the whole budget is for time or memory.
    pub fn seeks_only_cost(&self) -> bool {
        matches!(self.only, Some(Verdict::Tle | Verdict::Mle))
    }
}

/// What a search tells whoever is watching it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Event<'a> {
    Building,
    /// With the number of cases so far.
    Tried(u64),
    /// Each trial, in order. Early cases come a second time, with what the probes saw.
    Ran(&'a Trial),
    Shrinking,
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// Why a search ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum StopReason {
    Found,
    #[default]
    BudgetSpent,
    /// Every valid input was tried.
    Exhausted,
    /// No new input comes any more, though there may be some.
    RanDry,
    Interrupted,
}

/// Something about a search that its user should know.
#[derive(Debug, Clone)]
pub(crate) enum Note {
    /// A sample that the problem itself does not accept.
    InvalidSample(Error),
    /// The same of one of its stored tests.
    InvalidTest(Error),
    /// Failures on guessed cases that the reference could not answer either, so that they may be invalid.
    Doubted { failures: u64, first: Verdict },
    /// The reference was too slow beyond these values of these variables; none are given if no variable explains it.
    SlowReference(Vec<(String, u64)>),
    /// How many of the inputs that were made were valid.
    FewValid { accepted: u64, made: u64 },
    /// How many failures had another verdict than the one sought.
    PassedOver(u64),
    /// The time ran out during a case, which had then run for this long.
    Unfinished(Duration),
}

/// A wrong answer on an input that the guessed format does not allow.
#[derive(Debug, Clone)]
pub(crate) struct Suspicion {
    pub case: Case,
    pub expected: Answer,
    pub got: Option<Answer>,
}

/// A failure, and all that was found out about it.
pub(crate) struct Finding {
    /// Where the case came from, before it was shrunk.
    pub origin: Origin,
    /// Its place among the cases that were tried, from 1.
    pub number: u64,
    pub minimized: Minimized,
    pub explanation: Explanation,
}

#[derive(Default)]
pub(crate) struct Searched {
    pub ending: StopReason,
    /// How many different inputs of each origin were tried, a failing one included.
    pub tried: Vec<(Origin, u64)>,
    /// On how many of them the answer was checked.
    pub checked: u64,
    /// The same, less those that came with their answers.
    pub newly_checked: u64,
    /// How many outputs a checker could not judge for want of an answer.
    beyond_checker: u64,
    /// Of all cases and of the large ones: how many the solution ran, and how many to their end.
    runs: [(u64, u64); 2],
    /// Without the time for builds and for shrinking.
    pub took: Duration,
    pub finding: Option<Finding>,
    pub warnings: Warnings,
    /// With no finding: a wrong answer past the bounds of a guessed format.
    pub suspicion: Option<Suspicion>,
    pub notes: Vec<Note>,
    /// Whether the time ran out during a run that looked like a hang.
    pub was_hang_cut_off: bool,
    /// The bytes of the longest input that was tried.
    longest_case: usize,
    /// With no finding: the solution's lines that never ran, and how many it has, if a probe could tell.
    pub unreached: Option<(Vec<u32>, usize)>,
    /// The costliest case at the limits, unless something else was found.
    pub worst: Option<WorstCase>,
    /// Where the time limit would be reached, if that was sought and the bounds are not known.
    pub forecast: Option<Forecast>,
    pub left_out: LeftOut,
    /// What keeps a search with no finding from being a pass.
    assumptions: Vec<Assumption>,
}

impl Searched {
    pub fn cases(&self) -> u64 {
        self.tried.iter().map(|&(_, cases)| cases).sum()
    }

    /// The first failure on a guessed case that the reference could not answer either.
    pub fn doubted_verdict(&self) -> Option<Verdict> {
        self.notes.iter().find_map(|note| if let Note::Doubted { first, .. } = note { Some(*first) } else { None })
    }

    pub fn ruling(&self) -> Ruling {
        match self.finding.as_ref().map(|finding| finding.minimized.outcome.assumption) {
            Some(assumption) => Ruling::new(assumption.is_none(), assumption),
            None => Ruling::new(false, self.assumptions.iter().copied()),
        }
    }
}

/// Searches until a case fails or the budget is spent. A failure of the problem's own programs is an error.
pub(crate) fn search(
    evaluator: &Evaluator<'_>,
    solution: &Solution<'_>,
    options: &Options,
    observer: Observer<'_>,
) -> Result<Searched> {
    observer(Event::Building);
    if options.seeks(Verdict::Wa) {
        evaluator.prepare()?;
    } else {
        let tools = evaluator.problem.tools().filter(|tool| !matches!(tool.role, Role::Reference | Role::Checker));
        pipeline::map(Vec::from_iter(tools), Tool::prepare)?;
    }
    solution.prepare()?;
    let needs_deputy = evaluator.deputy.is_none() && options.seeks(Verdict::Wa) && options.hard_deadline.is_none();
    let deputy = if needs_deputy { evaluator.find_deputy(&solution.options, solution.target.as_ref())? } else { None };
    let evaluator = &Evaluator { deputy: deputy.as_ref().or(evaluator.deputy), ..*evaluator };
    let mut schedule = Schedule::new(Context::new(evaluator, solution, options), observer);
    let seeds = seeds::Seeds::gather(evaluator, options, &mut schedule.searched.notes, &schedule.context.left_out)?;
    let mut strategies: Vec<Box<dyn Strategy<'_>>> = vec![Box::new(fuzz::Fuzzer::new(&schedule.context))];
    if let Some(climber) = worst::Climber::new(&schedule.context) {
        strategies.push(Box::new(climber));
    }
    if let Some(extremes) = extremes::Extremes::new(&schedule.context) {
        strategies.push(Box::new(extremes));
    }
    if let Some(beyond) = beyond::Beyond::new(&schedule.context) {
        strategies.push(Box::new(beyond));
    }
    let failure = schedule.run(seeds, strategies)?;
    let Schedule { mut context, mut searched, .. } = schedule;
    if let Some((number, trial)) = failure {
        observer(Event::Shrinking);
        let origin = trial.origin;
        let minimized = minimize::minimize(&context, trial);
        // Shrinking may show that it needed no stretching after all.
        let is_beyond = origin == Origin::Beyond
            && context.problem.guess()?.is_some_and(|guess| guess.around(&minimized.case.text()).is_none());
        match &minimized.expected {
            Some(expected) if is_beyond => {
                let (case, expected) = (minimized.case.clone(), expected.clone());
                searched.suspicion = Some(Suspicion { case, expected, got: minimized.outcome.output });
            }
            _ => {
                let explanation = explain::explain(&mut context, &minimized);
                searched.finding = Some(Finding { origin, number, minimized, explanation });
            }
        }
    }
    if searched.finding.is_none() {
        conclude_without_finding(&context, &mut searched)?;
    }
    searched.left_out = context.left_out;
    Ok(searched)
}

fn conclude_without_finding(context: &Context<'_>, searched: &mut Searched) -> Result<()> {
    if searched.ending == StopReason::Interrupted {
        return Ok(());
    } else if let Some(silence) = context.evaluator.silence() {
        return Err(Error::new(silence));
    }
    searched.unreached = context.instruments.as_ref().and_then(Instruments::unreached);
    searched.assumptions = assumptions(context, searched);
    let has_invalid_sample = searched.notes.iter().any(|note| matches!(note, Note::InvalidSample(_)));
    if has_invalid_sample && context.options.seeks(Verdict::Wa) && seeds::fails_an_invalid_sample(context)? {
        searched.assumptions.push(Assumption::RejectedSample);
    }
    if context.options.only == Some(Verdict::Tle) && searched.assumptions.contains(&Assumption::UnknownBounds) {
        searched.forecast = forecast::forecast(context)?;
    }
    Ok(())
}

/// What a search that found nothing has not been able to check.
fn assumptions(context: &Context<'_>, searched: &Searched) -> Vec<Assumption> {
    let Context { problem, options, .. } = context;
    let is_complete = searched.ending == StopReason::Exhausted && searched.checked == searched.cases();
    let wants_answers = options.seeks(Verdict::Wa) && !options.no_reference;
    let lacks_answers = wants_answers && searched.newly_checked == 0 && !is_complete;
    let lacks_bounds = !problem.inputs.validity(Author::Harness).is_known() && problem.inputs.generator.is_none();
    let may_be_harmed = searched.warnings.seen.iter().any(|warning| warning.harm == Harm::Possible);
    let [all, large] = searched.runs.map(|(ran, ended)| ran > 0 && ended == 0);
    let is_blocked = all || (large && options.seeks_only_cost());
    // A validator may have a rule that no large case of the format happens to keep.
    let is_far_from_limits = || {
        let format = context.format().filter(|_| !problem.inputs.validators.is_empty());
        let largest = format.and_then(|format| format.plain_recipe().expand(family::AT_LIMITS));
        largest.is_some_and(|input| input.as_str().len() > FAR_FROM_LIMITS * searched.longest_case)
    };
    let open = [
        (may_be_harmed && options.only.is_none(), Assumption::UndefinedBehaviour),
        (searched.suspicion.is_some() || searched.doubted_verdict().is_some(), Assumption::GuessedInput),
        (context.left_out.has(attempt::REFERENCE_FAILS_ON_STATEMENT), Assumption::ReferenceFailed),
        (searched.was_hang_cut_off, Assumption::Unfinished),
        (options.seeks_only_cost() && lacks_bounds, Assumption::UnknownBounds),
        (options.seeks_only_cost() && is_far_from_limits(), Assumption::NoLargeCase),
        (options.only.is_some() && is_blocked, Assumption::OtherFailures),
        (lacks_answers && context.evaluator.reference.is_none(), Assumption::Unchecked),
        (wants_answers && searched.beyond_checker > 0, Assumption::Unchecked),
        (lacks_answers, Assumption::TooShort),
    ];
    open.into_iter().filter_map(|(applies, assumption)| applies.then_some(assumption)).collect()
}
