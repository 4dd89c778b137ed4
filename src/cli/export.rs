//! `export`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::puzzles::Registry;
use super::verify::ProblemArgs;
use super::{Status, console};
use crate::grade::export::{self, Destination, Package, Statement, Version, Written};
use crate::grade::verify::{Judged, Limit};
use crate::puzzle::{Assumption, Ruling};
use crate::text::{count, duration};
use crate::{Result, Verdict};

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz export puzzle.toml --corpus tests/ -o rangesum.zip
  puzzlefuzz export puzzle.toml --corpus tests/ -o rangesum --package-format 2025-09";

/// Write a problem as a Kattis package, which DOMjudge imports too; exits 1 if its tests do not verify
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The package: a folder, or a .zip file
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The version of the package format
    #[arg(long, value_name = "VERSION", default_value = "legacy")]
    #[arg(value_parser = PossibleValuesParser::new(["legacy", "2025-09"]).map(|name| if name == "legacy" { Version::Legacy } else { Version::Of2025 }))]
    package_format: Version,
    /// Export to PATH again; a folder keeps your statement and all else that you added
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub problem: ProblemArgs,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let mut problem = args.problem.open(registry)?;
    export::prepare(&mut problem)?;
    let mut inputs = problem.test_files();
    inputs.extend(args.problem.corpus.iter().chain(problem.tools().map(|tool| &tool.path)).cloned());
    let destination = Destination::new(&args.output, args.force, &inputs)?;
    // The package may lie within the problem's folder, but not the other way round.
    destination.check_inputs(problem.provenance.path.as_slice())?;
    let verified = args.problem.verify(&problem, Limit::OneForAll)?;
    // A solution that should be right and is not puts the answers in doubt. Any other surprise only leaves it out.
    let is_doubt = |program: &&Judged| {
        let should_pass = program.submission.expected.verdicts.contains(&Verdict::Ac);
        program.trouble.is_some() || (should_pass && verified.verdict(program) == Verdict::Wa)
    };
    let doubts = verified.programs.iter().filter(is_doubt).filter_map(|program| verified.complaint(program));
    let faults: Vec<String> = verified.findings.faults.iter().cloned().chain(doubts).collect();
    if !faults.is_empty() {
        return Ok(refuse(&faults));
    }
    let package = Package::new(&problem, &verified, args.package_format, &args.problem.flags.options())?;
    package.warnings.iter().for_each(|warning| console::note(format!("warning: {warning}")));
    if !package.faults.is_empty() {
        return Ok(refuse(&package.faults));
    }
    let Written { statement, others } = package.write(&destination)?;
    if let Some(first) = others.first() {
        let files = count(others.len() as u64, "file");
        console::note(format!(
            "warning: the package keeps {files} that this export did not write or verify, such as {}",
            first.display()
        ));
    }
    let statement = match statement {
        Statement::Stub => "Its statement is a stub for you to fill in.",
        Statement::UsersOwn => "Your statement was kept.",
    };
    let tests = count(verified.items.len() as u64, "test");
    let solutions = count(package.solution_count() as u64, "solution");
    let (path, limit) = (args.output.display(), duration(verified.limit.as_nanos() as u64));
    console::say(format!("Wrote {path}: {tests}, {solutions}, a time limit of {limit}. {statement}"))?;
    if !problem.material.audit.is_incomplete {
        return Ok(Status::Fine);
    }
    let ruling = Ruling::Undecided(Assumption::LeftOut);
    console::say(ruling.line("no faults in what was written")).map(|()| ruling.into())
}

fn refuse(faults: &[String]) -> Status {
    faults.iter().for_each(|fault| console::note(format!("fault: {fault}")));
    console::note("Nothing was written.");
    Status::Wrong
}
