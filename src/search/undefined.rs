//! Collects the undefined behaviour that the sanitizers see, and tries to settle whether it does harm.

use super::context::Context;
use super::trial::Trial;
use crate::exec::{self, BuildMode, WarningKind};
use crate::judge::{Cause, Effort, Solution};
use crate::puzzle::Case;
use crate::{Result, Verdict};

/// More would be the same few mistakes again.
const MOST_WARNINGS: usize = 10;
/// How many unchecked cases of one overflow are run with wider integers. Each may be a large one.
const MOST_UNCHECKED: usize = 6;

/// One kind of undefined behaviour at one line, with the first case that showed it.
#[derive(Debug, Clone)]
pub(crate) struct Warning {
    pub line: Option<u32>,
    pub message: String,
    pub case: Case,
    pub harm: Harm,
    kind: WarningKind,
    /// Those of its cases whose answers nothing checked, with their numbers.
    unchecked: Vec<(u64, Trial)>,
}

/// What is known of the effect of undefined behaviour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Harm {
    /// It was seen only on guessed inputs, or is of a kind that seldom changes an answer.
    Unexamined,
    /// An overflow or an access out of bounds on a valid input, of which nothing shows that it is harmless.
    Possible,
    /// An overflow that left every answer as the reference, or a build with wider integers, has it.
    None,
}

#[derive(Default)]
pub(crate) struct Warnings {
    pub seen: Vec<Warning>,
    /// A case that showed nothing. A build with wider integers must agree on it to be believed.
    control: Option<Case>,
}

impl Warnings {
    pub(super) fn add(&mut self, trial: &Trial, number: u64) {
        if trial.warnings.is_empty() && self.control.is_none() && trial.output().is_some() {
            self.control = Some(trial.case.clone());
        }
        for found in &trial.warnings {
            let Some(warning) = self.warning_for(found, &trial.case) else { continue };
            if trial.validity.is_known() && warning.kind != WarningKind::Other && warning.harm == Harm::Unexamined {
                warning.harm = Harm::Possible;
                warning.case = trial.case.clone();
            }
            let is_unchecked = trial.outcome.as_ref().is_some_and(|outcome| outcome.verdict == Verdict::Ref);
            if is_unchecked && warning.kind == WarningKind::Overflow && warning.unchecked.len() < MOST_UNCHECKED {
                warning.unchecked.push((number, trial.clone()));
            }
        }
    }

    fn warning_for(&mut self, found: &exec::Warning, case: &Case) -> Option<&mut Warning> {
        // What settles an overflow says nothing of an access out of bounds on the same line.
        let is_same = |known: &Warning| (known.line, known.kind) == (found.line, found.kind());
        if self.seen.len() < MOST_WARNINGS && !self.seen.iter().any(is_same) {
            self.seen.push(Warning {
                line: found.line,
                message: found.message.clone(),
                case: case.clone(),
                harm: Harm::Unexamined,
                kind: found.kind(),
                unchecked: Vec::new(),
            });
        }
        self.seen.iter_mut().find(|known| is_same(known))
    }

    /// Runs the overflows' unchecked cases with wider integers. Gives the first whose answer changes, with its number.
    pub(super) fn settle(&mut self, context: &Context<'_>) -> Result<Option<(u64, Trial)>> {
        let is_needed = self.seen.iter().any(|warning| !warning.unchecked.is_empty());
        let wide = if is_needed { self.wide_build(context)? } else { None };
        for warning in self.seen.iter_mut().filter(|warning| warning.kind == WarningKind::Overflow) {
            let mut is_settled = true;
            for (number, trial) in std::mem::take(&mut warning.unchecked) {
                match wide.as_ref().map(|wide| against(context, wide, trial)).transpose()?.flatten() {
                    Some(judged) if judged.verdict().is_failure() => return Ok(Some((number, judged))),
                    Some(_) => {}
                    None => is_settled = false,
                }
            }
            if is_settled {
                warning.harm = Harm::None;
            }
        }
        Ok(None)
    }

    /// `None` if there is none, or if widening changes what the program means, as it may where it relies on wrapping.
    fn wide_build(&self, context: &Context<'_>) -> Result<Option<Solution<'static>>> {
        let Some(wide) = context.solution.rebuilt(context.problem, BuildMode::WideIntegers)? else { return Ok(None) };
        let Some(control) = &self.control else { return Ok(Some(wide)) };
        let output = |build| context.evaluator.run(build, control, Effort::SCREEN).map(|outcome| outcome.output);
        let agrees = output(&wide)? == output(context.solution)?;
        Ok(agrees.then_some(wide))
    }
}

/// The trial with the wide build's output as its expected answer, unless that gives none.
fn against(context: &Context<'_>, wide: &Solution<'_>, mut trial: Trial) -> Result<Option<Trial>> {
    let Some(answer) = context.evaluator.run(wide, &trial.case, Effort::SCREEN)?.output else { return Ok(None) };
    let mut outcome = context.evaluator.judge(context.solution, &trial.case, Some(&answer), Effort::FULL)?;
    if outcome.verdict == Verdict::Wa {
        outcome.blame(Cause::Overflow(outcome.reason()));
    }
    outcome.set_validity(trial.validity);
    trial.expected = Some(answer);
    trial.outcome = Some(outcome);
    Ok(Some(trial))
}
