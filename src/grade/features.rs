//! What the programs did with each candidate, so that a strong set can keep one of each thing that the search found.

use std::collections::BTreeMap;

use crate::exec::Operands;
use crate::search::Trial;

/// `program` is 0 for the right solution that guides the search, and 1 for the reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Feature {
    /// A block ran once, twice or three times, a few times, or many.
    Path { program: u8, site: u32, count_class: u32 },
    /// A comparison's left operand was less, equal or greater.
    Side { program: u8, site: u32, side: usize },
}

/// Each feature of a case, with how far it is from the ideal: for a side of a comparison, the gap between the operands.
pub(super) type Features = BTreeMap<Feature, u64>;

pub(super) fn features_of(trial: &Trial) -> Features {
    let mut features = Features::new();
    for (program, seen) in (0..).zip([&trial.solution, &trial.reference]) {
        let Some(seen) = seen else { continue };
        for &(site, count) in &seen.blocks {
            features.insert(Feature::Path { program, site, count_class: count.max(1).ilog2().min(3) }, 0);
        }
        for comparison in &seen.comparisons {
            let gap = match comparison.operands {
                Operands::Numbers(left, right) => Some((left.cmp(&right), left.abs_diff(right))),
                _ => None,
            };
            for side in (0..3).filter(|&side| comparison.seen[side]) {
                let distance = match gap {
                    _ if side == 1 => 0,
                    Some((order, gap)) if order as i8 + 1 == side as i8 => gap,
                    _ => u64::MAX,
                };
                let nearest =
                    features.entry(Feature::Side { program, site: comparison.site, side }).or_insert(distance);
                *nearest = distance.min(*nearest);
            }
        }
    }
    features
}

/// Adds `more` to `features`, and says whether any of them was new or nearer.
pub(super) fn merge(features: &mut Features, more: &Features) -> bool {
    let mut has_gained = false;
    for (&feature, &distance) in more {
        if features.get(&feature).is_none_or(|&nearest| distance < nearest) {
            features.insert(feature, distance);
            has_gained = true;
        }
    }
    has_gained
}

/// For each feature, the positions of the cases that come nearest to it.
pub(super) fn nearest_cases(cases: &[Features]) -> Vec<Vec<usize>> {
    let mut best = Features::new();
    for features in cases {
        merge(&mut best, features);
    }
    let holders = |(feature, nearest)| (0..cases.len()).filter(|&at| cases[at].get(feature) == Some(nearest)).collect();
    best.iter().map(holders).collect()
}
