//! The flags that say how programs are built and limited.

use std::time::Duration;

use super::{Bounds, Language, Target, Toolchain};
use crate::Limits;

const USUAL_OUTPUT_LIMIT: u64 = 64 << 20;
/// Fewer programs would save only a few starts by sharing an interpreter.
const MANY_PROGRAMS: usize = 5;

// Shared by `run`, `stress` and `grade`, and saved in `run.json`.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct ProgramOptions {
    /// CPU time for one case, such as 500ms [default: the puzzle's, more for slower languages]
    #[serde(rename = "time_limit_ns", with = "nanoseconds")]
    pub time_limit: Option<Duration>,
    /// Memory for one case, such as 256MB [default: the puzzle's, more for slower languages]
    #[serde(rename = "memory_limit_bytes")]
    pub memory_limit: Option<u64>,
    /// Output for one case [default: 64MB]
    #[serde(rename = "output_limit_bytes")]
    pub output_limit: Option<u64>,
    /// Put the case in this file of the scratch folder, as well as in input.txt; may be repeated
    pub input_file: Vec<String>,
    /// Start a new process for every case
    pub cold: bool,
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
        arguments.extend(self.toolchain.sandbox.to_arguments());
        let switches = [("--cold", self.cold), ("--sanitize", self.toolchain.is_sanitized())];
        arguments.extend(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.to_owned()));
        arguments
    }

    /// These options for any one of `programs`, which must not read the others.
    pub fn among(&self, programs: &[Target]) -> Self {
        let mut options = self.clone();
        options.toolchain.sandbox.hide(programs.iter().filter_map(Target::path));
        options.toolchain.is_one_of_many = programs.len() >= MANY_PROGRAMS && !self.cold;
        options
    }

    /// The limits that the user set, or else the puzzle's with the language's allowance.
    pub fn bounds(&self, language: Option<Language>, puzzle: Limits) -> Bounds {
        let usual = language.map_or(puzzle, |language| language.allowance(puzzle, self.toolchain.is_sanitized()));
        Bounds {
            cpu: self.time_limit.unwrap_or(usual.time),
            memory_bytes: self.memory_limit.unwrap_or(usual.memory_bytes),
            output_bytes: self.output_limit.unwrap_or(USUAL_OUTPUT_LIMIT),
        }
    }
}

impl Toolchain {
    /// The same with the usual compilers, interpreters and flags.
    pub fn without_flags(&self) -> Self {
        let Self { cc, cxx, rustc, python, java, node, cflags, cxxflags, rustflags, .. } = Self::default();
        Self { cc, cxx, rustc, python, java, node, cflags, cxxflags, rustflags, ..self.clone() }
    }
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
