//! Arguments that several commands share.

use std::path::PathBuf;

use super::program_flags::ProgramFlags;
use crate::Result;
use crate::exec::Target;
use crate::report::plan::{Selection, Shard};
use crate::threads::cores;

#[derive(clap::Args)]
pub(super) struct PuzzleName {
    /// dice-yut, tag-chess, or the path of a puzzle file
    #[arg(value_name = "PUZZLE")]
    pub name: String,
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
    /// The seed of the generated cases
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How cases are generated; `list` shows the profiles
    #[arg(long, value_name = "P")]
    profile: Option<String>,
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
    pub fn selection(&self) -> Selection {
        let Self { count, seed, all, shard, .. } = *self;
        Selection {
            count,
            seed,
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
    /// A solution (C, C++, Python, Java, JavaScript, Rust or an executable) or a folder of them; may be repeated
    #[arg(long, value_name = "FILE")]
    program: Vec<PathBuf>,
    /// Any other command that reads a case from standard input; may be repeated
    #[arg(long, value_name = "COMMAND")]
    cmd: Vec<String>,
    #[command(flatten)]
    pub flags: ProgramFlags,
}

impl ProgramArgs {
    /// Each program once, in the order given.
    pub fn targets(&self) -> Result<Vec<Target>> {
        let files = self.program.iter().map(|path| Target::find(path)).collect::<Result<Vec<_>>>()?;
        Ok(without_repeats(files.into_iter().flatten().chain(self.cmd.iter().cloned().map(Target::Command))))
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
