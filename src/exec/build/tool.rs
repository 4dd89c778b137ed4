//! Finds compilers and interpreters, and runs them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::digest::Digest;
use super::words::{on_path, paths_in, split};
use super::{Compiled, Language, pattern};
use crate::error::fail;
use crate::exec::os::{file_identity, path_bytes, path_from_bytes};
use crate::exec::runner::run_tool;
use crate::exec::sandbox::{Policy, denial};
use crate::exec::{Ending, Launch, Run};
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
    /// Lets it, and what it builds, read its installation.
    pub policy: Policy,
}

impl Tool {
    pub fn new(path: PathBuf, flags: Vec<String>, policy: &Policy) -> Self {
        Self { policy: policy.clone().with_tool(&path), path, flags }
    }

    /// The command that the user gave with `option`, or else the first of `usual` on PATH that works.
    pub fn find(
        language: Language,
        option: &str,
        chosen: Option<&str>,
        usual: &[&str],
        policy: &Policy,
    ) -> Result<Self> {
        let Some(chosen) = chosen else {
            // One that is there may not work, like the `python` that only opens the Microsoft Store.
            let found = usual.iter().filter_map(|name| on_path(name));
            let mut tools = found.map(|path| Self::new(path, Vec::new(), policy).unwrapped(language, policy));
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
            Some(path) => {
                let policy = policy.clone().with_libraries(paths_in(&flags));
                Self::new(path, flags, &policy).unwrapped(language, &policy)
            }
            None => fail!("{option}: cannot find the program \"{}\"", printable(&name)),
        }
    }

    pub fn launch(&self) -> Launch {
        // The locale gives messages that we can recognise, and lets Java use file names in Hangul.
        let launch = self.bare_launch().with(&self.flags).setting("LC_ALL", "C.UTF-8");
        // A cache that all builds could write would let one change another.
        if self.policy.is_confined() { launch.setting("CCACHE_DISABLE", "1") } else { launch }
    }

    fn bare_launch(&self) -> Launch {
        Launch::new(self.policy.clone().with_version_files()).with([&self.path])
    }

    /// Looks behind a version manager's script, which is slow and may depend on the folder. `policy` is the
    /// one that the tool was made with.
    pub fn unwrapped(mut self, language: Language, policy: &Policy) -> Result<Self> {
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
            let launch = self.bare_launch().with(self.flags.drain(..usize::from(has_version)));
            let answer = ask(launch.with(question).setting("PYTHONUTF8", "1"))?;
            let real = path_from_bytes(answer.trim_ascii_end());
            if real.is_absolute() && real.is_file() {
                return Ok(Self::new(real, self.flags, policy));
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
    let (policy, here) = (launch.policy.clone(), current_folder()?);
    let run = run_tool(launch, Some(&here))?;
    if run.ending != Ending::Exited(0) {
        let said = explained(&printable(run.stderr.trim_ascii()), &here, &policy);
        fail!("{} does not work: {said}", words[0].display());
    }
    let answer = if run.stdout.is_empty() { run.stderr } else { run.stdout };
    answers.insert(words, answer.clone());
    Ok(answer)
}

pub(super) fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::io("find", "the current folder", cause))
}

/// Runs a compiler in the user's folder, where their relative paths mean what they say.
pub(super) fn compile(launch: Launch) -> Result<Compiled<()>> {
    compile_in(launch, &current_folder()?)
}

pub(super) fn compile_in(launch: Launch, folder: &Path) -> Result<Compiled<()>> {
    run_compiler(launch, Some(folder))
}

/// Runs a compiler in a scratch folder, where it neither finds a project of the user's nor leaves files.
pub(super) fn compile_elsewhere(launch: Launch) -> Result<Compiled<()>> {
    run_compiler(launch, None)
}

/// It may read the files that its command line names, which we and the user wrote.
fn run_compiler(launch: Launch, folder: Option<&Path>) -> Result<Compiled<()>> {
    let name = launch.words[0].display().to_string();
    let files: Vec<_> = launch.words.iter().map(PathBuf::from).filter(|word| word.is_file()).collect();
    let launch = launch.reading(files);
    let policy = launch.policy.clone();
    outcome(&name, run_tool(launch, folder)?, folder.unwrap_or(Path::new("/")), &policy)
}

/// A tool's words, with what the sandbox denied at the end of the first line that shows a denial.
fn explained(words: &str, folder: &Path, policy: &Policy) -> String {
    match words.lines().find(|line| policy.is_confined() && denial::shows_denial(line)) {
        Some(line) => words.replacen(line, &format!("{line}; {}", denial::explain_line(line, folder, policy)), 1),
        None => words.to_owned(),
    }
}

/// Tells a compiler's refusal of the source from its own failure.
fn outcome(name: &str, run: Run, folder: &Path, policy: &Policy) -> Result<Compiled<()>> {
    let words = explained(&printable([run.stdout, run.stderr].concat().trim_ascii()), folder, policy);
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
        Ending::OverProcesses => Ok(Err(format!("{name} started too many processes"))),
        Ending::OverFiles => Ok(Err(format!("{name} wrote too much"))),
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
