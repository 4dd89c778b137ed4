//! The flags that say how programs are built and limited.

use std::time::Duration;

use super::{parse_memory, parse_time};
use crate::process::{Bounds, Language, Toolchain, check_file_name};
use crate::{Limits, Result};

const USUAL_OUTPUT_LIMIT: u64 = 64 << 20;

// Shared by `run`, `stress` and `grade`, and saved in `run.json`.
#[derive(Debug, Clone, Default, PartialEq, clap::Args, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct ProgramOptions {
    /// CPU time for one case, such as 500ms [default: the puzzle's, more for slower languages]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    #[serde(rename = "time_limit_ns", with = "nanoseconds")]
    pub time_limit: Option<Duration>,
    /// Memory for one case, such as 256MB [default: the puzzle's, more for slower languages]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    #[serde(rename = "memory_limit_bytes")]
    pub memory_limit: Option<u64>,
    /// Output for one case [default: 64MB]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    #[serde(rename = "output_limit_bytes")]
    pub output_limit: Option<u64>,
    /// Put the case in this file of the scratch folder, as well as in input.txt; may be repeated
    #[arg(long, value_name = "NAME", value_parser = parse_file_name)]
    pub input_file: Vec<String>,
    /// Start a new process for every case
    #[arg(long)]
    pub cold: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub toolchain: Toolchain,
}

impl ProgramOptions {
    /// The flags that give these options again, for a replay command.
    pub fn to_arguments(&self) -> Vec<String> {
        let size =
            |bytes: u64| if bytes.is_multiple_of(1 << 20) { format!("{}MB", bytes >> 20) } else { format!("{bytes}B") };
        let limits = [
            ("--time-limit", self.time_limit.map(|time| format!("{}ms", time.as_nanos() as f64 / 1e6))),
            ("--memory-limit", self.memory_limit.map(size)),
            ("--output-limit", self.output_limit.map(size)),
        ];
        let tools = self.toolchain.settings().map(|(flag, value)| (flag, value.clone()));
        let files = self.input_file.iter().map(|name| ("--input-file", Some(name.clone())));
        let mut arguments = Vec::new();
        for (flag, value) in limits.into_iter().chain(files).chain(tools) {
            arguments.extend(value.iter().flat_map(|value| crate::text::flag_words(flag, value)));
        }
        let switches = [("--cold", self.cold), ("--sanitize", self.toolchain.sanitize)];
        arguments.extend(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.to_owned()));
        arguments
    }

    /// The limits that the user set, or else the puzzle's with the language's allowance.
    pub(super) fn bounds(&self, language: Option<Language>, puzzle: Limits) -> Bounds {
        let usual = language.map_or(puzzle, |language| language.allowance(puzzle, self.toolchain.sanitize));
        Bounds {
            cpu: self.time_limit.unwrap_or(usual.time),
            memory_bytes: self.memory_limit.unwrap_or(usual.memory_bytes),
            output_bytes: self.output_limit.unwrap_or(USUAL_OUTPUT_LIMIT),
        }
    }
}

fn parse_file_name(name: &str) -> Result<String> {
    check_file_name(name).map(|()| name.to_owned())
}

mod nanoseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
        time.map(|time| time.as_nanos() as u64).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(Duration::from_nanos))
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        options: ProgramOptions,
    }

    fn parsed(arguments: Vec<String>) -> ProgramOptions {
        Command::parse_from(["x".to_owned()].into_iter().chain(arguments)).options
    }

    #[test]
    fn options_survive_a_replay_command_and_json() {
        let flags = "--time-limit 1.5ms --memory-limit 1.1MB --output-limit 2MB --input-file=-a --input-file b --cold \
            --sanitize --cc a --cxx b --rustc c --python d --java e --node f --cflags -g \
            --cxxflags '-O0 -g' --rustflags -O";
        let options = parsed(shlex::split(flags).unwrap());
        assert_eq!(parsed(options.to_arguments()), options);
        assert_eq!(serde_json::from_value::<ProgramOptions>(serde_json::json!(options)).unwrap(), options);
    }

    #[test]
    fn slower_languages_get_an_allowance_unless_limits_are_given() {
        let puzzle = Limits::new(Duration::from_secs(1), 512 << 20);
        let limits = |options: &ProgramOptions, language| {
            let bounds = options.bounds(Some(language), puzzle);
            (bounds.cpu.as_millis(), bounds.memory_bytes >> 20)
        };
        assert_eq!(limits(&ProgramOptions::default(), Language::Cpp), (1000, 512));
        assert_eq!(limits(&ProgramOptions::default(), Language::Java), (3000, 1088));
        assert_eq!(limits(&ProgramOptions::default(), Language::Python), (5000, 1088));
        let exact = parsed(shlex::split("--time-limit 500ms --memory-limit 256MB").unwrap());
        assert_eq!(limits(&exact, Language::Python), (500, 256));
    }
}
