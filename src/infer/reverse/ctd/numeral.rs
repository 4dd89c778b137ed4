//! Numbers as they are written, in a script or in a case.

use num_bigint::BigInt;

use super::limits::{Meter, Step, check_bits};
use super::value::{Fraction, Value, power, product_steps};

/// The library reads digits in quadratic time, so a longer run is read in halves.
const DIGITS_READ_AT_ONCE: usize = 2000;
/// The decimals of a float that we write: where the script states none, at most where it allows more, and ever.
const USUAL_DECIMALS: i64 = 3;
const ENOUGH_DECIMALS: i64 = 6;
const MAX_DECIMALS: i64 = 18;

/// Which parts may follow the whole digits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parts {
    None,
    Decimals,
    DecimalsAndExponent,
}

pub(super) struct Numeral<'a> {
    pub is_negative: bool,
    pub whole: &'a [u8],
    /// The digits after the point, if there is one.
    pub decimals: Option<&'a [u8]>,
    /// Whether the exponent is negative, and its digits.
    pub exponent: Option<(bool, &'a [u8])>,
    pub length: usize,
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn integer(digits: &[u8]) -> BigInt {
    if digits.len() <= DIGITS_READ_AT_ONCE {
        return BigInt::parse_bytes(digits, 10).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    integer(high) * BigInt::from(10).pow(low.len() as u32) + integer(low)
}

impl<'a> Numeral<'a> {
    /// The number that a text begins with. A point or an `e` is taken even if no digit follows.
    pub fn scan(text: &'a [u8], parts: Parts) -> Option<Self> {
        let is_negative = text.starts_with(b"-");
        let (whole, mut rest) = digits(&text[usize::from(is_negative)..]);
        let mut numeral = Self { is_negative, whole, decimals: None, exponent: None, length: 0 };
        if let [b'.', after @ ..] = rest
            && parts != Parts::None
        {
            let (decimals, after) = digits(after);
            numeral.decimals = Some(decimals);
            rest = after;
        }
        if let [b'e' | b'E', after @ ..] = rest
            && parts == Parts::DecimalsAndExponent
        {
            let sign_length = usize::from(matches!(after, [b'+' | b'-', ..]));
            let (exponent, end) = digits(&after[sign_length..]);
            numeral.exponent = Some((after.starts_with(b"-"), exponent));
            rest = end;
        }
        numeral.length = text.len() - rest.len();
        (!whole.is_empty()).then_some(numeral)
    }

    /// Whether each part has digits, and neither the number nor its exponent has a leading zero.
    pub fn is_well_formed(&self) -> bool {
        let is_plain = |digits: &[u8]| matches!(digits, [_] | [b'1'..=b'9', ..]);
        is_plain(self.whole) && self.decimals != Some(b"") && self.exponent.is_none_or(|(_, digits)| is_plain(digits))
    }

    /// The power of ten that its digits are multiplied by, without the point.
    fn scale(&self) -> i64 {
        let (is_negative, digits) = self.exponent.unwrap_or((false, b""));
        let size = digits.iter().fold(0, |size, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
        (if is_negative { -size } else { size }) - self.decimals.map_or(0, <[u8]>::len) as i64
    }

    /// Whether its length alone shows that it is at least 2 to this power, whatever its sign.
    pub fn exceeds_bits(&self, bits: u64) -> bool {
        let digits_after_first = (self.whole.len() + self.decimals.map_or(0, <[u8]>::len)) as i64 - 1;
        self.whole[0] != b'0' && 3 * (digits_after_first + self.scale()) >= bits as i64
    }

    pub fn value(&self, meter: &mut Meter) -> Step<Value> {
        let is_integer = self.decimals.is_none() && self.exponent.is_none();
        if is_integer && self.whole.len() <= 18 {
            let size = self.whole.iter().fold(0, |size, digit| size * 10 + i64::from(digit - b'0'));
            return Ok(Value::Small(if self.is_negative { -size } else { size }));
        }
        let digits = [self.whole, self.decimals.unwrap_or_default()].concat();
        let bits = digits.len() as u64 * 10 / 3;
        check_bits(bits)?;
        meter.spend(product_steps(bits / 64, bits / 64) * 2)?;
        let units = if self.is_negative { -integer(&digits) } else { integer(&digits) };
        if is_integer {
            return Ok(units.into());
        }
        let scale = if units.bits() == 0 { 0 } else { self.scale() };
        let factor = power(&10.into(), scale.unsigned_abs(), meter)?;
        if scale < 0 {
            Fraction::reduced(units, factor, meter)
        } else {
            Fraction::reduced(units * factor, 1.into(), meter)
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Fixed,
    Scientific,
}

/// How a number must be written.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Integer,
    Float { decimals: Option<[i64; 2]>, notation: Option<Notation> },
}

impl Spelling {
    pub fn parts(self) -> Parts {
        match self {
            Self::Integer => Parts::None,
            Self::Float { notation: Some(Notation::Fixed), .. } => Parts::Decimals,
            Self::Float { .. } => Parts::DecimalsAndExponent,
        }
    }

    pub fn is_scientific(self) -> bool {
        matches!(self, Self::Float { notation: Some(Notation::Scientific), .. })
    }

    pub fn written_decimals(self) -> u32 {
        let decimals = match self {
            Self::Integer => 0,
            Self::Float { decimals: None, .. } => USUAL_DECIMALS,
            Self::Float { decimals: Some([fewest, most]), .. } => most.min(ENOUGH_DECIMALS).max(fewest),
        };
        decimals.min(MAX_DECIMALS) as u32
    }

    pub fn allows(self, numeral: &Numeral<'_>) -> bool {
        let has_exponent = numeral.exponent.is_some();
        let fits = match self {
            Self::Integer => !(numeral.is_negative && numeral.whole == b"0"),
            Self::Float { decimals: None, .. } => true,
            Self::Float { decimals: Some([fewest, most]), .. } => {
                let is_normalised = matches!(numeral.whole, [b'1'..=b'9']) && numeral.decimals.is_some();
                let decimals = numeral.decimals.map_or(0, <[u8]>::len) as i64;
                (is_normalised || !has_exponent) && (fewest..=most).contains(&decimals)
            }
        };
        fits && numeral.is_well_formed() && (has_exponent || !self.is_scientific())
    }
}
