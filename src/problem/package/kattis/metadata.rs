//! What `problem.yaml` says: the version, the kind of problem, its limits and its constants.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;

use super::files::has_entries;
use super::keys::{self, Version};
use crate::Result;
use crate::error::fail;
use crate::problem::package::budget::Budget;
use crate::problem::package::loader::Package;
use crate::problem::package::programs::{self, Declared, Found};
use crate::problem::package::{MEBIBYTE, SECOND, SOURCE_LIMIT, amount, file_name, pattern, source, yaml};
use crate::problem::{KATTIS_CODE_BYTES, LimitRules, Source, Timing};
use crate::text::{byte_size, duration, excerpt};

pub(super) const METADATA: &str = "problem.yaml";
/// What the format names as typical, where a package states no limit.
const USUAL_MEMORY: u64 = 2048 << 20;

const LICENSES: [&str; 7] = ["unknown", "public domain", "cc0", "cc by", "cc by-sa", "educational", "permission"];

pub(super) struct Metadata {
    pub document: Value,
    pub version: Version,
    /// The words of `type` and `validation`, such as `scoring` and `interactive`.
    kinds: Vec<String>,
}

impl Metadata {
    pub fn of(document: Value) -> Self {
        let version = match document["problem_format_version"].as_str().unwrap_or("legacy") {
            name if name.starts_with("legacy") => Version::Legacy,
            name if name.starts_with("2023-07") => Version::Of2023,
            _ => Version::Of2025,
        };
        let kinds = [yaml::words(&document["type"]), yaml::words(&document["validation"])].concat();
        Self { document, version, kinds }
    }

    /// Also gives the package its limits, and the faults of the file.
    pub fn read(package: &mut Package<'_>) -> Result<Self> {
        let path = package.root.join(METADATA);
        let document = yaml::read(&path)?;
        let metadata = Self::of(document.value);
        for warning in document.warnings {
            package.warn(format!("{METADATA}: {warning}"));
        }
        for fault in keys::of_metadata(&metadata.document, metadata.version).into_iter().chain(metadata.wrong_values())
        {
            package.fault(format!("{METADATA}: {fault}"));
        }
        let name = metadata.document["problem_format_version"].as_str().unwrap_or_default();
        if metadata.version == Version::Of2025 && !name.starts_with("2025-09") {
            package.note(format!("the format \"{}\" is unknown, and is read as 2025-09", excerpt(name)));
        }
        metadata.set_limits(&mut package.problem.limits).map_err(|error| error.within(path.display()))?;
        settle_time_limit(package)?;
        Ok(metadata)
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|word| word == kind)
    }

    pub fn is_legacy(&self) -> bool {
        self.version == Version::Legacy
    }

    pub fn has_output_validator(&self, root: &Path) -> bool {
        let holds = |name| has_entries(&root.join(name));
        self.is("custom") || (!self.is_legacy() && (holds("output_validator") || holds("output_validators")))
    }

    fn wrong_values(&self) -> Vec<String> {
        let types: &[&str] = if self.is_legacy() {
            &["pass-fail", "scoring"]
        } else {
            &["pass-fail", "scoring", "interactive", "multi-pass", "submit-answer"]
        };
        let validations: &[&str] = if self.is("custom") { &["custom", "interactive", "score"] } else { &["default"] };
        let mut faults = Vec::new();
        for (key, allowed) in [("type", types), ("validation", validations)] {
            if let Some(word) = yaml::words(&self.document[key]).iter().find(|word| !allowed.contains(&word.as_str())) {
                let values =
                    if key == "type" { allowed.join(", ") } else { "default, custom, custom interactive".into() };
                faults.push(format!("{key} has \"{}\"; it may be {values}", excerpt(word)));
            }
        }
        let license = self.document["license"].as_str().map(str::to_lowercase);
        if let Some(license) = license.filter(|license| !LICENSES.contains(&license.as_str())) {
            faults.push(format!("license is \"{}\"; it may be {}", excerpt(license), LICENSES.join(", ")));
        }
        faults
    }

    pub fn set_limits(&self, rules: &mut LimitRules) -> Result<()> {
        let limits = &self.document["limits"];
        let factor = |legacy_key, key, usual: f64| {
            let stated =
                yaml::amount(&limits["time_multipliers"], key, 1e3)?.or(yaml::amount(limits, legacy_key, 1e3)?);
            match stated.map_or(usual, |thousandths| thousandths as f64 / 1e3) {
                factor @ 1.0..=1e6 => Ok(factor),
                factor => fail!("a time multiplier must be from 1 to a million, and one is {factor}"),
            }
        };
        let (accepted_factor, slow_factor) = if self.is_legacy() { (5.0, 2.0) } else { (2.0, 1.5) };
        let time = yaml::amount(limits, "time_limit", SECOND)?;
        let resolution = yaml::amount(limits, "time_resolution", SECOND)?;
        rules.timing = Timing {
            accepted_factor: factor("time_multiplier", "ac_to_time_limit", accepted_factor)?,
            slow_factor: factor("time_safety_margin", "time_limit_to_tle", slow_factor)?,
            resolution: resolution.map_or(Duration::from_secs(1), Duration::from_nanos),
            binds_stated_limit: time.is_some() && !self.is_legacy(),
        };
        rules.time_source = if time.is_some() { Source::Stated } else { Source::Assumed };
        rules.base.time = time.map_or(rules.base.time, Duration::from_nanos);
        rules.base.memory_bytes = yaml::amount(limits, "memory", MEBIBYTE)?.unwrap_or(USUAL_MEMORY);
        rules.output_bytes = yaml::amount(limits, "output", MEBIBYTE)?;
        self.code_limit().map(drop)
    }

    pub fn code_limit(&self) -> Result<u64> {
        Ok(yaml::amount(&self.document["limits"], "code", 1024.0)?.unwrap_or(KATTIS_CODE_BYTES))
    }

    /// The text with the value of each constant in place of its `{{name}}`, if it names any.
    pub fn with_constants(&self, text: &[u8], budget: &Budget) -> Result<Option<Vec<u8>>> {
        static MENTION: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(r"(?-u)\{\{(\w+)(?:\.(\w+))?\}\}").expect("our own pattern is valid")
        });
        let mut filled = Vec::new();
        let mut copied = 0;
        for found in MENTION.captures_iter(text) {
            let name = |group| found.get(group).and_then(|name| str::from_utf8(name.as_bytes()).ok());
            let constant = &self.document["constants"][name(1).unwrap_or_default()];
            let value = match name(2) {
                None | Some("value") => constant.as_str().or(constant["value"].as_str()),
                Some(variant) => constant[variant].as_str(),
            };
            let (Some(value), Some(mention)) = (value, found.get(0)) else { continue };
            filled.extend_from_slice(&text[copied..mention.start()]);
            filled.extend_from_slice(value.as_bytes());
            copied = mention.end();
            if filled.len() + text.len() - copied > SOURCE_LIMIT {
                fail!("with its constants filled in, it is past the limit of {}", byte_size(SOURCE_LIMIT as u64));
            }
        }
        if copied == 0 {
            return Ok(None);
        }
        filled.extend_from_slice(&text[copied..]);
        budget.spend(filled.len() as u64)?;
        Ok(Some(filled))
    }

    /// The program with these files, and with its constants filled in. An error is a passed limit.
    pub fn program(&self, path: &Path, names: &[PathBuf], declared: Declared<'_>, budget: &Budget) -> Result<Found> {
        if !self.document["constants"].is_object() {
            return Ok(programs::of_files(path, names, declared));
        }
        let mut contents = programs::read(path, names)?;
        let mut is_changed = false;
        for (name, bytes) in contents.iter_mut().filter(|(_, bytes)| !bytes.contains(&0)) {
            let place = programs::top(path).join(name);
            if let Some(filled) = self.with_constants(bytes, budget).map_err(|error| error.within(place.display()))? {
                *bytes = filled;
                is_changed = true;
            }
        }
        if !is_changed {
            return Ok(programs::of_files(path, names, declared));
        }
        let folder = programs::copied(&file_name(path), &contents)?;
        let copy = if path.is_dir() { folder } else { folder.join(&*file_name(path)) };
        Ok(programs::of_files(&copy, names, declared))
    }
}

/// The format lets the limit follow from the solutions' times; DOMjudge's files may state it.
fn settle_time_limit(package: &mut Package<'_>) -> Result<()> {
    let limit_file = package.root.join(".timelimit");
    let settings_file = package.root.join("domjudge-problem.ini");
    let settings = source(&settings_file);
    let setting = pattern(r#"(?m)^\s*timelimit\s*=\s*['"]?([^'"\s]+)"#).captures(&settings);
    let stated = [
        (&limit_file, source(&limit_file).trim().to_owned()),
        (&settings_file, setting.map(|found| found[1].to_owned()).unwrap_or_default()),
    ];
    let limits = &mut package.problem.limits;
    if !limits.is_time_stated()
        && let Some((path, text)) = stated.iter().find(|(_, text)| !text.is_empty())
    {
        let time = amount("the time limit", text, SECOND).map_err(|error| error.within(path.display()))?;
        limits.base.time = Duration::from_nanos(time);
        limits.time_source = Source::Stated;
    }
    limits.are_exact = limits.is_time_stated();
    if !limits.is_time_stated() {
        let time = duration(limits.base.time.as_nanos() as u64);
        package.problem.provenance.time_limit_note = Some(format!(
            "no time limit is stated, so {time} stands in; `verify` works one out, and --time-limit sets one"
        ));
    }
    Ok(())
}
