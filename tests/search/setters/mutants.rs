use super::puzzle;
use crate::common::{Row, Workdir, column, has_tools};

fn with_result<'a>(rows: &'a [Row], result: &str) -> Vec<&'a str> {
    rows.iter().filter(|row| row["result"] == result).map(|row| row["meaning"].as_str()).collect()
}

#[test]
fn survivors_get_inputs_that_catch_them_and_equivalent_mutants_do_not_fail_the_set() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("");
    let told = workdir.run("grade p.toml --corpus tests.csv --csv grades.csv --time 10s").exits(1);
    let told =
        told.says("- sum += value;\n  + sum = (int)(sum + value);").says("No case has n = 2,000; a = -1,000,000,000");
    told.says("10  sum = 0;").says("2 different answers in 3 cases; 2 of them have \"5\"");
    let rows = workdir.rows("grades.csv");
    assert!(column(&rows, "kind").iter().all(|&kind| kind == "mutant"));
    assert!(with_result(&rows, "missed").contains(&"`sum = 0;` becomes `;`"));
    assert!(with_result(&rows, "caught").contains(&"`sum += value;` becomes `;`"));
    assert!(with_result(&rows, "unexposed").contains(&"`if (sum < 0) {` becomes `if (sum <= 0) {`"));
    let missed = rows.iter().filter(|row| row["result"] == "missed");
    let added: String = missed.map(|row| format!("added,{},{}\n", row["input"], row["answer"])).collect();
    workdir.write("mended.csv", workdir.read("tests.csv") + &added);
    workdir.run("grade p.toml --corpus mended.csv --time 200ms --minimize -o few.csv").exits(0).says("may be right");
    assert!(workdir.rows("few.csv").len() <= 4);
}

#[test]
fn mutants_that_cannot_be_judged_are_no_pass() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("");
    // The build with mutants has more lines.
    workdir.write("right.c", workdir.read("right.c").replace("return 0;", "return __LINE__ > 20;"));
    workdir.run("grade p.toml --corpus tests.csv --time 200ms").exits(2).says("right.c failed on every case");
}

#[test]
fn each_language_has_mutants_that_run() {
    let programs = [
        ("python3", "a.py", "n = int(input())\nif n < 3:\n    n += 2\nprint(n)\n"),
        (
            "g++",
            "a.cpp",
            "#include <cstdio>\nint main() { int n; scanf(\"%d\", &n);\nif (n < 3) n += 2;\nprintf(\"%d\", n); }",
        ),
        (
            "javac",
            "A.java",
            "public class A { public static void main(String[] a) throws Exception {\nint n = System.in.read() - 48;\nif (n < 3) n += 2;\nSystem.out.println(n); } }",
        ),
        (
            "rustc",
            "a.rs",
            "fn main() { let mut n: i64 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();\nif n < 3 { n += 2; }\nprintln!(\"{n}\"); }",
        ),
    ];
    for (_, name, source) in programs.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        let workdir = Workdir::new();
        workdir.write("p.toml", format!("name = 'p'\nreference = '{name}'\ninput = 'n:1..5'"));
        workdir.write(name, source);
        workdir.write("tests.csv", "case,input,answer\n1,1,3\n2,5,5\n");
        let rows = workdir.run("grade p.toml --corpus tests.csv --time 60s --csv").exits(1).rows();
        let missed: Vec<_> = rows.iter().filter(|row| row["result"] == "missed").collect();
        assert_eq!(missed.len(), 1, "{rows:#?}");
        assert_eq!([&missed[0]["family"], &missed[0]["input"], &missed[0]["wrong_answer"]], ["boundary", "3", "5"]);
        assert!(with_result(&rows, "caught").len() >= 3, "{rows:#?}");
    }
}

#[test]
#[ignore = "slow"]
fn a_strong_set_catches_programs_that_it_never_saw_and_lacks_nothing() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("");
    workdir.run("gen p.toml --profile strong -n 12 -o strong/ --time 10s").exits(0).says("Made 12 cases");
    let reasons = column(&workdir.rows("strong/reasons.csv"), "reason").join("\n");
    assert!(["n = 1", "n = 2,000", "answers 0", "kills "].iter().all(|part| reasons.contains(part)), "{reasons}");
    let graded = workdir.run("grade p.toml --corpus strong --program narrow.c --program slow.c --mutants --time 200ms");
    assert!(!graded.exits(0).stdout.contains("No case "));
    workdir.run("gen p.toml --profile strong -n 12 -o strong/").exits(2).says("--force");
}

#[test]
#[ignore = "slow"]
fn appending_adds_only_what_the_tests_lack() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("wrong = ['narrow.c']");
    workdir.write("mine/7.in", "1\n5\n");
    workdir.run("gen p.toml --profile strong -n 20 -o mine --append --time 10s").exits(0).says("Added ");
    let (rows, files) = (workdir.rows("mine/reasons.csv"), workdir.list("mine"));
    assert!(rows.len() < 8 && rows[0]["case"] == "8" && rows.iter().all(|row| !row["reason"].contains("n = 1 ")));
    assert!(rows.iter().any(|row| row["reason"].contains("exposes narrow.c")));
    workdir.run("gen p.toml --profile strong -n 20 -o mine --append --time 3s").exits(0).says("lack nothing");
    assert_eq!((workdir.list("mine"), workdir.read("mine/7.in")), (files, "1\n5\n".to_owned()));
    workdir.run("gen p.toml -n 20 -o mine --append").exits(2).says("--profile strong");
}
