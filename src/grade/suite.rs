//! Builds a strong suite, and measures it on mistakes that it was not built from.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cover::{Exposure, Goal, greedy};
use crate::problem::mistakes::{Candidate, Catalogue, Likelihood, Mistake};
use crate::{Result, pipeline};

/// Which of these cases expose a mistake, given their right answers.
pub(crate) fn exposure<C>(catalogue: &dyn Catalogue<C>, mistake: usize, cases: &[C], right: &[i16]) -> Exposure {
    catalogue.answers(mistake, cases).iter().zip(right).map(|(given, right)| given != right).collect()
}

/// Which candidate cases expose which mistakes.
pub(crate) struct Survey<'a, C> {
    mistakes: &'a [Mistake],
    /// The samples, the uniform cases, and then the catalogue's candidates.
    cases: Vec<Candidate<C>>,
    samples: usize,
    uniform: usize,
    exposures: Vec<Exposure>,
    /// For each fact, the cases in which every best line has it.
    facts: Vec<Exposure>,
}

/// After how many cases each mistake of a family first shows; `None` if it never does.
pub(crate) struct LeftOut {
    pub family: &'static str,
    pub suite: Vec<Option<usize>>,
    pub uniform: Vec<Option<usize>>,
}

impl<'a, C: Clone + Send + Sync> Survey<'a, C> {
    /// Calls `tick` twice for each mistake.
    pub fn take(
        catalogue: &'a dyn Catalogue<C>,
        samples: Vec<C>,
        uniform: Vec<C>,
        tick: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let counts = (samples.len(), uniform.len());
        let given = samples.into_iter().chain(uniform).map(|case| Candidate { case, sought_for: None });
        let cases: Vec<_> = given.chain(catalogue.candidates(tick)?).collect();
        let plain: Vec<C> = cases.iter().map(|candidate| candidate.case.clone()).collect();
        let right: Vec<_> = plain.iter().map(|case| catalogue.right_answer(case)).collect();
        let mistakes = catalogue.mistakes();
        let expose = |mistake| {
            tick();
            Ok(exposure(catalogue, mistake, &plain, &right))
        };
        let exposures = pipeline::map(0..mistakes.len(), expose)?;
        let facts = pipeline::map(&plain, |case| Ok(catalogue.facts(case)))?;
        let kinds: BTreeSet<_> = facts.iter().flatten().collect();
        let facts = pipeline::map(kinds, |fact| Ok(facts.iter().map(|facts| facts.contains(fact)).collect()))?;
        Ok(Self { mistakes, cases, samples: counts.0, uniform: counts.1, exposures, facts })
    }

    /// How many mistakes no candidate exposes.
    pub fn unexposed(&self) -> usize {
        self.exposures.iter().filter(|exposure| exposure.count() == 0).count()
    }

    /// The cases to follow the samples, each adding the most to those before it. A few at the end
    /// expose what only the samples did, so that the suite is also complete by itself.
    pub fn suite(&self) -> Vec<C> {
        let mut chosen = self.choose(|_| true);
        let once: Vec<_> = self.exposures.iter().map(|exposure| Goal { exposure, weight: 1, times: 1 }).collect();
        chosen.extend(greedy(&once, &chosen, vec![true; self.cases.len()]));
        chosen.into_iter().map(|case| self.cases[case].case.clone()).collect()
    }

    /// For each family, builds a suite without it and tries that on it, after the samples.
    pub fn leave_out_each_family(&self) -> Result<Vec<LeftOut>> {
        let mut families: Vec<_> = self.distinct().map(|mistake| self.mistakes[mistake].family).collect();
        families.sort_unstable();
        families.dedup();
        pipeline::map(families, |family| Ok(self.leave_out(family)))
    }

    fn leave_out(&self, family: &'static str) -> LeftOut {
        let is_member = |mistake: &Mistake| mistake.family == family || mistake.partner == Some(family);
        // A mistake of another family that acts just the same would give it away.
        let members = self.mistakes.iter().zip(&self.exposures).filter(|(mistake, _)| is_member(mistake));
        let hidden: FxHashSet<_> = members.map(|(_, exposure)| exposure).collect();
        let suite = self.choose(|mistake| !hidden.contains(&self.exposures[mistake]));
        let tested: Vec<_> = (self.distinct())
            .filter(|&at| self.mistakes[at].family == family && self.mistakes[at].likelihood != Likelihood::Pair)
            .map(|mistake| &self.exposures[mistake])
            .collect();
        let first_failures = |cases: &[usize]| {
            let trials = || (0..self.samples).chain(cases.iter().copied());
            tested.iter().map(|exposure| Some(trials().position(|case| exposure.contains(case))? + 1)).collect()
        };
        let uniform: Vec<_> = (self.samples..self.samples + self.uniform).collect();
        LeftOut { family, suite: first_failures(&suite), uniform: first_failures(&uniform) }
    }

    /// The mistakes that something exposes, less those that act like an earlier one.
    fn distinct(&self) -> impl Iterator<Item = usize> {
        let mut seen = FxHashSet::default();
        (0..self.mistakes.len()).filter(move |&at| self.exposures[at].count() > 0 && seen.insert(&self.exposures[at]))
    }

    fn choose<'s>(&'s self, is_known: impl Fn(usize) -> bool) -> Vec<usize> {
        let known: Vec<_> = self.distinct().filter(|&mistake| is_known(mistake)).collect();
        let mut family_sizes = FxHashMap::<_, u64>::default();
        for mistake in known.iter().map(|&mistake| &self.mistakes[mistake]) {
            *family_sizes.entry((mistake.family, mistake.likelihood)).or_default() += 1;
        }
        let goal = |exposure: &'s Exposure, likelihood: u64, times| {
            // Other picks soon expose a common mistake anyway, so the rare ones decide.
            let rarity = u64::from((4 * self.cases.len() / exposure.count()).ilog2());
            Goal { exposure, weight: likelihood * rarity, times }
        };
        let mistake_goal = |&position: &usize| {
            let (mistake, exposure) = (&self.mistakes[position], &self.exposures[position]);
            // A family that is easy to enumerate is no likelier for that.
            let shared = |weight| weight / family_sizes[&(mistake.family, mistake.likelihood)].max(40);
            let (weight, times) = match mistake.likelihood {
                Likelihood::Listed => (30_000, 6),
                Likelihood::Variant | Likelihood::Plausible => (10_000, 6),
                Likelihood::Derived => (shared(120_000), 2),
                Likelihood::Pair => (shared(20_000), 1),
            };
            goal(exposure, weight, times)
        };
        // Every likely mistake shows once before anything else counts for much.
        let likely = known.iter().filter(|&&mistake| self.mistakes[mistake].likelihood <= Likelihood::Plausible);
        let urgent_goals = likely.map(|&mistake| goal(&self.exposures[mistake], 200_000, 1));
        let fact_goals = self.facts.iter().map(|cases| goal(cases, 500_000 / self.facts.len() as u64, 1));
        let goals: Vec<_> = known.iter().map(mistake_goal).chain(urgent_goals).chain(fact_goals).collect();
        let allowed = self.cases.iter().map(|candidate| candidate.sought_for.is_none_or(&is_known)).collect();
        greedy(&goals, &Vec::from_iter(0..self.samples), allowed)
    }
}
