//! `verify`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Status;
use super::arguments::{PuzzleName, Threads};
use super::console::{self, ticker};
use super::program_flags::ProgramFlags;
use super::puzzles::Registry;
use crate::batch::record::{Recording, record};
use crate::corpus::{Entry, Reader};
use crate::error::fail;
use crate::grade::verify::{Limit, Tests, Verified, verify};
use crate::problem::{Problem, Settings, hold};
use crate::puzzle::Ruling;
use crate::report::destination::Destination;
use crate::report::plan::{Plan, Selection};
use crate::report::summary::figure;
use crate::report::verification::{GridRow, Verification};
use crate::text::{count, duration, table};
use crate::{Result, interrupt};

/// All the tests are held at once.
const MOST_TESTS: usize = 100_000;
const FAULTS_SHOWN: usize = 30;

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz verify puzzle.toml --corpus tests/
  puzzlefuzz verify package.zip -o checked";

/// Check a problem's tests, answers, checker and expected verdicts, and propose a time limit; exits 1 on a fault
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The report's folder [default: a dated folder under reports/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace an earlier report in DIR
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub problem: ProblemArgs,
}

// A problem with its tests, as `verify` and `export` take it.
#[derive(clap::Args)]
pub(super) struct ProblemArgs {
    #[command(flatten)]
    puzzle: PuzzleName,
    /// The tests: a CSV corpus or a folder [default: the puzzle's own]
    #[arg(long, value_name = "PATH")]
    pub corpus: Option<PathBuf>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten, next_help_heading = "Programs")]
    pub flags: ProgramFlags,
}

impl ProblemArgs {
    pub fn open<'a>(&self, registry: Registry<'a>) -> Result<Problem<'a>> {
        let settings = Settings::for_judging(&[], &self.flags.options());
        let mut problem =
            self.puzzle.open(registry, Settings { has_named_cases: self.corpus.is_some(), ..settings })?;
        if self.corpus.is_none() && problem.has_unsampled_tests() {
            let told = problem.provenance.left_out_tests.len();
            problem.take_all_stored_tests()?;
            console::note("note: the stored tests beside the samples are taken too");
            problem.provenance.left_out_tests[told..].iter().for_each(|note| console::note(format!("note: {note}")));
        } else if self.corpus.is_some() && problem.drop_subtasks_unless_on_own_tests(self.corpus.as_deref()) {
            let material = &mut problem.material;
            material.audit.is_incomplete |= material.submissions.iter().any(|program| program.expected.misses_points);
            console::note("note: these are not the tests of the problem's groups, so points are left out");
        }
        Ok(problem)
    }

    /// The samples and then the corpus, or else a package's own tests.
    fn tests(&self, problem: &Problem<'_>) -> Result<Tests> {
        let has_faults = !problem.material.audit.faults.is_empty();
        if self.corpus.is_none() && (has_faults || !problem.material.tests.is_empty()) {
            return Ok(Tests::Own);
        }
        let mut tests = Vec::new();
        if let Some(path) = &self.corpus {
            let mut reader = Reader::open(&problem.expectations(), path)?;
            tests = hold(&mut reader, MOST_TESTS)?;
            reader.note().iter().for_each(console::note);
        }
        // A folder of tests beside a puzzle file is its samples too, and is not taken twice.
        let mut samples = problem.material.samples.clone();
        let real = |entry: &Entry| Path::new(entry.file()).canonicalize().ok();
        samples.retain(|sample| tests.iter().all(|test| test.input != sample.input || real(test) != real(sample)));
        for sample in
            samples.iter_mut().filter(|sample| !sample.stored.name.starts_with("sample/") && !tests.is_empty())
        {
            let folder = if problem.is_public(sample) { "sample/" } else { "stored/" };
            sample.stored.name.insert_str(0, folder);
        }
        if samples.is_empty() && tests.is_empty() {
            fail!("{} has no tests of its own; give them with --corpus PATH", problem.name);
        }
        samples.append(&mut tests);
        Ok(Tests::Given(samples))
    }

    pub fn verify(&self, problem: &Problem<'_>, rule: Limit) -> Result<Verified> {
        interrupt::watch()?;
        let tests = self.tests(problem)?;
        let bar = ticker("building", Some(1));
        verify(problem, tests, &self.flags.options(), rule, &|runs| {
            bar.set_message("judging");
            bar.set_length(runs);
            bar.inc(1);
        })
    }
}

pub(super) fn perform(args: &Args, registry: Registry<'_>, words: Vec<String>) -> Result<Status> {
    let problem = args.problem.open(registry)?;
    let corpus = args.problem.corpus.as_deref().or(problem.own_corpus());
    let destination = args.output.clone().map_or(Destination::Dated, |path| Destination::at(path, args.force));
    destination.check(corpus)?;
    let verified = args.problem.verify(&problem, Limit::AsStated)?;
    let (summary, ruling) = verified.summary();
    let (text, last_line) = tell(&summary, &verified, ruling);
    let mut program_options = args.problem.flags.options();
    program_options.time_limit =
        program_options.time_limit.or((!problem.limits.is_time_stated()).then_some(verified.limit));
    let plan = Plan {
        puzzle: Some(args.problem.puzzle.name.clone()),
        parts: args.problem.puzzle.parts.get(),
        selection: Selection { corpus: corpus.map(PathBuf::from), ..Selection::default() },
        programs: verified.programs.iter().map(|program| program.submission.target.clone()).collect(),
        program_options,
        ..Plan::default()
    };
    let programs = verified.programs.iter().map(|program| (&program.solution, &program.outcomes[..])).collect();
    let recording = Recording {
        problem: &problem,
        plan,
        arguments: words,
        items: &verified.items,
        programs,
        verification: summary,
        ruling,
    };
    match record(recording, &destination, crate::builtin::picture)? {
        Some(folder) => console::say(format!("{text}Report: {}\n{last_line}", folder.display()))?,
        None => console::note(text + &last_line),
    }
    Ok(ruling.into())
}

/// Has a column of limits if some language has an allowance.
fn table_of(programs: &[GridRow], limit: Duration) -> String {
    let shows_limits = programs.iter().any(|program| program.time_limit_ns != Some(limit.as_nanos() as u64));
    let shows_points = programs.iter().any(|program| program.points.is_some());
    let rows = programs.iter().map(|program| {
        let time = |nanoseconds: Option<u64>| nanoseconds.map(duration).unwrap_or_default();
        let mut row = vec![program.name.clone(), program.expected.clone(), program.verdict.to_string()];
        if shows_points {
            row.push(program.points.map(figure).unwrap_or_default());
        }
        row.push(time(program.slowest()));
        if shows_limits {
            row.push(time(program.time_limit_ns));
        }
        row.push(if program.is_as_expected { "" } else { "not as expected" }.to_owned());
        row
    });
    let figures = [shows_points.then_some("points"), Some("slowest"), shows_limits.then_some("limit")];
    let headings =
        Vec::from_iter(["program", "expected", "got"].into_iter().chain(figures.into_iter().flatten()).chain([""]));
    table(&headings, 3..headings.len() - 1, rows)
}

/// The findings, and the line that concludes.
fn tell(summary: &Verification, verified: &Verified, ruling: Ruling) -> (String, String) {
    let mut sections = Vec::new();
    if !summary.programs.is_empty() {
        sections.push(table_of(&summary.programs, verified.limit));
    }
    let mut faults: Vec<_> =
        summary.faults.iter().take(FAULTS_SHOWN).map(|fault| format!("fault: {}", fault.trim_end())).collect();
    if summary.faults.len() > FAULTS_SHOWN {
        faults.push("The report has the rest.".to_owned());
    }
    sections.extend([summary.remarks.join("\n"), faults.join("\n")].into_iter().filter(|section| !section.is_empty()));
    let tests = count(verified.items.len() as u64, if verified.are_validated { "valid test" } else { "test" });
    let programs = count(summary.programs.len() as u64, "program");
    let faults =
        if ruling == Ruling::Fail { count(summary.faults.len() as u64, "fault") } else { "no faults".to_owned() };
    let text = String::from_iter(sections.iter().map(|section| format!("{section}\n\n")));
    (text, ruling.line(format!("{faults} in {tests} and {programs}")))
}
