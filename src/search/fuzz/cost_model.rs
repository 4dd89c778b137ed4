//! Learns on which cases the reference is slow, variable by variable.

/// Each variable's name, and the highest magnitude that it has in a case.
pub(super) type Peaks = Vec<(String, u64)>;

/// Each new case is compared with all the slow ones that are kept.
const MOST_KEPT: usize = 64;

/// Tells slow cases from quick ones, for one limit on time.
#[derive(Default)]
pub(super) struct CostModel {
    /// The smallest cases that were too slow.
    slow: Vec<Peaks>,
    /// For each variable, the most that it has been in a case that was answered.
    answered: Vec<u64>,
}

fn is_at_least(one: &Peaks, other: &Peaks) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.1 >= other.1 - other.1 / 4)
}

impl CostModel {
    pub fn note(&mut self, peaks: &Peaks, was_too_slow: bool) {
        if !was_too_slow {
            self.answered.resize(peaks.len(), 0);
            self.answered.iter_mut().zip(peaks).for_each(|(most, (_, peak))| *most = (*peak).max(*most));
            // A case as large that is quick shows that size was not the cause.
            self.slow.retain(|slow| slow.iter().zip(peaks).any(|(slow, quick)| quick.1 < slow.1));
        } else if !peaks.is_empty() {
            self.slow.retain(|slow| !is_at_least(slow, peaks));
            self.slow.truncate(MOST_KEPT - 1);
            self.slow.insert(0, peaks.clone());
        }
    }

    /// For each slow case, the variables that no answered case has had as high. One of them must be the cause.
    fn suspects(&self) -> impl Iterator<Item = (&Peaks, Vec<usize>)> {
        let is_unmatched = |slow: &Peaks, at: usize| self.answered.get(at).is_none_or(|&most| slow[at].1 > most);
        self.slow.iter().map(move |slow| (slow, (0..slow.len()).filter(|&at| is_unmatched(slow, at)).collect()))
    }

    pub fn is_slow(&self, peaks: &Peaks) -> bool {
        self.suspects().any(|(slow, suspects)| {
            is_at_least(peaks, slow)
                || matches!(suspects[..], [only] if peaks.get(only).is_some_and(|peak| peak.1 >= slow[only].1))
        })
    }

    /// If any case was too slow: each variable that explains one alone, and the most that it was in an answered case.
    pub fn bounds(&self) -> Option<Vec<(String, u64)>> {
        let bound = |(slow, suspects): (&Peaks, Vec<usize>)| {
            let &[only] = &suspects[..] else { return None };
            Some((slow[only].0.clone(), *self.answered.get(only)?))
        };
        let mut bounds: Vec<_> = self.suspects().filter_map(bound).collect();
        bounds.sort();
        bounds.dedup();
        (!self.slow.is_empty()).then_some(bounds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_that_is_slow_on_large_values_does_not_cap_the_counts() {
        let peaks = |n, a| vec![("n".to_owned(), n), ("a".to_owned(), a)];
        let mut model = CostModel::default();
        model.note(&peaks(50, 1000), false);
        model.note(&peaks(8, 30_000_000), true);
        assert!(model.is_slow(&peaks(1, 30_000_000)) && !model.is_slow(&peaks(1000, 5000)));
        assert_eq!(model.bounds(), Some(vec![("a".to_owned(), 1000)]));
    }
}
