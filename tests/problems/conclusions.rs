//! Pass, fail and undecided: nothing is claimed that was not checked.

use serde_json::Value;

use crate::common::{Ran, Workdir, has_tools};

const DOUBLE: &str = "print(2 * int(input()))";

fn folder(files: &[(&str, &str)]) -> Option<Workdir> {
    let workdir = has_tools(&["python3"]).then(Workdir::new)?;
    files.iter().for_each(|(name, text)| workdir.write(name, format!("{text}\n")));
    Some(workdir)
}

/// Checks the exit status, the last line and the JSON against each other, and gives the JSON.
#[track_caller]
fn stress(workdir: &Workdir, arguments: &str, conclusion: &str, assumption: Option<&str>) -> Value {
    let ran = concluded(workdir.run(&format!("stress {arguments} --json -j 1")), conclusion, |ran| &ran.stderr);
    let json: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((json["conclusion"].as_str(), json["assumption"].as_str()), (Some(conclusion), assumption), "{ran:?}");
    json
}

#[track_caller]
fn run(workdir: &Workdir, arguments: &str, conclusion: &str, assumption: Option<&str>) {
    let ran = concluded(workdir.run(&format!("run {arguments} -j 1 -o r --force")), conclusion, |ran| &ran.stdout);
    let json = workdir.json("r/run.json");
    assert_eq!((json["conclusion"].as_str(), json["assumption"].as_str()), (Some(conclusion), assumption), "{ran:?}");
}

#[track_caller]
fn concluded(ran: Ran, conclusion: &str, text: fn(&Ran) -> &String) -> Ran {
    let ran = ran.exits(["pass", "fail", "", "undecided"].iter().position(|&name| name == conclusion).unwrap() as i32);
    assert!(text(&ran).lines().last().unwrap().to_lowercase().starts_with(&format!("{conclusion}: ")), "{ran:?}");
    ran
}

#[test]
fn a_disagreement_fails_only_on_an_input_that_is_known_to_be_valid() {
    let sol = "n = int(input())\nprint(2 * n if n != 5 else 0)";
    let samples = [("1.in", "3"), ("1.out", "6"), ("2.in", "8"), ("2.out", "16")];
    let Some(workdir) = folder(&[&[("sol.py", sol), ("brute.py", DOUBLE)], &samples[..]].concat()) else { return };
    for _ in 0..2 {
        let json = stress(&workdir, "sol.py -n 100", "undecided", Some("guessed_input"));
        assert_eq!(
            [&json["found"], &json["verdict"], &json["input"]],
            [&true.into(), &Value::from("WA"), &"5\n".into()]
        );
    }
    run(&workdir, "sol.py --corpus counterexample.in", "undecided", Some("guessed_input"));
    run(&workdir, "sol.py -n 60", "undecided", Some("guessed_input"));
    assert!(
        workdir.rows("r/cases.csv").iter().any(|row| row["detail"] == "[assumed: guessed_input] expected 10 but got 0")
    );
    stress(&workdir, "sol.py --format n:1..9", "fail", None);
    workdir.write("3.in", "5\n");
    workdir.write("3.out", "10\n");
    stress(&workdir, "sol.py -n 100", "fail", None);
}

#[test]
fn answers_that_nothing_checked_do_not_pass_unless_that_was_asked() {
    let Some(workdir) = folder(&[("a.py", DOUBLE), ("more/b.py", DOUBLE), ("more/c.py", DOUBLE)]) else { return };
    let puzzle = "a.py --format n:1..900 -n 5";
    stress(&workdir, puzzle, "undecided", Some("unchecked"));
    stress(&workdir, &format!("{puzzle} --only RE"), "pass", None);
    stress(&workdir, &format!("{puzzle} --no-reference"), "pass", None);
    run(&workdir, puzzle, "undecided", Some("unchecked"));
    run(&workdir, &format!("{puzzle} --no-reference"), "pass", None);
    run(&workdir, &format!("{puzzle} --program a.py --program more"), "undecided", Some("majority"));
    workdir.write("a.py", "input()\n");
    run(&workdir, &format!("{puzzle} --reference a.py"), "undecided", Some("nothing_printed"));
}

#[test]
fn a_search_that_ends_during_a_hang_does_not_pass() {
    let hangs = "n = int(input())\nwhile n == 3: pass\nprint(2 * n)";
    let Some(workdir) = folder(&[("sol.py", hangs), ("brute.py", DOUBLE)]) else { return };
    stress(&workdir, "sol.py --format n:1..3 --time-limit 60s --time 4s", "undecided", Some("unfinished"));
}

#[test]
fn run_says_when_it_generates_cases_beside_stored_ones() {
    let puzzle = "input = \"n:1..9\"\nreference = \"brute.py\"";
    let files = [("puzzle.toml", puzzle), ("brute.py", DOUBLE), ("tests/1.in", "3"), ("tests/1.ans", "6")];
    let Some(workdir) = folder(&files) else { return };
    workdir.run("run puzzle.toml -o r").exits(0).says("the cases are generated; --corpus takes stored ones");
}

#[test]
fn shards_and_rows_carry_their_assumptions_into_a_merge() {
    let Some(workdir) = folder(&[("sol.py", "print(2.0 * int(input()))"), ("brute.py", DOUBLE)]) else { return };
    for shard in 1..=2 {
        workdir.run(&format!("run sol.py --format n:1..9 -n 4 --shard {shard}/2 -o s{shard}")).exits(3);
    }
    workdir.run("merge s1 s2 -o whole").exits(3).says("Undecided: 4 disagreements in 4 cases").says("--compare");
    run(&workdir, "sol.py --format n:1..9 -n 4 --compare tokens", "fail", None);
    run(&workdir, "sol.py --format n:1..9 -n 4 --compare float:1e-9", "pass", None);
}

#[test]
fn a_checker_judges_without_a_reference_unless_it_needs_the_answer() {
    let read = "import sys\nn, out = [open(name).read().split() for name in sys.argv[1:3]]\n";
    let alone = format!("{read}sys.exit(sum(map(int, out)) != int(n[0]))");
    let with_answer = format!("{read}sys.exit(out != open(sys.argv[3]).read().split())");
    let files =
        [("sol.py", "n = int(input())\nprint(1, n - 1 + (n == 7))"), ("a/c.py", &alone), ("b/c.py", &with_answer)];
    let Some(workdir) = folder(&files) else { return };
    stress(&workdir, "sol.py --format n:1..6 --checker a/c.py", "pass", None);
    assert_eq!(stress(&workdir, "sol.py --format n:1..9 --checker a/c.py", "fail", None)["input"], "7\n");
    stress(&workdir, "sol.py --format n:1..6 --checker b/c.py", "undecided", Some("unchecked"));
}

#[test]
fn a_checker_is_tried_before_it_is_trusted() {
    let files = [("sol.py", "print(int(input()) + 1)"), ("word.py", "print('x')"), ("brute.py", DOUBLE)];
    let Some(workdir) = folder(&files) else { return };
    let with = |checker: &str, program: &str| {
        workdir
            .write("c.py", format!("import sys\nn, a, b = [open(name).read() for name in sys.argv[1:]]\n{checker}\n"));
        workdir.run(&format!("run {program} --reference brute.py --checker c.py --format n:4..9 -n 3 -o - -j 1"))
    };
    // CMS's order of arguments, and then testlib's.
    for output in ["b", "a"] {
        let scorer = format!("print(1.0 if {output}.split() == [str(2 * int(n))] else 0.0)");
        with(&scorer, "brute.py").exits(0);
        with(&scorer, "sol.py").exits(1).says("score 0 of 1");
    }
    with("pass", "sol.py").exits(2).says("accepts even an empty output and garbled text");
    with("print('OK' if int(a) == int(b) else 'WA')", "sol.py").exits(2).says("it printed \"WA\", yet exited with 0");
    with("sys.exit(int(a) != int(b))", "word.py").exits(1).says("ValueError");
    with("sys.exit(int(a) // 0)", "sol.py").exits(2).says("It was checking the expected answer itself");
}

#[test]
fn an_overflow_is_settled_with_wider_integers() {
    let program = |result: &str| {
        format!(
            "#include <stdio.h>\nint main() {{ int n; scanf(\"%d\", &n); int square = n * n; printf(\"%d\\n\", {result}); }}"
        )
    };
    let files = [("a/sol.c", &*program("square")), ("b/sol.c", &program("square & 1"))];
    let Some(workdir) = folder(&files).filter(|_| has_tools(&["gcc"])) else { return };
    let flags = "--format n:1..100000 -n 60 --no-reference";
    let json = stress(&workdir, &format!("a/sol.c {flags} -o a"), "fail", None);
    let n: i64 = json["input"].as_str().unwrap().trim().parse().unwrap();
    assert_eq!(json["expected"], (n * n).to_string());
    assert_eq!(stress(&workdir, &format!("b/sol.c {flags} -o b"), "pass", None)["warnings"][0]["line"], 2);
}

#[test]
fn with_no_known_bounds_slowness_is_only_forecast() {
    let sol = "input()\na = list(map(int, input().split()))\nprint(sum(x > y for x in a for y in a))";
    let Some(workdir) = folder(&[("sol.py", sol), ("1.in", "5\n3 2 5 1 7"), ("1.out", "10")]) else { return };
    let json = stress(&workdir, "sol.py --only TLE -n 30 --time-limit 1s", "undecided", Some("unknown_bounds"));
    assert!(json["forecast"].as_str().unwrap().contains(" near n = "), "{json}");
}

#[test]
fn a_tool_that_prints_its_refusal_or_swaps_its_files_gives_no_false_result() {
    if !has_tools(&["python3"]) {
        return;
    }
    let workdir = Workdir::new();
    workdir.write("1.in", "5\n");
    workdir.write("1.ans", "YES 2 3\n");
    workdir.script("zeros", "echo YES 0 0");
    let witness =
        |file: u8| format!("import sys\n_, a, b = open(sys.argv[{file}]).read().split()\nok = int(a) + int(b) == 5\n");
    workdir.write("prints.py", witness(2) + "print('OK' if ok else 'NO')");
    workdir.run("test ./zeros --checker prints.py").exits(2).says("it printed \"NO\", yet exited with 0");
    workdir.write("swaps.py", witness(3) + "sys.exit(not ok or open(sys.argv[2]).read(3) != 'YES')");
    workdir.run("test ./zeros --checker swaps.py").exits(2).says("INPUT OUTPUT ANSWER, in that order");
    workdir.script("talks", "echo 1; read reply; echo Wrong answer >&2");
    workdir.run("test ./zeros --interactor talks").exits(1).says("Wrong answer");
    workdir.script("says", "echo invalid");
    workdir.run("validate . 1.in --validator says").exits(1);
}

#[test]
fn a_search_for_one_verdict_is_undecided_if_every_case_gets_another() {
    let workdir = Workdir::new();
    workdir.script("broken", "exit 9");
    workdir.run("stress ./broken --format n:1..1000 --only TLE -n 5").exits(3).says("failed in another way first");
}

#[test]
fn a_statement_settles_only_what_it_says() {
    let workdir = Workdir::new();
    for (sentence, answer, output, status) in [
        ("Print each letter in any case.", "YES 0.5", "yes 0.500", 3),
        ("If there are several, print any of them.", "1", "-1", 3),
        ("Print any of them, or -1 if there is none.", "1", "-1", 1),
    ] {
        let samples = format!("```input\n2\n```\n\n```output\n{answer}\n```\n");
        workdir.write("statement.md", format!("## Input\n\nAn integer n.\n\n## Output\n\n{sentence}\n\n{samples}"));
        workdir.script("sol", &format!("echo '{output}'"));
        workdir.run("test ./sol").exits(status);
    }
}

#[test]
fn a_checker_that_complains_only_in_words_is_refused_though_it_crashes_on_garbled_text() {
    let start = "import sys\nn = int(open(sys.argv[1]).read())\na, b = map(int, open(sys.argv[2]).read().split())\n";
    let Some(workdir) = folder(&[("1.in", "7"), ("1.out", "3 4"), ("sol.py", "print(1, 1)")]) else { return };
    for (ending, status) in [
        ("print('ok' if a + b == n else 'bad sum')", 2),
        ("if a + b != n: print('sum differs', file=sys.stderr)", 2),
        ("print('sum', a + b, 'is fine' if a + b == n else 'is off'); sys.exit(a + b != n)", 1),
    ] {
        workdir.write("checker.py", format!("{start}{ending}\n"));
        workdir.run("test sol.py").exits(status);
    }
}

#[test]
fn a_reference_that_crashes_on_what_the_statement_allows_leaves_the_search_undecided() {
    let statement =
        "## Input\n\nOne integer n (1 ≤ n ≤ 20).\n\n## Output\n\nTwice n.\n\n```input\n2\n```\n\n```output\n4\n```";
    let brute = "n = int(input())\nprint([2 * i for i in range(15)][n])";
    let Some(workdir) = folder(&[("statement.md", statement), ("sol.py", DOUBLE), ("brute.py", brute)]) else { return };
    stress(&workdir, "sol.py -n 30", "undecided", Some("reference_failed"));
}

#[test]
fn what_init_guessed_stays_a_guess_until_it_is_edited() {
    let sol = "n = int(input())\nprint(2 * n if n != 5 else 0)";
    let samples = [("1.in", "3"), ("1.out", "6"), ("2.in", "8"), ("2.out", "16")];
    let Some(workdir) = folder(&[&[("sol.py", sol), ("brute.py", DOUBLE)], &samples[..]].concat()) else { return };
    workdir.run("init").exits(0);
    stress(&workdir, "sol.py -n 30", "undecided", Some("guessed_input"));
    workdir.run("test sol.py").exits(3).says("still the guess that init wrote");
    // With this sample, init would guess otherwise.
    workdir.shell("echo 1 > samples/9.in && echo 2 > samples/9.ans && echo 99 > big.in").exits(0);
    stress(&workdir, "sol.py -n 30", "undecided", Some("guessed_input"));
    workdir.run("test sol.py big.in").exits(2).says("still the guess that init wrote");
    workdir.shell("rm big.in").exits(0);
    workdir.write("puzzle.toml", workdir.read("puzzle.toml").replacen("..10", "..12", 1));
    stress(&workdir, "sol.py -n 30", "fail", None);

    workdir.write("checker.py", "");
    stress(&workdir, "sol.py -n 30", "undecided", Some("many_answers"));
}

#[test]
fn tests_beside_a_puzzle_file_count_and_must_agree_with_its_samples() {
    let sol = "n = int(input())\nprint(2 * n if n != 777 else 0)";
    let files =
        [("puzzle.toml", "input = 'n:1..10^9'"), ("samples/1.in", "3"), ("samples/1.ans", "6"), ("sol.py", sol)];
    let Some(workdir) = folder(&[&files[..], &[("1.in", "777"), ("1.out", "1554")]].concat()) else { return };
    assert_eq!(stress(&workdir, "sol.py -n 2", "fail", None)["input"], "777\n");
    workdir.write("1.in", "3\n");
    workdir.run("test sol.py").exits(2).says("have the same input and different answers");
}

#[test]
fn a_saved_answer_that_the_mended_reference_contradicts_fails_nobody() {
    let files = [("sol.py", DOUBLE), ("brute.py", DOUBLE), ("counterexample.in", "3"), ("counterexample.ans", "7")];
    let Some(workdir) = folder(&files) else { return };
    run(&workdir, "sol.py --format n:1..9 --corpus counterexample.in", "undecided", Some("stale_answer"));
}

#[test]
fn verify_holds_stored_answers_to_the_checker() {
    let checker = "import sys\na, b = map(int, open(sys.argv[2]).read().split())\nsys.exit(a + b != int(open(sys.argv[1]).read()))";
    let puzzle = "input = 'n:2..99'\nreference = 'r.py'\nchecker = 'c.py'";
    let Some(workdir) = folder(&[("puzzle.toml", puzzle), ("r.py", "print(1, int(input()) - 1)"), ("c.py", checker)])
    else {
        return;
    };
    for n in 4..12 {
        workdir.write(&format!("tests/{n}.in"), format!("{n}\n"));
        workdir.write(&format!("tests/{n}.ans"), format!("2 {}\n", n - 2));
    }
    workdir.run("verify . -o r").exits(0);
    workdir.write("tests/9.ans", "2 2\n");
    workdir.run("verify . -o r --force").exits(1).says("the stored answer of test 9 is wrong");
}

#[test]
fn outputs_that_a_checker_cannot_judge_alone_keep_a_search_from_passing() {
    let checker = "import sys\nn, got, answer = (open(name).read().split() for name in sys.argv[1:])\n\
                   sys.exit(got != (answer if got == ['-1'] else n))";
    let sol = "n = int(input())\nprint(n if n < 4 else -1)";
    let Some(workdir) = folder(&[("checker.py", checker), ("sol.py", sol)]) else { return };
    stress(&workdir, "sol.py --format n:1..3", "pass", None);
    stress(&workdir, "sol.py --format n:1..6", "undecided", Some("unchecked"));
}

#[test]
fn a_narrow_format_hides_no_wrong_answer_to_a_sample() {
    let sol = "n = int(input())\nprint(2 * n % 100)";
    let Some(workdir) = folder(&[("sol.py", sol), ("brute.py", DOUBLE), ("1.in", "70"), ("1.out", "140")]) else {
        return;
    };
    stress(&workdir, "sol.py --format n:1..3", "undecided", Some("rejected_sample"));
    workdir.write("sol.py", DOUBLE);
    stress(&workdir, "sol.py --format n:1..3", "pass", None);
}

#[test]
fn an_interactor_that_tells_only_the_program_is_understood() {
    let Some(workdir) = folder(&[("1.in", "2"), ("sol.py", "print('!', 1)")]) else { return };
    for (replies, status) in [("'OK', 'WA'", 1), ("1, -1", 1), ("'yes', 'no'", 0)] {
        let ending = format!("print(({replies})[int(input().split()[1]) != secret])");
        workdir.write("interactor.py", format!("import sys\nsecret = int(open(sys.argv[1]).read())\n{ending}\n"));
        workdir.run("test sol.py 1.in").exits(status);
    }
}

#[test]
fn init_does_not_hide_a_statement_that_is_saved_or_corrected_later() {
    let statement = |answer| {
        format!("## Input\n\nAn integer n.\n\n## Output\n\nTwice n.\n\n```input\n5\n```\n\n```output\n{answer}\n```")
    };
    let files = [("1.in", "3"), ("1.out", "6"), ("sol.py", "print(6)"), ("brute.py", DOUBLE)];
    let Some(workdir) = folder(&files) else { return };
    workdir.run("init").exits(0);
    workdir.run("stress brute.py").exits(0).says("every input of the guessed format");
    workdir.write("statement.md", statement(10));
    workdir.run("test sol.py").exits(1).says("fails 1 of 2 cases");
    workdir.write("puzzle.toml", workdir.read("puzzle.toml").replace("# EDIT", "# Checked"));
    workdir.run("test sol.py").says("statement.md is left out: to use its samples");

    let Some(workdir) = folder(&[("statement.md", &statement(1)), ("sol.py", DOUBLE)]) else { return };
    workdir.run("init").exits(0);
    workdir.write("statement.md", statement(10));
    workdir.run("test sol.py").exits(0);
    workdir.write("samples/1.ans", "11\n");
    workdir.run("test sol.py").exits(1).says("has another answer than");
}

#[test]
fn what_is_added_after_init_counts_until_the_puzzle_file_is_edited() {
    let statement = |most| {
        format!(
            "## Input\n\nOne integer n (1 ≤ n ≤ {most}).\n\n## Output\n\nTwice n.\n\n```input\n2\n```\n\n```output\n4\n```"
        )
    };
    let sol = "print(2 * int(input()) % 16)";
    let Some(workdir) = folder(&[("statement.md", &statement(9)), ("sol.py", sol)]) else { return };
    workdir.run("init").exits(0);
    workdir.write("brute.py", DOUBLE);
    workdir.write("gen.py", "print(1)");
    workdir.run("stress sol.py -o found").exits(1).says("gen.py is left out: to use it, add generator");
    workdir.shell("rm gen.py").exits(0);
    workdir.write("validator.py", "assert int(input()) < 8");
    workdir.run("stress sol.py -n 20").exits(0);
    workdir.shell("rm validator.py").exits(0);
    workdir.write("statement.md", statement(7));
    workdir.run("stress sol.py").exits(0).says("statement.md is newer than the format that init wrote");
    workdir.write("puzzle.toml", workdir.read("puzzle.toml") + "\n# Checked.\n");
    workdir.run("stress sol.py").exits(3).says("brute.py is left out: to use it, add reference");
}

#[test]
fn a_program_that_shares_the_mistake_of_an_earlier_reference_does_not_pass() {
    let wrong = "print(2 * abs(int(input())))";
    let files = [("1.in", "3"), ("1.out", "6"), ("sol.py", DOUBLE), ("brute.py", wrong)];
    let Some(workdir) = folder(&files) else { return };
    stress(&workdir, "sol.py --format n:-3..3", "fail", None);
    workdir.write("brute.py", DOUBLE);
    workdir.write("sol.py", wrong);
    workdir.run("test sol.py").exits(3).says("counterexample.in");
}

#[test]
fn one_problems_puzzle_file_leaves_the_rest_of_a_contest_alone() {
    let samples = [("a1.in", "3"), ("a1.out", "6"), ("b1.in", "3"), ("b1.out", "3")];
    let Some(workdir) = folder(&[&samples[..], &[("a.py", DOUBLE), ("b.py", "print(input())")]].concat()) else {
        return;
    };
    workdir.run("init a.py").exits(0);
    workdir.run("test b.py").exits(0).says("puzzle.toml is left out: it is for the problem a");
    workdir.write("b_old.py", "print(input())");
    workdir.run("test b_old.py").exits(2).says("it is for the problem a").says("it may be a.py's");
    workdir.run("test a.py").exits(0).says("b1.in is left out: the name is another problem's").says("passes 1 case");

    workdir.shell("mkdir -p tests/b && mv b1.* tests/b").exits(0);
    workdir.run("test a.py").exits(0).says("tests/b/b1.in is left out").says("passes 1 case");

    workdir.shell("echo 4 > edge.in && echo 9 > edge.out").exits(0);
    workdir.run("test a.py").says("edge.in is left out");
    workdir.shell("rm edge.* && echo 4 > a_edge.in && echo 9 > a_edge.out").exits(0);
    workdir.run("test a.py").says("a_edge.out is left out: it may be what a program wrote");
}

#[test]
fn what_we_wrote_under_a_mistake_fails_no_program_once_that_is_mended() {
    let files = [("1.in", "3"), ("1.out", "6"), ("sol.py", "print(2 * abs(int(input())))"), ("brute.py", DOUBLE)];
    let Some(workdir) = folder(&files) else { return };
    stress(&workdir, "sol.py --format n:-3..3", "fail", None);
    stress(&workdir, "sol.py --format n:1..3", "pass", None);
    workdir.run("test sol.py").exits(3).says("guessed format");

    let Some(workdir) = folder(&[("sol.py", DOUBLE), ("brute.py", "print(input())")]) else { return };
    workdir.run("gen sol.py --format n:1..9 -n 2 -o tests/").exits(0);
    workdir.run("test sol.py").exits(1);
    workdir.write("brute.py", DOUBLE);
    workdir.run("test sol.py").exits(3).says("the reference gives another answer");
}
