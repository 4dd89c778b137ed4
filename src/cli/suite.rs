//! `suite`.

use std::path::PathBuf;

use super::Status;
use super::arguments::{PuzzleName, Threads};
use super::console::{self, ticker};
use super::puzzles::Registry;
use crate::corpus::{Encoded, Encoder, HEADER, Item, Label, Output, Writer};
use crate::error::fail;
use crate::files::Overwrite;
use crate::grade::suite::{LeftOut, Survey};
use crate::problem::Settings;
use crate::puzzle::Case;
use crate::text::{count, read_text, table};
use crate::{Draw, Result, interrupt};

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
    /// Replace what an earlier suite wrote there, unless it was edited
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub threads: Threads,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let problem = args.puzzle.open(registry, Settings::default())?;
    let Some(catalogue) = problem.mistakes() else {
        fail!("{} has no modelled mistakes; `grade --minimize` picks cases by its wrong programs", problem.name);
    };
    let overwrite = Overwrite::new("suite", args.force);
    let items = |cases: Vec<Case>| -> Vec<Item> {
        let answer = |case: &Case| Some(i64::from(catalogue.right_answer(case)).into());
        (1..)
            .zip(cases)
            .map(|(number, case)| Item { label: Label::Number(number), answer: answer(&case), case })
            .collect()
    };
    // The built-in suite is this command's output, wherever it was made.
    if let Some(path) = args.output.as_ref().filter(|path| path.is_file()) {
        let mut built_in = Encoded { rows: HEADER.to_vec(), ..Encoded::default() };
        for Item { label, case, answer } in items(catalogue.suite().to_vec()) {
            Encoder::rows(problem.cell_style()).encode(&label, &case, answer.as_ref(), &mut built_in);
        }
        let held = read_text(path, 2 * built_in.rows.len());
        if held.is_ok_and(|held| held.replace("\r\n", "\n").as_bytes() == built_in.rows) {
            overwrite.remember([path]);
        }
    }
    let output = Output { is_repeatable: true, ..Output::whole(args.output.clone(), overwrite) };
    let writer = (args.output.is_some() || !args.leave_out).then(|| Writer::create(&output)).transpose()?;
    interrupt::watch()?;
    let uniform =
        (1..=UNIFORM_CASES).map(|index| problem.generate(&Draw::new("uniform", 0, index))).collect::<Result<_>>()?;
    let samples = problem.material.samples.iter().map(|sample| problem.stored_case(sample)).collect::<Result<_>>()?;
    let bar = ticker("trying mistakes", Some(2 * catalogue.mistakes().len() as u64));
    let survey = Survey::take(catalogue, samples, uniform, &|| bar.inc(1))?;
    drop(bar);
    if let Some(writer) = writer {
        let suite = items(survey.suite());
        writer.write_all(problem.cell_style(), &suite)?;
        let (all, unexposed) = (catalogue.mistakes().len(), survey.unexposed());
        let (cases, exposed) = (count(suite.len() as u64, "case"), count((all - unexposed) as u64, "model"));
        console::note(format!("{cases} expose {exposed}; no input was found for the other {unexposed}."));
    }
    if args.leave_out {
        console::say(leave_out_table(survey.leave_out_each_family()?))?;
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
