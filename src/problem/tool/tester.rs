//! A program that starts the solution itself, talks to it and prints its score, as AtCoder's and Topcoder's do.
//!
//! The two run as one tree of processes. A line of shell between them keeps the solution's standard error, exit status
//! and CPU time apart from the tester's.

use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::scorer::{Printed, Zero};
use super::{Tool, on_case};
use crate::error::fail;
use crate::exec::{Bounds, Confirmer, Ending, Failure, Job, Language, Program, Rigor, Run, Runner};
use crate::problem::Objective;
use crate::puzzle::{Case, Judgement};
use crate::text::{path_text, shell_word};
use crate::{Error, Result};

const COMMAND: &str = "{command}";
const SEED: &str = "{seed}";
const TOPCODER_ARGUMENTS: [&str; 5] = ["-exec", COMMAND, "-seed", SEED, "-novis"];
/// What Topcoder's testers give a solution that fails.
const FAILURE_SCORE: f64 = -1.0;
const SCRIPT_FILE: &str = "solution.sh";
const STDERR_FILE: &str = "solution.stderr";
const ENDING_FILE: &str = "solution.ending";
/// The tester's own room, beside the solution's: for a compiled one, and for one with a runtime.
const NATIVE_BYTES: u64 = 16 << 20;
const RUNTIME_BYTES: u64 = 256 << 20;
/// As much of the end of standard error as is kept of any program.
const STDERR_BYTES: usize = 32 << 10;

static TIME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\d{1,6})m ?(\d{1,2}\.\d+)s").expect("a valid pattern"));

pub(crate) struct Tester {
    pub tool: Tool,
    /// `{command}` stands for the solution's command as one word. Without it, that command's words follow these.
    pub arguments: Vec<String>,
}

/// A solution that is ready to run under the tester.
pub(crate) struct Wrapped {
    tree: Confirmer,
    /// The words that the tester is to start, and the script that they name.
    command: Vec<String>,
    script: String,
    /// The solution's own.
    pub bounds: Bounds,
}

/// How a solution did under the tester.
pub(crate) struct Tested {
    /// The solution's, with what the tester printed as its `stdout`.
    pub run: Run,
    pub result: Result<Judgement, Failure>,
}

impl Tester {
    /// `text` is a file with any arguments, and may begin with what runs that file. `tool` makes the program at a path.
    pub fn parse(text: &str, tool: impl FnOnce(&str) -> Tool) -> Result<Self> {
        let words = shlex::split(text).unwrap_or_default();
        let is_jar = |word: &str| word.ends_with(".jar");
        let named = words.iter().take(3).position(|word| is_jar(word) || Language::of_file(Path::new(word)).is_some());
        let is_started = words.first().is_some_and(|first| Language::of_command(first).is_some());
        let Some((path, arguments)) = words[if is_started { named.unwrap_or(0) } else { 0 }..].split_first() else {
            fail!(
                "write a program and its arguments, as in \"tester.jar -exec {COMMAND} -seed {SEED}\", and close any quotes"
            )
        };
        let arguments = if is_jar(path) && arguments.is_empty() {
            TOPCODER_ARGUMENTS.map(String::from).into()
        } else {
            arguments.to_vec()
        };
        Ok(Self { tool: tool(path), arguments })
    }

    /// Whether it makes the case itself, which is then only a seed.
    pub fn takes_seed(&self) -> bool {
        self.arguments.iter().any(|argument| argument.contains(SEED))
    }

    pub fn wrap(&self, name: String, solution: Program, bounds: Bounds) -> Result<Wrapped> {
        let (tree, words) = solution.started_by(self.tool.program()?.launched.clone());
        let words: Vec<String> = words.iter().map(path_text).collect();
        let quoted = Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ");
        // The tree's limit also holds the tester's time, so this stops a solution that loops long before that.
        let seconds = bounds.cpu.as_secs() + 1;
        let script = format!(
            "(ulimit -t {seconds}; exec {quoted}) 2>\"$TMPDIR/{STDERR_FILE}\"\nstatus=$?\n{{ echo $status; times; }} >\"$TMPDIR/{ENDING_FILE}\"\nexit $status\n"
        );
        let command = if cfg!(windows) { words } else { vec!["/bin/sh".to_owned(), SCRIPT_FILE.to_owned()] };
        let is_native =
            matches!(Language::of_file(&self.tool.path), Some(Language::C | Language::Cpp | Language::Rust));
        let both = Bounds {
            cpu: bounds.cpu.saturating_add(self.tool.bounds().cpu),
            memory_bytes: bounds.memory_bytes.saturating_add(if is_native { NATIVE_BYTES } else { RUNTIME_BYTES }),
            ..bounds
        };
        Ok(Wrapped { tree: Confirmer::new(Runner::new(name, tree, both), true), command, script, bounds })
    }

    fn arguments_for(&self, solution: &Wrapped, case: &Case) -> Vec<OsString> {
        let seed = if self.takes_seed() { case.text().trim().to_owned() } else { String::new() };
        let fill = |argument: &String| argument.replace(SEED, &seed).replace(COMMAND, &solution.command.join(" "));
        let mut arguments: Vec<OsString> = self.arguments.iter().map(|argument| fill(argument).into()).collect();
        if !self.arguments.iter().any(|argument| argument.contains(COMMAND)) {
            arguments.extend(solution.command.iter().map(OsString::from));
        }
        arguments
    }

    /// `cpu_limit` stops the solution sooner than its own limit would.
    pub fn test(
        &self,
        solution: &Wrapped,
        case: &Case,
        objective: Objective,
        (rigor, cpu_limit): (Rigor, Option<Duration>),
    ) -> Result<Tested> {
        let job = Job {
            arguments: &self.arguments_for(solution, case),
            files: &[(SCRIPT_FILE, solution.script.as_bytes())],
            stdin: case.bytes(),
            collect: &[STDERR_FILE, ENDING_FILE],
            cpu_limit,
            ..Job::default()
        };
        let mut tester = solution.tree.run(job, rigor, &mut |_| Ok(true))?.run;
        let mut run = own_run(&mut tester, solution.bounds);
        let result = match Failure::of(&run, &solution.bounds) {
            Some(failure) => Err(failure),
            None => Ok(self.judge(&tester, objective).map_err(|error| on_case(Error::new(error), case))?),
        };
        run.stdout = tester.stdout;
        Ok(Tested { run, result })
    }

    /// Standard output may repeat what the solution printed, so a score on standard error comes first.
    fn judge(&self, run: &Run, objective: Objective) -> Result<Judgement> {
        let on_stderr = Printed::find(&run.stderr);
        let reason = on_stderr.as_ref().map(|printed| printed.remark.clone()).unwrap_or_default();
        let on_stdout = || Printed::find(&run.stdout);
        let printed = if self.takes_seed() { on_stdout().or(on_stderr) } else { on_stderr.or_else(on_stdout) };
        match &printed {
            Some(Printed { points: FAILURE_SCORE, remark, .. }) => {
                Ok(Judgement::rejected(format!("the tester rejects it (Score = -1) {remark}").trim_end()))
            }
            _ => self.tool.judge_score(run, printed.as_ref(), &reason, objective, || Ok(Zero::Unknown)),
        }
    }
}

/// The solution's part of a run of both. Where the tester did not wait for it, its CPU time is that of both.
fn own_run(both: &mut Run, bounds: Bounds) -> Run {
    let ending_file = both.collected.pop().flatten().unwrap_or_default();
    let ending_file = String::from_utf8_lossy(&ending_file);
    let mut stderr = both.collected.pop().flatten().unwrap_or_default();
    stderr.drain(..stderr.len().saturating_sub(STDERR_BYTES));
    let mut usage = both.usage;
    // After the status, `times` gives the shell's user and system time, and then its child's.
    if let Some(times) = ending_file.lines().nth(2) {
        let seconds =
            |time: regex::Captures<'_>| Some(60.0 * time[1].parse::<f64>().ok()? + time[2].parse::<f64>().ok()?);
        usage.cpu = Duration::from_secs_f64(TIME.captures_iter(times).take(2).filter_map(seconds).sum());
    }
    let ending = match (both.ending, ending_file.lines().next().and_then(|status| status.parse().ok())) {
        (Ending::Exited(_) | Ending::Signaled(_), _) if usage.cpu > bounds.cpu => Ending::OverCpu,
        (Ending::Exited(_) | Ending::Signaled(_), Some(status @ 129..=192)) => Ending::Signaled(status - 128),
        (Ending::Exited(_) | Ending::Signaled(_), status) => Ending::Exited(status.unwrap_or(0)),
        (limit, _) => limit,
    };
    Run { ending, stdout: Vec::new(), stderr, wall: both.wall, usage, collected: Vec::new() }
}
