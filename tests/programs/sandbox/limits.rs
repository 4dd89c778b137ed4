//! What a program may hold and leave, and that ordinary programs do not notice.

use super::has_sandbox;
use crate::common::has_tools;
use crate::dice::{ANSWER, Dice};

#[test]
fn threads_and_processes_are_limited_and_none_outlives_its_case() {
    if !has_tools(&["gcc"]) || !has_sandbox() {
        return;
    }
    let dice = Dice::with_one_case();
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main() {
        for (int left = atoi(getenv(\"COUNT\")); left--;) if (fork() == 0) { setsid(); for (;;) pause(); }
        usleep(atoi(getenv(\"COUNT\")) > 512 ? 60000000 : 100000); puts(\"113\"); }";
    dice.write("a.c", source);
    let run = |count: &str| dice.run(&["--program", "a.c", "--env", count, "--time-limit", "20s"]);
    run("COUNT=50").is("AC", "");
    run("COUNT=600").is("RE", "more than 512 threads and processes");
}

#[test]
fn files_are_limited_whether_or_not_they_have_names() {
    if !has_sandbox() {
        return;
    }
    let dice = Dice::with_one_case();
    let run = |command: &str| dice.run(&["--cmd", command, "--output-limit", "1MB", "--time-limit", "20s"]);
    run("truncate -s 200M a && echo 113").is("AC", "");
    run("exec truncate -s 300M a").is("RE", "the sandbox limits the size of its files");
    let halves = "head -c 130M /dev/zero > a; exec < a; rm a; head -c 130M /dev/zero > b; sleep 60";
    run(halves).is("OLE", "wrote more than 257 MiB of files");
}

#[test]
fn nothing_is_left_above_the_scratch_folder_or_in_shared_memory() {
    if !has_tools(&["python3"]) || !has_sandbox() {
        return;
    }
    let dice = Dice::new();
    dice.script("up", &format!("[ -e ../left ] && exit 9; touch ../left; {ANSWER}"));
    dice.run(&["--program", "up"]).is("AC", "");
    dice.run(&["--program", "up", "--input-file", "../in.txt"]).is("AC", "");
    let name = format!("/dev/shm/puzzlefuzz-test-{}", std::process::id());
    let source = format!("import os\nos.open('{name}', os.O_RDWR | os.O_CREAT | os.O_EXCL)\n");
    dice.write("a.py", source + "print(113 if input()[0] == '1' else 284)");
    dice.run(&["--program", "a.py"]).is("AC", "");
    assert!(!std::path::Path::new(&name).exists());
}

#[test]
fn a_link_makes_us_neither_read_the_answer_nor_confuse_a_checkers_files() {
    if !has_tools(&["python3"]) || !has_sandbox() {
        return;
    }
    let dice = Dice::with_one_case();
    dice.write("answer", "113");
    let answer = dice.path("answer");
    dice.write("a.py", format!("import os\nos.symlink({answer:?}, 'output.txt')\nif not os: open('output.txt', 'w')"));
    dice.run(&["--program", "a.py"]).is("WA", "got nothing");

    dice.script("checker", "cmp -s $2 $3");
    dice.script("linker", "ln input.txt output.txt; ln input.txt answer.txt; echo 0");
    dice.write("puzzle.toml", "input = 'n:1..9'\nchecker = 'checker'");
    dice.write("tests/1.in", "1\n");
    dice.write("tests/1.ans", "1\n");
    let ran =
        dice.judge(&mut (*dice).command("run puzzle.toml --corpus tests --program linker -j 1 -o report --force"));
    ran.is("WA", "");
}

#[test]
fn a_warm_case_can_set_no_trap_for_the_next() {
    if !has_tools(&["python3"]) || !has_sandbox() {
        return;
    }
    // We write the next case while the server lives, so a program that makes a link or a pipe must start cold.
    let dice = Dice::with_one_case();
    for call in ["symlink('input.txt', 'a')", "mkfifo('a')"] {
        dice.write("a.py", format!("import os\nos.{call}\nprint(113)"));
        dice.run(&["--program", "a.py"]).is("AC", "").started("cold");
    }
}

#[test]
fn a_command_cannot_read_the_variables_of_the_process_that_starts_it() {
    if has_sandbox() {
        let dice = Dice::with_one_case();
        let command = ["--cmd", "cat /proc/$PPID/environ > copy && echo 113"];
        dice.run(&command).is("RE", "Permission denied");
        dice.run(&[&command[..], &["--no-sandbox"]].concat()).is("AC", "");
    }
}

#[test]
fn a_pool_of_processes_and_a_virtual_environment_work() {
    if !has_tools(&["python3"]) {
        return;
    }
    let dice = Dice::with_one_case();
    let install = "python3 -m venv --without-pip . && cd lib/python*/site-packages && echo 'VALUE = -113' > mine.py";
    dice.shell(install).exits(0);
    let source = "import mine, multiprocessing, shutil\nif __name__ == '__main__':\n  shutil.copy2('input.txt', 'a')
  with multiprocessing.Pool(2) as pool: print(*pool.map(abs, [mine.VALUE]))";
    dice.write("a.py", source);
    dice.run(&["--program", "a.py", "--python", "bin/python"]).is("AC", "");
    dice.run(&["--cmd", "bin/python a.py"]).is("AC", "");
}
