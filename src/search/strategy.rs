//! What the search loop and its strategies say to each other.

use std::time::{Duration, Instant};

use super::gauge::Gauge;
use super::instruments::Instruments;
use super::seen::Seen;
use super::{Options, Searched, Trial};
use crate::exec::{Detail, Language, Probe};
use crate::format::mutate::Dictionary;
use crate::format::{Format, Input};
use crate::infer::guess::Reach;
use crate::judge::{Evaluator, LeftOut, Solution};
use crate::problem::Problem;
use crate::puzzle::Case;
use crate::text::read_text;
use crate::{Answer, Result};

/// A way to choose cases. What it proposes depends on the seed and on what it has learned.
pub(crate) trait Strategy: Send {
    /// Its weight when the search's cost is shared out; 0 to sit this turn out.
    fn share(&self, context: &Context<'_>) -> u32;

    /// The next generation, or `None` once it has no more. Inputs that were tried before are dropped from it.
    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Generation>>;

    /// Takes what became of its own candidate with this tag, in order.
    fn learn(&mut self, context: &Context<'_>, tag: usize, fate: Fate<'_>);

    /// Takes a trial that it did not ask for: a seed's, or an early one's again once there are probes.
    fn observe(&mut self, _context: &Context<'_>, _trial: &Trial) {}

    /// Whether every valid input has been tried.
    fn has_tried_everything(&self, _context: &Context<'_>) -> bool {
        false
    }

    /// Adds what it has found out to the result.
    fn report(&mut self, _context: &Context<'_>, _searched: &mut Searched) {}
}

#[derive(Clone, Copy)]
pub(crate) enum Fate<'a> {
    /// The input was tried before.
    Repeat,
    Invalid,
    Ran(&'a Trial),
}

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
    /// Known once the first cases have passed, if there is a reference and a format.
    pub(super) gauge: Option<Gauge>,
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
        let reference =
            problem.reference_tool().map(|tool| tool.path.as_path()).filter(|path| Language::of_file(path).is_some());
        let sources = solution.source().into_iter().chain(reference).filter_map(|path| read_text(path, 16 << 20).ok());
        sources.for_each(|source| dictionary.add_source(&source));
        Self {
            problem,
            evaluator,
            solution,
            options,
            dictionary,
            tried: 0,
            gauge: None,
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
        let known = self.gauge.zip(self.format());
        known.is_some_and(|(gauge, format)| gauge.size == format.largest_size())
    }

    /// Whether a large case can be checked so quickly that it need not wait for many small ones.
    pub fn are_large_cases_cheap(&self) -> bool {
        self.gauge.is_some_and(|gauge| gauge.is_quick) && !self.is_solution_slow
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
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

/// Where a case came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Saved,
    Corpus,
    Sample,
    Suite,
    Generated,
    Mutated,
    /// From the list of every input.
    Listed,
    /// Built to be slow or large.
    Large,
}

#[derive(Default)]
pub(crate) struct Generation {
    pub candidates: Vec<Candidate>,
    /// What its strategy spent on choosing them, which is charged with them.
    pub effort: Duration,
}

pub(crate) struct Candidate {
    pub input: Proposal,
    pub origin: Origin,
    pub runs: Runs,
    /// For the strategy to know it again.
    pub tag: usize,
}

pub(crate) enum Proposal {
    Valid(Case),
    /// It keeps to the format, and the validator has yet to see it.
    Unchecked(Input),
}

impl Proposal {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Valid(case) => case.bytes(),
            Self::Unchecked(input) => input.as_str().as_bytes(),
        }
    }
}

/// What to run on a case. Whatever cannot be built is left out.
#[derive(Debug, Clone, Default)]
pub(crate) struct Runs {
    pub expected: Expected,
    /// The solution's plain build, which alone gives a verdict.
    pub plain: bool,
    /// The solution's probe, with a limit on its steps.
    pub probe: Option<(Detail, u64)>,
    pub sanitized: bool,
}

/// Where the expected answer comes from.
#[derive(Debug, Clone, Default)]
pub(crate) enum Expected {
    /// Only crashes and limits count.
    #[default]
    Nothing,
    Stored(Answer),
    /// The reference, which must answer within its own limits.
    Required,
    /// The reference, if it answers within this time.
    Within(Duration),
    /// The reference's probe, if it answers in as many steps as suit this time. Failing a probe, as `Within`.
    Probed(Duration),
}
