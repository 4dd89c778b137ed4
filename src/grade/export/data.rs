//! Lays out the tests under their own names, with the flags of those that have their own.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::groups::lay_out;
use super::{File, Version, plain_name, unused_name};
use crate::Result;
use crate::corpus::Item;
use crate::error::fail;
use crate::problem::{Checker, Problem, Worth};

/// A test of one of these names would share its settings with its group.
const RESERVED_NAMES: [&str; 2] = ["testdata", "test_group"];

/// These say whether a test is a sample, and are no part of its name.
const TOP_FOLDERS: [&str; 4] = ["secret/", "sample/", "tests/", "samples/"];

/// The flags that the judge must pass for one test.
#[derive(Default, PartialEq)]
pub(super) struct TestFlags {
    /// By the name of each exported validator.
    pub input: BTreeMap<String, Vec<String>>,
    pub output: Vec<String>,
}

/// Each test with its path from `data/`, without an extension. A sample may stand twice, as the only secret test.
fn places<'a>(problem: &Problem<'_>, items: &'a [Item]) -> Vec<(String, &'a Item)> {
    let has_samples = items.iter().any(|item| problem.is_sample(item));
    let shortest = (0..items.len()).min_by_key(|&at| items[at].case.bytes().len());
    let is_kattis_named = items.iter().all(|item| item.label.to_string().starts_with("secret/"));
    let stand_in = if has_samples || is_kattis_named || items.len() == 1 { None } else { shortest };
    // The samples of an interactive problem are dialogues, which only its author can choose.
    let is_sample = |&(at, item): &(usize, &Item)| {
        problem.interactor().is_none() && (problem.is_sample(item) || stand_in == Some(at))
    };
    let (samples, mut secrets): (Vec<_>, Vec<_>) = items.iter().enumerate().partition(is_sample);
    if secrets.is_empty() {
        secrets.clone_from(&samples);
    }
    let mut taken = BTreeSet::new();
    let mut places = Vec::new();
    for (top, items) in [("sample", samples), ("secret", secrets)] {
        for (_, item) in items {
            let label = item.label.to_string();
            let name = TOP_FOLDERS.iter().find_map(|top| label.strip_prefix(top)).unwrap_or(&label);
            let name = name.strip_suffix(".in").unwrap_or(name);
            // Samples may have no groups.
            let separator = if top == "sample" { "-" } else { "/" };
            let name = Vec::from_iter(name.split('/').map(plain_name)).join(separator);
            let is_taken = |place: &str| {
                taken.contains(&place.to_lowercase())
                    || RESERVED_NAMES.iter().any(|name| place.ends_with(&format!("/{name}")))
            };
            let place = unused_name(&format!("{top}/{name}"), is_taken);
            taken.insert(place.to_lowercase());
            places.push((place, item));
        }
    }
    places
}

pub(super) fn files<'a>(
    problem: &Problem<'_>,
    items: &'a [Item],
    version: Version,
    flags_of: impl Fn(&Item, Option<Worth>) -> TestFlags,
) -> Result<Vec<File<'a>>> {
    // The tools want a last line break, but only a comparison that ignores it lets us add one.
    let may_end_line = matches!(&problem.judging.checker, Checker::Compare(comparison) if comparison.value.ignores_layout())
        && items.iter().all(|item| item.case.flags().is_none());
    let groups = problem.subtasks().map(|subtasks| lay_out(problem, subtasks, items, version)).transpose()?;
    let places: Vec<(String, &Item, Option<Worth>)> = match &groups {
        Some(groups) => {
            let tests = groups.iter().flat_map(|folder| folder.tests.iter().map(move |test| (folder, test)));
            tests
                .map(|(folder, (name, item, worth))| (format!("{}/{name}", folder.path), *item, Some(*worth)))
                .collect()
        }
        None => places(problem, items).into_iter().map(|(place, item)| (place, item, None)).collect(),
    };
    let mut files = Vec::new();
    let mut folders = BTreeMap::<String, Vec<(String, TestFlags)>>::new();
    for (place, item, worth) in places {
        let mut answer = item.answer.as_ref().map_or(Cow::Borrowed(&[][..]), |answer| answer.to_bytes());
        if may_end_line && answer.last().is_some_and(|&last| last != b'\n') {
            answer.to_mut().push(b'\n');
        }
        files.push(File::new(format!("data/{place}.in"), item.case.bytes()));
        files.push(File::new(format!("data/{place}.ans"), answer));
        let folder = place.rsplit_once('/').map_or("", |(folder, _)| folder);
        folders.entry(folder.to_owned()).or_default().push((place.clone(), flags_of(item, worth)));
    }
    files.extend(flag_files(&folders, version)?);
    let name = if version == Version::Legacy { "testdata.yaml" } else { "test_group.yaml" };
    for folder in groups.into_iter().flatten().filter(|folder| !folder.settings.is_empty()) {
        let path = format!("data/{}/{name}", folder.path).replace("//", "/");
        match files.iter_mut().find(|file| file.path == path) {
            Some(file) => file.bytes.to_mut().extend(yaml(folder.settings)),
            None => files.push(File::new(path, yaml(folder.settings))),
        }
    }
    Ok(files)
}

/// The settings that give each test of these folders its flags.
fn flag_files(folders: &BTreeMap<String, Vec<(String, TestFlags)>>, version: Version) -> Result<Vec<File<'static>>> {
    let mut files = Vec::new();
    let all = Vec::from_iter(folders.values().flatten());
    if all.iter().all(|(_, flags)| *flags == TestFlags::default()) {
        return Ok(files);
    }
    if version == Version::Legacy {
        for (folder, tests) in folders {
            files.push(File::new(format!("data/{folder}/testdata.yaml"), legacy_settings(folder, tests)?));
        }
    } else if all.iter().all(|(_, flags)| *flags == all[0].1) {
        let tops = BTreeSet::from_iter(folders.keys().filter_map(|folder| folder.split('/').next()));
        files.extend(tops.iter().map(|top| File::new(format!("data/{top}/test_group.yaml"), settings(&all[0].1))));
    } else {
        let flagged = all.iter().filter(|(_, flags)| *flags != TestFlags::default());
        files.extend(flagged.map(|(place, flags)| File::new(format!("data/{place}.yaml"), settings(flags))));
    }
    Ok(files)
}

/// YAML, as which JSON's values will do.
fn yaml(settings: Map<String, Value>) -> Vec<u8> {
    String::from_iter(settings.iter().map(|(key, value)| format!("{key}: {value}\n"))).into()
}

fn settings(flags: &TestFlags) -> Vec<u8> {
    let mut settings = Map::new();
    if !flags.input.is_empty() {
        settings.insert("input_validator_args".to_owned(), json!(flags.input));
    }
    if !flags.output.is_empty() {
        settings.insert("output_validator_args".to_owned(), json!(flags.output));
    }
    yaml(settings)
}

/// The legacy format has one text of flags for a whole folder, and for all its input validators.
fn legacy_settings(folder: &str, tests: &[(String, TestFlags)]) -> Result<Vec<u8>> {
    let flags = &tests[0].1;
    let input = flags.input.values().next().cloned().unwrap_or_default();
    let is_word = |word: &String| !word.is_empty() && !word.contains(char::is_whitespace);
    if tests.iter().any(|(_, other)| other != flags)
        || flags.input.values().any(|other| *other != input)
        || !input.iter().chain(&flags.output).all(is_word)
    {
        fail!("the tests in {folder} have flags that the legacy format cannot state; use --package-format 2025-09");
    }
    let texts = [("input_validator_flags", &input), ("output_validator_flags", &flags.output)];
    Ok(yaml(texts.into_iter().map(|(key, words)| (key.to_owned(), words.join(" ").into())).collect()))
}
