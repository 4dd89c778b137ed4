//! Finds a valid case by local search: draws a choice for each read, then changes choices until no check fails.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::style::{Context, Style, Subrange};
use super::trace::{self, Budget, Choice, Choices, End, Expected, Read, Reverser, Site, Trace};
use crate::{Result, interrupt};

/// How many failed checks a run goes past, so that their number shows how far it is from valid.
const MAX_FAILURES: usize = 5000;
/// Each pass of `fill` settles one more level of bounds that depend on earlier values.
const MAX_PASSES: u64 = 8;

pub(super) type Styles = BTreeMap<Site, Style>;

/// What is known about a validator's sites.
#[derive(Debug, Clone, Default)]
pub(super) struct Sites {
    /// Whether each number decides how much is read.
    pub is_size: BTreeMap<Site, bool>,
    pub expected: BTreeMap<Site, Expected>,
    /// How many runs never ended, as they may once a failed check is passed over.
    pub timeouts: usize,
}

pub(super) struct Solver<'a> {
    pub reverser: &'a dyn Reverser,
    pub sites: Sites,
    pub styles: Styles,
    pub context: Context<'a>,
    /// Whether counts are as large as they may be.
    pub is_largest: bool,
    pub max_reads: usize,
    pub runs_left: usize,
}

/// How far a run is from a valid case: one that finished by its failed checks, any other by how early it stopped.
fn distance(trace: &Trace) -> impl Ord + use<> {
    let progress = trace.failures.first().map_or(trace.reads.len(), |failure| failure.reads);
    let is_finished = trace.end == End::Finished;
    if is_finished { (trace.end, trace.failures.len(), Reverse(0)) } else { (trace.end, 0, Reverse(progress)) }
}

impl Solver<'_> {
    pub fn style(&self, site: Site) -> Style {
        self.styles.get(&site).copied().unwrap_or(Style::PLAIN)
    }

    pub fn is_size(&self, site: Site) -> bool {
        self.sites.is_size.get(&site) == Some(&true)
    }

    pub fn run(&mut self, mut choices: Choices) -> Result<Trace> {
        interrupt::check()?;
        for (&site, expected) in &self.sites.expected {
            choices.entry(site).or_default().push(self.style(site).filler(expected, self.context.hints));
        }
        self.runs_left = self.runs_left.saturating_sub(1);
        let failures = if self.sites.timeouts > 1 { 1 } else { MAX_FAILURES };
        let trace = self.reverser.write(&choices, Budget { reads: self.max_reads, failures })?;
        if trace.end == End::TimedOut {
            self.sites.timeouts += 1;
            // A timeout takes as long as a hundred runs.
            self.runs_left = self.runs_left.saturating_sub(100);
        }
        for read in &trace.reads {
            self.sites.expected.entry(read.site).or_insert_with(|| read.expected.clone());
        }
        Ok(trace)
    }

    /// The reads of each site, grouped into arrays: a new one begins wherever a count was read in between.
    fn groups(&self, trace: &Trace) -> BTreeMap<Site, Vec<Vec<usize>>> {
        let mut groups = BTreeMap::<Site, Vec<Vec<usize>>>::new();
        let mut latest_size = 0;
        for (index, read) in trace.reads.iter().enumerate() {
            let own = groups.entry(read.site).or_default();
            match own.last_mut().filter(|group| group[group.len() - 1] >= latest_size) {
                Some(group) => group.push(index),
                None => own.push(vec![index]),
            }
            latest_size = if self.is_size(read.site) { index } else { latest_size };
        }
        groups
    }

    fn draw(&mut self, trace: &Trace, group: &[usize]) -> Vec<Choice> {
        let site = trace.reads[group[0]].site;
        let mut style = self.style(site);
        let follows_size = self.is_size(site) && !matches!(style.subrange, Subrange::Near(0..=2));
        if follows_size {
            // Only the outermost counts can all be large.
            style.subrange = if self.is_largest && group.len() == 1 { Subrange::Top } else { Subrange::Small };
        }
        let values = style.draw(trace, group, &mut self.context);
        let Expected::Number { low, high, .. } = trace.reads[group[0]].expected else { return values };
        let largest = Choice::Number(high.min(self.context.size.min(1 << 40) as i64).max(low));
        if follows_size && style.subrange == Subrange::Top { vec![largest] } else { values }
    }

    /// Draws a whole case. Each run reveals more reads, and the next has choices for those that are new or have new bounds.
    pub fn fill(&mut self) -> Result<Trace> {
        let mut drawn_for = Trace::new(End::Finished);
        let mut choices = Choices::new();
        let mut passes = 3 + self.context.rng.below(MAX_PASSES - 2);
        loop {
            let known = self.sites.expected.len();
            let trace = self.run(choices)?;
            passes -= u64::from(self.sites.expected.len() == known);
            let earlier = drawn_for.sites();
            let mut is_settled = true;
            choices = Choices::new();
            for (site, groups) in self.groups(&trace) {
                let mut earlier = earlier.get(&site).into_iter().flatten().map(|&index| &drawn_for.reads[index]);
                for group in groups {
                    let mut is_known =
                        |read: &Read| earlier.next().is_some_and(|old| old.expected.is_like(&read.expected));
                    let fresh: Vec<bool> = group.iter().map(|&index| !is_known(&trace.reads[index])).collect();
                    let mut values: Vec<Choice> = group.iter().map(|&index| trace.reads[index].value.clone()).collect();
                    if fresh.contains(&true) {
                        is_settled = false;
                        let drawn = self.draw(&trace, &group);
                        match trace.reads[group[0]].expected {
                            // A list that ended at once gets all its rounds in one step.
                            Expected::End => values = self.rounds(&values, &fresh),
                            // Counts that are settled keep their values.
                            _ if self.is_size(site) => {
                                let new = drawn.into_iter().enumerate().filter(|(index, _)| fresh[*index]);
                                new.for_each(|(index, value)| values[index] = value);
                            }
                            _ => values = drawn,
                        }
                    }
                    choices.entry(site).or_default().append(&mut values);
                }
            }
            if is_settled || passes == 0 || self.runs_left == 0 || trace.end > End::Stopped {
                return Ok(trace);
            }
            drawn_for = trace;
            // The ends that were just drawn are not new when they are read.
            for (site, values) in choices.iter().filter(|one| matches!(self.sites.expected[one.0], Expected::End)) {
                let read = drawn_for.reads.iter().find(|read| read.site == *site).cloned();
                let missing = values.len() - drawn_for.reads.iter().filter(|read| read.site == *site).count();
                drawn_for.reads.extend(std::iter::repeat_n(read, missing).flatten());
            }
        }
    }

    /// Puts up to `size` answers of "not yet" before each new test for the end of a list.
    fn rounds(&mut self, ends: &[Choice], fresh: &[bool]) -> Vec<Choice> {
        let most = self.context.size.min(1000);
        let rounds = |(end, &is_fresh): (&Choice, &bool)| {
            let more = if is_fresh { self.context.rng.below(4 * most).div_ceil(4) as usize } else { 0 };
            std::iter::repeat_n(Choice::Number(0), more).chain([end.clone()])
        };
        ends.iter().zip(fresh).flat_map(rounds).collect()
    }

    /// Hill climbing: keeps each change that is no further from valid, for at most this many steps.
    pub fn repair(&mut self, mut trace: Trace, steps: usize) -> Result<Option<Trace>> {
        for _ in 0..steps {
            if trace.is_valid() || trace.reads.is_empty() || trace.end > End::Stopped || self.runs_left == 0 {
                break;
            }
            let styles = self.styles.clone();
            let changed = self.changed(&trace);
            let changed = self.run(changed)?;
            if distance(&changed) <= distance(&trace) { trace = changed } else { self.styles = styles }
        }
        Ok(trace.is_valid().then_some(trace))
    }

    /// A read to blame for a check that failed after this many, most often a recent one.
    fn suspect(&mut self, trace: &Trace, reads: usize) -> usize {
        let reads = reads.clamp(1, trace.reads.len());
        // A count is seldom blamed: lowering it repairs most checks, and would leave only tiny cases.
        let mut index = 0;
        for _ in 0..3 {
            let rng = &mut *self.context.rng;
            let reach = rng.pick(&[1, 2, 4, 12, usize::MAX, usize::MAX]);
            index = reads - 1 - rng.index(reads.min(reach));
            if !self.is_size(trace.reads[index].site) {
                break;
            }
        }
        index
    }

    /// The choices with a new style for a suspect's site, or its value drawn again in every failed line, or only once.
    fn changed(&mut self, trace: &Trace) -> Choices {
        let mut reads = trace.reads.clone();
        let pick = self.context.rng.index(trace.failures.len().max(1));
        let failure = trace.failures.get(if self.context.rng.one_in(2) { 0 } else { pick });
        let index = self.suspect(trace, failure.map_or(reads.len(), |failure| failure.reads));
        let site = reads[index].site;
        match self.context.rng.below(8) {
            0 | 1 => {
                let mut style = Style::random(trace, index, &mut self.context);
                style.filler = self.style(site).filler;
                self.styles.insert(site, style);
                for group in self.groups(trace).remove(&site).unwrap_or_default() {
                    group.iter().zip(self.draw(trace, &group)).for_each(|(&index, value)| reads[index].value = value);
                }
            }
            2 | 3 if trace.failures.len() > 1 => {
                // The same value of each line that failed is drawn again.
                let back = failure.map_or(0, |failure| failure.reads.saturating_sub(index));
                for index in trace.failures.iter().filter_map(|failure| failure.reads.checked_sub(back.max(1))) {
                    reads[index].value = self.draw(trace, &[index]).remove(0);
                }
            }
            _ => self.change_one(trace, &mut reads, index, failure.map_or("", |failure| &failure.message)),
        }
        trace::choices(&reads)
    }

    /// Gives one read another value. A failed check's message often names the value that it wanted.
    pub fn change_one(&mut self, trace: &Trace, reads: &mut [Read], index: usize, message: &str) {
        let style = self.style(trace.reads[index].site);
        let is_size = self.is_size(trace.reads[index].site);
        let read = &trace.reads[index];
        let rng = &mut *self.context.rng;
        let parts = message.split(|letter: char| !letter.is_ascii_digit() && letter != '-');
        let mut named: Vec<i64> = parts.filter_map(|part| part.parse().ok()).collect();
        let other = &trace.reads[rng.index(trace.reads.len())];
        if named.is_empty() || rng.one_in(3) {
            named.push(other.value.size());
        }
        let (first, second) = (rng.pick(&named), rng.pick(&named));
        let peers: Vec<usize> = (0..reads.len()).filter(|&peer| reads[peer].site == read.site).collect();
        let peer = rng.pick(&peers);
        reads[index].value = match (&read.expected, &read.value, rng.below(9)) {
            (.., 0) => std::mem::replace(&mut reads[peer].value, read.value.clone()),
            (.., 1) => reads[peer].value.clone(),
            (&Expected::Number { low, high, .. }, &Choice::Number(value), choice @ 2..=6) => {
                let wanted = match choice {
                    2 => rng.pick(&[low, high, 0, 1]),
                    3 => value.saturating_add(rng.pick(&[-2, -1, -1, 1, 1, 2])),
                    4 => value.saturating_add(first.saturating_sub(second)),
                    5 => other.value.size().saturating_add(rng.pick(&[0, 0, -1, 1])),
                    _ => first,
                };
                Choice::Number(wanted.min(high).max(low))
            }
            (Expected::Text(_), Choice::Text(text), choice @ 2..=5) if !text.is_empty() && text.is_ascii() => {
                let mut letters = text.clone().into_bytes();
                let at = rng.index(text.len());
                let to = rng.index(text.len());
                let donor = style.varied(rng).text(read, Some(text.len()), &mut self.context);
                match (choice, donor) {
                    (2, _) => letters.swap(at, to),
                    (3, _) => letters[at] = letters[to],
                    (_, Choice::Text(donor)) => letters[at] = donor.as_bytes().get(at).copied().unwrap_or(letters[to]),
                    _ => {}
                }
                Choice::Text(String::from_utf8_lossy(&letters).into_owned())
            }
            (Expected::Text(_), _, 6) => style.text(read, usize::try_from(first.min(1000)).ok(), &mut self.context),
            (Expected::End, &Choice::Number(end), _) => Choice::Number(1 - end),
            (.., 7) if !is_size => {
                Style::random(trace, index, &mut self.context).draw(trace, &[index], &mut self.context).remove(0)
            }
            _ => self.draw(trace, &[index]).remove(0),
        };
    }

    /// Learns which of the new sites are counts: those for which more is read with a value of 9 than with one of 3.
    pub fn find_sizes(&mut self, trace: &Trace) -> Result<()> {
        for (site, positions) in trace.sites() {
            let Expected::Number { low, high, digits: 0 } = trace.reads[positions[0]].expected else { continue };
            if high <= low || self.sites.is_size.contains_key(&site) {
                continue;
            }
            let base = 0.clamp(low, high);
            let upper = base.saturating_add(9).min(high);
            let mut extents = Vec::new();
            for value in [upper, upper.saturating_sub(6).max(low)] {
                let mut reads = trace.reads.clone();
                reads[positions[0]].value = Choice::Number(value);
                let trace = self.run(trace::choices(&reads))?;
                let least = |read: &Read| match &read.expected {
                    Expected::Text(pattern) => pattern.lengths()[0] + 1,
                    _ => 1,
                };
                let extent = trace.reads.iter().map(least).fold(0, i64::saturating_add);
                extents.push((trace.end != End::Stopped).then_some(extent));
            }
            if let [Some(more), Some(less)] = extents[..] {
                self.sites.is_size.insert(site, more != less);
            }
        }
        Ok(())
    }
}
