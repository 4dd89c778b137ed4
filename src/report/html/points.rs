//! The points on a run's page: programs by groups, and each case with links to its files.

use maud::{Markup, html};

use crate::problem::{Scoring, Subtasks};
use crate::report::outputs::{KINDS, OUTPUTS, relative_path};
use crate::report::points::CasePoints;
use crate::report::saved::Part;
use crate::report::summary::{figure, group_heading};
use crate::report::tally::Tally;
use crate::text::{count, printable};

/// The most results in the list of cases, which keeps the page small.
const RESULTS_LISTED: usize = 1000;

pub(super) fn render(part: &Part, solvers: &[(&str, &Tally)]) -> Markup {
    match &part.scoring {
        Some(Scoring::Subtasks(subtasks)) => groups(part, subtasks, solvers),
        Some(Scoring::Objective(_)) => cases(solvers),
        None => html! {},
    }
}

fn groups(part: &Part, subtasks: &Subtasks, solvers: &[(&str, &Tally)]) -> Markup {
    let groups = subtasks.leaves();
    let totals = solvers.iter().filter_map(|(name, tally)| Some((name, part.figures(tally).by_groups?)));
    let totals: Vec<_> = totals.collect();
    html! {
        @if !totals.is_empty() {
            h3 { "Programs by groups" }
            div.scroll {
                table {
                    thead {
                        tr {
                            th { "program" }
                            @for group in &groups { th.figure { (printable(group_heading(group))) } }
                            th.figure { "points" }
                        }
                    }
                    tbody {
                        @for (name, total) in &totals {
                            tr {
                                th.solver { (printable(name)) }
                                @for group in &groups {
                                    td.figure data-label=(printable(&group.name)) {
                                        @if let Some(result) = total.group(&group.name) {
                                            (figure(result.points)) " "
                                            span class={ "tag " (result.verdict) } { (result.verdict) }
                                        } @else { span.quiet { "skipped" } }
                                    }
                                }
                                td.figure data-label="points" { b { (figure(total.points)) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn cases(solvers: &[(&str, &Tally)]) -> Markup {
    let Some((_, first)) = solvers.first() else { return html! {} };
    let listed = (RESULTS_LISTED / solvers.len()).max(1);
    html! {
        h3 {
            "Points by case"
            @if first.cases() > listed as u64 {
                small { "the first " (count(listed as u64, "case")) "; " a href={ (OUTPUTS) "/" } { "all files" } }
            }
        }
        div.scroll style="max-height:420px" {
            table {
                thead { tr { th { "case" } @for (name, _) in solvers { th.figure { (printable(name)) } th {} } } }
                tbody {
                    @for (at, case) in first.points.each.iter().take(listed).enumerate() {
                        tr {
                            th.solver { (printable(&case.case)) }
                            @for (position, (name, tally)) in solvers.iter().enumerate() {
                                @if let Some(case) = tally.points.each.get(at) { (result((position, name), case)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn result(solver: (usize, &str), case: &CasePoints) -> Markup {
    html! {
        td.figure data-label=(printable(solver.1)) {
            @match case.legal_points() {
                Some(points) => (figure(points)),
                None => span class={ "tag " (case.verdict) } { (case.verdict) },
            }
        }
        td {
            @for ((ending, label), is_kept) in KINDS.into_iter().zip(case.kept) {
                @if is_kept { a href=(relative_path(solver, &case.case, ending)) { (label) } " " }
            }
        }
    }
}
