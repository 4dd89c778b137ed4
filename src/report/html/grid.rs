//! Shows what `verify` found, with its grid of programs by tests.

use maud::{Markup, html};

use crate::puzzle::Assumption;
use crate::report::verification::{GridRow, Verification};
use crate::text::{count, duration, printable};

const STYLE: &str = ".grid{display:flex;flex-wrap:wrap;gap:2px}.grid span{width:13px;height:16px;border-radius:2px}\
    .grid .skipped{background:var(--line)}.grid.expected span:not(.AC):not(.skipped){opacity:.45}";

impl Verification {
    pub(super) fn headline(&self, assumption: Option<Assumption>) -> Markup {
        html! {
            @if let Some(assumption) = assumption { span.bad { "Undecided: " (assumption.doubt()) ". No faults" } }
            @else if self.faults.is_empty() { span.good { "No faults" } }
            @else { span.bad { (count(self.faults.len() as u64, "fault")) } }
        }
    }

    pub(super) fn render(&self) -> Markup {
        html! {
            section {
                style { (STYLE) }
                h2 { "Programs by tests " small { "point at a cell for its test and time; a grey one was not run, and a pale one fails as expected" } }
                @for fault in &self.faults { p.bad { (printable(fault)) } }
                div.scroll {
                    table {
                        thead { tr { th { "program" } th { "expected" } th { "got" } th { "tests" } th.figure { "slowest" } th.figure { "limit" } } }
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
                td {
                    @if program.is_as_expected { span.tag.AC { (program.verdict) } " as expected" }
                    @else { span class={ "tag " (program.verdict) } { (program.verdict) } " " span.bad { "not as expected" } }
                }
                td {
                    div.grid.expected[program.is_as_expected] {
                        @for (test, cell) in self.columns.iter().map(printable).zip(&program.cells) {
                            @match cell {
                                Some((verdict, time)) => span class=(verdict) title={ (test) ": " (verdict) ", " (duration(*time)) } {},
                                None => span.skipped title={ (test) ": not run" } {},
                            }
                        }
                    }
                }
                td.figure data-label="slowest" { @if let Some(time) = program.slowest() { (duration(time)) } }
                td.figure data-label="limit" { @if let Some(limit) = program.time_limit_ns { (duration(limit)) } }
            }
        }
    }
}
