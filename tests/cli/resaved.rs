//! Reports and corpora that other programs have saved again, or added to.

use crate::common::{Workdir, column};

#[test]
fn a_report_is_read_by_column_name_however_it_was_saved() {
    let workdir = Workdir::new();
    workdir.run("run dice-yut -n 3 --solver search -o original").exits(0);
    for edit in [
        "sed 's/,/;/g'",
        "sed '1s/$/,notes/;2,$s/$/,/'",
        "sed '$a,,,,,,,,,,,,,'",
        "sed '1i My results'",
        "awk -F, -v OFS=, '{ t = $1; $1 = $7; $7 = t } 1'",
        "iconv -t UTF-16",
    ] {
        workdir.shell(&format!("rm -rf saved; cp -r original saved; {edit} < original/cases.csv > saved/cases.csv"));
        workdir.run("compare original saved").exits(0).says("Pass: no new failures");
        workdir.run("report saved").exits(0);
        assert_eq!(workdir.read("saved/report.html"), workdir.read("original/report.html"), "{edit}");
    }
}

#[test]
fn unknown_columns_and_verdicts_are_carried_through() {
    let workdir = Workdir::new();
    workdir
        .shell("for k in 1 2; do puzzlefuzz run dice-yut -n 4 --solver search --shard $k/2 -o $k; done; cp -r 2 old");
    workdir.shell("sed -i '1s/$/,energy/;2s/$/,17/;3s/$/,/;2s/,REF,/,PE,/' 2/cases.csv");
    workdir.run("compare old 2").exits(1).says("PE");
    workdir.run("merge 1 2 -o whole").exits(1).says("3 REF, 1 PE");
    let rows = workdir.rows("whole/cases.csv");
    assert_eq!([column(&rows, "verdict"), column(&rows, "energy")], [["REF", "REF", "PE", "REF"], ["", "", "17", ""]]);
    assert_eq!(column(&workdir.rows("whole/summary.csv"), "PE"), ["1"]);
    assert!(workdir.read("whole/report.html").contains("energy: 17"));
}

#[test]
fn a_report_that_has_lost_rows_is_not_compared() {
    let workdir = Workdir::new();
    workdir.run("run dice-yut -n 3 --cmd 'puzzlefuzz solve dice-yut' -o before").exits(0);
    for rows in ["all", "failures"] {
        workdir
            .shell(&format!("rm -rf after; puzzlefuzz run dice-yut -n 3 --cmd 'echo 0' --rows {rows} -o after"))
            .exits(1);
        workdir.shell("sed -i '2,$d' after/cases.csv");
        workdir.run("compare before after").exits(2).says("it has 0 rows, and its run wrote 3");
    }
}

fn echoing(keys: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("p.toml", format!("name = 'p'\nreference = 'echo'\n{keys}"));
    workdir.write("echo", "#!/bin/sh\ncat\n");
    workdir.write("wrong", "#!/bin/sh\necho no\n");
    workdir.shell("chmod +x echo wrong").exits(0);
    workdir
}

#[test]
fn an_answer_that_a_spreadsheet_respelled_is_read_or_named() {
    let workdir = echoing("input = 'n:1..10^18'");
    workdir.write("good.csv", "input,answer\n1000000000000,1E+12\n1200000,\"1,200,000\"\n");
    workdir.run("run p.toml --corpus good.csv --program echo -o -").exits(0);
    for row in ["1234567890124,1.23457E+12", "5,N/A", "123456789012345678,123456789012345000"] {
        workdir.write("bad.csv", format!("input,answer\n1,1\n{row}\n"));
        workdir.run("run p.toml --corpus bad.csv --program echo -o -").exits(2).says("bad.csv: line 3: the answer");
    }
}

#[test]
fn a_decimal_comma_fails_no_right_program() {
    let workdir = Workdir::new();
    workdir.write("p/puzzle.toml", "input = 'n:1..9'");
    workdir.write("t.csv", "input;output\n3;1,5\n");
    workdir.script("half", "echo 1.5");
    for (flags, status) in [("--compare float:1e-6", 0), ("--reference half", 0), ("", 3), ("--compare tokens", 1)] {
        workdir.run(&format!("run p --corpus t.csv --program half -o - {flags}")).exits(status);
    }
}

#[test]
fn a_generator_that_ignores_its_seed_is_replayed_from_the_input() {
    for bytes in [8, 3000] {
        let workdir = echoing("generator = 'gen'");
        workdir.write("gen", format!("#!/bin/sh\nod -An -N{bytes} -tu1 /dev/urandom\n"));
        workdir.shell("chmod +x gen");
        let ran = workdir.run("run p.toml -n 2 --program wrong -o r").exits(1).says("ignores its seed");
        let replay = ran.stdout.lines().find(|line| line.contains("puzzlefuzz run")).unwrap();
        assert_eq!(workdir.shell(replay).exits(1).rows()[0]["input"], workdir.rows("r/cases.csv")[0]["input"]);
    }
}

#[test]
fn a_name_that_is_not_utf8_is_run_resumed_and_replayed_in_any_shell() {
    let workdir = echoing("input = 'n:1..9'");
    let name = r#""$(printf 'all/\307\256\033')""#;
    workdir.shell(&format!("mkdir all; cp wrong {name}; puzzlefuzz run p.toml -n 1 --program all -o r")).exits(1);
    workdir.run("run --resume r").exits(1);
    let stressed = workdir.shell(&format!("puzzlefuzz stress p.toml {name}")).exits(1);
    workdir.write("replay.sh", stressed.stdout.lines().nth_back(1).unwrap());
    assert!(workdir.shell("sh replay.sh").exits(1).stdout.starts_with("WA "));
}
