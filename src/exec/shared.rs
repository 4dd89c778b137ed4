//! One waiting interpreter for many Python programs, where each has too few cases to be worth a server of its own.
//!
//! The interpreter never reads a program. Each forked child finds its source in the scratch folder, which holds no
//! other, and first shuts itself off from the interpreter, so that it can leave nothing there for a later program.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::{Bounds, Launch};

/// After this many cases, compiling the source for each has cost about as much as starting a server of its own.
pub(super) const SHARED_CASES: u64 = 64;
/// The request that only checks the syntax. Any other lists the modules to load before forking.
pub(super) const CHECK_SYNTAX: &str = "?";
/// Standard modules that touch neither input nor output while they load, and add little to the cost of a fork.
const PRELOADABLE: [&str; 23] = [
    "__future__",
    "array",
    "bisect",
    "collections",
    "copy",
    "datetime",
    "decimal",
    "enum",
    "fractions",
    "functools",
    "heapq",
    "io",
    "itertools",
    "json",
    "math",
    "operator",
    "random",
    "re",
    "signal",
    "statistics",
    "string",
    "time",
    "typing",
];
/// A program with one of these could tell which modules were loaded for others.
const SEES_OTHER_MODULES: [&str; 2] = ["collections.abc", "importlib"];

/// A program that is one file of source, which is written into its scratch folder for each case.
#[derive(Debug, Clone)]
pub(super) struct Inline {
    pub name: String,
    pub source: Arc<[u8]>,
    /// Starts the shared interpreter, unless the program cannot use that.
    pub interpreter: Option<Launch>,
    pub request: OsString,
}

impl Inline {
    pub fn new(name: String, source: &[u8], interpreter: Launch) -> Self {
        let text = String::from_utf8_lossy(source);
        let mut is_named = [false; PRELOADABLE.len()];
        for statement in text.split("import ").skip(1).chain(text.split("from ").skip(1)) {
            // A driver holds the program as a string, in which a line ends with a backslash.
            let list = statement.split(['\n', '\\', ';']).next().unwrap_or_default();
            for word in list.split([' ', ',', '\r', '"']) {
                PRELOADABLE.iter().position(|module| *module == word).inspect(|&place| is_named[place] = true);
            }
        }
        let modules = Vec::from_iter(PRELOADABLE.into_iter().zip(is_named).filter_map(|(name, is)| is.then_some(name)));
        let is_shareable =
            !SEES_OTHER_MODULES.iter().any(|name| text.contains(name) && !text.contains(&format!("from {name}")));
        Self {
            name,
            source: source.into(),
            interpreter: is_shareable.then_some(interpreter),
            request: modules.join(",").into(),
        }
    }
}

/// Equal for programs that can use the same interpreter, and never the id of a runner.
pub(super) fn owner_id(interpreter: &Launch, bounds: &Bounds) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    (&interpreter.words, &interpreter.environment, bounds.memory_bytes, bounds.output_bytes).hash(&mut hasher);
    for (access, path) in interpreter.policy.confinement(Path::new(""), 0).iter().flat_map(|confined| &confined.grants)
    {
        (*access as u8, path.as_os_str()).hash(&mut hasher);
    }
    hasher.finish() | 1 << 63
}
