//! Gathers cases that are worth trying on wrong programs, each with its answer.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::kinds_of;
use super::features::{self, Features};
use super::packing;
use crate::corpus::{Item, Label};
use crate::error::Kind;
use crate::format::{Bound, Format};
use crate::judge::{Effort, Evaluator, LeftOut, Solution};
use crate::problem::Author;
use crate::puzzle::Case;
use crate::search::chooser::Chooser;
use crate::search::family::{Families, Family};
use crate::search::speed::{ReferenceSpeed, SMALL};
use crate::search::{self, Event, Origin, Searched, StopReason, Trial, search};
use crate::text::{abridged, digest, grouped};
use crate::threads::lock;
use crate::{Answer, Error, Result, Rng, Verdict, pipeline};

/// How many cases the guided search may try, and how many are made from recipes.
const EXPLORED: u64 = 4000;
const MEDIUM: u64 = 160;
const LARGE: usize = 36;
const MEDIUM_SIZE: f64 = 2000.0;
/// What a generator's largest size is taken to be.
const UNKNOWN_LARGEST: u64 = 100_000;
/// The longest small case that is kept, and the most that all cases together may take.
const SMALL_BYTES: usize = 100_000;
const MOST_BYTES: usize = 512 << 20;
const SMALL_CASE_LIMIT: Duration = Duration::from_millis(500);
/// More kinds of answer than this are the content of answers.
const MOST_KINDS: usize = 64;
/// How many packed cases are made, each of at most so many cases of up to this length.
const MOST_PACKS: usize = 8;
const MOST_PACKED: usize = 256;
const PACKED_BYTES: usize = 2000;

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

/// Why a case is a candidate, in the order in which such cases are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// One of the user's tests.
    Given,
    /// Many small cases as the tests of one.
    Packed,
    /// It made a program do something new, or was aimed at a bound or a wrong program.
    Novel,
    Plain,
    /// As large as the limits and the reference allow.
    Large,
}

pub(super) struct Candidates<'a> {
    evaluator: Evaluator<'a>,
    /// A right solution, whose branches the search follows.
    guide: &'a Solution<'a>,
    seed: u64,
    speed: ReferenceSpeed,
    pub items: Vec<Item>,
    pub tiers: Vec<Tier>,
    pub features: Vec<Features>,
    positions: FxHashMap<u128, usize>,
    bytes: usize,
    /// For the user.
    notes: Vec<String>,
    left_out: LeftOut,
}

/// How to make a case of some size.
enum Maker<'f> {
    Family(Family<'f>),
    Bound(Bound),
}

impl<'a> Candidates<'a> {
    pub fn new(evaluator: Evaluator<'a>, guide: &'a Solution<'a>, seed: u64) -> Self {
        Self {
            evaluator,
            guide,
            seed,
            speed: ReferenceSpeed::default(),
            items: Vec::new(),
            tiers: Vec::new(),
            features: Vec::new(),
            positions: FxHashMap::default(),
            bytes: 0,
            notes: Vec::new(),
            left_out: LeftOut::default(),
        }
    }

    pub fn warn(&mut self, warning: String) {
        self.notes.push(format!("warning: {warning}"));
    }

    /// What the user should know of the cases.
    pub fn notes(&self) -> Vec<String> {
        [self.notes.clone(), self.left_out.notes()].concat()
    }

    /// Gives the case's position, unless there is no room for it.
    pub fn add(&mut self, item: Item, tier: Tier) -> Option<usize> {
        let (key, bytes) = (digest(item.case.bytes()), item.case.bytes().len());
        if let Some(&known) = self.positions.get(&key) {
            self.tiers[known] = self.tiers[known].min(tier);
            return Some(known);
        } else if self.bytes + bytes > MOST_BYTES && tier != Tier::Given {
            return None;
        }
        self.bytes += bytes;
        self.positions.insert(key, self.items.len());
        self.items.push(item);
        self.tiers.push(tier);
        self.features.push(Features::new());
        Some(self.items.len() - 1)
    }

    /// The cases of these tiers with their positions, tier by tier. Small ones are mixed, so that any first few vary.
    pub fn of(&self, tiers: &[Tier]) -> Vec<(usize, &Item)> {
        let mut all = Vec::new();
        for &tier in tiers {
            let start = all.len();
            all.extend(self.items.iter().enumerate().filter(|&(at, _)| self.tiers[at] == tier));
            if matches!(tier, Tier::Novel | Tier::Plain) {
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
        let answer = match self.evaluator.answer_within(&case, time) {
            Ok(None) if self.evaluator.reference.is_none() => {
                self.evaluator.run(self.guide, &case, Effort { time: Some(time), ..Effort::SCREEN })?.output
            }
            Err(error) if error.kind() == Kind::Crashed => {
                return self.left_out.add_error("the reference failed on them", error).map(|()| None);
            }
            answer => answer?,
        };
        let Some(answer) = answer else { return Ok(None) };
        if self.evaluator.has_no_right_answer(&case, &answer)? {
            self.left_out.add("the checker rejects the reference's own answer, so they may be invalid", "");
            return Ok(None);
        }
        Ok(Some(item(case, Some(answer))))
    }

    /// Searches as `stress` does until the deadline, and shows `listen` each valid case.
    pub fn search(
        &self,
        solution: &Solution<'_>,
        options: search::Options,
        deadline: Instant,
        listen: impl FnMut(&Trial) + Send,
    ) -> Result<Searched> {
        let options = search::Options {
            seed: self.seed,
            shrink_time: Some(Duration::ZERO),
            time: Some(deadline.saturating_duration_since(Instant::now())),
            hard_deadline: Some(deadline),
            ..options
        };
        let listen = Mutex::new(listen);
        let searched = search(&self.evaluator, solution, &options, &|event| match event {
            Event::Ran(trial) if trial.validity.is_known() => lock(&listen)(trial),
            _ => {}
        })?;
        if searched.ending == StopReason::Interrupted { Err(Error::interrupted()) } else { Ok(searched) }
    }

    /// Adds what the guided search tries on the guide.
    pub fn explore(&mut self, deadline: Instant) -> Result<()> {
        let mut all_features = Features::new();
        let mut all_kinds = FxHashSet::default();
        let mut found = Vec::new();
        let has_reference = self.evaluator.reference.is_some();
        let options = search::Options { cases: Some(EXPLORED), only: Some(Verdict::Wa), ..Default::default() };
        let searched = self.search(self.guide, options, deadline, |trial| {
            let answer =
                if has_reference { trial.expected.as_ref() } else { trial.expected.as_ref().or(trial.output()) };
            let (Some(answer), false) = (answer, trial.verdict().is_failure()) else { return };
            let features = features::features_of(trial);
            let mut is_novel = features::merge(&mut all_features, &features);
            for kind in kinds_of(answer) {
                is_novel |= all_kinds.len() < MOST_KINDS && all_kinds.insert(kind);
            }
            let tier = match trial.case.bytes().len() {
                // It has the shape with the largest or the least answer.
                _ if trial.origin == Origin::Large => Tier::Large,
                SMALL_BYTES.. => return,
                _ if is_novel => Tier::Novel,
                _ => Tier::Plain,
            };
            found.push((item(trial.case.clone(), Some(answer.clone())), tier, features));
        })?;
        for (item, tier, features) in found {
            if let Some(at) = self.add(item, tier) {
                features::merge(&mut self.features[at], &features);
            }
        }
        self.evaluator.problem.infer()?;
        if let Some(finding) = searched.finding {
            self.distrust(self.guide, &finding.minimized.case);
        }
        Ok(())
    }

    /// Notes that a solution which should be right is not.
    pub fn distrust(&mut self, solution: &Solution<'_>, case: &Case) {
        self.evaluator.deputy.take_if(|deputy| deputy.target == solution.target);
        let (name, input) = (&solution.name, abridged(&case.bytes()[..case.bytes().len().min(400)]));
        let start = format!("warning: {name} should be right, but disagrees with the reference");
        if !self.notes.iter().any(|note| note.starts_with(&start)) {
            self.notes.push(format!(
                "{start} on a case, which is left out; `stress` shrinks it. It begins:\n{}",
                input.trim_end()
            ));
        }
    }

    fn make(&self, families: &Families<'a>, maker: &Maker<'a>, index: u64, size: u64) -> Result<Option<Case>> {
        match maker {
            Maker::Family(family) => Ok(families.case(family, size)?.map(|(case, _)| case)),
            Maker::Bound(bound) => {
                let input =
                    self.format().and_then(|format| format.aim_at(bound, &mut Rng::new("aim", self.seed, index)));
                input.map_or(Ok(None), |input| self.evaluator.problem.accept(input))
            }
        }
    }

    /// The problem's format, if a case that keeps to it and passes the validators is valid for certain.
    fn format(&self) -> Option<&'a Format> {
        let problem = self.evaluator.problem;
        if problem.inputs.validity(Author::Harness).is_known() { problem.inputs.format() } else { None }
    }

    /// Adds cases of many shapes and middling sizes, and small ones at each bound.
    pub fn add_medium(&mut self, deadline: Instant) -> Result<()> {
        let Some(format) = self.format() else { return Ok(()) };
        let families = Families::new(self.evaluator.problem, &[], self.seed, &self.left_out);
        let mut chooser = Chooser::<0>::new(families, Some(format), Rng::new("medium", self.seed, 0));
        let bounds = format.bounds().into_iter().filter(|bound| !bound.is_large);
        let mut jobs: Vec<_> = bounds.flat_map(|bound| [(); 3].map(|()| (Maker::Bound(bound.clone()), 0))).collect();
        let most = MEDIUM_SIZE.min(format.largest_size() as f64);
        for index in 0..MEDIUM {
            let classic = if index % 2 == 0 { chooser.take_classic() } else { None };
            let family = classic.unwrap_or_else(|| chooser.breed(&[]));
            jobs.push((Maker::Family(family), (2.0 * most.powf(chooser.rng.below(1000) as f64 / 1000.0)) as u64));
        }
        // This short a patience says little about large cases, so it is an estimate of its own.
        let speed = Mutex::new(ReferenceSpeed::default());
        let work = |(index, (maker, size)): (usize, &(Maker<'a>, u64))| {
            let is_worthwhile = *size <= lock(&speed).ceiling.max(SMALL / 8);
            let case = if is_worthwhile { self.make(&chooser.families, maker, index as u64, *size)? } else { None };
            let Some(case) = case.filter(|case| case.bytes().len() <= 4 * SMALL_BYTES) else { return Ok(None) };
            let item = self.answered(case, SMALL_CASE_LIMIT)?;
            lock(&speed).note(*size, item.is_some());
            Ok(item.map(|item| (item, if *size == 0 || index % 4 == 0 { Tier::Novel } else { Tier::Plain })))
        };
        let mut found = Vec::new();
        pipeline::in_order(jobs.iter().enumerate(), work, |item| {
            found.extend(item);
            Ok(if Instant::now() < deadline { Continue(()) } else { Break(()) })
        })?;
        for (item, tier) in found {
            self.add(item, tier);
        }
        Ok(())
    }

    /// Packs the small cases into a few of many tests each, where the problem has several tests a file.
    pub fn add_packed(&mut self, deadline: Instant) -> Result<()> {
        let small = self.of(&[Tier::Novel, Tier::Plain]).into_iter();
        let small = Vec::from_iter(small.filter(|(_, item)| item.case.bytes().len() <= PACKED_BYTES).map(|(at, _)| at));
        let mut rest = &small[..];
        for _ in 0..MOST_PACKS {
            let parts = Vec::from_iter(rest.iter().take(MOST_PACKED).map(|&at| &self.items[at]));
            let packed = if Instant::now() < deadline { packing::pack(&self.evaluator, &parts)? } else { None };
            let Some((count, case, answer)) = packed else { break };
            let mut features = Features::new();
            for &part in &rest[..count] {
                features::merge(&mut features, &self.features[part]);
            }
            if let Some(at) = self.add(item(case, Some(answer)), Tier::Packed) {
                self.features[at] = features;
            }
            rest = &rest[count..];
        }
        Ok(())
    }

    /// Adds the largest cases that get an answer within `patience`: the classic shapes, and those at each large bound.
    pub fn add_large(&mut self, patience: Duration, deadline: Instant) -> Result<()> {
        let format = self.format();
        let families = Families::new(self.evaluator.problem, &[], self.seed, &self.left_out);
        let mut chooser = Chooser::<0>::new(families, format, Rng::new("large", self.seed, 0));
        let mut shape = |index| {
            let classic = if index % 4 == 3 { None } else { chooser.take_classic() };
            Maker::Family(classic.unwrap_or_else(|| chooser.breed(&[])))
        };
        let mut makers = Vec::from_iter((0..LARGE).map(&mut shape));
        let bounds = format.into_iter().flat_map(|format| format.bounds()).filter(|bound| bound.is_large);
        makers.splice(8..8, bounds.map(Maker::Bound));

        let largest = format.map_or(UNKNOWN_LARGEST, Format::largest_size);
        let mut added = 0;
        let mut done = 0;
        while done < makers.len() && (done == 0 || Instant::now() < deadline) {
            let size = self.speed.ceiling;
            // One at a time, until a size is known that gets answers.
            let batch = done..makers.len().min(done + if added == 0 { 1 } else { pipeline::jobs().max(2) });
            let work = |at: usize| {
                let case = self.make(&chooser.families, &makers[at], at as u64, size)?;
                case.map(|case| self.answered(case, patience)).transpose()
            };
            let results = pipeline::map(batch.clone(), work)?;
            if added == 0 && matches!(results[..], [Some(None)]) && size.min(largest) > SMALL / 4 {
                // A brute force that fails at one size is far from answering half of it.
                self.speed.note(2 * (size.min(largest) as f64).powf(0.75) as u64, false);
                if Instant::now() < deadline {
                    continue;
                }
            }
            done = batch.end;
            added += results.into_iter().flatten().flatten().filter_map(|item| self.add(item, Tier::Large)).count();
        }
        if self.speed.ceiling < largest {
            let reach = match added {
                0 => "no large case".to_owned(),
                _ => format!("no case with counts above about {}", grouped(self.speed.ceiling)),
            };
            self.warn(format!("the reference answers {reach} in time; list a fast solution as AC under [expect]"));
        }
        Ok(())
    }
}

pub(super) fn item(case: Case, answer: Option<Answer>) -> Item {
    Item { label: Label::Number(0), case, answer }
}
