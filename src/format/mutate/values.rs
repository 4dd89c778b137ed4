//! Chooses single values: near a bound, a constant or another value, or special to arithmetic.

use super::dictionary::Dictionary;
use super::{Mutator, log_uniform};
use crate::Rng;
use crate::format::expr::simplest;
use crate::format::recipe::Family;
use crate::format::spec::Kind;
use crate::format::tape::Cell;

/// The moduli that problems and hashes commonly use.
const MODULI: [i64; 6] = [998_244_353, 1_000_000_007, 1_000_000_009, 10_007, 1_000_003, 65_537];
/// The powers of two at which integers of 8 to 64 bits overflow, and floats stop holding every integer.
const TYPE_BITS: [u32; 9] = [7, 8, 15, 16, 24, 31, 32, 53, 62];
/// Composites that pass the usual quick tests for primes: Carmichael numbers and strong pseudoprimes.
#[rustfmt::skip]
const PSEUDOPRIMES: [i64; 14] = [
    341, 561, 1105, 1729, 2047, 2821, 1_373_653, 25_326_001, 56_052_361, 3_215_031_751, 4_759_123_141,
    2_152_302_898_747, 341_550_071_728_321, 3_825_123_056_546_413_051,
];

/// Primes that the longest gap below some power of ten follows, which a search for the next prime must cross.
#[rustfmt::skip]
const BEFORE_PRIME_GAPS: [i64; 11] = [
    887, 9551, 31_397, 492_113, 4_652_353, 47_326_693, 436_273_009, 4_302_407_359, 738_832_927_927,
    218_209_405_436_543, 804_212_830_686_677_669,
];

impl Mutator<'_> {
    pub(super) fn change_value(&mut self) -> Option<()> {
        let cell = self.choose_cell(|_| true)?;
        self.edit.values[cell] = self.new_value(cell);
        Some(())
    }

    /// Another value for a cell. A few draws are made for one in range; replay clamps one that is not.
    pub(super) fn new_value(&mut self, cell: usize) -> i64 {
        let old = self.edit.values[cell];
        let Cell { low, high, .. } = self.tape.cells[cell];
        if !self.kind(cell).is_number() || high.abs_diff(low) < 8 {
            let other = self.rng.between(low, high.max(low + 1) - 1);
            return other + i64::from(other >= old);
        }
        let mut value = old;
        for _ in 0..6 {
            value = match self.rng.below(12) {
                0..=1 => old.saturating_add(self.rng.pick(&[-1, 1, -1, 1, -2, 2])),
                2 => {
                    let sign = self.rng.pick(&[-1, 1]);
                    old.saturating_add(sign * log_uniform(high.abs_diff(low).min(1 << 62), self.rng) as i64)
                }
                3 => {
                    let times = |factor| old.saturating_mul(factor);
                    self.rng.pick(&[old / 2, times(2), old / 10, times(10), times(-1), times(old)])
                }
                4..=6 => self.related_value(cell),
                7 => other_digits(old, self.rng),
                _ => notable(self.kind(cell), low, high, self.dictionary, self.rng),
            };
            if value != old && (low..=high).contains(&value) {
                break;
            }
        }
        value
    }

    /// A value that ties with others of the case, or with their sum, difference or product, or nearly does.
    fn related_value(&mut self, cell: usize) -> i64 {
        let [one, other] = [(); 2].map(|()| self.some_number().unwrap_or(1));
        let old = self.edit.values[cell];
        let value = match self.rng.below(11) {
            10 => return continued(one, self.tape.cells[cell].high, self.rng),
            0..=3 => one,
            4 => one.saturating_add(other),
            5 => one.saturating_sub(other),
            6 => one.saturating_mul(self.rng.pick(&[other, 2, 3])),
            7 => one.checked_div(self.rng.pick(&[other, 2])).unwrap_or(0),
            8 => old - old.checked_rem(one).unwrap_or(0),
            _ => {
                let cells = self.choose_column(Kind::is_number).map(|column| column.cells);
                cells.map_or(one, |cells| cells.iter().map(|&at| self.edit.values[at]).fold(0, i64::saturating_add))
            }
        };
        nudged(value, self.rng)
    }

    /// One of the case's numbers, counts included.
    pub(super) fn some_number(&mut self) -> Option<i64> {
        let anywhere = self.rng.index(self.tape.cells.len());
        let takes_any = self.rng.one_in(2) && self.kind(anywhere).is_number();
        let cell = if takes_any { anywhere } else { self.choose_cell(Kind::is_number)? };
        Some(self.edit.values[cell])
    }
}

/// The digits of a number, cut short or going round again. Such a pair is the hardest to order as text.
fn continued(value: i64, high: i64, rng: &mut Rng) -> i64 {
    let length = 1 + rng.index(high.max(1).ilog10() as usize + 1);
    String::from_iter(value.unsigned_abs().to_string().chars().cycle().take(length)).parse().unwrap_or(value)
}

/// The value, or now and then a neighbour.
pub(super) fn nudged(value: i64, rng: &mut Rng) -> i64 {
    value.saturating_add(rng.pick(&[0, 0, 0, -1, 1]))
}

/// A value that ignores the rest of the case: near a bound, from the dictionary, special, or of any magnitude.
pub(super) fn notable(kind: &Kind, low: i64, high: i64, dictionary: &Dictionary, rng: &mut Rng) -> i64 {
    let unit = if let Kind::Decimal(digits) = kind { 10_i64.pow(*digits) } else { 1 };
    let most = low.unsigned_abs().max(high.unsigned_abs()).min(1 << 62);
    let sign = if high <= 0 || (low < 0 && rng.one_in(3)) { -1 } else { 1 };
    let constants = dictionary.numbers_within(2, (most as i64 / unit).saturating_add(1));
    match rng.below(12) {
        0 => low.saturating_add(rng.pick(&[0, 0, 1, 2])),
        1 => high.saturating_sub(rng.pick(&[0, 0, 1, 2])),
        2 => simplest(low, high).saturating_add(sign * rng.between(0, 12)),
        3..=5 if !constants.is_empty() => {
            let [one, other] = [(); 2].map(|()| rng.pick(constants));
            let multiple = one.saturating_mul(log_uniform(most / one as u64, rng) as i64);
            let value = rng.pick(&[one, one, one, multiple, multiple, one.saturating_add(other), (one - other).abs()]);
            nudged(sign * value.saturating_mul(unit), rng)
        }
        3..=8 => {
            // Half of them lie near the top, where overflow and rounding are.
            let ceiling = if rng.one_in(2) { most - rng.below(most / 2 + 1) } else { log_uniform(most, rng) };
            nudged(sign * special(ceiling as i64, rng), rng)
        }
        9 => rng.between(low, high),
        _ => sign * log_uniform(most, rng) as i64,
    }
}

/// A number up to about `ceiling` that is a special case for arithmetic.
fn special(ceiling: i64, rng: &mut Rng) -> i64 {
    let largest = |family: Family| family.largest(1, ceiling, 1).pop().unwrap_or(ceiling);
    let among = |values: &mut dyn Iterator<Item = i64>, rng: &mut Rng| {
        let values: Vec<i64> = values.filter(|&value| value <= ceiling.saturating_add(1)).collect();
        if values.is_empty() { ceiling } else { rng.pick(&values) }
    };
    let root = ceiling.isqrt();
    match rng.below(17) {
        16 => BEFORE_PRIME_GAPS.into_iter().rfind(|&prime| prime <= ceiling).unwrap_or(ceiling),
        0..=1 => largest(Family::Primes),
        2 => largest(Family::PrimeSquares),
        3 => largest(Family::Semiprimes),
        4..=5 => largest(Family::Powers(2, 0)),
        6 => largest(Family::Powers(10, 0)),
        7 => largest(Family::Powers(rng.between(3, 12), 0)),
        8 => largest(rng.pick(&[Family::Fibonacci, Family::Divisors])),
        9 => root * root,
        10 => ((ceiling as f64).cbrt() as i64).saturating_pow(3),
        11 => root * (root + 1) / 2,
        12 => among(&mut (1..=20).map(|top| (1..=top).product()), rng),
        13 => among(&mut MODULI.into_iter(), rng),
        14 => among(&mut TYPE_BITS.into_iter().flat_map(|bits| [1 << bits, (1_i64 << bits).isqrt()]), rng),
        _ => among(&mut PSEUDOPRIMES.into_iter(), rng),
    }
}

/// The number with its decimal or binary digits changed.
fn other_digits(value: i64, rng: &mut Rng) -> i64 {
    let mut digits = value.unsigned_abs().to_string().into_bytes();
    let length = digits.len();
    let at = rng.index(digits.len());
    let digit = b'0' + rng.below(10) as u8;
    match rng.below(9) {
        0 => digits[at] = digit,
        1 => digits.insert(at, digit),
        2 => _ = digits.remove(at),
        3 => digits.reverse(),
        4 => digits[at..].fill(rng.pick(b"09")),
        5 => digits.fill(digit),
        6 => (0..length / 2).for_each(|at| digits[length - 1 - at] = digits[at]),
        7 => digits.rotate_left(at),
        _ => return value ^ (1 << rng.below(u64::from(value.unsigned_abs().max(1).ilog2().min(61)) + 2)),
    }
    String::from_utf8_lossy(&digits).parse::<i64>().map_or(value, |number| if value < 0 { -number } else { number })
}
