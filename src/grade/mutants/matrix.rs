//! Finds out which cases kill which mutants, in few runs.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::schema::MOST_AT_ONCE;
use super::{Mutant, Original};
use crate::corpus::Item;
use crate::judge::{Evaluator, Outcome};
use crate::{Attempt, Result, Rng, Verdict, pipeline};

/// A mutant that has passed this many cases is likely to pass the next, so it runs at once with others like it.
const PASSES_ALONE: usize = 6;
/// Cases are taken this many at a time, or fewer if they are large.
const BATCH: usize = 8;
const BATCH_BYTES: usize = 50_000;
/// How far a run may go past a deadline.
const OVERRUN: Duration = Duration::from_secs(1);

/// A case that a mutant fails.
pub(crate) struct Kill {
    pub case: usize,
    pub outcome: Outcome,
}

/// One mutant, and what is known of it.
pub(crate) struct Row<'a> {
    pub original: &'a Original,
    index: usize,
    pub kills: Vec<Kill>,
    /// The cases that it has run, alone or with others.
    tried: FxHashSet<usize>,
}

impl<'a> Row<'a> {
    pub fn mutant(&self) -> &'a Mutant {
        &self.original.mutants[self.index]
    }

    /// Such as `sol.cpp:12`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.original.name, self.mutant().change(&self.original.source).0)
    }

    /// Whether so many cases kill it. A timeout is dear, and so counts double.
    pub fn is_killed(&self, times: usize) -> bool {
        self.kills.iter().map(|kill| 1 + usize::from(kill.outcome.verdict == Verdict::Tle)).sum::<usize>() >= times
    }

    /// Its outcome if it fails this case by itself, with `time` or else its whole time limit.
    pub fn fails(&self, evaluator: &Evaluator<'_>, item: &Item, time: Option<Duration>) -> Result<Option<Outcome>> {
        Ok(Some(self.original.run(evaluator, &[self.index], item, time)?)
            .filter(|outcome| outcome.verdict.is_failure()))
    }

    /// The simplest case found by the deadline that it fails with the same verdict.
    pub fn shrink(
        &self,
        evaluator: &Evaluator<'_>,
        mut found: (Item, Outcome),
        deadline: Instant,
    ) -> Result<(Item, Outcome)> {
        let (start, verdict, mut trouble) = (found.0.clone(), found.1.verdict, None);
        let mut attempt = |case: &crate::puzzle::Case| -> Result<Attempt> {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return Ok(Attempt::Stop) };
            let item =
                Item { case: case.clone(), answer: evaluator.answer_within(case, left)?, label: start.label.clone() };
            let time = if item.answer.is_some() { self.original.timeout(evaluator, &item, Some(left))? } else { None };
            let outcome = time.map(|time| self.fails(evaluator, &item, Some(time))).transpose()?.flatten();
            let Some(outcome) = outcome.filter(|outcome| outcome.verdict == verdict) else {
                return Ok(Attempt::Passes);
            };
            found = (item, outcome);
            Ok(Attempt::StillFails)
        };
        evaluator.problem.shrink(&start.case, &mut |case| {
            attempt(case).unwrap_or_else(|error| {
                trouble = Some(error);
                Attempt::Stop
            })
        })?;
        trouble.map_or(Ok(found), Err)
    }
}

/// Mutants by cases. The caller numbers the cases.
pub(crate) struct Matrix<'a> {
    evaluator: Evaluator<'a>,
    originals: &'a [Original],
    pub rows: Vec<Row<'a>>,
    /// For an original and a case.
    timeouts: FxHashMap<(usize, usize), Option<Duration>>,
}

impl<'a> Matrix<'a> {
    pub fn new(evaluator: Evaluator<'a>, originals: &'a [Original]) -> Self {
        let rows = originals.iter().flat_map(|original| {
            (0..original.mutants.len()).map(move |index| Row {
                original,
                index,
                kills: Vec::new(),
                tried: FxHashSet::default(),
            })
        });
        Self { evaluator, originals, rows: rows.collect(), timeouts: FxHashMap::default() }
    }

    /// How long this row's mutant may take over a case that [`Self::fill`] has seen, if its original passes it.
    pub fn timeout(&self, row: &Row<'_>, case: usize) -> Option<Duration> {
        let original = self.originals.iter().position(|original| std::ptr::eq(original, row.original))?;
        *self.timeouts.get(&(original, case))?
    }

    /// The programs that, built with their mutants switched off, have failed each case that they were given.
    pub fn failing_originals(&self) -> Vec<&'a str> {
        let fails = |at: usize| {
            let mut runs = self.timeouts.iter().filter(|((original, _), _)| *original == at).peekable();
            runs.peek().is_some() && runs.all(|(_, timeout)| timeout.is_none())
        };
        (0..self.originals.len()).filter(|&at| fails(at)).map(|at| self.originals[at].name.as_str()).collect()
    }

    /// Tries the cases in order on each mutant, for as long as it `wants` more and the deadline has not passed.
    ///
    /// A kill is always seen with the mutant alone. One can be overlooked, rarely, where another mutant hides it.
    pub fn fill(
        &mut self,
        mut cases: &[(usize, &Item)],
        wants: impl Fn(&Row<'_>) -> bool,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        while !cases.is_empty() && !is_late() {
            let mut bytes = 0;
            let fits =
                |(_, item): &&(usize, &Item)| std::mem::replace(&mut bytes, item.case.bytes().len()) < BATCH_BYTES;
            // While many mutants are new, one case at a time spares those that it kills the others.
            let is_new = self.rows.iter().any(|row| wants(row) && row.tried.len() < PASSES_ALONE);
            let (batch, rest) =
                cases.split_at(cases.iter().take(if is_new { 1 } else { BATCH }).take_while(fits).count());
            cases = rest;
            let mut jobs = Vec::new();
            for (original, &(case, item)) in
                (0..self.originals.len()).flat_map(|at| batch.iter().map(move |case| (at, case)))
            {
                jobs.extend(self.groups(original, case, &wants).into_iter().map(|group| (original, case, item, group)));
            }
            let mut unknown: Vec<_> = jobs.iter().map(|&(original, case, item, _)| ((original, case), item)).collect();
            unknown.dedup_by_key(|(key, _)| *key);
            unknown.retain(|(key, _)| !self.timeouts.contains_key(key));
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()) + OVERRUN);
            let timeouts = pipeline::map(unknown, |(key, item)| {
                Ok((key, self.originals[key.0].timeout(&self.evaluator, item, left)?))
            })?;
            self.timeouts.extend(timeouts);
            let results = pipeline::map(jobs, |(original, case, item, group)| {
                let Some(time) = self.timeouts[&(original, case)] else { return Ok(None) };
                // A mutant that hangs must not take the run far past its deadline.
                let has_time =
                    || deadline.is_none_or(|deadline| Instant::now() + time.saturating_sub(OVERRUN) < deadline);
                Ok(self.try_group(&group, item, time, has_time)?.map(|failures| (case, failures, group)))
            })?;
            for (case, failures, group) in results.into_iter().flatten() {
                group.into_iter().for_each(|row| _ = self.rows[row].tried.insert(case));
                failures.into_iter().for_each(|(row, outcome)| self.rows[row].kills.push(Kill { case, outcome }));
            }
        }
        Ok(())
    }

    /// The rows of one original that are to run this case. The groups change from case to case, so that no mutant
    /// hides another for long.
    fn groups(&self, original: usize, case: usize, wants: &impl Fn(&Row<'_>) -> bool) -> Vec<Vec<usize>> {
        let original = &self.originals[original];
        let is_due = |row: &Row<'_>| std::ptr::eq(row.original, original) && !row.tried.contains(&case) && wants(row);
        let is_hardy =
            |row: &Row<'_>| row.tried.len() >= PASSES_ALONE + 4 * row.kills.len() && original.is_switched(row.index);
        let due = (0..self.rows.len()).filter(|&row| is_due(&self.rows[row]));
        let (mut hardy, alone): (Vec<_>, Vec<_>) = due.partition(|&row| is_hardy(&self.rows[row]));
        Rng::new("groups", 0, case as u64).shuffle(&mut hardy);
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for row in hardy {
            let span = &self.rows[row].mutant().span;
            let is_apart = |&other: &usize| {
                let other = &self.rows[other].mutant().span;
                other.end <= span.start || span.end <= other.start
            };
            match groups.iter_mut().find(|group| group.len() < MOST_AT_ONCE && group.iter().all(is_apart)) {
                Some(group) => group.push(row),
                None => groups.push(vec![row]),
            }
        }
        alone.into_iter().map(|row| vec![row]).chain(groups).collect()
    }

    /// The rows of a group that fail the case. Only if they fail it together are they run one by one.
    /// `None` if there is no time to begin.
    fn try_group(
        &self,
        group: &[usize],
        item: &Item,
        time: Duration,
        has_time: impl Fn() -> bool,
    ) -> Result<Option<Vec<(usize, Outcome)>>> {
        let mutants: Vec<_> = group.iter().map(|&row| self.rows[row].index).collect();
        let together = || self.rows[group[0]].original.run(&self.evaluator, &mutants, item, Some(time));
        if !has_time() {
            return Ok(None);
        } else if group.len() > 1 && !together()?.verdict.is_failure() {
            return Ok(Some(Vec::new()));
        }
        let failure = |&row: &usize| {
            self.rows[row].fails(&self.evaluator, item, Some(time)).map(|failed| Some((row, failed?))).transpose()
        };
        group.iter().take_while(|_| has_time()).filter_map(failure).collect::<Result<_>>().map(Some)
    }
}
