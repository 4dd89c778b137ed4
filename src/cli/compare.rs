//! `compare`.

use std::path::{Path, PathBuf};

use indicatif::HumanCount;

use super::{Status, compare_points, console};
use crate::Result;
use crate::error::fail;
use crate::puzzle::{Assumption, Ruling};
use crate::report::compare::{Change, ChangeKind, Comparison, Observed, Pair, compare};
use crate::report::saved::Manifest;
use crate::text::{self, cell, count, excerpt};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz compare before after
  puzzlefuzz compare run-1 run-2 run-3 --html ratios.html
  puzzlefuzz compare run-of-two-programs";

/// Show what changed between runs; exits 1 if the second has a new failure, or is worse by its points
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Runs, each of which is compared with the first; or one run of several programs that have points
    #[arg(value_name = "DIR", required = true)]
    runs: Vec<PathBuf>,
    /// For an optimisation problem, also write a web page that plots the ratios
    #[arg(long, short = 'o', value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the page that an earlier compare wrote to FILE, unless it was edited
    #[arg(long)]
    force: bool,
}

pub(super) fn perform(args: &Args) -> Result<Status> {
    let manifests: Vec<Manifest> = args.runs.iter().map(|folder| Manifest::load(folder)).collect::<Result<_>>()?;
    if manifests.iter().flat_map(|manifest| &manifest.puzzles).any(|part| part.objective().is_some()) {
        return compare_points::rank(&args.runs, args.html.as_deref(), args.force);
    } else if args.html.is_some() {
        fail!("--html plots ratios of points, and these runs are of no optimisation problem");
    }
    let [first, later @ ..] = &args.runs[..] else { fail!("give a run") };
    let mut of_second = None;
    for run in later {
        if later.len() > 1 {
            let gap = if of_second.is_some() { "\n" } else { "" };
            console::say(format!("{gap}{} against {}:", run.display(), first.display()))?;
        }
        of_second.get_or_insert(compare_rows([first, run])?);
    }
    of_second.map_or_else(|| compare_points::compare_programs(first), Ok)
}

fn compare_rows(folders: [&Path; 2]) -> Result<Status> {
    let comparison = compare(folders)?;
    let pairs = &comparison.pairs;
    let mut parts = vec![caveats(&comparison, folders).join("\n"), overview(pairs)];
    let changes: Vec<Vec<String>> =
        pairs.iter().flat_map(|pair| pair.changes.iter().map(move |change| line(pair, change))).collect();
    let (listed, all) = (changes.len() as u64, pairs.iter().flat_map(|pair| pair.counts).sum::<u64>());
    if listed > 0 {
        parts.push(text::table(&["change", "puzzle", "solver", "case", "in A", "in B"], 0..0, changes.into_iter()));
    }
    if listed < all {
        parts.push(format!("{} not listed.", count(all - listed, "more change")));
    }
    let new: u64 = pairs.iter().map(|pair| pair.counts[ChangeKind::NewFailure as usize]).sum();
    let has_compared = comparison.unmatched.is_none() || pairs.iter().any(|pair| pair.matched > 0);
    let points = compare_points::changes(&comparison, folders);
    parts.push(Vec::from_iter(points.iter().map(|(change, _)| format!("{change}."))).join("\n"));
    parts.retain(|part| !part.is_empty());
    console::say(parts.join("\n\n"))?;
    let later = &comparison.manifests[1];
    if new == 0 && !later.completed {
        fail!("{} is incomplete, so it may have new failures yet; run --resume completes it", folders[1].display());
    }
    // A later run that is undecided has no certain failure, and may have unchecked ones.
    let unmatched = (!has_compared).then_some(Assumption::NothingCompared);
    let loss = points.into_iter().find_map(|(change, is_worse)| is_worse.then_some(change)).or(comparison.loss.clone());
    let grounds = || pairs.iter().flat_map(|pair| pair.grounds.iter().copied());
    let is_loss_certain = loss.is_some() && grounds().all(|ground| ground.is_none());
    let ruling = Ruling::new(
        (grounds().any(|ground| ground.is_none()) || is_loss_certain) && later.assumption.is_none(),
        later.assumption.into_iter().chain(unmatched).chain(grounds().flatten()),
    );
    let finding = match (new, loss) {
        (0, Some(change)) => change,
        (0, None) => "no new failures".to_owned(),
        _ => count(new, "new failure"),
    };
    console::say(format!("\n{}", ruling.line(finding))).map(|()| ruling.into())
}

fn caveats(comparison: &Comparison, folders: [&Path; 2]) -> Vec<String> {
    let runs = comparison.manifests.iter().zip(folders);
    let mut lines: Vec<String> = runs
        .filter(|(run, _)| !run.completed)
        .map(|(_, folder)| format!("{} is incomplete.", folder.display()))
        .collect();
    let [a, b] = &comparison.manifests;
    if !comparison.same_cases {
        let counts =
            comparison.unmatched.map(|[a, b]| format!(": {} only in A, {} only in B", HumanCount(a), HumanCount(b)));
        lines.push(format!(
            "The runs' cases differ{}. A failure that only B has counts as new.",
            counts.unwrap_or_default()
        ));
    }
    if comparison.unmatched.is_none() {
        lines.push("A run kept only its failing rows, so only failures are compared.".to_owned());
    }
    if a.machine != b.machine {
        lines.push("The runs were on different machines, so their times are not alike.".to_owned());
    }
    lines
}

fn name(pair: &Pair) -> String {
    match &pair.solvers {
        [Some(a), Some(b)] if a == b => a.clone(),
        [Some(a), Some(b)] => format!("{a} -> {b}"),
        [Some(a), None] => format!("{a} (only in A)"),
        [_, b] => format!("{} (only in B)", b.as_deref().unwrap_or_default()),
    }
}

fn overview(pairs: &[Pair]) -> String {
    let ratio = |value: f64| format!("{value:.*}", if value < 0.1 { 4 } else { 2 });
    let row = |pair: &Pair| {
        let times =
            pair.time_ratios().map(|[low, median, high]| [ratio(median), format!("{} to {}", ratio(low), ratio(high))]);
        let counts = [pair.matched].into_iter().chain(pair.counts).map(|count| HumanCount(count).to_string());
        [pair.puzzle.clone(), name(pair)].into_iter().chain(counts).chain(times.unwrap_or_default()).collect()
    };
    let headings =
        ["puzzle", "solver", "matched", "newly failing", "fixed", "changed", "median time B/A", "p10 to p90"];
    text::table(&headings, 2..headings.len(), pairs.iter().map(row))
}

fn line(pair: &Pair, change: &Change) -> Vec<String> {
    let shown = |result: &Option<Observed>| match result {
        Some(result) => format!("{} {}", result.verdict, excerpt(cell::decode(&result.score))),
        None => "no row".to_owned(),
    };
    let kind = ["new failure", "fixed", "changed"][change.kind as usize].to_owned();
    vec![
        kind,
        pair.puzzle.clone(),
        name(pair),
        change.case.clone(),
        shown(&change.results[0]),
        shown(&change.results[1]),
    ]
}
