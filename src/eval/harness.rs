//! Tells `harness.py` how a data set's own harness runs a Python submission.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::exec::{Failure, PythonDriver};
use crate::judge::{Cause, Outcome};
use crate::puzzle::Assumption;

/// How a failure begins where `harness.py` has stopped a call.
const TOO_SLOW: &str = "exit status 66: ";
/// The least that EvalPlus allows one call.
const CALL_SECONDS: u32 = 4;
const APPS_IMPORTS: &str = "\
import sys, time, itertools, collections, math, fractions, random, heapq
from itertools import accumulate, product, permutations, combinations
from collections import Counter, OrderedDict, deque, defaultdict, ChainMap
from functools import lru_cache
from math import sqrt, sin, cos, tan, ceil, fabs, floor, gcd, exp, log, log2
from typing import List, Tuple
from heapq import *
from sys import stdin, stdout";
const LIVECODEBENCH_MODULES: &str =
    "string re datetime collections heapq bisect copy math random statistics itertools functools operator io sys json";

/// The names that a submission may use without importing them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Imports {
    Apps,
    LiveCodeBench,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Harness {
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
    fn statements(self) -> String {
        if self == Self::Apps {
            return APPS_IMPORTS.to_owned();
        }
        let starred = LIVECODEBENCH_MODULES.split(' ').chain(["builtins", "typing"]);
        let starred = String::from_iter(starred.map(|module| format!("from {module} import *\n")));
        format!("{starred}import {}\nsys.setrecursionlimit(50000)", LIVECODEBENCH_MODULES.replace(' ', ", "))
    }
}

fn driver_of(call: &Value) -> Arc<PythonDriver> {
    Arc::new(PythonDriver { module: include_str!("harness.py"), call: call.to_string() })
}

/// Makes a checker of open-r1's into one that is called as testlib's are.
pub(super) fn checker_driver() -> Arc<PythonDriver> {
    driver_of(&json!({"kind": "checker"}))
}

impl Harness {
    /// The function that a submission must define.
    pub fn function(&self) -> Option<&str> {
        match self {
            Self::Script(_) => None,
            Self::Call { function, .. } | Self::Check { function } | Self::EvalPlus { function, .. } => Some(function),
        }
    }

    fn imports(&self) -> Option<Imports> {
        if let Self::Script(imports) | Self::Call { imports, .. } = self { Some(*imports) } else { None }
    }

    pub fn driver(&self, is_reference: bool) -> Arc<PythonDriver> {
        let is_apps = self.imports() == Some(Imports::Apps);
        let mut call = match self {
            Self::Script(_) => json!({"kind": "script"}),
            Self::Call { list_depth, .. } => {
                json!({"kind": "call", "list_depth": list_depth, "has_number_keys": is_apps})
            }
            Self::Check { .. } => json!({"kind": "check"}),
            Self::EvalPlus { mbpp_task, tolerance, .. } => {
                let seconds = if is_reference { 0 } else { CALL_SECONDS };
                json!({"kind": "evalplus", "mbpp_task": mbpp_task, "tolerance": tolerance, "seconds": seconds})
            }
        };
        call["function"] = json!(self.function());
        call["imports"] = json!(self.imports().map(Imports::statements).unwrap_or_default());
        call["supplies_numpy"] = json!(is_apps);
        driver_of(&call)
    }

    /// Gives a crash that is the harness's doing its meaning.
    pub fn interpret(&self, outcome: &mut Outcome) {
        let Some(Cause::Failed(Failure::Crash(words))) = outcome.cause.as_deref() else { return };
        if let Some(how) = words.strip_prefix(TOO_SLOW) {
            outcome.blame(Cause::Failed(Failure::Time(how.to_owned())));
        } else if self.imports() == Some(Imports::Apps) && words.contains("name 'np' is not defined") {
            outcome.assumption = Some(Assumption::MissingLibrary);
        }
    }
}
