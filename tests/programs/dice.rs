//! Runs programs on three dice-yut cases. The answer is 113 if the first roll is 1, and else 284.

use std::ops::Deref;
use std::process::Command;

use crate::common::{BINARY, Ran, Workdir};

const CORPUS: &str = "input,answer\n1 1 1 1 1 1 1 1 1 5,113\n4 5 3 1 1 2 1 1 1 1,284\n1 1 1 1 1 1 1 1 1 5,113\n";
const ONE_CASE: &str = "input,answer\n1 1 1 1 1 1 1 1 1 5,113\n";

/// A right solution, as lines of a shell script.
pub const ANSWER: &str = "read first rest; if [ $first = 1 ]; then echo 113; else echo 284; fi";

/// A folder with the cases in `cases.csv`, and an empty cache of its own.
pub struct Dice(Workdir);

impl Deref for Dice {
    type Target = Workdir;

    fn deref(&self) -> &Workdir {
        &self.0
    }
}

impl Dice {
    pub fn new() -> Self {
        let dice = Self(Workdir::new());
        dice.write("cases.csv", CORPUS);
        dice
    }

    /// For programs that are slow to fail.
    pub fn with_one_case() -> Self {
        let dice = Self::new();
        dice.write("cases.csv", ONE_CASE);
        dice
    }

    /// `run` with these arguments, under `wrapper` if that is not empty.
    pub fn command_under(&self, wrapper: &[&str], arguments: &[&str]) -> Command {
        let _ = std::fs::remove_dir_all(self.path("report"));
        let run = [BINARY, "run", "dice-yut", "--corpus", "cases.csv", "-o", "report"];
        let jobs: &[&str] = if arguments.contains(&"-j") { &[] } else { &["-j", "1"] };
        let words = [wrapper, &run, jobs, arguments].concat();
        let mut command = self.program(words[0]);
        command.args(&words[1..]).env("PUZZLEFUZZ_CACHE", self.cache());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_under(&[], arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.judge(&mut self.command(arguments))
    }
}
