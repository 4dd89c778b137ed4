//! The `[groups]` of a puzzle file: their tests, their points and their bounds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::de::DeValue;

use super::samples::{test_of, without_our_own};
use super::toml_file::{TomlFile, Value, elements};
use super::{
    Aggregation, CheckerScale, Content, Demand, Description, GroupBounds, Member, Problem, ScoredGroup, Scoring,
    Subtasks, Test, Worth,
};
use crate::corpus::{Entry, files_below, pair_up};
use crate::error::{Kind, fail};
use crate::puzzle::Case;
use crate::text::{excerpt, suggestion};
use crate::{Error, Result};

const KEYS: [&str; 4] = ["points", "score", "includes", "max"];
const EXAMPLE: &str = "small = 30";
/// Each group with bounds compiles the format again.
const MOST_GROUPS: usize = 200;

/// A group as the file states it.
pub(super) struct Declared {
    name: String,
    points: f64,
    aggregation: Aggregation,
    /// Also those that these include in turn.
    includes: Vec<String>,
    caps: Vec<(String, i64)>,
}

fn number(file: &TomlFile<'_>, value: &Value<'_>) -> Result<f64> {
    let number = match value.get_ref() {
        DeValue::Integer(integer) => {
            i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|whole| whole as f64)
        }
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => None,
    };
    number.filter(|number: &f64| number.is_finite()).ok_or_else(|| file.error(value, "write a number, with no quotes"))
}

fn points(file: &TomlFile<'_>, value: &Value<'_>) -> Result<f64> {
    Some(number(file, value)?)
        .filter(|&points| points >= 0.0)
        .ok_or_else(|| file.error(value, "points cannot be negative"))
}

/// Refuses a key of an inline table that is none of these.
pub(super) fn check_keys(file: &TomlFile<'_>, value: &Value<'_>, known: &[&str]) -> Result<()> {
    let mut entries = value.get_ref().as_table().into_iter().flatten();
    let Some((key, value)) = entries.find(|(key, _)| !known.contains(&key.get_ref().as_ref())) else { return Ok(()) };
    let key = key.get_ref().as_ref();
    let hint = suggestion(key, known.iter().copied());
    Err(file.error(value, format!("unknown key \"{}\" (there are {}){hint}", excerpt(key), known.join(", "))))
}

/// A list of the names of groups.
fn names(file: &TomlFile<'_>, key: &str, value: Option<&Value<'_>>, known: &[&str]) -> Result<Vec<String>> {
    let name = |element: &Value<'_>| match file.string(key, element)? {
        name if known.contains(&name) => Ok(name.to_owned()),
        name => {
            let hint = suggestion(name, known.iter().copied());
            Err(file.error(element, format!("there is no group \"{}\" under [groups]{hint}", excerpt(name))))
        }
    };
    value.map(elements).unwrap_or_default().iter().map(name).collect()
}

fn read_group(file: &TomlFile<'_>, name: &str, value: &Value<'_>, known: &[&str]) -> Result<Declared> {
    if name.is_empty() || name.contains(['/', '\\']) || name.starts_with('.') {
        return Err(file.error(value, "a group is named as its folder is, with no / and no dot at its start"));
    } else if value.get_ref().is_str() {
        return Err(
            file.error(value, format!("give a group's points as in {EXAMPLE}; other keys must stand above [groups]"))
        );
    }
    check_keys(file, value, &KEYS)?;
    let get = |key: &str| value.get_ref().get(key);
    let stated = if value.get_ref().is_table() { get("points") } else { Some(value) };
    let stated = stated.ok_or_else(|| file.error(value, "the group has no points; write { points = 30, ... }"))?;
    let aggregation = match get("score").map(|rule| file.string("score", rule)).transpose()? {
        None | Some("all") => Aggregation::AllOrNothing,
        Some("sum") => Aggregation::Sum,
        Some("min") => Aggregation::Min,
        Some(_) => return Err(file.error(get("score").unwrap_or(value), "score is \"all\", \"sum\" or \"min\"")),
    };
    let mut caps = Vec::new();
    if let Some(bounds) = get("max") {
        let advice = || file.error(bounds, "write variables and whole numbers, as in max = { n = 10 }");
        for (variable, cap) in bounds.get_ref().as_table().ok_or_else(advice)? {
            let exact =
                cap.get_ref().as_integer().and_then(|whole| i64::from_str_radix(whole.as_str(), whole.radix()).ok());
            let whole = Some(number(file, cap)?).filter(|cap| cap.fract() == 0.0).ok_or_else(advice)?;
            caps.push((variable.get_ref().to_string(), exact.unwrap_or(whole as i64)));
        }
    }
    let includes = names(file, "includes", get("includes"), known)?;
    Ok(Declared { name: name.to_owned(), points: points(file, stated)?, aggregation, includes, caps })
}

/// Whether a demand is for the full points, or for less; `None` if it allows both.
pub(super) fn asks_for_all(demand: &Demand, groups: &[Declared]) -> Option<bool> {
    let full: f64 = groups.iter().map(|group| group.points).sum();
    match demand {
        Demand::Points { group, least, most } if group.is_empty() && (*least >= full || *most < full) => {
            Some(*least >= full)
        }
        Demand::Groups(passed) => Some(groups.iter().all(|group| group.points == 0.0 || passed.contains(&group.name))),
        _ => None,
    }
}

/// Reads the table, and gives the problem each group's bounds. It looks only for which folder holds the tests.
pub(super) fn declare(file: &TomlFile<'_>, problem: &mut Problem<'_>) -> Result<Vec<Declared>> {
    let entries = file.entries("groups", EXAMPLE)?;
    if let Some((_, value)) = entries.get(MOST_GROUPS) {
        return Err(file.error(value, format!("past the limit of {MOST_GROUPS} groups")));
    }
    let known: Vec<&str> = entries.iter().map(|&(name, _)| name).collect();
    let mut groups: Vec<Declared> =
        entries.iter().map(|&(name, value)| read_group(file, name, value, &known)).collect::<Result<_>>()?;
    for through in 0..groups.len() {
        let (name, further) = (groups[through].name.clone(), groups[through].includes.clone());
        for group in groups.iter_mut().filter(|group| group.includes.contains(&name)) {
            group.includes.extend(further.iter().cloned());
            group.includes.sort();
            group.includes.dedup();
        }
    }
    for (group, (_, value)) in groups.iter().zip(&entries) {
        if group.includes.contains(&group.name) {
            return Err(file.error(value, "the group includes itself"));
        }
        let bounding = groups.iter().filter(|other| other.name == group.name || other.includes.contains(&group.name));
        let caps = tightest(bounding.flat_map(|other| &other.caps));
        let format = match problem.inputs.stated_format() {
            _ if caps.is_empty() => None,
            Some(format) => Some(
                format.capped(&caps).map_err(|error| file.error(value, error.to_string().replace("--max", "max")))?,
            ),
            None => return Err(file.error(value, "max caps the variables of the key input, which is missing")),
        };
        let folder = tests_folder(file).join(&group.name);
        problem.inputs.group_bounds.push(GroupBounds { group: group.name.clone(), folder, caps, format });
    }
    Ok(groups)
}

/// The least cap of each variable.
fn tightest<'a>(caps: impl Iterator<Item = &'a (String, i64)>) -> Vec<(String, i64)> {
    let mut least = BTreeMap::new();
    for (variable, cap) in caps {
        least.entry(variable.clone()).and_modify(|known: &mut i64| *known = (*known).min(*cap)).or_insert(*cap);
    }
    least.into_iter().collect()
}

fn tests_folder(file: &TomlFile<'_>) -> PathBuf {
    let [usual, other] = ["tests", "test"].map(|name| file.folder.join(name));
    if !usual.is_dir() && other.is_dir() { other } else { usual }
}

/// What an entry of `[expect]` asks of a program's points: a number, or a table.
pub(super) fn demands(file: &TomlFile<'_>, value: &Value<'_>, groups: &[Declared]) -> Result<Vec<Demand>> {
    let is_number = value.get_ref().is_integer() || value.get_ref().is_float();
    let mut demands = Vec::new();
    if let Some(stated) = if is_number { Some(value) } else { value.get_ref().get("points") } {
        let ends = elements(stated).iter().map(|end| points(file, end)).collect::<Result<Vec<_>>>()?;
        let (least, most) = match ends[..] {
            [points] => (points, points),
            [least, most] if least <= most => (least, most),
            _ => return Err(file.error(stated, "write points as one number, or as the least and the most: [20, 40]")),
        };
        demands.push(Demand::Points { group: String::new(), least, most });
    }
    if let Some(stated) = value.get_ref().get("groups") {
        let known: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
        demands.push(Demand::Groups(names(file, "groups", Some(stated), &known)?));
    }
    if !demands.is_empty() && groups.is_empty() {
        return Err(file.error(value, "points are expected, and there is no [groups] to give them"));
    }
    Ok(demands)
}

/// Gives the problem the tests of its groups, after its samples, and their scoring.
pub(super) fn add_tests(file: &TomlFile<'_>, groups: &[Declared], problem: &mut Problem<'_>) -> Result<()> {
    let folder = tests_folder(file);
    let files = if folder.is_dir() { files_below(&folder)? } else { Vec::new() };
    let mut tests: Vec<Test> =
        without_our_own(pair_up(&folder, files), problem).into_iter().map(test_of).collect::<Result<_>>()?;
    let folder_of = |test: &Test| test.name.split_once('/').map_or("", |(folder, _)| folder).to_owned();
    let is_sample = |test: &Test| ["sample", "samples"].contains(&&*folder_of(test));
    let own_samples: Vec<Entry> =
        tests.iter().filter(|test| is_sample(test)).map(Test::entry).collect::<Result<_>>()?;
    let mut names = BTreeMap::<String, Vec<String>>::new();
    tests.iter().for_each(|test| names.entry(folder_of(test)).or_default().push(test.name.clone()));
    let notes = &mut problem.provenance.notes;
    for other in
        names.keys().filter(|name| !name.starts_with("sample") && groups.iter().all(|group| group.name != **name))
    {
        notes.push(format!(
            "the tests in {} are in no group of [groups], and give no points",
            folder.join(other).display()
        ));
    }
    for group in groups.iter().filter(|group| !names.contains_key(&group.name) && group.includes.is_empty()) {
        notes.push(format!(
            "the group {} gives no points until it has tests in {}",
            group.name,
            folder.join(&group.name).display()
        ));
    }
    let sample = |entry: &Entry| {
        Test::new(
            format!("sample/{}", entry.stored.name),
            Content::of(&*entry.input),
            entry.answer.clone().map(Content::of),
        )
    };
    let is_new = |entry: &&Entry| own_samples.iter().all(|own| own.input != entry.input || own.answer != entry.answer);
    let mut others = Vec::from_iter(problem.material.samples.iter().filter(is_new).map(sample));
    for other in others.iter_mut().filter(|other| tests.iter().any(|test| test.name == other.name)) {
        other.name += "-2";
    }
    tests.splice(..0, others);
    problem.material.samples.extend(own_samples);
    tests.into_iter().for_each(|test| problem.material.add_test(test));
    problem.judging.scoring = Some(Scoring::Subtasks(subtasks(groups, &names)));
    Ok(())
}

/// `names` has the tests in each folder.
fn subtasks(groups: &[Declared], names: &BTreeMap<String, Vec<String>>) -> Subtasks {
    let mut subtasks = Subtasks { scale: CheckerScale::ShareUpToOne, ..Subtasks::default() };
    let tests_of = |group: &String| names.get(group).into_iter().flatten().cloned();
    for Declared { name, points, aggregation, includes, .. } in groups {
        let included: Vec<String> = includes.iter().flat_map(tests_of).collect();
        let count = included.len() + tests_of(name).count();
        let worth = if *aggregation == Aggregation::Sum { points / count as f64 } else { *points };
        // Also where only a pass counts, since another group may include the test and want its share.
        subtasks.tests.extend(tests_of(name).map(|test| (test, Worth::new(worth, true))));
        let included = included.into_iter().map(|test| Member::Included { test, worth });
        subtasks.root.members.push(Member::Group(ScoredGroup {
            name: name.clone(),
            members: included.chain(tests_of(name).map(Member::Test)).collect(),
            aggregation: aggregation.clone(),
            full: Some(*points),
            ..ScoredGroup::default()
        }));
    }
    subtasks.work_out_full_points();
    subtasks
}

impl GroupBounds {
    /// Whether this is its folder, or within that. Neither need exist yet.
    pub fn holds(&self, path: &Path) -> bool {
        let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_default();
        whole(path).starts_with(whole(&self.folder))
    }
}

impl Problem<'_> {
    /// Refuses a test that passes the bounds of its group, as an error of kind `InvalidCase`.
    pub(super) fn check_group_bounds(&self, entry: &Entry, case: &Case) -> Result<()> {
        for bounds in &self.inputs.group_bounds {
            let Some(format) = &bounds.format else { continue };
            let is_named = entry.stored.name.split_once('/').is_some_and(|(folder, _)| folder == bounds.group);
            if (is_named || bounds.holds(Path::new(entry.file())))
                && let Err(error) = format.parse(&case.text())
            {
                let cause = format!("it passes the bounds of the group {} ({})", bounds.group, error.cause());
                return Err(Error::of_kind(Kind::InvalidCase, cause));
            }
        }
        Ok(())
    }

    /// Subtasks know their tests by name, so they are dropped for a batch of any other cases, whose names may be the same.
    /// `corpus` is `None` for generated ones. Says whether there were any to drop.
    pub fn drop_subtasks_unless_on_own_tests(&mut self, corpus: Option<&Path>) -> bool {
        let groups_folder = self.inputs.group_bounds.first().and_then(|bounds| bounds.folder.parent());
        let real = |path: &Path| path.canonicalize().ok();
        let mut own = self.own_corpus().into_iter().chain(groups_folder).filter_map(real);
        let is_own = corpus.and_then(real).is_some_and(|corpus| own.any(|own| own == corpus));
        !is_own && self.judging.scoring.take_if(|scoring| scoring.subtasks().is_some()).is_some()
    }

    /// Makes new cases keep to the bounds of this group, as well as to the user's `caps`.
    pub fn keep_to_group(&mut self, group: &str, user_caps: &[(String, i64)]) -> Result<()> {
        let all = &self.inputs.group_bounds;
        let Some(bounds) = all.iter().find(|bounds| bounds.group == group) else {
            let hint = suggestion(group, all.iter().map(|bounds| bounds.group.as_str()));
            fail!("{} has no group \"{}\" under [groups]{hint}", self.name, excerpt(group));
        };
        if let Description::Stated { format, caps, capped } = &mut self.inputs.description {
            *caps = tightest(bounds.caps.iter().chain(user_caps));
            *capped = if caps.is_empty() { None } else { Some(format.capped(caps)?) };
        }
        Ok(())
    }
}
