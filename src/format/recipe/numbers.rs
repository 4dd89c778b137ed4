//! Families of numbers that are the hard cases of arithmetic.

use std::iter::successors;

use primal_check::miller_rabin;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::format) enum Family {
    Primes,
    PrimeSquares,
    /// Products of two neighbouring primes.
    Semiprimes,
    /// The powers of a base, plus an offset.
    Powers(i64, i64),
    Fibonacci,
    /// The number with the most divisors, and those divisors.
    Divisors,
}

/// Finding more primes than this would cost more than the rest of a case.
const MOST_PRIMES: usize = 20_000;
/// Their product passes 2^64, so a number with the most divisors has no other factors.
const SMALL_PRIMES: [u64; 16] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53];

impl Family {
    /// Up to `wanted` of the largest members from `low` to `high`, in ascending order.
    pub fn largest(self, low: i64, high: i64, wanted: usize) -> Vec<i64> {
        let primes = |from: i64| (2..=from).rev().filter(|&number| miller_rabin(number as u64)).take(MOST_PRIMES);
        let root = high.max(0).isqrt();
        let descending = |mut numbers: Vec<i64>| {
            numbers.sort_unstable_by(|a, b| b.cmp(a));
            Box::new(numbers.into_iter().filter(move |&number| number <= high))
        };
        let members: Box<dyn Iterator<Item = i64>> = match self {
            Self::Primes => Box::new(primes(high)),
            Self::PrimeSquares => Box::new(primes(root).map(|prime| prime * prime)),
            Self::Semiprimes => Box::new(primes(root).zip(primes(root).skip(1)).map(|(one, other)| one * other)),
            Self::Powers(base, offset) => {
                let powers = successors(Some(1_i64), |power| power.checked_mul(base));
                descending(powers.map(|power| power.saturating_add(offset)).collect())
            }
            Self::Fibonacci => {
                let pairs = successors(Some((1_i64, 2_i64)), |&(one, next)| Some((next, one.checked_add(next)?)));
                descending(pairs.map(|pair| pair.0).collect())
            }
            Self::Divisors => {
                let (_, number) = most_divisors(high.max(1) as u64, &SMALL_PRIMES, u64::MAX);
                descending(if wanted == 1 { vec![number as i64] } else { divisors(number) })
            }
        };
        let mut members: Vec<i64> = members.take(wanted).take_while(|&number| number >= low).collect();
        members.reverse();
        members
    }

    pub fn name(self) -> String {
        match self {
            Self::Primes => "large primes".to_owned(),
            Self::PrimeSquares => "squares of primes".to_owned(),
            Self::Semiprimes => "products of two primes".to_owned(),
            Self::Powers(base, 0) => format!("powers of {base}"),
            Self::Powers(base, _) => format!("next to powers of {base}"),
            Self::Fibonacci => "Fibonacci numbers".to_owned(),
            Self::Divisors => "rich in divisors".to_owned(),
        }
    }
}

/// The most divisors that a product of `primes` up to `limit` has, and that product. Its exponents never rise.
fn most_divisors(limit: u64, primes: &[u64], most_exponent: u64) -> (u64, u64) {
    let Some((&prime, rest)) = primes.split_first() else { return (1, 1) };
    let powers = successors(Some(prime), |power| power.checked_mul(prime)).take_while(|&power| power <= limit);
    let choices = (1..=most_exponent).zip(powers).map(|(exponent, power)| {
        let (divisors, product) = most_divisors(limit / power, rest, exponent);
        (divisors * (exponent + 1), product * power)
    });
    choices.max().unwrap_or((1, 1))
}

fn divisors(mut number: u64) -> Vec<i64> {
    let mut divisors = vec![1];
    for prime in SMALL_PRIMES {
        let coprime = divisors.len();
        while number.is_multiple_of(prime) {
            number /= prime;
            let start = divisors.len();
            divisors.extend_from_within(start - coprime..);
            divisors[start..].iter_mut().for_each(|divisor| *divisor *= prime as i64);
        }
    }
    divisors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_gives_its_largest_members() {
        assert_eq!(Family::Primes.largest(1, 10_i64.pow(12), 2), [999_999_999_961, 999_999_999_989]);
        assert_eq!(Family::PrimeSquares.largest(1, 1000, 1), [961]);
        assert_eq!(Family::Semiprimes.largest(1, 1000, 1), [29 * 31]);
        assert_eq!(Family::Powers(2, -1).largest(100, 1000, 9), [127, 255, 511]);
        assert_eq!(Family::Fibonacci.largest(1, 100, 2), [55, 89]);
        assert_eq!(Family::Divisors.largest(1, 15, 9), [1, 2, 3, 4, 6, 12]);
        assert_eq!(most_divisors(1_000_000_000, &SMALL_PRIMES, u64::MAX).0, 1344);
    }
}
