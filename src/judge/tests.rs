//! The evaluator against mock executors, with no process started.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::{Cause, Effort, Evaluator, Outcome, Solution};
use crate::corpus::{Item, Label};
use crate::exec::{Bounds, Ending, Executor, Interaction, Job, Recording, Run, Sharing, Start, Usage, WarmRun};
use crate::problem::{Problem, Validity};
use crate::puzzle::Case;
use crate::{Answer, Result, Solver, Verdict};

pub(super) const BOUNDS: Bounds = Bounds { cpu: Duration::from_secs(1), memory_bytes: 1 << 30, output_bytes: 1 << 20 };

/// Given how it starts (`None` if warm) and how many runs came before, what a program prints; `None` to time out.
type Script = fn(Option<Sharing>, u32) -> Option<&'static str>;

struct Mock(Script, AtomicU32);

impl Mock {
    fn run(&self, start: Option<Sharing>) -> Run {
        let printed = self.0(start, self.1.fetch_add(1, Relaxed));
        let ending = if printed.is_some() { Ending::Exited(0) } else { Ending::OverCpu };
        Run { stdout: printed.unwrap_or_default().into(), ..ended(ending) }
    }
}

pub(super) fn ended(ending: Ending) -> Run {
    let (stdout, stderr, collected, wall, usage) = Default::default();
    Run { ending, stdout, stderr, collected, wall, usage }
}

impl Executor for Mock {
    fn bounds(&self) -> &Bounds {
        &BOUNDS
    }

    fn cold(&self, _: Job, sharing: Sharing) -> Result<Run> {
        Ok(self.run(Some(sharing)))
    }

    fn warm(&self, _: Job) -> Result<WarmRun> {
        Ok(WarmRun::Ran { run: self.run(None), startup: Usage::default(), lost_server: false })
    }

    fn interact(&self, _: Job, _: &dyn Executor, _: Job, _: Sharing, _: Recording) -> Result<Interaction> {
        unreachable!("these problems have no interactor")
    }
}

fn mock(script: Script) -> Solution<'static> {
    Solution::with_executor("mock".to_owned(), Mock(script, 0.into()), false)
}

/// The outcomes of this many cases whose answer is 7.
fn outcomes(script: Script, cases: usize) -> Vec<Outcome> {
    let (problem, solution) = (Problem::new("p", ""), mock(script));
    let evaluator = Evaluator::new(&problem, None).unwrap();
    (0..cases)
        .map(|_| evaluator.judge(&solution, &Case::from_text("1\n"), Some(&7.into()), Effort::FULL).unwrap())
        .collect()
}

fn verdicts(outcomes: &[Outcome]) -> Vec<Verdict> {
    outcomes.iter().map(|outcome| outcome.verdict).collect()
}

#[test]
fn a_failure_that_does_not_repeat_counts_and_is_called_flaky() {
    let outcomes = outcomes(|_, runs| Some(if runs % 50 == 40 { "8" } else { "7" }), 60);
    let failures: Vec<_> = outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Wa).collect();
    assert_eq!(failures.len(), 1);
    assert_eq!(failures[0].detail(), "flaky, as another run of this case passed: expected 7 but got 8");
}

#[test]
fn a_failure_that_only_warm_starts_cause_is_a_pass_and_ends_them() {
    let outcomes = outcomes(|start, _| Some(if start.is_none() { "8" } else { "7" }), 3);
    assert_eq!(verdicts(&outcomes), [Verdict::Ac; 3]);
    assert!(outcomes.iter().all(|outcome| outcome.start == Some(Start::Cold)));
}

#[test]
fn a_pass_that_only_warm_starts_give_is_a_failure() {
    let outcomes = outcomes(|start, _| Some(if start.is_none() { "7" } else { "8" }), 16);
    assert_eq!(verdicts(&outcomes), [Verdict::Wa; 16]);
    assert!(!outcomes[0].is_flaky);
}

#[test]
fn only_a_run_with_the_machine_to_itself_can_time_out() {
    assert_eq!(verdicts(&outcomes(|start, _| (start == Some(Sharing::Alone)).then_some("7"), 2)), [Verdict::Ac; 2]);
    assert_eq!(verdicts(&outcomes(|_, _| None, 2)), [Verdict::Tle; 2]);
}

fn evaluate(problem: &Problem<'_>, stored: Option<i64>, scripts: &[Script]) -> (Option<Answer>, Vec<Outcome>) {
    let item = Item { label: Label::Number(1), case: Case::from_text("1\n"), answer: stored.map(Answer::from) };
    let (solutions, mut outcomes) = (Vec::from_iter(scripts.iter().map(|&script| mock(script))), Vec::new());
    (
        Evaluator::new(problem, None)
            .unwrap()
            .evaluate(&item, Validity::Checked, &solutions, false, &mut outcomes)
            .unwrap(),
        outcomes,
    )
}

const SEVEN: Script = |_, _| Some("7\n");
const EIGHT: Script = |_, _| Some("8\n");

#[test]
fn with_no_reference_the_majority_of_three_or_more_decides() {
    let problem = Problem::new("p", "");
    let (expected, outcomes) = evaluate(&problem, None, &[EIGHT, SEVEN, SEVEN]);
    assert_eq!((expected, verdicts(&outcomes)), (Some(7.into()), vec![Verdict::Wa, Verdict::Ac, Verdict::Ac]));
    let (expected, outcomes) = evaluate(&problem, None, &[EIGHT, SEVEN, SEVEN, EIGHT]);
    assert_eq!((expected, outcomes[0].cause.as_deref()), (None, Some(&Cause::NoMajority)));
    assert_eq!(verdicts(&evaluate(&problem, None, &[SEVEN, SEVEN]).1), [Verdict::Ref; 2]);
}

#[test]
fn a_stored_answer_decides_and_the_outcome_says_where_the_reference_disagrees() {
    struct Seven;
    impl Solver<Case> for Seven {
        fn name(&self) -> &str {
            "seven"
        }

        fn solve(&self, _: &Case) -> Result<Answer> {
            Ok(7.into())
        }
    }
    let mut problem = Problem::new("p", "");
    problem.judging.solvers.push(Box::new(Seven));
    let (_, outcomes) = evaluate(&problem, Some(9), &[SEVEN, EIGHT]);
    assert_eq!(verdicts(&outcomes), [Verdict::Wa; 2]);
    assert!(matches!(outcomes[0].cause.as_deref(), Some(Cause::DisputedMismatch(_))));
    assert!(matches!(outcomes[1].cause.as_deref(), Some(Cause::Mismatch(_))));
}
