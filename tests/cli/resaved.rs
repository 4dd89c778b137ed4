//! Reports and corpora that other programs have saved again, or added to.

use crate::common::{Sandbox, column};

#[test]
fn a_report_is_read_by_column_name_however_it_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.run("run dice-yut -n 3 --solver search -o original").exits(0);
    for edit in [
        "sed 's/,/;/g'",
        "sed '1s/$/,notes/;2,$s/$/,/'",
        "sed '$a,,,,,,,,,,,,,'",
        "sed '1i My results'",
        "awk -F, -v OFS=, '{ t = $1; $1 = $7; $7 = t } 1'",
        "iconv -t UTF-16",
    ] {
        sandbox.shell(&format!("rm -rf saved; cp -r original saved; {edit} < original/cases.csv > saved/cases.csv"));
        sandbox.run("compare original saved").exits(0).says("No new failures");
        sandbox.run("report saved").exits(0);
        assert_eq!(sandbox.read("saved/report.html"), sandbox.read("original/report.html"), "{edit}");
    }
}

#[test]
fn unknown_columns_and_verdicts_are_carried_through() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("for k in 1 2; do puzzlefuzz run dice-yut -n 4 --solver search --shard $k/2 -o $k; done; cp -r 2 old");
    sandbox.shell("sed -i '1s/$/,energy/;2s/$/,17/;3s/$/,/;2s/,REF,/,PE,/' 2/cases.csv");
    sandbox.run("compare old 2").exits(1).says("PE");
    sandbox.run("merge 1 2 -o whole").exits(1).says("3 REF, 1 PE");
    let rows = sandbox.rows("whole/cases.csv");
    assert_eq!([column(&rows, "verdict"), column(&rows, "energy")], [["REF", "REF", "PE", "REF"], ["", "", "17", ""]]);
    assert_eq!(column(&sandbox.rows("whole/summary.csv"), "PE"), ["1"]);
    assert!(sandbox.read("whole/report.html").contains("energy: 17"));
}

#[test]
fn a_report_that_has_lost_rows_is_not_compared() {
    let sandbox = Sandbox::new();
    sandbox.run("run dice-yut -n 3 --cmd 'puzzlefuzz solve dice-yut' -o before").exits(0);
    for rows in ["all", "failures"] {
        sandbox.run(&format!("run dice-yut -n 3 --cmd 'echo 0' --rows {rows} -o after --force")).exits(1);
        sandbox.shell("sed -i '2,$d' after/cases.csv");
        sandbox.run("compare before after").exits(2).says("it has 0 rows, and its run wrote 3");
    }
}

fn echoing(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.toml", format!("name = 'p'\nreference = 'echo'\n{keys}"));
    sandbox.write("echo", "#!/bin/sh\ncat\n");
    sandbox.write("wrong", "#!/bin/sh\necho no\n");
    sandbox.shell("chmod +x echo wrong").exits(0);
    sandbox
}

#[test]
fn an_answer_that_a_spreadsheet_respelled_is_read_or_named() {
    let sandbox = echoing("input = 'n:1..10^18'");
    sandbox.write("good.csv", "input,answer\n1000000000000,1E+12\n1200000,\"1,200,000\"\n");
    sandbox.run("run p.toml --corpus good.csv --program echo -o -").exits(0);
    for row in ["1234567890124,1.23457E+12", "5,N/A", "123456789012345678,123456789012345000"] {
        sandbox.write("bad.csv", format!("input,answer\n1,1\n{row}\n"));
        sandbox.run("run p.toml --corpus bad.csv --program echo -o -").exits(2).says("bad.csv: line 3: the answer");
    }
}

#[test]
fn a_generator_that_ignores_its_seed_is_replayed_from_the_input() {
    for bytes in [8, 3000] {
        let sandbox = echoing("generator = 'gen'");
        sandbox.write("gen", format!("#!/bin/sh\nod -An -N{bytes} -tu1 /dev/urandom\n"));
        sandbox.shell("chmod +x gen");
        let ran = sandbox.run("run p.toml -n 2 --program wrong -o r").exits(1).says("ignores its seed");
        let replay = ran.stdout.lines().find(|line| line.contains("puzzlefuzz run")).unwrap();
        assert_eq!(sandbox.shell(replay).exits(1).rows()[0]["input"], sandbox.rows("r/cases.csv")[0]["input"]);
    }
}

#[test]
fn a_name_that_is_not_utf8_is_run_resumed_and_replayed_in_any_shell() {
    let sandbox = echoing("input = 'n:1..9'");
    let name = r#""$(printf 'all/\307\256\033')""#;
    sandbox.shell(&format!("mkdir all; cp wrong {name}; puzzlefuzz run p.toml -n 1 --program all -o r")).exits(1);
    sandbox.run("run --resume r").exits(1);
    let stressed = sandbox.shell(&format!("puzzlefuzz stress p.toml {name}")).exits(1);
    sandbox.write("replay.sh", stressed.stdout.lines().last().unwrap());
    assert_eq!(column(&sandbox.shell("sh replay.sh").exits(1).rows(), "verdict"), ["WA"]);
}
