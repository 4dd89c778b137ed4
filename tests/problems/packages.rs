//! Small packages of each kind.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::common::{Workdir, column, has_tools};
use crate::discovery::{GENERATOR, RIGHT, WRONG, folder};

/// The verdict on each of the package's own tests.
fn verdicts(workdir: &Workdir, package: &str, program: &str) -> String {
    let ran = workdir.run(&format!("run {package} --program {program} -o -"));
    assert!(ran.status < 2, "{}", ran.stderr);
    Vec::from_iter(ran.rows().iter().map(|row| format!("{} {}", row["case"], row["verdict"]))).join(", ")
}

/// A text that begins with `->` makes a link.
fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let (mut zip, options) = (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for &(name, text) in files {
        match text.strip_prefix("->") {
            Some(target) => zip.add_symlink(name, target, options).unwrap(),
            None => zip.start_file(name, options).map(|()| zip.write_all(text.as_bytes()).unwrap()).unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_legacy_kattis_package_is_judged_by_each_groups_flags() {
    if !has_tools(&["python3"]) {
        return;
    }
    let validator = "import sys\nsys.exit(42 if int(input().split()[0]) <= int(sys.argv[1]) else 43)\n";
    let files = [
        ("p/problem.yaml", "type: scoring\nlimits:\n  memory: 300\n"),
        ("p/.timelimit", "3\n"),
        ("p/data/testdata.yaml", "input_validator_flags: 1\n"),
        ("p/data/sample/1.in", "1 1\n"),
        ("p/data/sample/1.ans", "2\n"),
        (
            "p/data/secret/loose/testdata.yaml",
            "input_validator_flags: 5\noutput_validator_flags: float_tolerance 0.6\n",
        ),
        ("p/data/secret/loose/1.in", "5 5\n"),
        ("p/data/secret/loose/1.ans", "10\n"),
        ("p/input_format_validators/range/main.py", validator),
        ("p/submissions/accepted/a.py", RIGHT),
        ("p/submissions/accepted/a.unheard", ""),
        ("p/submissions/wrong_answer/set.py", WRONG),
    ];
    let workdir = folder(&files);
    let links = [("p/data/secret/z.in", "->../sample/1.in"), ("p/data/secret/z.ans", "->../sample/1.ans")];
    workdir.write("p.zip", zipped(&[&files[..], &links].concat()));
    let before = workdir.shell("find p -type f | sort | xargs cksum").stdout;
    let listed = workdir.run("list p").says("300").says("left out accepted/a.unheard");
    assert!(!listed.stdout.contains("scores are not computed"));
    let wrong = "p/submissions/wrong_answer/set.py";
    assert_eq!(verdicts(&workdir, "p", wrong), "sample/1 WA, secret/loose/1 AC");
    assert_eq!(verdicts(&workdir, "p.zip", wrong), "sample/1 WA, secret/loose/1 AC, secret/z WA");
    workdir.run(&format!("stress {wrong} --no-shrink")).exits(1).says("p is a Kattis package");
    assert_eq!(workdir.shell("find p -type f | sort | xargs cksum").stdout, before);
    workdir.write("p/data/sample/1.in", "2 0\n");
    workdir.run("validate p").exits(1).says("1 invalid");
}

#[test]
fn blanks_at_the_ends_of_a_tests_lines_reach_its_programs() {
    if !has_tools(&["python3"]) {
        return;
    }
    let (length, needs_a_blank) = ("print(len(input()))\n", "import sys\nsys.exit(42 if ' ' in input() else 43)\n");
    let workdir = folder(&[
        ("p/problem.yaml", "name: Blanks\n"),
        ("p/data/secret/1.in", "2 \n"),
        ("p/data/secret/1.ans", "2\n"),
        ("p/submissions/accepted/a.py", length),
        ("own/puzzle.toml", "reference = 'a.py'\ngenerator = 'a.py'\nvalidator = 'v.py'\nconvention = 'kattis'\n"),
        ("own/a.py", length),
        ("own/v.py", needs_a_blank),
    ]);
    assert_eq!(verdicts(&workdir, "p", "own/a.py"), "secret/1 AC");
    workdir.write("p/input_validators/v.py", needs_a_blank);
    workdir.run("validate p --strict").exits(0).says("0 invalid");
    workdir.run("validate own p/data/secret --strict").exits(0).says("0 invalid");
    workdir.write("p/data/secret/1.in", "2\n");
    workdir.run("validate p").exits(1).says("1 invalid");
}

#[test]
fn a_new_kattis_package_has_constants_a_built_checker_and_rules() {
    if !has_tools(&["python3"]) {
        return;
    }
    let checker = "#!/bin/sh\nread got; read want < $2; [ $((got % {{m}})) = $((want % {{m}})) ] && exit 42; exit 43\n";
    let workdir = folder(&[
        ("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 2}\nconstants: {m: 3}\n"),
        ("p/data/secret/1.in", "1 1\n"),
        ("p/data/secret/1.ans", "2\n"),
        ("p/data/secret/2.in", "3 3\n"),
        ("p/data/secret/2.ans", "6\n"),
        ("p/output_validator/build", "#!/bin/sh\ncp check.sh run\n"),
        ("p/output_validator/check.sh", checker),
        ("p/submissions/submissions.yaml", "accepted/{b,c}.*:\n  model_solution: true\n"),
        ("p/submissions/accepted/a.py", RIGHT),
        ("p/submissions/accepted/b.py", RIGHT),
        ("my.py", WRONG),
    ]);
    workdir.run("list p").exits(0).says("reference  p/submissions/accepted/b.py");
    assert_eq!(verdicts(&workdir, "p", "my.py"), "secret/1 WA, secret/2 AC");
    workdir.write("p/problem.yaml", "problem_format_version: 2025-09\ntype: multi-pass\n");
    workdir.run("run p --program my.py -o -").exits(2).says("cannot be judged: multi-pass");
    workdir.write("p/problem.yaml", "limits:\n  memory: lots\n");
    workdir.run("list p").exits(2).says("p/problem.yaml: memory must be a positive number");
}

#[test]
fn a_kattis_checkers_answer_file_need_not_be_an_output() {
    if !has_tools(&["python3"]) {
        return;
    }
    let checker =
        "import sys\nsys.exit(42 if input() == str(sum(map(int, open(sys.argv[1]).read().split()))) else 43)\n";
    let workdir = folder(&[
        ("p/problem.yaml", "validation: custom\n"),
        ("p/data/sample/1.in", "1 1\n"),
        ("p/data/sample/1.ans", "see the input\n"),
        ("p/output_validators/check.py", checker),
        ("p/submissions/accepted/a.py", RIGHT),
        ("my.py", WRONG),
    ]);
    assert_eq!(verdicts(&workdir, "p", "my.py"), "sample/1 WA");
    workdir.run("stress p my.py --no-shrink").exits(1).says("fails case 1");
    workdir.run("validate p").exits(3).says("0 wrong answers");
}

#[test]
fn a_polygon_package_prints_the_tests_that_it_does_not_store() {
    if !has_tools(&["python3"]) {
        return;
    }
    let manifest = r#"<problem short-name="sum"><judging input-file="" output-file=""><testset name="tests">
        <time-limit>3000</time-limit><input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern><tests><test sample="true"/>
        <test cmd="twice 4" group="big"/><test cmd="twice" from-file="3"/></tests></testset></judging>
        <files><executables><executable><source path="files/twice.py"/></executable></executables></files>
        <assets><solutions><solution tag="accepted"><source path="solutions/a.py"/></solution>
        <solution tag="main"><source path="solutions/b.py"/></solution></solutions></assets></problem>"#;
    let workdir = folder(&[
        ("p/problem.xml", manifest),
        ("p/tests/01", "1 2\r\n"),
        ("p/tests/01.a", "3\r\n"),
        ("p/files/twice.py", "import sys\nprint(*sys.argv[1:] * 2)\n"),
        ("p/solutions/a.py", RIGHT),
        ("p/solutions/b.py", RIGHT),
        ("my.py", WRONG),
    ]);
    workdir.run("list p").exits(0).says("reference  p/solutions/b.py").says("left out tests 3");
    assert_eq!(verdicts(&workdir, "p", "my.py"), "1 AC, big/2 WA");
    for opening in ["\n<?xml version=\"1.0\"?>", "<!DOCTYPE problem>", "\u{feff}"] {
        workdir.write("p/problem.xml", format!("{opening}{manifest}"));
        workdir.run("list p").exits(0).says("reference  p/solutions/b.py");
    }
    workdir.write("p/problem.xml", manifest.replace("files/", "../"));
    workdir.run("list p").exits(2).says("p/problem.xml: line 5: the path \"../twice.py\" leads out");
}

#[test]
fn a_testcase_ac_folder_generates_and_is_not_judged_without_its_special_judge() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = folder(&[
        ("p/metadata.yaml", "timeLimitMs: 1000\nisSpecialJudge: false\n"),
        ("p/correct_a.py", RIGHT),
        ("p/rejected_set.py", WRONG),
        ("p/generator_a.py", GENERATOR),
        ("p/singlegen_a.py", "print(7, 7)\n"),
        ("p/sample_1.in", "1 2\n"),
        ("p/sample_1.out", "3\n"),
    ]);
    assert_eq!(verdicts(&workdir, "p", "p/rejected_set.py"), "sample_1 AC, singlegen_a.py WA");
    assert_eq!(workdir.run("gen p -n 3").exits(0).rows().len(), 3);
    workdir.write("p/metadata.yaml", "isSpecialJudge: true\n");
    workdir.run("run p/rejected_set.py -o -").exits(2).says("this output cannot be judged");
}

#[test]
fn a_library_checker_folder_gets_its_parameters_without_being_written_to() {
    if !has_tools(&["python3", "g++"]) {
        return;
    }
    let info = "timelimit = 2.0\nchecker = 'any.py'\nverifier = 'any.py'\n[params]\nA = 1_000\n\
                [[tests]]\nname = 'random.cpp'\nnumber = 2\n";
    let generator = "#include \"random.h\"\n#include \"../params.h\"\n\
                     int main(int, char** seed) { printf(\"%lld %s\\n\", A, seed[1]); }\n";
    let sum = "#include <cstdio>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
    let workdir = folder(&[
        ("common/random.h", "#include <cstdio>\n"),
        ("math/p/info.toml", info),
        ("math/p/any.py", ""),
        ("math/p/gen/random.cpp", generator),
        ("math/p/sol/correct.cpp", sum),
    ]);
    assert_eq!(column(&workdir.run("run math/p -o -").exits(0).rows(), "input"), ["1000 0", "1000 1"]);
    assert_eq!(workdir.list("math/p"), ["any.py", "gen", "info.toml", "sol"]);
}

#[test]
fn a_zip_opens_beside_a_readme_and_with_a_no_break_space() {
    let workdir = Workdir::new();
    let metadata = ("p/problem.yaml", "limits:\n\u{a0}\u{a0}memory:\u{a0}300\n");
    let files = [("README.md", ""), metadata, ("p/data/secret/1.in", "1\n"), ("p/data/secret/1.ans", "1\n")];
    workdir.write("p.zip", zipped(&files));
    workdir.run("list p.zip").exits(0).says("300 MiB");
}

#[test]
fn a_zip_is_refused_if_it_leads_outside_or_is_too_large() {
    let workdir = Workdir::new();
    for file in [("../x.in", "1"), ("p/..\\..\\x.in", "1"), ("p/x.in", "->../../x")] {
        workdir.write("p.zip", zipped(&[("p/problem.yaml", ""), file]));
        workdir.run("list p.zip").exits(2).says("leads out of the package");
    }
    let mut bytes = zipped(&[("problem.yaml", "name: p\n")]);
    let directory = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    for (size, refusal) in [(3_u32 << 30, "past the limit"), (2, "problem.yaml")] {
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        workdir.write("p.zip", &bytes);
        workdir.run("list p.zip").exits(2).says(refusal);
    }
}

#[test]
fn damaged_files_break_no_reader_of_packages() {
    for seed in std::fs::read_dir(crate::common::repository("fuzz/corpus/read_package")).unwrap() {
        let sample = std::fs::read(seed.unwrap().path()).unwrap();
        for index in 0..200 {
            let (mut rng, mut bytes) = (puzzlefuzz::Draw::new("test", 0, index).rng(), sample.clone());
            for _ in 0..rng.between(0, 3) {
                bytes[rng.between(0, sample.len() as i64 - 1) as usize] =
                    b"./\\\n:*&{<\"9\xff"[rng.between(0, 11) as usize];
            }
            assert_eq!(puzzlefuzz::selftest::read_package(&bytes), Ok(()), "{bytes:?}");
        }
    }
}

#[test]
fn a_case_on_which_the_checker_refuses_the_references_answer_blames_nobody() {
    if !has_tools(&["python3"]) {
        return;
    }
    // The statement promises an even number, and the validator does not check that.
    let checker = "import sys\nsys.exit(42 if 2 * int(input()) == int(open(sys.argv[1]).read()) else 43)\n";
    let workdir = folder(&[
        ("p/problem.yaml", "validation: custom\n"),
        ("p/data/sample/1.in", "8\n"),
        ("p/data/sample/1.ans", "4\n"),
        ("p/input_validators/range.py", "exit(42 if 1 <= int(input()) <= 20 else 43)\n"),
        ("p/output_validators/half.py", checker),
        ("p/submissions/accepted/half.py", "print(int(input()) // 2)\n"),
    ]);
    workdir.run("stress p p/submissions/accepted/half.py -n 9").exits(0);
    let rows = workdir.run("gen p --profile strong -n 12 --time 5s").exits(0).rows();
    let inputs = column(&rows, "input");
    assert!(inputs.len() > 1 && inputs.iter().all(|input| input.parse::<u32>().unwrap() % 2 == 0), "{inputs:?}");
}
