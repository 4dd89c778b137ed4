//! `grade`.

mod gaps;
mod sheet;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::sheet::Sheet;
use super::Status;
use super::arguments::{Caps, ProgramArgs, PuzzleName, Threads};
use super::console::{self, ticker};
use super::puzzles::Registry;
use crate::corpus::{Output, Writer};
use crate::error::fail;
use crate::exec::parse_time;
use crate::files::Overwrite;
use crate::grade::{Budget, Catch, Entry, Grader, Subject, programs};
use crate::problem::{Problem, Settings, Submission};
use crate::puzzle::{Assumption, Ruling};
use crate::text::{count, excerpt};
use crate::{Result, interrupt};

/// How many cases that kill it are sought for each mutant, for `--minimize` to choose from.
const KILLS_TO_CHOOSE_FROM: usize = 8;

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz grade dice-yut --corpus tests/
  puzzlefuzz grade tag-chess --corpus tests.csv --program wrong/ --csv grades.csv
  puzzlefuzz grade puzzle.toml --corpus tests/ --mutants
  puzzlefuzz grade puzzle.toml --corpus tests/ --minimize -o fewer/";

/// Say which mistakes, mutants and wrong programs a test set catches, with an input for each miss; exits 1 on a miss
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// The test set: a case, a CSV corpus or a folder [default: a package's tests]
    #[arg(long, value_name = "PATH")]
    corpus: Option<PathBuf>,
    /// Make wrong programs from the right ones, and grade on those too [default: if there is nothing else to catch]
    #[arg(long)]
    mutants: bool,
    /// Write a row for each mistake and program to FILE, or to standard output in place of the table
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Write a small subset of the cases that catches as much
    #[arg(long, requires = "output")]
    minimize: bool,
    /// Where the subset goes: a .csv file, or a folder (DIR/) for .in and .ans pairs
    #[arg(short, long, value_name = "PATH", requires = "minimize")]
    output: Option<PathBuf>,
    /// Replace what an earlier grade wrote there, unless it was edited
    #[arg(long)]
    force: bool,
    /// How long to search for an input for each program that is missed, and for all surviving mutants
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "10s")]
    time: Duration,
    /// The seed of that search
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub caps: Caps,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    programs: ProgramArgs,
}

/// `--corpus`, or else the problem's own tests.
pub(super) fn test_set<'p>(problem: &'p Problem<'_>, corpus: Option<&'p Path>) -> Result<&'p Path> {
    match corpus.or(problem.own_corpus()) {
        Some(path) => Ok(path),
        None => fail!("{} has no tests of its own; give them with --corpus PATH", problem.name),
    }
}

fn is_stdout(path: &Option<PathBuf>) -> bool {
    path.as_deref() == Some(Path::new("-"))
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let options = args.programs.flags.options();
    let settings = Settings::for_judging(&args.caps.values, &options);
    let has_named_cases = args.corpus.is_some();
    let problem =
        args.puzzle.open(registry, Settings { has_named_cases, takes_all_tests: !has_named_cases, ..settings })?;
    let targets = programs::wrong(&problem, args.programs.targets()?);
    let wants_mutants = args.mutants || (targets.is_empty() && problem.mistakes().is_none());
    let corpus = test_set(&problem, args.corpus.as_deref())?;
    if args.csv.is_some() && args.csv == args.output {
        fail!("--csv and -o name the same place; give each its own");
    }
    let csv_file = args.csv.as_ref().filter(|_| !is_stdout(&args.csv));
    let overwrite = Overwrite::new("grade", args.force).reading([corpus]);
    csv_file.map_or(Ok(()), |path| overwrite.check(path))?;
    let (items, note) = problem.read_all(corpus)?;
    note.iter().for_each(console::note);
    interrupt::watch()?;
    let writer =
        args.minimize.then(|| Writer::create(&Output::whole(args.output.clone(), overwrite.clone()))).transpose()?;
    let grader = Grader::new(&problem, items)?;
    warn_of_wrong_answers(&grader);

    let budget = Budget { seed: args.seed, time: args.time };
    let bar = ticker("building mutants", None);
    let originals = if wants_mutants { programs::originals(&problem, &options, usize::MAX, None)? } else { Vec::new() };
    drop(bar);
    let too_long = if wants_mutants { programs::too_long_to_mutate(&problem) } else { None };
    match too_long {
        Some(cause) if originals.is_empty() => fail!("{cause}"),
        Some(cause) => console::note(format!("note: {cause}")),
        None => {}
    }
    if wants_mutants && originals.is_empty() {
        let cause =
            "mutants need a reference or an accepted solution in C, C++, Java, Python or Rust with something to change";
        if args.mutants {
            fail!("--mutants: {} has none: {cause}", problem.name);
        }
        let advice = "give wrong solutions with --program, or list them under `wrong` in a puzzle file";
        fail!("{} has nothing to catch, as {cause}; {advice}", problem.name);
    }
    let (mut entries, bar) = (Vec::new(), ticker("trying programs", Some(targets.len() as u64)));
    let apart = options.among(&Vec::from_iter(targets.iter().map(|program| program.target.clone())));
    for Submission { name, target, .. } in targets {
        let entry = grader.program(name, &target, &apart, budget)?;
        if let Catch::Unbuilt(words) = &entry.catch {
            bar.suspend(|| console::note(format!("CE: {} does not compile:\n{}", entry.name, words.trim_end())));
        }
        entries.push(entry);
        bar.inc(1);
    }
    drop(bar);
    let bar = ticker("trying mistakes", None);
    entries.extend(grader.mistakes()?);
    if wants_mutants {
        bar.set_message("trying mutants");
        let (mutants, notes) =
            grader.mutants(&originals, &options, budget, if args.minimize { KILLS_TO_CHOOSE_FROM } else { 1 })?;
        entries.extend(mutants);
        bar.suspend(|| notes.iter().for_each(console::note));
    }
    bar.set_message("looking for gaps");
    let gaps = gaps::describe(&problem, &grader.items, wants_mutants.then_some(&options))?;
    bar.set_message("minimizing");
    let subset = if args.minimize { grader.minimize(&entries)? } else { Vec::new() };
    drop(bar);
    problem.note_on_guess().into_iter().chain(grader.left_out.notes()).for_each(console::note);
    grader.evaluator.silence().inspect(|silence| console::note(format!("warning: {silence}")));

    let sheet = Sheet { problem: &problem, items: &grader.items, entries, gaps };
    match csv_file {
        _ if is_stdout(&args.csv) => console::emit(&sheet.csv())?,
        Some(path) => overwrite.write(path, &sheet.csv())?,
        None => {}
    }
    let is_stdout_taken = is_stdout(&args.csv) || is_stdout(&args.output);
    if is_stdout_taken {
        sheet.gaps.iter().for_each(console::note);
        console::note(sheet.totals());
    } else {
        console::say(sheet.text(args.csv.is_some()))?;
    }
    if let Some(writer) = writer {
        writer.write_all(problem.cell_style(), subset.iter().map(|&at| &grader.items[at]))?;
        console::note(format!("Kept {} of {}.", subset.len(), count(grader.items.len() as u64, "case")));
    }
    let ruling = ruling(&sheet, &grader);
    let finding = match (sheet.misses_held_against().count() as u64, grader.corrected.len() as u64) {
        (0, 0) => "the tests miss nothing".to_owned(),
        (0, wrong) => format!("the tests hold {}", count(wrong, "wrong answer")),
        (missed, _) if sheet.misses_held_against().any(|entry| matches!(entry.catch, Catch::Unexposed)) => {
            format!("the tests pass {} given as wrong", count(missed, "solution"))
        }
        (missed, _) => format!("the tests miss {}", count(missed, "wrong solution")),
    };
    if is_stdout_taken {
        console::note(ruling.line(finding));
    } else {
        console::say(ruling.line(finding))?;
    }
    Ok(ruling.into())
}

fn ruling(sheet: &Sheet<'_>, grader: &Grader<'_>) -> Ruling {
    let inputs = &sheet.problem.inputs;
    // A mutant is known to be wrong only by an input that is known to be valid.
    let exposes_by_guess = !inputs.validity(inputs.author_of_profiles()).is_known();
    let is_assumed = |entry: &&Entry<'_>| exposes_by_guess && matches!(entry.subject, Subject::Mutant { .. });
    let (assumed, certain): (Vec<_>, Vec<_>) = sheet.misses_held_against().partition(is_assumed);
    let catches = sheet.entries.iter().filter(|entry| entry.is_caught());
    let open = catches.filter_map(|entry| entry.witness()?.outcome.assumption);
    let guessed = (!assumed.is_empty()).then_some(Assumption::GuessedInput);
    let silent = grader.evaluator.silence().map(|_| Assumption::NothingPrinted);
    Ruling::new(!certain.is_empty() || !grader.corrected.is_empty(), open.chain(guessed).chain(silent))
}

fn warn_of_wrong_answers(grader: &Grader<'_>) {
    let Some((first, stored)) = grader.corrected.first() else { return };
    let (answers, item) = (count(grader.corrected.len() as u64, "wrong answer"), &grader.items[*first]);
    let [stored, right] =
        [Some(stored), item.answer.as_ref()].map(|answer| answer.map(|answer| excerpt(answer.to_string())));
    console::note(format!(
        "warning: the test set holds {answers}, first in case {}: it has {} where {} is right; `validate` lists them",
        item.label,
        stored.unwrap_or_default(),
        right.unwrap_or_default()
    ));
}
