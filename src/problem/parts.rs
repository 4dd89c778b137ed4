//! The parts of a problem that flags set, or that are found beside a solution.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::Regex;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Calling, Checker, CheckerProgram, Command, Convention, Description, Fact, Generator, Interactor, Objective,
    Problem, Role, Scorer, Scoring, Tester, Tool, samples,
};
use crate::error::fail;
use crate::exec::{Language, ProgramOptions, Toolchain, scan};
use crate::format::{Format, MAX_CASE_BYTES, Origin};
use crate::text::{any_optional_path, flag_words, path_text, read_text, shell_word};
use crate::{Error, Result};

/// What the command line adds to a problem that is loaded from files.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub caps: Vec<(String, i64)>,
    pub toolchain: Toolchain,
    pub parts: Parts,
    pub purpose: Purpose,
    /// The solution that is to be judged, where the problem is named apart from it.
    pub solution: Option<PathBuf>,
    /// Whether the user has named cases in place of the problem's own.
    pub has_named_cases: bool,
    /// Whether every stored case of a puzzle file is a test, and not only its samples.
    pub takes_all_tests: bool,
    /// The limits that flags set in place of the problem's own.
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
}

/// What a problem is opened for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Any,
    /// Only to judge cases that have their answers, so nothing that makes, validates or answers cases is looked for.
    StoredCases,
}

impl Settings {
    pub fn new(caps: &[(String, i64)], toolchain: &Toolchain) -> Self {
        Self { caps: caps.to_vec(), toolchain: toolchain.clone(), ..Self::default() }
    }

    pub fn for_judging(caps: &[(String, i64)], options: &ProgramOptions) -> Self {
        let ProgramOptions { time_limit, memory_limit, .. } = *options;
        Self { time_limit, memory_limit, ..Self::new(caps, &options.toolchain) }
    }
}

/// Each is named as its flag is. `run.json` keeps them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parts {
    #[serde(with = "any_optional_path")]
    pub reference: Option<PathBuf>,
    /// Each is a program, or a command with parameters.
    pub generator: Vec<String>,
    #[serde(with = "any_optional_path")]
    pub checker: Option<PathBuf>,
    #[serde(with = "any_optional_path")]
    pub validator: Option<PathBuf>,
    #[serde(with = "any_optional_path")]
    pub interactor: Option<PathBuf>,
    pub compare: Option<String>,
    pub format: Option<String>,
    #[serde(with = "any_optional_path")]
    pub samples: Option<PathBuf>,
    #[serde(with = "any_optional_path")]
    pub statement: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    #[serde(skip_serializing_if = "Option::is_none", with = "any_optional_path")]
    pub scorer: Option<PathBuf>,
    /// A program, or a command with parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tester: Option<String>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The flags that give these parts again, for a replay command.
    pub fn to_arguments(&self) -> Vec<String> {
        let paths = [
            ("--reference", &self.reference),
            ("--checker", &self.checker),
            ("--validator", &self.validator),
            ("--interactor", &self.interactor),
            ("--samples", &self.samples),
            ("--statement", &self.statement),
            ("--scorer", &self.scorer),
        ];
        let paths = paths.map(|(flag, path)| (flag, path.as_ref().map(path_text)));
        let generators = self.generator.iter().map(|command| ("--generator", Some(command.clone())));
        let objective = self.objective.map(|objective| objective.as_str().to_owned());
        let texts = [
            ("--objective", objective),
            ("--tester", self.tester.clone()),
            ("--compare", self.compare.clone()),
            ("--format", self.format.clone()),
        ];
        let flags = paths.into_iter().chain(generators).chain(texts);
        flags.filter_map(|(flag, value)| Some(flag_words(flag, &value?))).flatten().collect()
    }

    /// Puts each part in place of the problem's own.
    pub(super) fn apply(&self, problem: &mut Problem<'_>, toolchain: &Toolchain) -> Result<()> {
        let toolchain = Toolchain { include_folders: problem.material.include_folders.clone(), ..toolchain.clone() };
        let limits = problem.limits.base;
        let unchecked = |role: Role, path: &Path| {
            let mut tool = Tool::new(role, path.to_owned(), limits, &toolchain);
            tool.convention = convention_of(role, path);
            tool
        };
        let tool = |role: Role, path: &Path| require_file(role, path).map(|()| unchecked(role, path));
        if let Some(text) = &self.format {
            let origin = Origin { is_flag: true, ..Origin::of("--format", text) };
            problem.inputs.description = Description::stated(Format::compile(text, origin, &[], MAX_CASE_BYTES)?);
        }
        if let Some(path) = &self.samples {
            samples::use_samples_at(problem, path)?;
        }
        if let Some(path) = &self.statement {
            problem.material.statement = Some(path.clone());
        }
        let mut commands = Vec::new();
        for text in &self.generator {
            let text = if Path::new(text).is_file() { shell_word(text) } else { text.clone() };
            let command = Command::parse(&text, &commands, |path| unchecked(Role::Generator, Path::new(path)));
            let mut command = command.map_err(|error| error.within("--generator"))?;
            require_file(Role::Generator, &command.tool.path)?;
            if command.arguments.is_empty() {
                command.arguments.push("{seed}".to_owned());
            }
            commands.push(command);
        }
        if let Some(generator) = Generator::of_commands(commands) {
            problem.inputs.generator = Some(generator);
        }
        if let Some(path) = &self.validator {
            problem.inputs.validators = vec![tool(Role::Validator, path)?];
        }
        if let Some(text) = &self.compare {
            problem.judging.checker =
                Checker::Compare(Fact::stated(text.parse().map_err(|error: Error| error.within("--compare"))?));
        }
        if let Some(path) = &self.checker {
            problem.judging.checker = Checker::Program(Box::new(CheckerProgram::new(tool(Role::Checker, path)?)));
        }
        if let Some(path) = &self.interactor {
            problem.calling = Calling::Interactive(Arc::new(Interactor::new(tool(Role::Interactor, path)?)));
        }
        if let Some(objective) = self.objective {
            problem.judging.scoring = Some(Scoring::Objective(objective));
        }
        if let Some(path) = &self.scorer {
            let objective = problem.objective().unwrap_or_default();
            problem.judging.checker = Checker::Scorer(Box::new(Scorer::new(tool(Role::Scorer, path)?, objective)));
        }
        if let Some(text) = &self.tester {
            let text = if Path::new(text).is_file() { shell_word(text) } else { text.clone() };
            let tester = Tester::parse(&text, |path| unchecked(Role::Tester, Path::new(path)));
            let tester = tester.map_err(|error| error.within("--tester"))?;
            require_file(Role::Tester, &tester.tool.path)?;
            problem.calling = Calling::Wrapped(Arc::new(tester));
        }
        match (&self.reference, problem.judging.reference.clone()) {
            (Some(path), _) => problem.set_reference(tool(Role::Reference, path)?),
            // The problem's own reference must talk to the new interactor.
            (None, Some(own)) if self.interactor.is_some() => {
                let own = &own.tool;
                problem.set_reference(Tool::new(own.role, own.path.clone(), own.limits, &own.toolchain));
            }
            _ => {}
        }
        Ok(())
    }
}

fn require_file(role: Role, path: &Path) -> Result<()> {
    if !path.is_file() {
        fail!("the {} {} is not a file", role.as_str(), path.display());
    }
    Ok(())
}

/// Kattis's, if the source exits with 42 or uses one of the headers that do so for it.
fn convention_of(role: Role, path: &Path) -> Convention {
    let signs = r#"(?i-u)(exit|return|(ac|accepted|accept|ok|valid)\s*=)[\s(]*42\b|"validat(e|or|ion)\.h""#;
    if matches!(role, Role::Scorer | Role::Tester) {
        return Convention::of_scorer(path);
    }
    let judges = matches!(role, Role::Validator | Role::Checker | Role::Interactor);
    let Some(language) = Language::of_file(path).filter(|_| judges) else { return Convention::Testlib };
    let code = scan::without_comments(&read_text(path, 1 << 20).unwrap_or_default(), language);
    let is_kattis = !code.contains("testlib.h") && Regex::new(signs).is_ok_and(|signs| signs.is_match(&code));
    if is_kattis { Convention::Kattis } else { Convention::Testlib }
}
