//! A program whose answers count as right.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::interactor::{DEADLOCK, Dialogue, Fault, Interactor};
use super::{Tool, on_case};
use crate::error::Kind;
use crate::exec::{Failure, Job, Rigor};
use crate::problem::{MissingFile, NamedFiles};
use crate::puzzle::Case;
use crate::{Answer, Error, Result, Solver};

pub(crate) struct Reference {
    pub tool: Tool,
    interactor: Option<Arc<Interactor>>,
    has_answered: AtomicBool,
    has_printed: AtomicBool,
}

impl Reference {
    pub fn new(tool: Tool, files: NamedFiles, interactor: Option<Arc<Interactor>>) -> Self {
        Self { tool: Tool { files, ..tool }, interactor, has_answered: false.into(), has_printed: false.into() }
    }

    /// The files that the problem names, and those that its source does.
    pub fn named_files(&self) -> Result<&NamedFiles> {
        Ok(&self.tool.program()?.files)
    }

    /// Runs it for at most `time`, if that is given. An interactor may need the case's `stored` answer.
    pub fn answer(&self, case: &Case, stored: Option<&Answer>, time: Option<Duration>) -> Result<Answer> {
        let cpu_limit = self.tool.tighter_limit(time);
        if let Some(interactor) = &self.interactor {
            return self.answer_through(interactor, case, stored, cpu_limit);
        }
        let files = self.named_files()?;
        let run = files.with_job(case, |job| self.tool.run(Job { cpu_limit, ..job }))?;
        let hint = MissingFile::of(&run).map(|_| "If it reads the case from a file, name that as input_file.");
        let mut run = self.tool.succeeded(run).map_err(|error| hint.into_iter().fold(error, Error::noting))?;
        files.take_output(&mut run);
        self.has_answered.store(true, Relaxed);
        self.has_printed.fetch_or(!run.stdout.trim_ascii().is_empty(), Relaxed);
        Ok(run.stdout.into())
    }

    /// Whether it has answered cases, and printed nothing for any of them.
    pub fn is_silent(&self) -> bool {
        self.has_answered.load(Relaxed) && !self.has_printed.load(Relaxed)
    }

    /// It must pass. Its answer is what the interactor writes to its output file.
    fn answer_through(
        &self,
        interactor: &Interactor,
        case: &Case,
        stored: Option<&Answer>,
        cpu_limit: Option<Duration>,
    ) -> Result<Answer> {
        let program = (self.tool.executor()?, Job { cpu_limit, ..Job::default() });
        // A reference that is stopped early is not run again.
        let rigor = if cpu_limit.is_some() { Rigor::Screen } else { Rigor::Repeat };
        let Dialogue { run, fault, transcript, .. } = interactor.interact(program, case, stored, rigor)?;
        let error = match fault {
            None => return Ok(run.stdout.into()),
            Some(Fault::Failed(Failure::Time(why))) if why == DEADLOCK => self.tool.failure(why),
            Some(Fault::Failed(failure @ (Failure::Time(_) | Failure::Memory(_)))) => self.tool.over_limit(&failure),
            Some(Fault::Failed(failure)) => self.tool.failure(failure),
            Some(Fault::Rejected(why) | Fault::Unreadable(why)) => self.tool.failure(why),
        };
        Err(transcript.iter().fold(error, |error, transcript| error.noting(transcript.text().trim_end())))
    }
}

impl Solver<Case> for Arc<Reference> {
    fn name(&self) -> &str {
        self.tool.role.as_str()
    }

    fn solve(&self, case: &Case) -> Result<Answer> {
        self.answer(case, None, None).map_err(|error| match error.kind() {
            Kind::OverLimit => on_case(error.noting("Keep the cases smaller, or raise reference_time_limit."), case),
            _ => on_case(error, case),
        })
    }

    fn prepare(&self) -> Result<()> {
        self.tool.prepare()
    }
}
