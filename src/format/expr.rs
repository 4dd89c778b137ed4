//! Arithmetic on bounds and counts: exact, and over intervals of possible values.

use super::spec::{FieldId, FieldSet};

/// `V` is a name as written, or the field that the name was found to mean.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Expr<V = FieldId> {
    Number(i128),
    Variable(V),
    Apply(Op, Box<[Expr<V>; 2]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

/// Every value from `low` to `high`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub fn point(value: impl Into<i128> + Copy) -> Self {
        Self::new(value, value)
    }

    pub fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl Op {
    /// Never fails: formats that could overflow or divide by zero are refused when compiled.
    fn exact(self, left: i128, right: i128) -> i128 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide => left.checked_div(right).map_or(0, |quotient| {
                // Round down, as statements do.
                quotient - i128::from(left % right != 0 && (left < 0) != (right < 0))
            }),
            // Past 128, only whether the exponent is even makes a difference.
            Self::Power => left.saturating_pow(right.clamp(0, 128 + (right & 1)) as u32),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }

    /// An interval that holds every result.
    pub fn over(self, left: Interval, right: Interval) -> Interval {
        if left.low == left.high && right.low == right.high {
            return Interval::point(self.exact(left.low, right.low));
        }
        if matches!(self, Self::Add | Self::Min | Self::Max) {
            return Interval::new(self.exact(left.low, right.low), self.exact(left.high, right.high));
        }
        if self == Self::Power && left.low < 0 {
            let most = self.exact(left.low.saturating_abs().max(left.high), right.high);
            return Interval::new(-most, most);
        }
        let corners = [(left.low, right.low), (left.low, right.high), (left.high, right.low), (left.high, right.high)];
        corners.into_iter().fold(Interval::new(i128::MAX, i128::MIN), |so_far, (left, right)| {
            let value = self.exact(left, right);
            Interval::new(so_far.low.min(value), so_far.high.max(value))
        })
    }
}

impl Expr {
    /// `self op other`, worked out at once where both are numbers.
    pub fn then(self, op: Op, other: impl Into<Self>) -> Self {
        match (self, other.into()) {
            (Self::Number(left), Self::Number(right)) => Self::Number(op.exact(left, right)),
            (Self::Number(0), other) if op == Op::Add => other,
            (Self::Number(1), other) if op == Op::Multiply => other,
            (left, right) => Self::Apply(op, Box::new([left, right])),
        }
    }

    /// How many whole numbers lie from `low` to `high`; not positive if none do.
    pub fn span(low: &Self, high: &Self) -> Self {
        match low {
            Self::Number(1) => high.clone(),
            _ => high.clone().then(Op::Subtract, low.clone()).then(Op::Add, 1),
        }
    }

    #[inline]
    pub fn value(&self, values: &[i64]) -> i64 {
        match self {
            Self::Variable(field) => values[*field],
            Self::Number(number) => clamp_to_i64(*number),
            Self::Apply(..) => clamp_to_i64(self.wide_value(values)),
        }
    }

    pub fn wide_value(&self, values: &[i64]) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(field) => values[*field].into(),
            Self::Apply(op, sides) => op.exact(sides[0].wide_value(values), sides[1].wide_value(values)),
        }
    }

    pub fn interval(&self, ranges: &[Interval]) -> Interval {
        match self {
            Self::Number(number) => Interval::point(*number),
            Self::Variable(field) => ranges[*field],
            Self::Apply(op, sides) => op.over(sides[0].interval(ranges), sides[1].interval(ranges)),
        }
    }

    /// The same sum with like terms joined, so that the interval of `n-(n+1)` is just -1.
    pub fn collected(&self, ranges: &[Interval]) -> Self {
        let mut terms = Vec::new();
        self.collect(1, ranges, &mut terms);
        terms.into_iter().fold(0.into(), |sum, (factor, term)| {
            sum.then(Op::Add, Self::Number(factor).then(Op::Multiply, term.clone()))
        })
    }

    fn collect<'e>(&'e self, factor: i128, ranges: &[Interval], terms: &mut Vec<(i128, &'e Self)>) {
        if let Self::Apply(op, sides) = self {
            match (op, &**sides) {
                (Op::Add | Op::Subtract, [left, right]) => {
                    left.collect(factor, ranges, terms);
                    return right.collect(if *op == Op::Add { factor } else { factor.saturating_neg() }, ranges, terms);
                }
                (Op::Multiply, [Self::Number(number), other] | [other, Self::Number(number)]) => {
                    return other.collect(factor.saturating_mul(*number), ranges, terms);
                }
                (Op::Max, [left, Self::Number(floor)]) if left.interval(ranges).low >= *floor => {
                    return left.collect(factor, ranges, terms);
                }
                _ => {}
            }
        }
        match terms.iter_mut().find(|(_, term)| *term == self) {
            Some((sum, _)) => *sum = sum.saturating_add(factor),
            None => terms.push((factor, self)),
        }
    }

    /// The fields that it names.
    pub fn fields(&self) -> FieldSet {
        match self {
            Self::Number(_) => FieldSet::default(),
            Self::Variable(field) => FieldSet::of(*field),
            Self::Apply(_, sides) => sides[0].fields() | sides[1].fields(),
        }
    }
}

impl From<i128> for Expr {
    fn from(number: i128) -> Self {
        Self::Number(number)
    }
}

#[inline]
pub(super) fn clamp_to_i64(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// The value from `low` to `high` that is nearest to zero, which counts as the simplest.
#[inline]
pub(super) fn simplest(low: i64, high: i64) -> i64 {
    0.max(low).min(high)
}

/// The least value from `low` to `high` that passes `test`, or `high`. Once it passes, it must go on passing.
pub(super) fn first_where(mut low: i64, mut high: i64, mut test: impl FnMut(i64) -> bool) -> i64 {
    while low < high {
        let middle = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
        if test(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_rounds_down() {
        assert_eq!([(7, 2), (-7, 2), (7, -2), (-7, -2)].map(|(a, b)| Op::Divide.exact(a, b)), [3, -4, -4, 3]);
    }

    #[test]
    fn an_interval_holds_every_exact_result() {
        let intervals: Vec<_> = (-3..=3).flat_map(|low| (low..=3).map(move |high| Interval::new(low, high))).collect();
        for op in [Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Power, Op::Min, Op::Max] {
            for (&left, &right) in intervals.iter().flat_map(|left| intervals.iter().map(move |right| (left, right))) {
                if (op == Op::Divide && right.contains(0)) || (op == Op::Power && right.low < 0) {
                    continue;
                }
                let mut pairs = (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b)));
                assert!(pairs.all(|(a, b)| op.over(left, right).contains(op.exact(a, b))), "{op:?} {left:?} {right:?}");
            }
        }
    }
}
