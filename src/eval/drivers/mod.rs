//! Wraps a Python submission as its data set's harness would: with added imports, a call, or test code.
//!
//! The source goes in as a string, so that it keeps its own line numbers.

use crate::exec::{Failure, Language, scan};
use crate::judge::{Cause, Outcome};

const LOAD: &str = include_str!("load.py");
const ENCODE: &str = include_str!("encode.py");
/// How a failure begins where a driver has stopped with one of the statuses in `load.py`.
const NOT_PYTHON: &str = "exit status 65: ";
const TOO_SLOW: &str = "exit status 66: ";
/// The least that EvalPlus allows one call.
const CALL_SECONDS: u32 = 4;

/// The names that a submission may use without importing them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Imports {
    Apps,
    LiveCodeBench,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Driver {
    /// A whole program. One in another language runs as it is.
    Script(Imports),
    /// One call for each test. A tuple counts as a list in the first `list_depth` levels of the result.
    Call { function: String, imports: Imports, list_depth: u32 },
    /// The test is code that defines `check`.
    Check { function: String },
    /// Many calls for each test. `mbpp_task` is 0 for HumanEval+.
    EvalPlus { function: String, mbpp_task: u32, tolerance: f64 },
}

impl Imports {
    fn statements(self, source: &str) -> String {
        match self {
            Self::Apps => {
                // NumPy takes longer to load than most tests take to run.
                let uses_numpy = scan::tokens(source, Language::Python).any(|token| token.text == "np");
                format!(
                    "import sys, time, itertools, collections, math, fractions, random, heapq\n\
                     from itertools import accumulate, product, permutations, combinations\n\
                     from collections import Counter, OrderedDict, deque, defaultdict, ChainMap\n\
                     from functools import lru_cache\n\
                     from math import sqrt, sin, cos, tan, ceil, fabs, floor, gcd, exp, log, log2\n\
                     from typing import List, Tuple\n\
                     from heapq import *\n\
                     from sys import stdin, stdout\n{}",
                    if uses_numpy { "try: import numpy as np\nexcept ImportError: pass" } else { "" }
                )
            }
            Self::LiveCodeBench => {
                let modules = "string re datetime collections heapq bisect copy math random statistics itertools \
                               functools operator io sys json";
                let starred = modules.split(' ').chain(["builtins", "typing"]);
                let starred = String::from_iter(starred.map(|module| format!("from {module} import *\n")));
                format!("{starred}import {}\nsys.setrecursionlimit(50000)", modules.replace(' ', ", "))
            }
        }
    }
}

/// A JSON string is a Python one too, as long as it escapes no surrogates.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// One program from files that import each other, which calls `main` with these arguments.
fn assemble(files: &[&str], arguments: &[String]) -> String {
    // `typing` serves only the annotations, and loading it would double a cold start.
    let is_dropped = |line: &&str| {
        ["from __future__ ", "from load ", "from encode ", "from typing "].iter().any(|it| line.starts_with(it))
    };
    let lines = Vec::from_iter(files.iter().flat_map(|file| file.lines()).filter(|line| !is_dropped(line)));
    format!("from __future__ import annotations\n{}\nmain({})\n", lines.join("\n"), arguments.join(", "))
}

/// A checker of open-r1's, made into one that is called as testlib's are.
pub(super) fn wrap_checker(source: &str) -> String {
    assemble(&[LOAD, include_str!("checker.py")], &[literal(source)])
}

impl Driver {
    /// The function that a submission must define.
    pub fn function(&self) -> Option<&str> {
        match self {
            Self::Script(_) => None,
            Self::Call { function, .. } | Self::Check { function } | Self::EvalPlus { function, .. } => Some(function),
        }
    }

    pub fn wrap(&self, source: &str, is_reference: bool) -> String {
        let code = literal(source);
        match self {
            Self::Script(imports) => {
                assemble(&[LOAD, include_str!("script.py")], &[code, literal(&imports.statements(source))])
            }
            Self::Call { function, imports, list_depth } => {
                let has_number_keys = if *imports == Imports::Apps { "True" } else { "False" }.to_owned();
                let imports = literal(&imports.statements(source));
                let arguments = [code, imports, literal(function), list_depth.to_string(), has_number_keys];
                assemble(&[LOAD, ENCODE, include_str!("call.py")], &arguments)
            }
            Self::Check { function } => assemble(&[LOAD, include_str!("check.py")], &[code, literal(function)]),
            Self::EvalPlus { function, mbpp_task, tolerance } => {
                let seconds = if is_reference { 0 } else { CALL_SECONDS };
                let arguments =
                    [code, literal(function), mbpp_task.to_string(), format!("{tolerance:e}"), seconds.to_string()];
                assemble(&[LOAD, ENCODE, include_str!("evalplus.py")], &arguments)
            }
        }
    }
}

/// Gives a wrapped program the verdict that its driver's exit status stands for.
pub(super) fn read_status(outcome: &mut Outcome) {
    let Some(Cause::Failed(Failure::Crash(words))) = outcome.cause.as_deref() else { return };
    if let Some(error) = words.strip_prefix(NOT_PYTHON) {
        outcome.blame(Cause::CompileError(error.to_owned()));
    } else if let Some(how) = words.strip_prefix(TOO_SLOW) {
        outcome.blame(Cause::Failed(Failure::Time(how.to_owned())));
    }
}
