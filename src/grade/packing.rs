//! For a problem of several tests a file: joins many small cases into one.

use std::time::Duration;

use crate::corpus::Item;
use crate::judge::Evaluator;
use crate::puzzle::Case;
use crate::text::words;
use crate::{Answer, Result};

/// A packed case that takes the reference longer is halved.
const ANSWER_TIME: Duration = Duration::from_secs(2);

/// The number on a case's first line, if it stands there alone, and the lines after it.
fn split(case: &Case) -> Option<(u64, &str)> {
    let (count, tests) = str::from_utf8(case.bytes()).ok()?.split_once('\n')?;
    Some((count.trim().parse().ok()?, tests))
}

/// The tests of all these cases under one count, if that is a valid case whose answer is theirs in turn. That shows the
/// tests to be independent, so the case exposes whatever its parts do.
fn join(evaluator: &Evaluator<'_>, parts: &[&Item]) -> Result<Option<(Case, Answer)>> {
    let Some(split) = parts.iter().map(|part| split(&part.case)).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let count = split.iter().fold(0_u64, |sum, (count, _)| sum.saturating_add(*count));
    let text = format!("{count}\n{}", String::from_iter(split.iter().map(|(_, tests)| *tests)));
    let Some(input) = evaluator.problem.inputs.format().and_then(|format| format.parse(&text).ok()) else {
        return Ok(None);
    };
    let Some(case) = evaluator.problem.accept(input)? else { return Ok(None) };
    let Some(answer) = evaluator.try_answer(&case, ANSWER_TIME)? else { return Ok(None) };
    let answers = Vec::from_iter(parts.iter().flat_map(|part| &part.answer).map(Answer::to_bytes));
    let is_theirs = words(&answer.to_bytes()).eq(answers.iter().flat_map(|answer| words(answer)));
    Ok(is_theirs.then_some((case, answer)))
}

/// Joins as many of the first `parts` as will go, by halving. Gives their number, and nothing if not even two do.
pub(super) fn pack(evaluator: &Evaluator<'_>, parts: &[&Item]) -> Result<Option<(usize, Case, Answer)>> {
    let mut count = parts.len();
    while count >= 2 {
        if let Some((case, answer)) = join(evaluator, &parts[..count])? {
            return Ok(Some((count, case, answer)));
        }
        count /= 2;
    }
    Ok(None)
}
