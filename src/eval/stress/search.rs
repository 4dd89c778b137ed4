//! Makes a problem's new tests: one search, guided by an accepted solution and confirmed by the others.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::NewTest;
use crate::corpus::Entry;
use crate::error::fail;
use crate::eval::harness::Harness;
use crate::eval::judge::{run_test, run_test_within};
use crate::eval::open::{Loaded, OpenProblem, Test, named_item};
use crate::exec::ProgramOptions;
use crate::infer::statement::Statement;
use crate::judge::{Evaluator, LeftOut, Solution};
use crate::problem::{Author, Problem, Validity};
use crate::puzzle::{Assumption, Case};
use crate::search::family::{AT_LIMITS, Families};
use crate::search::{self, Event, Options, Origin, Trial, kind_of};
use crate::text::digest;
use crate::threads::lock;
use crate::{Answer, Result, Verdict, interrupt, pipeline};

/// So many accepted solutions must agree on an answer, if the problem has that many, of the first few that it lists.
const WITNESSES: usize = 3;
const SOLUTIONS_TRIED: usize = 8;
/// The search's share of the time. The other solutions get the rest, to confirm its answers.
const SEARCH_SHARE: f64 = 0.6;
/// Of that, the share for cases at the limits, which a search for answers seldom reaches.
const LIMITS_SHARE: f64 = 0.15;
/// A run that confirms an answer gets at most this part of the time that is left, but enough for an interpreter to start.
const CONFIRMATIONS_AT_LEAST: u32 = 8;
const LEAST_RUN_TIME: Duration = Duration::from_millis(200);
/// Each accepted submission runs them all, which at this number takes a second or two.
const MOST_TESTS: usize = 1000;
/// Longer cases cost far more to run and to keep, so only the longest few are taken.
const SHORT_BYTES: usize = 5000;
const MOST_LONG_TESTS: usize = 6;
/// The stored tests that the format is checked against, and that the search starts from.
const MOST_SAMPLES: usize = 50;
const SAMPLE_BYTES: usize = 32 << 10;
/// Accepted solutions that differ on a larger share of the cases suggest that several answers are right.
const MANY_ANSWERS_SHARE: f64 = 0.2;

struct Found {
    case: Case,
    answer: Answer,
    validity: Validity,
}

/// The cases of a search, sorted into kinds so that a rare kind keeps its place among the common ones.
#[derive(Default)]
struct Harvest {
    /// By the length of the input in doublings, and the kind of the answer.
    short: BTreeMap<(u32, u64), Vec<Found>>,
    long: Vec<Found>,
}

impl Harvest {
    fn add(&mut self, trial: &Trial) {
        let is_stored = matches!(trial.origin, Origin::Sample | Origin::Corpus | Origin::Saved);
        let Some(answer) = trial.output().filter(|answer| !is_stored && !answer.is_blank()) else { return };
        let length = trial.case.bytes().len();
        let found = Found { case: trial.case.clone(), answer: answer.clone(), validity: trial.validity };
        if length + answer.to_bytes().len() > SHORT_BYTES {
            self.long.push(found);
            self.long.sort_by_key(|found| std::cmp::Reverse(found.case.bytes().len()));
            self.long.truncate(MOST_LONG_TESTS);
        } else {
            let alike = self.short.entry((length.max(1).ilog2(), kind_of(answer))).or_default();
            // Early cases come a second time, for the probes.
            if alike.len() < MOST_TESTS && alike.iter().all(|known| known.case != found.case) {
                alike.push(found);
            }
        }
    }

    /// One of each kind in turn, so that any start of the list is a fair choice. Each kind gives its first and its last
    /// case by turns, as the search begins with simple ones and ends with those that feedback led it to.
    fn by_turns(self) -> Vec<Found> {
        let mut ranked = Vec::new();
        for alike in self.short.into_values().chain([self.long]) {
            let last = alike.len().saturating_sub(1);
            ranked.extend(alike.into_iter().enumerate().map(|(place, found)| (place.min(last - place), found)));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, found)| found).take(MOST_TESTS).collect()
    }
}

/// The accepted solutions that do pass the stored tests here.
fn witnesses(open: &OpenProblem, loaded: &Loaded, options: &ProgramOptions) -> Result<Vec<Solution<'static>>> {
    let passes = |solution: &Solution<'_>| -> Result<bool> {
        for test in open.tests() {
            if run_test(&open.loaded, solution, &*test?)?.verdict != Verdict::Ac {
                return Ok(false);
            }
        }
        Ok(true)
    };
    let mut witnesses = Vec::new();
    for (_, program) in loaded.accepted.iter().take(SOLUTIONS_TRIED) {
        // One that cannot be run here, as for want of Python 2, only leaves fewer witnesses.
        let built = loaded.build_for_search(program, options).and_then(|solution| Ok((passes(&solution)?, solution)));
        interrupt::check()?;
        witnesses.extend(built.ok().filter(|(passes, _)| *passes).map(|(_, solution)| solution));
        if witnesses.len() == WITNESSES {
            break;
        }
    }
    Ok(witnesses)
}

/// `loaded` is the problem of `open` once more, to be given a format. An error says why there are no new tests.
pub(super) fn new_tests(
    open: &OpenProblem,
    mut loaded: Loaded,
    options: &ProgramOptions,
    time: Duration,
) -> Result<Vec<NewTest>> {
    if matches!(loaded.harness, Some(Harness::Check { .. } | Harness::EvalPlus { .. })) {
        fail!("its tests are not one call each, so no new ones can be made like them");
    } else if loaded.problem.objective().is_some() {
        fail!("an optimisation problem has no right answers to search with");
    } else if loaded.accepted.is_empty() {
        fail!("the problem has no accepted solution to give the answers");
    }
    let witnesses = witnesses(open, &loaded, options)?;
    let Some((guide, others)) = witnesses.split_first() else {
        fail!("none of its accepted solutions passes its tests here")
    };
    if loaded.problem.material.samples.is_empty() {
        for test in open.tests() {
            let item = &test?.item;
            let samples = &mut loaded.problem.material.samples;
            if item.case.bytes().len() <= SAMPLE_BYTES && samples.len() < MOST_SAMPLES {
                let answer = item.answer.as_ref().map(|answer| answer.to_bytes().into_owned());
                samples.push(Entry::new(
                    item.label.to_string(),
                    format!("test {}", item.label),
                    item.case.bytes().into(),
                    answer,
                ));
            }
        }
    }
    let statement = Statement::parse(&loaded.statement);
    if loaded.function().is_some() {
        loaded.read_function_statement(guide)?;
    } else if !loaded.statement.is_empty() {
        loaded.problem.use_statement("the statement", &statement);
        loaded.problem.check_judgeable()?;
    }
    let started = Instant::now();
    let search_time = time.mul_f64(if others.is_empty() { 1.0 } else { SEARCH_SHARE } - LIMITS_SHARE);
    // With no reference the guide's output is the answer, and no disagreement ends the search early.
    let evaluator = Evaluator { reference: None, ..Evaluator::new(&loaded.problem, None)? };
    let options = Options {
        time: Some(search_time),
        only: Some(Verdict::Wa),
        shrink_time: Some(Duration::ZERO),
        hard_deadline: Some(started + time),
        ..Options::default()
    };
    let harvest = Mutex::new(Harvest::default());
    search::search(&evaluator, guide, &options, &|event| {
        if let Event::Ran(trial) = event {
            lock(&harvest).add(trial);
        }
    })?;
    interrupt::check()?;
    let mut harvest = std::mem::take(&mut *lock(&harvest));
    harvest.long.splice(0..0, at_the_limits(open, &loaded.problem, guide, time.mul_f64(LIMITS_SHARE))?);
    harvest.long.truncate(MOST_LONG_TESTS);
    let found = harvest.by_turns();
    let mut tests = confirmed(open, found, others, Instant::now() + time.mul_f64(1.0 - SEARCH_SHARE))?;
    // Accepted solutions may all happen to choose the same one of several right answers.
    let is_unconfirmed = others.is_empty() && loaded.problem.provenance.path.is_none() && loaded.statement.is_empty();
    let allows_many = loaded.problem.inputs.statement.as_ref().is_some_and(|read| read.many_answers.is_some());
    let may_have_many = is_unconfirmed || allows_many || statement.judging().many_answers.is_some();
    if may_have_many && open.loaded.problem.checker_program().is_none() {
        tests.iter_mut().for_each(|test| _ = test.assumed.get_or_insert(Assumption::ManyAnswers));
    }
    if tests.is_empty() {
        fail!("the search made no new case on which the accepted solutions agree");
    }
    Ok(tests)
}

/// The first classic worst cases that the guide answers. They show slow programs, and overflow.
fn at_the_limits(
    open: &OpenProblem,
    problem: &Problem<'_>,
    guide: &Solution<'_>,
    time: Duration,
) -> Result<Vec<Found>> {
    let (validity, deadline) = (problem.inputs.validity(Author::Harness), Instant::now() + time);
    let Some(format) = problem.inputs.format().filter(|_| validity.is_known()) else { return Ok(Vec::new()) };
    let mut families = Families::new(problem, &[], 0, &LeftOut::default());
    let mut classics = families.classics(Some(format));
    classics.truncate(MOST_LONG_TESTS - 2);
    let answered = pipeline::map(classics, |family| {
        let made = if Instant::now() < deadline { families.case(&family, AT_LIMITS)? } else { None };
        let Some((case, _)) = made else { return Ok(None) };
        let test = Test { item: named_item(String::new(), case, None), validity, assumed: None };
        let Ok(outcome) = run_test_within(&open.loaded, guide, &test, Some(time)) else {
            return interrupt::check().map(|()| None);
        };
        let answer = outcome.output.filter(|answer| !outcome.verdict.is_failure() && !answer.is_blank());
        Ok(answer.map(|answer| Found { case: test.item.case, answer, validity }))
    })?;
    Ok(answered.into_iter().flatten().collect())
}

/// The cases on which `others` give the guide's answer too, as far as there is time. The shortest come first.
fn confirmed(
    open: &OpenProblem,
    found: Vec<Found>,
    others: &[Solution<'_>],
    deadline: Instant,
) -> Result<Vec<NewTest>> {
    let verdicts = pipeline::map(found, |Found { case, answer, validity }| {
        let test = Test { item: named_item(String::new(), case, Some(answer)), validity, assumed: None };
        for other in others {
            if Instant::now() >= deadline {
                return Ok(Err(Verdict::Tle));
            }
            // One case on which a solution is slow must leave time for the rest.
            let time = deadline.saturating_duration_since(Instant::now()) / CONFIRMATIONS_AT_LEAST;
            // A checker may fail on a case that the statement forbids.
            let verdict = run_test_within(&open.loaded, other, &test, Some(time.max(LEAST_RUN_TIME)))
                .map_or(Verdict::Re, |outcome| outcome.verdict);
            if verdict != Verdict::Ac {
                return interrupt::check().map(|()| Err(verdict));
            }
        }
        Ok(Ok(test))
    })?;
    let differences = verdicts.iter().filter(|verdict| matches!(verdict, Err(Verdict::Wa))).count();
    let has_many_answers =
        differences as f64 > MANY_ANSWERS_SHARE * (differences + verdicts.iter().flatten().count()) as f64;
    let new_test = |Test { item, validity, .. }: Test| {
        let doubt = (!validity.is_known()).then_some(Assumption::GuessedInput);
        Some(NewTest {
            input: String::from_utf8(item.case.bytes().to_vec()).ok()?,
            output: String::from_utf8(item.answer?.to_bytes().into_owned()).ok()?,
            assumed: doubt.or(has_many_answers.then_some(Assumption::ManyAnswers)),
        })
    };
    let mut tests = Vec::from_iter(verdicts.into_iter().flatten().filter_map(new_test));
    let mut inputs = FxHashSet::default();
    tests.retain(|test| inputs.insert(digest(test.input.as_bytes())));
    tests.sort_by_key(|test| (test.assumed.is_some(), test.input.len()));
    Ok(tests)
}
