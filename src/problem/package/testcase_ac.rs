//! A folder of testcase-ac, where names give the roles: `correct_*`, `generator_*`, `sample_1.in` and so on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::loader::Package;
use super::{FAILURES, MEBIBYTE, MILLISECOND, file_name, list, programs, source, yaml};
use crate::corpus::is_saved_by_stress;
use crate::problem::{Checker, CheckerProgram, Command, Content, Expectation, Generator, Role, Test};
use crate::{Error, Result, Verdict};

const METADATA: &str = "metadata.yaml";

/// The metadata is optional, and a contestant's folder may hold a `correct.cpp` too.
pub(super) fn is_at(folder: &Path) -> bool {
    let has = |prefix| list(folder).is_ok_and(|paths| paths.iter().any(|path| file_name(path).starts_with(prefix)));
    let metadata = folder.join(METADATA);
    match metadata.is_file() {
        true => has("correct") || source(&metadata).contains("timeLimitMs"),
        false => folder.join("validator.cpp").is_file() && has("correct_") && has("generator_"),
    }
}

pub(super) fn load(package: &mut Package<'_>) -> Result<()> {
    let (root, path) = (package.root.clone(), package.root.join(METADATA));
    let metadata = yaml::read(&path)?.value;
    let limits = &mut package.problem.limits.base;
    let amount = |key, unit| yaml::amount(&metadata, key, unit).map_err(|error: Error| error.within(path.display()));
    limits.time = amount("timeLimitMs", MILLISECOND)?.map_or(limits.time, Duration::from_nanos);
    limits.memory_bytes = amount("memoryLimitMb", MEBIBYTE)?.unwrap_or(limits.memory_bytes);
    package.problem.material.include_folders = Vec::from_iter(package.library("third_party/testlib", "testlib.h"));

    let mut files = list(&root)?;
    files.retain(|path| path.is_file());
    files.sort();
    let mut commands = Vec::new();
    for path in &files {
        add_file(package, path, &mut commands)?;
    }
    package.problem.inputs.generator = Generator::of_commands(commands);
    if yaml::is_true(&metadata["isSpecialJudge"]) && !root.join("checker.cpp").is_file() {
        package.cannot_judge("the problem has a special judge, and the folder has no checker.cpp");
    }
    if yaml::is_true(&metadata["outputOnly"]) {
        package.note("the problem has no input, so there are no cases to try");
    }
    Ok(())
}

fn add_file(package: &mut Package<'_>, path: &Path, generators: &mut Vec<Command>) -> Result<()> {
    let name = file_name(path).into_owned();
    let answer_at = |path: PathBuf| path.is_file().then_some(Content::File(path));
    let is = |prefix: &str| name.starts_with(prefix);
    if name.contains(".out") || is_saved_by_stress(path, path.with_extension("out").is_file()) || is(".") {
        // An answer is found through its input, and what `stress` saved is no part of the problem.
    } else if is("correct") || is("rejected") {
        let expected = Expectation::one_of(if is("correct") { &[Verdict::Ac] } else { &FAILURES });
        package.add_solution(name.clone(), programs::of_file(path), expected, false);
    } else if is("generator") || is("singlegen") {
        match package.testlib_tool(Role::Generator, path).map(Arc::new) {
            Ok(tool) if is("generator") => generators.push(Command { tool, arguments: vec!["{seed}".to_owned()] }),
            Ok(tool) => {
                let answer = answer_at(path.with_file_name(format!("{name}.out")));
                package.add_test(Test::new(name, Content::printed(tool, Vec::new()), answer), false)?;
            }
            Err(error) => package.skip(format!("left out {error}")),
        }
    } else if name == "validator.cpp" {
        package.problem.inputs.validators.push(package.testlib_tool(Role::Validator, path)?);
    } else if name == "checker.cpp" {
        package.problem.judging.checker =
            Checker::Program(Box::new(CheckerProgram::new(package.testlib_tool(Role::Checker, path)?)));
    } else if is("testcase") || name.contains(".in") {
        let answer =
            if name.contains(".in") { answer_at(path.with_file_name(name.replacen(".in", ".out", 1))) } else { None };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        package.add_test(Test::new(stem, Content::File(path.to_owned()), answer), is("sample"))?;
    }
    Ok(())
}
