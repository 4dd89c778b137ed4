//! What `verify` found, with its grid of programs by tests.

use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::Verdict;
use crate::text::{count, duration, printable};

/// With more tests, a column stands for several and shows the worst of them.
const MOST_COLUMNS: usize = 120;
const STYLE: &str = ".grid{display:flex;flex-wrap:wrap;gap:2px}.grid span{width:13px;height:16px;border-radius:2px}\
    .grid .skipped{background:var(--line)}";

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

    pub(super) fn headline(&self) -> Markup {
        html! {
            @if self.faults.is_empty() { span.good { "No faults" } } @else { span.bad { (count(self.faults.len() as u64, "fault")) } }
        }
    }

    pub(super) fn render(&self) -> Markup {
        html! {
            section {
                style { (STYLE) }
                h2 { "Programs by tests " small { "point at a cell for its test and time; a pale one was not run" } }
                @for fault in &self.faults { p.bad { (printable(fault)) } }
                div.scroll {
                    table {
                        thead { tr { th { "program" } th { "expected" } th { "got" } th { "tests" } th.figure { "slowest" } } }
                        tbody { @for program in &self.programs { (self.row(program)) } }
                    }
                }
                @for remark in &self.remarks { p { (printable(remark)) } }
            }
        }
    }

    fn row(&self, program: &GridRow) -> Markup {
        html! {
            tr {
                th.solver { (printable(&program.name)) }
                td.bad[!program.is_as_expected] { (printable(&program.expected)) }
                td { span class={ "tag " (program.verdict) } { (program.verdict) } }
                td {
                    div.grid {
                        @for (test, cell) in self.columns.iter().map(printable).zip(&program.cells) {
                            @match cell {
                                Some((verdict, time)) => span class=(verdict) title={ (test) ": " (verdict) ", " (duration(*time)) } {},
                                None => span.skipped title={ (test) ": not run" } {},
                            }
                        }
                    }
                }
                td.figure data-label="slowest" { @if let Some(time) = program.slowest() { (duration(time)) } }
            }
        }
    }
}

impl GridRow {
    pub fn slowest(&self) -> Option<u64> {
        self.cells.iter().flatten().map(|&(_, time)| time).max()
    }
}
