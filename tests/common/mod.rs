//! The test harness: runs the real command in a folder of its own, and checks what came of it.
#![allow(dead_code, reason = "each test binary uses its own part of this")]

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_puzzlefuzz");

/// A CSV row by column name.
pub type Row = BTreeMap<String, String>;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn parse_csv(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

/// Whether all these tools are on PATH. If not, it says that the test is skipped, or fails where
/// `PUZZLEFUZZ_REQUIRE_TOOLS` is set.
pub fn has_tools(tools: &[&str]) -> bool {
    let Some(missing) = tools.iter().find(|tool| which::which(tool).is_err()) else { return true };
    assert!(std::env::var_os("PUZZLEFUZZ_REQUIRE_TOOLS").is_none(), "{missing} is not on PATH");
    // Written directly, since the test harness hides what `eprintln!` prints.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let _ = writeln!(std::io::stderr(), "skipped {test}: {missing} is not on PATH");
    false
}

/// Waits for as long as a busy machine could need.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// The rows that it left in the folder `report`, if it ran by [`Workdir::judge`].
    pub saved_rows: Vec<Row>,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that these words are on standard output or standard error.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let found = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(found, "no {words:?} in stdout:\n{}\nor stderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the whole of standard output. `[..]` stands for any text within a line, such as a time.
    #[track_caller]
    pub fn prints(self, expected: &str) -> Self {
        let pattern = expected.split("[..]").map(regex::escape).collect::<Vec<_>>().join(".*");
        let fits = regex::Regex::new(&format!("^{pattern}$")).unwrap().is_match(&self.stdout.replace("\r\n", "\n"));
        assert!(fits, "expected:\n{expected}\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    pub fn messages(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// The rows on standard output.
    pub fn rows(&self) -> Vec<Row> {
        parse_csv(&self.stdout)
    }

    /// A column of the saved rows.
    pub fn column(&self, name: &str) -> Vec<&str> {
        column(&self.saved_rows, name)
    }

    /// A number in the first saved row.
    pub fn figure(&self, name: &str) -> u64 {
        self.saved_rows[0][name].parse().unwrap()
    }

    /// Every saved row has this verdict, and a detail that holds `cause`.
    #[track_caller]
    pub fn is(&self, verdict: &str, cause: &str) -> &Self {
        assert_eq!(self.status, i32::from(verdict != "AC"), "{self:?}");
        let agrees = |row: &Row| row["verdict"] == verdict && row["detail"].contains(cause);
        assert!(!self.saved_rows.is_empty() && self.saved_rows.iter().all(agrees), "not {verdict}: {cause}: {self:?}");
        self
    }

    #[track_caller]
    pub fn started(&self, start: &str) -> &Self {
        assert!(self.column("start").iter().all(|found| *found == start), "not {start}: {self:?}");
        self
    }

    /// The run failed with this message, and blamed no program.
    #[track_caller]
    pub fn is_error(&self, message: &str) {
        assert!(self.status == 2 && self.messages().contains(message), "not an error: {message}: {self:?}");
        assert!(self.column("verdict").iter().all(|verdict| *verdict == "AC"), "{self:?}");
    }
}

/// The user's PATH, after the folders of `puzzlefuzz` and of Python itself. A shim such as pyenv's would add a tenth of a
/// second to each command.
static SEARCH_PATH: LazyLock<OsString> = LazyLock::new(|| {
    let asked = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().ok();
    let python = asked.map(|asked| PathBuf::from(String::from_utf8_lossy(&asked.stdout).trim()));
    let first =
        [PathBuf::from(BINARY)].into_iter().chain(python).filter_map(|program| Some(program.parent()?.to_owned()));
    std::env::join_paths(first.chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()))).unwrap()
});

/// A user's folder, with a temporary folder of its own. Commands find it in `$WORKDIR`.
pub struct Workdir(tempfile::TempDir);

impl Workdir {
    pub fn new() -> Self {
        let workdir = Self(tempfile::tempdir().unwrap());
        fs::create_dir(workdir.path("")).unwrap();
        fs::create_dir(workdir.temporary()).unwrap();
        workdir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn temporary(&self) -> PathBuf {
        self.0.path().join("temporary")
    }

    /// A cache for a test that must not share one, as commands otherwise do.
    pub fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes an executable shell script.
    pub fn script(&self, name: &str, lines: &str) {
        // If we held the file open while another test forked, running it would fail as "busy".
        self.write("draft", format!("#!/bin/sh\n{lines}\n"));
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        finish(self.program("sh").args(["-c", "cp draft \"$0\" && chmod +x \"$0\" && rm draft", name])).exits(0);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        parse_csv(&self.read(name))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Makes `name` here stand for the same path in the repository.
    #[cfg(unix)]
    pub fn link(&self, name: &str) -> &Self {
        std::os::unix::fs::symlink(repository(name), self.path(name)).unwrap();
        self
    }

    /// Any program, to be run in this folder with `puzzlefuzz` on its PATH.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        command
            .current_dir(self.path(""))
            .env("PATH", &*SEARCH_PATH)
            .env("PUZZLEFUZZ_CACHE", cache)
            .stdin(Stdio::null());
        command.env("WORKDIR", self.path("")).envs(["TMPDIR", "TMP"].map(|name| (name, self.temporary())));
        command
    }

    /// `puzzlefuzz` with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    pub fn feed(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Ran {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(stdin.as_ref()).unwrap();
        finish(self.command(arguments).stdin(file.reopen().unwrap()))
    }

    /// A bash script, with `puzzlefuzz` on its PATH.
    pub fn shell(&self, script: &str) -> Ran {
        finish(self.program("bash").args(["-c", script]))
    }

    /// Runs a command, checks that it has left nothing behind, and reads any rows that it saved.
    #[track_caller]
    pub fn judge(&self, command: &mut Command) -> Ran {
        let ran = finish(command);
        assert_eq!(self.processes(), [""; 0], "left running: {ran:?}");
        assert_eq!(fs::read_dir(self.temporary()).unwrap().count(), 0, "a scratch folder is left: {ran:?}");
        Ran { saved_rows: self.saved_rows(), ..ran }
    }

    pub fn saved_rows(&self) -> Vec<Row> {
        parse_csv(&fs::read_to_string(self.path("report/cases.csv")).unwrap_or_default())
    }

    /// The command lines of the living processes that descend from a command run here. Only Linux shows them.
    pub fn processes(&self) -> Vec<String> {
        // The sandbox withholds other variables, and gives a program a folder within this one.
        let mark = format!("TMPDIR={}", self.temporary().display());
        let text = |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
        let ours = processes.filter(|process| text(&process.join("environ")).contains(&mark));
        ours.map(|process| text(&process.join("cmdline")).replace('\0', " ")).collect()
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        saved_rows: Vec::new(),
    }
}
