//! Decides what a case's answer is, and holds solutions to it.

use std::time::Duration;

use super::{Cause, Effort, Outcome, Solution};
use crate::corpus::Item;
use crate::error::{Kind, fail};
use crate::exec::Failure;
use crate::pipeline::{self, catch_panic};
use crate::problem::{Calling, Checker, Problem, Reference, Role, Scored, Validity, on_case};
use crate::puzzle::{Assumption, Case, Judgement, first_difference};
use crate::text::abridged;
use crate::{Answer, Error, Result, Solver, Verdict};

/// How long a reference may take over a case that has an answer already.
const SECOND_OPINION: Duration = Duration::from_secs(2);
/// A brute force is likely to be slow on a longer case: it leaves those to a deputy, and its probe is spared them.
pub(crate) const BRUTE_FORCE_BYTES: usize = 200;
/// How long a brute force may take where a deputy can answer.
const TIME_BEFORE_DEPUTY: Duration = Duration::from_millis(60);
/// Python libraries that AtCoder or LeetCode has installed.
const JUDGES_LIBRARIES: [&str; 9] =
    ["atcoder", "bitarray", "more_itertools", "networkx", "numba", "numpy", "scipy", "sortedcontainers", "sympy"];
/// The fewest programs whose majority stands in for a reference.
const QUORUM: usize = 3;

/// A problem, and the solver whose answers count as right.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub problem: &'a Problem<'a>,
    pub reference: Option<&'a dyn Solver<Case>>,
    /// Answers where time is limited and the reference is slow; see [`Self::find_deputy`].
    pub deputy: Option<&'a Solution<'a>>,
}

/// A stored answer that the reference contradicts.
pub(crate) struct Dispute {
    pub reference: Answer,
    pub fault: String,
}

/// Which cases with stored answers the reference is asked about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stored {
    /// A reference that crashes on one is broken.
    Samples,
    /// A brute force may have no room for these.
    Tests,
}

impl<'a> Evaluator<'a> {
    /// Takes as the reference the problem's first solver other than the one named `tested`.
    pub fn new(problem: &'a Problem<'a>, tested: Option<&str>) -> Result<Self> {
        let reference = problem.judging.solvers.iter().map(Box::as_ref).find(|solver| Some(solver.name()) != tested);
        if reference.is_none() && tested.is_some() {
            fail!("{} has no other solver to check that one against; test a program instead", problem.name);
        }
        Ok(Self { problem, reference, deputy: None })
    }

    /// Builds the reference and all of the problem's programs, so that no case is timed with that.
    pub fn prepare(&self) -> Result<()> {
        let tools = self.problem.tools().filter(|tool| tool.role != Role::Reference);
        let reference = self.reference.and(self.problem.reference_tool());
        pipeline::map(Vec::from_iter(reference.into_iter().chain(tools)), |tool| tool.prepare())?;
        self.reference.map_or(Ok(()), Solver::prepare)
    }

    /// The reference's answer. `time` stops a program sooner than its own limit, as an error of kind `OverLimit`.
    pub fn answer(&self, case: &Case, time: Option<Duration>) -> Result<Option<Answer>> {
        let Some(reference) = self.reference else { return Ok(None) };
        match (&self.problem.judging.reference, time) {
            (Some(program), Some(time)) => {
                self.answer_in_time(program, case, time).map_err(|error| on_case(error, case))
            }
            _ => catch_panic(|| reference.solve(case)).map_err(|words| {
                on_case(Error::new(format!("the reference solver {} {words}", reference.name())), case)
            })?,
        }
        .map(Some)
    }

    /// The same, or `None` if the reference cannot answer in that time.
    pub fn answer_within(&self, case: &Case, time: Duration) -> Result<Option<Answer>> {
        self.answer(case, Some(time)).or_else(|error| error.unless(Kind::OverLimit).map(|()| None))
    }

    /// The same, or `None` if it crashes too. For cases that only guide a search.
    pub fn try_answer(&self, case: &Case, time: Duration) -> Result<Option<Answer>> {
        self.answer_within(case, time).or_else(|error| error.unless(Kind::Crashed).map(|()| None))
    }

    /// A brute force is the surer of the two, so it has the first try on a short case.
    fn answer_in_time(&self, reference: &Reference, case: &Case, time: Duration) -> Result<Answer> {
        let Some(deputy) = self.deputy else { return reference.answer(case, None, Some(time)) };
        let by_deputy = || Result::Ok(self.run(deputy, case, Effort { time: Some(time), ..Effort::SCREEN })?.output);
        let first_try = || reference.answer(case, None, Some(time.min(TIME_BEFORE_DEPUTY)));
        if self.is_left_to_deputy(case) {
            return by_deputy()?.map_or_else(first_try, Ok);
        }
        first_try().or_else(|error| match error.kind() {
            Kind::OverLimit | Kind::Crashed => by_deputy()?.ok_or(error),
            _ => Err(error),
        })
    }

    /// Whether a case is too long to be worth a brute force's time.
    pub fn is_left_to_deputy(&self, case: &Case) -> bool {
        self.deputy.is_some() && case.bytes().len() > BRUTE_FORCE_BYTES
    }

    /// Whether a package's checker refuses the reference's own answer. The case then breaks a promise of the
    /// statement that no validator checks, such as that there is a solution.
    pub fn has_no_right_answer(&self, case: &Case, answer: &Answer) -> Result<bool> {
        let checker = self.problem.checker_program().filter(|it| it.takes_hints && self.problem.interactor().is_none());
        checker.map_or(Ok(false), |checker| checker.refuses_answer(case, answer))
    }

    /// Asks the reference about a stored answer, for as long as `time` allows.
    pub fn dispute(&self, case: &Case, stored: &Answer, time: Option<Duration>) -> Result<Option<Dispute>> {
        let answer = match &self.problem.judging.reference {
            Some(program) if self.problem.interactor().is_some() => {
                program.answer(case, Some(stored), time).map(Some).map_err(|error| on_case(error, case))
            }
            _ => self.answer(case, time),
        };
        let answer = answer
            .or_else(|error| if time.is_some() { error.unless(Kind::OverLimit).map(|()| None) } else { Err(error) })?;
        let Some(reference) = answer else { return Ok(None) };
        let is_hint = self.problem.checker_program().is_some_and(|checker| checker.takes_hints);
        let (expected, output) = if is_hint { (stored, &reference) } else { (&reference, stored) };
        let Judgement { verdict, message, assumption, .. } = self.problem.judge_output(case, expected, output)?;
        // Which spelling is right is a question for the solutions' outputs, and leaves the answer as it is.
        let allows_many =
            self.problem.inputs.statement.as_ref().is_some_and(|statement| statement.many_answers.is_some());
        let is_another = allows_many && assumption == Some(Assumption::ManyAnswers);
        let is_disputed = verdict == Verdict::Wa && !is_another && assumption != Some(Assumption::Spelling);
        Ok(is_disputed.then_some(Dispute { reference, fault: message }))
    }

    /// The position of each stored answer that the reference contradicts. One that it cannot answer stands.
    pub fn disputes(&self, items: &[Item], kind: Stored) -> Result<Vec<(usize, Dispute)>> {
        let stored = items.iter().enumerate().filter_map(|(at, item)| Some((at, item, item.answer.as_ref()?)));
        let disputes = pipeline::map(stored, |(at, item, stored)| {
            let dispute = self.dispute(&item.case, stored, Some(SECOND_OPINION));
            if kind == Stored::Tests && dispute.as_ref().is_err_and(|error| error.kind() == Kind::Crashed) {
                return Ok(None);
            }
            Ok(dispute.map_err(|error| error.within(format_args!("case {}", item.label)))?.map(|dispute| (at, dispute)))
        })?;
        Ok(disputes.into_iter().flatten().collect())
    }

    /// Fails on the first such answer: until that is settled, no solution can be blamed.
    pub fn refuse_disputes(&self, items: &[Item], kind: Stored) -> Result<()> {
        let Some((at, Dispute { reference, .. })) = self.disputes(items, kind)?.into_iter().next() else {
            return Ok(());
        };
        let (Item { label, case, answer }, noun) =
            (&items[at], if kind == Stored::Samples { "sample" } else { "case" });
        let stored = answer.as_ref().map(Answer::to_bytes).unwrap_or_default();
        let has_one_answer = !self.problem.judging.checker.is_assumed();
        let checker = if has_one_answer { "" } else { ". If both are right, give a checker with --checker" };
        fail!(
            "the reference contradicts the stored answer of {noun} {label}; mend one of them, as no solution can be \
             judged until they agree{checker}\nInput:\n{}Stored answer:\n{}The reference's answer:\n{}",
            abridged(case.bytes()),
            abridged(&stored),
            abridged(&reference.to_bytes()).trim_end()
        )
    }

    /// Whether an output can be judged with no expected answer, on some cases at least.
    pub fn checks_without_answer(&self) -> bool {
        self.problem.checker_program().is_some()
            || self.problem.interactor().is_some()
            || self.problem.objective().is_some()
    }

    /// Runs one solution on one case. With no `expected`, only a checker or an interactor can judge its output.
    #[inline]
    pub fn judge(
        &self,
        solution: &Solution<'_>,
        case: &Case,
        expected: Option<&Answer>,
        effort: Effort,
    ) -> Result<Outcome> {
        let checker = &self.problem.judging.checker;
        let mut outcome = match (&self.problem.calling, checker) {
            (Calling::Interactive(interactor), _) => {
                let mut outcome = solution.interact(self.problem, interactor, (case, expected), effort)?;
                // A checker has the last word on what the interactor accepted.
                match (&outcome.output, self.problem.checker_program()) {
                    (Some(output), Some(checker)) => outcome.settle(checker.judge(case, expected, output)?),
                    (Some(_), None) => outcome.settle(Judgement::ACCEPTED),
                    (None, _) => {}
                }
                outcome
            }
            (Calling::Wrapped(_), _) => solution.run_under_tester(self.problem, case, effort)?,
            (_, Checker::Scorer(scorer)) => {
                let mut outcome = solution.run(case, &|_| Ok(Judgement::UNCHECKED), effort)?;
                if let Some(output) = &outcome.output {
                    let Scored { judgement, page } = scorer.score(case, output)?;
                    outcome.settle(judgement);
                    outcome.artifacts.get_or_insert_default().page = page;
                }
                outcome
            }
            _ => solution.run(case, &|output| checker.judge(case, expected, output), effort)?,
        };
        if outcome.verdict == Verdict::Tle
            && !self.problem.limits.is_time_stated()
            && solution.options.time_limit.is_none()
        {
            outcome.assumption = Some(Assumption::TimeLimit);
        } else if let Some(Cause::Failed(Failure::Crash(words))) = outcome.cause.as_deref()
            && JUDGES_LIBRARIES.iter().any(|library| words.contains(&format!("No module named '{library}'")))
        {
            outcome.assumption = Some(Assumption::MissingLibrary);
        } else if outcome.verdict == Verdict::Wa && self.problem.judging.has_unnamed_checker {
            outcome.assumption.get_or_insert(Assumption::ManyAnswers);
        }
        if case.is_stored_guess {
            outcome.set_validity(Validity::Guessed);
        }
        Ok(outcome)
    }

    /// Runs it and leaves its output unchecked. Only crashes, limits and an interactor can fail it.
    #[inline]
    pub fn run(&self, solution: &Solution<'_>, case: &Case, effort: Effort) -> Result<Outcome> {
        match self.problem.interactor() {
            Some(interactor) => {
                let mut outcome = solution.interact(self.problem, interactor, (case, None), effort)?;
                if outcome.output.is_some() && self.problem.checker_program().is_none() {
                    outcome.settle(Judgement::ACCEPTED);
                }
                Ok(outcome)
            }
            None if self.problem.tester().is_some() => solution.run_under_tester(self.problem, case, effort),
            None => solution.run(case, &|_| Ok(Judgement::UNCHECKED), effort),
        }
    }

    /// Adds each solution's outcome to the empty `outcomes`, and returns the expected answer: the stored one, else
    /// the reference's, else the majority's. With `checks`, the solvers' invariants are applied too.
    #[inline]
    pub fn evaluate(
        &self,
        item: &Item,
        validity: Validity,
        solutions: &[Solution<'_>],
        checks: bool,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Option<Answer>> {
        let case = &item.case;
        let is_reference = |solution: &Solution<'_>| self.reference.is_some_and(|reference| solution.is(reference));
        let reference_row = solutions.iter().position(is_reference).filter(|_| item.answer.is_none());
        let mut unchecked = reference_row.map(|row| self.run(&solutions[row], case, Effort::FULL)).transpose()?;
        let expected = match (&item.answer, &unchecked) {
            (Some(stored), _) => Some(stored.clone()),
            (None, Some(outcome)) => outcome.output.clone(),
            (None, None) => self.answer(case, None)?,
        };
        for (row, solution) in solutions.iter().enumerate() {
            outcomes.push(match unchecked.take_if(|_| reference_row == Some(row)) {
                Some(outcome) => outcome,
                None => self.judge(solution, case, expected.as_ref(), Effort::FULL)?,
            });
        }
        if item.answer.is_some() {
            let others = solutions.iter().zip(outcomes.iter_mut()).filter(|(solution, _)| !is_reference(solution));
            self.mark_disputes(case, others.map(|(_, outcome)| outcome))?;
        }
        if let Some(holds) = checks.then(|| self.check(case)).transpose()?.flatten() {
            let answered =
                |(solution, outcome): &(&Solution<'_>, &mut Outcome)| solution.is_solver() && outcome.output.is_some();
            for (_, outcome) in solutions.iter().zip(outcomes.iter_mut()).filter(answered) {
                match &holds {
                    Err(breach) => outcome.blame(Cause::Breach(breach.clone())),
                    Ok(()) if outcome.verdict == Verdict::Ref => outcome.settle(Judgement::ACCEPTED),
                    Ok(()) => {}
                }
            }
        }
        let expected = if self.reference.is_none() && expected.is_none() {
            self.vote(case, solutions, outcomes)?
        } else {
            expected
        };
        let is_blank = expected.as_ref().is_some_and(Answer::is_blank) && !self.checks_without_answer();
        for outcome in outcomes {
            outcome.complete(self.problem, &item.label, validity);
            if is_blank && outcome.verdict == Verdict::Ac {
                outcome.assumption = Some(Assumption::NothingPrinted);
            }
        }
        Ok(expected)
    }

    /// Says where the reference sides with an output against the stored answer.
    fn mark_disputes<'o>(&self, case: &Case, outcomes: impl Iterator<Item = &'o mut Outcome>) -> Result<()> {
        let mut opinion = None;
        for outcome in outcomes {
            let (Some(Cause::Mismatch(fault)), Some(output)) = (outcome.cause.as_deref(), &outcome.output) else {
                continue;
            };
            // This only adds to the detail: a batch that has all its answers needs no working reference.
            let reference = opinion.get_or_insert_with(|| self.answer_within(case, SECOND_OPINION).ok().flatten());
            if let Some(reference) = reference
                && self.problem.judge_output(case, reference, output)?.is_accepted()
            {
                outcome.blame(Cause::DisputedMismatch(fault.clone()));
                if case.was_saved_by_stress {
                    outcome.assumption.get_or_insert(Assumption::StaleAnswer);
                }
            }
        }
        crate::interrupt::check()
    }

    /// Judges unchecked outcomes by the answer that more than half of the programs give.
    fn vote(&self, case: &Case, solutions: &[Solution<'_>], outcomes: &mut [Outcome]) -> Result<Option<Answer>> {
        let voters = solutions.iter().filter(|solution| solution.compile_error().is_none()).count();
        let is_unchecked = |outcome: &Outcome| outcome.verdict == Verdict::Ref;
        if voters < QUORUM || self.problem.interactor().is_some() || !outcomes.iter().any(is_unchecked) {
            return Ok(None);
        }
        let agree = |one: &Answer, other: &Answer| match &self.problem.judging.checker {
            Checker::Compare(comparison) => comparison.value.find_fault(one, other).is_none(),
            _ => first_difference(one, other).is_none(),
        };
        // Programs that print nothing have not answered.
        let outputs = || {
            let usable = outcomes.iter().filter(|outcome| !outcome.verdict.is_failure());
            usable.filter_map(|outcome| outcome.output.as_ref()).filter(|output| !output.is_blank())
        };
        let majority = outputs().find(|one| 2 * outputs().filter(|other| agree(one, other)).count() > voters).cloned();
        for (solution, outcome) in solutions.iter().zip(outcomes).filter(|(_, outcome)| is_unchecked(outcome)) {
            let (Some(output), Some(majority)) = (&outcome.output, &majority) else {
                outcome.blame(Cause::NoMajority);
                continue;
            };
            outcome.settle(self.problem.judge_output(case, majority, output)?);
            if outcome.verdict.is_failure() {
                let again = self.judge(solution, case, Some(majority), Effort::FULL)?;
                if again.verdict.is_failure() { *outcome = again } else { outcome.is_flaky = true }
            }
            outcome.assumption = Some(Assumption::Majority);
        }
        Ok(majority)
    }

    /// `None` if the case is sound but the problem has no invariant that vouches for its answer.
    fn check(&self, case: &Case) -> Result<Option<Result<(), String>>> {
        Ok(match self.problem.parse(&case.text()) {
            Ok(read) if read == *case => self.problem.game.as_ref().map(|game| (game.check)(case)),
            Ok(_) => Some(Err("the case reads back as another".to_owned())),
            Err(error) if error.kind() == Kind::InvalidCase => Some(Err(format!("the case is not valid: {error}"))),
            Err(error) => return Err(error),
        })
    }

    /// What to tell the user if the reference has printed nothing on every case, so that passes mean nothing.
    pub fn silence(&self) -> Option<String> {
        let reference = self.problem.judging.reference.as_ref().filter(|reference| reference.is_silent())?;
        Some(format!(
            "{} printed nothing on any case, so no answer was checked; if it writes to a file, name that as output_file",
            reference.tool.name()
        ))
    }
}
