//! `test`.

mod cases;
mod diff;
mod operands;

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};

use self::cases::TestCase;
use self::diff::{EXPECTED, GOT, diff};
use self::operands::Operands;
use super::arguments::{PartFlags, Threads};
use super::console::{self, labelled, standard_error, ticker};
use super::program_flags::ProgramFlags;
use super::puzzles::{Registry, tell_notes};
use super::{Status, watch};
use crate::exec::{BuildMode, ProgramOptions, Target};
use crate::judge::{Effort, Evaluator, Outcome, Solution};
use crate::problem::{Checker, Problem, Purpose, Settings};
use crate::puzzle::{Assumption, Ruling, first_difference};
use crate::text::{abridged, byte_size, count, duration, printable};
use crate::{Answer, Result, Verdict, interrupt, pipeline};

/// After this many failures, the others get only their lines.
const MOST_EXPLAINED: usize = 3;
/// How long a reference that the user names gets for a saved case.
const SAVED_CASE_LIMIT: Duration = Duration::from_secs(2);
const UNSURE: Style = AnsiColor::Yellow.on_default();

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz test                              the newest solution in this folder
  puzzlefuzz test sol.cpp --watch              again on each save
  puzzlefuzz test sol.cpp counterexample.in    only this case
  puzzlefuzz test package.zip sol.cpp";

/// Run a solution on its samples and saved counterexamples, and show what differs; writes no file
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES, override_usage = "puzzlefuzz test [OPTIONS] [PUZZLE] [SOLUTION] [CASE]...")]
pub(super) struct Args {
    /// The solution [default: the newest in the folder], after a puzzle file or package if it needs one; then any
    /// inputs or folders of them, to run in place of the samples
    #[arg(value_name = "FILE")]
    operands: Vec<PathBuf>,
    /// Run again whenever a file is saved
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    parts: PartFlags,
    #[command(flatten, next_help_heading = "Programs")]
    flags: ProgramFlags,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    if !args.watch {
        return test(args, registry);
    }
    let watched = if args.operands.is_empty() { &[PathBuf::from(".")][..] } else { &args.operands };
    watch::watch(watched, || test(args, registry))
}

fn test(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let operands = Operands::of(&args.operands, registry)?;
    // A handful of cases would not repay a server, and a cold start shows the time and memory that a judge sees.
    let mut options = ProgramOptions { cold: true, ..args.flags.options() };
    let settings = Settings {
        parts: args.parts.get(),
        purpose: Purpose::StoredCases,
        solution: Some(operands.solution.clone()),
        has_named_cases: !operands.cases.is_empty(),
        takes_all_tests: true,
        ..Settings::for_judging(&[], &options)
    };
    let problem = registry.find_quietly(&operands.puzzle, &settings)?;
    tell_notes(&problem, &settings);
    let cases = cases::gather(&problem, &operands)?;
    // A judge's build links in half the time, but a counterexample is replayed on the build that it was found on.
    let is_replay = !operands.cases.is_empty() || cases.iter().any(|case| case.is_saved);
    if options.toolchain.mode == BuildMode::Plain && !is_replay {
        options.toolchain.mode = BuildMode::LikeJudge;
    }
    let target = Target::File(operands.solution);
    let name = target.name();
    if operands.is_chosen {
        console::say(format!("Testing {name}, the newest solution."))?;
    }
    interrupt::watch()?;
    let bar = ticker("building", None);
    let solution = Solution::build(&problem, &target, &options)?;
    drop(bar);
    if let Some(words) = solution.compile_error() {
        console::note(format!("CE: {name} does not compile:\n{}", words.trim_end()));
        return console::say(Ruling::Fail.line(format_args!("{name} gets CE"))).map(|()| Status::Wrong);
    }

    let evaluator = Evaluator::new(&problem, None)?;
    let width = cases.iter().map(|case| printable(&case.name).chars().count()).max().unwrap_or(0);
    let mut tally = Tally::default();
    // The reference is looked for only once an answer of its own is in question.
    let with_reference = LazyLock::new(|| {
        registry.find_quietly(&operands.puzzle, &Settings { purpose: Purpose::Any, ..settings.clone() }).ok()
    });
    let judge = |mut test: TestCase| {
        if test.is_stale
            && let Some(answer) = evaluator.try_answer(&test.case, SAVED_CASE_LIMIT)?
        {
            (test.answer, test.is_stale) = (Some(answer), false);
        }
        if test.answer.is_none() {
            // A case may have been saved with no answer because the reference had none.
            let case = &test.case;
            test.answer = if test.is_saved {
                evaluator.try_answer(case, SAVED_CASE_LIMIT)
            } else {
                evaluator.answer(case, None)
            }?;
        }
        let mut outcome = evaluator.judge(&solution, &test.case, test.answer.as_ref(), Effort::FULL)?;
        // The program may share the mistake that the reference had when the case was saved.
        if test.is_stale
            && !outcome.verdict.is_failure()
            && let Some(problem) = &*with_reference
            && let Ok(Some(answer)) = Evaluator::new(problem, None)?.try_answer(&test.case, SAVED_CASE_LIMIT)
        {
            outcome = evaluator.judge(&solution, &test.case, Some(&answer), Effort::FULL)?;
            test.answer = Some(answer);
        }
        if test.is_stale && outcome.verdict.is_failure() {
            outcome.assumption = Some(Assumption::StaleAnswer);
        }
        if let (Verdict::Wa, Some(output)) = (outcome.verdict, &outcome.output)
            && test.has_generated_answer()
            && let Some(problem) = &*with_reference
            && let Ok(Some(answer)) = Evaluator::new(problem, None)?.try_answer(&test.case, SAVED_CASE_LIMIT)
            && problem.judge_output(&test.case, &answer, output)?.is_accepted()
        {
            outcome.assumption.get_or_insert(Assumption::DisputedAnswer);
        }
        outcome.set_validity(test.validity);
        Ok((test, outcome))
    };
    pipeline::in_order(cases, judge, |(test, outcome)| {
        let mut text = line(&test, &outcome, width);
        let is_unchecked = outcome.verdict == Verdict::Ref && !test.is_saved;
        if is_unchecked || (outcome.verdict.is_failure() && tally.failures < MOST_EXPLAINED) {
            text += &explanation(&problem, &test, &outcome);
        }
        tally.add(&outcome, is_unchecked);
        tally.has_checked_answer |= outcome.verdict == Verdict::Ac
            && (evaluator.checks_without_answer() || test.answer.as_ref().is_some_and(|answer| !answer.is_blank()));
        console::emit_styled(&text).map(Continue::<()>)
    })?;
    interrupt::check()?;
    solution.remark().iter().for_each(|remark| console::note(format!("warning: {name}: {remark}")));
    tally.doubt_an_unchecked_pass();
    let ruling = Ruling::new(tally.has_certain_failure, tally.assumptions.iter().copied());
    console::say(ruling.line(tally.summary(&name))).map(|()| ruling.into())
}

#[derive(Default)]
struct Tally {
    cases: u64,
    failures: usize,
    has_certain_failure: bool,
    /// How many had a verdict on their output, and whether any of those outputs had to say something.
    accepted: u64,
    has_checked_answer: bool,
    assumptions: Vec<Assumption>,
}

impl Tally {
    fn add(&mut self, outcome: &Outcome, is_unchecked: bool) {
        self.cases += 1;
        self.accepted += u64::from(outcome.verdict == Verdict::Ac);
        self.failures += usize::from(outcome.verdict.is_failure());
        self.has_certain_failure |= outcome.verdict.is_failure() && outcome.assumption.is_none();
        self.assumptions.extend(outcome.assumption.or(is_unchecked.then_some(Assumption::Unchecked)));
    }

    fn doubt_an_unchecked_pass(&mut self) {
        if self.failures == 0 && !self.has_checked_answer {
            self.assumptions.push(if self.accepted > 0 { Assumption::NothingPrinted } else { Assumption::Unchecked });
        }
    }

    fn summary(&self, name: &str) -> String {
        let cases = count(self.cases, "case");
        match self.failures {
            0 if self.assumptions.is_empty() => format!("{name} passes {cases}"),
            0 => format!("{name} ran {cases}"),
            failures if self.has_certain_failure => format!("{name} fails {failures} of {cases}"),
            failures => format!("{name} seems to fail {failures} of {cases}"),
        }
    }
}

/// The verdict, the name, the time and the memory.
fn line(test: &TestCase, outcome: &Outcome, width: usize) -> String {
    let (verdict, style) = match outcome.verdict {
        Verdict::Ac => ("AC".to_owned(), EXPECTED),
        Verdict::Ref => ("ran".to_owned(), UNSURE),
        verdict if outcome.assumption.is_some() => (format!("{verdict}?"), UNSURE),
        verdict => (verdict.to_string(), GOT),
    };
    let style = style.bold();
    let time = outcome
        .cpu_ns
        .map(|time| if time < 1_000_000 { "<1 ms".to_owned() } else { duration(time) })
        .unwrap_or_default();
    let memory = outcome.peak_kib.map(|peak| byte_size(peak * 1024)).unwrap_or_default();
    format!("{style}{verdict:<4}{style:#} {:<width$}  {time:>7}  {memory:>8}\n", printable(&test.name))
}

fn explanation(problem: &Problem<'_>, test: &TestCase, outcome: &Outcome) -> String {
    let mut text = format!("Input:\n{}", abridged(test.case.bytes()));
    text.extend(outcome.transcript.as_ref().map(|transcript| printable(transcript.text()) + "\n"));
    // Only a checker looks at what an interactor writes.
    let has_answers = problem.interactor().is_none() || problem.checker_program().is_some();
    let differs_in_blanks = test
        .answer
        .as_ref()
        .zip(outcome.output.as_ref())
        .is_some_and(|(one, other)| first_difference(one, other).is_none());
    let are_alike = |expected: &[u8], got: &[u8]| {
        let [expected, got] = [expected, got].map(|line| Answer::from(line.to_vec()));
        match &problem.judging.checker {
            // Where the whole outputs have the same tokens, the lines can differ only in their blanks.
            _ if differs_in_blanks => false,
            Checker::Compare(comparison) => comparison.value.find_fault(&expected, &got).is_none(),
            _ => first_difference(&expected, &got).is_none(),
        }
    };
    match (&test.answer, &outcome.output) {
        (Some(expected), Some(got)) if has_answers => text += &diff(&expected.to_bytes(), &got.to_bytes(), are_alike),
        (None, Some(got)) if has_answers => text += &labelled("Output:", &got.to_bytes()),
        _ => {}
    }
    // A plain comparison's words would only repeat the diff, and a crash's the standard error.
    let is_plain = matches!(problem.judging.checker, Checker::Compare(_) | Checker::Values(_));
    if outcome.cause.is_some() && !(is_plain && has_answers && outcome.verdict == Verdict::Wa && !outcome.is_flaky) {
        text += &labelled("Cause:", outcome.reason_beside_stderr().as_bytes());
    }
    text + &standard_error(&outcome.stderr) + "\n"
}
