//! Derives the time limit from the accepted solutions, judges the others at it, and says what the margin is.

use std::time::Duration;

use super::programs::{Bench, Clock, Judged};
use super::{Findings, Limit, time};
use crate::exec::{Language, ProgramOptions};
use crate::problem::{Bound, Problem, Timing};
use crate::{Limits, Result, Verdict, pipeline};

pub(super) struct TimeLimit {
    /// What the programs were held to, before any allowance.
    pub used: Duration,
    /// One limit for every language, by the problem's own rule.
    pub proposed: Option<Duration>,
    /// Whether `used` is neither stated nor derived, so that no timeout is certain.
    pub is_stand_in: bool,
}

/// The time of one run that bears on the limit.
struct Measured<'p> {
    program: &'p Judged,
    took: Duration,
    test: usize,
}

pub(super) fn judge_programs(
    bench: &Bench<'_>,
    programs: &mut [Judged],
    options: &ProgramOptions,
    rule: Limit,
    findings: &mut Findings,
) -> Result<TimeLimit> {
    let problem = bench.evaluator.problem;
    let timing = problem.limits.timing;
    let stated = options.time_limit.or(problem.limits.is_time_stated().then_some(problem.limits.base.time));
    let binding = if rule == Limit::AsStated { stated } else { None };
    let has_allowances = binding.is_some() && !problem.limits.are_exact && options.time_limit.is_none();
    let allowed = |program: &Judged, limit: Duration| match program.submission.target.language() {
        Some(language) if has_allowances => {
            language.allowance(Limits::new(limit, 0), options.toolchain.is_sanitized()).time
        }
        _ => limit,
    };
    // Where no solution is listed as accepted, the reference stands for one. It comes first.
    let bounds_below =
        |program: &Judged| bench.names.iter().any(|name| program.submission.expected.bounds(Bound::Lower, name));
    let uses_reference = problem.judging.reference.is_some()
        && !programs.iter().any(bounds_below)
        && programs.first().is_some_and(|first| {
            first.submission.expected.rules.is_empty() && !first.submission.expected.misses_points
        });

    let first_limit = binding.unwrap_or(Timing::PROVISIONAL_LIMIT.max(stated.unwrap_or_default()));
    for_each(programs, |at, program| {
        let limit = allowed(program, first_limit);
        program.measure(
            bench,
            Clock { limit, cutoff: limit, is_provisional: binding.is_none() },
            uses_reference && at == 0,
        )
    })?;
    let finished = programs.iter().filter(|program| !program.has(Verdict::Tle) && !program.has(Verdict::Ce));
    let slowest = finished.filter_map(|program| program.slowest()).map(|(took, _)| took).max();
    let proposed = slowest.map(|slowest| timing.limit_for(slowest));
    let is_stand_in =
        stated.is_none() && (proposed.is_none() || programs.iter().any(|program| program.has(Verdict::Tle)));
    let used = binding.or(stated.max(proposed)).unwrap_or(problem.limits.base.time);
    let measured_tests: Vec<_> = programs.iter().map(Judged::slowest).collect();

    for_each(programs, |_, program| {
        let expected = &program.submission.expected;
        let may_pass = expected.verdicts.contains(&Verdict::Ac) && rule == Limit::AsStated;
        let shows_margin = (expected.verdicts.contains(&Verdict::Tle) && !may_pass)
            || expected.rules.iter().any(|rule| rule.bound == Some(Bound::Upper));
        let limit = allowed(program, used);
        let cutoff = if shows_margin { limit.mul_f64(timing.slow_factor) } else { limit };
        program.judge(bench, Clock { limit, cutoff, is_provisional: false })?;
        program.limit = limit;
        Ok(())
    })?;

    let limit = TimeLimit { used, proposed, is_stand_in };
    let accepted = programs.iter().zip(measured_tests).filter_map(|(program, measured)| {
        measured.filter(|&(took, _)| Some(took) == slowest).map(|(took, test)| Measured { program, took, test })
    });
    let slow = programs.iter().filter(|program| matches!(program.verdict(bench.names), Verdict::Tle | Verdict::Ac));
    let slow = slow.filter_map(|program| {
        program.slowest_as(Bound::Upper, bench.names).map(|(took, test)| Measured { program, took, test })
    });
    match (accepted.into_iter().next(), proposed) {
        (Some(accepted), Some(proposed)) => {
            let report = Report { problem, names: bench.names, limit: &limit, proposed, is_stated: stated.is_some() };
            report.describe(&accepted, slow.min_by_key(|slow| slow.took).as_ref(), findings);
            if timing.binds_stated_limit && rule == Limit::AsStated && options.time_limit.is_none() {
                report.check_stated_limit(&accepted, findings);
            }
        }
        _ => findings.warn("no solution passes every test, so no time limit can be proposed"),
    }
    Ok(limit)
}

/// Few programs share the workers test by test, and many take one each.
fn for_each(programs: &mut [Judged], work: impl Fn(usize, &mut Judged) -> Result<()> + Sync) -> Result<()> {
    let numbered = Vec::from_iter(programs.iter_mut().enumerate());
    if numbered.len() < 2 * pipeline::jobs() {
        numbered.into_iter().try_for_each(|(at, program)| work(at, program))
    } else {
        pipeline::map(numbered, |(at, program)| work(at, program)).map(drop)
    }
}

struct Report<'a> {
    problem: &'a Problem<'a>,
    names: &'a [String],
    limit: &'a TimeLimit,
    proposed: Duration,
    is_stated: bool,
}

impl Report<'_> {
    /// Whether it was stopped before it ended.
    fn was_cut_off(&self, run: &Measured<'_>) -> bool {
        run.took >= run.program.limit.mul_f64(self.problem.limits.timing.slow_factor)
    }

    fn words(&self, run: &Measured<'_>) -> String {
        let Measured { program, took, test } = run;
        let at_least = if self.was_cut_off(run) { "at least " } else { "" };
        let allowance = match program.submission.target.language().map(Language::name) {
            Some(language) if program.limit != self.limit.used => {
                format!(", where {language} is allowed {}", time(program.limit))
            }
            _ => String::new(),
        };
        format!("{at_least}{} ({} on test {}{allowance})", time(*took), program.submission.name, self.names[*test])
    }

    fn describe(&self, accepted: &Measured<'_>, slow: Option<&Measured<'_>>, findings: &mut Findings) {
        let mut text = format!("The slowest accepted solution takes {}", self.words(accepted));
        if let Some(slow) = slow {
            // Shorter times are mostly those of starting a process.
            let margin = slow.took.div_duration_f64(accepted.took.max(Duration::from_millis(1)));
            text += &format!(", and the fastest slow one {}: a margin of {margin:.1} times", self.words(slow));
        }
        let now = if self.is_stated {
            format!("it is {} now", time(self.limit.used))
        } else {
            "none is stated, so that was used".to_owned()
        };
        findings
            .remarks
            .push(format!("{text}.\nProposed time limit: {} for every language; {now}.", time(self.proposed)));
        let factor = self.problem.limits.timing.slow_factor;
        if slow.is_some_and(|slow| !self.was_cut_off(slow) && slow.took < self.proposed.mul_f64(factor)) {
            findings.warn(format!("a slow solution takes under {factor} times the proposed limit; add harder tests"));
        }
    }

    fn check_stated_limit(&self, accepted: &Measured<'_>, findings: &mut Findings) {
        let factor = self.problem.limits.timing.accepted_factor;
        if accepted.took.mul_f64(factor) > self.limit.used {
            findings.faults.push(format!(
                "the time limit of {} must be at least {factor} times {}",
                time(self.limit.used),
                self.words(accepted)
            ));
        }
    }
}
