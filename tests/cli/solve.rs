use crate::common::Workdir;

const ROLLS: &str = "1 2 3 4 1 2 3 4 1 2\n";
const BOARD: &str = "7 6 2 3 15 6 9 8\n3 1 1 8 14 7 10 1\n6 1 13 6 4 3 11 4\n16 1 8 7 5 2 12 2\n";

#[test]
fn it_prints_the_answer_alone() {
    let workdir = Workdir::new();
    for arguments in ["dice-yut", "17825 --solver plain", "dice-yut - --solver table"] {
        let ran = workdir.feed(&format!("solve {arguments}"), ROLLS).exits(0);
        assert_eq!((&*ran.stdout, &*ran.stderr), ("190\n", ""));
    }
    workdir.write("board.txt", BOARD);
    assert_eq!(workdir.run("solve 19236 board.txt").exits(0).stdout, "33\n");
}

#[test]
fn explain_draws_every_move_and_ends_with_the_answer() {
    let workdir = Workdir::new();
    let rolls = workdir.feed("solve dice-yut --explain", ROLLS).exits(0).says("Move 10: roll 2").says("= 190");
    assert!(rolls.stdout.ends_with("\n190\n"));
    let board = workdir.feed("solve tag-chess --explain", BOARD).exits(0);
    board.says("Catch 2: thief 15 in row 3, column 3: +15 = 22").says("T↘   2↙   9←  10↑").says("\n33\n");
}

#[test]
fn a_bad_case_gets_its_place_and_cause() {
    let workdir = Workdir::new();
    for (puzzle, text, message) in [
        ("dice-yut", "1 2 3 4 1\r\n2 6 4 1 2", "bad.txt: line 2, column 3: roll 7 is \"6\""),
        ("dice-yut", "1 2 3", "bad.txt: line 1, column 6: too few numbers: found 3"),
        ("dice-yut", "1 1 1 1 1 1 1 1 1 1 1", "line 1, column 21: too many numbers: found 11"),
        ("dice-yut", "", "too few numbers: found 0"),
        ("dice-yut", BOARD, "this is a case of tag-chess"),
        ("tag-chess", &BOARD.replace("13", "15"), "line 3, column 5: id 15 is repeated: pair 3 of row 1"),
        ("tag-chess", &BOARD.replace("9 8", "9 0"), "the direction in pair 4 of row 1 is \"0\""),
        ("dice-yut", "\x1b[2J 1 1 1 1 1 1 1 1 1", "roll 1 is \"\\x1b[2J\""),
    ] {
        workdir.write("bad.txt", text);
        assert_eq!(workdir.run(&format!("solve {puzzle} bad.txt")).exits(2).says(message).stdout, "");
    }
}

#[test]
fn bad_usage_exits_2_and_says_what_there_is() {
    let workdir = Workdir::new();
    workdir.run("solve dice-yutt").exits(2).says("did you mean \"dice-yut\"");
    workdir.run("solve tag-chess --solver table").exits(2).says("it has search, plain");
    workdir.run("gen dice-yut -n 1 --profile depe").exits(2).says("did you mean \"deep\"");
    workdir.run("solve dice-yut absent.in").exits(2).says("cannot read absent.in");
    for arguments in
        ["", "gen dice-yut", "gen dice-yut -n 0", "gen tag-chess --all", "run --all", "run -j 0", "run --shard 0/2"]
    {
        workdir.run(arguments).exits(2);
    }
    assert!(workdir.list(".").is_empty());
}

#[test]
fn list_version_help_and_completions_work() {
    let workdir = Workdir::new();
    workdir.run("list").exits(0).says("dice-yut (also 17825)").says("search, table, plain").says("deep");
    workdir.run("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
    workdir.run("run --help").exits(0).says("Examples:");
    workdir.shell("source <(puzzlefuzz completions bash) && complete -p puzzlefuzz").exits(0);
}

#[test]
fn an_artifact_becomes_a_case_in_judge_layout() {
    let workdir = Workdir::new();
    workdir.write("crash", [0, 1, 2, 3, 4, 5, 6, 7, 255]);
    assert_eq!(workdir.run("artifact dice_yut crash").exits(0).stdout, "1 2 3 4 5 1 2 3 1 1\n");
    workdir.shell("puzzlefuzz artifact tag_chess crash | puzzlefuzz validate tag-chess - --strict").exits(0);
    workdir.run("artifact parse_case crash").exits(2).says("that text itself");
}
