//! Runs programs on three dice-yut cases. The answer is 113 if the first roll is 1, and else 284.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::common::{BINARY, Row, column, parse_csv};

const CORPUS: &str = "input,answer\n1 1 1 1 1 1 1 1 1 5,113\n4 5 3 1 1 2 1 1 1 1,284\n1 1 1 1 1 1 1 1 1 5,113\n";
const ONE_CASE: &str = "input,answer\n1 1 1 1 1 1 1 1 1 5,113\n";

/// A right solution, as lines of a shell script.
pub const ANSWER: &str = "read first rest; if [ $first = 1 ]; then echo 113; else echo 284; fi";

/// Waits for as long as a busy machine could need.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A user's folder, with a temporary folder of its own.
pub struct Desk {
    root: TempDir,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self { root: TempDir::new().unwrap() };
        fs::create_dir(desk.temporary()).unwrap();
        desk.write("cases.csv", CORPUS);
        desk
    }

    /// For programs that are slow to fail.
    pub fn with_one_case() -> Self {
        let desk = Self::new();
        desk.write("cases.csv", ONE_CASE);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("desk").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.root.path().join("cache")
    }

    pub fn temporary(&self) -> PathBuf {
        self.root.path().join("temporary")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Writes an executable shell script, in which `$DESK` is this folder.
    pub fn script(&self, name: &str, lines: &str) {
        // If we held the file open while another test forked, running it would fail as "busy".
        self.write("draft", format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path("draft"), fs::Permissions::from_mode(0o755)).unwrap();
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        assert!(Command::new("cp").args([self.path("draft"), self.path(name)]).status().unwrap().success());
        fs::remove_file(self.path("draft")).unwrap();
    }

    /// `run` with these arguments, under `wrapper` if that is not empty.
    pub fn command_under(&self, wrapper: &[&str], arguments: &[&str]) -> Command {
        let _ = fs::remove_dir_all(self.path("report"));
        let run = [BINARY, "run", "dice-yut", "--corpus", "cases.csv", "-o", "report"];
        let jobs: &[&str] = if arguments.contains(&"-j") { &[] } else { &["-j", "1"] };
        let words = [wrapper, &run, jobs, arguments].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.path("")).stdin(Stdio::null());
        command.env("PUZZLEFUZZ_CACHE", self.cache()).env("TMPDIR", self.temporary());
        command.env("DESK", self.path(""));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_under(&[], arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Report {
        self.finish(&mut self.command(arguments))
    }

    /// Runs the command, and checks that it has left nothing behind.
    pub fn finish(&self, command: &mut Command) -> Report {
        let output = command.output().unwrap();
        assert_eq!(self.processes(), [""; 0], "left running");
        assert_eq!(fs::read_dir(self.temporary()).unwrap().count(), 0, "a scratch folder is left");
        let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Report { status: output.status.code(), messages, rows: self.rows() }
    }

    pub fn rows(&self) -> Vec<Row> {
        parse_csv(&self.read("report/cases.csv"))
    }

    /// The command lines of the living processes that descend from a command of this desk.
    pub fn processes(&self) -> Vec<String> {
        let mark = format!("DESK={}\0", self.path("").display());
        let text = |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let ours = processes.filter(|process| text(&process.join("environ")).contains(&mark));
        ours.map(|process| text(&process.join("cmdline")).replace('\0', " ")).collect()
    }
}

#[derive(Debug)]
pub struct Report {
    pub status: Option<i32>,
    pub messages: String,
    pub rows: Vec<Row>,
}

impl Report {
    pub fn column(&self, name: &str) -> Vec<&str> {
        column(&self.rows, name)
    }

    pub fn figure(&self, name: &str) -> u64 {
        self.rows[0][name].parse().unwrap()
    }

    /// Every row has this verdict, and a detail that holds `cause`.
    #[track_caller]
    pub fn is(&self, verdict: &str, cause: &str) -> &Self {
        assert_eq!(self.status, Some(i32::from(verdict != "AC")), "{self:?}");
        let agrees = |row: &Row| row["verdict"] == verdict && row["detail"].contains(cause);
        assert!(!self.rows.is_empty() && self.rows.iter().all(agrees), "not {verdict}: {cause}: {self:?}");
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
        assert!(self.status == Some(2) && self.messages.contains(message), "not an error: {message}: {self:?}");
        assert!(self.column("verdict").iter().all(|verdict| *verdict == "AC"), "{self:?}");
    }
}
