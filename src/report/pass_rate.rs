//! pass@k, and its confidence interval.

/// The standard deviations on each side of a 95% interval.
const Z: f64 = 1.96;

/// Which accepted submissions count as right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Stored,
    /// Less those with a certain counterexample.
    Stressed,
    /// Less those with any counterexample.
    Strict,
}

/// One column of pass rates.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Metric {
    pub(super) k: u64,
    pub(super) stage: Stage,
}

/// A share, and the number of independent trials behind it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rate {
    pub share: f64,
    pub(super) trials: u64,
}

impl Rate {
    /// Wilson's 95% interval. For a mean of fractions it errs on the wide side.
    pub fn interval(self) -> [f64; 2] {
        let trials = self.trials as f64;
        let centre = self.share + Z * Z / (2.0 * trials);
        let margin = Z * (self.share * (1.0 - self.share) / trials + Z * Z / (4.0 * trials * trials)).sqrt();
        [centre - margin, centre + margin].map(|end| (end / (1.0 + Z * Z / trials)).clamp(0.0, 1.0))
    }
}

impl Metric {
    pub fn name(self) -> String {
        let suffix = match self.stage {
            Stage::Stored => "",
            Stage::Stressed => "_stressed",
            Stage::Strict => "_strict",
        };
        format!("pass@{}{suffix}", self.k)
    }
}

/// The chance that `k` of `all` submissions, drawn without repeats, include one of the `right` ones.
pub(super) fn pass_at(k: u64, all: u64, right: u64) -> f64 {
    if all - right < k {
        return 1.0;
    }
    1.0 - (0..k).map(|drawn| (all - right - drawn) as f64 / (all - drawn) as f64).product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pass_at_k_is_the_share_of_the_subsets_that_hold_a_right_one() {
        for (all, right, k) in [(6, 0, 2), (6, 1, 1), (6, 2, 3), (6, 4, 3), (7, 3, 4), (5, 0, 5)] {
            let subsets = || (0_u32..1 << all).filter(|subset| u64::from(subset.count_ones()) == k);
            let passing = subsets().filter(|subset| subset & ((1 << right) - 1) != 0).count();
            assert!((pass_at(k, all, right) - passing as f64 / subsets().count() as f64).abs() < 1e-12);
        }
    }

    #[test]
    fn the_interval_is_wilsons() {
        let [low, high] = Rate { share: 0.8, trials: 10 }.interval();
        assert_eq!(format!("{low:.3} {high:.3}"), "0.490 0.943");
    }
}
