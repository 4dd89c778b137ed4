//! The self-contained HTML page. Its size depends on the number of solvers, never of rows.

mod card;
mod chart;
mod cost;
mod grid;
mod points;
mod ratios;
mod scoreboard;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(crate) use card::Card;
pub(crate) use cost::{Curve, worst_case_page};
pub(crate) use ratios::comparison_page;

use super::row::Row;
use super::saved::{Part, Progress, SavedRun};
use super::summary::{self, Columns};
use super::tally::Tally;
use super::verification::Verification;
use crate::text::{count, printable, shell_word};

/// For one puzzle: the most cases that are listed, and the most bytes that a list may take.
const FAILURES_LISTED: usize = 60;
const SLOWEST_LISTED: usize = 10;
const LIST_BYTES: usize = 300_000;

/// Given a puzzle's name and a case, gives that in judge layout and its winning line, if it is a game.
pub(crate) type Illustrate = fn(&str, &str) -> Option<(String, crate::puzzle::Scene)>;

fn page(title: &str, body: Markup) -> String {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (printable(title)) " · puzzlefuzz" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                main { (body) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

/// Whether a file begins and ends as the pages of every release do.
pub(crate) fn is_our_page(bytes: &[u8]) -> bool {
    bytes.starts_with(DOCTYPE.0.as_bytes())
        && bytes.ends_with(b"</html>\n")
        && memchr::memmem::find(bytes, " · puzzlefuzz</title>".as_bytes()).is_some()
}

/// The page of `stress --html`. Each of `findings` is a sentence about the failure.
pub(crate) fn counterexample_page(puzzle: &str, findings: &[String], card: &Card) -> String {
    let body = html! {
        header {
            p.brand { "puzzlefuzz stress" }
            h1 { "A counterexample for " (printable(puzzle)) }
            @for finding in findings { p { (printable(finding)) } }
        }
        section { (card.render(true)) }
    };
    page(&format!("A counterexample for {puzzle}"), body)
}

pub(crate) fn run_page(run: &SavedRun, illustrate: Illustrate) -> String {
    let manifest = &run.manifest;
    let puzzles = manifest.puzzles.iter().map(|part| part.puzzle.as_str()).collect::<Vec<_>>().join(" and ");
    let (cases, failures, machine) = (count(run.cases_done(), "case"), run.failures(), &manifest.machine);
    let command: Vec<String> = manifest.arguments.iter().map(|word| shell_word(word)).collect();
    let body = html! {
        header {
            p.brand { "puzzlefuzz report" }
            h1 {
                @if let Some(verification) = &manifest.verification { (verification.headline(manifest.assumption)) }
                @else if let Some(scoreboard) = &run.scoreboard { (scoreboard.finding()) }
                @else if let Some(assumption) = run.ruling().assumption() { span.bad { "Undecided: " (run.finding()) ", but " (assumption.doubt()) } }
                @else if failures == 0 { span.good { "No failures" } } @else { span.bad { (count(failures, "failure")) } }
                @if run.scoreboard.is_none() { " in " (cases) " of " (printable(&puzzles)) }
            }
            @if run.cases_done() < run.cases() {
                p.warning {
                    "This run is incomplete: it was to have " (count(run.cases(), if run.scoreboard.is_some() { "submission" } else { "case" })) ". "
                    code { (manifest.plan.command()) " " (manifest.plan.subcommand()) " --resume" } " completes it."
                }
            }
            @if !command.is_empty() { p { code { (manifest.plan.command()) " " (command.join(" ")) } } }
            p.quiet {
                (printable(&manifest.started)) " · version " (printable(&manifest.program_version)) " · "
                (printable(machine.cpu.as_ref().unwrap_or(&machine.arch))) ", " (count(machine.cores as u64, "core"))
                @if let Some(shard) = manifest.plan.selection.shard { " · shard " (shard) }
            }
        }
        @if let Some(verification) = &manifest.verification { (verification.render()) }
        @for (part, progress) in run.parts() {
            @match (&manifest.verification, &run.scoreboard) {
                (Some(verification), _) => {
                    @if part.scoring.is_some() { section { (points::render(part, &named_tallies(part, progress))) } }
                    (surprises(run, verification, progress, illustrate))
                }
                (None, Some(scoreboard)) => (scoreboard::sections(scoreboard)),
                (None, None) => (section(run, part, progress, illustrate)),
            }
        }
    };
    page(&puzzles, body)
}

/// The cards of these rows of the tallies, as many as fit.
fn cards(run: &SavedRun, rows: &[&[Row]], most: usize, open_first: bool, illustrate: Illustrate) -> Vec<Markup> {
    // Each solver's first, then each one's second, so that none crowds out the others.
    let turn = |rank| rows.iter().filter_map(move |rows| rows.get(rank));
    let rendered = (0..most).flat_map(turn).take(most).enumerate();
    let rendered =
        rendered.map(|(index, row)| Card::of(&run.manifest.plan, row, illustrate).render(open_first && index == 0));
    let mut bytes = 0;
    let fits = |card: &Markup| {
        bytes += card.0.len();
        bytes <= LIST_BYTES
    };
    rendered.take_while(fits).collect()
}

/// `verify` expects most failures, so it lists only those of the programs that miss their verdicts.
fn surprises(run: &SavedRun, verification: &Verification, progress: &Progress, illustrate: Illustrate) -> Markup {
    let tallies = verification.programs.iter().zip(&progress.tallies).filter(|(program, _)| !program.is_as_expected);
    let rows = Vec::from_iter(tallies.map(|(_, tally)| &tally.failures[..]));
    let failing = cards(run, &rows, FAILURES_LISTED, true, illustrate);
    html! {
        @if !failing.is_empty() {
            section {
                h2 { "Failures of the programs that miss their verdicts" }
                @for card in failing { (card) }
            }
        }
    }
}

fn named_tallies<'a>(part: &'a Part, progress: &'a Progress) -> Vec<(&'a str, &'a Tally)> {
    part.solvers.iter().map(|solver| &*solver.name).zip(&progress.tallies).collect()
}

fn section(run: &SavedRun, part: &Part, progress: &Progress, illustrate: Illustrate) -> Markup {
    let solvers = named_tallies(part, progress);
    let columns = Columns::of(run);
    let failures: u64 = progress.tallies.iter().map(Tally::failure_count).sum();
    let cards = |rows_of: fn(&Tally) -> &[Row], most: usize, open_first: bool| {
        cards(run, &Vec::from_iter(progress.tallies.iter().map(rows_of)), most, open_first, illustrate)
    };
    let failing = cards(|tally| &tally.failures, FAILURES_LISTED, true);
    html! {
        section {
            h2 { (printable(&part.puzzle)) " " small { (printable(&part.source)) } }
            (verdict_table(part, &columns, &solvers))
            @if let Some(caveat) = summary::caveat(run) { p.quiet { (caveat) } }
            (points::render(part, &solvers))
            div.charts { @if columns.contains(&Columns::Scores) { (chart::scores(&solvers)) } (chart::times(&solvers)) }
            @if failures > 0 {
                h3 { "Failing cases " small { (failing.len()) " of " (count(failures, "failure")) } }
                @for card in failing { (card) }
            }
            @if progress.tallies.iter().any(|tally| !tally.slowest.is_empty()) {
                h3 { "Slowest cases" }
                @for card in cards(|tally| &tally.slowest, SLOWEST_LISTED, false) { (card) }
            }
        }
    }
}

fn verdict_table(part: &Part, columns: &[Columns], solvers: &[(&str, &Tally)]) -> Markup {
    let headings = || columns.iter().flat_map(|columns| columns.headings());
    html! {
        div.scroll {
            table {
                thead {
                    tr { th colspan="2" {} @for run in columns { th.group colspan=(run.headings().len()) { (run.title()) } } }
                    tr { th { "solver" } th { "verdicts" } @for heading in headings() { th.figure { (heading) } } }
                }
                tbody {
                    @for (name, tally) in solvers {
                        tr {
                            th.solver { (printable(name)) }
                            td.verdicts {
                                div.bar {
                                    @for (verdict, count) in tally.counts() {
                                        span class=(card::class(verdict)) style=(format!("flex-grow:{count}")) {}
                                    }
                                }
                                (summary::verdicts(tally))
                            }
                            @for (figure, heading) in columns.iter().flat_map(|columns| columns.cells(part, tally)).zip(headings()) {
                                td.figure data-label=(heading) { (figure) }
                            }
                        }
                    }
                }
            }
        }
    }
}
