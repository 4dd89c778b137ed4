//! The values of a checktestdata script. Numbers are exact, whatever their size.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

/// Keeps a script or a case from asking for a number that fills the memory.
const MAX_BITS: u64 = 1 << 24;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Value {
    Integer(BigInt),
    Fraction(BigRational),
    Text(Vec<u8>),
    Truth(bool),
}

/// A number as it is written.
pub(super) struct Numeral<'a> {
    pub is_negative: bool,
    pub whole: &'a [u8],
    pub fraction: &'a [u8],
    pub exponent: Option<&'a [u8]>,
    pub length: usize,
}

fn too_large() -> String {
    format!("a number is past the limit of {MAX_BITS} bits")
}

impl Numeral<'_> {
    pub fn value(&self) -> Result<Value, String> {
        let digits = [self.whole, self.fraction].concat();
        let size = BigInt::parse_bytes(&digits, 10).ok_or_else(too_large)?;
        let units = if self.is_negative { -size } else { size };
        if self.fraction.is_empty() && self.exponent.is_none() {
            return Ok(Value::Integer(units));
        }
        let exponent = self.exponent.map_or(Some(0), |exponent| str::from_utf8(exponent).ok()?.parse::<i32>().ok());
        let exponent = exponent.and_then(|exponent| exponent.checked_sub(self.fraction.len().try_into().ok()?));
        let exponent = exponent.filter(|exponent| exponent.unsigned_abs() < 100_000).ok_or_else(too_large)?;
        Ok(Value::Fraction(BigRational::from_integer(10.into()).pow(exponent) * units))
    }
}

impl Value {
    pub fn of(number: i64) -> Self {
        Self::Integer(number.into())
    }

    /// The number that a text begins with.
    pub fn scan(text: &[u8]) -> Option<Numeral<'_>> {
        let digits = |from: usize| {
            text.get(from..)
                .map_or(&[][..], |rest| &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()])
        };
        let is_negative = text.starts_with(b"-");
        let whole = digits(is_negative.into());
        let mut length = usize::from(is_negative) + whole.len();
        let fraction = if text.get(length) == Some(&b'.') { digits(length + 1) } else { &[] };
        length += fraction.len() + usize::from(!fraction.is_empty());
        let sign = usize::from(matches!(text.get(length + 1), Some(b'+' | b'-')));
        let power = digits(length + 1 + sign).len();
        let exponent = (matches!(text.get(length), Some(b'e' | b'E')) && power > 0)
            .then(|| &text[length + 1..length + 1 + sign + power]);
        length += exponent.map_or(0, |exponent| exponent.len() + 1);
        (!whole.is_empty()).then_some(Numeral { is_negative, whole, fraction, exponent, length })
    }

    pub fn fraction(&self) -> Result<BigRational, String> {
        match self {
            Self::Integer(number) => Ok(number.clone().into()),
            Self::Fraction(number) => Ok(number.clone()),
            _ => Err("this needs a number".to_owned()),
        }
    }

    /// A whole number, brought within 64 bits.
    pub fn whole(&self) -> Result<i64, String> {
        let Self::Integer(number) = self else { return Err("this needs a whole number".to_owned()) };
        Ok(number.to_i64().unwrap_or(if number.is_negative() { -i64::MAX } else { i64::MAX }))
    }

    pub fn into_text(self) -> Result<Vec<u8>, String> {
        if let Self::Text(text) = self { Ok(text) } else { Err("this needs a string".to_owned()) }
    }

    pub fn truth(&self) -> Result<bool, String> {
        if let Self::Truth(truth) = self { Ok(*truth) } else { Err("this needs a test".to_owned()) }
    }

    pub fn compare(&self, other: &Self) -> Result<Ordering, String> {
        match (self, other) {
            (Self::Integer(_), Self::Integer(_)) | (Self::Text(_), Self::Text(_)) => Ok(self.cmp(other)),
            _ => Ok(self.fraction()?.cmp(&other.fraction()?)),
        }
    }

    pub fn apply(&self, operator: &str, other: &Self) -> Result<Self, String> {
        let is: fn(Ordering) -> bool = match operator {
            "<" => Ordering::is_lt,
            ">" => Ordering::is_gt,
            "<=" => Ordering::is_le,
            ">=" => Ordering::is_ge,
            "==" => Ordering::is_eq,
            "!=" => Ordering::is_ne,
            _ => return self.calculate(operator, other),
        };
        Ok(Self::Truth(is(self.compare(other)?)))
    }

    fn bits(&self) -> u64 {
        match self {
            Self::Integer(number) => number.bits(),
            Self::Fraction(number) => number.numer().bits() + number.denom().bits(),
            _ => 0,
        }
    }

    fn calculate(&self, operator: &str, other: &Self) -> Result<Self, String> {
        if self.bits() + other.bits() > MAX_BITS {
            return Err(too_large());
        }
        if matches!(operator, "/" | "%") && other.fraction()?.is_zero() {
            return Err("this divides by zero".to_owned());
        }
        if operator == "^" {
            let power = u32::try_from(other.whole()?).map_err(|_| "an exponent is a whole number from 0".to_owned())?;
            return match self {
                _ if self.bits().saturating_mul(power.into()) > MAX_BITS => Err(too_large()),
                Self::Integer(base) => Ok(Self::Integer(base.pow(power))),
                _ => Ok(Self::Fraction(self.fraction()?.pow(power.try_into().map_err(|_| too_large())?))),
            };
        }
        if let (Self::Integer(left), Self::Integer(right)) = (self, other) {
            return Ok(Self::Integer(arithmetic(left, operator, right)));
        }
        if operator == "%" {
            return Err("% needs whole numbers".to_owned());
        }
        Ok(Self::Fraction(arithmetic(&self.fraction()?, operator, &other.fraction()?)))
    }
}

fn arithmetic<'a, T>(left: &'a T, operator: &str, right: &'a T) -> T
where
    &'a T: num_traits::NumOps<&'a T, T>,
{
    match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => left % right,
    }
}
