//! Instrumented builds, which guide a search. Their runs are never verdicts.

mod assembly;
mod java;
mod lines;
mod observation;
mod sanitized;
#[cfg(test)]
mod tests;
mod trace;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) use observation::{Comparison, Detail, Observation, Operands};
pub(crate) use sanitized::{Sanitized, Warning, WarningKind};

use self::lines::Lines;
use super::build::native_steps::{Instrumentation, Mode};
use super::build::{Source, build_edited, native, python};
use super::{Bounds, Job, Language, Program, Run, Runner, Sharing, Toolchain, WarmRun};
use crate::Result;

const STEPS: Instrumentation = Instrumentation {
    c_flags: &["-fsanitize-coverage=trace-pc", "-fno-lto"],
    rust_flags: &[
        "-Ccodegen-units=1",
        "-Crelocation-model=static",
        "-Cpasses=sancov-module",
        "-Cllvm-args=-sanitizer-coverage-level=3 -sanitizer-coverage-trace-pc -sanitizer-coverage-prune-blocks=0",
    ],
    runtime: include_str!("runtime.c"),
    wrappers: include_str!("wrappers.c"),
    wrapped: &[
        "memcpy",
        "memmove",
        "memset",
        "memchr",
        "memcmp",
        "strlen",
        "clock_gettime",
        "time",
        "getrandom",
        "_exit",
        "_Exit",
    ],
    rewrite: None,
};
/// An optimiser would remove comparisons, and mix the user's lines with a library's.
const FULL: Instrumentation = Instrumentation {
    c_flags: &[
        "-O0",
        "-g1",
        "-fsanitize-coverage=trace-pc,trace-cmp",
        "-fno-lto",
        "-fno-builtin-memcmp",
        "-fno-builtin-strcmp",
        "-fno-builtin-strncmp",
        "-fno-builtin-strstr",
    ],
    rust_flags: &[
        "-Copt-level=0",
        "-Cdebug-assertions=off",
        "-Cdebuginfo=line-tables-only",
        "-Ccodegen-units=1",
        "-Crelocation-model=static",
        "-Cpasses=sancov-module",
        "-Cllvm-args=-sanitizer-coverage-level=3 -sanitizer-coverage-trace-pc -sanitizer-coverage-prune-blocks=0",
        "-Cllvm-args=-sanitizer-coverage-trace-compares",
    ],
    rewrite: Some(assembly::rewrite),
    ..STEPS
};
const PYTHON: python::Instrumentation =
    python::Instrumentation { compiler: include_str!("instrument.py"), runtime: include_str!("runtime.py") };
/// How many times slower than the plain build a probe may be. The step limit should come first.
const SLOWDOWN: u32 = 20;

/// A program that reports what it does.
pub(crate) struct Probe {
    path: PathBuf,
    language: Language,
    toolchain: Toolchain,
    bounds: Bounds,
    /// Python's and Java's serve both details.
    full: Build,
    /// Compiled when it is first asked for.
    steps: OnceLock<Option<Build>>,
}

struct Build {
    runner: EagerRunner,
    lines: Lines,
}

impl Probe {
    /// `None` if the language or this program cannot be instrumented. `bounds` are the plain build's.
    pub fn build(path: &Path, toolchain: &Toolchain, bounds: Bounds) -> Result<Option<Self>> {
        let toolchain = toolchain.completed();
        let (Some(language), Some(full)) =
            (Language::of_file(path), Build::new(Detail::Full, path, &toolchain, bounds)?)
        else {
            return Ok(None);
        };
        Ok(Some(Self { path: path.to_owned(), language, toolchain, bounds, full, steps: OnceLock::new() }))
    }

    /// Runs one case. The program stops itself after `step_limit` steps.
    pub fn observe(&self, job: Job, detail: Detail, step_limit: u64) -> Result<Observation> {
        let request = trace::request(detail, step_limit);
        let files = &[job.files, &[(trace::FILE, &request)]].concat();
        let collect = &[job.collect, &[trace::FILE]].concat();
        let mut run = self.build_with(detail).runner.run(Job { files, collect, ..job })?;
        let trace = run.collected.pop().flatten().unwrap_or_default();
        Ok(trace::read(&trace, run))
    }

    /// About how many of the steps of [`Detail::Steps`] the plain build takes in a second.
    pub fn steps_per_second(&self) -> u64 {
        let is_pypy = self.toolchain.python.as_ref().is_some_and(|python| python.contains("pypy"));
        match self.language {
            Language::Python if !is_pypy => 100_000_000,
            Language::Java => 300_000_000,
            _ => 1_000_000_000,
        }
    }

    /// The line of the user's file at which each site is.
    pub fn lines_of(&self, sites: &[u32]) -> Vec<Option<u32>> {
        sites.iter().map(|&site| self.full.lines.of(site)).collect()
    }

    /// The lines of code that have run only if one of their blocks has, in order.
    pub fn lines(&self) -> Vec<u32> {
        self.full.lines.own_block.clone()
    }

    /// Falls back on the full build, which counts steps too.
    fn build_with(&self, detail: Detail) -> &Build {
        if detail == Detail::Full || matches!(self.language, Language::Python | Language::Java) {
            return &self.full;
        }
        let build = || Build::new(detail, &self.path, &self.toolchain, self.bounds).ok().flatten();
        self.steps.get_or_init(build).as_ref().unwrap_or(&self.full)
    }
}

impl Build {
    fn new(detail: Detail, path: &Path, toolchain: &Toolchain, bounds: Bounds) -> Result<Option<Self>> {
        let Some(Ok(source)) = Source::read(path)?.map(|source| source.driven(toolchain)) else { return Ok(None) };
        // Unoptimised code needs more stack, which is as large as the memory limit.
        let memory_bytes = bounds.memory_bytes.saturating_mul(2).saturating_add(64 << 20);
        let built = match source.language {
            // Their runtime needs POSIX signals.
            Language::C | Language::Cpp | Language::Rust if cfg!(unix) => {
                let mode = Mode::Probe(if detail == Detail::Full { &FULL } else { &STEPS });
                native::build(&source, toolchain, memory_bytes, mode)?
                    .map(|native| (native.program, Lines::read(&native.folder)))
            }
            Language::Python => python::build_probe(&source, toolchain, &PYTHON)?
                .map(|(program, folder)| (program, Lines::read(&folder))),
            Language::Java => {
                let Some((text, lines)) = java::instrument(&source.text) else { return Ok(None) };
                build_edited(path, &text, toolchain, memory_bytes)?.program.map(|program| (program, lines))
            }
            _ => return Ok(None),
        };
        let bounds = Bounds { cpu: bounds.cpu.saturating_mul(SLOWDOWN), memory_bytes, ..bounds };
        Ok(built.ok().map(|(program, lines)| Self { runner: EagerRunner::new(path, program, bounds), lines }))
    }
}

/// Starts a program warm whenever it can, and confirms nothing.
struct EagerRunner {
    runner: Runner,
    is_cold: AtomicBool,
}

impl EagerRunner {
    fn new(path: &Path, program: Program, bounds: Bounds) -> Self {
        Self { runner: Runner::new(path.display().to_string(), program, bounds), is_cold: false.into() }
    }

    fn run(&self, job: Job) -> Result<Run> {
        if !self.is_cold.load(Relaxed) {
            match self.runner.warm(job)? {
                WarmRun::Ran { run, .. } => return Ok(run),
                WarmRun::Impossible => self.is_cold.store(true, Relaxed),
                WarmRun::Inconclusive | WarmRun::NotTried => {}
            }
        }
        self.runner.cold(job, Sharing::Shared)
    }
}
