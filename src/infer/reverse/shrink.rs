//! Shrinks a case by wishing for fewer and smaller values, which the validator brings back within its bounds.

use rustc_hash::FxHashSet;

use super::solve::Solver;
use super::trace::{self, Demand, Read, Trace, Wish};
use crate::{Attempt, Result};

/// How many steps may go to mending a simpler case that fails a check.
const REPAIRS: usize = 6;

pub(super) struct Shrinker<'a, 's> {
    pub solver: Solver<'s>,
    pub best: Trace,
    pub attempt: &'a mut dyn FnMut(&str) -> Attempt,
    pub tried: FxHashSet<u128>,
}

fn complexity(trace: &Trace) -> impl Ord + use<'_> {
    let total: u128 = trace.reads.iter().map(|read| u128::from(read.value.size().unsigned_abs())).sum();
    (trace.reads.len(), trace.text.len(), total, &trace.text)
}

/// A count, its half, its quarter and so on.
fn halves(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(count), |&size| Some(size / 2)).take_while(|&size| size > 0)
}

impl Shrinker<'_, '_> {
    pub fn run(mut self) -> Result<()> {
        loop {
            let before = self.best.text.clone();
            self.cut_rounds()?;
            self.simplify_values()?;
            if self.best.text == before || self.solver.runs_left == 0 {
                return Ok(());
            }
        }
    }

    fn offer(&mut self, reads: &[Read], repairs: usize) -> Result<bool> {
        if self.solver.runs_left == 0 {
            return Ok(false);
        }
        let trace = self.solver.run(trace::wishes(reads))?;
        let Some(trace) = self.solver.repair(trace, repairs)? else { return Ok(false) };
        if complexity(&trace) >= complexity(&self.best)
            || !self.tried.insert(crate::text::digest(trace.text.as_bytes()))
        {
            return Ok(false);
        }
        match (self.attempt)(&trace.text) {
            Attempt::StillFails => {
                self.best = trace;
                return Ok(true);
            }
            Attempt::Stop => self.solver.runs_left = 0,
            Attempt::Passes => {}
        }
        Ok(false)
    }

    /// Takes out runs of a site's rounds with all that is read in them, and lowers each count that may state them.
    fn cut_rounds(&mut self) -> Result<()> {
        for site in self.best.sites().into_keys() {
            let positions = |best: &Trace| best.sites().remove(&site).unwrap_or_default();
            for size in halves(positions(&self.best).len().saturating_sub(1)) {
                let mut start = 0;
                while let (rounds, true) = (positions(&self.best), self.solver.runs_left > 0)
                    && start + size < rounds.len()
                {
                    start += if self.cut(rounds[start], rounds[start + size], size)? { 0 } else { size };
                }
            }
        }
        Ok(())
    }

    fn cut(&mut self, start: usize, end: usize, rounds: usize) -> Result<bool> {
        let mut reads = self.best.reads.clone();
        reads.drain(start..end);
        let mut counts: Vec<usize> = (0..start).rev().filter(|&index| self.solver.is_size(reads[index].site)).collect();
        counts.dedup_by_key(|index| reads[*index].site);
        counts.retain(|&index| reads[index].value.size() >= rounds as i64);
        for &count in counts.iter().take(3) {
            let mut reads = reads.clone();
            reads[count].value = Wish::Number(reads[count].value.size() - rounds as i64);
            if self.offer(&reads, if rounds == 1 { REPAIRS } else { 0 })? {
                return Ok(true);
            }
        }
        Ok(counts.is_empty() && self.offer(&reads, 0)?)
    }

    fn simplify_values(&mut self) -> Result<()> {
        let mut index = 0;
        while let Some(read) = self.best.reads.get(index).cloned().filter(|_| self.solver.runs_left > 0) {
            let mut has_changed = false;
            for value in simpler(&read) {
                let mut reads = self.best.reads.clone();
                // Strings whose length a lower count states are cut with it.
                let lost = read.value.size() - value.size();
                for later in reads[index + 1..]
                    .iter_mut()
                    .filter(|later| self.solver.is_size(read.site) && later.value.size() == read.value.size())
                {
                    if let Wish::Text(text) = &mut later.value {
                        *text = text.chars().skip(lost.max(0) as usize).collect();
                    }
                }
                reads[index].value = value;
                has_changed = self.offer(&reads, if self.solver.is_size(read.site) { REPAIRS } else { 0 })?;
                if has_changed {
                    break;
                }
            }
            index += usize::from(!has_changed);
        }
        Ok(())
    }
}

/// Values to try in place of a read's, the boldest first.
fn simpler(read: &Read) -> Vec<Wish> {
    match (&read.demand, &read.value) {
        (&Demand::Number { low, high, .. }, &Wish::Number(value)) => {
            let gap = value.saturating_sub(0.max(low).min(high));
            let steps = halves(gap.unsigned_abs() as usize)
                .map(|step| step as i64)
                .chain([2].into_iter().filter(|_| gap.abs() > 2));
            steps.map(|step| Wish::Number(value - step * gap.signum())).collect()
        }
        (Demand::End, Wish::Number(0)) => vec![Wish::Number(1)],
        (_, Wish::Text(text)) if text.is_ascii() => {
            let pieces = halves(text.len() / 2)
                .flat_map(|size| (0..=text.len() - size).step_by(size).take(16).map(move |at| at..at + size));
            let cuts = pieces.map(|piece| [&text[..piece.start], &text[piece.end..]].concat());
            let least = text.chars().min().unwrap_or('a');
            let plain = text
                .char_indices()
                .filter(|letter| letter.1 > least)
                .take(64)
                .map(|(at, _)| format!("{}{least}{}", &text[..at], &text[at + 1..]));
            cuts.chain(plain).map(Wish::Text).collect()
        }
        _ => Vec::new(),
    }
}
