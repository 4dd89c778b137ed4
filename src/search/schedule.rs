//! The search loop: shares the budget among strategies, and tries their generations.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::attempt::Tried;
use super::candidate::{Candidate, Expected, Origin, Proposal, Runs};
use super::context::Context;
use super::instruments::Instruments;
use super::seeds::Seeds;
use super::speed::{ReferenceSpeed, SMALL};
use super::strategy::{Fate, Generation, Strategy};
use super::trial::{SLOW_RUN, Trial, steps_in};
use super::tuning::{
    CASES_BEFORE_PROBES, CASES_BEFORE_SCRIPT_PROBES, CASES_BEFORE_TIMING, CASES_FOR_CERTAINTY, ENOUGH_GENERATED_BYTES,
    REFERENCE_LIMIT, SLOW_RUNS_SHARE, SUSPICIOUS_RUN, TIME_FOR_PROBES, TIMING_SHARE, WIDENINGS,
};
use super::{Event, Note, Observer, Searched, StopReason, USUAL_TIME};
use crate::error::Kind;
use crate::exec::{Detail, Language};
use crate::puzzle::{Assumption, Case};
use crate::{Result, Verdict, pipeline};

/// The position of the fuzzer among the strategies.
const FUZZER: usize = 0;
/// How many early cases, of up to this size, are kept to be shown to the probes.
const EARLY_CASES: usize = 48;
const EARLY_BYTES: usize = 20_000;
/// A probed brute force would spend the search on longer ones.
const EARLY_BYTES_IF_SLOW: usize = 200;
/// How many short cases that the reference had no time for are kept, in case the search comes to be exhaustive.
const MOST_UNANSWERED: usize = 4096;
const UNANSWERED_BYTES: usize = 256;
const SEEDS_A_GENERATION: usize = 64;
/// A generation counts as at least this many candidates, so that empty ones still lead to a wider guess.
const LEAST_COUNTED: usize = 8;

pub(super) struct Schedule<'a> {
    pub context: Context<'a>,
    pub searched: Searched,
    observer: Observer<'a>,
    strategies: Vec<Box<dyn Strategy<'a> + 'a>>,
    /// Moved forward by the time that builds take.
    started: Instant,
    /// Cases from before the probes were built, to be run again with them.
    early: Vec<Candidate>,
    /// The first cases whose answers went unchecked, with their numbers, and how many there are in all.
    unanswered: Vec<(u64, Case)>,
    unanswered_count: u64,
    /// The part of the clock that has gone to large cases, and to generations with a slow run.
    slow_time: Duration,
    /// The largest size of the format that the reference was last timed on.
    reference_timed_at_size: u64,
    /// The most CPU time that the solution has taken on a case.
    longest_run: Duration,
    failures_not_sought: u64,
    /// The verdicts of failures on guessed cases that the reference could not answer in time.
    doubted: Vec<Verdict>,
    /// How many candidates there have been, repeats included, and their length in all.
    proposed: u64,
    bytes: usize,
    /// With its number. One that rests on an assumption may yet give way to a more certain one.
    failure: Option<(u64, Trial)>,
    /// The number of cases at which the search for a more certain one ends.
    last_chance: Option<u64>,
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

/// Whether this is a failure of the kind sought, and no more certain one can be hoped for.
fn ends_search(context: &Context<'_>, trial: &Trial) -> bool {
    context.options.seeks(trial.verdict())
        && match trial.assumption() {
            Some(Assumption::GuessedInput) => {
                context.problem.inputs.generator.is_none() && trial.origin != Origin::Beyond
            }
            Some(Assumption::ManyAnswers | Assumption::CheckerCrashed | Assumption::ScorerCrashed) => false,
            _ => true,
        }
}

impl<'a> Schedule<'a> {
    pub fn new(context: Context<'a>, observer: Observer<'a>) -> Self {
        Self {
            context,
            searched: Searched::default(),
            observer,
            strategies: Vec::new(),
            started: Instant::now(),
            early: Vec::new(),
            unanswered: Vec::new(),
            unanswered_count: 0,
            slow_time: Duration::ZERO,
            reference_timed_at_size: SMALL,
            longest_run: Duration::ZERO,
            failures_not_sought: 0,
            doubted: Vec::new(),
            proposed: 0,
            bytes: 0,
            failure: None,
            last_chance: None,
        }
    }

    /// Returns the first failure, with its number.
    pub fn run(&mut self, seeds: Seeds, strategies: Vec<Box<dyn Strategy<'a> + 'a>>) -> Result<Option<(u64, Trial)>> {
        (self.strategies, self.started) = (strategies, Instant::now());
        self.searched.ending = match self.explore(seeds).and_then(|ending| self.finish(ending)) {
            Err(error) if error.kind() == Kind::Interrupted => StopReason::Interrupted,
            ending => ending?,
        };
        if self.failure.as_ref().is_some_and(|(_, trial)| trial.origin != Origin::Beyond) {
            self.searched.ending = StopReason::Found;
        }
        self.searched.took = self.started.elapsed();
        self.searched
            .notes
            .extend((self.failures_not_sought > 0).then_some(Note::PassedOver(self.failures_not_sought)));
        let failures = self.doubted.len() as u64;
        self.searched.notes.extend(self.doubted.first().map(|&first| Note::Doubted { failures, first }));
        self.strategies.iter_mut().for_each(|strategy| strategy.report(&self.context, &mut self.searched));
        Ok(self.failure.take())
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
            self.context.deadline = self.deadline();
            let turn_started = Instant::now();
            self.context.wants_quick_cases = spent[FUZZER].is_some() && self.have_slow_runs_had_their_share();
            if !self.context.wants_quick_cases {
                self.time_reference()?;
            }
            let timing = turn_started.elapsed();
            let share = |at: usize| self.strategies[at].share(&self.context);
            let sits_out = |at: usize| share(at) == 0 || (self.context.wants_quick_cases && at != FUZZER);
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
            let size = candidates.len() as u32;
            let cost = match self.try_generation(candidates, Proposer::Strategy(at))? {
                Break(ending) => return Ok(ending),
                Continue(cost) => cost,
            };
            // Where every case is slow, none can be chosen that is not.
            let has_slow_run = cost >= SLOW_RUN && cost < SLOW_RUN * size;
            let is_slow = !self.context.wants_quick_cases && (at != FUZZER || has_slow_run);
            self.slow_time += if is_slow { turn_started.elapsed() } else { timing };
            if !self.context.wants_quick_cases {
                // An idle generation costs something too, or its strategy would have every turn.
                spent[at] = Some(so_far + (cost + effort).max(Duration::from_millis(1)) / share);
            }
        }
    }

    /// With no limit on time there is no hurry, and the clock is left out so that it cannot change the result.
    fn have_slow_runs_had_their_share(&self) -> bool {
        let allowed = self.started.elapsed().mul_f64(SLOW_RUNS_SHARE) + SLOW_RUN;
        self.context.deadline.is_some() && !self.context.options.seeks_only_cost() && self.slow_time > allowed
    }

    /// Gives a problem with no format a guessed one: at once, or after the first cases of its generator. The guess
    /// starts narrow, so that a bug is found on the likeliest valid case that shows it.
    fn infer(&mut self, generated_cases: u64) -> Result<()> {
        let (&Context { problem, options, .. }, started) = (&self.context, Instant::now());
        let has_enough = self.proposed >= generated_cases || self.bytes > ENOUGH_GENERATED_BYTES;
        if problem.inputs.generator.is_none() || has_enough || options.seeks_only_cost() {
            problem.infer()?;
            self.started += started.elapsed();
        }
        for (reach, count, share) in WIDENINGS {
            if self.proposed >= options.cases.map_or(count, |cases| count.min((cases as f64 * share) as u64)) {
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
        if ending == StopReason::Found || (!self.is_late() && self.instrument()? == Break(StopReason::Found)) {
            return Ok(StopReason::Found);
        }
        if self.failure.is_none() && self.context.options.only.is_none() {
            self.failure = self.searched.warnings.settle(&self.context)?;
        }
        if !self.strategies.iter().any(|strategy| strategy.has_tried_everything(&self.context)) {
            return Ok(ending);
        }
        let again = |(number, case): (u64, Case)| {
            let runs = Runs { expected: Expected::Within(2 * REFERENCE_LIMIT), plain: true, ..Runs::default() };
            Candidate { input: Proposal::Valid(case), origin: Origin::Listed, runs, tag: number as usize }
        };
        let generation = std::mem::take(&mut self.unanswered).into_iter().map(again).collect();
        Ok(match self.try_generation(generation, Proposer::Answers)? {
            Break(StopReason::Found) => StopReason::Found,
            _ if self.unanswered_count == 0 => StopReason::Exhausted,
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
        let (Context { evaluator, solution, .. }, started) = (&self.context, Instant::now());
        let instruments = Instruments::build(evaluator, solution, self.context.checks_answers())?;
        self.started += started.elapsed();
        let probe = instruments.solution.as_ref().map(|probe| (Detail::Full, steps_in(probe, REFERENCE_LIMIT / 10)));
        let has_any = probe.is_some() || instruments.reference.is_some() || instruments.sanitized.is_some();
        self.context.instruments = Some(instruments);
        let mut early = if has_any { std::mem::take(&mut self.early) } else { Vec::new() };
        let is_reference_slow = self.context.speed.answers.is_some() && !self.context.speed.is_quick;
        if is_reference_slow || self.context.evaluator.deputy.is_some() {
            early.retain(|candidate| candidate.input.bytes().len() <= EARLY_BYTES_IF_SLOW);
        }
        early.iter_mut().for_each(|candidate| candidate.runs.probe = probe);
        self.try_generation(early, Proposer::Probes)
    }

    fn deadline(&self) -> Option<Instant> {
        let options = self.context.options;
        if self.context.tried == 0 {
            // The first case is tried in full, however short the time.
            return None;
        }
        let time = options.time.or(options.cases.is_none().then_some(USUAL_TIME));
        time.map(|time| self.started + time).into_iter().chain(options.hard_deadline).min()
    }

    fn is_late(&self) -> bool {
        self.deadline().is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Gives what the generation cost, unless it ends the search.
    fn try_generation(
        &mut self,
        generation: Vec<Candidate>,
        proposer: Proposer,
    ) -> Result<ControlFlow<StopReason, Duration>> {
        let (mut cost, mut fresh) = (Duration::ZERO, Vec::new());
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
                self.context.options.cases.into_iter().chain(self.last_chance).min()
            };
            let room = limit.map_or(u64::MAX, |cases| cases.saturating_sub(self.context.tried));
            if room == 0 || self.is_late() {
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
        let (context, deadline, observer, mut results) = (&self.context, self.deadline(), self.observer, Vec::new());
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
                self.doubted.push(verdict);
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
        if ends_search(&self.context, &trial) {
            self.failure = Some((number, trial));
            return Break(StopReason::Found);
        }
        if trial.outcome.as_ref().is_some_and(|outcome| self.context.options.seeks(outcome.verdict)) {
            self.set_aside(number, trial);
        }
        Continue(cost)
    }

    /// Keeps a failure that rests on an assumption, unless a weightier one is kept already.
    fn set_aside(&mut self, number: u64, trial: Trial) {
        let assumption = trial.assumption();
        if assumption != Some(Assumption::Spelling) {
            self.last_chance.get_or_insert(self.context.tried + CASES_FOR_CERTAINTY);
        }
        self.context.needs_known_validity |=
            assumption == Some(Assumption::GuessedInput) && trial.origin != Origin::Beyond;
        if self.failure.as_ref().is_none_or(|(_, kept)| assumption < kept.assumption()) {
            self.failure = Some((number, trial));
        }
    }

    fn record(&mut self, trial: &Trial, proposer: Proposer) {
        let Searched { tried, warnings, checked, newly_checked, .. } = &mut self.searched;
        warnings.add(trial, self.context.tried + 1);
        if let (Some(instruments), Some(seen)) = (&mut self.context.instruments, &trial.solution)
            && !trial.verdict().is_failure()
        {
            instruments.covered.extend(seen.blocks.iter().map(|&(site, _)| site));
        }
        let is_checked = matches!(trial.verdict(), Verdict::Ac | Verdict::Wa);
        *checked += u64::from(is_checked && proposer != Proposer::Probes);
        *newly_checked += u64::from(is_checked && proposer != Proposer::Probes && !trial.is_answer_stored);
        self.unanswered_count -= u64::from(is_checked && proposer == Proposer::Answers);
        if proposer.replays() {
            return;
        }
        self.context.tried += 1;
        let cpu_ns = trial.outcome.as_ref().and_then(|outcome| outcome.cpu_ns);
        self.longest_run = self.longest_run.max(Duration::from_nanos(cpu_ns.unwrap_or(0)));
        if let (Some(size), true) = (trial.size, self.context.checks_answers()) {
            self.context.speed.note(size, !trial.is_too_slow_for_reference);
        }
        self.context.is_solution_slow |= trial.origin == Origin::Large && trial.is_slow();
        if trial.verdict() == Verdict::Ref && self.context.checks_answers() {
            self.unanswered_count += 1;
            if self.unanswered.len() < MOST_UNANSWERED && trial.case.bytes().len() <= UNANSWERED_BYTES {
                self.unanswered.push((self.context.tried, trial.case.clone()));
            }
        }
        self.failures_not_sought +=
            u64::from(trial.verdict().is_failure() && !self.context.options.seeks(trial.verdict()));
        match tried.binary_search_by_key(&trial.origin, |&(origin, _)| origin) {
            Ok(at) => tried[at].1 += 1,
            Err(at) => tried.insert(at, (trial.origin, 1)),
        }
        let is_wanted = trial.case.bytes().len() <= EARLY_BYTES && trial.cost < REFERENCE_LIMIT / 2;
        if !self.context.is_instrumented()
            && is_wanted
            && trial.origin != Origin::Beyond
            && !trial.verdict().is_failure()
        {
            // Once the room is full, later cases take turns in its second half, as they are more varied.
            if self.early.len() == EARLY_CASES {
                self.early.remove(EARLY_CASES / 2);
            }
            let expected = match &trial.expected {
                Some(answer) if !self.context.checks_answers() => Expected::Stored(answer.clone()),
                _ => Expected::Probed(REFERENCE_LIMIT / 10),
            };
            let runs = Runs {
                expected,
                plain: self.context.evaluator.reference.is_none(),
                sanitized: true,
                ..Runs::default()
            };
            self.early.push(Candidate {
                input: Proposal::Valid(trial.case.clone()),
                origin: trial.origin,
                runs,
                tag: self.context.tried as usize,
            });
        }
    }
}
