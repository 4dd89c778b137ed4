//! `grade`.

mod sheet;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::sheet::{Entry, Sheet};
use super::arguments::{Caps, ProgramArgs, PuzzleName, Threads};
use super::ticker::{on_threads, ticker};
use super::{Status, console};
use crate::corpus::{self, Encoded, Output, Writer};
use crate::error::fail;
use crate::judge::{Contestant, Target, parse_time};
use crate::search::grade::{Catch, Grader};
use crate::search::{Referee, Subject};
use crate::text::count;
use crate::{Puzzle, Result, files, interrupt};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz grade dice-yut --corpus tests/
  puzzlefuzz grade tag-chess --corpus tests.csv --program wrong/ --csv grades.csv
  puzzlefuzz grade puzzle.toml --corpus tests/ --minimize -o fewer/";

/// Say which mistakes and wrong programs a test set catches, with an input for each miss; exits 1 on a miss
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// The test set: a case, a CSV corpus or a folder
    #[arg(long, value_name = "PATH")]
    corpus: PathBuf,
    /// Write a row for each mistake and program to FILE, or to standard output in place of the table
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Write a small subset of the cases that catches as much
    #[arg(long, requires = "output")]
    minimize: bool,
    /// Where the subset goes: a .csv file, or a folder (DIR/) for .in and .ans pairs
    #[arg(short, long, value_name = "PATH", requires = "minimize")]
    output: Option<PathBuf>,
    /// Replace existing output
    #[arg(long)]
    force: bool,
    /// How long to search for an input for each program that is missed
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "10s")]
    time: Duration,
    /// The seed of that search
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub caps: Caps,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    programs: ProgramArgs,
}

fn is_stdout(path: &Option<PathBuf>) -> bool {
    path.as_deref() == Some(Path::new("-"))
}

pub(super) fn perform<P: Puzzle>(puzzle: &P, args: &Args) -> Result<Status> {
    let targets = targets(puzzle, args)?;
    if args.csv.is_some() && args.csv == args.output {
        fail!("--csv and -o name the same place; give each its own");
    }
    let csv_file = args.csv.as_ref().filter(|_| !is_stdout(&args.csv));
    csv_file.map_or(Ok(()), |path| files::refuse_to_replace(path, args.force))?;
    let (items, note) = corpus::read_all(puzzle, &args.corpus)?;
    note.iter().for_each(console::note);
    interrupt::watch()?;
    let output =
        Output { path: args.output.clone(), answer_extension: "ans".into(), force: args.force, is_share: false };
    let writer = args.minimize.then(|| Writer::create(&output)).transpose()?;
    let (referee, jobs) = (Referee::new(puzzle, None)?, args.threads.get());
    let grader = on_threads(jobs, || Grader::new(&referee, items, jobs))?;
    if let [first, others @ ..] = &grader.wrong_answers()[..] {
        let (cases, label) = (count(others.len() as u64 + 1, "wrong answer"), &grader.items[*first].label);
        console::note(format!("warning: the test set holds {cases}, first in case {label}; `validate` lists them"));
    }
    let (sheet, subset) = on_threads(jobs, || grade(puzzle, &grader, &targets, args))?;
    match csv_file {
        _ if is_stdout(&args.csv) => console::emit(&sheet.csv())?,
        Some(path) => files::write_whole(path, &sheet.csv())?,
        None => {}
    }
    if is_stdout(&args.csv) || is_stdout(&args.output) {
        console::note(sheet.totals());
    } else {
        console::say(sheet.text(args.csv.is_some()))?;
    }
    if let Some(mut writer) = writer {
        let mut encoded = Encoded::default();
        for &at in &subset {
            let item = &grader.items[at];
            writer.encoder(puzzle).encode(puzzle, &item.label, &item.case, &grader.answers[at], &mut encoded);
        }
        writer.write(&encoded)?;
        writer.finish()?;
        console::note(format!("Kept {} of {}.", subset.len(), count(grader.items.len() as u64, "case")));
    }
    Ok(Status::wrong_if(sheet.has_miss() || !grader.wrong_answers().is_empty()))
}

/// The puzzle's own wrong programs and the user's, each with its name.
fn targets(puzzle: &impl Puzzle, args: &Args) -> Result<Vec<(String, Target)>> {
    let listed = puzzle.extras().wrong_programs().into_iter().map(|(name, path)| (name, Target::File(path)));
    let mut targets: Vec<_> = listed.collect();
    for given in args.programs.targets()? {
        if !targets.iter().any(|(_, target)| *target == given) {
            targets.push((given.name(), given));
        }
    }
    if targets.is_empty() && puzzle.extras().mistakes().is_none() {
        let or_list =
            if puzzle.extras().file().is_some() { ", or list them under `wrong` in the puzzle file" } else { "" };
        fail!("{} has nothing to catch: give wrong solutions with --program{or_list}", puzzle.name());
    }
    Ok(targets)
}

/// The grades, and the subset if one is wanted.
fn grade<'a, P: Puzzle>(
    puzzle: &'a P,
    grader: &'a Grader<'a, P>,
    targets: &[(String, Target)],
    args: &Args,
) -> Result<(Sheet<'a, P>, Vec<usize>)> {
    let mut sheet = Sheet { puzzle, items: &grader.items, entries: Vec::new() };
    let (mut caught_mistakes, mut caught_programs) = (Vec::new(), Vec::new());
    let bar = ticker("trying programs", Some(targets.len() as u64));
    for (name, target) in targets {
        let subject =
            Subject::Program(Box::new(Contestant::prepare(target, &args.programs.flags.options(), puzzle.limits())?));
        let catch = match subject.compile_error() {
            Some(words) => {
                bar.suspend(|| console::note(format!("CE: {name} does not compile:\n{}", words.trim_end())));
                Catch::Unbuilt
            }
            None => grader.program(&subject, args.seed, args.time)?,
        };
        if let (Catch::Caught(at, _), true) = (&catch, args.minimize) {
            caught_programs.push((subject, *at));
        }
        sheet.entries.push(Entry { name: name.clone(), mistake: None, catch });
        bar.inc(1);
    }
    drop(bar);
    let bar = ticker("trying mistakes", None);
    for (position, mistake, catch) in grader.mistakes()? {
        if let Catch::Caught(at, _) = catch {
            caught_mistakes.push((position, at));
        }
        sheet.entries.push(Entry { name: mistake.name.clone(), mistake: Some(mistake), catch });
    }
    bar.set_message("minimizing");
    let subset = if args.minimize { grader.minimize(&caught_mistakes, &caught_programs)? } else { Vec::new() };
    Ok((sheet, subset))
}
