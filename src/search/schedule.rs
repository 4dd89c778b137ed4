//! The search loop: shares the budget among strategies, and tries their generations.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::attempt::Tried;
use super::candidate::{Candidate, Origin};
use super::context::Context;
use super::failures::{Failures, ends_search};
use super::instruments::Instruments;
use super::pace::Pace;
use super::replays::Replays;
use super::seeds::Seeds;
use super::speed::{ReferenceSpeed, SMALL};
use super::strategy::{Fate, Generation, Strategy};
use super::trial::Trial;
use super::tuning::{
    CASES_BEFORE_PROBES, CASES_BEFORE_SCRIPT_PROBES, CASES_BEFORE_TIMING, ENOUGH_GENERATED_BYTES, SUSPICIOUS_RUN,
    TIME_FOR_PROBES, TIMING_SHARE, WIDENINGS,
};
use super::{Event, Note, Observer, Searched, StopReason};
use crate::error::Kind;
use crate::exec::Language;
use crate::{Result, Verdict, pipeline};

/// The position of the fuzzer among the strategies.
const FUZZER: usize = 0;
/// Enough to keep every core busy, and few enough that their results take little memory.
const SEEDS_A_GENERATION: usize = 64;
/// A generation counts as at least this many candidates, so that empty ones still lead to a wider guess.
const LEAST_COUNTED: usize = 8;

pub(super) struct Schedule<'a> {
    pub context: Context<'a>,
    pub searched: Searched,
    observer: Observer<'a>,
    strategies: Vec<Box<dyn Strategy<'a> + 'a>>,
    pace: Pace,
    replays: Replays,
    failures: Failures,
    /// The largest size of the format that the reference was last timed on.
    reference_timed_at_size: u64,
    /// The most CPU time that the solution has taken on a case.
    longest_run: Duration,
    /// How many candidates there have been, repeats included, and their length in all.
    proposed: u64,
    bytes: usize,
}

/// Who proposed a generation.
#[derive(Clone, Copy, PartialEq)]
enum Proposer {
    Seeds,
    /// Early cases again, for the probes.
    Probes,
    /// Cases again, for the answers that they lack.
    Answers,
    Strategy(usize),
}

impl Proposer {
    /// Whether its cases have been counted before. Their tags are then their numbers.
    fn replays(self) -> bool {
        matches!(self, Self::Probes | Self::Answers)
    }
}

impl<'a> Schedule<'a> {
    pub fn new(context: Context<'a>, observer: Observer<'a>) -> Self {
        Self {
            context,
            searched: Searched::default(),
            observer,
            strategies: Vec::new(),
            pace: Pace::start(),
            replays: Replays::default(),
            failures: Failures::default(),
            reference_timed_at_size: SMALL,
            longest_run: Duration::ZERO,
            proposed: 0,
            bytes: 0,
        }
    }

    /// Returns the first failure, with its number.
    pub fn run(&mut self, seeds: Seeds, strategies: Vec<Box<dyn Strategy<'a> + 'a>>) -> Result<Option<(u64, Trial)>> {
        self.strategies = strategies;
        self.pace = Pace::start();
        self.searched.ending = match self.explore(seeds).and_then(|ending| self.finish(ending)) {
            Err(error) if error.kind() == Kind::Interrupted => StopReason::Interrupted,
            ending => ending?,
        };
        if self.failures.kept.as_ref().is_some_and(|(_, trial)| trial.origin != Origin::Beyond) {
            self.searched.ending = StopReason::Found;
        }
        self.searched.took = self.pace.elapsed();
        self.searched.notes.extend(self.failures.notes());
        self.strategies.iter_mut().for_each(|strategy| strategy.report(&self.context, &mut self.searched));
        Ok(self.failures.kept.take())
    }

    fn explore(&mut self, seeds: Seeds) -> Result<StopReason> {
        let mut seeds = seeds.0.into_iter().peekable();
        while seeds.peek().is_some() {
            if let Break(ending) =
                self.try_generation(seeds.by_ref().take(SEEDS_A_GENERATION).collect(), Proposer::Seeds)?
            {
                return Ok(ending);
            }
        }
        let is_script = self.context.solution.source().and_then(Language::of_file) == Some(Language::Python);
        let probes_at = if is_script { CASES_BEFORE_SCRIPT_PROBES } else { CASES_BEFORE_PROBES };
        // For each strategy that has more to propose, what it has cost, over its share.
        let mut spent: Vec<Option<Duration>> = vec![Some(Duration::ZERO); self.strategies.len()];
        loop {
            if self.context.tried >= probes_at && !self.context.is_instrumented() {
                if let Break(ending) = self.instrument()? {
                    return Ok(ending);
                }
                // Each strategy has been waiting for the probes, so each gets a turn with them at once.
                if !self.context.is_solution_slow && (self.context.are_large_cases_cheap() || !is_script) {
                    spent.iter_mut().flatten().for_each(|cost| *cost = Duration::ZERO);
                }
            }
            self.infer(probes_at)?;
            self.context.deadline = self.pace.deadline(&self.context);
            self.context.wants_quick_cases =
                spent[FUZZER].is_some() && self.pace.have_slow_runs_had_their_share(&self.context);
            if !self.context.wants_quick_cases {
                self.time_reference()?;
            }
            let turn_started = Instant::now();
            let share = |at: usize| self.strategies[at].share(&self.context);
            let is_for_fuzzer = self.context.wants_quick_cases || self.context.is_too_early_for_large_cases();
            let sits_out = |at: usize| share(at) == 0 || (is_for_fuzzer && at != FUZZER);
            let waiting = (0..spent.len()).filter_map(|at| Some((sits_out(at), spent[at]?, at)));
            let Some((_, so_far, at)) = waiting.min() else { return Ok(StopReason::RanDry) };
            let share = share(at).max(1);
            let Some(Generation { candidates, effort }) = self.strategies[at].propose(&self.context)? else {
                if self.strategies[at].has_tried_everything(&self.context) {
                    return Ok(StopReason::RanDry);
                }
                spent[at] = None;
                continue;
            };
            let tried_before = self.context.tried;
            let cost = match self.try_generation(candidates, Proposer::Strategy(at))? {
                Break(ending) => return Ok(ending),
                Continue(cost) => cost,
            };
            if at == FUZZER {
                self.pace.note_fuzzing(
                    &self.context,
                    (self.context.tried - tried_before) as u32,
                    turn_started.elapsed(),
                );
            }
            if !self.context.wants_quick_cases {
                // An idle generation costs something too, or its strategy would have every turn.
                spent[at] = Some(so_far + (cost + effort).max(Duration::from_millis(1)) / share);
            }
        }
    }

    /// Gives a problem with no format a guessed one: at once, or after the first cases of its generator. The guess
    /// starts narrow, so that a bug is found on the likeliest valid case that shows it.
    fn infer(&mut self, generated_cases: u64) -> Result<()> {
        let Context { problem, options, .. } = self.context;
        let has_enough = self.proposed >= generated_cases || self.bytes > ENOUGH_GENERATED_BYTES;
        if problem.inputs.generator.is_none() || has_enough || options.seeks_only_cost() {
            self.pace.aside(|| problem.infer())?;
        }
        for (reach, count, share) in WIDENINGS {
            let due = options.cases.map_or(count, |cases| count.min((cases as f64 * share) as u64));
            if self.proposed >= due || self.context.has_spent(share) {
                self.context.reach = reach;
            }
        }
        Ok(())
    }

    /// Finds out how far the reference goes, once for each format: a guessed one widens.
    fn time_reference(&mut self) -> Result<()> {
        let is_due = self.context.tried >= CASES_BEFORE_TIMING && self.context.checks_answers();
        let format = self.context.format();
        if let Some(format) = format.filter(|format| is_due && format.largest_size() > self.reference_timed_at_size) {
            self.reference_timed_at_size = format.largest_size();
            let now = Instant::now();
            let end = self.context.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(TIMING_SHARE));
            self.context.speed = ReferenceSpeed::measure(self.context.evaluator, format, end)?;
        }
        Ok(())
    }

    /// What is still owed to a search that found nothing: a short one gets to see the sanitizers and the probes,
    /// and one is exhaustive only when the reference has answered every case.
    fn finish(&mut self, ending: StopReason) -> Result<StopReason> {
        if ending == StopReason::Found
            || (!self.pace.is_late(&self.context) && self.instrument()? == Break(StopReason::Found))
        {
            return Ok(StopReason::Found);
        }
        if self.failures.kept.is_none() && self.context.options.only.is_none() {
            self.failures.kept = self.searched.warnings.settle(&self.context)?;
        }
        if !self.strategies.iter().any(|strategy| strategy.has_tried_everything(&self.context)) {
            return Ok(ending);
        }
        let generation = self.replays.take_unanswered();
        Ok(match self.try_generation(generation, Proposer::Answers)? {
            Break(StopReason::Found) => StopReason::Found,
            _ if self.replays.lacking_answers == 0 => StopReason::Exhausted,
            _ => ending,
        })
    }

    fn instrument(&mut self) -> Result<ControlFlow<StopReason, Duration>> {
        if self.context.is_instrumented() {
            return Ok(Continue(Duration::ZERO));
        } else if self.context.options.hard_deadline.is_some_and(|end| end < Instant::now() + TIME_FOR_PROBES) {
            self.context.instruments = Some(Instruments::default());
            return Ok(Continue(Duration::ZERO));
        }
        (self.observer)(Event::Building);
        let context = &self.context;
        // A search that is one step of longer work reports no warnings.
        let wants_sanitizers = context.options.hard_deadline.is_none();
        let build =
            || Instruments::build(context.evaluator, context.solution, context.checks_answers(), wants_sanitizers);
        let instruments = self.pace.aside(build)?;
        let has_any =
            instruments.solution.is_some() || instruments.reference.is_some() || instruments.sanitized.is_some();
        self.context.instruments = Some(instruments);
        let early = if has_any { self.replays.take_early(&self.context) } else { Vec::new() };
        self.try_generation(early, Proposer::Probes)
    }

    /// Gives what the generation cost, unless it ends the search.
    fn try_generation(
        &mut self,
        generation: Vec<Candidate>,
        proposer: Proposer,
    ) -> Result<ControlFlow<StopReason, Duration>> {
        let mut cost = Duration::ZERO;
        let mut fresh = Vec::new();
        self.proposed += generation.len().max(LEAST_COUNTED) as u64;
        for candidate in generation {
            self.bytes += candidate.input.bytes().len();
            if proposer.replays() || self.context.seen.insert(candidate.input.bytes()) {
                fresh.push(candidate);
            } else if let Proposer::Strategy(at) = proposer {
                self.strategies[at].learn(&self.context, candidate.tag, Fate::Repeat);
            }
        }
        loop {
            let limit = if proposer.replays() {
                None
            } else {
                self.context.options.cases.into_iter().chain(self.failures.last_chance).min()
            };
            let room = limit.map_or(u64::MAX, |cases| cases.saturating_sub(self.context.tried));
            if room == 0 || self.pace.is_late(&self.context) {
                return Ok(Break(StopReason::BudgetSpent));
            } else if fresh.is_empty() {
                return Ok(Continue(cost));
            }
            let room = if self.context.tried == 0 && self.context.options.time.is_some() { 1 } else { room };
            let slice = fresh.drain(..room.min(fresh.len() as u64) as usize).collect();
            let (results, error) = self.try_all(slice);
            for (tag, tried) in results {
                match self.take(tag, tried, proposer) {
                    Continue(more) => cost += more,
                    Break(ending) => return Ok(Break(ending)),
                }
            }
            error.map_or(Ok(()), Err)?;
        }
    }

    /// The results in order, up to the first that ends the search, and the error if that is one.
    fn try_all(&self, candidates: Vec<Candidate>) -> (Vec<(usize, Tried)>, Option<crate::Error>) {
        let Self { context, observer, .. } = self;
        let deadline = self.pace.deadline(context);
        let mut results = Vec::new();
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let work = |candidate: Candidate| {
            (!is_late()).then(|| Ok((candidate.tag, context.try_candidate(candidate, deadline)?))).transpose()
        };
        let ended = pipeline::in_order(candidates, work, |result| {
            let Some((tag, tried)) = result else { return Ok(Break(())) };
            let is_last = matches!(&tried, Tried::Ran(trial) if ends_search(context, trial));
            results.push((tag, tried));
            observer(Event::Tried(context.tried + results.len() as u64));
            Ok(if is_last { Break(()) } else { Continue(()) })
        });
        (results, ended.err())
    }

    fn take(&mut self, tag: usize, tried: Tried, proposer: Proposer) -> ControlFlow<StopReason, Duration> {
        let trial = match tried {
            Tried::Ran(trial) => Some(*trial),
            Tried::Invalid => None,
            Tried::Doubted(verdict) => {
                self.failures.doubted.push(verdict);
                None
            }
            Tried::Unfinished(time) => {
                self.searched.notes.push(Note::Unfinished(time));
                self.searched.was_hang_cut_off = time >= SUSPICIOUS_RUN.max(2 * self.longest_run);
                return Break(StopReason::BudgetSpent);
            }
        };
        if let Some(trial) = &trial {
            (self.observer)(Event::Ran(trial));
            self.record(trial, proposer);
        }
        for (at, strategy) in self.strategies.iter_mut().enumerate() {
            match (proposer, &trial) {
                (Proposer::Strategy(own), _) if own == at => {
                    strategy.learn(&self.context, tag, trial.as_ref().map_or(Fate::Invalid, Fate::Ran))
                }
                (Proposer::Seeds | Proposer::Probes, Some(trial)) => strategy.observe(&self.context, trial),
                _ => {}
            }
        }
        let Some(trial) = trial else { return Continue(Duration::from_millis(1)) };
        let number = if proposer.replays() { tag as u64 } else { self.context.tried };
        let cost = trial.cost;
        if self.failures.consider(&mut self.context, number, trial) { Break(StopReason::Found) } else { Continue(cost) }
    }

    fn record(&mut self, trial: &Trial, proposer: Proposer) {
        let Searched { tried, warnings, checked, newly_checked, beyond_checker, runs, longest_case, .. } =
            &mut self.searched;
        warnings.add(trial, self.context.tried + 1);
        if let (Some(instruments), Some(seen)) = (&mut self.context.instruments, &trial.solution)
            && !trial.verdict().is_failure()
        {
            instruments.covered.extend(seen.blocks.iter().map(|&(site, _)| site));
        }
        let is_checked = matches!(trial.verdict(), Verdict::Ac | Verdict::Wa);
        *checked += u64::from(is_checked && proposer != Proposer::Probes);
        *newly_checked += u64::from(is_checked && proposer != Proposer::Probes && !trial.is_answer_stored);
        self.replays.lacking_answers -= u64::from(is_checked && proposer == Proposer::Answers);
        if proposer.replays() {
            return;
        }
        self.context.tried += 1;
        let has_only_checker =
            self.context.evaluator.reference.is_none() && self.context.problem.checker_program().is_some();
        *beyond_checker += u64::from(has_only_checker && trial.outcome.is_some() && trial.verdict() == Verdict::Ref);
        *longest_case = trial.case.bytes().len().max(*longest_case);
        if trial.outcome.is_some() {
            let has_ended = !trial.verdict().is_failure() || trial.verdict() == Verdict::Wa;
            for (ran, ended) in &mut runs[..1 + usize::from(trial.origin == Origin::Large)] {
                (*ran, *ended) = (*ran + 1, *ended + u64::from(has_ended));
            }
        }
        if matches!(proposer, Proposer::Strategy(FUZZER)) {
            self.context.quickest_case = self.context.quickest_case.min(trial.wall);
        }
        let cpu_ns = trial.outcome.as_ref().and_then(|outcome| outcome.cpu_ns);
        self.longest_run = self.longest_run.max(Duration::from_nanos(cpu_ns.unwrap_or(0)));
        if let (Some(size), true) = (trial.size, self.context.checks_answers()) {
            self.context.speed.note(size, !trial.is_too_slow_for_reference);
        }
        self.context.is_solution_slow |= trial.origin == Origin::Large && trial.is_slow();
        self.replays.consider(&self.context, trial);
        self.failures.not_sought +=
            u64::from(trial.verdict().is_failure() && !self.context.options.seeks(trial.verdict()));
        match tried.binary_search_by_key(&trial.origin, |&(origin, _)| origin) {
            Ok(at) => tried[at].1 += 1,
            Err(at) => tried.insert(at, (trial.origin, 1)),
        }
    }
}
