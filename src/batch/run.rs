//! A whole run: starting or resuming it, checkpointing it, and closing its report.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::evaluate::Evaluation;
use super::{Event, Observer};
use crate::error::fail;
use crate::problem::Problem;
use crate::report::html::Illustrate;
use crate::report::plan::Plan;
use crate::report::saved::{Manifest, SavedRun};
use crate::report::store::{self, Destination, Store};
use crate::report::tally::Tally;
use crate::threads::lock;
use crate::{Error, Result};

const CHECKPOINT_EVERY: Duration = Duration::from_millis(400);
/// A run that writes less than this between checkpoints also waits for the disk. A faster one is
/// cheap to redo, and would spend its time waiting.
const SLOW_RUN_BYTES: u64 = 4 << 20;

/// A run that has its programs built and its report open.
pub(crate) struct Ready<'a> {
    parts: Vec<Evaluation<'a>>,
    store: Store,
    ignores_seed: bool,
}

/// A run that has ended, early if there is an `error`.
pub(crate) struct Ended {
    pub run: SavedRun,
    pub folder: Option<PathBuf>,
    pub error: Option<Error>,
}

fn prepare<'a>(problems: &'a [Problem<'a>], plan: &'a Plan) -> Result<Vec<Evaluation<'a>>> {
    problems.iter().map(|problem| Evaluation::new(problem, plan)).collect()
}

impl<'a> Ready<'a> {
    pub fn start(
        problems: &'a [Problem<'a>],
        plan: &'a Plan,
        destination: &Destination,
        arguments: Vec<String>,
    ) -> Result<Self> {
        destination.check(plan.selection.corpus.as_deref())?;
        let parts = prepare(problems, plan)?;
        let manifest = Manifest::new(arguments, plan.clone(), parts.iter().map(|part| part.part.clone()).collect());
        Self::new(problems, parts, Store::create(destination, SavedRun::new(manifest))?)
    }

    fn new(problems: &[Problem<'_>], parts: Vec<Evaluation<'a>>, mut store: Store) -> Result<Self> {
        let plan = &store.run.manifest.plan;
        let mut ignores_seed = false;
        if plan.selection.corpus.is_none() && !plan.selection.all && plan.saved_inputs.is_none() {
            for problem in problems {
                ignores_seed |= !problem.is_seeded()?;
            }
            if ignores_seed || problems.iter().any(Problem::generates_by_inference) {
                store.keep_inputs()?;
            }
        }
        Ok(Self { parts, store, ignores_seed })
    }

    /// Takes up the run in `folder`, unless something that its rows depend on has changed.
    pub fn resume(problems: &'a [Problem<'a>], manifest: &'a Manifest, folder: &Path) -> Result<Self> {
        let rows = store::lock(folder)?;
        let parts = prepare(problems, &manifest.plan)?;
        let mut pairs = manifest.puzzles.iter().zip(&parts);
        if let Some(difference) = pairs.find_map(|(then, now)| then.difference(&now.part)) {
            fail!("cannot resume {}: {difference} changed since the run began", folder.display());
        }
        Self::new(problems, parts, Store::reopen(folder, rows, manifest.clone())?)
    }

    /// Evaluates what is left. However that ends, the report says what ran.
    pub fn execute(self, illustrate: Illustrate, observer: Observer<'_>) -> Ended {
        self.parts.iter().flat_map(|part| part.opening_notes()).for_each(|note| observer(Event::Note(&note)));
        if self.ignores_seed {
            observer(Event::Note(
                "note: the generator ignores its seed, so no seed names a case; replay commands use the input itself",
            ));
        }
        let store = Mutex::new(self.store);
        let mut parts = self.parts.iter().enumerate();
        let evaluated = parts.try_for_each(|(index, part)| evaluate(part, index, &store, observer));
        self.parts.iter().flat_map(Evaluation::closing_notes).for_each(|note| observer(Event::Note(&note)));
        let mut store = store.into_inner().unwrap_or_else(PoisonError::into_inner);
        let error = evaluated.and(store.finish(illustrate)).err();
        Ended { run: store.run, folder: store.folder, error }
    }
}

fn evaluate(part: &Evaluation<'_>, index: usize, store: &Mutex<Store>, observer: Observer<'_>) -> Result<()> {
    let (done, total, mut saved_length) = {
        let run = &lock(store).run;
        (run.progress[index].cases_done, run.manifest.share(&part.part), run.csv_length())
    };
    if done == total {
        return Ok(());
    }
    observer(Event::Started { puzzle: &part.part.puzzle, done, total });
    let (mut saved_at, mut saved_cases) = (Instant::now(), done);
    part.evaluate(store, index, || {
        let store = lock(store);
        let (progress, length) = (&store.run.progress[index], store.run.csv_length());
        let (done, failures) = (progress.cases_done, progress.tallies.iter().map(Tally::failure_count).sum());
        let checkpoint =
            if done > saved_cases && saved_at.elapsed() >= CHECKPOINT_EVERY { store.checkpoint()? } else { None };
        drop(store);
        observer(Event::Advanced { done, failures });
        if let Some(checkpoint) = checkpoint {
            let is_slow = length - saved_length < SLOW_RUN_BYTES;
            (saved_at, saved_cases, saved_length) = (Instant::now(), done, length);
            checkpoint.save(is_slow)?;
        }
        Ok(())
    })
}
