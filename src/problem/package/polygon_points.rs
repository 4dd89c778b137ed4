//! The points of a Polygon package's tests and groups.

use std::collections::BTreeMap;

use roxmltree::Node;

use crate::problem::{Aggregation, CheckerScale, Member, ScoredGroup, Subtasks, Worth};
use crate::text::excerpt;
use crate::{Error, Result};

/// As reports call a test.
pub(super) fn test_name(group: &str, number: usize) -> String {
    if group.is_empty() { number.to_string() } else { format!("{group}/{number}") }
}

pub(super) fn named<'a, 't>(node: Node<'a, 't>, name: &'static str) -> impl Iterator<Item = Node<'a, 't>> {
    node.descendants().filter(move |node| node.has_tag_name(name))
}

fn points(node: Node<'_, '_>) -> Result<Option<f64>> {
    let Some(text) = node.attribute("points") else { return Ok(None) };
    let points = text.trim().parse().ok().filter(|points: &f64| points.is_finite() && *points >= 0.0);
    let line = || node.document().text_pos_at(node.range().start).row;
    points
        .map(Some)
        .ok_or_else(|| Error::new(format!("line {}: points=\"{}\" is no number of points", line(), excerpt(text))))
}

/// `None` if nothing in the test `set` has points.
pub(super) fn read(set: Node<'_, '_>) -> Result<Option<Subtasks>> {
    if !set.descendants().any(|node| node.has_attribute("points")) {
        return Ok(None);
    }
    let is_percent = set.ancestors().any(|node| node.attribute("treat-points-from-checker-as-percent") == Some("true"));
    let scale = if is_percent { CheckerScale::Percent } else { CheckerScale::Points };
    let mut subtasks = Subtasks { scale, ..Subtasks::default() };
    // Each group's first test, by which they are ordered, and all its tests with their points.
    let mut groups = BTreeMap::<&str, (usize, Vec<(String, f64)>)>::new();
    for (test, number) in named(set, "test").zip(1..) {
        let group = test.attribute("group").unwrap_or_default();
        groups
            .entry(group)
            .or_insert((number, Vec::new()))
            .1
            .push((test_name(group, number), points(test)?.unwrap_or(0.0)));
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (first, _))| *first);
    let stated: BTreeMap<&str, Node<'_, '_>> =
        named(set, "group").filter_map(|node| Some((node.attribute("name")?, node))).collect();
    for (name, (_, tests)) in groups {
        let node = stated.get(name).copied();
        let is_complete = node.is_some_and(|node| node.attribute("points-policy") == Some("complete-group"));
        let sum: f64 = tests.iter().map(|(_, points)| points).sum();
        let full = if is_complete { node.map(points).transpose()?.flatten().unwrap_or(sum) } else { sum };
        let members = tests.iter().map(|(test, _)| Member::Test(test.clone())).collect();
        // A checker's points are no share of a whole group's.
        let takes_credit = !is_complete || is_percent;
        let worths =
            tests.into_iter().map(|(test, own)| (test, Worth::new(if is_complete { full } else { own }, takes_credit)));
        subtasks.tests.extend(worths);
        let dependencies = node.into_iter().flat_map(|node| named(node, "dependency"));
        let group = ScoredGroup {
            name: name.to_owned(),
            members,
            aggregation: match (is_complete, takes_credit) {
                (false, _) => Aggregation::Sum,
                (true, true) => Aggregation::Min,
                (true, false) => Aggregation::AllOrNothing,
            },
            full: Some(full),
            requires: dependencies.filter_map(|node| node.attribute("group")).map(str::to_owned).collect(),
            ..ScoredGroup::default()
        };
        subtasks.root.members.extend(if name.is_empty() { group.members } else { vec![Member::Group(group)] });
    }
    subtasks.work_out_full_points();
    Ok(Some(subtasks))
}
