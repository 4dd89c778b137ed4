//! The ways in which programs misbehave, whatever their language.

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Ran, eventually, has_tools};
use crate::dice::{ANSWER, Dice};

fn judge_script(dice: &Dice, lines: &str, options: &[&str]) -> Ran {
    dice.script("solution", lines);
    // A script that leaves notes for the test must get out of the sandbox.
    let unconfined: &[&str] = if lines.contains("$WORKDIR") { &["--no-sandbox"] } else { &[] };
    dice.run(&[&["--program", "solution"], options, unconfined].concat())
}

#[test]
fn a_loop_is_stopped_by_its_cpu_time() {
    let report = judge_script(&Dice::with_one_case(), "while :; do :; done", &["--time-limit", "100ms"]);
    assert!(report.is("TLE", "100 ms of CPU time").figure("cpu_ns") >= 100_000_000);
}

#[test]
fn the_cpu_time_of_a_wrapped_program_counts() {
    let report = judge_script(&Dice::with_one_case(), "(while :; do :; done) & wait", &["--time-limit", "100ms"]);
    assert!(report.is("TLE", "100 ms of CPU time").figure("cpu_ns") >= 100_000_000);
}

#[test]
fn a_sleeper_is_stopped_by_the_wall_limit() {
    let report = judge_script(&Dice::with_one_case(), "sleep 1000", &["--time-limit", "100ms"]);
    assert!(report.is("TLE", "asleep or waiting").figure("wall_ns") >= 700_000_000);
}

#[test]
fn the_input_is_exact_and_then_ends() {
    let dice = Dice::with_one_case();
    judge_script(&dice, "cat > \"$WORKDIR/seen\"; read more || echo 113", &[]).is("AC", "");
    assert_eq!(dice.read("seen"), "1 1 1 1 1 1 1 1 1 5\n");
}

#[test]
fn a_timeout_that_does_not_repeat_is_forgiven() {
    let lines = format!("mkdir \"$WORKDIR/once\" && sleep 1000; {ANSWER}");
    judge_script(&Dice::with_one_case(), &lines, &["--time-limit", "300ms"]).is("AC", "");
}

#[test]
fn a_timeout_is_confirmed_with_nothing_else_running() {
    let dice = Dice::new();
    // Each run notes itself, and hangs unless it is a second try with no other run alive.
    let lines = r#"read case; touch "$WORKDIR/runs/$$"
        mkdir "$WORKDIR/tried $case" 2>/dev/null && sleep 1000
        for _ in 1 2 3; do
            for run in "$WORKDIR"/runs/*; do [ ${run##*/} != $$ ] && kill -0 ${run##*/} && exit 9; done
            sleep 0.05
        done
        [ "${case%% *}" = 1 ] && echo 113 || echo 284"#;
    dice.write("runs/2147483647", "");
    dice.write("cases.csv", "input,answer\n1 1 1 1 1 1 1 1 1 5,113\n4 5 3 1 1 2 1 1 1 1,284\n");
    judge_script(&dice, lines, &["--time-limit", "500ms", "-j", "2"]).is("AC", "");
}

#[test]
fn a_program_that_keeps_timing_out_soon_pays_one_limit_a_case() {
    let dice = Dice::new();
    judge_script(&dice, "echo >> \"$WORKDIR/runs\"; while :; do :; done", &["--time-limit", "100ms"]).is("TLE", "");
    assert_eq!(dice.read("runs").len(), 2 + 2 + 1);
}

#[test]
fn children_that_hold_the_pipe_are_killed_not_awaited() {
    if has_tools(&["setsid"]) {
        judge_script(&Dice::new(), &format!("sleep 1000 & setsid sh -c 'sleep 1000 & wait' & {ANSWER}"), &[])
            .is("AC", "");
    }
}

#[test]
fn a_program_that_signals_its_group_hurts_only_itself() {
    judge_script(&Dice::new(), "kill -9 0", &[]).is("RE", "SIGKILL");
}

#[test]
fn a_program_has_no_terminal_even_if_we_do() {
    if has_tools(&["script"]) {
        let dice = Dice::with_one_case();
        dice.script("solution", "(: < /dev/tty) || echo 113");
        // `script` gives its command a terminal, as the first half of that command checks.
        let line = r#"export RUN="$(printf "'%s' " "$0" "$@")"; script -qec "sh -c ': < /dev/tty' && $RUN" /dev/null"#;
        dice.judge(&mut dice.command_under(&["sh", "-c", line], &["--program", "solution"])).is("AC", "");
    }
}

#[test]
fn a_flood_of_either_stream_is_cut_off() {
    for flood in ["yes", "yes >&2", "yes >&2 & yes"] {
        judge_script(&Dice::with_one_case(), flood, &[]).is("OLE", "64 MiB");
    }
    judge_script(&Dice::new(), "head -c 2000 /dev/zero", &["--output-limit", "1KB"]).is("OLE", "1 KiB");
}

#[test]
fn megabytes_of_debugging_on_standard_error_do_no_harm() {
    judge_script(&Dice::new(), &format!("head -c 19000000 /dev/zero >&2; {ANSWER}"), &[]).is("AC", "");
}

#[test]
fn a_program_need_not_read_its_input() {
    judge_script(&Dice::with_one_case(), "exec <&-; echo 113", &[]).is("AC", "");
}

#[test]
fn output_is_compared_as_tokens_of_bytes() {
    let dice = Dice::with_one_case();
    for output in [r"113\r\n", r" 113 \t\n\n", "113"] {
        judge_script(&dice, &format!("printf '{output}'"), &[]).is("AC", "");
    }
    judge_script(&dice, r"printf '113\377'", &[]).is("WA", "xff");
}

#[test]
fn a_crash_shows_its_signal_or_status_and_last_words() {
    let dice = Dice::with_one_case();
    judge_script(&dice, "echo 113; seq 100000 >&2; echo the end >&2; exit 3", &[])
        .is("RE", "exit status 3")
        .is("RE", "100000 | the end");
    judge_script(&dice, "kill -SEGV $$", &[]).is("RE", "killed by SIGSEGV");
}

#[test]
fn a_crash_dumps_no_core() {
    let dice = Dice::with_one_case();
    dice.script("solution", "[ $(ulimit -c) = 0 ] && echo 113");
    let allow_cores = ["sh", "-c", "ulimit -c $(ulimit -Hc); exec \"$0\" \"$@\""];
    dice.judge(&mut dice.command_under(&allow_cores, &["--program", "solution"])).is("AC", "");
}

#[test]
fn the_stack_is_as_large_as_the_memory_limit() {
    judge_script(&Dice::with_one_case(), "echo $(($(ulimit -s) / 1024))", &["--memory-limit", "113MB"]).is("AC", "");
}

#[test]
fn a_wrapped_memory_hog_is_stopped_early() {
    let options = ["--memory-limit", "64MB", "--time-limit", "20s"];
    let report = judge_script(&Dice::with_one_case(), "tail /dev/zero; echo 113", &options);
    assert!((64 << 10..1 << 20).contains(&report.is("MLE", "64 MiB").figure("peak_kib")), "{report:?}");
}

#[test]
fn no_file_passes_from_one_case_to_the_next() {
    let lines = format!(
        "[ \"$(ls -A)\" = input.txt ] || exit 9; mkdir -p a/b; touch .x; exec < input.txt; {ANSWER}; echo 0 > input.txt"
    );
    judge_script(&Dice::new(), &lines, &[]).is("AC", "");
    judge_script(&Dice::new(), &format!("exec < input.txt; {ANSWER}; rm -r \"$PWD\""), &["--no-sandbox"]).is("AC", "");
}

#[test]
fn nothing_outlives_a_harness_that_is_interrupted_or_killed() {
    let dice = Dice::new();
    let linger = "sleep 1001 & setsid sleep 1001 & sleep 1001";
    dice.script("cold", linger);
    dice.write("warm.py", format!("import os\nos.system('{linger}')"));
    if !has_tools(&["setsid", "python3"]) {
        return;
    }
    for program in ["cold", "warm.py"] {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut command = dice.command(&["--program", program, "--time-limit", "100s"]);
            let mut harness = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            eventually("three sleepers", || dice.processes().iter().filter(|line| *line == "sleep 1001 ").count() == 3);
            kill_process(Pid::from_child(&harness), signal).unwrap();
            assert!(!harness.wait().unwrap().success());
            eventually("no process left", || dice.processes().is_empty());
            eventually("no scratch folder left", || fs::read_dir(dice.temporary()).unwrap().count() == 0);
            assert_eq!(dice.saved_rows(), [], "a program that we killed got a verdict");
        }
    }
}
