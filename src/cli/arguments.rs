//! Arguments that several commands share.

use std::path::PathBuf;

use super::program_flags::ProgramFlags;
use super::puzzles::Registry;
use crate::Result;
use crate::batch::helpers::take_helpers;
use crate::exec::Target;
use crate::problem::{Objective, Parts, Problem, Settings, is_program};
use crate::report::plan::{Rows, Seeds, Selection, Shard};
use crate::threads::cores;

#[derive(clap::Args)]
pub(super) struct PuzzleName {
    /// A solution with its files beside it, a folder, a puzzle file, a package, dice-yut or tag-chess
    #[arg(value_name = "PUZZLE", default_value = ".", hide_default_value = true, required_unless_present = "parts")]
    pub name: String,
    #[command(flatten)]
    pub parts: PartFlags,
}

impl PuzzleName {
    pub fn open<'a>(&self, registry: Registry<'a>, settings: Settings) -> Result<Problem<'a>> {
        registry.find(&self.name, &Settings { parts: self.parts.get(), ..settings })
    }

    /// The words that name the same problem to another command.
    pub fn to_arguments(&self) -> Vec<String> {
        let name = if self.name.starts_with('-') { format!("./{}", self.name) } else { self.name.clone() };
        [vec![name], self.parts.get().to_arguments()].concat()
    }
}

const PARTS: &str = "Parts of the problem, in place of those found";

#[derive(clap::Args)]
#[group(id = "parts")]
pub(super) struct PartFlags {
    /// A right solution, however slow
    #[arg(long, value_name = "FILE", help_heading = PARTS)]
    pub reference: Option<PathBuf>,
    /// A program that prints a case for a seed, or a command such as 'gen.cpp 10 {seed}'; may be repeated
    #[arg(long, value_name = "FILE", help_heading = PARTS)]
    pub generator: Vec<String>,
    /// What an input looks like, with ; between its lines, as in 'n:1..9; a:-9..9 * n'
    #[arg(long, value_name = "TEXT", help_heading = PARTS, allow_hyphen_values = true)]
    format: Option<String>,
    /// The problem's statement: a saved page, Markdown, LaTeX or pasted text
    #[arg(long, value_name = "FILE", help_heading = PARTS)]
    statement: Option<PathBuf>,
    /// A folder of inputs with trusted answers, or one input
    #[arg(long, value_name = "PATH", help_heading = PARTS)]
    samples: Option<PathBuf>,
    /// A program that rejects invalid inputs
    #[arg(long, value_name = "FILE", help_heading = PARTS)]
    validator: Option<PathBuf>,
    /// How outputs are compared: tokens, exact, nocase, unordered or float:1e-6
    #[arg(long, value_name = "HOW", help_heading = PARTS, conflicts_with = "checker")]
    compare: Option<String>,
    /// A program that judges outputs, where many are right
    #[arg(long, value_name = "FILE", help_heading = PARTS)]
    checker: Option<PathBuf>,
    /// A program that talks to the solution
    #[arg(long, value_name = "FILE", help_heading = PARTS)]
    interactor: Option<PathBuf>,
    /// For a problem with no right answer: whether a high score is better or a low one
    #[arg(long, value_name = "max|min", help_heading = PARTS)]
    objective: Option<Objective>,
    /// A program that gets an input and an output, and prints the score
    #[arg(long, value_name = "FILE", help_heading = PARTS, conflicts_with_all = ["checker", "compare"])]
    scorer: Option<PathBuf>,
    /// A program that starts the solution and prints the score, or a command with {command} and {seed}
    #[arg(long, value_name = "FILE", help_heading = PARTS, conflicts_with_all = ["checker", "compare", "interactor"])]
    tester: Option<String>,
}

impl PartFlags {
    pub fn get(&self) -> Parts {
        Parts {
            reference: self.reference.clone(),
            generator: self.generator.clone(),
            checker: self.checker.clone(),
            validator: self.validator.clone(),
            interactor: self.interactor.clone(),
            compare: self.compare.clone(),
            format: self.format.clone(),
            samples: self.samples.clone(),
            statement: self.statement.clone(),
            objective: self.objective,
            scorer: self.scorer.clone(),
            tester: self.tester.clone(),
        }
    }

    /// PUZZLE, where it may be left out. Parts alone are those of the current folder's problem.
    pub fn puzzle(&self, given: Option<String>) -> Option<String> {
        given.or_else(|| (!self.get().is_empty()).then(|| ".".to_owned()))
    }
}

#[derive(clap::Args)]
pub(super) struct Caps {
    /// Cap a variable of a puzzle file, as in n=8; may be repeated
    #[arg(long = "max", id = "max", value_name = "NAME=VALUE", value_parser = parse_cap)]
    pub values: Vec<(String, i64)>,
}

#[derive(clap::Args)]
pub(super) struct Threads {
    /// How many cases to work on at once [default: the number of cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Threads {
    pub fn get(&self) -> usize {
        self.jobs.map_or_else(cores, usize::from)
    }
}

/// Which cases `gen` and `run` work on.
#[derive(clap::Args)]
pub(super) struct CaseArgs {
    /// How many cases to generate, such as 500, 10_000 or 1e6
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
    count: Option<u64>,
    /// The seed of the generated cases [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How cases are generated; `list` shows the profiles
    #[arg(long, value_name = "P")]
    profile: Option<String>,
    /// One case for each of these seeds, which the generator gets as they are, such as 0..99
    #[arg(long, value_name = "FIRST..LAST", conflicts_with_all = ["count", "seed", "profile", "all", "max"])]
    seeds: Option<Seeds>,
    /// Every valid input, in order
    #[arg(long, conflicts_with_all = ["count", "seed", "profile"])]
    all: bool,
    /// Only this case, as the `case` column names it
    #[arg(long, value_name = "CASE", conflicts_with_all = ["count", "shard"])]
    case: Option<String>,
    /// Only share K of N, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    pub caps: Caps,
}

impl CaseArgs {
    /// Whether any flag asks for generated cases.
    pub fn asks_to_generate(&self) -> bool {
        self.all
            || self.count.is_some()
            || self.seed.is_some()
            || self.seeds.is_some()
            || self.profile.is_some()
            || !self.caps.values.is_empty()
    }

    pub fn selection(&self) -> Selection {
        let Self { count, seed, seeds, all, shard, .. } = *self;
        Selection {
            count,
            seed: seed.unwrap_or(0),
            seeds,
            all,
            shard,
            profile: self.profile.clone(),
            case: self.case.clone(),
            ..Selection::default()
        }
    }
}

/// The programs that `run` and `grade` judge.
#[derive(clap::Args)]
#[command(next_help_heading = "Programs")]
pub(super) struct ProgramArgs {
    /// A source file, an executable or a folder of them; may be repeated
    #[arg(long, value_name = "FILE")]
    pub program: Vec<PathBuf>,
    /// Any other command that reads a case from standard input; may be repeated
    #[arg(long, value_name = "COMMAND")]
    cmd: Vec<String>,
    #[command(flatten)]
    pub flags: ProgramFlags,
}

impl ProgramArgs {
    /// Each program once, in the order given, without the modules that they import.
    pub fn targets(&self) -> Result<Vec<Target>> {
        let mut unusable = Vec::new();
        let found = self.program.iter().map(|path| Target::find(path, &mut unusable)).collect::<Result<Vec<_>>>()?;
        let mut files = Vec::from_iter(found.iter().flatten().filter_map(Target::path).map(PathBuf::from));
        let note = |left_out: Vec<PathBuf>, why: &str| {
            crate::corpus::left_out(&left_out, why)
                .into_iter()
                .for_each(|note| super::console::note(format!("note: {note}")));
        };
        note(unusable, "only source in a known language and executables are solutions");
        // A shell's * gives the files beside the solutions too.
        if files.iter().filter(|file| is_program(file)).count() > 1 {
            let is_other_file = |file: &mut PathBuf| !is_program(file) && !crate::exec::is_executable(file);
            note(files.extract_if(.., is_other_file).collect(), "only source and executables are solutions");
        }
        note(take_helpers(&mut files), "a module that a solution imports is no solution");
        Ok(without_repeats(files.into_iter().map(Target::File).chain(self.cmd.iter().cloned().map(Target::Command))))
    }
}

pub(super) fn without_repeats<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

pub(super) fn parse_rows(name: String) -> Rows {
    match name.as_str() {
        "failures" => Rows::Failures,
        "none" => Rows::None,
        _ => Rows::All,
    }
}

/// Reads a count of at least 1, also as `10_000` or `1e6`.
pub(super) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let digits = text.replace('_', "");
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((&digits, "0"));
    let count = || mantissa.parse::<u64>().ok()?.checked_mul(10_u64.checked_pow(exponent.parse().ok()?)?);
    count().filter(|&count| count > 0).ok_or("give a whole number of at least 1")
}

fn parse_cap(text: &str) -> Result<(String, i64), &'static str> {
    let cap = text.split_once('=').and_then(|(name, value)| {
        let value = value.trim();
        Some((name.trim().to_owned(), value.parse().ok().or_else(|| parse_count(value).ok()?.try_into().ok())?))
    });
    cap.ok_or("write a variable's name and a whole number, as in n=8")
}
