//! `suite`.

use std::path::PathBuf;

use super::arguments::{PuzzleName, Threads};
use super::ticker::{on_threads, ticker};
use super::{Status, console};
use crate::corpus::{Encoded, Label, Output, Writer};
use crate::error::fail;
use crate::mistakes::suite::{LeftOut, Survey};
use crate::text::{count, table};
use crate::{Draw, Puzzle, Result, interrupt};

/// Uniform cases: candidates like any other, and the yardstick of `--leave-out`.
const UNIFORM_CASES: u64 = 2000;

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz suite dice-yut -o data/strong/dice-yut.csv --force
  puzzlefuzz suite tag-chess --leave-out

`gen PUZZLE --profile strong` gives the built-in suite at once.";

/// Compute a built-in puzzle's strong suite from its modelled mistakes, in a minute or two
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// A .csv file, or a folder (DIR/) for .in and .ans pairs [default: CSV on standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print how each family of mistakes fares against a suite built without it, in place of the CSV
    #[arg(long)]
    leave_out: bool,
    /// Replace existing output
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
}

pub(super) fn perform(puzzle: &impl Puzzle, args: &Args) -> Result<Status> {
    let Some(catalogue) = puzzle.extras().mistakes() else {
        fail!("{} has no modelled mistakes; `grade --minimize` picks cases by its wrong programs", puzzle.name());
    };
    let output =
        Output { path: args.output.clone(), answer_extension: "ans".into(), force: args.force, is_share: false };
    let writer = (args.output.is_some() || !args.leave_out).then(|| Writer::create(&output)).transpose()?;
    interrupt::watch()?;
    let uniform = (1..=UNIFORM_CASES).map(|index| puzzle.generate(&Draw::new("uniform", 0, index)));
    let (uniform, samples) = (uniform.collect::<Result<_>>()?, puzzle.extras().samples());
    let bar = ticker("trying mistakes", Some(2 * catalogue.mistakes().len() as u64));
    let survey = on_threads(args.threads.get(), || Survey::take(catalogue, samples, uniform, &|| bar.inc(1)))?;
    drop(bar);
    if let Some(mut writer) = writer {
        let (suite, mut encoded) = (survey.suite(), Encoded::default());
        for (number, case) in (1..).zip(&suite) {
            let answer = i64::from(catalogue.right_answer(case)).into();
            writer.encoder(puzzle).encode(puzzle, &Label::Number(number), case, &answer, &mut encoded);
        }
        writer.write(&encoded)?;
        writer.finish()?;
        let (all, unexposed) = (catalogue.mistakes().len(), survey.unexposed());
        let (cases, exposed) = (count(suite.len() as u64, "case"), count((all - unexposed) as u64, "model"));
        console::note(format!("{cases} expose {exposed}; no input was found for the other {unexposed}."));
    }
    if args.leave_out {
        console::say(leave_out_table(on_threads(args.threads.get(), || Ok(survey.leave_out_each_family()))?))?;
    }
    Ok(Status::Fine)
}

fn leave_out_table(mut families: Vec<LeftOut>) -> String {
    let all = |of: fn(&LeftOut) -> &Vec<Option<usize>>| families.iter().flat_map(of).copied().collect();
    families.push(LeftOut {
        family: "all",
        suite: all(|family| &family.suite),
        uniform: all(|family| &family.uniform),
    });
    let figures = |mut firsts: Vec<Option<usize>>| {
        firsts.sort_unstable_by_key(|first| first.unwrap_or(usize::MAX));
        let within = |cases| firsts.iter().flatten().filter(|&&first| first <= cases).count().to_string();
        [within(20), within(100), firsts[firsts.len() / 2].map_or("-".to_owned(), |median| median.to_string())]
    };
    let rows = families.into_iter().map(|LeftOut { family, suite, uniform }| {
        [&[family.to_owned(), suite.len().to_string()][..], &figures(suite), &figures(uniform)].concat()
    });
    let headings = ["left out", "mistakes", "suite: in 20", "in 100", "median", "uniform: in 20", "in 100", "median"];
    table(&headings, 1..8, rows)
}
