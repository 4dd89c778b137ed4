//! `stress`.

mod case_files;
mod json;
mod operands;
mod save;
mod tell;
mod unreached;
mod worst;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::json::Json;
use super::Status;
use super::arguments::{Caps, PuzzleName, Threads, parse_count};
use super::console::{self, ticker};
use super::program_flags::ProgramFlags;
use super::puzzles::Registry;
use crate::error::fail;
use crate::exec::{Target, parse_time};
use crate::files::Overwrite;
use crate::judge::{Evaluator, Solution};
use crate::problem::{Problem, ReadStatement, Settings};
use crate::puzzle::{Assumption, Ruling};
use crate::search::{self, Event, Searched, StopReason};
use crate::text::{count, printable};
use crate::{Conclusion, Error, Result, Verdict, interrupt, pipeline};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz stress sol.cpp                   with brute.py, and the statement or samples, beside it
  puzzlefuzz stress sol.cpp slow.py gen.py    or name the reference and the generator
  puzzlefuzz stress sol.cpp slow.py --format 'n:1..9; a:-9..9 * n'
  puzzlefuzz stress package.zip sol.cpp
  puzzlefuzz stress dice-yut my.cpp
  puzzlefuzz stress tag-chess --cmd 'ruby my.rb' --time 2m --json
  puzzlefuzz stress puzzle.toml my.py --max n=8 --html found.html
  puzzlefuzz stress puzzle.toml my.py --corpus failing.in";

/// Find a case that a solution fails, shrink it, and name the mistake; exits 1 if there is one, and 3 if in doubt
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = EXAMPLES,
    override_usage = "puzzlefuzz stress [OPTIONS] <SOLUTION> [REFERENCE] [GENERATOR]\n       \
        puzzlefuzz stress [OPTIONS] <PUZZLE> <FILE|--cmd <COMMAND>|--solver <NAME>>",
    mut_args(operands::describe_first)
)]
pub(super) struct Args {
    #[command(flatten)]
    pub puzzle: PuzzleName,
    /// After a solution, a right one, however slow; after a puzzle, the solution, as source or an executable
    #[arg(value_name = "REFERENCE|FILE", group = "tested")]
    file: Option<PathBuf>,
    /// After a reference, a program that prints a case for a seed
    #[arg(value_name = "GENERATOR")]
    third: Option<String>,
    /// The same as FILE, as `run` spells it
    #[arg(long, value_name = "FILE", group = "tested", hide = true)]
    program: Option<PathBuf>,
    /// Test any other command that reads a case from standard input
    #[arg(long, value_name = "COMMAND", group = "tested")]
    cmd: Option<String>,
    /// Test one of the puzzle's own solvers
    #[arg(long, value_name = "NAME", group = "tested")]
    solver: Option<String>,
    /// Stop after this many different inputs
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
    /// Seek only this verdict, such as TLE, and pass over other failures
    #[arg(long, value_name = "VERDICT", value_parser = parse_failure)]
    only: Option<Verdict>,
    /// Do not ask the reference: seek only crashes, passed limits and wrong answers to stored cases
    #[arg(long, conflicts_with = "solver")]
    no_reference: bool,
    /// Stop shrinking after this long [default: 10s, or 5s for a slow program]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    shrink_time: Option<Duration>,
    /// Report the failing case as it was found
    #[arg(long, conflicts_with = "shrink_time")]
    no_shrink: bool,
    /// Search again whenever a file is saved
    #[arg(short, long, conflicts_with = "html")]
    watch: bool,
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
    /// The folder for counterexample.in and .ans [default: the current one]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Also write the counterexample, or else the worst case, as a web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the unedited files of an earlier stress; without it, the saved case takes the next free name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten, next_help_heading = "Programs")]
    flags: ProgramFlags,
}

impl Args {
    fn source(&self) -> Option<PathBuf> {
        self.file.clone().or(self.program.clone())
    }

    /// The program, unless a solver is tested.
    fn target(&self) -> Option<Target> {
        self.source().map(Target::File).or(self.cmd.clone().map(Target::Command))
    }

    /// What is tested, as the user named it.
    fn tested(&self) -> String {
        self.target().map(|target| target.name()).or(self.solver.clone()).unwrap_or_default()
    }

    fn overwrite(&self) -> Overwrite {
        // A case's answer is read with it.
        let given = [self.corpus.clone(), self.puzzle.parts.get().samples].into_iter().flatten();
        Overwrite::new("stress", self.force).reading(given.flat_map(|path| [path.clone(), path.with_extension("ans")]))
    }

    /// Prints text for people; on standard error if standard output is for JSON.
    fn say(&self, text: &str) -> Result<()> {
        if !self.json {
            return console::say(text);
        }
        console::note(text);
        Ok(())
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
            Some(page) => self.overwrite().check(page),
            None => Ok(()),
        }
    }
}

fn parse_failure(text: &str) -> Result<Verdict, &'static str> {
    let is_sought = |verdict: &Verdict| verdict.is_failure() && *verdict != Verdict::Ce;
    text.parse().ok().filter(is_sought).ok_or("give WA, RE, TLE, MLE or OLE")
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    if !args.watch {
        return stress(args, registry);
    }
    let named = [args.source(), Some(args.puzzle.name.clone().into()), args.puzzle.parts.reference.clone()];
    super::watch::watch(&Vec::from_iter(named.into_iter().flatten()), || stress(args, registry))
}

fn stress(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let program_options = args.flags.options();
    let settings = Settings { solution: args.source(), ..Settings::for_judging(&args.caps.values, &program_options) };
    let settings = Settings { takes_all_tests: args.corpus.is_none(), ..settings };
    let problem = args.puzzle.open(registry, settings)?;
    args.check_paths()?;
    operands::require_inputs(&problem, args)?;
    let (corpus, note) = match &args.corpus {
        Some(path) => problem.read_all(path)?,
        None => Default::default(),
    };
    note.iter().for_each(console::note);
    interrupt::watch()?;
    let bar = ticker("building", None);
    let mut evaluator = Evaluator::new(&problem, args.solver.as_deref())?;
    if args.no_reference {
        evaluator.reference = None;
    }
    let real = |path: &Path| path.canonicalize().ok();
    if args.source().zip(problem.reference_tool()).is_some_and(|(source, tool)| real(&source) == real(&tool.path))
        && evaluator.reference.is_some()
        && !evaluator.checks_without_answer()
    {
        bar.suspend(|| {
            console::note(format!("note: {} is the reference, so its answers count as right", args.tested()))
        });
    }
    let solution = match args.target() {
        Some(target) => {
            // The problem's programs compile meanwhile; the search reports their errors.
            let tools = problem.tools().map(Some).collect::<Vec<_>>();
            let built = pipeline::map([None].into_iter().chain(tools), |tool| match tool {
                None => Solution::build(&problem, &target, &program_options).map(Some),
                Some(tool) => Ok(tool.prepare().ok().and(None)),
            });
            built?.swap_remove(0).ok_or_else(Error::interrupted)?
        }
        None => Solution::solver(problem.solver(args.solver.as_deref())?),
    };
    if let Some(words) = solution.compile_error() {
        drop(bar);
        console::note(format!("CE: {} does not compile:\n{}", args.tested(), words.trim_end()));
        if args.json {
            let conclusion = Some(Conclusion::Fail);
            Json { verdict: Some(Verdict::Ce), seed: args.seed, conclusion, ..Json::default() }.print()?;
        }
        return args.say(&Ruling::Fail.line(format_args!("{} gets CE", args.tested()))).map(|()| Status::Wrong);
    }
    let options = search::Options {
        seed: args.seed,
        cases: args.count,
        time: args.time,
        only: args.only,
        saved: case_files::earlier(&problem, args),
        corpus,
        no_reference: args.no_reference,
        shrink_time: if args.no_shrink { Some(Duration::ZERO) } else { args.shrink_time },
        ..search::Options::default()
    };
    let searched = search::search(&evaluator, &solution, &options, &|event| {
        bar.set_message(match event {
            Event::Ran(_) => return,
            Event::Building => "building".to_owned(),
            Event::Tried(cases) => format!("{} tried", count(cases, "case")),
            Event::Shrinking => "found a failure; shrinking it".to_owned(),
        })
    });
    drop(bar);
    solution.remark().iter().for_each(|remark| console::note(format!("warning: {}: {remark}", args.tested())));
    conclude(&problem, &searched?, args)
}

/// What the statement has to do with an undecided result.
fn statement_on(problem: &Problem<'_>, ruling: Ruling) -> Option<String> {
    let statement = problem.inputs.statement.as_ref()?;
    match ruling.assumption()? {
        Assumption::GuessedInput | Assumption::UnknownBounds => statement.listed_doubts(),
        Assumption::ManyAnswers => {
            Some(format!("{} allows many answers: \"{}\"", statement.name, printable(statement.many_answers.as_ref()?)))
        }
        _ => None,
    }
}

/// Tells the result, and saves its cases.
fn conclude(problem: &Problem<'_>, searched: &Searched, args: &Args) -> Result<Status> {
    let say = |text: &str| args.say(text);
    let ruling = searched.ruling();
    let last_line = || {
        statement_on(problem, ruling).map_or(Ok(()), |words| say(&words))?;
        say(&ruling.line(tell::summary(searched, args))).map(|()| ruling.into())
    };
    searched.notes.iter().map(tell::note).for_each(console::note);
    searched.left_out.notes().iter().for_each(console::note);
    // A finding that a validator has confirmed owes nothing to the guess.
    if problem.inputs.validators.is_empty() || searched.finding.is_none() {
        problem.note_on_guess().iter().for_each(console::note);
    }
    // A full disk must not lose the result, which is printed next.
    let keep = |stem: &str, case, answer| {
        let saved = case_files::save_case(stem, case, answer, args);
        saved.map_or_else(|error| format!("nothing ({error})"), |path| path.display().to_string())
    };
    let mut warning_files = Vec::new();
    for warning in &searched.warnings.seen {
        let stem = warning.line.map_or("warning".to_owned(), |line| format!("warning-line-{line}"));
        warning_files.push(keep(&stem, &warning.case, None));
        say(&tell::warning(warning, &args.tested(), &warning_files[warning_files.len() - 1]))?;
    }
    let worst = worst::Worst::saved(searched, args);
    let suspicion =
        searched.suspicion.as_ref().map(|found| (found, keep("beyond-guess", &found.case, Some(&found.expected))));
    if args.json {
        let worst_case = worst.as_ref().map(worst::Worst::json);
        let beyond_guess = suspicion.as_ref().map(|(found, file)| json::Suspicion::of(found, file));
        let unread = problem.inputs.statement.as_ref().map(ReadStatement::doubts).unwrap_or_default();
        Json { worst_case, beyond_guess, unread, ..Json::of(searched, args.seed, &warning_files) }.print()?;
    }
    let Some(finding) = &searched.finding else {
        if !args.json && searched.cases() > 0 {
            console::say(tell::nothing_found(problem, searched, args))?;
        }
        if let Some(worst) = &worst {
            say(&format!("\n{}", worst.sentences().join("\n")))?;
            worst.write_page(&problem.name, args)?.map_or(Ok(()), |written| say(&written))?;
        }
        if let Some(forecast) = &searched.forecast {
            say(&tell::forecast(forecast))?;
        }
        if let Some((found, file)) = &suspicion {
            say(&tell::suspicion(problem, found, &args.tested(), file))?;
        }
        if searched.ending == StopReason::Interrupted {
            return Err(Error::interrupted().within(format_args!("after {}", count(searched.cases(), "case"))));
        }
        return last_line();
    };
    if let Some(error) = &finding.minimized.trouble {
        console::note(format!("warning: while shrinking, {error}"));
    }
    let found = tell::Found { problem, finding, worst, args };
    if !args.json {
        console::say(found.text())?;
    }
    say(&save::save(&found, args)?)?;
    last_line()
}
