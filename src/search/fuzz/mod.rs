//! The strategy that looks for wrong answers: fresh cases, and mutants of those that showed something new.

mod budget;
mod climb;
mod corpus;
mod cost_model;
mod feedback;
mod fresh;
mod frontier;
mod targets;

use std::time::{Duration, Instant};

use self::budget::{Budget, Grant, Request, SuccessRate};
use self::climb::{Climb, Progress};
use self::corpus::{Corpus, Entry};
use self::cost_model::Peaks;
use self::feedback::Feedback;
pub(crate) use self::feedback::kind_of;
use self::fresh::Fresh;
pub(super) use self::fresh::quick_case;
use self::frontier::Frontier;
use self::targets::{Aim, Bisection, Targets};
use super::candidate::{Candidate, Proposal, Runs};
use super::context::Context;
use super::strategy::{Fate, Generation, Strategy};
use super::tuning::{
    CASES_BEFORE_FEWER_FRESH, CASES_BEFORE_PROBES, FRESH_SLOTS, FUZZER_SHARE, LEAST_SHARE, PROBING_OF_MUTANTS,
    PROBING_OF_OTHERS, QUICK_FRESH_SLOTS, RARE_PARENT_ODDS, STRETCH_ODDS,
};
use super::{Note, Origin, Searched, Trial};
use crate::format::mutate::Structure;
use crate::format::{Format, Input};
use crate::problem::Source;
use crate::{Result, Rng, pipeline};

/// Fresh cases alone come first, as they find most bugs soonest.
const OPENING: u64 = fresh::OPENING.len() as u64;
/// A domain of up to this many inputs is listed: at once, and when repeats show that it may be small.
const SMALL_DOMAINS: [usize; 2] = [500, 60_000];
/// The search ends after this many generations with no new input. A generator may take the time
/// for its seed, so it also gets a few seconds.
const STALL_GENERATIONS: u32 = 100;
const STALL_TIME: Duration = Duration::from_secs(3);
/// After this many inputs, of which none was valid, the problem is left to find one or say why it cannot.
const MOST_REJECTIONS: u64 = 200;

/// How a candidate was made, and so what to do with its result.
enum Lineage {
    Fresh,
    Mutant(Box<Entry>),
    Step(Box<Bisection>),
    Solved(Option<Box<Aim>>),
    /// With the number of its direction.
    Climb(usize),
    Other,
}

pub(super) struct Fuzzer {
    rng: Rng,
    fresh: Fresh,
    corpus: Corpus,
    frontier: Frontier,
    feedback: Feedback,
    targets: Targets,
    climb: Option<Box<Climb>>,
    /// The current generation, by tag.
    proposed: Vec<Option<(Lineage, Grant)>>,
    budget: Budget,
    /// The inputs of a small domain that are still to come, and how many tries there have been to list it.
    listed: Option<std::vec::IntoIter<Input>>,
    listings: usize,
    new_inputs: SuccessRate,
    valid_inputs: SuccessRate,
    valid_fresh_inputs: SuccessRate,
    generations_since_new_input: u32,
    last_new_input: Instant,
}

impl Fuzzer {
    pub fn new(context: &Context<'_>) -> Self {
        Self {
            rng: Rng::new("fuzz", context.options.seed, 0),
            fresh: Fresh::default(),
            corpus: Corpus::default(),
            frontier: Frontier::default(),
            feedback: Feedback::default(),
            targets: Targets::default(),
            climb: None,
            proposed: Vec::new(),
            budget: Budget::default(),
            listed: None,
            listings: 0,
            new_inputs: SuccessRate::default(),
            valid_inputs: SuccessRate::default(),
            valid_fresh_inputs: SuccessRate::default(),
            generations_since_new_input: 0,
            last_new_input: Instant::now(),
        }
    }

    /// Small generations let results steer the next cases sooner; large ones keep more cores busy.
    fn generation_size(&self, context: &Context<'_>) -> usize {
        let by_age = [1000, 4000, 20_000].into_iter().filter(|&cases| context.tried >= cases).count() as u32;
        // A bisection takes one step a generation.
        let by_idleness = if self.targets.is_closing_in() { 0 } else { self.feedback.cases_since_progress() / 150 };
        8 << by_age.max(by_idleness).min(3)
    }

    /// Lists the domain once there is reason to think it small.
    fn try_to_list(&mut self, context: &Context<'_>, format: &Format) {
        let repeats_abound = self.new_inputs.tries > 200 && self.new_inputs.successes * 2 < self.new_inputs.tries;
        let is_due = [true, repeats_abound || context.tried > 5000].get(self.listings) == Some(&true);
        if self.listed.is_none()
            && is_due
            && context.problem.inputs.code().is_none()
            && context.problem.inputs.stated_format().is_some()
        {
            let domain = format.enumerate(SMALL_DOMAINS[self.listings]).ok();
            self.listed = domain.map(|domain| Vec::from_iter((0..domain.len()).map(|at| domain.get(at))).into_iter());
            self.listings += 1;
        }
    }

    fn mutant<'f>(&mut self, context: &Context<'_>, format: &'f Format) -> Option<(Structure<'f>, Lineage)> {
        let rng = &mut self.rng;
        let donor = if rng.one_in(4) { format.structure(&self.corpus.pick(rng)?.case.text()) } else { None };
        let leader = self.frontier.pick(rng);
        let is_leader = leader.is_some();
        let rare = if !is_leader && rng.one_in(RARE_PARENT_ODDS) { self.corpus.pick_rare(rng).cloned() } else { None };
        let is_rare = rare.is_some();
        let parent = leader.or(rare).or_else(|| self.corpus.pick(rng).cloned())?;
        let start = format.structure(&parent.case.text())?;
        if self.climb.is_none() && rng.one_in(4) {
            self.climb = Climb::start(&parent, &start, &self.feedback, rng).map(Box::new);
        }
        let may_stretch =
            context.tried >= CASES_BEFORE_PROBES && !context.wants_quick_cases && self.budget.can_afford_costly();
        if may_stretch && rng.one_in(STRETCH_ODDS) {
            let most_rows = if context.checks_answers() { context.speed.answers? } else { u64::MAX };
            return Some((start.stretched(most_rows, &context.dictionary, rng)?, Lineage::Other));
        }
        let hint = targets::hint(&parent, rng);
        let mutant = match (rng.below(8), hint) {
            (0..2, Some(hint)) => start.follow(&hint, &context.dictionary, rng),
            (2..4, _) if is_leader => start.change_one_value(parent.focus, &context.dictionary, rng),
            (4, _) if is_leader => start.change_one_value(None, &context.dictionary, rng),
            // Most random edits destroy what makes a case rare.
            (2..5, _) if is_rare => start.transform(&context.dictionary, rng),
            (5, _) if is_rare => start.transform(&context.dictionary, rng)?.mutate(None, &context.dictionary, rng),
            (2, _) if rng.one_in(2) => start.transform(&context.dictionary, rng),
            _ => start.mutate(donor.as_ref(), &context.dictionary, rng),
        };
        Some((mutant?, Lineage::Mutant(Box::new(parent))))
    }

    /// The next input for this place in a generation, if this try gives one.
    fn next_input<'f>(
        &mut self,
        context: &Context<'_>,
        format: &'f Format,
        slot: usize,
    ) -> Option<(Structure<'f>, Origin, Lineage)> {
        let is_opening =
            self.fresh.count() < OPENING && self.valid_fresh_inputs.tries < OPENING && !context.wants_quick_cases;
        // Where fresh cases are seldom valid, mutants of valid ones are the better bet.
        let fresh_slots = if self.valid_fresh_inputs.is_low() {
            1
        } else if context.wants_quick_cases {
            QUICK_FRESH_SLOTS
        } else {
            FRESH_SLOTS - usize::from(context.tried >= CASES_BEFORE_FEWER_FRESH)
        };
        if !is_opening && slot % 4 == 3 {
            if let Some((step, bisection)) = self.targets.next_step(format) {
                return Some((step, Origin::Mutated, Lineage::Step(Box::new(bisection))));
            }
        } else if !is_opening
            && slot % 8 == 6
            && let Some((solved, aim)) = self.targets.next_solved()
        {
            return Some((format.structure(solved.as_str())?, Origin::Mutated, Lineage::Solved(aim)));
        }
        if slot % 8 == 5
            && let Some((moved, direction)) = self.climb.as_mut().and_then(|climb| climb.next(format))
        {
            return Some((moved, Origin::Mutated, Lineage::Climb(direction)));
        }
        let is_fresh = is_opening || self.corpus.is_empty() || slot % 8 < fresh_slots;
        if is_fresh {
            return Some((
                self.fresh.next(context, format, self.budget.can_afford_costly(), &mut self.rng)?,
                Origin::Generated,
                Lineage::Fresh,
            ));
        }
        self.mutant(context, format).map(|(mutant, lineage)| (mutant, Origin::Mutated, lineage))
    }

    /// `None` if the case would cost more than can be spared now.
    fn candidate(
        &mut self,
        context: &Context<'_>,
        input: Proposal,
        origin: Origin,
        lineage: Lineage,
        peaks: Peaks,
    ) -> Option<Candidate> {
        let (is_listed, is_large) = (origin == Origin::Listed, input.bytes().len() > corpus::MOST_BYTES);
        let is_needed = is_listed || matches!(input, Proposal::Valid(_));
        let (patience, sparsest) = match lineage {
            Lineage::Step(_) | Lineage::Solved(_) | Lineage::Climb(_) => (1, 1),
            Lineage::Mutant(_) => PROBING_OF_MUTANTS,
            Lineage::Fresh | Lineage::Other => PROBING_OF_OTHERS,
        };
        let sparseness = u64::from(self.feedback.cases_since_progress() / patience + 1).min(sparsest);
        let is_blind = context.wants_quick_cases && matches!(lineage, Lineage::Fresh);
        let wants_probes = !is_blind && self.rng.one_in(sparseness);
        let (runs, grant) = self.budget.grant(
            context,
            Request { peaks, bytes: input.bytes().len(), is_large, is_needed, is_listed, wants_probes },
        )?;
        let sanitized = is_large || (wants_probes && self.rng.one_in(if context.checks_answers() { 24 } else { 4 }));
        let runs = Runs { sanitized, ..runs };
        self.proposed.push(Some((lineage, grant)));
        Some(Candidate { input, origin, runs, tag: self.proposed.len() - 1 })
    }

    /// The part of a generation that the problem's own generator or validator makes.
    fn ask_the_problem(&mut self, context: &Context<'_>, size: usize) -> Result<Vec<Candidate>> {
        let format = context.format();
        let mut generation = Vec::new();
        let problem = context.problem;
        let own_share = match format {
            None => size,
            _ if context.needs_known_validity => size,
            _ if problem.inputs.code().is_some()
                || problem.inputs.generator.is_some()
                || (problem.inputs.stated_format().is_none() && !problem.inputs.validators.is_empty()) =>
            {
                size / if self.fresh.count() < OPENING { 2 } else { 4 }
            }
            _ => usize::from(
                self.corpus.is_empty()
                    && (self.valid_inputs.tries >= MOST_REJECTIONS || self.generations_since_new_input > 2),
            ),
        };
        let may_be_costly = self.budget.can_afford_costly() && !context.wants_quick_cases;
        let own_share = match problem.inputs.generator {
            Some(_) => self.fresh.affordable(own_share, may_be_costly || format.is_none()),
            None => own_share,
        };
        for case in self.fresh.draw(context, own_share, may_be_costly, &mut self.rng)? {
            let peaks = format.and_then(|format| format.structure(&case.text())).map(|structure| peaks_of(&structure));
            let peaks = peaks.unwrap_or_else(|| vec![("bytes of input".to_owned(), case.bytes().len() as u64)]);
            if self.budget.is_hopeless(&peaks) {
                continue;
            }
            generation.extend(self.candidate(context, Proposal::Valid(case), Origin::Generated, Lineage::Other, peaks));
        }
        if problem.inputs.stated_format().is_none()
            && !self.corpus.is_empty()
            && (format.is_none() || self.valid_inputs.is_low())
        {
            let parents: Vec<_> = (0..size / 2)
                .filter_map(|_| Some((self.corpus.pick(&mut self.rng)?.case.clone(), self.rng.next_u64())))
                .collect();
            let mutants =
                pipeline::map(parents, |(parent, seed)| problem.mutate(&parent, &mut Rng::new("mutate", seed, 0)))?;
            for case in mutants.into_iter().flatten() {
                generation.extend(self.candidate(
                    context,
                    Proposal::Valid(case),
                    Origin::Mutated,
                    Lineage::Other,
                    Vec::new(),
                ));
            }
        }
        Ok(generation)
    }

    /// Brings a generation up to `size` with inputs of the format.
    fn fill(&mut self, context: &Context<'_>, format: &Format, generation: &mut Vec<Candidate>, size: usize) {
        let is_new = |text: &str, generation: &[Candidate]| {
            context.is_new(text.as_bytes()) && generation.iter().all(|other| other.input.bytes() != text.as_bytes())
        };
        let listed_share = if self.listed.is_some() && self.fresh.count() >= OPENING { size / 2 } else { 0 };
        for slot in generation.len() + listed_share..size {
            for _ in 0..6 {
                let Some((structure, origin, lineage)) = self.next_input(context, format, slot) else { continue };
                self.new_inputs.note(is_new(structure.text(), generation));
                let peaks = peaks_of(&structure);
                if is_new(structure.text(), generation)
                    && let Some(candidate) =
                        self.candidate(context, Proposal::Unchecked(structure.into_input()), origin, lineage, peaks)
                {
                    generation.push(candidate);
                    break;
                }
            }
        }
        while generation.len() < size
            && let Some(input) = self.listed.as_mut().and_then(Iterator::next)
        {
            if is_new(input.as_str(), generation) {
                generation.extend(self.candidate(
                    context,
                    Proposal::Unchecked(input),
                    Origin::Listed,
                    Lineage::Other,
                    Vec::new(),
                ));
            }
        }
    }

    fn admit(
        &mut self,
        context: &Context<'_>,
        trial: &Trial,
        parent: Option<&Entry>,
        is_forced: bool,
    ) -> Option<Entry> {
        self.budget.note_probe(trial);
        if trial.verdict().is_failure()
            || trial.case.bytes().len() > corpus::MOST_BYTES
            || trial.is_too_slow_for_reference
        {
            return None;
        }
        let novelty = self.feedback.observe(trial);
        let mut entry = Entry::of(trial, &self.feedback);
        let has_gained = self.frontier.is_bettered_by(&novelty.goals);
        entry.focus = parent.and_then(|parent| parent.focus);
        if has_gained {
            self.feedback.note_progress();
            let structure = |entry: &Entry| context.format()?.structure(&entry.case.text());
            entry.focus = parent.and_then(|parent| structure(&entry)?.first_difference(&structure(parent)?));
        }
        self.frontier.add(&entry, &novelty.goals, trial.origin == Origin::Mutated);
        if is_forced || novelty.new > 0 || (novelty.is_rare && self.rng.one_in(2)) {
            self.corpus.add(entry.clone(), novelty);
        }
        Some(entry)
    }
}

fn peaks_of(structure: &Structure<'_>) -> Peaks {
    structure.peaks().into_iter().map(|(name, peak)| (name.to_owned(), peak)).collect()
}

impl Strategy<'_> for Fuzzer {
    fn share(&self, context: &Context<'_>) -> u32 {
        if context.options.seeks_only_cost() { LEAST_SHARE } else { FUZZER_SHARE }
    }

    fn propose(&mut self, context: &Context<'_>) -> Result<Option<Generation>> {
        let size = self.generation_size(context);
        let format = context.format();
        format.inspect(|format| self.try_to_list(context, format));
        self.generations_since_new_input += 1;
        let has_waited = context.problem.inputs.generator.is_none() || self.last_new_input.elapsed() > STALL_TIME;
        if self
            .listed
            .as_ref()
            .map_or(self.generations_since_new_input > STALL_GENERATIONS && has_waited, |listed| listed.len() == 0)
        {
            return Ok(None);
        }
        self.proposed.clear();
        match self.climb.take().zip(format).map(|(climb, format)| climb.advance(format)) {
            Some(Progress::Continues(climb)) => self.climb = Some(climb),
            Some(Progress::Ends(solved)) => self.targets.add_solved(solved),
            None => {}
        }
        self.corpus.weigh(&self.feedback);
        let mut generation = self.ask_the_problem(context, size)?;
        if let Some(format) = format {
            self.fill(context, format, &mut generation, size);
        }
        Ok(Some(Generation { candidates: generation, effort: Duration::ZERO }))
    }

    fn learn(&mut self, context: &Context<'_>, tag: usize, fate: Fate<'_>) {
        let Some((lineage, grant)) = self.proposed[tag].take() else { return };
        let trial = match fate {
            Fate::Repeat => return self.new_inputs.note(false),
            Fate::Invalid => None,
            Fate::Ran(trial) => Some(trial),
        };
        self.valid_inputs.note(trial.is_some());
        if matches!(lineage, Lineage::Fresh) {
            self.valid_fresh_inputs.note(trial.is_some());
        }
        let Some(trial) = trial else { return };
        self.generations_since_new_input = 0;
        self.last_new_input = Instant::now();
        self.budget.charge(context, grant, trial);
        let is_scarce = self.valid_inputs.is_low();
        let parent = if let Lineage::Mutant(parent) = &lineage { Some(&**parent) } else { None };
        let (Some(entry), Some(format)) = (self.admit(context, trial, parent, is_scarce), context.format()) else {
            return;
        };
        match lineage {
            Lineage::Mutant(parent) => self.targets.consider(format, &parent, &entry, &self.feedback, &mut self.rng),
            Lineage::Step(bisection) => self.targets.narrow(format, *bisection, entry, &self.feedback),
            Lineage::Climb(direction) => self.climb.iter_mut().for_each(|climb| climb.record(direction, entry.clone())),
            Lineage::Solved(Some(aim)) => self.targets.refine(format, &aim, &entry),
            Lineage::Fresh | Lineage::Solved(None) | Lineage::Other => {}
        }
    }

    fn observe(&mut self, context: &Context<'_>, trial: &Trial) {
        self.admit(context, trial, None, trial.origin <= Origin::Sample);
    }

    fn has_tried_everything(&self, context: &Context<'_>) -> bool {
        self.listed.as_ref().is_some_and(|listed| listed.len() == 0)
            && self.proposed.iter().all(Option::is_none)
            && context.problem.inputs.rules_source() != Source::Assumed
    }

    fn report(&mut self, context: &Context<'_>, searched: &mut Searched) {
        searched.notes.extend(self.budget.take_note());
        let SuccessRate { tries: made, successes: accepted } = std::mem::take(&mut self.valid_inputs);
        searched.notes.extend(
            (made >= 20 && accepted * 2 < made && !context.problem.inputs.validators.is_empty())
                .then_some(Note::FewValid { accepted, made }),
        );
    }
}
