//! Checks that a checker or interactor rejects what is plainly wrong.

use super::Verified;
use crate::exec::{ProgramOptions, Target};
use crate::judge::{Effort, Evaluator, Solution};
use crate::problem::Checker;
use crate::{Answer, Result, pipeline};

/// On how many tests, spread over the set, each wrong output is tried.
const TESTS_TRIED: usize = 3;
const GARBLED: &str = "k#7q !?\n@@ -x-\n";

/// Each with what it is called.
fn wrong_outputs() -> [(&'static str, Answer); 3] {
    let binary: Vec<u8> = (0..200_u32).map(|at| (at * 151 % 256) as u8).collect();
    [
        ("an empty output", Vec::new().into()),
        ("garbled text", GARBLED.to_owned().into()),
        ("random bytes", binary.into()),
    ]
}

pub(super) fn check(evaluator: &Evaluator<'_>, verified: &mut Verified) -> Result<()> {
    let problem = evaluator.problem;
    let has_content = |answer: &Answer| !answer.to_bytes().trim_ascii().is_empty();
    let mut items: Vec<_> = verified
        .items
        .iter()
        .filter(|item| problem.interactor().is_some() || item.answer.as_ref().is_some_and(has_content))
        .collect();
    items.sort_by_key(|item| item.case.bytes().len());
    let items: Vec<_> = items.iter().step_by(items.len().div_ceil(TESTS_TRIED).max(1)).collect();
    let complaints = match (problem.interactor(), &problem.judging.checker) {
        (Some(interactor), _) => pipeline::map(
            [("a program that says nothing", "exit 0"), ("garbled text", "echo k7q x")],
            |(what, command)| {
                let solution =
                    Solution::build(problem, &Target::Command(command.to_owned()), &ProgramOptions::default())?;
                let results = items.iter().map(|item| {
                    let outcome = evaluator.judge(&solution, &item.case, item.answer.as_ref(), Effort::SCREEN);
                    (&item.label, outcome.map(|outcome| outcome.verdict.is_failure()))
                });
                Ok(complaint(&interactor.tool.name(), what, results))
            },
        )?,
        (None, Checker::Program(checker)) => pipeline::map(wrong_outputs(), |(what, output)| {
            let results = items.iter().map(|item| {
                (
                    &item.label,
                    checker.judge(&item.case, item.answer.as_ref(), &output).map(|judged| judged.is_rejected()),
                )
            });
            Ok(complaint(&checker.tool.name(), what, results))
        })?,
        _ => Vec::new(),
    };
    verified.faults.extend(complaints.into_iter().flatten());
    crate::interrupt::check()
}

/// `results` say for each test whether the output was rejected.
fn complaint(
    judge: &str,
    what: &str,
    mut results: impl Iterator<Item = (impl std::fmt::Display, Result<bool>)>,
) -> Option<String> {
    results.find_map(|(test, is_rejected)| match is_rejected {
        Ok(true) => None,
        Ok(false) => Some(format!("{judge} accepts {what} on test {test}")),
        Err(error) => Some(format!("{what} on test {test} is not rejected cleanly: {}", super::first_line(&error))),
    })
}
