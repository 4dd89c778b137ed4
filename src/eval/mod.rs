//! `eval`: many submissions to many problems, as one stream of jobs.
//!
//! Each job opens its problem if nobody has yet, builds its program, and takes that through the one evaluator. Whatever
//! goes wrong in it becomes its row. Checkpoints, resuming and shards are those of any batch.

mod datasets;
mod harness;
mod ids;
pub(crate) mod invariants;
mod json;
mod judge;
mod listing;
mod open;
mod problems;
mod row_file;
mod rules;
mod source;
mod stress;
mod submissions;
mod time_limit;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use self::judge::Extent;
use self::open::Program;
use self::problems::Problems;
use self::stress::Stress;
use self::submissions::{Content, Submission, Submissions};
use crate::batch::helpers::units_of;
use crate::batch::run::Work;
use crate::error::{Kind, fail};
use crate::exec::{KeptSlots, ProgramOptions, Target};
use crate::pipeline::{self, Buffer, Task};
use crate::problem::Settings;
use crate::puzzle::Assumption;
use crate::report::plan::Plan;
use crate::report::row::{KEPT_BYTES, cut};
use crate::report::saved::{NEW_TESTS, Part};
use crate::report::store::Store;
use crate::report::submissions::{Standing, SubmissionRow};
use crate::text::{count, source_name};
use crate::threads::lock;
use crate::{Error, Result, Verdict};

/// How many notes of one kind are shown, as a data set may give thousands.
const NOTES_SHOWN: usize = 10;
/// Checking a Python program's syntax costs as much as a test, so it is left until a run has ended in one of these.
const SYNTAX_ERRORS: [&str; 4] = ["SyntaxError", "IndentationError", "TabError", "null bytes"];

/// The problems and submissions of a run, listed and not yet opened.
pub(crate) struct Eval {
    /// As it was given, with what the listing found.
    pub plan: Plan,
    part: Part,
    problems: Problems,
    submissions: Submissions,
    options: ProgramOptions,
    extent: Extent,
    stress: Option<Stress>,
    /// How many submissions failed on importing each module of Python's.
    missing_modules: Mutex<BTreeMap<String, u64>>,
    _slots: KeptSlots,
}

impl Eval {
    /// Reads the problems and the submissions through once, to count and hash them.
    pub fn survey(mut plan: Plan) -> Result<Self> {
        let Some(eval) = &mut plan.eval else { fail!("the run is not one of eval") };
        if eval.submissions.iter().chain([&eval.problems]).filter(|path| *path == Path::new("-")).count() > 1 {
            fail!("only one of the problems and the submissions can come from standard input");
        }
        if let Some(text) = &plan.parts.compare {
            text.parse::<crate::problem::Comparison>().map_err(|error| error.within("--compare"))?;
        }
        let mut options = plan.program_options.clone();
        options.toolchain.require_sandbox()?;
        let settings = Settings { parts: plan.parts.clone(), ..Settings::new(&[], &options.toolchain) };
        let problems = Problems::survey(&eval.problems, settings, &eval.submissions)?;
        let submissions = Submissions::open(&eval.submissions, &problems, eval.layout)?;
        let (total, source_hash) = submissions.survey(&problems)?;
        eval.problem_ids = problems.ids.all().to_vec();
        eval.objectives.clone_from(&problems.objectives);
        eval.sets_every_problem = submissions.are_folders();
        options.toolchain.sandbox.hide(eval.submissions.iter().chain([&eval.problems]));
        options.toolchain.sandbox.hide_submissions(submissions.roots());
        options.toolchain.is_one_of_many = !options.cold;
        let name = eval.problems.file_name().map(|name| name.to_string_lossy().into_owned()).filter(|name| name != "-");
        let part = Part {
            puzzle: name.unwrap_or_else(|| source_name(&eval.problems)),
            puzzle_hash: problems.hash(),
            source: count(total, "submission"),
            source_hash,
            cases: total,
            reference: String::new(),
            solvers: Vec::new(),
            ..Part::default()
        };
        let stress = eval.stress.map(|time| Stress::new(Duration::from_millis(time), &problems)).transpose()?;
        let extent = Extent { all_tests: eval.all_tests, rows: plan.rows };
        Ok(Self {
            plan,
            part,
            problems,
            submissions,
            options,
            extent,
            stress,
            missing_modules: Mutex::default(),
            _slots: KeptSlots::new(),
        })
    }

    fn judge(
        &self,
        problem: usize,
        program: &Program,
        modules: &[PathBuf],
        row: &mut SubmissionRow,
        results: &mut Results,
    ) -> Result<()> {
        let open = self.problems.open(problem, &self.options)?;
        let mut options = self.options.clone();
        options.toolchain.sandbox.show(modules);
        if let Program::Target(Target::File(path)) = program {
            options.toolchain.units = units_of(path, modules);
        }
        options.toolchain.skips_syntax_check = true;
        let (mut solution, language) = open.loaded.build(program, &options)?;
        language.clone_into(&mut row.language);
        let untried = (row.clone(), results.cases.len());
        judge::judge(&open, &solution, self.extent, row, &mut results.cases)?;
        if row.standing == Standing::Judged(Verdict::Re) && SYNTAX_ERRORS.iter().any(|name| row.detail.contains(name)) {
            options.toolchain.skips_syntax_check = false;
            let (checked, _) = open.loaded.build(program, &options)?;
            if checked.compile_error().is_some() {
                *row = untried.0;
                results.cases.truncate(untried.1);
                judge::judge(&open, &checked, self.extent, row, &mut results.cases)?;
                solution = checked;
            }
        }
        let line = solution.compile_error().and_then(|words| words.split("\", line ").nth(1)?.lines().next());
        row.detail.extend(line.map(|number| format!(" (line {number})")));
        if let Program::Target(Target::File(path)) = program
            && path.is_absolute()
        {
            // A zip's files lie in the cache.
            row.detail = row.detail.replace(&*path.to_string_lossy(), &row.submission);
        }
        if matches!(program, Program::Text(code) if code.text.trim().is_empty()) && row.standing != Standing::ACCEPTED {
            "it holds no code".clone_into(&mut row.detail);
        }
        if let Some(stress) = self.stress.as_ref().filter(|_| row.standing == Standing::ACCEPTED) {
            stress.judge((&self.problems, problem), &open, &solution, &self.options, row)?;
            results.stressed.push(problem);
        }
        let missing = row.detail.split("No module named '").nth(1).and_then(|rest| rest.split(['\'', '.']).next());
        // A harness that supplies NumPy leaves its name undefined where it is missing.
        let lacks_library = Assumption::of_detail(&row.detail) == Some(Assumption::MissingLibrary);
        let missing = missing.or(lacks_library.then_some("numpy"));
        if let Some(module) = missing.filter(|_| row.standing == Standing::Judged(Verdict::Re)) {
            *lock(&self.missing_modules).entry(module.to_owned()).or_default() += 1;
        }
        Ok(())
    }
}

fn some_of(notes: impl Iterator<Item = String>, noun: &str) -> Vec<String> {
    let mut notes = notes.fuse();
    let mut shown = Vec::from_iter(notes.by_ref().take(NOTES_SHOWN));
    let rest = notes.count() as u64;
    shown.extend((rest > 0).then(|| format!("and {}", count(rest, noun))));
    shown
}

impl Work for Eval {
    fn part(&self) -> &Part {
        &self.part
    }

    fn opening_notes(&self) -> Vec<String> {
        let faults = self.problems.faults().map(|error| format!("warning: a problem cannot be read: {error}"));
        let notes = self.submissions.notes().chain(self.problems.notes.iter().cloned());
        [some_of(faults, "more broken problem"), some_of(notes.map(|note| format!("note: {note}")), "more note")]
            .concat()
    }

    fn closing_notes(&self) -> Vec<String> {
        let mut modules = Vec::from_iter(lock(&self.missing_modules).clone());
        modules.sort_by_key(|(_, failures)| std::cmp::Reverse(*failures));
        let failures: u64 = modules.iter().map(|(_, failures)| failures).sum();
        let names = Vec::from_iter(modules.iter().take(NOTES_SHOWN).map(|(module, _)| module.as_str())).join(", ");
        let note = format!(
            "note: {} got RE for a module that this Python lacks ({names}); --python names another",
            count(failures, "submission")
        );
        let derived = some_of(self.problems.derived_limits().into_iter(), "more such problem");
        derived.into_iter().chain((failures > 0).then_some(note)).collect()
    }

    fn evaluate(&self, store: &Mutex<Store>, index: usize, tick: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let share = self.plan.selection.shard.map_or(0..self.part.cases, |shard| shard.range(self.part.cases));
        let first = share.start + lock(store).run.progress[index].cases_done;
        if let Some((stress, folder)) = self.stress.as_ref().zip(lock(store).folder.as_ref()) {
            stress.restore(&folder.join(NEW_TESTS), &self.problems)?;
        }
        let ended = std::iter::repeat_with(|| Err(Error::new("the submissions changed during the run")));
        let left = self.submissions.stream(&self.problems).chain(ended).take(share.end as usize).skip(first as usize);
        pipeline::stream(left, &Jobs { eval: self, store }, tick)
    }
}

#[derive(Default)]
struct Results {
    rows: Vec<SubmissionRow>,
    /// Rows of `cases.csv`.
    cases: Vec<u8>,
    /// The problems whose new tests these rows rest on.
    stressed: Vec<usize>,
}

impl Buffer for Results {
    fn bytes(&self) -> usize {
        self.cases.len() + self.rows.iter().map(SubmissionRow::bytes).sum::<usize>()
    }

    fn clear(&mut self) {
        // A buffer seldom holds more than one job, and thousands may wait behind one that hangs.
        *self = Self::default();
    }
}

struct Jobs<'a> {
    eval: &'a Eval,
    store: &'a Mutex<Store>,
}

impl Task<Result<Submission>> for Jobs<'_> {
    type Buffer = Results;

    fn weight(submission: &Result<Submission>) -> usize {
        submission.as_ref().map_or(0, Submission::bytes)
    }

    fn work(&self, submission: Result<Submission>, results: &mut Results) -> Result<()> {
        let Submission { problem, author, name, content } = submission?;
        let unjudged = SubmissionRow { problem, author, submission: name, ..SubmissionRow::default() };
        let row = match content {
            Content::Unjudged(standing, detail) => SubmissionRow { standing, detail, ..unjudged },
            Content::Program { problem, program, modules } => {
                let mut row = unjudged.clone();
                let earlier_cases = results.cases.len();
                match pipeline::without_panic(|| self.eval.judge(problem, &program, &modules, &mut row, results)) {
                    Ok(()) => row,
                    Err(error) => {
                        results.cases.truncate(earlier_cases);
                        if error.kind() == Kind::Interrupted || crate::interrupt::requested() {
                            return Err(Error::interrupted());
                        }
                        SubmissionRow {
                            language: row.language,
                            detail: cut(&error.to_string(), KEPT_BYTES),
                            ..unjudged
                        }
                    }
                }
            }
        };
        results.rows.reserve_exact(1);
        results.rows.push(row);
        Ok(())
    }

    fn deliver(&self, results: &mut Results, _: u64) -> Result<ControlFlow<()>> {
        let mut new_tests = Vec::new();
        if let Some(stress) = &self.eval.stress {
            for &problem in &results.stressed {
                new_tests.extend(stress.take_line(problem)?);
            }
        }
        lock(self.store).append_submissions(&results.rows, &results.cases, &new_tests)?;
        Ok(ControlFlow::Continue(()))
    }
}
