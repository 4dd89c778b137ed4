//! The tests under `data/`, and the flags that each inherits from its groups.

use std::path::Path;

use serde_json::Value;

use super::{Metadata, entries};
use crate::error::fail;
use crate::problem::discover::file_name;
use crate::problem::package::{Package, programs, yaml};
use crate::problem::{Content, Test};
use crate::{Error, Result};

/// Links to folders may form a loop.
const MAX_DEPTH: usize = 12;
const MAX_TESTS: usize = 100_000;

/// For the input validators, the output validator and the solution.
#[derive(Debug, Clone, Default)]
pub(super) struct Flags {
    pub input: Value,
    pub output: Value,
    solution: Value,
}

impl Flags {
    fn updated(mut self, path: &Path, metadata: &Metadata) -> Result<Self> {
        let settings = if path.is_file() && metadata.document["constants"].is_object() {
            let text = metadata.with_constants(&programs::source(path));
            yaml::parse(&text).map_err(|error: Error| error.within(path.display()))?
        } else {
            yaml::read(path)?
        };
        let keys: [(&mut Value, &[&str]); 3] = [
            (&mut self.input, &["input_validator_args", "input_validator_flags"]),
            (&mut self.output, &["output_validator_args", "output_validator_flags"]),
            (&mut self.solution, &["args"]),
        ];
        for (flags, keys) in keys {
            *flags = keys.iter().find_map(|key| settings.get(key)).unwrap_or(flags).clone();
        }
        Ok(self)
    }
}

/// The arguments of one validator: a text or list is for all of them, and a map names some.
pub(super) fn flags_for(flags: &Value, validator: &Path) -> Vec<String> {
    let names = [file_name(validator), validator.file_stem().unwrap_or_default().to_string_lossy()];
    match flags["name"].as_str() {
        Some(name) if names.iter().any(|own| own == name) => yaml::words(&flags["flags"]),
        _ if flags.is_object() => names.iter().find_map(|name| flags.get(&**name)).map(yaml::words).unwrap_or_default(),
        _ => yaml::words(flags),
    }
}

/// Gives the flags of each test that it added.
pub(super) fn add_tests(package: &mut Package<'_>, metadata: &Metadata) -> Result<Vec<Flags>> {
    let (data, mut all) = (package.root.join("data"), Vec::new());
    let flags = of_group(&data, Flags::default(), metadata)?;
    for group in ["sample", "secret"] {
        add_group(package, metadata, group, flags.clone(), &mut all)?;
    }
    Ok(all)
}

fn of_group(folder: &Path, inherited: Flags, metadata: &Metadata) -> Result<Flags> {
    inherited.updated(&folder.join("testdata.yaml"), metadata)?.updated(&folder.join("test_group.yaml"), metadata)
}

fn add_group(
    package: &mut Package<'_>,
    metadata: &Metadata,
    group: &str,
    inherited: Flags,
    all: &mut Vec<Flags>,
) -> Result<()> {
    let folder = package.root.join("data").join(group);
    if group.split('/').count() > MAX_DEPTH || all.len() > MAX_TESTS {
        fail!("{}: past the limit of {MAX_DEPTH} nested groups and {MAX_TESTS} tests", folder.display());
    }
    let flags = of_group(&folder, inherited, metadata)?;
    let mut paths = entries(&folder);
    // The order is that of the names without `.in`.
    paths.sort_by_cached_key(|path| file_name(path).trim_end_matches(".in").to_owned());
    for path in paths {
        let name = format!("{group}/{}", file_name(&path));
        if path.is_dir() && !name.ends_with(".files") {
            add_group(package, metadata, &name, flags.clone(), all)?;
        } else if let Some(name) = name.strip_suffix(".in") {
            let own = flags.clone().updated(&path.with_extension("yaml"), metadata)?;
            if path.with_extension("files").is_dir() || !yaml::words(&own.solution).is_empty() {
                package.problem.judging.obstacle =
                    Some("tests that give a solution files or arguments are not supported");
            }
            let answer =
                Some(path.with_extension("ans")).filter(|path| path.symlink_metadata().is_ok()).map(Content::File);
            package.add_test(
                Test { name: name.to_owned(), input: Content::File(path), answer },
                group.starts_with("sample"),
            )?;
            all.push(own);
        }
    }
    Ok(())
}
