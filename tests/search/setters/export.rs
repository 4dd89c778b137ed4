use std::process::{Command, Stdio};

use puzzlefuzz::{Draw, Format, Rng};

use super::puzzle;
use super::verify::HARD;
use crate::common::{Workdir, has_tools};

/// Between them, every construct of the language.
const FORMATS: [&str; 2] = [
    "t:1..3
sum n <= 14
repeat t:
    distinct a; sorted b
    n:2..6 k:0..n x:-1.0..1.0 digits 0..3 op:add|addall|del
    a:-9..9 * n
    b:1..9 * n
    tree u v on n: u v
    for i in 1..k: c:i..9
    m:n-1..8
    graph p q on n edges m connected acyclic: p q
repeat 2:
    one of:
        'A' y:0.00..1.00
        'B' h:00..23 ~ ':' ~ z:00..59
distinct (e s)
repeat 3: e:1..2 s:[ab]{1..2}
w:[a-z]{1..3} * 0..3
name:/[A-Z][a-z]{0,2}( [A-Z]é?){0,2}/ ~ ',' ~ (d:-9..9 * 2 sep ',')
repeat 1..3: r:1..9
0",
    "n:2..6 p:2..99 =n*(n-1)/2
where n % 2 == 0 and prime(p) or gcd(n, p) == 3
a:0..9 * n
where sum(a) % 2 == 0 and count(a, 0) <= 1 and max(a) - min(a) > 1
where a[i] != a[i-1] for i in 2..n
b:0..9 * n
where permutation(a, b)
unit:week|month|a_long_long_while
if unit == \"week\": day:1..7
else: day:8..sum(a)+8
s:[()[\\]]{2..6}
where balanced(s)
w:[ab]{1..9} * 2
v:[ab]{1..9}
where v in w and v != \"abababab\"
once S E in row
repeat 3: row:[.#SE]{3}
where reachable(row, '#', 'S', 'E')
graph x y on n edges n reachable: x y",
];

#[test]
#[ignore = "slow"]
fn the_exported_validator_agrees_with_our_reader_on_generated_and_damaged_cases() {
    if !has_tools(&["gcc", "g++"]) {
        return;
    }
    for description in FORMATS {
        let workdir = Workdir::new();
        workdir.write("p.toml", format!("name = 'p'\nreference = 'zero.c'\ninput = '''\n{description}\n'''"));
        workdir.write("zero.c", "#include <stdio.h>\nint main(void) { puts(\"0\"); }");
        workdir.shell("puzzlefuzz gen p.toml -n 2 -o t.csv && puzzlefuzz export p.toml --corpus t.csv -o p").exits(0);
        workdir.shell("g++ -o validator p/input_validators/format.cpp").exits(0);
        let (format, mut counts) = (Format::new(description).unwrap(), [0; 2]);
        for index in 0..600 {
            let mut text =
                Vec::from_iter(format.generate(&Draw::new("mixed", 0, 1 + index / 20)).unwrap().as_str().chars());
            let mut rng: Rng = Draw::new("damage", 0, index).rng();
            let [at, other] = [(); 2].map(|()| rng.between(0, text.len() as i64 - 1) as usize);
            match index % 20 {
                0 => {}
                1..4 => _ = text.remove(at),
                4..7 => text.insert(at, text[other]),
                _ if text[at].is_ascii_digit() => text[at] = char::from(b'0' + rng.between(0, 9) as u8),
                _ => text[at] = text[other],
            }
            let text = String::from_iter(text);
            workdir.write("case", &text);
            let mut validator = Command::new(workdir.path("validator"));
            let status =
                validator.stdin(std::fs::File::open(workdir.path("case")).unwrap()).stderr(Stdio::null()).status();
            let is_valid = format.parse(&text).is_ok_and(|read| read.as_str() == text);
            assert_eq!(status.unwrap().code(), Some(if is_valid { 42 } else { 43 }), "{text}{:?}", format.parse(&text));
            counts[usize::from(is_valid)] += 1;
        }
        assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
    }
}

#[test]
fn a_package_files_each_solution_by_its_verdict() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("compare = 'float:1e-6'\nwrong = ['narrow.c', 'slow.c']");
    workdir.run("export p.toml --corpus tests.csv -o weak.zip").exits(0).says("narrow.c is left out");
    workdir.write("tests.csv", workdir.read("tests.csv") + HARD);
    workdir.run("export p.toml --corpus tests.csv -o runs").exits(0).says("4 tests, 3 solutions");
    for (folder, program) in [("accepted", "right.c"), ("wrong_answer", "narrow.c"), ("time_limit_exceeded", "slow.c")]
    {
        assert_eq!(workdir.list(&format!("runs/submissions/{folder}")), [program]);
    }
    assert!(
        workdir.read("runs/problem.yaml").contains("validator_flags: case_sensitive float_absolute_tolerance 1e-6")
    );
    assert_eq!(workdir.read("runs/data/secret/big.ans"), "3000000000\n");
    workdir.run("export p.toml --corpus tests.csv -o runs").exits(2).says("--force");
    workdir.run("export p.toml --corpus tests.csv -o . --force").exits(2).says("would be overwritten");
    workdir.write("tests.csv", "case,input,answer\noff,1 9,8\n");
    workdir.run("export p.toml --corpus tests.csv -o other").exits(1).says("Nothing was written");
    assert!(!workdir.path("other").exists());
}

#[test]
fn exporting_again_keeps_what_the_user_added() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("");
    workdir.run("export p.toml --corpus tests.csv -o runs").exits(0);
    let added = ["problem_statement/problem.en.tex", "problem_statement/figure.png", "data/secret/own.in", ".git/HEAD"];
    added.iter().for_each(|name| workdir.write(&format!("runs/{name}"), "mine"));
    workdir.write("tests.csv", workdir.read("tests.csv").replace("three", "other"));
    workdir.run("export p.toml --corpus tests.csv -o runs --force").exits(0).says("Your statement was kept");
    assert!(added.iter().all(|name| workdir.read(&format!("runs/{name}")) == "mine"));
    assert_eq!(workdir.list("runs/data/secret"), ["other.ans", "other.in", "own.in", "two.ans", "two.in"]);
    workdir.run("export p.toml --corpus runs/data/sample -o runs --force").exits(2).says("is read here");
}

#[test]
fn an_exported_solution_has_its_headers_and_needs_no_named_files() {
    if !has_tools(&["gcc"]) {
        return;
    }
    let workdir = puzzle("input_file = 'a.in'\noutput_file = 'a.out'\n[expect]\n'own/files.c' = 'AC'");
    workdir.write("own/lib/open.h", "#include \"names.h\"\n");
    workdir.write("own/lib/names.h", "typedef int count;\n");
    let opening = "count n; freopen(\"a.in\", \"r\", stdin); freopen(\"a.out\", \"w\", stdout);";
    workdir.write("own/files.c", format!("#include \"lib/open.h\"\n{}", super::RIGHT.replace("int n;", opening)));
    workdir.run("export p.toml --corpus tests.csv -o runs").exits(0).says("2 solutions");
    workdir
        .shell("gcc -o built $(find runs/submissions/accepted/files -name '*.c') && echo 1 5 | ./built")
        .prints("5\n");
}

#[test]
fn an_exported_checker_gives_the_verdicts_that_we_gave() {
    if !has_tools(&["gcc"]) {
        return;
    }
    for (right, wrong) in [("points 100 all\", 7", "points 0 none\", 7"), ("ok\", 0", "partially correct (0)\", 0")] {
        let workdir = puzzle("checker = 'check.c'");
        let checker = format!(
            "#include <stdio.h>\nint quit(char *words, int status) {{ fputs(words, stderr); return status; }}\n\
             int main(int c, char **v) {{ long a = -1, b; fscanf(fopen(v[2], \"r\"), \"%ld\", &a);\n\
             fscanf(fopen(v[3], \"r\"), \"%ld\", &b); return a == b ? quit(\"{right}) : quit(\"{wrong}); }}\n"
        );
        workdir.write("check.c", checker);
        workdir.run("export p.toml --corpus tests.csv -o runs").exits(0);
        let run = "c=runs/output_validators/checker; t=runs/data/secret/two; $c/build; mkdir f
                   for output in 5 6; do echo $output | $c/run $t.in $t.ans f/ && : || echo $?; done";
        workdir.shell(run).prints("42\n43\n");
    }
}
