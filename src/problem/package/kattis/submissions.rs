//! The solutions under `submissions/`, and the verdicts that their folders and `submissions.yaml` ask of them.

use regex::Regex;
use serde_json::Value;

use super::{Metadata, entries, programs_in};
use crate::error::fail;
use crate::problem::discover::file_name;
use crate::problem::package::{Expected, Package, programs, yaml};
use crate::text::excerpt;
use crate::{Error, Result, Verdict};

const VERDICTS: [(&str, &[Verdict]); 4] = [
    ("AC", &[Verdict::Ac]),
    ("WA", &[Verdict::Wa]),
    ("TLE", &[Verdict::Tle]),
    ("RTE", &[Verdict::Re, Verdict::Mle, Verdict::Ole]),
];
const ANY: &str = "AC WA TLE RTE";
/// A folder, what it requires of some test, and what it permits of each: now, and in the legacy format.
const FOLDERS: [(&str, &str, [&str; 2]); 7] = [
    ("accepted", ANY, ["AC", "AC"]),
    ("wrong_answer", "WA", ["AC WA", "AC WA"]),
    ("time_limit_exceeded", "TLE", ["AC TLE", "AC TLE WA"]),
    ("run_time_error", "RTE", ["AC RTE", ANY]),
    ("rejected", "WA TLE RTE", [ANY, ANY]),
    ("brute_force", "TLE RTE", ["AC TLE RTE", "AC TLE RTE"]),
    ("partially_accepted", ANY, [ANY, ANY]),
];
const KEYS: [&str; 7] =
    ["language", "entrypoint", "authors", "model_solution", "permitted", "required", "use_for_time_limit"];

/// All that is said of one solution.
pub(super) struct Rules<'d> {
    permitted: Vec<String>,
    required: Vec<String>,
    /// The entries of `submissions.yaml` that match it.
    entries: Vec<&'d Value>,
    is_known: bool,
}

impl<'d> Rules<'d> {
    pub fn of(document: &'d Value, name: &str, is_legacy: bool) -> Result<Self> {
        let folder = name.split('/').next().unwrap_or_default();
        let usual = FOLDERS.iter().find(|(known, ..)| *known == folder);
        let (required, permitted) =
            usual.map_or((ANY, ANY), |&(_, required, permitted)| (required, permitted[usize::from(is_legacy)]));
        // The folder's own entry replaces what is usual for it, and any other adds to that.
        let own = |key: &str, usual: &str| yaml::words(document[folder].get(key).unwrap_or(&usual.into()));
        let all = document.as_object().into_iter().flatten();
        let entries: Vec<&Value> = all.filter(|(glob, _)| matches(glob, name)).map(|(_, entry)| entry).collect();
        let is_known = usual.is_some() || !entries.is_empty();
        let mut rules =
            Self { permitted: own("permitted", permitted), required: own("required", required), entries, is_known };
        for entry in &rules.entries {
            for (key, verdicts) in [("permitted", &mut rules.permitted), ("required", &mut rules.required)] {
                let Some(listed) = entry.get(key).map(yaml::words) else { continue };
                if let Some(word) = listed.iter().find(|word| VERDICTS.iter().all(|(known, _)| known != word)) {
                    fail!("{key} has \"{}\"; the verdicts are {ANY}", excerpt(word));
                }
                // Two requirements with nothing in common may both be met, on different tests.
                if key == "permitted" || verdicts.iter().any(|verdict| listed.contains(verdict)) {
                    verdicts.retain(|verdict| listed.contains(verdict));
                }
            }
        }
        Ok(rules)
    }

    fn get(&self, key: &str) -> &'d Value {
        self.entries.iter().rev().find_map(|entry| entry.get(key)).unwrap_or(&Value::Null)
    }

    pub(super) fn expected(&self) -> Expected {
        let has = |list: &[String], name: &str| list.iter().any(|listed| listed == name);
        let mut expected = Expected::one_of(&[]);
        // Where one passed test is enough, any permitted result meets the requirement.
        let is_met = has(&self.required, "AC");
        for (name, verdicts) in VERDICTS.iter().filter(|(name, _)| has(&self.permitted, name)) {
            if is_met || has(&self.required, name) {
                expected.verdicts.extend(*verdicts);
            } else if *name != "AC" {
                expected.tolerated.extend(*verdicts);
            }
        }
        expected
    }
}

/// Whether a pattern with `*` and `{a,b}` matches the path, or a folder above it.
fn matches(glob: &str, path: &str) -> bool {
    let mut depth = 0;
    let part = |character: char| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match character {
            '*' => "[^/]*".to_owned(),
            '{' => "(?:".to_owned(),
            '}' => ")".to_owned(),
            ',' if depth > 0 => "|".to_owned(),
            _ => regex::escape(&character.to_string()),
        }
    };
    let pattern: String = glob.trim_end_matches('/').chars().map(part).collect();
    Regex::new(&format!("^{pattern}(?:/|$)")).is_ok_and(|pattern| pattern.is_match(path))
}

pub(super) fn add(package: &mut Package<'_>, metadata: &Metadata) -> Result<()> {
    let top = package.root.join("submissions");
    let file = top.join("submissions.yaml");
    let document = yaml::read(&file)?;
    for folder in entries(&top).into_iter().filter(|folder| folder.is_dir()) {
        for path in programs_in(&folder) {
            let name = format!("{}/{}", file_name(&folder), file_name(&path));
            let rules =
                Rules::of(&document, &name, metadata.is_legacy).map_err(|error: Error| error.within(file.display()))?;
            let mut keys = rules.entries.iter().filter_map(|entry| entry.as_object()).flat_map(|entry| entry.keys());
            if keys.any(|key| !KEYS.contains(&key.as_str())) {
                package.note("what submissions.yaml expects of scores, messages and single groups is not checked");
            }
            let expected = rules.expected();
            let found = match metadata.program(&path, rules.get("entrypoint").as_str()) {
                _ if !rules.is_known => Err("no verdict is expected in that folder".to_owned()),
                _ if expected.verdicts.is_empty() => {
                    Err("submissions.yaml permits none of the required verdicts".to_owned())
                }
                Ok(program) if rules.get("language") == "python2" => programs::python_2(&program.path),
                found => found,
            };
            package.add_solution(name, found, expected, yaml::is_true(rules.get("model_solution")));
        }
    }
    Ok(())
}
