//! The values of a checktestdata script. Numbers are exact, and their arithmetic is metered.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::limits::{Meter, Step, check_bits};

/// Each number has one form, so that equal values of one type are `==`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Value {
    Small(i64),
    /// An integer that does not fit in `Small`.
    Large(Arc<BigInt>),
    Float(Arc<Fraction>),
    Text(Arc<[u8]>),
    Truth(bool),
}

/// In lowest terms, with a positive denominator.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Fraction {
    numerator: BigInt,
    denominator: BigInt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

/// Which way a number is rounded to a whole one.
#[derive(Clone, Copy)]
pub(super) enum Rounding {
    Up,
    Down,
}

fn words(number: &BigInt) -> u64 {
    number.bits() / 64 + 1
}

/// The steps that multiplying numbers of so many words takes.
pub(super) fn product_steps(one: u64, other: u64) -> u64 {
    one.max(other) * one.min(other).isqrt() / 4
}

fn product(left: &BigInt, right: &BigInt, meter: &mut Meter) -> Step<BigInt> {
    check_bits(left.bits() + right.bits())?;
    meter.spend(product_steps(words(left), words(right)))?;
    Ok(left * right)
}

fn quotient_and_remainder(left: &BigInt, right: &BigInt, meter: &mut Meter) -> Step<(BigInt, BigInt)> {
    if right.is_zero() {
        return Err("this divides by zero".into());
    }
    meter.spend(1 + (words(left).saturating_sub(words(right)) + 1) * words(right) / 8)?;
    Ok(left.div_rem(right))
}

pub(super) fn power(base: &BigInt, exponent: u64, meter: &mut Meter) -> Step<BigInt> {
    if base.bits() <= 1 {
        // The powers of 0, 1 and -1 repeat.
        return Ok(base.pow(exponent.min(2 + exponent % 2) as u32));
    }
    let bits = base.bits().saturating_mul(exponent);
    check_bits(bits)?;
    meter.spend(product_steps(bits / 128 + 1, bits / 128 + 1) * 2)?;
    Ok(base.pow(exponent as u32))
}

impl Fraction {
    pub fn reduced(numerator: BigInt, denominator: BigInt, meter: &mut Meter) -> Step<Value> {
        if denominator.is_zero() {
            return Err("this divides by zero".into());
        }
        // The library's binary algorithm cannot be metered, and is slow where one number is much the longer.
        let (mut divisor, mut rest) = (numerator.abs(), denominator.abs());
        while !rest.is_zero() {
            let (_, remainder) = quotient_and_remainder(&divisor, &rest, meter)?;
            divisor = std::mem::replace(&mut rest, remainder);
        }
        divisor *= denominator.signum();
        Ok(Value::Float(Arc::new(Self { numerator: numerator / &divisor, denominator: denominator / divisor })))
    }
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or_else(|| Self::Large(Arc::new(number)), Self::Small)
    }
}

impl Value {
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Small(_) | Self::Large(_))
    }

    fn fraction(&self) -> Step<Arc<Fraction>> {
        let whole = |numerator| Ok(Arc::new(Fraction { numerator, denominator: BigInt::one() }));
        match self {
            Self::Small(number) => whole((*number).into()),
            Self::Large(number) => whole(BigInt::clone(number)),
            Self::Float(fraction) => Ok(Arc::clone(fraction)),
            _ => Err("this needs a number".into()),
        }
    }

    pub fn into_float(self) -> Step<Self> {
        self.fraction().map(Self::Float)
    }

    /// An integer, clamped to 64 bits.
    pub fn clamped(&self) -> Step<i64> {
        match self {
            Self::Small(number) => Ok(*number),
            Self::Large(number) => Ok(if number.is_negative() { -i64::MAX } else { i64::MAX }),
            _ => Err("this needs a whole number".into()),
        }
    }

    /// The number in units of its last decimal, clamped to 64 bits.
    pub fn in_units(&self, decimals: u32, rounding: Rounding, meter: &mut Meter) -> Step<i64> {
        if decimals == 0 && self.is_integer() {
            return self.clamped();
        }
        let fraction = self.fraction()?;
        let scaled = &fraction.numerator * 10_i64.pow(decimals);
        let (quotient, remainder) = quotient_and_remainder(&scaled, &fraction.denominator, meter)?;
        let correction = match rounding {
            Rounding::Up => i32::from(remainder.is_positive()),
            Rounding::Down => -i32::from(remainder.is_negative()),
        };
        Self::from(quotient + correction).clamped()
    }

    pub fn into_text(self) -> Step<Arc<[u8]>> {
        if let Self::Text(text) = self { Ok(text) } else { Err("this needs a string".into()) }
    }

    pub fn truth(&self) -> Step<bool> {
        if let Self::Truth(truth) = self { Ok(*truth) } else { Err("this needs a test".into()) }
    }

    /// The form in which it is looked up, so that `2.0` is found as `2`.
    pub fn key(&self) -> Self {
        match self {
            Self::Float(fraction) if fraction.denominator.is_one() => fraction.numerator.clone().into(),
            _ => self.clone(),
        }
    }

    /// What it holds outside itself.
    pub fn heap_bytes(&self) -> u64 {
        const HEADERS: u64 = 64;
        match self {
            Self::Small(_) | Self::Truth(_) => 0,
            Self::Large(number) => HEADERS + 8 * words(number),
            Self::Float(fraction) => 2 * HEADERS + 8 * (words(&fraction.numerator) + words(&fraction.denominator)),
            Self::Text(text) => HEADERS + text.len() as u64,
        }
    }

    /// The steps that it takes to copy, hash or compare it.
    #[inline]
    pub fn scan_steps(&self) -> u64 {
        self.heap_bytes() / 32
    }

    /// A number is less than 2 to this power, whatever its sign.
    pub fn magnitude_bits(&self) -> u64 {
        match self {
            Self::Large(number) => number.bits(),
            Self::Float(fraction) => fraction.numerator.bits(),
            _ => 64,
        }
    }

    /// For a message. Writing out a long number would take long, and tell nothing.
    pub fn describe(&self) -> String {
        match self {
            Self::Small(number) => number.to_string(),
            Self::Large(number) if number.bits() < 200 => number.to_string(),
            Self::Float(fraction) if self.heap_bytes() < 200 => {
                let float = |number: &BigInt| number.to_f64().unwrap_or(f64::NAN);
                (float(&fraction.numerator) / float(&fraction.denominator)).to_string()
            }
            _ => "its bound".to_owned(),
        }
    }

    pub fn compare(&self, other: &Self, meter: &mut Meter) -> Step<Ordering> {
        match (self, other) {
            (Self::Small(left), Self::Small(right)) => Ok(left.cmp(right)),
            (Self::Text(left), Self::Text(right)) => meter.spend(self.scan_steps()).map(|()| left.cmp(right)),
            _ => {
                let (left, right) = (self.fraction()?, other.fraction()?);
                let scaled_left = product(&left.numerator, &right.denominator, meter)?;
                Ok(scaled_left.cmp(&product(&right.numerator, &left.denominator, meter)?))
            }
        }
    }

    pub fn apply(&self, operator: Operator, other: &Self, meter: &mut Meter) -> Step<Self> {
        if let (&Self::Small(left), &Self::Small(right)) = (self, other) {
            let result = match operator {
                Operator::Add => left.checked_add(right),
                Operator::Subtract => left.checked_sub(right),
                Operator::Multiply => left.checked_mul(right),
                Operator::Divide => left.checked_div(right),
                Operator::Remainder => left.checked_rem(right),
                Operator::Power => u32::try_from(right).ok().and_then(|exponent| left.checked_pow(exponent)),
            };
            if let Some(result) = result {
                return Ok(Self::Small(result));
            }
        }
        meter.spend(self.scan_steps() + other.scan_steps())?;
        let (left, right) = (self.fraction()?, other.fraction()?);
        if operator == Operator::Power {
            let exponent = u64::try_from(other.clamped()?).map_err(|_| "an exponent is a whole number from 0")?;
            let numerator = power(&left.numerator, exponent, meter)?;
            if self.is_integer() {
                return Ok(numerator.into());
            }
            let denominator = power(&left.denominator, exponent, meter)?;
            return Ok(Self::Float(Arc::new(Fraction { numerator, denominator })));
        }
        if self.is_integer() && other.is_integer() {
            let (left, right) = (&left.numerator, &right.numerator);
            return Ok(Self::from(match operator {
                Operator::Add => left + right,
                Operator::Subtract => left - right,
                Operator::Multiply => product(left, right, meter)?,
                Operator::Divide => quotient_and_remainder(left, right, meter)?.0,
                _ => quotient_and_remainder(left, right, meter)?.1,
            }));
        }
        let mut times = |one, other| product(one, other, meter);
        let numerator = match operator {
            Operator::Add => times(&left.numerator, &right.denominator)? + times(&right.numerator, &left.denominator)?,
            Operator::Subtract => {
                times(&left.numerator, &right.denominator)? - times(&right.numerator, &left.denominator)?
            }
            Operator::Multiply => times(&left.numerator, &right.numerator)?,
            Operator::Divide => times(&left.numerator, &right.denominator)?,
            _ => return Err("% needs whole numbers".into()),
        };
        let factor = if operator == Operator::Divide { &right.numerator } else { &right.denominator };
        let denominator = times(&left.denominator, factor)?;
        Fraction::reduced(numerator, denominator, meter)
    }
}
