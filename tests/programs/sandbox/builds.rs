//! What a build, a command and a package's scripts may read and do.

use super::has_sandbox;
use crate::common::{Workdir, has_tools};
use crate::dice::Dice;

const HINT: &str = "--allow-read";

#[test]
fn a_build_reads_headers_but_no_answer_key_or_other_solution() {
    if !has_tools(&["gcc"]) || !has_sandbox() {
        return;
    }
    let dice = Dice::with_one_case();
    dice.write("1.ans", "113");
    dice.write("key", "canary words");
    dice.write("key.sh", "canary words");
    dice.write("value.h", "113");
    dice.write("other.c", "int puts(const char *); int main() { puts(\"113\"); }");
    dice.shell("ln -s 1.ans link.h").exits(0);
    let printing = |name: &str| {
        format!("#include <stdio.h>\n#define NAME \"{name}\"\nint main() {{ printf(\"%d\",\n#include NAME\n); }}")
    };
    dice.write("a.c", printing("value.h"));
    dice.run(&["--program", "a.c"]).is("AC", "");
    let embedding = "asm(\".incbin \\\"1.ans\\\"\"); int main() {}".to_owned();
    for source in ["1.ans", "key", "key.sh", "link.h"]
        .map(printing)
        .into_iter()
        .chain(["#include \"other.c\"".to_owned(), embedding])
    {
        dice.write("a.c", &source);
        let ran = dice.run(&["--program", "a.c"]);
        ran.is("CE", if source.contains("incbin") { "1.ans" } else { HINT });
        assert!(!ran.messages().contains("canary"), "{ran:?}");
    }
    // The build that could read it must not serve the one that cannot.
    dice.write("a.c", printing("1.ans"));
    dice.run(&["--program", "a.c", "--allow-read", "1.ans"]).is("AC", "");
    dice.run(&["--program", "a.c"]).is("CE", HINT);
}

#[test]
fn no_language_imports_an_answer_or_another_submission() {
    let programs = [
        ("python3", "a.py", "import other", "other.py", "print(113)", "RE"),
        ("node", "a.js", "require('./other')", "other.js", "console.log(113)", "RE"),
        ("node", "a.js", "console.log(require('./1.json'))", "1.json", "113", "RE"),
        ("rustc", "a.rs", "fn main() { print!(include_str!(\"1.ans\")) }", "1.ans", "113", "CE"),
    ];
    if !has_sandbox() {
        return;
    }
    for (_, file, source, other, text, verdict) in programs.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        let dice = Dice::with_one_case();
        dice.write(&format!("all/{file}"), source);
        dice.write(&format!("all/{other}"), text);
        let ran = dice.run(&["--program", "all"]);
        assert!(ran.column("verdict")[0] == verdict && ran.column("detail")[0].contains(HINT), "{ran:?}");
        dice.run(&["--program", "all", "--allow-read", &format!("all/{other}")]).is("AC", "");
    }
}

#[test]
fn a_solution_reads_neither_the_problems_programs_nor_its_tests() {
    if !has_tools(&["python3"]) || !has_sandbox() {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("puzzle.toml", "input = 'n:1..9'\nreference = 'right.py'");
    workdir.write("right.py", "import shared\nprint(shared.twice(input()))");
    workdir.write("shared.py", "def twice(text): return 2 * int(text)");
    workdir.write("honest.py", "from shared import twice\nprint(twice(input()))");
    workdir.write("importer.py", "import right");
    workdir.write("reader.py", format!("open({:?})", workdir.path("puzzle.toml")));
    let run = |program: &str| {
        workdir.judge(&mut workdir.command(&format!("run puzzle.toml -n 2 {program} -o report --force")))
    };
    run("--program honest.py").is("AC", "");
    run("--cmd 'python3 honest.py'").is("AC", "");
    run("--program importer.py").is("RE", "the sandbox denies access to");
    run("--cmd 'python3 importer.py'").is("RE", "right.py; --allow-read");
    run("--program reader.py").is("RE", "puzzle.toml; --allow-read");
}

/// A Kattis package whose one solution has scripts, of which `build` tries to write a file of ours.
fn scripted_package() -> Workdir {
    let workdir = Workdir::new();
    workdir.write("k/problem.yaml", "name: k");
    for name in ["sample/1.in", "sample/1.ans", "secret/1.in", "secret/1.ans"] {
        workdir.write(&format!("k/data/{name}"), "1\n");
    }
    let build = format!("#!/bin/sh\ntouch {:?}\nprintf '#!/bin/sh\\ncat' > run; chmod +x run", workdir.path("ran"));
    workdir.write("k/submissions/accepted/a/build", build);
    workdir
}

#[test]
fn a_packages_build_script_is_confined_and_list_never_runs_it() {
    if !has_sandbox() {
        return;
    }
    let workdir = scripted_package();
    workdir.run("list k").exits(0);
    workdir.run("run k -o -").exits(0).says(",AC,");
    assert!(!workdir.path("ran").exists());
    // With no sandbox to hide that, a script that `list` ran would show.
    assert!(workdir.command("list k").env("PUZZLEFUZZ_LANDLOCK", "0").status().unwrap().success());
    assert!(!workdir.path("ran").exists());
}

#[test]
fn with_no_sandbox_a_packages_code_needs_the_flag() {
    let workdir = scripted_package();
    let run = |flags: &str| {
        crate::common::finish(workdir.command(&format!("run k -o - {flags}")).env("PUZZLEFUZZ_LANDLOCK", "0"))
    };
    run("").exits(2).says("--no-sandbox runs code that is not yours");
    assert!(!workdir.path("ran").exists());
    run("--no-sandbox").exits(0).says(",AC,");
    assert!(workdir.path("ran").exists());
}
