//! Users' tests are all found, reach programs unchanged, and come back from reports.

use crate::common::{Workdir, column};

/// `sum` is right; `files` have the tests.
fn summing(files: &[(&str, &str)]) -> Workdir {
    let workdir = Workdir::new();
    workdir.script("sum", "read a b; echo $((a + b))");
    files.iter().for_each(|(name, text)| workdir.write(name, text));
    workdir
}

#[test]
fn tests_are_found_in_subfolders_and_under_any_usual_name() {
    let pairs = [
        ("Input1.txt", "Output1.txt"),
        ("Tests/2.IN", "Tests/2.ANS"),
        ("Tests/a.in", "Tests/a.out"),
        ("Tests/b/deep/1.in", "Tests/b/deep/1.out"),
        ("in/3.txt", "out/3.txt"),
    ];
    let workdir = summing(&[]);
    for (number, (input, answer)) in pairs.iter().enumerate() {
        workdir.write(input, format!("{number} 10\n"));
        workdir.write(answer, format!("{}\n", number + 10));
    }
    for arguments in ["run sum -o -", "run sum --corpus . -o -"] {
        let rows = workdir.run(arguments).exits(0).rows();
        assert_eq!(column(&rows, "expected"), ["10", "11", "12", "13", "14"]);
    }
}

#[test]
fn an_input_is_kept_as_it_is_or_tidied_like_its_answer() {
    let workdir = Workdir::new();
    workdir.script("copy", "cat");
    workdir.script("size", "wc -c");
    for (number, text) in ["1\u{a0}2\n".as_bytes(), b"1 2\r\n\x1a", b"1\r2\r", b"\xc0\xb7\n"].iter().enumerate() {
        workdir.write(&format!("same/{number}.in"), text);
        workdir.write(&format!("same/{number}.ans"), text);
    }
    workdir.run("run copy --samples same --compare exact -o -").exits(0).says("4 AC");
    for (number, text) in ["ab  \n", "", "\n", " \t\n\n"].iter().enumerate() {
        workdir.write(&format!("sizes/{number}.in"), text);
        workdir.write(&format!("sizes/{number}.ans"), text.len().to_string());
    }
    workdir.run("run size --samples sizes -o -").exits(0).says("4 AC");
    workdir.write("c.csv", "input,expected_output\nab  ,5\n,1\n");
    workdir.run("run size --corpus c.csv -o -").exits(0).says("2 AC");
    workdir.write("c.csv", "question,reply\nab,3\n");
    workdir.run("run size --corpus c.csv -o -").exits(2).says("no header with an input column");
}

#[test]
fn what_is_left_out_is_named_with_its_reason() {
    let own = [("a.py", ""), ("a_input0.txt", "1 2\n"), ("a_output0.txt", "3\n")];
    let cases: [(&[(&str, &str)], &str); 16] = [
        (&[("tests/edge.txt", "4 4\n")], "tests/edge.txt is left out"),
        (&[("tests/output_edge.txt", "8\n")], "tests/output_edge.txt is left out: no input has a matching name"),
        (&[("tests.json", r#"[{"input": "4 4", "output": "8"}]"#)], "tests.json is left out: a file of many cases"),
        (&[("tests/more.csv", "a,b,sum\n4,4,8\n")], "tests/more.csv is left out"),
        (&[("hidden.xlsx", "PK")], "hidden.xlsx is left out"),
        (&[("tests/7.stdout", "9\n")], "tests/7.stdout is left out: no input has a matching name"),
        (
            &[("test.py", ""), ("test_input0.txt", "9\n"), ("test_output0.txt", "9\n")],
            "test_input0.txt is left out: the name is another problem's",
        ),
        (
            &[("tests/b/1.in", "9\n"), ("tests/b/1.out", "9\n")],
            "tests/b/1.in is left out: the name is another problem's",
        ),
        (&[("big/1.in", "9\n"), ("big/1.out", "9\n")], "big is left out: unless --corpus or --samples big"),
        (&[("in.txt", "9\n"), ("out.txt", "9\n")], "out.txt is left out: it may be what a program wrote"),
        (&[("tests/7.ans", "9\n")], "tests/7.ans is left out: no input has a matching name"),
        (&[("beyond-guess.in", "9\n"), ("beyond-guess.ans", "9\n")], "beyond-guess.in is left out: what stress saves"),
        (&[("tests/worst-case-2.in", "9\n")], "tests/worst-case-2.in is left out: what stress saves"),
        (
            &[("examples/two/sol.py", ""), ("examples/two/t/1.in", "9\n")],
            "examples/two is left out: a folder with a solution",
        ),
        (&[("check_sum.py", "")], "check_sum.py is left out: its name may not mean a checker"),
        (&[("brute.zzz", "")], "brute.zzz is left out: it is named as a reference"),
    ];
    for (files, note) in cases {
        let workdir = summing(&[&own, files].concat());
        let rows = workdir.run("run a.py --program sum -o -").exits(0).says(note).rows();
        assert_eq!(column(&rows, "case"), ["a_input0"], "{note}");
    }
    let workdir = summing(&[("warning-signs.in", "1 1\n"), ("warning-signs.ans", "2\n"), ("worst-case.in", "1 2\n")]);
    workdir.write("worst-case.ans", "3\n");
    workdir.run("run sum -o -").exits(0).says("2 AC");
}

#[test]
fn cases_that_gen_guessed_do_not_become_samples() {
    let workdir = summing(&[("1.in", "1 2\n"), ("1.ans", "3\n")]);
    for seed in 1..=2 {
        workdir.run(&format!("gen . --reference sum -n 3 --seed {seed} -o tests/ --force")).exits(0);
    }
    workdir.run("run sum -o -").exits(0).says("1 AC").says("what gen made from a guessed format");
}

#[test]
fn a_failure_on_a_case_that_gen_guessed_stays_undecided_wherever_it_was_stored() {
    let workdir = summing(&[("1.in", "1 2\n"), ("1.out", "3\n"), ("three.py", "print(3)\n")]);
    workdir.write("brute.py", "print(sum(map(int, input().split())))\n");
    workdir.run("gen three.py -n 12 -o made/").exits(0);
    workdir.write("piped.csv", workdir.run("gen three.py -n 12").exits(0).stdout);
    workdir.run("run three.py -n 12 -o r").exits(3);
    for corpus in ["made", "piped.csv", "r/cases.csv"] {
        workdir.run(&format!("run three.py --corpus {corpus} -o -")).exits(3);
        workdir.run(&format!("test three.py {corpus}")).exits(3);
        workdir.run(&format!("stress three.py --corpus {corpus} -n 20 --force")).exits(3);
        workdir.run(&format!("run three.py --corpus {corpus} --format 'a:0..10^9 b:0..10^9' -o -")).exits(1);
    }
}

#[test]
fn a_package_within_the_folder_of_its_problem_can_be_exported_again() {
    let workdir = summing(&[("tests/1.in", "1 2\n"), ("tests/1.out", "3\n")]);
    workdir.write("brute.py", "print(sum(map(int, input().split())))\n");
    for _ in 0..2 {
        workdir.run("export . --format 'a:1..9 b:1..9' -o package --force").exits(0);
    }
    workdir.run("export . --format 'a:1..9 b:1..9' -o . --force").exits(2);
}

#[test]
fn an_export_holds_no_file_that_the_build_did_not_read() {
    let workdir = summing(&[("p/tests/1.in", "1 2\n"), ("p/tests/1.out", "3\n")]);
    workdir.write("notes.txt", "private\n");
    workdir.write("old.h", "// private\n");
    workdir.write("p/add.h", "#define ADD(a, b) a + b\n");
    let unused = "/*\n#include \"../old.h\"\n*/\n#if 0\n#include \"../notes.txt\"\n#endif\n";
    let main = "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", ADD(a, b)); }\n";
    workdir.write("p/brute.c", format!("{unused}#include <stdio.h>\n#include \"add.h\"\n{main}"));
    workdir.run("export p --format 'a:1..9 b:1..9' -o out").exits(0);
    assert_eq!(workdir.list("out/submissions/accepted/brute"), ["add.h", "brute.c"]);
}

#[test]
fn the_checker_of_a_cph_file_is_used_wherever_its_folder_has_moved() {
    let saved = r#"{"tests":[{"input":"1 2\n","output":"three\n"}],"customCheckerPath":"C:\\work\\tools\\three"}"#;
    let workdir = summing(&[(".cph/.sum_0f.prob", saved)]);
    workdir.run("run sum -o -").exits(2).says("the checker C:\\work\\tools\\three that CPH has saved is not a file");
    workdir.script("tools/three", "grep -qxE '3|three' \"$2\"");
    workdir.run("run sum -o -").exits(0).says("1 AC");
    workdir.run("run sum --cmd 'echo 4' -o -").exits(1).says("1 WA");
}

#[test]
fn init_writes_a_file_that_opens_whatever_the_samples_hold() {
    for word in ["ab\u{e}2", "a'''b", "\"\"\"\\", "a#\u{7f}"] {
        let other = format!("2 1\n1 2\n{word} 2\n");
        let workdir = summing(&[("1.in", "4 2\n1 2\n3 2\n2 2\nabba\n1 3 7\n2 5\n"), ("2.in", &other)]);
        workdir.run("init").exits(0);
        workdir.run("validate puzzle.toml samples").exits(0).says("2 cases");
    }
}

#[test]
fn runs_of_two_differently_named_solutions_are_compared() {
    let workdir = summing(&[("t/1.in", "1 2\n"), ("t/1.out", "4\n")]);
    workdir
        .shell("cp sum old; cp sum new; for name in old new; do puzzlefuzz run $name --samples t -o $name-run; done");
    workdir.run("compare old-run new-run").exits(0).prints(
        "puzzle  solver      matched  newly failing  fixed  changed  median time B/A  [..]\n\
         old     old -> new        1              0      0        0  [..]\n\nPass: no new failures.\n",
    );
}

#[test]
fn a_report_on_a_guessed_format_gives_its_inputs_without_that_guess() {
    let long = format!("9000\n{}\n", ["1234"; 9000].join(" "));
    let workdir = summing(&[("1.in", &long), ("1.ans", "9000\n")]);
    for shard in 1..=2 {
        workdir.run(&format!("run . --reference sum --cmd 'echo no' -n 2 --profile max --shard {shard}/2 -o s{shard}"));
    }
    let merged = workdir.run("merge s1 s2 -o whole");
    assert!(merged.stdout.contains("--corpus whole/inputs/1.in"), "{merged:?}");
    let inputs = workdir.rows("whole/cases.csv");
    assert!(inputs[0]["input"].starts_with("[omitted: "), "{inputs:?}");
    workdir.shell("rm -r s1 s2; echo 5 > 1.in").exits(0);
    let again = workdir.run("run . --program sum --corpus whole -o -").exits(0).rows();
    assert_eq!(column(&again, "input"), column(&inputs, "input"));
}

#[test]
fn a_problem_has_the_hash_that_stored_runs_hold() {
    let workdir = summing(&[]);
    workdir.script("gen", "echo 1 2");
    for (keys, hash) in [
        ("input = 'a:1..9 b:1..9'", "38d1212d3c85cd2cafa2f3e943284f9487345a1fdd94300cb7e27a7c434b391a"),
        (
            "generator = ['gen {seed} 5']\ncompare = 'float:1e-3'\ninput_file = 'in.txt'",
            "7aedd90f915c47fea8fe72f2150840bfa4c45b25bc2183d9a50d055ec911283e",
        ),
    ] {
        workdir.write("p.toml", format!("name = 'p'\nreference = 'sum'\n{keys}\n"));
        workdir.run("run p.toml -n 1 -o r --force").exits(0);
        assert_eq!(workdir.json("r/run.json")["puzzles"][0]["puzzle_hash"], hash);
    }
}

#[test]
fn tests_too_large_for_a_cap_on_memory_are_refused_by_its_limit() {
    let workdir = summing(&[("p.toml", "input = 'a:1..9 b:1..9'\nreference = 'sum'")]);
    workdir.shell("mkdir one many; truncate -s 200M one/1.in; for k in 1 2 3; do truncate -s 100M many/$k.in; done");
    for (command, message) in [
        ("run p.toml --corpus one", "one/1.in: longer than the limit of 128 MiB"),
        ("run sum --samples one", "one/1.in: longer than the limit of 128 MiB"),
        ("stress p.toml sum --corpus many", "many/3.in: past the limit of 1,000,000 cases and 256 MiB"),
    ] {
        workdir.shell(&format!("ulimit -v 2097152; puzzlefuzz {command}")).exits(2).says(message);
    }
    workdir.write("wide.csv", format!("input{}\n1 2\n", ",a".repeat(20_000)));
    workdir.run("run sum --corpus wide.csv").exits(2).says("line 1: the header is past the limit of 16,384 columns");
}

#[test]
fn a_table_among_the_tests_is_named() {
    let table = "input,answer\n1 1,2\n";
    let workdir =
        summing(&[("tests/1.in", "2 3\n"), ("tests/1.ans", "5\n"), ("tests/more.csv", table), ("tests.csv", table)]);
    workdir.write("tests/marks.csv", "student,mark\nann,5\n");
    workdir.run("run sum -o -").exits(0).says("tests.csv, tests/more.csv are left out");
    workdir.run("run sum --corpus tests -o -").exits(0).says("tests/more.csv is left out");
}

#[test]
fn a_repeated_header_is_no_test_and_a_row_above_the_header_is_no_title() {
    let workdir = summing(&[
        ("joined.csv", "input,answer\n2 3,5\ninput,answer\n1 1,2\n"),
        ("sorted.csv", "1 1,2\ninput,answer\n2 3,5\n"),
    ]);
    assert_eq!(column(&workdir.run("run sum --corpus joined.csv -o -").exits(0).rows(), "expected"), ["5", "2"]);
    workdir.run("run sum --corpus sorted.csv -o -").exits(2).says("line 1: a case stands above the header");
}

#[test]
fn a_solution_that_cannot_be_run_is_named() {
    let workdir = summing(&[("1.in", "2 3\n"), ("1.out", "5\n"), ("class/bob.py.txt", ""), ("class/cy.rb", "")]);
    workdir.script("class/ann", "echo 5");
    workdir.run("run . --program class -o -").exits(0).says("class/bob.py.txt, class/cy.rb are left out");
}

#[test]
fn a_cell_reaches_the_program_with_the_line_breaks_that_it_has() {
    let workdir =
        summing(&[("cases.csv", "input,answer\n\"a\n\",1\n\"a\r\nb\r\n\",2\n"), ("t/1.in", ""), ("t/1.ans", "0")]);
    workdir.write("t/2.in", "\n");
    workdir.write("t/2.ans", "1");
    workdir.script("count", "wc -l");
    workdir.run("run count --corpus cases.csv -o -").exits(0);
    workdir.run("run count --corpus t -o report").exits(0);
    workdir.run("run count --corpus report -o -").exits(0);
}

#[test]
fn an_answer_in_a_code_page_is_met_by_its_text_or_its_bytes() {
    let workdir = summing(&[("1.in", "1\n")]);
    workdir.write("1.ans", b"El n\xfamero es impar\r\n");
    for (printed, status) in [("número", 0), ("n\\372mero", 0), ("nómero", 1)] {
        workdir.script("say", &format!("printf 'El {printed} es impar'"));
        workdir.run("test ./say").exits(status);
    }
}

#[test]
fn a_numbered_text_among_the_tests_is_named() {
    let workdir = summing(&[("tests/1.in", "2 3\n"), ("tests/1.ans", "5\n"), ("tests/result2.txt", "7\n")]);
    workdir.run("test ./sum").exits(0).says("tests/result2.txt is left out");
}
