//! The keys of a puzzle file that follow judges' conventions.

use crate::commands::puzzle;
use crate::common::{Workdir, column, has_tools};

/// The verdict of this Python program on the case `7`.
fn verdict(workdir: &Workdir, source: &str) -> String {
    workdir.write("s.py", source);
    workdir.write("7.in", "7\n");
    workdir.run("run p --corpus 7.in --program s.py -o -").rows()[0]["verdict"].clone()
}

#[test]
fn samples_alone_make_a_puzzle_that_is_named_after_its_folder() {
    let workdir = Workdir::new();
    workdir.write("twice/puzzle.toml", "");
    workdir.write("twice/test/a.in", "21\n");
    workdir.write("twice/test/a.out", "42\n");
    workdir.run("stress twice --cmd 'echo 41' --no-shrink").exits(1).says("(a sample)").says("Expected: 42");
    let rows = workdir.run("run twice --corpus twice/test --cmd 'echo 42' -o -").exits(0).rows();
    assert_eq!(column(&rows, "puzzle"), ["twice"]);
    workdir.write("twice/test/stray.out", "1\n");
    workdir.write("twice/puzzle.toml", "input = 'n:1..9'");
    workdir.run("gen twice -n 1").exits(0);
    workdir.write("twice/puzzle.toml", "input = 'n:1..9'\nsamples = 'test'");
    workdir.run("gen twice -n 1").exits(2).says("line 2, column 11").says("stray.out");
}

#[test]
fn mistakes_in_the_keys_are_placed_and_explained() {
    for (keys, message) in [
        ("compare = 'float-abs'", "line 3, column 11: unknown comparison"),
        ("convention = 'cms'", "write \"testlib\" or \"kattis\""),
        ("output_file = '/tmp/x'", "line 3, column 15: \"/tmp/x\" must be a file's relative path"),
        ("input_file = 'x'\noutput_file = 'x'", "must differ"),
        ("interactor = 'i.py'\ninput_file = 'x'", "remove input_file"),
        ("generator = []", "at least one command"),
        ("generator = ['g.py', 'g.py {sead}']", "line 3, column 22: \"{sead}\" is no parameter"),
        ("generator = ['g.py {size:9..1}']", "is no parameter"),
        ("[expect]\nbrute.py = 'TLE'", "path in quotes"),
        ("[expect]\n'brute.py' = 'slow'", "line 4, column 14: expect \"AC\""),
        ("[expect]\ninput = 'n:1..9'", "must stand above [expect]"),
    ] {
        puzzle(keys).run("gen p -n 1").exits(2).says(message);
    }
}

#[test]
fn generators_get_exactly_their_arguments() {
    if !has_tools(&["python3"]) {
        return;
    }
    let inputs = |generator: &str, flags: &str| {
        let workdir = puzzle(&format!("generator = {generator}"));
        workdir.write("p/g.py", "import sys\nprint(*sys.argv[1:], sep='/')\n");
        Vec::from_iter(workdir.run(&format!("gen p {flags}")).exits(0).rows().iter().map(|row| row["input"].clone()))
    };
    assert_eq!(inputs("['g.py {seed}']", "-n 3"), inputs("'g.py'", "-n 3"));
    assert_eq!(inputs(r#"['g.py n{size:3..50}', 'g.py 1 "a b"', 'g.py 2']"#, "-n 2"), ["1/a b", "2"]);
    assert_eq!(inputs("'g.py n{size:3..50}'", "-n 1 --profile max"), ["n50"]);
    let mut small = inputs("'g.py {size:3..50}'", "-n 60 --profile small");
    small.sort();
    small.dedup();
    assert_eq!(small, ["3", "4", "5", "6", "7"]);
    // A size with no range keeps to the format.
    assert_eq!(inputs("'g.py {size}'\ninput = 'n:4..6'", "-n 9").len(), 9);
}

#[test]
fn kattis_programs_accept_with_42_and_reject_with_43() {
    if !has_tools(&["python3"]) {
        return;
    }
    let keys = "input = 'n:1..9'\nvalidator = 'v.py'\nchecker = 'c.py'";
    let checker = "import sys\nopen(sys.argv[3] + '/judgemessage.txt', 'w').write('another parity')\n\
                   sys.exit(42 + (int(input()) - int(open(sys.argv[2]).read())) % 2)\n";
    let [kattis, unmarked] = [format!("{keys}\nconvention = 'kattis'"), keys.to_owned()].map(|keys| {
        let workdir = puzzle(&keys);
        workdir.write("p/v.py", "raise SystemExit(43 if input() == '4' else 42)\n");
        workdir.write("p/c.py", checker);
        workdir
    });
    assert_eq!([verdict(&kattis, "print(9)"), verdict(&kattis, "print(8)")], ["AC", "WA"]);
    kattis.run("stress p s.py").exits(1).says("another parity");
    assert_eq!(kattis.run("gen p --all").exits(0).rows().len(), 8);
    unmarked.run("gen p -n 1").exits(2).says("convention = \"kattis\"");
}

#[test]
fn a_checktestdata_script_is_a_validator() {
    let workdir = Workdir::new();
    workdir.write("p/puzzle.toml", "input = 'n:1..9'\nvalidator = 'v.ctd'");
    workdir.write("p/v.ctd", "INT(1, 4) NEWLINE\n");
    workdir.write("c.csv", "input\n4\n5\n");
    workdir.run("validate p c.csv").exits(1).says("line 3").says("the validator rejects it");
    workdir.run("run p -n 2 --cmd cat -o out").exits(3).says("no failures in 2 cases");
}

#[test]
fn named_files_work_by_their_keys_or_from_the_source() {
    if !has_tools(&["python3"]) {
        return;
    }
    let keyed = puzzle("input = 'n:1..9'\ninput_file = 'X.IN'\noutput_file = 'X.OUT'");
    let copy = "open('x.out'.upper(), 'w').write(open('x.in'.upper()).read())\n";
    keyed.write("p/echo.py", copy);
    assert_eq!(verdict(&keyed, &format!("{copy}print('done')")), "AC");
    assert_eq!(verdict(&keyed, "print(7)"), "AC");
    assert_eq!(verdict(&keyed, "print(8, file=open('x.out'.upper(), 'w'))\nprint(7)"), "WA");

    let plain = puzzle("input = 'n:1..9'");
    plain.write("p/echo.py", "open('a.out', 'w').write(open('a.in').read())\n");
    assert_eq!(verdict(&plain, "open('b.txt', 'w').write(open('b.in').read())"), "AC");
    assert_eq!(verdict(&plain, "open('b.out', 'w').write('8')"), "WA");
    assert_eq!(verdict(&plain, "open('trace.txt', 'w').write('start')\nprint(7)"), "AC");
    // What is printed counts, unless the case too comes from a file.
    assert_eq!(verdict(&plain, "print(input())\nopen('output.txt', 'w').write('It is 7')"), "AC");
    assert_eq!(verdict(&plain, "print(8)\nopen('output.txt', 'w').write(input())"), "WA");
    assert_eq!(verdict(&plain, "print('start')\nopen('b.out', 'w').write(open('b.in').read())"), "AC");
}

#[test]
#[ignore = "slow"]
fn the_examples_of_named_files_and_generator_commands_catch_their_wrong_solutions() {
    if !has_tools(&["python3"]) {
        return;
    }
    for (name, most_tokens) in [("longest-run", 1), ("tree-diameter", 15)] {
        let workdir = Workdir::new();
        let folder = format!("examples/puzzles/{name}");
        let ran = workdir.link("examples").run(&format!("stress {folder} {folder}/wrong.py --json --time 5m")).exits(1);
        let found: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(found["input"].as_str().unwrap().split_whitespace().count() <= most_tokens, "{found}");
        assert_eq!(found["verdict"], "WA");
    }
}
