//! The command line: arguments, printing and exit codes. Each subcommand has a file.

mod arguments;
mod artifact;
mod batch;
mod compare;
mod compare_points;
mod console;
mod eval;
mod export;
mod generate;
mod grade;
mod help;
mod init;
mod list;
mod merge;
mod program_flags;
mod puzzles;
mod report;
mod run;
mod saved_cases;
mod solve;
mod stress;
mod suite;
mod test;
mod validate;
mod verify;
mod watch;

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::puzzles::Registry;
use crate::error::Kind;
use crate::problem::Problem;
use crate::puzzle::Ruling;
use crate::text::path_text;
use crate::{Puzzle, Result, pipeline};

/// Batch testing, stress testing and fuzzing for puzzle solvers
#[derive(Parser)]
#[command(name = "puzzlefuzz", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    Test(test::Args),
    Stress(stress::Args),
    Run(run::Args),
    Eval(eval::Args),
    #[command(name = "gen")]
    Generate(generate::Args),
    Solve(solve::Args),
    Validate(validate::Args),
    Grade(grade::Args),
    Verify(verify::Args),
    Export(export::Args),
    Suite(suite::Args),
    Init(init::Args),
    Report(report::Args),
    Compare(compare::Args),
    Merge(merge::Args),
    List(list::Args),
    Artifact(artifact::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(puzzlefuzz completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// The value of `-j`.
    fn jobs(&self) -> usize {
        match self {
            Self::Stress(stress::Args { threads, .. })
            | Self::Test(test::Args { threads, .. })
            | Self::Run(run::Args { threads, .. })
            | Self::Eval(eval::Args { threads, .. })
            | Self::Generate(generate::Args { threads, .. })
            | Self::Validate(validate::Args { threads, .. })
            | Self::Grade(grade::Args { threads, .. })
            | Self::Suite(suite::Args { threads, .. }) => threads.get(),
            Self::Verify(verify::Args { problem, .. }) | Self::Export(export::Args { problem, .. }) => {
                problem.threads.get()
            }
            _ => 1,
        }
    }
}

/// How a command ended, if it could do its work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Fine,
    /// A solver or a case was found wrong.
    Wrong,
    /// The result rests on an assumption.
    Undecided,
}

impl From<Ruling> for Status {
    fn from(ruling: Ruling) -> Self {
        match ruling {
            Ruling::Pass => Self::Fine,
            Ruling::Fail => Self::Wrong,
            Ruling::Undecided(_) => Self::Undecided,
        }
    }
}

thread_local! {
    /// How a library user's program was started, which the commands that it prints must repeat.
    static OWN_NAME: RefCell<Option<String>> = const { RefCell::new(None) };
}

fn command_name() -> String {
    OWN_NAME.with_borrow(Clone::clone).unwrap_or_else(|| "puzzlefuzz".to_owned())
}

/// Runs the `puzzlefuzz` command on `arguments`, of which the first is the program's name.
pub fn command_line(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    main(Registry { own: None }, arguments.into_iter().map(Into::into).collect())
}

/// [`command_line`] with a puzzle of your own, which every command then takes by its name.
pub fn command_line_with(puzzle: &impl Puzzle, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    main(Registry { own: Some(&|| Problem::of(puzzle)) }, arguments.into_iter().map(Into::into).collect())
}

fn main(registry: Registry<'_>, arguments: Vec<OsString>) -> ExitCode {
    let cli = match help::grouped(Cli::command())
        .try_get_matches_from(&arguments)
        .and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches))
    {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    let words = arguments.iter().skip(1).map(path_text).collect();
    let own_name = arguments.first().filter(|_| registry.own.is_some()).map(path_text);
    let work = || {
        pipeline::with_jobs(cli.command.jobs(), || {
            OWN_NAME.set(own_name);
            // A solution under test is about to be edited and compiled again.
            let is_edited = matches!(cli.command, Command::Stress(_) | Command::Test(_));
            let status = perform(cli.command, registry, words);
            if is_edited && crate::exec::is_precompiling() && std::io::stderr().is_terminal() {
                console::note("Precompiling <bits/stdc++.h>, once, so that the next build is faster.");
            }
            crate::exec::end_precompiling(is_edited);
            status
        })
    };
    match crate::exec::os::with_utf8_console(work) {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Wrong) => ExitCode::from(1),
        Ok(Status::Undecided) => ExitCode::from(3),
        Err(error) if error.kind() == Kind::ClosedPipe => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

fn perform(command: Command, registry: Registry<'_>, words: Vec<String>) -> Result<Status> {
    #[cfg(unix)]
    crate::interrupt::survive_file_size_limit();
    crate::exec::check_configuration()?;
    crate::exec::on_unconfined(|line| console::note(line));
    match command {
        Command::Run(args) => run::perform(args, registry, words),
        Command::Eval(args) => eval::perform(args, words),
        Command::Test(args) => test::perform(&args, registry),
        Command::Stress(args) => stress::perform(&args.resolved(registry)?, registry),
        Command::Generate(args) => generate::perform(args, registry),
        Command::Solve(args) => solve::perform(&args, registry),
        Command::Validate(args) => validate::perform(&args, registry),
        Command::Grade(args) => grade::perform(&args, registry),
        Command::Verify(args) => verify::perform(&args, registry, words),
        Command::Export(args) => export::perform(&args, registry),
        Command::Suite(args) => suite::perform(&args, registry),
        Command::Init(args) => init::perform(&args),
        Command::Report(args) => report::perform(&args),
        Command::Compare(args) => compare::perform(&args),
        Command::Merge(args) => merge::perform(&args, words),
        Command::List(args) => list::perform(&args, registry),
        Command::Artifact(args) => artifact::perform(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "puzzlefuzz", &mut script);
            console::emit(&script).map(|()| Status::Fine)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn the_help_lists_each_command_once() {
        let help = help::grouped(Cli::command()).render_help().to_string();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let name = command.get_name();
            assert_eq!(help.lines().filter(|line| line.starts_with(&format!("  {name} "))).count(), 1, "{name}");
        }
    }
}
