//! `eval`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::arguments::{Threads, parse_count, parse_rows};
use super::program_flags::ProgramFlags;
use super::{Status, batch};
use crate::Result;
use crate::batch::run::Ready;
use crate::error::fail;
use crate::eval::Eval;
use crate::exec::parse_time;
use crate::problem::Parts;
use crate::report::destination::Destination;
use crate::report::plan::{EvalPlan, Layout, Plan, Rows, Selection, Shard};
use crate::report::saved::Manifest;
use crate::report::store;

const STRESS_TIME: Duration = Duration::from_secs(20);
const EXAMPLES: &str = "\
Examples:
  puzzlefuzz eval problems/ students/ -o grades
  puzzlefuzz eval HumanEval.jsonl.gz samples.jsonl --k 1,10 -o results
  puzzlefuzz eval contest.zip
  puzzlefuzz eval --resume results

Exit status: 0 if every submission has a verdict, right or wrong; 3 if some could not be judged,
or only by an assumption; 2 bad usage, bad input or a failure of puzzlefuzz.";

/// Judge many submissions to many problems, and write a scoreboard
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder of problems, a contest's zip, or JSON Lines; - is standard input
    #[arg(required_unless_present = "resume")]
    problems: Option<PathBuf>,
    /// Folders of AUTHOR/PROBLEM.ext or PROBLEM/AUTHOR.ext, or JSON Lines [default: the problems' own solutions]
    submissions: Vec<PathBuf>,
    /// The report's folder; - streams submissions.csv to standard output [default: a dated folder under reports/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Give pass@k for each of these, as in 1,10
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = parse_count)]
    k: Vec<u64>,
    /// Go on after a submission's first failure
    #[arg(long)]
    all_tests: bool,
    /// Try the submissions that pass on new tests, which each problem's accepted solutions answer
    #[arg(long)]
    stress: bool,
    /// How long each problem is searched for those [default: 20s]
    #[arg(long, value_name = "TIME", requires = "stress", value_parser = parse_time)]
    stress_time: Option<Duration>,
    /// Compare outputs this way, and not by each problem's own rule: tokens, exact, nocase, unordered or float:1e-6
    #[arg(long, value_name = "HOW")]
    compare: Option<String>,
    /// How a folder of submissions is laid out [default: the way in which more names are problems']
    #[arg(long, value_parser = PossibleValuesParser::new(["author/problem", "problem/author"]).map(parse_layout))]
    layout: Option<Layout>,
    /// Which rows cases.csv gets
    #[arg(long, default_value = "all", value_parser = PossibleValuesParser::new(["all", "failures", "none"]).map(parse_rows))]
    rows: Rows,
    /// Only share K of N of the submissions, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Replace an earlier report in DIR
    #[arg(long)]
    force: bool,
    /// Complete the run in DIR; only -j may be given with it
    #[arg(long, value_name = "DIR", conflicts_with_all = ["problems", "output", "k", "all_tests", "layout", "stress", "force"])]
    resume: Option<PathBuf>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten, next_help_heading = "Programs")]
    flags: ProgramFlags,
}

fn parse_layout(name: String) -> Layout {
    if name.starts_with("author") { Layout::AuthorFirst } else { Layout::ProblemFirst }
}

pub(super) fn perform(args: Args, words: Vec<String>) -> Result<Status> {
    let mut plan = Plan {
        selection: Selection { shard: args.shard, ..Selection::default() },
        parts: Parts { compare: args.compare, ..Parts::default() },
        program_options: args.flags.options(),
        rows: args.rows,
        ..Plan::default()
    };
    if let Some(folder) = &args.resume {
        if plan != Plan::default() {
            fail!("--resume takes the problems, submissions and limits from run.json; only -j may be given with it");
        }
        let (manifest, folder) = batch::go_back_to(folder)?;
        return resume(&manifest, &folder);
    }
    let mut k = [vec![1], args.k].concat();
    k.sort_unstable();
    k.dedup();
    plan.command = super::OWN_NAME.with_borrow(Clone::clone);
    plan.eval = Some(EvalPlan {
        problems: args.problems.unwrap_or_default(),
        submissions: args.submissions,
        layout: args.layout,
        all_tests: args.all_tests,
        k,
        stress: args.stress.then(|| args.stress_time.unwrap_or(STRESS_TIME).as_millis() as u64),
        ..EvalPlan::default()
    });
    let destination = args.output.map_or(Destination::Dated, |path| Destination::at(path, args.force));
    let files = plan.eval.iter().flat_map(|eval| eval.submissions.iter().chain([&eval.problems]));
    destination.check_for(&plan, files.map(PathBuf::as_path).filter(|path| path.is_file()))?;
    let eval = Eval::survey(plan)?;
    let plan = eval.plan.clone();
    let ready = Ready::begin(vec![Box::new(eval)], plan, &destination, words)?;
    batch::execute(ready, matches!(destination, Destination::Pipe))
}

pub(super) fn resume(manifest: &Manifest, folder: &Path) -> Result<Status> {
    if manifest.plan.eval.is_none() {
        fail!("{} is a report of run; run --resume completes it", folder.display());
    }
    let rows = store::lock(folder)?;
    let eval = Eval::survey(manifest.plan.clone())?;
    batch::execute(Ready::take_up(vec![Box::new(eval)], manifest, folder, rows)?, false)
}
