//! Cases and reports are the same on every system.

use sha2::{Digest, Sha256};

use crate::common::{Workdir, column, eventually, repository};
use crate::doubling::{ACTOR, PUZZLE, doubling, run, spawn};

#[test]
fn cases_are_the_same_bytes_as_on_linux() {
    let Some(workdir) = doubling() else { return };
    let format = "n:2..30 k:1..10^18\r\na:-10^9..10^9 * n\r\nrepeat n:\r\n    l:1..n r:l..n\r\n";
    workdir.write("many.toml", format!("name = 'many'\r\nreference = 'zero.py'\r\ninput = '''\r\n{format}'''"));
    workdir.write("zero.py", "print(0)");
    for (puzzle, expected) in [("tag-chess -n 50", "89a0ffbcb2e60666"), ("many.toml -n 4", "67735a869b371169")] {
        let cases = run(&workdir, "", &format!("gen {puzzle} --seed 7")).exits(0).stdout;
        let hash: String = Sha256::digest(&cases)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hash, expected, "{cases}");
    }
}

#[test]
fn reports_made_on_linux_open_and_merge() {
    let workdir = Workdir::new();
    let stored = repository("tests/format-1");
    for file in walkdir::WalkDir::new(&stored).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(&stored).unwrap();
        workdir.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    workdir.run("run --resume shard-2").exits(0);
    workdir.run("merge shard-1 shard-2 -o merged").exits(0);
    workdir.run("run tag-chess -n 6 -o here").exits(0);
    let [merged, here] = ["merged", "here"].map(|name| workdir.rows(&format!("{name}/cases.csv")));
    assert_eq!(column(&merged, "input"), column(&here, "input"));
    workdir.run("compare merged here").exits(0);
}

#[test]
fn a_run_keeps_other_writers_out_and_resumes_after_a_kill() {
    let Some(workdir) = doubling() else { return };
    workdir.write("four.csv", "input,answer\n1,2\n2,4\n3,6\n4,8\n");
    let arguments = format!("run {PUZZLE} --corpus four.csv --program {ACTOR} -j 1 --time-limit 500s -o 보고서");
    let mut harness = spawn(&workdir, "stall", &arguments);
    let done =
        || serde_json::from_slice::<serde_json::Value>(&std::fs::read(workdir.path("보고서/tally.json")).ok()?).ok();
    eventually("two cases are saved", || done().is_some_and(|tally| tally[0]["cases_done"] == 2));
    assert_eq!(workdir.rows("보고서/cases.csv").len(), 2);
    workdir.run("run --resume 보고서").exits(2).says("another process is writing");
    harness.kill().and_then(|()| harness.wait()).unwrap();
    run(&workdir, "", "run --resume 보고서").exits(0);
    assert_eq!(column(&workdir.rows("보고서/cases.csv"), "score"), ["2", "4", "6", "8"]);
}
