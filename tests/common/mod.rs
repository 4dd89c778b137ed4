//! Runs the real command in a scratch folder.
#![allow(dead_code, reason = "each test binary uses its own part of this")]

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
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

    pub fn rows(&self) -> Vec<Row> {
        parse_csv(&self.stdout)
    }
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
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

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let (folder, separator) =
            (Path::new(BINARY).parent().unwrap().display(), if cfg!(windows) { ';' } else { ':' });
        let path = format!("{folder}{separator}{}", std::env::var("PATH").unwrap());
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        command.current_dir(self.0.path()).env("PATH", path).env("PUZZLEFUZZ_CACHE", cache).stdin(Stdio::null());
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
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}
