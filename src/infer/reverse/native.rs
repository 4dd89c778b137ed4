//! Reverses a C++ validator that uses testlib.h or Kattis's validator.h, by pasting a shim after its `#include`.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::pattern::{Pattern, Unit};
use super::trace::{Budget, Choice, Choices, End, Expected, Failure, Read, Reverser, Trace};
use crate::Result;
use crate::exec::{Bounds, BuildMode, Ending, Job, Run, Runner, Sharing, Toolchain, WarmRun, build_edited};

const SHIM: &str = include_str!("shim.hpp");
const TESTLIB: &str = include_str!("testlib.hpp");
const KATTIS: &str = include_str!("kattis.hpp");
/// validator.h leaves by `_Exit`, which would not print the case.
const BEFORE_KATTIS: &str = "#include <cstdlib>\n#define _Exit exit\n";
/// Generous, since `TIME` is what stops a run.
const BOUNDS: Bounds = Bounds { cpu: Duration::from_secs(20), memory_bytes: 1 << 30, output_bytes: 512 << 20 };
/// A run may take this long, and as much again for each 10,000 reads that it is allowed.
const TIME: Duration = Duration::from_millis(150);
/// The shim's exit status when it has made its most reads.
const TOO_MANY_READS: i32 = 2;

/// The patterns that are already parsed, by their source and unit.
type Patterns<'a> = FxHashMap<(&'a str, i64), Arc<Pattern>>;

pub(super) struct Native {
    runner: Runner,
    arguments: Vec<OsString>,
    /// The exit status for a valid case.
    acceptance: i32,
}

/// The validator's source with the shim in it, and the exit status with which it accepts.
fn with_shim(source: &str) -> Option<(String, i32)> {
    let include =
        Regex::new(r#"(?m)^[ \t]*#[ \t]*include[ \t]*[<"](?:[^>"\n]*/)?(testlib|validator)\.h[>"].*"#).ok()?;
    let found = include.captures(source)?;
    let line = found.get(0)?;
    let (before, after, acceptance) =
        if &found[1] == "testlib" { ("", TESTLIB, 0) } else { (BEFORE_KATTIS, KATTIS, 42) };
    // The user's later headers come first, out of reach of the shim's macros.
    let (head, tail) = (&source[..line.start()], &source[line.end()..]);
    let is_header = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with("#include <");
    let (headers, tail) = tail.split_at(tail.split_inclusive('\n').take_while(is_header).map(str::len).sum());
    Some((format!("{head}{before}{}{headers}\n#undef _Exit\n{SHIM}{after}{tail}", line.as_str()), acceptance))
}

impl Native {
    /// `None` if the validator uses neither header, or a part of one that cannot be reversed.
    pub fn build(path: &Path, source: &str, toolchain: &Toolchain, arguments: &[OsString]) -> Result<Option<Self>> {
        let Some((source, acceptance)) = with_shim(source) else { return Ok(None) };
        // An optimiser would copy and merge call sites, and takes three times as long over testlib.
        let cxxflags = Some(format!("{} -O0 -w", toolchain.cxxflags.as_deref().unwrap_or_default()));
        let toolchain = Toolchain { cxxflags, mode: BuildMode::Asserting, ..toolchain.clone() };
        let program = build_edited(path, &source, &toolchain, BOUNDS.memory_bytes)?.program.ok();
        let runner = |program| Runner::new(format!("the validator {} in reverse", path.display()), program, BOUNDS);
        Ok(program.map(|program| Self { runner: runner(program), arguments: arguments.to_vec(), acceptance }))
    }

    /// Runs the validator on choices, or else on a case. In the file, `Q` begins the choices of a site.
    fn run(&self, choices: &Choices, case: &str, budget: Budget) -> Result<Trace> {
        let mut file = format!("R{}\nF{}\n", budget.reads, budget.failures);
        for (site, choices) in choices {
            let _ = writeln!(file, "Q{site}");
            for choice in choices {
                let _ = match choice {
                    Choice::Number(value) => writeln!(file, "={value}"),
                    Choice::Text(text) => writeln!(file, "={}", text.replace('\n', "\\")),
                };
            }
        }
        let files = [("choices", file.as_bytes()), ("case", case.as_bytes())];
        let cpu_limit = Some(TIME.saturating_mul(1 + (budget.reads / 10_000).min(1000) as u32));
        let job = Job { arguments: &self.arguments, files: &files, cpu_limit, ..Job::default() };
        // The unchanged validator confirms whatever comes of a run, so a warm one needs no cold one.
        let run = match self.runner.warm(job)? {
            WarmRun::Ran { run, .. } => run,
            _ => self.runner.cold(job, Sharing::Shared)?,
        };
        Ok(self.trace(&run))
    }

    fn trace(&self, run: &Run) -> Trace {
        let mut trace = Trace::new(match run.ending {
            Ending::Exited(status) if status == self.acceptance => End::Finished,
            Ending::Exited(TOO_MANY_READS) | Ending::OverMemory | Ending::OverOutput => End::TooManyReads,
            ending if ending.is_timeout() => End::TimedOut,
            _ => End::Stopped,
        });
        let output = String::from_utf8_lossy(&run.stdout);
        let parts = output.strip_prefix("T\n").map(|text| ("", text)).or_else(|| output.split_once("\nT\n"));
        let (records, text) = parts.unwrap_or_default();
        trace.text = text.to_owned();
        let mut patterns = FxHashMap::default();
        // The validator's own printing may stand among the records.
        records.lines().for_each(|record| _ = add_record(record, &mut trace, &mut patterns));
        trace
    }
}

/// Adds a line of the shim's output: `F` for a failed check, or a read of a number (`N`), a string (`S`) or an end (`E`).
fn add_record<'a>(record: &'a str, trace: &mut Trace, patterns: &mut Patterns<'a>) -> Option<()> {
    let (kind, rest) = record.split_once('\t')?;
    if kind == "F" {
        trace.failures.push(Failure { reads: trace.reads.len(), message: rest.to_owned() });
        return Some(());
    }
    let mut fields = rest.split('\t');
    let mut number = || fields.next()?.parse::<i64>().ok();
    let site = number()?;
    let start = usize::try_from(number()?).ok()?;
    let value = number()?;
    let rest = trace.text.get(start..)?;
    let (expected, value, length) = match kind {
        "N" => {
            let expected = Expected::Number { low: number()?, high: number()?, digits: number()?.try_into().ok()? };
            (expected, Choice::Number(value), rest.bytes().take_while(|byte| b"-.0123456789".contains(byte)).count())
        }
        "S" => {
            let unit_code = number()?;
            let source = fields.next()?;
            let text = rest.get(..value.try_into().ok()?)?;
            let unit = [Unit::Token, Unit::Line, Unit::Letter].get(unit_code as usize).copied()?;
            let pattern = patterns.entry((source, unit_code)).or_insert_with(|| {
                Arc::new(if source.is_empty() { Pattern::any(unit) } else { Pattern::testlib(source, unit) })
            });
            (Expected::Text(Arc::clone(pattern)), Choice::Text(text.to_owned()), text.len())
        }
        "E" => (Expected::End, Choice::Number(value), 0),
        _ => return None,
    };
    trace.names.entry(site).or_insert_with(|| fields.next().unwrap_or_default().to_owned());
    trace.reads.push(Read { site, expected, value, bytes: start..start + length });
    Some(())
}

impl Reverser for Native {
    fn write(&self, choices: &Choices, budget: Budget) -> Result<Trace> {
        self.run(choices, "", budget)
    }

    fn read(&self, case: &str) -> Result<Trace> {
        self.run(&Choices::new(), case, Budget { reads: 2 * case.len() + 100, failures: 1 })
    }
}
