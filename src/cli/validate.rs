//! `validate`.

use std::path::PathBuf;

use super::arguments::{PuzzleName, Threads};
use super::program_flags::ToolFlags;
use super::puzzles::Registry;
use super::{Status, console};
use crate::Result;
use crate::batch::validate::{Findings, validate};
use crate::error::fail;
use crate::problem::{Settings, Source};
use crate::puzzle::{Assumption, Ruling};
use crate::text::count;

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz validate dice-yut corpus.csv
  puzzlefuzz validate tag-chess tests/ --strict";

/// List a corpus's invalid cases, wrong answers and duplicates; exits 1 on the first two
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// A case, a CSV corpus or a folder; - is standard input [default: a package's own tests]
    path: Option<PathBuf>,
    /// Also demand the exact judge layout, byte for byte
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten, next_help_heading = "The puzzle's programs")]
    tools: ToolFlags,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let settings = Settings {
        has_named_cases: args.path.is_some(),
        takes_all_tests: args.path.is_none(),
        ..Settings::new(&[], &args.tools.toolchain())
    };
    let problem = args.puzzle.open(registry, settings)?;
    let Some(path) = args.path.as_deref().or(problem.own_corpus()) else {
        fail!("{} has no tests of its own; give the <PATH> of a corpus after it", problem.name)
    };
    let Findings { cases, answers, unchecked, invalid, wrong, duplicates } =
        validate(&problem, path, args.strict, &|line| console::say(line))?;
    let finding = format!(
        "{}, {} checked: {invalid} invalid, {}, {}",
        count(cases, "case"),
        count(answers, "answer"),
        count(wrong, "wrong answer"),
        count(duplicates, "duplicate")
    );
    let lacks_rules = (problem.inputs.rules_source() == Source::Assumed).then_some(Assumption::UnknownBounds);
    let lacks_answers = (unchecked > 0).then_some(Assumption::Unchecked);
    let lacks_validator = problem.material.audit.lacks_validator.then_some(Assumption::LeftOut);
    let ruling = Ruling::new(invalid + wrong > 0, lacks_rules.into_iter().chain(lacks_answers).chain(lacks_validator));
    console::say(ruling.line(finding)).map(|()| ruling.into())
}
