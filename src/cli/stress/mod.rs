//! `stress`.

mod save;
mod tell;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::tell::Outcome;
use super::arguments::{Caps, PuzzleName, Threads, parse_count};
use super::ticker::{case_counter, on_threads, ticker};
use super::{Status, console};
use crate::batch::find_solver;
use crate::error::fail;
use crate::judge::{Contestant, Target, Verdict, parse_time};
use crate::search::{self, Budget, End, Plan, Referee, Subject};
use crate::text::count;
use crate::{Error, Puzzle, Result, corpus, files, interrupt};

const USUAL_TIME: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz stress dice-yut my.cpp
  puzzlefuzz stress tag-chess --cmd 'ruby my.rb' --time 2m --json
  puzzlefuzz stress puzzle.toml my.py --max n=8 --html found.html
  puzzlefuzz stress puzzle.toml my.py --corpus failing.in";

/// Find a case that a solution fails, shrink it, and name the mistake; exits 1 if there is one
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = EXAMPLES,
    override_usage = "puzzlefuzz stress [OPTIONS] <PUZZLE> <FILE|--cmd <COMMAND>|--solver <NAME>>"
)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// The solution: C, C++, Python, Java, JavaScript, Rust or an executable
    #[arg(group = "tested", required_unless_present = "tested")]
    file: Option<PathBuf>,
    /// The same as FILE, as `run` spells it
    #[arg(long, value_name = "FILE", group = "tested", hide = true)]
    program: Option<PathBuf>,
    /// Test any other command that reads a case from standard input
    #[arg(long, value_name = "COMMAND", group = "tested")]
    cmd: Option<String>,
    /// Test one of the puzzle's own solvers
    #[arg(long, value_name = "NAME", group = "tested")]
    solver: Option<String>,
    /// Stop after this many cases
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
    count: Option<u64>,
    /// Stop searching after this long [default: 30s, unless -n is given]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// The seed of the generated cases
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Try your own cases first: a case, a CSV corpus, a report or a folder
    #[arg(long, value_name = "PATH")]
    corpus: Option<PathBuf>,
    #[command(flatten)]
    pub caps: Caps,
    /// Stop shrinking after this long
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "10s")]
    shrink_time: Duration,
    /// Report the failing case as it was found
    #[arg(long, conflicts_with = "shrink_time")]
    no_shrink: bool,
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
    /// The folder for counterexample.in and .ans [default: the current one]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Also write the counterexample as a web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace existing files; without it, the saved case takes the next free name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten, next_help_heading = "Programs")]
    flags: super::program_flags::ProgramFlags,
}

impl Args {
    /// The program, unless a solver is tested.
    fn target(&self) -> Option<Target> {
        let file = self.file.clone().or(self.program.clone());
        file.map(Target::File).or(self.cmd.clone().map(Target::Command))
    }

    /// What is tested, as the user named it.
    fn tested(&self) -> String {
        self.target().map(|target| target.name()).or(self.solver.clone()).unwrap_or_default()
    }

    /// Refuses now whatever would fail only after the search.
    fn check_paths(&self) -> Result<()> {
        if let Some(Target::File(path)) =
            self.target().filter(|target| matches!(target, Target::File(path) if path.is_dir()))
        {
            fail!("{} is a folder; stress takes one solution, and `run --program` takes many", path.display());
        }
        if let Some(folder) = self.output.as_ref().filter(|folder| folder.exists() && !folder.is_dir()) {
            fail!("-o takes a folder, and {} is not one", folder.display());
        }
        match &self.html {
            Some(page) if page.as_os_str() == "-" => fail!("--html takes a file; standard output has the result"),
            Some(page) if page.is_dir() => fail!("--html takes a file, and {} is a folder", page.display()),
            Some(page) => files::refuse_to_replace(page, self.force),
            None => Ok(()),
        }
    }
}

pub(super) fn perform(puzzle: &impl Puzzle, args: &Args) -> Result<Status> {
    args.check_paths()?;
    let mut own_cases = Vec::new();
    if let Some(path) = &args.corpus {
        let (items, note) = corpus::read_all(puzzle, path)?;
        note.iter().for_each(console::note);
        own_cases.extend(items.into_iter().map(|item| (item.case, item.answer)));
    }
    interrupt::watch()?;
    let preparing = ticker("building", None);
    let subject = match args.target() {
        Some(target) => {
            Subject::Program(Box::new(Contestant::prepare(&target, &args.flags.options(), puzzle.limits())?))
        }
        None => {
            let solver = find_solver(puzzle, args.solver.as_deref())?;
            solver.prepare().map(|()| Subject::Solver(solver))?
        }
    };
    let referee = Referee::new(puzzle, args.solver.as_deref())?;
    drop(preparing);
    if let Some(words) = subject.compile_error() {
        console::note(format!("CE: {} does not compile:\n{}", args.tested(), words.trim_end()));
        if args.json {
            Outcome { verdict: Some(Verdict::Ce), ..Outcome::nothing(0, args.seed) }.print()?;
        }
        return Ok(Status::Wrong);
    }
    on_threads(args.threads.get(), || stress(puzzle, &Plan::new(&referee, args.seed, own_cases), &subject, args))
}

fn stress<P: Puzzle>(puzzle: &P, plan: &Plan<'_, P>, subject: &Subject<'_, P::Case>, args: &Args) -> Result<Status> {
    let (started, jobs) = (Instant::now(), args.threads.get());
    let budget = Budget { cases: args.count, time: args.time.or(args.count.is_none().then_some(USUAL_TIME)), jobs };
    let counter = case_counter();
    let search::Searched { passed, end } = search::search(plan, subject, budget, &|| counter.inc(1));
    drop(counter);
    plan.retreat().iter().map(tell::retreat).for_each(console::note);
    plan.disputed().map(tell::dispute).iter().for_each(console::note);
    let trial = match end {
        End::Failure(trial) => trial,
        End::Broken(error) => return Err(error),
        End::Interrupted | End::BudgetSpent => {
            if args.json {
                Outcome::nothing(passed, args.seed).print()?;
            } else if passed > 0 {
                console::say(tell::nothing_found(plan, passed, started.elapsed(), args))?;
            }
            if matches!(end, End::Interrupted) {
                return Err(Error::interrupted().within(format_args!("after {}", count(passed, "case"))));
            }
            return Ok(Status::Fine);
        }
    };
    let refining = ticker("found a failure; shrinking it", None);
    let shrink_time = if args.no_shrink { Duration::ZERO } else { args.shrink_time };
    let refined = search::refine(plan, subject, (passed, trial), shrink_time, jobs);
    drop(refining);
    if let Some(error) = &refined.trouble {
        console::note(format!("warning: while shrinking, {error}"));
    }
    let found = tell::Found::new(puzzle, &refined, plan.breakdown(passed + 1), args);
    // The counterexample is printed first, so that a full disk cannot lose it.
    if args.json { found.outcome().print() } else { console::say(found.text()) }?;
    let saved = save::save(&found, args)?;
    if args.json {
        console::note(saved);
    } else {
        console::say(saved)?;
    }
    Ok(Status::Wrong)
}
