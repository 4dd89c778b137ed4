//! Solutions as people publish them.

use crate::common::has_tools;
use crate::dice::{ANSWER, Dice};

/// Each reads the case from `FILE`, and is right only if its Hangul was decoded.
const PROGRAMS: [(&str, &str, &str); 5] = [
    (
        "gcc",
        "풀이 1.c",
        "#include <stdio.h>\nint read() { return getc(fopen(\"FILE\", \"r\")); } int write;\n#ifdef ONLINE_JUDGE\n\
         int main() { printf(\"%d\", (read() == '1' ? 109 : 280) + (int)sizeof \"윷\"); }\n#endif\n",
    ),
    (
        "rustc",
        "풀이 $(1).rs",
        "fn main() { print!(\"{}\", \"윷\".len() + if std::fs::read(\"FILE\").unwrap()[0] == b'1' { 110 } else { 281 }) }\n",
    ),
    ("python3", "풀이 '1'.py", "# 윷놀이\nprint(ord('윷') % 10 + (104 if open('FILE').read(1) == '1' else 275))\n"),
    (
        "node",
        "풀이;1.js",
        "console.log('윷'.charCodeAt(0) % 10 + (require('fs').readFileSync('FILE')[0] == 49 ? 104 : 275))\n",
    ),
    (
        "javac",
        "17825 풀이.java",
        "package 백준.gold;\nclass Piece {}\npublic class 주사위_윷놀이 { public static void main(String[] a) throws Exception {\n\
         System.out.println('윷' % 10 + (new java.io.FileReader(\"FILE\").read() == '1' ? 104 : 275)); } }\n",
    ),
];

fn judge_each(file_read: &str, encode: impl Fn(&str) -> Vec<u8>) {
    let dice = Dice::new();
    let present: Vec<_> = PROGRAMS.into_iter().filter(|(tool, ..)| has_tools(&[tool])).collect();
    for (_, name, source) in &present {
        dice.write(&format!("내 폴더/{name}"), encode(&source.replace("FILE", file_read)));
    }
    // The user's locale must not matter.
    let report = dice.judge(dice.command(&["--program", "내 폴더"]).env("LC_ALL", "C"));
    assert_eq!(report.is("AC", "").saved_rows.len(), 3 * present.len());
    for row in &report.saved_rows {
        assert_eq!(row["start"], if row["solver"].ends_with(".js") { "cold" } else { "warm" }, "{row:?}");
    }
}

#[test]
fn cp949_source_that_reads_input_txt_runs_unchanged() {
    judge_each("input.txt", |source| encoding_rs::EUC_KR.encode(source).0.into_owned());
}

#[test]
fn source_with_a_bom_and_crlf_that_reads_dev_stdin_runs_unchanged() {
    judge_each("/dev/stdin", |source| format!("\u{feff}{}", source.replace('\n', "\r\n")).into_bytes());
}

#[test]
fn the_case_can_be_put_at_another_relative_path() {
    let dice = Dice::new();
    for path in ["src/res/입력.txt", "../in.txt"] {
        dice.script("solution", &format!("exec < {path}; {ANSWER}"));
        dice.run(&["--program", "solution", "--input-file", path]).is("AC", "");
    }
}

#[test]
fn input_txt_is_also_beside_a_script() {
    let programs = [
        (
            "python3",
            "a.py",
            "import os\nprint(113 if open(os.path.join(os.path.dirname(__file__), 'input.txt')).read(1) == '1' else 284)",
        ),
        ("node", "a.js", "console.log(require('fs').readFileSync(__dirname + '/input.txt')[0] == 49 ? 113 : 284)"),
    ];
    for (_, name, source) in programs.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        let dice = Dice::new();
        dice.write(name, source);
        dice.run(&["--program", name]).is("AC", "");
    }
}

#[test]
fn cpp_of_an_older_or_newer_standard_compiles() {
    if has_tools(&["g++"]) {
        let dice = Dice::with_one_case();
        dice.write("all/old.cpp", "#include <cstdio>\n#include <array>\nusing namespace std;\nint size = 113;\nint main() { printf(\"%d\", size); }");
        dice.write(
            "all/new.cpp",
            "#include <cstdio>\n#include <bit>\nint main() { printf(\"%d\", 111 + std::popcount(3u)); }",
        );
        dice.run(&["--program", "all"]).is("AC", "");
    }
}

#[test]
fn javascript_that_exits_at_once_loses_no_output() {
    if has_tools(&["node"]) {
        let dice = Dice::with_one_case();
        dice.write("a.js", "console.log(' '.repeat(5e6) + 113); process.exit()");
        dice.run(&["--program", "a.js", "--cmd", "node a.js"]).is("AC", "");
    }
}

#[test]
fn java_may_make_a_temporary_file() {
    if has_tools(&["javac"]) {
        let dice = Dice::new();
        let main =
            "java.io.File.createTempFile(\"work\", null); System.out.println(System.in.read() == '1' ? 113 : 284);";
        dice.write(
            "Main.java",
            format!("class Main {{ public static void main(String[] a) throws Exception {{ {main} }} }}"),
        );
        dice.run(&["--program", "Main.java"]).is("AC", "");
    }
}

#[test]
fn input_txt_is_withheld_from_a_program_that_takes_it_as_a_sign_to_debug() {
    if has_tools(&["python3"]) {
        let dice = Dice::new();
        let debugging = "try:\n    open('input.txt')\n    print('debug')\nexcept OSError:\n    pass\n";
        dice.write("a.py", format!("{debugging}print(113 if input()[0] == '1' else 284)"));
        dice.run(&["--program", "a.py"]).is("AC", "");
        dice.run(&["--program", "a.py", "--input-file", "input.txt"]).is("WA", "");
    }
}
