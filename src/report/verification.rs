//! What `verify` found.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// With more tests, a column stands for several and shows the worst of them.
const MOST_COLUMNS: usize = 120;

/// Kept in `run.json`, so that the page can be made again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Verification {
    /// The problem is healthy if there are none.
    pub faults: Vec<String>,
    pub remarks: Vec<String>,
    pub proposed_time_limit_ns: Option<u64>,
    /// The names of the tests in each column.
    pub columns: Vec<String>,
    pub programs: Vec<GridRow>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GridRow {
    pub name: String,
    pub expected: String,
    pub verdict: Verdict,
    pub is_as_expected: bool,
    /// The verdict and the CPU time in nanoseconds; `None` where the program was not run.
    pub cells: Vec<Option<(Verdict, u64)>>,
    /// What it was held to, with any allowance for its language.
    #[serde(default)]
    pub time_limit_ns: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
}

impl Verification {
    /// Takes a column for each test, and joins neighbours if there are too many.
    pub fn set_grid(&mut self, tests: Vec<String>, mut programs: Vec<GridRow>) {
        let width = tests.len().div_ceil(MOST_COLUMNS).max(1);
        let name = |names: &[String]| {
            if let [first, .., last] = names { format!("{first} to {last}") } else { names.concat() }
        };
        for program in &mut programs {
            let worst = |cells: &[Option<(Verdict, u64)>]| {
                cells.iter().flatten().max_by_key(|(verdict, time)| (verdict.is_failure(), *time)).copied()
            };
            program.cells = program.cells.chunks(width).map(worst).collect();
        }
        (self.columns, self.programs) = (tests.chunks(width).map(name).collect(), programs);
    }
}

impl GridRow {
    pub fn slowest(&self) -> Option<u64> {
        self.cells.iter().flatten().map(|&(_, time)| time).max()
    }
}
