//! Matches two runs case by case.
//!
//! Both are read in step, and a case waits in memory only until the other run shows the same
//! input. So runs of the same cases take no memory, whatever their length.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::plan::Rows;
use super::row::{Row, RowReader, is_failure};
use super::saved::{CASES, Manifest, Part, SUBMISSIONS, SavedRun, SavedSolution};
use super::submissions::{Standing, SubmissionReader};
use super::summary::figure;
use super::tally::Spread;
use crate::Result;
use crate::error::fail;
use crate::puzzle::Assumption;
use crate::text::{cell, digest, excerpt};

/// How many changes of each kind are listed for a pair of solvers.
const LISTED: u64 = 10;
/// A report of `eval` has one total for a submission, so a loss of less than this share may be the clock's doing.
const NOISE: f64 = 0.01;

/// What one solver did on one case.
#[derive(Debug, Clone)]
pub(crate) struct Observed {
    pair: usize,
    pub verdict: Box<str>,
    pub score: Box<str>,
    wall_ns: Option<u64>,
    assumption: Option<Assumption>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    NewFailure,
    Fixed,
    /// Another failing verdict, or another score.
    Changed,
}

#[derive(Debug)]
pub(crate) struct Change {
    pub kind: ChangeKind,
    pub case: String,
    /// In run A and in run B; `None` where there is no row.
    pub results: [Option<Observed>; 2],
}

/// A solver of run A and its counterpart in run B.
#[derive(Debug, Default)]
pub(crate) struct Pair {
    /// As run A calls it, if that has it.
    pub puzzle: String,
    pub solvers: [Option<String>; 2],
    pub matched: u64,
    /// By [`ChangeKind`].
    pub counts: [u64; 3],
    pub changes: Vec<Change>,
    /// What the new failures rest on; `None` for a certain one.
    pub grounds: BTreeSet<Option<Assumption>>,
    /// B's time over A's, in millionths.
    ratios: Spread,
}

impl Pair {
    /// B's time over A's on the same case, at p10, p50 and p90.
    pub fn time_ratios(&self) -> Option<[f64; 3]> {
        let at = |share| self.ratios.quantile(share).map(|millionths| millionths as f64 / 1e6);
        Some([at(0.1)?, at(0.5)?, at(0.9)?])
    }

    fn record(&mut self, case: &str, before: Option<&Observed>, after: Option<&Observed>, absent_passed: bool) {
        let fails = |result: Option<&Observed>| result.is_some_and(|result| is_failure(&result.verdict));
        if let Some((before, after)) = before.zip(after) {
            self.matched += 1;
            if let Some((before, after)) = before.wall_ns.zip(after.wall_ns) {
                self.ratios.add((after as f64 / before.max(1) as f64 * 1e6) as u64, 1);
            }
        }
        let kind = match (fails(before), fails(after), before.zip(after)) {
            (false, true, _) => ChangeKind::NewFailure,
            (true, false, _) if after.is_some() || (absent_passed && self.solvers[1].is_some()) => ChangeKind::Fixed,
            (failing, _, Some((a, b))) if a.score != b.score || (failing && a.verdict != b.verdict) => {
                ChangeKind::Changed
            }
            _ => return,
        };
        self.grounds.extend(after.filter(|_| kind == ChangeKind::NewFailure).map(|after| after.assumption));
        self.counts[kind as usize] += 1;
        if self.counts[kind as usize] <= LISTED {
            self.changes.push(Change {
                kind,
                case: excerpt(cell::decode(case)),
                results: [before.cloned(), after.cloned()],
            });
        }
    }
}

#[derive(Debug)]
pub(crate) struct Comparison {
    pub manifests: [Manifest; 2],
    pub pairs: Vec<Pair>,
    /// How many cases only A has, and only B; `None` if a run kept only its failures.
    pub unmatched: Option<[u64; 2]>,
    pub same_cases: bool,
    /// For runs of `eval`: a sentence on the first submission whose points have got worse.
    pub loss: Option<String>,
}

/// One case's rows.
struct CaseRows {
    name: Box<str>,
    results: Vec<Observed>,
}

/// A solver on a puzzle, as the cells of one run name them.
struct Known {
    puzzle: String,
    solver: String,
    pair: usize,
    /// What both runs' rows of the puzzle are matched under.
    shared_puzzle: String,
}

struct Side {
    rows: RowReader,
    solvers: Vec<Known>,
    failures_only: bool,
    rows_read: u64,
    /// The case being gathered, and its key.
    current: Option<(u128, CaseRows)>,
    waiting: FxHashMap<u128, VecDeque<(u64, CaseRows)>>,
}

impl Side {
    fn next_case(&mut self) -> Result<Option<(u128, CaseRows)>> {
        while let Some(row) = self.rows.read()? {
            self.rows_read += 1;
            if self.failures_only && !is_failure(row.verdict) {
                continue;
            }
            let Row { puzzle, solver, input, case, verdict, score, wall_ns, detail, .. } = row;
            let Some(known) = self.solvers.iter().find(|known| known.puzzle == puzzle && known.solver == solver) else {
                let cause = format!("run.json has no solver {solver} for {puzzle}");
                return Err(self.rows.fault(cause));
            };
            let pair = known.pair;
            let key = digest([&known.shared_puzzle, ",", input].concat().as_bytes());
            let result = Observed {
                pair,
                verdict: verdict.into(),
                score: score.into(),
                wall_ns,
                assumption: Assumption::of_detail(detail),
            };
            match &mut self.current {
                Some((known, current))
                    if *known == key
                        && *current.name == *case
                        && current.results.iter().all(|seen| seen.pair != pair) =>
                {
                    current.results.push(result);
                }
                current => {
                    if let Some(finished) =
                        current.replace((key, CaseRows { name: case.into(), results: vec![result] }))
                    {
                        return Ok(Some(finished));
                    }
                }
            }
        }
        Ok(self.current.take())
    }

    fn take_waiting(&mut self, key: u128) -> Option<CaseRows> {
        let Entry::Occupied(mut queue) = self.waiting.entry(key) else { return None };
        let first = queue.get_mut().pop_front();
        if queue.get().is_empty() {
            queue.remove();
        }
        first.map(|(_, case)| case)
    }
}

/// Pairs solvers by name; if that leaves one on each side, such as `old.cpp` and `new.cpp`, those too.
fn pair_up(manifests: &[Manifest; 2]) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = Vec::new();
    for Part { puzzle, .. } in manifests.iter().flat_map(|manifest| &manifest.puzzles) {
        if pairs.iter().any(|pair| pair.puzzle == *puzzle) {
            continue;
        }
        let [a, b] = manifests.each_ref().map(|manifest| {
            let solvers = manifest.puzzles.iter().filter(|part| part.puzzle == *puzzle).flat_map(|part| &part.solvers);
            solvers.map(|solver| &solver.name).collect::<Vec<_>>()
        });
        let (both, only_a): (Vec<&String>, Vec<_>) = a.iter().partition(|name| b.contains(name));
        let only_b: Vec<&String> = b.into_iter().filter(|name| !a.contains(name)).collect();
        let mut names: Vec<_> = both.into_iter().map(|name| [Some(name), Some(name)]).collect();
        if let (&[old], &[new]) = (&only_a[..], &only_b[..]) {
            names.push([Some(old), Some(new)]);
        } else {
            names.extend(only_a.into_iter().map(|name| [Some(name), None]));
            names.extend(only_b.into_iter().map(|name| [None, Some(name)]));
        }
        let pair = |names: [Option<&String>; 2]| Pair {
            puzzle: puzzle.clone(),
            solvers: names.map(Option::<&String>::cloned),
            ..Pair::default()
        };
        pairs.extend(names.into_iter().map(pair));
    }
    pairs
}

fn record(pairs: &mut [Pair], cases: [Option<&CaseRows>; 2], absent_passed: bool) {
    let name = cases[1].or(cases[0]).map_or("", |case| &case.name);
    for (index, pair) in pairs.iter_mut().enumerate() {
        let [before, after] = cases.map(|case| case?.results.iter().find(|result| result.pair == index));
        pair.record(name, before, after, absent_passed);
    }
}

pub(crate) fn compare(folders: [&Path; 2]) -> Result<Comparison> {
    let mut manifests = [Manifest::load(folders[0])?, Manifest::load(folders[1])?];
    if manifests.iter().any(|manifest| manifest.plan.eval.is_some()) {
        return compare_submissions(folders);
    }
    // A problem that is found beside a solution is named after it, so `old.py` and `new.py` give it two names.
    let [a, b] = &mut manifests;
    let name_in_b = match (&a.puzzles[..], &mut b.puzzles[..]) {
        ([a], [b]) if a.is_from_files() && b.is_from_files() => {
            Some(std::mem::replace(&mut b.puzzle, a.puzzle.clone()))
        }
        _ => None,
    };
    if let Some(side) = (0..2).find(|&side| manifests[side].plan.rows == Rows::None) {
        fail!("{} ran with --rows none, so it has no rows to compare", folders[side].display());
    }
    let [a, b] = &manifests;
    let same_plan = a.plan.selection.shard == b.plan.selection.shard
        && a.puzzles.len() == b.puzzles.len()
        && a.puzzles.iter().zip(&b.puzzles).all(|(a, b)| a.puzzle == b.puzzle && a.has_same_cases(b));
    let failures_only = manifests.iter().any(|manifest| manifest.plan.rows == Rows::Failures);
    let absent_passed = failures_only && same_plan && b.completed;
    let mut pairs = pair_up(&manifests);
    let open = |side: usize| -> Result<Side> {
        let encoded = |text: &String| cell::encode(text.as_bytes());
        let known = |(index, pair): (usize, &Pair)| {
            let own_name = if side == 1 { name_in_b.as_ref() } else { None };
            Some(Known {
                puzzle: encoded(own_name.unwrap_or(&pair.puzzle)),
                solver: encoded(pair.solvers[side].as_ref()?),
                pair: index,
                shared_puzzle: pair.puzzle.clone(),
            })
        };
        let rows = RowReader::open(&folders[side].join(CASES), !manifests[side].completed)?;
        let solvers = pairs.iter().enumerate().filter_map(known).collect();
        Ok(Side { rows, solvers, failures_only, rows_read: 0, current: None, waiting: FxHashMap::default() })
    };
    let mut sides = [open(0)?, open(1)?];
    for step in 0.. {
        let cases = [sides[0].next_case()?, sides[1].next_case()?];
        if cases.iter().all(Option::is_none) {
            break;
        }
        for (side, (key, case)) in cases.into_iter().enumerate().filter_map(|(side, case)| Some((side, case?))) {
            match sides[1 - side].take_waiting(key) {
                Some(other) if side == 0 => record(&mut pairs, [Some(&case), Some(&other)], absent_passed),
                Some(other) => record(&mut pairs, [Some(&other), Some(&case)], absent_passed),
                None => {
                    sides[side].waiting.entry(key).or_insert_with(|| VecDeque::with_capacity(1)).push_back((step, case))
                }
            }
        }
    }
    for side in 0..2 {
        manifests[side].check_row_count(folders[side], sides[side].rows_read)?;
    }
    let mut unmatched = [0; 2];
    for (side, Side { waiting, .. }) in sides.iter().enumerate() {
        let mut left: Vec<&(u64, CaseRows)> = waiting.values().flatten().collect();
        left.sort_unstable_by_key(|(step, _)| *step);
        unmatched[side] = left.len() as u64;
        for (_, case) in left {
            record(&mut pairs, [(side == 0).then_some(case), (side == 1).then_some(case)], absent_passed);
        }
    }
    let same_cases = if failures_only { same_plan && a.completed && b.completed } else { unmatched == [0, 0] };
    Ok(Comparison { manifests, pairs, unmatched: (!failures_only).then_some(unmatched), same_cases, loss: None })
}

/// For two runs of `eval`. An author stands for a solver, and their first submission to a problem matches their first
/// in the other run, their second the second, and so on.
fn compare_submissions(folders: [&Path; 2]) -> Result<Comparison> {
    let runs = [SavedRun::load(folders[0])?, SavedRun::load(folders[1])?];
    let mut named = runs.each_ref().map(|run| run.manifest.clone());
    for (run, manifest) in runs.iter().zip(&mut named) {
        let Some(scoreboard) = &run.scoreboard else {
            fail!("a report of eval can be compared only with another of eval")
        };
        let solver =
            |author: &super::scoreboard::Author| SavedSolution { name: author.name.clone(), hash: String::new() };
        manifest.puzzles[0].solvers = scoreboard.authors.iter().map(solver).collect();
        manifest.puzzles[0].puzzle.clone_from(&runs[0].manifest.puzzles[0].puzzle);
    }
    let mut pairs = pair_up(&named);
    // By the pair, the problem and the submission's place among theirs to it.
    let mut matched = BTreeMap::<(usize, String, u64), [Option<Observed>; 2]>::new();
    for (side, run) in runs.iter().enumerate() {
        let places: FxHashMap<&String, usize> =
            pairs.iter().enumerate().filter_map(|(place, pair)| Some((pair.solvers[side].as_ref()?, place))).collect();
        let counted = run.progress[0].log_bytes.get(SUBMISSIONS).copied().filter(|_| !run.manifest.completed);
        let mut rows = SubmissionReader::open(&folders[side].join(SUBMISSIONS), counted.unwrap_or(u64::MAX))?;
        let mut counts = FxHashMap::<(usize, String), u64>::default();
        while let Some(row) = rows.read()? {
            let Some(&pair) = places.get(&row.author).filter(|_| row.standing != Standing::Missing) else { continue };
            let number = *counts.entry((pair, row.problem.clone())).and_modify(|count| *count += 1).or_insert(1);
            let score = row.points.map(|points| points.to_string()).unwrap_or_default().into();
            let assumption = Assumption::of_detail(&row.detail);
            let observed =
                Observed { pair, verdict: row.standing.as_str().into(), score, wall_ns: row.cpu_ns, assumption };
            matched.entry((pair, row.problem, number)).or_default()[side] = Some(observed);
        }
    }
    let mut unmatched = [0; 2];
    for ((pair, problem, number), [before, after]) in &matched {
        unmatched[0] += u64::from(after.is_none());
        unmatched[1] += u64::from(before.is_none());
        let case = if *number == 1 { problem.clone() } else { format!("{problem} #{number}") };
        pairs[*pair].record(&cell::encode(case.as_bytes()), before.as_ref(), after.as_ref(), false);
    }
    let manifests = runs.map(|run| run.manifest);
    let loss = matched.iter().find_map(|((pair, problem, number), results)| {
        let [before, after] = results.each_ref().map(|result| result.as_ref()?.score.parse::<f64>().ok());
        let before = before.filter(|_| results.iter().flatten().all(|it| it.assumption.is_none()))?;
        let plan = manifests[1].plan.eval.as_ref()?;
        let author = pairs[*pair].solvers[1].as_ref()?;
        if results[1].is_none() {
            let is_whole =
                manifests[1].completed && manifests[1].plan.selection.shard == manifests[0].plan.selection.shard;
            return (is_whole && *number == 1 && before > 0.0 && plan.problem_ids.contains(problem))
                .then(|| format!("{author} has no submission to {problem}, against {} points before", figure(before)));
        }
        let (after, objective) = (after?, plan.objectives.get(problem).copied().unwrap_or_default());
        (objective.prefers(before, after) && (before - after).abs() > NOISE * before.abs())
            .then(|| format!("{author} has {} points on {problem}, against {} before", figure(after), figure(before)))
    });
    Ok(Comparison { manifests, pairs, unmatched: Some(unmatched), same_cases: unmatched == [0, 0], loss })
}
