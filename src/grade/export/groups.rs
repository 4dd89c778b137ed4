//! Lays a problem's subtasks out as the groups of a Kattis package, with the settings that give the same points.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::{Version, plain_name, unused_name};
use crate::corpus::Item;
use crate::error::fail;
use crate::problem::{Aggregation, Member, Problem, ScoredGroup, Subtasks, VerdictRule, Worth};
use crate::{Error, Result};

/// The group of the tests that are in none.
const OTHER: &str = "other";

/// One folder under `data/`.
pub(super) struct Folder<'a> {
    pub path: String,
    pub settings: Map<String, Value>,
    /// Each with its name in the folder.
    pub tests: Vec<(String, &'a Item, Worth)>,
}

struct Layout<'p, 'a> {
    subtasks: &'p Subtasks,
    version: Version,
    items: FxHashMap<String, &'a Item>,
    folders: Vec<Folder<'a>>,
}

/// Fails if this version of the format cannot give the same points.
pub(super) fn lay_out<'a>(
    problem: &Problem<'_>,
    subtasks: &Subtasks,
    items: &'a [Item],
    version: Version,
) -> Result<Vec<Folder<'a>>> {
    let root = as_kattis(problem, subtasks, items);
    let items = items.iter().map(|item| (item.label.to_string(), item)).collect();
    let mut layout = Layout { subtasks, version, items, folders: Vec::new() };
    layout.add(&root, String::new(), &root)?;
    Ok(layout.folders)
}

/// The same groups below `secret`, beside a group of samples. Tests that are in no group stay, and give nothing.
fn as_kattis(problem: &Problem<'_>, subtasks: &Subtasks, items: &[Item]) -> ScoredGroup {
    let is_kattis =
        subtasks.root.subgroups().any(|group| group.name == "secret") && problem.inputs.group_bounds.is_empty();
    if is_kattis {
        return subtasks.root.clone();
    }
    let is_sample = |item: &&Item| problem.interactor().is_none() && problem.is_sample(item);
    let name = |item: &Item| item.label.to_string();
    let worthless = |name: &str, tests: Vec<String>| ScoredGroup {
        name: name.to_owned(),
        members: tests.into_iter().map(|test| Member::Included { test, worth: 0.0 }).collect(),
        aggregation: Aggregation::AllOrNothing,
        full: Some(0.0),
        ..ScoredGroup::default()
    };
    let mut samples: Vec<String> = items.iter().filter(is_sample).map(name).collect();
    if samples.is_empty() && problem.interactor().is_none() {
        samples.extend(items.iter().min_by_key(|item| item.case.bytes().len()).map(name));
    }
    let mut secret = ScoredGroup { name: "secret".to_owned(), ..subtasks.root.clone() };
    let ungrouped: Vec<String> = items
        .iter()
        .filter(|item| !is_sample(item))
        .map(name)
        .filter(|name| !subtasks.tests.contains_key(name))
        .collect();
    if secret.subgroups().next().is_some() {
        let own: Vec<Member> = secret.members.extract_if(.., |member| !matches!(member, Member::Group(_))).collect();
        let full = own.iter().filter_map(|member| worth_of(subtasks, member)).map(|(_, worth)| worth.passed).sum();
        let other = ScoredGroup { name: OTHER.to_owned(), members: own, full: Some(full), ..ScoredGroup::default() };
        let others = [other, worthless(OTHER, ungrouped)].into_iter().filter(|group| !group.members.is_empty());
        secret.members.extend(others.map(Member::Group));
    }
    let groups = [worthless("sample", samples), secret].into_iter().filter(|group| !group.members.is_empty());
    ScoredGroup { members: groups.map(Member::Group).collect(), full: subtasks.root.full, ..ScoredGroup::default() }
}

fn worth_of<'m>(subtasks: &Subtasks, member: &'m Member) -> Option<(&'m str, Worth)> {
    match member {
        Member::Test(test) => Some((test, *subtasks.tests.get(test)?)),
        Member::Included { test, worth } => Some((test, Worth::new(*worth, true))),
        Member::Group(_) => None,
    }
}

/// The tests of the groups that this one requires, directly or not.
fn required_tests<'g>(group: &'g ScoredGroup, root: &'g ScoredGroup) -> Vec<&'g str> {
    let all = root.tree();
    let mut names: Vec<&String> = group.requires.iter().collect();
    let mut tests = Vec::new();
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        for required in all.iter().filter(|other| other.name == *name).flat_map(|other| other.tree()) {
            tests.extend(required.tests());
            let further: Vec<&String> = required.requires.iter().filter(|name| !names.contains(name)).collect();
            names.extend(further);
        }
        next += 1;
    }
    tests
}

fn folder_name(group: &ScoredGroup) -> String {
    plain_name(group.name.rsplit('/').next().unwrap_or_default())
}

impl<'a> Layout<'_, 'a> {
    fn refusal(&self, group: &ScoredGroup, what: &str) -> Error {
        let (this, other) = if self.version == Version::Legacy { ("legacy", "2025-09") } else { ("2025-09", "legacy") };
        let name = if group.name.is_empty() { "data" } else { &group.name };
        Error::new(format!(
            "the group {name} {what}, which the {this} format cannot state; try --package-format {other}"
        ))
    }

    fn add(&mut self, group: &ScoredGroup, path: String, root: &ScoredGroup) -> Result<()> {
        let is_whole = group.aggregation == Aggregation::AllOrNothing;
        let whole = Worth::new(group.full.unwrap_or(0.0), false);
        let own = group.members.iter().filter_map(|member| worth_of(self.subtasks, member));
        let mut members: Vec<(&str, Worth)> =
            own.map(|(test, worth)| (test, if is_whole { whole } else { worth })).collect();
        // Where the least counts, a copy of a required test does what the requirement does.
        let copies_required = (is_whole || group.aggregation == Aggregation::Min) && !members.is_empty();
        if copies_required {
            let worth = members[0].1;
            members.extend(required_tests(group, root).into_iter().map(|test| (test, worth)));
        }
        let mut tests: Vec<(String, &'a Item, Worth)> = Vec::new();
        for (test, worth) in members {
            let Some(&item) = self.items.get(test) else {
                fail!("the test {test} of the group {} is missing", group.name)
            };
            let name = test.strip_prefix(&format!("{}/", group.name)).unwrap_or(test);
            let name = plain_name(&name.replace('/', "-"));
            let is_taken = |name: &str| {
                ["testdata", "test_group"].contains(&name)
                    || tests.iter().any(|(known, ..)| known.eq_ignore_ascii_case(name))
            };
            tests.push((unused_name(&name, is_taken), item, worth));
        }
        let requires = if copies_required { &[] } else { &group.requires[..] };
        let is_even = tests.iter().all(|(.., worth)| *worth == tests[0].2);
        let settings = match self.version {
            Version::Legacy if !requires.is_empty() => {
                return Err(self.refusal(group, "adds up its tests and depends on another"));
            }
            Version::Legacy => self.legacy_settings(group, tests.first().map_or(whole, |(.., worth)| *worth))?,
            Version::Of2025 if !is_even => return Err(self.refusal(group, "has tests of different worth")),
            Version::Of2025 => self.settings(group, &path, requires, &tests)?,
        };
        if !is_even {
            // The legacy format has one score for all the tests of a folder.
            for (name, item, worth) in std::mem::take(&mut tests) {
                let settings =
                    self.legacy_settings(&ScoredGroup { full: Some(worth.passed), ..ScoredGroup::default() }, worth)?;
                self.folders.push(Folder {
                    path: format!("{path}/{name}"),
                    settings,
                    tests: vec![(name, item, worth)],
                });
            }
        }
        if self.version == Version::Legacy && copies_required {
            // A copy keeps the validator's flags of its own group, and the legacy format has one set for a folder.
            let own_flags = tests.first().map(|(_, item, _)| item.case.flags());
            let copies = Vec::from_iter(tests.extract_if(.., |(_, item, _)| Some(item.case.flags()) != own_flags));
            for (number, alike) in (1..).zip(copies.chunk_by(|one, next| one.1.case.flags() == next.1.case.flags())) {
                let path = format!("{path}/required{number}");
                self.folders.push(Folder { path, settings: settings.clone(), tests: alike.to_vec() });
            }
        }
        self.folders.push(Folder { path: path.clone(), settings, tests });
        for subgroup in group.subgroups() {
            let below = format!("{path}/{}", folder_name(subgroup));
            let is_taken = |path: &str| self.folders.iter().any(|folder| folder.path.eq_ignore_ascii_case(path));
            self.add(subgroup, unused_name(below.trim_start_matches('/'), is_taken), root)?;
        }
        Ok(())
    }

    /// Every key, so that nothing is inherited.
    fn legacy_settings(&self, group: &ScoredGroup, worth: Worth) -> Result<Map<String, Value>> {
        let is_stated = self.subtasks.states_verdict_rules;
        let is_root = group.name.is_empty() && group.subgroups().next().is_some();
        let mut flags = vec![match group.verdict_rule {
            VerdictRule::FirstFailure => "first_error",
            VerdictRule::WorstFailure => "worst_error",
            VerdictRule::AlwaysAccept => "always_accept",
        }];
        flags.push(match &group.aggregation {
            Aggregation::AllOrNothing if group.subgroups().next().is_some() => {
                return Err(self.refusal(group, "must pass whole and has groups"));
            }
            Aggregation::Min | Aggregation::AllOrNothing => "min",
            Aggregation::Sum | Aggregation::Grader(_) => "sum",
            Aggregation::Max => "max",
            Aggregation::Mean => "avg",
        });
        // A legacy judge gives points only to what it accepts.
        let needs_any = !is_stated && !is_root && group.aggregation == Aggregation::Sum;
        flags.extend((group.accepts_if_any_passes || needs_any).then_some("accept_if_any_accepted"));
        flags.extend((group.counts_only_last || (!is_stated && is_root)).then_some("ignore_sample"));
        let (grading, flags) = match &group.aggregation {
            Aggregation::Grader(arguments) => ("custom", arguments.join(" ")),
            _ => ("default", flags.join(" ")),
        };
        let stops = group.stops_at_failure || group.aggregation == Aggregation::AllOrNothing;
        let range = match group.full {
            Some(full) if self.subtasks.prefers_fewer => format!("{full} +inf"),
            Some(full) => format!("{} {full}", full.min(0.0)),
            None => "-inf +inf".to_owned(),
        };
        let settings = json!({
            "on_reject": if stops { "break" } else { "continue" },
            "grading": grading,
            "grader_flags": flags,
            "accept_score": worth.passed,
            "reject_score": worth.failed,
            "range": range,
        });
        Ok(settings.as_object().cloned().unwrap_or_default())
    }

    fn settings(
        &self,
        group: &ScoredGroup,
        path: &str,
        requires: &[String],
        tests: &[(String, &Item, Worth)],
    ) -> Result<Map<String, Value>> {
        let has_points = tests.iter().any(|(.., worth)| worth.passed != 0.0);
        let obstacle = match (path, &group.aggregation) {
            ("", _) if self.subtasks.prefers_fewer => Some("prefers fewer points"),
            ("", Aggregation::Sum) => None,
            ("sample", _) if has_points && !self.subtasks.root.counts_only_last => Some("gives points"),
            ("sample", _) => None,
            (_, Aggregation::Max | Aggregation::Mean | Aggregation::Grader(_)) | ("", _) => {
                Some("has its own way to add points up")
            }
            (_, Aggregation::Sum) if group.stops_at_failure && group.members.len() > 1 => {
                Some("adds up only until the first failure")
            }
            _ if path.matches('/').count() > 1 => Some("lies within another"),
            _ if !tests.is_empty() && group.subgroups().next().is_some() => Some("holds both tests and groups"),
            _ if tests.iter().any(|(.., worth)| worth.failed != 0.0) => Some("gives points for a failure"),
            _ if group.full.is_some_and(|full| full.fract() != 0.0) => Some("is worth a fraction"),
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            return Err(self.refusal(group, obstacle));
        }
        let mut settings = Map::new();
        if path.starts_with("secret") {
            let aggregation = match group.aggregation {
                Aggregation::AllOrNothing => "pass-fail",
                Aggregation::Min => "min",
                _ => "sum",
            };
            settings.insert("max_score".to_owned(), group.full.map_or("unbounded".into(), |full| (full as u64).into()));
            settings.insert("score_aggregation".to_owned(), aggregation.into());
        }
        if !requires.is_empty() {
            let required = |name: &String| match self.subtasks.group(name) {
                _ if name == "sample" => Ok(name.clone()),
                Some(other)
                    if other.aggregation == Aggregation::AllOrNothing && folder_name(other) < folder_name(group) =>
                {
                    Ok(format!("secret/{}", folder_name(other)))
                }
                _ => fail!(
                    "the group {} depends on {name}, which a package allows only if that comes earlier and must pass whole",
                    group.name
                ),
            };
            settings
                .insert("require_pass".to_owned(), requires.iter().map(required).collect::<Result<Vec<_>>>()?.into());
        }
        Ok(settings)
    }
}
