//! Gathers the solvers' claims about one input for the shared invariants.

use super::replay::Game;
use super::{Rolls, plain, search, table};
use crate::builtin::invariants::{self, Claims, Invariant};

/// `plain` takes thousands of times as long as all the rest, so it joins only `with_plain`.
pub(crate) fn check(rolls: &Rolls, choices: &[u8], with_plain: bool) -> Invariant {
    let (answer, line) = search::best_line(rolls);
    let mut others = vec![("table", table::best_score(rolls))];
    others.extend(with_plain.then(|| ("plain", plain::best_score(rolls))));
    let trace = |line: &[u8]| search::trace(rolls, line);
    let claims = Claims { answer, line: &line, others: &others, bounds: 113..=284, trace: &trace };
    invariants::check(&Game::new(rolls), &claims, choices)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;
    use crate::builtin::dice_yut::profiles;

    #[test]
    fn the_invariants_hold_on_seeded_cases_of_every_profile() {
        for index in 0..3000 {
            let mut rng = Rng::new("test", 1, index);
            let rolls = [profiles::uniform, profiles::edge, profiles::deep][index as usize % 3](&mut rng);
            let choices = [0; 10].map(|_| rng.below(12) as u8);
            assert_eq!(check(&rolls, &choices, index < 30), Ok(()), "{rolls:?}");
        }
    }
}
