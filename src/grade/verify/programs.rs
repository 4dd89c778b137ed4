//! Runs a problem's programs on its tests, no further than their verdicts need.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::OnceLock;
use std::time::Duration;

use crate::corpus::Item;
use crate::error::Kind;
use crate::exec::{Failure, ProgramOptions, Rigor, Start};
use crate::judge::{Cause, Effort, Evaluator, Outcome, Solution};
use crate::problem::Submission;
use crate::text::duration;
use crate::{Error, Result, Verdict, pipeline};

/// Programs are built with this limit, and each run gets its own.
const NO_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
/// Shorter tests come first, in their order. The rest come longest first, as those end a slow program's run soonest.
const SHORT_TEST: usize = 4096;
/// A slow program is stopped after so many timeouts, even if none was by the whole margin.
const MOST_TIMEOUTS: usize = 3;
/// A longer output is not kept for the report.
const LONGEST_OUTPUT: usize = 32_000;

/// One program, and how it did.
pub(crate) struct Judged {
    pub submission: Submission,
    pub solution: Solution<'static>,
    /// For each test; `None` where it was not run.
    pub outcomes: Vec<Option<Outcome>>,
    pub limit: Duration,
    /// The failure of the checker or interactor that ended its run.
    pub trouble: Option<Error>,
}

pub(super) fn cpu(outcome: &Outcome) -> Duration {
    Duration::from_nanos(outcome.cpu_ns.unwrap_or(0))
}

impl Judged {
    pub(super) fn build(evaluator: &Evaluator<'_>, submission: Submission, options: &ProgramOptions) -> Result<Self> {
        let options = ProgramOptions { time_limit: Some(NO_LIMIT), ..options.clone() };
        let solution = Solution::build(evaluator.problem, &submission.target, &options)?;
        Ok(Self { submission, solution, outcomes: Vec::new(), limit: NO_LIMIT, trouble: None })
    }

    pub fn runs(&self) -> impl Iterator<Item = (usize, &Outcome)> {
        self.outcomes.iter().enumerate().filter_map(|(test, outcome)| Some((test, outcome.as_ref()?)))
    }

    fn permits(&self, verdict: Verdict) -> bool {
        !verdict.is_failure()
            || self.submission.verdicts.contains(&verdict)
            || self.submission.tolerated.contains(&verdict)
    }

    /// The failure that decides its verdict: the first that it must not have, else the first that it should.
    pub fn decisive(&self) -> Option<(usize, &Outcome)> {
        let failures = self.runs().filter(|(_, outcome)| outcome.verdict.is_failure());
        failures.min_by_key(|(_, outcome)| {
            (self.permits(outcome.verdict), !self.submission.verdicts.contains(&outcome.verdict))
        })
    }

    pub fn verdict(&self) -> Verdict {
        self.decisive().map_or(Verdict::Ac, |(_, outcome)| outcome.verdict)
    }

    pub fn is_as_expected(&self) -> bool {
        let (expected, verdict) = (&self.submission.verdicts, self.verdict());
        expected.contains(&verdict) || (expected.contains(&Verdict::Ac) && self.permits(verdict))
    }

    /// Its longest time, with the test.
    pub fn slowest(&self) -> Option<(Duration, usize)> {
        self.runs().map(|(test, outcome)| (cpu(outcome), test)).max()
    }

    /// Runs the tests. A run goes on to `cutoff`, so that a slow program shows by how much it passes `limit`.
    pub(super) fn judge(
        &mut self,
        evaluator: &Evaluator<'_>,
        items: &[Item],
        limit: Duration,
        cutoff: Duration,
        tick: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let (this, exact) = (&*self, OnceLock::new());
        let options = |cold| ProgramOptions { time_limit: Some(limit), cold, ..this.solution.options.clone() };
        let again = |item: &Item| {
            let built =
                exact.get_or_init(|| Solution::build(evaluator.problem, &this.submission.target, &options(true)));
            evaluator.judge(built.as_ref().map_err(Error::clone)?, &item.case, item.answer.as_ref(), Effort::FULL)
        };
        let run = |test: usize| -> Result<(usize, Outcome)> {
            let (item, effort) = (&items[test], Effort { time: Some(cutoff), rigor: Rigor::Screen, ..Effort::FULL });
            let mut outcome = evaluator.judge(&this.solution, &item.case, item.answer.as_ref(), effort)?;
            if cpu(&outcome) > limit {
                let words = format!("used more than {} of CPU time", duration(limit.as_nanos() as u64));
                outcome.blame(Cause::Failed(Failure::Time(words)));
            }
            // A surprise, or a wait that a busy machine may have caused, is judged again with full care.
            if !this.permits(outcome.verdict) || (outcome.verdict == Verdict::Tle && cpu(&outcome) <= limit) {
                outcome = again(item)?;
            }
            outcome.output.take_if(|output| output.to_bytes().len() > LONGEST_OUTPUT);
            Ok((test, outcome))
        };
        let mut order = Vec::from_iter(0..items.len());
        order.sort_by_key(|&test| {
            Some(items[test].case.bytes().len()).filter(|&bytes| bytes > SHORT_TEST).map(std::cmp::Reverse)
        });
        let (mut outcomes, mut timeouts, mut is_met) = (vec![None; items.len()], 0, false);
        let ended = pipeline::in_order(order, run, |(test, outcome)| {
            tick();
            let (is_timeout, expected) = (outcome.verdict == Verdict::Tle, &this.submission.verdicts);
            timeouts += usize::from(is_timeout);
            is_met |= outcome.verdict.is_failure() && expected.contains(&outcome.verdict);
            let is_clear = timeouts >= MOST_TIMEOUTS || cpu(&outcome) >= cutoff || cpu(&outcome) <= limit;
            let is_settled = !this.permits(Verdict::Tle) || (is_met && is_clear) || expected.contains(&Verdict::Ac);
            outcomes[test] = Some(outcome);
            Ok(if is_timeout && is_settled { Break(()) } else { Continue(()) })
        });
        // A warm start leaves out what a runtime needs to start and to compile, which counts on a judge.
        let slowest = (0..items.len()).max_by_key(|&test| outcomes[test].as_ref().map(cpu));
        let is_warm = |outcome: &Outcome| outcome.start == Some(Start::Warm) && !outcome.verdict.is_failure();
        let has_runtime = this.submission.target.language().is_some_and(|language| language.name() == "Java");
        if let Some(test) =
            slowest.filter(|&test| has_runtime && timeouts == 0 && outcomes[test].as_ref().is_some_and(is_warm))
        {
            outcomes[test] = Some(again(&items[test])?);
        }
        self.trouble = match ended {
            Err(error) if error.kind() == Kind::Interrupted => return Err(error),
            ended => ended.err(),
        };
        (self.outcomes, self.limit) = (outcomes, limit);
        Ok(())
    }
}
