//! Compilers, flags and the cache.

use std::fs;
use std::process::Command;

use crate::common::{BINARY, has_tools};
use crate::dice::Dice;

const PRINTS_VALUE: &str = "#include <stdio.h>\n#include \"값 1.h\"\nint main() { printf(\"%d\", VALUE); }\n";

/// A C compiler that counts its compilations in `compiled`, and whose version is in `version`.
fn counting_compiler(dice: &Dice) {
    dice.script(
        "cc",
        r#"case "$*" in --version) cat version; exit;; *" a.c "*) echo >> compiled;; esac; exec gcc "$@""#,
    );
    dice.write("version", "1");
}

#[test]
fn the_cache_notices_source_headers_flags_and_the_compiler() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let dice = Dice::with_one_case();
    counting_compiler(&dice);
    let run = |flags: &str| {
        let report = dice.run(&["--program", "a.c", "--cc", "./cc", "--cflags", flags, "--no-sandbox"]);
        (report.figure("score"), dice.read("compiled").len())
    };
    dice.write("a.c", PRINTS_VALUE);
    dice.write("값 1.h", "#include \"deep/b.h\"");
    dice.write("deep/b.h", "#define VALUE 1 + MORE");
    assert_eq!(run("-DMORE=0"), (1, 1));
    assert_eq!(run("-DMORE=0"), (1, 1));
    dice.write("deep/b.h", "#define VALUE 2 + MORE");
    assert_eq!(run("-DMORE=0"), (2, 2));
    assert_eq!(run("-DMORE=10"), (12, 3));
    dice.write("a.c", PRINTS_VALUE.replace("VALUE", "VALUE + 1"));
    assert_eq!(run("-DMORE=10"), (13, 4));
    dice.write("version", "2");
    assert_eq!(run("-DMORE=10"), (13, 5));
}

#[test]
fn the_cache_notices_local_modules() {
    let programs = [
        ("python3", "a.py", "from part import value\nprint(value)", "part.py", "value = N"),
        ("node", "a.js", "console.log(require('./lib/part'))", "lib/part.js", "module.exports = N"),
        ("rustc", "a.rs", "mod part; fn main() { print!(\"{}\", part::V) }", "part.rs", "pub const V: u8 = N;"),
    ];
    for (_, file, source, module, text) in programs.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        let dice = Dice::with_one_case();
        dice.write(file, source);
        for (value, verdict) in [("112", "WA"), ("113", "AC")] {
            dice.write(module, text.replace('N', value));
            dice.run(&["--program", file]).is(verdict, "");
        }
    }
}

#[test]
fn processes_can_fill_one_cache_at_once_and_write_nothing_beside_the_source() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let (shared, desks) = (Dice::new(), [(); 4].map(|()| Dice::with_one_case()));
    shared.write("source/a.c", PRINTS_VALUE);
    shared.write("source/값 1.h", "#define VALUE 113");
    std::thread::scope(|scope| {
        for dice in &desks {
            scope.spawn(|| {
                let mut command = dice.command(&["--program", shared.path("source/a.c").to_str().unwrap()]);
                dice.judge(command.env("PUZZLEFUZZ_CACHE", shared.path("cache"))).is("AC", "").started("warm");
            });
        }
    });
    assert_eq!(fs::read_dir(shared.path("source")).unwrap().count(), 2);
}

#[test]
fn a_compile_error_shows_the_compilers_words_and_the_batch_goes_on() {
    let programs = [
        ("gcc", "bad.c", "int main() { return nonsense; }", "nonsense"),
        ("g++", "bad.cpp", "int absent(); int main() { return absent(); }", "absent"),
        ("rustc", "bad.rs", "fn main() { nonsense }", "nonsense"),
        ("python3", "bad.py", "print(1", "SyntaxError"),
        ("javac", "bad.java", "public class X { int x = nonsense; }", "bad.java:1: error: cannot find symbol"),
        ("javac", "empty.java", "", "no main method"),
        ("node", "bad.js", "let let = (", "SyntaxError"),
    ];
    for (_, file, source, words) in programs.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        let dice = Dice::with_one_case();
        dice.write(file, source);
        dice.script("good", "echo 113");
        let report = dice.run(&["--program", file, "--program", "good"]);
        assert_eq!((report.status, report.column("verdict")), (1, vec!["CE", "AC"]), "{report:?}");
        assert!(report.saved_rows[0]["detail"].contains(words) && report.messages().contains(words), "{report:?}");
    }
}

#[test]
fn sanitizers_turn_lucky_mistakes_into_runtime_errors() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let dice = Dice::with_one_case();
    let source = "#include <stdio.h>\n#include <stdlib.h>\nint main() { volatile int *volatile cells = malloc(8), big = 2147483647;
        char mistake = *getenv(\"MISTAKE\"); if (mistake == 'r') cells[2]; if (mistake == 'o') big += 1; puts(\"113\"); }";
    dice.write("a.c", source);
    for (mistake, verdict, cause) in
        [("read", "RE", "heap-buffer-overflow"), ("overflow", "RE", "integer overflow"), ("none", "AC", "")]
    {
        dice.judge(dice.command(&["--program", "a.c", "--env=MISTAKE"]).env("MISTAKE", mistake)).is("AC", "");
        dice.judge(dice.command(&["--program", "a.c", "--sanitize", "--env=MISTAKE"]).env("MISTAKE", mistake))
            .is(verdict, cause);
    }
}

#[test]
fn a_version_managers_shim_is_asked_only_once() {
    if has_tools(&["python3"]) {
        let dice = Dice::new();
        dice.script("shim", "echo >> \"$WORKDIR/calls\"; exec python3 \"$@\"");
        dice.write("a.py", "print(113 if input()[0] == '1' else 284)");
        dice.run(&["--program", "a.py", "--python", "./shim", "--cold", "--no-sandbox"]).is("AC", "");
        assert_eq!(dice.read("calls"), "\n");
    }
}

#[test]
fn an_interpreter_takes_flags() {
    if has_tools(&["python3"]) {
        let dice = Dice::with_one_case();
        dice.write("a.py", "assert False\nprint(113)");
        dice.run(&["--program", "a.py", "--python", "python3 -O"]).is("AC", "").started("warm");
    }
}

#[test]
fn a_program_that_cannot_take_the_fork_server_starts_cold() {
    if has_tools(&["gcc"]) {
        let dice = Dice::with_one_case();
        dice.script("cc", r#"case "$*" in *server.o*) exit 1;; esac; exec gcc "$@""#);
        dice.write("a.c", "#include <stdio.h>\nint main() { puts(\"113\"); }");
        dice.run(&["--program", "a.c", "--cc", "./cc"]).is("AC", "").started("cold");
    }
}

#[test]
fn the_cache_notices_headers_and_libraries_outside_the_sources_folder() {
    if !has_tools(&["gcc", "ar"]) {
        return;
    }
    let dice = Dice::with_one_case();
    dice.write(
        "a.c",
        "#include <stdio.h>\n#include <mine.h>\nint more(void);\nint main() { printf(\"%d\", A + more()); }",
    );
    dice.script("archive", "gcc -c more.c && ar rcs lib/libmore.a more.o");
    for (header, archived) in [(100, 10), (200, 10), (200, 20)] {
        dice.write("lib/mine.h", format!("#define A {header}"));
        dice.write("more.c", format!("int more(void) {{ return {archived}; }}"));
        assert!(Command::new(dice.path("archive")).current_dir(dice.path("")).status().unwrap().success());
        let by_flag = dice.run(&["--program", "a.c", "--cflags", "-isystem lib -L lib -lmore"]);
        let mut command = dice.command(&["--program", "a.c", "--cflags", "-lmore"]);
        let by_variable = dice.judge(command.env("C_INCLUDE_PATH", dice.path("lib")).env("LIBRARY_PATH", "lib"));
        assert_eq!([by_flag.figure("score"), by_variable.figure("score")], [header + archived; 2]);
    }
}

#[test]
fn a_refusal_names_its_cause_whichever_dialect_or_stage_finds_it() {
    if !has_tools(&["g++"]) {
        return;
    }
    let dice = Dice::with_one_case();
    dice.write("a.cpp", "#include <bit>\nint main() { return std::popcount(3u) +\n typo; }");
    let report = dice.run(&["--program", "a.cpp"]);
    assert!(report.is("CE", "typo").messages().contains("With -std=gnu++17: a.cpp:2:"), "{report:?}");
    dice.write(
        "b.c",
        "int a[1000000000], b[1000000000];\nint main(int n) { a[n] = b[n] = 1; return a[n + 1] + b[2]; }",
    );
    dice.run(&["--program", "b.c"]).is("CE", "the global arrays are too large");
}

#[test]
fn the_standard_headers_are_precompiled_for_source_that_starts_with_them() {
    if !has_tools(&["g++"]) {
        return;
    }
    let dice = Dice::with_one_case();
    dice.script(
        "cxx",
        r#"case "$*" in *-include*" a.cpp "*) exec g++ -DMORE=1000 "$@";; esac; exec g++ -DMORE=0 "$@""#,
    );
    // Our own small header stands in for the real one, which takes seconds.
    dice.write("lib/bits/stdc++.h", "#include <cstdio>\n#ifndef VALUE\n#define VALUE 113\n#endif");
    let source = "#include <bits/stdc++.h>\nint main() { printf(\"%d\", VALUE + MORE); }";
    let flags = ["--cxx", "./cxx", "--cxxflags", "-Ilib"];
    let run = |text: &str| {
        dice.write("a.cpp", text);
        let report = dice.run(&[&["--program", "a.cpp"], &flags[..]].concat());
        // The compiler adds a thousand where it is given the precompiled header.
        (report.figure("score") % 1000, report.figure("score") >= 1000)
    };
    dice.write("a.cpp", source);
    let mut stress = Command::new(BINARY);
    stress.args(["stress", "dice-yut", "a.cpp", "--no-shrink"]).args(flags).current_dir(dice.path(""));
    assert_eq!(stress.env("PUZZLEFUZZ_CACHE", dice.cache()).output().unwrap().status.code(), Some(1));
    assert_eq!(run(&format!("// Edited.\n{source}")), (113, true));
    assert_eq!(run(&format!("#define VALUE 5\n{source}")), (5, false));
    dice.write("lib/bits/stdc++.h", "#include <cstdio>\n#define VALUE 7");
    assert_eq!(run(&format!("// Edited.\n{source}")), (7, false));
}

/// Stored runs hold these, so they must never change.
#[test]
fn fingerprints_are_those_of_the_first_release() {
    let dice = Dice::with_one_case();
    dice.write("f/h.h", "#define A \"113\"");
    dice.write("f/m.py", "print(113)");
    dice.write("f/m.js", "console.log(113)");
    let by_flag = "#include <stdio.h>\n#include <h.h>\nint main() { puts(A); }";
    let by_quotes = by_flag.replace("<h.h>", "\"h.h\"");
    let programs: [(_, &[_], &[u8], _); 4] = [
        ("gcc", &["f/a.c"], by_quotes.as_bytes(), "ab4ff6fb75bbddd2e940815e5f233e2f"),
        ("g++", &["f/b.cpp", "--cxxflags=-If"], by_flag.as_bytes(), "ed33839a9d14a7b5910c61b34dd87981"),
        ("python3", &["f/a.py"], "# coding: cp932\nimport m\n# 表".as_bytes(), "d31db4ff6dd99b56d4130206f9bb5836"),
        ("node", &["f/a.js"], b"require('./m')", "3f4a3cc49d00b4593ce2488901160eeb"),
    ];
    for (_, arguments, source, fingerprint) in programs.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        dice.write(arguments[0], source);
        dice.run(&[&["--program"], arguments].concat()).is("AC", "");
        assert!(dice.read("report/run.json").contains(fingerprint), "{arguments:?}");
    }
}
