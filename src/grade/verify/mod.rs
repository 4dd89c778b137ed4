//! Checks a whole problem: its tests, its answers, its checker, its programs' verdicts and its time limit.

mod checker;
mod programs;

use std::time::Duration;

pub(crate) use self::programs::Judged;
use crate::corpus::{Entry, Item};
use crate::error::Kind;
use crate::exec::ProgramOptions;
use crate::judge::Evaluator;
use crate::problem::{Problem, Timing};
use crate::report::html::{GridRow, Verification};
use crate::text::{count, digest, duration};
use crate::{Error, Limits, Result, Verdict, pipeline};

/// How long an accepted program may take while the time limit is still to be found.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(20);

/// Which time limit the programs are held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    /// The problem's own, with its allowances for slow languages.
    AsStated,
    /// One for all languages, as in a package: the problem's own, or more if an accepted program needs it.
    OneForAll,
}

#[derive(Default)]
pub(crate) struct Verified {
    /// The valid tests, with their answers.
    pub items: Vec<Item>,
    pub programs: Vec<Judged>,
    /// What is wrong with the tests and the problem's own programs. [`Self::summary`] adds the wrong verdicts.
    pub faults: Vec<String>,
    pub remarks: Vec<String>,
    /// What the programs were held to, before any allowance.
    pub limit: Duration,
    pub proposal: Option<Duration>,
}

fn first_line(error: &Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn time(time: Duration) -> String {
    duration(time.as_nanos() as u64)
}

/// An error as a fault of the problem, unless the user has interrupted.
fn as_fault<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.kind() == Kind::Interrupted => Err(error),
        result => Ok(result.map_err(|error| error.to_string())),
    }
}

/// Calls `tick` with the number of all runs after each.
pub(crate) fn verify(
    problem: &Problem<'_>,
    entries: Vec<Entry>,
    options: &ProgramOptions,
    rule: Limit,
    tick: &(dyn Fn(u64) + Sync),
) -> Result<Verified> {
    let (evaluator, mut verified) = (Evaluator::new(problem, None)?, Verified::default());
    let is_needed = |tool: &&crate::problem::Tool| {
        !matches!(tool.role, crate::problem::Role::Generator | crate::problem::Role::Reference)
    };
    let tools = problem.tools().filter(is_needed).map(Err);
    let jobs: Vec<_> = tools.chain(super::programs::with_reference(problem).into_iter().map(Ok)).collect();
    let mut is_usable = true;
    let build = |job: Result<_, &crate::problem::Tool>| match job {
        Ok(submission) => Ok((true, as_fault(Judged::build(&evaluator, submission, options).map(Some))?)),
        Err(tool) => Ok((false, as_fault(tool.prepare().map(|()| None))?)),
    };
    for (is_solution, built) in pipeline::map(jobs, build)? {
        is_usable &= is_solution || built.is_ok();
        match built {
            Ok(program) => verified.programs.extend(program),
            Err(fault) => verified.faults.push(fault),
        }
    }
    if is_usable {
        verified.load(&evaluator, entries)?;
        checker::check(&evaluator, &mut verified)?;
        let runs = (verified.items.len() * verified.programs.len()) as u64;
        verified.run_programs(&evaluator, options, rule, &|| tick(runs))?;
        verified.check_answers(&evaluator)?;
    } else {
        verified.programs.clear();
    }
    Ok(verified)
}

impl Verified {
    fn load(&mut self, evaluator: &Evaluator<'_>, entries: Vec<Entry>) -> Result<()> {
        let problem = evaluator.problem;
        let load = |entry: Entry| {
            let mut item = match as_fault(problem.load(&entry))? {
                Ok(item) => item,
                Err(fault) => return Ok(Err(format!("invalid test: {fault}"))),
            };
            if item.answer.is_none() {
                match as_fault(evaluator.answer(&item.case, None))? {
                    Ok(None) if problem.interactor().is_none() => {
                        return Ok(Err(format!("test {} has no answer, and there is no reference", item.label)));
                    }
                    Ok(answer) => item.answer = answer,
                    Err(fault) => return Ok(Err(format!("test {} has no answer: {fault}", item.label))),
                }
            }
            Ok(Ok((entry.departure_from(item.case.bytes(), problem.cell_style().flat_inputs), item)))
        };
        let (mut seen, mut untidy) = (rustc_hash::FxHashMap::default(), Vec::new());
        for loaded in pipeline::map(entries, load)? {
            let Ok((departure, item)) = loaded.map_err(|fault| self.faults.push(fault)) else { continue };
            untidy.extend(departure);
            match seen.insert(digest(item.case.bytes()), item.label.to_string()) {
                Some(first) if !first.starts_with("sample") => {
                    self.remarks.push(format!("warning: test {} repeats test {first}", item.label))
                }
                _ => {}
            }
            self.items.push(item);
        }
        if let Some(first) = untidy.first() {
            self.remarks
                .push(format!("warning: loose spacing in {}, first in {first}", count(untidy.len() as u64, "test")));
        }
        if self.items.is_empty() {
            self.faults.push("there is no valid test".to_owned());
        }
        Ok(())
    }

    /// Whether this program sets the time limit: an accepted one, or else the reference.
    fn sets_limit(&self, problem: &Problem<'_>, at: usize) -> bool {
        let is_accepted = |program: &Judged| program.submission.verdicts == [Verdict::Ac];
        is_accepted(&self.programs[at])
            || (at == 0 && problem.judging.reference.is_some() && !self.programs.iter().any(is_accepted))
    }

    fn run_programs(
        &mut self,
        evaluator: &Evaluator<'_>,
        options: &ProgramOptions,
        rule: Limit,
        tick: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let (problem, timing) = (evaluator.problem, evaluator.problem.limits.timing);
        let is_exact = rule == Limit::OneForAll || problem.limits.are_exact || options.time_limit.is_some();
        let allowed =
            |program: &Judged, limit: Duration| match program.submission.target.language().filter(|_| !is_exact) {
                Some(language) => language.allowance(Limits::new(limit, 0), options.toolchain.sanitize).time,
                None => limit,
            };
        let stated = options.time_limit.or(problem.limits.is_time_stated().then_some(problem.limits.base.time));
        let setters: Vec<bool> = (0..self.programs.len()).map(|at| self.sets_limit(problem, at)).collect();
        let run_all = |programs: &mut [Judged], items: &[Item], which: bool, limit: Duration| {
            let chosen: Vec<_> = programs
                .iter_mut()
                .zip(&setters)
                .filter(|(_, is_setter)| **is_setter == which)
                .map(|(program, _)| program)
                .collect();
            let judge = |program: &mut Judged| {
                let (limit, expected) = (allowed(program, limit), &program.submission.verdicts);
                let is_slow = expected.contains(&Verdict::Tle)
                    && (!expected.contains(&Verdict::Ac) || rule == Limit::OneForAll)
                    && !which;
                program.judge(
                    evaluator,
                    items,
                    limit,
                    if is_slow { limit.mul_f64(timing.slow_factor) } else { limit },
                    tick,
                )
            };
            // Few programs share the workers test by test.
            if chosen.len() < 2 * pipeline::jobs() {
                chosen.into_iter().try_for_each(judge)
            } else {
                pipeline::map(chosen, judge).map(drop)
            }
        };
        let first_limit =
            stated.filter(|_| rule == Limit::AsStated).unwrap_or(PROVISIONAL_LIMIT.max(problem.limits.base.time));
        run_all(&mut self.programs, &self.items, true, first_limit)?;

        let accepted = || {
            self.programs
                .iter()
                .zip(&setters)
                .filter(|(program, is_setter)| **is_setter && program.verdict() == Verdict::Ac)
        };
        let needs = |(program, _): (&Judged, _)| {
            let needed = program.slowest()?.0.mul_f64(timing.accepted_factor);
            (1..)
                .map(|steps| timing.resolution.max(Duration::from_millis(1)) * steps)
                .find(|&limit| allowed(program, limit) >= needed)
        };
        self.proposal = accepted().filter_map(needs).max();
        self.limit = match (stated, rule) {
            (Some(stated), Limit::AsStated) => stated,
            _ => stated.max(self.proposal).unwrap_or(problem.limits.base.time),
        };
        run_all(&mut self.programs, &self.items, false, self.limit)?;
        let limits: Vec<_> = self.programs.iter().map(|program| allowed(program, self.limit)).collect();
        self.programs.iter_mut().zip(limits).for_each(|(program, limit)| program.limit = limit);
        self.describe_timing(timing, &setters, stated.is_some());
        Ok(())
    }

    fn describe_timing(&mut self, timing: Timing, setters: &[bool], is_stated: bool) {
        // Times are compared as shares of each program's own limit, which its language may widen.
        let timed = |program: &Judged| {
            let (took, test) = program.slowest()?;
            let over = if took >= program.limit.mul_f64(timing.slow_factor) { "at least " } else { "" };
            let words =
                format!("{over}{} ({} on test {})", time(took), program.submission.name, self.items[test].label);
            Some((took.div_duration_f64(program.limit), words))
        };
        let accepted = self
            .programs
            .iter()
            .zip(setters)
            .filter(|(program, is_setter)| **is_setter && program.verdict() == Verdict::Ac);
        let slowest = accepted.filter_map(|(program, _)| timed(program)).max_by(|a, b| a.0.total_cmp(&b.0));
        let slow = self.programs.iter().filter(|program| {
            program.submission.verdicts == [Verdict::Tle] && matches!(program.verdict(), Verdict::Tle | Verdict::Ac)
        });
        let fastest = slow.filter_map(timed).min_by(|a, b| a.0.total_cmp(&b.0));
        let (Some((share, words)), Some(proposal)) = (slowest, self.proposal) else {
            return self
                .remarks
                .push("warning: no solution passes every test, so no time limit can be proposed".to_owned());
        };
        let mut text = format!("The slowest accepted solution takes {words}");
        if let Some((slow_share, words)) = &fastest {
            text +=
                &format!(", and the fastest slow one {words}: a margin of {:.1} times", slow_share / share.max(1e-3));
        }
        let now = if is_stated {
            format!("it is {} now", time(self.limit))
        } else {
            "none is stated, so that was used".to_owned()
        };
        self.remarks.push(format!("{text}.\nProposed time limit: {}; {now}.", time(proposal)));
        if fastest.is_some_and(|(share, _)| self.limit.mul_f64(share) < proposal.mul_f64(timing.slow_factor)) {
            self.remarks.push(format!(
                "warning: a slow solution takes under {} times the proposed limit; add harder tests",
                timing.slow_factor
            ));
        }
    }

    /// Asks the reference about each answer that no right program has confirmed.
    fn check_answers(&mut self, evaluator: &Evaluator<'_>) -> Result<()> {
        let is_right = |at: usize| {
            self.sets_limit(evaluator.problem, at) || (at == 0 && evaluator.problem.judging.reference.is_some())
        };
        let right = || (0..self.programs.len()).filter(|&at| is_right(at)).map(|at| &self.programs[at]);
        let verdicts =
            |test: usize| right().filter_map(move |program| Some(program.outcomes.get(test)?.as_ref()?.verdict));
        let doubtful =
            self.items.iter().enumerate().filter(|&(test, _)| verdicts(test).all(|verdict| verdict != Verdict::Ac));
        let check = |(_, Item { label, case, answer }): (usize, &Item)| {
            let (Some(answer), Some(_)) = (answer, evaluator.reference) else {
                return Ok(Some(format!("no accepted solution confirms the answer of test {label}")));
            };
            Ok(match as_fault(evaluator.dispute(case, answer, None))? {
                Ok(dispute) => dispute.map(|dispute| {
                    format!("the stored answer of test {label} is wrong by the reference: {}", dispute.fault)
                }),
                Err(fault) => Some(format!(
                    "nothing confirms the answer of test {label}: {}",
                    fault.lines().next().unwrap_or_default()
                )),
            })
        };
        let faults = pipeline::map(Vec::from_iter(doubtful), check)?;
        self.faults.extend(faults.into_iter().flatten());
        Ok(())
    }

    /// What is wrong with a program's verdict, if anything.
    pub fn complaint(&self, program: &Judged) -> Option<String> {
        let (name, expected) = (&program.submission.name, expectation(program));
        if let Some(error) = &program.trouble {
            return Some(format!("{name} could not be judged: {}", first_line(error)));
        }
        (!program.is_as_expected()).then(|| match program.decisive() {
            Some((test, outcome)) => {
                format!(
                    "{name} should get {expected}, but gets {} on test {}: {}",
                    outcome.verdict,
                    self.items[test].label,
                    outcome.detail()
                )
            }
            None => format!("{name} should get {expected}, but passes every test"),
        })
    }

    pub fn summary(&self) -> Verification {
        let faults = self
            .faults
            .iter()
            .cloned()
            .chain(self.programs.iter().filter_map(|program| self.complaint(program)))
            .collect();
        let proposed_time_limit_ns = self.proposal.map(|limit| limit.as_nanos() as u64);
        let mut summary =
            Verification { faults, remarks: self.remarks.clone(), proposed_time_limit_ns, ..Verification::default() };
        let row = |program: &Judged| GridRow {
            name: program.submission.name.clone(),
            expected: expectation(program),
            verdict: program.verdict(),
            is_as_expected: self.complaint(program).is_none(),
            cells: program
                .outcomes
                .iter()
                .map(|outcome| outcome.as_ref().map(|outcome| (outcome.verdict, outcome.cpu_ns.unwrap_or(0))))
                .collect(),
        };
        summary.set_grid(
            self.items.iter().map(|item| item.label.to_string()).collect(),
            self.programs.iter().map(row).collect(),
        );
        summary
    }
}

fn expectation(program: &Judged) -> String {
    match &program.submission.verdicts[..] {
        verdicts if verdicts.len() >= 5 && !verdicts.contains(&Verdict::Ac) => "any failure".to_owned(),
        verdicts => Vec::from_iter(verdicts.iter().map(|verdict| verdict.as_str())).join(" or "),
    }
}
