//! Tests a guess against a validator: drops the properties that it does not demand, and finds its bounds.
//!
//! Each step asks about witnesses: cases of a wider guess that the present one rules out.

use super::layout::{Formula, Term, Var};
use super::property::{CERTAIN, Claim, Property};
use super::values::Kind;
use super::{Guess, Reach};
use crate::Result;
use crate::format::{Draw, Format};

/// The most cases that the validator is asked about, and their most bytes, each and in all.
const MAX_QUESTIONS: usize = 1500;
const MAX_PROBE_BYTES: usize = 24 << 20;
const MAX_TOTAL_BYTES: usize = 200 << 20;
/// How often the bounds are sought, while claims are still being dropped.
const ROUNDS: usize = 3;
/// The cases that show how often a guess is valid, and the rejections that count as a bound where it always is.
const RATED_CASES: u64 = 8;
const FEWEST_TRIES: u64 = 3;
/// The most that a count is taken to be, and the most that is tried of a value that is bounded by a count.
const MAX_SIZE: i64 = 2_000_000;
const MAX_TRIED_INDEX: i64 = 3000;
const MAX_VALUE: i64 = 5_000_000_000_000_000_000;
/// What a count is taken to be at most if the validator allows every size that is tried.
const USUAL_SIZE: i64 = 100_000;

struct Refiner<'a> {
    guess: Guess,
    accepts: &'a mut dyn FnMut(&str) -> Result<bool>,
    questions: usize,
    bytes: usize,
    /// How many cases with a value must be rejected before that value is taken to be the cause.
    tries: u64,
}

impl Guess {
    /// The guess with the bounds and properties that a validator demands, as far as questions can tell. It
    /// still accepts the examples, and the validator may still reject some of its cases.
    pub fn refine(&self, examples: &[&str], accepts: &mut dyn FnMut(&str) -> Result<bool>) -> Result<Self> {
        let mut refiner = Refiner { guess: self.at(Reach::Seen), accepts, questions: 0, bytes: 0, tries: 0 };
        refiner.drop_claims()?;
        refiner.guess.variables.iter_mut().for_each(|variable| variable.set_reach(Reach::Seen));
        let variables = &self.variables;
        let mut order: Vec<Var> = (0..variables.len()).rev().filter(|&var| refiner.has_bounds(var)).collect();
        // Values make room for larger counts, and both for the values that they bound.
        let is_size = |var: Var| variables[var].is_count || variables[var].is_text();
        order.sort_by_key(|&var| if refiner.limits(var).is_empty() { (u8::from(is_size(var)), 0) } else { (2, var) });
        let stated = Vec::from_iter(refiner.guess.variables.iter().map(|variable| variable.is_stated));
        for round in 0..ROUNDS {
            refiner.tries = refiner.tries_needed()?;
            for &var in &order {
                refiner.find_bound(var, 0)?;
                refiner.find_bound(var, 1)?;
                refiner.widen_letters(var)?;
            }
            let claims = refiner.guess.kept().count();
            refiner.drop_claims()?;
            if refiner.guess.kept().count() == claims || round + 1 == ROUNDS || refiner.questions > MAX_QUESTIONS / 2 {
                break;
            }
            // The claims that have gone may have held bounds back.
            refiner.guess.variables.iter_mut().zip(&stated).for_each(|(variable, &own)| variable.is_stated = own);
        }
        refiner.add_sums(examples)?;
        if refiner.can_ask() {
            refiner.guess.variables.iter_mut().for_each(|variable| variable.is_confirmed = true);
        }
        Ok(Some(refiner.guess).filter(|guess| guess.format().is_ok()).unwrap_or_else(|| self.at(Reach::Seen)))
    }
}

fn compile(guess: &Guess) -> Option<Format> {
    guess.compile(MAX_PROBE_BYTES).ok()
}

fn is_stated_bound(claim: &Claim, var: Var) -> bool {
    claim.bits >= CERTAIN && matches!(claim.property, Property::Index(of, _) if of == var)
}

impl Refiner<'_> {
    fn can_ask(&self) -> bool {
        self.questions < MAX_QUESTIONS && self.bytes < MAX_TOTAL_BYTES
    }

    fn ask(&mut self, case: &str) -> Result<bool> {
        (self.questions, self.bytes) = (self.questions + 1, self.bytes + case.len());
        (self.accepts)(case)
    }

    /// The more of the present guess's cases are rejected, the less one rejection says.
    fn tries_needed(&mut self) -> Result<u64> {
        let Some(format) = compile(&self.guess) else { return Ok(FEWEST_TRIES) };
        let mut rejected = 0;
        for index in 1..=RATED_CASES {
            let case = format.generate(&Draw { size: Some(index), ..Draw::new("mixed", 3, index) });
            rejected += u64::from(case.map_or(Ok(true), |case| self.ask(case.as_str()).map(|is_valid| !is_valid))?);
        }
        Ok(FEWEST_TRIES + rejected)
    }

    /// Whether a fair share of the wider guess's cases that `narrow` rules out is valid. `None` if it has none.
    fn allows_wider(&mut self, narrow: Option<Format>, wider: &Guess) -> Result<Option<bool>> {
        let (Some(present), Some(format)) = (narrow, compile(wider)) else { return Ok(Some(false)) };
        let draw = |index| Draw { size: Some(3 + index % 8), ..Draw::new("mixed", 0, index) };
        let cases = (1..=40).map_while(|index| format.generate(&draw(index)).ok());
        let (mut asked, mut valid) = (0, 0);
        for case in cases.filter(|case| present.parse(case.as_str()).is_err()).take(8) {
            if valid == 2 {
                break;
            } else if !self.can_ask() {
                return Ok(Some(false));
            }
            (asked, valid) = (asked + 1, valid + usize::from(self.ask(case.as_str())?));
        }
        Ok((asked > 0).then_some(valid > 0 && valid * 4 >= asked))
    }

    fn drop_claims(&mut self) -> Result<()> {
        let claims = &self.guess.claims;
        let mut order: Vec<usize> =
            (0..claims.len()).filter(|&id| claims[id].is_kept && claims[id].bits < CERTAIN).collect();
        order.sort_by(|&a, &b| claims[a].bits.total_cmp(&claims[b].bits));
        // Claims that imply each other have no witness while they all stand, so those are set aside and tried again.
        let mut set_aside = Vec::new();
        for id in order {
            if !self.test_claim(id)? {
                self.guess.claims[id].is_kept = false;
                set_aside.push(id);
            }
        }
        for id in set_aside.into_iter().rev() {
            self.guess.claims[id].is_kept = true;
            self.test_claim(id)?;
        }
        Ok(())
    }

    /// Drops a claim if the validator does without it. False if no witness could be made.
    fn test_claim(&mut self, id: usize) -> Result<bool> {
        let mut wider = self.guess.clone();
        // A witness needs room past the limit, unless a lower fixed bound is known.
        match wider.claims[id].property {
            Property::Index(var, term) | Property::AtMost(var, term) => {
                let (limit, variable) = (self.guess.interval(term)[1], &mut wider.variables[var]);
                if !variable.is_stated[1] || variable.range[1] == limit {
                    variable.range[1] = variable.range[1].max(limit.saturating_add(1));
                }
            }
            Property::AtLeast(var, term) => {
                let (limit, variable) = (self.guess.interval(term)[0], &mut wider.variables[var]);
                if !variable.is_stated[0] && !variable.is_count {
                    variable.range[0] = variable.range[0].min(limit);
                }
            }
            Property::Equal(_, term) => {
                for var in term.variables().filter(|&var| !self.guess.variables[var].is_stated[1]) {
                    wider.variables[var].range[1] = wider.variables[var].range[1].saturating_add(2);
                }
            }
            _ => {}
        }
        let narrow = compile(&wider);
        wider.claims[id].is_kept = false;
        let is_allowed = self.allows_wider(narrow, &wider)?;
        if is_allowed == Some(true) {
            self.guess = wider;
        }
        Ok(is_allowed.is_some())
    }

    fn has_bounds(&self, var: Var) -> bool {
        let variable = &self.guess.variables[var];
        let is_equal = self.guess.kept().any(|property| matches!(property, Property::Equal(of, _) if *of == var));
        match variable.kind {
            Kind::Counter => variable.position.loops.last().is_some_and(|repeat| repeat.count.term().is_none()),
            Kind::Word(_) | Kind::Joined(_) | Kind::List(_) => false,
            Kind::Text(..) => true,
            _ => !is_equal && !self.guess.is_vertex(var),
        }
    }

    /// The upper bounds that other variables give this one.
    fn limits(&self, var: Var) -> Vec<Term> {
        let limit = |property: &Property| match *property {
            Property::AtMost(of, term) | Property::Index(of, term) | Property::Equal(of, term) if of == var => {
                Some(term)
            }
            _ => None,
        };
        self.guess.kept().filter_map(limit).collect()
    }

    /// Moves a bound outward over the usual ones, and then bisects unless one of them is the true bound.
    fn find_bound(&mut self, var: Var, end: usize) -> Result<()> {
        let (variable, limits) = (&self.guess.variables[var], self.limits(var));
        if variable.is_stated[end] || self.guess.kept().any(|kept| matches!(kept, Property::Equal(of, _) if *of == var))
        {
            return Ok(());
        }
        let is_length = !matches!(variable.kind, Kind::Integer | Kind::Decimal(_));
        // A lower bound is sought as the upper bound of the negated values.
        let sign = if end == 0 { -1 } else { 1 };
        let ceiling = match end {
            0 if is_length => -1,
            0 if variable.is_count => 0,
            1 if is_length || variable.is_count => MAX_SIZE,
            _ => MAX_VALUE,
        };
        let ceiling =
            limits.iter().filter(|_| end == 1).fold(ceiling, |most, &term| most.min(self.guess.interval(term)[1]));
        let follows_size = limits.iter().flat_map(|term| term.variables()).any(|limit| {
            let limit = &self.guess.variables[limit];
            end == 1 && (limit.is_count || !matches!(limit.kind, Kind::Integer | Kind::Decimal(_)))
        });
        let has_formula = end == 1 && !limits.is_empty();
        let top = if follows_size { ceiling.min(MAX_TRIED_INDEX) } else { ceiling };
        let (mut good, mut bad) = (variable.range[end].saturating_mul(sign), None);
        let ladder = |steps: &'static [i64]| {
            (0..=18).flat_map(|power| steps.iter().filter_map(move |step| step.checked_mul(10_i64.pow(power))))
        };
        for rungs in [ladder(&[1]).collect::<Vec<_>>(), ladder(&[2, 3, 5]).collect()] {
            for rung in [-2, -1, 0].into_iter().chain(rungs).map(|rung| rung.min(top)) {
                if rung > good && bad.is_none_or(|bad| rung < bad) {
                    let questions = self.questions;
                    if self.allows(var, end, rung * sign)? {
                        good = rung;
                    } else if self.questions > questions || !has_formula {
                        // Where no case with this value could be made, the validator has said nothing against it.
                        bad = Some(rung);
                    }
                }
            }
        }
        let mut next = good.saturating_add(1);
        while let Some(limit) = bad.filter(|&bad| next < bad) {
            if self.allows(var, end, next * sign)? {
                good = next
            } else {
                bad = Some(next)
            }
            next = good.midpoint(bad.unwrap_or(limit)).max(good + 1);
        }
        let variable = &mut self.guess.variables[var];
        // Long lists are also rejected for what they hold, so only a round number is taken for a second bound.
        if has_formula
            && variable.is_count
            && good % 10 != 0
            && self.guess.claims.iter().any(|claim| is_stated_bound(claim, var))
        {
            bad = None;
        }
        // A validator that allows the most that is tried has left the bound out.
        variable.range[end] = match (bad, ceiling) {
            (None, MAX_VALUE) => variable.ranges[Reach::Wide as usize][end],
            (None, MAX_SIZE) if limits.is_empty() && variable.position.loops.len() > 1 => {
                variable.ranges[Reach::Likely as usize][1]
            }
            (None, MAX_SIZE) if limits.is_empty() => variable.range[1].max(USUAL_SIZE),
            (None, _) => good.max(ceiling) * sign,
            (Some(_), _) => good * sign,
        };
        variable.is_stated[end] = true;
        Ok(())
    }

    /// Whether some valid case gives the variable this value, which is past its lower (0) or upper (1) bound.
    fn allows(&mut self, var: Var, end: usize, value: i64) -> Result<bool> {
        let inward = if end == 0 { 1 } else { -1 };
        let has_parity = |kept: &Property| matches!(*kept, Property::Remainder(of, left) if of == var && value.rem_euclid(2) != left);
        let mut value = if self.guess.kept().any(has_parity) { value - inward } else { value };
        if self.guess.kept().any(|kept| *kept == Property::Prime(var)) {
            value = value.max(2);
            while !primal_check::miller_rabin(value as u64) {
                value += inward;
            }
        }
        let mut base = self.guess.clone();
        base.variables[var].is_stated = [true; 2];
        for Term(formula, plus) in self.limits(var).into_iter().filter(|_| end == 1) {
            if let Formula::Times(1, limit) = formula {
                let [low, high] = &mut base.variables[limit].range;
                *low = value.saturating_sub(plus).clamp(*low, *high.max(&mut low.clone()));
            }
        }
        let mut asked = 0;
        // Distinct values need a window, and a graph's other count may have to grow too.
        for (window, lets_counts_grow) in [(0, false), (8, false), (i64::MAX, false), (0, true)] {
            let mut probe = base.clone();
            for other in
                probe.variables.iter_mut().filter(|other| other.is_count && lets_counts_grow && !other.is_stated[1])
            {
                other.range[1] = other.range[1].max(value.min(MAX_SIZE));
            }
            let inner = self.guess.variables[var].range[1 - end];
            let edge = value.saturating_add(window * inward);
            probe.variables[var].range =
                if end == 0 { [value, edge.min(inner.max(value))] } else { [edge.max(inner.min(value)), value] };
            let Some(format) = compile(&probe) else { continue };
            probe.variables[var].range[end] = value + inward;
            let narrower = compile(&probe).filter(|_| window > 0);
            for index in 1..=3 + self.tries {
                if asked >= self.tries || !self.can_ask() {
                    return Ok(false);
                }
                // Values that are all the same may break some other rule.
                if (window, lets_counts_grow) == (0, false) && asked > self.tries / 2 {
                    break;
                }
                let Ok(case) =
                    format.generate(&Draw { size: Some(1 + (index - 1) % 6), ..Draw::new("mixed", 1, index) })
                else {
                    break;
                };
                if narrower.as_ref().is_none_or(|narrower| narrower.parse(case.as_str()).is_err()) {
                    if self.ask(case.as_str())? {
                        return Ok(true);
                    }
                    asked += if case.as_str().len() > 100_000 { self.tries.div_ceil(2).max(3) } else { 1 };
                }
            }
        }
        Ok(false)
    }

    fn widen_letters(&mut self, var: Var) -> Result<()> {
        for class in ['a'..='z', 'A'..='Z', '1'..='9', '0'..='0'] {
            let mut wider = self.guess.clone();
            if let Kind::Text(letters, _) = &mut wider.variables[var].kind
                && !class.clone().all(|letter| letters.contains(&letter))
                && letters
                    .iter()
                    .any(|letter| class.contains(letter) || letter.is_ascii_digit() && class.start().is_ascii_digit())
            {
                letters.extend(class);
                if self.allows_wider(compile(&self.guess), &wider)? == Some(true) {
                    self.guess = wider;
                }
            }
        }
        Ok(())
    }

    /// Limits the total of a count where three tests that each have its most are invalid.
    fn add_sums(&mut self, examples: &[&str]) -> Result<()> {
        for id in 0..self.guess.claims.len() {
            let Property::Sum(_, var) = self.guess.claims[id].property else { continue };
            let (mut probe, mut limited) = (self.guess.clone(), self.guess.clone());
            let tests = probe.variables[var].position.loops[0];
            let tests = tests.count.term().and_then(|term| term.variables().next()).unwrap_or(tests.counter);
            probe.variables[tests].range = [probe.variables[tests].range[1].min(3); 2];
            probe.variables[var].range[0] = probe.variables[var].range[1];
            limited.claims[id].is_kept = true;
            let fits = |format: Format| examples.iter().all(|example| format.parse(example).is_ok());
            if let Some(case) = compile(&probe).and_then(|format| format.generate(&Draw::new("small", 2, 1)).ok())
                && self.can_ask()
                && !self.ask(case.as_str())?
                && limited.format().is_ok_and(fits)
            {
                self.guess = limited;
            }
        }
        Ok(())
    }
}
