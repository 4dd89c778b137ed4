//! Runs a validator in reverse, so that it writes the cases that it would accept.
//!
//! A reversed validator takes a sequence of choices in place of an input, and brings each within its bounds.
//! Changing choices until its other checks pass then gives new cases, mutants and smaller cases alike. The bounds that
//! it states also give a format. Nothing here proves a case valid: the unchanged validator does that.

mod ctd;
mod native;
mod pattern;
mod shrink;
mod solve;
mod style;
#[cfg(test)]
mod tests;
mod trace;

use std::ffi::OsString;
use std::path::Path;

pub(crate) use ctd::Script;
use native::Native;
use solve::{Sites, Solver, Styles};
use style::{Context, Hints, Style};
use trace::{End, Expected, Reverser, Trace};

use crate::exec::{Language, Toolchain};
use crate::format::ProfileKind;
use crate::infer::guess::{self, Guess, Statement};
use crate::text::read_text;
use crate::{Attempt, Draw, Error, Result, Rng};

const SOURCE_LIMIT: usize = 1 << 20;
/// How many valid cases are sought at the start, which is enough to guess a format from, and with how many runs.
const EXAMPLES: usize = 32;
const LEARNING_RUNS: usize = 4000;
/// The runs for one new case, for one mutant, and for shrinking. They bound the time without reading a clock.
const CASE_RUNS: usize = 250;
const MUTANT_RUNS: usize = 40;
const SHRINKING_RUNS: usize = 5000;
/// How many changes are tried before a fresh start, which is likelier to help after that.
const REPAIR_STEPS: usize = 60;
/// The most reads of a small case, and of any. They end a list whose closing value never comes.
const FEW_READS: usize = 12_000;
const MAX_READS: usize = 3_000_000;

/// Asks the unchanged validator about a case.
type Accepts<'a> = &'a mut dyn FnMut(&str) -> Result<bool>;

/// A validator that writes cases.
pub(crate) struct Reversed {
    reverser: Box<dyn Reverser>,
    hints: Hints,
    sites: Sites,
    /// Valid cases, each with the styles that led to it.
    examples: Vec<(Trace, Styles)>,
}

impl Reversed {
    /// Reverses a validator in testlib, validator.h or checktestdata, and finds some valid cases, starting with
    /// the samples. `accepts` confirms them. `None` if it is of another kind, or no case was found.
    pub fn open(
        path: &Path,
        toolchain: &Toolchain,
        arguments: &[OsString],
        samples: &[&str],
        accepts: Accepts<'_>,
    ) -> Result<Option<Self>> {
        if !Script::is_one(path) && Language::of_file(path) != Some(Language::Cpp) {
            return Ok(None);
        }
        let source = read_text(path, SOURCE_LIMIT).map_err(Error::new)?;
        if Script::is_one(path) {
            return Self::learn(Box::new(Script::open(path)?), &source, samples, accepts);
        }
        let native = Native::build(path, &source, toolchain, arguments)?;
        native.map_or(Ok(None), |native| Self::learn(Box::new(native), &source, samples, accepts))
    }

    fn learn(reverser: Box<dyn Reverser>, code: &str, samples: &[&str], accepts: Accepts<'_>) -> Result<Option<Self>> {
        let mut this = Self { reverser, hints: Hints::of(code), sites: Sites::default(), examples: Vec::new() };
        for sample in samples.iter().filter(|sample| sample.len() < FEW_READS).take(EXAMPLES / 4) {
            let trace = this.reverser.read(sample)?;
            this.examples.extend(trace.is_valid().then_some((trace, Styles::new())));
        }
        let mut rng = Rng::new("reverse", 0, 0);
        let mut runs_left = LEARNING_RUNS;
        let mut repeats = 0;
        for round in 0.. {
            if runs_left == 0 || this.examples.len() >= EXAMPLES || repeats == EXAMPLES {
                break;
            }
            let size = rng.pick(if this.examples.is_empty() { &[2, 3, 4, 5] } else { &[3, 5, 7, 9] });
            let mut solver = Solver { runs_left, ..this.solver(size, &mut rng) };
            solver.runs_left -= 1;
            // Some checks take a long climb, so every fourth round is more patient.
            let steps = if round % 4 == 3 { 4 * REPAIR_STEPS } else { REPAIR_STEPS };
            let start = this.fresh(&mut solver)?;
            if start.end <= End::Stopped {
                solver.find_sizes(&start)?;
            }
            let mut found = solver.repair(start, steps)?;
            if found.is_none() && !this.examples.is_empty() {
                found = this.mutant(&mut solver, None)?;
            }
            runs_left = solver.runs_left;
            let styles = solver.styles;
            this.sites = solver.sites;
            match found {
                Some(trace) if this.examples.iter().any(|known| known.0.text == trace.text) => repeats += 1,
                Some(trace) if accepts(&trace.text)? => this.examples.push((trace, styles)),
                // The real validator disagrees, and asking it is slow.
                Some(_) => runs_left = runs_left.saturating_sub(20),
                None => {}
            }
        }
        Ok((!this.examples.is_empty()).then_some(this))
    }

    fn solver<'a>(&'a self, size: u64, rng: &'a mut Rng) -> Solver<'a> {
        let max_reads = (size.saturating_mul(30).min(MAX_READS as u64) as usize).max(FEW_READS);
        let context = Context { hints: &self.hints, size: size.max(1), rng };
        let reverser = &*self.reverser;
        let sites = self.sites.clone();
        Solver { reverser, sites, styles: Styles::new(), context, is_largest: false, max_reads, runs_left: CASE_RUNS }
    }

    /// A new case, not yet repaired, in the styles of an earlier one with half of them varied.
    fn fresh(&self, solver: &mut Solver<'_>) -> Result<Trace> {
        let rng = &mut *solver.context.rng;
        let example = self.examples.get(rng.index(self.examples.len().max(1)));
        solver.styles = example.map(|(_, styles)| styles.clone()).unwrap_or_default();
        for (&site, expected) in &solver.sites.expected {
            let style = solver.styles.entry(site).or_insert(Style::PLAIN);
            // A number that may yet turn out to be a count stays small.
            let is_known =
                solver.sites.is_size.contains_key(&site) || !matches!(expected, Expected::Number { digits: 0, .. });
            if is_known && rng.one_in(2) {
                *style = style.varied(rng);
            }
        }
        let mut trace = solver.fill()?;
        // Until a valid case is known, a list that never ends may need another closing value.
        for _ in 0..4 {
            if self.examples.is_empty() && trace.end == End::TooManyReads {
                let filler = solver.context.rng.below(64);
                for &site in solver.sites.expected.keys() {
                    solver.styles.entry(site).or_insert(Style::PLAIN).filler = filler;
                }
                trace = solver.fill()?;
            }
        }
        Ok(trace)
    }

    /// A valid case near this one, or near one of the examples.
    fn mutant(&self, solver: &mut Solver<'_>, of: Option<&Trace>) -> Result<Option<Trace>> {
        let (example, styles) = &self.examples[solver.context.rng.index(self.examples.len())];
        let mut trace = of.unwrap_or(example).clone();
        solver.styles.clone_from(styles);
        solver.max_reads = solver.max_reads.max(2 * trace.reads.len());
        let original = trace.text.clone();
        if trace.reads.is_empty() {
            return Ok(None);
        }
        // Up to eight changes are stacked, with an even chance to stop after each.
        for _ in 0..8 {
            let mut reads = trace.reads.clone();
            let index = solver.context.rng.index(reads.len());
            solver.change_one(&trace, &mut reads, index, "");
            let changed = solver.run(trace::choices(&reads))?;
            trace = solver.repair(changed, REPAIR_STEPS / 6)?.filter(|trace| !trace.reads.is_empty()).unwrap_or(trace);
            if solver.runs_left == 0 || (trace.text != original && solver.context.rng.one_in(2)) {
                break;
            }
        }
        Ok((trace.text != original).then_some(trace))
    }

    /// The valid cases that were found at the start.
    pub fn examples(&self) -> impl Iterator<Item = &str> {
        self.examples.iter().map(|example| example.0.text.as_str())
    }

    /// A case of about the draw's size, or as near to it as was found.
    pub fn generate(&self, draw: &Draw<'_>, rng: &mut Rng) -> Result<String> {
        let profile = ProfileKind::of(draw);
        let size = match profile {
            Some(ProfileKind::Small) => draw.size.unwrap_or(5).min(5),
            Some(ProfileKind::Max) => draw.size.unwrap_or(MAX_READS as u64),
            _ => draw.size.unwrap_or_else(|| rng.pick(&[3, 5, 8, 8, 12, 20, 50, 100])),
        };
        let mut solver = Solver { is_largest: profile == Some(ProfileKind::Max), ..self.solver(size, rng) };
        while solver.runs_left > MUTANT_RUNS {
            let size = solver.context.size;
            let start = self.fresh(&mut solver)?;
            // Each step on a large case is costly, and few of them repair one.
            if let Some(trace) = solver.repair(start, if size > 1000 { 6 } else { REPAIR_STEPS })? {
                return Ok(trace.text);
            }
            solver.context.size = if size > 100 { size / 8 } else { (size / 2).max(3) };
            solver.runs_left = solver.runs_left.saturating_sub(1);
        }
        solver.runs_left = MUTANT_RUNS;
        let mutant = self.mutant(&mut solver, None)?;
        Ok(mutant.map_or_else(|| self.examples[rng.index(self.examples.len())].0.text.clone(), |trace| trace.text))
    }

    /// A case that differs a little from this one.
    pub fn mutate(&self, case: &str, rng: &mut Rng) -> Result<Option<String>> {
        let trace = self.reverser.read(case)?;
        let mut solver = Solver { runs_left: MUTANT_RUNS, ..self.solver(8, rng) };
        Ok(self.mutant(&mut solver, Some(&trace))?.filter(Trace::is_valid).map(|trace| trace.text))
    }

    /// Offers ever simpler cases to `attempt`, each once.
    pub fn shrink(&self, case: &str, attempt: &mut dyn FnMut(&str) -> Attempt) -> Result<()> {
        let best = self.reverser.read(case)?;
        let mut rng = Rng::new("shrink", 0, 0);
        let max_reads = best.reads.len() + 100;
        let styles = self.examples[self.examples.len() - 1].1.clone();
        let solver = Solver { runs_left: SHRINKING_RUNS, max_reads, styles, ..self.solver(3, &mut rng) };
        shrink::shrink(solver, best, &mut |case| attempt(case.as_str()))
    }

    /// The format of the examples, with the names and bounds that the validator stated.
    pub fn guess(&self, samples: &[&str]) -> Option<Guess> {
        let statements = self.examples.iter().flat_map(|(trace, _)| {
            trace.reads.iter().filter_map(|read| {
                let (range, digits) = match &read.expected {
                    &Expected::Number { low, high, digits } => ([low, high], Some(digits)),
                    Expected::Text(pattern) if !pattern.is_open => (pattern.lengths(), None),
                    _ => return None,
                };
                let token = trace.text.get(read.bytes.clone())?;
                Some(Statement { token, name: trace.names.get(&read.site)?, range, digits })
            })
        });
        let others = samples.iter().copied().filter(|&sample| !self.examples().any(|example| example == sample));
        guess::guess_with(&self.examples().chain(others).collect::<Vec<_>>(), &statements.collect::<Vec<_>>())
    }
}
