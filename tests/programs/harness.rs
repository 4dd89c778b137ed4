//! Naming programs, and failures that are not theirs.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{eventually, has_tools};
use crate::dice::{ANSWER, Dice};

#[test]
fn a_folder_gives_its_solutions_in_natural_order_under_the_names_given() {
    let dice = Dice::with_one_case();
    for name in ["풀이/10", "풀이/2", "풀이/more/1", "풀이/.hidden"] {
        dice.script(name, ANSWER);
    }
    dice.write("풀이/notes.txt", "");
    let report = dice.run(&["--program", "./풀이"]);
    assert_eq!(report.is("AC", "").column("solver"), ["./풀이/2", "./풀이/10", "./풀이/more/1"]);
}

#[test]
fn commands_find_relative_paths() {
    let dice = Dice::new();
    dice.script("a.out", ANSWER);
    dice.script("내 폴더/b", ANSWER);
    dice.script("wrapper", "exec ./a.out");
    dice.write("plain", ANSWER);
    for command in ["./a.out", "sh plain", "'내 폴더/b'", "../work/a.out | cat", "./wrapper", "cd '내 폴더' && X=1 ./b"]
    {
        assert_eq!(dice.run(&["--cmd", command]).is("AC", "").started("cold").column("solver"), [command; 3]);
    }
}

#[test]
fn a_command_leaves_the_users_files_alone() {
    let dice = Dice::new();
    dice.write("input.txt", "mine");
    dice.write("output.txt", "mine");
    dice.script("a.out", &format!("echo theirs > output.txt; {ANSWER}"));
    dice.run(&["--cmd", "./a.out < input.txt"]).is("AC", "");
    assert_eq!([dice.read("input.txt"), dice.read("output.txt")], ["mine"; 2]);
}

#[test]
fn what_cannot_be_run_is_refused_by_name() {
    let dice = Dice::new();
    dice.write("a.xyz", "");
    dice.write("empty/notes.txt", "");
    dice.script("windows", "");
    dice.write("windows", "#!/bin/sh\r\necho 113\r\n");
    dice.run(&["--program", "missing.cpp"]).is_error("missing.cpp");
    dice.run(&["--program", "a.xyz"]).is_error("a.xyz is neither executable nor source");
    dice.run(&["--program", "empty"]).is_error("empty holds no executable");
    dice.run(&["--program", "windows"]).is_error(r"/bin/sh\x0d");
    dice.run(&["--cmd", "no-such-program 1"]).is_error("no-such-program");
    dice.run(&["--cmd", "echo 'a"]).is_error("a quote is not closed");
    dice.run(&["--cmd", "true", "--input-file", "/etc/passwd"]).is_error("relative path");
    dice.run(&["--cmd", "true", "--time-limit", "2"]).is_error("500ms");
}

#[test]
fn a_missing_compiler_is_named() {
    let dice = Dice::new();
    for (file, tool) in [
        ("a.c", "gcc"),
        ("a.cpp", "g++"),
        ("a.rs", "rustc"),
        ("a.py", "python3"),
        ("a.java", "javac"),
        ("a.js", "node"),
    ] {
        dice.write(file, "");
        dice.judge(dice.command(&["--program", file]).env("PATH", "/nowhere")).is_error(&format!("needs {tool}"));
    }
}

#[test]
fn python_starts_warm_without_a_c_compiler() {
    if has_tools(&["python3"]) {
        let dice = Dice::new();
        let found = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
        let python = String::from_utf8(found.unwrap().stdout).unwrap();
        dice.write("a.py", "print(113 if input()[0] == '1' else 284)");
        let mut command = dice.command(&["--program", "a.py", "--python", python.trim()]);
        dice.judge(command.env("PATH", "/nowhere")).is("AC", "").started("warm");
    }
}

#[test]
fn running_out_of_descriptors_is_never_a_verdict() {
    let dice = Dice::new();
    dice.script("solution", ANSWER);
    let mut refusals = 0;
    for limit in 12..40 {
        let wrapper = ["sh", "-c", &format!("ulimit -n {limit}; exec \"$0\" \"$@\"")];
        let report = dice.judge(&mut dice.command_under(&wrapper, &["--program", "solution"]));
        if report.status == 0 {
            report.is("AC", "");
        } else {
            report.is_error("Too many open files");
            refusals += 1;
        }
    }
    assert!((1..28).contains(&refusals), "{refusals} refusals");
}

#[test]
fn a_scratch_folder_that_cannot_be_made_is_never_a_verdict() {
    let dice = Dice::new();
    dice.judge(dice.command(&["--cmd", "true"]).env("TMPDIR", dice.path("missing"))).is_error("missing");
}

#[test]
fn a_compiler_that_meets_a_full_disk_is_never_a_verdict() {
    let dice = Dice::new();
    dice.write("a.c", "");
    dice.script("cc", "[ $1 = --version ] && exit; echo 'a.c:1: fatal error: No space left on device' >&2; exit 1");
    dice.run(&["--program", "a.c", "--cc", "./cc"]).is_error("No space left on device");
}

#[test]
fn more_programs_than_warm_servers_all_get_their_own_verdicts() {
    if has_tools(&["gcc"]) {
        let dice = Dice::new();
        let mut expected = Vec::new();
        for number in 0..4 {
            let source = format!(
                "#include <stdio.h>\nint main() {{ puts(getchar() == '1' ? \"113\" : \"28{}\"); }}",
                number + 2
            );
            dice.write(&format!("all/{number}.c"), source);
            expected.push(format!("28{}", number + 2));
        }
        // So few descriptors leave room for two servers.
        let wrapper = ["sh", "-c", "ulimit -n 59; exec \"$0\" \"$@\""];
        let report = dice.judge(&mut dice.command_under(&wrapper, &["--program", "all"]));
        assert_eq!(report.column("score")[4..8], expected, "{report:?}");
        assert!(report.column("score")[8..].iter().all(|score| *score == "113"), "{report:?}");
    }
}

#[test]
fn a_runtimes_settings_do_not_reach_a_program_but_its_search_paths_do() {
    if has_tools(&["python3", "node"]) {
        let dice = Dice::with_one_case();
        dice.write("a.js", "console.log(113)");
        dice.write("a.py", "import far\ntry: assert False\nexcept AssertionError: print(far.ANSWER)");
        dice.write("elsewhere/far.py", "ANSWER = 113");
        let mut command = dice.command(&["--program", "a.js", "--program", "a.py"]);
        command.envs([("FORCE_COLOR", "1"), ("PYTHONOPTIMIZE", "1"), ("NODE_OPTIONS", "--no-such-flag")]);
        dice.judge(command.env("PYTHONPATH", dice.path("elsewhere"))).is("AC", "");
    }
}

#[test]
fn a_full_or_noexec_folder_is_named() {
    let can_mount = || Command::new("unshare").args(["-rm", "true"]).status().unwrap().success();
    if has_tools(&["unshare", "gcc"]) && can_mount() {
        let dice = Dice::with_one_case();
        dice.write("a.c", "int main() {}");
        dice.write("small/placeholder", "");
        let under_mount = |options: &str, variable: &str, program: &[&str]| {
            let mount = format!("mount -t tmpfs -o {options} none small && echo > small/filler && exec \"$0\" \"$@\"");
            let mut command = dice.command_under(&["unshare", "-rm", "sh", "-c", &mount], program);
            dice.judge(command.env(variable, dice.path("small")))
        };
        under_mount("size=4k", "TMPDIR", &["--cmd", "true"]).is_error("small: No space left on device");
        under_mount("noexec", "PUZZLEFUZZ_CACHE", &["--program", "a.c"]).is_error("is mounted noexec");
    }
}

#[test]
fn a_hangup_leaves_a_summary_unless_it_is_ignored() {
    for (action, status) in [(libc::SIG_DFL, 2), (libc::SIG_IGN, 0)] {
        let dice = Dice::new();
        dice.script(
            "solution",
            &format!("touch \"$WORKDIR/started\"; until [ -e \"$WORKDIR/go\" ]; do sleep 0.01; done; {ANSWER}"),
        );
        let mut command = dice.command(&["--program", "solution", "--time-limit", "100s", "--no-sandbox"]);
        // Set both ways, since tests that run under nohup would pass an ignored signal on.
        let set_action = move || {
            // SAFETY: neither action is a handler.
            unsafe { libc::signal(libc::SIGHUP, action) };
            Ok(())
        };
        // SAFETY: `signal` may be called between fork and exec.
        unsafe { command.pre_exec(set_action) };
        let mut harness = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("a program runs", || dice.path("started").exists());
        kill_process(Pid::from_child(&harness), Signal::HUP).unwrap();
        if status == 0 {
            dice.write("go", "");
        }
        assert_eq!(harness.wait().unwrap().code(), Some(status));
        assert!(dice.read("report/summary.csv").contains("solution"));
    }
}

#[test]
fn the_portable_back_end_handles_every_misbehaving_program() {
    if has_tools(&["ps"]) {
        let mut tests = Command::new(std::env::current_exe().unwrap());
        crate::common::finish(tests.arg("pitfalls::").env("PUZZLEFUZZ_PORTABLE", "1"))
            .exits(0)
            .says("nothing_outlives_a_harness_that_is_interrupted_or_killed ... ok");
    }
}
