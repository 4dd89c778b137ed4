//! Compiling, limiting, starting and reaping programs. Bytes in, bytes out.

mod build;
mod capture;
mod confirm;
mod exchange;
mod failure;
mod interaction;
mod limits;
mod missing;
mod options;
pub(crate) mod os;
mod probe;
mod runner;
mod sandbox;
mod scratch;
mod shared;
mod slot;
mod target;
mod units;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use build::{
    BuildMode, Built, Cache, Call, Digest, Language, Method, Outline, PythonDriver, SCRIPTED, Signature, Toolchain,
    Type, Wanted, build_command, build_edited, build_file, build_text, check_configuration, end_precompiling,
    is_executable, is_precompiling, may_build_with, read_any_source, scan,
};
pub(crate) use confirm::{Confirmed, Confirmer, Executor, Rigor, Start};
pub(crate) use exchange::{Exchange, Message, Recording, Side};
pub(crate) use failure::{Failure, first_error};
pub(crate) use interaction::Interaction;
pub use limits::Limits;
pub(crate) use options::ProgramOptions;
pub(crate) use os::{is_program as is_executable_program, signal_name};
pub(crate) use probe::{Comparison, Detail, Observation, Operands, Probe, Sanitized, Warning, WarningKind};
pub(crate) use runner::{KeptSlots, Runner, Sharing};
pub(crate) use sandbox::{Enforcement, Sandbox, check_variable, on_unconfined};
pub(crate) use scratch::check_file_name;
pub(crate) use target::Target;
pub(crate) use units::{parse_memory, parse_time};

use self::sandbox::Policy;

/// Where published solutions look for the case, when not on standard input.
pub(crate) const INPUT_FILE: &str = "input.txt";
/// What a program may hold in its scratch folder, beyond its case and its output limit.
const SPARE_FILE_BYTES: u64 = 256 << 20;

/// A command line, the variables that it sets, and what it may do. Its first word is an absolute path.
#[derive(Debug, Clone, Default)]
struct Launch {
    words: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    policy: Policy,
}

impl Launch {
    fn new(policy: Policy) -> Self {
        let mut launch = Self::default();
        for (name, value) in sandbox::environment::added(&policy.sandbox) {
            launch = launch.setting(name, value);
        }
        Self { policy, ..launch }
    }

    fn reading(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { policy: self.policy.reading(paths), ..self }
    }

    fn writing(self, folder: &Path) -> Self {
        Self { policy: self.policy.with(os::Access::Write, folder), ..self }
    }

    fn with<Word: Into<OsString>>(mut self, words: impl IntoIterator<Item = Word>) -> Self {
        self.words.extend(words.into_iter().map(Into::into));
        self
    }

    /// Sets a variable, replacing any earlier value but one that the user gave.
    fn setting(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        let name = name.into();
        if sandbox::environment::added(&self.policy.sandbox).any(|(added, _)| added == name) {
            return self;
        }
        self.environment.retain(|(earlier, _)| *earlier != name);
        self.environment.push((name, value.into()));
        self
    }
}

/// How a warm server keeps one case apart from the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Isolation {
    /// Each case is a forked child.
    Fork,
    /// Each case is a class loader in the server's own process.
    ClassLoader,
}

/// A program that is ready to start.
#[derive(Debug, Clone, Default)]
pub(crate) struct Program {
    cold: Launch,
    /// Starts one of the programs in `servers/`.
    warm: Option<(Launch, Isolation)>,
    /// Symbolic links that its scratch folder holds: name and target.
    links: Vec<(OsString, PathBuf)>,
    /// A file name of ours, and what its standard error should say in place of that.
    alias: Option<(String, String)>,
    inline: Option<shared::Inline>,
    /// Its build, if that is to go when the program does.
    _disposable: Option<std::sync::Arc<Disposable>>,
}

/// Removes a folder when it is dropped.
#[derive(Debug)]
struct Disposable(PathBuf);

impl Drop for Disposable {
    fn drop(&mut self) {
        // What is left is pruned with the rest of the cache.
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

impl Program {
    /// A program that is `tester`, and may do all that this one may; and the words with which it can start this one.
    pub fn started_by(self, tester: Self) -> (Self, Vec<OsString>) {
        let policy = self.cold.policy.joined(&tester.cold.policy).with_child_runtimes();
        // The scratch folder is the solution's, whose script may have the name of the tester's.
        let linked = |word: &OsString| tester.links.iter().find(|(name, _)| name == word).map(|(_, file)| file.into());
        let words = tester.cold.words.iter().map(|word| linked(word).unwrap_or(word.clone())).collect();
        let is_free =
            |name: &OsString| !self.cold.words.contains(name) && self.links.iter().all(|(taken, _)| taken != name);
        let links = self.links.iter().chain(tester.links.iter().filter(|(name, _)| is_free(name))).cloned().collect();
        let own = self.cold.environment.into_iter();
        let cold =
            own.fold(Launch { policy, words, ..tester.cold }, |launch, (name, value)| launch.setting(name, value));
        (Self { cold, warm: None, links, ..self }, self.cold.words)
    }
}

/// What one run may use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub cpu: Duration,
    pub memory_bytes: u64,
    /// For standard output and standard error each.
    pub output_bytes: u64,
}

impl Bounds {
    /// Stops a program that sleeps or blocks.
    pub fn wall(&self) -> Duration {
        self.cpu.saturating_mul(2).saturating_add(Duration::from_millis(500))
    }

    /// What it may hold in its scratch folder, beside its case.
    fn file_bytes(&self) -> u64 {
        self.output_bytes.saturating_add(SPARE_FILE_BYTES)
    }

    /// How far apart two runs of one case may be on an idle machine, near the time limit.
    fn timing_noise(&self) -> Duration {
        self.cpu / 4
    }

    /// These bounds with the job's own time limit, if that is tighter.
    pub fn for_job(self, job: Job) -> Self {
        Self { cpu: job.cpu_limit.map_or(self.cpu, |limit| limit.min(self.cpu)), ..self }
    }
}

/// What one run is given.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Job<'a> {
    pub arguments: &'a [OsString],
    /// Paths relative to the scratch folder, and their contents.
    pub files: &'a [(&'a str, &'a [u8])],
    pub stdin: &'a [u8],
    /// Files to read back into [`Run::collected`]. Their folders exist when the program starts.
    pub collect: &'a [&'a str],
    /// A tighter time limit for this run. The wall limit follows it.
    pub cpu_limit: Option<Duration>,
    /// How long it may go on past its CPU limit, even with other programs beside it.
    pub overtime: Duration,
}

/// A program with its job and bounds.
#[derive(Clone, Copy)]
struct Task<'a> {
    program: &'a Program,
    job: Job<'a>,
    bounds: Bounds,
    /// How long it may go on past its CPU limit, to show by how much it misses that.
    overtime: Duration,
    /// Where a compiler runs. Programs run in the scratch folder.
    folder: Option<&'a Path>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited(i32),
    /// Killed by a signal, or on Windows by an exception. [`signal_name`] names either.
    Signaled(i32),
    OverCpu,
    OverWall,
    OverMemory,
    OverOutput,
    /// It had more threads and processes than the sandbox allows.
    #[cfg_attr(windows, expect(dead_code, reason = "there is no sandbox"))]
    OverProcesses,
    /// Its files took more room than the sandbox allows.
    #[cfg_attr(windows, expect(dead_code, reason = "there is no sandbox"))]
    OverFiles,
}

impl Ending {
    pub fn is_timeout(self) -> bool {
        matches!(self, Self::OverCpu | Self::OverWall)
    }
}

/// What one run did.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    /// Its standard error, without the middle if it is long.
    pub stderr: Vec<u8>,
    pub wall: Duration,
    pub usage: Usage,
    /// One entry for each of [`Job::collect`], `None` where the program left no such file. A file
    /// over the output limit is cut there, and the ending is then [`Ending::OverOutput`].
    pub collected: Vec<Option<Vec<u8>>>,
}

#[cfg_attr(not(any(test, target_os = "linux")), expect(dead_code, reason = "only Linux starts warm"))]
pub(crate) enum WarmRun {
    /// `startup` is about what a cold start would have added.
    Ran { run: Run, startup: Usage, lost_server: bool },
    /// The case did something that only a cold start can judge.
    Inconclusive,
    /// There is no room for a server now, or the job does not suit one.
    NotTried,
    /// The program cannot start warm.
    Impossible,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    pub cpu: Duration,
    pub peak_kib: u64,
}
