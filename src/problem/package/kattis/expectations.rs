//! The verdicts that a solution's folder, `submissions.yaml` and a tag in its source ask of it.

use regex::Regex;
use serde_json::Value;

use super::keys::Version;
use crate::error::fail;
use crate::problem::package::budget::Budget;
use crate::problem::package::yaml;
use crate::problem::{Bound, Demand, Expectation, Rule};
use crate::text::{excerpt, suggestion};
use crate::{Error, Result, Verdict};

const VERDICTS: [(&str, &[Verdict]); 4] = [
    ("AC", &[Verdict::Ac]),
    ("WA", &[Verdict::Wa]),
    ("TLE", &[Verdict::Tle]),
    ("RTE", &[Verdict::Re, Verdict::Mle, Verdict::Ole]),
];
const ANY: &str = "AC WA TLE RTE";

struct Folder {
    name: &'static str,
    /// Of some test.
    required: &'static str,
    /// Of every test.
    permitted: &'static str,
    permitted_in_legacy: &'static str,
}

/// DOMjudge lets no tag overrule the first four.
const FOLDERS: [Folder; 7] = [
    Folder { name: "accepted", required: ANY, permitted: "AC", permitted_in_legacy: "AC" },
    Folder { name: "wrong_answer", required: "WA", permitted: "AC WA", permitted_in_legacy: "AC WA" },
    Folder { name: "time_limit_exceeded", required: "TLE", permitted: "AC TLE", permitted_in_legacy: "AC TLE WA" },
    Folder { name: "run_time_error", required: "RTE", permitted: "AC RTE", permitted_in_legacy: ANY },
    Folder { name: "rejected", required: "WA TLE RTE", permitted: ANY, permitted_in_legacy: ANY },
    Folder { name: "brute_force", required: "TLE RTE", permitted: "AC TLE RTE", permitted_in_legacy: "AC TLE RTE" },
    Folder { name: "partially_accepted", required: ANY, permitted: ANY, permitted_in_legacy: ANY },
];
const RULE_KEYS: [&str; 5] = ["permitted", "required", "use_for_time_limit", "score", "message"];
const PROGRAM_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];
/// What one pattern and one rule count for against the package's budget.
const PATTERN_BYTES: u64 = 16 << 10;
const RULE_BYTES: u64 = 256;

pub(super) const TAG: &str = "@EXPECTED_RESULTS@:";
/// As the olympiads that use this format mark their partial solutions.
pub(super) const GRADES_TAG: &str = "@EXPECTED_GRADES@";

/// A key of `submissions.yaml`, with what it says.
struct Entry<'d> {
    glob: &'d str,
    pattern: Regex,
    settings: &'d Value,
    /// Its keys that name tests, with what each says.
    subsets: Vec<(&'d str, Regex, &'d Value)>,
}

/// All of `submissions.yaml`.
pub(super) struct Listed<'d> {
    entries: Vec<Entry<'d>>,
    pub faults: Vec<String>,
    /// Whether it expects messages.
    pub has_unchecked_keys: bool,
}

/// Matches a path, or a folder above it, by a pattern with `*` and `{a,b}`.
fn compile(glob: &str, budget: &Budget) -> Result<Regex> {
    budget.spend(PATTERN_BYTES + 256 * glob.len() as u64)?;
    let mut depth = 0;
    let translate = |character: char| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match character {
            '*' => "[^/]*".to_owned(),
            '{' => "(?:".to_owned(),
            '}' => ")".to_owned(),
            ',' if depth > 0 => "|".to_owned(),
            ' ' => String::new(),
            _ => regex::escape(&character.to_string()),
        }
    };
    let pattern: String = glob.trim_end_matches('/').chars().map(translate).collect();
    Regex::new(&format!("^{pattern}(?:/|$)")).map_err(|_| Error::new(format!("\"{}\" is no pattern", excerpt(glob))))
}

fn verdicts(key: &str, names: &[String]) -> Result<Vec<Verdict>> {
    if let Some(name) = names.iter().find(|name| VERDICTS.iter().all(|(known, _)| known != name)) {
        fail!("{key} has \"{}\"; the verdicts are {ANY}", excerpt(name));
    }
    let listed = VERDICTS.iter().filter(|(known, _)| names.iter().any(|name| name == known));
    Ok(listed.flat_map(|(_, verdicts)| verdicts.iter().copied()).collect())
}

fn rule(settings: &Value, usual_permitted: &str, usual_required: &str, tests: Option<(&str, &Regex)>) -> Result<Rule> {
    let read = |key: &str, usual: &str| verdicts(key, &yaml::words(settings.get(key).unwrap_or(&usual.into())));
    let permitted = read("permitted", usual_permitted)?;
    let mut required = read("required", usual_required)?;
    required.retain(|verdict| permitted.contains(verdict));
    let usage = &settings["use_for_time_limit"];
    let bound = match (usage.as_str(), yaml::boolean(usage)) {
        (Some("lower"), _) => Some(Bound::Lower),
        (Some("upper"), _) => Some(Bound::Upper),
        (_, Some(false)) => None,
        (Some(word), None) => {
            fail!("use_for_time_limit is \"{}\"; it may be true, false, lower or upper", excerpt(word))
        }
        _ if !permitted.contains(&Verdict::Tle) => Some(Bound::Lower),
        _ => (required == [Verdict::Tle]).then_some(Bound::Upper),
    };
    Ok(Rule { tests: tests.map(|(glob, pattern)| (glob.to_owned(), pattern.clone())), permitted, required, bound })
}

impl<'d> Listed<'d> {
    pub fn new(document: &'d Value, budget: &Budget) -> Result<Self> {
        let mut listed = Self { entries: Vec::new(), faults: Vec::new(), has_unchecked_keys: false };
        for (glob, settings) in document.as_object().into_iter().flatten() {
            let mut subsets = Vec::new();
            for (key, value) in listed.other_keys(glob, settings, &[&RULE_KEYS[..], &PROGRAM_KEYS].concat()) {
                listed.other_keys(key, value, &RULE_KEYS);
                subsets.push((key, compile(key, budget)?, value));
            }
            listed.entries.push(Entry { glob, pattern: compile(glob, budget)?, settings, subsets });
        }
        Ok(listed)
    }

    /// Gives the keys of a map that name tests. Any other that is not `known` is a fault.
    fn other_keys(&mut self, owner: &str, map: &'d Value, known: &[&str]) -> Vec<(&'d str, &'d Value)> {
        if !map.is_object() && !map.is_null() {
            self.faults.push(format!("\"{}\" must hold keys with values", excerpt(owner)));
        }
        self.has_unchecked_keys |= map.get("message").is_some();
        let mut subsets = Vec::new();
        for (key, value) in map.as_object().into_iter().flatten().filter(|(key, _)| !known.contains(&key.as_str())) {
            if ["sample", "secret", "*", "{"].iter().any(|start| key.starts_with(start)) {
                subsets.push((key.as_str(), value));
            } else {
                let hint = suggestion(key, known.iter().copied());
                self.faults.push(format!("{}: unknown key \"{}\"{hint}", excerpt(owner), excerpt(key)));
            }
        }
        subsets
    }

    fn matching(&self, name: &str) -> impl Iterator<Item = &Entry<'d>> {
        self.entries.iter().filter(move |entry| entry.pattern.is_match(name))
    }

    /// The patterns that match none of these solutions, or none of these tests.
    pub fn unused_patterns(&self, solutions: &[String], tests: &[&str]) -> Vec<&'d str> {
        let is_folder = |glob: &str| FOLDERS.iter().any(|folder| folder.name == glob);
        let mut unused = Vec::new();
        for entry in &self.entries {
            if !is_folder(entry.glob) && !solutions.iter().any(|name| entry.pattern.is_match(name)) {
                unused.push(entry.glob);
            }
            let is_unused = |(_, pattern, _): &&(_, Regex, _)| !tests.iter().any(|name| pattern.is_match(name));
            unused.extend(entry.subsets.iter().filter(is_unused).map(|&(glob, ..)| glob));
        }
        unused
    }

    /// A key that is about the program itself, such as `language`.
    pub fn setting(&self, name: &str, key: &str) -> &'d Value {
        self.matching(name).filter_map(|entry| entry.settings.get(key)).last().unwrap_or(&Value::Null)
    }

    /// What its folder and its entries ask of a solution's points. `groups` are the names of the package's.
    pub fn demands(&self, name: &str, version: Version, groups: &[&str]) -> Result<Vec<Demand>> {
        let mut demands = match (name.split('/').next().unwrap_or_default(), version) {
            ("partially_accepted", Version::Legacy) => vec![Demand::Partial, Demand::Accepted(true)],
            ("partially_accepted", _) => vec![Demand::Partial],
            ("wrong_answer" | "time_limit_exceeded" | "run_time_error", Version::Legacy) => {
                vec![Demand::Accepted(false)]
            }
            _ => Vec::new(),
        };
        for entry in self.matching(name) {
            demands.extend(score_demand("", &entry.settings["score"])?);
            for (_, pattern, settings) in &entry.subsets {
                // The pattern also matches all that lies within a group.
                for group in
                    groups.iter().filter(|group| pattern.find(group).is_some_and(|found| found.len() == group.len()))
                {
                    demands.extend(score_demand(group, &settings["score"])?);
                }
            }
        }
        Ok(demands)
    }

    /// `None` if nothing is said of the solution.
    pub fn expectation(&self, name: &str, version: Version, budget: &Budget) -> Result<Option<Expectation>> {
        let folder_name = name.split('/').next().unwrap_or_default();
        let folder = FOLDERS.iter().find(|folder| folder.name == folder_name);
        let mut rules = Vec::new();
        if let Some(folder) = folder {
            // The folder's own entry replaces what is usual for it, and any other adds to that.
            let own = self.entries.iter().find(|entry| entry.glob == folder.name);
            let permitted = if version == Version::Legacy { folder.permitted_in_legacy } else { folder.permitted };
            let mut usual = rule(own.map_or(&Value::Null, |own| own.settings), permitted, folder.required, None)?;
            if version == Version::Legacy && usual.bound == Some(Bound::Lower) && folder.name != "accepted" {
                usual.bound = None;
            }
            rules.push(usual);
        }
        for entry in self.matching(name) {
            budget.spend(RULE_BYTES * (1 + entry.subsets.len() as u64))?;
            if folder.is_none() || entry.glob != folder_name {
                rules.push(rule(entry.settings, ANY, ANY, None)?);
            }
            for (glob, pattern, settings) in &entry.subsets {
                rules.push(rule(settings, ANY, ANY, Some((glob, pattern)))?);
            }
        }
        // A solution that is said not to count for the limit should not count through its folder.
        if yaml::boolean(self.setting(name, "use_for_time_limit")) == Some(false) && folder.is_some() {
            rules[0].bound = None;
        }
        Ok((!rules.is_empty()).then(|| Expectation::of_rules(rules)))
    }
}

fn score_demand(group: &str, score: &Value) -> Result<Option<Demand>> {
    let ends: Option<Vec<f64>> = yaml::words(score).iter().map(|word| word.parse().ok()).collect();
    let (least, most) = match ends.as_deref() {
        _ if score.is_null() => return Ok(None),
        Some(&[points]) => (points, points),
        Some(&[least, most]) => (least, most),
        _ => fail!("score must be a number, or a list of the least and the most"),
    };
    Ok(Some(Demand::Points { group: group.to_owned(), least, most }))
}

/// The verdict of each group, given the rest of the line that holds [`GRADES_TAG`]. `None` unless it has just those.
pub(super) fn of_grades_tag(line: &str, groups: usize) -> Option<Demand> {
    let words = line.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let grades = words.map(|word| if word == "RTE" { Some(Verdict::Re) } else { Verdict::named(word) });
    grades.collect::<Option<Vec<_>>>().filter(|grades| grades.len() == groups).map(Demand::Grades)
}

/// Whether a tag counts in this folder.
pub(super) fn takes_tags(folder: &str) -> bool {
    FOLDERS[..4].iter().all(|known| known.name != folder)
}

/// What DOMjudge's tag asks for, given the rest of its line: any one of these as the verdict of the whole set.
pub(super) fn of_tag(line: &str) -> Result<Expectation> {
    let mut names = Vec::new();
    let is_letter = |letter: char| letter.is_ascii_alphabetic() || letter == '-' || letter == '_';
    for word in line.split(',').map(|word| word.trim_matches(|letter| !is_letter(letter))) {
        names.push(String::from(match &*word.to_ascii_uppercase().replace('_', "-") {
            "CORRECT" | "ACCEPTED" => "AC",
            "WRONG-ANSWER" | "NO-OUTPUT" => "WA",
            "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => "TLE",
            "RUN-ERROR" | "RUN-TIME-ERROR" | "OUTPUT-LIMIT" | "MEMORY-LIMIT" => "RTE",
            _ => fail!("its tag {TAG} has the unknown result \"{}\"", excerpt(word)),
        }));
    }
    let tolerated =
        Verdict::ALL.into_iter().filter(|verdict| verdict.is_failure() && *verdict != Verdict::Ce).collect();
    Ok(Expectation { tolerated, first_failure_decides: true, ..Expectation::one_of(&verdicts(TAG, &names)?) })
}
