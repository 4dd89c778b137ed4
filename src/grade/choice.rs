//! Picks the strong set from the pool, and says why each case is in it.

use super::cover::{Exposure, Goal, greedy};
use super::mutants::Matrix;
use super::pool::{Pool, Sort};
use super::strong::StrongSet;
use crate::text::count;

/// How many mutants a reason names.
const MUTANTS_NAMED: usize = 5;

/// What a case can be good for, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Worth {
    Program,
    Worst,
    Bound,
    Answer,
    Mutant,
}

impl Worth {
    /// Its weight, and how many different cases should meet it.
    fn goal(self) -> (u64, u32) {
        match self {
            Self::Program => (10_000_000, 1),
            Self::Worst => (100_000, 1),
            Self::Bound => (4000, 2),
            Self::Answer => (4000, 4),
            Self::Mutant => (2000, 4),
        }
    }
}

/// Something to meet, and the cases of the pool that do.
#[derive(Clone)]
pub(super) struct Aim {
    pub worth: Worth,
    pub name: String,
    pub cases: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Choice {
    /// All but the mutants.
    pub aims: Vec<Aim>,
    /// Cases whose answers are in doubt.
    pub barred: Vec<usize>,
}

fn positions(pool: &Pool<'_>, sorts: &[Sort]) -> Vec<usize> {
    pool.of(sorts).into_iter().map(|(case, _)| case).collect()
}

impl Choice {
    fn with_mutants(&self, matrix: &Matrix<'_>) -> Vec<Aim> {
        let mutants = matrix.rows.iter().map(|row| Aim {
            worth: Worth::Mutant,
            name: row.place(),
            cases: row.kills.iter().map(|kill| kill.case).collect(),
        });
        self.aims.iter().cloned().chain(mutants).filter(|aim| !aim.cases.is_empty()).collect()
    }

    /// Up to `most` cases, the best first. A whole set is filled up; an addition has only what the given cases lack.
    pub fn choose(&self, pool: &Pool<'_>, matrix: &Matrix<'_>, most: usize, is_whole: bool) -> Vec<usize> {
        let (aims, all) = (self.with_mutants(matrix), 0..pool.items.len());
        let exposure = |aim: &Aim| {
            let mut meets = vec![false; all.len()];
            aim.cases.iter().for_each(|&case| meets[case] = true);
            Exposure::from_iter(meets)
        };
        let exposures: Vec<_> = aims.iter().map(exposure).collect();
        let goals = |is_once: bool, is_wanted: fn(Worth) -> bool| -> Vec<Goal<'_>> {
            let goal = |(aim, exposure): (&Aim, _)| {
                let (weight, times) = aim.worth.goal();
                is_wanted(aim.worth).then_some(Goal { exposure, weight, times: if is_once { 1 } else { times } })
            };
            aims.iter().zip(&exposures).filter_map(goal).collect()
        };
        let mut taken = positions(pool, &[Sort::Given]);
        let (given, is_allowed) = (taken.len(), |case: &usize| !self.barred.contains(case));
        let mut take = |goals: &[Goal<'_>], spares: Vec<usize>, up_to: usize| {
            let best = greedy(goals, &taken, all.clone().map(|case| is_allowed(&case)).collect());
            for case in best.into_iter().chain(spares).filter(is_allowed) {
                if taken.len() < given + up_to.min(most) && !taken.contains(&case) {
                    taken.push(case);
                }
            }
            taken.len() - given
        };
        let (large, spared) = (positions(pool, &[Sort::Large]), if is_whole { most / 3 } else { 0 });
        // Slow programs that nobody has written yet need large cases of many shapes, so room is kept for those.
        let needed = take(&goals(true, |worth| worth == Worth::Program), Vec::new(), most);
        let so_far = take(&goals(true, |_| true), Vec::new(), needed.max(most - spared.min(large.len())));
        if is_whole {
            take(&[], large.clone(), so_far + spared);
            take(&goals(false, |_| true), [positions(pool, &[Sort::Novel, Sort::Plain]), large].concat(), most);
        }
        taken.split_off(given)
    }

    /// Gives each case the credit for what it is the first to meet.
    pub fn explain(&self, pool: &Pool<'_>, matrix: &Matrix<'_>, chosen: Vec<usize>) -> StrongSet {
        let (aims, given) = (self.with_mutants(matrix), positions(pool, &[Sort::Given]));
        let firsts: Vec<_> =
            aims.iter().map(|aim| given.iter().chain(&chosen).find(|case| aim.cases.contains(case))).collect();
        let reason = |case: usize| {
            let names = |worth: Worth| -> Vec<&str> {
                let met = aims.iter().zip(&firsts).filter(|(aim, first)| aim.worth == worth && **first == Some(&case));
                met.map(|(aim, _)| aim.name.as_str()).collect()
            };
            let verbs = [
                (Worth::Program, "exposes"),
                (Worth::Worst, "is the worst for the"),
                (Worth::Bound, "reaches"),
                (Worth::Answer, "answers"),
            ];
            let told =
                verbs.into_iter().map(|(worth, verb)| (verb, names(worth))).filter(|(_, names)| !names.is_empty());
            let mut parts: Vec<_> = told.map(|(verb, names)| format!("{verb} {}", names.join(" and "))).collect();
            let mut places = names(Worth::Mutant);
            let (killed, again) = (places.len(), aims.iter().filter(|aim| aim.cases.contains(&case)).count());
            places.dedup();
            if killed > 0 {
                let more = if places.len() > MUTANTS_NAMED { ", ..." } else { "" };
                places.truncate(MUTANTS_NAMED);
                parts.push(format!("kills {} ({}{more})", count(killed as u64, "mutant"), places.join(", ")));
            }
            match pool.sorts[case] {
                _ if !parts.is_empty() => parts.join("; "),
                Sort::Large => "is large, in another shape".to_owned(),
                _ if again > 0 => format!("backs up other cases on {}", count(again as u64, "goal")),
                _ => "adds variety".to_owned(),
            }
        };
        let mut cases: Vec<_> = chosen.iter().map(|&case| (pool.items[case].clone(), reason(case))).collect();
        cases.sort_by_key(|(item, _)| item.case.bytes().len());
        let score = |worth: Worth| {
            let of_worth = || aims.iter().zip(&firsts).filter(|(aim, _)| aim.worth == worth);
            (of_worth().filter(|(_, first)| first.is_some()).count(), of_worth().count())
        };
        StrongSet { cases, programs: score(Worth::Program), mutants: score(Worth::Mutant), notes: Vec::new() }
    }
}
