//! A place to run one job at a time: a scratch folder, standard streams and perhaps a warm server.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use super::census::Census;
use super::keeper::Keeper;
use super::report::FAILED;
use super::server::Server;
use super::streams::Streams;
use super::watch::Watch;
use crate::exec::scratch::Scratch;
use crate::exec::{Bounds, Job, Program, Run, WarmRun};

/// After an error a slot must be dropped, which kills whatever runs in it.
pub(in crate::exec) struct Slot {
    // In the order of dropping: processes end before their folder goes.
    server: Option<Server>,
    keeper: Keeper,
    census: Census,
    streams: Streams,
    scratch: Scratch,
}

impl Slot {
    pub fn new() -> io::Result<Self> {
        // If descriptors run out, this order frees some before the folder has to be removed.
        let (scratch, streams) = (Scratch::new()?, Streams::new()?);
        let keeper = Keeper::new(&streams.descriptors(), &scratch)?;
        Ok(Self { server: None, census: Census::new(keeper.pid()), keeper, streams, scratch })
    }

    pub fn has_server(&self) -> bool {
        self.server.is_some()
    }

    pub fn stop_server(&mut self) {
        self.server = None;
    }

    /// Runs in `folder`, or else in the scratch folder.
    pub fn run_cold(&mut self, program: &Program, job: Job, bounds: &Bounds, folder: Option<&Path>) -> io::Result<Run> {
        self.lay_out(program, job)?;
        self.streams.reset(job.stdin)?;
        let (streams, census, started) = (&mut self.streams, &mut self.census, Instant::now());
        let mut watch = Watch { streams, census, bounds, earlier_cpu: Duration::ZERO, started };
        let folder = folder.unwrap_or(self.scratch.folder());
        self.keeper.start(&program.cold, job.arguments, folder, bounds.memory_bytes)?;
        let sighting = watch.until_readable([self.keeper.as_fd(); 2])?;
        if sighting.passed.is_some() {
            self.keeper.stop()?;
        }
        let report = self.keeper.report()?;
        if report.kind == FAILED {
            return Err(io::Error::from_raw_os_error(report.status as i32));
        }
        let mut run = watch.finish(&sighting, report.ending(), report.usage())?;
        self.scratch.complete(&mut run, program, job, bounds)?;
        Ok(run)
    }

    /// A server that the slot already has must be this program's.
    pub fn run_warm(&mut self, program: &Program, job: Job, bounds: &Bounds) -> io::Result<WarmRun> {
        let Some(warm) = program.warm.as_ref().filter(|_| Server::are_short(job.arguments)) else {
            return Ok(WarmRun::NotTried);
        };
        self.lay_out(program, job)?;
        let server = match self.server.take().filter(|server| server.can_take(job.arguments)) {
            Some(server) => Some(server),
            None => {
                self.streams.reset(&[])?;
                Server::start(warm, job.arguments.len(), bounds, &mut self.streams, &self.scratch)?
            }
        };
        let Some(mut server) = server else { return Ok(WarmRun::Impossible) };
        self.streams.reset(job.stdin)?;
        let mut run = server.run(job.arguments, bounds, &mut self.streams)?;
        if let Some(run) = &mut run {
            self.scratch.complete(run, program, job, bounds)?;
        }
        let (startup, lost_server) = (server.startup, server.is_spent);
        self.server = (!lost_server).then_some(server);
        Ok(run.map_or(WarmRun::Inconclusive, |run| WarmRun::Ran { run, startup, lost_server }))
    }

    fn lay_out(&mut self, program: &Program, job: Job) -> io::Result<()> {
        if self.scratch.lay_out(&program.links, job).is_err() {
            // The last program may have removed its folder, or locked us out of it.
            *self = Self::new()?;
            self.scratch.lay_out(&program.links, job)?;
        }
        Ok(())
    }
}
