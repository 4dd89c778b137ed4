//! `report`, and the summary that ends every command that makes one.

use std::path::{Path, PathBuf};

use super::{Status, console};
use crate::Result;
use crate::files::Overwrite;
use crate::puzzle::Assumption;
use crate::report::row::Row;
use crate::report::saved::{PAGE, SavedRun};
use crate::report::scoreboard::Scoreboard;
use crate::report::tally::Tally;
use crate::report::{destination, html, replay, summary};
use crate::text::cell;

/// How many solvers get their first failure printed.
const FAILURES_SHOWN: usize = 5;

/// Make a saved run's report.html again from its rows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puzzlefuzz report reports/example -o page.html")]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the page here [default: DIR/report.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the page that an earlier report wrote to FILE, unless it was edited
    #[arg(long)]
    force: bool,
}

pub(super) fn perform(args: &Args) -> Result<Status> {
    let path = args.output.clone().unwrap_or_else(|| args.folder.join(PAGE));
    let run = SavedRun::load(&args.folder)?;
    let page = html::run_page(&run, crate::builtin::picture);
    let is_own_page = path.exists() && path.canonicalize().ok() == args.folder.join(PAGE).canonicalize().ok();
    match &args.output {
        Some(path) if path == Path::new("-") => return console::emit(page.as_bytes()).map(|()| Status::Fine),
        Some(path) if !(args.force && is_own_page) => {
            Overwrite::new("page", args.force).write(path, page.as_bytes())?;
        }
        _ => destination::rewrite_page(&run, &args.folder, page.as_bytes())?,
    }
    console::say(path.to_string_lossy())?;
    Ok(Status::Fine)
}

/// Prints the table and the first failures; on standard error if the rows went to standard output.
pub(super) fn conclude(run: &SavedRun, folder: Option<&Path>) -> Result<Status> {
    let lines = match &run.scoreboard {
        Some(scoreboard) => scoreboard_lines(run, scoreboard, folder),
        None => summary_lines(run, folder),
    };
    match folder {
        Some(_) => console::say(lines.join("\n"))?,
        None => console::note(lines.join("\n")),
    }
    Ok(status(run))
}

/// For `eval`, a wrong submission is a result like any other.
pub(super) fn status(run: &SavedRun) -> Status {
    match &run.scoreboard {
        Some(scoreboard) if scoreboard.unjudged() + scoreboard.undecided() + scoreboard.unstressed() > 0 => {
            Status::Undecided
        }
        Some(_) => Status::Fine,
        None => run.ruling().into(),
    }
}

fn scoreboard_lines(run: &SavedRun, scoreboard: &Scoreboard, folder: Option<&Path>) -> Vec<String> {
    let mut lines = vec![scoreboard.table(), String::new()];
    for row in scoreboard.samples.iter().filter(|row| row.standing.is_unjudged()) {
        let name = if row.submission.is_empty() { &row.problem } else { &row.submission };
        lines.push(format!("{name} was not judged: {}", row.detail.lines().next().unwrap_or_default()));
    }
    lines.extend(scoreboard.remarks());
    lines.extend(folder.map(|folder| format!("Report: {}", folder.display())));
    let finding = scoreboard.finding();
    lines.push(match scoreboard.unjudged() {
        _ if run.cases_done() < run.cases() => format!("So far, {finding}; the run is incomplete."),
        0 if scoreboard.undecided() > 0 => {
            let verdicts = crate::text::count(scoreboard.undecided(), "verdict");
            format!("Undecided: {finding}, with {verdicts} resting on an assumption, as said above.")
        }
        0 if scoreboard.unstressed() > 0 => {
            format!("Undecided: {finding}, but {} got no new tests.", crate::text::grouped(scoreboard.unstressed()))
        }
        0 => format!("Judged {finding}."),
        unjudged => format!("Could not judge {} of {finding}.", crate::text::grouped(unjudged)),
    });
    lines
}

fn summary_lines(run: &SavedRun, folder: Option<&Path>) -> Vec<String> {
    let mut lines = vec![summary::table(run)];
    for row in run.tallies().filter_map(|(_, _, tally)| first_failure(tally)).take(FAILURES_SHOWN) {
        let [solver, case, detail] = [&row.solver, &row.case, &row.detail].map(|text| cell::decode_text(text));
        let cause: String = detail.lines().next().unwrap_or_default().chars().take(200).collect();
        let verb = if Assumption::of_detail(&detail).is_some() { "disagrees" } else { "fails" };
        lines.push(format!("\n{solver} first {verb} on case {case}: {}, {cause}", row.verdict));
        lines.push(format!("  {}", replay::command(&run.manifest.plan, row)));
    }
    lines.push(String::new());
    lines.extend(folder.map(|folder| format!("Report: {}", folder.display())));
    let ruling = run.ruling();
    let is_complete = run.cases_done() == run.cases();
    lines.push(if is_complete {
        ruling.line(run.finding())
    } else {
        format!("So far, {}; the run is incomplete.", run.finding())
    });
    lines
}

/// The first that is certain, or else the first.
fn first_failure(tally: &Tally) -> Option<&Row> {
    tally.failures.iter().min_by_key(|row| Assumption::of_detail(&row.detail).is_some())
}
