//! The languages that are only rows of data, and the user's configuration.

use crate::common::{Ran, has_tools};
use crate::dice::{ANSWER, Dice};

/// `source` prints `VALUE`, which is on its first line.
fn check_language(name: &str, source: &str, error: &str) {
    let dice = Dice::with_one_case();
    dice.write("go.mod", "not a module");
    dice.write(name, source.replace("VALUE", "113"));
    dice.run(&["--program", name]).is("AC", "");
    dice.write(name, source.replace("VALUE", "nonsense"));
    dice.run(&["--program", name]).is("CE", &format!("{name}{error}"));
}

/// These compilers are large and slow, so not even a run that requires its tools asks for them.
fn is_installed(tool: &str) -> bool {
    let is_there = which::which(tool).is_ok();
    if !is_there {
        eprintln!("skipped: no {tool}");
    }
    is_there
}

#[test]
fn go_is_built() {
    if has_tools(&["go"]) {
        check_language("_풀이 1_test.go", "package main; import \"fmt\"; func main() { fmt.Println(VALUE) }", ":1:");
    }
}

#[test]
fn kotlin_is_built() {
    if is_installed("kotlinc") {
        let deep = "fun deep(n: Int): Int = if (n == 0) 0 else deep(n - 1) + 1";
        check_language("풀이 1.kt", &format!("fun main() {{ readln(); deep(500000); println(VALUE) }}\n{deep}"), ":1:");
    }
}

#[test]
fn c_sharp_is_built() {
    if is_installed("dotnet") || has_tools(&["mcs"]) {
        let source =
            "class A { static void Main() { System.Console.WriteLine(new System.Numerics.BigInteger(VALUE)); } }";
        check_language("풀이 1.cs", source, "(1,");
    }
}

fn run_with(dice: &Dice, config: &str, arguments: &[&str]) -> Ran {
    dice.write("settings/config.toml", config);
    dice.judge(dice.command(arguments).env("PUZZLEFUZZ_CONFIG", dice.path("settings/config.toml")))
}

#[test]
fn a_configuration_adds_a_language_in_four_lines() {
    let dice = Dice::new();
    dice.write("all/a b.shell", ANSWER);
    let interpreted = "[language.Shell]\nextensions = ['shell']\nrun = 'sh {source}'\n";
    run_with(&dice, interpreted, &["--program", "all"]).is("AC", "");
    let compiled = interpreted.replace("sh {source}", "sh {program}") + "compile = 'cp {source} {program}'";
    run_with(&dice, &compiled, &["--program", "all"]).is("AC", "");
    dice.write("all/a b.shell", "echo 0");
    run_with(&dice, &compiled, &["--program", "all"]).is("WA", "");
    run_with(&dice, &compiled.replace("'cp", "'absent"), &["--program", "all"]).is_error("Shell needs absent");
    for program in ["all", "all/a b.shell"] {
        let misspelt = compiled.replace("compile", "compiel");
        run_with(&dice, &misspelt, &["--program", program]).is_error("config.toml: line 4: unknown field `compiel`");
    }
}

#[test]
fn no_file_of_a_folder_is_skipped_for_want_of_its_compiler() {
    let dice = Dice::new();
    dice.write("all/a.shell", ANSWER);
    dice.write("all/b.go", "package main");
    let config =
        "[language.Shell]\nextensions = ['shell']\nrun = 'sh {source}'\n[language.Go]\ncompile = 'absent {source}'";
    run_with(&dice, config, &["--program", "all"]).is_error("Go needs absent");
    run_with(&dice, config, &["--program", "all/b.go"]).is_error("Go needs absent");
}

#[test]
fn a_configuration_holds_usual_flags_and_library_folders() {
    if has_tools(&["gcc"]) {
        let dice = Dice::with_one_case();
        dice.write("settings/library/mine.h", "#define A 100");
        dice.write("a.c", "#include <stdio.h>\n#include <mine.h>\nint main() { printf(\"%d\", A + B + C); }");
        let config = "cflags = '-DB=10 -DC=0'\nlibrary_folders = ['library']";
        run_with(&dice, config, &["--program", "a.c", "--cflags", "-DC=3"]).is("AC", "");
    }
}
