//! One waiting interpreter for many Python programs, where each has too few cases to be worth a server of its own.
//!
//! The interpreter never reads a program. Each forked child finds its source in the scratch folder, which holds no
//! other, and first shuts itself off from the interpreter, so that it can leave nothing there for a later program.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::{Bounds, Ending, Launch, Run};

/// After this many cases, compiling the source for each has cost about as much as starting a server of its own.
pub(super) const SHARED_CASES: u64 = 64;
/// The request that only checks the syntax. Any other lists the modules to load before forking.
pub(super) const CHECK_SYNTAX: &str = "?";
/// Standard modules that touch neither input nor output while they load, and add little to the cost of a fork.
const PRELOADABLE: [&str; 22] = [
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
    "statistics",
    "string",
    "time",
    "typing",
];
/// Other modules that only compute, or whose other uses are among [`PROCESS_WORDS`].
const OTHER_PLAIN_MODULES: [&str; 10] =
    ["builtins", "cmath", "dataclasses", "hashlib", "numbers", "pprint", "queue", "sys", "textwrap", "unicodedata"];
/// A program with one of these could pass only because a module was loaded for others.
const SEES_OTHER_MODULES: [&str; 3] = ["collections.abc", "importlib", "sys.modules"];
/// With these a program can look at its stack, its descriptors, its objects or its end, which a fork has otherwise.
const PROCESS_WORDS: [&str; 14] = [
    "__del__",
    "__import__",
    "__subclasses__",
    "_getframe",
    "_current_frames",
    "fileno",
    "getallocatedblocks",
    "getrefcount",
    "gi_frame",
    "orig_argv",
    "path_importer_cache",
    "setprofile",
    "settrace",
    "tb_frame",
];
/// Errors that the interpreter's own frames, memory or narrower rights can cause, and a module that hides another.
const SUSPECT_ERRORS: [&str; 6] =
    ["RecursionError", "MemoryError", "SystemError", "ImportError", "Errno", "Fatal Python error"];
/// Tells the driver what to call, as the interpreter's environment is the same for all programs.
const CALL_FILE: &str = "puzzlefuzz-call.json";

/// A program that is one file of source, which is written into its scratch folder for each case.
#[derive(Debug, Clone)]
pub(super) struct Inline {
    /// The source, and what its driver is told.
    pub files: Vec<(String, Arc<[u8]>)>,
    /// Starts the shared interpreter.
    pub interpreter: Launch,
    pub request: OsString,
    /// Whether it only computes, and so cannot tell a fork from a new process.
    is_plain: bool,
}

/// The packages that import statements name. A string that looks like such a statement only adds to them.
fn imported(text: &str) -> impl Iterator<Item = &str> {
    let lists = text.split(['\n', '\r', ';', ':']).map(str::trim).filter_map(|statement| {
        let (keyword, rest) = statement.split_once([' ', '\t'])?;
        match keyword {
            "import" => rest.split('#').next(),
            "from" => Some(rest.split_once(" import")?.0),
            _ => None,
        }
    });
    lists.flat_map(|list| list.split(',')).filter_map(|item| item.trim().split(['.', ' ']).next())
}

impl Inline {
    /// `call` is the JSON for its driver, if it has one. `None` if the program cannot share an interpreter.
    pub fn new(name: &str, source: &[u8], call: Option<&str>, interpreter: Launch) -> Option<Self> {
        let text = String::from_utf8_lossy(source);
        if SEES_OTHER_MODULES.iter().any(|name| text.contains(name) && !text.contains(&format!("from {name}"))) {
            return None;
        }
        let supplied = call.unwrap_or_default().replace("\\n", "\n").replace('"', "\n");
        let wanted = Vec::from_iter(imported(&text).chain(imported(&supplied)));
        let preloaded = Vec::from_iter(PRELOADABLE.into_iter().filter(|module| wanted.contains(module)));
        let is_plain_module = |module| PRELOADABLE.contains(&module) || OTHER_PLAIN_MODULES.contains(&module);
        // A handler could hide one of the suspect errors.
        let catches_errors = text.lines().any(|line| line.trim_start().starts_with("except"));
        let looks_at_process = PROCESS_WORDS.iter().any(|word| text.contains(word));
        let is_plain = imported(&text).all(is_plain_module) && !catches_errors && !looks_at_process;
        let mut files = vec![(name.to_owned(), source.into())];
        files.extend(call.map(|call| (CALL_FILE.to_owned(), call.as_bytes().into())));
        Some(Self { files, interpreter, request: preloaded.join(",").into(), is_plain })
    }

    /// Whether a run that failed in the shared interpreter might have passed in a process of its own.
    pub fn may_fail_by_sharing(&self, run: &Run) -> bool {
        let is_usual_ending = matches!(run.ending, Ending::Exited(_) | Ending::OverCpu | Ending::OverOutput);
        let stderr = String::from_utf8_lossy(&run.stderr);
        !self.is_plain || !is_usual_ending || SUSPECT_ERRORS.iter().any(|error| stderr.contains(error))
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
