//! Turns wishes into a valid case: draws a value for each read, then changes values until no check fails.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::style::{Context, Style, Window};
use super::trace::{self, Budget, Demand, End, Reverser, Site, Trace, Wish, Wishes};
use crate::{Result, interrupt};

/// How many failed checks a run goes past.
pub(super) const LENIENT: usize = 5000;
const MAX_PASSES: u64 = 8;

pub(super) type Styles = BTreeMap<Site, Style>;

/// What is known about a validator's sites.
#[derive(Debug, Clone, Default)]
pub(super) struct Sites {
    /// Whether each number decides how much is read.
    pub is_size: BTreeMap<Site, bool>,
    pub demands: BTreeMap<Site, Demand>,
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

/// Lower is nearer to valid.
fn distance(trace: &Trace) -> impl Ord + use<> {
    let progress = trace.failures.first().map_or(trace.reads.len(), |failure| failure.reads);
    if trace.end == End::Finished {
        (trace.end, trace.failures.len(), Reverse(0))
    } else {
        (trace.end, 0, Reverse(progress))
    }
}

impl Solver<'_> {
    pub fn style(&self, site: Site) -> Style {
        self.styles.get(&site).copied().unwrap_or(Style::PLAIN)
    }

    pub fn is_size(&self, site: Site) -> bool {
        self.sites.is_size.get(&site) == Some(&true)
    }

    pub fn run(&mut self, mut wishes: Wishes) -> Result<Trace> {
        interrupt::check()?;
        for (&site, demand) in &self.sites.demands {
            wishes.entry(site).or_default().push(self.style(site).filler(demand, self.context.hints));
        }
        self.runs_left = self.runs_left.saturating_sub(1);
        let failures = if self.sites.timeouts > 1 { 1 } else { LENIENT };
        let trace = self.reverser.write(&wishes, Budget { reads: self.max_reads, failures })?;
        if trace.end == End::TimedOut {
            self.sites.timeouts += 1;
            self.runs_left = self.runs_left.saturating_sub(100);
        }
        for read in &trace.reads {
            self.sites.demands.entry(read.site).or_insert_with(|| read.demand.clone());
        }
        Ok(trace)
    }

    /// A site's reads, split wherever a count is read between them.
    fn groups(&self, trace: &Trace) -> BTreeMap<Site, Vec<Vec<usize>>> {
        let (mut groups, mut latest_size) = (BTreeMap::<Site, Vec<Vec<usize>>>::new(), 0);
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

    fn draw(&mut self, trace: &Trace, group: &[usize]) -> Vec<Wish> {
        let site = trace.reads[group[0]].site;
        let mut style = self.style(site);
        if self.is_size(site) && !matches!(style.window, Window::Near(0..=2)) {
            // Only the outermost counts can all be large.
            style.window = if self.is_largest && group.len() == 1 { Window::Top } else { Window::Small };
        }
        let mut values = style.draw(trace, group, &mut self.context);
        if let (true, [Wish::Number(value)], Demand::Number { low, high, .. }) =
            (style.window == Window::Top && self.is_size(site), &mut values[..], &trace.reads[group[0]].demand)
        {
            *value = (*high).min(self.context.size.min(1 << 40) as i64).max(*low);
        }
        values
    }

    /// Runs it again and again, each time with values for the reads that are new or have new bounds.
    pub fn fill(&mut self, mut drawn_for: Trace) -> Result<Trace> {
        let mut wishes = trace::wishes(&drawn_for.reads);
        let mut passes = 3 + self.context.rng.below(MAX_PASSES - 2);
        loop {
            let known = self.sites.demands.len();
            let trace = self.run(wishes)?;
            passes -= u64::from(self.sites.demands.len() == known);
            let (earlier, mut is_settled) = (drawn_for.sites(), true);
            wishes = Wishes::new();
            for (site, groups) in self.groups(&trace) {
                let mut earlier = earlier.get(&site).into_iter().flatten().map(|&index| &drawn_for.reads[index].demand);
                for group in groups {
                    let is_new = |&index: &usize| {
                        !earlier.next().is_some_and(|demand| demand.is_like(&trace.reads[index].demand))
                    };
                    let fresh: Vec<bool> = group.iter().map(is_new).collect();
                    let mut values: Vec<Wish> = group.iter().map(|&index| trace.reads[index].value.clone()).collect();
                    if fresh.contains(&true) {
                        is_settled = false;
                        let drawn = self.draw(&trace, &group);
                        match trace.reads[group[0]].demand {
                            // A list that ended at once gets all its rounds in one step.
                            Demand::End => values = self.rounds(&values, &fresh),
                            _ if self.is_size(site) => {
                                values
                                    .iter_mut()
                                    .zip(drawn)
                                    .zip(fresh)
                                    .filter(|pair| pair.1)
                                    .for_each(|((value, new), _)| *value = new);
                            }
                            _ => values = drawn,
                        }
                    }
                    wishes.entry(site).or_default().append(&mut values);
                }
            }
            if is_settled || passes == 0 || self.runs_left == 0 || trace.end > End::Stopped {
                return Ok(trace);
            }
            drawn_for = trace;
            // The ends that were just drawn are not new when they are read.
            for (site, values) in wishes.iter().filter(|(site, _)| matches!(self.sites.demands[site], Demand::End)) {
                let read = drawn_for.reads.iter().find(|read| read.site == *site).cloned();
                let missing = values.len() - drawn_for.reads.iter().filter(|read| read.site == *site).count();
                drawn_for.reads.extend(std::iter::repeat_n(read, missing).flatten());
            }
        }
    }

    fn rounds(&mut self, ends: &[Wish], fresh: &[bool]) -> Vec<Wish> {
        let mut rounds = |(end, &is_fresh): (&Wish, &bool)| {
            let more =
                if is_fresh { self.context.rng.below(4 * self.context.size.min(1000)).div_ceil(4) as usize } else { 0 };
            std::iter::repeat_n(Wish::Number(0), more).chain([end.clone()])
        };
        ends.iter().zip(fresh).flat_map(&mut rounds).collect()
    }

    /// Keeps each change that leaves no more checks failing, for at most this many steps.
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

    /// A read to blame for a check that failed after this many.
    fn suspect(&mut self, trace: &Trace, reads: usize) -> usize {
        let reads = reads.clamp(1, trace.reads.len());
        // Lowering a count mends most checks, and would leave only tiny cases.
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

    fn changed(&mut self, trace: &Trace) -> Wishes {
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
        trace::wishes(&reads)
    }

    /// Gives one read another value. A failed check's message often names the value that it wanted.
    pub fn change_one(&mut self, trace: &Trace, reads: &mut [trace::Read], index: usize, message: &str) {
        let (style, is_size) = (self.style(trace.reads[index].site), self.is_size(trace.reads[index].site));
        let (read, rng) = (&trace.reads[index], &mut *self.context.rng);
        let parts = message.split(|letter: char| !letter.is_ascii_digit() && letter != '-');
        let mut named: Vec<i64> = parts.filter_map(|part| part.parse().ok()).collect();
        let other = &trace.reads[rng.index(trace.reads.len())];
        named
            .extend([other.value.size()].into_iter().filter(|_| named.is_empty() || rng.one_in(3)).collect::<Vec<_>>());
        let (first, second) = (rng.pick(&named), rng.pick(&named));
        let peers: Vec<usize> = (0..reads.len()).filter(|&peer| reads[peer].site == read.site).collect();
        let peer = rng.pick(&peers);
        reads[index].value = match (&read.demand, &read.value, rng.below(9)) {
            (.., 0) => std::mem::replace(&mut reads[peer].value, read.value.clone()),
            (.., 1) => reads[peer].value.clone(),
            (&Demand::Number { low, high, .. }, &Wish::Number(value), choice @ 2..=6) => {
                let wanted = match choice {
                    2 => rng.pick(&[low, high, 0, 1]),
                    3 => value.saturating_add(rng.pick(&[-2, -1, -1, 1, 1, 2])),
                    4 => value.saturating_add(first.saturating_sub(second)),
                    5 => other.value.size().saturating_add(rng.pick(&[0, 0, -1, 1])),
                    _ => first,
                };
                Wish::Number(wanted.min(high).max(low))
            }
            (Demand::Text(_), Wish::Text(text), choice @ 2..=5) if !text.is_empty() && text.is_ascii() => {
                let (mut letters, at) = (text.clone().into_bytes(), rng.index(text.len()));
                let to = rng.index(text.len());
                let donor = style.varied(rng).text(read, Some(text.len()), &mut self.context);
                match (choice, donor) {
                    (2, _) => letters.swap(at, to),
                    (3, _) => letters[at] = letters[to],
                    (_, Wish::Text(donor)) => letters[at] = donor.as_bytes().get(at).copied().unwrap_or(letters[to]),
                    _ => {}
                }
                Wish::Text(String::from_utf8_lossy(&letters).into_owned())
            }
            (Demand::Text(_), _, 6) => style.text(read, usize::try_from(first.min(1000)).ok(), &mut self.context),
            (Demand::End, &Wish::Number(end), _) => Wish::Number(1 - end),
            (.., 7) if !is_size => {
                Style::random(trace, index, &mut self.context).draw(trace, &[index], &mut self.context).remove(0)
            }
            _ => self.draw(trace, &[index]).remove(0),
        };
    }

    /// Learns, for each number that is new, whether more is read when it is higher.
    pub fn find_sizes(&mut self, trace: &Trace) -> Result<()> {
        for (site, positions) in trace.sites() {
            let Demand::Number { low, high, digits: 0 } = trace.reads[positions[0]].demand else { continue };
            if high <= low || self.sites.is_size.contains_key(&site) {
                continue;
            }
            let base = 0.clamp(low, high);
            let upper = base.saturating_add(9).min(high);
            let mut extents = Vec::new();
            for value in [upper, upper.saturating_sub(6).max(low)] {
                let mut reads = trace.reads.clone();
                reads[positions[0]].value = Wish::Number(value);
                let trace = self.run(trace::wishes(&reads))?;
                let least = |read: &trace::Read| {
                    if let Demand::Text(pattern) = &read.demand { pattern.lengths()[0] + 1 } else { 1 }
                };
                extents.push(
                    (trace.end != End::Stopped).then(|| trace.reads.iter().map(least).fold(0, i64::saturating_add)),
                );
            }
            if let [Some(more), Some(less)] = extents[..] {
                self.sites.is_size.insert(site, more != less);
            }
        }
        Ok(())
    }
}
