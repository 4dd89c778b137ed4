//! The flags that say how programs are built and limited.

use std::time::Duration;

use crate::Result;
use crate::exec::{
    BuildMode, ProgramOptions, Sandbox, Toolchain, check_file_name, check_variable, parse_memory, parse_time,
};

#[derive(Clone, clap::Args)]
pub(super) struct ProgramFlags {
    /// CPU time for one case, such as 500ms [default: the puzzle's, more for slower languages]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Memory for one case, such as 256MB [default: the puzzle's, more for slower languages]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory_limit: Option<u64>,
    /// Output for one case [default: 64MB]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    output_limit: Option<u64>,
    /// Put the case in this file of the scratch folder, as well as in input.txt; may be repeated
    #[arg(long, value_name = "NAME", value_parser = parse_file_name)]
    input_file: Vec<String>,
    /// Start a new process for every case
    #[arg(long)]
    cold: bool,
    /// Build C and C++ with the address and undefined-behaviour sanitizers
    #[arg(long)]
    sanitize: bool,
    #[command(flatten)]
    tools: ToolFlags,
}

// These reach a puzzle's own programs too, so commands that judge nothing take them as well.
#[derive(Clone, clap::Args)]
pub(super) struct ToolFlags {
    /// The C compiler [default: gcc]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
    /// The C++ compiler [default: g++]
    #[arg(long, value_name = "COMMAND")]
    cxx: Option<String>,
    /// The Rust compiler [default: rustc]
    #[arg(long, value_name = "COMMAND")]
    rustc: Option<String>,
    /// The Python interpreter, such as pypy3, with any flags [default: python3]
    #[arg(long, value_name = "COMMAND")]
    python: Option<String>,
    /// The JDK's java, with any flags [default: the one beside javac]
    #[arg(long, value_name = "COMMAND")]
    java: Option<String>,
    /// The JavaScript interpreter, with any flags [default: node]
    #[arg(long, value_name = "COMMAND")]
    node: Option<String>,
    /// Flags for C, after the usual ones
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cflags: Option<String>,
    /// Flags for C++, after the usual ones
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cxxflags: Option<String>,
    /// Flags for Rust, after the usual ones
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    rustflags: Option<String>,
    /// Let programs read this file or folder too; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<String>,
    /// Give programs this variable too, with your value or this one; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = parse_variable)]
    env: Vec<String>,
    /// Run programs with all your rights and variables
    #[arg(long)]
    no_sandbox: bool,
}

impl ProgramFlags {
    pub fn options(&self) -> ProgramOptions {
        let Self { time_limit, memory_limit, output_limit, input_file, cold, sanitize, tools } = self.clone();
        let mode = if sanitize { BuildMode::Sanitized } else { BuildMode::Plain };
        let toolchain = Toolchain { mode, ..tools.toolchain() };
        ProgramOptions { time_limit, memory_limit, output_limit, input_file, cold, toolchain }
    }
}

impl ToolFlags {
    pub fn toolchain(&self) -> Toolchain {
        let Self { cc, cxx, rustc, python, java, node, cflags, cxxflags, rustflags, allow_read, env, no_sandbox } =
            self.clone();
        let sandbox = Sandbox::new(allow_read, env, no_sandbox);
        Toolchain { cc, cxx, rustc, python, java, node, cflags, cxxflags, rustflags, sandbox, ..Toolchain::default() }
    }
}

fn parse_file_name(name: &str) -> Result<String> {
    check_file_name(name).map(|()| name.to_owned())
}

fn parse_variable(text: &str) -> Result<String> {
    check_variable(text).map(|()| text.to_owned())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::Limits;
    use crate::exec::Language;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        flags: ProgramFlags,
    }

    fn parsed(arguments: Vec<String>) -> ProgramOptions {
        Command::parse_from(["x".to_owned()].into_iter().chain(arguments)).flags.options()
    }

    #[test]
    fn options_survive_a_replay_command_and_json() {
        let flags = "--time-limit 1.5ms --memory-limit 1.1MB --output-limit 2MB --input-file=-a --input-file b --cold \
            --sanitize --cc a --cxx b --rustc c --python d --java e --node f --cflags -g \
            --cxxflags '-O0 -g' --rustflags -O --allow-read=-g --env H --env I=j --no-sandbox";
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
