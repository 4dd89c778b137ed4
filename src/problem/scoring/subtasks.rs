//! A tree of groups of tests, and what each test is worth.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Verdict;
use crate::puzzle::Credit;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Subtasks {
    pub root: ScoredGroup,
    /// By the test's name. Any other case gives no points.
    pub tests: BTreeMap<String, Worth>,
    pub scale: CheckerScale,
    /// Whether fewer points are better, as a Kattis package may say.
    pub prefers_fewer: bool,
    /// Whether the groups' verdict rules are the package's own, as in Kattis's legacy format.
    pub states_verdict_rules: bool,
}

/// What one test gives in its own group.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Worth {
    pub passed: f64,
    pub failed: f64,
    /// Whether a checker's number counts.
    pub takes_credit: bool,
}

/// What it means when a checker gives a number of points.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CheckerScale {
    #[default]
    Points,
    Percent,
    /// A number up to 1 is a share of the test's worth, and a larger one is points, up to that worth.
    ShareUpToOne,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ScoredGroup {
    /// Empty for the root.
    pub name: String,
    /// In the order in which the judge takes them.
    pub members: Vec<Member>,
    pub aggregation: Aggregation,
    /// Its full points, unless they have no bound.
    pub full: Option<f64>,
    /// The same, if the package states them.
    #[serde(skip)]
    pub stated_full: Option<f64>,
    /// It gives nothing unless all the tests of these groups pass.
    pub requires: Vec<String>,
    /// Whether the members after the first that fails are left out.
    pub stops_at_failure: bool,
    /// Whether only its last member counts, as with Kattis's `ignore_sample`.
    pub counts_only_last: bool,
    pub verdict_rule: VerdictRule,
    pub accepts_if_any_passes: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Member {
    Test(String),
    /// Another group's test, and what it is worth in this one.
    Included {
        test: String,
        worth: f64,
    },
    Group(ScoredGroup),
}

/// How a group's points follow from its members'.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aggregation {
    #[default]
    Sum,
    Min,
    Max,
    Mean,
    /// Its full points if every member passes.
    AllOrNothing,
    /// By the package's own grader, with these arguments.
    Grader(Vec<String>),
}

/// How a group's verdict follows from its members'.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum VerdictRule {
    #[default]
    FirstFailure,
    WorstFailure,
    AlwaysAccept,
}

impl Worth {
    pub fn new(passed: f64, takes_credit: bool) -> Self {
        Self { passed, failed: 0.0, takes_credit }
    }
}

impl ScoredGroup {
    pub fn subgroups(&self) -> impl Iterator<Item = &Self> {
        self.members.iter().filter_map(|member| if let Member::Group(group) = member { Some(group) } else { None })
    }

    /// Itself and all the groups below it, each before its own.
    pub fn tree(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.subgroups().flat_map(Self::tree)).collect()
    }

    /// The names of its own and its included tests, without those of its subgroups.
    pub fn tests(&self) -> impl Iterator<Item = &str> {
        self.members.iter().filter_map(|member| match member {
            Member::Test(test) | Member::Included { test, .. } => Some(test.as_str()),
            Member::Group(_) => None,
        })
    }
}

impl Subtasks {
    pub fn group(&self, name: &str) -> Option<&ScoredGroup> {
        self.root.tree().into_iter().find(|group| group.name == name)
    }

    /// The groups that hold tests themselves, which are the ones that people call subtasks.
    pub fn leaves(&self) -> Vec<&ScoredGroup> {
        let is_leaf = |group: &&ScoredGroup| group.tests().next().is_some() || group.members.is_empty();
        self.root.tree().into_iter().filter(|group| !group.name.is_empty()).filter(is_leaf).collect()
    }

    pub(super) fn points(&self, test: &str, verdict: Verdict, credit: Option<Credit>) -> Option<f64> {
        let worth = self.tests.get(test)?;
        // Thirteen digits, so that a tenth of 30 is 3.
        let share_of_worth = |share: f64| format!("{:.12e}", share * worth.passed).parse().ok();
        match (verdict, credit, self.scale) {
            (Verdict::Ref, ..) => None,
            (Verdict::Ac | Verdict::Wa, Some(credit), scale) if worth.takes_credit => match (credit, scale) {
                (Credit::Share(share), _) => share_of_worth(share),
                (Credit::Points(points) | Credit::OutOf { points, .. }, CheckerScale::Points) => Some(points),
                (Credit::Points(percent) | Credit::OutOf { points: percent, .. }, CheckerScale::Percent) => {
                    share_of_worth(percent / 100.0)
                }
                (Credit::OutOf { .. }, CheckerScale::ShareUpToOne) => share_of_worth(credit.value().clamp(0.0, 1.0)),
                (Credit::Points(_), CheckerScale::ShareUpToOne) if verdict == Verdict::Ac => Some(worth.passed),
                (Credit::Points(share @ ..=1.0), CheckerScale::ShareUpToOne) => share_of_worth(share.max(0.0)),
                (Credit::Points(points), CheckerScale::ShareUpToOne) => Some(points.min(worth.passed)),
            },
            (Verdict::Ac, ..) => Some(worth.passed),
            _ => Some(worth.failed),
        }
    }
}
