//! Says why a run failed.

use std::fmt::{self, Display};

use super::os::MOST_THREADS;
use super::sandbox::denial;
use super::{Bounds, Ending, Run, signal_name};
use crate::text::{byte_size, duration, printable};

/// How runtimes end when an allocation is refused.
const OUT_OF_MEMORY: [&str; 7] = [
    "std::bad_alloc",
    "MemoryError",
    "heap out of memory",
    "memory allocation of",
    "Array buffer allocation failed",
    "AddressSanitizer: allocation-size-too-big",
    "AddressSanitizer: out-of-memory",
];
const DETAIL_CHARACTERS: usize = 400;

/// How a run went wrong, with the cause in words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Failure {
    Crash(String),
    Time(String),
    Memory(String),
    Output(String),
}

impl Failure {
    /// `None` if the program ended normally.
    pub fn of(run: &Run, bounds: &Bounds) -> Option<Self> {
        let time = |time: std::time::Duration| duration(time.as_nanos() as u64);
        let how = match run.ending {
            Ending::Exited(0) => return None,
            Ending::Exited(status) => format!("exit status {status}"),
            Ending::Signaled(signal) => format!("killed by {}", signal_name(signal)),
            Ending::OverCpu => return Some(Self::Time(format!("used more than {} of CPU time", time(bounds.cpu)))),
            Ending::OverWall => {
                let (wall, cpu) = (time(bounds.wall()), time(run.usage.cpu));
                return Some(Self::Time(format!(
                    "still asleep or waiting after {wall}, having used {cpu} of CPU time"
                )));
            }
            Ending::OverMemory => {
                return Some(Self::Memory(format!("used more than {} of memory", byte_size(bounds.memory_bytes))));
            }
            Ending::OverProcesses => {
                let words = format!("had more than {MOST_THREADS} threads and processes; --no-sandbox allows that");
                return Some(Self::Crash(words));
            }
            Ending::OverFiles => {
                let limit = byte_size(bounds.file_bytes());
                return Some(Self::Output(format!("wrote more than {limit} of files; --output-limit raises that")));
            }
            Ending::OverOutput => {
                return Some(Self::Output(format!("printed more than {}", byte_size(bounds.output_bytes))));
            }
        };
        let stderr = printable(&run.stderr);
        let words = last_words(&stderr);
        let mut detail = if words.is_empty() { how } else { format!("{how}: {words}") };
        detail.extend(super::missing::advice(&stderr).map(|advice| format!("; {advice}")));
        Some(out_of_memory(&stderr, bounds).unwrap_or(Self::Crash(detail)))
    }

    /// What went wrong though the program exited normally: a second thread's crash, or a denial by the sandbox.
    pub fn of_thread(run: &Run, bounds: &Bounds) -> Option<Self> {
        let stderr = printable(&run.stderr);
        let crash = &stderr[stderr.rfind("Exception in thread ").or_else(|| stderr.rfind(denial::PREFIX))?..];
        Some(out_of_memory(crash, bounds).unwrap_or_else(|| Self::Crash(last_words(crash))))
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Crash(words) | Self::Time(words) | Self::Memory(words) | Self::Output(words)) = self;
        formatter.write_str(words)
    }
}

fn out_of_memory(stderr: &str, bounds: &Bounds) -> Option<Failure> {
    // Python's tracebacks quote source in lines that are indented this far.
    let mut lines = stderr.lines().filter(|line| !line.starts_with("    "));
    let line = lines.rfind(|line| OUT_OF_MEMORY.iter().any(|sign| line.contains(sign)))?;
    let limit = byte_size(bounds.memory_bytes);
    Some(Failure::Memory(format!("ran out of memory (the limit is {limit}): {}", last_words(line))))
}

/// The end of standard error on one line, without the parts that bury the cause.
fn last_words(stderr: &str) -> String {
    let is_finding = |line: &&str| line.starts_with("SUMMARY: AddressSanitizer") || line.contains(": runtime error: ");
    let mut lines: Vec<_> =
        stderr.lines().rfind(is_finding).map_or_else(|| stderr.lines().collect(), |line| vec![line]);
    lines.iter_mut().for_each(|line| *line = line.trim());
    lines.retain(|line| line.contains(char::is_alphanumeric) && !line.starts_with("Node.js v"));
    lines.dedup_by(|later, earlier| later.starts_with("at ") && earlier.starts_with("at "));
    let joined = lines.join(" | ");
    match joined.char_indices().nth_back(DETAIL_CHARACTERS) {
        Some((start, _)) => format!("...{}", &joined[start..]),
        None => joined,
    }
}

/// The line of a compiler's words that says most, for a row of a report.
pub(crate) fn first_error(words: &str) -> String {
    let is_error = |line: &&str| ["error", "Error", "undefined reference"].iter().any(|sign| line.contains(sign));
    let unindented = words.lines().filter(|line| !line.starts_with(' '));
    let line = unindented.clone().find(is_error).or_else(|| words.lines().find(is_error)).unwrap_or(words);
    line.trim().replace('\n', " | ").chars().take(DETAIL_CHARACTERS).collect()
}
