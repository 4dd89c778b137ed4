//! Gathers cases that are worth trying on wrong programs, each with its answer.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::kinds_of;
use crate::corpus::{Item, Label};
use crate::error::Kind;
use crate::format::{Bound, Recipe};
use crate::judge::{Effort, Evaluator, LeftOut, Solution};
use crate::problem::Source;
use crate::puzzle::Case;
use crate::search::{self, Event, Searched, StopReason, Trial, search};
use crate::text::{abridged, digest, grouped};
use crate::threads::lock;
use crate::{Answer, Draw, Error, Result, Rng, Verdict, pipeline};

/// How many cases the guided search tries, and how many are made from recipes.
const EXPLORED: u64 = 1000;
const MEDIUM: u64 = 160;
const LARGE: usize = 30;
const MEDIUM_SIZE: f64 = 2000.0;
/// The longest case of the guided search that is kept, and the most that all cases together may take.
const SMALL_BYTES: usize = 100_000;
const MOST_BYTES: usize = 512 << 20;
/// How long the reference may take over a small case.
const REFERENCE_LIMIT: Duration = Duration::from_millis(500);

/// The time that is left, to be shared among the stages of some work.
#[derive(Clone, Copy)]
pub(super) struct Clock(pub Instant);

impl Clock {
    pub fn share(self, share: f64) -> Duration {
        self.0.saturating_duration_since(Instant::now()).mul_f64(share)
    }

    pub fn after(self, share: f64) -> Instant {
        Instant::now() + self.share(share)
    }
}

/// Why a case is in the pool, in the order in which such cases are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    /// One of the user's tests.
    Given,
    /// It made a program do something new, or was aimed at a bound or a wrong program.
    Novel,
    Plain,
    /// As large as the limits and the reference allow.
    Large,
}

pub(super) struct Pool<'a> {
    evaluator: Evaluator<'a>,
    /// A right solution. It answers where the reference is too slow, unless the two have disagreed.
    guide: &'a Solution<'a>,
    guide_answers: bool,
    seed: u64,
    pub items: Vec<Item>,
    pub sorts: Vec<Sort>,
    positions: FxHashMap<u128, usize>,
    bytes: usize,
    /// For the user.
    notes: Vec<String>,
    left_out: LeftOut,
}

/// How to make a case of some size.
enum Maker<'f> {
    Recipe(Recipe<'f>),
    Aim(Bound),
    Profile(&'static str),
}

impl<'a> Pool<'a> {
    /// `guide_answers` says whether the guide is another program than the reference.
    pub fn new(evaluator: Evaluator<'a>, guide: &'a Solution<'a>, guide_answers: bool, seed: u64) -> Self {
        let (items, sorts, positions, bytes, notes, left_out) = Default::default();
        Self { evaluator, guide, guide_answers, seed, items, sorts, positions, bytes, notes, left_out }
    }

    pub fn warn(&mut self, warning: String) {
        self.notes.push(format!("warning: {warning}"));
    }

    /// What the user should know of the cases.
    pub fn notes(&self) -> Vec<String> {
        [self.notes.clone(), self.left_out.notes()].concat()
    }

    /// Gives the case's position, unless there is no room for it.
    pub fn add(&mut self, item: Item, sort: Sort) -> Option<usize> {
        let (key, bytes) = (digest(item.case.bytes()), item.case.bytes().len());
        if let Some(&known) = self.positions.get(&key) {
            self.sorts[known] = self.sorts[known].min(sort);
            return Some(known);
        } else if self.bytes + bytes > MOST_BYTES && sort != Sort::Given {
            return None;
        }
        self.bytes += bytes;
        self.positions.insert(key, self.items.len());
        self.items.push(item);
        self.sorts.push(sort);
        Some(self.items.len() - 1)
    }

    /// The cases of these sorts with their positions, sort by sort. Small ones are mixed, so that any first few vary.
    pub fn of(&self, sorts: &[Sort]) -> Vec<(usize, &Item)> {
        let mut all = Vec::new();
        for &sort in sorts {
            let start = all.len();
            all.extend(self.items.iter().enumerate().filter(|&(at, _)| self.sorts[at] == sort));
            if matches!(sort, Sort::Novel | Sort::Plain) {
                Rng::new("pool", self.seed, 0).shuffle(&mut all[start..]);
            }
        }
        all
    }

    /// The case with its answer, unless no right program gives one in this time.
    pub fn answered(&self, case: Case, time: Duration) -> Result<Option<Item>> {
        if let Some(&known) = self.positions.get(&digest(case.bytes())) {
            return Ok(Some(self.items[known].clone()));
        }
        let by_reference = |time| match self.evaluator.answer_within(&case, time) {
            Err(error) if error.kind() == Kind::Crashed => {
                self.left_out.add_error("the reference failed on them", error).map(|()| None)
            }
            answer => answer,
        };
        let answer = match by_reference(if self.guide_answers { time.min(REFERENCE_LIMIT) } else { time })? {
            None if self.guide_answers => {
                self.evaluator.run(self.guide, &case, Effort { time: Some(time), ..Effort::SCREEN })?.output
            }
            answer => answer,
        };
        let Some(answer) = answer else { return Ok(None) };
        if self.evaluator.has_no_right_answer(&case, &answer)? {
            self.left_out.add("the checker rejects the reference's own answer, so they may be invalid", "");
            return Ok(None);
        }
        Ok(Some(item(case, Some(answer))))
    }

    /// Searches as `stress` does, and shows `listen` each valid case.
    pub fn search(
        &self,
        solution: &Solution<'_>,
        options: search::Options,
        listen: impl FnMut(&Trial) + Send,
    ) -> Result<Searched> {
        let (listen, options) =
            (Mutex::new(listen), search::Options { seed: self.seed, shrink_time: Some(Duration::ZERO), ..options });
        let searched = search(&self.evaluator, solution, &options, &|event| match event {
            Event::Ran(trial) if trial.validity.is_known() => lock(&listen)(trial),
            _ => {}
        })?;
        if searched.ending == StopReason::Interrupted { Err(Error::interrupted()) } else { Ok(searched) }
    }

    /// Adds what the guided search tries on the guide.
    pub fn explore(&mut self, time: Duration) -> Result<()> {
        let (mut features, mut found, unchecked) =
            (FxHashSet::default(), Vec::new(), self.evaluator.reference.is_none());
        let options =
            search::Options { cases: Some(EXPLORED), time: Some(time), only: Some(Verdict::Wa), ..Default::default() };
        let searched = self.search(self.guide, options, |trial| {
            let answer = trial.expected.as_ref().or(trial.output().filter(|_| unchecked));
            if let Some(answer) =
                answer.filter(|_| !trial.verdict().is_failure() && trial.case.bytes().len() <= SMALL_BYTES)
            {
                let news = features_of(trial, answer).into_iter().filter(|&feature| features.insert(feature)).count();
                found.push((
                    item(trial.case.clone(), Some(answer.clone())),
                    if news > 0 { Sort::Novel } else { Sort::Plain },
                ));
            }
        })?;
        found.into_iter().for_each(|(item, sort)| _ = self.add(item, sort));
        self.evaluator.problem.infer()?;
        if let Some(finding) = searched.finding {
            self.distrust(self.guide, &finding.minimized.case);
        }
        Ok(())
    }

    /// Notes that a solution which should be right is not.
    pub fn distrust(&mut self, solution: &Solution<'_>, case: &Case) {
        self.guide_answers &= !std::ptr::addr_eq(solution, self.guide);
        let (name, input) = (&solution.name, abridged(&case.bytes()[..case.bytes().len().min(400)]));
        let start = format!("warning: {name} should be right, but disagrees with the reference");
        if !self.notes.iter().any(|note| note.starts_with(&start)) {
            self.notes.push(format!(
                "{start} on a case, which is left out; `stress` shrinks it. It begins:\n{}",
                input.trim_end()
            ));
        }
    }

    fn make(&self, maker: &Maker<'_>, index: u64, size: Option<u64>) -> Result<Option<Case>> {
        let problem = self.evaluator.problem;
        let input = match (maker, problem.inputs.format()) {
            (Maker::Recipe(recipe), _) => recipe.expand(size.unwrap_or(u64::MAX)),
            (Maker::Aim(bound), format) => {
                format.and_then(|format| format.aim_at(bound, &mut Rng::new("aim", self.seed, index)))
            }
            // A validator that rejects whatever is large leaves the other makers.
            (Maker::Profile(profile), _) => {
                let made = problem.generate(&Draw { size, ..Draw::new(profile, self.seed, index + 1) });
                return made
                    .map(Some)
                    .or_else(|error| self.left_out.add_error("they could not be made", error).map(|()| None));
            }
        };
        input.map_or(Ok(None), |input| problem.accept(input))
    }

    /// The problem's format, if a case that keeps to it and passes the validators is valid for certain.
    fn format(&self) -> Option<&'a crate::format::Format> {
        let problem = self.evaluator.problem;
        problem.inputs.format().filter(|_| problem.inputs.rules_source() == Source::Stated)
    }

    /// Adds cases of many shapes and middling sizes, and small ones at each bound.
    pub fn add_medium(&mut self, deadline: Instant) -> Result<()> {
        let Some(format) = self.format() else { return Ok(()) };
        let (classics, mut rng) = (format.recipes(&[]), Rng::new("medium", self.seed, 0));
        let aims = format.bounds().into_iter().filter(|bound| !bound.is_large);
        let mut jobs: Vec<_> = aims.flat_map(|bound| [(); 3].map(|()| (Maker::Aim(bound.clone()), 0))).collect();
        jobs.extend(classics.iter().take(6).map(|recipe| (Maker::Recipe(recipe.clone()), 1)));
        for index in 0..MEDIUM {
            let recipe = match classics.get(index as usize / 2) {
                Some(classic) if index % 2 == 0 => classic.clone(),
                _ => Recipe::random(format, &[], &mut rng),
            };
            let most = MEDIUM_SIZE.min(format.largest_size() as f64);
            jobs.push((Maker::Recipe(recipe), (2.0 * most.powf(rng.below(1000) as f64 / 1000.0)) as u64));
        }
        // The reference is not asked again about sizes that it has found too large.
        let (mut found, too_large) = (Vec::new(), std::sync::atomic::AtomicU64::new(u64::MAX));
        let work = |(index, (maker, size)): (usize, &(Maker<'_>, u64))| {
            let is_worthwhile = *size < too_large.load(std::sync::atomic::Ordering::Relaxed);
            let case = if is_worthwhile { self.make(maker, index as u64, Some(*size))? } else { None };
            let Some(case) = case.filter(|case| case.bytes().len() <= 4 * SMALL_BYTES) else { return Ok(None) };
            let item = self.answered(case, REFERENCE_LIMIT)?;
            if item.is_none() {
                too_large.fetch_min((*size).max(8), std::sync::atomic::Ordering::Relaxed);
            }
            Ok(item.map(|item| (item, if *size <= 1 || index % 4 == 0 { Sort::Novel } else { Sort::Plain })))
        };
        pipeline::in_order(jobs.iter().enumerate(), work, |item| {
            found.extend(item);
            Ok(if Instant::now() < deadline { Continue(()) } else { Break(()) })
        })?;
        found.into_iter().for_each(|(item, sort)| _ = self.add(item, sort));
        Ok(())
    }

    /// The shapes of large cases, those that matter most first.
    fn large_makers(&self) -> Vec<Maker<'a>> {
        let (problem, mut rng) = (self.evaluator.problem, Rng::new("large", self.seed, 0));
        let profiles = problem.profiles();
        let largest = profiles.iter().find(|profile| profile.name == "max").or(profiles.first());
        let drawn = |index: usize| {
            largest.map(|largest| Maker::Profile(if index % 3 == 2 { profiles[0].name } else { largest.name }))
        };
        let Some(format) = self.format() else { return (0..LARGE).filter_map(drawn).collect() };
        let mut makers = Vec::new();
        for (index, classic) in format.recipes(&[]).into_iter().take(LARGE * 2 / 3).enumerate() {
            makers.push(Maker::Recipe(classic));
            match index % 4 {
                1 if problem.inputs.generator.is_some() || problem.inputs.validators.is_empty() => {
                    makers.extend(drawn(index))
                }
                3 => makers.push(Maker::Recipe(Recipe::random(format, &[], &mut rng))),
                _ => {}
            }
        }
        let aims = format.bounds().into_iter().filter(|bound| bound.is_large).map(Maker::Aim);
        let place = makers.len().min(8);
        makers.splice(place..place, aims);
        makers
    }

    /// Adds the largest cases that get an answer within `patience`.
    pub fn add_large(&mut self, patience: Duration, deadline: Instant) -> Result<()> {
        let (makers, mut size, mut done, mut added) = (self.large_makers(), None, 0, 0);
        while done < makers.len() && (done == 0 || Instant::now() < deadline) {
            // One at a time, until a size is known that gets answers.
            let batch = done..makers.len().min(done + if added == 0 { 1 } else { 4 });
            let work = |at: usize| {
                self.make(&makers[at], at as u64, size)?.map(|case| self.answered(case, patience)).transpose()
            };
            let results = pipeline::map(batch.clone(), work)?;
            if added == 0 && matches!(results[..], [Some(None)]) {
                let largest = size.or(self.format().map(|format| format.largest_size())).unwrap_or(100_000);
                size = Some((largest as f64).powf(0.75) as u64);
                if largest > 12 {
                    continue;
                }
            }
            done = batch.end;
            added += results.into_iter().flatten().flatten().filter_map(|item| self.add(item, Sort::Large)).count();
        }
        if let Some(size) = size {
            let reach = if added == 0 {
                "no large case".to_owned()
            } else {
                format!("no case with counts above about {}", grouped(size))
            };
            self.notes.push(format!(
                "warning: the reference answers {reach} in time; list a fast solution as AC under [expect]"
            ));
        }
        Ok(())
    }
}

pub(super) fn item(case: Case, answer: Option<Answer>) -> Item {
    Item { label: Label::Number(0), case, answer }
}

/// What the programs did with a case, as numbers: the blocks and how often, the comparisons, and the kinds of answer.
fn features_of(trial: &Trial, answer: &Answer) -> Vec<[u64; 3]> {
    let mut features: Vec<_> = kinds_of(answer)
        .iter()
        .filter(|kind| kind.len() < 20)
        .map(|kind| [0, 0, digest(kind.as_bytes()) as u64 % 64])
        .collect();
    for (program, seen) in [(1, &trial.solution), (3, &trial.reference)] {
        let Some(seen) = seen else { continue };
        features.extend(
            seen.blocks.iter().map(|&(site, count)| [program, site.into(), count.max(1).ilog2().min(3).into()]),
        );
        let order = |seen: [bool; 3]| seen.iter().fold(0, |bits, &bit| 2 * bits + u64::from(bit));
        features.extend(
            seen.comparisons.iter().map(|comparison| [program + 1, comparison.site.into(), order(comparison.seen)]),
        );
    }
    features
}
