//! Chooses a few cases that together expose the most: wrong programs, mutants, bounds, kinds of answer, time and memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::candidates::{Candidates, Clock, Tier};
use super::choice::{Choice, StrongSet, Target, Worth};
use super::coverage::{self, kinds_of};
use super::mutants::{Matrix, Row};
use super::{Budget, features, programs};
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
/// So many cases are tried on a wrong program before the time is left to a search for it.
const FEWEST_TRIED: usize = 32;
/// Mutants only help to choose among the cases, so they are compiled for no more than this part of the time.
const BUILD_SHARE: f64 = 0.25;
/// However long the builds took, the search gets this part of the time, which may overrun it by no more.
const LEAST_SEARCH_SHARE: f64 = 0.15;
/// The part of the time by which trying the chosen cases on wrong programs may overrun it.
const LAST_CHECK_OVERRUN: f64 = 0.1;
/// Ends the worst-case search early where its cases are quick, so that a simple problem takes less than its time.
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

/// Calls `stage` with the position in [`STAGES`] of each as it begins.
pub(crate) fn strong_set(problem: &Problem<'_>, request: Request<'_>, stage: &dyn Fn(usize)) -> Result<StrongSet> {
    let (deadline, options) = (Instant::now() + request.budget.time, request.options);
    let end_of_builds = Clock(deadline).after(BUILD_SHARE);
    stage(0);
    problem.solver(None)?;
    let evaluator = Evaluator::new(problem, None)?;
    evaluator.prepare()?;
    // Left to the search, this would take its whole share of the time.
    problem.infer()?;
    let (right, wrong) = (programs::right(problem), programs::wrong(problem, Vec::new()));
    let build = |program: &Submission| Solution::build(problem, &program.target, options);
    let mut right = pipeline::map(right.iter().take(RIGHT_PROGRAMS), build)?;
    right.retain(|solution| solution.compile_error().is_none());
    let guide = programs::guide(problem, options)?;
    let deputy = evaluator.find_deputy(options, None)?;
    let wrong_solutions = pipeline::map(&wrong, build)?;
    let originals = programs::originals(problem, options, RIGHT_PROGRAMS, Some(end_of_builds))?;

    let clock = Clock(deadline.max(Instant::now() + request.budget.time.mul_f64(LEAST_SEARCH_SHARE)));
    let mut pool = Candidates::new(Evaluator { deputy: deputy.as_ref(), ..evaluator }, &guide, request.budget.seed);
    let is_whole = request.given.is_none();
    for item in request.given.into_iter().flatten() {
        pool.add(item, Tier::Given);
    }
    stage(1);
    pool.explore(clock.after(0.3))?;
    pool.add_medium(clock.after(0.08))?;
    pool.add_packed(clock.after(0.05))?;
    stage(2);
    let patience = guide.bounds().map_or(Duration::MAX, |bounds| 2 * bounds.cpu).min(request.budget.time / 10);
    pool.add_large(patience, clock.after(0.3))?;
    stage(3);
    for case in worst_cases(&pool, &guide, clock.after(0.15))? {
        let time = patience.min(clock.share(0.1));
        pool.answered(case, time)?.map(|item| pool.add(item, Tier::Large));
    }
    let mut choice = Choice::default();
    time_right_programs(&evaluator, &right, &mut pool, &mut choice, clock.after(0.2))?;

    stage(4);
    let wrong_clock = Clock(clock.after(0.5));
    for (at, (program, solution)) in wrong.iter().zip(&wrong_solutions).enumerate() {
        let clock = Clock(wrong_clock.after(2.0 / (wrong.len() - at + 1) as f64));
        let cases = match solution.compile_error() {
            None => expose(&evaluator, program, solution, &mut pool, clock, patience)?,
            Some(_) => Vec::new(),
        };
        choice.targets.push(Target { worth: Worth::Program, name: program.name.clone(), cases });
    }

    stage(5);
    let mut matrix = Matrix::new(evaluator, &originals);
    let is_alive = |row: &Row<'_>| row.kills.is_empty();
    matrix.fill(&pool.of(&[Tier::Given]), is_alive, None)?;
    let is_open = |row: &Row<'_>| {
        !row.is_killed(KILLS_SOUGHT) && row.kills.first().is_none_or(|kill| pool.tiers[kill.case] != Tier::Given)
    };
    matrix.fill(&pool.of(&[Tier::Packed, Tier::Novel]), is_open, Some(clock.after(0.4)))?;
    matrix.fill(&pool.of(&[Tier::Large]), is_alive, Some(clock.after(0.3)))?;
    matrix.fill(&pool.of(&[Tier::Plain]), |row| is_open(row) && !row.is_killed(2), Some(clock.after(0.4)))?;

    stage(6);
    add_coverage_targets(problem, &pool, &mut choice)?;
    // Mutants that were soon killed have seen few cases, and the best of the others may well kill them too.
    let mut chosen = choice.choose(&pool, &matrix, request.count, is_whole);
    chosen.retain(|&case| pool.tiers[case] != Tier::Large);
    let shortlist: Vec<_> = chosen.iter().map(|&case| (case, &pool.items[case])).collect();
    let is_unsure =
        |row: &Row<'_>| !is_alive(row) && row.kills.iter().filter(|kill| chosen.contains(&kill.case)).count() < 2;
    matrix.fill(&shortlist, |row| is_whole && is_unsure(row), Some(clock.after(0.6)))?;
    let chosen = choice.choose(&pool, &matrix, request.count, is_whole);
    // A wrong program may not have met the chosen cases before its time was up.
    let programs = choice.targets.iter_mut().filter(|target| target.worth == Worth::Program);
    for (target, solution) in programs.zip(&wrong_solutions).filter(|(target, _)| target.cases.is_empty()) {
        if solution.compile_error().is_some() {
            pool.warn(format!("no case exposes {}; it does not compile", target.name));
            continue;
        }
        let is_cut_short = AtomicBool::new(false);
        let fails = |&case: &usize| {
            if Instant::now() >= clock.0 + request.budget.time.mul_f64(LAST_CHECK_OVERRUN) {
                is_cut_short.store(true, Relaxed);
                return Ok(None);
            }
            let Item { case: input, answer, .. } = &pool.items[case];
            Ok(evaluator.judge(solution, input, answer.as_ref(), Effort::SCREEN)?.verdict.is_failure().then_some(case))
        };
        target.cases.extend(pipeline::find_first(&chosen, fails)?);
        if target.cases.is_empty() {
            pool.warn(if is_cut_short.into_inner() {
                format!("the time ran out before {} met every case; `grade` tells whether one exposes it", target.name)
            } else {
                format!("no case exposes {}; `stress` can search for longer", target.name)
            });
        }
    }
    let mut set = choice.explain(&pool, &matrix, chosen);
    set.notes = pool.notes();
    Ok(set)
}

/// The cases on which the search for the worst case found the solution slowest and largest.
fn worst_cases(pool: &Candidates<'_>, solution: &Solution<'_>, deadline: Instant) -> Result<Vec<crate::puzzle::Case>> {
    let mut worst = [None, None];
    let options = search::Options { cases: Some(WORST_CASES), only: Some(Verdict::Tle), ..Default::default() };
    pool.search(solution, options, deadline, |trial| {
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
    pool: &mut Candidates<'_>,
    choice: &mut Choice,
    deadline: Instant,
) -> Result<()> {
    // Beside a fast solution, the reference may be a brute force.
    let is_brute = |at: usize| {
        at == 0 && right.len() > 1 && programs::right(evaluator.problem)[0].expected.verdicts != [Verdict::Ac]
    };
    for (_, solution) in right.iter().enumerate().filter(|&(at, _)| !is_brute(at)) {
        let mut cases = pool.of(&[Tier::Given, Tier::Large]);
        // The worst-case search's come last in the pool, and must not be the ones for which time runs out.
        let given = cases.partition_point(|&(case, _)| pool.tiers[case] == Tier::Given);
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
            if outcome.output.is_some() && pool.tiers[*case] != Tier::Given {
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
                let share = if pool.tiers[*case] == Tier::Given { 0.5 } else { 0.9 };
                cost(outcome).is_some_and(|cost| cost as f64 >= share * most as f64)
            };
            let cases = outcomes.iter().filter(is_worst).map(|&(case, _)| case).collect();
            choice.targets.push(Target {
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
    pool: &mut Candidates<'_>,
    clock: Clock,
    patience: Duration,
) -> Result<Vec<usize>> {
    use std::ops::ControlFlow::{Break, Continue};
    let is_for_limits = !program.expected.verdicts.contains(&Verdict::Wa);
    let order = if is_for_limits {
        [Tier::Given, Tier::Large, Tier::Packed, Tier::Novel, Tier::Plain]
    } else {
        [Tier::Given, Tier::Packed, Tier::Novel, Tier::Large, Tier::Plain]
    };
    let (deadline, mut found, mut kills, mut tried) = (clock.after(0.6), Vec::new(), 0, 0);
    let judge = |(case, item): (usize, &Item)| {
        Ok((case, evaluator.judge(solution, &item.case, item.answer.as_ref(), Effort::SCREEN)?))
    };
    pipeline::in_order(pool.of(&order), judge, |(case, outcome)| {
        let is_given = pool.tiers[case] == Tier::Given;
        if program.expected.verdicts.contains(&outcome.verdict) {
            found.push(case);
            kills += if is_given || outcome.verdict == Verdict::Tle { KILLS_SOUGHT } else { 1 };
        }
        // Large cases cost more, and so count for more.
        tried += if is_given {
            0
        } else if pool.tiers[case] == Tier::Large {
            8
        } else {
            1
        };
        // One case will do, where more would cost much.
        let is_enough = kills >= KILLS_SOUGHT || (kills > 0 && pool.tiers[case] >= Tier::Plain);
        let is_late = !is_given && Instant::now() >= if tried >= FEWEST_TRIED { deadline } else { clock.0 };
        Ok(if is_enough || is_late { Break(()) } else { Continue(()) })
    })?;
    if found.is_empty() && Instant::now() < clock.0 {
        let only = if let [only] = program.expected.verdicts[..] { Some(only) } else { None };
        let searched = pool.search(solution, search::Options { only, ..Default::default() }, clock.0, |_| ())?;
        if let Some(failure) =
            searched.finding.map(|finding| finding.minimized).filter(|failure| failure.validity.is_known())
        {
            found.extend(pool.answered(failure.case, patience)?.and_then(|item| pool.add(item, Tier::Novel)));
        }
    }
    Ok(found)
}

fn add_coverage_targets(problem: &Problem<'_>, pool: &Candidates<'_>, choice: &mut Choice) -> Result<()> {
    let bounds = coverage::bounds(problem, pool.items.iter())?;
    choice.targets.extend(bounds.into_iter().map(|(name, cases)| Target { worth: Worth::Bound, name, cases }));
    let nearest = features::nearest_cases(&pool.features).into_iter();
    choice.targets.extend(nearest.map(|cases| Target { worth: Worth::Feature, name: String::new(), cases }));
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
    choice.targets.extend(kinds.into_iter().map(|(name, cases)| Target { worth: Worth::Answer, name, cases }));
    Ok(())
}
