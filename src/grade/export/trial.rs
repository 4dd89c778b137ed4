//! Opens what is about to be written as any other package, and verifies the programs that we have had to adapt.

use std::time::Duration;

use super::solutions::{Filed, expected_points};
use super::{FORMAT_VALIDATOR, File, Version};
use crate::exec::os::make_executable;
use crate::exec::{ProgramOptions, Toolchain};
use crate::grade::verify::{Limit, Tests, verify};
use crate::problem::{Problem, Settings};
use crate::{Error, Result, files};

/// Totals have six decimals, and the two may round the last otherwise.
const POINTS_TOLERANCE: f64 = 2e-6;

#[derive(Default)]
pub(super) struct Outcome {
    /// The position of each solution that misses the verdict of its folder, with how.
    pub failures: Vec<(usize, String)>,
    /// What is wrong with the rest of the package.
    pub faults: Vec<String>,
}

/// `common` is all of the package but its solutions. `python` is the interpreter that the user has chosen.
pub(super) fn run(
    common: &[File<'_>],
    solutions: &[Filed],
    version: Version,
    limit: Duration,
    python: Option<String>,
) -> Result<Outcome> {
    // One accepted solution shows that the validators work: if possible, one that is not in doubt itself.
    let accepted = (0..solutions.len()).filter(|&at| solutions[at].folder == "accepted");
    let anchor = accepted.min_by_key(|&at| solutions[at].needs_trial);
    let tried = Vec::from_iter((0..solutions.len()).filter(|&at| solutions[at].needs_trial || anchor == Some(at)));

    let folder = tempfile::tempdir().map_err(|cause| Error::io("write", std::env::temp_dir(), cause))?;
    // That validator is our own, and slow to build.
    let kept = common.iter().filter(|file| file.path != FORMAT_VALIDATOR);
    let expected = expected_points(solutions, version);
    for file in kept.chain(&expected).chain(tried.iter().flat_map(|&at| &solutions[at].files)) {
        let path = folder.path().join(&file.path);
        files::write_whole(&path, &file.bytes)?;
        if file.is_executable {
            make_executable(&path).map_err(|cause| Error::io("write", &path, cause))?;
        }
    }
    let toolchain = Toolchain { python, ..Toolchain::default() };
    let problem = Problem::open(folder.path(), &Settings::new(&[], &toolchain))?;
    let options = ProgramOptions { time_limit: Some(limit), toolchain, ..ProgramOptions::default() };
    let verified = verify(&problem, Tests::Own, &options, Limit::AsStated, &|_| {})?;

    let without_folder = |text: &str| text.replace(&format!("{}/", folder.path().display()), "");
    let mut outcome = Outcome::default();
    for program in &verified.programs {
        let name = &program.submission.name;
        let is_it = |at: &&usize| {
            name.strip_prefix(&solutions[**at].place).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let Some(&at) = tried.iter().find(is_it) else { continue };
        let points = solutions[at].points.zip(program.total.as_ref().map(|total| total.points));
        let other_points = points.filter(|(filed, got)| (filed - got).abs() > POINTS_TOLERANCE);
        let complaint = verified
            .complaint(program)
            .or(other_points.map(|(filed, got)| format!("it gets {got} points, not {filed}")));
        outcome.failures.extend(complaint.map(|complaint| (at, without_folder(&complaint))));
    }
    // If the only right solution that was tried fails, the answers seem wrong too.
    if !outcome.failures.iter().any(|&(at, _)| anchor == Some(at)) {
        outcome.faults = verified.findings.faults.iter().map(|fault| without_folder(fault)).collect();
    }
    Ok(outcome)
}
