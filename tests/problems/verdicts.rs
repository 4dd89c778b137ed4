//! A wrong program never passes, and a right one is never blamed.

use crate::commands::puzzle;
use crate::common::{Workdir, column, finish, has_tools};

const NUMBER: &str = "input = 'n:1..10^6'";

fn java(body: &str) -> String {
    format!("import java.util.*;\nimport java.io.*;\npublic class Main {{\n{body}\n}}\n")
}

fn java_main(statements: &str) -> String {
    format!("public static void main(String[] args) throws Exception {{\n{statements}\n}}")
}

/// A puzzle whose checker is this file, and a stored case whose answer is 7.
fn checked_by(file: &str, source: &str) -> Workdir {
    let workdir = puzzle(&format!("{NUMBER}\nchecker = '{file}'"));
    workdir.write(&format!("p/{file}"), source);
    workdir.write("7.in", "7\n");
    workdir.write("7.ans", "7\n");
    workdir
}

const SEVEN_AND_EIGHT: &str = "run p --corpus 7.in --cmd 'echo 7' --cmd 'echo 8' -o -";

#[test]
fn a_failure_that_does_not_repeat_counts_and_is_called_flaky() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = puzzle(NUMBER);
    let count = format!("{:?}", workdir.path("runs"));
    let source =
        format!("with open({count}, 'a') as runs:\n  runs.write('.')\n  print(0 if runs.tell() == 12 else input())");
    workdir.write("s.py", source);
    let rows = workdir.run("run p -n 20 -j 1 --program s.py --no-sandbox -o -").exits(1).says("flaky").rows();
    assert_eq!(column(&rows, "verdict").iter().filter(|&&verdict| verdict == "WA").count(), 1);
}

#[test]
fn java_that_shows_identity_hashes_on_some_cases_gets_its_cold_verdicts() {
    if !has_tools(&["python3", "javac"]) {
        return;
    }
    let workdir = puzzle(NUMBER);
    let main = java_main(
        "long n = new Scanner(System.in).nextLong();\nSet<Side> sides = new HashSet<>(List.of(Side.values()));\n\
         System.out.println(n % 3 == 0 ? n + sides.iterator().next().ordinal() : n);",
    );
    workdir.write("Main.java", java(&format!("enum Side {{ LEFT, RIGHT }}\n{main}")));
    let rows = workdir.run("run p -n 4 --program Main.java -o -").rows();
    assert_eq!(column(&rows, "start"), ["cold"; 4]);
}

#[test]
fn a_reference_that_never_prints_gives_no_pass() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = puzzle(NUMBER);
    workdir.write("p/echo.py", "open('X'.lower(), 'w').write(input())\n");
    workdir.write("s.py", "open('X'.lower(), 'w').write('wrong')\n");
    workdir.run("stress p s.py -n 5").exits(2).says("printed nothing on any case").says("output_file");
    workdir.run("run p -n 5 --program s.py -o -").says("printed nothing on any case");
}

#[test]
fn a_checkers_failed_assertion_rejects_in_every_language() {
    let in_java = java(&java_main("assert new Scanner(new File(args[1])).nextInt() == 7 : \"not seven\";"));
    let in_rust = "fn main() {\n    let output = std::fs::read_to_string(std::env::args().nth(2).unwrap()).unwrap();\n\
                   assert!(output.trim() == \"7\", \"not seven\");\n}\n";
    let in_python = "import sys\nassert open(sys.argv[2]).read() == '7\\n', 'not seven'\n";
    for (tool, file, source) in
        [("javac", "Main.java", &*in_java), ("rustc", "c.rs", in_rust), ("python3", "c.py", in_python)]
    {
        if has_tools(&[tool]) {
            let workdir = checked_by(file, source);
            let ran = finish(workdir.command(SEVEN_AND_EIGHT).env("PYTHONOPTIMIZE", "1")).exits(1).says("not seven");
            assert_eq!(column(&ran.rows(), "verdict"), ["AC", "WA"], "{file}");
        }
    }
}

#[test]
fn partial_credit_is_no_pass() {
    if !has_tools(&["python3"]) {
        return;
    }
    // As testlib ends for `_ok`, `quitp` and `_pc(0)`.
    for (full, partial) in
        [("'ok', 0", "'partially correct (0) close', 0"), ("'points 100', 7", "'points 40 close', 7")]
    {
        let checker = format!(
            "import sys\nsaid, status = ({full}) if open(sys.argv[2]).read() == '7\\n' else ({partial})\n\
             print(said, file=sys.stderr)\nsys.exit(status)\n"
        );
        let ran = checked_by("c.py", &checker).run(SEVEN_AND_EIGHT).exits(1).says("partial credit");
        assert_eq!(column(&ran.rows(), "verdict"), ["AC", "WA"]);
    }
    let chatty = "import sys\nprint('points 1 and 2 are fine', file=sys.stderr)\n\
                  sys.exit(open(sys.argv[2]).read().strip() not in ('7', '8'))\n";
    checked_by("c.py", chatty).run(SEVEN_AND_EIGHT).exits(0);
}

#[test]
fn a_reference_that_contradicts_a_stored_answer_blames_no_solution() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = puzzle(&format!("{NUMBER}\nwrong = 'echo.py'"));
    workdir.write("p/samples/1.in", "7\n");
    workdir.write("p/samples/1.ans", "8\n");
    for command in ["stress p p/echo.py -n 1", "grade p --corpus p/samples"] {
        workdir.run(command).exits(2).says("Stored answer:\n8\nThe reference's answer:\n7");
    }
    workdir
        .run("run p --corpus p/samples --program p/echo.py -o -")
        .exits(1)
        .says("the reference agrees with this output");
}

#[test]
fn the_users_flags_reach_the_puzzles_own_programs() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("p/puzzle.toml", "reference = 'a.c'\ngenerator = 'a.c'\nvalidator = 'a.c'\nchecker = 'c.c'");
    let checker = "#include <stdio.h>\nint main(int count, char **files) { return fgetc(fopen(files[2], \"r\")) != '0' + SEVEN; }\n";
    workdir.write("p/c.c", checker);
    workdir.write("p/a.c", "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", SEVEN); }\n");
    let rows = workdir.run("run p -n 1 --program p/a.c --cflags=-DSEVEN=7 -o -").exits(0).rows();
    assert_eq!(column(&rows, "expected"), ["7"]);
}

#[test]
fn an_input_file_that_the_error_names_is_supplied_and_any_other_is_asked_for() {
    if !has_tools(&["python3", "javac"]) {
        return;
    }
    let workdir = puzzle(NUMBER);
    let main = java_main("System.out.println(new Scanner(new FileReader(\"./INPUT/X.TXT\".toLowerCase())).next());");
    workdir.write("Main.java", java(&main));
    workdir.write("s.py", "print(open('X.IN'.lower()).read())\n");
    workdir.run("run p -n 3 --program Main.java --program s.py -o -").exits(0);
    workdir.write("s.py", "try: print(open('X.IN'.lower()).read())\nexcept OSError as error: exit(error.strerror)\n");
    workdir.run("run p -n 1 --program s.py -o -").exits(1).says("--input-file");
    workdir.run("run p -n 1 --program s.py --input-file x.in -o -").exits(0);
}

#[test]
fn a_pass_that_needs_our_larger_stack_says_so() {
    let reading = "System.out.println(depth(new Scanner(System.in).nextInt()));";
    let in_java =
        java(&format!("static int depth(int n) {{ return n == 0 ? 0 : depth(n - 1) + 1; }}\n{}", java_main(reading)));
    let in_node = "const depth = (n) => n ? depth(n - 1) + 1 : 0;\n\
                   console.log(depth(Number(require('fs').readFileSync(0, 'utf8'))));\n";
    for (tool, file, source) in [("javac", "Main.java", &*in_java), ("node", "s.js", in_node)] {
        if has_tools(&["python3", tool]) {
            let workdir = puzzle(NUMBER);
            workdir.write(file, source);
            workdir.write("c.csv", "input\n3000\n500000\n");
            let rows = workdir.run(&format!("run p --corpus c.csv --program {file} -j 1 -o -")).exits(0).rows();
            assert_eq!((&*rows[0]["detail"], rows[1]["detail"].contains("larger stack")), ("", true), "{file}");
            workdir.run(&format!("stress p {file} --corpus c.csv -n 2 --time 5m")).exits(0).says("larger stack");
        }
    }
}
