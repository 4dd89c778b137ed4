use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use puzzlefuzz::Draw;

use crate::common::Workdir;
use crate::untimed;

fn start(workdir: &Workdir, arguments: &str) -> Child {
    workdir.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    let reached = (0..60_000).any(|_| {
        condition() || {
            sleep(Duration::from_millis(1));
            false
        }
    });
    assert!(reached, "waited a minute");
}

fn length(workdir: &Workdir, name: &str) -> u64 {
    workdir.path(name).metadata().map_or(0, |found| found.len())
}

#[track_caller]
fn assert_same_report(workdir: &Workdir, resumed: &str, whole: &str) {
    for file in ["cases.csv", "summary.csv"] {
        let [resumed, whole] = [resumed, whole].map(|folder| untimed(workdir.rows(&format!("{folder}/{file}"))));
        assert!(resumed == whole, "{file}: {} rows against {}", resumed.len(), whole.len());
    }
    assert_eq!(workdir.json(&format!("{resumed}/run.json"))["completed"], true);
    assert_eq!(workdir.list(resumed), workdir.list(whole));
}

#[test]
fn runs_killed_at_random_moments_resume_to_the_same_report() {
    let workdir = Workdir::new();
    let mut rng = Draw::new("kill", 1, 1).rng();
    let run = "run -n 8000 --profile deep --solver search";
    workdir.run(&format!("{run} -o whole")).exits(0);
    let mut kills = 0;
    for round in 0.. {
        let folder = format!("r{round}");
        let mut child = start(&workdir, &format!("{run} -o {folder}"));
        wait_until(|| length(&workdir, &format!("{folder}/run.json")) > 0);
        for _ in 0..10 {
            sleep(Duration::from_millis(rng.between(0, 18).pow(2) as u64));
            let signal = [libc::SIGKILL, libc::SIGKILL, libc::SIGTERM][rng.between(0, 2) as usize];
            // SAFETY: this is our own child, which has not been reaped.
            unsafe { libc::kill(child.id() as libc::pid_t, signal) };
            let has_finished = child.wait().unwrap().success();
            child = start(&workdir, &format!("run --resume {folder} -j {}", rng.between(1, 3)));
            if has_finished {
                break;
            }
            kills += 1;
        }
        assert!(child.wait().unwrap().success());
        assert_same_report(&workdir, &folder, "whole");
        if kills >= 14 {
            break;
        }
    }
}

#[test]
fn an_interrupt_leaves_whole_rows_a_summary_and_an_incomplete_run() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let workdir = Workdir::new();
        let mut child = start(&workdir, "run tag-chess -n 1e12 --profile deep -o r");
        wait_until(|| length(&workdir, "r/cases.csv") > 10_000);
        // SAFETY: this is our own child, which has not been reaped.
        unsafe { libc::kill(child.id() as libc::pid_t, signal) };
        assert_eq!(child.wait().unwrap().code(), Some(2));
        let (rows, summary) = (workdir.rows("r/cases.csv"), workdir.rows("r/summary.csv"));
        assert!(workdir.read("r/cases.csv").ends_with('\n'));
        assert_eq!(rows.len(), 2 * summary[0]["cases"].parse::<usize>().unwrap());
        assert_eq!(workdir.json("r/run.json")["completed"], false);
        assert!(workdir.read("r/report.html").contains("This run is incomplete"));
    }
}

#[test]
fn a_slow_run_saves_as_it_goes_and_keeps_other_writers_out() {
    let workdir = Workdir::new();
    // The fourth case never ends, so the first three are on disk only if nothing holds them back.
    let gate = "sh -c 'if grep -q \"^1 1 1 1 4\"; then sleep 600; fi; echo 1'";
    let mut child = start(
        &workdir,
        &format!("run dice-yut -n 50 -j 1 --time-limit 600s -o r --cmd {}", shlex::try_quote(gate).unwrap()),
    );
    wait_until(|| length(&workdir, "r/tally.json") > 0 && workdir.json("r/tally.json")[0]["cases_done"] == 3);
    assert_eq!(workdir.rows("r/cases.csv").len(), 3);
    workdir.run("run --resume r").exits(2).says("another process is writing to r");
    workdir.run("run dice-yut -n 1 -o r --force").exits(2).says("another process is writing to r");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(workdir.rows("r/cases.csv").len(), 3);
}

#[test]
fn a_write_that_fails_exits_2_and_loses_nothing() {
    let workdir = Workdir::new();
    let corpus = workdir.run("gen tag-chess -n 9000").stdout.replace("7\n", "0\n");
    workdir.write("c.csv", corpus);
    for rows in ["all", "failures"] {
        let run = format!("run tag-chess --corpus c.csv --rows {rows}");
        workdir.run(&format!("{run} -o whole-{rows}")).exits(1);
        workdir
            .shell(&format!("ulimit -f 150; puzzlefuzz {run} -o {rows}"))
            .exits(2)
            .says("cannot write")
            .says("run --resume");
        assert!(workdir.read(&format!("{rows}/cases.csv")).ends_with('\n'));
        workdir.shell(&format!("cd {rows} && puzzlefuzz run --resume .")).exits(1);
        assert_same_report(&workdir, rows, &format!("whole-{rows}"));
    }
    workdir.shell("puzzlefuzz run -n 9 -o - > /dev/full").exits(2).says("the disk is full");
}

#[test]
fn rows_that_a_power_cut_took_are_made_again_and_the_rest_kept() {
    let workdir = Workdir::new();
    workdir.shell("puzzlefuzz run -n 500 -o whole").exits(0);
    let rows = workdir.read("whole/cases.csv");
    for end in [0, 50, 200, 30_000, 100_100, rows.len() - 1] {
        workdir
            .shell(&format!("rm -rf r; cp -r whole r; truncate -s {end} r/cases.csv; puzzlefuzz run --resume r"))
            .exits(0);
        assert_same_report(&workdir, "r", "whole");
        assert!(workdir.read("r/cases.csv").starts_with(&rows[..end.saturating_sub(300)]));
    }
}

#[test]
fn it_leaves_edited_rows_alone() {
    let workdir = Workdir::new();
    for edit in ["s/$/,note/", "s/$/\\r/", "5s/$/checked/", "$p"] {
        workdir.shell(&format!("rm -rf r; puzzlefuzz run -n 50 -o r; sed -i '{edit}' r/cases.csv")).exits(0);
        let before = workdir.read("r/cases.csv");
        workdir.run("run --resume r").exits(2).says("r/cases.csv: it was edited");
        assert_eq!(workdir.read("r/cases.csv"), before);
    }
}

#[test]
fn a_stalled_reader_does_not_hold_off_sigterm() {
    let script = "mkfifo pipe; exec 3<>pipe; puzzlefuzz run tag-chess -n 1e12 -o - > pipe & read -r <&3; read -r <&3; kill $!; wait $!";
    Workdir::new().shell(script).exits(2);
}

#[test]
fn it_refuses_when_the_program_or_the_corpus_changed() {
    let workdir = Workdir::new();
    let set_up = "printf '#!/bin/sh\\necho 1\\n' > a.sh; chmod +x a.sh; puzzlefuzz gen dice-yut -n 3 > c.csv";
    workdir.shell(&format!("{set_up}; puzzlefuzz run dice-yut --corpus c.csv --program a.sh -o r")).exits(1);
    let before = workdir.read("r/cases.csv");
    for (change, message) in
        [("echo '# edited' >> a.sh", "the program a.sh changed"), ("sed -i s/238/239/ c.csv", "corpus c.csv) changed")]
    {
        workdir.shell(&format!("{set_up}; {change}; puzzlefuzz run --resume r")).exits(2).says(message);
    }
    workdir.shell(&format!("{set_up}; puzzlefuzz run --resume r")).exits(1);
    workdir.run("run --resume r -n 5").exits(2).says("only -j");
    workdir.run("run --resume .").exits(2).says("not the folder of a run");
    assert_eq!(workdir.read("r/cases.csv"), before);
}

#[test]
fn neither_an_empty_test_nor_a_copied_and_edited_summary_is_taken_for_ours() {
    let workdir = Workdir::new();
    workdir.write("tests/1.in", "");
    workdir.run("gen dice-yut -n 1 -o tests/ --force").exits(2).says("1.in");
    assert_eq!(workdir.read("tests/1.in"), "");
    workdir.shell("puzzlefuzz run tag-chess -n 9 -o r; cp -r r copy; echo 'my notes' >> copy/summary.csv");
    workdir.shell("sed -i 's/\"completed\": true/\"completed\": false/' copy/run.json");
    workdir.run("run --resume copy").exits(2).says("summary.csv");
    assert!(workdir.read("copy/summary.csv").ends_with("my notes\n"));
}
