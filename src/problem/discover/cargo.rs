//! Finds the samples of a file in a Cargo project: those of cargo-compete, and those in the project's `tests`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::corpus::{files_below, pair_up};
use crate::exec::{Language, parse_time};
use crate::problem::samples::test_of;
use crate::problem::{Comparison, Content, Test, yaml};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Samples {
    pub tests: Vec<Test>,
    pub time: Option<Duration>,
    pub comparison: Option<Comparison>,
    pub is_interactive: bool,
}

/// The top folder of the project, if the solution is `src/main.rs` or lies in `src/bin`; and the problem's name there.
fn project_of(solution: &Path) -> Option<(PathBuf, String)> {
    let absolute = std::path::absolute(solution).ok().filter(|path| Language::of_file(path) == Some(Language::Rust))?;
    let root = absolute.ancestors().skip(2).take(3).find(|folder| folder.join("Cargo.toml").is_file())?;
    let named = if absolute.ends_with("main.rs") { absolute.parent()? } else { &absolute };
    let name =
        if named == root.join("src") { String::new() } else { named.file_stem()?.to_string_lossy().into_owned() };
    let shown = std::env::current_dir().ok().and_then(|here| root.strip_prefix(here).ok()).unwrap_or(root);
    absolute.starts_with(root.join("src")).then(|| (shown.to_owned(), name))
}

pub(super) fn read(solution: &Path) -> Result<Samples> {
    let mut samples = Samples::default();
    let Some((root, name)) = project_of(solution) else { return Ok(samples) };
    let suite = root.join("testcases").join(format!("{name}.yml"));
    if suite.is_file() {
        samples = read_suite(&yaml::read(&suite)?.value).map_err(|error| error.within(suite.display()))?;
    }
    for folder in
        ["testcases", "tests", "test"].map(|place| root.join(place).join(&name)).iter().filter(|folder| folder.is_dir())
    {
        for pair in pair_up(folder, files_below(folder)?).pairs {
            samples.tests.push(test_of(pair)?);
        }
    }
    Ok(samples)
}

/// A test suite as cargo-compete writes it.
fn read_suite(suite: &Value) -> Result<Samples> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let test = |(position, case): (usize, &Value)| {
        let input = text(&case["in"]).ok_or_else(|| Error::new(format!("case {} has no \"in\"", position + 1)))?;
        let name = text(&case["name"]).unwrap_or_else(|| format!("sample{}", position + 1));
        Ok(Test::new(name, Content::of(input), text(&case["out"]).map(Content::of)))
    };
    let tolerance = |key: &str| suite["match"]["Float"][key].as_str()?.parse().ok();
    let comparison = Comparison {
        absolute: tolerance("absolute_error"),
        relative: tolerance("relative_error"),
        ..Comparison::TOKENS
    };
    // It writes a time in parts, as in `2s 500ms`.
    let time =
        suite["timelimit"].as_str().and_then(|parts| parts.split_whitespace().map(|part| parse_time(part).ok()).sum());
    Ok(Samples {
        tests: suite["cases"].as_array().into_iter().flatten().enumerate().map(test).collect::<Result<_>>()?,
        time: time.filter(|time: &Duration| !time.is_zero()),
        comparison: (comparison != Comparison::TOKENS).then_some(comparison),
        is_interactive: suite["type"] == "Interactive",
    })
}
