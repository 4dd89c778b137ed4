//! A place to run one job at a time: a scratch folder, a supervisor and perhaps a warm server.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::os::{Command, Monitor, OnSample, Pipes, Server, Supervisor};
use super::sandbox::environment;
use super::scratch::{Scratch, reaches_up};
use super::{Isolation, Job, Launch, Run, Task, WarmRun};

/// What a compiler may write. An executable holds all its initialised arrays.
const BUILD_FILE_BYTES: u64 = 4 << 30;

/// After an error a slot must be dropped, which kills whatever runs in it.
pub(super) struct Slot {
    // In the order of dropping: processes end before their folder goes.
    /// With whether it may write above its folder.
    server: Option<(Server, bool)>,
    supervisor: Supervisor,
    scratch: Scratch,
}

impl Slot {
    pub fn new() -> io::Result<Self> {
        // If descriptors run out, this order frees some before the folder has to be removed.
        let scratch = Scratch::new()?;
        Ok(Self { server: None, supervisor: Supervisor::new(scratch.root())?, scratch })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.folder()
    }

    pub fn has_server(&self) -> bool {
        self.server.is_some()
    }

    pub fn run_cold(&mut self, task: Task) -> io::Result<Run> {
        let mut monitor = self.start(task, None)?;
        self.wait(&mut monitor, &mut |_, _| None)?;
        self.finish(task, monitor)
    }

    /// Starts the program cold. `pipes` take the place of its input and captured output.
    pub fn start(&mut self, task: Task, pipes: Option<Pipes>) -> io::Result<Monitor> {
        let mut monitor = self.prepare(task)?;
        let command = command(&task.program.cold, task.job.arguments, task, &self.scratch);
        self.supervisor.get_ready(&command)?;
        self.supervisor.reset(task.job.stdin)?;
        monitor.start_clock();
        self.supervisor.start(&command, pipes)?;
        Ok(monitor)
    }

    /// Returns when the program has ended or must be stopped.
    pub fn wait(&mut self, monitor: &mut Monitor, on_sample: OnSample) -> io::Result<()> {
        monitor.wait(&mut self.supervisor, on_sample)
    }

    /// Kills the program if it still runs.
    pub fn finish(&mut self, task: Task, mut monitor: Monitor) -> io::Result<Run> {
        let mut run = monitor.finish(self.supervisor.finish()?);
        self.scratch.complete(&mut run, task)?;
        Ok(run)
    }

    /// A server that the slot already has must be one that `launch` started.
    pub fn run_warm(&mut self, task: Task, launch: &Launch, isolation: Isolation) -> io::Result<WarmRun> {
        if !Server::suits(task.job.arguments) {
            return Ok(WarmRun::NotTried);
        }
        let mut monitor = self.prepare(task)?;
        let server = match self.server.take() {
            Some((server, could_reach_up)) if server.can_take(task.job) && could_reach_up == reaches_up(task.job) => {
                Some(server)
            }
            unfit => {
                #[cfg_attr(not(target_os = "linux"), allow(clippy::drop_non_drop, reason = "there are no servers"))]
                drop(unfit);
                let command = command(launch, &[], task, &self.scratch);
                Server::start(&mut self.supervisor, command, isolation, task.job, task.bounds)?
            }
        };
        let Some(mut server) = server else { return Ok(WarmRun::Impossible) };
        let mut warm = server.run(&mut self.supervisor, task.job, &mut monitor)?;
        if let WarmRun::Ran { run, lost_server, .. } = &mut warm {
            self.scratch.complete(run, task)?;
            self.server = (!*lost_server).then_some((server, reaches_up(task.job)));
        }
        Ok(warm)
    }

    fn prepare(&mut self, task: Task) -> io::Result<Monitor> {
        let own = task.program.inline.iter().flat_map(|inline| &inline.files).map(|(name, text)| (&**name, &**text));
        let job = Job { files: &Vec::from_iter(task.job.files.iter().copied().chain(own)), ..task.job };
        if self.scratch.lay_out(&task.program.links, job).is_err() {
            // The last program may have removed its folder, or locked us out of it.
            *self = Self::new()?;
            self.scratch.lay_out(&task.program.links, job)?;
        }
        let files = task.job.collect.iter().map(|name| self.scratch.folder().join(name)).collect();
        let mut monitor = Monitor::new(task.bounds, files);
        monitor.overtime = task.overtime;
        Ok(monitor)
    }
}

fn command<'a>(launch: &'a Launch, arguments: &'a [OsString], task: Task<'a>, scratch: &'a Scratch) -> Command<'a> {
    let folder = task.folder.unwrap_or(scratch.folder());
    // A server's limit serves all its cases. A large one that it has no room for is run again cold.
    let case_bytes = task.job.files.iter().map(|(_, contents)| contents.len()).sum::<usize>() + task.job.stdin.len();
    let write_bytes =
        if task.folder.is_some() { BUILD_FILE_BYTES } else { task.bounds.file_bytes() + case_bytes as u64 };
    Command {
        confinement: launch.policy.confinement(scratch.writable(task.job), write_bytes),
        words: launch.words.iter().chain(arguments).map(OsString::as_os_str).collect(),
        environment: environment::of(&launch.environment, &launch.policy.sandbox, folder, scratch.folder()),
        folder,
        stack_bytes: task.bounds.memory_bytes,
    }
}
