//! Something under test: one of a problem's solvers, or a user's program.

use std::path::Path;
use std::time::{Duration, Instant};

use super::{Cause, Outcome};
use crate::exec::{
    Bounds, Built, Confirmed, Confirmer, Ending, Executor, Failure, INPUT_FILE, Job, Language, ProgramOptions, Rigor,
    Run, Runner, Target, build_command, build_file, check_file_name, first_error,
};
use crate::pipeline::catch_panic;
use crate::problem::Problem;
use crate::puzzle::Case;
use crate::{Answer, Result, Solver};

/// Says what is wrong with an output.
pub(super) type FindFault<'a> = &'a dyn Fn(&Answer) -> Result<Option<String>>;

/// How much to spend on a case.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub rigor: Rigor,
    /// Stops the program sooner than its time limit would. A `TLE` then says nothing.
    pub time: Option<Duration>,
    /// Which mutant to switch on, in a program that holds many. It reads the number from [`Self::MUTANT_FILE`].
    pub mutant: Option<usize>,
}

impl Effort {
    /// What a verdict needs.
    pub const FULL: Self = Self { rigor: Rigor::Verdict, time: None, mutant: None };
    /// One run.
    pub const SCREEN: Self = Self { rigor: Rigor::Screen, time: None, mutant: None };
    pub const MUTANT_FILE: &'static str = "puzzlefuzz-mutant";
}

/// Built, and ready for many threads to run at once.
pub(crate) struct Solution<'a> {
    pub name: String,
    /// A hash of a program's source, headers and flags, the same on any machine and path.
    pub fingerprint: String,
    /// What a program was built from, and how.
    pub target: Option<Target>,
    pub options: ProgramOptions,
    input_files: Vec<String>,
    body: Body<'a>,
}

enum Body<'a> {
    Solver(&'a dyn Solver<Case>),
    Program(Confirmer),
    /// With the compiler's words.
    Unbuilt(String),
}

impl<'a> Solution<'a> {
    fn new(name: String, body: Body<'a>) -> Self {
        let (fingerprint, target, options) = Default::default();
        Self { name, fingerprint, target, options, input_files: vec![INPUT_FILE.to_owned()], body }
    }

    pub fn solver(solver: &'a dyn Solver<Case>) -> Self {
        Self::new(solver.name().to_owned(), Body::Solver(solver))
    }

    pub fn with_executor(name: String, executor: impl Executor + 'static, always_cold: bool) -> Self {
        Self::new(name, Body::Program(Confirmer::new(executor, always_cold)))
    }

    /// A compile error is no `Err`: every case then gets `CE`.
    pub fn build(problem: &Problem<'_>, target: &Target, options: &ProgramOptions) -> Result<Self> {
        // Options also come from a saved run, which the command line's checks never saw.
        options.input_file.iter().try_for_each(|name| check_file_name(name))?;
        let bounds = options.bounds(target.language(), problem.limits);
        let Built { program, fingerprint, .. } = match target {
            Target::File(path) => build_file(path, &options.toolchain, bounds.memory_bytes)?,
            Target::Command(text) => build_command(text)?,
        };
        let name = target.name();
        let mut solution = match program {
            Ok(program) => Self::with_executor(name.clone(), Runner::new(name, program, bounds), options.cold),
            Err(words) => Self::new(name, Body::Unbuilt(words)),
        };
        solution.input_files.extend(options.input_file.iter().cloned());
        Ok(Self { fingerprint, target: Some(target.clone()), options: options.clone(), ..solution })
    }

    /// Does a solver's one-off work, so that no case is timed with it.
    pub fn prepare(&self) -> Result<()> {
        if let Body::Solver(solver) = self.body { solver.prepare() } else { Ok(()) }
    }

    /// The compiler's words, if it refused the source.
    pub fn compile_error(&self) -> Option<&str> {
        if let Body::Unbuilt(words) = &self.body { Some(words) } else { None }
    }

    pub fn is_solver(&self) -> bool {
        matches!(self.body, Body::Solver(_))
    }

    pub fn bounds(&self) -> Option<&Bounds> {
        if let Body::Program(program) = &self.body { Some(program.executor.bounds()) } else { None }
    }

    /// Its source file, if it has one.
    pub fn source(&self) -> Option<&Path> {
        match &self.target {
            Some(Target::File(path)) if Language::of_file(path).is_some() => Some(path),
            _ => None,
        }
    }

    /// Calls `run` with the job that gives this program a case.
    pub fn with_job<T>(&self, case: &Case, run: impl FnOnce(Job) -> T) -> T {
        let files: Vec<_> = self.input_files.iter().map(|name| (name.as_str(), case.bytes())).collect();
        run(Job { files: &files, stdin: case.bytes(), ..Job::default() })
    }

    /// Runs one case. With no `find_fault`, an output is left unchecked.
    #[inline]
    pub(super) fn run(&self, case: &Case, find_fault: Option<FindFault<'_>>, effort: Effort) -> Result<Outcome> {
        match &self.body {
            Body::Solver(solver) => {
                let started = Instant::now();
                let solved = catch_panic(|| solver.solve(case));
                let wall_ns = Some(started.elapsed().as_nanos() as u64);
                let output = match solved {
                    Ok(output) => output?,
                    Err(words) => return Ok(Outcome::unchecked(None).because(Cause::Panic(words))),
                };
                let fault = find_fault.map(|find_fault| find_fault(&output)).transpose()?;
                let mut outcome = Outcome { wall_ns, ..Outcome::unchecked(Some(output)) };
                fault.into_iter().for_each(|fault| outcome.settle(fault));
                Ok(outcome)
            }
            Body::Program(program) => self.run_program(program, case, find_fault, effort),
            Body::Unbuilt(words) => Ok(Outcome::unchecked(None).because(Cause::CompileError(first_error(words)))),
        }
    }

    fn run_program(
        &self,
        program: &Confirmer,
        case: &Case,
        find_fault: Option<FindFault<'_>>,
        effort: Effort,
    ) -> Result<Outcome> {
        // A checker may be a program too, so the same output is not checked twice in a row.
        let mut checked: Option<(Answer, Option<String>)> = None;
        let mut fault_in = |run: &Run| -> Result<Option<String>> {
            let Some(find_fault) = find_fault else { return Ok(None) };
            let output = Answer::from(run.stdout.clone());
            if checked.as_ref().is_none_or(|(known, _)| *known != output) {
                let fault = find_fault(&output)?;
                checked = Some((output, fault));
            }
            Ok(checked.as_ref().and_then(|(_, fault)| fault.clone()))
        };
        let bounds = program.executor.bounds();
        let cpu_limit = effort.time.filter(|&time| time < bounds.cpu);
        let Confirmed { run, start, is_flaky } = self.with_job(case, |job| {
            let mut passes = |run: &Run| Ok(run.ending == Ending::Exited(0) && fault_in(run)?.is_none());
            let mutant = effort.mutant.map(|number| number.to_string());
            let switch = mutant.as_ref().map(|number| (Effort::MUTANT_FILE, number.as_bytes()));
            let files = &[job.files, switch.as_slice()].concat();
            program.run(Job { cpu_limit, files, ..job }, effort.rigor, &mut passes)
        })?;
        let mut outcome = Outcome {
            is_flaky,
            wall_ns: Some(run.wall.as_nanos() as u64),
            cpu_ns: Some(run.usage.cpu.as_nanos() as u64),
            peak_kib: Some(run.usage.peak_kib),
            start: Some(start),
            ..Outcome::unchecked(None)
        };
        if let Some(failure) = Failure::of(&run, bounds) {
            return Ok(outcome.because(Cause::Failed(failure)));
        }
        match fault_in(&run)? {
            None if find_fault.is_none() => {}
            None => outcome.settle(None),
            Some(fault) => outcome.blame(match Failure::of_thread(&run, bounds) {
                Some(failure @ Failure::Memory(_)) => Cause::Failed(failure),
                Some(crash) => Cause::Mismatch(format!("{fault}; {crash}")),
                None => Cause::Mismatch(fault),
            }),
        }
        Ok(Outcome { output: Some(run.stdout.into()), ..outcome })
    }
}
