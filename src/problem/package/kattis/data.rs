//! The tree of groups under `data/`, its tests, and the flags that each inherits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::files::{entries, shown};
use super::keys::{self, Keys, Version};
use super::metadata::Metadata;
use crate::corpus::is_saved_by_stress;
use crate::error::fail;
use crate::problem::package::budget::Budget;
use crate::problem::package::loader::Package;
use crate::problem::package::{MAX_MANIFEST_BYTES, file_name, yaml};
use crate::problem::{Comparison, Content, Group, KATTIS_OUTPUT_BYTES, Reading, Test, Trial};
use crate::puzzle::{Arguments, Flags};
use crate::text::{byte_size, read_text};
use crate::{Error, Result};

/// Links to folders may form a loop.
const MAX_DEPTH: usize = 12;
const MAX_TESTS: usize = 100_000;
/// For one program on one test. Systems refuse to start a program with much more.
const MAX_FLAG_BYTES: usize = 64 << 10;

/// What the tests of a folder at the top of `data/` are for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Sample,
    Secret,
    InvalidInput,
    InvalidOutput,
    ValidOutput,
}

/// In the order in which they are used.
const TOP_FOLDERS: [(&str, Purpose); 5] = [
    ("sample", Purpose::Sample),
    ("secret", Purpose::Secret),
    ("invalid_input", Purpose::InvalidInput),
    ("invalid_output", Purpose::InvalidOutput),
    ("valid_output", Purpose::ValidOutput),
];

/// What a group hands down to its groups and tests. They share it until they change it.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    flags: Arc<Flags>,
    has_solution_arguments: bool,
}

pub(super) struct Data {
    /// For a case that is none of the tests: those of the last test.
    pub usual_flags: Arc<Flags>,
    /// Whether a solution's verdict is that of the first test which it fails.
    pub stops_at_first_failure: bool,
    /// Of each group that has a file of them, by its name.
    pub group_settings: BTreeMap<String, Value>,
}

struct Walk<'a, 's> {
    package: &'a mut Package<'s>,
    metadata: &'a Metadata,
    data: Data,
    tests: usize,
    uses_default_validator: bool,
}

pub(super) fn read(package: &mut Package<'_>, metadata: &Metadata) -> Result<Data> {
    let folder = package.root.join("data");
    let output = arguments(yaml::words(&metadata.document["validator_flags"]), &package.budget)?;
    let flags = Arc::new(Flags { output, ..Flags::default() });
    let stops_at_first_failure = metadata.is_legacy() && !metadata.is("scoring");
    let data = Data { usual_flags: Arc::clone(&flags), stops_at_first_failure, group_settings: BTreeMap::new() };
    let uses_default_validator = !metadata.has_output_validator(&package.root);
    let mut walk = Walk { package, metadata, data, tests: 0, uses_default_validator };
    let inherited = walk.read_group_settings(&folder, Inherited { flags, has_solution_arguments: false })?;
    let root = Arc::new(Group { name: String::new(), parent: None });
    walk.check_top(&folder)?;
    for (name, purpose) in TOP_FOLDERS {
        if folder.join(name).is_dir() {
            walk.read_group(&folder.join(name), &root, &inherited, purpose)?;
        }
    }
    Ok(walk.data)
}

fn arguments(words: Vec<String>, budget: &Budget) -> Result<Arguments> {
    let bytes: usize = words.iter().map(|word| word.len() + 1).sum();
    if bytes > MAX_FLAG_BYTES {
        fail!("a validator's flags are past the limit of {}", byte_size(MAX_FLAG_BYTES as u64));
    }
    budget.spend((bytes + 2 * size_of::<String>() * (words.len() + 1)) as u64)?;
    Ok(words.into())
}

/// What holds below a group or for a test, given its own settings.
pub(super) fn updated_flags(
    inherited: &Inherited,
    settings: &Value,
    metadata: &Metadata,
    budget: &Budget,
) -> Result<Inherited> {
    let setting = |program: &str| {
        let endings: &[&str] = match metadata.version {
            Version::Legacy => &["flags"],
            Version::Of2023 => &["args", "flags"],
            Version::Of2025 => &["args"],
        };
        endings.iter().find_map(|ending| settings.get(format!("{program}_validator_{ending}")))
    };
    let mut updated = inherited.clone();
    if let Some(input) = setting("input") {
        // A text or a list is for all validators, and a map names some.
        let named: Vec<(&str, &Value)> = match (input["name"].as_str(), input.as_object()) {
            (Some(name), _) if metadata.version != Version::Of2025 => vec![(name, &input["flags"])],
            (_, map) => map.into_iter().flatten().map(|(name, flags)| (name.as_str(), flags)).collect(),
        };
        let mut by_validator = BTreeMap::new();
        for (name, flags) in named {
            by_validator.insert(name.to_owned(), arguments(yaml::words(flags), budget)?);
        }
        let flags = Arc::make_mut(&mut updated.flags);
        flags.input = arguments(yaml::words(input), budget)?;
        flags.input_by_validator = Arc::new(by_validator);
    }
    if let Some(output) = setting("output") {
        let own = yaml::words(output.get("flags").unwrap_or(output));
        let common = yaml::words(&metadata.document["validator_flags"]);
        Arc::make_mut(&mut updated.flags).output = arguments([common, own].concat(), budget)?;
    }
    if let Some(solution) = settings.get("args")
        && !metadata.is_legacy()
    {
        updated.has_solution_arguments = !yaml::words(solution).is_empty();
    }
    Ok(updated)
}

impl Walk<'_, '_> {
    /// problemtools refuses what BAPCtools only warns of.
    fn fault_in_legacy(&mut self, finding: String) {
        if self.metadata.is_legacy() { self.package.fault(finding) } else { self.package.warn(finding) }
    }

    fn check_top(&mut self, folder: &Path) -> Result<()> {
        for path in entries(self.package, folder)? {
            let name = file_name(&path);
            let known = if self.metadata.is_legacy() { &TOP_FOLDERS[..2] } else { &TOP_FOLDERS };
            if (path.is_dir() && known.iter().all(|(known, _)| *known != name)) || name.ends_with(".in") {
                let path = shown(self.package, &path);
                self.fault_in_legacy(format!("{path} is not judged: tests belong in data/sample and data/secret"));
            }
        }
        if !folder.join("secret").is_dir() {
            self.package.fault("there is no folder data/secret");
        }
        Ok(())
    }

    fn read_settings(&mut self, path: &Path, keys: &Keys, inherited: Inherited) -> Result<Inherited> {
        if !path.is_file() {
            return Ok(inherited);
        }
        let budget = &self.package.budget;
        let text = read_text(path, MAX_MANIFEST_BYTES)?;
        let read = || {
            let filled = self.metadata.with_constants(text.as_bytes(), budget)?;
            let document = yaml::parse(&filled.as_deref().map_or(text.as_str().into(), String::from_utf8_lossy))?;
            budget.spend((text.len() + document.size) as u64)?;
            let updated = updated_flags(&inherited, &document.value, self.metadata, budget)?;
            Ok((document, updated))
        };
        let (document, updated) = read().map_err(|error: Error| error.within(path.display()))?;
        let file = shown(self.package, path);
        for warning in document.warnings {
            self.package.warn(format!("{file}: {warning}"));
        }
        for complaint in keys.unknown_in(&document.value, self.metadata.version) {
            // The legacy format does not make this an error, as the later ones do.
            let finding = format!("{file}: {complaint}");
            if self.metadata.is_legacy() { self.package.warn(finding) } else { self.package.fault(finding) }
        }
        let settings = &document.value;
        if settings["on_reject"] == "continue" || settings["grading"] == "custom" {
            self.data.stops_at_first_failure = false;
        }
        let is_of_group = ["testdata.yaml", "test_group.yaml"].contains(&&*file_name(path));
        if let Some(folder) = path.parent().and_then(|folder| folder.strip_prefix(self.package.root.join("data")).ok())
            && is_of_group
        {
            let group = Vec::from_iter(folder.iter().map(|part| part.to_string_lossy())).join("/");
            self.data.group_settings.insert(group, document.value);
        }
        Ok(updated)
    }

    fn read_group_settings(&mut self, folder: &Path, mut inherited: Inherited) -> Result<Inherited> {
        let version = self.metadata.version;
        let names = [
            ("testdata.yaml", Version::Of2025, "test_group.yaml"),
            ("test_group.yaml", Version::Legacy, "testdata.yaml"),
        ];
        for (name, ignored_by, other_name) in names {
            let path = folder.join(name);
            if version != ignored_by {
                inherited = self.read_settings(&path, &keys::GROUP, inherited)?;
            } else if path.is_file() {
                let path = shown(self.package, &path);
                self.package.warn(format!("{path} is ignored, as this version of the format calls it {other_name}"));
            }
        }
        Ok(inherited)
    }

    fn read_group(
        &mut self,
        folder: &Path,
        parent: &Arc<Group>,
        inherited: &Inherited,
        purpose: Purpose,
    ) -> Result<()> {
        let group = Group::below(parent, &file_name(folder));
        if group.ancestors().count() > MAX_DEPTH + 1 {
            fail!("{}: past the limit of {MAX_DEPTH} nested groups", folder.display());
        }
        let inherited = self.read_group_settings(folder, inherited.clone())?;
        let mut paths = entries(self.package, folder)?;
        // problemtools goes by the names of the answers, and the later formats by those of the tests.
        let ending = if self.metadata.is_legacy() { ".ans" } else { "" };
        paths.sort_by_cached_key(|path| {
            let name = file_name(path);
            name.strip_suffix(".in").map_or(name.to_string(), |stem| format!("{stem}{ending}"))
        });
        let tests_before = self.tests;
        for path in paths {
            let extension = path.extension().unwrap_or_default();
            if path.is_dir() && extension != "files" {
                self.read_group(&path, &group, &inherited, purpose)?;
            } else if extension == "in" {
                self.read_test(path, &group, &inherited, purpose)?;
            } else if extension == "ans" && path.with_extension("in").symlink_metadata().is_err() {
                let path = shown(self.package, &path);
                self.package.fault(format!("{path} is an answer with no test"));
            } else if [".in", ".in.txt"].iter().any(|ending| file_name(&path).to_lowercase().ends_with(ending)) {
                let path = shown(self.package, &path);
                self.package.warn(format!("{path} is ignored, as on a judge: a test's name must end in .in"));
            }
        }
        if self.tests == tests_before && purpose == Purpose::Secret {
            self.package.fault(format!("the group {} has no test", group.name));
        }
        Ok(())
    }

    fn read_test(&mut self, input: PathBuf, group: &Arc<Group>, inherited: &Inherited, purpose: Purpose) -> Result<()> {
        let name = format!("{}/{}", group.name, input.file_stem().unwrap_or_default().to_string_lossy());
        self.tests += 1;
        if self.tests > MAX_TESTS {
            fail!("{}: past the limit of {MAX_TESTS} tests", input.display());
        } else if !input.is_file() {
            self.package.fault(format!("test {name} is a link that leads to no file"));
            return Ok(());
        } else if is_saved_by_stress(&input, input.with_extension("ans").is_file()) {
            self.package.warn(format!("left out {name}, which `stress` saved; rename it to make it a test"));
            return Ok(());
        }
        let mut own = inherited.clone();
        if !self.metadata.is_legacy() {
            own = self.read_settings(&input.with_extension("yaml"), &keys::TEST, own)?;
        }
        let is_judged = matches!(purpose, Purpose::Sample | Purpose::Secret);
        if is_judged && (input.with_extension("files").is_dir() || own.has_solution_arguments) {
            self.package.problem.judging.obstacle =
                Some("tests that give a solution files or arguments are not supported");
        }
        if self.uses_default_validator {
            Comparison::of_kattis_flags(&own.flags.output).map_err(|error| error.within(input.display()))?;
        }
        let beside = |extension| Some(input.with_extension(extension)).filter(|path| path.is_file());
        let answer = beside("ans");
        if purpose != Purpose::InvalidInput {
            self.check_answer(&name, answer.as_deref());
        }
        let test = Test {
            group: Some(Arc::clone(group)),
            flags: Arc::clone(&own.flags),
            reading: Reading::Bytes,
            ..Test::new(name, Content::File(input.clone()), answer.clone().map(Content::File))
        };
        // What the statement shows as a sample's output must be a right one.
        let is_shown = |extension| !self.metadata.is_legacy() && beside(extension).is_some();
        let output = match purpose {
            Purpose::Sample if self.metadata.is("interactive") || is_shown("ans.statement") => None,
            Purpose::Sample if is_shown("out") => beside("out"),
            Purpose::Sample => answer,
            Purpose::InvalidOutput | Purpose::ValidOutput => beside("out"),
            Purpose::Secret | Purpose::InvalidInput => None,
        };
        if output.is_some() || purpose == Purpose::InvalidInput {
            self.package.check_links_of(&test)?;
            output.iter().try_for_each(|path| self.package.check_link(path))?;
            let should_pass = matches!(purpose, Purpose::Sample | Purpose::ValidOutput);
            let trial = Trial { test: test.clone(), output: output.map(Content::File), should_pass };
            self.package.problem.material.audit.trials.push(trial);
        } else if !is_judged {
            self.package.fault(format!("test {} has no .out file", test.name));
        }
        if is_judged {
            self.data.usual_flags = own.flags;
            self.package.add_test(test, purpose == Purpose::Sample)?;
        }
        Ok(())
    }

    fn check_answer(&mut self, name: &str, answer: Option<&Path>) {
        let limit = self.package.problem.limits.output_bytes.unwrap_or(KATTIS_OUTPUT_BYTES);
        match answer.and_then(|path| path.metadata().ok()) {
            None if self.metadata.is("interactive") => self.fault_in_legacy(format!("test {name} has no .ans file")),
            None => self.package.fault(format!("test {name} has no .ans file")),
            Some(file) if file.len() > limit => {
                let (size, limit) = (byte_size(file.len()), byte_size(limit));
                let fault = format!("the answer of test {name} has {size}, past the output limit of {limit}");
                self.package.fault(format!("{fault}; raise limits.output"));
            }
            Some(_) => {}
        }
    }
}
