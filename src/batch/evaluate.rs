//! One problem's part of a run: evaluates its cases, and turns the outcomes into rows and tallies.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::cases::{Cases, Pending};
use super::points::PointsRecorder;
use super::rows::{self, RowFormat};
use crate::corpus::Item;
use crate::error::fail;
use crate::files::Overwrite;
use crate::judge::{Cause, Evaluator, Outcome, Solution};
use crate::pipeline::{self, Buffer, Task};
use crate::problem::Problem;
use crate::report::migrate::{has_points, puzzle_hash, scorer_hash};
use crate::report::plan::{Plan, Rows};
use crate::report::points::CasePoints;
use crate::report::row::{CELL_LIMIT, KEPT_BYTES, RowReader};
use crate::report::saved::{CASES, Part, SavedSolution};
use crate::report::score::Score;
use crate::report::store::Store;
use crate::report::tally::{Mark, RowFilter, Tally};
use crate::threads::lock;
use crate::{Error, Result};

/// How many cases a run has when solvers or programs are named and `-n` is not.
const DEFAULT_CASES: u64 = 100;

pub(super) struct Evaluation<'a> {
    pub part: Part,
    plan: &'a Plan,
    cases: Cases<'a>,
    evaluator: Evaluator<'a>,
    solutions: Vec<Solution<'a>>,
    format: RowFormat,
    /// What is missing from the report's outputs.
    outputs_notes: OnceLock<Vec<String>>,
}

impl<'a> Evaluation<'a> {
    /// Finds the cases and builds the programs.
    pub fn new(problem: &'a Problem<'a>, plan: &'a Plan) -> Result<Self> {
        let is_default = plan.solvers.is_empty() && plan.programs.is_empty();
        let mut names: Vec<&str> = match (is_default, problem.batch_defaults().solvers) {
            (true, []) => problem.judging.solvers.iter().map(|solver| solver.name()).collect(),
            (true, names) => names.to_vec(),
            (false, _) => plan.solvers.iter().map(String::as_str).collect(),
        };
        if is_default && names.is_empty() {
            fail!("{} has no reference to run; give solutions with --program", problem.name);
        }
        names.iter().try_for_each(|name| problem.solver(Some(name)).map(drop))?;
        let cases = Cases::select(
            problem,
            &plan.selection,
            if is_default { problem.batch_defaults().cases } else { DEFAULT_CASES },
        )?;
        let has_reference = problem.has_reference() && !plan.no_reference;
        let reference = has_reference.then(|| problem.batch_reference(cases.total, &names)).transpose()?;
        if plan.check && names.is_empty() {
            // A breach needs a row to stand in.
            names.extend(reference.map(|reference| reference.name()));
        }
        let mut solutions: Vec<_> =
            names.iter().map(|name| problem.solver(Some(name)).map(Solution::solver)).collect::<Result<_>>()?;
        let options = plan.program_options.among(&plan.programs);
        solutions.extend(pipeline::map(&plan.programs, |target| Solution::build(problem, target, &options))?);
        let names = || solutions.iter().map(|solution| solution.name.as_str());
        if let Some((_, name)) = names().enumerate().find(|&(at, name)| names().take(at).any(|earlier| earlier == name))
        {
            fail!("two solvers would both be called \"{name}\" in the report; rename one");
        }
        let entrant =
            |solution: &Solution<'_>| SavedSolution { name: solution.name.clone(), hash: solution.fingerprint.clone() };
        let part = Part {
            puzzle: problem.name.clone(),
            puzzle_hash: puzzle_hash(problem)?,
            source: cases.description.clone(),
            source_hash: cases.hash.clone(),
            cases: cases.total,
            reference: reference.map(|reference| reference.name().to_owned()).unwrap_or_default(),
            solvers: solutions.iter().map(entrant).collect(),
            scoring: problem.judging.scoring.clone(),
            scorer_hash: scorer_hash(problem)?,
            variables: if problem.objective().is_some() { problem.leading_variables() } else { Vec::new() },
        };
        let format = RowFormat::new(problem, cases.origin().as_ref(), names());
        Ok(Self {
            part,
            plan,
            cases,
            evaluator: Evaluator { problem, reference, deputy: None },
            solutions,
            format,
            outputs_notes: OnceLock::new(),
        })
    }

    /// Keeps to the layout of the run that it is to write, which may be an older one that is resumed.
    pub fn for_version(mut self, format_version: u32) -> Self {
        if !has_points(format_version) {
            self.format.has_points = false;
            self.part.scoring = None;
        }
        self
    }

    /// What the user should read first, such as a compiler's words.
    pub fn opening_notes(&self) -> Vec<String> {
        let refusals = self.solutions.iter().filter_map(|solution| {
            Some(format!("{} does not compile:\n{}", solution.name, solution.compile_error()?.trim_end()))
        });
        let problem = self.evaluator.problem;
        let unanswered = match (problem.interactor(), problem.checker_program()) {
            _ if problem.has_reference() || self.cases.all_have_answers || problem.objective().is_some() => None,
            (Some(_), None) => None,
            (Some(_), Some(_)) => Some("is marked REF unless the interactor or the checker rejects it"),
            (None, _) => Some(
                "takes that of a majority of three or more programs; failing that, its answers go unchecked and are \
                 marked REF",
            ),
        };
        let unchecked =
            unanswered.map(|fate| format!("note: there is no reference, so a case with no stored answer {fate}"));
        self.cases.note.iter().cloned().chain(refusals).chain(unchecked).collect()
    }

    pub fn closing_notes(&self) -> impl Iterator<Item = String> {
        super::warnings(&self.evaluator, &self.cases).chain(self.outputs_notes.get().into_iter().flatten().cloned())
    }

    /// Evaluates the cases that part number `index` of the store still lacks.
    pub fn evaluate(&self, store: &Mutex<Store>, index: usize, tick: impl FnMut() -> Result<()>) -> Result<()> {
        self.solutions.iter().try_for_each(Solution::prepare)?;
        if let (false, Some(reference)) = (self.cases.all_have_answers, self.evaluator.reference) {
            reference.prepare()?;
        }
        let progress = lock(store).run.progress[index].clone();
        let saved_inputs = lock(store).run.manifest.plan.saved_inputs.clone();
        let is_saved = lock(store).folder.is_some();
        let inputs = saved_inputs.map(|folder| InputKeeper {
            folder,
            is_saved,
            overwrite: crate::report::destination::overwrite(true),
        });
        let filters = Mutex::new(progress.tallies.iter().map(Tally::filter).collect());
        let problem = self.evaluator.problem;
        let points = PointsRecorder::new(problem, &self.part, &self.format, lock(store).folder.as_deref());
        let recorder = Recorder { evaluation: self, store, index, filters, inputs, points };
        pipeline::stream(self.cases.pending(progress.cases_done)?, &recorder, tick)?;
        self.outputs_notes.get_or_init(|| recorder.points.notes());
        lock(store).run.progress[index].tallies.iter_mut().try_for_each(|tally| tally.points.grade(problem))
    }
}

#[derive(Default)]
struct Results {
    rows: Vec<u8>,
    /// One for each case and solver.
    marks: Vec<Mark>,
    /// With whose they are.
    points: Vec<(usize, CasePoints)>,
    /// The rows that a tally may want to keep whole, with inputs in judge layout, and whose they are.
    notable_rows: Vec<u8>,
    notable_solvers: Vec<usize>,
    /// As they were when this buffer began.
    filters: Vec<RowFilter>,
    /// Scratch space.
    outcomes: Vec<Outcome>,
}

impl Buffer for Results {
    fn bytes(&self) -> usize {
        self.rows.len() + self.notable_rows.len() + size_of_val(&self.marks[..])
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.marks.clear();
        self.points.clear();
        self.notable_rows.clear();
        self.notable_solvers.clear();
    }
}

struct Recorder<'a> {
    evaluation: &'a Evaluation<'a>,
    store: &'a Mutex<Store>,
    index: usize,
    filters: Mutex<Vec<RowFilter>>,
    inputs: Option<InputKeeper>,
    points: PointsRecorder<'a>,
}

/// Keeps the inputs that no seed would make again, and that the report does not hold in full.
struct InputKeeper {
    folder: PathBuf,
    /// Whether the rows are saved, and do not go to a pipe.
    is_saved: bool,
    overwrite: Overwrite,
}

impl InputKeeper {
    fn keep(&self, item: &Item, results: &Results, rows: Rows) -> Result<()> {
        let input = item.case.bytes();
        // An escape takes up to four bytes in a cell.
        let may_pass = |limit: usize| 4 * input.len() > limit;
        let mut outcomes = results.outcomes.iter().zip(&results.filters);
        let is_needed = outcomes.any(|(outcome, filter)| {
            let is_failure = outcome.verdict.is_failure();
            let is_listed = filter.wants(outcome.verdict, outcome.wall_ns) && (self.is_saved || is_failure);
            let has_row = self.is_saved && (rows == Rows::All || (rows == Rows::Failures && is_failure));
            (is_listed && may_pass(KEPT_BYTES)) || (has_row && may_pass(CELL_LIMIT))
        });
        if is_needed { self.overwrite.write(&self.folder.join(format!("{}.in", item.label)), input) } else { Ok(()) }
    }
}

impl Recorder<'_> {
    #[inline]
    fn record(&self, item: &Item, results: &mut Results) -> Result<()> {
        let Evaluation { plan, cases, evaluator, solutions, format, .. } = self.evaluation;
        if results.marks.is_empty() {
            results.filters.clone_from(&lock(&self.filters));
        }
        let expected = evaluator.evaluate(item, cases.validity(item), solutions, plan.check, &mut results.outcomes)?;
        let expected = expected.as_ref();
        // In a batch, a panic is a failure of the harness.
        if let Some(Cause::Panic(words)) = results
            .outcomes
            .iter()
            .filter_map(|outcome| outcome.cause.as_deref())
            .find(|cause| matches!(cause, Cause::Panic(_)))
        {
            return Err(Error::new(words));
        }
        if let Some(inputs) = &self.inputs {
            inputs.keep(item, results, plan.rows)?;
        }
        if results.outcomes.iter().any(|outcome| self.points.wants(outcome)) {
            // All or none, as an error must leave nothing of this case.
            let scored = results.outcomes.iter().enumerate().filter(|(_, outcome)| self.points.wants(outcome));
            let points = scored.map(|(solver, outcome)| Ok((solver, self.points.record(item, solver, outcome)?)));
            results.points.extend(points.collect::<Result<Vec<_>>>()?);
        }
        let mut shared_cells = None;
        for (solver, outcome) in results.outcomes.iter().enumerate() {
            let Outcome { verdict, wall_ns, assumption, .. } = *outcome;
            results.marks.push(Mark {
                verdict,
                score: rows::score(outcome, expected).and_then(Score::of),
                wall_ns,
                assumption,
            });
            if plan.rows == Rows::All || (plan.rows == Rows::Failures && verdict.is_failure()) {
                let start = results.rows.len();
                match shared_cells.clone() {
                    Some(cells) => results.rows.extend_from_within(cells),
                    None => format.push_case(&mut results.rows, item, false),
                }
                shared_cells = Some(start..results.rows.len());
                format.push_outcome(&mut results.rows, solver, outcome, expected);
            }
            if results.filters[solver].wants(verdict, wall_ns) {
                format.push_case(&mut results.notable_rows, item, true);
                format.push_outcome(&mut results.notable_rows, solver, outcome, expected);
                results.notable_solvers.push(solver);
            }
        }
        Ok(())
    }
}

impl Task<Pending> for Recorder<'_> {
    type Buffer = Results;

    fn weight(pending: &Pending) -> usize {
        pending.bytes()
    }

    #[inline]
    fn work(&self, pending: Pending, results: &mut Results) -> Result<()> {
        let recorded = self.evaluation.cases.with_item(pending, |item| self.record(item, results));
        // Whole outputs must not wait in line with the buffer.
        results.outcomes.clear();
        recorded
    }

    fn deliver(&self, results: &mut Results, cases: u64) -> Result<ControlFlow<()>> {
        let mut store = lock(self.store);
        store.append(self.index, cases, &results.rows[..])?;
        let tallies = &mut store.run.progress[self.index].tallies;
        for marks in results.marks.chunks_exact(tallies.len()) {
            tallies.iter_mut().zip(marks).for_each(|(tally, mark)| tally.count(mark));
        }
        for (solver, case) in results.points.drain(..) {
            tallies[solver].points.add(case);
        }
        if !results.notable_solvers.is_empty() {
            let mut rows = RowReader::new(Path::new(CASES), &results.notable_rows[..]);
            for &solver in &results.notable_solvers {
                rows.read()?.inspect(|row| tallies[solver].consider(row));
            }
            *lock(&self.filters) = tallies.iter().map(Tally::filter).collect();
        }
        Ok(ControlFlow::Continue(()))
    }
}
