//! Code that some judge accepts, though a compiler's defaults refuse it.

use crate::common::has_tools;
use crate::dice::Dice;

/// The first file is the program, and must print 113.
#[track_caller]
fn passes(tool: &str, files: &[(&str, &str)], flags: &[&str]) {
    if has_tools(&[tool]) {
        let dice = Dice::with_one_case();
        files.iter().for_each(|(name, text)| dice.write(name, text));
        dice.run(&[&["--program", files[0].0], flags].concat()).is("AC", "");
    }
}

#[test]
fn newer_dialects_and_long_constant_loops_compile() {
    let cpp23 = "#include <cstdio>\n#include <bit>\nint main() { printf(\"%d\", std::byteswap(113 << 24)); }";
    passes("g++", &[("a.cpp", cpp23)], &[]);
    let long_loop = "#include <cstdio>\nconstexpr int f() { int i = 0; while (i < 300113) i++; return i; }
        constexpr int N = f(); int main() { printf(\"%d\", N % 1000); }";
    passes("g++", &[("a.cpp", long_loop)], &[]);
    passes("rustc", &[("a.rs", "fn main() { if let Some(n) = Some(113) && n > 0 { print!(\"{n}\") } }")], &[]);
}

#[test]
fn a_judges_macro_is_defined_only_for_source_that_asks_about_it() {
    let source = "#include <stdio.h>\n#ifdef BOJ\nint EVAL = 113;\n#endif\nint main() { printf(\"%d\", EVAL); }";
    passes("gcc", &[("a.c", source)], &[]);
}

#[test]
fn libraries_beside_or_above_the_source_are_found() {
    let source = "#include <cstdio>\n#include <testlib.h>\n#include \"own.h\"\nint main() { printf(\"%d\", A + B); }";
    let files = [
        ("contest/a/a.cpp", source),
        ("contest/a/own.h", "#include <atcoder/all>"),
        ("contest/testlib.h", "#define A 100"),
        ("ac-library/atcoder/all", "#define B 13"),
        ("contest/cstdio", "an executable, say"),
    ];
    passes("g++", &files, &[]);
}

#[test]
fn a_module_is_told_by_its_syntax() {
    passes("node", &[("a.js", "import {\n  writeSync\n} from 'fs';\nwriteSync(1, '113');")], &[]);
    passes("node", &[("a.js", "console.log(await Promise.resolve(113))")], &[]);
}

#[test]
fn python_finds_modules_above_it_but_not_in_place_of_standard_ones() {
    let source = "import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), '..'))
sys.path.insert(0, '../lib')\nimport common, heapq\nfrom tools.more import B\nprint(heapq.nlargest(1, [common.A + B])[0])";
    let files = [
        ("a/a.py", source),
        ("common.py", "A = 100"),
        ("lib/tools/more.py", "B = 13"),
        ("heapq.py", "raise Exception"),
    ];
    passes("python3", &files, &[]);
    passes("python3", &files, &["--cold"]);
}

#[test]
fn python_2_gets_only_flags_that_it_knows() {
    if has_tools(&["python3"]) {
        let dice = Dice::with_one_case();
        dice.script("python2", "case \"$1\" in -*I*) exit 2;; -Sc) exit;; esac; exec python3 \"$@\"");
        dice.write("a.py", "print(113)");
        dice.run(&["--program", "a.py", "--python", "./python2"]).is("AC", "");
    }
}

#[test]
fn java_uses_other_files_only_where_it_needs_them() {
    if !has_tools(&["javac"]) {
        return;
    }
    let dice = Dice::with_one_case();
    let main = |name: &str, body: &str| {
        format!(
            "import java.util.*; import lib.*;\npublic class {name} {{ public static void main(String[] a) {{ {body} }} }}"
        )
    };
    dice.write("A.java", main("A", "System.out.println(Part.VALUE + Tool.VALUE);"));
    dice.write("lib/Tool.java", "package lib; public class Tool { public static int VALUE = 13; }");
    for (value, verdict) in [(99, "WA"), (100, "AC")] {
        dice.write("Part.java", format!("class Part {{ static int VALUE = {value}; }}"));
        dice.run(&["--program", "A.java", "--cold"]).is(verdict, "");
    }
    dice.write("B.java", main("B", "System.out.println(new Stack<Integer>().push(113));").replace("import lib.*;", ""));
    dice.write("Stack.java", "public class Stack {}");
    dice.run(&["--program", "B.java", "--cold"]).is("AC", "");
}
