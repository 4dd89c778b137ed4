//! The schedule and each strategy against mock programs, with no process started.

use std::sync::Mutex;
use std::time::Duration;

use super::{Event, Options, Origin, Searched, StopReason, search};
use crate::corpus::Entry;
use crate::exec::{Bounds, Ending, Executor, Interaction, Job, Recording, Run, Sharing, Usage, WarmRun};
use crate::judge::{Evaluator, Solution};
use crate::problem::{Description, Problem, Role, Tool};
use crate::puzzle::{Assumption, Ruling};
use crate::{Format, Result, Verdict, pipeline};

const BOUNDS: Bounds = Bounds { cpu: Duration::from_secs(2), memory_bytes: 1 << 30, output_bytes: 1 << 20 };
const LIST: &str = "n:1..3000\na:1..10^9 * n";

/// Given the numbers of a list, less its count: what a program prints, and the milliseconds that it takes.
type Behaviour = fn(&[i64]) -> (String, u64);

struct Mock(Behaviour);

impl Executor for Mock {
    fn bounds(&self) -> &Bounds {
        &BOUNDS
    }

    fn cold(&self, job: Job, _: Sharing) -> Result<Run> {
        let numbers = crate::text::words(job.stdin).skip(1).map(|word| str::from_utf8(word).unwrap().parse().unwrap());
        let (printed, milliseconds) = self.0(&Vec::from_iter(numbers));
        let (cpu, limit) = (Duration::from_millis(milliseconds), BOUNDS.for_job(job).cpu);
        Ok(Run {
            ending: if cpu > limit { Ending::OverCpu } else { Ending::Exited(0) },
            stdout: printed.into_bytes(),
            stderr: Vec::new(),
            wall: cpu.min(limit),
            usage: Usage { cpu: cpu.min(limit), peak_kib: 0 },
            collected: Vec::new(),
        })
    }

    fn warm(&self, _: Job) -> Result<WarmRun> {
        Ok(WarmRun::Impossible)
    }

    fn interact(&self, _: Job, _: &dyn Executor, _: Job, _: Sharing, _: Recording) -> Result<Interaction> {
        unreachable!("these problems have no interactor")
    }
}

const SUM: Behaviour = |list| (list.iter().sum::<i64>().to_string(), 0);

fn stated(format: &str, reference: Option<Behaviour>) -> Problem<'static> {
    let mut problem = Problem::new("p", "");
    problem.inputs.description = Description::stated(Format::new(format).unwrap());
    if let Some(reference) = reference {
        problem.set_reference(Tool::mock(Role::Reference, Mock(reference)));
    }
    problem
}

/// Also gives the inputs that were tried, in order.
fn searched(problem: &Problem<'_>, solution: Behaviour, cases: u64, jobs: usize) -> (Searched, Vec<(Origin, String)>) {
    let solution = Solution::with_executor("mock".to_owned(), Mock(solution), true);
    let options = Options { cases: Some(cases), ..Options::default() };
    let tried = Mutex::new(Vec::new());
    let listen = |event: Event<'_>| {
        if let Event::Ran(trial) = event {
            tried.lock().unwrap().push((trial.origin, trial.case.text().into_owned()));
        }
    };
    let searched = pipeline::with_jobs(jobs, || search(&Evaluator::new(problem, None)?, &solution, &options, &listen));
    (searched.unwrap(), tried.into_inner().unwrap())
}

#[test]
fn the_schedule_tries_each_input_once_in_an_order_that_threads_do_not_change() {
    let problem = stated("n:1..300\na:1..99 * n", Some(SUM));
    let [(searched, alone), (_, together)] = [1, 4].map(|jobs| searched(&problem, SUM, 300, jobs));
    assert_eq!(alone, together);
    assert_eq!(std::collections::BTreeSet::from_iter(alone.iter().map(|(_, input)| input)).len(), 300);
    assert_eq!((searched.ending, searched.ruling()), (StopReason::BudgetSpent, Ruling::Pass));
    for origin in [Origin::Generated, Origin::Mutated, Origin::Large] {
        assert!(alone.iter().any(|tried| tried.0 == origin), "{origin:?}");
    }
}

#[test]
fn a_small_domain_is_tried_whole() {
    let (searched, tried) = searched(&stated("n:1..2\na:1..9 * n", Some(SUM)), SUM, 1000, 1);
    assert_eq!((searched.ending, tried.len()), (StopReason::Exhausted, 90));
}

#[test]
fn the_fuzzer_finds_and_shrinks_a_wrong_answer() {
    let drops_equal_neighbours: Behaviour = |list| SUM(&Vec::from_iter(list.chunk_by(|a, b| a == b).map(|run| run[0])));
    let (searched, _) = searched(&stated(LIST, Some(SUM)), drops_equal_neighbours, 200, 1);
    assert_eq!(searched.ruling(), Ruling::Fail);
    assert_eq!(searched.finding.unwrap().minimized.case.text(), "2\n1 1\n");
}

#[test]
fn extremes_reach_an_answer_that_only_the_largest_cases_have() {
    let overflows: Behaviour = |list| ((list.iter().sum::<i64>() % 2_990_000_000_000).to_string(), 0);
    let problem = stated(LIST, Some(SUM));
    let solution = Solution::with_executor("mock".to_owned(), Mock(overflows), true);
    let options =
        Options { cases: Some(300), only: Some(Verdict::Wa), shrink_time: Some(Duration::ZERO), ..Options::default() };
    let searched = search(&Evaluator::new(&problem, None).unwrap(), &solution, &options, &|_| ()).unwrap();
    assert_eq!(searched.finding.unwrap().origin, Origin::Large);
}

#[test]
fn the_climber_finds_a_slow_shape_with_no_reference() {
    let slow_if_sorted: Behaviour = |list| {
        let is_slow = list.len() > 2000 && list.is_sorted_by(|a, b| a < b);
        ("0".to_owned(), if is_slow { 5000 } else { 1 })
    };
    let finding = searched(&stated(LIST, None), slow_if_sorted, 2000, 1).0.finding.unwrap();
    assert_eq!((finding.origin, finding.minimized.outcome.verdict), (Origin::Large, Verdict::Tle));
}

#[test]
fn a_slow_reference_is_soon_spared_the_cases_that_it_cannot_answer() {
    let brute: Behaviour = |list| (SUM(list).0, if list.len() > 20 { 9000 } else { 0 });
    let (searched, _) = searched(&stated(LIST, Some(brute)), SUM, 400, 1);
    assert!(searched.checked > 240, "{}", searched.checked);
}

#[test]
fn a_disagreement_past_a_guess_is_undecided() {
    let mut problem = Problem::new("p", "");
    problem.set_reference(Tool::mock(Role::Reference, Mock(SUM)));
    for (input, answer) in [("3\n1 2 3\n", "6\n"), ("5\n1 2 3 9 4\n", "19\n")] {
        problem.material.samples.push(Entry::new("1", "sample".to_owned(), input.into(), Some(answer.into())));
    }
    let (searched, _) = searched(&problem, |list| ((list.iter().sum::<i64>() as u32).to_string(), 0), 600, 1);
    assert_eq!(searched.ruling(), Ruling::Undecided(Assumption::GuessedInput));
}

#[test]
fn the_search_goes_on_past_a_spelling_and_ends_undecided_if_that_is_all() {
    let problem = stated("n:1..300\na:1..99 * n", Some(SUM));
    let decimals: Behaviour = |list| (format!("{}.0", SUM(list).0), 0);
    assert_eq!(searched(&problem, decimals, 60, 1).0.ruling(), Ruling::Undecided(Assumption::Spelling));
    let also_wrong: Behaviour = |list| (format!("{}.0", SUM(&list[..list.len().min(30)]).0), 0);
    assert_eq!(searched(&problem, also_wrong, 60, 1).0.ruling(), Ruling::Fail);
}

#[test]
fn a_search_that_checks_no_answer_is_undecided() {
    assert_eq!(searched(&stated(LIST, None), SUM, 20, 1).0.ruling(), Ruling::Undecided(Assumption::Unchecked));
}
