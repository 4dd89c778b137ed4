//! The body of the page of `eval`.

use maud::{Markup, html};

use super::card;
use crate::report::pass_rate::Rate;
use crate::report::scoreboard::Scoreboard;
use crate::report::submissions::SubmissionRow;
use crate::text::{abridged, count, printable};

/// The page stays small; `scoreboard.csv` has every author and problem.
const AUTHORS_LISTED: usize = 500;
const PROBLEM_COLUMNS: usize = 26;
const HARDEST_LISTED: usize = 15;

pub(super) fn sections(board: &Scoreboard) -> Markup {
    let hardest = board.hardest();
    html! {
        section {
            h2 { "Scoreboard " small { (count(board.authors.len() as u64, "author")) ", with 95% intervals over the problems" } }
            (ranking(board))
            @for remark in board.remarks() { p.quiet { (remark) } }
        }
        @if !hardest.is_empty() {
            section {
                h2 { "Hardest problems" }
                div.scroll {
                    table {
                        thead { tr { th { "problem" } th.figure { "accepted" } th.figure { "judged" } th.figure { "rate" } } }
                        tbody {
                            @for (problem, attempts) in hardest.iter().take(HARDEST_LISTED) {
                                tr {
                                    th.solver { (printable(problem)) }
                                    td.figure data-label="accepted" { (attempts.accepted) }
                                    td.figure data-label="judged" { (attempts.judged) }
                                    td.figure data-label="rate" { (with_interval(attempts.rate())) }
                                }
                            }
                        }
                    }
                }
            }
        }
        @if !board.samples.is_empty() {
            section {
                h2 { "Failures and counterexamples " small { "the first of each kind" } }
                @for row in &board.samples { (failure(row)) }
            }
        }
    }
}

fn with_interval(rate: Rate) -> Markup {
    let [low, high] = rate.interval();
    html! { (format!("{:.3}", rate.share)) small { (format!("{low:.3} to {high:.3}")) } }
}

fn ranking(board: &Scoreboard) -> Markup {
    let metrics = board.metrics();
    let ids = &board.plan.problem_ids;
    let problems = if ids.len() <= PROBLEM_COLUMNS { &ids[..] } else { &[] };
    html! {
        div.scroll {
            table {
                thead {
                    tr {
                        th { "author" } th.figure { "solved" } th.figure { "points" }
                        @for metric in &metrics { th.figure { (metric.name()) } }
                        @for problem in problems { th.figure { (printable(problem)) } }
                    }
                }
                tbody {
                    @for author in board.ranking().into_iter().take(AUTHORS_LISTED) {
                        tr {
                            th.solver { (printable(&author.name)) }
                            td.figure data-label="solved" { (author.solved()) }
                            td.figure data-label="points" { (board.points(author)) }
                            @for &metric in &metrics {
                                td.figure data-label=(metric.name()) {
                                    @if let Some(rate) = board.rate(author, metric) { (with_interval(rate)) }
                                }
                            }
                            @for (place, problem) in problems.iter().enumerate() {
                                @let class = if author.has_solved(place) { "figure good" } else { "figure bad" };
                                td class=(class) data-label=(printable(problem)) { (board.cell(author, place)) }
                            }
                        }
                    }
                }
            }
        }
        @if board.authors.len() > AUTHORS_LISTED || problems.len() < ids.len() {
            p.quiet { "scoreboard.csv has every author and every problem." }
        }
    }
}

fn failure(row: &SubmissionRow) -> Markup {
    let verdict = row.standing.as_str();
    let blocks = [("Detail", &row.detail), ("Counterexample", &row.counterexample), ("On it", &row.stress_detail)];
    html! {
        details.card open {
            summary {
                span class=(format!("tag {}", card::class(verdict))) { (verdict) }
                b { (printable(&row.problem)) }
                span { (printable(&row.author)) }
                code { (printable(&row.submission)) }
                @if !row.failed_test.is_empty() { span.quiet { "test " (printable(&row.failed_test)) } }
            }
            div.body {
                div.facts {
                    @for (title, text) in blocks.into_iter().filter(|(_, text)| !text.is_empty()) {
                        div.block { h4 { (title) } pre { code { (abridged(text.as_bytes())) } } }
                    }
                }
            }
        }
    }
}
