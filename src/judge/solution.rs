//! Something under test: one of a problem's solvers, or a user's program.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::source::{is_recursive, shows_identity_hashes};
use super::stack::StackCheck;
use super::{Artifacts, Cause, Outcome};
use crate::exec::{
    Bounds, BuildMode, Built, Confirmed, Confirmer, Ending, Executor, Failure, Job, Language, ProgramOptions, Rigor,
    Run, Runner, Sandbox, Start, Target, Toolchain, build_command, build_edited, build_file, build_text,
    check_file_name, first_error,
};
use crate::pipeline::catch_panic;
use crate::problem::{
    Build, Dialogue, Fault, Interactor, MissingFile, NamedFiles, Problem, Submission, Tested, Wrapped,
};
use crate::puzzle::{Assumption, Case, Judgement};
use crate::text::read_text;
use crate::threads::lock;
use crate::{Answer, Error, Result, Solver, files};

/// A program that misses more files than this wants something other than its case.
const MOST_INPUT_FILES: usize = 4;

pub(super) type JudgeOutput<'a> = &'a dyn Fn(&Answer) -> Result<Judgement>;

/// How much to spend on a case.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub rigor: Rigor,
    /// Stops the program sooner than its time limit would. A `TLE` then says nothing.
    pub time: Option<Duration>,
    /// Which mutants to switch on, in a program that holds many. It reads this number from [`Self::MUTANT_FILE`].
    pub mutant: Option<u64>,
}

impl Effort {
    /// What a verdict needs.
    pub const FULL: Self = Self { rigor: Rigor::Verdict, time: None, mutant: None };
    /// One run.
    pub const SCREEN: Self = Self { rigor: Rigor::Screen, time: None, mutant: None };
    pub const MUTANT_FILE: &'static str = "puzzlefuzz-mutant";

    /// Calls `run` with the job as this effort changes it.
    fn apply<T>(self, job: Job, bounds: &Bounds, run: impl FnOnce(Job) -> T) -> T {
        let mutant = self.mutant.map(|number| number.to_string());
        let switch = mutant.as_ref().map(|number| (Self::MUTANT_FILE, number.as_bytes()));
        let files = &[job.files, switch.as_slice()].concat();
        run(Job { cpu_limit: self.time.filter(|&time| time < bounds.cpu), files, ..job })
    }
}

/// Built, and ready for many threads to run at once.
pub(crate) struct Solution<'a> {
    pub name: String,
    /// A hash of a program's source, headers and flags, the same on any machine and path.
    pub fingerprint: String,
    /// What a program was built from, and how.
    pub target: Option<Target>,
    pub options: ProgramOptions,
    /// More are added as its errors name them.
    files: Mutex<Arc<NamedFiles>>,
    is_interactive: bool,
    keeps_artifacts: bool,
    stack_check: Option<StackCheck>,
    body: Body<'a>,
}

/// The source to build.
#[derive(Clone, Copy)]
enum Text<'t> {
    OfTarget,
    /// In place of the file's own, with the headers and modules beside that.
    Edited(&'t str),
    Alone(&'t str),
}

enum Body<'a> {
    Solver(&'a dyn Solver<Case>),
    Program(Confirmer),
    /// A program that the problem's tester starts.
    Wrapped(Wrapped),
    /// With the compiler's words.
    Unbuilt(String),
}

impl<'a> Solution<'a> {
    fn new(name: String, body: Body<'a>) -> Self {
        let (fingerprint, target, options, files, is_interactive, stack_check) = Default::default();
        Self { name, fingerprint, target, options, files, is_interactive, keeps_artifacts: false, stack_check, body }
    }

    pub fn solver(solver: &'a dyn Solver<Case>) -> Self {
        Self::new(solver.name().to_owned(), Body::Solver(solver))
    }

    pub fn with_executor(name: String, executor: impl Executor + 'static, always_cold: bool) -> Self {
        Self::new(name, Body::Program(Confirmer::new(executor, always_cold)))
    }

    /// A compile error is no `Err`: every case then gets `CE`.
    pub fn build(problem: &Problem<'_>, target: &Target, options: &ProgramOptions) -> Result<Self> {
        Self::build_edited(problem, target, None, options)
    }

    /// The same, with `edited` in place of the text of the target's file.
    pub fn build_edited(
        problem: &Problem<'_>,
        target: &Target,
        edited: Option<&str>,
        options: &ProgramOptions,
    ) -> Result<Self> {
        let own = problem.material.submissions.iter().find(|submission| submission.is_at(target));
        Self::build_as(
            problem,
            target,
            edited.map_or(Text::OfTarget, Text::Edited),
            options,
            own.map(|submission| &submission.build),
        )
    }

    /// The same for source that lies in no file. `name` shows its language.
    pub fn of_text(problem: &Problem<'_>, name: &Path, text: &str, options: &ProgramOptions) -> Result<Self> {
        let solution = Self::build_as(problem, &Target::File(name.to_owned()), Text::Alone(text), options, None)?;
        Ok(Self { target: None, ..solution })
    }

    /// One of a problem's own solutions, as its judge builds and runs it.
    pub fn of_submission(problem: &Problem<'_>, submission: &Submission, options: &ProgramOptions) -> Result<Self> {
        let mut build = submission.build.clone();
        build.python = build.python_on_judge.take().or(build.python);
        let mut solution = Self::build_as(problem, &submission.target, Text::OfTarget, options, Some(&build))?;
        if build.uses_only_streams {
            solution.files = Mutex::new(NamedFiles::none().into());
        }
        Ok(solution)
    }

    fn build_as(
        problem: &Problem<'_>,
        target: &Target,
        text: Text<'_>,
        options: &ProgramOptions,
        build: Option<&Build>,
    ) -> Result<Self> {
        problem.check_judgeable()?;
        // Options also come from a saved run, which the command line's checks never saw.
        options.input_file.iter().try_for_each(|name| check_file_name(name))?;
        let output_limit = options.output_limit.or(problem.limits.output_bytes);
        let bounds = ProgramOptions { output_limit, ..options.clone() }
            .bounds(target.language().filter(|_| !problem.limits.are_exact), problem.limits.base);
        let mut toolchain = options.toolchain.clone();
        toolchain.include_folders.extend(problem.material.include_folders.iter().cloned());
        confine(&mut toolchain.sandbox, problem, target);
        if let Some(build) = build {
            build.apply_to(&mut toolchain);
        }
        if let Target::File(path) = target {
            problem.calling.apply_to(&mut toolchain, path);
        }
        let built = match (target, text) {
            (Target::File(name), Text::Alone(text)) => build_text(name, text, &toolchain, bounds.memory_bytes)?,
            (Target::File(path), Text::Edited(text)) => build_edited(path, text, &toolchain, bounds.memory_bytes)?,
            (Target::File(path), Text::OfTarget) => build_file(path, &toolchain, bounds.memory_bytes)?,
            (Target::Command(text), _) => build_command(text, &toolchain)?,
        };
        let mut files = problem.calling.named_files().with_those_of(&built);
        options.input_file.iter().for_each(|name| _ = files.add_input(name));
        let (name, Built { program, fingerprint, .. }) = (target.name(), built);
        let text_in = |languages: &[Language]| match (target, text) {
            _ if !languages.contains(&target.language()?) => None,
            (_, Text::Alone(text)) => Some(text.to_owned()),
            (Target::File(path), _) => read_text(path, 1 << 20).ok(),
            _ => None,
        };
        // A solution that runs until its time is up scores otherwise when it starts warm.
        let is_cold = options.cold
            || problem.objective().is_some()
            || text_in(&[Language::Java]).is_some_and(|text| shows_identity_hashes(&text));
        let mut solution = match (program, problem.tester()) {
            (Ok(program), Some(tester)) => Self::new(name.clone(), Body::Wrapped(tester.wrap(name, program, bounds)?)),
            (Ok(program), None) => Self::with_executor(name.clone(), Runner::new(name, program, bounds), is_cold),
            (Err(words), _) => Self::new(name, Body::Unbuilt(words)),
        };
        if let (Target::File(path), Text::OfTarget) = (target, text)
            && text_in(&[Language::Java, Language::JavaScript]).is_some_and(|text| is_recursive(&text))
        {
            let (path, toolchain) = (path.clone(), Toolchain { mode: BuildMode::UsualStack, ..toolchain.clone() });
            solution.stack_check = Some(StackCheck::new(move || {
                let program = build_file(&path, &toolchain, bounds.memory_bytes)?.program.map_err(Error::new)?;
                Ok(Box::new(Runner::new(path.display().to_string(), program, bounds)))
            }));
        }
        Ok(Self {
            fingerprint,
            target: Some(target.clone()),
            options: ProgramOptions { toolchain, ..options.clone() },
            files: Mutex::new(files.into()),
            is_interactive: problem.interactor().is_some() || problem.tester().is_some(),
            keeps_artifacts: problem.objective().is_some(),
            ..solution
        })
    }

    /// The same program in another build, unless that does not compile.
    pub fn rebuilt(&self, problem: &Problem<'_>, mode: BuildMode) -> Result<Option<Solution<'static>>> {
        let Some(target) = &self.target else { return Ok(None) };
        let toolchain = Toolchain { mode, ..self.options.toolchain.clone() };
        let built = Solution::build(problem, target, &ProgramOptions { toolchain, ..self.options.clone() })?;
        Ok(built.compile_error().is_none().then_some(built))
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

    /// Whether it is this very solver of its problem.
    pub(super) fn is(&self, solver: &dyn Solver<Case>) -> bool {
        matches!(self.body, Body::Solver(own) if std::ptr::addr_eq(own, solver))
    }

    pub fn bounds(&self) -> Option<&Bounds> {
        match &self.body {
            Body::Program(program) => Some(program.executor.bounds()),
            Body::Wrapped(wrapped) => Some(&wrapped.bounds),
            Body::Solver(_) | Body::Unbuilt(_) => None,
        }
    }

    /// Its source file, if it has one.
    pub fn source(&self) -> Option<&Path> {
        match &self.target {
            Some(Target::File(path)) if Language::of_file(path).is_some() => Some(path),
            _ => None,
        }
    }

    /// What probes and sanitizers are built from. They never run with an interactor, and so not at all where there is one.
    pub fn instrumentable(&self) -> Option<(&Path, Bounds)> {
        self.source().zip(self.bounds().copied()).filter(|_| !self.is_interactive)
    }

    /// What its user should know, though it passes.
    pub fn remark(&self) -> Option<Cause> {
        self.stack_check.as_ref().is_some_and(StackCheck::has_overflowed).then_some(Cause::NeedsLargeStack)
    }

    fn files(&self) -> Arc<NamedFiles> {
        lock(&self.files).clone()
    }

    /// Calls `run` with the job that gives this program a case.
    pub fn with_job<T>(&self, case: &Case, run: impl FnOnce(Job) -> T) -> T {
        self.files().with_job(case, run)
    }

    /// Puts the output of such a job in `run.stdout`, wherever the program wrote it.
    pub fn take_output(&self, run: &mut Run) {
        self.files().take_output(run);
    }

    /// Lets it talk to the interactor. Its output is then what the interactor writes to its output file.
    pub(super) fn interact(
        &self,
        problem: &Problem<'_>,
        interactor: &Interactor,
        (case, answer): (&Case, Option<&Answer>),
        effort: Effort,
    ) -> Result<Outcome> {
        let program = match (&self.body, &problem.judging.reference) {
            (Body::Program(program), _) => &*program.executor,
            (Body::Solver(_), Some(reference)) => reference.tool.executor()?,
            _ => return self.run(case, &|_| Ok(Judgement::UNCHECKED), effort),
        };
        let interact = |job: Job| interactor.interact((program, job), case, answer, effort.rigor);
        let Dialogue { run, fault, credit, is_flaky, transcript } =
            effort.apply(Job::default(), program.bounds(), interact)?;
        let stderr = if fault.is_some() { run.stderr.clone() } else { Vec::new() };
        let outcome =
            Outcome { stderr, transcript: transcript.map(Box::new), credit, ..measured(&run, Start::Cold, is_flaky) };
        Ok(match fault {
            Some(Fault::Failed(failure)) => outcome.because(Cause::Failed(failure)),
            Some(Fault::Rejected(why)) => outcome.because(Cause::Rejected(why)),
            Some(Fault::Unreadable(why)) => {
                // With an answer, the interactor has been seen to work on this case.
                let assumption = answer.is_none().then_some(Assumption::CheckerCrashed);
                Outcome { assumption, ..outcome.because(Cause::Rejected(why)) }
            }
            None => Outcome { output: Some(run.stdout.into()), ..outcome },
        })
    }

    /// Lets the problem's tester start it. Its output is then what the tester prints.
    pub(super) fn run_under_tester(&self, problem: &Problem<'_>, case: &Case, effort: Effort) -> Result<Outcome> {
        let (Body::Wrapped(wrapped), Some(tester), Some(objective)) =
            (&self.body, problem.tester(), problem.objective())
        else {
            return self.run(case, &|_| Ok(Judgement::UNCHECKED), effort);
        };
        let cpu_limit = effort.time.filter(|&time| time < wrapped.bounds.cpu);
        let Tested { run, result } = tester.test(wrapped, case, objective, (effort.rigor, cpu_limit))?;
        let mut outcome =
            Outcome { artifacts: Some(artifacts(&run, result.is_err())), ..measured(&run, Start::Cold, false) };
        match result {
            Ok(judgement) => {
                outcome.settle(judgement);
                outcome.output = Some(run.stdout.into());
            }
            Err(failure) => outcome.blame(Cause::Failed(failure)),
        }
        Ok(outcome)
    }

    /// Runs one case.
    #[inline]
    pub(super) fn run(&self, case: &Case, judge: JudgeOutput<'_>, effort: Effort) -> Result<Outcome> {
        match &self.body {
            Body::Solver(solver) => {
                let started = Instant::now();
                let solved = catch_panic(|| solver.solve(case));
                let wall_ns = Some(started.elapsed().as_nanos() as u64);
                let output = match solved {
                    Ok(output) => output?,
                    Err(words) => return Ok(Outcome::unchecked(None).because(Cause::Panic(words))),
                };
                let judgement = judge(&output)?;
                let mut outcome = Outcome { wall_ns, ..Outcome::unchecked(Some(output)) };
                outcome.settle(judgement);
                Ok(outcome)
            }
            Body::Program(program) => self.run_program(program, case, judge, effort),
            Body::Wrapped(_) => Err(Error::new("a solution runs only under its problem's tester")),
            Body::Unbuilt(words) => Ok(Outcome::unchecked(None).because(Cause::CompileError(first_error(words)))),
        }
    }

    fn run_program(&self, program: &Confirmer, case: &Case, judge: JudgeOutput<'_>, effort: Effort) -> Result<Outcome> {
        let files = self.files();
        // A checker may be a program too, so the same output is not checked twice in a row.
        let mut judged: Option<(Answer, Judgement)> = None;
        let mut judge_run = |run: &Run| -> Result<Judgement> {
            let output = Answer::from(files.output(run).to_vec());
            let judgement = match judged.take() {
                Some((known, judgement)) if known == output => judgement,
                _ => judge(&output)?,
            };
            judged = Some((output, judgement.clone()));
            Ok(judgement)
        };
        let bounds = program.executor.bounds();
        let Confirmed { mut run, start, is_flaky } = files.with_job(case, |job| {
            // An output that is only spelled otherwise is not worth a second run on every case.
            let is_fine = |judged: Judgement| !judged.is_rejected() || judged.assumption == Some(Assumption::Spelling);
            let mut passes = |run: &Run| Ok(run.ending == Ending::Exited(0) && is_fine(judge_run(run)?));
            effort.apply(job, bounds, |job| program.run(job, effort.rigor, &mut passes))
        })?;
        let mut outcome = measured(&run, start, is_flaky);
        outcome.stderr.clone_from(&run.stderr);
        outcome.artifacts = self.keeps_artifacts.then(|| artifacts(&run, run.ending != Ending::Exited(0)));
        match (Failure::of(&run, bounds), MissingFile::of(&run)) {
            (Some(Failure::Crash(crash)), Some(missing)) => {
                if missing.name.is_some_and(|name| self.supply(&name, &files)) {
                    return self.run_program(program, case, judge, effort);
                }
                let advised = format!("{crash}; if it reads the case from a file, name that with --input-file");
                return Ok(outcome.because(Cause::Failed(Failure::Crash(advised))));
            }
            (Some(failure), _) => return Ok(outcome.because(Cause::Failed(failure))),
            (None, _) => {}
        }
        let judgement = judge_run(&run)?;
        // The crash of a thread other than the main one ends no Java program, and explains its wrong output.
        match if judgement.is_rejected() { Failure::of_thread(&run, bounds) } else { None } {
            Some(failure @ Failure::Memory(_)) => outcome.blame(Cause::Failed(failure)),
            Some(crash) => outcome.blame(Cause::Mismatch(format!("{}; {crash}", judgement.message))),
            None => outcome.settle(judgement),
        }
        if let Some(check) = self.stack_check.as_ref().filter(|_| outcome.cause.is_none())
            && effort.rigor == Rigor::Verdict
            && files.with_job(case, |job| check.overflows(job))?
        {
            outcome.cause = Some(Box::new(Cause::NeedsLargeStack));
        }
        if outcome.verdict == crate::Verdict::Ac {
            outcome.stderr = Vec::new();
        }
        files.take_output(&mut run);
        Ok(Outcome { output: Some(run.stdout.into()), ..outcome })
    }

    /// Puts the case in this file from now on. Says whether a run that had only `given` should be tried again.
    fn supply(&self, name: &str, given: &NamedFiles) -> bool {
        let is_new = given.clone().add_input(name) && given.input_count() < MOST_INPUT_FILES;
        if is_new {
            Arc::make_mut(&mut lock(&self.files)).add_input(name);
        }
        is_new
    }
}

/// Keeps the problem's folder and programs from a solution.
fn confine(sandbox: &mut Sandbox, problem: &Problem<'_>, target: &Target) {
    let submissions = || problem.material.submissions.iter().map(|submission| &submission.target);
    let folder = problem.provenance.path.as_deref().map(|path| if path.is_dir() { path } else { files::parent(path) });
    let tools = problem.tools().map(|tool| &*tool.path);
    sandbox.hide(tools.chain(submissions().filter_map(Target::path)).chain(folder));
    sandbox.is_foreign |= problem.provenance.is_package && submissions().any(|submission| submission == target);
}

fn artifacts(run: &Run, has_failed: bool) -> Box<Artifacts> {
    let stdout = if has_failed { run.stdout.clone() } else { Vec::new() };
    Box::new(Artifacts { stdout, stderr: run.stderr.clone(), page: Vec::new() })
}

fn measured(run: &Run, start: Start, is_flaky: bool) -> Outcome {
    Outcome {
        is_flaky,
        wall_ns: Some(run.wall.as_nanos() as u64),
        cpu_ns: Some(run.usage.cpu.as_nanos() as u64),
        peak_kib: Some(run.usage.peak_kib),
        start: Some(start),
        ..Outcome::unchecked(None)
    }
}
