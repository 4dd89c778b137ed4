//! C and C++ with sanitizers that report undefined behaviour and go on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use super::EagerRunner;
use crate::Result;
use crate::exec::build::native_steps::Mode;
use crate::exec::build::{Source, native};
use crate::exec::{Bounds, Job, Language, Program, Run, Toolchain};
use crate::text::printable;
use crate::threads::lock;

const ADDRESS_OPTIONS: &str = "detect_leaks=0:print_legend=0:quarantine_size_mb=16:halt_on_error=0:handle_abort=1:\
                               malloc_context_size=0:allocator_may_return_null=1:allow_addr2line=1";
const SLOWDOWN: u32 = 5;

/// Undefined behaviour, which may or may not harm a judge's build.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Warning {
    /// In the user's file.
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WarningKind {
    /// Of a signed integer, by arithmetic or by a shift.
    Overflow,
    OutOfBounds,
    Other,
}

impl Warning {
    pub fn kind(&self) -> WarningKind {
        let says = |signs: &[&str]| signs.iter().any(|sign| self.message.contains(sign));
        if says(&["signed integer overflow", "cannot be represented in type", "is too large for"]) {
            WarningKind::Overflow
        } else if says(&["out of bounds", "buffer overflow", "buffer underflow", "insufficient space"])
            || says(&["invalid address", "container overflow", "size()", "empty()"])
        {
            WarningKind::OutOfBounds
        } else {
            WarningKind::Other
        }
    }
}

pub(crate) struct Sanitized {
    /// The source's file name.
    name: String,
    /// Prints stacks as offsets, since looking their lines up takes a tenth of a second.
    quick: EagerRunner,
    with_lines: EagerRunner,
    /// The line that `with_lines` gave for each stack.
    lines: Mutex<BTreeMap<String, Option<u32>>>,
}

struct Finding {
    warning: Warning,
    /// The program's own frames.
    stack: String,
}

impl Sanitized {
    /// `None` for another language, or if the compiler has no sanitizers. `bounds` are the plain build's.
    pub fn build(path: &Path, toolchain: &Toolchain, bounds: Bounds) -> Result<Option<Self>> {
        let is_c = |source: &Source| matches!(source.language, Language::C | Language::Cpp);
        let Some(Ok(source)) = Source::read(path)?.filter(is_c).map(|source| source.driven(toolchain)) else {
            return Ok(None);
        };
        let memory_bytes = bounds.memory_bytes.saturating_mul(2).saturating_add(512 << 20);
        let Ok(native) = native::build(&source, &toolchain.completed(), memory_bytes, Mode::Warn)? else {
            return Ok(None);
        };
        let bounds = Bounds { cpu: bounds.cpu.saturating_mul(SLOWDOWN), memory_bytes, ..bounds };
        let runner = |symbolize: u8| {
            let set = |launch: crate::exec::Launch| {
                let launch = launch.setting("ASAN_OPTIONS", format!("{ADDRESS_OPTIONS}:symbolize={symbolize}"));
                launch.setting("UBSAN_OPTIONS", format!("print_stacktrace=1:symbolize={symbolize}"))
            };
            let Program { cold, warm, .. } = native.program.clone();
            let warm = warm.filter(|_| symbolize == 0).map(|(launch, isolation)| (set(launch), isolation));
            EagerRunner::new(path, Program { cold: set(cold), warm, ..Program::default() }, bounds)
        };
        Ok(Some(Self { name: source.name(), quick: runner(0), with_lines: runner(1), lines: Mutex::default() }))
    }

    /// Runs one case. The warnings are distinct, and in the order of their finding.
    pub fn run(&self, job: Job) -> Result<(Run, Vec<Warning>)> {
        let run = self.quick.run(job)?;
        let found = findings(&printable(&run.stderr), &self.name);
        let is_new =
            |finding: &Finding| finding.warning.line.is_none() && !lock(&self.lines).contains_key(&finding.stack);
        if found.iter().any(is_new) {
            let mut again = findings(&printable(&self.with_lines.run(job)?.stderr), &self.name).into_iter();
            for finding in &found {
                lock(&self.lines).insert(finding.stack.clone(), again.next().and_then(|same| same.warning.line));
            }
        }
        let mut warnings = Vec::new();
        for Finding { mut warning, stack } in found {
            warning.line = warning.line.or_else(|| lock(&self.lines).get(&stack).copied().flatten());
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        Ok((run, warnings))
    }
}

fn findings(stderr: &str, name: &str) -> Vec<Finding> {
    let mut found: Vec<Finding> = Vec::new();
    // Whether the next stack is that of the last finding, and not of an allocation, say.
    let mut wants_stack = false;
    for text in stderr.lines() {
        let is_frame = text.trim_start().starts_with('#');
        if let Some(message) = message(text) {
            found.push(Finding { warning: Warning { line: line_in(text, name), message }, stack: String::new() });
            wants_stack = true;
        } else if let Some(Finding { warning, stack }) = found.last_mut().filter(|_| wants_stack) {
            if is_frame {
                warning.line = warning.line.or_else(|| line_in(text, name));
                *stack += text.split_once("program+").map_or("|", |(_, offset)| offset);
            } else if let Some(access) = ["READ", "WRITE"].into_iter().find(|access| text.starts_with(access)) {
                warning.message += &format!(" on a {}", access.to_lowercase());
            }
            wants_stack = is_frame || stack.is_empty();
        }
    }
    found
}

/// What a line that starts a finding says, without addresses, which differ from run to run.
fn message(text: &str) -> Option<String> {
    if let Some((_, cause)) = text.split_once(": runtime error: ") {
        let words: Vec<_> = cause.split(' ').filter(|word| !word.starts_with("0x")).collect();
        return Some(words.join(" "));
    }
    if let Some((_, cause)) = text.split_once("ERROR: AddressSanitizer: ") {
        let kind = cause.trim_start_matches("attempting ").split([' ', ':']).next()?;
        // An abort is the program's own choice, and sanitized code needs more stack and memory.
        let is_no_finding = ["ABRT", "stack-overflow", "out", "requested", "allocator"].contains(&kind);
        let kind = match kind {
            "SEGV" => "access to an invalid address",
            "FPE" => "arithmetic error, such as a division by zero",
            other => other,
        };
        return (!is_no_finding).then(|| kind.replace('-', " "));
    }
    let (place, condition) = text.split_once(": Assertion '").or_else(|| text.split_once(": assertion "))?;
    // The library's own place, then the function's whole signature.
    let function = place.split_once(": ").map_or("", |(_, function)| function.split('(').next().unwrap_or_default());
    let function = function.rsplit("::").next().filter(|name| !name.is_empty()).unwrap_or("a library function");
    place.contains("/c++/").then(|| format!("{function} needs {}", condition.trim_end_matches("' failed.")))
}

/// The number after `name:`.
fn line_in(text: &str, name: &str) -> Option<u32> {
    text.match_indices(&format!("{name}:")).find_map(|(start, found)| {
        let is_whole_name = !text[..start].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        text[start + found.len()..].split([':', ' ']).next().filter(|_| is_whole_name)?.parse().ok()
    })
}
