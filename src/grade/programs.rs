//! Which of a problem's programs are right, and which are wrong.

use std::time::Instant;

use super::mutants::Original;
use crate::exec::{Language, ProgramOptions, Target};
use crate::judge::Solution;
use crate::problem::{Expectation, Problem, Submission};
use crate::text::byte_size;
use crate::{Result, Verdict, pipeline};

/// The most mutants of the first program, and of all the others together.
const MOST_MUTANTS: usize = 200;
const FEWEST_MUTANTS: usize = 40;

/// The problem's submissions, after its reference if that is a program and not among them.
pub(crate) fn with_reference(problem: &Problem<'_>) -> Vec<Submission> {
    let mut all = problem.material.submissions.clone();
    let Some(reference) = problem.reference_tool() else { return all };
    let target = Target::File(reference.path.clone());
    let first = match all.iter().position(|submission| submission.is_at(&target)) {
        Some(at) => all.remove(at),
        None => {
            let name = reference.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            // It may well be a brute force.
            let expected =
                Expectation { tolerated: vec![Verdict::Mle], ..Expectation::one_of(&[Verdict::Ac, Verdict::Tle]) };
            Submission::new(name, target, expected)
        }
    };
    all.insert(0, first);
    all
}

/// The programs whose answers are right: the reference, and then the accepted ones, those in fast languages first.
pub(crate) fn right(problem: &Problem<'_>) -> Vec<Submission> {
    let (mut all, skipped) = (with_reference(problem), usize::from(problem.judging.reference.is_some()));
    let mut accepted = all.split_off(skipped);
    accepted.retain(|submission| submission.expected.verdicts == [Verdict::Ac]);
    let slowness = |language: Language| language.allowance(problem.limits.base, false).time;
    accepted.sort_by_key(|submission| submission.target.language().map(slowness));
    all.extend(accepted);
    all
}

/// The problem's own wrong programs and the user's, each once.
pub(crate) fn wrong(problem: &Problem<'_>, given: Vec<Target>) -> Vec<Submission> {
    let mut wrong = problem.material.submissions.clone();
    for partial in wrong.iter_mut().filter(|submission| submission.expected.misses_points) {
        partial.expected.verdicts.retain(|verdict| verdict.is_failure());
    }
    wrong.retain(|submission| !submission.expected.verdicts.contains(&Verdict::Ac));
    for target in given {
        if wrong.iter().all(|known| !known.is_at(&target)) {
            let failures = Vec::from_iter(Verdict::ALL.into_iter().filter(|verdict| verdict.is_failure()));
            wrong.push(Submission::new(target.name(), target, Expectation::one_of(&failures)));
        }
    }
    wrong
}

/// Mutates the first `most` of the right programs whose language allows it. Past the deadline, nothing more is
/// compiled than the first one's schema.
pub(crate) fn originals(
    problem: &Problem<'_>,
    options: &ProgramOptions,
    most: usize,
    deadline: Option<Instant>,
) -> Result<Vec<Original>> {
    let source = |Submission { name, target, .. }| match target {
        Target::File(path) if Original::can_mutate(&path) => Some((name, path)),
        _ => None,
    };
    let sources: Vec<_> = right(problem).into_iter().filter_map(source).take(most).collect();
    let others = (MOST_MUTANTS / sources.len().max(1)).max(FEWEST_MUTANTS);
    let build = |(at, (name, path)): (usize, &(String, std::path::PathBuf))| {
        if at > 0 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(None);
        }
        Original::build(problem, name, path, options, if at == 0 { MOST_MUTANTS } else { others }, deadline)
    };
    // The first has the most to compile, and so gets all the workers.
    let mut numbered = sources.iter().enumerate();
    let first = numbered.next().map(build).transpose()?;
    Ok(first.into_iter().chain(pipeline::map(numbered, build)?).flatten().collect())
}

/// Names the right programs that get no mutants because of their size, if there are any.
pub(crate) fn too_long_to_mutate(problem: &Problem<'_>) -> Option<String> {
    let mut programs = right(problem);
    programs.retain(|program| matches!(&program.target, Target::File(path) if Original::is_too_long(path)));
    let names = programs.into_iter().map(|program| program.name).reduce(|all, name| format!("{all}, {name}"))?;
    Some(format!("no mutants are made of {names}: a source has a limit of {}", byte_size(Original::MOST_BYTES as u64)))
}

/// A right solution to search with: an accepted one if there is any, since the reference may be a brute force.
pub(super) fn guide<'a>(problem: &'a Problem<'a>, options: &ProgramOptions) -> Result<Solution<'a>> {
    for program in right(problem).iter().take(2).rev() {
        let solution = Solution::build(problem, &program.target, options)?;
        if solution.compile_error().is_none() {
            return Ok(solution);
        }
    }
    Ok(Solution::solver(problem.solver(None)?))
}
