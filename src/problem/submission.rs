//! A solution that comes with a problem: how it is built, and what is expected of it.

use std::path::PathBuf;

use regex::Regex;

use super::Demand;
use crate::Verdict;
use crate::exec::{Target, Toolchain};

#[derive(Debug, Clone)]
pub(crate) struct Submission {
    pub name: String,
    pub target: Target,
    pub expected: Expectation,
    pub build: Build,
}

/// What a package says of how one of its programs is built and run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Build {
    /// The other sources of its folder, which are compiled with it.
    pub units: Vec<PathBuf>,
    /// The files of its folder that are no sources.
    pub data_files: Vec<PathBuf>,
    /// The interpreter that it needs, if it is Python 2.
    pub python: Option<String>,
    /// The interpreter that the package's judge gives it, which is what `verify` must use.
    pub python_on_judge: Option<String>,
    /// Whether that judge gives it no file with the case, and takes none for its output.
    pub uses_only_streams: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Expectation {
    /// What it should get on a whole test set: any one of these.
    pub verdicts: Vec<Verdict>,
    /// The failures that it may also have on other tests.
    pub tolerated: Vec<Verdict>,
    /// Whether its verdict is that of the first test which it fails, whatever comes later.
    pub first_failure_decides: bool,
    /// Where a package gives rules, all of them must hold too.
    pub rules: Vec<Rule>,
    /// Where the problem has subtasks, these must hold of its points.
    pub demands: Vec<Demand>,
    /// Whether those are for less than the full points, so that it is a wrong program whatever its verdicts.
    pub misses_points: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    /// The pattern of the tests that it is about, as written and compiled; `None` for all tests.
    pub tests: Option<(String, Regex)>,
    /// Each of those tests gets one of these.
    pub permitted: Vec<Verdict>,
    /// Some of those tests gets one of these.
    pub required: Vec<Verdict>,
    pub bound: Option<Bound>,
}

/// How a solution's time bears on the time limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    /// The limit must be well above it.
    Lower,
    /// The limit must be well below it.
    Upper,
}

impl Submission {
    pub fn new(name: String, target: Target, expected: Expectation) -> Self {
        Self { name, target, expected, build: Build::default() }
    }

    pub fn is_at(&self, target: &Target) -> bool {
        match (&self.target, target) {
            (Target::File(own), Target::File(other)) if own.file_name() == other.file_name() || other.is_symlink() => {
                own == other || own.canonicalize().is_ok_and(|own| other.canonicalize().is_ok_and(|other| own == other))
            }
            (own, other) => own == other,
        }
    }
}

impl Build {
    pub fn apply_to(&self, toolchain: &mut Toolchain) {
        toolchain.units.clone_from(&self.units);
        toolchain.data_files.clone_from(&self.data_files);
        if self.python.is_some() {
            toolchain.python.clone_from(&self.python);
        }
    }
}

impl Rule {
    pub fn covers(&self, test: &str) -> bool {
        self.tests.as_ref().is_none_or(|(_, pattern)| pattern.is_match(test))
    }
}

impl Expectation {
    pub fn one_of(verdicts: &[Verdict]) -> Self {
        Self { verdicts: verdicts.to_vec(), ..Self::default() }
    }

    /// Sums up the rules that are about all tests. It has no verdicts if they contradict each other.
    pub fn of_rules(rules: Vec<Rule>) -> Self {
        let general = || rules.iter().filter(|rule| rule.tests.is_none());
        let is_permitted = |verdict: &Verdict| general().all(|rule| rule.permitted.contains(verdict));
        let permitted = Vec::from_iter(Verdict::ALL.into_iter().filter(is_permitted));
        let mut verdicts = permitted.clone();
        // A requirement that one passed test meets says nothing of the whole set.
        for rule in general().filter(|rule| !rule.required.contains(&Verdict::Ac)) {
            // Two requirements with nothing in common may both be met, on different tests.
            let is_apart = !verdicts.iter().any(|verdict| rule.required.contains(verdict));
            if !is_apart || !permitted.iter().any(|verdict| rule.required.contains(verdict)) {
                verdicts.retain(|verdict| rule.required.contains(verdict));
            }
        }
        let is_tolerated = |verdict: &Verdict| verdict.is_failure() && !verdicts.contains(verdict);
        let tolerated = permitted.into_iter().filter(is_tolerated).collect();
        Self { verdicts, tolerated, rules, ..Self::default() }
    }

    pub fn permits(&self, test: &str, verdict: Verdict) -> bool {
        let is_listed = !verdict.is_failure() || self.verdicts.contains(&verdict) || self.tolerated.contains(&verdict);
        let breaks = |rule: &Rule| rule.covers(test) && !rule.permitted.contains(&verdict);
        is_listed && (verdict == Verdict::Ref || !self.rules.iter().any(breaks))
    }

    /// Whether its time on this test is such a bound on the limit.
    pub fn bounds(&self, bound: Bound, test: &str) -> bool {
        if self.rules.is_empty() {
            return self.verdicts == [if bound == Bound::Lower { Verdict::Ac } else { Verdict::Tle }];
        }
        self.rules.iter().any(|rule| rule.bound == Some(bound) && rule.covers(test))
    }
}
