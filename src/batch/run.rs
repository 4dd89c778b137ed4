//! A whole run: starting or resuming it, checkpointing it, and closing its report.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::evaluate::Evaluation;
use super::{Event, Observer};
use crate::error::fail;
use crate::exec::KeptSlots;
use crate::problem::Problem;
use crate::report::destination::Destination;
use crate::report::html::Illustrate;
use crate::report::migrate::FORMAT_VERSION;
use crate::report::plan::Plan;
use crate::report::saved::{Manifest, Part, SavedRun};
use crate::report::store::{self, Store};
use crate::report::tally::Tally;
use crate::threads::lock;
use crate::{Error, Result};

const CHECKPOINT_EVERY: Duration = Duration::from_millis(400);
/// A run that writes less than this between checkpoints also waits for the disk. A faster one is
/// cheap to redo, and would spend its time waiting.
const SLOW_RUN_BYTES: u64 = 4 << 20;

/// One part of a batch: a stream of jobs whose results go to the store in order. `run` has one for each puzzle, with a
/// job for each case, and `eval` has one with a job for each submission.
pub(crate) trait Work {
    fn part(&self) -> &Part;

    /// What the user should read before it, and after it.
    fn opening_notes(&self) -> Vec<String>;
    fn closing_notes(&self) -> Vec<String>;

    /// Does the jobs that part number `index` of the store still lacks, and calls `tick` now and then.
    fn evaluate(&self, store: &Mutex<Store>, index: usize, tick: &mut dyn FnMut() -> Result<()>) -> Result<()>;
}

impl Work for Evaluation<'_> {
    fn part(&self) -> &Part {
        &self.part
    }

    fn opening_notes(&self) -> Vec<String> {
        self.opening_notes()
    }

    fn closing_notes(&self) -> Vec<String> {
        self.closing_notes().collect()
    }

    fn evaluate(&self, store: &Mutex<Store>, index: usize, tick: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.evaluate(store, index, tick)
    }
}

type Parts<'a> = Vec<Box<dyn Work + 'a>>;

/// A batch whose report is open.
pub(crate) struct Ready<'a> {
    parts: Parts<'a>,
    store: Store,
    ignores_seed: bool,
}

/// A run that has ended, early if there is an `error`.
pub(crate) struct Ended {
    pub run: SavedRun,
    pub folder: Option<PathBuf>,
    pub error: Option<Error>,
}

fn prepare<'a>(problems: &'a [Problem<'a>], plan: &'a Plan, format_version: u32) -> Result<Parts<'a>> {
    let _slots = KeptSlots::new();
    problems
        .iter()
        .map(|problem| Ok(Box::new(Evaluation::new(problem, plan)?.for_version(format_version)) as Box<dyn Work>))
        .collect()
}

impl<'a> Ready<'a> {
    pub fn start(
        problems: &'a [Problem<'a>],
        plan: &'a Plan,
        destination: &Destination,
        arguments: Vec<String>,
    ) -> Result<Self> {
        destination.check(plan.selection.corpus.as_deref())?;
        Self::begin(prepare(problems, plan, FORMAT_VERSION)?, plan.clone(), destination, arguments)?
            .keeping_inputs_of(problems)
    }

    /// Opens a new report for these parts.
    pub fn begin(parts: Parts<'a>, plan: Plan, destination: &Destination, arguments: Vec<String>) -> Result<Self> {
        let manifest = Manifest::new(arguments, plan, parts.iter().map(|work| work.part().clone()).collect());
        Ok(Self { parts, store: Store::create(destination, SavedRun::new(manifest))?, ignores_seed: false })
    }

    /// Has the report keep the inputs that no seed would make again.
    fn keeping_inputs_of(self, problems: &[Problem<'_>]) -> Result<Self> {
        let Self { parts, mut store, mut ignores_seed } = self;
        let plan = &store.run.manifest.plan;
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

    pub fn resume(problems: &'a [Problem<'a>], manifest: &'a Manifest, folder: &Path) -> Result<Self> {
        let rows = store::lock(folder)?;
        Self::take_up(prepare(problems, &manifest.plan, manifest.format_version)?, manifest, folder, rows)?
            .keeping_inputs_of(problems)
    }

    /// Takes up the batch in `folder`, unless something that its rows depend on has changed. `rows` holds its lock.
    pub fn take_up(parts: Parts<'a>, manifest: &Manifest, folder: &Path, rows: File) -> Result<Self> {
        let mut pairs = manifest.puzzles.iter().zip(&parts);
        if let Some(difference) = pairs.find_map(|(then, now)| then.difference(now.part())) {
            fail!("cannot resume {}: {difference} changed since the run began", folder.display());
        }
        Ok(Self { parts, store: Store::reopen(folder, rows, manifest.clone())?, ignores_seed: false })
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
        let evaluated = parts.try_for_each(|(index, part)| evaluate(&**part, index, &store, observer));
        self.parts.iter().flat_map(|part| part.closing_notes()).for_each(|note| observer(Event::Note(&note)));
        let mut store = store.into_inner().unwrap_or_else(PoisonError::into_inner);
        let error = evaluated.and(store.finish(illustrate)).err();
        Ended { run: store.run, folder: store.folder, error }
    }
}

fn evaluate(part: &dyn Work, index: usize, store: &Mutex<Store>, observer: Observer<'_>) -> Result<()> {
    let (done, total, mut saved_length) = {
        let run = &lock(store).run;
        (run.progress[index].cases_done, run.manifest.share(part.part()), run.csv_length())
    };
    if done == total {
        return Ok(());
    }
    observer(Event::Started { puzzle: &part.part().puzzle, done, total });
    let (mut saved_at, mut saved_cases) = (Instant::now(), done);
    part.evaluate(store, index, &mut || {
        let store = lock(store);
        let (progress, length) = (&store.run.progress[index], store.run.csv_length());
        let done = progress.cases_done;
        let of_tallies = || progress.tallies.iter().map(|tally| tally.failure_count()).sum();
        let failures = store.run.scoreboard.as_ref().map_or_else(of_tallies, |scoreboard| scoreboard.failures());
        let checkpoint =
            if done > saved_cases && saved_at.elapsed() >= CHECKPOINT_EVERY { store.checkpoint()? } else { None };
        let mean =
            |tally: &Tally| part.part().objective().and(tally.points.mean(part.part().scoring.as_ref(), tally.cases()));
        let means: Vec<f64> = progress.tallies.iter().filter_map(mean).collect();
        drop(store);
        observer(Event::Advanced { done, failures, means: &means });
        if let Some(checkpoint) = checkpoint {
            let is_slow = length - saved_length < SLOW_RUN_BYTES;
            (saved_at, saved_cases, saved_length) = (Instant::now(), done, length);
            checkpoint.save(is_slow)?;
        }
        Ok(())
    })
}
