//! A puzzle whose answer is twice its input, in a folder with Hangul and a space in its name.

use std::fs::File;
use std::process::{Child, Command, Stdio};

use crate::common::{Ran, Workdir, finish, has_tools};

pub const PUZZLE: &str = "'내 문제'";
pub const ACTOR: &str = "'내 문제/풀 이.py'";

/// `None` without Python.
pub fn doubling() -> Option<Workdir> {
    has_tools(&[if cfg!(windows) { "python" } else { "python3" }]).then(|| {
        let workdir = Workdir::new();
        workdir.write("내 문제/puzzle.toml", "name = 'twice'\r\nreference = 'right.py'\r\ninput = 'n:1..1000'\r\n");
        workdir.write("내 문제/right.py", "print(2 * int(input()))\r\n");
        workdir.write("내 문제/풀 이.py", include_str!("actor.py"));
        workdir.write("one.csv", "input,answer\r\n21,42\r\n");
        workdir
    })
}

/// `puzzlefuzz` with these arguments, and `act` for the actor to do.
pub fn command(workdir: &Workdir, act: &str, arguments: &str) -> Command {
    let mut command = workdir.command(arguments);
    workdir.write("../settings.toml", "env = ['ACT', 'LOCK']");
    command.env("PUZZLEFUZZ_PORTABLE", "1").env("ACT", act).env("LOCK", workdir.path("lock"));
    command.env("PUZZLEFUZZ_CONFIG", workdir.path("../settings.toml"));
    command
}

/// Runs the command, and checks that it has left no scratch folder.
#[track_caller]
pub fn run(workdir: &Workdir, act: &str, arguments: &str) -> Ran {
    let ran = finish(&mut command(workdir, act, arguments));
    assert_eq!(workdir.list("../temporary"), [""; 0], "{ran:?}");
    ran
}

pub fn spawn(workdir: &Workdir, act: &str, arguments: &str) -> Child {
    command(workdir, act, arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Whether an actor that lingers is still alive.
pub fn is_lingering(workdir: &Workdir) -> bool {
    File::open(workdir.path("lock")).unwrap().try_lock().is_err()
}
