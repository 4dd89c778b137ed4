//! Sets a failing case beside passing ones: the nearest of them, and the lines that none of them runs.

use std::time::Instant;

use super::Minimized;
use super::context::Context;
use super::instruments::Instruments;
use super::trial::steps_in;
use super::tuning::REFERENCE_LIMIT;
use crate::exec::{Detail, Probe};
use crate::judge::Effort;
use crate::puzzle::Case;
use crate::text::{read_text, words};
use crate::{Answer, Result, Verdict};

/// No neighbours are sought for a case with more tokens, which nobody would compare by eye.
const MOST_TOKENS: usize = 300;
const MOST_NEIGHBOURS: usize = 24;

#[derive(Default)]
pub(crate) struct Explanation {
    /// With what the solution prints for it.
    pub nearest_pass: Option<(Case, Answer)>,
    /// The solution's lines that only failing cases ran, with their text.
    pub lines: Vec<(u32, String)>,
}

/// An explanation is a help and no verdict, so whatever goes wrong only leaves it shorter.
pub(super) fn explain(context: &mut Context<'_>, failure: &Minimized) -> Explanation {
    // A program that times out asleep has taken no CPU time.
    let is_quick = failure.outcome.verdict != Verdict::Tle
        && failure.outcome.cpu_ns.is_none_or(|cpu| u128::from(cpu) < REFERENCE_LIMIT.as_nanos() / 4);
    let is_wanted = context.options.shrink_time.is_none_or(|time| !time.is_zero());
    if !is_wanted || !is_quick || failure.outcome.is_flaky || failure.is_like_judge {
        return Explanation::default();
    }
    let nearest_pass = nearest_pass(context, failure).ok().flatten();
    let passes: Vec<&Case> =
        nearest_pass.iter().map(|(case, _)| case).chain(&failure.passes).take(MOST_NEIGHBOURS).collect();
    Explanation {
        lines: failing_lines(context, &failure.case, &passes).ok().flatten().unwrap_or_default(),
        nearest_pass,
    }
}

/// How many tokens must be changed, added or dropped, and then how far the changed numbers move.
fn distance(one: &[&[u8]], other: &[&[u8]]) -> (usize, u64) {
    let edits = strsim::generic_levenshtein(&one.to_vec(), &other.to_vec());
    let gap = |(a, b): (&&[u8], &&[u8])| match number(a).zip(number(b)) {
        Some((a, b)) => a.abs_diff(b),
        None => (a.len().abs_diff(b.len()) + a.iter().zip(*b).filter(|(a, b)| a != b).count()) as u64,
    };
    (edits, one.iter().zip(other).map(gap).fold(0, u64::saturating_add))
}

fn number(token: &[u8]) -> Option<i64> {
    str::from_utf8(token).ok()?.parse().ok()
}

fn nearest_pass(context: &Context<'_>, failure: &Minimized) -> Result<Option<(Case, Answer)>> {
    let tokens: Vec<&[u8]> = words(failure.case.bytes()).take(MOST_TOKENS + 1).collect();
    if tokens.len() > MOST_TOKENS {
        return Ok(None);
    }
    // Besides what shrinking met: the case with one number moved by one, where something can say that it is valid.
    let (text, problem) = (failure.case.text(), context.problem);
    let is_checked = failure.validity.is_known() && problem.inputs.stated_format().is_some();
    let moved = tokens.iter().rev().filter(|_| is_checked).flat_map(|token| [(token, -1), (token, 1)]).filter_map(
        |(token, step)| {
            let start = token.as_ptr() as usize - failure.case.bytes().as_ptr() as usize;
            let changed = format!(
                "{}{}{}",
                text.get(..start)?,
                number(token)?.checked_add(step)?,
                text.get(start + token.len()..)?
            );
            problem.accept(problem.inputs.format()?.parse(&changed).ok()?).ok()?
        },
    );
    let mut cases: Vec<Case> = failure.passes.iter().cloned().chain(moved.take(MOST_NEIGHBOURS)).collect();
    cases.sort_by_cached_key(|case| distance(&tokens, &Vec::from_iter(words(case.bytes()))));
    let (started, effort) = (Instant::now(), Effort { time: Some(REFERENCE_LIMIT), ..Effort::SCREEN });
    for case in cases.into_iter().take(2 * MOST_NEIGHBOURS).take_while(|_| started.elapsed() < 2 * REFERENCE_LIMIT) {
        let expected =
            if context.checks_answers() { context.evaluator.answer_within(&case, REFERENCE_LIMIT)? } else { None };
        let outcome = context.evaluator.judge(context.solution, &case, expected.as_ref(), effort)?;
        if outcome.verdict == Verdict::Ac || (outcome.verdict == Verdict::Ref && !context.checks_answers()) {
            return Ok(outcome.output.map(|output| (case, output)));
        }
    }
    Ok(None)
}

fn failing_lines(context: &mut Context<'_>, failing: &Case, passes: &[&Case]) -> Result<Option<Vec<(u32, String)>>> {
    let solution = context.solution;
    let Some(source) = solution.source().map(|path| read_text(path, 16 << 20)).transpose()? else { return Ok(None) };
    if context.instruments.is_none() {
        let mut instruments = Instruments::default();
        instruments.solution = Instruments::probe_of(solution)?;
        context.instruments = Some(instruments);
    }
    let Some(instruments) = &mut context.instruments else { return Ok(None) };
    let Some(probe) = &instruments.solution else { return Ok(None) };
    let sites = |probe: &Probe, case: &Case| -> Result<Vec<u32>> {
        let seen =
            solution.with_job(case, |job| probe.observe(job, Detail::Full, steps_in(probe, REFERENCE_LIMIT / 4)))?;
        Ok(seen.blocks.into_iter().map(|(site, _)| site).collect())
    };
    for case in passes {
        instruments.covered.extend(sites(probe, case)?);
    }
    if instruments.covered.is_empty() {
        return Ok(None);
    }
    let lines = probe.lines_of(&sites(probe, failing)?).into_iter().flatten().collect();
    let with_text = |line: u32| Some((line, source.lines().nth(line.checked_sub(1)? as usize)?.trim().to_owned()));
    Ok(Some(instruments.lines_not_covered(lines).into_iter().filter_map(with_text).collect()))
}
