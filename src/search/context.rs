//! The state of a search that its strategies share.

use std::time::{Duration, Instant};

use super::constants::add_constants;
use super::instruments::Instruments;
use super::seen::Seen;
use super::speed::ReferenceSpeed;
use super::tuning::{LARGE_CASE_LIMIT, QUICK_CASE_FACTOR, QUICK_CASE_SLACK, SLOW_RUNS_SHARE};
use super::{Options, USUAL_TIME};
use crate::Verdict;
use crate::exec::{Language, Probe};
use crate::format::Format;
use crate::format::mutate::Dictionary;
use crate::infer::guess::Reach;
use crate::judge::{Evaluator, LeftOut, Solution};
use crate::problem::Problem;
use crate::text::read_text;

/// What a strategy may look at.
pub(crate) struct Context<'a> {
    pub problem: &'a Problem<'a>,
    pub evaluator: &'a Evaluator<'a>,
    pub solution: &'a Solution<'a>,
    pub options: &'a Options,
    /// The constants of the solution and the reference.
    pub dictionary: Dictionary,
    /// How many different inputs have been tried.
    pub tried: u64,
    /// Measured once the first cases have passed, if there is a reference and a format.
    pub(super) speed: ReferenceSpeed,
    /// Whether slow runs have had their share of the time, so that only quick cases are wanted for now.
    pub(super) wants_quick_cases: bool,
    /// The least time by the clock that a case has taken.
    pub(super) quickest_case: Duration,
    /// Whether the solution has taken long over a large case.
    pub(super) is_solution_slow: bool,
    /// When the search's time is up.
    pub deadline: Option<Instant>,
    /// Built after the first cases, so that an easy bug does not wait for them.
    pub(super) instruments: Option<Instruments>,
    pub(super) seen: Seen,
    /// How far from the examples a guessed format may go. It widens as the search finds nothing.
    pub(super) reach: Reach,
    /// Whether only the cases of the problem's generator can still change the conclusion.
    pub(super) needs_known_validity: bool,
    pub(super) left_out: LeftOut,
}

impl<'a> Context<'a> {
    pub(super) fn new(evaluator: &'a Evaluator<'a>, solution: &'a Solution<'a>, options: &'a Options) -> Self {
        let problem = evaluator.problem;
        let mut dictionary = Dictionary::default();
        for path in solution.source().into_iter().chain(problem.reference_tool().map(|tool| tool.path.as_path())) {
            // The dictionary only guides, and a source that cannot be read has failed its build already.
            if let Some(language) = Language::of_file(path)
                && let Ok(source) = read_text(path, 16 << 20)
            {
                add_constants(&mut dictionary, &source, language);
            }
        }
        Self {
            problem,
            evaluator,
            solution,
            options,
            dictionary,
            tried: 0,
            speed: ReferenceSpeed::default(),
            wants_quick_cases: false,
            quickest_case: Duration::MAX,
            is_solution_slow: false,
            deadline: None,
            instruments: None,
            seen: Seen::default(),
            reach: Reach::ALL[0],
            needs_known_validity: false,
            left_out: LeftOut::default(),
        }
    }

    /// The format that new cases keep to.
    pub fn format(&self) -> Option<&'a Format> {
        self.problem.inputs.format_at(self.reach)
    }

    /// Whether the reference is expected to answer the largest cases.
    pub fn answers_at_limits(&self) -> bool {
        self.format().is_some_and(|format| self.speed.can_answer(format.largest_size()))
    }

    /// Whether the reference's answers matter to this search.
    pub fn checks_answers(&self) -> bool {
        self.evaluator.reference.is_some() && self.options.seeks(Verdict::Wa)
    }

    /// Whether a large case can be checked so quickly that it need not wait for many small ones.
    pub fn are_large_cases_cheap(&self) -> bool {
        self.speed.is_quick && !self.is_solution_slow
    }

    /// The most time by the clock that a quick case takes.
    pub fn quick_case_limit(&self) -> Duration {
        self.quickest_case.saturating_mul(QUICK_CASE_FACTOR).saturating_add(QUICK_CASE_SLACK)
    }

    pub fn is_late(&self) -> bool {
        self.is_late_by(0.0)
    }

    /// Whether large cases must wait: one generation of them could take all that slow runs get of so short a time.
    pub fn is_too_early_for_large_cases(&self) -> bool {
        let is_short = self.options.time.is_some_and(|time| time.mul_f64(SLOW_RUNS_SHARE) < 2 * LARGE_CASE_LIMIT);
        is_short && !self.options.seeks_only_cost() && !self.has_spent(1.0 - SLOW_RUNS_SHARE)
    }

    /// Whether this share of the time has passed.
    pub fn has_spent(&self, share: f64) -> bool {
        let rest = self.options.time.unwrap_or(USUAL_TIME).mul_f64(1.0 - share);
        self.deadline.is_some_and(|deadline| Instant::now() + rest >= deadline)
    }

    /// Whether the time has been overrun by this share of it.
    pub fn is_late_by(&self, share: f64) -> bool {
        let overrun = self.options.time.unwrap_or(USUAL_TIME).mul_f64(share);
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline + overrun)
    }

    pub fn is_new(&self, input: &[u8]) -> bool {
        !self.seen.contains(input)
    }

    /// Whether the probes have been built, where that can be done.
    pub fn is_instrumented(&self) -> bool {
        self.instruments.is_some()
    }

    pub fn probes_reference(&self) -> bool {
        self.instruments.as_ref().is_some_and(|instruments| instruments.reference.is_some())
    }

    /// The solution's probe.
    pub fn probe(&self) -> Option<&Probe> {
        self.instruments.as_ref()?.solution.as_ref()
    }
}
