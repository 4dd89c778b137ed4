//! The points of a Kattis package's groups, by the rules of its version.

use std::collections::BTreeMap;

use serde_json::Value;

use super::metadata::Metadata;
use crate::error::fail;
use crate::problem::package::yaml;
use crate::problem::{Aggregation, Member, ScoredGroup, Subtasks, VerdictRule, Worth};
use crate::text::excerpt;
use crate::{Error, Result};

/// What `secret` is worth unless it says otherwise, since 2023-07.
const USUAL_POINTS: f64 = 100.0;

struct Reader<'a> {
    metadata: &'a Metadata,
    /// Of each group that has a file of them, by its name.
    settings: &'a BTreeMap<String, Value>,
    tests: BTreeMap<String, Worth>,
    faults: Vec<String>,
}

/// `tests` are in the order in which the judge takes them. Also gives what that judge refuses.
pub(super) fn read(
    metadata: &Metadata,
    settings: &BTreeMap<String, Value>,
    tests: &[&str],
) -> Result<(Subtasks, Vec<String>)> {
    let mut reader = Reader { metadata, settings, tests: BTreeMap::new(), faults: Vec::new() };
    let root = if metadata.is_legacy() { reader.legacy_group("", tests)? } else { reader.root(tests)? };
    let prefers_fewer = metadata.document["grading"]["objective"] == "min";
    let mut subtasks = Subtasks {
        root,
        tests: reader.tests,
        prefers_fewer,
        states_verdict_rules: metadata.is_legacy(),
        ..Subtasks::default()
    };
    let is_bounded = if metadata.is_legacy() {
        !metadata.is("score")
    } else {
        subtasks.group("secret").is_some_and(|secret| secret.full.is_some())
    };
    if is_bounded {
        subtasks.work_out_full_points();
    }
    Ok((subtasks, reader.faults))
}

/// The name of the folder just below `group` that holds this test, unless the group holds it itself.
fn subfolder<'t>(group: &str, test: &'t str) -> Option<&'t str> {
    let start = if group.is_empty() { 0 } else { group.len() + 1 };
    Some(&test[..start + test.get(start..)?.find('/')?])
}

/// Runs of tests that share such a folder, and single tests that have none.
fn parts<'a, 't>(group: &str, tests: &'a [&'t str]) -> Vec<(Option<&'t str>, &'a [&'t str])> {
    let share_one =
        |one: &&str, other: &&str| subfolder(group, one).is_some() && subfolder(group, one) == subfolder(group, other);
    tests.chunk_by(share_one).map(|tests| (subfolder(group, tests[0]), tests)).collect()
}

fn number(key: &str, value: &Value) -> Result<f64> {
    let text = value.as_str().unwrap_or("a list or a map");
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| Error::new(format!("{key} must be a number, and is \"{}\"", excerpt(text))))
}

fn in_group(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("the settings of data/{name}"))
}

impl Reader<'_> {
    fn own(&self, group: &str, key: &str) -> Option<&Value> {
        self.settings.get(group)?.get(key)
    }

    /// `problem.yaml` overrules all groups, and each group those above it.
    fn inherited(&self, mut group: &str, key: &str) -> Option<&Value> {
        let mut found = self.metadata.document["grading"].get(key).or(self.own(group, key));
        while found.is_none() && !group.is_empty() {
            group = group.rsplit_once('/').map_or("", |(parent, _)| parent);
            found = self.own(group, key);
        }
        found
    }

    fn legacy_group(&mut self, name: &str, tests: &[&str]) -> Result<ScoredGroup> {
        let text = |key| self.inherited(name, key).and_then(Value::as_str).unwrap_or_default();
        let score = |key, usual| {
            self.inherited(name, key).map_or(Ok(usual), |value| number(key, value)).map_err(in_group(name))
        };
        let worth =
            Worth { passed: score("accept_score", 1.0)?, failed: score("reject_score", 0.0)?, takes_credit: true };
        let flags = self.inherited(name, "grader_flags").map(yaml::words).unwrap_or_default();
        let mut group = ScoredGroup {
            name: name.to_owned(),
            stops_at_failure: !matches!(text("on_reject"), "continue" | "grade"),
            verdict_rule: VerdictRule::WorstFailure,
            ..ScoredGroup::default()
        };
        if text("grading") == "custom" {
            group.aggregation = Aggregation::Grader(flags);
        } else {
            flags.iter().for_each(|flag| apply_grader_flag(flag, &mut group));
        }
        // A range that is only inherited says little of this group.
        let range = if name.is_empty() { self.inherited(name, "range") } else { self.own(name, "range") };
        let best = usize::from(self.metadata.document["grading"]["objective"] != "min");
        let best = range.map(yaml::words).and_then(|ends| ends.get(best)?.parse::<f64>().ok());
        group.full = best.filter(|best| best.is_finite());
        group.stated_full = group.full;
        for (folder, tests) in parts(name, tests) {
            group.members.push(match folder {
                Some(folder) => Member::Group(self.legacy_group(folder, tests)?),
                None => self.test(tests[0], worth),
            });
        }
        Ok(group)
    }

    fn test(&mut self, name: &str, worth: Worth) -> Member {
        self.tests.insert(name.to_owned(), worth);
        Member::Test(name.to_owned())
    }

    fn root(&mut self, tests: &[&str]) -> Result<ScoredGroup> {
        let mut root = ScoredGroup::default();
        for (folder, tests) in parts("", tests) {
            root.members.push(Member::Group(self.later_group(folder.unwrap_or_default(), tests)?));
        }
        let groups = root.tree();
        for group in &groups {
            for required in group.requires.iter().filter(|&required| groups.iter().all(|known| known.name != *required))
            {
                self.faults.push(format!("{} must pass {}, which is no group", group.name, excerpt(required)));
            }
            let Some(full) = group.full.filter(|_| group.aggregation == Aggregation::Sum) else { continue };
            match group.subgroups().map(|subgroup| subgroup.full).sum::<Option<f64>>() {
                None => self.faults.push(format!("each group of {} needs a max_score", group.name)),
                Some(sum) if sum > full => {
                    self.faults.push(format!("the groups of {} give {sum}, past its max_score of {full}", group.name))
                }
                Some(_) => {}
            }
        }
        Ok(root)
    }

    /// The drafts of 2023-07 had these keys under `scoring`.
    fn later_setting(&self, group: &str, key: &str, draft_key: &str) -> Option<&Value> {
        self.own(group, key).or_else(|| self.own(group, "scoring")?.get(draft_key))
    }

    fn later_group(&mut self, name: &str, tests: &[&str]) -> Result<ScoredGroup> {
        let is_secret = name == "secret";
        let full = match self.later_setting(name, "max_score", "score") {
            _ if name == "sample" => Some(0.0),
            None => is_secret.then_some(USUAL_POINTS),
            Some(value) if value == "unbounded" => None,
            Some(value) => Some(number("max_score", value).map_err(in_group(name))?),
        };
        let aggregation = match self.later_setting(name, "score_aggregation", "aggregation").and_then(Value::as_str) {
            None if is_secret => Aggregation::Sum,
            None | Some("pass-fail") => Aggregation::AllOrNothing,
            Some("sum") => Aggregation::Sum,
            Some("min") => Aggregation::Min,
            Some(other) => fail!(
                "the settings of data/{name}: score_aggregation is \"{}\"; it may be pass-fail, sum or min",
                excerpt(other)
            ),
        };
        let whole_name = |required: String| {
            if required == "sample" || required.starts_with("secret") { required } else { format!("secret/{required}") }
        };
        let requires = self.later_setting(name, "require_pass", "require_pass").map(yaml::words).unwrap_or_default();
        let shares = if aggregation == Aggregation::Sum { tests.len() as f64 } else { 1.0 };
        let worth = Worth::new(full.unwrap_or(0.0) / shares, aggregation != Aggregation::AllOrNothing);
        let mut members = Vec::new();
        for (folder, tests) in parts(name, tests) {
            // A folder with no settings of its own only keeps tests in order.
            match folder.filter(|&folder| name != "sample" && self.settings.contains_key(folder)) {
                Some(folder) => members.push(Member::Group(self.later_group(folder, tests)?)),
                None => members.extend(tests.iter().map(|test| self.test(test, worth))),
            }
        }
        let requires = requires.into_iter().map(whole_name).collect();
        Ok(ScoredGroup { name: name.to_owned(), members, aggregation, full, requires, ..ScoredGroup::default() })
    }
}

/// As the default grader reads its flags: the last of a kind counts, and one that it does not know is passed over.
fn apply_grader_flag(flag: &str, group: &mut ScoredGroup) {
    match flag {
        "sum" => group.aggregation = Aggregation::Sum,
        "avg" => group.aggregation = Aggregation::Mean,
        "min" => group.aggregation = Aggregation::Min,
        "max" => group.aggregation = Aggregation::Max,
        "worst_error" | "no_errors" => group.verdict_rule = VerdictRule::WorstFailure,
        "first_error" => group.verdict_rule = VerdictRule::FirstFailure,
        "always_accept" => group.verdict_rule = VerdictRule::AlwaysAccept,
        "ignore_sample" => group.counts_only_last = true,
        "accept_if_any_accepted" => group.accepts_if_any_passes = true,
        _ => {}
    }
}
