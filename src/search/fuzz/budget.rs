//! Shares the search's time by cost: which cases can be afforded, and how long the reference and the probes get on each.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use super::cost_model::{CostModel, Peaks};
use crate::exec::Detail;
use crate::problem::Author;
use crate::search::candidate::{Expected, Runs};
use crate::search::context::Context;
use crate::search::trial::recorded_steps_in;
use crate::search::tuning::REFERENCE_LIMIT;
use crate::search::{Note, Trial};

/// Most cases get no more of the reference's or a probe's time than this.
const QUICK: Duration = Duration::from_millis(25);
/// The share of the search's cost that may go to cases which cost more than that.
const COSTLY_SHARE: f64 = 0.35;

/// After this many cases in a row that seemed too costly, one runs all the same.
const MOST_REFUSALS: u32 = 48;

/// A case this short is slow for its values, if at all, so its length says nothing.
const TINY_BYTES: usize = 100;

/// A guessed case gets at least this many times the reference's time on a sample, which allows for a noisy clock.
const SAMPLE_FACTOR: u32 = 3;

/// How long the reference takes on the shortest sample, if new cases are only guessed from the samples.
fn time_on_sample(context: &Context<'_>) -> Option<Duration> {
    let problem = context.problem;
    if problem.inputs.validity(Author::Harness).is_known()
        || problem.inputs.generator.is_some()
        || !context.checks_answers()
    {
        return None;
    }
    let shortest = problem.load(problem.material.samples.iter().min_by_key(|sample| sample.input.len())?).ok()?;
    let started = Instant::now();
    context.evaluator.try_answer(&shortest.case, REFERENCE_LIMIT).ok()?.map(|_| started.elapsed())
}

/// Of one kind of run: how many there were, and how many gave what they were run for.
#[derive(Default, Clone, Copy)]
pub(super) struct SuccessRate {
    pub tries: u64,
    pub successes: u64,
}

impl SuccessRate {
    pub fn note(&mut self, is_success: bool) {
        (self.tries, self.successes) = (self.tries + 1, self.successes + u64::from(is_success));
    }

    pub fn is_low(self) -> bool {
        self.tries >= 12 && self.successes * 5 < self.tries
    }
}

/// What is known of a case before it runs.
pub(super) struct Request {
    pub peaks: Peaks,
    pub bytes: usize,
    pub is_large: bool,
    /// Whether it must run whatever it costs, and whether the reference must then have all the time that it may get.
    pub is_needed: bool,
    pub is_listed: bool,
    pub wants_probes: bool,
}

/// What a case was granted, to be given back with its trial.
pub(super) struct Grant {
    peaks: Peaks,
    /// Whether the reference had more than the usual time.
    is_patient: bool,
    /// Whether the probes were left out to save time.
    skips_probes: bool,
}

#[derive(Default)]
pub(super) struct Budget {
    /// What the reference answers in the usual time, and with patience.
    quick: CostModel,
    patient: CostModel,
    /// The probes that ended within their steps.
    solution_probes: SuccessRate,
    reference_probes: SuccessRate,
    /// The first cases, and those of them that the reference answered in the time that it was given.
    first_answers: SuccessRate,
    has_asked_reference: bool,
    /// Where cases are guessed: what the reference takes on the shortest sample, and how many tiny cases it has hung on.
    time_on_sample: OnceCell<Option<Duration>>,
    hangs: u32,
    /// The length past which cases have been slow by the clock.
    quick_bytes: Option<usize>,
    /// How many cases in a row have been refused.
    refusals: u32,
    cost: Duration,
    cost_of_costly: Duration,
}

impl Budget {
    pub fn can_afford_costly(&self) -> bool {
        self.cost_of_costly <= self.cost.mul_f64(COSTLY_SHARE) + REFERENCE_LIMIT / 2
    }

    /// Whether the reference is slow whatever the case, as with a sieve at its start.
    fn is_always_slow(&self) -> bool {
        self.first_answers.tries >= 6 && self.first_answers.successes <= 1
    }

    /// Whether the reference is expected to run out of patience on such a case, which cannot be spared now.
    pub fn is_hopeless(&self, peaks: &Peaks) -> bool {
        self.patient.is_slow(peaks) && !self.can_afford_costly()
    }

    /// `None` if the case would cost more than can be spared now.
    pub fn grant(&mut self, context: &Context<'_>, request: Request) -> Option<(Runs, Grant)> {
        let Request { peaks, bytes, is_large, is_needed, is_listed, wants_probes } = request;
        let is_slow = self.quick.is_slow(&peaks);
        let is_unaffordable = is_slow && (!self.can_afford_costly() || self.patient.is_slow(&peaks));
        let may_be_slow = is_slow || self.quick_bytes.is_some_and(|quick| bytes > quick);
        let is_too_costly = is_unaffordable || (context.wants_quick_cases && (may_be_slow || is_large));
        // Only a case that runs can correct the estimates, so they must never refuse them all.
        if is_too_costly && !is_needed && (self.refusals < MOST_REFUSALS || is_large) {
            self.refusals += 1;
            return None;
        }
        self.refusals = 0;
        let is_always_slow = self.is_always_slow();
        let is_patient = is_always_slow || is_slow || is_large || is_listed || self.reference_probes.is_low();
        let expected = if !std::mem::replace(&mut self.has_asked_reference, true) {
            // A reference that cannot answer the smallest case is broken, not slow.
            Expected::Required
        } else if is_always_slow {
            Expected::Within(Duration::MAX)
        } else if is_patient {
            Expected::Within(REFERENCE_LIMIT)
        } else if wants_probes {
            Expected::Probed(QUICK)
        } else {
            Expected::Within(REFERENCE_LIMIT / 2)
        };
        let expected = match (expected, self.limit_on_guess(context)) {
            (Expected::Within(time), Some(limit)) => Expected::Within(time.min(limit)),
            (Expected::Probed(time), _) if context.probes_reference() => Expected::Probed(time),
            (_, Some(limit)) => Expected::Within(limit),
            (expected, None) => expected,
        };
        let probe = context.probe().filter(|_| wants_probes && !is_large && !self.solution_probes.is_low());
        let probe = probe.map(|probe| (Detail::Full, recorded_steps_in(probe, QUICK)));
        if is_slow {
            // Charged in advance, so that one generation cannot spend the share many times over.
            self.cost_of_costly += REFERENCE_LIMIT / 8;
        }
        Some((
            Runs { expected, plain: true, probe, ..Runs::default() },
            Grant { peaks, is_patient, skips_probes: !wants_probes },
        ))
    }

    /// A guessed case may be invalid, and make the reference hang. The more often that happens, the sooner it is given up.
    fn limit_on_guess(&self, context: &Context<'_>) -> Option<Duration> {
        let usual = (*self.time_on_sample.get_or_init(|| time_on_sample(context)))?;
        Some((REFERENCE_LIMIT / (1 + self.hangs)).max(usual * SAMPLE_FACTOR + QUICK))
    }

    pub fn note_probe(&mut self, trial: &Trial) {
        trial.solution.iter().for_each(|seen| self.solution_probes.note(!seen.hit_step_limit));
    }

    /// A slow case lowers the bound at once, and quick ones past it raise it again, as the clock is noisy.
    fn note_wall_time(&mut self, context: &Context<'_>, trial: &Trial) {
        let bytes = trial.case.bytes().len();
        if trial.wall > context.quick_case_limit() + QUICK {
            self.quick_bytes = Some(self.quick_bytes.unwrap_or(bytes).min(bytes / 2).max(TINY_BYTES));
        } else if let Some(quick) = self.quick_bytes.as_mut().filter(|quick| bytes > 2 * **quick) {
            *quick += *quick / 4;
        }
    }

    pub fn charge(&mut self, context: &Context<'_>, grant: Grant, trial: &Trial) {
        let Grant { peaks, is_patient, skips_probes } = grant;
        // Only a probe can tell that a case is quick, where there is one.
        let is_patient = is_patient || (skips_probes && context.probes_reference());
        self.cost += trial.cost;
        self.cost_of_costly += if trial.cost > QUICK / 2 { trial.cost } else { Duration::ZERO };
        self.note_wall_time(context, trial);
        if !context.checks_answers() {
            return;
        }
        let (is_too_slow, was_probed) = (trial.is_too_slow_for_reference, !is_patient && context.probes_reference());
        self.hangs += u32::from(is_too_slow && !was_probed && trial.case.bytes().len() <= TINY_BYTES);
        if self.first_answers.tries < 6 {
            self.first_answers.note(!is_too_slow || was_probed);
        }
        if was_probed {
            self.reference_probes.note(!is_too_slow);
        }
        if is_too_slow || !is_patient {
            self.quick.note(&peaks, is_too_slow);
        }
        if !is_too_slow || !was_probed {
            self.patient.note(&peaks, is_too_slow);
        }
        if self.is_always_slow() {
            self.patient = CostModel::default();
        }
        if self.is_always_slow()
            || self.reference_probes.is_low()
            || (was_probed && self.reference_probes.successes == 0)
        {
            // The reference is slow on every case, so no case is worth avoiding for that.
            self.quick = CostModel::default();
        }
    }

    /// What the user should know of a slow reference, given once.
    pub fn take_note(&mut self) -> Option<Note> {
        std::mem::take(&mut self.patient).bounds().map(Note::SlowReference)
    }
}
