//! Shrinks a case by making fewer and smaller choices, which the validator brings within its bounds.

use std::ops::Range;

use super::solve::Solver;
use super::trace::{self, Choice, Expected, Read, Site, Trace};
use crate::format::Input;
use crate::format::shrinking::{Blocks, Candidate, Driver, Halt, Progress, lower};
use crate::{Attempt, Result};

/// How many steps may go to repairing a case whose count was lowered, since later values often depend on that.
const REPAIRS: usize = 6;
/// How many blocks in a row may fail to go before smaller ones are tried.
const PATIENCE: usize = 16;
/// How many earlier counts are tried as that of the removed rounds, and how many letters of a string are lowered.
const COUNT_GUESSES: usize = 3;
const MAX_LOWERED_LETTERS: usize = 64;

struct Shrinker<'a, 's> {
    solver: Solver<'s>,
    driver: Driver<'a, Trace>,
}

pub(super) fn shrink(solver: Solver<'_>, case: Trace, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Result<()> {
    let mut shrinker = Shrinker { solver, driver: Driver::new(case, attempt) };
    loop {
        match shrinker.run_passes() {
            Ok(true) => {}
            Err(Halt::Failed(error)) => return Err(error),
            _ => return Ok(()),
        }
    }
}

impl Candidate for Trace {
    fn text(&self) -> &str {
        &self.text
    }

    fn is_simpler_than(&self, other: &Self) -> bool {
        let total = |trace: &Self| trace.reads.iter().map(|read| i128::from(read.value.size()).abs()).sum::<i128>();
        let key = |trace: &Self| (trace.reads.len(), trace.text.len(), total(trace));
        (key(self), &self.text) < (key(other), &other.text)
    }
}

impl Shrinker<'_, '_> {
    fn run_passes(&mut self) -> Progress {
        let mut progress = false;
        for site in self.driver.best.sites().into_keys() {
            // A round lasts from one read at a site to the next, so the last read begins none.
            let extent = &|this: &Self| all_of(this.reads_at(site).len().saturating_sub(1));
            progress |=
                Blocks { extent, remove: &|this, block| this.cut(site, block), patience: PATIENCE }.sweep(self, 0)?;
        }
        let mut index = 0;
        while index < self.driver.best.reads.len() {
            progress |= self.simplify(index)?;
            index += 1;
        }
        Ok(progress)
    }

    fn reads_at(&self, site: Site) -> Vec<usize> {
        self.driver.best.sites().remove(&site).unwrap_or_default()
    }

    fn offer(&mut self, reads: &[Read], repairs: usize) -> Progress {
        if self.solver.runs_left == 0 {
            return Err(Halt::Stopped);
        }
        let trace = self.solver.run(trace::choices(reads))?;
        self.solver.repair(trace, repairs)?.map_or(Ok(false), |trace| self.driver.offer(trace))
    }

    /// Removes rounds of a site with all that is read in them, and lowers an earlier count that may state them.
    fn cut(&mut self, site: Site, block: Range<i64>) -> Progress {
        let [start, end] = [block.start, block.end].map(|round| self.reads_at(site)[round as usize]);
        let rounds = block.end - block.start;
        let mut reads = self.driver.best.reads.clone();
        reads.drain(start..end);
        let mut counts: Vec<usize> = (0..start).rev().filter(|&index| self.solver.is_size(reads[index].site)).collect();
        counts.dedup_by_key(|index| reads[*index].site);
        counts.retain(|&index| reads[index].value.size() >= rounds);
        for &count in counts.iter().take(COUNT_GUESSES) {
            let mut reads = reads.clone();
            reads[count].value = Choice::Number(reads[count].value.size() - rounds);
            if self.offer(&reads, if rounds == 1 { REPAIRS } else { 0 })? {
                return Ok(true);
            }
        }
        Ok(counts.is_empty() && self.offer(&reads, 0)?)
    }

    fn simplify(&mut self, index: usize) -> Progress {
        match self.driver.best.reads[index].clone() {
            Read { expected: Expected::Number { low, high, .. }, value: Choice::Number(value), .. } => {
                let simplest = i128::from(0.max(low).min(high));
                let gap = i128::from(value) - simplest;
                lower(gap.abs(), |left| self.replace(index, Choice::Number((simplest + left * gap.signum()) as i64)))
            }
            Read { expected: Expected::End, value: Choice::Number(0), .. } => self.replace(index, Choice::Number(1)),
            _ => self.simplify_text(index),
        }
    }

    /// Cuts blocks out of a string, and then turns its letters into its least one.
    fn simplify_text(&mut self, index: usize) -> Progress {
        let text = |this: &Self| match this.driver.best.reads.get(index) {
            Some(Read { value: Choice::Text(text), .. }) if text.is_ascii() => text.clone(),
            _ => String::new(),
        };
        let splice = |this: &mut Self, block: Range<i64>, with: &str| {
            let mut text = text(this);
            text.replace_range(block.start as usize..block.end as usize, with);
            this.replace(index, Choice::Text(text))
        };
        let extent = &|this: &Self| all_of(text(this).len());
        let mut progress =
            Blocks { extent, remove: &|this, block| splice(this, block, ""), patience: PATIENCE }.sweep(self, 0)?;
        let letters = text(self);
        let least = letters.chars().min().unwrap_or('a');
        for (at, _) in (0..).zip(letters.chars()).filter(|&(_, letter)| letter > least).take(MAX_LOWERED_LETTERS) {
            progress |= at < text(self).len() as i64 && splice(self, at..at + 1, &least.to_string())?;
        }
        Ok(progress)
    }

    /// Offers the case with another value for one read. Later strings as long as a lowered count are cut with it.
    fn replace(&mut self, index: usize, value: Choice) -> Progress {
        let mut reads = self.driver.best.reads.clone();
        let Some((read, later)) = reads.get_mut(index..).and_then(<[_]>::split_first_mut) else { return Ok(false) };
        let is_size = self.solver.is_size(read.site);
        let lost = read.value.size().saturating_sub(value.size()).max(0) as usize;
        for later in later.iter_mut().filter(|later| is_size && later.value.size() == read.value.size()) {
            if let Choice::Text(text) = &mut later.value {
                *text = text.chars().skip(lost).collect();
            }
        }
        read.value = value;
        self.offer(&reads, if is_size { REPAIRS } else { 0 })
    }
}

/// The extent of a list of which every item may go.
fn all_of(count: usize) -> Option<(i64, i64)> {
    (count > 0).then_some((count as i64, count as i64))
}
