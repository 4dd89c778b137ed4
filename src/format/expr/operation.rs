//! The operations of formulas, on numbers and on intervals of them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::format) enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    /// What `Divide` leaves, so it has the sign of the right side.
    Remainder,
    Gcd,
    /// The absolute difference.
    Distance,
    // The rest give 1 for true and 0 for false.
    Less,
    AtMost,
    Equal,
    Unequal,
    And,
    Or,
    // These two ignore the right side.
    Not,
    Prime,
}

/// Every value from `low` to `high`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::format) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ZERO: Self = Self { low: 0, high: 0 };
    /// A boolean that is not known yet.
    pub const MAYBE: Self = Self { low: 0, high: 1 };

    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub fn point(value: impl Into<i128> + Copy) -> Self {
        Self::new(value, value)
    }

    pub fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn magnitude(self) -> i128 {
        self.low.saturating_abs().max(self.high)
    }
}

impl Op {
    /// Never fails: it saturates, and gives 0 for a division by zero. Callers rule both out.
    #[inline]
    pub fn exact(self, left: i128, right: i128) -> i128 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => match (i64::try_from(left), i64::try_from(right)) {
                (Ok(left), Ok(right)) => i128::from(left) * i128::from(right),
                _ => left.saturating_mul(right),
            },
            Self::Divide => divide(left, right).0,
            Self::Remainder => divide(left, right).1,
            // Past 128, only whether the exponent is even makes a difference.
            Self::Power => left.saturating_pow(right.clamp(0, 128 + (right & 1)) as u32),
            Self::Min | Self::And => left.min(right),
            Self::Max | Self::Or => left.max(right),
            Self::Gcd => num_integer::gcd(left.saturating_abs(), right.saturating_abs()),
            Self::Distance => left.saturating_sub(right).saturating_abs(),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Not => (left == 0).into(),
            Self::Prime => u64::try_from(left).is_ok_and(primal_check::miller_rabin).into(),
        }
    }

    /// An interval that holds every result.
    #[inline]
    pub fn over(self, left: Interval, right: Interval) -> Interval {
        if left.low == left.high && right.low == right.high {
            return Interval::point(self.exact(left.low, right.low));
        }
        let overlap = left.low <= right.high && right.low <= left.high;
        match self {
            Self::Add | Self::Min | Self::Max | Self::And | Self::Or => {
                Interval::new(self.exact(left.low, right.low), self.exact(left.high, right.high))
            }
            Self::Subtract => Interval::new(self.exact(left.low, right.high), self.exact(left.high, right.low)),
            Self::Less | Self::AtMost => {
                Interval::new(self.exact(left.high, right.low), self.exact(left.low, right.high))
            }
            Self::Equal => Interval::new(0, overlap),
            Self::Unequal => Interval::new(!overlap, 1),
            Self::Not => Interval::new(0, left.contains(0)),
            Self::Prime => Interval::new(0, left.high >= 2),
            _ => self.over_non_monotone(left, right),
        }
    }

    fn over_non_monotone(self, left: Interval, right: Interval) -> Interval {
        let within = |most: i128| Interval::new(-most, most);
        match self {
            Self::Power if left.low < 0 => within(self.exact(left.magnitude(), right.high)),
            Self::Divide if right.contains(0) => within(left.magnitude()),
            Self::Remainder if right.low <= 0 => within(right.magnitude()),
            Self::Remainder => match Self::Divide.over(left, right).single() {
                Some(times) => Self::Subtract.over(left, Self::Multiply.over(Interval::point(times), right)),
                None => Interval::new(0, right.high - 1),
            },
            Self::Gcd => {
                let divided = [left, right].into_iter().filter(|side| !side.contains(0)).map(Interval::magnitude).min();
                divided.map_or(Interval::new(0, left.hull(right).magnitude()), |most| Interval::new(1, most))
            }
            Self::Distance => {
                let gap = Self::Subtract.over(left, right);
                Interval::new(gap.low.max(gap.high.saturating_neg()).max(0), gap.magnitude())
            }
            _ => {
                let corner = |left, right| Interval::point(self.exact(left, right));
                let edge = |left| corner(left, right.low).hull(corner(left, right.high));
                edge(left.low).hull(edge(left.high))
            }
        }
    }
}

/// The quotient, rounded down as in problem statements, and the remainder.
fn divide(left: i128, right: i128) -> (i128, i128) {
    // Division in 64 bits is several times faster.
    if let (Ok(left), Ok(right @ 1..)) = (u64::try_from(left), u64::try_from(right)) {
        return ((left / right).into(), (left % right).into());
    }
    match left.checked_div(right).map(|quotient| (quotient, left % right)) {
        Some((quotient, rest)) if rest != 0 && (left < 0) != (right < 0) => (quotient - 1, rest + right),
        other => other.unwrap_or((0, 0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_rounds_down() {
        assert_eq!([(7, 2), (-7, 2), (7, -2), (-7, -2)].map(|(a, b)| Op::Divide.exact(a, b)), [3, -4, -4, 3]);
        assert_eq!([(7, 2), (-7, 2), (7, -2), (-7, -2)].map(|(a, b)| Op::Remainder.exact(a, b)), [1, 1, -1, -1]);
    }

    #[test]
    fn an_interval_holds_every_exact_result() {
        use Op::*;
        let intervals: Vec<_> = (-3..=5).flat_map(|low| (low..=5).map(move |high| Interval::new(low, high))).collect();
        let arithmetic = [Add, Subtract, Multiply, Divide, Power, Min, Max, Remainder, Gcd, Distance];
        for op in arithmetic.into_iter().chain([Less, AtMost, Equal, Unequal, And, Or, Not, Prime]) {
            for (&left, &right) in intervals.iter().flat_map(|left| intervals.iter().map(move |right| (left, right))) {
                let pairs = (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b)));
                let mut defined =
                    pairs.filter(|&(_, b)| !(matches!(op, Divide | Remainder) && b == 0 || op == Power && b < 0));
                assert!(
                    defined.all(|(a, b)| op.over(left, right).contains(op.exact(a, b))),
                    "{op:?} {left:?} {right:?}"
                );
            }
        }
    }

    #[test]
    fn primes_are_told_from_composites_that_fool_few_bases() {
        let is_prime = |number: u64| Op::Prime.exact(number.into(), 0) == 1;
        assert_eq!((0..10_000).filter(|&number| is_prime(number)).count(), 1229);
        assert!([998_244_353, 4_294_967_291, (1 << 61) - 1, u64::MAX - 58].into_iter().all(is_prime));
        assert!(![2047, 3_215_031_751, 4_759_123_141, 3_825_123_056_546_413_051].into_iter().any(is_prime));
    }
}
