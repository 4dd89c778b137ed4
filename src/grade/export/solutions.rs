//! Files each solution under the verdict that it will get on a judge.

use std::path::PathBuf;
use std::time::Duration;

use super::sources::{Sources, stem_of};
use super::{File, Version, unused_name};
use crate::error::fail;
use crate::exec::{Language, Target, build_file};
use crate::grade::verify::{Judged, Verified};
use crate::problem::{Calling, Problem};
use crate::{Error, Result, Verdict};

pub(super) const PARTIAL: &str = "partially_accepted";

/// The times that a solution must keep to, so that a judge's machine gives it the same verdict as ours.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    /// The most for an accepted solution.
    pub accepted: Duration,
    /// The most for one that fails in another way than by time.
    pub failing: Duration,
    /// The least for a slow one.
    pub slow: Duration,
}

pub(super) struct Filed {
    /// What the user calls it.
    pub name: String,
    pub folder: &'static str,
    /// From `submissions/`, without an extension.
    pub place: String,
    pub files: Vec<File<'static>>,
    pub origins: Vec<PathBuf>,
    /// Whether a judge builds or runs it otherwise than we have.
    pub needs_trial: bool,
    /// What it must get from the package, where that gives points.
    pub points: Option<f64>,
}

/// Gives the solutions that can be filed, and a warning for each other one.
pub(super) fn file_all(
    problem: &Problem<'_>,
    verified: &Verified,
    version: Version,
    margins: Margins,
) -> (Vec<Filed>, Vec<String>) {
    let mut filed = Vec::<Filed>::new();
    let mut warnings = Vec::new();
    for program in &verified.programs {
        let name = &program.submission.name;
        let file = || {
            let is_partial = verified.complaint(program).is_none() && is_partly_right(problem, program);
            let folder = if is_partial { PARTIAL } else { folder_of(verified, program, version, margins)? };
            let sources = sources_of(problem, program)?;
            let is_taken = |place: &str| filed.iter().any(|other| other.place.eq_ignore_ascii_case(place));
            let place = unused_name(&format!("{folder}/{}", stem_of(name.as_ref())), is_taken);
            let build = &program.submission.build;
            // A legacy judge's verdict is that of the first failure, in the order that the tests' names now give.
            let kinds = [Verdict::Wa, Verdict::Tle, Verdict::Re, Verdict::Mle].map(|verdict| program.has(verdict));
            let depends_on_order = version == Version::Legacy
                && (kinds.iter().filter(|&&has| has).count() > 1
                    || (program.has(Verdict::Tle) && !program.submission.expected.first_failure_decides));
            let runs_otherwise =
                !build.uses_only_streams && (sources.language == Language::Python || sources.mentions_files());
            let points = program.total.as_ref().map(|total| total.points);
            let is_scored = points.is_some() && folder != "accepted";
            let needs_trial = sources.is_adapted || is_scored || depends_on_order || runs_otherwise;
            let origins = sources.origins().collect();
            let files = sources.submission(&format!("submissions/{place}"), version)?;
            Ok::<_, Error>(Filed { name: name.clone(), folder, place, files, origins, needs_trial, points })
        };
        match file() {
            Ok(solution) => filed.push(solution),
            Err(why) => warnings.push(format!("{name} is left out: {why}")),
        }
    }
    (filed, warnings)
}

/// Whether the package will accept it, and give it less than the full points.
fn is_partly_right(problem: &Problem<'_>, program: &Judged) -> bool {
    let Some((subtasks, total)) = problem.subtasks().zip(program.total.as_ref()) else { return false };
    let passes_a_group = total.groups.iter().any(|group| group.verdict == Verdict::Ac && group.name != "sample");
    let is_accepted =
        if subtasks.states_verdict_rules { total.verdict == Verdict::Ac } else { total.points > 0.0 || passes_a_group };
    let is_right = program.submission.expected.verdicts == [Verdict::Ac];
    let has_failed = program.runs().any(|(_, outcome)| outcome.verdict.is_failure());
    is_accepted && !is_right && !subtasks.is_full(total) && (has_failed || subtasks.root.full.is_some())
}

/// Since 2025-09 only `submissions.yaml` gives that folder a meaning.
pub(super) fn expected_points(solutions: &[Filed], version: Version) -> Option<File<'static>> {
    let entry = |solution: &Filed| {
        let path = &solution.files.first()?.path;
        let name = Vec::from_iter(path.split('/').skip(1).take(2)).join("/");
        Some(format!("\"{name}\":\n  permitted: [AC, WA, TLE, RTE]\n  score: {}\n", solution.points?))
    };
    let text: String = solutions.iter().filter(|solution| solution.folder == PARTIAL).filter_map(entry).collect();
    (version == Version::Of2025 && !text.is_empty())
        .then(|| File::new("submissions/submissions.yaml", text.into_bytes()))
}

/// The folder for what a program really gets, unless a judge could well give it something else.
fn folder_of(verified: &Verified, program: &Judged, version: Version, margins: Margins) -> Result<&'static str> {
    if let Some(complaint) = verified.complaint(program) {
        return Err(Error::new(complaint));
    }
    let folder_for = |verdict| match verdict {
        Verdict::Wa => Some("wrong_answer"),
        Verdict::Tle => Some("time_limit_exceeded"),
        Verdict::Re | Verdict::Mle => Some("run_time_error"),
        _ => None,
    };
    let failures = program.runs().filter(|(_, outcome)| outcome.verdict.is_failure());
    let mut folders = Vec::from_iter(failures.map(|(_, outcome)| folder_for(outcome.verdict)));
    folders.dedup();
    let is_cut_short = program.outcomes.iter().any(Option::is_none);
    let slowest = program.slowest().map_or(Duration::ZERO, |(took, _)| took);
    let has_waited = program.has(Verdict::Tle) && slowest <= program.limit;
    let folder = match (&folders[..], version) {
        _ if folders.contains(&None) => None,
        ([], _) if !is_cut_short => (slowest <= margins.accepted).then_some("accepted"),
        ([], _) => None,
        // A legacy judge gives the verdict of the first test that fails, and later formats look at them all.
        ([only], _) | ([only, ..], Version::Legacy) => *only,
        _ => Some("rejected"),
    };
    let is_clear = |folder: &&str| match *folder {
        "time_limit_exceeded" => slowest >= margins.slow || has_waited,
        "accepted" | "rejected" => true,
        _ => slowest <= margins.failing || (version == Version::Legacy && program.has(Verdict::Tle)),
    };
    folder.filter(is_clear).ok_or_else(|| Error::new("its verdict would depend on the judge"))
}

fn sources_of(problem: &Problem<'_>, program: &Judged) -> Result<Sources> {
    let Target::File(path) = &program.submission.target else { fail!("it is a command") };
    let toolchain = &program.solution.options.toolchain;
    let mut sources = Sources::read(path, toolchain)?;
    if !program.submission.build.uses_only_streams {
        // It was built a moment ago, so this only looks it up.
        let opened = build_file(path, toolchain, problem.limits.base.memory_bytes)?.files;
        let mut inputs = opened.inputs;
        let mut outputs = opened.outputs;
        outputs.retain(|name| ["out", "ans"].iter().any(|part| name.to_lowercase().contains(part)));
        if let Calling::Files { input, output } = &problem.calling {
            inputs.extend(input.clone());
            outputs.extend(output.clone());
        }
        sources.use_streams(&inputs, &outputs);
        sources.assume_a_judge()?;
    }
    Ok(sources)
}
