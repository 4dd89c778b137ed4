//! Picks the strong set from the pool, and says why each case is in it.

use super::candidates::{Candidates, Tier};
use super::cover::{Exposure, Goal, greedy};
use super::mutants::Matrix;
use crate::corpus::Item;
use crate::text::count;

/// Cases of 2^this bytes or more are equally good as spares.
const SPARE_BYTES_LOG: u32 = 7;
/// How many mutants a reason names.
const MUTANTS_NAMED: usize = 5;

pub(crate) struct StrongSet {
    /// From the shortest up, each with why it is there.
    pub cases: Vec<(Item, String)>,
    /// Of the wrong programs and of the mutants: how many the set exposes, and how many any case did.
    pub programs: (usize, usize),
    pub mutants: (usize, usize),
    pub notes: Vec<String>,
}

/// What a case can be good for, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Worth {
    Program,
    Worst,
    Bound,
    Answer,
    Mutant,
    /// A path through a right program, or the nearest case on one side of a comparison there.
    Feature,
}

impl Worth {
    /// Its weight, and how many different cases should meet it. Cases at the least bounds are tiny and show little else,
    /// so one of each is enough.
    fn goal(self) -> (u64, u32) {
        match self {
            Self::Program => (10_000_000, 1),
            Self::Worst => (100_000, 1),
            Self::Bound => (3000, 1),
            Self::Answer => (4000, 4),
            Self::Mutant => (2000, 4),
            Self::Feature => (2000, 3),
        }
    }
}

/// Something to meet, and the cases of the pool that do.
#[derive(Clone)]
pub(super) struct Target {
    pub worth: Worth,
    pub name: String,
    pub cases: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Choice {
    /// All but the mutants.
    pub targets: Vec<Target>,
    /// Cases whose answers are in doubt.
    pub barred: Vec<usize>,
}

fn positions(pool: &Candidates<'_>, tiers: &[Tier]) -> Vec<usize> {
    pool.of(tiers).into_iter().map(|(case, _)| case).collect()
}

impl Choice {
    fn with_mutants(&self, matrix: &Matrix<'_>) -> Vec<Target> {
        let mutants = matrix.rows.iter().map(|row| Target {
            worth: Worth::Mutant,
            name: row.place(),
            cases: row.kills.iter().map(|kill| kill.case).collect(),
        });
        self.targets.iter().cloned().chain(mutants).filter(|target| !target.cases.is_empty()).collect()
    }

    /// Up to `most` cases, the best first. A whole set is filled up; an addition has only what the given cases lack.
    pub fn choose(&self, pool: &Candidates<'_>, matrix: &Matrix<'_>, most: usize, is_whole: bool) -> Vec<usize> {
        let (targets, all) = (self.with_mutants(matrix), 0..pool.items.len());
        let exposure = |target: &Target| {
            let mut meets = vec![false; all.len()];
            target.cases.iter().for_each(|&case| meets[case] = true);
            Exposure::from_iter(meets)
        };
        let exposures: Vec<_> = targets.iter().map(exposure).collect();
        let goals = |is_once: bool, is_wanted: fn(Worth) -> bool| -> Vec<Goal<'_>> {
            let goal = |(target, exposure): (&Target, _)| {
                let (weight, times) = target.worth.goal();
                is_wanted(target.worth).then_some(Goal { exposure, weight, times: if is_once { 1 } else { times } })
            };
            targets.iter().zip(&exposures).filter_map(goal).collect()
        };
        let mut taken = positions(pool, &[Tier::Given]);
        let given = taken.len();
        let is_allowed = |case: &usize| !self.barred.contains(case);
        // Among the cases that add nothing that is known, longer ones are likelier to hold what is not.
        let mut spares = positions(pool, &[Tier::Packed, Tier::Novel, Tier::Plain]);
        spares.sort_by_key(|&case| {
            std::cmp::Reverse(pool.items[case].case.bytes().len().max(1).ilog2().min(SPARE_BYTES_LOG))
        });
        let mut take = |goals: &[Goal<'_>], spares: Vec<usize>, up_to: usize| {
            let best = greedy(goals, &taken, all.clone().map(|case| is_allowed(&case)).collect());
            for case in best.into_iter().chain(spares).filter(is_allowed) {
                if taken.len() < given + up_to.min(most) && !taken.contains(&case) {
                    taken.push(case);
                }
            }
            taken.len() - given
        };
        let (large, spared) = (positions(pool, &[Tier::Large]), if is_whole { most / 3 } else { 0 });
        // Slow programs that nobody has written yet need large cases of many shapes, so room is kept for those.
        let needed = take(&goals(true, |worth| worth == Worth::Program), Vec::new(), most);
        // What only a probe sees is no reason to add to a set.
        let is_wanted: fn(Worth) -> bool = if is_whole { |_| true } else { |worth| worth != Worth::Feature };
        let so_far = take(&goals(true, is_wanted), Vec::new(), needed.max(most - spared.min(large.len())));
        if is_whole {
            take(&[], large.clone(), so_far + spared);
            take(&goals(false, |_| true), [spares, large].concat(), most);
        }
        taken.split_off(given)
    }

    /// Gives each case the credit for what it is the first to meet.
    pub fn explain(&self, pool: &Candidates<'_>, matrix: &Matrix<'_>, chosen: Vec<usize>) -> StrongSet {
        let (targets, given) = (self.with_mutants(matrix), positions(pool, &[Tier::Given]));
        let firsts: Vec<_> =
            targets.iter().map(|target| given.iter().chain(&chosen).find(|case| target.cases.contains(case))).collect();
        let reason = |case: usize| {
            let names = |worth: Worth| -> Vec<&str> {
                let met = targets
                    .iter()
                    .zip(&firsts)
                    .filter(|(target, first)| target.worth == worth && **first == Some(&case));
                met.map(|(target, _)| target.name.as_str()).collect()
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
            let (killed, again) = (places.len(), targets.iter().filter(|target| target.cases.contains(&case)).count());
            places.dedup();
            if killed > 0 {
                let more = if places.len() > MUTANTS_NAMED { ", ..." } else { "" };
                places.truncate(MUTANTS_NAMED);
                parts.push(format!("kills {} ({}{more})", count(killed as u64, "mutant"), places.join(", ")));
            }
            let features = names(Worth::Feature).len() as u64;
            if features > 0 {
                parts.push(format!("covers {} of a branch or a comparison", count(features, "more outcome")));
            }
            match pool.tiers[case] {
                _ if !parts.is_empty() => parts.join("; "),
                Tier::Large => "is large, in another shape".to_owned(),
                _ if again > 0 => format!("backs up other cases on {}", count(again as u64, "goal")),
                _ => "adds variety".to_owned(),
            }
        };
        let mut cases: Vec<_> = chosen.iter().map(|&case| (pool.items[case].clone(), reason(case))).collect();
        cases.sort_by_key(|(item, _)| item.case.bytes().len());
        let score = |worth: Worth| {
            let of_worth = || targets.iter().zip(&firsts).filter(|(target, _)| target.worth == worth);
            (of_worth().filter(|(_, first)| first.is_some()).count(), of_worth().count())
        };
        StrongSet { cases, programs: score(Worth::Program), mutants: score(Worth::Mutant), notes: Vec::new() }
    }
}
