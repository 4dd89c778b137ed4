//! The modelled mistakes of dice-yut. They share no code with its solvers.

mod board_mistakes;
mod bound;
mod domain;
mod facts;
mod places;
mod play_mistakes;
mod rules;
mod search;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use self::domain::{Domain, HALF};
use self::rules::{Game, Rules, Search, TURNS};
use super::{DiceYut, Rolls};
use crate::builtin::models::{self, Models};
use crate::problem::mistakes::{Candidate, Catalogue, Likelihood, Mistake, PlayEvent, Score};
use crate::{Result, Rng, pipeline};

static MODELS: LazyLock<(Vec<Mistake>, Vec<Rules>)> = LazyLock::new(|| {
    let mut models = Models::new();
    board_mistakes::add(&mut models);
    play_mistakes::add(&mut models);
    // These change which moves are legal, so one can give back what another takes away.
    let can_mask = ["finish", "choices", "shared-cells", "false-blocks"];
    models.finish(|other| {
        matches!(other.likelihood, Likelihood::Listed | Likelihood::Plausible)
            && can_mask.contains(&other.family)
            && !other.name.contains("-taken")
    })
});

static SUITE: LazyLock<Vec<Rolls>> =
    LazyLock::new(|| models::read_suite(&DiceYut, include_str!("../../../../data/strong/dice-yut.csv")));

/// From this many cases on, solving the whole domain is faster than solving each.
const WORTH_A_DOMAIN: usize = 10_000;
/// A mistake with this many exposing cases needs no closer look.
const COMMON: usize = 100_000;

pub(crate) struct Mistakes;

impl Catalogue<Rolls> for Mistakes {
    fn mistakes(&self) -> &[Mistake] {
        &MODELS.0
    }

    fn right_answer(&self, case: &Rolls) -> Score {
        super::search::best_score(case) as Score
    }

    fn answer(&self, mistake: usize, case: &Rolls) -> Score {
        search::answer(&Game::new(&MODELS.1[mistake]), &case.0)
    }

    fn answers(&self, mistake: usize, cases: &[Rolls]) -> Vec<Score> {
        let game = Game::new(&MODELS.1[mistake]);
        if cases.len() >= WORTH_A_DOMAIN && has_small_domain(game.rules) {
            let domain = Domain::solve(&game);
            cases.iter().map(|case| domain.answer(case.rank())).collect()
        } else {
            cases.iter().map(|case| search::answer(&game, &case.0)).collect()
        }
    }

    fn first_exposing(&self, mistake: usize, cases: &[Rolls], right: &[Score]) -> Option<usize> {
        let game = Game::new(&MODELS.1[mistake]);
        // Most mistakes show early, and never need their domain.
        let mut domain = None;
        cases.iter().zip(right).enumerate().position(|(at, (case, &right))| {
            if at == WORTH_A_DOMAIN / 2 && cases.len() > at + WORTH_A_DOMAIN && has_small_domain(game.rules) {
                domain = Some(Domain::solve(&game));
            }
            right != domain.as_ref().map_or_else(|| search::answer(&game, &case.0), |domain| domain.answer(case.rank()))
        })
    }

    fn facts(&self, case: &Rolls) -> Vec<PlayEvent> {
        facts::facts(&case.0)
    }

    fn suite(&self) -> &[Rolls] {
        &SUITE
    }

    fn neighbour(&self, case: &Rolls, rng: &mut Rng) -> Rolls {
        let mut rolls = case.0;
        while rolls == case.0 {
            let (one, other) = (rng.index(TURNS), rng.index(TURNS));
            match rng.index(4) {
                0 => rolls.swap(one, other),
                1 => rolls[one.min(other)..=one.max(other)].rotate_left(1),
                _ => rolls[one] = rng.between(1, 5) as u8,
            }
        }
        Rolls(rolls)
    }

    fn candidates(&self, tick: &(dyn Fn() + Sync)) -> Result<Vec<Candidate<Rolls>>> {
        let right = super::table::answers();
        let sample = |mistake| {
            tick();
            Ok(sample_exposing(mistake, right))
        };
        let samples = pipeline::map(0..MODELS.0.len(), sample)?;
        let mut found = BTreeMap::new();
        for (mistake, sample) in samples.into_iter().enumerate() {
            for index in sample {
                found.entry(index).or_insert(mistake);
            }
        }
        Ok(found
            .into_iter()
            .map(|(index, mistake)| Candidate { case: Rolls::from_rank(index), sought_for: Some(mistake) })
            .collect())
    }
}

/// Whether the answer depends on positions alone, and those are few enough to list.
fn has_small_domain(rules: &Rules) -> bool {
    matches!(rules.search, Search::Complete) && rules.marked_on_leaving.count_ones() <= 4
}

/// Some of the cases in the whole domain that expose a mistake; more for a likelier one.
fn sample_exposing(mistake: usize, right: &[u16]) -> Vec<usize> {
    let wanted = match MODELS.0[mistake].likelihood {
        Likelihood::Listed => 250,
        Likelihood::Variant | Likelihood::Plausible => 60,
        Likelihood::Derived => 8,
        Likelihood::Pair => return Vec::new(),
    };
    let rules = &MODELS.1[mistake];
    if !has_small_domain(rules) {
        return Vec::new();
    }
    let (domain, mut rng) = (Domain::solve(&Game::new(rules)), Rng::new("candidates", 0, mistake as u64));
    let mut first_halves = Vec::from_iter(0..HALF);
    rng.shuffle(&mut first_halves);
    let mut exposing = Vec::new();
    for first_half in first_halves {
        domain.add_differences(first_half, right, &mut exposing);
        if exposing.len() > COMMON {
            return (0..wanted / 4).map(|_| rng.pick(&exposing)).collect();
        }
    }
    rng.shuffle(&mut exposing);
    exposing.truncate(wanted);
    exposing
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::model_tests::listed_rows;

    fn exposing_count(rules: &Rules) -> usize {
        let (domain, mut exposing) = (Domain::solve(&Game::new(rules)), Vec::new());
        let count_half = |first_half| {
            exposing.clear();
            domain.add_differences(first_half, super::super::table::answers(), &mut exposing);
            exposing.len()
        };
        (0..HALF).map(count_half).sum()
    }

    #[test]
    fn the_unedited_rules_give_every_right_answer() {
        assert_eq!(exposing_count(&Rules::default()), 0);
    }

    #[test]
    fn listed_mistakes_show_on_exactly_as_many_inputs_as_listed() {
        for row in listed_rows(&DiceYut) {
            assert_eq!(exposing_count(&MODELS.1[row.mistake]), row.exposing_inputs, "{}", MODELS.0[row.mistake].name);
        }
    }

    #[test]
    fn the_bound_changes_no_answer() {
        for (mistake, rules) in MODELS.1.iter().enumerate().filter(|(_, rules)| has_small_domain(rules)).step_by(3) {
            let (game, rolls) = (Game::new(rules), &SUITE[mistake % SUITE.len()].0);
            let unpruned = search::printed(rules.print, search::by_layers(&game, rolls, usize::MAX));
            assert_eq!(search::answer(&game, rolls), unpruned, "{}", MODELS.0[mistake].name);
        }
    }

    /// A shortcut that is wrong takes the right answer for the mistake's, so these cases are the ones to ask.
    #[test]
    fn no_shortcut_hides_a_mistake() {
        let right: Vec<_> = SUITE.iter().map(|case| Mistakes.right_answer(case)).collect();
        let is_single = |&mistake: &usize| MODELS.0[mistake].likelihood != Likelihood::Pair;
        for mistake in (0..MODELS.0.len()).filter(is_single).step_by(29) {
            let (rules, name) = (&MODELS.1[mistake], &MODELS.0[mistake].name);
            let Some(domain) = has_small_domain(rules).then(|| Domain::solve(&Game::new(rules))) else { continue };
            for (case, _) in SUITE.iter().zip(&right).filter(|(case, right)| domain.answer(case.rank()) != **right) {
                assert_eq!(Mistakes.answer(mistake, case), domain.answer(case.rank()), "{name}");
            }
        }
    }

    #[test]
    fn solving_the_domain_agrees_with_solving_one_case() {
        let plausible = (0..MODELS.0.len()).filter(|&mistake| has_small_domain(&MODELS.1[mistake])).step_by(67);
        for mistake in plausible {
            let domain = Domain::solve(&Game::new(&MODELS.1[mistake]));
            for case in &SUITE[..20] {
                assert_eq!(domain.answer(case.rank()), Mistakes.answer(mistake, case), "{}", MODELS.0[mistake].name);
            }
        }
    }
}
