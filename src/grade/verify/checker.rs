//! Checks that the validators and the checker or interactor reject what is wrong, and accept what is right.

use super::{Findings, as_fault, first_line};
use crate::corpus::Item;
use crate::error::Kind;
use crate::exec::{ProgramOptions, Target};
use crate::judge::{Effort, Evaluator, Solution};
use crate::problem::{Problem, Trial};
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

pub(super) fn check(evaluator: &Evaluator<'_>, items: &[Item], findings: &mut Findings) -> Result<()> {
    let problem = evaluator.problem;
    let has_content = |answer: &Answer| !answer.to_bytes().trim_ascii().is_empty();
    let is_telling = |item: &&Item| problem.interactor().is_some() || item.answer.as_ref().is_some_and(has_content);
    let mut items: Vec<_> = items.iter().filter(is_telling).collect();
    items.sort_by_key(|item| item.case.bytes().len());
    let items: Vec<_> = items.iter().step_by(items.len().div_ceil(TESTS_TRIED).max(1)).collect();
    let complaints = match (problem.interactor(), problem.checker_program()) {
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
        (None, Some(checker)) => pipeline::map(wrong_outputs(), |(what, output)| {
            let results = items
                .iter()
                .map(|item| (&item.label, checker.rejects_cleanly(&item.case, item.answer.as_ref(), &output)));
            Ok(complaint(&checker.tool.name(), what, results))
        })?,
        (None, None) => Vec::new(),
    };
    let failed_trials = pipeline::map(&problem.material.audit.trials, |trial| {
        Ok(as_fault(run_trial(problem, trial))?.unwrap_or_else(|fault| Some(first_line(&fault))))
    })?;
    findings.faults.extend(complaints.into_iter().chain(failed_trials).flatten());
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
        Err(error) => Some(format!("{what} on test {test} is not rejected cleanly: {}", first_line(&error))),
    })
}

/// Says how one of a package's own tests of its validators fails, if it does.
fn run_trial(problem: &Problem<'_>, Trial { test, output, should_pass }: &Trial) -> Result<Option<String>> {
    let name = &test.name;
    let case = problem.case_of_test(test, test.input.read()?);
    let Some(output) = output else {
        return match case {
            // A validator that was left out may be the one that rejects it.
            Ok(_) if problem.material.audit.is_incomplete => Ok(None),
            Ok(_) => Ok(Some(format!("no validator rejects {name}"))),
            Err(error) if matches!(error.kind(), Kind::InvalidCase | Kind::Crashed) => Ok(None),
            Err(error) => Err(error),
        };
    };
    let is_judged_too = problem.material.tests.iter().any(|judged| judged.name == *name);
    let (case, Some(answer)) = (case, &test.answer) else { return Ok(None) };
    if case.is_err() && is_judged_too {
        // That is reported with the tests.
        return Ok(None);
    }
    let case = case.map_err(|error| error.within(format_args!("test {name}")))?;
    let judgement = problem.judge_output(&case, &answer.read()?.into(), &output.read()?.into())?;
    Ok(match (judgement.is_rejected(), should_pass) {
        (true, true) => Some(format!("the right output of {name} is rejected: {}", judgement.message)),
        (false, false) => Some(format!("the wrong output of {name} is accepted")),
        _ => None,
    })
}
