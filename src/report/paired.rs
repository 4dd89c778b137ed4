//! Tells whether one solver scores better than another on the same cases, beyond chance.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::points::{CasePoints, Points, share_of_best};
use crate::problem::Objective;

/// Student's t at 97.5%, for 1 to 4 degrees of freedom. A series serves for more.
const FEW_DEGREES: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
const NORMAL_QUANTILE: f64 = 1.959_964;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finding {
    Better,
    Worse,
    TooClose,
}

/// The second solver's points over the first's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ratio {
    pub estimate: f64,
    /// At 95%. One case gives none.
    pub interval: Option<(f64, f64)>,
}

/// How the second of two solvers did, on the cases that both had.
pub(crate) struct Paired<'a> {
    pub cases: Vec<[&'a CasePoints; 2]>,
    pub better: u64,
    pub worse: u64,
    pub tied: u64,
    /// The cases that only the second failed.
    pub new_failures: u64,
    /// `None` if either has nothing on any case.
    pub ratio: Option<Ratio>,
    pub finding: Finding,
}

impl<'a> Paired<'a> {
    pub fn new(objective: Objective, first: &'a Points, second: &'a Points) -> Self {
        let mut waiting: FxHashMap<u64, VecDeque<&CasePoints>> = FxHashMap::default();
        first.each.iter().for_each(|case| waiting.entry(case.key).or_default().push_back(case));
        let matched = second.each.iter().filter_map(|case| Some([waiting.get_mut(&case.key)?.pop_front()?, case]));
        let cases: Vec<[&CasePoints; 2]> = matched.collect();
        let points: Vec<[Option<f64>; 2]> = cases.iter().map(|pair| pair.map(CasePoints::legal_points)).collect();
        let shares: Vec<[f64; 2]> = points.iter().map(|&pair| shares(objective, pair)).collect();
        let beats = |one: Option<f64>, other: Option<f64>| {
            one.is_some_and(|one| other.is_none_or(|other| objective.prefers(one, other)))
        };
        let better = points.iter().filter(|&&[first, second]| beats(second, first)).count() as u64;
        let worse = points.iter().filter(|&&[first, second]| beats(first, second)).count() as u64;
        let gain = gain(&shares);
        let finding = match gain {
            Some((mean, Some(margin))) if mean - margin > 0.0 => Finding::Better,
            Some((mean, Some(margin))) if mean + margin < 0.0 => Finding::Worse,
            Some(_) => Finding::TooClose,
            None if better > worse => Finding::Better,
            None if worse > better => Finding::Worse,
            None => Finding::TooClose,
        };
        let ratio = gain.map(|(gain, margin)| {
            let logarithm = if objective == Objective::Max { gain } else { -gain };
            let interval = margin.map(|margin| ((logarithm - margin).exp(), (logarithm + margin).exp()));
            Ratio { estimate: logarithm.exp(), interval }
        });
        // A failure on a case that only the second ran is new too.
        let failures = second.each.iter().filter(|case| case.legal_points().is_none()).count();
        let new_failures = (failures - points.iter().filter(|pair| matches!(pair, [None, None])).count()) as u64;
        Self { tied: cases.len() as u64 - better - worse, cases, better, worse, new_failures, ratio, finding }
    }
}

/// What each has of the better one's points. A failure has none.
fn shares(objective: Objective, pair: [Option<f64>; 2]) -> [f64; 2] {
    let best = pair.into_iter().flatten().reduce(|one, other| if objective.prefers(other, one) { other } else { one });
    pair.map(|points| points.zip(best).map_or(0.0, |(points, best)| share_of_best(points, best)))
}

/// The logarithm of the factor by which the second is better, and the margin of its 95% interval.
///
/// It is the mean of the cases' logarithms. Where one solver has nothing on a case, that would be infinite, so it is
/// then the logarithm of the ratio of mean shares, with its margin by the delta method.
fn gain(shares: &[[f64; 2]]) -> Option<(f64, Option<f64>)> {
    let shares: Vec<[f64; 2]> = shares.iter().copied().filter(|&pair| pair != [0.0, 0.0]).collect();
    let count = shares.len() as f64;
    let [first_mean, second_mean] = [0, 1].map(|side| shares.iter().map(|pair| pair[side]).sum::<f64>() / count);
    if shares.is_empty() || first_mean == 0.0 || second_mean == 0.0 {
        return None;
    }
    if shares.iter().flatten().all(|&share| share > 0.0) {
        let logarithms: Vec<f64> = shares.iter().map(|[first, second]| (second / first).ln()).collect();
        return Some((logarithms.iter().sum::<f64>() / count, margin(&logarithms)));
    }
    let effects: Vec<f64> = shares.iter().map(|[first, second]| second / second_mean - first / first_mean).collect();
    Some(((second_mean / first_mean).ln(), margin(&effects)))
}

/// Half the width of the 95% interval of their mean.
fn margin(values: &[f64]) -> Option<f64> {
    let degrees = values.len().checked_sub(1).filter(|&degrees| degrees > 0)?;
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / degrees as f64;
    Some(student_quantile(degrees) * (variance / count).sqrt())
}

/// By the Cornish-Fisher expansion, which is within 0.1% from five degrees of freedom.
fn student_quantile(degrees: usize) -> f64 {
    if let Some(&quantile) = FEW_DEGREES.get(degrees - 1) {
        return quantile;
    }
    let z = NORMAL_QUANTILE;
    let inverse = 1.0 / degrees as f64;
    z + (z.powi(3) + z) / 4.0 * inverse
        + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0 * inverse.powi(2)
        + (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0 * inverse.powi(3)
        + (79.0 * z.powi(9) + 776.0 * z.powi(7) + 1482.0 * z.powi(5) - 1920.0 * z.powi(3) - 945.0 * z) / 92160.0
            * inverse.powi(4)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rng, Verdict};

    fn points(values: impl IntoIterator<Item = Option<f64>>) -> Points {
        let mut all = Points::default();
        for (key, points) in (0..).zip(values) {
            let verdict = if points.is_some() { Verdict::Ac } else { Verdict::Wa };
            all.add(CasePoints { case: String::new(), key, verdict, points, leading: Vec::new(), kept: [false; 3] });
        }
        all
    }

    fn normal(rng: &mut Rng) -> f64 {
        (0..12).map(|_| rng.below(1 << 20) as f64 / f64::from(1 << 20)).sum::<f64>() - 6.0
    }

    #[test]
    fn the_quantiles_are_those_of_the_tables() {
        for (degrees, quantile) in [(4, 2.776), (5, 2.571), (9, 2.262), (99, 1.984)] {
            assert!((student_quantile(degrees) / quantile - 1.0).abs() < 0.001, "{degrees}");
        }
    }

    #[test]
    fn the_ratio_is_the_geometric_mean_and_the_objective_gives_its_sense() {
        let first = points([100.0, 1000.0, 10.0].map(Some));
        let second = points([40.0, 500.0, 6.25].map(Some));
        let paired = Paired::new(Objective::Max, &first, &second);
        let Ratio { estimate, interval } = paired.ratio.unwrap();
        // The logarithms lie ln 1.25 apart, and t is 4.303 for three cases.
        let factor = (4.303 * 1.25_f64.ln() / 3_f64.sqrt()).exp();
        assert!((estimate - 0.5).abs() < 1e-9 && (interval.unwrap().1 - 0.5 * factor).abs() < 1e-9);
        assert_eq!((paired.finding, paired.worse), (Finding::Worse, 3));
        assert_eq!(Paired::new(Objective::Min, &first, &second).finding, Finding::Better);
    }

    #[test]
    fn a_failure_is_never_better_where_less_is() {
        let first = points([Some(100.0); 40]);
        let second = points((0..40).map(|case| (case % 2 == 0).then_some(99.0)));
        let paired = Paired::new(Objective::Min, &first, &second);
        assert_eq!((paired.finding, paired.better, paired.new_failures), (Finding::Worse, 20, 20));
        assert_eq!(Paired::new(Objective::Min, &first, &points([None; 40])).finding, Finding::Worse);
    }

    /// Of 1,000 pairs of runs, how many are called different when the second is better by this `factor`.
    fn called_different(cases: usize, failures_in_100: u64, factor: f64) -> usize {
        let differs = |pair: &u64| {
            let mut rng = Rng::new("paired", *pair, cases as u64);
            let sizes: Vec<f64> = (0..cases).map(|_| (10.0 + 2.0 * normal(&mut rng)).exp()).collect();
            let [first, second] = [1.0, factor].map(|factor| {
                points(sizes.iter().map(|size| {
                    let score = factor * size * (0.05 * normal(&mut rng)).exp();
                    (rng.below(100) >= failures_in_100).then_some(score)
                }))
            });
            Paired::new(Objective::Max, &first, &second).finding != Finding::TooClose
        };
        (0..1000).filter(differs).count()
    }

    #[test]
    fn equally_good_runs_are_seldom_called_different_and_a_real_gain_is_found() {
        for (cases, failures_in_100) in [(5, 0), (30, 0), (30, 10)] {
            let called = called_different(cases, failures_in_100, 1.0);
            assert!((20..=70).contains(&called), "{called} of 1,000, with {cases} cases");
        }
        assert!(called_different(30, 0, 1.06) > 950);
    }
}
