//! Runs a problem's programs on its tests, no further than their verdicts need.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use super::{first_line, time};
use crate::corpus::Item;
use crate::error::Kind;
use crate::exec::{Failure, Language, ProgramOptions, Rigor, Start};
use crate::judge::{Cause, Effort, Evaluator, Outcome, Solution};
use crate::problem::{Bound, Demand, Rule, Submission, Total};
use crate::{Error, Result, Verdict, pipeline};
use rustc_hash::FxHashMap;

/// Programs are built with this limit, and each run gets its own.
const NO_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
/// Shorter tests come first, in their order. The rest come longest first, as those end a slow program's run soonest.
const SHORT_TEST: usize = 4096;
/// A slow program is stopped after so many timeouts, even if none was by the whole margin.
const MOST_TIMEOUTS: usize = 3;

/// One program, and how it did.
pub(crate) struct Judged {
    pub submission: Submission,
    pub solution: Solution<'static>,
    /// For each test; `None` where it was not run.
    pub outcomes: Vec<Option<Outcome>>,
    /// What it was held to, with any allowance for its language.
    pub limit: Duration,
    pub longest_output: usize,
    /// Its points, where the problem has subtasks, and which of the demands on them it misses.
    pub total: Option<Total>,
    shortfall: Option<String>,
    /// The judge's verdict, where a package's own rules may accept a program that fails some groups.
    pub(super) overall: Option<Verdict>,
    /// The failure of the checker or interactor that ended its run.
    pub trouble: Option<Error>,
    options: ProgramOptions,
}

/// What all the programs are judged on.
pub(super) struct Bench<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub items: &'a [Item],
    /// The names of the items.
    pub names: &'a [String],
    /// A longer output is not kept for the report.
    pub kept_output_bytes: usize,
    pub tick: &'a (dyn Fn() + Sync),
}

/// The times of one round of runs.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub limit: Duration,
    /// A run goes on to this, so that a slow program shows by how much it passes the limit.
    pub cutoff: Duration,
    /// Whether the limit only stands in until the true one is known, so that passing it is not worth confirming.
    pub is_provisional: bool,
}

pub(super) fn cpu(outcome: &Outcome) -> Duration {
    Duration::from_nanos(outcome.cpu_ns.unwrap_or(0))
}

/// Such as "WA or TLE".
fn listed(verdicts: &[Verdict]) -> String {
    if verdicts.len() >= 5 && !verdicts.contains(&Verdict::Ac) {
        return "any failure".to_owned();
    }
    Vec::from_iter(verdicts.iter().map(|verdict| verdict.as_str())).join(" or ")
}

impl Judged {
    pub(super) fn build(evaluator: &Evaluator<'_>, submission: Submission, options: &ProgramOptions) -> Result<Self> {
        let options = ProgramOptions { time_limit: Some(NO_LIMIT), ..options.clone() };
        let solution = Solution::of_submission(evaluator.problem, &submission, &options)?;
        Ok(Self {
            submission,
            solution,
            outcomes: Vec::new(),
            limit: NO_LIMIT,
            longest_output: 0,
            total: None,
            shortfall: None,
            overall: None,
            trouble: None,
            options,
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = (usize, &Outcome)> {
        self.outcomes.iter().enumerate().filter_map(|(test, outcome)| Some((test, outcome.as_ref()?)))
    }

    pub fn has(&self, verdict: Verdict) -> bool {
        self.runs().any(|(_, outcome)| outcome.verdict == verdict)
    }

    pub fn expectation(&self) -> String {
        let expected = &self.submission.expected;
        let telling = expected.demands.iter().filter(|demand| !matches!(demand, Demand::Accepted(_)));
        // Verdicts that allow anything say nothing beside those.
        let is_any =
            expected.verdicts.len() > 1 && expected.verdicts.contains(&Verdict::Ac) && !expected.demands.is_empty();
        let verdicts = (!is_any).then(|| listed(&expected.verdicts));
        Vec::from_iter(verdicts.into_iter().chain(telling.map(Demand::to_string))).join(", ")
    }

    /// The failure that decides its verdict: the first that it must not have, else the first that it should.
    pub(super) fn decisive(&self, names: &[String]) -> Option<(usize, &Outcome)> {
        let expected = &self.submission.expected;
        let mut failures = self.runs().filter(|(_, outcome)| outcome.verdict.is_failure());
        if expected.first_failure_decides {
            return failures.next();
        }
        failures.min_by_key(|&(test, outcome)| {
            (expected.permits(&names[test], outcome.verdict), !expected.verdicts.contains(&outcome.verdict))
        })
    }

    pub(super) fn verdict(&self, names: &[String]) -> Verdict {
        self.decisive(names).map_or(Verdict::Ac, |(_, outcome)| outcome.verdict)
    }

    /// Its longest time, with the test.
    pub fn slowest(&self) -> Option<(Duration, usize)> {
        self.runs().map(|(test, outcome)| (cpu(outcome), test)).max()
    }

    /// The same, among the tests on which its time is such a bound on the limit.
    pub(super) fn slowest_as(&self, bound: Bound, names: &[String]) -> Option<(Duration, usize)> {
        let counted = self.runs().filter(|&(test, _)| self.submission.expected.bounds(bound, &names[test]));
        counted.map(|(test, outcome)| (cpu(outcome), test)).max()
    }

    fn meets(&self, rule: &Rule, names: &[String]) -> bool {
        rule.required.contains(&Verdict::Ac)
            || !names.iter().any(|name| rule.covers(name))
            || self.runs().any(|(test, outcome)| rule.covers(&names[test]) && rule.required.contains(&outcome.verdict))
    }

    fn failure(&self, names: &[String], test: usize, outcome: &Outcome) -> String {
        format!("{} on test {}: {}", outcome.verdict, names[test], outcome.detail())
    }

    /// What is wrong with its verdicts or its points, if anything.
    pub(super) fn complaint(&self, names: &[String]) -> Option<String> {
        self.wrong_verdict(names).or_else(|| self.shortfall.clone())
    }

    fn wrong_verdict(&self, names: &[String]) -> Option<String> {
        let Submission { name, expected, .. } = &self.submission;
        if let Some(error) = &self.trouble {
            return Some(format!("{name} could not be judged: {}", first_line(error)));
        }
        let should = format!("{name} should get {}", self.expectation());
        let may_pass = expected.verdicts.contains(&Verdict::Ac);
        let Some((test, outcome)) = self.decisive(names) else {
            return if may_pass { self.unmet_rule(names) } else { Some(format!("{should}, but passes every test")) };
        };
        let verdict = outcome.verdict;
        let failure = self.failure(names, test, outcome);
        let is_tolerated = may_pass && !expected.first_failure_decides && expected.tolerated.contains(&verdict);
        if !expected.verdicts.contains(&verdict) && !is_tolerated {
            Some(format!("{should}, but gets {failure}"))
        } else if !expected.permits(&names[test], verdict) {
            Some(format!("{name} gets a verdict that is not permitted there: {failure}"))
        } else {
            self.unmet_rule(names)
        }
    }

    fn unmet_rule(&self, names: &[String]) -> Option<String> {
        let Submission { name, expected, .. } = &self.submission;
        let describe = |rule: &Rule| rule.tests.as_ref().map_or("all".to_owned(), |(glob, _)| glob.clone());
        if let Some((test, _)) = self
            .runs()
            .find(|&(test, outcome)| outcome.verdict == Verdict::Ac && !expected.permits(&names[test], Verdict::Ac))
        {
            return Some(format!("{name} passes test {}, which is not permitted", names[test]));
        }
        let rule = expected.rules.iter().find(|rule| !self.meets(rule, names))?;
        Some(format!(
            "{name} should get {} on one of the tests {}, but does not",
            listed(&rule.required),
            describe(rule)
        ))
    }

    /// A failure that its folder forbids, and that a judge never reaches as it stops at the first.
    pub(super) fn hidden_failure(&self, names: &[String]) -> Option<String> {
        let Submission { name, expected, .. } = &self.submission;
        let (test, outcome) = self.runs().find(|&(test, outcome)| !expected.permits(&names[test], outcome.verdict))?;
        Some(format!("{name} also gets {}", self.failure(names, test, outcome)))
    }

    /// Runs the tests on which its time bounds the limit from below, or all if `on_all`.
    pub(super) fn measure(&mut self, bench: &Bench<'_>, clock: Clock, on_all: bool) -> Result<()> {
        let expected = &self.submission.expected;
        let tests = (0..bench.items.len()).filter(|&test| on_all || expected.bounds(Bound::Lower, &bench.names[test]));
        let tests = tests.collect();
        let wanted = expected.verdicts.clone();
        self.run(bench, tests, &wanted, clock)?;
        self.time_cold_start(bench, clock)
    }

    /// Runs as many of the other tests as its verdicts depend on.
    pub(super) fn judge(&mut self, bench: &Bench<'_>, clock: Clock) -> Result<()> {
        let expected = self.submission.expected.clone();
        let all = 0..bench.items.len();
        if !self.has(Verdict::Tle) {
            self.run(bench, all.clone().collect(), &expected.verdicts, clock)?;
        }
        // A timeout ends the round above, and rules about other tests may then be open.
        for rule in expected.rules.iter().filter(|_| !expected.first_failure_decides) {
            let covers = |test: &usize| rule.covers(&bench.names[*test]);
            let has_timed_out = self.runs().any(|(test, outcome)| covers(&test) && outcome.verdict == Verdict::Tle);
            let is_settled = !rule.permitted.contains(&Verdict::Tle) || self.meets(rule, bench.names);
            if !(has_timed_out && is_settled) {
                self.run(bench, all.clone().filter(covers).collect(), &rule.required, clock)?;
            }
        }
        Ok(())
    }

    /// Runs whichever other tests its points depend on, and holds those to what is demanded.
    pub(super) fn add_up_points(&mut self, bench: &Bench<'_>) -> Result<()> {
        let problem = bench.evaluator.problem;
        let Some(subtasks) = problem.subtasks() else { return Ok(()) };
        let positions: FxHashMap<&str, usize> = bench.names.iter().map(String::as_str).zip(0..).collect();
        let clock = Clock { limit: self.limit, cutoff: self.limit, is_provisional: false };
        self.outcomes.resize(bench.items.len(), None);
        while self.trouble.is_none() {
            for (outcome, name) in self.outcomes.iter_mut().zip(bench.names) {
                outcome.iter_mut().for_each(|outcome| outcome.award(problem, name));
            }
            let total =
                match problem.total_points(&|test| Some(self.outcomes[*positions.get(test)?].as_ref()?.result())) {
                    Err(error) if error.kind() != Kind::Interrupted => {
                        self.trouble = Some(error);
                        break;
                    }
                    total => total?,
                };
            let Some(needed) = total.as_ref().and_then(|total| total.unjudged.as_deref()) else {
                self.total = total;
                break;
            };
            // A test that is invalid or missing is a finding already, and leaves the points unknown.
            if positions.get(needed).is_none_or(|&test| self.outcomes[test].is_some()) {
                break;
            }
            let groups = subtasks.root.tree();
            let beside = groups
                .iter()
                .find(|group| group.tests().any(|test| test == needed))
                .into_iter()
                .flat_map(|group| group.tests());
            self.run(bench, beside.filter_map(|test| positions.get(test).copied()).collect(), &[Verdict::Ac], clock)?;
        }
        let Submission { name, expected, .. } = &self.submission;
        let miss = |demand: &Demand| match &self.total {
            Some(total) => Some(format!("{name} should get {demand}, but gets {}", demand.shortfall(subtasks, total)?)),
            None if matches!(demand, Demand::Partial | Demand::Accepted(_)) => None,
            None => Some(format!("{name} should get {demand}, but not all the tests of the groups could be judged")),
        };
        self.overall = self.total.as_ref().map(|total| total.verdict).filter(|_| subtasks.states_verdict_rules);
        let excess = self.total.as_ref().and_then(|total| subtasks.excess(total));
        self.shortfall =
            excess.map(|excess| format!("{name} gets {excess}")).or_else(|| expected.demands.iter().find_map(miss));
        Ok(())
    }

    /// One run with full care, from a cold start.
    fn confirm(&self, bench: &Bench<'_>, test: usize, limit: Duration) -> Result<Outcome> {
        let options = ProgramOptions { time_limit: Some(limit), cold: true, ..self.options.clone() };
        let solution = Solution::of_submission(bench.evaluator.problem, &self.submission, &options)?;
        let item = &bench.items[test];
        bench.evaluator.judge(&solution, &item.case, item.answer.as_ref(), Effort::FULL)
    }

    /// A warm start leaves out what a runtime needs to start and to compile, which counts on a judge.
    fn time_cold_start(&mut self, bench: &Bench<'_>, clock: Clock) -> Result<()> {
        let has_runtime = matches!(self.submission.target.language(), Some(Language::Java | Language::Python));
        let Some((_, test)) = self.slowest().filter(|_| has_runtime && self.trouble.is_none()) else { return Ok(()) };
        let is_warm = |outcome: &Outcome| outcome.start == Some(Start::Warm) && !outcome.verdict.is_failure();
        if self.outcomes[test].as_ref().is_some_and(is_warm) {
            let mut outcome = self.confirm(bench, test, clock.limit)?;
            outcome.output.take_if(|output| output.to_bytes().len() > bench.kept_output_bytes);
            self.outcomes[test] = Some(outcome);
        }
        Ok(())
    }

    /// Runs those of `tests` that it has not run yet, until a timeout leaves nothing to learn about `wanted`.
    fn run(&mut self, bench: &Bench<'_>, mut tests: Vec<usize>, wanted: &[Verdict], clock: Clock) -> Result<()> {
        self.limit = clock.limit;
        self.outcomes.resize(bench.items.len(), None);
        tests.retain(|&test| self.outcomes[test].is_none() && self.trouble.is_none());
        let expected = &self.submission.expected;
        if !expected.first_failure_decides {
            tests.sort_by_key(|&test| {
                let bytes = bench.items[test].case.bytes().len();
                (bytes > SHORT_TEST).then_some(std::cmp::Reverse(bytes))
            });
        }
        let screen = |test: usize| -> Result<(usize, Outcome)> {
            let item = &bench.items[test];
            let effort = Effort { time: Some(clock.cutoff), rigor: Rigor::Screen, ..Effort::FULL };
            let mut outcome = bench.evaluator.judge(&self.solution, &item.case, item.answer.as_ref(), effort)?;
            if cpu(&outcome) > clock.limit {
                outcome
                    .blame(Cause::Failed(Failure::Time(format!("used more than {} of CPU time", time(clock.limit)))));
            }
            Ok((test, outcome))
        };
        let mut outcomes = Vec::new();
        let mut longest_output = self.longest_output;
        let mut timeouts = 0;
        let mut is_met = wanted.contains(&Verdict::Ac);
        let mut first_failure = self.runs().map(|(_, outcome)| outcome.verdict).find(|verdict| verdict.is_failure());
        let ended = pipeline::in_order(tests, screen, |(test, mut outcome)| {
            (bench.tick)();
            let name = &bench.names[test];
            let is_decided = expected.first_failure_decides && first_failure.is_some();
            let is_over_limit = cpu(&outcome) > clock.limit;
            let is_excused = clock.is_provisional && is_over_limit;
            let is_surprise = !is_excused && !expected.permits(name, outcome.verdict);
            // A busy machine may have caused a wait.
            let has_waited = outcome.verdict == Verdict::Tle && !is_over_limit;
            if (is_surprise || has_waited) && !is_decided {
                outcome = self.confirm(bench, test, clock.limit)?;
            }
            let verdict = outcome.verdict;
            let is_margin_known = cpu(&outcome) >= clock.cutoff || cpu(&outcome) <= clock.limit;
            let output_bytes = outcome.output.as_ref().map_or(0, |output| output.to_bytes().len());
            longest_output = longest_output.max(output_bytes);
            outcome.output.take_if(|_| output_bytes > bench.kept_output_bytes);
            outcomes.push((test, outcome));
            is_met |= verdict.is_failure() && wanted.contains(&verdict);
            first_failure = first_failure.or(verdict.is_failure().then_some(verdict));
            if verdict != Verdict::Tle {
                return Ok(Continue(()));
            }
            timeouts += 1;
            let is_settled = !expected.permits(name, Verdict::Tle)
                || wanted.contains(&Verdict::Ac)
                || (expected.first_failure_decides && first_failure != Some(Verdict::Tle))
                || ((is_met || expected.first_failure_decides) && (is_margin_known || timeouts >= MOST_TIMEOUTS));
            Ok(if is_settled { Break(()) } else { Continue(()) })
        });
        match ended {
            Err(error) if error.kind() == Kind::Interrupted => return Err(error),
            Err(error) => self.trouble = Some(error),
            Ok(_) => {}
        }
        self.longest_output = longest_output;
        for (test, outcome) in outcomes {
            self.outcomes[test] = Some(outcome);
        }
        Ok(())
    }
}
