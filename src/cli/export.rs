//! `export`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::puzzles::Registry;
use super::verify::ProblemArgs;
use super::{Status, console};
use crate::Result;
use crate::grade::export::{self, Package, Version};
use crate::grade::verify::Limit;
use crate::text::{count, duration};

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
    /// Replace an earlier package at PATH
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub problem: ProblemArgs,
}

pub(super) fn perform(args: &Args, registry: Registry<'_>) -> Result<Status> {
    let problem = args.problem.open(registry)?;
    export::check_problem(&problem)?;
    let inputs = [problem.provenance.path.as_deref(), args.problem.corpus.as_deref()].into_iter().flatten();
    export::check_destination(&args.output, args.force, inputs.chain(problem.tools().map(|tool| tool.path.as_path())))?;
    let verified = args.problem.verify(&problem, Limit::OneForAll)?;
    // A solution that should be right and is not puts the answers in doubt. Any other surprise only leaves it out.
    let is_doubt = |program: &&crate::grade::verify::Judged| {
        program.trouble.is_some()
            || (program.submission.verdicts.contains(&crate::Verdict::Ac) && program.verdict() == crate::Verdict::Wa)
    };
    let doubts = verified.programs.iter().filter(is_doubt).filter_map(|program| verified.complaint(program));
    let faults: Vec<String> = verified.faults.iter().cloned().chain(doubts).collect();
    if !faults.is_empty() {
        faults.iter().for_each(|fault| console::note(format!("fault: {fault}")));
        console::note("Nothing was written.");
        return Ok(Status::Wrong);
    }
    let memory = args.problem.flags.options().memory_limit.unwrap_or(problem.limits.base.memory_bytes);
    let package = Package::new(&problem, &verified, args.package_format, memory)?;
    package.notes.iter().for_each(console::note);
    export::write(&package.files, &args.output)?;
    let (tests, solutions) = (count(verified.items.len() as u64, "test"), count(package.solutions as u64, "solution"));
    let (path, limit) = (args.output.display(), duration(verified.limit.as_nanos() as u64));
    console::say(format!(
        "Wrote {path}: {tests}, {solutions}, a time limit of {limit}. Its statement is a stub for you to fill in."
    ))?;
    Ok(Status::Fine)
}
