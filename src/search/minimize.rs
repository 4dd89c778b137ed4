//! Turns a failure into something to act on: a small case, and the mistake behind it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::context::Context;
use super::fuzz::quick_case;
use super::naming::{Reply, identify};
use super::tuning::REFERENCE_LIMIT;
use super::{Origin, Trial};
use crate::error::Kind;
use crate::format::Format;
use crate::judge::{Cause, Effort, Outcome, Solution};
use crate::problem::mistakes::{Catalogue, Mistake, NO_GAME};
use crate::problem::{Author, Validity};
use crate::puzzle::Case;
use crate::{Answer, Attempt, Error, Result, Rng, Verdict, interrupt, pipeline};

/// The usual time for shrinking; less for a slow program, whose few attempts gain little.
const USUAL_TIME: Duration = Duration::from_secs(10);
const TIME_FOR_A_SLOW_PROGRAM: Duration = Duration::from_secs(5);
/// How long a program is asked further cases once a mistake is already confirmed.
const CONFIRMING_TIME: Duration = Duration::from_millis(1500);
/// How many passing attempts, of up to this size, are kept to compare the failing case with.
const PASSES_KEPT: usize = 200;
const PASS_BYTES: usize = 4096;
/// With runs this long, the usual time holds too few attempts to shrink a large case, so this many small ones come first.
const COSTLY_RUN: Duration = Duration::from_millis(50);
const SMALL_CASES: usize = 1000;

pub(crate) struct Minimized {
    pub case: Case,
    pub expected: Option<Answer>,
    pub outcome: Outcome,
    pub validity: Validity,
    /// The case as it was found, with its answer, if that is known to be valid and the shrunk one is not.
    pub valid_original: Option<(Case, Option<Answer>)>,
    pub is_like_judge: bool,
    pub mistake: Option<Mistake>,
    /// Whether the program was compared with the modelled mistakes to the end.
    pub was_examined: bool,
    pub was_shrunk: bool,
    /// Whether shrinking ran out of time or was interrupted.
    pub was_cut_short: bool,
    /// The first failure of the harness or the problem's own programs along the way.
    pub trouble: Option<Error>,
    /// The latest small cases that passed.
    pub(super) passes: VecDeque<Case>,
}

struct Minimizer<'a> {
    context: &'a Context<'a>,
    solution: &'a Solution<'a>,
    deadline: Instant,
    /// What to shrink within, where the case lies past the problem's own format.
    stretched: Option<Format>,
    result: Minimized,
}

/// No error loses the failure.
pub(super) fn minimize(context: &Context<'_>, trial: Trial) -> Minimized {
    let outcome = trial.outcome.unwrap_or(Outcome::unchecked(None));
    let is_slow = Duration::from_nanos(outcome.cpu_ns.unwrap_or(0)) > REFERENCE_LIMIT / 2
        && trial.case.bytes().len() < PASS_BYTES;
    let time = context.options.shrink_time.unwrap_or(if is_slow { TIME_FOR_A_SLOW_PROGRAM } else { USUAL_TIME });
    let is_too_large = trial.origin == Origin::Large && matches!(outcome.verdict, Verdict::Tle | Verdict::Mle);
    // A case that fails only now and then, or only for its size, would be lost rather than made smaller.
    let is_fragile = outcome.is_flaky
        || is_too_large
        || matches!(outcome.cause.as_deref(), Some(Cause::BuildsDisagree(_) | Cause::Overflow(_)));
    let instruments = context.instruments.as_ref().filter(|_| trial.is_like_judge);
    let like_judge = instruments.and_then(|built| built.like_judge(context.evaluator, context.solution).ok().flatten());
    let result = Minimized {
        case: trial.case,
        expected: trial.expected,
        outcome,
        validity: trial.validity,
        valid_original: None,
        is_like_judge: trial.is_like_judge,
        mistake: None,
        was_examined: false,
        was_shrunk: false,
        was_cut_short: false,
        trouble: None,
        passes: VecDeque::new(),
    };
    // Working out a format takes none of the time for shrinking, which reports any failure of it.
    let _ = (!is_fragile && !time.is_zero()).then(|| context.problem.infer());
    let solution = like_judge.unwrap_or(context.solution);
    let guess = if trial.origin == Origin::Beyond { context.problem.guess().ok().flatten() } else { None };
    let stretched = guess.and_then(|guess| guess.stretched_around(&result.case.text()));
    let latest = context.deadline.zip(context.options.shrink_overrun).map(|(deadline, overrun)| deadline + overrun);
    let deadline = latest.into_iter().fold(Instant::now() + time, Instant::min);
    let mut minimizer = Minimizer { context, solution, deadline, stretched, result };
    if !is_fragile {
        let named = minimizer.name(trial.origin, !time.is_zero());
        minimizer.note(named);
        if minimizer.result.mistake.is_none() && !time.is_zero() {
            let shrunk = minimizer.shrink();
            minimizer.note(shrunk);
        }
    }
    let answered = if is_too_large { Ok(()) } else { minimizer.answer_at_last() };
    minimizer.note(answered);
    minimizer.result
}

/// A fresh small case that fails too. It is sought for a third of the time, since a bug that a large case came upon
/// first often shows on a small one, and shrinking makes little way where each attempt is slow.
fn small_failure(
    context: &Context<'_>,
    deadline: Instant,
    attempt: &mut dyn FnMut(&Case) -> Attempt,
) -> Result<Option<Case>> {
    let Some(format) = context.format() else { return Ok(None) };
    let end = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 3;
    let mut rng = Rng::new("small failure", context.options.seed, 0);
    for _ in (0..SMALL_CASES).take_while(|_| Instant::now() < end && !interrupt::requested()) {
        if let Some(sample) = quick_case(context, format, &mut rng)
            && let Some(case) = context.problem.accept(sample.into_input())?
            && attempt(&case) == Attempt::StillFails
        {
            return Ok(Some(case));
        }
    }
    Ok(None)
}

fn reply(outcome: &Outcome) -> Reply {
    match (outcome.verdict, outcome.output.as_ref().and_then(Answer::as_integer)) {
        (Verdict::Tle | Verdict::Mle, _) => Reply::Unknown,
        (_, Some(value)) => Reply::Printed(value),
        (_, None) => Reply::Failed,
    }
}

impl Minimized {
    /// Takes a smaller case. The failure stays as certain as it was, since the case that was found still shows it.
    fn replace(&mut self, context: &Context<'_>, case: Case, expected: Option<Answer>, outcome: Outcome) {
        let earlier = (std::mem::replace(&mut self.case, case), std::mem::replace(&mut self.expected, expected));
        // With no format at all, the smaller case is another of the generator's.
        let validity = match context.format() {
            Some(_) => context.problem.inputs.validity(Author::Harness),
            None => self.validity,
        };
        if self.validity.is_known() && !validity.is_known() {
            self.valid_original = Some(earlier);
        }
        self.validity = validity;
        self.outcome = Outcome { assumption: self.outcome.assumption, ..outcome };
        self.was_shrunk = true;
    }
}

impl Minimizer<'_> {
    fn note(&mut self, done: Result<()>) {
        if let Err(error) = done.or_else(|error| error.unless(Kind::Interrupted)) {
            self.result.trouble.get_or_insert(error);
        }
    }

    /// Takes the case in place of the one that was found, if it fails in the same way for certain.
    fn confirm(&mut self, case: Case, expected: Option<Answer>) -> Result<Outcome> {
        let outcome = self.context.evaluator.judge(self.solution, &case, expected.as_ref(), Effort::FULL)?;
        if outcome.fails_like(&self.result.outcome) {
            self.result.replace(self.context, case, expected, outcome.clone());
        }
        Ok(outcome)
    }

    /// Looks for a modelled mistake that gives the program's answers.
    fn name(&mut self, origin: Origin, shrinks: bool) -> Result<()> {
        let Context { problem, evaluator, .. } = self.context;
        let Some(catalogue) = problem.mistakes().filter(|_| self.result.outcome.verdict == Verdict::Wa) else {
            return Ok(());
        };
        let right = |case: &Case| Reply::Printed(catalogue.right_answer(case).into());
        // The suite is tried in order, so its cases before the failing one have passed, unless failures were passed over.
        let has_passed = origin == Origin::Suite && self.context.options.only.is_none();
        let passed = catalogue.suite().iter().take_while(|case| has_passed && **case != self.result.case);
        let mut known = vec![(self.result.case.clone(), reply(&self.result.outcome))];
        known.extend(passed.take(200).map(|case| (case.clone(), right(case))));
        let ask = |case: &Case| match known.iter().find(|(heard, _)| heard == case) {
            Some(&(_, reply)) => Ok(reply),
            None => evaluator.run(self.solution, case, Effort::SCREEN).map(|outcome| reply(&outcome)),
        };
        let mut mistake = identify(catalogue, &known, CONFIRMING_TIME, &mut |cases| pipeline::map(cases, ask))?;
        if let Some(at) = mistake.filter(|_| shrinks) {
            mistake = self.shrink_by_model(catalogue, at)?.then_some(at);
        }
        (self.result.mistake, self.result.was_examined) = (mistake.map(|at| catalogue.mistakes()[at].clone()), true);
        Ok(())
    }

    /// Shrinks against the mistake's model, which answers in microseconds, and then asks the
    /// program once. Says whether it still agrees with the model.
    fn shrink_by_model(&mut self, catalogue: &dyn Catalogue<Case>, mistake: usize) -> Result<bool> {
        let mut smallest = None;
        self.context.problem.shrink(&self.result.case, &mut |case| {
            if [catalogue.right_answer(case), NO_GAME].contains(&catalogue.answer(mistake, case)) {
                return Attempt::Passes;
            }
            smallest = Some(case.clone());
            Attempt::StillFails
        })?;
        let Some(case) = smallest else { return Ok(true) };
        let (predicted, expected) = (catalogue.answer(mistake, &case), self.context.evaluator.answer(&case, None)?);
        Ok(reply(&self.confirm(case, expected)?) == Reply::Printed(predicted.into()))
    }

    /// Each attempt is one quick run, and only the last that fails is confirmed.
    fn shrink(&mut self) -> Result<()> {
        let (Context { problem, evaluator, .. }, verdict) = (self.context, self.result.outcome.verdict);
        let (mut smallest, mut trouble, solution, deadline) = (None, None, self.solution, self.deadline);
        // A hang is known by a fraction of the limit, so that shrinking it does not cost many whole ones.
        let limit = solution.bounds().map_or(Duration::MAX, |bounds| bounds.cpu);
        let took = Duration::from_nanos(self.result.outcome.cpu_ns.unwrap_or(0));
        let most = if verdict == Verdict::Tle { limit / 8 } else { REFERENCE_LIMIT + 3 * took };
        let (start, result, mut hangs) = (self.result.case.clone(), &mut self.result, 0);
        let (context, is_guessed) = (self.context, problem.inputs.validity(Author::Harness) == Validity::Guessed);
        let mut attempt = |case: &Case| -> Result<Attempt> {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || hangs == 16 || interrupt::requested() {
                result.was_cut_short = hangs < 16;
                return Ok(Attempt::Stop);
            }
            if is_guessed && !context.reference_vouches_for(case)? {
                return Ok(Attempt::Passes);
            }
            let expected = if verdict == Verdict::Wa {
                evaluator.answer_within(case, left.min(2 * REFERENCE_LIMIT))?
            } else {
                None
            };
            if verdict == Verdict::Wa && expected.is_none() && !evaluator.checks_without_answer() {
                return Ok(Attempt::Passes);
            }
            let effort = Effort { time: Some(most.min(left + REFERENCE_LIMIT / 4)), ..Effort::SCREEN };
            let outcome = match verdict {
                Verdict::Wa => evaluator.judge(solution, case, expected.as_ref(), effort)?,
                _ => evaluator.run(solution, case, effort)?,
            };
            if outcome.fails_like(&result.outcome) {
                hangs += u32::from(verdict == Verdict::Tle);
                smallest = Some((case.clone(), expected, outcome));
                return Ok(Attempt::StillFails);
            }
            if !outcome.verdict.is_failure() && case.bytes().len() <= PASS_BYTES {
                result.passes.truncate(PASSES_KEPT - 1);
                result.passes.push_front(case.clone());
            }
            Ok(Attempt::Passes)
        };
        let mut attempt_or_pass = |case: &Case| {
            attempt(case).unwrap_or_else(|error| {
                trouble.get_or_insert(error);
                Attempt::Passes
            })
        };
        let is_costly = start.bytes().len() > PASS_BYTES && took > COSTLY_RUN && self.stretched.is_none();
        let small = if is_costly { small_failure(context, deadline, &mut attempt_or_pass)? } else { None };
        let start = small.unwrap_or(start);
        let shrunk = match &self.stretched {
            Some(format) => format.parse(&start.text()).map(|input| {
                format.shrink(input, &mut |input| attempt_or_pass(&input.clone().into()));
            }),
            None => problem.shrink(&start, &mut attempt_or_pass),
        };
        match smallest {
            // After Ctrl-C no program starts, so the quick run has to stand.
            Some((case, expected, outcome)) if interrupt::requested() && verdict != Verdict::Tle => {
                result.replace(context, case, expected, outcome);
            }
            Some((case, expected, _)) => _ = self.confirm(case, expected)?,
            None => {}
        }
        trouble.map_or(shrunk, Err)
    }

    /// A crash needs no answer to be seen, but the saved case is better with one.
    fn answer_at_last(&mut self) -> Result<()> {
        if self.result.expected.is_none() && self.context.checks_answers() {
            self.result.expected = self.context.evaluator.answer_within(&self.result.case, REFERENCE_LIMIT)?;
        }
        Ok(())
    }
}
