//! Writes `problem.yaml` and the stub of a statement.

use std::time::Duration;

use super::{File, LEGACY_FACTOR, Version};
use crate::problem::{KATTIS_CODE_BYTES, KATTIS_OUTPUT_BYTES, Objective, Problem, Timing};
use crate::text::digest;

pub(super) const METADATA: &str = "problem.yaml";

/// What judges an output.
pub(super) enum Validation {
    /// With the flags that all tests share.
    Default(Vec<String>),
    Custom,
    Interactive,
}

pub(super) struct Settings {
    pub version: Version,
    pub validation: Validation,
    /// Whether more points or fewer are better, if it gives any; and whether its output validator gives them.
    pub objective: Option<Objective>,
    pub gives_credit: bool,
    pub time_limit: Duration,
    pub timing: Timing,
    pub memory_bytes: u64,
    /// The limit that the problem or the user states.
    pub output_limit: Option<u64>,
    pub longest_output: u64,
    pub largest_solution: u64,
}

/// A YAML string; JSON's are.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The same name gives the same id, so that a judge knows a second export for an update.
fn uuid(name: &str) -> String {
    let id = format!("{:032x}", digest(name.as_bytes()));
    format!("{}-{}-8{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..])
}

impl Settings {
    pub fn files(&self, name: &str) -> Vec<File<'static>> {
        let seconds = self.time_limit.as_secs_f64();
        let mut lines = vec![format!("name: {}", quoted(name)), format!("uuid: {}", uuid(name))];
        let mut limits = vec![format!("memory: {}", self.memory_bytes.div_ceil(1 << 20))];
        // problemtools warns of an answer that takes over half of the limit.
        let needed = 2 * self.longest_output;
        let output = self.output_limit.or((needed > KATTIS_OUTPUT_BYTES).then_some(needed));
        limits.extend(output.map(|bytes| format!("output: {}", bytes.max(self.longest_output).div_ceil(1 << 20))));
        if self.largest_solution > KATTIS_CODE_BYTES {
            limits.push(format!("code: {}", self.largest_solution.div_ceil(1 << 10)));
        }
        let Timing { accepted_factor, slow_factor, .. } = self.timing;
        let mut files = Vec::new();
        if self.version == Version::Legacy {
            let score = if self.gives_credit { " score" } else { "" };
            lines.push(match self.validation {
                Validation::Default(_) => "validation: default".to_owned(),
                Validation::Custom => format!("validation: custom{score}"),
                Validation::Interactive => format!("validation: custom interactive{score}"),
            });
            if let Some(objective) = self.objective {
                lines.push(format!(
                    "type: scoring\ngrading:\n  objective: {}\n  show_test_data_groups: true",
                    objective.as_str()
                ));
            }
            if let Validation::Default(flags) = &self.validation
                && !flags.is_empty()
            {
                lines.push(format!("validator_flags: {}", flags.join(" ")));
            }
            // This format has no time limit, but a multiple of the slowest accepted time.
            limits.push(format!("time_multiplier: {accepted_factor}"));
            files.push(File::new("domjudge-problem.ini", format!("timelimit = {seconds}\n").into_bytes()));
        } else {
            let kind = match (self.objective, &self.validation) {
                (Some(_), Validation::Interactive) => "[scoring, interactive]",
                (Some(_), _) => "scoring",
                (None, Validation::Interactive) => "interactive",
                (None, _) => "pass-fail",
            };
            lines.splice(..0, ["problem_format_version: 2025-09".to_owned(), format!("type: {kind}")]);
            limits.push(format!("time_limit: {seconds:?}"));
            // The limit must be a multiple of the resolution.
            limits.extend((seconds.fract() != 0.0).then(|| format!("time_resolution: {seconds:?}")));
            if (accepted_factor, slow_factor) != (2.0, 1.5) {
                let factors = format!("ac_to_time_limit: {accepted_factor:?}, time_limit_to_tle: {slow_factor:?}");
                limits.push(format!("time_multipliers: {{{factors}}}"));
            }
        }
        let text = format!("{}\nlimits:\n  {}\n", lines.join("\n"), limits.join("\n  "));
        files.push(File::new(METADATA, text.into_bytes()));
        files
    }
}

/// The lines by which a `problem.yaml` that the user has added to would judge otherwise than the `new` one.
pub(super) fn differences(edited: &str, new: &str) -> Vec<String> {
    let mut keys = vec![
        "problem_format_version",
        "type",
        "validation",
        "validator_flags",
        "memory",
        "output",
        "code",
        "time_limit",
    ];
    // Any other multiplier was fitted, so that the judge derives our limit.
    keys.extend((!new.contains(&format!("time_multiplier: {LEGACY_FACTOR}\n"))).then_some("time_multiplier"));
    let judging_lines = |text: &str| -> Vec<String> {
        let lines = text.lines().map(|line| line.split(" #").next().unwrap_or_default().trim());
        let is_judging = |line: &&str| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key));
        lines.filter(is_judging).map(str::to_owned).collect()
    };
    let (edited, new) = (judging_lines(edited), judging_lines(new));
    let missing = new.iter().filter(|line| !edited.contains(line)).map(|line| format!("set \"{line}\""));
    // The user may add limits of their own.
    let is_stale = |line: &&String| {
        line.starts_with("validator_flags") && !new.iter().any(|new| new.starts_with("validator_flags"))
    };
    missing.chain(edited.iter().filter(is_stale).map(|line| format!("remove \"{line}\""))).collect()
}

fn latex(text: &str) -> String {
    let spell = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' | '^' | '~' => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(spell).collect()
}

pub(super) fn statement(problem: &Problem<'_>, version: Version) -> File<'static> {
    let description = problem.inputs.stated_format().map_or("", |format| format.description());
    let lines = description.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let format: String = lines.map(|line| format!("% {}\n", line.trim_end())).collect();
    let output = if problem.interactor().is_some() { "Interaction" } else { "Output" };
    let text = format!(
        "\\problemname{{{}}}\n\nWrite the story here.\n\n\\section*{{Input}}\n\n{format}Describe the input here.\n\n\
         \\section*{{{output}}}\n\nDescribe the {} here.\n",
        latex(&problem.name),
        output.to_lowercase()
    );
    File::new(format!("{}/problem.en.tex", version.statement_folder()), text.into_bytes())
}
