//! A folder of Library Checker: `info.toml`, whose tests the programs in `gen/` print.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::loader::Package;
use super::programs::{self, Unusable};
use super::{MAX_MANIFEST_BYTES, SECOND, amount, cached_folder, inside, pattern, source};
use crate::error::fail;
use crate::problem::{Checker, CheckerProgram, Command, Content, Expectation, Generator, Reading, Role, Test, Tool};
use crate::text::{excerpt, read_text};
use crate::{Error, Result, Verdict, files};

const INFO: &str = "info.toml";
/// The judge's, for every problem.
const MEMORY_BYTES: u64 = 1024 << 20;
const MAX_TESTS: u64 = 10_000;

#[derive(Deserialize)]
struct Info {
    timelimit: f64,
    #[serde(default)]
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: toml::Table,
    checker: Option<String>,
    verifier: Option<String>,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: String,
    expect: Option<String>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// Whether it is a function that a grader calls.
    function: bool,
}

pub(super) fn is_at(folder: &Path) -> bool {
    folder.join(INFO).is_file() && (folder.join("sol").is_dir() || folder.join("gen").is_dir())
}

impl Info {
    fn parse(text: &str) -> Result<Self> {
        let text = &text.replace('\u{a0}', " ");
        let info: Self = toml::from_str(text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            Error::new(format!("line {}: {}", before.filter(|&byte| byte == b'\n').count() + 1, error.message().trim()))
        })?;
        if info.tests.iter().map(|tests| u64::from(tests.number)).sum::<u64>() > MAX_TESTS {
            fail!("it lists more than {MAX_TESTS} tests");
        }
        info.paths().map(|_| info)
    }

    fn paths(&self) -> Result<Vec<PathBuf>> {
        let names =
            self.tests.iter().map(|tests| &tests.name).chain(self.solutions.iter().map(|solution| &solution.name));
        names.chain(&self.checker).chain(&self.verifier).map(|name| inside(name)).collect()
    }

    /// The `params.h` that the repository's own script would write into the folder.
    fn header(&self) -> String {
        let define = |(name, value): (&String, &toml::Value)| {
            format!("#define {name} {}{value}\n", if value.is_integer() { "(long long)" } else { "" })
        };
        self.params.iter().map(define).collect()
    }
}

pub(super) fn load(package: &mut Package<'_>) -> Result<()> {
    let (root, path) = (package.root.clone(), package.root.join(INFO));
    let in_info = |error: Error| error.within(path.display());
    let info = Info::parse(&read_text(&path, MAX_MANIFEST_BYTES)?).map_err(in_info)?;
    let problem = &mut package.problem;
    problem.limits.base.time =
        Duration::from_nanos(amount("timelimit", &info.timelimit.to_string(), SECOND).map_err(in_info)?);
    problem.limits.base.memory_bytes = MEMORY_BYTES;
    problem.limits.are_exact = true;

    // Programs include "params.h" and "../params.h", so it is found from a folder and from one below that.
    let header = info.header();
    let params = cached_folder(&format!("params {header}"), |folder| {
        files::create_folder(&folder.join("gen"))?;
        files::write_whole(&folder.join("params.h"), header.as_bytes())
    })?;
    let common = package.library("common", "random.h");
    package.problem.material.include_folders = [params.join("gen"), params].into_iter().chain(common.clone()).collect();
    if common.is_none() {
        package.note("no folder above this one holds common/, whose headers its programs need");
    }

    let named = |name: &Option<String>, usual: &str| root.join(name.as_deref().unwrap_or(usual));
    package
        .problem
        .inputs
        .validators
        .push(package.testlib_tool(Role::Validator, &named(&info.verifier, "verifier.cpp"))?);
    let checker = package.testlib_tool(Role::Checker, &named(&info.checker, "checker.cpp"))?;
    package.problem.judging.checker = Checker::Program(Box::new(CheckerProgram::new(checker)));
    add_tests(package, &info.tests)?;

    let model = Solution { name: "correct.cpp".to_owned(), ..Solution::default() };
    for solution in [&model].into_iter().chain(info.solutions.iter().filter(|other| other.name != model.name)) {
        let name = format!("sol/{}", solution.name);
        let found = if solution.function && !root.join("grader/grader.cpp").is_file() {
            Err(Unusable::Unsupported("it is a function, and there is no grader/grader.cpp to call it".to_owned()))
        } else {
            programs::of_file(&root.join(&name))
        };
        package.add_solution(name, found, solution.expected().map_err(in_info)?, solution.name == model.name);
    }
    Ok(())
}

fn add_tests(package: &mut Package<'_>, all: &[Tests]) -> Result<()> {
    let folder = package.root.join("gen");
    let mut commands = Vec::new();
    // A generator may take its argument for an index or a size, which a large seed would overrun.
    let uses = pattern(r"\[\s*seed\s*\]|\.at\(\s*seed\s*\)|assert\([^;]*seed|[-+*<>]\s*seed\b|\bseed\s*[-+*/<>]");
    for Tests { name, number } in all {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let tool =
            (extension != "in").then(|| package.testlib_tool(Role::Generator, &folder.join(name))).transpose()?;
        let tool = tool.map(Arc::new);
        for index in 0..*number {
            let name = format!("{stem}_{index:02}");
            let input = match &tool {
                Some(tool) => Content::printed(Arc::clone(tool), vec![index.to_string()]),
                None => Content::File(folder.join(format!("{name}.in"))),
            };
            let test = Test { reading: Reading::Bytes, ..Test::new(name, input, None) };
            package.add_test(test, tool.is_none() && stem == "example")?;
        }
        let is_random = stem.contains("random") || stem.contains("small");
        let takes_any_seed = |tool: &Arc<Tool>| is_random && !uses.is_match(&source(&tool.path));
        commands.extend(tool.filter(takes_any_seed).map(|tool| Command { tool, arguments: vec!["{seed}".to_owned()] }));
    }
    package.problem.inputs.generator = Generator::of_commands(commands);
    Ok(())
}

impl Solution {
    /// The repository's script knows no limit of memory, so a crash stands for that too.
    fn expected(&self) -> Result<Expectation> {
        let failures: [(&str, bool, &[Verdict]); 3] = [
            ("WA", self.allow_wa, &[Verdict::Wa]),
            ("TLE", self.allow_tle, &[Verdict::Tle]),
            ("RE", self.allow_re, &[Verdict::Re, Verdict::Mle]),
        ];
        let allowed =
            failures.iter().filter(|(_, is_allowed, _)| *is_allowed).flat_map(|(.., verdicts)| verdicts.to_vec());
        match self.expect.as_deref().filter(|name| !matches!(*name, "" | "AC")) {
            None => Ok(Expectation::one_of(&Vec::from_iter([Verdict::Ac].into_iter().chain(allowed)))),
            Some(name) => match failures.iter().find(|(known, ..)| *known == name) {
                Some((.., verdicts)) => {
                    Ok(Expectation { tolerated: allowed.collect(), ..Expectation::one_of(verdicts) })
                }
                None => fail!("expect is \"{}\" for {}; it may be WA, TLE or RE", excerpt(name), excerpt(&self.name)),
            },
        }
    }
}

/// For the fuzzer: the files that this text names.
pub(super) fn paths_in(text: &str) -> Vec<PathBuf> {
    Info::parse(text).and_then(|info| info.paths()).unwrap_or_default()
}
