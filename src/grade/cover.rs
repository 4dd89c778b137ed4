//! Picks few cases that expose many mistakes.

/// Which of a list of cases expose one mistake.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Exposure(Vec<u64>);

impl FromIterator<bool> for Exposure {
    fn from_iter<I: IntoIterator<Item = bool>>(exposes: I) -> Self {
        let mut words = Vec::new();
        for (case, exposes) in exposes.into_iter().enumerate() {
            if case % 64 == 0 {
                words.push(0);
            }
            words[case / 64] |= u64::from(exposes) << (case % 64);
        }
        Self(words)
    }
}

impl Exposure {
    pub fn contains(&self, case: usize) -> bool {
        self.0.get(case / 64).is_some_and(|word| word >> (case % 64) & 1 != 0)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn cases(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(position, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| position * 64 + rest.trailing_zeros() as usize)
        })
    }
}

/// A mistake to expose, how much that is worth, and by how many different cases.
pub(super) struct Goal<'a> {
    pub exposure: &'a Exposure,
    pub weight: u64,
    pub times: u32,
}

impl Goal<'_> {
    /// Each further exposing case is worth a fifth of the one before.
    fn worth(&self, exposed: u32) -> u64 {
        if exposed < self.times { (self.weight / 5_u64.pow(exposed)).max(1) } else { 0 }
    }
}

/// Takes `given`, and then the `allowed` case that adds the most, until none adds anything.
/// Returns the cases taken after `given`.
pub(super) fn greedy(goals: &[Goal<'_>], given: &[usize], mut allowed: Vec<bool>) -> Vec<usize> {
    let mut gains = vec![0; allowed.len()];
    for goal in goals {
        let worth = goal.worth(0);
        goal.exposure.cases().for_each(|case| gains[case] += worth);
    }
    let (mut exposed, mut taken) = (vec![0; goals.len()], Vec::new());
    loop {
        let best =
            || (0..gains.len()).rev().filter(|&case| allowed[case] && gains[case] > 0).max_by_key(|&at| gains[at]);
        let Some(next) = given.get(taken.len()).copied().or_else(best) else { return taken.split_off(given.len()) };
        allowed[next] = false;
        taken.push(next);
        for (goal, exposed) in goals.iter().zip(&mut exposed).filter(|(goal, _)| goal.exposure.contains(next)) {
            let loss = goal.worth(*exposed) - goal.worth(*exposed + 1);
            *exposed += 1;
            if loss > 0 {
                goal.exposure.cases().for_each(|case| gains[case] -= loss);
            }
        }
    }
}

/// A small set of the `cases`, in their order, that exposes all that they do. None of it is spare.
pub(crate) fn small_cover(exposures: &[Exposure], cases: usize) -> Vec<usize> {
    // Rare mistakes leave the least choice, so they go first.
    let goal = |exposure| Goal { exposure, weight: (1 << 32) / (exposure.count() as u64).max(1), times: 1 };
    let goals: Vec<_> = exposures.iter().map(goal).collect();
    let mut taken = greedy(&goals, &[], vec![true; cases]);
    for position in (0..taken.len()).rev() {
        let case = taken[position];
        let has_other = |exposure: &Exposure| taken.iter().any(|&other| other != case && exposure.contains(other));
        if exposures.iter().all(|exposure| !exposure.contains(case) || has_other(exposure)) {
            taken.remove(position);
        }
    }
    taken.sort_unstable();
    taken
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn a_cover_exposes_everything_and_has_no_spare_case() {
        for seed in 0..50 {
            let mut rng = Rng::new("cover", seed, 0);
            let rows: Vec<Exposure> = (0..40).map(|_| (0..130).map(|_| rng.one_in(30)).collect()).collect();
            let cover = small_cover(&rows, 130);
            let exposed = |cases: &[usize]| rows.iter().filter(|row| cases.iter().any(|&at| row.contains(at))).count();
            assert_eq!(exposed(&cover), rows.iter().filter(|row| row.count() > 0).count());
            for spare in 0..cover.len() {
                assert!(exposed(&[&cover[..spare], &cover[spare + 1..]].concat()) < exposed(&cover));
            }
        }
    }

    #[test]
    fn the_case_that_adds_most_comes_first_and_goals_are_met_as_often_as_asked() {
        let rows: [Exposure; 2] = [[true, true, true, false], [false, false, true, true]].map(Exposure::from_iter);
        let goals =
            [Goal { exposure: &rows[0], weight: 9, times: 2 }, Goal { exposure: &rows[1], weight: 9, times: 1 }];
        assert_eq!(greedy(&goals, &[], vec![true; 4]), [2, 0]);
        assert_eq!(greedy(&goals, &[0], vec![true, true, false, true]), [3, 1]);
    }
}
