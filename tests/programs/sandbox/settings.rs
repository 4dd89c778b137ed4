//! Widening the sandbox and turning it off, and what it says of a denial.

use std::net::TcpListener;

use serde_json::json;

use super::has_sandbox;
use crate::common::has_tools;
use crate::dice::Dice;

/// Its script prints the variable `FIRST`, and then a file of the user's.
fn needing_more() -> Dice {
    let dice = Dice::with_one_case();
    dice.write("data/rest", "3");
    dice.script("a", &format!("printf \"${{FIRST?}}\"; cat {:?}", dice.path("data/rest")));
    dice
}

#[test]
fn flags_widen_the_sandbox_and_a_failure_names_the_one_that_is_needed() {
    if !has_sandbox() {
        return;
    }
    let dice = needing_more();
    let run = |flags: &[&str]| dice.judge(dice.command(&[&["--program", "a"], flags].concat()).env("FIRST", "11"));
    run(&[]).is("RE", "the sandbox withholds the variable FIRST; --env FIRST passes it");
    run(&["--env", "FIRST"]).is("RE", "data/rest; --allow-read with that path allows reading it");
    run(&["--env", "FIRST=22", "--allow-read", "data/rest"]).is("WA", "223");
    run(&["--env", "FIRST", "--allow-read", "data"]).is("AC", "");
    let recorded = &dice.json("report/run.json")["sandbox"];
    assert_eq!(
        [&recorded["enforced"], &recorded["allow_read"], &recorded["env"]],
        [&json!(true), &json!(["data"]), &json!(["FIRST"])]
    );
    run(&["--no-sandbox"]).is("AC", "");
    assert_eq!(dice.json("report/run.json")["sandbox"]["reason"], "it was turned off");
    run(&["--allow-read", "missing"]).is_error("--allow-read: cannot read missing");
    run(&["--env", "=1"]).is_error("neither NAME nor NAME=VALUE");
}

#[test]
fn the_configuration_holds_each_flag() {
    let dice = needing_more();
    for settings in ["env = ['FIRST']\nallow_read = ['../data']", "no_sandbox = true"] {
        dice.write("settings/config.toml", settings);
        let mut command = dice.command(&["--program", "a"]);
        dice.judge(command.env("FIRST", "11").env("PUZZLEFUZZ_CONFIG", dice.path("settings/config.toml"))).is("AC", "");
    }
    assert_eq!(dice.json("report/run.json")["sandbox"]["enforced"], false);
}

#[test]
fn a_puzzle_file_cannot_widen_its_own_sandbox() {
    let dice = Dice::new();
    for key in ["no_sandbox = true", "allow_read = ['/']", "env = ['HOME']"] {
        dice.write("puzzle.toml", format!("input = 'n:1..9'\n{key}"));
        (*dice).run("run puzzle.toml --cmd true -o -").exits(2).says(key.split(' ').next().unwrap());
    }
}

#[test]
fn with_no_sandbox_here_a_line_says_so_and_variables_are_still_withheld() {
    let dice = needing_more();
    let run = |flags: &[&str]| {
        let mut command = dice.command(&[&["--program", "a"], flags].concat());
        dice.judge(command.env("FIRST", "11").env("PUZZLEFUZZ_LANDLOCK", "0"))
    };
    run(&[]).is("RE", "FIRST");
    let ran = run(&["--env", "FIRST"]);
    assert_eq!(ran.is("AC", "").stderr.matches("Programs run with your rights: there is no sandbox here").count(), 1);
    assert_eq!(dice.json("report/run.json")["sandbox"]["enforced"], false);
}

#[test]
fn a_denial_is_named_though_the_program_hides_it_or_it_is_of_the_network() {
    if !has_tools(&["python3"]) || !has_sandbox() {
        return;
    }
    let dice = Dice::with_one_case();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let table = dice.path("cases.csv");
    for (source, verdict, hint) in [
        (format!("try: open({table:?})\nexcept OSError: print(0)"), "WA", "cases.csv; --allow-read"),
        (format!("import socket\nsocket.create_connection(('127.0.0.1', {port}))"), "RE", "denies the network"),
        (format!("open({:?}, 'w')", dice.path("log")), "RE", "the sandbox denies writing"),
    ] {
        dice.write("a.py", source);
        dice.run(&["--program", "a.py"]).is(verdict, hint);
    }
}
