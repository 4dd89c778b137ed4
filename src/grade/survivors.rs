//! Grades a test set on mutants, and looks for inputs that expose those which survive it.

use std::time::{Duration, Instant};

use super::candidates::{Candidates, Clock, Tier};
use super::mutants::{Matrix, Original, Row};
use super::{Budget, Catch, Entry, Grader, Subject, Witness, programs};
use crate::corpus::Item;
use crate::error::fail;
use crate::exec::ProgramOptions;
use crate::judge::{Evaluator, Outcome, Solution};
use crate::{Result, Verdict, pipeline};

/// With less time than this for a large case, even a fast reference would be blamed for giving no answer.
const LEAST_PATIENCE: Duration = Duration::from_millis(50);

impl<'a> Grader<'a> {
    /// An entry for each mutant, and notes for the user. `kills` is how many of its killing cases to find.
    pub fn mutants(
        &self,
        originals: &[Original],
        options: &ProgramOptions,
        budget: Budget,
        kills: usize,
    ) -> Result<(Vec<Entry<'a>>, Vec<String>)> {
        let mut matrix = Matrix::new(self.evaluator, originals);
        let mut tests: Vec<_> = self.items.iter().enumerate().collect();
        tests.sort_by_key(|(_, item)| item.case.bytes().len());
        matrix.fill(&tests, |row| !row.is_killed(kills), None)?;

        let guide = programs::guide(self.evaluator.problem, options)?;
        let deputy = self.evaluator.find_deputy(options, None)?;
        let mut pool = Candidates::new(Evaluator { deputy: deputy.as_ref(), ..self.evaluator }, &guide, budget.seed);
        if matrix.rows.iter().any(|row| row.kills.is_empty()) && !budget.time.is_zero() {
            self.search_for_survivors(&mut matrix, &mut pool, &guide, Clock(Instant::now() + budget.time))?;
        }
        let failing = matrix.failing_originals();
        if !failing.is_empty() {
            let fault = format!(
                "with no change made, {} failed on every case, so no mutant of it was judged",
                failing.join(" and ")
            );
            if failing.len() == originals.len() {
                fail!("{fault}");
            }
            pool.warn(fault);
        }
        let missed = matrix.rows.iter().filter(|row| row.kills.first().is_some_and(|kill| kill.case >= tests.len()));
        let shrink_time =
            (budget.time * pipeline::jobs() as u32 / 2 / missed.count().max(1) as u32).min(Duration::from_secs(1));
        let catches = pipeline::map(&matrix.rows, |row| self.settle(&matrix, row, &pool, shrink_time))?;

        let mut entries: Vec<Entry<'a>> = Vec::new();
        for (at, (row, catch)) in matrix.rows.iter().zip(catches).enumerate() {
            let (place, (_, before, after)) = (row.place(), row.mutant().change(&row.original.source));
            let earlier = matrix.rows[..at].iter().rev().take_while(|other| other.place() == place).count();
            let name = if earlier == 0 { place } else { format!("{place}#{}", earlier + 1) };
            let kills = row.kills.iter().map(|kill| kill.case).filter(|&case| case < tests.len()).collect();
            let subject = Subject::Mutant { family: row.mutant().family.as_str(), before, after, kills };
            entries.push(Entry { name, subject, catch });
        }
        Ok((entries, pool.notes()))
    }

    /// The pool's cases are numbered after the tests.
    fn search_for_survivors(
        &self,
        matrix: &mut Matrix<'_>,
        pool: &mut Candidates<'_>,
        guide: &Solution<'_>,
        clock: Clock,
    ) -> Result<()> {
        let mut try_tiers = |pool: &Candidates<'_>, tiers: &[Tier], deadline| {
            let cases: Vec<_> = pool.of(tiers).into_iter().map(|(at, item)| (self.items.len() + at, item)).collect();
            matrix.fill(&cases, |row| row.kills.is_empty(), Some(deadline))
        };
        pool.explore(clock.after(0.2))?;
        pool.add_medium(clock.after(0.15))?;
        try_tiers(pool, &[Tier::Novel], clock.after(0.3))?;
        let patience = guide.bounds().map_or(Duration::MAX, |bounds| bounds.cpu).min(clock.share(0.15));
        if patience >= LEAST_PATIENCE {
            pool.add_large(patience, clock.after(0.15))?;
        }
        try_tiers(pool, &[Tier::Large], clock.after(0.5))?;
        try_tiers(pool, &[Tier::Plain], clock.after(1.0))
    }

    fn settle(
        &self,
        matrix: &Matrix<'_>,
        row: &Row<'_>,
        pool: &Candidates<'_>,
        shrink_time: Duration,
    ) -> Result<Catch> {
        let witness = |Item { case, answer, .. }: Item, outcome: Outcome| Witness { case, expected: answer, outcome };
        let Some(kill) = row.kills.first() else { return Ok(Catch::Unexposed) };
        let Some(found) = kill.case.checked_sub(self.items.len()) else {
            return Ok(Catch::Caught(kill.case, witness(self.items[kill.case].clone(), kill.outcome.clone())));
        };
        // A miss fails the set, so it must be certain: no other mutant hid this one, and a slow one is too slow.
        for (at, item) in self.items.iter().enumerate() {
            let outcome =
                matrix.timeout(row, at).map(|time| row.fails(&self.evaluator, item, Some(time))).transpose()?;
            if let Some(outcome) = outcome.flatten() {
                return Ok(Catch::Caught(at, witness(item.clone(), outcome)));
            }
        }
        let item = pool.items[found].clone();
        let Some(outcome) = row.fails(&self.evaluator, &item, None)? else { return Ok(Catch::Unexposed) };
        let (item, outcome) = match outcome.verdict {
            Verdict::Tle => (item, outcome),
            _ => row.shrink(&self.evaluator, (item, outcome), Instant::now() + shrink_time)?,
        };
        Ok(Catch::Missed(witness(item, outcome)))
    }
}
