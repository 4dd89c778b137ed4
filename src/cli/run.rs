//! `run`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Status;
use super::arguments::{CaseArgs, PartFlags, ProgramArgs, Threads, parse_rows, without_repeats};
use super::batch::{execute, go_back_to};
use super::console;
use super::puzzles::Registry;
use crate::Result;
use crate::batch::run::Ready;
use crate::error::fail;
use crate::exec::Target;
use crate::problem::{Problem, Settings, Tester, is_program};
use crate::report::destination::Destination;
use crate::report::plan::{Plan, Rows, Seeds, Selection};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz run
  puzzlefuzz run tag-chess -n 1e6 --profile deep --check
  puzzlefuzz run dice-yut --program a.cpp --program b.py --profile strong -n 200
  puzzlefuzz run dice-yut --corpus tests/ --program solutions/ -o graded
  puzzlefuzz run sol.cpp
  puzzlefuzz run sol.cpp --objective max --seeds 0..99
  puzzlefuzz run --resume graded";

/// Evaluate solvers and programs on a batch of cases, and write reports
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A solution with its files beside it, a folder, a puzzle file, a package, dice-yut or tag-chess [default: both built-in puzzles]
    puzzle: Option<String>,
    /// The further paths that a shell's * puts after --program
    #[arg(hide = true, requires = "program", value_name = "FILE")]
    more: Vec<PathBuf>,
    #[command(flatten)]
    parts: PartFlags,
    #[command(flatten)]
    cases: CaseArgs,
    /// Read the cases from a CSV corpus, a folder, a report or one case; - is standard input
    #[arg(long, value_name = "PATH", conflicts_with_all = ["count", "seed", "seeds", "profile", "all"])]
    corpus: Option<PathBuf>,
    /// A solver of the puzzle; may be repeated [default: two that check each other]
    #[arg(long, value_name = "S")]
    solver: Vec<String>,
    /// Apply the solvers' invariants to every case; a breach is a failed row
    #[arg(long)]
    check: bool,
    /// Do not ask the reference, as for cases that are too large for it
    #[arg(long, conflicts_with_all = ["solver", "check"])]
    no_reference: bool,
    /// Which rows cases.csv gets; the summary always counts them all
    #[arg(long, default_value = "all", value_parser = PossibleValuesParser::new(["all", "failures", "none"]).map(parse_rows))]
    rows: Rows,
    /// The report's folder; - streams the rows to standard output [default: a dated folder under reports/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace an earlier report in DIR
    #[arg(long)]
    force: bool,
    /// Complete the run in DIR; only -j may be given with it
    #[arg(long, value_name = "DIR", conflicts_with_all = ["puzzle", "corpus", "solver", "check", "rows", "output", "force"])]
    resume: Option<PathBuf>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    programs: ProgramArgs,
}

fn settings(plan: &Plan) -> Settings {
    let has_named_cases = plan.selection.corpus.is_some();
    Settings { parts: plan.parts.clone(), has_named_cases, ..Settings::for_judging(&plan.caps, &plan.program_options) }
}

/// Where nothing else is asked for, judges the solution that stands for PUZZLE, and takes the problem's own tests.
fn add_defaults(plan: &mut Plan, problem: &Problem<'_>, generates: bool) {
    if let Some(path) = problem.provenance.path.as_ref().filter(|path| is_program(path))
        && plan.programs.is_empty()
        && plan.solvers.is_empty()
    {
        plan.programs.push(Target::File(path.clone()));
    }
    if plan.selection.corpus.is_none() && !generates {
        plan.selection.corpus = problem.own_corpus().map(Path::to_owned);
        let takes_seeds = problem.inputs.generator.is_some() || problem.tester().is_some_and(Tester::takes_seed);
        if plan.selection.corpus.is_none() && problem.objective().is_some() && takes_seeds {
            plan.selection.seeds = Some(Seeds::USUAL);
        } else if let (None, None, Some(sample)) =
            (&plan.selection.corpus, &problem.game, problem.material.samples.first())
        {
            let folder = crate::files::parent(Path::new(sample.file())).display();
            console::note(format!(
                "note: the cases are generated; --corpus takes stored ones, such as those in {folder}"
            ));
        }
    }
}

fn score_only_own_tests(puzzles: &mut [Problem<'_>], plan: &Plan) {
    for problem in puzzles {
        problem.drop_subtasks_unless_on_own_tests(plan.selection.corpus.as_deref());
    }
}

pub(super) fn perform(mut args: Args, registry: Registry<'_>, words: Vec<String>) -> Result<Status> {
    // In `run --program a.py b.py c.py PUZZLE`, it is the last of the words that is no program.
    if let (Some(first), Some(last)) = (&mut args.puzzle, args.more.last().filter(|last| !is_program(last)).cloned())
        && is_program(Path::new(first))
    {
        args.more.pop();
        args.more.insert(0, std::mem::replace(first, last.to_string_lossy().into_owned()).into());
    }
    args.programs.program.append(&mut args.more);
    let generates = args.cases.asks_to_generate();
    let mut plan = Plan {
        selection: Selection { corpus: args.corpus, ..args.cases.selection() },
        puzzle: args.parts.puzzle(args.puzzle),
        parts: args.parts.get(),
        caps: args.cases.caps.values,
        solvers: without_repeats(args.solver),
        programs: args.programs.targets()?,
        program_options: args.programs.flags.options(),
        check: args.check,
        rows: args.rows,
        no_reference: args.no_reference,
        command: super::OWN_NAME.with_borrow(Clone::clone).filter(|_| args.resume.is_none()),
        ..Plan::default()
    };
    if let Some(folder) = &args.resume {
        if plan != Plan::default() {
            fail!("--resume takes the cases, programs and limits from run.json; only -j may be given with it");
        }
        return resume(folder, registry);
    }
    let mut puzzles = registry.find_or_all(plan.puzzle.as_deref(), &settings(&plan))?;
    if puzzles.len() > 1 && (plan.names_files() || plan.selection.all || !plan.caps.is_empty()) {
        fail!("name the puzzle, as in `run dice-yut`: --corpus, --all, --max, --program and --cmd are for one puzzle");
    }
    puzzles.iter().for_each(|problem| add_defaults(&mut plan, problem, generates));
    score_only_own_tests(&mut puzzles, &plan);
    let destination = args.output.map_or(Destination::Dated, |path| Destination::at(path, args.force));
    let ready = Ready::start(&puzzles, &plan, &destination, words)?;
    execute(ready, matches!(destination, Destination::Pipe))
}

fn resume(folder: &Path, registry: Registry<'_>) -> Result<Status> {
    let (manifest, folder) = go_back_to(folder)?;
    if manifest.plan.eval.is_some() {
        return super::eval::resume(&manifest, &folder);
    }
    let mut puzzles = registry.find_or_all(manifest.plan.puzzle.as_deref(), &settings(&manifest.plan))?;
    score_only_own_tests(&mut puzzles, &manifest.plan);
    execute(Ready::resume(&puzzles, &manifest, &folder)?, false)
}
