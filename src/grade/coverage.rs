//! What a set of cases leaves out, apart from any wrong program: bounds, kinds of answer and lines of code.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::corpus::Item;
use crate::exec::{Detail, Probe, ProgramOptions};
use crate::judge::Solution;
use crate::problem::{Problem, Submission};
use crate::text::{excerpt, read_text, words};
use crate::{Answer, Result, pipeline};

/// The lines of an answer that are looked at.
const LINES_READ: usize = 200;

/// The kinds of value with which an answer's lines begin, such as `0`, `a negative number` or `YES`.
pub(super) fn kinds_of(answer: &Answer) -> BTreeSet<String> {
    let bytes = answer.to_bytes();
    let kind = |word: &[u8]| match str::from_utf8(word).ok().and_then(|word| word.parse::<f64>().ok()) {
        Some(value @ (-1.0 | 0.0 | 1.0)) => format!("{}", value + 0.0),
        Some(value) if value.abs() >= 2f64.powi(53) => "a number past 2^53".to_owned(),
        Some(value) if value.abs() >= 2f64.powi(31) => "a number past 2^31".to_owned(),
        Some(..0.0) => "a negative number".to_owned(),
        Some(_) => "a positive number".to_owned(),
        None => format!("\"{}\"", excerpt(word)),
    };
    let firsts = bytes.split(|&byte| byte == b'\n').take(LINES_READ).filter_map(|line| words(line).next());
    let kinds: BTreeSet<_> = firsts.map(kind).collect();
    if kinds.is_empty() { ["nothing".to_owned()].into() } else { kinds }
}

/// The commonest answer, how many cases have it, and how many different answers there are.
pub(crate) fn commonest_answer(items: &[Item]) -> Option<(&Answer, usize, usize)> {
    let answers = || items.iter().filter_map(|item| item.answer.as_ref());
    let mut counts = FxHashMap::<_, usize>::default();
    answers().for_each(|answer| *counts.entry(answer).or_default() += 1);
    answers().rev().map(|answer| (answer, counts[answer], counts.len())).max_by_key(|&(_, cases, _)| cases)
}

/// Each bound of the problem's format, with the positions of the cases that reach it.
pub(crate) fn bounds<'i>(
    problem: &Problem<'_>,
    items: impl Iterator<Item = &'i Item> + Send,
) -> Result<Vec<(String, Vec<usize>)>> {
    let Some(format) = problem.inputs.capped_format().or(problem.inputs.stated_format()) else { return Ok(Vec::new()) };
    let bounds = format.bounds();
    let reached = pipeline::map(items, |item| Ok(format.reaches(&item.case.text(), &bounds)))?;
    let cases = |bound: usize| (0..reached.len()).filter(|&case| reached[case][bound]).collect();
    Ok(bounds.iter().enumerate().map(|(at, bound)| (bound.name.clone(), cases(at))).collect())
}

/// The lines of a program that no case runs.
pub(crate) struct IdleLines {
    pub program: String,
    /// With their text.
    pub lines: Vec<(u32, String)>,
    /// How many cases were too long to follow to their end.
    pub unfinished: usize,
}

/// `None` if the program cannot be instrumented.
pub(crate) fn idle_lines(
    problem: &Problem<'_>,
    program: &Submission,
    options: &ProgramOptions,
    items: &[Item],
) -> Result<Option<IdleLines>> {
    let solution = Solution::build(problem, &program.target, options)?;
    let Some((path, bounds)) = solution.instrumentable() else { return Ok(None) };
    let Some(probe) = Probe::build(path, &solution.options.toolchain, bounds)? else { return Ok(None) };
    let (mut idle, mut unfinished, mut items) = (probe.lines(), 0, Vec::from_iter(items));
    items.sort_by_key(|item| item.case.bytes().len());
    // Large cases are slow here, and are not needed if small ones run every line.
    for batch in items.chunks(8) {
        let observe = |item: &&Item| {
            solution.with_job(&item.case, |job| probe.observe(job, Detail::Full, probe.steps_per_second() / 8))
        };
        let seen = if idle.is_empty() { break } else { pipeline::map(batch, observe)? };
        unfinished += seen.iter().filter(|seen| seen.hit_step_limit || seen.steps == 0).count();
        let ran = probe.lines_of(&Vec::from_iter(seen.iter().flat_map(|seen| &seen.blocks).map(|&(site, _)| site)));
        idle.retain(|&line| !ran.contains(&Some(line)));
    }
    let source = read_text(path, 16 << 20)?;
    let with_text = |line: u32| Some((line, source.lines().nth(line.checked_sub(1)? as usize)?.trim().to_owned()));
    Ok(Some(IdleLines {
        program: program.name.clone(),
        lines: idle.into_iter().filter_map(with_text).collect(),
        unfinished,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_an_answer_has_a_kind() {
        let kinds = |text: &str| Vec::from_iter(kinds_of(&text.to_owned().into())).join(", ");
        assert_eq!(kinds("NO\n-0.0 5\n3000000000\n-4\n"), "\"NO\", 0, a negative number, a number past 2^31");
        assert_eq!(kinds("\n"), "nothing");
    }
}
