//! Lays out a verified problem as a package in Kattis's format, which DOMjudge imports too.

mod programs;
mod write;

use std::time::Duration;

use self::programs::{Sources, Wrapper, plain_name};
pub(crate) use self::write::{check_destination, write};
use super::verify::{Judged, Verified};
use crate::corpus::Item;
use crate::error::fail;
use crate::exec::Target;
use crate::problem::{Checker, Problem};
use crate::text::digest;
use crate::{Result, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    Legacy,
    Of2025,
}

pub(crate) struct File {
    /// With `/` between folders.
    path: String,
    bytes: Vec<u8>,
    is_executable: bool,
}

impl File {
    fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), is_executable: false }
    }
}

pub(crate) struct Package<'a> {
    problem: &'a Problem<'a>,
    verified: &'a Verified,
    version: Version,
    pub files: Vec<File>,
    pub solutions: usize,
    /// For the user.
    pub notes: Vec<String>,
}

/// Fails if no package can state this problem. That is known before any program runs.
pub(crate) fn check_problem(problem: &Problem<'_>) -> Result<()> {
    let name = &problem.name;
    if matches!(problem.calling, crate::problem::Calling::Files { .. }) {
        fail!("{name} names input or output files, and a package's solutions use the standard streams");
    } else if problem.inputs.stated_format().is_none() && problem.inputs.validators.is_empty() {
        fail!("a package needs an input validator, and {name} has neither an input key nor a validator");
    } else if matches!(problem.judging.checker, Checker::Function(_)) {
        fail!("the checker of {name} is no program, so a package cannot hold it");
    }
    Ok(())
}

/// A YAML string; JSON's are.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn latex(text: &str) -> String {
    let spell = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' | '^' | '~' => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(spell).collect()
}

impl<'a> Package<'a> {
    pub fn new(problem: &'a Problem<'a>, verified: &'a Verified, version: Version, memory_bytes: u64) -> Result<Self> {
        let mut package = Self { problem, verified, version, files: Vec::new(), solutions: 0, notes: Vec::new() };
        package.add_tests();
        package.add_statement();
        package.add_input_validators()?;
        let flags = package.add_output_validator()?;
        package.add_settings(flags, memory_bytes);
        package.add_solutions()?;
        Ok(package)
    }

    fn pick<T>(&self, legacy: T, newer: T) -> T {
        if self.version == Version::Legacy { legacy } else { newer }
    }

    fn add_tests(&mut self) {
        let items = &self.verified.items;
        // The samples of an interactive problem are dialogues, which only its author can choose.
        let is_named = |item: &Item| item.label.to_string().starts_with("sample/");
        let shortest = items
            .iter()
            .min_by_key(|item| item.case.bytes().len())
            .filter(|_| !items.iter().any(is_named) && items.len() > 1);
        let is_sample = |item: &Item| self.problem.interactor().is_none() && (is_named(item) || shortest == Some(item));
        let (samples, mut secrets): (Vec<_>, Vec<_>) = items.iter().partition(|item| is_sample(item));
        if secrets.is_empty() {
            secrets.clone_from(&samples);
        }
        for (group, items) in [("sample", samples), ("secret", secrets)] {
            for (at, item) in items.iter().enumerate() {
                let (label, width) = (item.label.to_string(), items.len().to_string().len());
                let name = label.rsplit('/').next().filter(|name| name.parse::<u64>().is_err());
                let path = format!(
                    "data/{group}/{:0width$}{}",
                    at + 1,
                    name.map(|name| format!("-{}", plain_name(name))).unwrap_or_default()
                );
                let mut answer = item.answer.as_ref().map(|answer| answer.to_bytes().into_owned()).unwrap_or_default();
                answer.extend(answer.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                self.files.extend([
                    File::new(format!("{path}.in"), item.case.bytes()),
                    File::new(format!("{path}.ans"), answer),
                ]);
            }
        }
    }

    fn add_statement(&mut self) {
        let lines =
            self.problem.inputs.stated_format().into_iter().flat_map(|format| format.description().split(['\n', '\r']));
        let format: String =
            lines.filter(|line| !line.trim().is_empty()).map(|line| format!("% {}\n", line.trim_end())).collect();
        let output = if self.problem.interactor().is_some() { "Interaction" } else { "Output" };
        let text = format!(
            "\\problemname{{{}}}\n\nWrite the story here.\n\n\\section*{{Input}}\n\n{format}Describe the input here.\n\n\
             \\section*{{{output}}}\n\nDescribe the {} here.\n",
            latex(&self.problem.name),
            output.to_lowercase()
        );
        self.files.push(File::new(format!("{}/problem.en.tex", self.pick("problem_statement", "statement")), text));
    }

    fn add_input_validators(&mut self) -> Result<()> {
        let problem = self.problem;
        self.files.extend(
            problem
                .inputs
                .stated_format()
                .as_ref()
                .map(|format| File::new("input_validators/format.cpp", format.standalone_validator())),
        );
        for (at, tool) in problem.inputs.validators.iter().enumerate() {
            self.files.extend(Wrapper::new(format!("input_validators/validator{}", at + 1)).validator(problem, tool)?);
        }
        Ok(())
    }

    /// Gives the flags of the default validator, if that will do.
    fn add_output_validator(&mut self) -> Result<Option<Vec<String>>> {
        let (problem, mut wrapper) =
            (self.problem, Wrapper::new(self.pick("output_validators/checker", "output_validator").to_owned()));
        let files = match (problem.interactor().map(|interactor| &interactor.tool), &problem.judging.checker) {
            (None, Checker::Compare(comparison)) if comparison.value.kattis_flags().is_some() => {
                return Ok(comparison.value.kattis_flags());
            }
            (None, Checker::Compare(comparison)) => {
                let sources = Sources::python("unordered", include_str!("unordered.py").to_owned());
                let command = wrapper.add(
                    "checker",
                    sources,
                    if comparison.value.ignores_case { "\"$2\" nocase" } else { "\"$2\"" },
                )?;
                wrapper.finish(&format!("exec {command}\n"))
            }
            (interactor, Checker::Program(checker)) => {
                wrapper.output_validator(problem, interactor, Some(&checker.tool))?
            }
            (interactor, _) => wrapper.output_validator(problem, interactor, None)?,
        };
        self.files.extend(files);
        Ok(None)
    }

    fn add_settings(&mut self, flags: Option<Vec<String>>, memory_bytes: u64) {
        let (name, is_interactive) = (&self.problem.name, self.problem.interactor().is_some());
        // The same name gives the same id, so that a judge knows a second export for an update.
        let id = format!("{:032x}", digest(name.as_bytes()));
        let mut yaml = format!(
            "name: {}\nuuid: {}-{}-8{}-8{}-{}\n",
            quoted(name),
            &id[..8],
            &id[8..12],
            &id[13..16],
            &id[17..20],
            &id[20..]
        );
        let (seconds, memory) = (self.verified.limit.as_secs_f64(), memory_bytes.div_ceil(1 << 20));
        if self.version == Version::Legacy {
            let validation = if is_interactive {
                "custom interactive"
            } else if flags.is_some() {
                "default"
            } else {
                "custom"
            };
            yaml += &format!("validation: {validation}\n");
            yaml.extend(
                flags.filter(|flags| !flags.is_empty()).map(|flags| format!("validator_flags: {}\n", flags.join(" "))),
            );
            // This format has no time limit, but a multiple of the slowest accepted time.
            let accepted = self.verified.programs.iter().filter(|program| self.folder_of(program) == Some("accepted"));
            let slowest = accepted
                .filter_map(|program| Some(program.slowest()?.0))
                .max()
                .unwrap_or_default()
                .max(Duration::from_millis(1));
            yaml += &format!(
                "limits:\n  memory: {memory}\n  time_multiplier: {}\n",
                (seconds / slowest.as_secs_f64()).clamp(2.0, 5.0) as u32
            );
        } else {
            let kind = if is_interactive { "interactive" } else { "pass-fail" };
            // The limit must be a multiple of the resolution.
            let resolution =
                if seconds.fract() == 0.0 { String::new() } else { format!("  time_resolution: {seconds:?}\n") };
            yaml = format!(
                "problem_format_version: 2025-09\ntype: {kind}\n{yaml}limits:\n  time_limit: {seconds:?}\n{resolution}  memory: {memory}\n"
            );
            if let Some(flags) = flags.filter(|flags| !flags.is_empty()) {
                let text = format!("output_validator_args: {}\n", serde_json::json!(flags));
                let has_samples = self.files.iter().any(|file| file.path.starts_with("data/sample/"));
                let groups = ["secret"].into_iter().chain(has_samples.then_some("sample"));
                self.files.extend(groups.map(|group| File::new(format!("data/{group}/test_group.yaml"), text.clone())));
            }
        }
        self.files.push(File::new("problem.yaml", yaml));
        if self.version == Version::Legacy {
            self.files.push(File::new("domjudge-problem.ini", format!("timelimit = {seconds}\n")));
        }
    }

    /// The folder for what a program really gets, unless a judge could well give it something else.
    fn folder_of(&self, program: &Judged) -> Option<&'static str> {
        let has = |verdicts: &[Verdict]| program.runs().any(|(_, outcome)| verdicts.contains(&outcome.verdict));
        let (is_wrong, is_slow, crashes) =
            (has(&[Verdict::Wa]), has(&[Verdict::Tle]), has(&[Verdict::Re, Verdict::Mle]));
        let share = program.slowest()?.0.div_duration_f64(self.verified.limit);
        match (is_wrong, is_slow, crashes, self.version) {
            _ if self.verified.complaint(program).is_some() || has(&[Verdict::Ole, Verdict::Ce]) => None,
            (false, false, false, _) => {
                (share <= 1.0 / self.problem.limits.timing.accepted_factor).then_some("accepted")
            }
            (true, false, false, _) => Some("wrong_answer"),
            (false, true, false, _) | (true, true, false, Version::Legacy) => Some("time_limit_exceeded"),
            (false, false, true, _) | (_, _, true, Version::Legacy) => Some("run_time_error"),
            _ => Some("rejected"),
        }
    }

    fn add_solutions(&mut self) -> Result<()> {
        let mut places = Vec::new();
        for program in &self.verified.programs {
            let (name, folder) = (&program.submission.name, self.folder_of(program));
            let sources = match (&program.submission.target, folder) {
                (Target::File(path), Some(_)) => Sources::read(self.problem, path).map_err(|error| error.to_string()),
                (Target::Command(_), _) => Err("it is a command".to_owned()),
                _ => Err(self
                    .verified
                    .complaint(program)
                    .unwrap_or_else(|| "its verdict would depend on the judge".to_owned())),
            };
            let Ok(sources) = sources.map_err(|why| self.notes.push(format!("warning: {name} is left out: {why}")))
            else {
                continue;
            };
            let first = format!("submissions/{}/{}", folder.unwrap_or_default(), sources.stem);
            let place = (2..).map(|number| format!("{first}-{number}"));
            let place = std::iter::once(first.clone())
                .chain(place)
                .find(|place| !places.contains(place))
                .unwrap_or(first.clone());
            self.files.extend(sources.submission(&place, self.version));
            places.push(place);
        }
        if !places.iter().any(|place| place.starts_with("submissions/accepted/")) {
            fail!(
                "a package needs an accepted solution, and {} has none; list one as AC under [expect]",
                self.problem.name
            );
        }
        self.solutions = places.len();
        Ok(())
    }
}
