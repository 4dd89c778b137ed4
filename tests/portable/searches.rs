//! Stress tests and interactive problems.

use crate::doubling::{PUZZLE, doubling, run};

#[test]
fn a_stress_test_finds_and_shrinks_a_failure() {
    let Some(workdir) = doubling() else { return };
    workdir.write("it's wrong.py", "n = int(input())\nprint(2 * n + (n > 6))");
    let ran = run(&workdir, "", &format!("stress {PUZZLE} \"it's wrong.py\" --time 600s --shrink-time 600s")).exits(1);
    ran.says("Input:\n7\n").says(if cfg!(windows) { "'it''s wrong.py'" } else { "s wrong.py" });
}

#[test]
fn an_interactor_judges_and_blames() {
    let Some(workdir) = doubling() else { return };
    workdir.write("talk/puzzle.toml", "name = 'talk'\ninput = 'n:1..9'\ninteractor = 'ask.py'\n");
    workdir.write(
        "talk/ask.py",
        "import sys\nn = int(open(sys.argv[1]).read())\nprint(n, flush=True)\nsys.exit(sys.stdin.readline().split() != [str(2 * n)])",
    );
    for (source, limit, verdict, detail) in [
        ("print(2 * int(input()))", "60s", "AC", ""),
        ("print(3 * int(input()))", "60s", "WA", ""),
        ("raise SystemExit(5)", "60s", "RE", "exit status 5"),
        ("print(2 * int(input()), end='')\ninput()", "1s", "TLE", "flush"),
    ] {
        workdir.write("a.py", source);
        let ran = run(&workdir, "", &format!("run talk -n 1 --program a.py -o - --time-limit {limit}"));
        let row = &ran.exits(i32::from(verdict != "AC")).rows()[0];
        assert!(row["verdict"] == verdict && row["detail"].contains(detail), "{source}: {row:?}");
    }
}
