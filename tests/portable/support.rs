//! A puzzle whose answer is twice its input, in a folder with Hangul and a space in its name.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::{Ran, Sandbox, finish, has_tools};

pub const PUZZLE: &str = "'내 문제'";
pub const ACTOR: &str = "'내 문제/풀 이.py'";

/// `None` without Python.
pub fn doubling() -> Option<Sandbox> {
    has_tools(&[if cfg!(windows) { "python" } else { "python3" }]).then(|| {
        let sandbox = Sandbox::new();
        sandbox.write("내 문제/puzzle.toml", "name = 'twice'\r\nreference = 'right.py'\r\ninput = 'n:1..1000'\r\n");
        sandbox.write("내 문제/right.py", "print(2 * int(input()))\r\n");
        sandbox.write("내 문제/풀 이.py", include_str!("actor.py"));
        sandbox.write("one.csv", "input,answer\r\n21,42\r\n");
        sandbox.write("temporary/kept", "");
        sandbox
    })
}

/// `puzzlefuzz` with these arguments, and `act` for the actor to do.
pub fn command(sandbox: &Sandbox, act: &str, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("PUZZLEFUZZ_PORTABLE", "1").env("ACT", act).env("LOCK", sandbox.path("lock"));
    command.envs(["TMPDIR", "TMP"].map(|name| (name, sandbox.path("temporary"))));
    command
}

/// Runs the command, and checks that it has left no scratch folder.
#[track_caller]
pub fn run(sandbox: &Sandbox, act: &str, arguments: &str) -> Ran {
    let ran = finish(&mut command(sandbox, act, arguments));
    assert_eq!(sandbox.list("temporary"), ["kept"], "{ran:?}");
    ran
}

pub fn spawn(sandbox: &Sandbox, act: &str, arguments: &str) -> Child {
    command(sandbox, act, arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Whether an actor that lingers is still alive.
pub fn is_lingering(sandbox: &Sandbox) -> bool {
    File::open(sandbox.path("lock")).unwrap().try_lock().is_err()
}

/// Waits for as long as a busy machine could need.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
