//! Adds a program's results on the tests up to its points.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::subtasks::{Aggregation, Member, ScoredGroup, Subtasks, VerdictRule};
use crate::{Error, Result, Verdict};

/// The worst first, as Kattis's default grader ranks them.
const BY_SEVERITY: [Verdict; 7] =
    [Verdict::Ce, Verdict::Re, Verdict::Mle, Verdict::Tle, Verdict::Ole, Verdict::Wa, Verdict::Ref];

/// How a program did on a test or a group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct TestResult {
    pub verdict: Verdict,
    pub points: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct GroupPoints {
    pub name: String,
    pub verdict: Verdict,
    pub points: f64,
}

/// How a program did on all the tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Total {
    pub points: f64,
    /// By the judge's rules, which may accept a program that fails some groups.
    pub verdict: Verdict,
    /// Every group that the judge would run, each after its subgroups.
    pub groups: Vec<GroupPoints>,
    /// False if the points depend on a test that was not judged, which then counts as failed.
    pub is_complete: bool,
    /// The first such test.
    #[serde(skip)]
    pub unjudged: Option<String>,
}

/// A test's result by its name.
type Results<'a> = &'a dyn Fn(&str) -> Option<TestResult>;
/// Gets its arguments and the members' verdicts and points, and gives the group's.
type Grader<'a> = &'a dyn Fn(&[String], &[(Verdict, f64)]) -> Result<(Verdict, f64)>;

impl Total {
    pub fn group(&self, name: &str) -> Option<&GroupPoints> {
        self.groups.iter().find(|group| group.name == name)
    }
}

impl Subtasks {
    /// An error is the grader's.
    pub fn total(&self, results: Results<'_>, grader: Grader<'_>) -> Result<Total> {
        let unmet = self.unpassed_groups(results);
        let mut sum = Sum { subtasks: self, results, grader, unmet, groups: Vec::new(), unjudged: None };
        let (verdict, points) = sum.group(&self.root)?;
        Ok(Total {
            points: rounded(points),
            verdict,
            groups: sum.groups,
            is_complete: sum.unjudged.is_none(),
            unjudged: sum.unjudged,
        })
    }

    /// Gives each group that states no full points what it has when every test passes.
    pub fn work_out_full_points(&mut self) {
        fn fill(group: &mut ScoredGroup, points: &FxHashMap<&str, f64>) {
            group.full = group.full.or(points.get(group.name.as_str()).copied());
            for member in &mut group.members {
                if let Member::Group(subgroup) = member {
                    fill(subgroup, points);
                }
            }
        }
        let passed = |test: &str| Some(TestResult { verdict: Verdict::Ac, points: Some(self.tests.get(test)?.passed) });
        if let Ok(total) = self.total_without_grader(&passed) {
            fill(&mut self.root, &total.groups.iter().map(|group| (&*group.name, group.points)).collect());
        }
    }

    /// Describes the first group whose points are past the `range` that a Kattis package states for it.
    pub fn excess(&self, total: &Total) -> Option<String> {
        if !self.states_verdict_rules || self.prefers_fewer {
            return None;
        }
        self.root.tree().into_iter().find_map(|group| {
            let (full, points) = (group.stated_full?, total.group(&group.name)?.points);
            (points > full + 1e-6)
                .then(|| format!("{points} points in data/{}, whose range ends at {full}", group.name))
        })
    }

    /// An error if a group needs the package's own grader.
    pub fn total_without_grader(&self, results: Results<'_>) -> Result<Total> {
        self.total(results, &|_, _| Err(Error::new("the package's grader is needed")))
    }

    /// The groups with a test that did not pass, and those that require one of them.
    fn unpassed_groups(&self, results: Results<'_>) -> FxHashSet<&str> {
        let groups = self.root.tree();
        let fails = |test: &str| results(test).is_none_or(|result| result.verdict != Verdict::Ac);
        let mut unpassed: FxHashSet<&str> =
            groups.iter().filter(|group| group.tests().any(fails)).map(|group| group.name.as_str()).collect();
        loop {
            let known = unpassed.len();
            for group in &groups {
                let mut needed = group.requires.iter().chain(group.subgroups().map(|subgroup| &subgroup.name));
                if needed.any(|name| unpassed.contains(name.as_str())) {
                    unpassed.insert(&group.name);
                }
            }
            if unpassed.len() == known {
                return unpassed;
            }
        }
    }
}

/// To six decimals, as judges print points, so that three thirds are whole.
fn rounded(points: f64) -> f64 {
    format!("{points:.6}").parse().unwrap_or(points) + 0.0
}

struct Sum<'a> {
    subtasks: &'a Subtasks,
    results: Results<'a>,
    grader: Grader<'a>,
    unmet: FxHashSet<&'a str>,
    groups: Vec<GroupPoints>,
    unjudged: Option<String>,
}

impl Sum<'_> {
    fn test(&mut self, name: &str) -> (Verdict, f64) {
        let result = (self.results)(name).filter(|result| result.verdict != Verdict::Ref);
        if result.is_none() {
            self.unjudged.get_or_insert_with(|| name.to_owned());
        }
        result.map_or((Verdict::Ref, 0.0), |result| (result.verdict, result.points.unwrap_or(0.0)))
    }

    fn member(&mut self, member: &Member) -> Result<(Verdict, f64)> {
        Ok(match member {
            Member::Test(test) => self.test(test),
            Member::Included { test, worth } => {
                let (verdict, points) = self.test(test);
                let share = match self.subtasks.tests.get(test) {
                    Some(own) if own.passed > 0.0 => points / own.passed,
                    _ => f64::from(verdict == Verdict::Ac),
                };
                (verdict, share * worth)
            }
            Member::Group(group) => self.group(group)?,
        })
    }

    fn group(&mut self, group: &ScoredGroup) -> Result<(Verdict, f64)> {
        if group.requires.iter().any(|name| self.unmet.contains(name.as_str())) {
            return Ok((Verdict::Wa, 0.0));
        }
        // Once a test has brought the least to nothing, the others need not have been run.
        let has_nothing = |test: &str| {
            (self.results)(test).is_some_and(|result| result.verdict.is_failure() && result.points == Some(0.0))
        };
        let is_lost =
            matches!(group.aggregation, Aggregation::Min | Aggregation::AllOrNothing) && group.tests().any(has_nothing);
        let mut members = Vec::new();
        for member in &group.members {
            if let Member::Test(test) | Member::Included { test, .. } = member
                && is_lost
                && !group.accepts_if_any_passes
                && (self.results)(test).is_none_or(|result| result.verdict == Verdict::Ref)
            {
                continue;
            }
            let (verdict, points) = self.member(member)?;
            members.push((verdict, points));
            if verdict != Verdict::Ac && group.stops_at_failure {
                break;
            }
        }
        if group.counts_only_last {
            members.drain(..members.len().saturating_sub(1));
        }
        let each = members.iter().map(|&(_, points)| points);
        let verdict = verdict_of(group, &members);
        let (verdict, points) = match &group.aggregation {
            _ if members.is_empty() => (Verdict::Ref, 0.0),
            Aggregation::Sum => (verdict, each.sum()),
            Aggregation::Min => (verdict, each.fold(f64::INFINITY, f64::min)),
            Aggregation::Max => (verdict, each.fold(f64::NEG_INFINITY, f64::max)),
            Aggregation::Mean => (verdict, each.sum::<f64>() / members.len() as f64),
            Aggregation::AllOrNothing if verdict == Verdict::Ac => (verdict, group.full.unwrap_or(0.0)),
            Aggregation::AllOrNothing => (verdict, 0.0),
            Aggregation::Grader(_) if members.iter().any(|&(verdict, _)| verdict == Verdict::Ref) => {
                (Verdict::Ref, 0.0)
            }
            Aggregation::Grader(arguments) => (self.grader)(arguments, &members)?,
        };
        self.groups.push(GroupPoints { name: group.name.clone(), verdict, points: rounded(points) });
        Ok((verdict, points))
    }
}

fn verdict_of(group: &ScoredGroup, members: &[(Verdict, f64)]) -> Verdict {
    let mut verdicts = members.iter().map(|&(verdict, _)| verdict);
    let has = |wanted: &Verdict| members.iter().any(|(verdict, _)| verdict == wanted);
    let failure = match group.verdict_rule {
        _ if group.accepts_if_any_passes && has(&Verdict::Ac) => None,
        VerdictRule::AlwaysAccept => None,
        VerdictRule::FirstFailure => verdicts.find(|&verdict| verdict != Verdict::Ac),
        VerdictRule::WorstFailure => BY_SEVERITY.into_iter().find(has),
    };
    failure.unwrap_or(Verdict::Ac)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Worth;

    fn group(name: &str, aggregation: Aggregation, tests: &[&str]) -> ScoredGroup {
        let members = tests.iter().map(|&test| Member::Test(test.to_owned())).collect();
        ScoredGroup { name: name.to_owned(), members, aggregation, full: Some(30.0), ..ScoredGroup::default() }
    }

    /// Test `a` passes with 30, `b` gets 10 of 30, `c` crashes, and `d` was not run.
    fn total(groups: Vec<ScoredGroup>) -> Total {
        let root = ScoredGroup { members: groups.into_iter().map(Member::Group).collect(), ..ScoredGroup::default() };
        let tests = ["a", "b", "c", "d"].map(|name| (name.to_owned(), Worth::new(30.0, true))).into();
        let known = [("a", Verdict::Ac, 30.0), ("b", Verdict::Wa, 10.0), ("c", Verdict::Re, 0.0)];
        let results = |name: &str| {
            let &(_, verdict, points) = known.iter().find(|(test, ..)| *test == name)?;
            Some(TestResult { verdict, points: Some(points) })
        };
        let grader = |_: &[String], members: &[(Verdict, f64)]| Ok((Verdict::Ac, members.len() as f64));
        Subtasks { root, tests, ..Subtasks::default() }.total(&results, &grader).unwrap()
    }

    #[test]
    fn each_aggregation_gives_its_points() {
        for (aggregation, points) in [
            (Aggregation::Sum, 40.0),
            (Aggregation::Min, 10.0),
            (Aggregation::Max, 30.0),
            (Aggregation::Mean, 20.0),
            (Aggregation::AllOrNothing, 0.0),
            (Aggregation::Grader(Vec::new()), 2.0),
        ] {
            assert_eq!(total(vec![group("g", aggregation, &["a", "b"])]).points, points);
        }
    }

    #[test]
    fn a_test_that_was_not_run_matters_only_if_the_judge_would_reach_it() {
        let going_on = group("g", Aggregation::Sum, &["a", "c", "d"]);
        let stopping = ScoredGroup { stops_at_failure: true, ..going_on.clone() };
        assert_eq!([going_on, stopping].map(|group| total(vec![group]).is_complete), [false, true]);
    }

    #[test]
    fn requirements_are_transitive_and_included_tests_keep_their_share() {
        let requiring = |name: &str, required: &str| ScoredGroup {
            requires: vec![required.to_owned()],
            ..group(name, Aggregation::AllOrNothing, &["a"])
        };
        let groups =
            vec![requiring("last", "middle"), requiring("middle", "first"), group("first", Aggregation::Min, &["b"])];
        assert_eq!(total(groups).points, 10.0);
        let mut including = group("g", Aggregation::Min, &["a"]);
        including.members.push(Member::Included { test: "b".to_owned(), worth: 60.0 });
        assert_eq!(total(vec![including]).points, 20.0);
    }
}
