//! Programs as solvers: limits, verdicts, and the confirming of failures.

mod verdict;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use verdict::{Outcome, Start, Verdict};

use crate::error::fail;
use crate::{Answer, Limits, Result};

/// What the user asked to run.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    /// Source or an executable.
    File(PathBuf),
    /// The text of `--cmd`.
    Command(String),
}

impl Target {
    /// The programs that `--program PATH` names: the file, or the solutions in the folder.
    pub fn find(path: &Path) -> Result<Vec<Self>> {
        Ok(vec![Self::File(path.to_owned())])
    }

    /// The name as the user gave it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Command(text) => text.clone(),
        }
    }

    /// The flag and value that name this target in a replay command.
    pub fn to_arguments(&self) -> [String; 2] {
        [if matches!(self, Self::File(_)) { "--program" } else { "--cmd" }.to_owned(), self.name()]
    }
}

/// How programs are built and limited; shared by `run`, `stress` and `grade`, and saved in `run.json`.
#[derive(Debug, Clone, Default, PartialEq, clap::Args, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct ProgramOptions {
    /// Start a new process for every case
    #[arg(long)]
    pub cold: bool,
}

impl ProgramOptions {
    /// The flags that give these options again, for a replay command.
    pub fn to_arguments(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A user's program, built and ready for many threads to run at once.
pub(crate) struct Contestant {}

impl Contestant {
    /// Builds the program. A compile error is no `Err`: every case then gets `CE`.
    pub fn prepare(_target: &Target, _options: &ProgramOptions, _puzzle_limits: Limits) -> Result<Self> {
        fail!("not built yet")
    }

    /// The compiler's words, if it refused the source.
    pub fn compile_error(&self) -> Option<&str> {
        None
    }

    /// A hash of the program's source, headers and flags, the same on any machine and path.
    pub fn fingerprint(&self) -> String {
        String::new()
    }

    /// Runs one case. `find_fault` says what is wrong with an output. Every failure is confirmed.
    pub fn judge(&self, _input: &[u8], _find_fault: &dyn Fn(&Answer) -> Result<Option<String>>) -> Result<Outcome> {
        fail!("not built yet")
    }
}

/// A puzzle's own program: its reference, generator, validator or checker.
pub(crate) struct Helper {}

/// What a [`Helper`] that ended by itself left behind.
pub(crate) struct Finished {
    pub status: i32,
    pub stdout: Vec<u8>,
    /// The end of its standard error.
    pub stderr: Vec<u8>,
    pub cpu: Duration,
}

impl Helper {
    /// `role` is "reference", "generator" and so on, for messages. A compile error is an `Err`.
    pub fn prepare(_role: &'static str, _path: &Path, _limits: Limits) -> Result<Self> {
        fail!("not built yet")
    }

    /// Runs it with `files` written into its scratch folder. A signal or a passed limit is an
    /// `Err` that names the role, of kind `OverLimit` for time and memory.
    pub fn run(&self, _arguments: &[OsString], _files: &[(&str, &[u8])], _stdin: &[u8]) -> Result<Finished> {
        fail!("not built yet")
    }
}

/// Reads `500ms` or `2s`.
pub(crate) fn parse_time(_text: &str) -> Result<Duration> {
    fail!("not built yet")
}

/// Reads `256MB` as bytes.
pub(crate) fn parse_memory(_text: &str) -> Result<u64> {
    fail!("not built yet")
}
