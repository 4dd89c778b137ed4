//! Finds compilers and interpreters, and runs them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::digest::Digest;
use super::words::{on_path, split};
use super::{Compiled, Language, pattern};
use crate::error::fail;
use crate::exec::os::{file_identity, path_bytes, path_from_bytes};
use crate::exec::runner::{TOOL_BOUNDS, run_tool};
use crate::exec::{Ending, Job, Launch, Program, Run, Runner, Sharing};
use crate::text::printable;
use crate::threads::lock;
use crate::{Error, Result};

/// What tools say when the machine, not the source, is at fault.
const MACHINE_FAULTS: [&str; 9] = [
    "No space left on device",
    "Disk quota exceeded",
    "File size limit exceeded",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    "Killed signal terminated program",
    "cannot execute '",
    "Error occurred during initialization of VM",
];

/// A compiler or interpreter.
#[derive(Debug, Clone)]
pub(super) struct Tool {
    pub path: PathBuf,
    /// The words that the user put after its name.
    pub flags: Vec<String>,
}

impl Tool {
    /// The command that the user gave with `option`, or else the first of `usual` on PATH that works.
    pub fn find(language: Language, option: &str, chosen: Option<&str>, usual: &[&str]) -> Result<Self> {
        let Some(chosen) = chosen else {
            // One that is there may not work, like the `python` that only opens the Microsoft Store.
            let found = usual.iter().filter_map(|name| on_path(name));
            let mut tools = found.map(|path| Self { path, flags: Vec::new() }.unwrapped(language));
            return match tools.next() {
                Some(Err(error)) => tools.find(Result::is_ok).unwrap_or(Err(error)),
                Some(tool) => tool,
                None => {
                    fail!("{} needs {}, which is not on PATH; install it or use {option}", language.name(), usual[0])
                }
            };
        };
        let mut flags = if Path::new(chosen).is_file() { vec![chosen.to_owned()] } else { split(option, chosen)? };
        let name = if flags.is_empty() { String::new() } else { flags.remove(0) };
        match on_path(&name) {
            Some(path) => Self { path, flags }.unwrapped(language),
            None => fail!("{option}: cannot find the program \"{}\"", printable(&name)),
        }
    }

    pub fn launch(&self) -> Launch {
        // The locale gives messages that we can recognise, and lets Java use file names in Hangul.
        Launch::default().with([&self.path]).with(&self.flags).setting("LC_ALL", "C.UTF-8")
    }

    /// Looks behind a version manager's script, which is slow and may depend on the folder.
    pub fn unwrapped(mut self, language: Language) -> Result<Self> {
        let question = match language {
            Language::Python => ["-Sc", "import sys; print(sys.executable)"],
            Language::JavaScript => ["-p", "process.execPath"],
            _ => return Ok(self),
        };
        if self.is_script() || cfg!(windows) {
            // The `py` launcher takes the version as its first flag.
            let is_launcher = self.path.file_stem().is_some_and(|name| name == "py");
            let has_version =
                is_launcher && self.flags.first().is_some_and(|flag| pattern(r"^-(?:\d|V:)").is_match(flag));
            let launch = Launch::default().with([&self.path]).with(self.flags.drain(..usize::from(has_version)));
            let answer = ask(launch.with(question).setting("PYTHONUTF8", "1"))?;
            let real = path_from_bytes(answer.trim_ascii_end());
            if real.is_absolute() && real.is_file() {
                self.path = real;
            }
        }
        Ok(self)
    }

    pub fn is_script(&self) -> bool {
        let mut start = [0; 2];
        File::open(&self.path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
    }

    pub fn version(&self) -> Result<String> {
        self.answer(["--version"])
    }

    /// What the tool prints when it is given `words`.
    pub fn answer<const N: usize>(&self, words: [&str; N]) -> Result<String> {
        Ok(String::from_utf8_lossy(&ask(self.launch().with(words))?).into_owned())
    }

    /// A cache key that changes with the tool's file and flags, and with its answer to `version_flag`.
    pub fn key(&self, version_flag: Option<&str>) -> Result<Digest> {
        let identity = file_identity(&self.path).map_err(|cause| Error::io("read", &self.path, cause))?;
        let mut key = Digest::default();
        key.add(path_bytes(&self.path)).add(self.flags.join("\0")).add(identity);
        if let Some(flag) = version_flag {
            key.add(ask(self.launch().with([flag]))?);
        }
        Ok(key)
    }
}

/// What a tool prints about itself. It is asked only once.
fn ask(launch: Launch) -> Result<Vec<u8>> {
    static ANSWERS: Mutex<BTreeMap<Vec<OsString>, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let mut answers = lock(&ANSWERS);
    if let Some(answer) = answers.get(&launch.words) {
        return Ok(answer.clone());
    }
    let words = launch.words.clone();
    let run = run_tool(launch)?;
    if run.ending != Ending::Exited(0) {
        fail!("{} does not work: {}", words[0].display(), printable(run.stderr.trim_ascii()));
    }
    let answer = if run.stdout.is_empty() { run.stderr } else { run.stdout };
    answers.insert(words, answer.clone());
    Ok(answer)
}

/// Runs a compiler in the user's folder, where their relative paths mean what they say.
pub(super) fn compile(launch: Launch) -> Result<Compiled<()>> {
    let name = launch.words[0].display().to_string();
    outcome(&name, run_tool(launch)?)
}

/// Runs a compiler in a scratch folder, where it neither finds a project of the user's nor leaves files.
pub(super) fn compile_elsewhere(launch: Launch) -> Result<Compiled<()>> {
    let name = launch.words[0].display().to_string();
    let runner = Runner::new(name.clone(), Program { cold: launch, ..Program::default() }, TOOL_BOUNDS);
    outcome(&name, runner.cold(Job::default(), Sharing::Shared)?)
}

/// Tells a compiler's refusal of the source from its own failure.
fn outcome(name: &str, run: Run) -> Result<Compiled<()>> {
    let words = printable([run.stdout, run.stderr].concat().trim_ascii());
    // Lines that quote the source are indented or numbered, and could say anything.
    let mut own_lines =
        words.lines().filter(|line| !line.starts_with(|first: char| first == ' ' || first.is_numeric()));
    match run.ending {
        Ending::Exited(0) => Ok(Ok(())),
        Ending::Exited(126 | 127) => fail!("{name} does not work: {words}"),
        Ending::Exited(status) => {
            match own_lines.find(|line| MACHINE_FAULTS.iter().any(|fault| line.contains(fault))) {
                Some(line) => fail!("{name} failed: {line}"),
                None if words.is_empty() => Ok(Err(format!("{name} exited with status {status}"))),
                None => Ok(Err(abridged(&words))),
            }
        }
        Ending::Signaled(signal) => fail!("{name} was killed by {}", crate::exec::signal_name(signal)),
        Ending::OverCpu | Ending::OverWall => Ok(Err(format!("{name} took too long"))),
        Ending::OverMemory => Ok(Err(format!("{name} needed too much memory"))),
        Ending::OverOutput => Ok(Err(abridged(&words))),
    }
}

/// The first errors are the ones that matter, and templates can add pages to each.
fn abridged(words: &str) -> String {
    const LINES: usize = 40;
    let mut lines: Vec<_> = words.lines().take(LINES + 1).collect();
    if let Some(last) = lines.get_mut(LINES) {
        *last = "...";
    }
    lines.join("\n")
}
