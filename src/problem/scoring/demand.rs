//! What is expected of a solution's points.

use std::fmt::{self, Display};

use super::subtasks::Subtasks;
use super::total::Total;
use crate::Verdict;

/// Totals have six decimals.
const TOLERANCE: f64 = 1e-6;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Demand {
    /// Of a group, or with an empty name, of the whole. Both ends are included.
    Points { group: String, least: f64, most: f64 },
    /// It passes these groups, and no other that gives points.
    Groups(Vec<String>),
    /// The verdict of each subtask, in order.
    Grades(Vec<Verdict>),
    /// It misses the full points.
    Partial,
    /// Whether the judge's rules accept it as a whole.
    Accepted(bool),
}

impl Display for Demand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Points { group, least, most } => {
                let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
                write!(formatter, "{range} points{}{group}", if group.is_empty() { "" } else { " in " })
            }
            Self::Groups(groups) if groups.is_empty() => formatter.write_str("no group"),
            Self::Groups(groups) => write!(formatter, "only {}", groups.join(" and ")),
            Self::Grades(verdicts) => formatter.write_str(&in_a_row(verdicts)),
            Self::Partial => formatter.write_str("partial points"),
            Self::Accepted(true) => formatter.write_str("an overall AC"),
            Self::Accepted(false) => formatter.write_str("an overall failure"),
        }
    }
}

fn in_a_row(verdicts: &[Verdict]) -> String {
    Vec::from_iter(verdicts.iter().map(|verdict| verdict.as_str())).join(" ")
}

impl Demand {
    /// What a solution with this `total` gets instead, if it misses the demand.
    pub fn shortfall(&self, subtasks: &Subtasks, total: &Total) -> Option<String> {
        let verdict_of = |name: &str| total.group(name).map_or(Verdict::Wa, |group| group.verdict);
        match self {
            Self::Points { group, least, most } => {
                let points = total.group(group).map_or(0.0, |group| group.points);
                (points < least - TOLERANCE || points > most + TOLERANCE).then(|| points.to_string())
            }
            Self::Groups(wanted) => {
                let counted = subtasks
                    .leaves()
                    .into_iter()
                    .filter(|group| group.full != Some(0.0) || wanted.contains(&group.name));
                let passed: Vec<String> =
                    counted.map(|group| group.name.clone()).filter(|name| verdict_of(name) == Verdict::Ac).collect();
                let is_met =
                    passed.iter().all(|name| wanted.contains(name)) && wanted.iter().all(|name| passed.contains(name));
                (!is_met).then(|| if passed.is_empty() { "no group".to_owned() } else { passed.join(" and ") })
            }
            Self::Grades(wanted) => {
                let groups = subtasks.group("secret").into_iter().flat_map(|secret| secret.subgroups());
                let got: Vec<Verdict> = groups.map(|group| verdict_of(&group.name)).collect();
                // Kattis has one verdict for a crash and for passing the limit on memory or output.
                let as_kattis = |verdict: &Verdict| {
                    if matches!(verdict, Verdict::Mle | Verdict::Ole) { Verdict::Re } else { *verdict }
                };
                (!got.iter().map(as_kattis).eq(wanted.iter().map(as_kattis))).then(|| in_a_row(&got))
            }
            Self::Partial => subtasks.is_full(total).then(|| format!("all {}", total.points)),
            Self::Accepted(wanted) => (*wanted != (total.verdict == Verdict::Ac))
                .then(|| format!("{} with {} points", total.verdict, total.points)),
        }
    }
}

impl Subtasks {
    pub fn is_full(&self, total: &Total) -> bool {
        self.root.full.is_some_and(|full| (total.points - full).abs() <= TOLERANCE)
    }
}
