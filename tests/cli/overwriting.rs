//! `--force` replaces only a command's own, unedited output.

use crate::common::{Workdir, repository};

/// Each command with its exit status, and the files that it writes. `SEED` makes two runs differ.
const COMMANDS: [(&str, i32, &[&str]); 7] = [
    ("gen dice-yut -n 2 --seed SEED -o c.csv", 0, &["c.csv"]),
    ("gen dice-yut -n 2 --seed SEED -o t/", 0, &["t/1.in", "t/2.ans"]),
    ("run tag-chess -n 2 --seed SEED -o r", 0, &["r/cases.csv", "r/summary.csv", "r/report.html", "r/run.json"]),
    ("report kept-SEED -o page.html", 0, &["page.html"]),
    ("merge kept-SEED -o m", 0, &["m/cases.csv"]),
    ("stress tag-chess --cmd 'echo SEED' --no-shrink --html found.html", 1, &["found.html"]),
    ("init example", 0, &["example/puzzle.toml", "example/brute.py"]),
];

#[test]
fn force_replaces_a_commands_own_output_and_keeps_an_edited_one() {
    let workdir = Workdir::new();
    workdir.shell("for k in 1 2; do puzzlefuzz run tag-chess -n 2 --seed $k --shard 1/1 -o kept-$k; done").exits(0);
    for (command, status, files) in COMMANDS {
        let [first, second] = ["1", "2"].map(|seed| command.replace("SEED", seed));
        workdir.run(&first).exits(status);
        workdir.run(&second).exits(2).says("add --force");
        workdir.run(&format!("{second} --force")).exits(status);
        for file in files {
            let written = workdir.read(file);
            // Of the same length, so that only the content tells.
            let edited = format!("{} ", written.trim_end_matches('\n'));
            workdir.write(file, &edited);
            workdir.run(&format!("{first} --force")).exits(2).says(&format!("{file} already exists and was edited"));
            assert_eq!(workdir.read(file), edited);
            workdir.write(file, written);
        }
    }
}

#[test]
fn force_keeps_what_a_user_or_another_command_wrote_and_what_is_read() {
    let workdir = Workdir::new();
    let mine = ["t/7.in", "r/summary.csv", "mine.py", "counterexample.in"];
    mine.iter().for_each(|name| workdir.write(name, "mine"));
    workdir.shell("puzzlefuzz gen tag-chess -n 2 -o c.csv; puzzlefuzz run tag-chess -n 1 --shard 1/1 -o s").exits(0);
    for command in ["gen dice-yut -n 1 -o t/", "run tag-chess -n 1 -o r", "report s -o mine.py", "report s -o c.csv"] {
        workdir.run(&format!("{command} --force")).exits(2).says("--force will not change it");
    }
    workdir.run("grade tag-chess --corpus c.csv --csv c.csv --force").exits(2).says("c.csv is read here");
    workdir.run("run tag-chess -n 1 -o other").exits(0);
    workdir.run("merge s -o other --force").exits(2).says("other holds a report of `run`");
    workdir.run("init --force").exits(2).says("has programs but no sample");

    let stress = "stress tag-chess --no-shrink --force --cmd";
    workdir.run(&format!("{stress} 'echo 0'")).exits(1).says("Saved counterexample-2.in");
    let saved = workdir.read("counterexample-2.in");
    let answer = workdir.read("counterexample-2.ans");
    let command = format!("{stress} 'echo {}' --corpus counterexample-2.in", answer.trim());
    workdir.run(&command).exits(1).says("Saved counterexample-3.in");
    assert_eq!(workdir.read("counterexample-2.in"), saved);
    assert_eq!(mine.map(|name| workdir.read(name)), ["mine"; 4]);
}

#[test]
fn output_that_was_moved_or_made_elsewhere_is_replaced_where_its_content_shows_it_to_be_ours() {
    let workdir = Workdir::new();
    workdir.shell("puzzlefuzz gen dice-yut -n 3 -o t/ && mv t moved").exits(0);
    workdir.run("gen dice-yut -n 1 --seed 1 -o moved/ --force").exits(0);
    assert_eq!(workdir.list("moved"), ["1.ans", "1.in"]);

    let elsewhere = "PUZZLEFUZZ_CACHE=../cache puzzlefuzz";
    workdir.shell(&format!("{elsewhere} gen dice-yut -n 2 -o c.csv && {elsewhere} run dice-yut -n 2 -o r")).exits(0);
    workdir.run("gen dice-yut -n 3 --seed 1 -o c.csv --force").exits(2).says("is not known to be");
    workdir.run("gen dice-yut -n 3 -o c.csv --force").exits(0);
    workdir.shell("cp -r r edited; sed -i 's/,AC,/,WA,/' edited/cases.csv").exits(0);
    workdir.run("run dice-yut -n 1 -o edited --force").exits(2).says("edited/cases.csv already exists");
    workdir.run("run dice-yut -n 1 -o r --force").exits(0);
    workdir.shell(&format!("cp -r '{}' old", repository("tests/format-1/shard-1").display())).exits(0);
    workdir.run("run dice-yut -n 1 -o old --force").exits(0);
}

#[test]
fn suite_takes_the_built_in_suite_for_its_own_output() {
    let workdir = Workdir::new();
    let suite = std::fs::read_to_string(repository("data/strong/tag-chess.csv")).unwrap();
    workdir.write("clone.csv", &suite);
    workdir.write("edited.csv", suite + "# mine\n");
    workdir.run("suite tag-chess -o clone.csv").exits(2).says("add --force to replace it");
    workdir.run("suite tag-chess -o edited.csv").exits(2).says("--force will not change it");
}
