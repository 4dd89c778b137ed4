use crate::common::{Workdir, column};
use crate::untimed;

#[test]
fn with_no_puzzle_it_cross_checks_both_into_a_dated_folder() {
    let workdir = Workdir::new();
    let ran = workdir.run("run -n 300").exits(0).says("Pass: no failures in 600 cases");
    assert_eq!(ran.stderr, "", "progress is for terminals");
    workdir.run("run -n 1").exits(0);
    let folders = workdir.list("reports");
    assert_eq!(folders.len(), 2);
    let file = |name: &str| format!("reports/{}/{name}", folders[0]);
    let header =
        "puzzle,profile,seed,case,input,solver,verdict,score,expected,wall_ns,cpu_ns,peak_kib,start,detail,points\n";
    assert!(
        workdir
            .read(&file("cases.csv"))
            .starts_with(&format!("{header}dice-yut,uniform,0,1,2 5 5 4 2 5 1 2 2 5,search,AC,238,238,"))
    );
    let summary = workdir.rows(&file("summary.csv"));
    assert_eq!(column(&summary, "solver"), ["search", "table", "search", "plain"]);
    assert_eq!(column(&summary, "AC"), ["300", "0", "0", "300"]);
    assert_eq!(column(&summary, "REF"), ["0", "300", "300", "0"]);
    let manifest = workdir.json(&file("run.json"));
    assert_eq!((&manifest["completed"], &manifest["format_version"]), (&true.into(), &2.into()));
    assert_eq!(manifest["arguments"], serde_json::json!(["run", "-n", "300"]));
}

#[test]
fn every_solver_gives_every_known_answer_and_a_changed_answer_is_caught() {
    let workdir = Workdir::new();
    workdir.link("data");
    for (puzzle, solvers, right) in [
        ("dice-yut", "--solver search --solver table --solver plain", ",190"),
        ("tag-chess", "--solver search --solver plain", ",33"),
    ] {
        let rows =
            workdir.run(&format!("run {puzzle} --corpus data/answers/{puzzle}.csv {solvers} -o -")).exits(0).rows();
        assert_eq!(rows.len(), 100 * solvers.matches("--").count());
        assert!(rows.iter().all(|row| row["verdict"] == "AC" && row["profile"].is_empty() && row["seed"].is_empty()));
        workdir.write(
            "changed.csv",
            workdir.read(&format!("data/answers/{puzzle}.csv")).replacen(&format!("{right}\n"), ",7\n", 1),
        );
        let ran =
            workdir.run(&format!("run {puzzle} --corpus changed.csv --solver search --rows failures -o -")).exits(1);
        assert_eq!(column(&ran.rows(), "case"), ["sample-1"]);
        assert_eq!(column(&ran.rows(), "detail"), [format!("expected 7 but got {}", &right[1..])]);
        workdir.run(&format!("validate {puzzle} data/samples/{puzzle} --strict")).exits(0).says("4 answers checked");
    }
}

#[test]
fn rows_are_in_case_order_whatever_the_threads() {
    let workdir = Workdir::new();
    let rows = |threads| untimed(workdir.run(&format!("run tag-chess -n 8000 -j {threads} -o -")).exits(0).rows());
    let many = rows(9);
    assert!(many.iter().enumerate().all(|(index, row)| row["case"] == (index / 2 + 1).to_string()));
    assert!(many == rows(1));
}

#[test]
fn the_summary_is_true_of_the_rows() {
    let workdir = Workdir::new();
    workdir.run("run tag-chess -n 5000 --solver plain --seed 3 -o r").exits(0);
    let (rows, summary) = (workdir.rows("r/cases.csv"), workdir.rows("r/summary.csv").remove(0));
    let sorted = |name| {
        let mut values: Vec<f64> = column(&rows, name).iter().map(|value| value.parse().unwrap()).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (scores, times, figure) =
        (sorted("score"), sorted("wall_ns"), |name: &str| summary[name].parse::<f64>().unwrap());
    assert_eq!(
        [figure("score_min"), figure("score_max"), figure("wall_max_ns")],
        [scores[0], scores[4999], times[4999]]
    );
    assert!((figure("score_mean") - scores.iter().sum::<f64>() / 5000.0).abs() < 1e-6);
    for (name, rank) in [("wall_p50_ns", 2499), ("wall_p90_ns", 4499), ("wall_p99_ns", 4949)] {
        assert!((times[rank]..=times[rank] * 1.001).contains(&figure(name)), "{name}");
    }
    assert_eq!(rows[figure("slowest_case") as usize - 1]["wall_ns"], summary["wall_max_ns"]);

    workdir.run("run tag-chess -n 5000 --solver plain --seed 3 --rows none -o none").exits(0);
    assert!(workdir.rows("none/cases.csv").is_empty());
    assert_eq!(untimed(workdir.rows("none/summary.csv")), untimed(vec![summary]));
}

#[test]
fn check_vouches_for_the_reference() {
    let workdir = Workdir::new();
    for puzzle in ["dice-yut", "tag-chess"] {
        let verdicts = |flag| {
            column(&workdir.run(&format!("run {puzzle} -n 2 --solver search {flag} -o -")).rows(), "verdict").join(" ")
        };
        assert_eq!([verdicts(""), verdicts("--check")], ["REF REF", "AC AC"]);
    }
}

#[test]
fn a_report_is_never_replaced_without_force_nor_by_a_run_that_reads_it() {
    let workdir = Workdir::new();
    workdir.run("run tag-chess -n 9 -o r").exits(0);
    let before = workdir.read("r/cases.csv");
    workdir.run("run tag-chess -n 2 -o r").exits(2).says("--force");
    workdir.run("run tag-chess --corpus r/cases.csv -o r --force").exits(2).says("would be overwritten");
    workdir.run("run tag-chess --solver nope -o r --force").exits(2);
    assert_eq!(workdir.read("r/cases.csv"), before);
    workdir.run("run tag-chess -n 2 -o r --force").exits(0);
    assert_eq!(workdir.rows("r/cases.csv").len(), 4);
}

#[test]
fn a_pipe_gets_the_rows_alone_and_may_close() {
    let workdir = Workdir::new();
    let ran = workdir.shell("set -o pipefail; puzzlefuzz run tag-chess -n 1e12 -o - | head -n 3").exits(0);
    assert_eq!((ran.rows().len(), &*ran.stderr), (2, ""));
    workdir
        .shell("puzzlefuzz gen dice-yut -n 5000 | puzzlefuzz run dice-yut --corpus - --solver search -o -")
        .exits(0)
        .says("5,000 AC");
    assert!(workdir.list(".").is_empty());
}

#[test]
fn names_and_outputs_stay_text_and_negative_numbers_stay_numbers() {
    let workdir = Workdir::new();
    workdir.shell(r"printf '#!/bin/sh\necho -5\n' > =1+1; printf '#!/bin/sh\nprintf \047=2+2\\033[2J\047\n' > $'a\e[31m,b'; chmod +x *").exits(0);
    let ran = workdir.run("run dice-yut -n 1 --program =1+1 --program 'a\x1b[31m,b' -o r").exits(1);
    let rows = workdir.rows("r/cases.csv");
    assert_eq!(column(&rows, "solver"), ["'=1+1", "a\\x1b[31m,b"]);
    assert_eq!(column(&rows, "score"), ["-5", ""]);
    assert_eq!(rows[1]["detail"], "expected 238 but got =2+2\\x1b[2J");
    assert_eq!(column(&workdir.rows("r/summary.csv"), "solver"), column(&rows, "solver"));
    for text in [ran.stdout, ran.stderr, workdir.read("r/report.html"), workdir.read("r/run.json")] {
        assert!(!text.contains('\x1b'));
    }
}

#[test]
fn the_printed_command_replays_the_first_failure() {
    let workdir = Workdir::new();
    workdir.write("my cases.csv", "case,input,answer\n\"it's, this\",1 1 1 1 1 1 1 1 1 1,7\n");
    for cases in [
        "-n 3 --seed 9 --profile edge",
        "--all --shard 7/1000000",
        "--corpus 'my cases.csv'",
        "--corpus - < 'my cases.csv'",
    ] {
        let ran = workdir
            .shell(&format!("puzzlefuzz run dice-yut {cases} --cmd \"echo '1'\" --time-limit 5s -o r --force"))
            .exits(1);
        let command = ran.stdout.lines().find(|line| line.contains("puzzlefuzz run")).unwrap();
        let (again, first) = (workdir.shell(command).exits(1).rows(), &workdir.rows("r/cases.csv")[0]);
        assert_eq!(
            (again.len(), &again[0]["input"], &again[0]["detail"]),
            (1, &first["input"], &first["detail"]),
            "{command}"
        );
    }
}
