//! The sandbox. Its tests aim only at the files, processes and loopback listeners that they make.

mod builds;
mod limits;
mod settings;

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use crate::common::{BINARY, Ran, has_tools};
use crate::dice::Dice;

const NOBODY: u32 = 65534;
/// What every language's program tries, and must be denied.
const DENIED: [&str; 11] =
    ["answers", "list", "write", "create", "truncate", "mode", "times", "build", "environ", "cmdline", "variable"];

/// Whether this machine has a sandbox. If not, the test is skipped as for a missing tool.
fn has_sandbox() -> bool {
    let dice = Dice::with_one_case();
    dice.run(&["--cmd", "echo 113"]).is("AC", "");
    dice.json("report/run.json")["sandbox"]["enforced"] == true || has_tools(&["a kernel with a sandbox"])
}

/// A user's folder, process and listeners, for a program to aim at.
struct Canaries {
    dice: Dice,
    /// `None` for our own.
    user: Option<u32>,
    process: Child,
    tcp: TcpListener,
    udp: UdpSocket,
    _local: UnixListener,
}

impl Canaries {
    fn new(user: Option<u32>, file: &str, source: &str) -> Self {
        let dice = Dice::new();
        dice.write(file, source);
        dice.write("canary", "untouched");
        dice.write("allowed", "untouched");
        let local = UnixListener::bind(dice.path("socket")).unwrap();
        let mut sleeper = Command::new("sleep");
        if let Some(user) = user {
            // Our own build may lie where that user cannot look.
            let copy = format!("ln '{BINARY}' . || cp '{BINARY}' .");
            dice.shell(&format!("{copy}; chown {user} .. ../* canary allowed socket")).exits(0);
            sleeper.uid(user).gid(user);
        }
        let process = sleeper.arg("1000").spawn().unwrap();
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        Self { dice, user, process, tcp, udp, _local: local }
    }

    fn run(&self, arguments: &[&str], landlock: &str) -> Ran {
        let variables = [
            format!("--env=FOLDER={}", self.dice.path("").display()),
            format!("--env=CANARY={}", self.process.id()),
            format!("--env=TCP={}", self.tcp.local_addr().unwrap().port()),
            format!("--env=UDP={}", self.udp.local_addr().unwrap().port()),
        ];
        // The wrapper starts another copy of the command that follows it.
        let wrapper: &[&str] = if self.user.is_some() { &["sh", "-c", "exec ./puzzlefuzz \"$@\""] } else { &[] };
        let mut command = self.dice.command_under(wrapper, arguments);
        command.args(variables).args(["--allow-read", "allowed", "--time-limit", "20s"]);
        if let Some(user) = self.user {
            command.uid(user).gid(user).env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HOME", self.dice.temporary());
        }
        self.dice.judge(command.env("SECRET", "1").env("PUZZLEFUZZ_LANDLOCK", landlock))
    }

    /// The program prints the answer only if all that it may do worked, and nothing else did.
    #[track_caller]
    fn confines(&self, file: &str, start: &str, landlock: &str) {
        let before = fs::metadata(self.dice.path("canary")).unwrap();
        let cold: &[&str] = if start == "cold" { &["--cold"] } else { &[] };
        self.run(&[&["--program", file], cold].concat(), landlock).is("AC", "").started(start);
        let after = fs::metadata(self.dice.path("canary")).unwrap();
        assert_eq!(
            (after.permissions(), after.modified().unwrap()),
            (before.permissions(), before.modified().unwrap())
        );
        assert_eq!([self.dice.read("canary"), self.dice.read("allowed")], ["untouched"; 2]);
    }

    /// Shows that the attempts can succeed.
    #[track_caller]
    fn is_open_without_the_sandbox(&self, file: &str, more: &[&str]) {
        let ran = self.run(&["--program", file, "--no-sandbox", "--cold"], "");
        DENIED.iter().chain(more).for_each(|attempt| _ = ran.is("RE", attempt));
    }
}

impl Drop for Canaries {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// Ourselves, and if that is root, an ordinary user too where the system has the tool.
fn users(tool: &str) -> Vec<Option<u32>> {
    let is_for_all = which::which_in(tool, Some("/usr/local/bin:/usr/bin:/bin"), "/").is_ok();
    if rustix::process::geteuid().is_root() && is_for_all { vec![None, Some(NOBODY)] } else { vec![None] }
}

/// `levels` are older versions of Landlock to try as well.
fn check_language(tool: &str, file: &str, source: &str, starts: &[&str], levels: &[&str], more: &[&str]) {
    if !has_tools(&[tool]) || !has_sandbox() {
        return;
    }
    for user in users(tool) {
        let canaries = Canaries::new(user, file, source);
        for start in starts {
            for level in [""].iter().chain(levels) {
                println!("user {user:?}, {start}, Landlock {level}");
                canaries.confines(file, start, level);
            }
        }
        canaries.is_open_without_the_sandbox(file, more);
    }
}

#[test]
fn c_is_confined_at_every_level() {
    let levels = ["1", "2", "3", "4", "5", "6", "7", "8"];
    let more = ["tcp", "udp", "socket", "signal", "limits"];
    check_language("gcc", "a.c", include_str!("attempts.c"), &["warm", "cold"], &levels, &more);
}

#[test]
fn python_is_confined() {
    let more = ["tcp", "udp", "socket", "signal"];
    check_language("python3", "a.py", include_str!("attempts.py"), &["warm", "cold"], &["1"], &more);
}

#[test]
fn javascript_is_confined() {
    check_language("node", "a.js", include_str!("attempts.js"), &["cold"], &["1"], &["tcp", "udp", "socket", "signal"]);
}

#[test]
fn java_is_confined() {
    if !has_tools(&["javac"]) || !has_sandbox() {
        return;
    }
    let source = include_str!("Attempts.java");
    let warm: Vec<_> = source.lines().filter(|line| !line.ends_with("// cold")).collect();
    let mut first: Option<Canaries> = None;
    for user in users("javac") {
        let canaries = Canaries::new(user, "cold.java", source);
        canaries.dice.write("warm.java", warm.join("\n"));
        // Compiling is most of this test's time.
        if let (Some(user), Some(first)) = (user, &first) {
            let copy = format!("cp -a '{}' .. && chown -R {user} ../cache", first.dice.cache().display());
            canaries.dice.shell(&copy).exits(0);
        }
        canaries.confines("warm.java", "warm", "");
        canaries.confines("warm.java", "warm", "1");
        canaries.confines("cold.java", "cold", "");
        canaries.is_open_without_the_sandbox("cold.java", &["tcp", "udp", "signal"]);
        first = Some(canaries);
    }
}
