use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;

use sha2::{Digest, Sha256};

use crate::common::{Workdir, column};

/// Users' corpora depend on these. A change here breaks a promise; add a profile instead.
#[test]
fn the_case_that_a_profile_seed_and_index_name_never_changes() {
    let workdir = Workdir::new();
    let hash =
        |arguments: &str| format!("{:.16x}", Sha256::digest(workdir.run(&format!("gen {arguments}")).exits(0).stdout));
    for (puzzle, profile, golden) in [
        ("dice-yut", "uniform", ["c312138153ad86d9", "8ec242daacab7c51"]),
        ("dice-yut", "edge", ["61a469252f629896", "b1700b89db6a9e04"]),
        ("dice-yut", "deep", ["f221d60828317b93", "ed64c7b3a6250f9b"]),
        ("tag-chess", "uniform", ["fcaae9f1b2cdbcfe", "baf20204b6f55584"]),
        ("tag-chess", "edge", ["990963337d5ec72c", "a66bd1baaf1861cf"]),
        ("tag-chess", "deep", ["ebd2f54dfb2906f7", "5b37bef88ddaa0e0"]),
    ] {
        let far = format!("--seed {0} --case {0}", u64::MAX);
        assert_eq!(
            ["-n 2000", &far].map(|cases| hash(&format!("{puzzle} --profile {profile} {cases}"))),
            golden,
            "{puzzle} {profile}"
        );
    }
    assert_eq!(workdir.run("gen dice-yut -n 1").stdout, "case,input,answer\n1,2 5 5 4 2 5 1 2 2 5,238\n");
}

#[test]
fn a_case_depends_on_neither_the_count_nor_the_threads() {
    let workdir = Workdir::new();
    let many = workdir.run("gen tag-chess -n 30000 --seed 5 -j 7").exits(0);
    assert!(many.stdout.starts_with(&workdir.run("gen tag-chess -n 20000 --seed 5 -j 1").stdout));
    assert_eq!(workdir.run("gen tag-chess --case 777 --seed 5").rows(), [many.rows().remove(776)]);
    assert_ne!(workdir.run("gen tag-chess --case 777 --seed 6").rows(), [many.rows().remove(776)]);
}

#[test]
fn uniform_is_even_and_deep_is_deeper() {
    let workdir = Workdir::new();
    let rows = workdir.run("gen tag-chess -n 16000").rows();
    let mut counts = [[0; 16]; 32];
    for input in column(&rows, "input") {
        input.split(' ').enumerate().for_each(|(place, value)| counts[place][value.parse::<usize>().unwrap() - 1] += 1);
    }
    for pair in counts.chunks(2) {
        assert!(pair[0].iter().all(|count| (860..1140).contains(count)), "{pair:?}");
        assert!(pair[1][..8].iter().all(|count| (1800..2200).contains(count)), "{pair:?}");
    }
    let mean = |rows: &[_]| {
        column(rows, "answer").iter().map(|answer| answer.parse::<usize>().unwrap()).sum::<usize>() / rows.len()
    };
    assert!(mean(&workdir.run("gen tag-chess -n 500 --profile deep").rows()) > 3 * mean(&rows));
}

#[test]
fn all_is_lexicographic_and_head_ends_it_quietly() {
    let ran = Workdir::new().shell("set -o pipefail; puzzlefuzz gen dice-yut --all | head -n 7").exits(0);
    assert_eq!(column(&ran.rows(), "input")[4..], ["1 1 1 1 1 1 1 1 1 5", "1 1 1 1 1 1 1 1 2 1"]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn unique_gives_n_different_cases_under_their_own_numbers() {
    let workdir = Workdir::new();
    let plain = workdir.run("gen dice-yut -n 3000 --profile edge").rows();
    let unique = workdir.run("gen dice-yut -n 500 --profile edge --unique").exits(0).rows();
    let mut seen = HashSet::new();
    assert_eq!(unique, plain.into_iter().filter(|row| seen.insert(row["input"].clone())).take(500).collect::<Vec<_>>());
    assert_ne!(unique[499]["case"], "500");
    workdir.run("gen dice-yut -n 1e7 --unique").exits(2).says("only 9,765,625 different inputs");
}

#[test]
fn a_folder_has_the_exact_judge_layout() {
    let workdir = Workdir::new();
    workdir.run("gen tag-chess -n 2 -o deep/er/ --answer-ext out").exits(0);
    assert_eq!(workdir.list("deep/er"), ["1.in", "1.out", "2.in", "2.out"]);
    let row = &workdir.run("gen tag-chess -n 1").rows()[0];
    let lines: Vec<String> =
        row["input"].split(' ').collect::<Vec<_>>().chunks(8).map(|line| line.join(" ") + "\n").collect();
    assert_eq!(workdir.read("deep/er/1.in"), lines.concat());
    assert_eq!(workdir.read("deep/er/1.out"), format!("{}\n", row["answer"]));
}

#[test]
fn output_has_the_usual_permissions() {
    let workdir = Workdir::new();
    workdir.shell("umask 022; puzzlefuzz gen dice-yut -n 1 -o a.csv; puzzlefuzz gen dice-yut -n 1 -o d/; puzzlefuzz run -n 1 -o r");
    let mode = |name| workdir.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(["a.csv", "d", "d/1.in", "r/run.json"].map(mode), [0o644, 0o755, 0o644, 0o644]);
}

#[test]
fn nothing_is_replaced_without_force() {
    let workdir = Workdir::new();
    workdir.write("mine.csv", "precious");
    workdir.run("gen dice-yut -n 3 -o mine.csv").exits(2).says("--force");
    assert_eq!(workdir.read("mine.csv"), "precious");
    workdir.run("gen dice-yut -n 3 -o mine.csv --force").exits(2);
    workdir.shell("rm mine.csv; puzzlefuzz gen dice-yut -n 5 --seed 1 -o mine.csv").exits(0);
    workdir.run("gen dice-yut -n 3 -o mine.csv --force").exits(0);
    assert_eq!(workdir.read("mine.csv"), workdir.run("gen dice-yut -n 3").stdout);

    workdir.write("tests/notes.txt", "precious");
    workdir.run("gen dice-yut -n 3 -o tests/").exits(0);
    workdir.run("gen dice-yut -n 1 -o tests/").exits(2).says("--force");
    workdir.run("gen dice-yut -n 1 -o tests/ --force").exits(0);
    assert_eq!(workdir.list("tests"), ["1.ans", "1.in", "notes.txt"]);
}

#[test]
fn pipes_and_links_are_written_through_not_replaced() {
    let workdir = Workdir::new();
    let script = "mkfifo pipe; cat pipe > piped.csv & puzzlefuzz gen dice-yut -n 3 -o pipe --force; wait
                  touch real.csv; ln -s real.csv link.csv; puzzlefuzz gen dice-yut -n 3 -o link.csv --force
                  test -p pipe && test -L link.csv";
    workdir.shell(script).exits(0);
    assert_eq!([workdir.rows("piped.csv").len(), workdir.rows("real.csv").len()], [3, 3]);
}

#[test]
fn a_cut_off_gen_leaves_nothing_that_looks_complete() {
    for (signal, output) in [("KILL", "x.csv"), ("KILL", "x/"), ("TERM", "x.csv"), ("TERM", "x/")] {
        let workdir = Workdir::new();
        workdir.shell(&format!(
            "puzzlefuzz gen tag-chess -n 1e9 --profile deep -o {output} &
             until [ -n \"$(find . -type f -size +0)\" ]; do sleep 0.01; done; kill -{signal} $!; wait"
        ));
        let left = workdir.list(".");
        assert!(left.iter().all(|name| signal == "KILL" && name.ends_with(".partial")), "{left:?}");
    }
    let workdir = Workdir::new();
    workdir.shell("ulimit -f 8; puzzlefuzz gen dice-yut -n 9999 -o x.csv").exits(2).says("cannot write x.csv");
    assert!(workdir.list(".").is_empty());
    workdir.shell("puzzlefuzz gen dice-yut -n 9 > /dev/full").exits(2).says("the disk is full");
}
