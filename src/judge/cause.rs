//! Says why a run failed.

use super::Verdict;
use crate::exec::{Bounds, Ending, Run, signal_name};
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

/// The verdict and its cause, unless the program ended normally.
pub(super) fn failure(run: &Run, bounds: &Bounds) -> Option<(Verdict, String)> {
    let time = |time: std::time::Duration| duration(time.as_nanos() as u64);
    let how = match run.ending {
        Ending::Exited(0) => return None,
        Ending::Exited(status) => format!("exit status {status}"),
        Ending::Signaled(signal) => format!("killed by {}", signal_name(signal)),
        Ending::OverCpu => return Some((Verdict::Tle, format!("used more than {} of CPU time", time(bounds.cpu)))),
        Ending::OverWall => {
            let (wall, cpu) = (time(bounds.wall()), time(run.usage.cpu));
            return Some((
                Verdict::Tle,
                format!("still asleep or waiting after {wall}, having used {cpu} of CPU time"),
            ));
        }
        Ending::OverMemory => {
            return Some((Verdict::Mle, format!("used more than {} of memory", byte_size(bounds.memory_bytes))));
        }
        Ending::OverOutput => {
            return Some((Verdict::Ole, format!("printed more than {}", byte_size(bounds.output_bytes))));
        }
    };
    let stderr = printable(&run.stderr);
    let words = last_words(&stderr);
    let detail = if words.is_empty() { how } else { format!("{how}: {words}") };
    Some(out_of_memory(&stderr, bounds).unwrap_or((Verdict::Re, detail)))
}

/// The verdict on a wrong output. Java and Python exit normally when a second thread crashes.
pub(super) fn wrong_output(fault: String, stderr: &[u8], bounds: &Bounds) -> (Verdict, String) {
    let stderr = printable(stderr);
    let Some(crash) = stderr.rfind("Exception in thread ").map(|start| &stderr[start..]) else {
        return (Verdict::Wa, fault);
    };
    out_of_memory(crash, bounds).unwrap_or_else(|| (Verdict::Wa, format!("{fault}; {}", last_words(crash))))
}

fn out_of_memory(stderr: &str, bounds: &Bounds) -> Option<(Verdict, String)> {
    // Python's tracebacks quote source in lines that are indented this far.
    let mut lines = stderr.lines().filter(|line| !line.starts_with("    "));
    let line = lines.rfind(|line| OUT_OF_MEMORY.iter().any(|sign| line.contains(sign)))?;
    let limit = byte_size(bounds.memory_bytes);
    Some((Verdict::Mle, format!("ran out of memory (the limit is {limit}): {}", last_words(line))))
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
pub(super) fn first_error(words: &str) -> String {
    let is_error = |line: &&str| ["error", "Error", "undefined reference"].iter().any(|sign| line.contains(sign));
    let unindented = words.lines().filter(|line| !line.starts_with(' '));
    let line = unindented.clone().find(is_error).or_else(|| words.lines().find(is_error)).unwrap_or(words);
    line.trim().replace('\n', " | ").chars().take(DETAIL_CHARACTERS).collect()
}
