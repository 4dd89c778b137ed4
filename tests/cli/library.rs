use std::process::ExitCode;

use puzzlefuzz::{Answer, Batch, Draw, Error, Puzzle, Result, Solver, command_line_with};

use crate::common::{Workdir, column};

/// Case K is the number K, and its answer twice that. Only numbers up to 5000 are valid.
struct Doubling;

struct Named(&'static str, fn(i64) -> i64);

impl Solver<i64> for Named {
    fn name(&self) -> &str {
        self.0
    }

    fn solve(&self, case: &i64) -> Result<Answer> {
        Ok((self.1)(*case).into())
    }
}

impl Puzzle for Doubling {
    type Case = i64;

    fn name(&self) -> &str {
        "doubling"
    }

    fn generate(&self, draw: &Draw<'_>) -> Result<i64> {
        Ok(draw.index as i64)
    }

    fn parse(&self, text: &str) -> Result<i64> {
        text.trim().parse().ok().filter(|&number| number <= 5000).ok_or_else(|| Error::invalid_case(1, 1, "too large"))
    }

    fn write(&self, case: &i64, out: &mut Vec<u8>) {
        out.extend(format!("{case}\n").bytes());
    }

    fn solvers(&self) -> Vec<Box<dyn Solver<i64>>> {
        vec![
            Box::new(Named("right", |number| 2 * number)),
            Box::new(Named("narrow", |number| (2 * number) % 256)),
            Box::new(Named("brittle", |number| if number % 3000 == 0 { panic!("oh no") } else { 2 * number })),
        ]
    }
}

fn command(workdir: &Workdir, arguments: &str) -> ExitCode {
    let folder = workdir.path("out").display().to_string();
    command_line_with(&Doubling, ["app"].into_iter().chain(arguments.split(' ')).chain(["-o", &folder]))
}

#[test]
fn a_batch_counts_wrong_answers_and_writes_a_report() {
    let workdir = Workdir::new();
    let summary = Batch::new(&Doubling).cases(130).run(workdir.path("r")).unwrap();
    assert_eq!((summary.cases(), summary.failures()), (130, 3));
    assert_eq!(column(&workdir.rows("r/summary.csv"), "WA"), ["0", "3", "0"]);
    assert!(Batch::new(&Doubling).run(workdir.path("r")).is_err());
}

#[test]
fn a_panic_is_an_error_with_its_case_and_all_rows_before_it_are_kept() {
    let workdir = Workdir::new();
    let error = Batch::new(&Doubling).cases(99_999).solver("brittle").threads(4).run(workdir.path("r")).unwrap_err();
    assert_eq!(error.to_string(), "case 3000: panicked: oh no");
    assert_eq!(workdir.rows("r/cases.csv").len(), 2999);
}

#[test]
fn check_reports_a_breach_as_a_failed_row() {
    let workdir = Workdir::new();
    assert_eq!(command(&workdir, "run -n 5001 --solver right --check --rows failures"), ExitCode::from(1));
    let rows = workdir.rows("out/cases.csv");
    assert_eq!([column(&rows, "case"), column(&rows, "verdict")], [["5001"], ["WA"]]);
    assert!(rows[0]["detail"].starts_with("invariant broken: the case is not valid"));
}

#[test]
fn stress_takes_a_puzzle_of_your_own() {
    let workdir = Workdir::new();
    assert_eq!(command(&workdir, "stress doubling --solver narrow"), ExitCode::from(1));
    assert_eq!([workdir.read("out/counterexample.in"), workdir.read("out/counterexample.ans")], ["128\n", "256\n"]);
}

#[test]
fn the_librarys_stress_returns_its_finding() {
    let stressed = puzzlefuzz::Stress::new(&Doubling).cases(1000).solver("narrow").unwrap();
    let found = stressed.counterexample.unwrap();
    assert_eq!((stressed.cases, found.verdict, &*found.input), (128, puzzlefuzz::Verdict::Wa, "128\n"));
    assert_eq!((found.expected, found.got), (Some(256.into()), Some(0.into())));
}

#[test]
fn the_librarys_grade_says_what_catches_each_program() {
    let workdir = Workdir::new();
    workdir.write("tests.csv", "case,input\none,1\ntwo,2\n");
    workdir.write("square", "#!/bin/sh\nread n; echo $((n * n + (n == 1)))\n");
    workdir.write("two", "#!/bin/sh\necho 2\n");
    workdir.shell("chmod +x square two").exits(0);
    let grade = puzzlefuzz::Grade::new(&Doubling).program(workdir.path("two")).program(workdir.path("square"));
    let [two, square] = grade.run(workdir.path("tests.csv")).unwrap().try_into().unwrap();
    assert_eq!((two.caught_by.as_deref(), square.caught_by), (Some("two"), None));
    assert_eq!(square.counterexample.unwrap().input, "3\n");
}

#[test]
fn a_replay_command_has_the_name_of_the_librarys_own_program() {
    let workdir = Workdir::new();
    assert_eq!(command(&workdir, "run -n 128 --solver narrow"), ExitCode::from(1));
    assert!(workdir.read("out/report.html").contains("app run doubling --profile default"));
}
