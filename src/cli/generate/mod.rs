//! `gen`.

mod strong;

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Status;
use super::arguments::{CaseArgs, PuzzleName, Threads};
use super::console::Progress;
use super::program_flags::ToolFlags;
use super::puzzles::Registry;
use crate::batch::cases::Cases;
use crate::batch::generate::generate;
use crate::corpus::{Output, Writer};
use crate::error::fail;
use crate::exec::parse_time;
use crate::files::Overwrite;
use crate::problem::{GroupBounds, Problem, Settings};
use crate::report::plan::Selection;
use crate::{Result, interrupt};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz gen dice-yut -n 5
  puzzlefuzz gen tag-chess -n 1000 --profile deep --seed 7 -o boards.csv
  puzzlefuzz gen tag-chess -n 50 --profile strong -o tests/ --answer-ext out
  puzzlefuzz gen puzzle.toml -n 30 --profile strong -o tests/ --append
  puzzlefuzz gen dice-yut --all --shard 1/4 -o part1.csv";

/// Generate a corpus of valid cases with their answers
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("which").required(true).multiple(true).args(["count", "seeds", "all", "case"]))]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    #[command(flatten)]
    pub cases: CaseArgs,
    /// Skip a case that repeats an earlier one, and go on until there are N
    #[arg(long, conflicts_with_all = ["shard", "case", "seeds"])]
    unique: bool,
    /// A .csv file, or a folder (DIR/) for .in and .ans pairs [default: CSV on standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Keep to the bounds of this group of the puzzle file [default: the group whose folder -o names]
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// The extension of answer files in a folder
    #[arg(long, value_name = "EXT", default_value = "ans", value_parser = parse_extension)]
    answer_ext: String,
    /// Replace what an earlier gen wrote there, unless it was edited
    #[arg(long)]
    force: bool,
    /// With --profile strong: add to the folder only what its tests lack, up to N cases
    #[arg(long, requires_all = ["output", "count"], conflicts_with = "force")]
    append: bool,
    /// With --profile strong: about how long to look for the best cases [default: 90s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten, next_help_heading = "The puzzle's programs")]
    tools: ToolFlags,
}

impl Args {
    fn asks_for_strong(&self) -> bool {
        self.cases.selection().profile.as_deref() == Some(strong::PROFILE)
    }

    fn searches_for_strong_set(&self, problem: &Problem<'_>) -> bool {
        self.asks_for_strong() && (self.append || problem.profile(Some(strong::PROFILE)).is_err())
    }

    fn destination(&self, problem: &Problem<'_>) -> Output {
        let selection = self.cases.selection();
        Output {
            path: self.output.clone(),
            answer_extension: self.answer_ext.clone(),
            overwrite: self.overwrite(problem),
            is_repeatable: !self.searches_for_strong_set(problem),
            is_share: self.append || selection.shard.is_some() || selection.case.is_some(),
        }
    }

    fn overwrite(&self, problem: &Problem<'_>) -> Overwrite {
        // Tests that an earlier `gen` wrote beside a puzzle are loaded too, but new cases rest on them only by a guess.
        let examples = if problem.generates_by_inference() { problem.test_files() } else { Vec::new() };
        let is_guess = !problem.inputs.validity(problem.inputs.author_of_profiles()).is_known();
        Overwrite::new("gen", self.force).reading(examples).writing_guesses(is_guess)
    }
}

fn parse_extension(text: &str) -> Result<String, &'static str> {
    let extension = text.strip_prefix('.').unwrap_or(text);
    let is_usable =
        !extension.is_empty() && !extension.eq_ignore_ascii_case("in") && extension.chars().all(char::is_alphanumeric);
    is_usable.then(|| extension.to_owned()).ok_or("give letters or digits other than \"in\", such as out")
}

pub(super) fn perform(mut args: Args, registry: Registry<'_>) -> Result<Status> {
    let mut problem = args.puzzle.open(registry, Settings::new(&args.cases.caps.values, &args.tools.toolchain()))?;
    if let Some(output) =
        args.output.as_ref().and_then(|path| path.canonicalize().ok()).filter(|_| args.force && !args.append)
    {
        // What is about to be replaced has no say on the answers.
        let overwrite = args.overwrite(&problem);
        let is_replaced = |file: &Path| {
            file.canonicalize().is_ok_and(|real| real.starts_with(&output)) && overwrite.check(file).is_ok()
        };
        problem.forget_tests(&is_replaced);
    }
    let groups = groups_to_fill(&args, &problem);
    // A file in the way of one group must stop the command before another group is replaced.
    for folder in groups.iter().filter_map(|(_, path)| path.as_deref()).filter(|path| path.is_dir()) {
        args.destination(&problem).check_folder(folder)?;
    }
    let mut staged = Vec::new();
    if groups.is_empty() {
        staged.extend(stage_corpus(&args, &problem)?);
    }
    for (group, output) in groups {
        problem.keep_to_group(&group, &args.cases.caps.values)?;
        args.output = output;
        staged.extend(stage_corpus(&args, &problem)?);
    }
    if staged.len() > 1 {
        staged.iter().try_for_each(Writer::check)?;
    }
    staged.into_iter().try_for_each(Writer::finish)?;
    Ok(Status::Fine)
}

/// Each group that is asked for, with where its cases go. The folder of all the tests asks for every group.
fn groups_to_fill(args: &Args, problem: &Problem<'_>) -> Vec<(String, Option<PathBuf>)> {
    let all = problem.inputs.group_bounds.iter();
    let place = |bounds: &GroupBounds| {
        let output = args.output.as_ref()?;
        [output.clone(), output.join(&bounds.group).join("")].into_iter().find(|path| bounds.holds(path))
    };
    match &args.group {
        Some(group) => {
            let own = all.filter(|bounds| bounds.group == *group).find_map(place);
            vec![(group.clone(), own.or(args.output.clone()))]
        }
        None => all.filter_map(|bounds| Some((bounds.group.clone(), Some(place(bounds)?)))).collect(),
    }
}

/// Returns the writer to finish. A strong set is written at once, with its reasons.
fn stage_corpus(args: &Args, problem: &Problem<'_>) -> Result<Option<Writer>> {
    let selection = Selection { unique: args.unique, ..args.cases.selection() };
    if args.searches_for_strong_set(problem) {
        return strong::perform(args, problem, &selection).map(|()| None);
    } else if !args.asks_for_strong() && (args.append || args.time.is_some()) {
        fail!("--append and --time go with --profile strong");
    }
    let cases = Cases::select(problem, &selection, 1)?;
    let writer = Writer::create(&args.destination(problem))?;
    // A stream leaves nothing to clean up, and Ctrl-C must work even while its reader stalls.
    if !writer.is_stream() {
        interrupt::watch()?;
    }
    let mut progress = Progress::new(false, writer.is_stream());
    generate(&cases, writer, &mut |event| progress.observe(event)).map(Some)
}
