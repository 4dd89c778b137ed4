//! Works out the time limit of a package that states none, from its accepted solutions, as its judge does.

use std::time::Duration;

use super::judge::run_test;
use super::open::{OpenProblem, Program};
use crate::exec::ProgramOptions;
use crate::problem::{Source, Timing};
use crate::{Result, Verdict, interrupt};

#[derive(Clone, Copy)]
pub(super) struct DerivedLimit {
    pub time: Duration,
    /// Whether every accepted solution passed here. One that did not may be the slowest.
    pub is_certain: bool,
}

/// Its time on its slowest test, if it passes them all.
fn measure(open: &OpenProblem, program: &Program, options: &ProgramOptions) -> Result<Option<Duration>> {
    let (solution, _) = open.loaded.build(program, options)?;
    let mut slowest = 0;
    for test in open.tests() {
        let outcome = run_test(&open.loaded, &solution, &*test?)?;
        if outcome.verdict != Verdict::Ac {
            return Ok(None);
        }
        slowest = slowest.max(outcome.cpu_ns.unwrap_or(0));
    }
    Ok(Some(Duration::from_nanos(slowest)))
}

impl DerivedLimit {
    /// `None` if there is a limit already, or no accepted solution to go by.
    pub fn of(open: &OpenProblem, options: &ProgramOptions) -> Result<Option<Self>> {
        let problem = &open.loaded.problem;
        if problem.limits.is_time_stated() || options.time_limit.is_some() || !problem.provenance.is_package {
            return Ok(None);
        }
        let options = ProgramOptions { time_limit: Some(Timing::PROVISIONAL_LIMIT), ..options.clone() };
        let mut times = Vec::new();
        for (_, program) in &open.loaded.accepted {
            // One that cannot be run here, as for want of its compiler, leaves the limit in doubt.
            times.push(measure(open, program, &options).unwrap_or(None));
            interrupt::check()?;
        }
        let is_certain = times.iter().all(Option::is_some);
        let slowest = times.into_iter().flatten().max();
        Ok(slowest.map(|slowest| Self { time: problem.limits.timing.limit_for(slowest), is_certain }))
    }

    pub fn apply_to(self, open: &mut OpenProblem) {
        let limits = &mut open.loaded.problem.limits;
        if self.is_certain {
            limits.base.time = self.time;
            limits.time_source = Source::Stated;
            limits.are_exact = true;
        } else {
            limits.base.time = limits.base.time.max(self.time);
        }
    }
}
