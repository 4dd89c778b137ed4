//! Puts one puzzle's cases to its solvers and programs, and judges what they answer.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use rayon::prelude::*;

use super::cases::Cases;
use super::find_solver;
use super::pipeline::{self, Job, Piece};
use super::rows::{self, RowFormat};
use crate::builtin::invariants::layout;
use crate::corpus::Item;
use crate::error::fail;
use crate::judge::{Contestant, Outcome, Verdict};
use crate::report::plan::{Plan, Rows};
use crate::report::row::RowReader;
use crate::report::saved::{CASES, Entrant, Part};
use crate::report::score::Score;
use crate::report::store::Store;
use crate::report::tally::{Appetite, Mark, Tally};
use crate::threads::lock;
use crate::{Answer, Puzzle, Result, Solver};

/// How many cases a run has when solvers or programs are named and `-n` is not.
const DEFAULT_CASES: u64 = 100;

/// A puzzle of any case type, as a run sees it.
pub(crate) trait Subject: Sync {
    /// Finds the cases and builds the programs.
    fn prepare<'a>(&'a self, plan: &'a Plan) -> Result<Box<dyn Prepared + 'a>>;
}

pub(crate) trait Prepared {
    fn part(&self) -> &Part;

    /// What the user should read first, such as a compiler's words.
    fn notes(&self) -> Vec<String>;

    /// Evaluates the cases that part number `index` of the store still lacks.
    fn evaluate(
        &self,
        store: &Mutex<Store>,
        index: usize,
        threads: usize,
        tick: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()>;
}

struct Evaluation<'a, P: Puzzle> {
    plan: &'a Plan,
    part: Part,
    cases: Cases<'a, P>,
    reference: Box<dyn Solver<P::Case> + 'a>,
    /// The reference's place among `solvers`, if it has a row.
    reference_row: Option<usize>,
    solvers: Vec<Box<dyn Solver<P::Case> + 'a>>,
    programs: Vec<Contestant>,
    format: RowFormat,
}

impl<P: Puzzle> Subject for P {
    fn prepare<'a>(&'a self, plan: &'a Plan) -> Result<Box<dyn Prepared + 'a>> {
        let (lineup, is_default) = (self.extras().lineup(), plan.solvers.is_empty() && plan.programs.is_empty());
        let named = |name: &str| find_solver(self, Some(name));
        let mut solvers = match (is_default, lineup.solvers) {
            (true, []) => self.solvers(),
            (true, names) => names.iter().map(|name| named(name)).collect::<Result<_>>()?,
            (false, _) => plan.solvers.iter().map(|name| named(name)).collect::<Result<_>>()?,
        };
        let cases = Cases::select(self, &plan.selection, if is_default { lineup.cases } else { DEFAULT_CASES })?;
        let names: Vec<String> = solvers.iter().map(|solver| solver.name().to_owned()).collect();
        let reference = find_solver(self, self.extras().batch_reference(cases.total, &names))?;
        if plan.check && solvers.is_empty() {
            // A breach needs a row to stand in.
            solvers.push(named(reference.name())?);
        }
        let build = |target| Contestant::prepare(target, &plan.program_options, self.limits());
        let programs: Vec<Contestant> =
            plan.programs.par_iter().map(build).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let own = solvers.iter().map(|solver| Entrant { name: solver.name().to_owned(), hash: String::new() });
        let built = plan.programs.iter().zip(&programs);
        let entrants: Vec<Entrant> = own
            .chain(built.map(|(target, program)| Entrant { name: target.name(), hash: program.fingerprint() }))
            .collect();
        if let Some(index) = (1..entrants.len())
            .find(|&index| entrants[..index].iter().any(|earlier| earlier.name == entrants[index].name))
        {
            fail!("two solvers would both be called \"{}\" in the report; rename one", entrants[index].name);
        }
        Ok(Box::new(Evaluation {
            plan,
            format: RowFormat::new(self, cases.origin().as_ref(), entrants.iter().map(|entrant| entrant.name.as_str())),
            part: Part {
                puzzle: self.name().to_owned(),
                puzzle_hash: self.extras().fingerprint()?,
                source: cases.description.clone(),
                source_hash: cases.hash.clone(),
                cases: cases.total,
                reference: reference.name().to_owned(),
                solvers: entrants,
            },
            reference_row: solvers.iter().position(|solver| solver.name() == reference.name()),
            cases,
            reference,
            solvers,
            programs,
        }))
    }
}

impl<P: Puzzle> Prepared for Evaluation<'_, P> {
    fn part(&self) -> &Part {
        &self.part
    }

    fn notes(&self) -> Vec<String> {
        let refusals = self.plan.programs.iter().zip(&self.programs).filter_map(|(target, program)| {
            Some(format!("{} does not compile:\n{}", target.name(), program.compile_error()?.trim_end()))
        });
        self.cases.note.iter().cloned().chain(refusals).collect()
    }

    fn evaluate(
        &self,
        store: &Mutex<Store>,
        index: usize,
        threads: usize,
        tick: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let needed = self.solvers.iter().chain((!self.cases.all_have_answers).then_some(&self.reference));
        needed.into_iter().try_for_each(|solver| solver.prepare())?;
        let progress = lock(store).run.progress[index].clone();
        let appetites = Mutex::new(progress.tallies.iter().map(Tally::appetite).collect());
        pipeline::stream(
            &self.cases,
            progress.cases_done,
            threads,
            &Recorder { evaluation: self, store, index, appetites },
            tick,
        )
    }
}

impl<P: Puzzle> Evaluation<'_, P> {
    /// Adds every solver's outcome, and returns the expected answer.
    #[inline]
    fn judge(&self, item: &Item<P::Case>, outcomes: &mut Vec<Outcome>) -> Result<Answer> {
        let (puzzle, case) = (self.cases.puzzle, &item.case);
        let mut clock = Instant::now();
        for solver in &self.solvers {
            let output = Some(solver.solve(case)?);
            let started = std::mem::replace(&mut clock, Instant::now());
            let wall_ns = Some((clock - started).as_nanos() as u64);
            let (verdict, detail) = (Verdict::Ac, String::new());
            outcomes.push(Outcome { verdict, output, wall_ns, cpu_ns: None, peak_kib: None, start: None, detail });
        }
        let unchecked = self.reference_row.filter(|_| item.answer.is_none());
        let expected = match item.answer.as_ref().or_else(|| outcomes[unchecked?].output.as_ref()) {
            Some(answer) => answer.clone(),
            None => self.reference.solve(case)?,
        };
        let checked = if self.plan.check { self.check(case)? } else { None };
        for (row, outcome) in outcomes.iter_mut().enumerate() {
            let fault = match (&checked, &outcome.output) {
                (Some(Err(breach)), _) => Some(format!("invariant broken: {breach}")),
                (_, Some(output)) if unchecked != Some(row) => puzzle.find_fault(case, &expected, output)?,
                _ => None,
            };
            if let Some(fault) = fault {
                (outcome.verdict, outcome.detail) = (Verdict::Wa, fault);
            } else if unchecked == Some(row) && checked.is_none() {
                outcome.verdict = Verdict::Ref;
            }
        }
        if !self.programs.is_empty() {
            let input = crate::puzzle::layout(puzzle, case);
            for program in &self.programs {
                outcomes.push(program.judge(&input, &|output| puzzle.find_fault(case, &expected, output))?);
            }
        }
        Ok(expected)
    }

    /// `None` if the case is sound but the puzzle has no invariant that vouches for its answer.
    fn check(&self, case: &P::Case) -> Result<Option<Result<(), String>>> {
        let (puzzle, text) = (self.cases.puzzle, layout(self.cases.puzzle, case));
        Ok(match puzzle.parse(&text) {
            Ok(read) if layout(puzzle, &read) == text => puzzle.extras().check(case),
            Ok(_) => Some(Err("the case reads back as another".to_owned())),
            Err(error) if error.kind() == crate::error::Kind::InvalidCase => {
                Some(Err(format!("the case is not valid: {error}")))
            }
            Err(error) => return Err(error),
        })
    }
}

#[derive(Default)]
struct Results {
    rows: Vec<u8>,
    /// One for each case and solver.
    marks: Vec<Mark>,
    /// The rows that a tally may want to keep whole, with inputs in judge layout, and whose they are.
    notable_rows: Vec<u8>,
    notable_solvers: Vec<usize>,
    /// As they were when this piece began.
    appetites: Vec<Appetite>,
    /// Scratch space.
    outcomes: Vec<Outcome>,
}

impl Piece for Results {
    fn bytes(&self) -> usize {
        self.rows.len() + self.notable_rows.len() + size_of_val(&self.marks[..])
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.marks.clear();
        self.notable_rows.clear();
        self.notable_solvers.clear();
    }
}

/// Turns outcomes into rows and tallies.
struct Recorder<'a, P: Puzzle> {
    evaluation: &'a Evaluation<'a, P>,
    store: &'a Mutex<Store>,
    index: usize,
    appetites: Mutex<Vec<Appetite>>,
}

impl<P: Puzzle> Job<P::Case> for Recorder<'_, P> {
    type Piece = Results;

    #[inline]
    fn work(&self, item: &Item<P::Case>, piece: &mut Results) -> Result<()> {
        let Evaluation { plan, cases, format, .. } = self.evaluation;
        if piece.marks.is_empty() {
            piece.appetites.clone_from(&lock(&self.appetites));
        }
        let expected = self.evaluation.judge(item, &mut piece.outcomes).inspect_err(|_| piece.outcomes.clear())?;
        let mut shared_cells = None;
        for (solver, outcome) in piece.outcomes.iter().enumerate() {
            let Outcome { verdict, wall_ns, .. } = *outcome;
            piece.marks.push(Mark { verdict, score: rows::score(outcome, &expected).and_then(Score::of), wall_ns });
            if plan.rows == Rows::All || (plan.rows == Rows::Failures && verdict.is_failure()) {
                let start = piece.rows.len();
                match shared_cells.clone() {
                    Some(cells) => piece.rows.extend_from_within(cells),
                    None => format.push_case(&mut piece.rows, cases.puzzle, item, false),
                }
                shared_cells = Some(start..piece.rows.len());
                format.push_outcome(&mut piece.rows, solver, outcome, &expected);
            }
            if piece.appetites[solver].wants(verdict, wall_ns) {
                format.push_case(&mut piece.notable_rows, cases.puzzle, item, true);
                format.push_outcome(&mut piece.notable_rows, solver, outcome, &expected);
                piece.notable_solvers.push(solver);
            }
        }
        // Whole outputs must not wait in line with the piece.
        piece.outcomes.clear();
        Ok(())
    }

    fn deliver(&self, piece: &Results, cases: u64) -> Result<()> {
        let mut store = lock(self.store);
        store.append(self.index, cases, &piece.rows[..])?;
        let tallies = &mut store.run.progress[self.index].tallies;
        for marks in piece.marks.chunks_exact(tallies.len()) {
            tallies.iter_mut().zip(marks).for_each(|(tally, mark)| tally.count(mark));
        }
        if !piece.notable_solvers.is_empty() {
            let mut rows = RowReader::new(Path::new(CASES), &piece.notable_rows[..]);
            for &solver in &piece.notable_solvers {
                rows.read()?.inspect(|row| tallies[solver].consider(row));
            }
            *lock(&self.appetites) = tallies.iter().map(Tally::appetite).collect();
        }
        Ok(())
    }
}
