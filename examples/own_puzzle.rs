//! A puzzle and its solvers in Rust: the largest sum of a non-empty run of numbers.
//!
//! With no arguments this runs a batch, then shrinks a case that `hasty` gets wrong. With arguments it
//! is the whole `puzzlefuzz` command, with this puzzle added:
//!
//! ```text
//! cargo run --example own_puzzle
//! cargo run --example own_puzzle -- stress best-run my.cpp
//! ```

use std::process::ExitCode;

use puzzlefuzz::{Answer, Attempt, Batch, Draw, Format, Input, Profile, Puzzle, Result, Solver};

struct BestRun(Format);

impl Puzzle for BestRun {
    type Case = Input;

    fn name(&self) -> &str {
        "best-run"
    }

    fn profiles(&self) -> &[Profile] {
        Format::PROFILES
    }

    fn generate(&self, draw: &Draw<'_>) -> Result<Input> {
        self.0.generate(draw)
    }

    fn parse(&self, text: &str) -> Result<Input> {
        self.0.parse(text)
    }

    fn write(&self, case: &Input, out: &mut Vec<u8>) {
        out.extend_from_slice(case.as_str().as_bytes());
    }

    fn shrink(&self, case: Input, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Input {
        self.0.shrink(case, attempt)
    }

    fn solvers(&self) -> Vec<Box<dyn Solver<Input> + '_>> {
        vec![Box::new(EVERY_RUN), Box::new(HASTY)]
    }
}

struct Method(&'static str, fn(&[i64]) -> i64);

impl Solver<Input> for Method {
    fn name(&self) -> &str {
        self.0
    }

    fn solve(&self, case: &Input) -> Result<Answer> {
        Ok(self.1(&case.integers().skip(1).collect::<Vec<_>>()).into())
    }
}

const EVERY_RUN: Method = Method("every-run", |numbers| {
    let runs = (1..=numbers.len()).flat_map(|length| numbers.windows(length));
    runs.map(|run| run.iter().sum()).max().unwrap_or(0)
});

/// Starts afresh at every negative number, even one that is worth crossing.
const HASTY: Method = Method("hasty", |numbers| {
    let runs = numbers.chunk_by(|&before, &after| before >= 0 && after >= 0);
    runs.map(|run| run.iter().sum()).max().unwrap_or(0)
});

fn main() -> Result<ExitCode> {
    let puzzle = BestRun(Format::new("n:1..100\na:-1000..1000 * n")?);
    if std::env::args_os().len() > 1 {
        return Ok(puzzlefuzz::command_line_with(&puzzle, std::env::args_os()));
    }

    let summary = Batch::new(&puzzle).cases(200).replace(true).run("reports/best-run")?;
    println!("{summary}");

    let fails = |case: &Input| HASTY.solve(case) != EVERY_RUN.solve(case);
    for index in 1..=summary.cases() {
        let case = puzzle.generate(&Draw::new("mixed", 0, index))?;
        if fails(&case) {
            let shrunk =
                puzzle.shrink(case, &mut |case| if fails(case) { Attempt::StillFails } else { Attempt::Passes });
            println!("hasty fails on case {index}, which shrinks to:\n{shrunk}");
            break;
        }
    }
    Ok(ExitCode::SUCCESS)
}
