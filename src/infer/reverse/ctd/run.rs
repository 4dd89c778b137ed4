//! Runs a checktestdata script. To write a case, it writes each value just before the script reads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_rational::BigRational;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::pattern::Pattern;
use super::super::trace::{Budget, Demand, End, Failure, Read, Site, Trace, Wish, Wishes};
use super::parse::{Action, Command, Expr, Loop, Variable};
use super::value::Value;
use crate::text::excerpt;

/// How many commands may run without reading, and how many more for each byte of the case.
const STEPS: usize = 5_000_000;
const STEPS_A_BYTE: usize = 200;

pub(super) enum Stop {
    /// The case is invalid.
    Mismatch(String),
    /// The script is wrong.
    Fault(String),
    Spent,
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Fault(message)
    }
}

type Step<T = ()> = Result<T, Stop>;

/// A variable's values by their indices, and how often each value occurs.
#[derive(Default)]
struct Array {
    values: BTreeMap<Vec<i64>, Value>,
    counts: Option<FxHashMap<Value, usize>>,
}

pub(super) struct Machine<'a> {
    case: &'a [u8],
    /// The place in the case, and that of the current command in the script.
    pub place: usize,
    pub at: usize,
    /// When writing, the wishes with how many of each site's are used, and what may yet be spent.
    writer: Option<(&'a Wishes, FxHashMap<Site, usize>, Budget)>,
    /// When writing, the letter that a `MATCH` promised.
    promised: Option<u8>,
    is_traced: bool,
    pub trace: Trace,
    variables: FxHashMap<String, Array>,
    patterns: FxHashMap<Vec<u8>, Arc<Pattern>>,
    steps: usize,
}

impl<'a> Machine<'a> {
    pub fn reading(case: &'a [u8], is_traced: bool) -> Self {
        let (variables, patterns, trace) = (FxHashMap::default(), FxHashMap::default(), Trace::new(End::Finished));
        let steps = STEPS + STEPS_A_BYTE * case.len();
        Self { case, place: 0, at: 0, writer: None, promised: None, is_traced, trace, variables, patterns, steps }
    }

    pub fn writing(wishes: &'a Wishes, budget: Budget) -> Self {
        let writer = Some((wishes, FxHashMap::default(), budget));
        Self { writer, steps: 30 * budget.reads, ..Self::reading(b"", true) }
    }

    pub fn run(&mut self, commands: &[Command]) -> Step {
        self.block(commands)?;
        self.command(&Command { at: self.at, action: Action::Eof })
    }

    fn rest(&self) -> &[u8] {
        &(if self.writer.is_some() { self.trace.text.as_bytes() } else { self.case })[self.place..]
    }

    /// A failed check ends a reading. Writing goes on, to show the others.
    fn check(&mut self, holds: bool, why: impl FnOnce(&Self) -> String) -> Step {
        if holds {
            return Ok(());
        }
        let message = why(self);
        self.trace.failures.push(Failure { reads: self.trace.reads.len(), message: message.clone() });
        let goes_on = self.writer.as_ref().is_some_and(|writer| self.trace.failures.len() < writer.2.failures);
        if goes_on { Ok(()) } else { Err(Stop::Mismatch(message)) }
    }

    fn found(&self, wanted: &str) -> String {
        let next = self.rest().split_inclusive(u8::is_ascii_whitespace).next();
        let next = next.map(|word| if word.len() > 1 { word.trim_ascii_end() } else { word });
        format!("expected {wanted} but found {}", next.map_or("the end".to_owned(), quoted))
    }

    /// When writing, the current command's next wish, or `None` if it has none at all.
    fn wish(&mut self) -> Step<Option<&'a Wish>> {
        let Some((wishes, used, budget)) = &mut self.writer else { return Ok(None) };
        if self.trace.reads.len() >= budget.reads {
            return Err(Stop::Spent);
        }
        let (site, wishes) = (self.at as Site, *wishes);
        let used = used.entry(site).and_modify(|used| *used += 1).or_default();
        Ok(wishes.get(&site).and_then(|wishes| wishes.get(*used).or(wishes.last())))
    }

    /// Passes what was just read, and notes it.
    fn take(&mut self, length: usize, name: Option<&Variable>, read: impl FnOnce() -> Step<(Demand, Wish)>) -> Step {
        if self.is_traced {
            let (site, (demand, value)) = (self.at as Site, read()?);
            self.trace
                .names
                .entry(site)
                .or_insert_with(|| name.map(|variable| variable.name.clone()).unwrap_or_default());
            self.trace.reads.push(Read { site, demand, value, bytes: self.place..self.place + length });
        }
        self.place += length;
        self.promised = self.promised.filter(|_| length == 0);
        Ok(())
    }

    fn block(&mut self, commands: &[Command]) -> Step {
        commands.iter().try_for_each(|command| self.command(command))
    }

    fn command(&mut self, command: &Command) -> Step {
        self.at = command.at;
        self.steps = self.steps.checked_sub(1).ok_or(Stop::Spent)?;
        match &command.action {
            Action::Text(text) => {
                let text = self.evaluate(text)?.into_text()?;
                self.write(&String::from_utf8_lossy(&text));
                self.check(self.rest().starts_with(&text), |this| this.found(&quoted(&text)))?;
                (self.place, self.promised) = (self.place + text.len().min(self.rest().len()), None);
                Ok(())
            }
            Action::Eof => self.check(self.rest().is_empty(), |this| this.found("the end")),
            Action::Int(bounds, name) => self.number(bounds, None, name.as_ref()),
            Action::Float(bounds, digits, name, exponent) => {
                let digits = digits.as_ref().map(|digits| {
                    Ok::<_, Stop>([self.evaluate(&digits[0])?.whole()?, self.evaluate(&digits[1])?.whole()?])
                });
                self.number(bounds, Some((digits.transpose()?, *exponent)), name.as_ref())
            }
            Action::Regex(source, name) => self.regex(source, name.as_ref()),
            Action::Assert(test) => {
                let holds = self.evaluate(test)?.truth()?;
                self.check(holds, |_| "an ASSERT fails".to_owned())
            }
            Action::Set(pairs) => pairs
                .iter()
                .try_for_each(|(name, value)| self.evaluate(value).and_then(|value| self.set(Some(name), value))),
            Action::Unset(names) => {
                names.iter().for_each(|name| drop(self.variables.remove(name)));
                Ok(())
            }
            Action::If(test, then, otherwise) => {
                let holds = self.evaluate(test)?.truth()?;
                self.block(if holds { then } else { otherwise })
            }
            Action::Loop(repeat) => self.repeat(repeat, command.at),
        }
    }

    fn repeat(&mut self, Loop { counter, is_while, limit, separator, body }: &Loop, at: usize) -> Step {
        let count = if *is_while { i64::MAX } else { self.evaluate(limit)?.whole()? };
        if !is_while && u32::try_from(count).is_err() {
            return Err(Stop::Fault(format!("a count must fit in 32 unsigned bits, and this is {count}")));
        }
        for round in 0.. {
            (self.at, self.steps) = (at, self.steps.checked_sub(1).ok_or(Stop::Spent)?);
            self.set(counter.as_ref(), Value::of(round))?;
            if round >= count || (*is_while && !self.evaluate(limit)?.truth()?) {
                break;
            }
            separator.iter().filter(|_| round > 0).try_for_each(|separator| self.command(separator))?;
            self.block(body)?;
        }
        Ok(())
    }

    fn write(&mut self, text: &str) {
        if self.writer.is_some() {
            self.trace.text += text;
        }
    }

    /// Reads a whole number, or a decimal with any bounds on its digits and rule for its exponent.
    fn number(
        &mut self,
        bounds: &[Expr; 2],
        decimal: Option<(Option<[i64; 2]>, Option<bool>)>,
        name: Option<&Variable>,
    ) -> Step {
        let [low, high] = [self.evaluate(&bounds[0])?, self.evaluate(&bounds[1])?];
        let digits = decimal
            .map_or(0, |(digits, _)| digits.map_or(3, |[fewest, most]| most.min(6).max(fewest).clamp(0, 18)))
            as u32;
        let units = |value: &Value, round: fn(&BigRational) -> BigRational| match value {
            Value::Integer(_) if digits == 0 => value.whole(),
            _ => Value::Integer(
                round(&(value.fraction()? * BigRational::from_integer(10_i64.pow(digits).into()))).to_integer(),
            )
            .whole(),
        };
        let range = || Ok::<_, String>((units(&low, BigRational::ceil)?, units(&high, BigRational::floor)?));
        if self.writer.is_some() {
            let (least, most) = range()?;
            let wish = self.wish()?.map_or(0.max(least).min(most), Wish::size);
            let count = (i128::from(most) - i128::from(least) + 1).max(1);
            let value = i128::from(least) + (i128::from(wish) - i128::from(least)).rem_euclid(count);
            let (mut text, width) = (format!("{:01$}", value.abs(), digits as usize + 1), digits as usize);
            if digits > 0 {
                text.insert(text.len() - width, '.');
            }
            let exponent = if decimal.is_some_and(|rules| rules.1 == Some(true)) { "e0" } else { "" };
            self.write(&format!("{}{text}{exponent}", if value < 0 { "-" } else { "" }));
        }
        let Some(mut numeral) = Value::scan(self.rest()) else { return Err(Stop::Mismatch(self.found("a number"))) };
        let is_well_written = match decimal {
            None => {
                (numeral.fraction, numeral.exponent, numeral.length) =
                    (b"", None, usize::from(numeral.is_negative) + numeral.whole.len());
                numeral.whole[0] != b'0' || numeral.length == 1
            }
            Some((digits, exponent)) => {
                let is_normal = numeral.exponent.is_none() || matches!(numeral.whole, [b'1'..=b'9']);
                exponent.is_none_or(|is_demanded| is_demanded == numeral.exponent.is_some())
                    && digits.is_none_or(|[fewest, most]| {
                        is_normal && (fewest..=most).contains(&(numeral.fraction.len() as i64))
                    })
            }
        };
        let (length, value) = (numeral.length, numeral.value().map_err(Stop::Mismatch)?);
        let value = if decimal.is_some() { Value::Fraction(value.fraction()?) } else { value };
        let fits = is_well_written && low.compare(&value)?.is_le() && value.compare(&high)?.is_le();
        let shown = |bound: &Value| bound.fraction().map(|bound| excerpt(bound.to_string())).unwrap_or_default();
        self.check(fits, |this| {
            this.found(&format!("a number from {} to {}, in its usual form,", shown(&low), shown(&high)))
        })?;
        self.take(length, name, || {
            let (low, high) = range()?;
            Ok((Demand::Number { low, high, digits }, Wish::Number(units(&value, BigRational::round)?)))
        })?;
        self.set(name, value)
    }

    fn regex(&mut self, source: &Expr, name: Option<&Variable>) -> Step {
        let source = self.evaluate(source)?.into_text()?;
        let pattern = match self.patterns.get(&source) {
            Some(pattern) => Arc::clone(pattern),
            None => {
                let pattern = Pattern::regex(&String::from_utf8_lossy(&source))
                    .map_err(|why| format!("this REGEX is wrong: {why}"))?;
                Arc::clone(self.patterns.entry(source.clone()).or_insert(Arc::new(pattern)))
            }
        };
        let wish = self.wish()?;
        if let Some(Wish::Text(text)) = wish {
            self.write(text);
        }
        let longest = pattern.longest(self.rest());
        let length = if self.writer.is_some() { self.rest().len() } else { longest.unwrap_or(0) };
        let text = self.rest()[..length].to_vec();
        if self.writer.is_none() {
            self.check(longest.is_some(), |this| this.found(&format!("a match of {}", quoted(&source))))?;
        }
        let keeps_promise = self.promised.is_none_or(|letter| text.first() == Some(&letter));
        self.take(length, name, || {
            Ok((Demand::Text(pattern), Wish::Text(String::from_utf8_lossy(&text).into_owned())))
        })?;
        self.check(longest == Some(length) && keeps_promise, |_| String::new())?;
        self.set(name, Value::Text(text))
    }

    fn indices(&mut self, variable: &Variable) -> Step<Vec<i64>> {
        variable.indices.iter().map(|index| Ok(self.evaluate(index)?.whole()?)).collect()
    }

    fn set(&mut self, variable: Option<&Variable>, value: Value) -> Step {
        let Some(variable) = variable else { return Ok(()) };
        let indices = self.indices(variable)?;
        let array = self.variables.entry(variable.name.clone()).or_default();
        if let Some(counts) = &mut array.counts {
            *counts.entry(value.clone()).or_default() += 1;
            array.values.get(&indices).and_then(|old| counts.get_mut(old)).into_iter().for_each(|count| *count -= 1);
        }
        array.values.insert(indices, value);
        Ok(())
    }

    /// Answers a question about what comes next. When writing, a wish decides; 1 ends a list.
    fn peek(&mut self, truth: bool, ends_if: bool) -> Step<bool> {
        let ends =
            if self.writer.is_some() { self.wish()?.is_none_or(|wish| wish.size() != 0) } else { truth == ends_if };
        self.take(0, None, || Ok((Demand::End, Wish::Number(ends.into()))))?;
        Ok(ends == ends_if)
    }

    fn evaluate(&mut self, expr: &Expr) -> Step<Value> {
        Ok(match expr {
            Expr::Constant(value) => value.clone(),
            Expr::Variable(variable) => {
                let indices = self.indices(variable)?;
                let value = self.variables.get(&variable.name).and_then(|array| array.values.get(&indices));
                let shown = || if indices.is_empty() { String::new() } else { format!("{indices:?}") };
                value.cloned().ok_or_else(|| format!("{}{} has no value", variable.name, shown()))?
            }
            Expr::Negate(inner) => Value::of(0).apply("-", &self.evaluate(inner)?)?,
            Expr::Not(inner) => Value::Truth(!self.evaluate(inner)?.truth()?),
            Expr::Binary(operator @ ("&&" | "||"), operands) => {
                let left = self.evaluate(&operands[0])?.truth()?;
                Value::Truth(if left == (*operator == "||") { left } else { self.evaluate(&operands[1])?.truth()? })
            }
            Expr::Binary(operator, operands) => {
                self.evaluate(&operands[0])?.apply(operator, &self.evaluate(&operands[1])?)?
            }
            Expr::Length(inner) => Value::of(self.evaluate(inner)?.into_text()?.len() as i64),
            Expr::IsEof => Value::Truth(self.peek(self.rest().is_empty(), true)?),
            Expr::Match(letters) => {
                let letters = self.evaluate(letters)?.into_text()?;
                let holds = match self.promised {
                    Some(letter) => letters.contains(&letter),
                    None => {
                        self.peek(self.rest().first().is_some_and(|next| letters.contains(next)), letters == b"\n")?
                    }
                };
                if let (true, [letter], Some(_)) = (holds, &letters[..], &self.writer) {
                    self.promised = Some(*letter);
                }
                Value::Truth(holds)
            }
            Expr::Unique(names) => {
                let empty = Array::default();
                let arrays: Vec<_> =
                    names.iter().map(|name| &self.variables.get(name).unwrap_or(&empty).values).collect();
                let (mut seen, is_alike) =
                    (FxHashSet::default(), arrays.iter().all(|array| array.keys().eq(arrays[0].keys())));
                let tuple = |indices| arrays.iter().map(|array| &array[indices]).collect::<Vec<_>>();
                Value::Truth(is_alike && arrays[0].keys().all(|indices| seen.insert(tuple(indices))))
            }
            Expr::InArray(value, name) => {
                let value = self.evaluate(value)?;
                let Array { values, counts } = self.variables.entry(name.clone()).or_default();
                let counts = counts.get_or_insert_with(|| {
                    let mut counts = FxHashMap::default();
                    values.values().for_each(|value| *counts.entry(value.clone()).or_default() += 1);
                    counts
                });
                Value::Truth(counts.get(&value).is_some_and(|&count| count > 0))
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
