//! Chooses a few cases that together expose the most: wrong programs, mutants, bounds, kinds of answer, time and memory.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::choice::{Aim, Choice, Worth};
use super::coverage::{self, kinds_of};
use super::mutants::{Matrix, Row};
use super::pool::{Clock, Pool, Sort};
use super::{Budget, programs};
use crate::corpus::Item;
use crate::exec::ProgramOptions;
use crate::judge::{Effort, Evaluator, Outcome, Solution};
use crate::problem::{Problem, Submission};
use crate::search::{self, Origin};
use crate::text::{byte_size, duration};
use crate::{Result, Verdict, pipeline};

/// What the work is called while it goes on, in order.
pub(crate) const STAGES: [&str; 7] = [
    "building",
    "exploring",
    "making large cases",
    "seeking the worst case",
    "trying wrong programs",
    "trying mutants",
    "choosing",
];
/// How many of the right programs are mutated and timed.
const RIGHT_PROGRAMS: usize = 3;
/// A program or mutant is tried no further once so many cases expose it.
const KILLS_SOUGHT: usize = 4;
/// So many small cases are tried on a wrong program, and half as many on the mutants, even past the budget.
const FEWEST_TRIED: usize = 32;
const MOST_OVERTIME: Duration = Duration::from_secs(15);
const WORST_CASES: u64 = 200;
/// More words than this are the content of answers, and not their kinds.
const MOST_WORDS: usize = 6;

pub(crate) struct Request<'a> {
    pub count: usize,
    /// With tests to add to, only what they lack is chosen.
    pub given: Option<Vec<Item>>,
    pub budget: Budget,
    pub options: &'a ProgramOptions,
}

pub(crate) struct StrongSet {
    /// From the shortest up, each with why it is there.
    pub cases: Vec<(Item, String)>,
    /// Of the wrong programs and of the mutants: how many the set exposes, and how many any case did.
    pub programs: (usize, usize),
    pub mutants: (usize, usize),
    pub notes: Vec<String>,
}

/// Calls `stage` with the position in [`STAGES`] of each as it begins.
pub(crate) fn strong_set(problem: &Problem<'_>, request: Request<'_>, stage: &dyn Fn(usize)) -> Result<StrongSet> {
    let (deadline, options) = (Instant::now() + request.budget.time, request.options);
    stage(0);
    problem.solver(None)?;
    let evaluator = Evaluator::new(problem, None)?;
    evaluator.prepare()?;
    let (right, wrong) = (programs::right(problem), programs::wrong(problem, Vec::new()));
    let build = |program: &Submission| Solution::build(problem, &program.target, options);
    let mut right = pipeline::map(right.iter().take(RIGHT_PROGRAMS), build)?;
    right.retain(|solution| solution.compile_error().is_none());
    let (guide, guide_answers) = programs::guide(problem, options)?;
    let wrong_solutions = pipeline::map(&wrong, build)?;
    let originals = programs::originals(problem, options, RIGHT_PROGRAMS)?;

    // However long the builds took, the search gets half of the time.
    let clock = Clock(deadline.max(Instant::now() + request.budget.time / 2));
    let mut pool = Pool::new(evaluator, &guide, guide_answers, request.budget.seed);
    let is_whole = request.given.is_none();
    request.given.into_iter().flatten().for_each(|item| _ = pool.add(item, Sort::Given));
    stage(1);
    pool.explore(clock.share(0.12))?;
    pool.add_medium(clock.after(0.08))?;
    stage(2);
    let patience = guide.bounds().map_or(Duration::MAX, |bounds| 2 * bounds.cpu).min(request.budget.time / 10);
    pool.add_large(patience, clock.after(0.25))?;
    stage(3);
    for trial in worst_cases(&pool, &guide, clock.share(0.12))? {
        pool.answered(trial, patience)?.map(|item| pool.add(item, Sort::Large));
    }
    let mut choice = Choice::default();
    time_right_programs(&evaluator, &right, &mut pool, &mut choice, clock.after(0.2))?;

    stage(4);
    let wrong_clock = Clock(clock.after(0.5));
    for (at, (program, solution)) in wrong.iter().zip(&wrong_solutions).enumerate() {
        let clock = Clock(wrong_clock.after(2.0 / (wrong.len() - at + 1) as f64));
        let cases = if solution.compile_error().is_none() {
            expose(&evaluator, program, solution, &mut pool, clock, patience)?
        } else {
            Vec::new()
        };
        if cases.is_empty() {
            let cause = if solution.compile_error().is_some() {
                "it does not compile"
            } else {
                "`stress` can search for longer"
            };
            pool.warn(format!("no case exposes {}; {cause}", program.name));
        }
        choice.aims.push(Aim { worth: Worth::Program, name: program.name.clone(), cases });
    }

    stage(5);
    let mut matrix = Matrix::new(evaluator, &originals);
    let (is_alive, is_rare) = (|row: &Row<'_>| row.kills.is_empty(), |row: &Row<'_>| !row.is_killed(KILLS_SOUGHT));
    matrix.fill(&pool.of(&[Sort::Given]), is_alive, None)?;
    let is_open =
        |row: &Row<'_>| is_rare(row) && row.kills.first().is_none_or(|kill| pool.sorts[kill.case] != Sort::Given);
    let novel = pool.of(&[Sort::Novel]);
    let overtime = clock.0.max(Instant::now()) + MOST_OVERTIME;
    matrix.fill(&novel[..novel.len().min(FEWEST_TRIED / 2)], is_open, Some(overtime))?;
    matrix.fill(&novel, is_open, Some(clock.after(0.3)))?;
    matrix.fill(&pool.of(&[Sort::Large]), is_alive, Some(clock.after(0.4)))?;
    matrix.fill(&pool.of(&[Sort::Plain]), |row| is_open(row) && !row.is_killed(2), Some(clock.after(0.6)))?;

    stage(6);
    aim_at_bounds_and_answers(problem, &pool, &mut choice)?;
    // Mutants that were soon killed have seen few cases, and the best of the others may well kill them too.
    let mut chosen = choice.choose(&pool, &matrix, request.count, is_whole);
    chosen.retain(|&case| pool.sorts[case] != Sort::Large);
    let shortlist: Vec<_> = chosen.iter().map(|&case| (case, &pool.items[case])).collect();
    let is_unsure =
        |row: &Row<'_>| !is_alive(row) && row.kills.iter().filter(|kill| chosen.contains(&kill.case)).count() < 2;
    matrix.fill(&shortlist, |row| is_whole && is_unsure(row), Some(clock.after(0.8)))?;
    let chosen = choice.choose(&pool, &matrix, request.count, is_whole);
    let mut set = choice.explain(&pool, &matrix, chosen);
    set.notes = pool.notes();
    Ok(set)
}

/// The cases on which the search for the worst case found the solution slowest and largest.
fn worst_cases(pool: &Pool<'_>, solution: &Solution<'_>, time: Duration) -> Result<Vec<crate::puzzle::Case>> {
    let mut worst = [None, None];
    let options =
        search::Options { cases: Some(WORST_CASES), time: Some(time), only: Some(Verdict::Tle), ..Default::default() };
    pool.search(solution, options, |trial| {
        let Some(outcome) = trial.outcome.as_ref().filter(|_| trial.origin == Origin::Large) else { return };
        for (worst, cost) in worst.iter_mut().zip([outcome.cpu_ns, outcome.peak_kib]) {
            if worst.as_ref().is_none_or(|(most, _)| cost > *most) {
                *worst = Some((cost, trial.case.clone()));
            }
        }
    })?;
    Ok(worst.into_iter().flatten().map(|(_, case)| case).collect())
}

/// Aims at each right program's most time and memory, and bars the large cases on which one is wrong.
fn time_right_programs(
    evaluator: &Evaluator<'_>,
    right: &[Solution<'_>],
    pool: &mut Pool<'_>,
    choice: &mut Choice,
    deadline: Instant,
) -> Result<()> {
    // Beside a fast solution, the reference may be a brute force.
    let is_brute = |at: usize| {
        at == 0 && right.len() > 1 && programs::right(evaluator.problem)[0].expected.verdicts != [Verdict::Ac]
    };
    for (_, solution) in right.iter().enumerate().filter(|&(at, _)| !is_brute(at)) {
        let mut cases = pool.of(&[Sort::Given, Sort::Large]);
        // The worst-case search's come last in the pool, and must not be the ones for which time runs out.
        let given = cases.partition_point(|&(case, _)| pool.sorts[case] == Sort::Given);
        let latest = (cases.len() - given).min(2);
        cases[given..].rotate_right(latest);
        let run = |(at, &(case, item)): (usize, &(usize, &Item))| {
            let judge = || evaluator.judge(solution, &item.case, item.answer.as_ref(), Effort::SCREEN);
            (at < given || Instant::now() < deadline).then(|| Ok((case, judge()?))).transpose()
        };
        let outcomes: Vec<(usize, Outcome)> =
            pipeline::map(cases.iter().enumerate(), run)?.into_iter().flatten().collect();
        for (case, outcome) in outcomes.iter().filter(|(_, outcome)| outcome.verdict == Verdict::Wa) {
            let input = pool.items[*case].case.clone();
            if outcome.output.is_some() && pool.sorts[*case] != Sort::Given {
                pool.distrust(solution, &input);
                choice.barred.push(*case);
            }
        }
        if let Some((_, outcome)) =
            outcomes.iter().find(|(_, outcome)| outcome.verdict.is_failure() && outcome.verdict != Verdict::Wa)
        {
            pool.warn(format!("{} gets {} on a large case: {}", solution.name, outcome.verdict, outcome.detail()));
        }
        let mut aim_at = |noun: &str, cost: fn(&Outcome) -> Option<u64>, noise: u64, show: &dyn Fn(u64) -> String| {
            let Some(most) =
                outcomes.iter().filter_map(|(_, outcome)| cost(outcome)).max().filter(|&most| most > noise)
            else {
                return;
            };
            // Measurements vary, so a test that is there already need only come near.
            let is_worst = |(case, outcome): &&(usize, Outcome)| {
                let share = if pool.sorts[*case] == Sort::Given { 0.5 } else { 0.9 };
                cost(outcome).is_some_and(|cost| cost as f64 >= share * most as f64)
            };
            let cases = outcomes.iter().filter(is_worst).map(|&(case, _)| case).collect();
            choice.aims.push(Aim {
                worth: Worth::Worst,
                name: format!("{noun} of {} ({})", solution.name, show(most)),
                cases,
            });
        };
        aim_at("time", |outcome| outcome.cpu_ns, 10_000_000, &duration);
        aim_at("memory", |outcome| outcome.peak_kib, 16 << 10, &|kib| byte_size(kib << 10));
    }
    Ok(())
}

/// A few cases on which a wrong program gets the verdict that it should. If the pool has none, searches for one.
fn expose(
    evaluator: &Evaluator<'_>,
    program: &Submission,
    solution: &Solution<'_>,
    pool: &mut Pool<'_>,
    clock: Clock,
    patience: Duration,
) -> Result<Vec<usize>> {
    use std::ops::ControlFlow::{Break, Continue};
    let is_for_limits = !program.expected.verdicts.contains(&Verdict::Wa);
    let order = if is_for_limits {
        [Sort::Given, Sort::Large, Sort::Novel, Sort::Plain]
    } else {
        [Sort::Given, Sort::Novel, Sort::Large, Sort::Plain]
    };
    let (deadline, mut found, mut kills, mut tried) = (clock.after(0.6), Vec::new(), 0, 0);
    let judge = |(case, item): (usize, &Item)| {
        Ok((case, evaluator.judge(solution, &item.case, item.answer.as_ref(), Effort::SCREEN)?))
    };
    pipeline::in_order(pool.of(&order), judge, |(case, outcome)| {
        let is_given = pool.sorts[case] == Sort::Given;
        if program.expected.verdicts.contains(&outcome.verdict) {
            found.push(case);
            kills += if is_given || outcome.verdict == Verdict::Tle { KILLS_SOUGHT } else { 1 };
        }
        // Large cases cost more, and so count for more.
        tried += if is_given {
            0
        } else if pool.sorts[case] == Sort::Large {
            8
        } else {
            1
        };
        // One case will do, where more would cost much.
        let is_enough = kills >= KILLS_SOUGHT || (kills > 0 && pool.sorts[case] >= Sort::Plain);
        Ok(if is_enough || (tried >= FEWEST_TRIED && Instant::now() >= deadline) { Break(()) } else { Continue(()) })
    })?;
    if found.is_empty() {
        let only = if let [only] = program.expected.verdicts[..] { Some(only) } else { None };
        let searched = pool.search(
            solution,
            search::Options { time: Some(clock.share(1.0)), only, ..Default::default() },
            |_| (),
        )?;
        if let Some(failure) =
            searched.finding.map(|finding| finding.minimized).filter(|failure| failure.validity.is_known())
        {
            found.extend(pool.answered(failure.case, patience)?.and_then(|item| pool.add(item, Sort::Novel)));
        }
    }
    Ok(found)
}

fn aim_at_bounds_and_answers(problem: &Problem<'_>, pool: &Pool<'_>, choice: &mut Choice) -> Result<()> {
    let bounds = coverage::bounds(problem, pool.items.iter())?;
    choice.aims.extend(bounds.into_iter().map(|(name, cases)| Aim { worth: Worth::Bound, name, cases }));
    let mut kinds = BTreeMap::<String, Vec<usize>>::new();
    for (case, answer) in pool.items.iter().enumerate().filter_map(|(case, item)| Some((case, item.answer.as_ref()?))) {
        kinds_of(answer).into_iter().for_each(|kind| kinds.entry(kind).or_default().push(case));
    }
    let mut words: Vec<usize> =
        kinds.iter().filter(|(kind, _)| kind.starts_with('"')).map(|(_, cases)| cases.len()).collect();
    words.sort_unstable_by(|a, b| b.cmp(a));
    // Among many words, only one that is far commoner than the rest is a kind, as "impossible" is.
    let fewest = words.get(MOST_WORDS).map_or(0, |cases| 3 * cases);
    kinds.retain(|kind, cases| !kind.starts_with('"') || cases.len() > fewest);
    choice.aims.extend(kinds.into_iter().map(|(name, cases)| Aim { worth: Worth::Answer, name, cases }));
    Ok(())
}
