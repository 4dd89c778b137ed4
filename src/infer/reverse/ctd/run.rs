//! Runs a checktestdata script. To write a case, it writes each value just before the script reads it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::limits::{Meter, Step, Stop};
use super::numeral::{Numeral, Spelling};
use super::parse::{Action, Binary, Command, Expr, Float, Loop, Variable};
use super::posix;
use super::value::{Operator, Rounding, Value};
use super::variables::Variables;
use crate::infer::reverse::pattern::Pattern;
use crate::infer::reverse::trace::{Budget, Choice, Choices, End, Expected, Failure, Read, Site, Trace};
use crate::text::excerpt;

/// A case is written thousands of times, so each run gets few steps: this many for each read that it may make.
const WRITING_STEPS_PER_READ: u64 = 200;
/// A longer case is given up, as one with too many reads is.
const MAX_WRITTEN_BYTES: usize = 64 << 20;
/// What a compiled pattern is taken to cost for each byte of its source, in steps and in bytes of memory.
const PATTERN_COST: u64 = 256;

struct Writer<'a> {
    choices: &'a Choices,
    /// How many of each site's choices are used.
    used: FxHashMap<Site, usize>,
    budget: Budget,
}

pub(super) struct Machine<'a> {
    case: &'a [u8],
    /// The offset in the case.
    pub place: usize,
    /// The offset of the current command in the script.
    pub at: usize,
    /// How many `WHILE` loops have begun and not ended.
    pub open_while_loops: usize,
    writer: Option<Writer<'a>>,
    /// When writing, the letter that a `MATCH` said would come next.
    promised: Option<u8>,
    is_traced: bool,
    trace: Trace,
    variables: Variables,
    patterns: FxHashMap<Arc<[u8]>, Arc<Pattern>>,
    meter: Meter,
}

impl<'a> Machine<'a> {
    pub fn reading(case: &'a [u8], is_traced: bool) -> Self {
        Self {
            case,
            place: 0,
            at: 0,
            open_while_loops: 0,
            writer: None,
            promised: None,
            is_traced,
            trace: Trace::new(End::Finished),
            variables: Variables::default(),
            patterns: FxHashMap::default(),
            meter: Meter::default(),
        }
    }

    pub fn writing(choices: &'a Choices, budget: Budget) -> Self {
        Self {
            writer: Some(Writer { choices, used: FxHashMap::default(), budget }),
            meter: Meter::allowing(WRITING_STEPS_PER_READ * budget.reads as u64),
            ..Self::reading(b"", true)
        }
    }

    pub fn into_trace(self) -> Trace {
        self.trace
    }

    pub fn run(&mut self, commands: &[Command]) -> Step {
        self.block(commands)?;
        self.command(&Command { at: self.at, action: Action::Eof })
    }

    fn rest(&self) -> &[u8] {
        let text = if self.writer.is_some() { self.trace.text.as_bytes() } else { self.case };
        &text[self.place..]
    }

    /// A failed check ends a reading. Writing goes on, to show the others.
    fn check(&mut self, holds: bool, why: impl FnOnce(&Self) -> String) -> Step {
        if holds {
            return Ok(());
        }
        let message = why(self);
        self.trace.failures.push(Failure { reads: self.trace.reads.len(), message: message.clone() });
        let goes_on = self.writer.as_ref().is_some_and(|writer| self.trace.failures.len() < writer.budget.failures);
        if goes_on { Ok(()) } else { Err(Stop::Mismatch(message)) }
    }

    fn found(&self, wanted: &str) -> String {
        let next = self.rest().split_inclusive(u8::is_ascii_whitespace).next();
        let next = next.map(|word| if word.len() > 1 { word.trim_ascii_end() } else { word });
        format!("expected {wanted} but found {}", next.map_or("the end".to_owned(), quoted))
    }

    /// When writing, the current command's next choice, or `None` if it has none at all.
    fn choice(&mut self) -> Step<Option<&'a Choice>> {
        let Some(writer) = &mut self.writer else { return Ok(None) };
        if self.trace.reads.len() >= writer.budget.reads {
            return Err(Stop::TooManyReads);
        }
        let site = self.at as Site;
        let used = writer.used.entry(site).and_modify(|used| *used += 1).or_default();
        Ok(writer.choices.get(&site).and_then(|choices| choices.get(*used).or(choices.last())))
    }

    fn write(&mut self, text: &str) -> Step {
        if self.trace.text.len() + text.len() > MAX_WRITTEN_BYTES {
            return Err(Stop::TooManyReads);
        }
        self.trace.text += text;
        Ok(())
    }

    fn advance(&mut self, length: usize) {
        self.place += length;
        if length > 0 {
            self.promised = None;
        }
        if self.writer.is_none() {
            self.meter.earn(length);
        }
    }

    /// Adds the next `length` bytes to the trace, as one read.
    fn record(&mut self, length: usize, variable: Option<&Variable>, expected: Expected, value: Choice) -> Step {
        let site = self.at as Site;
        let name = || variable.map(|variable| variable.name.clone()).unwrap_or_default();
        self.trace.names.entry(site).or_insert_with(name);
        self.trace.reads.push(Read { site, expected, value, bytes: self.place..self.place + length });
        // A writer's reads have a budget of their own.
        if self.writer.is_none() { self.meter.allocate(size_of::<Read>() as u64) } else { Ok(()) }
    }

    fn block(&mut self, commands: &[Command]) -> Step {
        commands.iter().try_for_each(|command| self.command(command))
    }

    fn command(&mut self, command: &Command) -> Step {
        self.at = command.at;
        self.meter.spend(1)?;
        match &command.action {
            Action::Text(text) => self.text(text),
            Action::Eof => self.check(self.rest().is_empty(), |this| this.found("the end")),
            Action::Int(bounds, variable) => self.number(bounds, Spelling::Integer, variable.as_ref()),
            Action::Float(float) => self.float(float),
            Action::Regex(source, variable) => self.regex(source, variable.as_ref()),
            Action::Assert(test) => {
                let holds = self.evaluate(test)?.truth()?;
                self.check(holds, |_| "an ASSERT fails".to_owned())
            }
            Action::Set(assignments) => assignments.iter().try_for_each(|(variable, value)| {
                let value = self.evaluate(value)?;
                self.set(Some(variable), value)
            }),
            Action::Unset(names) => {
                for name in names {
                    self.variables.unset(name, &mut self.meter);
                }
                self.meter.spend(names.len() as u64)
            }
            Action::If(test, then, otherwise) => {
                let holds = self.evaluate(test)?.truth()?;
                self.block(if holds { then } else { otherwise })
            }
            Action::Loop(repeat) => self.repeat(repeat, command.at),
        }
    }

    fn text(&mut self, text: &Expr) -> Step {
        let text = self.evaluate(text)?.into_text()?;
        if self.writer.is_some() {
            self.write(&String::from_utf8_lossy(&text))?;
        }
        self.check(self.rest().starts_with(&text), |this| this.found(&quoted(&text)))?;
        self.advance(text.len().min(self.rest().len()));
        Ok(())
    }

    /// All that the next round of a loop can depend on.
    fn state(&self) -> (usize, u64, usize) {
        let choices = if self.writer.is_some() { self.trace.reads.len() } else { 0 };
        (self.place, self.variables.changes, choices)
    }

    fn repeat(&mut self, Loop { counter, is_while, limit, separator, body }: &Loop, at: usize) -> Step {
        let count = if *is_while { i64::MAX } else { self.evaluate(limit)?.clamped()? };
        if !is_while && u32::try_from(count).is_err() {
            return Err(Stop::Fault(format!("a count must fit in 32 unsigned bits, and this is {count}")));
        }
        self.open_while_loops += usize::from(*is_while);
        for round in 0.. {
            let before = self.state();
            self.at = at;
            self.meter.spend(1)?;
            self.set(counter.as_ref(), Value::Small(round))?;
            if round >= count || (*is_while && !self.evaluate(limit)?.truth()?) {
                break;
            }
            if let Some(separator) = separator
                && round > 0
            {
                self.command(separator)?;
            }
            self.block(body)?;
            // The first round has no separator, and so may differ from the rest.
            if round > 0 && self.state() == before {
                if !is_while {
                    break;
                }
                self.at = at;
                return Err(Stop::OverLimit("this loop runs on without reading; end it".to_owned()));
            }
        }
        self.open_while_loops -= usize::from(*is_while);
        Ok(())
    }

    fn float(&mut self, Float { bounds, decimals, variable, notation }: &Float) -> Step {
        let decimals = match decimals {
            Some([fewest, most]) => Some([self.evaluate(fewest)?.clamped()?, self.evaluate(most)?.clamped()?]),
            None => None,
        };
        if decimals.is_some_and(|[fewest, most]| fewest < 0 || fewest > most) {
            return Err("the numbers of decimals must be a range from 0 up".into());
        }
        self.number(bounds, Spelling::Float { decimals, notation: *notation }, variable.as_ref())
    }

    fn number(&mut self, [low, high]: &[Expr; 2], spelling: Spelling, variable: Option<&Variable>) -> Step {
        let (low, high) = (self.evaluate(low)?, self.evaluate(high)?);
        if matches!(spelling, Spelling::Integer) && !(low.is_integer() && high.is_integer()) {
            return Err("the bounds of INT must be whole numbers: write 10^9, as 1e9 is a float".into());
        }
        let digits = spelling.written_decimals();
        let mut range = None;
        if self.is_traced {
            let least = low.in_units(digits, Rounding::Up, &mut self.meter)?;
            let most = high.in_units(digits, Rounding::Down, &mut self.meter)?;
            range = Some((least, most));
            if self.writer.is_some() {
                self.write_number(least, most, spelling)?;
            }
        }
        let text = if self.writer.is_some() { self.trace.text.as_bytes() } else { self.case };
        let Some(numeral) = Numeral::scan(&text[self.place..], spelling.parts()) else {
            return Err(Stop::Mismatch(self.found("a number")));
        };
        let mismatch = |this: &Self| {
            this.found(&format!("a number from {} to {}, in its usual form,", low.describe(), high.describe()))
        };
        let length = numeral.length;
        let is_allowed = spelling.allows(&numeral);
        let is_far_out = numeral.exceeds_bits(low.magnitude_bits().max(high.magnitude_bits()));
        if self.writer.is_none() && (is_far_out || !is_allowed) {
            return self.check(false, mismatch);
        }
        if self.writer.is_none() {
            // Working out a long number is part of reading it.
            self.meter.earn(length);
        }
        let mut value = numeral.value(&mut self.meter)?;
        let is_within = low.compare(&value, &mut self.meter)?.is_le() && value.compare(&high, &mut self.meter)?.is_le();
        self.check(is_allowed && is_within, mismatch)?;
        if let Some((low, high)) = range {
            let units = value.in_units(digits, Rounding::Down, &mut self.meter)?;
            self.record(length, variable, Expected::Number { low, high, digits }, Choice::Number(units))?;
        }
        self.place += length;
        self.promised = None;
        if matches!(spelling, Spelling::Float { .. }) && variable.is_some() {
            value = value.into_float()?;
        }
        self.set(variable, value)
    }

    /// The bounds are in units of the last decimal that is written.
    fn write_number(&mut self, least: i64, most: i64, spelling: Spelling) -> Step {
        let choice = self.choice()?.map_or(0.max(least).min(most), Choice::size);
        let count = (i128::from(most) - i128::from(least) + 1).max(1);
        let value = i128::from(least) + (i128::from(choice) - i128::from(least)).rem_euclid(count);
        let decimals = spelling.written_decimals() as usize;
        let mut text = format!("{:01$}", value.abs(), decimals + 1);
        if decimals > 0 {
            text.insert(text.len() - decimals, '.');
        }
        let sign = if value < 0 { "-" } else { "" };
        let exponent = if spelling.is_scientific() { "e0" } else { "" };
        self.write(&format!("{sign}{text}{exponent}"))
    }

    fn pattern(&mut self, source: &Arc<[u8]>) -> Step<Arc<Pattern>> {
        self.meter.spend(source.len() as u64)?;
        if let Some(pattern) = self.patterns.get(source) {
            return Ok(Arc::clone(pattern));
        }
        let cost = PATTERN_COST * (source.len() as u64 + 1);
        self.meter.spend(cost)?;
        self.meter.allocate(cost)?;
        let pattern = posix::pattern(source).map_err(|why| Stop::Fault(format!("this REGEX is wrong: {why}")))?;
        Ok(Arc::clone(self.patterns.entry(Arc::clone(source)).or_insert(Arc::new(pattern))))
    }

    fn regex(&mut self, source: &Expr, variable: Option<&Variable>) -> Step {
        let source = self.evaluate(source)?.into_text()?;
        let pattern = self.pattern(&source)?;
        if let Some(Choice::Text(text)) = self.choice()? {
            self.write(text)?;
        }
        let longest = pattern.longest(self.rest()).map_err(|why| Stop::Fault(format!("this REGEX is wrong: {why}")))?;
        let length = if self.writer.is_some() { self.rest().len() } else { longest.unwrap_or(0) };
        let text: Arc<[u8]> = self.rest()[..length].into();
        if self.writer.is_none() {
            self.check(longest.is_some(), |this| this.found(&format!("a match of {}", quoted(&source))))?;
        }
        let keeps_promise = self.promised.is_none_or(|letter| text.first() == Some(&letter));
        if self.is_traced {
            let value = Choice::Text(String::from_utf8_lossy(&text).into_owned());
            self.record(length, variable, Expected::Text(pattern), value)?;
        }
        self.advance(length);
        self.check(longest == Some(length) && keeps_promise, |_| String::new())?;
        self.set(variable, Value::Text(text))
    }

    fn indices(&mut self, variable: &Variable) -> Step<Vec<Value>> {
        let evaluate = |index| {
            let index = self.evaluate(index)?;
            self.meter.spend(index.scan_steps())?;
            if index.is_integer() { Ok(index) } else { Err("an index must be a whole number".into()) }
        };
        variable.indices.iter().map(evaluate).collect()
    }

    fn set(&mut self, variable: Option<&Variable>, value: Value) -> Step {
        let Some(variable) = variable else { return Ok(()) };
        let indices = self.indices(variable)?;
        self.variables.set(&variable.name, indices, value, &mut self.meter)
    }

    fn get(&mut self, variable: &Variable) -> Step<Value> {
        let indices = self.indices(variable)?;
        self.variables.get(&variable.name, &indices).cloned().ok_or_else(|| {
            let listed = Vec::from_iter(indices.iter().map(Value::describe)).join(", ");
            let brackets = if indices.is_empty() { listed } else { format!("[{listed}]") };
            Stop::Fault(format!("{}{brackets} has no value", variable.name))
        })
    }

    /// Answers a question about what comes next, of which the answer `ending` ends a list. When writing, a choice decides.
    fn look_ahead(&mut self, answer: bool, ending: bool) -> Step<bool> {
        let ends = if self.writer.is_some() {
            self.choice()?.is_none_or(|choice| choice.size() != 0)
        } else {
            answer == ending
        };
        if self.is_traced {
            self.record(0, None, Expected::End, Choice::Number(ends.into()))?;
        }
        Ok(ends == ending)
    }

    fn is_next(&mut self, letters: &[u8]) -> Step<bool> {
        self.meter.spend(letters.len() as u64 / 32)?;
        let holds = match self.promised {
            Some(letter) => letters.contains(&letter),
            None => {
                self.look_ahead(self.rest().first().is_some_and(|next| letters.contains(next)), letters == b"\n")?
            }
        };
        if let (true, [letter], Some(_)) = (holds, letters, &self.writer) {
            self.promised = Some(*letter);
        }
        Ok(holds)
    }

    fn evaluate(&mut self, expr: &Expr) -> Step<Value> {
        self.meter.spend(1)?;
        Ok(match expr {
            Expr::Constant(value) => value.clone(),
            Expr::Variable(variable) => self.get(variable)?,
            Expr::Negate(inner) => {
                Value::Small(0).apply(Operator::Subtract, &self.evaluate(inner)?, &mut self.meter)?
            }
            Expr::Not(inner) => Value::Truth(!self.evaluate(inner)?.truth()?),
            Expr::Binary(operator, operands) => {
                let left = self.evaluate(&operands[0])?;
                let right = &operands[1];
                match operator {
                    Binary::And => Value::Truth(left.truth()? && self.evaluate(right)?.truth()?),
                    Binary::Or => Value::Truth(left.truth()? || self.evaluate(right)?.truth()?),
                    Binary::Compare(holds) => {
                        Value::Truth(holds(left.compare(&self.evaluate(right)?, &mut self.meter)?))
                    }
                    Binary::Arithmetic(operator) => left.apply(*operator, &self.evaluate(right)?, &mut self.meter)?,
                }
            }
            Expr::Length(inner) => Value::Small(self.evaluate(inner)?.into_text()?.len() as i64),
            Expr::IsEof => Value::Truth(self.look_ahead(self.rest().is_empty(), true)?),
            Expr::Match(letters) => {
                let letters = self.evaluate(letters)?.into_text()?;
                Value::Truth(self.is_next(&letters)?)
            }
            Expr::Unique(names) => Value::Truth(self.variables.are_unique(names, &mut self.meter)?),
            Expr::InArray(value, name) => {
                let value = self.evaluate(value)?;
                self.meter.spend(value.scan_steps())?;
                Value::Truth(self.variables.contains(name, &value))
            }
        })
    }
}

fn quoted(text: &[u8]) -> String {
    match text {
        b" " => "a space".to_owned(),
        b"\n" => "a line break".to_owned(),
        _ => format!("\"{}\"", excerpt(text)),
    }
}
