//! Reads what editors' plug-ins keep about a solution: CPH's `.prob` and CompetiTest's `.testcases`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmpv::Value;
use serde::Deserialize;

use super::{file_name, list};
use crate::problem::{Content, Problem, Test};
use crate::text::{decode, read_bytes};
use crate::{Error, Result};

/// Once parsed, a file may take some 20 times its size as JSON, and 90 times as MessagePack.
const MAX_CPH_BYTES: usize = 32 << 20;
const MAX_COMPETITEST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Stored {
    pub tests: Vec<Test>,
    pub is_interactive: bool,
    /// The checker's path as it was saved, perhaps on another machine.
    pub checker: Option<String>,
    time: Option<Duration>,
    memory_bytes: Option<u64>,
    input_file: Option<String>,
    output_file: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CphProblem {
    tests: Vec<CphTest>,
    /// In milliseconds and in megabytes.
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    interactive: Option<bool>,
    custom_checker_path: Option<String>,
    /// Only some of CPH's ports have this switch.
    use_custom_checker: Option<bool>,
    input: Option<CphStream>,
    output: Option<CphStream>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CphTest {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CphStream {
    file_name: Option<String>,
}

impl Stored {
    pub fn set_limits(&self, problem: &mut Problem<'_>) {
        problem.limits.base.time = self.time.unwrap_or(problem.limits.base.time);
        problem.limits.base.memory_bytes = self.memory_bytes.unwrap_or(problem.limits.base.memory_bytes);
        problem.calling = crate::problem::Calling::of_files(self.input_file.clone(), self.output_file.clone());
    }
}

/// A case that was added by hand often has a blank answer, which stands for none.
fn test(name: String, input: &[u8], answer: &[u8]) -> Option<Test> {
    let answer = (!answer.trim_ascii().is_empty()).then(|| Content::of(answer));
    (answer.is_some() || !input.trim_ascii().is_empty()).then(|| Test::new(name, Content::of(input), answer))
}

/// The checker that a saved problem names. Its `folder` may have moved since, so the longest end of the path that
/// lies there counts.
pub(super) fn find_checker(saved: &str, folder: &Path) -> Result<PathBuf> {
    let parts: Vec<&str> = saved.trim().split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let moved = (0..parts.len()).map(|start| folder.join(PathBuf::from_iter(&parts[start..])));
    let found = [folder.join(saved.trim())].into_iter().chain(moved).find(|path| path.is_file());
    let advice = "give it with --checker, or a comparison with --compare";
    found.ok_or_else(|| Error::new(format!("the checker {saved} that CPH has saved is not a file; {advice}")))
}

pub(super) fn read(solution: &Path) -> Result<Stored> {
    let folder = solution.parent().unwrap_or(Path::new(""));
    let load = |path: &Path, limit: usize, parse: fn(&[u8]) -> Result<Stored>| {
        parse(&read_bytes(path, limit)?).map_err(|error| error.within(path.display()))
    };
    // The rest of the name is a hash of where the solution lay, so a folder that was moved has several.
    let prefix = format!(".{}_", file_name(solution));
    let is_own = |path: &PathBuf| file_name(path).starts_with(&prefix) && file_name(path).ends_with(".prob");
    let saved = list(&folder.join(".cph")).unwrap_or_default().into_iter().filter(is_own);
    let newest = saved.max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    let mut stored = newest.map(|path| load(&path, MAX_CPH_BYTES, parse_cph)).transpose()?.unwrap_or_default();

    let packed = solution.with_extension("testcases");
    let places = ["", "test", "tests", "testcases"].map(|place| folder.join(place).join(&*file_name(&packed)));
    if let Some(path) = places.iter().find(|path| path.is_file()) {
        stored.tests.extend(load(path, MAX_COMPETITEST_BYTES, parse_competitest)?.tests);
    }
    Ok(stored)
}

fn parse_cph(bytes: &[u8]) -> Result<Stored> {
    let saved: CphProblem = serde_json::from_str(&decode(bytes))
        .map_err(|error| Error::new(format!("not a problem as CPH saves it: {error}")))?;
    let tests = saved.tests.iter().zip(1..);
    let usable = |limit: Option<f64>| limit.filter(|limit| (1.0..1e7).contains(limit));
    let named = |stream: Option<CphStream>| stream?.file_name.filter(|name| crate::exec::check_file_name(name).is_ok());
    Ok(Stored {
        tests: tests
            .filter_map(|(case, number)| test(format!("cph-{number}"), case.input.as_bytes(), case.output.as_bytes()))
            .collect(),
        checker: saved
            .custom_checker_path
            .filter(|path| !path.trim().is_empty() && saved.use_custom_checker != Some(false)),
        is_interactive: saved.interactive == Some(true),
        time: usable(saved.time_limit).map(|milliseconds| Duration::from_secs_f64(milliseconds / 1e3)),
        memory_bytes: usable(saved.memory_limit).map(|megabytes| (megabytes as u64) << 20),
        input_file: named(saved.input),
        output_file: named(saved.output),
    })
}

/// A Lua table in MessagePack: a map by number, or a list if the numbers run from 1.
fn parse_competitest(mut bytes: &[u8]) -> Result<Stored> {
    let broken = |why: &dyn std::fmt::Display| Error::new(format!("not cases as CompetiTest saves them: {why}"));
    let mut cases: Vec<(u64, Value)> = match rmpv::decode::read_value_with_max_depth(&mut bytes, 16) {
        Ok(Value::Map(cases)) => cases.into_iter().map(|(key, case)| (key.as_u64().unwrap_or(0), case)).collect(),
        Ok(Value::Array(cases)) => (1..).zip(cases).collect(),
        Ok(_) => return Err(broken(&"it holds no table")),
        Err(error) => return Err(broken(&error)),
    };
    cases.sort_by_key(|&(number, _)| number);
    let tests = cases.iter().filter_map(|(number, case)| {
        let [input, answer] = ["input", "output"].map(|key| case[key].as_slice().unwrap_or_default());
        test(format!("competitest-{number}"), input, answer)
    });
    Ok(Stored { tests: tests.collect(), ..Stored::default() })
}

/// For the fuzzer: any bytes give an error, or cases that are not blank.
pub(in crate::problem) fn read_any(bytes: &[u8]) -> Result<(), String> {
    let mut tests = [parse_cph(bytes), parse_competitest(bytes)].into_iter().flatten().flat_map(|stored| stored.tests);
    match tests
        .find(|test| test.answer.is_none() && test.input.read().map_or(true, |input| input.trim_ascii().is_empty()))
    {
        Some(test) => Err(format!("the case {} is blank", test.name)),
        None => Ok(()),
    }
}
