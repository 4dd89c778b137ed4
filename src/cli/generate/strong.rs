//! `gen --profile strong`, for a puzzle that has no such profile of its own, and `--append`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Args;
use crate::cli::console::{self, ticker};
use crate::corpus::{Item, Label, Writer};
use crate::error::fail;
use crate::exec::ProgramOptions;
use crate::files::{Overwrite, Ownership};
use crate::grade::strong::{Request, STAGES, strong_set};
use crate::grade::{Budget, Grader};
use crate::problem::Problem;
use crate::report::plan::Selection;
use crate::text::{cell, count, read_text};
use crate::{Result, files, interrupt};

pub(super) const PROFILE: &str = "strong";
const USUAL_TIME: Duration = Duration::from_secs(90);
const MOST_CASES: u64 = 1000;
const REASONS: &str = "reasons.csv";
const REASONS_HEADER: &str = "case,bytes,description,reason\n";

pub(super) fn perform(args: &Args, problem: &Problem<'_>, selection: &Selection) -> Result<()> {
    let Some(most @ ..=MOST_CASES) = selection.count.filter(|_| selection.shard.is_none()) else {
        fail!("a strong set is chosen as a whole: give -n, up to {MOST_CASES}, and neither --case nor --shard");
    };
    let path = args.output.as_deref().filter(|&path| path != Path::new("-") && !files::is_stream(path));
    if args.append && !path.is_some_and(Path::is_dir) {
        fail!("--append adds to a folder of tests, and -o names none");
    }
    let output = args.destination(problem);
    let given = path.filter(|_| args.append).map(|path| problem.read_all(path)).transpose()?.map(|(items, _)| items);
    interrupt::watch()?;
    let writer = Writer::create(&output)?;
    let reasons = path.map(|path| if writer.is_folder() { path.join(REASONS) } else { path.with_extension(REASONS) });
    if let (Some(reasons), false) = (&reasons, args.append) {
        output.overwrite.check(reasons)?;
    }
    let earlier_reasons = earlier_reasons(if args.append { reasons.as_ref() } else { None })?;
    let last = given.iter().flatten().filter_map(|item| item.label.to_string().parse::<u32>().ok()).max().unwrap_or(0);
    let grader = Grader::new(problem, given.unwrap_or_default())?;

    let bar = ticker(STAGES[0], Some(STAGES.len() as u64));
    let (mut cases, mut ending) = (grader.lacking()?, String::new());
    if problem.mistakes().is_none() {
        let options = ProgramOptions { toolchain: args.tools.toolchain(), ..ProgramOptions::default() };
        let budget = Budget { seed: selection.seed, time: args.time.unwrap_or(USUAL_TIME) };
        let request =
            Request { count: most as usize, given: args.append.then_some(grader.items), budget, options: &options };
        let set = strong_set(problem, request, &|stage| {
            bar.set_position(stage as u64);
            bar.set_message(STAGES[stage]);
        })?;
        bar.suspend(|| problem.note_on_guess().iter().chain(&set.notes).for_each(console::note));
        let scores =
            [(set.programs, "wrong program"), (set.mutants, "mutant")].into_iter().filter(|((_, all), _)| *all > 0);
        let scores: Vec<_> = scores.map(|((met, all), noun)| format!("{met} of {}", count(all as u64, noun))).collect();
        if !scores.is_empty() {
            ending = format!(" Of what any case was found to expose, the set exposes {}.", scores.join(" and "));
        }
        cases = set.cases;
    }
    drop(bar);
    if let Some(capped) = problem.inputs.capped_format() {
        cases.retain(|(item, _)| capped.parse(&item.case.text()).is_ok());
    }
    cases.truncate(most as usize);
    (u64::from(last) + 1..).zip(&mut cases).for_each(|(number, (item, _))| item.label = Label::Number(number));
    writer.write_all(problem.cell_style(), cases.iter().map(|(item, _)| item))?;
    if let Some(path) = reasons.filter(|_| !cases.is_empty()) {
        let rows = with_reasons(earlier_reasons, problem, &cases);
        if args.append && output.overwrite.ownership(&path) != Ownership::Ours && path.exists() {
            // The user's edits stay in it, so it does not become ours.
            files::write_whole(&path, &rows)?;
        } else {
            Overwrite::new("gen", true).write(&path, &rows)?;
        }
        ending += &format!(" {} says why each is there.", path.display());
    }
    console::note(match (args.append, cases.len() as u64) {
        (true, 0) => format!("The tests lack nothing that was found.{ending}"),
        (true, added) => format!("Added {}.{ending}", count(added, "case")),
        (false, made) if made < most => {
            format!("Made {}, as no more were found.{ending}", count(made, "different case"))
        }
        (false, made) => format!("Made {}.{ending}", count(made, "case")),
    });
    Ok(())
}

/// The text to which new rows are added.
fn earlier_reasons(path: Option<&PathBuf>) -> Result<String> {
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(REASONS_HEADER.to_owned()) };
    let text = read_text(path, 64 << 20)?;
    if text.lines().next() != REASONS_HEADER.lines().next() {
        fail!("{}: line 1: the header is not {}; move the file away", path.display(), REASONS_HEADER.trim_end());
    }
    Ok(format!("{}\n", text.trim_end()))
}

fn with_reasons(earlier: String, problem: &Problem<'_>, cases: &[(Item, String)]) -> Vec<u8> {
    let mut csv = earlier.into_bytes();
    for (Item { label, case, .. }, reason) in cases {
        let description =
            problem.inputs.stated_format().and_then(|format| Some(format.describe(&format.parse(&case.text()).ok()?)));
        let cells =
            [label.to_string(), case.bytes().len().to_string(), description.unwrap_or_default(), reason.clone()];
        cell::push_row(&mut csv, &cells.map(|text| cell::encode(text.as_bytes())));
    }
    csv
}
