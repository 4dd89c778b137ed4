use crate::common::Workdir;
use crate::untimed;

#[test]
fn the_shards_of_a_corpus_are_its_cases_once_each() {
    let workdir = Workdir::new();
    for (count, shards) in [(100, 7), (2, 5)] {
        let share = |shard| workdir.run(&format!("gen tag-chess -n {count} --shard {shard}/{shards}")).exits(0).rows();
        assert_eq!(
            (1..=shards).flat_map(share).collect::<Vec<_>>(),
            workdir.run(&format!("gen tag-chess -n {count}")).rows()
        );
    }
    // This would never end if the other shards' cases were generated.
    assert_eq!(workdir.run("gen tag-chess -n 4e9 --shard 4000000000/4000000000").rows()[0]["case"], "4000000000");
}

#[test]
fn merged_shards_are_the_report_of_a_single_run() {
    let workdir = Workdir::new();
    workdir.write("c.csv", workdir.run("gen tag-chess -n 400").stdout.replace("7\n", "0\n"));
    for (cases, status) in [
        ("-n 700", 0),
        ("dice-yut -n 60000 --solver search --rows none", 0),
        ("tag-chess -n 2", 0),
        ("tag-chess --corpus c.csv --rows failures", 1),
    ] {
        workdir.run(&format!("run {cases} -o whole --force")).exits(status);
        (1..=3).for_each(|shard| drop(workdir.run(&format!("run {cases} --shard {shard}/3 -o s{shard} --force"))));
        workdir.run("merge s3 s1 s2 -o merged --force").exits(status);
        for file in ["cases.csv", "summary.csv"] {
            assert!(
                untimed(workdir.rows(&format!("merged/{file}"))) == untimed(workdir.rows(&format!("whole/{file}"))),
                "{cases}: {file}"
            );
        }
        let quotes = |folder| workdir.read(&format!("{folder}/cases.csv")).matches('"').count();
        assert_eq!(quotes("merged"), quotes("whole"));
        for key in ["completed", "plan", "puzzles"] {
            assert_eq!(workdir.json("merged/run.json")[key], workdir.json("whole/run.json")[key]);
        }
        assert_eq!(workdir.list("merged"), workdir.list("whole"));
    }
}

#[test]
fn merge_refuses_what_is_not_exactly_one_runs_shards() {
    let workdir = Workdir::new();
    workdir.shell(
        "run() { puzzlefuzz run tag-chess -n 9000 \"$@\"; }
         run --shard 1/2 -o a; run --shard 2/2 -o b; run -o whole; run --shard 2/3 -o third
         run --shard 2/2 --seed 1 -o seed; run --shard 2/2 --solver plain -o solver; run --shard 2/2 --rows none -o rows
         cp -r b cut; truncate -s -1 cut/cases.csv; ulimit -f 300; run --shard 2/2 -o stopped",
    );
    for (folders, message) in [
        ("a", "missing: 2/2"),
        ("a b a", "shard 1/2 is repeated"),
        ("a whole", "whole is not a shard"),
        ("a third", "the number of shards"),
        ("a seed", "seed 0 against 9,000 cases, profile uniform, seed 1"),
        ("a solver", "the list of solvers"),
        ("a rows", "--rows"),
        ("a cut", "cut/cases.csv is incomplete"),
        ("a stopped", "stopped (shard 2/2) is incomplete"),
    ] {
        workdir.run(&format!("merge {folders} -o out")).exits(2).says(message);
        assert!(!workdir.path("out").exists());
    }
    workdir.run("merge a b -o a --force").exits(2).says("would be overwritten");
    workdir.run("merge a b -o whole").exits(2).says("--force");
}
