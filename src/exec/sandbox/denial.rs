//! Says what the sandbox denied, where that is the likely cause of a failure.
//!
//! The kernel tells only the program, so the evidence is what the program says and what its source names.

use std::path::{Path, PathBuf};

use super::environment;
use super::policy::Policy;
use crate::exec::{Ending, Run, signal_name};
use crate::text::{excerpt, printable};

/// Starts the line that is added to a program's standard error.
pub(in crate::exec) const PREFIX: &str = "the sandbox ";
/// How runtimes spell `EACCES` and `EPERM`, in lower case.
const DENIED: [&str; 5] = ["permission denied", "accessdenied", "unauthorizedaccess", "eacces", "not permitted"];
const NETWORK: [&str; 7] = ["socket", "urlopen", "connect ", "listen ", "getaddrinfo", "name resolution", "dial "];
/// Variables whose names are also common words of error messages.
const COMMON_WORDS: [&str; 4] = ["_", "DEBUG", "NAME", "SHELL"];

pub(in crate::exec) fn shows_denial(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    DENIED.iter().any(|sign| line.contains(sign))
}

/// The path that a line such as `cat: ../a b: Permission denied` is about, for a program that ran in `folder`.
pub(in crate::exec) fn denied_path(line: &str, folder: &Path, policy: &Policy) -> Option<PathBuf> {
    let phrases = line.split(['\'', '"', '`']).chain(line.split(": ")).chain(line.split(" (")).map(str::trim);
    let phrases = phrases.flat_map(|phrase| [phrase, phrase.find('/').map_or("", |start| &phrase[start..])]);
    let words = line.split_whitespace().map(|word| word.trim_end_matches([':', ',']));
    let names: Vec<_> =
        phrases.chain(words).filter(|name| name.len() > 1 && !name.contains(": ") && !name.contains('"')).collect();
    let unreadable = |name: &&str| folder.join(name).canonicalize().ok().filter(|path| !policy.can_read(path));
    let is_elsewhere = |path: &PathBuf| folder.join("..").canonicalize().is_ok_and(|above| *path != above);
    let could_be_made = |name: &&&str| name.contains('/') && folder.join(name).parent().is_some_and(Path::is_dir);
    let existing = names.iter().filter_map(unreadable).find(is_elsewhere);
    existing.or_else(|| names.iter().rfind(could_be_made).map(PathBuf::from))
}

/// What was denied by a line of standard error, and how to allow it.
pub(in crate::exec) fn explain_line(line: &str, folder: &Path, policy: &Policy) -> String {
    match denied_path(line, folder, policy) {
        // The line does not say whether it was a read or a write.
        Some(path) if path.exists() && !policy.can_read(&path) => explain_path(&path) + ", and --no-sandbox writing it",
        Some(path) => format!("{PREFIX}denies writing {}; --no-sandbox allows it", shown(&path)),
        None => format!("{PREFIX}denies changing or signalling anything outside the program; --no-sandbox allows it"),
    }
}

pub(in crate::exec) fn explain_path(path: &Path) -> String {
    format!("{PREFIX}denies access to {}; --allow-read with that path allows reading it", shown(path))
}

fn shown(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

/// Adds a line to the standard error of a run that the sandbox may have failed. It ran in `folder`.
pub(in crate::exec) fn annotate(run: &mut Run, folder: &Path, policy: &Policy) {
    let has_crashed = matches!(run.ending, Ending::Exited(1..) | Ending::Signaled(_));
    let is_quiet_success = !has_crashed && run.stderr.is_empty() && policy.withheld_files.is_empty();
    if !policy.is_confined() || is_quiet_success {
        return;
    }
    let stderr = String::from_utf8_lossy(&run.stderr).into_owned();
    let lower = stderr.to_ascii_lowercase();
    let signal = if let Ending::Signaled(signal) = run.ending { signal_name(signal) } else { String::new() };
    let denial = stderr.lines().rfind(|line| shows_denial(line));
    let names_a_path = denial.is_some_and(|line| denied_path(line, folder, policy).is_some());
    let has_no_address = ["name resolution", "eai_again", "unknownhost"].iter().any(|sign| lower.contains(sign));
    let uses_network = has_no_address || (denial.is_some() && NETWORK.iter().any(|sign| lower.contains(sign)));

    let explanation = if uses_network && !names_a_path {
        format!("{PREFIX}denies the network; --no-sandbox allows it")
    } else if let Some(line) = denial {
        explain_line(line, folder, policy)
    } else if signal == "SIGXFSZ" || lower.contains("file too large") {
        format!("{PREFIX}limits the size of its files; --output-limit raises that")
    } else if signal == "SIGSYS" {
        format!("{PREFIX}runs no 32-bit program; --no-sandbox allows it")
    } else if let Some(path) = policy.withheld_files.first() {
        explain_path(path)
    } else if has_crashed && let Some(name) = missed_variable(&stderr, policy) {
        format!("{PREFIX}withholds the variable {0}; --env {0} passes it", excerpt(&name))
    } else {
        return;
    };
    run.stderr.extend(format!("\n{explanation}\n").bytes());
}

fn missed_variable(stderr: &str, policy: &Policy) -> Option<String> {
    let words = stderr.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let mut names = words.filter(|word| !COMMON_WORDS.contains(word) && !word.contains(char::is_lowercase));
    let named = names.find(|name| environment::withholds(&policy.sandbox, name)).map(str::to_owned);
    named.or_else(|| policy.withheld_variables.first().cloned())
}
