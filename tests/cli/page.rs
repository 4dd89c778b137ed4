//! What can be told from the page's text; `tests/python` opens it in a browser.

use crate::common::Workdir;

#[test]
fn report_makes_the_same_page_from_the_saved_run() {
    let workdir = Workdir::new();
    workdir.write("c.csv", workdir.run("gen tag-chess -n 3000").stdout.replace("7\n", "0\n"));
    for rows in ["all", "failures", "none"] {
        workdir.run(&format!("run tag-chess --corpus c.csv --rows {rows} -o r --force")).exits(1);
        let page = workdir.read("r/report.html");
        workdir.shell("rm r/report.html; puzzlefuzz report r").exits(0);
        assert!(page == workdir.read("r/report.html"), "{rows}");
        assert!(page.contains("data-scene") && page.contains("--corpus c.csv --case") && !page.contains("http:"));
    }
}

#[test]
fn the_page_stays_small_when_many_programs_fail_loudly() {
    let workdir = Workdir::new();
    let noise = "yes '<\\\"&>' | head -c 50000 >&2; exit 1";
    let programs: String = (0..30).map(|number| format!(" --cmd \"sh loud {number}\"")).collect();
    workdir.write("loud", noise);
    workdir.run(&format!("run tag-chess -n 4 --profile deep -o r{programs}")).exits(1);
    assert!(workdir.read("r/report.html").len() < 1_000_000);
}

#[test]
fn a_damaged_or_newer_report_is_refused_with_its_place() {
    let workdir = Workdir::new();
    workdir.run("run tag-chess -n 5 -o good").exits(0);
    for (damage, message) in [
        ("sed -i 4s/,REF,/,OK,/ r/cases.csv", "r/cases.csv: line 4: verdict"),
        ("sed -i 5s/,,,,// r/cases.csv", "r/cases.csv: line 5: the row has 11 cells"),
        ("sed -i 4d r/cases.csv", "r/cases.csv: line 4: run.json calls for a row of search"),
        ("sed -i '$d' r/cases.csv", "ends after 4 of its 5 cases"),
        ("sed -i '$p' r/cases.csv", "line 12: run.json calls for no more rows"),
        ("echo '{' > r/run.json", "r/run.json: EOF"),
        ("sed -i 's/\"format_version\": 2/\"format_version\": 99/' r/run.json", "needs a newer puzzlefuzz"),
    ] {
        workdir.shell(&format!("rm -rf r; cp -r good r; {damage}; puzzlefuzz report r")).exits(2).says(message);
    }
}

/// `tests/format-1` was written by the first release, and is never regenerated.
#[test]
fn reports_and_corpora_of_format_1_still_open() {
    let workdir = Workdir::new();
    workdir.link("tests").shell("cp -rL tests/format-1/* .").exits(0);
    workdir.run("validate dice-yut corpus.csv --strict").exits(0).says("5 answers checked");
    workdir.run("merge shard-1 shard-2 -o out").exits(2).says("shard-2 (shard 2/2) is incomplete");
    workdir.run("report shard-2").exits(0);
    workdir.run("run --resume shard-2").exits(0);
    let resumed = workdir.rows("shard-2/cases.csv");
    assert!(resumed.len() == 6 && resumed.iter().all(|row| row.len() == 14 && row.contains_key("detail")));
    workdir.run("merge shard-1 shard-2 -o merged").exits(0);
    assert_eq!(workdir.json("merged/run.json")["format_version"], 2);
    assert!(workdir.rows("merged/cases.csv").iter().all(|row| row["points"].is_empty()));
    workdir.run("compare shard-1 merged").exits(0);
    workdir.run("run tag-chess -n 6 -o today").exits(0);
    assert!(!workdir.run("compare merged today").exits(0).stdout.contains("cases differ"));
}
